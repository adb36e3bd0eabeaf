"""What keeping a call's values costs, against a traced call without them and against uftrace.

Figures are CPU time, the recorder's included, with all the commands taking turns on one core."""

import json
import shutil
from pathlib import Path

from bench.measure import Job, in_pairs, on_one_core, show
from support import FTRACE, PLUGIN, run

SOURCE = Path(__file__).with_name("arguments.c")
CALLS, STRING_CALLS = 6_000_000, 500_000
TEXT = "/usr/share/dict/words"


def recorded(output, *command, keep=None):
    options = ["--args", keep] if keep else []
    return Job([FTRACE, "record", "-o", output, *options, "--", *command])


def check_kept(work):
    """Both tools must have kept what they are charged for."""
    ours = run([FTRACE, "report", "kept", "--where", "index >= 0", "--format", "json"], cwd=work)
    calls = {row["name"]: row["calls"] for row in json.loads(ours.stdout)["functions"]}
    theirs = run("uftrace replay -d uf --no-pager | head", cwd=work).stdout
    if calls["mix"] != CALLS or "mix(1, 31) = 962" not in theirs:
        raise SystemExit(f"values are missing: {calls}\n{theirs}")


def costs(work, compilers, rounds):
    for cc in compilers:
        def build(name, *options):
            run([cc, "-O2", *options, SOURCE, "-o", work / name])
            return work / name

        plain, traced = build("plain"), build("traced", f"-fplugin={PLUGIN}")
        able = build("able", f"-fplugin={PLUGIN}", "-fplugin-arg-ftrace-args")
        # -pg is uftrace's fastest way to see arguments. It takes the function's ABI for granted.
        hooked = build("hooked", "-pg", *(["-fno-ipa-sra"] if "gcc" in cc else []))
        uftrace = Job(["uftrace", "record", "--no-libcall", "-d", "uf",
                       "-A", "mix@arg1/i32,arg2/i64", "-R", "mix@retval/i64", hooked, CALLS])
        bare, start, unasked, kept, theirs, two, text = on_one_core(
            recorded("traced.ftrace", traced, CALLS),
            [Job([plain, CALLS]), recorded("start", traced, 0), recorded("unasked", able, CALLS),
             recorded("kept", able, CALLS, keep="mix"), uftrace,
             recorded("two", able, CALLS, "", keep="put"),
             recorded("text", able, STRING_CALLS, TEXT, keep="note")], rounds, work)
        check_kept(work)
        call = 1 - bare - start
        print(f"values with {cc}: {CALLS:,} calls")
        show("a call with two integers", (two - bare - start) / call, "calls", most=2)
        show("a call with two integers and a result", (kept - bare - start) / call, "calls", most=2)
        show("  against uftrace's", (kept - bare) / (theirs - bare), "x", most=0.33)
        show("  in wall time, with a core for the recorder",
             in_pairs(recorded("traced.ftrace", traced, 5 * CALLS),
                      recorded("wall", able, 5 * CALLS, keep="mix"), rounds, work), "calls")
        show("  in the file", (work / "kept").stat().st_size / CALLS, "bytes")
        show("a call built with them, and recorded without", (unasked - bare - start) / call,
             "calls")
        show("a call with a string from the heap", (text - start) / call * CALLS / STRING_CALLS,
             "calls")
        idle, = on_one_core(Job([traced, 50 * CALLS]), [Job([able, 50 * CALLS])], rounds, work)
        show("not recording, against a build without them", idle, "x")
        for folder in "uf", "uf.old":
            shutil.rmtree(work / folder, ignore_errors=True)
