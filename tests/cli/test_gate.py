"""check and diff as gates in CI: no false pass, no false failure, and reports that servers read."""

import os
import re
from xml.etree import ElementTree

from cli import PARSER, ParserCase
from cli.test_terminal import GUESTS, NAMES

CALLS = ["--max-calls-increase", "0"]


class NoFalsePass(ParserCase):
    def test_a_run_that_could_not_show_a_fault_is_refused(self):
        self.sh("gcc parser.c -o plain")
        self.record("./plain", output="plain.ftrace", status=None)
        self.record("./prog", options=["--paused"], output="paused.ftrace", status=None)
        for trace, words in ("plain.ftrace", "$(ftrace flags)"), ("paused.ftrace", "never started"):
            self.assertRefused(["check", trace, "unused == 0"], words)
            for threshold in "calls", "total-calls", "time":
                self.assertRefused(["diff", "trace.ftrace", trace, f"--max-{threshold}-increase=9"],
                                   words)
            self.assertRefused(["diff", trace, "trace.ftrace", *CALLS, "--allow-new"], words)
            self.ftrace("diff", "trace.ftrace", trace)
        self.record("./prog", options=["--exclude", "grow"], output="less.ftrace")
        self.assertRefused(["diff", "trace.ftrace", "less.ftrace", *CALLS, "-f", "grow"],
                           "no selected function")

    def test_a_run_that_stopped_early_is_refused_or_warned_of(self):
        self.record("./prog", "1", "abort", output="crash.ftrace", status=134)
        self.record("sh", "-c", "./prog 1; exit 3", output="failed.ftrace", status=3)
        for trace, words in ("crash.ftrace", "signal 6"), ("failed.ftrace", "exit status 3"):
            self.assertRefused(["diff", "trace.ftrace", trace, *CALLS], words)
            self.assertRefused(["check", trace, "grow <= 6", "--require-success"], words)
        self.assertRefused(["diff", "crash.ftrace", "crash.ftrace", *CALLS], "signal 6")
        self.ftrace("diff", "failed.ftrace", "failed.ftrace", *CALLS)
        self.assertRefused(["diff", "failed.ftrace", "failed.ftrace", "--require-success"],
                           "failed")
        self.assertIn("warning: the run in crash.ftrace was killed by signal 6",
                      self.ftrace("check", "crash.ftrace", "grow <= 6").stderr)
        self.assertEqual(self.ftrace("check", "grow <= 6", "--require-success").stderr, "")

    def test_a_failure_names_the_callers(self):
        self.assertIn("but it was 6. Callers: parse (6).",
                      self.ftrace("check", "grow == 1", status=1).stdout)


class NoFalseFailure(ParserCase):
    def test_a_floor_a_total_and_new_functions(self):
        self.record("./prog", "3", output="more.ftrace")
        more = ["diff", "trace.ftrace", "more.ftrace"]
        self.ftrace(*more, *CALLS, "--min-calls", "10")
        self.ftrace(*more, *CALLS, "--min-calls", "9", status=1)
        self.ftrace(*more, "--max-total-calls-increase", "30%")
        self.assertIn("calls grew from 10 to 13",
                      self.ftrace(*more, "--max-total-calls-increase", "29%", status=1).stderr)
        self.ftrace(*more, "--max-total-calls-increase", "49%", "-f", "grow", status=1)

        for name, status in ("added", 0), ("unused", 1):
            self.build(self.write("parser.c", "void added(void) {}" +
                                  PARSER.replace("if (argc > 2)", f"{name}(); if (argc > 2)")))
            self.record("./prog", output="more.ftrace")
            self.ftrace(*more, *CALLS, status=1)
            self.ftrace(*more, *CALLS, "--allow-new", status=status)
            self.ftrace(*more, "--allow-new", "--max-total-calls-increase", "0", status=1)

    def record_edit(self, output, key, counts):
        """main passes a lambda for each count to repeat(), which calls it so often."""
        self.build(self.write("app.cpp", f"""
            void lookup({key}) {{}}
            void lookup(const char *) {{}}
            template <class F> void repeat(int n, F call) {{ while (n--) call(n); }}
            int main() {{
                lookup(1); lookup("a"); lookup("b");
            """ + "".join(f"repeat({count}, [](int) {{}});\n" for count in counts) + "}"), cc="g++")
        self.record("./prog", output=output)

    def test_lambdas_and_overloads_are_followed_through_edits(self):
        self.record_edit("old.ftrace", "int", [1000, 900, 800])
        self.record_edit("new.ftrace", "long", [950, 1000, 900, 800])
        rows = self.json("diff", "new.ftrace", trace="old.ftrace")["functions"]
        self.assertEqual(sorted(row["calls_change"] for row in rows if row["calls_change"]),
                         [1, 950])
        guesses = {row["old_name"]: row["name"] for row in rows if row["guessed"]}
        self.assertEqual(guesses["lookup(int)"], "lookup(long)")
        self.assertEqual(guesses["main::{lambda(int)#1}::operator()(int) const"],
                         "main::{lambda(int)#2}::operator()(int) const")
        self.assertNotIn("lookup(char const*)", guesses)
        self.assertIn("A guess: lookup(int)",
                      self.ftrace("diff", "old.ftrace", "new.ftrace", *CALLS, "--allow-new").stdout)
        self.assertNotIn("guess", self.ftrace("diff", "new.ftrace", "new.ftrace").stdout)

        path = self.write("counts.txt", "lookup(int) == 1 # why\r\nmain::{lambda#1} == 1000\r\n"
                          "main::{lambda#3}<=800\r\nmain -> lookup(int) == 7\r\n")
        self.assertIn("guessing that lookup(int) is now lookup(long)",
                      self.ftrace("check", "new.ftrace", "--update", "counts.txt").stderr)
        self.assertEqual(path.read_bytes().decode(),
                         "lookup(long) == 1 # why\r\nmain::{lambda(int)#2}::operator() == 1000\r\n"
                         "main::{lambda(int)#4}::operator()<=800\r\nmain -> lookup(long) == 1\r\n")

    def test_update_of_a_written_file_keeps_each_count_with_its_lambda(self):
        def counts():
            return re.findall(r"== (\d+)", (self.dir / "counts.txt").read_text())

        self.record_edit("trace.ftrace", "int", [1000, 5])
        self.ftrace("check", "--write", "counts.txt", "--edges")
        before = counts()
        self.record_edit("trace.ftrace", "long", [1, 1000, 5])
        self.ftrace("check", "--update", "counts.txt")
        self.assertEqual(counts(), before)
        self.record_edit("trace.ftrace", "long", [1, 1001, 6])
        self.assertNotIn("guess", self.ftrace("check", "--update", "counts.txt").stderr)
        self.record_edit("trace.ftrace", "long", [6])
        self.assertRefused(["check", "--update", "counts.txt"], "counts.txt:")


