"""Functions that a budget counted and did not time, in the exports and the gates."""

import json
import re
from collections import Counter

from export.fixtures import TracedCase, node, trace_processor
from export.test_timelines import ERRORS
from support import BUILD

# A times C through B, which is demoted. D is a demoted leaf, and e is untraced.
STORY = "+A +B =D +C 100 - - vB .D @AB @ABD +C @ABC @ABCD @ABCe - @AD @A #B4 #D99 | #B5 -"
CALLS = {"A": 1, "B": 10, "C": 2, "D": 100}


def argument(name):
    return (f"coalesce(extract_arg(arg_set_id, 'debug.{name}'), "
            f"extract_arg(arg_set_id, 'args.{name}'))")


class Estimates(TracedCase):
    def tell(self, story, output="trace.ftrace"):
        self.sh([BUILD / "tests" / "trace" / "write_story", output, story])

    def setUp(self):
        super().setUp()
        self.tell(STORY)

    def test_timelines_have_exact_counts_and_mark_estimated_slices(self):
        calls = f"""select json_group_object(name, n) from (select name, sum(coalesce(
                    {argument('calls')}, 1)) as n from slice where {argument('continued')} is null
                    group by name)"""
        marked = f"select json_group_array(distinct name) from slice where {argument('estimated')}"
        for name in "perfetto", "chrome":
            self.export(name)
            errors, counts, estimated = node("export/query_perfetto.js", trace_processor(),
                                             self.dir / "out", ERRORS, calls, marked)
            self.assertEqual((errors, counts, sorted(estimated)), ([], CALLS, ["B", "D", "e"]))
        self.export("speedscope")
        node("export/read_speedscope.js", self.dir / "out")
        file = json.loads((self.dir / "out").read_text())
        untimed = file["profiles"][-1]
        self.assertEqual({file["shared"]["frames"][frame]["name"]: calls for (frame,), calls
                          in zip(untimed["samples"], untimed["weights"])}, {"B": 9, "D": 99})

    def test_sums_have_exact_counts(self):
        def total(pattern, text):
            counts = Counter()
            for found in re.finditer(pattern, text, re.M):
                counts[found["name"]] += int(found["calls"])
            return +counts

        def pprof(*options):
            return total(r"^ *(?P<calls>\d+) .*%  (?P<name>\w)$", self.sh(
                ["go", "tool", "pprof", "-top", "-sample_index=calls", *options, "out"],
                env={"HOME": str(self.dir)}).stdout)

        self.export("pprof")
        self.assertEqual(pprof(), CALLS)
        self.assertEqual(pprof("-tagignore=timing=estimated"), {"A": 1})
        self.export("folded", "--weight", "calls")
        self.assertEqual(total(r"(?P<name>\w) (?P<calls>\d+)$", (self.dir / "out").read_text()),
                         CALLS)
        self.export("callgrind")
        self.assertEqual(total(r"> .*:(?P<name>\w) \((?P<calls>\d+)x\)", self.sh(
            "callgrind_annotate --threshold=100 --auto=no --tree=calling out").stdout), CALLS)
        self.export("dot")
        drawing = self.sh("dot -Tplain out").stdout
        self.assertEqual(total(r'^node .*"(?P<name>\w)\\n(?P<calls>\d+) call', drawing), CALLS)
        self.assertRegex(drawing, r"edge .*~\d+ calls.* dashed")

    def test_diff_judges_their_calls_and_not_their_times(self):
        self.tell(STORY.replace("#D99", "@AD " * 50 + "#D199"), "new.ftrace")
        diff = ["ftrace", "diff", "trace.ftrace", "new.ftrace"]
        self.assertIn("D: calls grew from 100 to 200",
                      self.sh([*diff, "--max-calls-increase", "0"], status=1).stderr)
        failures = self.sh([*diff, "--max-time-increase", "0"], status=1).stderr
        self.assertEqual(re.findall(r"(\w): inclusive", failures), ["A"])
        self.sh([*diff, "--max-time-increase", "0", "-f", "D"], status=2)
        rows = {row["name"]: row for row in self.json("diff", "new.ftrace", "-d", "2")["functions"]}
        self.assertEqual((rows["D"]["new_calls"], rows["D"]["timing"]), (None, "estimated"))

    def test_check_writes_only_what_it_can_then_check(self):
        self.assertIn("counts left out", self.sh("ftrace check --write counts.txt --edges").stderr)
        self.assertIn("D == 100\n", (self.dir / "counts.txt").read_text())
        self.sh("ftrace check --expect counts.txt")
