"""What a whole profile costs, in runs of two seconds or more, beside perf, gprof and uftrace."""

import json
import re
import shutil
from pathlib import Path
from statistics import median

from bench.measure import Job, in_pairs, on_one_core, show
from support import FTRACE, PLUGIN, WORKLOADS, run, vms

SIZES = {"lua": 125, "duktape": 210, "sqlite": 30, "json": 240}
TARGETS = {"lua": (1.3, 1.15), "duktape": (1.6, 1.35)}  # profile, count
SHORTER_FOR_UFTRACE = 30  # it writes 32 bytes a call


def workload(name: str, work: Path, cc: str, *flags: str, shorter: int = 1) -> Job:
    size, program = SIZES[name] // shorter, getattr(vms, name)("-O2", *flags, cc=cc)
    if name == "lua":
        return Job([program, WORKLOADS / "mixed.lua", size])
    if name == "duktape":
        script = work / f"mixed-{size}.js"
        script.write_text(re.sub(r"round < \d+", f"round < {size}",
                                 (WORKLOADS / "mixed.js").read_text()))
        return Job([program], stdin=str(script))
    return Job([program, size], stdin=str(WORKLOADS / "shop.sql"))


def under(job: Job, *command: object) -> Job:
    return Job([*command, *job.command], job.stdin)


def calls_in(trace: str, work: Path) -> int:
    report = json.loads(run([FTRACE, "report", trace, "--format", "json"], cwd=work).stdout)
    return sum(row["calls"] or 0 for row in report["functions"])


def ours(name: str, work: Path, cc: str, rounds: int) -> None:
    plain, traced = workload(name, work, cc), workload(name, work, cc, f"-fplugin={PLUGIN}")
    profile = under(traced, FTRACE, "profile", "-o", "profile", "--")
    count = under(traced, FTRACE, "record", "--mode", "count", "-o", "count", "--")
    wall = in_pairs(plain, profile, rounds, work)
    if not profile.outputs[-1].startswith(plain.outputs[-1]):
        raise SystemExit(f"{name} printed something else when it was profiled")
    stubs = under(traced, FTRACE, "record", "--mode", "count", "-o", "stubs", "--")
    stubs.env = {"FTRACE_IN_LINE": "0"}
    ratios = on_one_core(plain, [profile, count, stubs, traced], rounds // 2 + 1, work)
    calls = calls_in("count", work)
    print(f"{name}, {cc}: {calls:,} calls, {plain.seconds:.2f} s plain")
    most_for_profile, most_for_count = TARGETS.get(name, (None, None))
    show("ftrace profile, the whole command: wall time", wall, "x", most_for_profile)
    labels = ("  CPU time, with the recorder's", "--mode count", "  through stubs", "not recording")
    for label, ratio, most in zip(labels, ratios, (None, most_for_count, None, None)):
        show(label, ratio, "x", most)
    show("calls in the profile, against --mode count", calls_in("profile", work) / calls, "x")
    show("the profile's trace", (work / "profile").stat().st_size / 1e6, "MB")


def budgets(name: str, work: Path, cc: str, rounds: int) -> None:
    """The least budget times next to nothing, and counts and samples as the others do."""
    traced = workload(name, work, cc, f"-fplugin={PLUGIN}")
    shares = "0.01%", "10%"
    least, tenth = (under(traced, FTRACE, "record", "--budget", share, "-o", share, "--",
                          "/usr/bin/time", "-f", "%U %S", "-o", f"{share}.time")
                    for share in shares)
    spent = []
    for _ in range(rounds):
        on_one_core(least, [tenth], 1, work)
        without, within = (sum(map(float, (work / f"{share}.time").read_text().split()))
                           for share in shares)
        spent.append(100 * (within - without) / within)
    show("--budget 10%: the program's CPU time that timing took", median(spent), "%", 10)


def peers(name: str, work: Path, cc: str, rounds: int) -> None:
    plain = workload(name, work, cc)
    perf = ["perf", "record", "-N", "-e", "cpu-clock:u", "-F", "3000"]
    jobs = {
        "perf record (no counts, no stacks)": under(plain, *perf, "-o", "flat.data", "--"),
        "perf record --call-graph dwarf (no counts)":
            under(plain, *perf, "-o", "stacks.data", "--call-graph", "dwarf", "--"),
        "gprof (counts what was not inlined)": workload(name, work, cc, "-pg"),
    }
    for label, ratio in zip(jobs, on_one_core(plain, list(jobs.values()), rounds, work)):
        show(label, ratio, "x")
    short = workload(name, work, cc, shorter=SHORTER_FOR_UFTRACE)
    hooked = workload(name, work, cc, "-finstrument-functions", shorter=SHORTER_FOR_UFTRACE)
    uftrace = under(hooked, "uftrace", "record", "--no-libcall", "--max-stack", "65535", "-d", "uf")
    show("uftrace record, on a shorter run: wall time",
         in_pairs(short, uftrace, 1, work, between=lambda: shutil.rmtree(work / "uf")), "x")


def costs(work: Path, compilers: list, workloads: list, rounds: int) -> None:
    for cc in compilers:
        for name in (name for name in workloads if name in SIZES):
            ours(name, work, cc, rounds)
            if cc == compilers[0]:
                budgets(name, work, cc, rounds)
                peers(name, work, cc, rounds // 4 + 1)
