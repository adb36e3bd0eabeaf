"""What the commands make of values of every type, in a trace whose times are known."""

import csv
import io

from export.fixtures import node, trace_processor
from support import FTRACE, Case
from support.raw import RawTrace
from values.traces import (BOOL, DOUBLE, FLOAT, HOSTILE, POINTER, SIGNED, UNSIGNED, ValuedTrace,
                           bits_of, requests)


class Readers(Case):
    def setUp(self):
        super().setUp()
        self.write("trace.ftrace", requests())

    def refusal(self, *arguments):
        return self.sh([FTRACE, *arguments], status=2).stderr

    def test_each_type_reads_as_in_the_source(self):
        trace = ValuedTrace()
        cases = [(SIGNED, -2**63, -2**63, "-9223372036854775808"),
                 (UNSIGNED, 2**64 - 1, 2**64 - 1, "18446744073709551615"),
                 (BOOL, 1, True, "true"), (FLOAT, bits_of(0.1, "f"), 0.1, "0.1"),
                 (DOUBLE, bits_of(0.1 + 0.2), 0.1 + 0.2, "0.30000000000000004"),
                 (DOUBLE, bits_of(float("-inf")), "-inf", "-inf"),
                 (POINTER, 0x7f00_0000_1000, "0x7f0000001000", "0x7f0000001000"),
                 (POINTER, 0, None, "NULL"), (POINTER, "", "", '""'),
                 (POINTER, "a\0b", "a\\x00b", '"a\\x00b"'), (POINTER, "x" * 1024, "x" * 1024, None)]
        trace.call_with("f", 1000, {trace.key(f"v{i}", case[0]): case[1]
                                    for i, case in enumerate(cases)})
        self.write("trace.ftrace", trace.bytes())
        self.assertEqual(list(self.json("replay")["events"][0]["args"].items()),
                         [(f"v{i}", case[2]) for i, case in enumerate(cases)])
        text = self.sh("ftrace replay").stdout
        for i, case in enumerate(cases[:-1]):
            self.assertIn(f"v{i}={case[3]}, ", text)
            self.assertEqual(self.calls("--where", f"v{i} == {case[3]}"), {"f": 1})
        self.assertIn("no call", self.refusal("report", "--where", "v1 == 18446744073709551614"))
        narrow = self.sh("ftrace replay", env={"COLUMNS": "80"}).stdout
        self.assertEqual(max(map(len, narrow.splitlines())), 80)

    def test_a_value_goes_only_to_a_frame_of_its_function(self):
        trace = ValuedTrace()
        trace.call("f", 1000)
        key = trace.key("n", of="f")
        trace.value(key, 1)
        trace.call_with("g", 1000, {key: 2})
        trace.call_with("f", 1000, {key: 3})
        self.write("trace.ftrace", trace.bytes())
        self.assertEqual([event["args"] for event in self.json("replay")["events"][::2]],
                         [{}, {}, {"n": 3}])

    def test_nonsense_is_damage_and_keeps_what_came_before(self):
        for name, spoil in {
            "unknown key": lambda trace: trace.value(77, 1),
            "a function for a key": lambda trace: trace.value(1, 1),
            "a key for a function": lambda trace: trace.words.append(trace.key("k") << 2 | 1),
            "a text past the limit": lambda trace: trace.value(trace.key("k"), "x" * 1025),
            "unknown type": lambda trace: trace.key("k", 99),
            "half a key": lambda trace: trace.blob(10, b"1234567"),
        }.items():
            with self.subTest(name):
                trace = ValuedTrace()
                trace.call("f", 1000)
                spoil(trace)
                self.write("trace.ftrace", trace.bytes())
                report = self.json("report")
                self.assertEqual((report["complete"], report["calls"]), (False, 1))

    def test_where_takes_a_name_from_the_call_or_its_nearest_caller(self):
        for conditions, expected in [
            (["size > 4096"], {"handle": 2, "execute": 4, "log": 2}),
            (["size<=16"], {"allocate": 3}),
            (["request == b"], {"handle": 1, "execute": 3, "allocate": 1, "log": 1}),
            (["request = 'b' && op != DIV"], {"execute": 2}),
            (["op == PLUS"], {"execute": 3}),
            (["op >= MUL and op < 9 or size == 16"], {"execute": 3, "allocate": 3}),
            (["op == ADD || op == MUL", "size > 0x1000"], {"execute": 2}),
            (["result < -2"], {"execute": 2}),
            (["op"], {"execute": 7}),
            (["request ~ '*script*'", "op !~ A*"], {"execute": 1}),
        ]:
            with self.subTest(conditions):
                self.assertEqual(self.calls(*(f"--where={text}" for text in conditions)), expected)
        row = self.rows("--where", "request == a && size > 16")["handle"]
        self.assertEqual((row["inclusive_ns"], row["exclusive_ns"]), (402_000, 1000))

    def test_where_works_with_other_selectors_and_in_other_commands(self):
        where = "--where", "request == b"
        events = self.json("replay", *where, "-f", "execute")["events"]
        self.assertEqual([(event["args"]["op"], event["result"]) for event in events[1::2]],
                         [("DIV", -3), ("ADD", -1), (9, -9)])
        self.assertEqual(self.calls(*where, "--hide", "handle", "--depth", "1"),
                         {"execute": 3, "allocate": 1, "log": 1})
        self.assertEqual(self.calls(*where, "--under", "execute"), {"execute": 3})
        self.assertEqual(self.calls("--where", "op == MUL", "--under", "handle"), {"execute": 2})
        self.assertEqual(self.calls(*where, "--from", "500us", "--to", "750us"), {"execute": 1})
        self.assertEqual(self.edges(*where)["handle>execute"], 3)
        self.sh([FTRACE, "check", "trace.ftrace", *where, "execute == 3"])
        self.sh([FTRACE, "check", "trace.ftrace", *where, "execute == 8"], status=1)

    def test_a_bad_condition_names_its_fault(self):
        for condition, words in [("sise > 1", "'sise'.*size"), ("size >", "needs a value"),
                                 ("size 3", "before '3'"), ("", "needs a name"),
                                 ("request == 'a", "closing quote"), ("op == ADDD", "ADDD.*ADD"),
                                 ("size > big", "size is a number"), ("size > 99999", "no call"),
                                 (" || ".join(["op"] * 61), "up to 60")]:
            with self.subTest(condition):
                self.assertRegex(self.refusal("report", "--where", condition), f"(?s){words}")
        self.assertIn("op", self.refusal("report", "--by", "arg:opp"))
        self.assertIn("arg:NAME", self.refusal("report", "--by", "arg:"))
        plain = RawTrace()
        plain.call("f", 1000)
        self.write("trace.ftrace", plain.bytes())
        self.assertIn("ftrace_annotate", self.refusal("report", "--where", "size > 1"))
        self.assertNotIn("args", self.json("replay")["events"][0])

    def test_report_splits_a_function_by_a_value(self):
        rows = self.json("report", "--by", "arg:op")["functions"]
        self.assertEqual([(row["name"], row["args"], row["calls"], row["inclusive_ns"])
                          for row in rows],
                         [("execute", {"op": 9}, 1, 900_000),
                          ("execute", {"op": "MUL"}, 2, 400_000),
                          ("execute", {"op": "ADD"}, 3, 300_000),
                          ("execute", {"op": "DIV"}, 1, 300_000), ("execute", {}, 1, 50_000)])
        self.assertRegex(self.sh("ftrace report --by arg:op").stdout,
                         r"op +Function(?s:.*)MUL +exe")
        table = self.sh("ftrace report --by arg:request --format csv").stdout
        self.assertEqual([row["value"] for row in csv.DictReader(io.StringIO(table))],
                         ["'" + HOSTILE.replace("\n", "\\n").replace("\033", "\\x1b"), "a", "b"])

    def test_merged_files_keep_their_own_values(self):
        other = ValuedTrace()
        other.call_with("execute", 1000, {other.key("op"): 77})
        self.write("other.ftrace", other.bytes())
        self.assertEqual(self.calls("other.ftrace", "--where", "op > 3"), {"execute": 2})

    def test_slowest_shows_the_values_of_the_call_and_its_callers(self):
        call = self.json("slowest", "execute")["calls"][0]
        self.assertEqual((call["args"], call["result"], call["callers"]),
                         ({"op": 9}, -9,
                          [{"function": "handle", "args": {"size": 5000, "request": "b"}}]))
        self.assertIn('Values: op=9\nResult: -9\nUnder handle: size=5000, request="b"\n',
                      self.sh("ftrace slowest execute").stdout)

    def test_perfetto_reads_values_and_counters_in_both_exports(self):
        for format_name, prefix, counter, hostile in (
                ("perfetto", "debug", "queue", '=1+1</script>"\\n\\x1b[31m'),
                ("chrome", "args", "queue value", HOSTILE)):
            with self.subTest(format_name):
                self.sh([FTRACE, "export", "--format", format_name, "-o", "out", "--from", "150us"])
                texts = [f"""select json_group_array(text) from (select extract_arg(arg_set_id,
                             '{prefix}.{name}') as text from slice order by ts)
                             where text not null"""
                         for name in ("request", "result")]
                self.assertEqual(node(
                    "export/query_perfetto.js", trace_processor(), self.dir / "out", *texts,
                    """select json_group_array(json_array(t.name, p.name, ts, value)) from counter c
                       join process_counter_track t on track_id = t.id
                       join process p using (upid)""",
                    "select json_group_array(name) from stats where value and severity = 'error'"),
                    [["a", "b", hostile], ["-1", "-2", "-3", "-1", "-9", "-2"],
                     [[counter, "app", 150_000, 15.5], [counter, "app", 402_000, 628],
                      [counter, "app", 1_704_000, 1126]], []])
