"""Tags, zones and counters, from the program to `replay`."""

import csv
import io
from pathlib import Path

from support import COMPILERS, FTRACE, SAMPLED, Case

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
