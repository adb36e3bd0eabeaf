"""What the commands make of demoted functions and samples. The traces are written from stories
(story.h), so each figure has one right value."""

from support import BUILD, FTRACE, Case

# A times C through B, which is demoted. D is a demoted leaf, and e is untraced.
MIXED = ("+A +B =D +C 100 - - vB .D @AB @ABD:7 +C @ABC @ABCD:7 @ABCe - @AD:8 @A:3 #B9 #D99 -")


class Story(Case):
    def tell(self, story):
        self.sh([BUILD / "tests" / "trace" / "write_story", "trace.ftrace", story])

    def stacks(self, *options, field="cpu_exclusive_ns", unit=1000):
        """Microseconds of own time by path, without the zeros."""
        paths, values = {None: ""}, {}
        for node in self.json("tree", *options)["nodes"]:
            path = paths[node["id"]] = paths[node["parent"]] + node["name"]
            if node[field]:
                values[path] = round(node[field] / unit)
        return values

    def marks(self):
        return {edge["caller"] + edge["callee"]: edge["estimated"]
                for edge in self.json("graph")["edges"]}

    def check(self, *arguments, status):
        return self.sh([FTRACE, "check", "trace.ftrace", *arguments], status=status)


class Stacks(Story):
    def test_samples_give_whole_stacks_inside_and_between_timed_frames(self):
        self.tell(MIXED)
        self.assertEqual(self.stacks(), {"A": 100, "AB": 100, "ABC": 200, "ABD": 100, "ABCD": 100,
                                         "ABCe": 100, "AD": 100})
        rows = self.rows()
        self.assertEqual(rows["B"]["cpu_inclusive_ns"], 600000)
        self.assertEqual({name: row["timing"] for name, row in rows.items()},
                         {"A": "exact", "C": "exact", "B": "estimated", "D": "estimated",
                          "e": "estimated"})

    def test_a_sample_in_a_short_call_keeps_its_weight(self):
        self.tell("+A vB " + "+C 1 !ACB - " + "+C 1 - 5 " * 200 + "-")
        self.assertEqual(self.stacks(), {"A": 1000, "AC": 101, "ACB": 100})

    def test_no_number_of_unpaid_samples_is_too_many(self):
        self.tell("+A vB " + "+C 1 !ACB - " * 300 + "+C 40000 - -")
        self.assertEqual(self.stacks(), {"AC": 10300, "ACB": 30000})

    def test_the_runtimes_work_for_a_demoted_function_is_not_its_timed_callers(self):
        self.tell("+A vB @AB @*AB @AB @AB @*A +C @*ACB - -")
        self.assertEqual(self.stacks(), {"AB": 300, "A": 100, "ACB": 100})
        self.assertEqual(self.stacks("--raw")["AB"], 400)

    def test_the_runtimes_work_in_many_short_calls_is_taken_out_of_them_evenly(self):
        self.tell("+A vB " + "+C @ACB @*ACB - " * 100 + "-")
        stacks = self.stacks()
        self.assertAlmostEqual(stacks["ACB"] + stacks.get("AC", 0), 10000, delta=1000)
        self.assertEqual(self.stacks("--raw")["ACB"], 20000)

    def test_a_prologue_and_a_fused_leaf_get_their_samples(self):
        self.tell("+A @AB =B @AC +C 50 - -")
        self.assertEqual(self.stacks(), {"AB": 100, "AC": 150})
        self.assertEqual(self.calls(), {"A": 1, "B": 1, "C": 1})
        self.assertEqual(self.marks(), {"AB": False, "AC": False})

    def test_a_cut_stack_and_a_missing_inlined_frame_go_under_the_top_frame(self):
        self.tell("+A +C @~ef @Ag - -")
        self.assertEqual(self.stacks(), {"ACef": 100, "ACg": 100})

    def test_recursion_aligns_with_the_innermost_frame(self):
        self.tell("vB +A +A @ABA @ABAB - @AB -")
        self.assertEqual(self.stacks(), {"ABA": 100, "ABAB": 100, "AB": 100})

    def test_each_long_call_gets_the_bridge_that_its_own_samples_show(self):
        self.tell("+A vB vD +C @ABC - +C @ADC @ADC - +C @AC - -")
        self.assertEqual(self.stacks(), {"ABC": 100, "ADC": 200, "AC": 100})

    def test_calls_without_a_sample_take_the_bridge_of_one_nearby(self):
        self.tell("+A vB +C 10 - +C @ABC - +C 10 - -")
        self.assertEqual(self.stacks(), {"ABC": 120})

    def test_a_frame_that_is_demoted_while_open_stays_on_the_stack(self):
        self.tell("+A +B +C 10 vB | 10 - @AB @A -")
        self.assertEqual(self.stacks(), {"ABC": 20, "AB": 100, "A": 100})
        self.assertEqual(self.calls(), {"A": 1, "B": 1, "C": 1})

    def test_guest_frames_take_the_samples_of_the_native_frame_beneath(self):
        self.tell("+A vB +C +0 xC @A @ABe - -")
        self.assertEqual(self.stacks(), {"A0": 100, "A0Be": 100})

    def test_a_thread_with_no_events_has_its_counts_and_samples(self):
        self.tell("vB @B @B @Be #B5")
        self.assertEqual(self.stacks(), {"B": 200, "Be": 100})
        self.assertEqual([row["calls"] for row in self.json("info")["threads"]], [5])

    def test_shares_are_of_cpu_time_however_long_the_thread_waited(self):
        self.tell("+A vB @A z9000 @AB @AB @AB -")
        for options in ([], ["--time", "wall"]):
            rows = self.rows(*options)
            self.assertEqual((rows["A"]["share"], rows["B"]["share"]), (0.25, 0.75))
            self.assertEqual(rows["A"]["exclusive_ns"], 9100000)
            self.assertEqual([node["share"] for node in self.json("tree", *options)["nodes"]],
                             [1, 0.75])
        self.assertEqual(self.json("report")["functions"][0]["name"], "B")

    def test_a_demoted_guest_takes_the_mean_of_its_timed_calls_from_its_caller(self):
        self.tell("+0 +1 10 +2 5 - - +1 20 +2 5 - - v1 .2 1000 #18 #28 -")
        self.assertEqual(self.stacks(), {"0": 840, "01": 150, "012": 50})
        for options in ([], ["--by", "thread"]):
            self.assertEqual({name: (row["calls"], row["exclusive_ns"], row["inclusive_ns"])
                              for name, row in self.rows(*options).items()},
                             {"0": (1, 840000, 1040000), "1": (10, 150000, 200000),
                              "2": (10, 50000, 50000)})
        self.assertEqual([edge["inclusive_ns"] for edge in self.json("graph")["edges"]],
                         [200000, 50000])
        self.assertEqual(self.rows()["1"]["timing"], "estimated")

    def test_native_frames_move_under_a_demoted_guest_with_their_time(self):
        self.tell("+0 +1 @ef - v1 " + "@ef @eg @ef @e " * 2 + "#14 -")
        self.assertEqual(self.stacks(), {"0ef": 200, "0eg": 100, "0e": 100,
                                         "01ef": 300, "01eg": 100, "01e": 100})
        self.assertEqual({name: (row["exclusive_ns"] // 1000, row["inclusive_ns"] // 1000)
                          for name, row in self.rows().items()},
                         {"0": (0, 900), "1": (0, 500), "e": (200, 900), "f": (500, 500),
                          "g": (200, 200)})
        self.assertEqual({edge["caller"] + edge["callee"]: edge["inclusive_ns"] // 1000
                          for edge in self.json("graph")["edges"]},
                         {"01": 500, "0e": 400, "1e": 500, "ef": 500, "eg": 200})

    def test_slowest_points_at_a_counted_function_that_was_slow_once(self):
        self.tell("+A vB .D " + "+C 10 - " * 50 + "+C " + "@ACBDe " * 20 + "- " + "+C 10 - " * 50)
        call = self.json("slowest", "C")["calls"][0]
        self.assertEqual((call["ordinal"], call["culprit"]), (51, "D"))
        self.assertEqual({(row["function"], row["calls"], row["timing"]) for row in call["callees"]
                          if row["inclusive_ns"] == 2000000},
                         {(name, None, "estimated") for name in "BDe"})
        self.assertIn("extra time is in D", self.sh([FTRACE, "slowest", "C"]).stdout)

    def test_slowest_of_a_demoted_function_is_of_its_timed_calls_and_says_so(self):
        self.tell("+A +B 10 - +B 10 - +B 50 - vB @AB @AB #B9 -")
        result = self.json("slowest", "B")
        self.assertEqual((result["total_calls"], result["timing"]), (3, "estimated"))
        self.assertEqual(result["calls"][0]["callees"][0]["typical_exclusive_ns"], 10000)
        self.assertIsNone(result["calls"][0]["ordinal"])


class Counts(Story):
    def test_every_view_adds_up_to_the_exact_counts(self):
        self.tell(MIXED + " vE #E4")
        exact = {"A": 1, "B": 10, "C": 2, "D": 100, "E": 4}
        self.assertEqual(self.calls(), exact)
        nodes, edges = self.json("tree")["nodes"], self.json("graph")["edges"]
        for name, calls in exact.items():
            self.assertEqual(sum(node["calls"] for node in nodes if node["name"] == name), calls)
            self.check(f"{name} == {calls}", status=0)
        for name in "BCD":
            self.assertEqual(sum(edge["calls"] for edge in edges if edge["callee"] == name),
                             exact[name])
        self.assertIsNone(self.rows()["D"]["max_ns"])
        self.assertEqual(self.rows()["D"]["mean_ns"], 3000)

    def test_only_the_edges_that_cannot_be_known_are_estimated(self):
        self.tell("+A =E =D .D 10 =F +B - 10 vB 10 =C #B1 #D1 -")
        self.assertEqual(self.marks(), {"AE": False, "AF": False, "AC": True, "AB": True,
                                        "AD": True})
        self.check("A -> E == 1", "A -> F == 1", "E -> C == 0", "D -> C == 0", status=0)
        for edge in ("A -> C", "A -> D", "E -> D", "B -> E"):
            self.assertRegex(self.check(f"{edge} == 1", status=2).stderr,
                             "not known.*without --budget.*--keep")
        self.assertRegex(self.sh([FTRACE, "graph"]).stdout, r"~1 .*-> C")

    def test_hiding_a_demoted_function_makes_the_edges_round_it_exact(self):
        self.tell("+A vB 10 =C #B1 -")
        self.check("--hide", "B", "A -> C == 1", status=0)

    def test_untraced_code_between_two_frames_leaves_their_count_to_check(self):
        self.tell("+A +C @AeC - +C @AC - -")
        self.assertEqual(self.marks(), {"Ae": True, "eC": True, "AC": True})
        self.check("A -> C == 2", status=0)
        self.assertEqual(self.calls("--depth", "2"), {"A": 1, "C": 2})

    def test_a_window_has_the_counts_that_lie_wholly_inside_it(self):
        self.tell("+A .D 100 #D1 100 #D20 100 #D300 -")
        self.assertEqual(self.rows("--from", "100us", "--to", "200us")["D"]["calls"], 20)
        self.assertIsNone(self.rows("--from", "150us")["D"]["calls"])
        self.assertIsNone(self.json("report", "--from", "150us")["calls"])
        self.check("--from", "150us", "D == 310", status=2)

    def test_selectors_that_need_stacks_leave_counts_unknown(self):
        self.tell(MIXED)

        def known(*options):
            return {name: row["calls"] for name, row in self.rows(*options).items()
                    if row["calls"] is not None}

        self.assertEqual(known("--under", "C"), {"C": 2})
        self.assertEqual(known("--under", "B"), {"B": 10})
        self.assertEqual(known("--depth", "2"), {})
        self.assertEqual(known("--min-duration", "1us"), {"A": 1, "C": 2})
        self.check("--under", "C", "B == 0", status=2)

    def test_info_says_the_budget_and_what_it_demoted(self):
        self.tell(MIXED)
        info = self.json("info")
        self.assertEqual(info["files"][0]["budget"], 0.1)
        self.assertEqual([(row["name"], row["counted_calls"], row["may_hide_callers"])
                          for row in info["demoted"]], [("D", 99, False), ("B", 9, True)])
        self.assertRegex(self.sh([FTRACE, "info"]).stdout, "Budget +10%")


class Lines(Story):
    def test_a_functions_lines_add_up_to_its_own_time(self):
        self.tell(MIXED)
        self.assertEqual([(row["name"], row["line"], row["cpu_exclusive_ns"] // 1000)
                          for row in self.json("report", "--by", "line")["lines"]],
                         [("C", None, 200), ("D", 7, 200), ("A", 3, 100), ("B", None, 100),
                          ("D", 8, 100), ("e", None, 100)])

    def test_no_samples_and_no_lines_each_name_their_fix(self):
        for story, fix in (("+A 100 -", "--sample"), ("+A @A @Ae:5 -", "with -g")):
            self.tell(story)
            self.assertIn(fix, self.sh([FTRACE, "report", "--by", "line"], status=2).stderr)
