"""Every view and selector, against the same sums made here from the list of events."""

import json
from collections import Counter, defaultdict
from dataclasses import dataclass
from math import ceil

from analysis import PROGRAMS
from support import FTRACE, Case


@dataclass
class Call:
    path: tuple
    tid: int
    pid: int
    start: int
    counts: bool
    duration: int = 0
    in_callees: int = 0

    @property
    def name(self):
        return self.path[-1]


class Views(Case):
    def setUp(self):
        super().setUp()
        self.build(PROGRAMS / "wander.c", "-pthread")
        self.record("./prog")
        self.all, stack = [], []
        for event in self.json("replay")["events"]:
            if event["event"] == "enter":
                path = (stack[-1].path if stack else ()) + (event["function"],)
                stack.append(Call(path, event["tid"], event["pid"], event["time_ns"],
                                  event["mark"] != "continued"))
                self.all.append(stack[-1])
            else:
                call = stack.pop()
                call.duration = event["duration_ns"]
                if stack:
                    stack[-1].in_callees += call.duration
        self.assertGreater(len(self.all), 3000)

    def count(self, keep=lambda call: True, key=lambda call: call.name):
        return Counter(key(call) for call in self.all if call.counts and keep(call))

    def assertClose(self, actual, expected, what=None):
        """Each piece of a call is rounded to a nanosecond on its own."""
        self.assertAlmostEqual(actual, expected, delta=20, msg=what)

    def tree(self, *options):
        paths, nodes = {None: ()}, {}
        for node in self.json("tree", *options)["nodes"]:
            paths[node["id"]] = paths[node["parent"]] + (node["name"],)
            nodes[paths[node["id"]]] = node
        return nodes

    def test_report_has_exact_sums_and_close_quantiles(self):
        report = self.json("report")
        self.assertEqual(self.calls(), self.count())
        self.assertClose(report["total_ns"], sum(c.duration for c in self.all if len(c.path) == 1))
        for row in report["functions"]:
            calls = [call for call in self.all if call.name == row["name"]]
            self.assertClose(row["exclusive_ns"], sum(c.duration - c.in_callees for c in calls))
            self.assertClose(row["inclusive_ns"],
                             sum(c.duration for c in calls if c.name not in c.path[:-1]))
            durations = sorted(call.duration for call in calls if call.counts)
            self.assertClose(row["min_ns"], durations[0])
            self.assertClose(row["max_ns"], durations[-1])
            self.assertClose(row["mean_ns"], sum(durations) / len(durations))
            for key, percent in ("median_ns", 50), ("p99_ns", 99):
                exact = durations[ceil(len(durations) * percent / 100) - 1]
                self.assertAlmostEqual(row[key], exact, delta=exact * 0.016 + 5, msg=key)

    def test_report_sorts_and_limits(self):
        for key in "exclusive", "inclusive", "calls", "mean", "min", "median", "p99", "max":
            field = key if key == "calls" else f"{key}_ns"
            values = sorted((row[field] for row in self.rows().values()), reverse=True)
            rows = self.json("report", "--sort", key, "--limit", "3")["functions"]
            self.assertEqual([row[field] for row in rows], values[:3], key)

    def test_processes_and_their_profiles_come_in_order_of_rank(self):
        self.build(self.write("few.c", "int main(void) { return 0; }"), output="few")
        report = json.loads(self.sh([FTRACE, "profile", "--by", "process", "--format", "json",
                                     "sh", "-c", "./few; ./prog >&2; ./few"]).stdout)
        shares = [group["share"] for group in report["groups"]]
        self.assertEqual(shares, sorted(shares, reverse=True))
        report = self.json("report", "--by", "process", "--sort", "calls")
        ranked = [(group["pid"], group["name"]) for group in report["groups"]]
        self.assertEqual([name for _, name in ranked[:3]], ["prog", "prog", "few"])
        self.assertEqual(list({(row["pid"], row["process"]): 0 for row in report["functions"]}),
                         ranked)

    def test_report_groups_by_thread_process_file_and_module(self):
        for by, field in ("thread", "tid"), ("process", "pid"):
            report = self.json("report", "--by", by)
            self.assertEqual(
                +Counter({(row[field], row["name"]): row["calls"] for row in report["functions"]}),
                self.count(key=lambda call: (getattr(call, field), call.name)))
            self.assertEqual({group[field]: group["calls"] for group in report["groups"]},
                             self.count(key=lambda call: getattr(call, field)))
        files = {group["name"].split("/")[-1]: group
                 for group in self.json("report", "--by", "file")["groups"]}
        header = {"leaf", "pause_briefly"}
        self.assertEqual(files["wander.h"]["calls"], self.count(lambda c: c.name in header).total())
        self.assertClose(files["wander.h"]["inclusive_ns"],
                         sum(c.duration for c in self.all
                             if c.name in header and c.path[-2] not in header))
        module, = self.json("report", "--by", "module")["groups"]
        self.assertEqual((module["calls"], module["share"]), (self.count().total(), 1))

    def test_graph_counts_each_edge_and_its_time_once(self):
        self.assertEqual(self.edges(), self.count(lambda call: len(call.path) > 1,
                                                  lambda call: ">".join(call.path[-2:])))
        for edge in self.json("graph")["edges"]:
            pair = edge["caller"], edge["callee"]
            self.assertClose(edge["inclusive_ns"],
                             sum(c.duration for c in self.all if c.path[-2:] == pair and
                                 pair not in zip(c.path[:-2], c.path[1:-1])), pair)
        self.assertEqual(set(self.edges("--function", "left")), {"visit>left", "left>visit"})
        self.assertRegex(self.sh([FTRACE, "graph", "-f", "right"]).stdout,
                         r"(?s)<- visit.*  right .*-> pause_briefly")

    def test_tree_top_down_folded_and_pruned(self):
        nodes = self.tree()
        self.assertEqual({path: node["calls"] for path, node in nodes.items()},
                         self.count(key=lambda call: call.path))
        total = sum(node["inclusive_ns"] for path, node in nodes.items() if len(path) == 1)
        self.assertEqual(set(self.tree("--min-share", "5%")),
                         {path for path, n in nodes.items() if n["inclusive_ns"] >= total // 20})

        def folded(call):
            path = ()
            for name in call.path:
                path = path[:path.index(name) + 1] if name in path else path + (name,)
            return path
        self.assertEqual({path: node["calls"] for path, node in self.tree("-r").items()},
                         self.count(key=folded))

    def test_tree_bottom_up_splits_exclusive_time_by_callers(self):
        calls, times = Counter(), Counter()
        for call in self.all:
            for depth in range(1, min(len(call.path), 4) + 1):
                calls[call.path[::-1][:depth]] += call.counts
                times[call.path[::-1][:depth]] += call.duration - call.in_callees
        nodes = self.tree("--bottom-up", "--depth", "4")
        self.assertEqual({path: node["calls"] for path, node in nodes.items()}, calls)
        for path, node in nodes.items():
            self.assertClose(node["exclusive_ns"], times[path], path)

    def test_slowest_numbers_recursive_calls_in_the_order_they_began(self):
        ordinals, known = Counter(), {}
        for call in self.all:
            if call.name == "visit":
                ordinals[call.tid] += 1
                known[call.tid, ordinals[call.tid]] = call
        found = self.json("slowest", "visit", "-n", "40")["calls"]
        longest = sorted((call.duration for call in known.values()), reverse=True)[:40]
        for row, duration in zip(found, longest, strict=True):
            call = known[row["tid"], row["ordinal"]]
            self.assertEqual((row["start_ns"], tuple(row["stack"])), (call.start, call.path))
            self.assertClose(row["duration_ns"], duration)

    def test_every_view_takes_the_same_selectors(self):
        threads = {thread["name"]: thread for thread in self.json("info")["threads"]}
        starts = sorted(call.start for call in self.all)
        begin, end = starts[len(starts) // 3], starts[len(starts) // 2]
        durations = sorted(call.duration for call in self.all)[len(starts) // 2:-100]
        least = max(zip(durations, durations[1:]), key=lambda pair: pair[1] - pair[0])[1] - 2
        for options, keep in [
                (["--function", "l*"], lambda c: c.name in ("left", "leaf")),
                (["-f", "left", "-f", "wander.c:work"], lambda c: c.name in ("left", "work")),
                (["--file", "*.h"], lambda c: c.name in ("leaf", "pause_briefly")),
                (["--hide", "visit"], lambda c: c.name != "visit"),
                (["--under", "right"], lambda c: "right" in c.path),
                (["--under", "right", "--depth", "2"],
                 lambda c: "right" in c.path and len(c.path) - c.path.index("right") <= 2),
                (["--thread", "al*"], lambda c: c.tid == threads["alpha"]["tid"]),
                (["-t", str(threads["beta"]["tid"])], lambda c: c.tid == threads["beta"]["tid"]),
                (["--process", str(threads["child"]["pid"])],
                 lambda c: c.pid == threads["child"]["pid"]),
                (["--depth", "3"], lambda c: len(c.path) <= 3),
                (["--from", f"{begin}ns", "--to", f"{end}ns"], lambda c: begin <= c.start < end),
                (["--min-duration", f"{least}ns"], lambda c: c.duration >= least)]:
            with self.subTest(options):
                expected, in_tree = self.count(keep), defaultdict(int)
                self.assertEqual(self.calls(*options), expected)
                for node in self.json("tree", *options)["nodes"]:
                    in_tree[node["name"]] += node["calls"]
                self.assertEqual(+Counter(in_tree), expected)
                events = self.json("replay", *options)["events"]
                self.assertEqual(Counter(event["function"] for event in events
                                         if event["event"] == "enter" and not event["mark"]),
                                 expected)
                name, calls = expected.most_common(1)[0]
                self.sh([FTRACE, "check", f"{name} == {calls}", *options])

    def test_hidden_time_goes_to_callers_and_picked_rows_keep_their_figures(self):
        everything = self.json("report")
        for options in ["--hide", "visit"], ["--depth", "2"], ["--min-duration", "2us"]:
            self.assertClose(self.json("report", *options)["total_ns"], everything["total_ns"])
        self.assertEqual(self.rows("--function", "right"), {"right": self.rows()["right"]})

    def test_a_selector_that_matches_nothing_is_an_error_with_near_matches(self):
        for options, words in [(["-f", "pause_breifly"], "Closest: pause_briefly"),
                               (["--hide", "vist"], "Closest: visit"),
                               (["--under", "Rig*t_"], "Closest: right"),
                               (["--file", "wandr.c"], "Closest: wander.c"),
                               (["--thread", "alfa"], "Closest: alpha"),
                               (["--process", "1"], "Closest: "),
                               (["--frames", "guest"], "no guest frames"),
                               (["--from", "1h"], "past the end"),
                               (["--from", "2ns", "--to", "1ns"], "window is empty"),
                               (["--min-duration", "1h"], "no call in the trace matches"),
                               (["-f", "never_called"], "no call in the trace matches")]:
            for view in "report", "graph", "tree", "replay":
                result = self.sh([FTRACE, view, *options], status=2)
                self.assertIn(words, result.stderr)
                self.assertEqual(result.stdout, "")

    def test_several_files_merge_by_name_and_place(self):
        first = self.calls()
        self.record("./prog", "7", output="other.ftrace")
        self.record("./prog", "7", output="counts.ftrace", options=["--mode", "count"])
        other = self.calls(trace="other.ftrace")
        self.assertEqual(self.calls("other.ftrace"), first + other)
        self.assertEqual(self.calls("counts.ftrace"), first + other)
        self.assertEqual(len(self.json("report", "other.ftrace")["functions"]), len(first))
        events = self.json("replay", "other.ftrace", "--depth", "1")["events"]
        self.assertEqual(len({event["pid"] for event in events}), 4)

    def test_work_split_between_cores_gives_the_same_answers(self):
        self.record("./prog", "6000")
        for view in "report", "report --by thread", "graph", "tree", "slowest trace.ftrace visit":
            command = f"ftrace {view} --format json"
            self.assertEqual(self.sh(command).stdout, self.sh(f"taskset -c 0 {command}").stdout)
