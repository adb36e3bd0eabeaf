"""Seeded random programs, compared with their own shadow stacks event by event."""

import csv
from collections import defaultdict

from runtime.generator import program
from support import COMPILERS, FULL, Case


class RandomPrograms(Case):
    def test_the_trace_equals_the_shadow_stack(self):
        for seed in range(60 if FULL else 6):
            cxx, level = COMPILERS[seed % 2][1], ("-O2", "-O0", "-O3")[seed % 3]
            with self.subTest(seed=seed, cxx=cxx, level=level):
                self.build(self.write("main.cpp", program(seed)), level, "-w", "-pthread", cc=cxx)
                for clock in "exact", "sampled":
                    self.check(clock)

    def check(self, clock):
        output = self.record("./prog", options=["--include", "f[0-9]", "--clock", clock]).stdout
        expected = {line.split()[0]: line.split()[1:] for line in output.splitlines()}
        found = defaultdict(list)
        replay = self.sh("ftrace replay trace.ftrace --format csv").stdout
        for row in csv.DictReader(replay.splitlines()):
            sign = "+" if row["event"] == "enter" else "-"
            found[row["tid"]].append(sign + row["function"])
        self.assertEqual(len(expected), 3)
        for thread, events in expected.items():
            self.assertGreater(len(events), 1000)
            self.assertEqual(" ".join(found[thread]), " ".join(events), clock)
