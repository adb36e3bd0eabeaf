"""GDB's JIT interface, spoken by a small client and by LLVM's JITs."""

from support import FULL

from .case import PROGRAMS, SamplingCase

UNNAMED = "[unnamed code]"
GUEST = """
long clock(void);
__attribute__((noinline)) static void hot_loop(volatile int n) { while (n) n--; }
int main(void) { for (long end = clock() + 1000000; clock() < end;) hot_loop(1000000); }
"""


class Client(SamplingCase):
    def jit(self, how, *flags):
        self.sh(["gcc", "-O2", *flags, PROGRAMS / "gdb_jit.c", *self.plain_library(), "-o", "prog"])
        self.messages = self.sample("./prog", how).stderr
        return self.sampled()

    def test_reused_addresses_go_by_their_names_at_the_time(self):
        times = self.jit("reuse")
        self.assertNotIn("GDB", self.messages)
        for name in "first", "second", UNNAMED:
            self.assert_near(times[name], 300)

    def test_an_object_that_is_freed_while_it_is_listed_is_no_fault(self):
        self.assert_near(self.jit("freed")["freed"], 600)
        self.assertNotIn("GDB", self.messages)

    def test_a_forked_child_may_add_to_the_tail_of_a_stripped_programs_list(self):
        times = self.jit("tail", "-no-pie", "-rdynamic", "-s")
        self.assert_near(times["parents"], 200)
        self.assert_near(times["child::tail(int)"], 200)

    def test_the_oldest_of_2000_objects_is_found(self):
        self.assert_near(self.jit("many")["oldest"], 600)

    def test_nonsense_gives_one_warning_and_spoils_no_other_name(self):
        times = self.jit("nonsense")
        self.assertEqual(self.messages.count("gave to GDB's JIT interface"), 1)
        self.assertIn("GDB", "".join(self.json("report")["notes"]))
        self.assert_near(times["sound"], 300)


class Llvm(SamplingCase):
    def test_lli_names_its_functions(self):
        self.write("guest.c", GUEST)
        jits = [("19", "mcjit"), ("19", "orc")] + FULL * [("14", "mcjit"), ("14", "orc")]
        for version, kind in jits:
            with self.subTest(version=version, kind=kind):
                self.sh(f"clang-{version} -O1 -g -emit-llvm -c guest.c")
                result = self.sample(f"lli-{version}", f"--jit-kind={kind}", "guest.bc")
                self.assertNotIn("GDB", result.stderr)
                times = self.sampled()
                self.assert_near(times["hot_loop"], 1000)
                self.assertLess(times.get(UNNAMED, 0), 60)
