#!/usr/bin/env python3
"""Prints, as Markdown, Lua's top ten by exclusive time beside perf's shares on the plain build.

Usage: compare_with_perf.py [ROUNDS]. It needs perf, and kernel.perf_event_paranoid <= 2.

perf sees only the functions that the compiler kept, so each sample goes to the innermost function
that the debug information shows at its address, inlined or not. Samples in libc go to their first
caller in Lua, as that time does in a trace.
"""

import json
import re
import resource
import sys
import tempfile
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from support import FTRACE, PLUGIN, WORKLOADS, run, vms  # noqa: E402

SCRIPT = WORKLOADS / "mixed.lua"


def perf_samples(lua, folder):
    run(["perf", "record", "-e", "cpu-clock", "-F", "4000", "--call-graph", "dwarf,2048",
         "-o", "perf.data", "--", lua, SCRIPT], cwd=folder)
    stacks = run("perf script -i perf.data --no-inline -F ip,dso", cwd=folder).stdout
    frame = re.compile(rf"([0-9a-f]+) \({re.escape(str(lua))}\)")
    addresses = Counter(found[1] for found in map(frame.search, stacks.split("\n\n")) if found)
    lines = run(["addr2line", "-f", "-e", lua], input="\n".join(addresses)).stdout.splitlines()
    samples = Counter()
    for name, count in zip(lines[::2], addresses.values()):
        samples[name.split(".")[0]] += count
    return samples


def traced_times(lua, folder, clock, *options):
    run([FTRACE, "record", "--clock", clock, "--", lua, SCRIPT], cwd=folder)
    report = json.loads(run([FTRACE, "report", "--format", "json", *options], cwd=folder).stdout)
    return Counter({row["name"]: row["cpu_exclusive_ns"] for row in report["functions"]})


def cpu_seconds(command):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    run(command)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main():
    rounds = int(sys.argv[1]) if len(sys.argv) > 1 else 3
    plain, traced = vms.lua("-O2", "-g"), vms.lua("-O2", f"-fplugin={PLUGIN}")
    ways = {"Exact clock": ["exact"], "Sampled clock": ["sampled"], "`--raw`": ["exact", "--raw"]}
    with tempfile.TemporaryDirectory() as folder:
        columns = {"perf": sum((perf_samples(plain, folder) for _ in range(rounds)), Counter())}
        for title, options in ways.items():
            columns[title] = min((traced_times(traced, folder, *options) for _ in range(rounds)),
                                 key=Counter.total)
    plain_ns = min(cpu_seconds([plain, SCRIPT]) for _ in range(rounds)) * 1e9
    shares = {title: Counter({name: 100 * value / column.total() for name, value in column.items()})
              for title, column in columns.items()}

    def row(label, cells):
        print(f"| {label} | {' | '.join(cells)} |")

    def top(title):
        return [name for name, _ in shares[title].most_common(10)]

    row("Function", shares)
    print("|---" + "|---:" * len(shares) + "|")
    for name in dict.fromkeys(top("Exact clock") + top("perf")):
        row(f"`{name}`", (f"{column[name]:.1f}%" for column in shares.values()))
    row("Of perf's top ten", (str(len(set(top(title)) & set(top("perf")))) for title in shares))
    row("Share placed differently",
        (f"{(column - shares['perf']).total():.0f}%" for column in shares.values()))
    row("Total, against the plain run",
        ["", *(f"{columns[title].total() / plain_ns:.2f}x" for title in ways)])


if __name__ == "__main__":
    main()
