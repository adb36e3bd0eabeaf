"""Writing the page, serving a billion calls, and `report` from the cache."""

import json
import random
import shutil
import subprocess
import time
import urllib.request
from pathlib import Path
from statistics import median
from typing import Any

from bench.measure import Job, in_turns, show
from support import FTRACE, PLUGIN, WORKLOADS, run, vms
from view.driver import Driver

NO_CACHE = {"FTRACE_CACHE": ""}


def record_lua(work: Path, name: str, runs: int) -> dict[str, Any]:
    """Each run makes 40 million calls. Returns what `info` says."""
    script = f"for i = 1, {runs} do dofile [[{WORKLOADS / 'mixed.lua'}]] end"
    lua = vms.lua("-O2", f"-fplugin={PLUGIN}")
    run([FTRACE, "record", "-o", name, "--", lua, "-e", script], cwd=work, timeout=900)
    return json.loads(run([FTRACE, "info", name, "--quick", "--format", "json"], cwd=work).stdout)


def one_file(work: Path, trace: str, browser: Driver) -> None:
    view = Job([FTRACE, "view", trace, "-o", "page.html", "--no-open"], env=NO_CACHE)
    report = Job([FTRACE, "report", trace], env=NO_CACHE)
    cached = Job([FTRACE, "report", trace], env={"FTRACE_CACHE": str(work / "cache")})
    in_turns([view, report, cached], 3, work)
    show("view", view.seconds, "s")
    show("  against report, which is one replay", view.seconds / report.seconds, "x")
    show("  memory", view.megabytes, "MB")
    show("  the page", (work / "page.html").stat().st_size / 1e6, "MB", 10)
    show("  opening it", median(browser.open(work / "page.html") for _ in range(3)) / 1000, "s")
    show("report from the cache, against its replay", report.seconds / cached.seconds, "x faster")


def zoom_seconds(address: str, duration_ns: int) -> list[float]:
    """Halves the window, from the whole run down to 100 ns, around each of a few points."""
    seconds = []
    for share in random.Random(1).sample(range(1, 100), 3):
        centre, width = duration_ns * share // 100, duration_ns
        while width > 100:
            first = max(0, centre - width // 2)
            start = time.perf_counter()
            with urllib.request.urlopen(
                    f"{address}spans?from={first}&to={first + width}&threads=0") as answer:
                answer.read()
            seconds.append(time.perf_counter() - start)
            width //= 2
    return seconds


def served(work: Path, trace: str, duration_ns: int, browser: Driver) -> None:
    shutil.rmtree(work / "cache", ignore_errors=True)
    for reading, limit in (("first", None), ("later", 2)):
        start = time.perf_counter()
        with subprocess.Popen([FTRACE, "view", trace, "--serve", "--no-open"], cwd=work, text=True,
                              stdout=subprocess.PIPE, stderr=subprocess.DEVNULL,
                              env={"FTRACE_CACHE": str(work / "cache")}) as server:
            try:
                assert server.stdout
                address = server.stdout.readline().strip()
                ready = time.perf_counter() - start
                show(f"--serve, {reading} reading: first picture",
                     ready + browser.open(address) / 1000, "s", limit)
                if limit:
                    zooms = zoom_seconds(address, duration_ns)
                    show("  a zoom's answer, median", median(zooms) * 1000, "ms")
                    show("  a zoom's answer, slowest", max(zooms) * 1000, "ms", 200)
                status = Path(f"/proc/{server.pid}/status").read_text()
                show("  memory", int(status.split("VmHWM:")[1].split()[0]) / 1000, "MB", 500)
            finally:
                server.terminate()
    show("  the cache", sum(each.stat().st_size for each in (work / "cache").iterdir()) / 1e6, "MB")


def measure_page(work: Path) -> None:
    browser = Driver()
    browser.start()
    try:
        print(f"the page: {record_lua(work, 'paged', 3)['calls']:,} calls")
        one_file(work, "paged", browser)
        facts = record_lua(work, "paged", 25)
        print(f"the served page: {facts['calls']:,} calls")
        served(work, "paged", facts["duration_ns"], browser)
    finally:
        browser.close()
        (work / "paged").unlink(missing_ok=True)
