"""For time off the CPU, the trace says what was waited for."""

import json
import signal
import subprocess
import time

from libcalls import PROGRAMS
from support import FTRACE, Case

HELD = r"futex \(mutex held by thread (\d+) \w+ in holder > refresh_cache > await_line"


class Waits(Case):
    def setUp(self):
        super().setUp()
        self.build(PROGRAMS / "waits.c")

    def waits(self, trace="trace.ftrace"):
        """What was seen, by function. Only the longest of each is kept."""
        rows = self.json("report", "--by", "wait", trace=trace)["waits"]
        return {row["function"]: row for row in reversed(rows) if row["waited_for"]}

    def record_until(self, kind, is_seen, *options):
        """Lets the program go on once a snapshot shows that the recorder has seen it blocked."""
        pipe = subprocess.PIPE
        command = [FTRACE, "record", "--ring", "1M", *options, "./prog", kind]
        with subprocess.Popen(command, cwd=self.dir, stdin=pipe, stdout=pipe, stderr=pipe,
                              text=True) as recorder:
            self.addCleanup(recorder.kill)
            self.assertEqual(recorder.stdout.readline(), "started\n")
            deadline = time.monotonic() + 60
            try:
                while True:
                    self.assertLess(time.monotonic(), deadline)
                    time.sleep(0.2)
                    recorder.send_signal(signal.SIGUSR1)
                    recorder.stderr.readline()
                    newest, = self.dir.glob("trace?*.ftrace")
                    waits = self.waits(newest)
                    newest.unlink()
                    if is_seen(waits):
                        break
            finally:
                recorder.communicate("\n")
        return self.waits()

    def record_contention(self, kind, *options):
        return self.record_until(
            kind, lambda waits: {"look_up", "await_line", "await_end"} <= set(waits), *options)

    def test_the_system_call_and_the_holder_of_each_kind_of_mutex(self):
        for kind in "plain", "robust", "inheriting":
            with self.subTest(kind=kind):
                waits = self.record_contention(kind)
                self.assertEqual(waits["await_line"]["waited_for"], "read (pipe)")
                self.assertRegex(waits["await_end"]["waited_for"], r"futex \(end of thread \d+")
                self.assertRegex(waits["look_up"]["waited_for"], HELD)
                self.assertIsNone(waits["look_up"]["library_call"])
                holder, = self.json("slowest", "refresh_cache")["calls"]
                self.assertIn(f"thread {holder['tid']} ", waits["look_up"]["waited_for"])

    def test_the_library_call_and_every_place_that_shows_it(self):
        waits = self.record_contention("plain", "--libcalls")
        self.assertEqual(waits["look_up"]["library_call"], "pthread_mutex_lock")
        self.assertEqual(waits["await_line"]["library_call"], "read")
        lock = self.rows("--under", "look_up")["pthread_mutex_lock"]
        self.assertEqual(waits["look_up"]["off_cpu_ns"],
                         lock["exclusive_ns"] - lock["cpu_exclusive_ns"])

        def said(*command):
            return " ".join(self.sh([FTRACE, *command], env={"COLUMNS": "300"}).stdout.split())

        self.assertRegex(said("slowest", "serve"),
                         f"Waited .* in look_up for pthread_mutex_lock: {HELD}")
        self.assertRegex(said("report"), f"The longest waits.* look_up pthread_mutex_lock: {HELD}")
        self.assertRegex(said("replay"), f"pthread_mutex_lock waited for {HELD}")
        self.assertEqual(self.json("slowest", "serve")["calls"][0]["waits"][0]["function"],
                         "look_up")
        self.sh([FTRACE, "export", "trace.ftrace", "--format", "chrome", "-o", "chrome.json"])
        events = json.loads((self.dir / "chrome.json").read_text())["traceEvents"]
        self.assertIn("read (pipe)", [event.get("args", {}).get("waited for") for event in events])

    def test_a_wait_is_no_argument(self):
        self.record_contention("plain")
        events = self.json("replay")["events"]
        self.assertIn("read (pipe)", [event.get("waited_for") for event in events])
        self.assertFalse([event for event in events if "args" in event])

    def test_a_deadlock_names_both_holders(self):
        def holders(trace):
            rows = self.json("report", "--by", "wait", trace=trace)["waits"]
            return sorted(row["waited_for"].split(" in ")[-1] for row in rows
                          if "mutex" in (row["waited_for"] or ""))

        expected = ["backwards > lock_both)", "forwards > lock_both)"]
        self.waits = lambda trace="trace.ftrace": holders(trace)
        self.assertEqual(self.record_until("deadlock", lambda seen: seen == expected), expected)
