"""All that the page would draw, against the command line. No browser is needed."""

from support import BUILD
from view.case import MIXED, PROGRAMS, PageCase


class Flames(PageCase):
    def tree(self, focus, view, fold, time):
        """`ftrace tree` for the same choices: nanoseconds and calls by path."""
        options = ["--time", time, *(["--fold-recursion"] if fold else [])]
        if view == "up":
            options += ["--bottom-up", "--depth", "200"]
        if focus:
            options += ["--function" if view == "up" else "--under", focus]
        key = f"{'cpu_' if time == 'cpu' else ''}{'ex' if view == 'up' else 'in'}clusive_ns"
        paths, nodes = {None: ()}, {}
        for node in self.json("tree", *options)["nodes"]:
            paths[node["id"]] = (*paths[node["parent"]], node["name"])
            nodes[";".join(paths[node["id"]])] = (node[key], node["calls"])
        return nodes

    def test_every_focus_fold_direction_and_clock_agrees_with_tree_and_report(self):
        self.build("-O0", "-pthread", PROGRAMS / "tangle.c")
        self.record("./prog")
        self.write_page()
        rows, graphs = self.rows(), self.read_page("flames")
        self.assertEqual(len(graphs), (len(rows) + 1) * 8)
        for graph in graphs:
            frames = graph.pop("frames")
            with self.subTest(**graph):
                expected = self.tree(**graph)
                if graph["view"] == "up" and not graph["focus"]:  # which lists what has own time
                    expected = {path: figures for path, figures in expected.items()
                                if expected[path.split(";")[0]][0]}
                self.assertEqual(
                    {path: (frame["ns"], int(frame.get("Outermost", frame["Calls"])))
                     for path, frame in frames.items()}, expected)
                if graph["focus"]:
                    root, row = frames[graph["focus"]], rows[graph["focus"]]
                    self.assertEqual(int(root["Calls"]), row["calls"])
                    prefix = "cpu_" if graph["time"] == "cpu" else ""
                    self.assert_time(root["Self"], row[f"{prefix}exclusive_ns"])

    def test_counted_functions_have_exact_counts_whole_stacks_and_the_same_marks(self):
        self.sh([BUILD / "tests/trace/write_story", "trace.ftrace", MIXED])
        self.write_page()
        rows = self.rows()
        for graph in self.read_page("flames"):
            frames = graph.pop("frames")
            with self.subTest(**graph):
                if graph["focus"]:
                    root, row = frames[graph["focus"]], rows[graph["focus"]]
                    self.assertEqual(root["Calls"], str(row["calls"] or "–"))
                    self.assertEqual(root["Self"].startswith("≈"), row["timing"] == "estimated")
                elif graph["view"] == "down":
                    self.assertEqual({path: frame["ns"] for path, frame in frames.items()},
                                     {path: ns for path, (ns, _) in self.tree(**graph).items()})
                    self.assertEqual([path for path in frames if not frames[path]["estimated"]],
                                     ["A"])
                    self.assertRegex(frames["A;B;D"]["Calls"], r"^≈\d+$")


class Timeline(PageCase):
    def test_calls_are_whole_and_numbered_however_the_blocks_were_shared_out(self):
        self.record_program("shapes", "long", "3000000", level="-O2")
        self.write_page()
        spans, rows = self.read_page("spans"), self.rows()
        self.assertEqual([(span["name"], span["flags"], span["wall"]) for span in spans
                          if span["depth"] == 0], [("main", [], rows["main"]["inclusive_ns"])])
        for depth, name in ((1, "step"), (2, "tick")):
            lane = [span for span in spans if span["depth"] == depth]
            self.assertEqual(sum(span["wall"] for span in lane), rows[name]["inclusive_ns"])
            self.assertTrue(all(a["end"] <= b["start"] for a, b in zip(lane, lane[1:])))
            self.assertEqual(sum(span["calls"] for span in lane), 1500000)
            single = {span["ordinal"]: span for span in lane if not span["flags"]}
            for slow in self.json("slowest", name, "-n", "5")["calls"]:
                self.assertEqual([single[slow["ordinal"]][key] for key in ("start", "wall")],
                                 [slow["start_ns"], slow["duration_ns"]])

    def test_a_selection_that_leaves_calls_out_gives_no_ordinals(self):
        self.record_program("shop")
        for selectors, is_numbered in ((["--hide", "fib"], True), (["--under", "serve"], False),
                                       (self.late_window(), False)):
            self.write_page(*selectors)
            self.assertEqual(any(span["ordinal"] for span in self.read_page("spans")), is_numbered)
