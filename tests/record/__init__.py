"""A recorder running a program that the test can order about."""

import subprocess
import time
from pathlib import Path

from support import FTRACE, Case


class LiveCase(Case):
    source = Path(__file__).parent / "programs" / "obedient.c"

    def setUp(self):
        super().setUp()
        self.build(self.source)

    def start(self, *options, **popen_options):
        pipe = subprocess.PIPE
        self.recorder = subprocess.Popen([FTRACE, "record", *options, "./prog"], cwd=self.dir,
                                         stdin=pipe, stdout=pipe, stderr=pipe, text=True,
                                         start_new_session=True, **popen_options)
        self.addCleanup(self.recorder.__exit__, None, None, None)
        self.addCleanup(self.recorder.kill)
        self.order("work 0")

    def program_pid(self):
        return int(Path(f"/proc/{self.recorder.pid}/task/{self.recorder.pid}/children").read_text())

    def order(self, line):
        """The number of calls to leaf() so far, by the program's own count."""
        self.recorder.stdin.write(line + "\n")
        self.recorder.stdin.flush()
        return int(self.recorder.stdout.readline())

    def signal(self, number, answer):
        self.recorder.send_signal(number)
        self.assertIn(answer, self.recorder.stderr.readline())

    def finish(self, status=0, last_order=""):
        errors = self.recorder.communicate(last_order, timeout=120)[1]
        self.assertEqual(self.recorder.returncode, status, errors)
        return errors

    def await_condition(self, condition):
        deadline = time.monotonic() + 120
        while not condition():
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.05)
