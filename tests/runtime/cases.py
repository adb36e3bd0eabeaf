"""Runs the programs in tests/cases, whose calls and call edges are known.

A case is a folder of sources and a case.json: build commands, a run command, the exit status
(negative: killed by that signal), calls by function and calls by caller>callee edge. The trace may
have no others, but for those that match a glob under "varies", which says what each depends on.
"""

import json
import shlex
import shutil
import tempfile
from collections import Counter
from fnmatch import fnmatchcase
from pathlib import Path

from support import FTRACE, ROOT, flags, run

CASES = sorted(path.parent for path in (ROOT / "tests" / "cases").glob("*/case.json"))


def record_natively(command, mode):
    return f"ftrace record --mode {mode} -o case.ftrace -- env {command}"


def _table(work, command):
    return json.loads(run([FTRACE, command, "case.ftrace", "--format", "json"], cwd=work).stdout)


def compare(test, expected, varies, counts, mode=None):
    """`counts` has pairs of a name and its calls. Even one with no calls must be expected."""
    found = Counter(dict.fromkeys(expected, 0))
    for name, calls in counts:
        if name in expected or not any(fnmatchcase(name, glob) for glob in varies):
            found[name] += calls
    test.maxDiff = None
    test.assertEqual(dict(found), expected, mode)


def _check_known_edges(test, case, rows):
    """Under a budget, an edge may be estimated. One that is not must be right."""
    found, estimated = Counter(), set()
    for row in rows:
        name = f"{row['caller']}>{row['callee']}"
        found[name] += row["calls"] or 0
        if row.get("estimated") or not row["calls"]:
            estimated.add(name)
    known = {name: calls for name, calls in found.items() if name not in estimated}
    expected = {name: calls for name, calls in case.get("edges", {}).items() if name in known}
    compare(test, expected, case.get("varies", {}), known.items(), "--budget")


def check_case(test, folder, cc="gcc", cxx="g++", options="-O2", modes=("trace",), target=(),
               recording=record_natively, plain=str, env=None, execute=None):
    """Builds the case, runs it unrecorded, and checks a recording of it in each mode.

    `plain(command)` and `recording(command, mode)` give the shell lines that run it; the second
    must leave case.ftrace. `target` is passed to `ftrace flags`. `execute(line, folder)` runs those
    lines somewhere else.
    """
    case = json.loads((folder / "case.json").read_text())
    status = case["exit"]
    statuses = (status,) if status >= 0 else (status, 128 - status)
    env = {"CC": cc, "CXX": cxx, "FLAGS": f"{shlex.join(flags(*target))} {options}",
           "STATIC_LIBS": shlex.join(flags("--libs", "--static", *target)), **(env or {})}
    with tempfile.TemporaryDirectory(prefix="ftrace-case-") as work:
        shutil.copytree(folder, work, dirs_exist_ok=True)
        for command in case["build"]:
            run(command, cwd=work, env=env)
        execute = execute or (lambda line, folder: run(line, cwd=folder, env=env, status=None))
        test.assertIn(execute(plain(case["run"]), Path(work)).returncode, statuses)
        for mode in modes:
            result = execute(recording(case["run"], mode), Path(work))
            test.assertIn(result.returncode, statuses, f"{mode}: {result.stderr}")
            report = _table(work, "report")
            test.assertTrue(report["complete"], f"{mode}: {result.stderr}")
            varies = case.get("varies", {})
            compare(test, case["calls"], varies,
                    ((row["name"], row["calls"]) for row in report["functions"]
                     if row["calls"] is not None), mode)
            if "--budget" in mode:
                _check_known_edges(test, case, _table(work, "graph")["edges"])
            elif not mode.startswith("count"):
                compare(test, case.get("edges", {}), varies,
                        ((f"{row['caller']}>{row['callee']}", row["calls"])
                         for row in _table(work, "graph")["edges"]), mode)
