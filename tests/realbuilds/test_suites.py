"""Two large programs pass their own test suites when built with the flag at -O2, unrecorded and in
every mode, and make the calls that gcov counts in a plain -O0 build. Only under FTRACE_FULL=1."""

import json
import linecache
import os
import re
import shutil
from collections import Counter

from support import BUILD, COMPILERS, PLUGIN, RECORDINGS, Case, debian, run

CACHE = BUILD / "suites"
MODES = (*RECORDINGS, ("--budget", "10%"), ("--ring", "1M"))
GOOGLETEST = "/usr/src/googletest/googletest"


def built(name, commands, inputs=(), **env):
    """The folder in which `commands` have run, since any of `inputs` last changed."""
    folder = CACHE / name
    stamp = folder / "built"
    if not stamp.exists() or any(path.stat().st_mtime > stamp.stat().st_mtime for path in inputs):
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        run(commands, cwd=folder, env=env, timeout=3000)
        stamp.touch()
    return folder


def is_compiler_made(function, path):
    """gcov counts these, and they have no body in the source."""
    symbol, line = function["name"], function["start_line"]
    # Deleting destructors, static initialisers and their undoing, thunks, and lambdas as pointers.
    if re.search(r"D0Ev$|^_GLOBAL__|__static_init|^__tcf_|^_ZT[hv]|4_FUNE", symbol):
        return True
    # Members that are implicit, inherited or defaulted, which GoogleTest's macros do too.
    text = "".join(linecache.getline(path, line + i) for i in range(3))
    is_special = re.search(r"(\w+)(<.*>)?::(~?\1(\[abi:\w+\])?(<.*>)?|operator=)\([^:]*$",
                           re.sub(r"\((?!anon).*", "(", function["demangled_name"]))
    return is_special and re.match(
        r"[^{;]*= default|\s*(class|struct|using) |\s*(\w+_TEST\w*|TEST|TEST_F)\(", text)


def may_differ(place):
    """Defaulted copies count here alone, and a wait's predicate runs as often as threads wake."""
    return re.search(r"= default|cv_\.wait\(", linecache.getline(*place))


def gcov_counts(folder):
    """Calls by file and line. That joins a template's instances, which compilers name otherwise."""
    counts, names = Counter(), {}
    for line in run(["gcov", "--json-format", "--stdout", *folder.rglob("*.gcda")],
                    cwd=folder).stdout.splitlines():
        unit = json.loads(line)
        for file in unit["files"]:
            path = os.path.normpath(os.path.join(unit["current_working_directory"], file["file"]))
            for function in file["functions"]:
                if not is_compiler_made(function, path):
                    counts[path, function["start_line"]] += function["execution_count"]
                    names[path, function["start_line"]] = function["demangled_name"]
    return counts, names


class Suites(Case):
    maxDiff = None

    def run_from(self, folder, programs):
        """Every build runs from one place, since the programs read their own paths."""
        for program in programs:
            shutil.copy(folder / program, self.dir)

    def counts(self):
        counts = Counter()
        report = self.json("report")
        self.assertTrue(report["complete"])
        for row in report["functions"]:
            if row["kind"] != "sampled":
                counts[row["file"], row["line"]] += row["calls"]
        return counts

    def check(self, name, build, programs, whole, counted, sources):
        """`whole` runs the suite, and `counted` the part of it that gcov can follow."""
        covered = built(f"{name}-gcov", build, CC="gcc", CXX="g++", FLAGS="-O0 --coverage")
        for stale in covered.rglob("*.gcda"):
            stale.unlink()
        self.run_from(covered, programs)
        self.sh(counted, timeout=900)
        expected, names = gcov_counts(covered)
        expected = Counter({place: calls for place, calls in expected.items()
                            if place[0].startswith(str(sources))})
        self.assertGreater(len(+expected), 150)

        for cc, cxx in COMPILERS:
            back_ends = PLUGIN.parent.glob(f"ftrace-{cc}*.so")
            self.run_from(built(f"{name}-{cc}", build, back_ends, CC=cc, CXX=cxx,
                                FLAGS=f"-O2 -fplugin={PLUGIN}"), programs)
            self.sh(whole, timeout=900)
            for mode in MODES:
                with self.subTest(cc=cc, mode=mode):
                    if whole != counted or "--ring" in mode:
                        self.record(*whole, options=mode, timeout=900)
                    if "--ring" in mode:
                        continue
                    self.record(*counted, options=mode, timeout=900)
                    found = self.counts()
                    self.assertEqual([
                        f"{place}: {expected[place]} became {found[place]} in {names.get(place)}"
                        for place in sorted(expected | found) if expected[place] != found[place]
                        and not may_differ(place)], [])

    def test_pcre2(self):
        source = debian.source("pcre2")
        build = (f'cmake -S {source} -B . -G Ninja -DCMAKE_C_FLAGS="$FLAGS" '
                 "-DPCRE2_SUPPORT_LIBREADLINE=OFF -DPCRE2_SUPPORT_LIBEDIT=OFF && "
                 "ninja -j2 pcre2test")
        suite = ["env", f"srcdir={source}", "sh", source / "RunTest"]
        self.check("pcre2", build, ["pcre2test"], suite, suite, source)

    def test_googletest(self):
        build = (f"$CXX $FLAGS -std=c++17 -I{GOOGLETEST} -I{GOOGLETEST}/include "
                 f"{GOOGLETEST}/src/gtest-all.cc {GOOGLETEST}/src/gtest_main.cc "
                 f"{GOOGLETEST}/test/gtest_all_test.cc -pthread -o gtest_all_test")
        whole = ["sh", "-c", "rm -rf tmp; mkdir tmp; TEST_TMPDIR=$PWD/tmp/ ./gtest_all_test $@",
                 "sh"]
        # gcov loses the counts of a process that aborts. Of the last two, one has a line for Clang
        # alone, and the other tries again when a thread is slow to end.
        left_out = ("*Death*:*.GetTestProperty:NullLiteralTest.ImplicitConversion:"
                    "GetThreadCountTest.*")
        counted = [*whole, f"--gtest_filter=-{left_out}", "--gtest_random_seed=1"]
        self.check("googletest", build, ["gtest_all_test"], whole, counted, GOOGLETEST)
