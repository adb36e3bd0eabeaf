"""What watching a program costs, and whether that grows with the time that it has been watched."""

import json
import subprocess
from pathlib import Path

from bench.measure import on_one_core, show
from bench.profiling import under, workload
from support import FTRACE, PLUGIN

SHORT_INTERVALS = 300  # of 50 ms
SETTLING = 20  # intervals in which symbols are read, and the ring fills


def cpu_ns(pid: int) -> int:
    return sum(int((task / "schedstat").read_text().split()[0])
               for task in Path(f"/proc/{pid}/task").iterdir())


def megabytes(pid: int) -> float:
    """Its own memory: what it shares with the program is not in it."""
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.split("RssAnon:")[1].split()[0]) / 1000


def ageing(work: Path) -> None:
    """The recorder's CPU time is taken against the program's, which moves with the machine."""
    endless = workload("lua", work, "gcc", f"-fplugin={PLUGIN}").command[:-1] + [100000]
    command = [FTRACE, "top", "-i", "50ms", "--ring", "64K", "--format", "json", *endless]
    marks = []
    with subprocess.Popen(list(map(str, command)), cwd=work, stdout=subprocess.PIPE,
                          stderr=subprocess.DEVNULL) as top:
        assert top.stdout
        try:
            for number in range(SETTLING + SHORT_INTERVALS + 1):
                if not json.loads(top.stdout.readline())["calls"]:
                    raise SystemExit("an interval had no calls")
                if number >= SETTLING and (number - SETTLING) % (SHORT_INTERVALS // 4) == 0:
                    child = int(Path(f"/proc/{top.pid}/task/{top.pid}/children").read_text())
                    marks.append((cpu_ns(top.pid), cpu_ns(child), megabytes(top.pid)))
        finally:
            top.terminate()
            top.communicate()
    first, last = ((b[0] - a[0]) / (b[1] - a[1]) for a, b in (marks[:2], marks[-2:]))
    print(f"top on lua, {SHORT_INTERVALS} intervals of 50 ms: the last quarter against the first")
    show("its CPU time", last / first, "x", 1.15)
    show("its memory", marks[-1][2] / marks[1][2], "x", 1.15)
    show("its memory at the end", marks[-1][2], "MB")


def costs(work: Path, rounds: int) -> None:
    plain = workload("lua", work, "gcc", shorter=2)
    traced = workload("lua", work, "gcc", f"-fplugin={PLUGIN}", shorter=2)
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
