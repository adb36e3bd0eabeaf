"""The address, the search, the keyboard and the timeline's aids, in Chromium and in Firefox."""

from urllib.parse import parse_qsl

from support import BUILD, FTRACE
from support.raw import RawTrace
from view.case import MIXED, PROGRAMS, PageCase, page

MS = 1000000


def requests(parse_ns=10 * MS, last="reply"):
    """main calls handle three times, and each calls parse, which recurses, and then sleeps."""
    raw = RawTrace(resolution_ns=20)
    raw.enter("main")
    for _ in range(3):
        raw.enter("handle")
        raw.enter("parse")
        raw.call("parse", parse_ns)
        raw.call("tiny", 4)
        raw.exit("parse")
        raw.call("wait", 52 * MS + 433329, off_cpu=52 * MS + 433329)
        raw.exit("handle")
    raw.call(last, 20 * MS)
    raw.call("parse", 30 * MS)
    raw.exit("main")
    return raw


class InBoth:
    """What any browser must do."""

    @classmethod
    def setUpClass(cls):
        page.start(cls.browser)
        cls.addClassCleanup(page.close)

    def setUp(self):
        super().setUp()
        self.write_trace(requests())

    def address(self):
        return dict(parse_qsl(page.hash()))

    def search(self, query):
        page.click("#search")
        page.press("Control+a")
        page.type(query)
        return sorted(page.table())

    def test_the_table_and_the_tooltips_have_the_reports_figures_and_marks(self):
        self.view()
        self.assert_table_is_the_report()
        self.select("tiny")
        self.assertIn("~12 ns", page.text("[aria-selected=true] .bar"))
        self.assertIn("self ~12 ns · total ~12 ns", page.text("#details"))
        self.assertEqual(page.texts(".link .bar") + page.texts(".slowest button")[:1],
                         ["~12 ns", "~4 ns"])
        page.press("f")
        page.hover(0, 0.5)
        self.assertRegex(page.tooltip()["Total"], "^~12 ns")
        page.press("n")
        self.assertEqual(page.tooltip()["Wall"], "~4 ns")

    def test_the_address_holds_the_view_through_reload_back_and_forward(self):
        self.view()
        page.press("w")
        zoomed = self.address()
        self.assertEqual(list(zoomed), ["zoom"])
        self.select("parse")
        page.press("f")
        self.assertEqual(self.address(), {"focus": "parse", "select": "parse"})
        self.select("tiny")
        page.press("f")
        self.assertEqual(self.address(), {**zoomed, "select": "tiny"})
        page.press("c", "3")
        page.clickAt(2, 0.3)
        page.press("Enter", "/")
        page.type("ha")

        def view():
            return (self.address(), page.texts("[aria-pressed=true]"), page.text("#details"),
                    page.text("#window-command"), page.table())

        last = view()
        self.assertEqual(list(last[0]), ["view", "time", "select", "search", "zoom", "call"])
        page.reload()
        self.assertEqual(view(), last)
        steps = 0
        while "focus" not in self.address():
            page.go(-1)
            steps += 1
        self.assertEqual((page.texts("[aria-pressed=true]"), page.text("#unfocus")[-5:]),
                         (["Top-down", "Wall"], "parse"))
        page.go(steps)
        self.assertEqual(view(), last)
        page.open(f"{self.dir}/page.html#view=timeline&focus=gone&zoom=9-x&call=7-7-7-7&time=%")
        self.assert_table_is_the_report()

    def test_search_takes_globs_places_and_exclusions_and_its_share_follows_the_focus(self):
        self.view()
        for query in ("*a[ir]*", "?ai?", "app.c:[!a-p]*"):
            self.assertEqual(self.search(query), sorted(self.rows("-f", query)))
        self.assertEqual(self.search("a -ai"), ["handle", "parse", "reply", "tiny"])
        self.assertEqual(self.search("parse"), ["parse"])
        self.assertEqual(page.text("#matches"), "1 function, 25.3% of the time")
        page.open(f"{self.dir}/page.html#focus=handle&search=parse")
        self.assertEqual(page.text("#matches"), "1 function, 16.0% of the focus")
        page.open(f"{self.dir}/page.html#focus=parse&view=up&search=handle")
        self.assertEqual(page.text("#matches"), "1 function, 50.0% of the focus")
        page.open(f"{self.dir}/page.html#search=tiny")
        page.press("/", "Enter")
        self.assertRegex(page.text("#matches"), "^1 of 1, ")
        page.hover(4, 0.5)
        self.assertEqual(page.tooltip()["name"], "tiny")

    def test_the_timeline_measures_numbers_calls_and_pales_their_sleep(self):
        self.view()
        page.press("3")
        self.assertGreater(sum(page.colourAt(2, 0.15)), sum(page.colourAt(2, 0.02)))
        page.clickAt(2, 0.3)
        self.assertEqual([page.tooltip()[key] for key in ("Start", "Ordinal", "Off the CPU")],
                         ["62.433333 ms", "#2", "52.4 ms"])
        self.assertEqual(page.texts(".call .link"), ["wait1 call52.4 ms", "parse1 call10.0 ms"])
        tip, chart = page.evaluate("""['tooltip', 'scroller'].map((id) =>
            document.getElementById(id).getBoundingClientRect().toJSON())""")
        self.assertTrue(tip["bottom"] <= chart["top"] + 60 or tip["left"] >= chart["width"] * 0.52)
        page.shiftClickAt(2, 0.85)
        self.assertIn("Measured: 124.87 ms", page.text("#status"))
        page.press("Escape")
        for share in (0.25, 0.75):
            page.hover(8, share)
            page.press("m")
        self.assertRegex(page.text("#status"), r"^Measured: 11[789]\.")

    def test_arrows_keep_the_selection_and_a_small_window_holds_everything(self):
        self.view(viewport={"width": 800, "height": 600})
        self.select("parse")
        page.press(*["ArrowRight"] * 4)
        self.assertLessEqual(page.evaluate(
            "document.querySelector('#columns :last-child').getBoundingClientRect().right -"
            "document.getElementById('table').getBoundingClientRect().right"), 1)
        page.press("Shift+Tab")
        page.evaluate("document.getElementById('scroller').focus()")
        self.assertEqual(page.evaluate(
            "getComputedStyle(document.getElementById('chart'), '::after').borderTopWidth"), "2px")
        page.press("ArrowDown")
        self.assertEqual(page.tooltip()["name"], "parse")
        page.press(*["ArrowUp"] * 5)
        self.assertEqual((page.tooltip()["name"], page.text("#details h2")),
                         ("All threads", "main"))
        page.press("f", "r", "2", "/")
        page.type("a")
        self.assertEqual(page.evaluate("""
            [...document.querySelectorAll('body > *, nav > *, footer > *, header *')]
            .filter((each) => each.getBoundingClientRect().right > 800.5 ||
                              each.getBoundingClientRect().bottom > 600.5)
            .map((each) => each.tagName + each.id)"""), [])

    def test_a_diff_is_coloured_by_change_and_has_the_functions_of_both_runs(self):
        self.write_trace(requests(), "old.ftrace")
        self.write_trace(requests(parse_ns=40 * MS, last="answer"), "new.ftrace")
        self.view("new.ftrace", "--diff", trace="old.ftrace")
        self.assertEqual((page.table()["reply"], page.table()["answer"][0]), ((0, 0, 0), 1))
        page.hover(3, 0.7)
        self.assertEqual([page.tooltip()[key] for key in ("name", "Old", "Change")],
                         ["parse", "30.0 ms, 3 calls", "+90.0 ms (+300%)"])
        red, _, blue, _ = page.colourAt(3, 0.7)
        self.assertGreater(red, blue + 50)
        page.click("[data-side=old]")
        page.hover(2, 0.97)
        self.assertEqual([page.tooltip()[key] for key in ("name", "New")],
                         ["reply", "No such stack"])
        red, _, blue, _ = page.colourAt(2, 0.97)
        self.assertGreater(blue, red + 50)
        self.sh([FTRACE, "view", "--diff", "old.ftrace", "new.ftrace", "-o", "old.ftrace"],
                status=2)

    def test_the_served_page_is_the_same_page(self):
        page.open(self.serve())
        self.assert_table_is_the_report()
        self.select("handle")
        page.press("n")
        self.assertEqual(page.tooltip()["Ordinal"], "#1")


