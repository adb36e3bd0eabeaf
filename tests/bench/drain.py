"""How much of the recorder's work is left on its first thread when many threads outrun it."""

import json
import os
from pathlib import Path
from statistics import median

from bench.measure import Job, in_pairs, in_turns, show
from support import FTRACE, PLUGIN, ROOT, run

CALLS = 32_000_000
# The shell's parent is the recorder. A schedstat begins with the thread's CPU time.
REPORT = "(cd /proc/$PPID/task; cat $PPID/schedstat; echo; cat */schedstat)"
# At the lowest priority the recorder is always behind, as it would be among many cores.
OUTRUN = (f"renice -n 19 $PPID >&2; ./threads 16 1000000000 0 & sleep 1; {REPORT}; echo and; "
          f"sleep 2; {REPORT}; kill $!")


def recorded(threads: int, one_core: bool = False) -> Job:
    """With `one_core` the recorder has no crew, and the program still has every core."""
    cores = sorted(os.sched_getaffinity(0))
    program = f"taskset -c {','.join(map(str, cores))} ./threads {threads} {CALLS // threads} 0"
    confined = ["taskset", "-c", str(cores[0])] * one_core
    return Job([*confined, FTRACE, "record", "sh", "-c", f"{program}; {REPORT}"])


def recorder_ns(output: str) -> tuple[int, int]:
    """The CPU time of its first thread, and of all."""
    first, each = output.strip().split("\n\n")
    return int(first.split()[0]), sum(int(line.split()[0]) for line in each.splitlines())


def scaling(work: Path, rounds: int) -> None:
    run(["gcc", "-O2", f"-fplugin={PLUGIN}", ROOT / "tests" / "bench" / "threads.c", "-o",
         "threads", "-pthread"], cwd=work)
    print(f"draining {CALLS:,} empty calls, on {len(os.sched_getaffinity(0))} cores")
    for threads in 1, 16:
        alone, spread = recorded(threads, one_core=True), recorded(threads)
        ratio = in_pairs(alone, spread, min(rounds, 3), work)
        info = json.loads(run([FTRACE, "info", "--quick", "--format=json"], cwd=work).stdout)
        if info["calls"] != CALLS + threads + 1:
            raise SystemExit(f"{info['calls']} calls were recorded")
        times = [recorder_ns(output) for output in spread.outputs]
        show(f"{threads} at once: time, against a recorder on one core", ratio, "x")
        show("  the recorder's CPU time a call", median(all_ for _, all_ in times) / CALLS, "ns")
        show("    on one core",
             median(recorder_ns(output)[1] for output in alone.outputs) / CALLS, "ns")
        show("  share of that on its first thread",
             100 * median(first / all_ for first, all_ in times), "%")
    behind = Job([FTRACE, "record", "sh", "-c", OUTRUN])
    in_turns([behind], min(rounds, 3), work)
    spans = [map(recorder_ns, output.split("and")) for output in behind.outputs]
    show("    in 2 s during which it is always behind",
         100 * median((late[0] - early[0]) / (late[1] - early[1]) for early, late in spans), "%")
