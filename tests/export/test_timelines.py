"""The timeline formats, read by Perfetto's trace processor and by speedscope."""

import json
import re
from collections import Counter

from export.fixtures import AWKWARD, AWKWARD_CALLS, TracedCase, node, trace_processor
from support import FTRACE, ROOT

ERRORS = ("select json_group_array(name) from stats "
          "where value and severity in ('error', 'data_loss')")
CALLS = """select json_group_object(name, n) from (select name, count(*) as n from slice
           where coalesce(extract_arg(arg_set_id, 'debug.continued'),
                          extract_arg(arg_set_id, 'args.continued')) is null group by name)"""
SELF_TIMES = """select json_group_object(name, ns) from (select name, sum(dur - coalesce(
                (select sum(dur) from slice c where c.parent_id = s.id), 0)) as ns
                from slice s group by name)"""
EDGES = """select json_group_object(edge, n) from (select p.name || '>' || c.name as edge,
           count(*) as n from slice c join slice p on c.parent_id = p.id group by edge)"""
THREADS = """select json_group_array(json_array(p.name, t.name, s.name)) from slice s
             join thread_track k on s.track_id = k.id join thread t using (utid)
             join process p using (upid) where depth = 0"""
KINDS = "select json_group_object(name, category) from (select distinct name, category from slice)"


class Perfetto(TracedCase):
    format = "perfetto"
    newlines = "two\\nlines\\r\\nfn=forged"

    def query(self, *queries):
        errors, *values = node("export/query_perfetto.js", trace_processor(), self.dir / "out",
                               ERRORS, *queries)
        self.assertEqual(errors, [])
        return values

    def test_counts_edges_times_and_threads_are_the_reports(self):
        self.record_program("shop")
        self.assertEqual(self.export(self.format).stderr, "")
        calls, edges, times, threads = self.query(CALLS, EDGES, SELF_TIMES, THREADS)
        self.assertEqual(calls, self.calls())
        self.assertEqual(edges, {edge: count for edge, count in self.edges().items()
                                 if edge.split(">")[0] in calls})
        waited = self.json("info")["waited_ns"]
        for name, ns in self.column("exclusive_ns", "--raw").items():
            self.assertAlmostEqual(times[name], ns, delta=2 * calls[name] + 1000 + waited, msg=name)
        self.assertEqual(sorted(threads), [["prog", "prog", "main"], ["prog", "prog", "restock"]])

    def test_a_window_marks_the_calls_that_began_before_it(self):
        self.record_program("shop")
        window = self.late_window()
        self.export(self.format, *window)
        self.assertEqual(self.query(CALLS), [self.calls(*window)])

    def test_merged_files_that_share_ids_stay_apart(self):
        self.record_program("shop")
        self.write("copy.ftrace", (self.dir / "trace.ftrace").read_bytes())
        self.export(self.format, "copy.ftrace")
        calls, threads = self.query(CALLS, THREADS)
        self.assertEqual(calls, self.calls("copy.ftrace"))
        self.assertEqual(len(threads), 4)

    def test_fibers_count_once_for_each_call(self):
        self.build(ROOT / "tests/cases/ucontext_interleaved/main.c")
        self.record("./prog")
        self.export(self.format)
        self.assertEqual(self.query(CALLS), [self.calls()])

    def test_awkward_names_stay_text(self):
        self.record_awkward()
        self.export(self.format)
        calls, kinds = self.query(CALLS, KINDS)
        self.assertEqual(calls, {self.newlines if name == AWKWARD[3] else name: count
                                 for name, count in AWKWARD_CALLS.items()})
        self.assertEqual((kinds["main"], kinds["a;b;c"]), ("native", "guest"))

    def test_a_stack_too_deep_for_the_viewer_warns_with_a_depth_that_fits(self):
        self.record_program("shapes", "deep", "2000")
        depth = re.search(r"add (--depth \d+)", self.export(self.format).stderr)[1].split()
        self.assertEqual(self.export(self.format, *depth).stderr, "")
        self.assertEqual(self.query(CALLS), [self.calls(*depth)])


class Chrome(Perfetto):
    format = "chrome"
    newlines = "two\nlines\r\nfn=forged"


class Speedscope(TracedCase):
    def read(self):
        page = node("export/read_speedscope.js", self.dir / "out")
        return page["title"], {name: (total, own) for total, own, name in page["rows"]}

    def assert_shows(self, text, ns):
        number, unit = re.match(r"([\d.]+)(ns|µs|ms|s)", text).groups()
        size = {"ns": 1, "µs": 1e3, "ms": 1e6, "s": 1e9}[unit]
        self.assertAlmostEqual(float(number) * size, ns,
                               delta=size / 100 + 1000 + self.json("info")["waited_ns"])

    def test_its_page_shows_the_reports_times(self):
        self.record_program("shop")
        self.export("speedscope", "--under", "main")
        title, shown = self.read()
        self.assertIn("./prog", title)
        rows = self.rows("--raw", "--under", "main")
        self.assertEqual(shown.keys(), rows.keys())
        for name, row in rows.items():
            self.assert_shows(shown[name][0], row["inclusive_ns"])
            self.assert_shows(shown[name][1], row["exclusive_ns"])

    def test_every_call_of_every_thread_opens_a_frame(self):
        self.record_program("shop")
        self.export("speedscope")
        data = json.loads((self.dir / "out").read_text())
        self.assertEqual(len(data["profiles"]), 2)
        self.assertEqual(Counter(data["shared"]["frames"][event["frame"]]["name"]
                                 for profile in data["profiles"] for event in profile["events"]
                                 if event["type"] == "O"), self.calls())

    def test_awkward_names_stay_text(self):
        self.record_awkward()
        self.export("speedscope")
        title, shown = self.read()
        self.assertEqual(shown.keys(), AWKWARD_CALLS.keys())
        self.assertIn('"q" \\ ;</script>\\nevents: x\\xff', title)


class Size(TracedCase):
    def test_too_many_calls_warn_first_and_name_selectors_that_fit(self):
        self.record_program("shapes", "long", "1300000", level="-O2")
        first = self.sh(f"{FTRACE} export --format speedscope 2>&1 | head -c 400").stdout
        self.assertRegex(first, r"^ftrace: 1,300,001 calls are too many for speedscope")
        shorter, window = re.search(r"add (.*), or a window such as (.*)\.\n", first).groups()
        for selectors in shorter, window:
            result = self.sh(f"{FTRACE} export --format speedscope {selectors} | grep -c '\"O\"'")
            self.assertEqual(result.stderr, "")
            self.assertIn(int(result.stdout), range(900000 if selectors == window else 1, 1000001))
