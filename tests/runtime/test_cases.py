"""Every case, with each compiler, in every mode of recording."""

import unittest

from runtime.cases import CASES, check_case, compare
from support import COMPILERS, FULL

MODES = ("trace", "count", "trace --clock sampled", "trace --budget 0.1%")


class Cases(unittest.TestCase):
    def check_all(self, options, modes, compilers=COMPILERS):
        for cc, cxx in compilers:
            for folder in CASES:
                with self.subTest(case=folder.name, cc=cc):
                    check_case(self, folder, cc, cxx, options, modes)

    def test_the_runner_refuses_what_is_missing_or_extra(self):
        expected, varies = {"main": 1, "never": 0}, {"on_*": "the timer"}
        compare(self, expected, varies, [("main", 1), ("on_alarm", 7)])
        for counts in [], [("main", 2)], [("main", 1), ("extra", 1)], [("main", 1), ("extra", 0)]:
            self.assertRaises(AssertionError, compare, self, expected, varies, counts)

    def test_counts_and_edges_are_exact_at_O2(self):
        self.check_all("-O2", MODES)

    def test_counts_and_edges_are_exact_at_O0(self):
        self.check_all("-O0", MODES if FULL else MODES[:1])

    def test_counts_and_edges_are_exact_at_O3(self):
        self.check_all("-O3", MODES if FULL else MODES[:1])

    def test_branch_sites_give_the_same(self):
        self.check_all("-O2 -fplugin-arg-ftrace-sites=branch", MODES if FULL else MODES[:1],
                       COMPILERS if FULL else COMPILERS[:1])
