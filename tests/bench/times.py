"""How near the traced length of a call is to what the call measured itself."""

import json
from collections import defaultdict
from pathlib import Path
from statistics import median

from bench.measure import show
from support import FTRACE, PLUGIN, SAMPLED, run


def known_lengths(work):
    run(["gcc", "-O2", f"-fplugin={PLUGIN}", Path(__file__).parent / "known_lengths.c"], cwd=work)

    def table(command):
        return json.loads(run([FTRACE, command, "--format", "json"], cwd=work).stdout)

    for clock, options in ("exact", ()), ("sampled", SAMPLED):
        print(f"error in the median call, with the {clock} clock")
        walls, cpus, traced = defaultdict(list), defaultdict(int), defaultdict(list)
        for line in run([FTRACE, "record", *options, "./a.out"], cwd=work).stdout.splitlines():
            name, wall, cpu = line.split()
            walls[name].append(int(wall))
            cpus[name] += int(cpu)
        for event in table("replay")["events"]:
            if event["event"] == "leave":
                traced[event["function"]].append(event["duration_ns"])
        for name, own in walls.items():
            if not options or median(own) >= 1e6:
                ratio = median(a / b for a, b in zip(traced[name], own, strict=True))
                show(name, 100 * abs(ratio - 1), "%", 2)
        row = next(row for row in table("report")["functions"] if row["name"] == "one_s")
        show("one_s, CPU time", 100 * abs(row["cpu_inclusive_ns"] / cpus["one_s"] - 1), "%", 2)
