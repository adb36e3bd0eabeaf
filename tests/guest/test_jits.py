"""The examples that call the API from generated code."""

from support import BUILD

from .common import EXAMPLES, GuestCase


class Jits(GuestCase):
    def test_the_tiny_jit_emits_enter_and_exit_calls(self):
        command = [self.build(EXAMPLES / "jit" / "jit.c", "-Wall", "-Wextra", "-Werror", api=True),
                   "fib if < n 2 n + fib - n 1 fib - n 2", "top print fib 20"]
        self.assertEqual(self.sh(command).stdout, "6765\n")
        self.assertEqual(self.record(*command).stdout, "6765\n")
        self.assertEqual(self.edges()["main>top"], 1)
        self.assertEqual(self.edges("--under", "top"),
                         {"top>fib": 1, "fib>fib": 21890, "top>print": 1})

    def test_sbcl_defines_its_functions_through_its_ffi(self):
        self.sh(["sbcl", "--script", EXAMPLES / "sbcl" / "demo.lisp"],
                env={"FTRACE_LIBRARY": str(BUILD / "lib" / "ftrace" / "libftrace.so")})
        self.assertEqual(self.edges(), {"main>checked-fib": 2, "checked-fib>fib": 1,
                                        "fib>fib": 21890})

    def test_sbcl_names_its_machine_code_for_the_sampler(self):
        self.record("sbcl", "--script", EXAMPLES / "sbcl" / "demo.lisp", options=["--sample"])
        rows = self.rows()
        self.assertEqual((rows["spin"]["kind"], rows["spin"]["calls"]), ("sampled", None))
        self.assertEqual(self.calls("--frames", "guest")["fib"], 21891)
