"""Builds with the plugin's `args` option, and reads back each call's values."""

import re
from pathlib import Path

from support import Case

PROGRAMS = Path(__file__).parent / "programs"
ARGS = "-fplugin-arg-ftrace-args"
EVERY = ("--args", "*")
NO_RESULT = "no result"


class Address:
    """Equals any pointer but null."""

    def __eq__(self, other):
        return isinstance(other, str) and bool(re.fullmatch("0x[0-9a-f]+", other))

    def __repr__(self):
        return "an address"


class WithValues(Case):
    maxDiff = None

    def values(self, *arguments):
        """Each call's parameters, in their order, and its result; in the order of returning."""
        return [(list(event.get("args", {}).items()), event.get("result", NO_RESULT))
                for event in self.json("replay", *arguments)["events"] if event["event"] == "leave"]


def call(result=NO_RESULT, /, **parameters):
    return list(parameters.items()), result
