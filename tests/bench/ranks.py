"""A report over 1,000 ranks against one over 100, and the exports that a cluster's tools read."""

import os
from pathlib import Path

from bench.measure import Job, in_pairs, show
from support import FTRACE, PLUGIN, WORKLOADS, run

FUNCTIONS = 2000
RECORDED = 4  # the other ranks' files are links to these


def record_ranks(work: Path) -> list[str]:
    calls = "".join(f"f{i}();" for i in range(FUNCTIONS))
    (work / "wide.c").write_text("".join(f"void f{i}(void) {{}}\n" for i in range(FUNCTIONS))
                                 + f"int main(void) {{ for (int n = 10; n--;) {{ {calls} }} }}")
    run(["gcc", "-O0", f"-fplugin={PLUGIN}", "wide.c", "-o", "wide"], cwd=work)
    files = [f"job.rank{rank}.ftrace" for rank in range(1000)]
    for rank, file in enumerate(files):
        if rank < RECORDED:
            run([FTRACE, "record", "-o", "job.ftrace", "./wide"], cwd=work,
                env={"PMI_RANK": str(rank), "PMI_SIZE": str(len(files))})
        else:
            os.link(work / files[rank % RECORDED], work / file)
    return files


def thousand(work: Path, rounds: int) -> None:
    files = record_ranks(work)
    few, many = (Job([FTRACE, "report", *files[:count]]) for count in (100, 1000))
    together = Job([FTRACE, "report", "--by", "module", *files])
    print(f"a report over ranks of {FUNCTIONS:,} functions")
    show("time for 1,000 files, over that for 100", in_pairs(few, many, rounds, work), "x", 12)
    show("memory for 100 files", few.megabytes, "MB")
    show("memory for 1,000 files, over that", many.megabytes / few.megabytes, "x", 1.5)
    show("with all 1,000 open at once: time", in_pairs(many, together, 1, work), "x")
    show("with all 1,000 open at once: memory", together.megabytes / many.megabytes, "x")

    run(["gcc", "-O2", f"-fplugin={PLUGIN}", WORKLOADS / "fib.c", "-o", "fib"], cwd=work)
    run([FTRACE, "record", "-o", "fib.ftrace", "./fib", "28"], cwd=work)
    base, *others = (Job([FTRACE, "export", "fib.ftrace", "-o", f"fib-export{ending}"])
                     for ending in (".pftrace", ".otf2", ".firefox.json"))
    print("exporting fib(28), against perfetto")
    for name, job in zip(("otf2", "firefox"), others):
        show(f"{name}: time", in_pairs(base, job, min(rounds, 3), work), "x")
        show(f"{name}: memory", job.megabytes, "MB")
