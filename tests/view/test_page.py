"""The page of `ftrace view`, used in Chromium as a person would use it."""

import os
import re
import subprocess

from export.fixtures import AWKWARD_CALLS, TracedCase
from support import FTRACE
from view.case import PageCase, page

setUpModule, tearDownModule = page.start, page.close


class SmallTrace(PageCase):
    def setUp(self):
        super().setUp()
        self.record_program("shop")
        self.view()

    def test_the_table_is_the_report_in_either_time_and_sorts(self):
        self.assert_table_is_the_report()
        page.click("[data-time=cpu]")
        self.assert_table_is_the_report(prefix="cpu_")
        page.click("#columns >> text=Calls")
        self.assertEqual(list(page.table())[:3], ["weigh", "serve", "fib"])
        page.click("#columns >> text=Function")
        self.assertEqual(list(page.table()), sorted(self.rows()))
        page.click("#columns >> text=Function")
        self.assertEqual(list(page.table()), sorted(self.rows(), reverse=True))

    def test_a_frame_has_a_tooltip_and_a_click_selects_it_everywhere(self):
        self.view("--under", "main")
        before = page.colourAt(1, 0.5)
        page.hover(1, 0.5)
        tooltip = page.tooltip()
        self.assertEqual((tooltip["name"], tooltip["Calls"]), ("main", "1"))
        self.assert_time(tooltip["Total"], self.rows()["main"]["inclusive_ns"])
        page.clickAt(1, 0.5)
        self.assertEqual(page.text("#details h2"), "main")
        self.assertEqual(page.text("[aria-selected=true] .name"), "main")
        selected = page.colourAt(1, 0.5)
        self.assertNotEqual(selected, before)
        page.click("[data-view=timeline]")
        self.assertEqual(page.colourAt(1, 0.5), selected)

    def test_callers_and_callees_have_exact_counts_and_lead_on(self):
        self.select("weigh")
        self.assertEqual(dict(zip(page.texts(".link .name"), page.texts(".link > .dim"))),
                         {"serve": "200 calls", "restock": "50 calls", "ping": "6 calls"})
        page.click(".link >> text=ping")
        self.assertEqual(page.text("#details h2"), "ping")
        self.assertEqual(sorted(page.texts(".link .name")), ["main", "pong", "pong", "weigh"])

    def test_bottom_up_starts_from_own_time_and_splits_it_among_callers(self):
        page.press("2", "c")
        page.hover(1, 0.01)
        self.assertEqual(page.tooltip()["name"], "weigh")
        self.assert_time(page.tooltip()["Self"], self.rows()["weigh"]["cpu_exclusive_ns"])
        page.hover(2, 0.01)
        self.assertEqual(page.tooltip()["name"], "serve")
        self.assert_time(page.tooltip()["By this path"],
                         self.rows("--under", "serve")["weigh"]["cpu_exclusive_ns"])

    def test_focus_joins_a_functions_calls_and_folding_joins_its_recursion(self):
        self.select("ping")
        page.press("f")
        page.hover(0, 0.5)
        self.assertEqual([page.tooltip()[key] for key in ("name", "Calls", "Outermost")],
                         ["ping", "6", "1"])
        page.click("#fold")
        page.hover(0, 0.5)
        self.assertEqual(page.tooltip()["Calls"], "6")
        self.assert_time(page.tooltip()["Total"], self.rows()["ping"]["inclusive_ns"])

    def test_search_filters_the_table_dims_the_chart_and_steps_through_matches(self):
        before = page.colourAt(1, 0.01)
        page.press("/")
        page.type("NG")
        self.assertEqual(sorted(page.table()), ["ping", "pong"])
        self.assertRegex(page.text("#matches"), "^2 functions, .*% of the time")
        self.assertNotEqual(page.colourAt(1, 0.01), before)
        page.press("Enter", "Enter")
        self.assertRegex(page.text("#matches"), "^2 of 2, ")
        self.assertEqual(page.text("#details h2"), list(page.table())[1])
        page.press("Escape")
        self.assert_table_is_the_report()

    def test_the_keyboard_walks_and_zooms_the_chart_and_the_table(self):
        self.view("--under", "serve")
        page.press("ArrowDown", "ArrowDown", "ArrowDown")
        self.assertEqual(page.tooltip()["name"], "weigh")
        page.press("ArrowUp")
        self.assertEqual(page.text("#details h2"), "serve")
        page.press("3", "ArrowDown", "Enter")
        first = self.window()
        page.press("s", "ArrowRight", "Enter")
        self.assertGreater(self.window()[0], first[0])
        top, bottom = page.table()
        self.select(top)
        page.press("End")
        self.assertEqual(page.text("#details h2"), bottom)

    def test_the_pointer_zooms_and_moves_the_timeline(self):
        page.click("[data-view=timeline]")
        start, end = self.window()
        page.drag(-1, 0.25, 0.5)
        quarter = self.window()
        for shown, share in zip(quarter, (0.25, 0.5)):
            self.assertAlmostEqual(shown, start + (end - start) * share, delta=(end - start) / 50)
        page.drag(5, 0.75, 0.25)
        self.assertAlmostEqual(self.window()[0], sum(quarter) / 2, delta=(end - start) / 50)
        page.wheel(-100)
        low, high = self.window()
        self.assertLess(high - low, (quarter[1] - quarter[0]) * 0.8)
        page.click("#zoom-reset")
        self.assertEqual(self.window(), [start, end])

    def test_a_click_on_a_threads_name_folds_or_unfolds_it(self):
        self.record_program("shapes", "deep", "40")
        self.view()
        page.press("3")
        height = "document.getElementById('scroller').scrollHeight"
        rows = page.evaluate(height)
        page.clickAt(3, 0.5)
        self.assertNotEqual(page.evaluate(height), rows)

    def test_a_slowest_call_opens_on_the_timeline(self):
        self.select("serve")
        page.click(".slowest button")
        slowest = self.json("slowest", "serve")["calls"][0]
        self.assertEqual(page.tooltip()["name"], "serve")
        self.assert_time(page.tooltip()["Wall"], slowest["duration_ns"])
        self.assertIn("none merged", page.text("#status"))

    def test_the_theme_follows_the_system_and_can_be_switched(self):
        def brightness():
            colour = page.evaluate("getComputedStyle(document.body).backgroundColor")
            return int(re.search(r"\d+", colour)[0]), sum(page.colourAt(1, 0.01))

        light = brightness()
        self.view(colorScheme="dark")
        self.assertTrue(all(dark < bright for dark, bright in zip(brightness(), light)))
        page.click("#theme")
        self.assertEqual(brightness(), light)


