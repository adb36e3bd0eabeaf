"""How much of the time `ftrace profile` places differently from perf on the plain build.

perf sees only the functions that the compiler kept, so each of its samples goes to the innermost
function that the debug information shows at its address, inlined or not. LLVM reads that, so that
none of ftrace's own reading is trusted. All code outside the program, and its PLT,
count as one function.

It needs perf, and kernel.perf_event_paranoid <= 2.
"""

import json
import re
from collections import Counter
from pathlib import Path
from statistics import median

from bench.measure import Job, show
from bench.profiling import under, workload
from support import FTRACE, PLUGIN, ROOT, SAMPLED, run

LIBRARIES = "[libraries]"
TARGETS = {"lua": 10, "duktape": 18}
# The options of the build, the command, and how much shorter its run is made.
WAYS = {
    "profile, with -g": (["-g"], [FTRACE, "profile"], 1),
    "profile, without -g": ([], [FTRACE, "profile"], 1),
    "profile, without -g or perf_event_open": ([], ["./forbid", FTRACE, "profile"], 1),
    "record": ([], [FTRACE, "record"], 5),
    "record --clock sampled": ([], [FTRACE, "record", *SAMPLED], 5),
}


def by_perf(plain: Job, work: Path) -> Counter:
    # In a call chain, an address is printed as the file has it.
    under(plain, "perf", "record", "-N", "-e", "cpu-clock:u", "-F", "10000", "--call-graph", "fp",
          "-o", "perf.data", "--").run(work)
    text = run("perf script -i perf.data --no-inline --max-stack 1 -F ip,dso", cwd=work).stdout
    places, program = Counter(re.findall(r"([0-9a-f]+) \((.*)\)", text)), str(plain.command[0])
    own = {address: count for (address, file), count in places.items() if file == program}
    lines = run(["llvm-addr2line-19", "-fe", program], input="\n".join(own)).stdout.splitlines()
    samples = Counter({LIBRARIES: places.total() - sum(own.values())})
    for function, place, count in zip(lines[::2], lines[1::2], own.values(), strict=True):
        is_linkage = place.startswith("??") and function in ("_init", "??")
        samples[LIBRARIES if is_linkage else function.split(".")[0]] += count
    return samples


def by_ftrace(name: str, cc: str, way: str, work: Path) -> Counter:
    options, command, shorter = WAYS[way]
    traced = workload(name, work, cc, *options, f"-fplugin={PLUGIN}", shorter=shorter)
    under(traced, *command, "-o", "truth.ftrace", "--").run(work)
    report = run([FTRACE, "report", "truth.ftrace", "--format", "json"], cwd=work).stdout
    times: Counter = Counter()
    for row in json.loads(report)["functions"]:
        times[LIBRARIES if row["calls"] is None else row["name"]] += row["cpu_exclusive_ns"]
    return times


def placed_differently(one: Counter, other: Counter) -> float:
    """Half the sum of the differences in share, in percent."""
    totals = one.total(), other.total()
    return 50 * sum(abs(one[name] / totals[0] - other[name] / totals[1]) for name in one | other)


def against_perf(work: Path, compilers: list, workloads: list, rounds: int) -> None:
    run(["gcc", ROOT / "tests" / "sampling" / "programs" / "forbid.c", "-o", "forbid"], cwd=work)
    for cc in compilers:
        for name in (name for name in workloads if name in TARGETS):
            print(f"{name}, {cc}: time placed differently from perf on the plain build")
            plain = workload(name, work, cc, "-g")
            perfs = [by_perf(plain, work) for _ in range(rounds + 1)]
            show("perf again", median(map(placed_differently, perfs, perfs[1:])), "%")
            for way in WAYS:
                shares = [placed_differently(perf, by_ftrace(name, cc, way, work))
                          for perf in perfs[1:]]
                show(way, median(shares), "%", TARGETS[name] if "profile" in way else None)
