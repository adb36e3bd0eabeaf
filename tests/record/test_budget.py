"""`record --budget` and `profile`: what is demoted, and that every count stays exact."""

import json
import signal
import tempfile
import time
from pathlib import Path

from record import LiveCase
from support import COMPILERS, PLUGIN, Case, flags, run

SOURCE = Path(__file__).parent / "programs" / "phases.cpp"
BUDGET = ("--budget", "5%")
SCENES = ("burst", "threads", "short_threads", "forks", "library", "jumps", "marks", "fibers",
          "guests")


class Budget(Case):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory(prefix="ftrace-test-")
        cls.addClassCleanup(folder.cleanup)
        cls.programs = {}
        builds = {cxx: [cxx] for _, cxx in COMPILERS}
        builds["branch"] = ["g++", "-fplugin-arg-ftrace-sites=branch"]
        for name, (cxx, *options) in builds.items():
            cls.programs[name] = Path(folder.name) / name
            run([cxx, "-O2", f"-fplugin={PLUGIN}", *options, "-pthread", "-rdynamic", SOURCE,
                 *flags("--cflags"), *flags("--libs"), "-o", cls.programs[name]])
        cls.program = cls.programs["g++"]

    def demoted(self):
        return {name for name, row in self.rows().items()
                if row["timing"] == "estimated" and row["calls"]}

    def test_counts_stay_exact_and_no_edge_is_wrong_unless_it_says_so(self):
        self.write("library.c", "volatile int n; void in_library(void) { n++; }")
        self.build("library.c", "-shared", "-fPIC", output="library.so")
        for scene in SCENES:
            self.record(self.program, scene)
            calls, edges = self.calls(), self.edges()
            for build, program in self.programs.items():
                with self.subTest(scene=scene, build=build):
                    result = self.record(program, scene, options=BUDGET)
                    self.assertEqual(self.calls(), calls)
                    self.assertEqual(calls["tiny"], int(result.stdout))
                    self.assertIn("tiny", self.demoted())
                    self.assertFalse(self.demoted() & {"main", scene, "rare", "after", "outer"})
                    graph = self.json("graph")
                    self.assertTrue(graph["complete"])
                    self.assertNotIn("did not match", str(graph["notes"]))
                    for edge in graph["edges"]:
                        if edge["calls"] and not edge.get("estimated"):
                            self.assertEqual(edge["calls"],
                                             edges[f"{edge['caller']}>{edge['callee']}"], edge)
                    # The stack is whole again afterwards.
                    self.assertEqual([edge["caller"] for edge in graph["edges"]
                                      if edge["callee"] == "after"], ["main"])

    def test_regions_a_ring_and_a_kill_keep_their_counts(self):
        for scene, options, status in (("regions", ["--paused"], 0), ("burst", ["--ring", "8M"], 0),
                                       ("killed", [], 128 + signal.SIGKILL)):
            with self.subTest(scene):
                result = self.record(self.program, scene, options=[*BUDGET, *options],
                                     status=status)
                self.assertEqual(self.calls()["tiny"], int(result.stdout))
                self.assertIn("tiny", self.demoted())

    def test_a_function_that_becomes_rare_is_timed_again(self):
        result = self.record(self.program, "change", options=["--budget", "20%"])
        self.assertEqual(self.calls()["tiny"], int(result.stdout))
        replay = self.sh("ftrace replay --format csv").stdout.splitlines()
        self.assertRegex(self.sh("ftrace info").stdout, r" [1-9]\d* +(yes|no) +tiny\n")
        timed = [row for row in replay if row.startswith("enter") and "estimated" not in row]
        self.assertIn(",tiny,", "".join(timed[-6:]))

    def test_a_setjmp_in_an_untimed_function_forgets_who_was_below_it_last_time(self):
        """As when a caller is promoted. The two ways in have frames of one size."""
        self.build(self.write("main.c", """
            #include <setjmp.h>
            #define APART __attribute__((noipa))
            static jmp_buf place;
            APART void fail(void) { longjmp(place, 1); }
            APART void after(void) {}
            APART void attempt(void) { if (!setjmp(place)) fail(); }
            APART void untimed(void) { attempt(); after(); }
            APART void timed(void) { attempt(); after(); }
            int main(void) { untimed(); timed(); after(); }"""), output="jumps")
        self.record("./jumps", options=["--exclude", "attempt", "--exclude", "untimed"])
        self.assertEqual(self.edges(), {"main>fail": 1, "main>after": 2, "main>timed": 1,
                                        "timed>fail": 1, "timed>after": 1})

    def test_a_kept_function_is_never_demoted(self):
        self.record(self.program, "burst", options=[*BUDGET, "--keep", "t*y"])
        self.assertEqual(self.demoted(), {"descend"})

    def test_slowest_points_at_a_demoted_function_that_was_slow_once(self):
        self.record(self.program, "once_slow", options=BUDGET)
        self.assertIn("tiny", self.demoted())
        text = self.sh("ftrace slowest 'once_slow::{lambda()#1}::operator()' --by cpu").stdout
        self.assertRegex(text, r"(?s)\b31\b.*tiny")

    def test_profile_prints_the_report_keeps_the_trace_and_exits_as_the_program_did(self):
        result = self.sh(["ftrace", "profile", "--", self.program, "killed"], status=137)
        self.assertRegex(result.stdout, r"^400000\n(.*\n)*.* 400,000 .* tiny \[estimated\]")
        self.assertEqual(self.calls()["tiny"], 400000)
        result = self.sh(["ftrace", "profile", "--format", "json", "-o", "other", "true"])
        self.assertTrue(json.loads(result.stdout)["complete"])

    def test_options_that_cannot_go_together_are_refused(self):
        for options, cause in (("--budget 0", "from 0.01%"), ("--budget 101%", "to 100%"),
                               ("--budget 5% --mode count", "--mode count"),
                               ("--budget 5% --clock sampled", "--clock sampled"),
                               ("--keep f", "Add --budget")):
            self.assertIn(cause, self.sh(f"ftrace record {options} true", status=125).stderr)


class KilledRecorder(LiveCase):
    def test_counts_that_are_half_a_second_old_are_in_the_file(self):
        for options in ("--mode", "count"), BUDGET:
            with self.subTest(options):
                (self.dir / "trace.ftrace").unlink(missing_ok=True)
                self.start(*options)
                self.order("work 3000000")
                deadline = time.monotonic() + 60
                while self.calls()["leaf"] < 3000000 and time.monotonic() < deadline:
                    time.sleep(0.1)
                self.recorder.kill()
                self.recorder.wait()
                self.assertEqual(self.order("work 1"), 3000001)
                self.assertEqual(self.calls()["leaf"], 3000000)
                self.assertFalse(self.json("report")["complete"])
