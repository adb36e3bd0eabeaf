"""Signals, jumps and depth: counts, and when frames close."""

from runtime import PROGRAMS
from support import RECORDINGS, Case, on_one_core


class ControlFlow(Case):
    def test_a_signal_at_any_instruction_of_a_hook_loses_nothing(self):
        self.build(PROGRAMS / "every_instruction.c")
        for options in RECORDINGS:
            with self.subTest(options=options):
                # Then the sampled clock seldom moves, and a stub that is stepped uses its tape.
                cores = on_one_core if "sampled" in options else None
                counted = self.record("./prog", options=options, preexec_fn=cores).stdout.split()
                expected = dict(zip(("target", "handle", "handler_leaf", "pad"), map(int, counted)))
                calls = self.calls()
                self.assertEqual({name: calls[name] for name in expected}, expected)
                if "count" not in options:
                    edges = self.edges()
                    self.assertEqual(edges["try_at>target"], expected["target"])
                    self.assertEqual(edges["handle>handler_leaf"], expected["handler_leaf"])
                    self.assertEqual(edges["main>try_at"], expected["target"])

    def test_jumps_fibers_and_long_gaps_are_timed_right(self):
        self.build(PROGRAMS / "timing.c")
        lines = self.record("./prog").stdout.splitlines()
        rows = self.rows()
        self.assertEqual(len(lines), 3)
        for name, least, most in map(str.split, lines):
            with self.subTest(name):
                self.assertGreater(rows[name]["inclusive_ns"], 0.999 * int(least))
                self.assertLess(rows[name]["inclusive_ns"], 1.001 * int(most))
                self.assertLess(rows[name]["cpu_inclusive_ns"], int(least) / 2)

    def test_recursion_a_million_deep(self):
        self.build(PROGRAMS / "deep.c", "-pthread")
        self.record("./prog", "1000000")
        self.assertEqual(self.edges(), {"worker>descend": 1, "descend>descend": 999999})
        rows = self.rows()
        self.assertEqual(rows["descend"]["inclusive_ns"], rows["descend"]["exclusive_ns"])

    def test_a_stack_past_the_limit_is_refused_and_the_program_runs_on(self):
        self.build(PROGRAMS / "deep.c", "-pthread")
        result = self.record("sh", "-c", "./prog 8400000 && echo finished", status=125)
        self.assertEqual(result.stdout, "finished\n")
        self.assertIn("limit of 8,388,608 frames", result.stderr)
        self.assertFalse(self.json("info")["complete"])

    def test_an_unseen_switch_of_stacks_is_owned_up_to(self):
        self.write("guard.c", """
            static void *landing[5];
            void fail(void) { __builtin_longjmp(landing, 1); }
            void guard(void (*body)(void)) { if (!__builtin_setjmp(landing)) body(); }""")
        self.write("main.c", """
            void fail(void), guard(void (*)(void));
            static void body(void) { fail(); }
            static void attempt(void) { guard(body); }
            int main(void) { attempt(); attempt(); }""")
        self.sh("gcc -c guard.c")
        self.build("main.c", "guard.o")
        self.record("./prog")
        self.assertEqual(self.edges(), {"main>attempt": 2, "attempt>body": 2})
        self.assertIn("2 exits did not match the stack", self.sh("ftrace info trace.ftrace").stdout)
