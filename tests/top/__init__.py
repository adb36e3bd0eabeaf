"""What the tests of `ftrace top` share."""

from collections import Counter
from pathlib import Path

from support import Case

PROGRAMS = Path(__file__).parent / "programs"
DIGITS = 100000  # calls of add_digit() for each order


def total(intervals, field, key=lambda row: row["name"]):
    sums = Counter()
    for interval in intervals:
        for row in interval["functions"]:
            sums[key(row)] += row[field] or 0
    return +sums


class ShopCase(Case):
    def setUp(self):
        super().setUp()
        self.build(PROGRAMS / "shop.c", "-pthread", output="shop")