class Reports(ParserCase):
    ODD = [*map(os.fsdecode, NAMES), "a|b", "`tick``", "*b* [x](y) <i>&amp;", "back\\|", "\uffff"]

    def record_odd(self):
        self.build(self.write("guests.c", GUESTS), api=True)
        self.record("./prog", *self.ODD, output="new.ftrace")

    def junit(self, *arguments, status):
        suite, = ElementTree.fromstring(
            self.ftrace(*arguments, "--format", "junit", status=status).stdout)
        self.assertEqual([int(suite.get(key)) for key in ("tests", "failures", "errors")],
                         [len(suite.findall(path)) for path in ("*", "*/failure", "*/error")])
        return {case.get("name"): [(part.tag, part.get("message")) for part in case]
                for case in suite}

    def markdown(self, *arguments, status):
        text = self.ftrace(*arguments, "--format", "markdown", status=status).stdout
        html = self.sh(["cmark-gfm", "-e", "table", "-e", "strikethrough"], input=text).stdout
        return ElementTree.fromstring(f"<body>{html}</body>")

    def test_junit_has_passes_failures_and_refusals(self):
        self.assertEqual(self.junit("check", "parse < 4", "main == 2", status=1),
                         {"parse < 4": [],
                          "main == 2": [("failure", "expected main == 2, but it was 1.")]})
        for arguments, words in [(["check", "prase == 1"], "no function is named 'prase'"),
                                 (["diff", "trace.ftrace", "missing"], "cannot open missing")]:
            (tag, message), = self.junit(*arguments, status=2)[f"ftrace {arguments[0]}"]
            self.assertEqual((tag, words in message), ("error", True))
        self.record_odd()
        cases = self.junit("diff", "trace.ftrace", "new.ftrace", *CALLS, status=1)
        self.assertEqual(sum(map(len, cases.values())), len(self.ODD))
        self.assertEqual((cases["parse"], cases["*b* [x](y) <i>&amp;"][0][0]), ([], "failure"))

    def test_markdown_renders_names_as_text(self):
        page = self.markdown("check", "parse < 4", "grow < 2", status=1)
        self.assertEqual(["".join(cell.itertext()) for cell in page.iter("td")],
                         ["grow < 2", "6", "", "parse (6)."])
        self.assertIn("no function is named '<b>*x*'",
                      "".join(self.markdown("check", "<b>*x* == 1", status=2).itertext()))
        self.ODD = self.ODD[:-1]
        self.record_odd()
        page = self.markdown("diff", "trace.ftrace", "new.ftrace", *CALLS, status=1)
        names = ["".join(row[-1].itertext()) for row in page.find("table/tbody")]
        self.assertEqual(len(names), len(self.ODD) + 3)
        for name in self.ODD[-4:]:
            self.assertIn(f"{name} [guest] (new)", names)
