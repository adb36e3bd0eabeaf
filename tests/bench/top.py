"""What watching a program costs, and whether that grows with the time that it has been watched."""

import json
import subprocess
from contextlib import contextmanager
from pathlib import Path
from typing import Iterator

from bench.measure import on_one_core, show
from bench.profiling import under, workload
from support import FTRACE, PLUGIN, run
from top import PROGRAMS

OLD, YOUNG, MEASURED = 400, 20, 60  # intervals of 50 ms


def cpu_ns(pid: int) -> int:
    return sum(int((task / "schedstat").read_text().split()[0])
               for task in Path(f"/proc/{pid}/task").iterdir())


def megabytes(pid: int) -> float:
    """Its own memory: what it shares with the program is not in it."""
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.split("RssAnon:")[1].split()[0]) / 1000


@contextmanager
def watching(work: Path) -> Iterator[subprocess.Popen]:
    command = [str(FTRACE), "top", "-i", "50ms", "--ring", "64K", "--format", "json", "./shop"]
    with subprocess.Popen(command, cwd=work, stdout=subprocess.PIPE,
                          stderr=subprocess.DEVNULL) as top:
        try:
            yield top
        finally:
            top.terminate()
            top.communicate()


def read_intervals(count: int, *tops: subprocess.Popen) -> None:
    for _ in range(count):
        for top in tops:
            assert top.stdout
            if json.loads(top.stdout.readline())["skipped"]:
                raise SystemExit("top skipped an interval")


def ageing(work: Path) -> None:
    """An old top and a young one watch like programs, over the same seconds."""
    run(["gcc", "-O2", f"-fplugin={PLUGIN}", "-pthread", PROGRAMS / "shop.c", "-o", work / "shop"])
    with watching(work) as old:
        read_intervals(OLD, old)
        with watching(work) as young:
            read_intervals(YOUNG, old, young)
            before = cpu_ns(old.pid), cpu_ns(young.pid)
            read_intervals(MEASURED, old, young)
            ratio = (cpu_ns(old.pid) - before[0]) / (cpu_ns(young.pid) - before[1])
            print(f"top after {OLD + YOUNG} intervals, against top after {YOUNG}")
            show(f"CPU time of the next {MEASURED}", ratio, "x", 1.15)
            show("memory", megabytes(old.pid) / megabytes(young.pid), "x", 1.15)


def costs(work: Path, rounds: int) -> None:
    plain = workload("lua", work, "gcc", shorter=3)
    traced = workload("lua", work, "gcc", f"-fplugin={PLUGIN}", shorter=3)
    jobs = {
        "ftrace top": under(traced, FTRACE, "top"),
        "ftrace record, with the same budget and ring":
            under(traced, FTRACE, "record", "--budget", "5%", "--ring", "4M"),
        "perf record, which has no counts or callers":
            under(plain, "perf", "record", "-e", "cpu-clock", "-F", 3000, "--"),
    }
    ratios = on_one_core(plain, list(jobs.values()), rounds // 2 + 1, work)
    print("lua: CPU time, with the tool's own, against the plain build")
    for label, ratio in zip(jobs, ratios):
        show(label, ratio, "x")
    ageing(work)
