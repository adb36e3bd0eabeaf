"""The program notices nothing, whatever it is doing and whatever becomes of the recorder."""

import contextlib
import os
import random
import signal
import subprocess
import time
from pathlib import Path

from attach.case import (AttachCase, children_of, has_session, own_code, program, status_of,
                         wait_until)
from support import FTRACE, FULL, RECORDINGS


class Situations(AttachCase):
    def witness(self, situation, is_blocked=False):
        witness = self.start(program("witness"), situation, bufsize=1)
        if is_blocked:
            wait_until(lambda: status_of(witness.pid, "State") == "S", "it blocked")
        for visit in range(12 if FULL else 3):
            self.visit(witness.pid, *RECORDINGS[visit % len(RECORDINGS)])
        self.assertIsNone(witness.poll())
        return witness

    def test_a_blocked_call_goes_on(self):
        for situation in "read", "epoll":
            witness = self.witness(situation, is_blocked=True)
            witness.stdin.write("\n")
            self.assertEqual(witness.wait(), 0)

    def test_a_sleep_keeps_its_deadline_and_a_signal_ends_it(self):
        began = time.monotonic()
        witness = self.witness("sleep", is_blocked=True)
        witness.send_signal(signal.SIGUSR1)
        self.assertLess(abs(float(witness.stdout.readline())), (time.monotonic() - began) / 2)
        self.assertEqual(witness.wait(), 0)

    def test_a_write_that_is_half_done_is_finished(self):
        witness = self.witness("write", is_blocked=True)
        self.assertTrue(witness.stdout.read() == ("abcdefghijklmnopqrstuvw" * 50000)[:1 << 20])
        self.assertEqual(witness.wait(), 0)

    def test_a_busy_thread_is_taken_at_a_safe_place(self):
        self.build_plugin()
        for situation in ("malloc", "loader", "arithmetic") * (10 if FULL else 1):
            with self.subTest(situation):
                witness = self.witness(situation)
                witness.send_signal(signal.SIGUSR1)
                self.assertEqual(witness.wait(), 0)


class Recorders(AttachCase):
    def footprint(self, pid):
        return (status_of(pid, "VmSize"), sorted(os.listdir(f"/proc/{pid}/fd")),
                status_of(pid, "Threads"), len(Path(f"/proc/{pid}/maps").read_text().split("\n")))

    def test_many_attaches_leave_what_one_does(self):
        puppet = self.start(program("puppet"))
        footprints, resident = [], []
        for visit in range(100 if FULL else 20):
            with self.attached(puppet.pid):
                self.order(puppet, "step 1000", f"{'work' if visit % 5 == 0 else 'step'} 1000")
            footprints.append(self.footprint(puppet.pid))
            resident.append(int(status_of(puppet.pid, "RssAnon")))
        self.assertEqual(self.calls()["step"], 2000)
        # A thread gets a record of 24 KiB the first time that it is borrowed.
        self.assertEqual(footprints[-1][1:3], footprints[0][1:3])
        self.assertLessEqual(int(footprints[-1][0]) - int(footprints[0][0]), 64)
        self.assertLessEqual(footprints[-1][3] - footprints[0][3], 2)
        self.assertLessEqual(resident[-1] - resident[0], 48)

    def test_a_program_that_locks_its_memory_does_not_lock_ours(self):
        puppet = self.start(program("puppet"))
        if self.order(puppet, "lock 0") != "0":
            self.skipTest("mlockall is refused; raise ulimit -l")
        with self.attached(puppet.pid):
            self.order(puppet, "step 5")
        self.assertEqual(self.calls()["step"], 5)
        self.assertLess(int(status_of(puppet.pid, "VmHWM")), 64 << 10)

    def test_sites_are_restored_when_the_recorder_is_killed(self):
        puppet = self.start(program("puppet"))
        recorder = self.attach(puppet.pid, "--mode", "count", start_new_session=True)
        self.assertNotEqual(*own_code(puppet.pid))
        os.killpg(recorder.pid, signal.SIGKILL)
        wait_until(lambda: len(set(own_code(puppet.pid))) == 1, "the sites were restored")
        self.assertFalse(has_session(puppet.pid))

    def kill_all_of_ftrace(self, pid, seconds):
        """The helper goes first, that long after it has started."""
        recorder = self.spawn([FTRACE, "record", "-p", pid, "--duration", "2ms"],
                              stderr=subprocess.DEVNULL)
        helpers = []
        while not helpers and recorder.poll() is None:
            helpers = children_of(recorder.pid)
        with contextlib.suppress(ProcessLookupError, IndexError):
            helper = os.pidfd_open(helpers[0])
            self.addCleanup(os.close, helper)
            time.sleep(seconds)
            signal.pidfd_send_signal(helper, signal.SIGKILL)
        recorder.kill()
        recorder.wait()

    def test_the_program_outlives_a_kill_of_recorder_and_helper_at_any_moment(self):
        moments = random.Random(1)
        began = time.monotonic()
        self.visit(self.start(program("puppet")).pid)
        span = time.monotonic() - began
        for _ in range(60 if FULL else 8):
            puppet = self.start(program("puppet"))
            descriptors = os.listdir(f"/proc/{puppet.pid}/fd")
            for _ in range(3):
                self.kill_all_of_ftrace(puppet.pid, moments.random() * span)
                self.order(puppet, "step 50000", "work 1000")
            wait_until(lambda: all(status_of(task, "TracerPid") == "0"
                                   for task in os.listdir(f"/proc/{puppet.pid}/task")),
                       "it is free")
            with self.attached(puppet.pid):
                self.order(puppet, "step 3", "work 4")
            self.assertEqual(self.calls()["step"], 7)
            self.assertEqual(os.listdir(f"/proc/{puppet.pid}/fd"), descriptors)
            self.assertFalse(has_session(puppet.pid))
            puppet.kill()
