"""Counts in process, with no recorder."""

from runtime import PROGRAMS
from support import COMPILERS, ROOT, Case, flags

EXAMPLES = ROOT / "examples" / "counts"


class Counts(Case):
    def build_counts(self, cc="gcc", cxx="g++"):
        self.build(PROGRAMS / "library.c", "-shared", "-fPIC", cc=cc, output="library.so")
        self.build(PROGRAMS / "counts.cpp", "./library.so", "-pthread", cc=cxx, api=True)

    def test_counts_are_exact_across_threads_and_libraries_however_it_is_run(self):
        expected = {"busy": 3, "discarded": 300000, "never_called": 0, "library_work": 1,
                    "library.c:helper": 5, "counts.cpp:helper": 1, "shapes::area(int)": 1,
                    "shapes::area( double )": 0, "programs/library.c:1:helper": 5}
        for cc, cxx in COMPILERS:
            self.build_counts(cc, cxx)
            for runner in ("env", "ftrace record --paused", "ftrace record --mode count",
                           "ftrace record"):
                with self.subTest(cc=cc, runner=runner):
                    output = self.sh([*runner.split(), "./prog", *expected]).stdout
                    self.assertEqual(list(map(int, output.split())), [-3, *expected.values()])
                    if runner == "env":
                        self.assertEqual(list(self.dir.glob("*.ftrace")), [])
                    elif "paused" not in runner:
                        self.assertEqual(self.calls()["discarded(int)"], 500000)
                    self.sh("rm -f trace.ftrace")

    def test_a_wrong_or_ambiguous_name_never_counts_as_zero(self):
        self.build_counts()
        for name, code, offers in (
                ("discraded", -1, ["counts.cpp:discarded(int)"]),
                ("area", -2, ["shapes::area(int)", "shapes::area(double)"]),
                ("ibrary.c:helper", -1, ["library.c:helper"]),
                ("zzz", -1, ["$(ftrace flags)"]),
                ("helper", -2, ["library.c:helper", "counts.cpp:helper(int)"]),
                ("shapes::area", -2, ["shapes::area(int)", "shapes::area(double)"])):
            with self.subTest(name):
                answer = self.sh(["./prog", name]).stdout.split("\n", 1)[1]
                self.assertEqual(int(answer.split()[0]), code)
                for offer in offers:
                    self.assertIn(offer, answer)

    def check_example(self, source, cc, *libraries):
        self.build("-c", EXAMPLES / "header.c", output="header.o")
        self.build("-c", EXAMPLES / source, "-O0", *flags("--cflags"), cc=cc, output="test.o")
        self.build("test.o", "header.o", *libraries, cc=cc, api=True)
        self.sh("./prog")
        twice = (EXAMPLES / "header.c").read_text().replace(
            "long sum = 0;", "long sum = 0 * parse_header(message, &rest);")
        self.build("-c", self.write("header.c", twice), f"-I{EXAMPLES}", output="header.o")
        self.build("test.o", "header.o", *libraries, cc=cc, api=True)
        result = self.sh("./prog", status=1)
        self.assertIn("parse_header: expected 1 call, counted 2", result.stdout + result.stderr)

    def test_the_cmocka_example_passes_and_fails_with_both_counts(self):
        self.check_example("with_cmocka.c", "gcc", "-lcmocka")

    def test_the_googletest_example_passes_and_fails_with_both_counts(self):
        self.check_example("with_googletest.cpp", "g++", "-lgtest", "-lgtest_main")

    def test_the_catch2_example_passes_and_fails_with_both_counts(self):
        self.check_example("with_catch2.cpp", "g++", "-lCatch2WithMain")

    def test_a_failed_assertion_names_its_place_and_aborts(self):
        self.write("main.c", """#include <ftrace.h>
            static void work(void) {}
            int main(void) { ftrace_count_begin(); work(); FTRACE_ASSERT_CALLS("work", 2); }""")
        self.build("main.c", "-static", *flags("--cflags"), *flags("--libs", "--static"))
        self.assertEqual(self.sh(["./prog"], status=-6).stderr,
                         "main.c:3: ftrace: work: expected 2 calls, counted 1.\n")

    def test_a_disabled_header_needs_no_library(self):
        for cc, language in (("gcc", "c"), ("clang++-19", "c++")):
            self.sh([cc, "-x", language, "-Wall", "-Wextra", "-Werror", "-DFTRACE_DISABLE",
                     *flags("--cflags"), PROGRAMS / "regions.c", "-pthread", "-o", "prog"])
            self.sh("./prog")
            self.assertNotIn("ftrace", self.sh("nm prog").stdout)
