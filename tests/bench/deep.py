"""A recursion, against one ten times as deep that makes ten times the calls at its bottom."""

from pathlib import Path

from bench.measure import Job, in_pairs, show
from support import FTRACE, PLUGIN, ROOT, run


def tenfold(work: Path, rounds: int) -> None:
    run(["gcc", "-O2", f"-fplugin={PLUGIN}", ROOT / "tests" / "trace" / "deep.c", "-o", "deep",
         "-pthread"], cwd=work)
    sizes = {"shallow": (100_000, 1_000_000), "deep": (1_000_000, 10_000_000)}
    records = [Job([FTRACE, "record", "-o", f"{name}.ftrace", "./deep", *size])
               for name, size in sizes.items()]
    reports = [Job([FTRACE, "report", f"{name}.ftrace"]) for name in sizes]
    print("ten times the depth and the calls")
    show("record", in_pairs(records[0], records[1], rounds, work), "x", 12)
    shallow, deep = ((work / f"{name}.ftrace").stat().st_size for name in sizes)
    show("file", deep / shallow, "x", 12)
    show("report", in_pairs(reports[0], reports[1], rounds, work), "x", 12)
