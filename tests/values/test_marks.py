"""Tags, zones and counters, from the program to `replay`."""

import csv
import io
import itertools
from pathlib import Path

from support import COMPILERS, FTRACE, FULL, SAMPLED, Case, flags

PROGRAMS = Path(__file__).parent / "programs"
HOSTILE = '</script><b>"failed"\n\033[31m\\xff'


class Marks(Case):
    def entries(self, name, *arguments):
        """The values of each piece of the function's calls, as they are known at its start."""
        return [event["args"] for event in self.json("replay", "-f", name, *arguments)["events"]
                if event["event"] == "enter"]

    def test_a_call_has_all_its_tags_from_its_start(self):
        for cc, _ in COMPILERS:
            with self.subTest(cc):
                self.record(self.build(PROGRAMS / "server.c", cc=cc, api=True))
                self.assertEqual(self.entries("handle"), [
                    {"request": f"r{n}", "size": n * 1024, "status": "ok" if n % 3 else HOSTILE}
                    for n in range(1, 11)])
                self.assertEqual(self.entries("steps"), [{"count": n} for n in range(1, 11)])
                self.assertEqual(self.edges()["steps>step"], 55)
        text = self.sh([FTRACE, "replay"]).stdout
        self.assertIn('handle(request="r2", size=2048, status="ok") {', text)
        self.assertIn(r'status="</script><b>\"failed\"\n\x1b[31m\xff")', text)
        rows = csv.DictReader(io.StringIO(self.sh("ftrace replay -f handle --format csv").stdout))
        self.assertEqual(next(rows)["args"], 'request="r1", size=1024, status="ok"')

    def check_seams(self):
        tags = self.entries("tag")
        self.assertGreaterEqual(len(tags), 3002)
        for values in tags:
            n = values["n"]
            self.assertEqual(values, {"n": n, "text": f"the text of call number {n}",
                                      "wide": -n * 0x100000001})
        self.assertEqual({values["n"] for values in tags}, set(range(3000)))
        self.assertEqual(self.entries("batch"),
                         [{"early": 3000, "late": 3000}, {"early": 2, "late": 2}])
        self.assertEqual(self.entries("travel"), [{"leg": 2}] * 3)
        self.assertTrue(self.json("report")["complete"])

    def test_values_survive_blocks_signals_fibers_and_forks(self):
        program = self.build(PROGRAMS / "seams.c", "-pthread", api=True)
        for options in (), SAMPLED:
            with self.subTest(options):
                self.record(program, options=options)
                self.check_seams()
        with self.subTest("no recorder"):
            self.sh([program], env={"FTRACE_OUTPUT": "trace.ftrace"})
            self.check_seams()

    def test_a_ring_keeps_the_tags_of_a_call_whose_start_it_has_let_go(self):
        self.write("main.c", """#include <ftrace.h>
            static volatile int sink;
            static void step(int n) { ftrace_annotate_int("n", sink = n * n % 10007); }
            int main(void) {
                ftrace_annotate("request", "old");
                for (int n = 0; n < 40000; n++) { step(n); ftrace_annotate_int("done", n + 1); }
            }""")
        self.record(self.build("main.c", api=True), options=["--ring", "64K"])
        self.assertEqual(self.entries("main"), [{"request": "old", "done": 40000}])
        kept = [values["n"] for values in self.entries("step")]
        self.assertTrue(100 < len(kept) < 40000, len(kept))
        self.assertEqual(kept, [n * n % 10007 for n in range(40000)][-len(kept):])

    def test_a_zone_ends_however_its_block_is_left(self):
        levels = ["-O0", "-O2"] if FULL else ["-O2"]
        for (_, cxx), level in itertools.product(COMPILERS, levels):
            with self.subTest(cxx=cxx, level=level):
                self.record(self.build(PROGRAMS / "zones.cpp", level, cc=cxx, api=True))
                edges = {edge.replace("()", ""): calls for edge, calls in self.edges().items()}
                self.assertEqual(
                    {edge: calls for edge, calls in edges.items()
                     if edge.endswith((">after", ">work"))},
                    {"around>work": 1, "around>after": 1, "kept>after": 3, "round 0>work": 1,
                     "round 1>work": 2, "loops>after": 1, "script>work": 1, "second>after": 1,
                     "main>after": 1})
                self.assertEqual((edges["kept>jumped from"], edges["loops>round 0"]), (3, 3))
                self.assertEqual(self.json("report")["notes"], [])
        self.assertIn("around [zone]", self.sh("ftrace report").stdout)
        self.record("./prog", options=["--mode", "count"])
        self.assertEqual(self.calls()["round 0"], 3)

    def test_marks_need_no_plugin_and_no_recording_and_can_be_compiled_out(self):
        source = PROGRAMS / "server.c"
        self.sh(["gcc", *flags("--cflags"), source, "-o", "bare", *flags("--libs")])
        self.assertEqual((self.sh("./bare").stderr, list(self.dir.glob("*.ftrace"))), ("", []))
        self.record("./bare")
        self.assertEqual(self.entries("steps"), [{"count": n} for n in range(1, 11)])
        for cc, language in ("gcc", "c"), ("clang++-19", "c++"):
            self.sh([cc, "-x", language, "-DFTRACE_DISABLE", "-Wall", "-Wextra", "-Werror",
                     *flags("--cflags"), source, "-o", "without"])

    def test_limits_cut_texts_and_mark_too_many_names(self):
        self.write("main.c", """#include <ftrace.h>
            #include <stdio.h>
            #include <string.h>
            int main(void) {
                static char text[5000];
                ftrace_annotate(memset(text, 'x', sizeof text - 1), text);
                ftrace_annotate(NULL, NULL);
                for (int n = 0; n < 17000; n++) {
                    sprintf(text, "key %d", n);
                    ftrace_annotate_int(text, n);
                }
            }""")
        result = self.record(self.build("main.c", api=True), status=None)
        self.assertIn("limit of 16,384 names", result.stderr)
        self.assertEqual(self.entries("main"), [{"x" * 256: "x" * 1024 + "...", "?": "",
                                                 **{f"key {n}": n for n in range(16382)}}])
