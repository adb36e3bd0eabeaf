"""What ftrace.exe costs under Wine, against the same program unrecorded. The start of Wine and of
the recorder, which a run with no work shows, is taken off both."""

import unittest
from pathlib import Path
from statistics import median

from bench.measure import Job, in_turns, show
from support import WORKLOADS, flags, run, vms
from windows import wine

MODES = ["record --mode count", "profile", "record --clock sampled", "record"]


def compare(work: Path, rounds: int, program: list[str], idle: str, busy: str) -> None:
    pairs = [[Job(["wine", *recorder, *program, size], env=wine.ENV) for size in (idle, busy)]
             for recorder in [[], *([wine.EXE, *mode.split()] for mode in MODES)]]
    in_turns([job for pair in pairs for job in pair], min(rounds, 3), work)
    base, *others = ([long - median(short.times) for long in full.times] for short, full in pairs)
    for mode, times in zip(MODES, others):
        show(mode, median(ours / theirs for ours, theirs in zip(times, base)), "x")


def overhead(work: Path, rounds: int) -> None:
    wine.start(tools=True)
    try:
        compiler = [wine.GCC[0], "-O2", *flags(*wine.TARGET)]
        sources = [path for path in vms.lua_source().glob("*.c") if path.name != "luac.c"]
        run([*compiler, *sources, "-o", "lua.exe"], cwd=work)
        run([*compiler, WORKLOADS / "fib.c", "-o", "fib.exe"], cwd=work)
        print("lua under Wine")
        compare(work, rounds, ["./lua.exe", WORKLOADS / "mixed.lua"], "0", "3")
        print("fib under Wine")
        compare(work, rounds, ["./fib.exe"], "1", "35")
    finally:
        unittest.case.doModuleCleanups()
