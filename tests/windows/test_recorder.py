"""ftrace.exe record and profile."""

import shutil
import tempfile
import unittest
from pathlib import Path

from support import flags, run
from windows import wine

THREADS = {"main": 1, "threads": 1, "worker": 40, "repeat": 40, "leaf": 800000}
PROGRAM = Path(tempfile.mkdtemp(prefix="ftrace-wine-")) / "prog.exe"


def setUpModule():
    unittest.addModuleCleanup(shutil.rmtree, PROGRAM.parent)
    wine.start(tools=True)
    run([wine.GCC[0], "-O2", *flags(*wine.TARGET), *flags("--cflags", *wine.TARGET),
         wine.PROGRAMS / "recorded.c", "-o", PROGRAM, *flags("--libs", *wine.TARGET)])


class Recorder(wine.WineCase):
    def run_it(self, *arguments, options=(), **run_options):
        return self.exe("record", *options, "--", PROGRAM, *arguments, **run_options)

    def test_each_mode_counts_every_call_of_many_threads(self):
        for options in ([], ["--clock", "sampled"], ["--mode", "count"], ["--budget", "1%"]):
            with self.subTest(options=options):
                self.run_it("threads", options=options)
                self.assertEqual(self.calls(), THREADS)
                self.assertTrue(self.json("report")["complete"])
                # Without the recorder it takes 16 bytes a call.
                self.assertLess((self.dir / "trace.ftrace").stat().st_size, 3 * THREADS["leaf"])
        self.assertIn("x86_64-windows", self.sh("ftrace info").stdout)

    def test_filters(self):
        self.run_it("threads", options=["--exclude", "repeat"])
        self.assertEqual(self.edges(), {"main>threads": 1, "worker>leaf": 800000})
        self.run_it("threads", options=["--mode", "count", "--include", "*r*"])
        self.assertEqual(self.calls(), {"threads": 1, "worker": 40, "repeat": 40})

    def test_regions(self):
        for mode in ("trace", "count"):
            self.run_it("regions", options=["--paused", "--mode", mode])
            self.assertEqual({name: calls for name, calls in self.calls().items() if calls},
                             {"repeat": 3, "leaf": 21})

    def test_a_ring_keeps_the_latest_calls_and_snapshots_are_written(self):
        for options in (["--ring", "64K"], []):
            result = self.run_it("snapshots", options=options)
            self.assertEqual(result.stdout, "0 -1 -1\n")
            self.assertIn("absent/snap.ftrace: No such file", result.stderr)
            self.assertIn("trace.ftrace: give it a regular file of its own", result.stderr)
            for trace in ("trace.ftrace", "sn\u00e4p.ftrace"):
                leaves = self.calls(trace=trace)["leaf"]
                self.assertTrue(1000 < leaves < 1000000 if options else leaves == 1000000, leaves)
        self.assertEqual(list(self.dir.glob("*.part")), [])

    def test_a_slow_call_triggers_a_snapshot(self):
        self.run_it("stall", options=["--ring", "1M", "--trigger", "stall > 50ms"])
        self.assertEqual(self.calls(trace="trace.1.ftrace")["stall"], 1)

    def test_the_stack_unwinds_from_every_instruction_of_a_count(self):
        self.compile(wine.PROGRAMS / "steps.c")
        steps, lost = map(int, self.exe("record", "--mode=count", "prog.exe").stdout.split())
        self.assertTrue(30 < steps < 60, f"{steps}: it should not have left the hook")
        self.assertEqual((lost, self.calls()), (0, {"main": 1, "leaf": 1}))

    def test_a_child_that_outlives_the_command_is_recorded(self):
        self.run_it("leave")
        self.assertEqual(self.calls(),
                         {"main": 2, "leave_child": 1, "late": 1, "repeat": 1, "leaf": 5})

    def test_the_program_gets_its_arguments_and_gives_its_status(self):
        words = ["fail", 'a "b" \\', "", "--output"]
        result = self.run_it(*words, options=["-o", "absent/trace"], status=125)
        self.assertIn("cannot write", result.stderr)
        result = self.run_it(*words, options=["-o", "w\u00efn \u6f22.ftrace"], status=42)
        self.assertEqual(result.stdout, "".join(f"[{word}]" for word in words))
        self.assertEqual(self.calls(trace="w\u00efn \u6f22.ftrace"), {"main": 1})

    def test_a_crash_is_placed(self):
        self.assertRegex(self.run_it("crash", status=5).stderr,
                         r"killed by an access violation .* in crash \(.*recorded.c")
        self.assertIn("killed by signal 11", self.sh("ftrace info").stdout)

    def test_a_program_outlives_its_recorder(self):
        result = self.run_it("orphaned", status=None)
        self.assertEqual((result.stdout, result.stderr), ("ran on\n", ""))

    def test_a_failed_start_leaves_the_last_trace(self):
        self.write("trace.ftrace", "earlier")
        self.assertIn("command not found", self.exe("profile", "absent", status=127).stderr)
        for options in (["--guest", "lua"], ["--args", "leaf"], ["--libcalls"]):
            self.assertIn("only on Linux", self.run_it(options=options, status=125).stderr)
        self.assertIn("only on Linux", self.exe("record", "-p", "8", status=125).stderr)
        self.assertEqual((self.dir / "trace.ftrace").read_text(), "earlier")

    def test_profile_counts_an_inlined_function_and_takes_its_time_from_samples(self):
        printed = self.exe("profile", "--", PROGRAM, "hot").stdout
        self.assertRegex(printed, r"5,000,000 .* inlined \[estimated\]")
        rows = self.rows()
        self.assertGreater(rows["inlined"]["cpu_exclusive_ns"], rows["main"]["cpu_exclusive_ns"])
