"""What a library call costs, against a traced call of the same function and against uftrace.

Figures are CPU time, the recorder's included, with all the commands taking turns on one core."""

import json
import re
import shutil
from pathlib import Path

from bench.measure import Job, on_one_core, show
from support import FTRACE, PLUGIN, run

SOURCE = Path(__file__).with_name("libcalls.c")
CALLS, COUNTED_CALLS = 3_000_000, 50_000_000


def recorded(output, program, calls, *options):
    return Job([FTRACE, "record", "-o", output, *options, "--", program, calls])


def check_counts(work):
    """Both tools must have seen what they are charged for."""
    ours = run([FTRACE, "report", "library", "--format", "json"], cwd=work).stdout
    calls = {row["name"]: row["calls"] for row in json.loads(ours)["functions"]}
    theirs = run("uftrace report -d uf --no-pager", cwd=work).stdout
    if calls["mix"] != CALLS or not re.search(rf"\b{CALLS} +mix\b", theirs):
        raise SystemExit(f"calls are missing: {calls}\n{theirs}")


def costs(work, compilers, rounds):
    run(["gcc", "-O2", "-shared", "-fPIC", "-DLIBRARY", SOURCE, "-o", work / "libmix.so"])
    imports = ("-DIMPORTS", f"-L{work}", "-lmix", f"-Wl,-rpath,{work}")
    for cc in compilers:
        def build(name, *options):
            run([cc, "-O2", SOURCE, *options, "-o", work / name])
            return work / name

        own, own_traced = build("own"), build("own_traced", f"-fplugin={PLUGIN}")
        plain, traced = build("plain", *imports), build("traced", f"-fplugin={PLUGIN}", *imports)
        uftrace = ["uftrace", "record", "-d", "uf", build("hooked", "-pg", *imports)]
        own_bare, bare, start, library, theirs, their_start = on_one_core(
            recorded("own.ftrace", own_traced, CALLS),
            [Job([own, CALLS]), Job([plain, CALLS]), recorded("start", traced, 0),
             recorded("library", traced, CALLS, "--libcalls"), Job([*uftrace, CALLS]),
             Job([*uftrace[:3], "uf0", uftrace[-1], 0])], rounds, work)
        check_counts(work)
        cost = library - bare - start
        print(f"library calls with {cc}: {CALLS:,} calls of a small function")
        show("a library call", cost / (1 - own_bare - start), "calls", most=1.5)
        show("  against uftrace's", cost / (theirs - bare - their_start), "x", most=0.33)
        counted, = on_one_core(
            Job([plain, COUNTED_CALLS]),
            [recorded("counted", traced, COUNTED_CALLS, "--libcalls", "--mode", "count")],
            rounds, work)
        show("nothing but such calls, counted, against the plain build", counted, "x")
        for folder in "uf", "uf.old", "uf0", "uf0.old":
            shutil.rmtree(work / folder, ignore_errors=True)
