"""Deep stacks, whose blocks are chained."""

from support import ROOT, Case


class Depth(Case):
    def setUp(self):
        super().setUp()
        self.build(ROOT / "tests" / "trace" / "deep.c", "-pthread")

    def test_the_file_does_not_repeat_a_deep_stack(self):
        """An event takes 3 bytes before it is compressed, and its symbol then next to none."""
        self.record("./prog", 400000, 2000000)
        self.assertEqual(self.calls(), {"main": 1, "descend": 1, "down": 400000, "leaf": 2000000})
        self.assertLess((self.dir / "trace.ftrace").stat().st_size, 1.1 * 2800000)

    def test_windows_add_up_and_a_ring_keeps_the_whole_stack(self):
        self.record("./prog", 20000, 2000000)
        thread = self.json("info")["threads"][1]
        middle = f"{(thread['start_ns'] + thread['end_ns']) // 2}ns"
        self.assertEqual(self.calls("--to", middle) + self.calls("--from", middle), self.calls())
        self.assertGreater(self.rows("--from", middle)["descend"]["inclusive_ns"], 0)

        self.record("./prog", 20000, 2000000, options=["--ring", "256K"])
        self.assertLess(self.calls()["leaf"], 2000000)
        nodes = self.json("tree")["nodes"]
        self.assertEqual([node["depth"] for node in nodes if node["name"] == "leaf"], [20001])
