from cli import PARSER, ParserCase


class Diff(ParserCase):
    def changes(self, *options):
        return {row["name"]: (row["old_calls"], row["new_calls"], row["calls_change"])
                for row in self.json("diff", "new.ftrace", *options)["functions"]}

    def test_functions_pair_up_after_moving_and_new_ones_can_be_selected(self):
        source = "\n\nstatic void added(void) {}" + PARSER.replace("grow();", "added();")
        self.build(self.write("elsewhere/parser.c", source))
        self.record("./prog", "4", output="new.ftrace")
        self.assertEqual(self.changes(), {"main": (1, 1, 0), "parse": (3, 3, 0),
                                          "grow": (6, 0, -6), "added": (0, 12, 12)})
        self.assertEqual(self.changes("-f", "added"), {"added": (0, 12, 12)})
        self.assertIn("added (new)", self.ftrace("diff", "trace.ftrace", "new.ftrace").stdout)
        self.assertRefused(["diff", "trace.ftrace", "new.ftrace", "-f", "addde"], "Closest: added")

    def test_a_count_threshold_fails_only_growth_beyond_it_in_either_mode(self):
        for mode in "trace", "count":
            self.record("./prog", "3", output="new.ftrace", options=["--mode", mode])
            command = ["diff", "trace.ftrace", "new.ftrace", "--max-calls-increase"]
            self.ftrace(*command, "50%")
            self.assertIn("grow: calls grew from 6 to 9",
                          self.ftrace(*command, "49", status=1).stderr)
            self.ftrace(*command, "0", "--function", "parse")
            self.ftrace("diff", "new.ftrace", "trace.ftrace", "--max-calls-increase", "0")
        self.assertRefused(["diff", "trace.ftrace", "new.ftrace", "--max-time-increase", "5"],
                           "only counts")
        self.ftrace("diff", self.cut_trace(), "trace.ftrace", "--max-calls-increase", "0", status=2)

    def test_a_time_threshold_passes_over_noise(self):
        burn = "for (clock_t end = clock() + CLOCKS_PER_SEC / 50; clock() < end;);"
        source = "#include <time.h>" + PARSER.replace("grow(void) {}", f"grow(void) {{{burn}}}")
        self.build(self.write("parser.c", source))
        self.record("./prog", output="new.ftrace")
        command = ["diff", "trace.ftrace", "new.ftrace", "--time", "cpu", "--max-time-increase=100"]
        self.assertIn("grow: inclusive time grew", self.ftrace(*command, status=1).stderr)
        self.ftrace(*command, "--noise", "1min")
        self.ftrace("diff", "new.ftrace", "new.ftrace", "--max-time-increase", "0", "--noise", "0")

    def test_an_excluded_function_has_an_unknown_count_and_not_zero(self):
        self.record("./prog", output="new.ftrace", options=["--exclude", "grow"])
        self.assertEqual(self.changes()["grow"], (6, None, None))
        self.ftrace("diff", "new.ftrace", "trace.ftrace", "--max-calls-increase", "0")
