"""What the tests of `ftrace top` share."""

import time
from pathlib import Path

from support import Case

PROGRAMS = Path(__file__).parent / "programs"
DIGITS = 100000  # calls of add_digit() for each order


class ShopCase(Case):
    def setUp(self):
        super().setUp()
        self.build(PROGRAMS / "shop.c", "-pthread", output="shop")

    def wait_for(self, condition, describe=lambda: ""):
        """The condition's first true value."""
        deadline = time.monotonic() + 120
        while not (value := condition()):
            if time.monotonic() > deadline:
                self.fail(f"waited in vain\n{describe()}")
            time.sleep(0.05)
        return value
