"""Recordings and plans: forks at any moment, attaching again, and what hook ABI 1 built."""

import mmap
import struct
import subprocess

from runtime import PROGRAMS
from support import FTRACE, RECORDINGS, ROOT, Case

BUDGET = ("--budget", "0.1%")


class Forks(Case):
    def test_a_child_has_a_whole_plan_whenever_it_is_forked(self):
        self.build(PROGRAMS / "fork_any_moment.c", "-pthread", api=True)
        self.build(PROGRAMS / "library.c", "-shared", "-fPIC", output="library.so")
        for what, forks, options in (("regions", 150, ()), ("regions", 50, ("--mode", "count")),
                                     ("libraries", 300, ())):
            with self.subTest(what=what, options=options):
                result = self.record("./prog", what, forks, options=["--paused", *options])
                self.assertEqual(result.stdout, "0\n")
                self.assertEqual(self.calls()["leaf"], 100 * forks)
                self.assertTrue(self.json("report")["complete"])

    def test_a_child_has_its_ancestors_functions_without_naming_them_again(self):
        self.build(PROGRAMS / "family.c", api=True)
        expected = {"main": 1, "call": 42, "inherited": 21, "childs": 20, "parents": 1}
        for options in RECORDINGS:
            self.record("./prog", 20000, 20, options=options)
            self.assertEqual(self.calls(), expected)
        sizes = []
        for forks in 1, 20:
            self.sh(f"FTRACE_OUTPUT=trace.ftrace ./prog 20000 {forks} | cat")
            sizes.append((self.dir / "trace.ftrace").stat().st_size)
        self.assertEqual(self.calls(), expected)
        self.assertLess(sizes[1], sizes[0] * 1.2)

    def test_two_threads_may_make_the_first_call_together(self):
        self.sh("gcc -O2 -pthread $(ftrace flags --cflags) "
                f"{PROGRAMS}/first_define.c $(ftrace flags --libs) -o prog && ./prog")


class Attaching(Case):
    def setUp(self):
        super().setUp()
        self.build(PROGRAMS / "attach.c", "-pthread", "-fcf-protection=none", f"-I{ROOT}/runtime",
                   api=True)

    def start(self, *command):
        process = subprocess.Popen(command, cwd=self.dir, text=True, stdin=subprocess.PIPE,
                                   stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def check(self, program, setting, calls):
        print(setting[0], calls, setting[1], file=program.stdin, flush=True)
        self.assertEqual(program.stdout.readline(), "1\n")

    def counted(self):
        self.assertTrue(self.json("report")["complete"])
        return {name: calls for name, calls in self.calls().items() if name != "background"}

    def test_one_process_is_recorded_many_times_in_different_ways(self):
        program = self.start("./prog")
        ways = [*RECORDINGS, ("--exclude", "inside"), BUDGET, ()]
        for calls, options in enumerate(ways, 200000):
            with self.subTest(options):
                recorder = self.start(FTRACE, "record", *options, "sh", "-c",
                                      "echo $FTRACE_SESSION; cat")
                self.check(program, ("FTRACE_SESSION", recorder.stdout.readline().strip()), calls)
                recorder.stdin.close()
                self.assertEqual(recorder.wait(), 0)
                self.assertEqual(self.counted(), {} if "inside" in options else {"inside": calls})
            self.check(program, ("FTRACE_OUTPUT", "trace.ftrace"), 7)
            self.assertEqual(self.counted(), {"inside": 7})
        program.stdin.close()
        self.assertEqual(program.wait(), 0)


class RawFile(Case):
    def test_a_chunk_that_was_being_readied_at_the_end_is_no_damage(self):
        self.build(self.write("main.c", "int main(void) { return 0; }"), api=True)
        self.sh("FTRACE_OUTPUT=trace.ftrace ./prog")
        size = 4 * mmap.PAGESIZE
        with open(self.dir / "trace.ftrace", "ab") as file:
            file.write(struct.pack("<QII", 0, size, 2).ljust(size, b"\x08"))
        self.assertTrue(self.json("report")["complete"])
        self.assertEqual(self.calls(), {"main": 1})


class FirstAbi(Case):
    """abi_1.s is what the plugin of ftrace 0.1 made of abi_1.c."""

    def test_its_code_records_in_every_mode_alone_and_beside_new_code(self):
        self.write("new.c", "void new_leaf(void) {}")
        self.build("-c", "new.c", output="new.o")
        for first in [], ["new.o"]:
            self.sh(["gcc", "-pthread", *first, PROGRAMS / "abi_1.s", "-o", "prog"])
            expected = {"main": 1, "work": 2, "middle": 600000, "leaf": 1200000}
            for options in *RECORDINGS, BUDGET:
                with self.subTest(first=first, options=options):
                    self.record("./prog", options=options)
                    self.assertEqual(self.calls(),
                                     {**expected, **({"new_leaf": 600000} if first else {})})
            self.assertEqual(self.rows()["leaf"]["timing"], "estimated")
