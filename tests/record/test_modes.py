"""What the recorder's options choose to keep."""

import signal

from record import LiveCase
from support import RECORDINGS, ROOT, on_one_core


class Modes(LiveCase):
    def test_a_signal_toggles_recording_even_in_a_forked_child(self):
        for options in RECORDINGS:
            with self.subTest(options):
                self.check_toggling(options)

    def check_toggling(self, options):
        self.start("--paused", *options, preexec_fn=on_one_core)
        self.order("fork")
        for calls in (100, 2000):
            self.order("work 7")
            self.signal(signal.SIGUSR2, "recording is on")
            self.order(f"work {calls}")
            self.signal(signal.SIGUSR2, "recording is paused")
        self.order("work 7")
        self.finish()
        self.assertEqual(self.calls(), {"work": 2, "leaf": 2100})

    def test_the_ring_keeps_the_latest_events_and_the_frames_open_before_them(self):
        self.start("--ring", "64K")
        self.order("work 5000000")
        self.signal(signal.SIGUSR1, "trace.1.ftrace")
        self.finish(128 + signal.SIGABRT, "crash\n")
        for trace, crashes in (("trace.1.ftrace", 0), ("trace.ftrace", 1)):
            self.assertLess((self.dir / trace).stat().st_size, 70000)
            self.assertFalse(self.json("report", trace=trace)["complete"])
            calls, rows = self.calls(trace=trace), self.rows(trace=trace)
            self.assertEqual((calls["main"], calls["work"], calls["crash"]), (0, 0, crashes))
            self.assertEqual(self.edges(trace=trace)["work>leaf"], calls["leaf"])
            self.assertGreater(calls["leaf"], 10000)
            self.assertGreaterEqual(rows["main"]["inclusive_ns"], rows["work"]["inclusive_ns"])

    def test_the_flight_recorder_example_snapshots_at_its_failure(self):
        self.build(ROOT / "examples" / "flight-recorder" / "server.c", api=True)
        self.sh("./prog")
        self.assertFalse((self.dir / "failure.ftrace").exists())
        self.record("./prog", options=["--ring", "256K"])
        replay = self.sh("ftrace replay failure.ftrace --format csv").stdout.splitlines()
        entered = [line.split(",")[5] for line in replay if line.startswith("enter")]
        self.assertEqual(entered[:2], ["main", "serve"])
        self.assertEqual(entered[-3:], ["handle", "validate", "report_failure"])

        self.record("./prog")
        self.assertEqual(self.calls(trace="failure.ftrace")["handle"], 1500001)
        self.assertEqual(self.calls()["handle"], 2000000)

    def test_include_and_exclude_need_no_rebuild(self):
        result = self.record("./prog", options=["--exclude", "w*", "--exclude", "typo"],
                             input="work 5\n")
        self.assertEqual(self.edges(), {"main>leaf": 5})
        self.assertIn("--exclude 'typo' matched no function", result.stderr)
        self.assertNotIn("w*", result.stderr)
        self.record("./prog", options=["--include", "leaf", "--mode", "count"], input="work 5\n")
        self.assertEqual(self.calls(), {"leaf": 5})

    def test_with_no_spare_core_the_sampled_clock_says_so(self):
        result = self.record("./prog", options=["--clock", "sampled"], input="work 1000000\n",
                             preexec_fn=on_one_core)
        self.assertIn("no spare core", result.stderr)
        self.assertEqual(self.edges()["work>leaf"], 1000000)

    def test_make_check_is_recorded_with_the_names_of_its_processes(self):
        self.write("Makefile", "check: a b\na b:\n\tcp prog $@-test; echo work 10 | ./$@-test\n")
        self.record("make", "-j2", "check")
        self.assertEqual(self.calls()["leaf"], 20)
        self.assertEqual(sorted(process["name"] for process in self.json("info")["processes"]),
                         ["a-test", "b-test"])

    def test_a_run_with_no_traced_calls_says_why(self):
        self.assertIn("not built with the plugin", self.record("true").stderr)
        self.assertIn("stayed paused", self.record("./prog", options=["--paused"]).stderr)
        self.assertIn("left out", self.record("./prog", options=["--exclude", "*"]).stderr)
