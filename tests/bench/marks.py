"""What marks cost to record, and what values cost to read.

Figures are CPU time, the recorder's included, with all the commands taking turns on one core."""

import json
from pathlib import Path

from bench.measure import Job, on_one_core, show
from support import FTRACE, PLUGIN, flags, run

CALLS = 3_000_000
KINDS = {"int": "ftrace_annotate_int", "text": "ftrace_annotate, 16 bytes",
         "counter": "ftrace_counter", "zone": "FTRACE_ZONE"}


def costs(work, rounds):
    program = work / "marks"
    run(["gcc", "-O2", f"-fplugin={PLUGIN}", *flags("--cflags"),
         Path(__file__).with_name("marks.c"), "-o", program, *flags("--libs")])

    def recorded(kind, calls=CALLS):
        return Job([FTRACE, "record", "-o", f"{kind}.ftrace", "--", program, calls, kind])

    def report(kind, *options):
        return Job([FTRACE, "report", f"{kind}.ftrace", "--format", "json", *options])

    start, *marked = on_one_core(recorded("plain"), [recorded("start", 0), *map(recorded, KINDS)],
                                 rounds, work)
    print(f"marks, against the traced call that makes each: {CALLS:,} calls")
    for name, ratio in zip(KINDS.values(), marked):
        show(name, (ratio - 1) / (1 - start), "calls")
    jobs = {"with a tag on each call": report("int"),
            "  --where": report("int", "--where", "op > 0"),
            "  --by arg:op": report("int", "--by", "arg:op")}
    chosen = json.loads(run(jobs["  --where"].command, cwd=work).stdout)["calls"]
    if chosen != sum(1 for n in range(CALLS) if n % 7 and n % 5):
        raise SystemExit(f"--where chose {chosen} calls")
    print("report, against that of the same calls without values")
    for name, ratio in zip(jobs, on_one_core(report("plain"), jobs.values(), rounds, work)):
        show(name, ratio, "x")
