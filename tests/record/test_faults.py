"""What is left when the program, the recorder or the disk fails."""

import os
import resource
import signal

from record import LiveCase
from support import RECORDINGS, SAMPLED


class Faults(LiveCase):
    def test_info_shows_the_stack_at_death(self):
        self.start()
        self.order("work 100000")
        self.finish(128 + signal.SIGABRT, "crash\n")
        info = self.json("info")
        self.assertEqual([end["stack"] for end in info["stacks_at_end"]], [["main", "crash"]])
        self.assertTrue(info["complete"])
        self.assertEqual(self.calls()["leaf"], 100000)

    def test_the_program_outlives_a_killed_recorder(self):
        self.check_outliving()

    def test_an_idle_thread_s_tape_reaches_the_file_before_the_recorder_is_killed(self):
        self.check_outliving(*SAMPLED)

    def check_outliving(self, *options):
        self.start(*options)
        self.order("work 1000")
        self.await_condition(lambda: (self.dir / "trace.ftrace").stat().st_size > 0)
        self.await_condition(lambda: self.calls()["leaf"] == 1000)
        self.recorder.kill()
        self.assertEqual(self.order("work 5000000"), 5001000)
        self.finish(-signal.SIGKILL)
        self.assertFalse(self.json("report")["complete"])
        self.assertEqual(self.calls()["leaf"], 1000)

    def test_a_thread_waits_for_a_stopped_recorder_and_no_function_is_charged(self):
        self.start()
        pid = self.program_pid()
        self.recorder.send_signal(signal.SIGSTOP)
        self.recorder.stdin.write("work 3000000\n")
        self.recorder.stdin.flush()

        def switches():
            with open(f"/proc/{pid}/status") as status:
                return int(next(line for line in status if line.startswith("volun")).split()[1])

        before = switches()
        self.await_condition(lambda: switches() > before + 15)
        self.recorder.send_signal(signal.SIGCONT)
        self.finish()
        self.assertEqual(self.calls()["leaf"], 3000000)
        waited = self.json("info")["threads"][0]["waited_ns"]
        self.assertGreater(waited, 200_000_000)
        self.assertLess(self.rows("--raw")["main"]["inclusive_ns"] + waited,
                        self.json("info")["duration_ns"])

    def test_the_program_outlives_a_full_disk(self):
        self.start(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (3000, 3000)))
        self.assertEqual(self.order("work 9000000"), 9000000)
        self.assertIn("cannot write trace.ftrace", self.finish(125))
        self.assertFalse(self.json("report")["complete"])

    def test_ctrl_c_and_termination_leave_a_whole_file(self):
        for number, send in ((signal.SIGINT, os.killpg), (signal.SIGTERM, os.kill)):
            self.start(preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
            self.order("work 1234")
            send(self.recorder.pid, number)
            self.recorder.wait(timeout=120)
            self.finish(128 + number)
            self.assertTrue(self.json("report")["complete"])
            self.assertEqual(self.calls()["leaf"], 1234)

    def test_scribbling_on_shared_memory_never_passes_as_complete(self):
        for options in RECORDINGS:
            for byte in (0, 255, 65, -1):
                with self.subTest(options=options, byte=byte):
                    self.start(*options)
                    self.order("work 10")
                    self.order(f"scribble {byte}")
                    self.assertEqual(self.order("work 1000000"), 1000010)
                    self.assertIn("overwritten", self.finish(125))
                    self.assertFalse(self.json("report")["complete"])

    def test_a_failed_start_leaves_an_earlier_trace(self):
        self.record("./prog", input="work 5\n")
        earlier = (self.dir / "trace.ftrace").read_bytes()
        self.assertIn("write ./prog", self.record("prog", status=127).stderr)
        self.record("./trace.ftrace", status=126)
        self.assertEqual((self.dir / "trace.ftrace").read_bytes(), earlier)
        self.record("./missing", output="new.ftrace", status=127)
        self.assertFalse((self.dir / "new.ftrace").exists())
        self.assertIn("cannot write", self.record("./prog", output="no/file", status=125).stderr)

    def test_a_limit_on_address_space_is_kept_to_or_reported(self):
        self.sh("ulimit -v 200000; ftrace record ./prog", input="work 500000\n")
        self.assertEqual(self.calls()["leaf"], 500000)
        result = self.record("sh", "-c", "ulimit -v 200000; ./prog", input="work 5\n", status=125)
        self.assertEqual(result.stdout, "5\n")
        self.assertIn("ulimit -v", result.stderr)
