"""The arithmetic of wall time, CPU time and compensation, on traces whose times are known.

How near real recordings come is for `tests/bench/run times` to say."""

from support import FTRACE, SAMPLED, WORKLOADS, Case
from support.raw import OVERHEAD, WAITED, RawTrace

MS = 1_000_000


class Times(Case):
    def save(self, trace):
        self.write("trace.ftrace", trace.bytes())

    def times(self, *options, prefix=""):
        return {name: (row[f"{prefix}inclusive_ns"], row[f"{prefix}exclusive_ns"])
                for name, row in self.rows(*options).items()}

    def test_time_off_the_cpu_is_charged_to_the_function_on_top(self):
        trace = RawTrace()
        trace.enter("main")
        trace.spend(1 * MS)
        trace.call("spins", 30 * MS)
        for _ in range(3):
            trace.call("sleeps", 200 * MS, off_cpu=199 * MS)
        trace.exit("main")
        self.save(trace)
        self.assertEqual(self.times(), {"main": (631 * MS, 1 * MS), "spins": (30 * MS, 30 * MS),
                                        "sleeps": (600 * MS, 600 * MS)})
        self.assertEqual(self.times(prefix="cpu_"), {
            "main": (34 * MS, 1 * MS), "spins": (30 * MS, 30 * MS), "sleeps": (3 * MS, 3 * MS)})
        for view, key in ("report", "functions"), ("tree", "nodes"):
            for time, share in ("wall", 600 / 631), ("cpu", 3 / 34):
                rows = {row["name"]: row for row in self.json(view, "--time", time)[key]}
                self.assertAlmostEqual(rows["sleeps"]["share"], share, 3, view)
        self.assertNotIn("sleeps", self.calls("--time", "cpu", "--min-duration", "20ms"))
        self.assertEqual(self.calls("--min-duration", "100ms")["sleeps"], 3)

    def test_each_gap_loses_one_hook_and_a_short_one_owes_the_rest(self):
        trace = RawTrace(hook_ns=10, resolution_ns=20)
        trace.enter("main")
        for name, ns in ("long", 5000), ("tiny", 4), ("tiny", 26):
            trace.spend(100)
            trace.call(name, ns)
        trace.spend(100)
        trace.exit("main")
        self.save(trace)
        self.assertEqual(self.times("--raw"),
                         {"main": (5430, 400), "long": (5000, 5000), "tiny": (30, 30)})
        self.assertEqual(self.times(),
                         {"main": (5360, 360), "long": (4990, 4990), "tiny": (10, 10)})
        self.assertEqual(self.json("info")["files"][0]["hook_ns"], 10)
        self.assertEqual({name for name, row in self.rows().items() if row["below_resolution"]},
                         {"tiny"})
        text = self.sh([FTRACE, "report"]).stdout
        self.assertRegex(text, r"~5 ns .* tiny")
        self.assertIn("shorter than the clock's resolution", text)

    def test_time_in_the_runtime_is_charged_to_no_function(self):
        trace = RawTrace()
        trace.enter("main")
        trace.spend(2 * MS)
        trace.pause(WAITED, 50 * MS)
        trace.spend(3 * MS)
        trace.pause(OVERHEAD, 7 * MS)
        trace.exit("main")
        self.save(trace)
        self.assertEqual(self.times(), {"main": (5 * MS, 5 * MS)})
        self.assertEqual(self.json("info")["threads"][0]["waited_ns"], 50 * MS)

    def test_a_recording_sees_a_sleep_and_measures_its_hooks(self):
        """No load can shorten a sleep, or have it run."""
        self.build(self.write("nap.c", "#include <unistd.h>\n"
                                       "static void nap(void) { usleep(200000); }\n"
                                       "int main(void) { nap(); }"))
        self.record("./prog")
        nap = self.rows()["nap"]
        self.assertGreater(nap["inclusive_ns"] - nap["cpu_inclusive_ns"], 100 * MS)
        self.assertGreater(self.json("info")["files"][0]["hook_ns"], 0)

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