class Firefox(InBoth, PageCase):
    browser = "firefox"


class Chromium(InBoth, PageCase):
    browser = "chromium"

    def headings(self):
        """The texts that the chart draws."""
        page.evaluate("""(() => {
            const { prototype } = CanvasRenderingContext2D, { fillText } = prototype;
            window.drawn = new Set();
            prototype.fillText = function (text, ...rest) {
                drawn.add(text);
                fillText.call(this, text, ...rest);
            };
        })()""")
        page.press("0")
        return "\n".join(page.evaluate("[...drawn]"))

    def record_family(self, kind):
        self.build("-O0", "-pthread", PROGRAMS / "family.c")
        self.record("./prog", kind, status=None)

    def test_selectors_show_in_the_header(self):
        for selectors in ("--function handle", "--under parse", "--hide wait",
                          "--min-duration 5000000ns", "--from 3ms"):
            self.view(*selectors.split())
            self.assertEqual(page.texts(".badge"), [selectors])

    def test_estimates_are_marked_in_the_table_the_edges_and_the_timeline(self):
        self.sh([BUILD / "tests/trace/write_story", "trace.ftrace", MIXED])
        self.view()
        self.assert_table_is_the_report(prefix="cpu_")
        self.select("D")
        self.assertRegex(page.text("[aria-selected=true]"), "^Destimated.*100≈.*≈.*–––$")
        edges = {edge["caller"]: f"≈{edge['calls']} calls" for edge in self.json("graph")["edges"]
                 if edge["callee"] == "D" and edge["estimated"]}
        self.assertEqual(dict(zip(page.texts(".link .name"), page.texts(".link > .dim"))), edges)
        page.press("3")
        self.assertIn("≈D", self.headings().split())
        self.assertIn("timed calls", page.text("#status"))

    def test_processes_have_their_names_origins_and_endings(self):
        self.record_family("processes")
        self.view()
        page.press("3")
        self.assertRegex(self.headings(),
                         r"elder \(\d+\)\n.*doomed \(\d+\)  ·  forked  ·  killed by signal 6  ·  "
                         r"⚠ ended inside crash\n"
                         r".*prog \((\d+)\)  ·  forked  ·  until exec\n"
                         r".*prog \(\1\)  ·  after exec\n")

    def test_a_crash_shows_its_stack_and_idle_threads_fold_away_until_they_are_sought(self):
        self.record_family("threads")
        self.view("--source")
        self.assertRegex(page.text("#banner"), "killed by signal 6.* crash")
        self.assertIn("Stack at the crash", page.texts("#details h3"))
        self.assertEqual(page.texts(".wide .name"), ["crash", "run_threads", "main"])
        page.press("3")
        self.assertLess(page.evaluate("document.getElementById('scroller').scrollHeight"), 1500)
        self.assertRegex(self.headings(), r"\d+ nearly idle threads")
        self.search("need*")
        self.assertEqual(page.text("#matches"), "1 thread")
        page.press("Enter", "Escape")
        self.assertIn("/ needle", self.headings())

        lines = (PROGRAMS / "family.c").read_text().splitlines()
        self.assertEqual(self.search(f"family.c:{lines.index('    abort();') + 1}"), ["crash"])
        page.press("Enter")
        first = lines.index("static void crash(int depth)")
        self.assertEqual(page.text(".source").splitlines(), lines[first:first + 6])
        self.view()
        self.select("crash")
        self.assertEqual(page.texts(".source"), [])

    def test_a_call_that_is_slow_because_it_recursed_is_an_outlier(self):
        raw = RawTrace()
        for depth in [1] * 200 + [40]:
            for _ in range(depth):
                raw.enter("lookup")
                raw.spend(1000)
            for _ in range(depth):
                raw.exit("lookup")
        for _ in range(40):
            raw.enter("walk")
            raw.call("walk", 1000)
        for _ in range(40):
            raw.exit("walk")
        self.write_trace(raw)
        self.view()
        self.assertEqual(page.texts(".link"), ["lookupusually 1.00 µs40.0 µs"])

    def test_a_window_inside_merged_calls_does_not_claim_them_all(self):
        self.record_program("shapes", "long", "2000000", level="-O2")
        self.write_page("--hide", "tick")
        span = max(self.read_page("spans"), key=lambda each: each["calls"])
        page.open(f"{self.dir}/page.html#view=timeline"
                  f"&zoom={span['start'] + 1}-{span['start'] + 21}")
        self.assertRegex(page.text("#status"), f"^1 to {span['calls'] + 1} calls here")

    def test_a_long_cxx_name_is_shortened_and_can_be_copied_whole(self):
        self.write("names.cpp", "#include <string>\n"
                   "std::string greet(const std::string &to, std::string from)\n"
                   "{ return to + from; }\n"
                   'int main() { return greet("a", "b").size() != 2; }\n')
        self.build("-O0", "names.cpp", cc="g++")
        self.record("./prog")
        self.view("-f", "greet*")
        (whole,), (short,) = self.rows("-f", "greet*"), page.table()
        self.assertLess(len(short), 49)
        self.assertGreater(len(whole), 100)
        page.click("#rows .name")
        page.evaluate("""void document.addEventListener('copy', () => addEventListener('copy',
            (event) => { window.copied = event.clipboardData.getData('text/plain'); }))""")
        page.click("text=Copy name")
        self.assertEqual(page.evaluate("copied"), whole)