class OtherTraces(PageCase):
    def test_awkward_names_paths_and_arguments_stay_text(self):
        self.record_awkward()
        name = os.fsdecode(b"it's </script>\n\xff.ftrace")
        self.write(name, (self.dir / "trace.ftrace").read_bytes())
        self.view("--frames", "guest", "--hide", "a;b;*", trace=name)
        expected = {key: count for key, count in AWKWARD_CALLS.items()
                    if key not in ("main", "a;b;c")}
        self.assertEqual({key: row[0] for key, row in page.table().items()}, expected)
        self.assertEqual(page.texts("#rows .tag"), ["guest"] * len(expected))
        self.assertIn('"q" \\ ;</script>\\nevents: x\\xff', page.text("h1"))
        page.click("#rows .name >> text=onerror")
        page.press("n")
        self.assertIn("<img src=x", page.tooltip()["name"])
        self.assertEqual(page.evaluate("document.images.length"), 0)
        page.press("0")
        self.follow_command()
        self.assertEqual({key: row[0] for key, row in page.table().items()}, expected)

    def test_count_mode_shows_only_the_counts(self):
        self.record_program("shop", options=["--mode", "count"])
        self.view()
        self.assertEqual(page.table(), {name: (count,) for name, count in self.calls().items()})
        self.assertEqual(page.texts("#chart"), [])
        page.press("3", "w", "ArrowDown")
        self.select("fib")
        self.assertIn("177 calls", page.text("#details"))

    def test_sampled_code_has_no_count_and_the_sampled_clock_states_its_bound(self):
        self.write_estimates()
        self.view()
        self.assertEqual(page.table(), {"memcpy": (None, 6000000, 6000000),
                                        "main": (1, 2000000, 8000000)})
        self.assertEqual(page.texts("#rows .tag"), ["sampled"])
        self.assertIn("± 5.00 µs", page.text(".badge"))
        page.press("3")
        page.hover(1, 0.5)
        self.assertEqual(page.tooltip()["Wall"], "8.00 ms ± 5.00 µs")

    def test_what_a_late_tick_could_explain_is_not_called_slow(self):
        self.write_estimates("outliers")
        self.view()
        self.assertIn("was_slow", page.text("#details"))
        self.assertNotIn("met_a_late_tick", page.text("#details"))

    def test_a_trace_without_calls_says_so(self):
        self.record("true", status=None)
        self.view()
        page.press("ArrowDown", "r", "2", "3", "ArrowDown", "w", "n")
        self.assertIn("no calls", page.text("#banner"))
        self.assertIn("Nothing to draw", page.text("#empty"))

    def test_an_incomplete_trace_says_so(self):
        self.cut_trace()
        self.view("--depth", "1")
        self.assertIn("Incomplete", page.text("#banner"))

    def test_a_long_timeline_is_merged_keeps_its_slowest_call_and_names_the_command(self):
        self.record_program("shapes", "long", "4000000", level="-O2")
        self.view()
        self.assert_table_is_the_report()
        page.press("3")
        self.assertRegex(page.text("#status"), "^4,000,001 calls here.*are merged")
        self.assertRegex(page.text("#window-command"), "^ftrace view trace.ftrace --serve$")
        self.select("tick")
        for slow in self.json("slowest", "tick")["calls"][:3]:
            page.press("n")
            self.assertEqual(page.tooltip()["name"], "tick")
            self.assert_time(page.tooltip()["Wall"], slow["duration_ns"])
        page.press("0")
        while page.text("#window-command").endswith("--serve"):
            page.press("w")
        self.follow_command()
        page.press("3")
        self.assertIn("none merged", page.text("#status"))

    def test_a_stack_a_million_deep_opens_and_says_what_is_not_drawn(self):
        self.record_program("shapes", "deep", "1000000")
        self.view()
        self.assert_table_is_the_report()
        self.assertIn("900,001 stacks", page.text("#status"))
        page.press("r", "2", "3")
        self.assertIn("Only 1,024 of 1,000,001 levels", page.text("#status"))

    def test_two_million_stacks_fit_and_their_sums_stay_exact(self):
        self.record_program("shapes", "bushy", "21")
        self.view("--raw")
        self.assert_table_is_the_report("--raw")
        self.assertIn("are merged", page.text("#status"))
        rows = self.rows("--raw")
        page.hover(1, 0.5)
        self.assert_time(page.tooltip()["Total"], rows["main"]["inclusive_ns"])
        page.press("2")
        page.hover(1, 0.01)
        self.assert_time(page.tooltip()["Self"], max(row["exclusive_ns"] for row in rows.values()))

    def test_each_of_two_thousand_threads_has_its_timeline(self):
        self.record_program("shapes", "threads", "2000")
        self.view()
        self.assertIn("2,001 threads", page.text("#facts"))
        self.select("work")
        page.press("n")
        self.assertEqual(page.tooltip()["name"], "work")


class Desktop(TracedCase):
    def test_the_page_is_opened_only_where_there_is_a_desktop(self):
        self.record_program("shop")
        os.mkfifo(self.dir / "opened")
        self.write("bin/xdg-open", '#!/bin/sh\necho "$1" > opened\n').chmod(0o755)
        desktop = {"PATH": f"{self.dir}/bin:{os.environ['PATH']}", "DISPLAY": ":0"}
        for options, env in (([], {**desktop, "DISPLAY": "", "WAYLAND_DISPLAY": ""}),
                             (["--no-open"], desktop)):
            result = self.sh([FTRACE, "view", *options], env=env)
            self.assertIn("Open it in a browser", result.stderr)
        self.sh([FTRACE, "view"], env=desktop)
        opened = subprocess.check_output(["cat", "opened"], cwd=self.dir, text=True, timeout=120)
        self.assertEqual(opened, f"{self.dir}/trace.html\n")
