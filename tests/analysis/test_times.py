"""Wall time, CPU time and compensation, against what programs measure themselves."""

from collections import defaultdict
from statistics import median

from analysis import PROGRAMS
from support import FTRACE, SAMPLED, WORKLOADS, Case


class Times(Case):
    def record_known_lengths(self, *options):
        """By function: the wall and CPU times that its calls measured, and their traced lengths."""
        self.build(PROGRAMS / "known_lengths.c")
        walls, cpus, traced = defaultdict(list), defaultdict(list), defaultdict(list)
        for line in self.record("./prog", options=options).stdout.splitlines():
            name, wall, cpu = line.split()
            walls[name].append(int(wall))
            cpus[name].append(int(cpu))
        for event in self.json("replay")["events"]:
            if event["event"] == "leave":
                traced[event["function"]].append(event["duration_ns"])
        self.assertEqual(len(walls), 6)
        return walls, cpus, traced

    def test_the_sampled_clock_times_long_calls_within_its_stated_bound(self):
        walls, _, traced = self.record_known_lengths(*SAMPLED)
        bound = self.json("report")["worst_clock_error_ns"]
        for name in "one_ms", "thirty_ms", "one_s", "sleeps":
            error = median(abs(a - b) for a, b in zip(traced[name], walls[name], strict=True))
            self.assertLess(error, bound + 0.02 * median(walls[name]), name)

    def test_known_lengths_are_within_two_percent_and_sleep_takes_no_cpu(self):
        walls, cpus, traced = self.record_known_lengths()
        for name, own in walls.items():
            # A preemption between a hook and the function's own reading spoils only that call.
            ratio = median(a / b for a, b in zip(traced[name], own, strict=True))
            self.assertAlmostEqual(ratio, 1, delta=0.02, msg=name)

        rows = self.rows()
        self.assertAlmostEqual(rows["one_s"]["cpu_inclusive_ns"] / cpus["one_s"][0], 1, delta=0.02)
        self.assertGreaterEqual(rows["sleeps"]["inclusive_ns"], 590e6)
        self.assertLess(rows["sleeps"]["cpu_inclusive_ns"], sum(cpus["sleeps"]) + 1e6)

        for view, key in ("report", "functions"), ("tree", "nodes"):
            wall, cpu = ({row["name"]: row["share"] for row in self.json(view, "--time", time)[key]}
                         for time in ("wall", "cpu"))
            self.assertGreater(wall["sleeps"], 10 * cpu["sleeps"], view)
        long_on_cpu = self.calls("--time", "cpu", "--min-duration", "100ms")
        self.assertNotIn("sleeps", long_on_cpu)
        self.assertEqual(self.calls("--min-duration", "100ms")["sleeps"], 3)

    def test_raw_keeps_the_hooks_and_tiny_calls_are_marked(self):
        self.write("tiny.c", "static void nothing(void) {}\n"
                             "int main(void) { for (int i = 0; i < 300000; i++) nothing(); }\n")
        self.build("tiny.c")
        self.record("./prog")
        report, raw = self.json("report"), self.json("report", "--raw")
        hook_ns = self.json("info")["files"][0]["hook_ns"]
        removed = raw["total_ns"] - report["total_ns"]
        self.assertGreater(removed, 0.25 * 600000 * hook_ns)
        for row in report["functions"]:
            self.assertLessEqual(row["exclusive_ns"], row["inclusive_ns"])
            self.assertLessEqual(row["inclusive_ns"], raw["total_ns"])
            if abs(row["mean_ns"] - report["resolution_ns"]) > 1:  # the mean is rounded
                self.assertEqual(row["below_resolution"], row["mean_ns"] < report["resolution_ns"])
        text = self.sh([FTRACE, "report"]).stdout
        self.assertRegex(text, r"~\d+ ns .* nothing")
        self.assertIn("shorter than the clock's resolution", text)

    def test_the_suggested_exclusions_remove_the_tiny_hot_functions(self):
        self.write("hot.cpp", """
            struct Row { int at[4]; int operator[](const char *key) { return at[*key & 3]; } };
            static void rare() {}
            int main() {
                Row row = {};
                int sum = 0;
                for (int i = 0; i < 2000000; i++) sum += row["k"];
                rare();
                return sum;
            }""")
        self.build("hot.cpp", cc="g++")
        self.record("./prog")
        overhead = self.json("report")["overhead"]
        self.assertEqual(overhead["functions"], ["Row::operator[](char const*)"])
        self.assertIn(f"\n  {overhead['exclude']}\n", self.sh([FTRACE, "report"]).stdout)
        self.sh(f"ftrace record {overhead['exclude']} -- ./prog")
        self.assertEqual(self.calls(), {"main": 1, "rare()": 1})
        self.assertNotIn("overhead", self.json("report"))

    def test_the_sampled_clock_states_its_error_bound(self):
        self.build(WORKLOADS / "fib.c")
        self.record("./prog", "25", options=SAMPLED)
        self.assertGreater(self.json("report")["worst_clock_error_ns"], 0)
        for view in "report", "graph", "tree", "info":
            self.assertIn("Sampled clock: a timestamp is within", self.sh([FTRACE, view]).stdout)
