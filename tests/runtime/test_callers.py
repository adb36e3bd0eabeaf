"""Bounds, edges and the scoped counter, inside the program that is counted."""

import json
import shlex
import shutil

from runtime import PROGRAMS
from support import COMPILERS, FULL, PLUGIN, ROOT, Case, flags

RUNTIME = PLUGIN.with_name("libftrace.so")
CALLERS = "Callers: descend (2), catcher (1)."
EXPECTED = [
    "40003 [Callers: busy (40000), catcher (2), thrower (1).]", "2 [", "2 [", "0 [",
    "may have been running already", "callers.cpp:leaf()", "no traced function is named laef",
    f"descend: expected at most 2 calls, counted 3. {CALLERS}",
    f"descend: expected at least 4 calls, counted 3. {CALLERS}",
    f"descend: expected 0 to 2 calls, counted 3. {CALLERS}",
    "descend -> thrower: expected 0 calls, counted 1.", "no traced function is named zzz",
    "the ftrace::Counter that counted them is gone", "1", "a longjmp",
    "a newer counter has taken over", "ftrace_count_begin_with_callers()"]


class Callers(Case):
    def check_answers(self, *runner):
        lines = self.sh([*runner, "./prog"]).stdout.replace("\n    ", " ").splitlines()
        self.assertEqual(len(lines), len(EXPECTED), lines)
        for line, words in zip(lines, EXPECTED):
            self.assertTrue(line.startswith(words) if words[0].isdigit() else words in line,
                            f"{words!r} is not in {line!r}")

    def test_answers_are_exact_or_refused_however_it_is_run(self):
        for _, cxx in COMPILERS:
            self.build(PROGRAMS / "callers.cpp", "-pthread", "-Wall", "-Wextra", "-Werror", cc=cxx,
                       api=True)
            with self.subTest(cxx):
                self.check_answers()
            for options in [], ["--mode", "count"], ["--clock", "sampled"], ["--paused"]:
                with self.subTest(cxx=cxx, options=options):
                    self.check_answers("ftrace", "record", *options, "--")
                    if options != ["--paused"]:
                        self.assertEqual(self.calls()["leaf()"], 80004)

    def test_the_cases_have_their_edges_or_a_refusal(self):
        exact = ["cxx_coroutines", "exception_destructors", "exception_foreign_catcher",
                 "inline_helpers", "qsort_callback", "tail_calls",
                 "threads_concurrent", "threads_short_lived"]
        refused = ["longjmp_frames", "longjmp_foreign", "ucontext_interleaved",
                   "thread_exit_cancel", "assembly_fibers"]
        self.sh(["g++", "-shared", "-fPIC", *flags("--cflags"), PROGRAMS / "edge_probe.cpp", "-o",
                 "probe.so", *flags("--libs")])
        for cc, cxx in COMPILERS if FULL else COMPILERS[:1]:
            for name in exact + refused:
                with self.subTest(case=name, cc=cc):
                    shutil.copytree(ROOT / "tests" / "cases" / name, self.dir, dirs_exist_ok=True)
                    case = json.loads((self.dir / "case.json").read_text())
                    for command in case["build"]:
                        self.sh(command, env={"CC": cc, "CXX": cxx,
                                              "FLAGS": f"{shlex.join(flags())} -O2"})
                    edges = "\n".join(edge.replace(">", " -> ") for edge in case["edges"])
                    self.sh(f'rm -f answers; LD_PRELOAD="$PROBE" {case["run"]}',
                            env={"EDGES": edges, "PROBE": f"./probe.so:{RUNTIME}"})
                    answers = map(int, (self.dir / "answers").read_text().split())
                    self.assertEqual(dict(zip(case["edges"], answers)),
                                     case["edges"] if name in exact
                                     else dict.fromkeys(case["edges"], -3))

    def test_branch_sites_give_the_same(self):
        self.build(PROGRAMS / "callers.cpp", "-pthread", "-fplugin-arg-ftrace-sites=branch",
                   cc="g++", api=True)
        self.check_answers()

    def test_the_header_needs_no_library_when_disabled(self):
        self.sh(["g++", "-std=c++11", "-Wall", "-Wextra", "-Werror", "-DFTRACE_DISABLE",
                 *flags("--cflags"), PROGRAMS / "callers.cpp", "-pthread", "-o", "prog"])
        self.assertIn("FTRACE_DISABLE is defined", self.sh("./prog").stdout)
