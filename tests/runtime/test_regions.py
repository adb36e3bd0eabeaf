"""Regions, with a recorder and without."""

import resource

from runtime import PROGRAMS
from support import ROOT, WORKLOADS, Case

IN_REGIONS = {"inside": 10, "end_deep": 3, "bail": 1}


class Regions(Case):
    def test_only_regions_are_recorded_and_open_frames_add_no_call(self):
        for sites in ("", "-fplugin-arg-ftrace-sites=branch"):
            self.build(PROGRAMS / "regions.c", "-pthread", *sites.split(), api=True)
            for command in ("ftrace record --paused ./prog", "./prog",
                            "FTRACE_PAUSED=1 FTRACE_OUTPUT=trace.ftrace ./prog",
                            "ftrace record --paused --clock sampled ./prog",
                            "ftrace record --paused --mode count ./prog"):
                with self.subTest(sites=sites, command=command):
                    self.sh(f"rm -f trace.ftrace; {command}")
                    self.assertEqual(self.calls(), IN_REGIONS)
                    self.assertTrue(self.json("report")["complete"])
                    if "count" not in command:
                        self.assertEqual(self.edges(), {"end_deep>end_deep": 2})

    def test_a_whole_recording_ignores_regions(self):
        self.build(PROGRAMS / "regions.c", "-pthread", api=True)
        for command in ("ftrace record ./prog", "FTRACE_OUTPUT=trace.ftrace ./prog"):
            self.sh(command)
            calls = self.calls()
            self.assertEqual((calls["main"], calls["inside"], calls["outside"]), (1, 10, 8))

    def test_switching_under_a_running_thread_never_gives_a_wrong_edge(self):
        self.build(PROGRAMS / "region_race.c", "-pthread", api=True)
        for clock in "exact", "sampled":
            with self.subTest(clock):
                self.record("./prog", options=["--paused", "--clock", clock])
                self.assertEqual(set(self.edges()) - {"work>branch"},
                                 {"branch>branch", "branch>leaf"})
                self.assertNotIn("did not match", self.sh("ftrace info trace.ftrace").stdout)

    def test_the_example(self):
        self.build(ROOT / "examples" / "regions" / "sort.c", api=True)
        self.assertEqual(self.sh("./prog").stdout, "1\n")
        self.assertEqual(self.calls(), {"sort": 1, "is_before": 4950})


class NoRecorder(Case):
    def build_case(self, name):
        self.build(ROOT / "tests" / "cases" / name / "main.c", "-pthread", api=True)

    def test_threads_children_and_crashes_reach_the_file(self):
        for name, status, edge, calls in (("threads_concurrent", 0, "branch>leaf", 128000),
                                          ("fork_children", 0, "split>child_work", 3),
                                          ("vfork_spawn", 0, "main>child_leaf", 600),
                                          ("close_fds_chdir", 0, "work>leaf", 150000),
                                          ("ucontext_pool", 0, "step>leaf", 8000),
                                          ("crash_sigkill", -9, "main>leaf", 1000)):
            with self.subTest(name):
                self.build_case(name)
                self.sh(["./prog"], env={"FTRACE_OUTPUT": "trace.ftrace"}, status=status)
                self.assertEqual(self.edges()[edge], calls)
                self.assertTrue(self.json("report")["complete"])

    def test_each_process_can_have_its_own_file(self):
        self.build_case("fork_children")
        self.sh("FTRACE_OUTPUT=run-%p.ftrace ./prog")
        first, *others = sorted(path.name for path in self.dir.glob("run-*.ftrace"))
        self.assertEqual(len(others), 3)
        self.assertTrue(self.json("report", *others, trace=first)["complete"])
        calls = self.calls(*others, trace=first)
        self.assertEqual((calls["main"], calls["child_leaf"]), (1, 600))

    def test_a_program_that_cannot_write_runs_on(self):
        self.build(WORKLOADS / "fib.c", api=True)
        result = self.sh("FTRACE_OUTPUT=missing/trace.ftrace ./prog 20")
        self.assertEqual(result.stdout, "6765\n")
        self.assertIn("cannot write the trace", result.stderr)

        def limit():
            resource.setrlimit(resource.RLIMIT_FSIZE, (100000, 100000))

        result = self.sh("FTRACE_OUTPUT=trace.ftrace ./prog 20", preexec_fn=limit)
        self.assertEqual(result.stdout, "6765\n")
        self.assertFalse(self.json("report")["complete"])
        self.assertGreater(self.calls()["fib"], 1000)
