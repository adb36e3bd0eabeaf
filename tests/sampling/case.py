"""Sampled times are statistics, so they are held only to wide bounds around CPU times that the
programs measure for themselves. Load on the machine changes neither."""

from pathlib import Path

from support import Case

PROGRAMS = Path(__file__).parent / "programs"


class SamplingCase(Case):
    def plain_library(self):
        """Builds the library that has no sites, and returns the arguments that link it."""
        self.sh(["gcc", "-O2", "-g", "-shared", "-fPIC", PROGRAMS / "plain.c", "-o", "libplain.so"])
        return [self.dir / "libplain.so"]

    def sample(self, *command, options=(), **run_options):
        return self.record(*command, options=["--sample", *options], **run_options)

    def sampled(self, *arguments):
        """Milliseconds by name, of the rows that have no call count."""
        return {name: row["exclusive_ns"] / 1e6 for name, row in self.rows(*arguments).items()
                if row["calls"] is None}

    def beneath(self):
        """Milliseconds by "caller>callee"."""
        return {f"{edge['caller']}>{edge['callee']}": edge["inclusive_ns"] / 1e6
                for edge in self.json("graph")["edges"]}

    def assert_near(self, measured, expected):
        self.assertTrue(0.6 * expected < measured < 1.45 * expected, f"{measured} != {expected}")
