"""`ftrace top -p`."""

import json
import subprocess

from attach.case import has_session
from support import FTRACE, skip_unless_may_attach
from top import total
from top.terminal import TerminalCase


class Running(TerminalCase):
    def setUp(self):
        super().setUp()
        skip_unless_may_attach()
        self.shop = subprocess.Popen(["./shop"], cwd=self.dir, stdout=subprocess.PIPE,
                                     stderr=subprocess.DEVNULL)
        self.addCleanup(self.shop.communicate)
        self.addCleanup(self.shop.kill)
        self.shop.stdout.readline()

    def assertLeftRunning(self):
        self.assertFalse(has_session(self.shop.pid))
        self.assertIsNone(self.shop.poll())
        self.write("stop", "")
        self.assertEqual(self.shop.wait(120), 3)

    def watch(self, orders):
        """The intervals until there have been that many. Closing the pipe detaches."""
        intervals = []
        with subprocess.Popen([FTRACE, "top", "-p", str(self.shop.pid), "-i", "100ms", "--keep",
                               "order", "--format", "json"], stdout=subprocess.PIPE) as top:
            while total(intervals, "calls")["order"] < orders:
                intervals.append(json.loads(top.stdout.readline()))
        self.assertEqual(top.returncode, 0)
        return intervals

    def test_each_attach_has_counts_samples_and_stacks_from_main(self):
        for _ in range(2):
            intervals = self.watch(60)
            times = total(intervals, "cpu_inclusive_ns")
            self.assertGreater(total(intervals, "calls")["add_digit"], 5000000)
            self.assertGreater(times["add_digit"], 0)
            self.assertGreaterEqual(times["main"], times["order"] * 0.9)
            self.assertNotIn("[unnamed code]", times, "samples in the stubs are the runtime's")
        self.assertLeftRunning()

    def test_q_detaches_and_ctrl_z_does_nothing(self):
        self.open_terminal(f"ftrace top -i 200ms -p {self.shop.pid}")
        self.see(r"CPU   ./shop\n(?s:.*) add_digit")
        self.press("C-z", "s")
        self.see("wrote the snapshot")
        self.assertGreater(self.calls(trace="trace.1.ftrace")["add_digit"], 0)
        self.press("q")
        self.assertRestored(0)
        self.assertLeftRunning()
