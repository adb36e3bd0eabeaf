"""Value sites change nothing that the program does, and other functions not at all."""

from aarch64.emulation import GCC, RUNTIME, Emulated
from arguments.common import ARGS, EVERY, NO_RESULT, PROGRAMS, Address, WithValues, call
from runtime.cases import CASES, check_case
from support import COMPILERS, FULL

TEXTS = ["0x1", "0xffffffffffffffff", Address(), Address(), Address(), "xxx...", "across",
         "x" * 256, "x" * 256 + "...", "xx", ""]

REFERENCES = """
#include <string>
#include <string_view>
[[gnu::noinline]] void number(const long &n, int after) { asm("" :: "r"(&n), "r"(after)); }
[[gnu::noinline]] void object(const std::string &s) { asm("" :: "r"(&s)); }
[[gnu::noinline]] void view(std::string_view v) { asm("" :: "r"(v.data())); }
int main()
{
    char *volatile bad = (char *)64;
    number(*(long *)bad, 2);
    object(*(std::string *)bad);
    view({bad, 5});
}"""

UNSET = """
static inline int ignore(int unset, int used) { (void)&unset; return used; }
static inline void pass(const char *text) { (void)text; }
static inline int twice(int n) { return 2 * n; }
int sum(const int *from, int count, int choice)
{
    int maybe, total = 0;
    char buffer[8];
    if (choice) maybe = count;
    pass(buffer);
    for (int i = 0; i < count; i++) { pass("in a loop"); total += twice(from[i]); }
    return ignore(choice > 5 ? maybe : 0, total);
}
int main(void) { return sum((int[]){1, 2}, 2, 0) != 6; }"""

# Calls of five and of six words, so that chunks end at every place in one.
WIDE = """
static volatile long wide = -0x123456789abL;
__attribute__((noinline)) static void take(long first, long second) { (void)first, (void)second; }
int main(void) { for (int i = 0; i < 60000; i++) take(wide, i % 7 ? wide : 1); }"""


class Checks(WithValues):
    def check_wide(self, *command):
        self.record(*command, options=EVERY)
        wanted = f"first == {-0x123456789ab}"
        self.assertEqual(self.calls("--where", wanted)["take"], 60000)
        self.assertEqual(self.calls("--where", wanted.replace("first", "second"))["take"], 51428)

    def check_pointers(self, *command):
        self.assertEqual(self.record(*command, options=("--args", "pass")).stdout, "1\n")
        self.assertEqual(self.values("-f", "pass"), [call(text, text=text) for text in TEXTS])


class Transparency(Checks):
    def test_a_bad_pointer_shows_as_its_address_and_a_long_string_is_cut(self):
        self.check_pointers(self.build(ARGS, PROGRAMS / "pointers.c"))

    def test_a_wide_number_may_straddle_two_chunks(self):
        self.check_wide(self.build(ARGS, self.write("main.c", WIDE)))

    def test_a_bad_reference_does_not_fault(self):
        program = self.build(ARGS, self.write("main.cpp", REFERENCES), cc="g++")
        self.record(program, options=EVERY)
        self.assertEqual(self.values(), [call(after=2), call(s="0x40"), call(v="0x40"), call(0)])

    def test_signals_and_vanishing_pages_spoil_no_value(self):
        result = self.record(self.build(ARGS, PROGRAMS / "hurry.c", "-pthread"), options=EVERY)
        calls = [(event["args"], event["result"])
                 for event in self.json("replay", "-f", "work")["events"]
                 if event["event"] == "leave" and event["function"] == "work"]
        self.assertEqual(len(calls), int(result.stdout))
        for values, returned in calls:
            n = values["n"]
            self.assertEqual((values, returned), (
                {"n": n, "wide": n * 0x100000001, "text": chr(97 + n % 26) * 40}, n << 32))

    def test_tail_calls_stay_jumps(self):
        for cc, _ in COMPILERS:
            with self.subTest(cc):
                program = self.build(ARGS, PROGRAMS / "chain.c", cc=cc)
                self.assertEqual(self.sh([program]).stdout, "odd 0\n")
                self.record(program, "hi", options=("--args", "even", "--args", "odd"))
                self.assertEqual(self.values()[:4], [
                    call(result, left=left, word="hi")
                    for left, result in enumerate(["hi", NO_RESULT, NO_RESULT, "hi"])])

    def test_loops_keep_their_values_and_no_warning_is_added(self):
        source = self.write("main.c", UNSET)
        for cc, checks in ("gcc", ["-fchecking=2"]), ("clang-19", []):
            with self.subTest(cc):
                program = self.build(ARGS, "-O3", "-Wall", "-Werror", *checks, source, cc=cc)
                self.record(program, options=("--args", "twice"))
                self.assertEqual(self.values("-f", "twice"), [call(2, n=1), call(4, n=2)])

    def test_a_function_that_the_option_does_not_name_has_the_same_code(self):
        for cc, _ in COMPILERS:
            with self.subTest(cc):
                plain, unmatched, matched = (
                    self.build(*options, "-c", PROGRAMS / "kinds.c", cc=cc).read_bytes()
                    for options in ([], [f"{ARGS}=absent"], [f"{ARGS}=truth"]))
                self.assertEqual(plain, unmatched)
                self.assertNotIn(b"ftrace_values", plain)
                self.assertIn(b"ftrace_values", matched)

    def test_every_count_stays_exact(self):
        """The cases of the runtime's own test, with every value kept."""
        cheap = ("longjmp_frames", "ucontext_interleaved", "assembly_fibers", "fork_children")
        for case in CASES:
            for cc, cxx in COMPILERS if FULL else COMPILERS[:1] * (case.name in cheap):
                with self.subTest(case=case.name, cc=cc):
                    check_case(self, case, cc, cxx, f"-O2 {ARGS}", modes=("trace",),
                               recording=lambda command, _:
                               f"ftrace record --args '*' -o case.ftrace -- env {command}")


class OnAarch64(Emulated, Checks):
    """QEMU has no process_vm_readv, so this also tests the way without it."""

    def test_a_bad_pointer_shows_as_its_address(self):
        self.cross_build(GCC[0], ARGS, PROGRAMS / "pointers.c", api=False)
        self.check_pointers("qemu-aarch64", "-E", f"LD_PRELOAD={RUNTIME}", "./prog")

    def test_a_wide_number_may_straddle_two_chunks(self):
        self.cross_build(GCC[0], ARGS, self.write("main.c", WIDE), api=False)
        self.check_wide("qemu-aarch64", "-E", f"LD_PRELOAD={RUNTIME}", "./prog")
