"""Sampling where perf_event_open is refused, as in a container."""

import platform
import unittest

from support import FTRACE

from .case import PROGRAMS, SamplingCase


@unittest.skipUnless(platform.machine() == "x86_64", "ptrace samples only on x86-64")
class WithoutPerf(SamplingCase):
    def setUp(self):
        super().setUp()
        self.sh(["gcc", PROGRAMS / "forbid.c", "-o", "forbid"])

    def sample(self, *command, options=(), **run_options):
        return self.sh(["./forbid", FTRACE, "record", "--sample", *options, "--", *command],
                       **run_options)

    def test_threads_forks_and_execs_get_their_stacks_and_times(self):
        self.sample(self.build(PROGRAMS / "mixed.c", *self.plain_library()), "family")
        beneath = self.beneath()
        self.assert_near(beneath["worker>plain_melon"], 100)
        self.assert_near(beneath["delegate>plain_melon"], 200)
        self.assert_near(self.sampled()["plain_apple"], 200)

    def test_a_static_program_without_the_plugin_is_sampled(self):
        self.sh(["gcc", "-O2", "-static", PROGRAMS / "mixed.c", PROGRAMS / "plain.c", "-o", "bare"])
        self.sample("sh", "-c", "./bare; exit 3", status=3)
        self.assert_near(self.sampled("--under", "main")["plain_melon"], 200)

    def test_the_program_sees_no_interruption_and_keeps_its_signals(self):
        self.sh(["gcc", "-O2", PROGRAMS / "undisturbed.c", PROGRAMS / "plain.c", "-o", "bare"])
        for calls in ("waits", "devices", "pipe", "socket", "signals", "children"):
            with self.subTest(calls):
                self.sample("./bare", calls, timeout=120)
                self.assertIn("plain_apple", self.sampled())

    def test_time_in_processes_too_short_to_sample_is_noted(self):
        result = self.sample("sh", "-c", "for i in $(seq 1000); do /bin/true; done")
        self.assertIn("was not sampled", result.stderr)

    def test_a_debugger_runs_the_program(self):
        self.sh(["gcc", "-O2", PROGRAMS / "mixed.c", PROGRAMS / "plain.c", "-o", "bare"])
        result = self.sample("gdb", "-nx", "-batch", "-ex", "set startup-with-shell off", "-ex",
                             "break plain_melon", "-ex", "run", "-ex", "continue", "./bare")
        self.assertRegex(result.stdout, r"(?s)Breakpoint 1, .*plain_melon.*exited normally")
