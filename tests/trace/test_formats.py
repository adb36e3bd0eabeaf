"""A trace of each released format opens, whole. These files never change: a new format adds one.

Each is a recording of formats/program.c, but v2-budget is one of formats/budget.c.
"""

import struct

from support import ROOT, Case

FORMATS = ROOT / "tests" / "trace" / "formats"
CALLS = {"main": 1, "attempt": 3, "bail": 3, "leaf": 30, "script": 3, "quit": 1}
EDGES = {"main>attempt": 3, "attempt>script": 3, "script>leaf": 30, "attempt>bail": 3,
         "main>quit": 1}


class Formats(Case):
    def test_every_released_format_opens_whole(self):
        for name in ("v1", "v1-counts", "v1-raw", "v2", "v2-counts"):
            with self.subTest(name):
                trace = FORMATS / f"{name}.ftrace"
                self.assertTrue(self.json("report", trace=trace)["complete"])
                self.assertEqual(self.calls(trace=trace), CALLS)
                if "counts" not in name:
                    self.assertEqual(self.edges(trace=trace), EDGES)
                    slept = self.rows(trace=trace)["bail"]["inclusive_ns"]
                    self.assertTrue(30e6 < slept < 60e6, slept)

    def test_a_budgeted_trace_of_format_2_has_its_counts_stacks_and_lines(self):
        trace = FORMATS / "v2-budget.ftrace"
        info = self.json("info", trace=trace)
        self.assertTrue(info["complete"])
        self.assertEqual([row["name"] for row in info["demoted"]], ["tiny"])
        self.assertEqual(self.calls(trace=trace), {"main": 1, "down": 100, "tiny": 20000000})
        nodes = self.json("tree", trace=trace)["nodes"]
        self.assertEqual([node["depth"] for node in nodes if node["name"] == "tiny"], [101])
        lines = self.json("report", "--by", "line", "-f", "tiny", trace=trace)["lines"]
        self.assertLessEqual({row["line"] for row in lines}, {6, 7, 8, 9})

    def test_a_newer_format_is_refused_by_name(self):
        for name in ("v2", "v1-raw"):
            newer = bytearray((FORMATS / f"{name}.ftrace").read_bytes())
            struct.pack_into("<I", newer, 8, 99)
            self.write("newer.ftrace", bytes(newer))
            result = self.sh("ftrace report newer.ftrace", status=2)
            self.assertRegex(result.stderr, r"\A.*newer than this ftrace.*Upgrade ftrace\.\n\Z")

    def test_a_cut_raw_file_is_incomplete(self):
        whole = (FORMATS / "v1-raw.ftrace").read_bytes()
        for size in (4096, 5000, len(whole) - 1):
            self.write("trace.ftrace", whole[:size])
            self.assertFalse(self.json("report")["complete"])
