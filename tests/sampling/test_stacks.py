"""The stacks that samples hold, as the file has them."""

import re
from collections import Counter, namedtuple

from support import BUILD, COMPILERS, FULL, flags

from .case import PROGRAMS, SamplingCase

Sample = namedtuple("Sample", "ms is_cut is_in_runtime place frames")
SOURCE = PROGRAMS / "stacks.cpp"
# Traced frames, without their parameters. "~" stands for untraced ones, and "|" for a cut.
EXPECTED = {
    "~ main interpret unlikely_case burn spin",
    "~ main interpret last_case burn spin",
    "~ main ~ compare burn spin",
    "~ main ~ handle burn spin",
    "~ main apply lambda burn spin",
    "~ main descend descend descend burn spin",
    "| hoard burn spin",
    "~ main read_clock ~",
}
# Builds that give something else in place of one of those. docs/sampling.md has the two limits.
LAMBDA, LAST_CASE = "~ main apply lambda burn spin", "~ main interpret last_case burn spin"
OTHERWISE = {
    "g++ -g1": {LAMBDA: "~ main apply ~ burn spin"},
    # The compiler's own function, which a pointer to the lambda leads to, is not inlined.
    "clang++-19 -O0": {LAMBDA: "~ main apply ~ lambda burn spin"},
    "clang++-19 -O3 -no-pie": {LAST_CASE: "~ main interpret unlikely_case burn spin"},
}


def outline(sample):
    def word(name):
        if name.startswith("~"):
            return "~"
        return "lambda" if name.startswith("main::") else re.search(r"(\w+)([<(]|$)", name)[1]
    text = " ".join(["|"] * sample.is_cut + [word(name) for name in sample.frames])
    return re.sub(r"~( ~)+", "~", text)


class Stacks(SamplingCase):
    def samples(self):
        lines = self.sh([BUILD / "tests" / "sampling" / "print_samples", "trace.ftrace"]).stdout
        rows = (line.split("\t") for line in lines.splitlines())
        return [Sample(int(ns) / 1e6, end == "cut", where == "runtime", place, frames)
                for ns, end, where, place, *frames in rows]

    def assert_stacks(self, build=""):
        expected = {OTHERWISE.get(build, {}).get(stack, stack) for stack in EXPECTED}
        times = Counter()
        for sample in self.samples():
            times[outline(sample)] += sample.ms
        self.assertEqual({stack for stack, ms in times.items() if ms > 12}, expected, times)

    def test_every_source_function_is_there_with_or_without_debug_information(self):
        builds = [["-g"], [], ["-s"]]
        if FULL:
            builds += [["-g1"], ["-g", "-gdwarf-4"], ["-g", "-gsplit-dwarf"], ["-O0"], ["-Os"],
                       ["-O3", "-no-pie"], ["-static", *flags("--libs", "--static")]]
        for _, cc in COMPILERS:
            for options in builds:
                with self.subTest(cc=cc, options=options):
                    self.sample(self.build(SOURCE, *options, cc=cc))
                    self.assert_stacks(" ".join([cc, *options]))
                    self.assertNotIn(0, [row["calls"] for row in self.rows().values()],
                                     "a sampled frame is the function that its events name")

    def test_lines_come_from_either_compiler(self):
        hot = SOURCE.read_text().split("// hot")[0].count("\n") + 1
        for _, cc in COMPILERS:
            with self.subTest(cc):
                self.sh([cc, "-O2", "-g", SOURCE, "-o", "bare"])
                self.sample("./bare")
                places = {sample.place for sample in self.samples()
                          if sample.frames[-1].startswith("~spin")}
                self.assertIn(f"{SOURCE}:{hot}", places)
                self.assertLessEqual(places, {f"{SOURCE}:{hot}", f"{SOURCE}:{hot - 1}"})
                self.assertEqual([(row["file"], row["line"]) for name, row in self.rows().items()
                                  if name.startswith("spin")], [(str(SOURCE), hot - 3)])

    def test_time_in_hooks_and_stubs_is_marked_and_keeps_its_callers(self):
        self.sample(self.build(PROGRAMS / "mixed.c", *self.plain_library()), "tiny")
        samples = self.samples()
        ours = [sample for sample in samples if sample.is_in_runtime]
        self.assertGreater(len(ours), len(samples) / 2)
        in_main = [sample for sample in ours if outline(sample) in ("~ main", "~ main tiny")]
        self.assertGreater(len(in_main), 0.9 * len(ours))

    def test_only_a_whole_suffix_is_cut_from_a_name(self):
        symbols = ["main.coldStart", "main.part.Read", "split.part.0.cold", "copy.isra.0.part.1"]
        self.write("names.c", '#include "plain.h"\n' + "".join(
            f'void f{i}(void) __asm__("{symbol}"); void f{i}(void) {{ SPIN_FOR(20) }}\n'
            for i, symbol in enumerate(symbols)) + "int main() { f0(); f1(); f2(); f3(); }")
        self.sh(["gcc", f"-I{PROGRAMS}", "names.c", PROGRAMS / "plain.c", "-o", "bare"])
        self.sample("./bare")
        self.assertEqual({name for name, ms in self.sampled().items() if ms > 10},
                         {"main.coldStart", "main.part.Read", "split", "copy"})

    def test_short_threads_keep_their_time(self):
        self.sh(["gcc", "-O2", PROGRAMS / "short_threads.c", PROGRAMS / "plain.c", "-o", "bare"])
        self.sample("./bare")
        times = Counter()
        for sample in self.samples():
            times[sample.frames[-1]] += sample.ms
        self.assert_near(times["~in_many"], times["~in_one"])
