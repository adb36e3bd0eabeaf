"""Which functions give their values, and when: the build's option, --args, and the other modes."""

from arguments.common import ARGS, EVERY, PROGRAMS, WithValues, call
from support import COMPILERS, FTRACE, PLUGIN, flags

SHARED = "static inline int shared(NUMBER n) { return (int)n + 1; }\n"
UNIT = '#include "shared.h"\nint {name}(void) {{ return shared({number}); }}\n'

REGIONS = """
#include <ftrace.h>
static int step(int n) { return n + 1; }
int main(void)
{
    for (int n = 0; n < 4; n++) {
        if (n % 2) ftrace_start();
        step(n);
        if (n % 2) ftrace_stop();
    }
}"""

HOT = """
static volatile int sink;
__attribute__((noinline)) static void wanted(int n) { sink = n; }
__attribute__((noinline)) static void other(int n) { sink = n; }
int main(void) { for (int n = 0; n < 300000; n++) { wanted(n); other(n); other(n); } }"""


class Choice(WithValues):
    def kept(self):
        return [values for values in self.values() if values != call()]

    def test_a_function_needs_both_globs(self):
        for cc, _ in COMPILERS:
            with self.subTest(cc):
                program = self.build(f"{ARGS}=un*", f"{ARGS}=truth", PROGRAMS / "kinds.c", cc=cc)
                self.record(program, options=("--args", "unused", "--args", "var*"))
                self.assertEqual(self.kept(), [call(1, ignored=99)])
        self.record(program)
        self.assertEqual(self.kept(), [])
        self.record(program, options=(*EVERY, "--exclude", "unused"))
        self.assertEqual(self.kept(), [call(False, yes=True, no=False)])

    def test_a_glob_that_keeps_nothing_is_explained(self):
        program = self.build(f"{ARGS}=truth", PROGRAMS / "kinds.c")
        said = self.record(program, options=("--args", "t*h", "--args", "tr*", "--args", "floats",
                                             "--args", "flaots")).stderr
        self.assertRegex(said, f"(?s)--args 'floats' kept no values.*Add {ARGS} ")
        self.assertIn("--args 'flaots' matched no function. Check its spelling", said)
        self.assertEqual(said.count("--args '"), 2)

    def test_bad_options_are_refused(self):
        source = self.write("main.c", "int main(void) {}")
        self.assertIn("--mode count", self.sh([FTRACE, "record", *EVERY, "--mode", "count", "true"],
                                              status=125).stderr)
        for cc, _ in COMPILERS:
            result = self.sh([cc, f"-fplugin={PLUGIN}", f"{ARGS}=", "-c", source], status=1)
            self.assertIn("write args=GLOB", result.stderr)
        result = self.sh(["clang-19", "--target=x86_64-w64-mingw32", f"-fplugin={PLUGIN}", ARGS,
                          "-c", source], status=1)
        self.assertIn("only for Linux", result.stderr)

    def test_units_that_share_a_function_may_be_built_differently(self):
        self.write("shared.h", SHARED)
        units = [("gcc", "int", [ARGS]), ("gcc", "int", []), ("clang-19", "int", [ARGS]),
                 ("clang-19", "double", [ARGS])]
        for n, (cc, kind, options) in enumerate(units):
            source = self.write(f"{n}.c", UNIT.format(name=f"unit{n}", number=f"{n}.5"))
            self.build("-c", f"-DNUMBER={kind}", *options, source, cc=cc, output=f"{n}.o")
        main = self.write("main.c", "int unit0(void), unit1(void), unit2(void), unit3(void);\n"
                          "int main(void) { unit0(); unit1(); unit2(); unit3(); }")
        self.record(self.build(main, "0.o", "1.o", "2.o", "3.o"), options=("--args", "shared"))
        self.assertEqual(self.values("-f", "shared"),
                         [call(1, n=0), call(), call(3, n=2), call(4, n=3.5)])

    def test_a_library_keeps_its_values_when_loaded_again_and_in_a_child(self):
        source = self.write("library.c", "int square(int n) { return n * n; }")
        self.build(ARGS, "-shared", "-fPIC", source, output="library.so")
        self.record(self.build(PROGRAMS / "loader.c"), options=("--args", "square"))
        self.assertEqual(self.kept(), [call(n * n, n=n) for n in (1, 2, 3, 10)])

    def test_a_static_program(self):
        program = self.build(ARGS, "-static", PROGRAMS / "kinds.c", *flags("--libs", "--static"))
        self.record(program, options=("--args", "inlined"))
        self.assertEqual(self.kept(), [call(-42, a=6, b=-7)])

    def test_regions_turn_values_on_and_off(self):
        program = self.build(ARGS, self.write("main.c", REGIONS), api=True)
        self.record(program, options=("--paused", "--args", "step"))
        self.assertEqual(self.kept(), [call(2, n=1), call(4, n=3)])

    def test_a_budget_leaves_their_functions_timed(self):
        program = self.build(f"{ARGS}=wanted", self.write("main.c", HOT))
        self.record(program, options=(*EVERY, "--budget", "0.1%"))
        self.assertEqual(self.calls(), {"main": 1, "wanted": 300000, "other": 600000})
        self.assertEqual(self.calls("--where", "n >= 0")["wanted"], 300000)
        rows = self.rows()
        self.assertEqual([rows[name]["timing"] == "estimated" for name in ("wanted", "other")],
                         [False, True])
