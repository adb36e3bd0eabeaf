import re

from cli import ParserCase
from support import FTRACE, ROOT


class Usage(ParserCase):
    def test_every_command_has_help_that_fits_and_every_option_is_in_the_manual(self):
        commands = re.findall(r"^  (\w+)  +[A-Z]", self.ftrace("--help").stdout, re.M)
        self.assertLessEqual({"flags", "record", "report", "graph", "tree", "replay", "slowest",
                              "check", "diff", "info"}, set(commands))
        manual = "".join(page.read_text() for page in (ROOT / "docs").glob("*.md"))
        for command in commands:
            text = self.ftrace(command, "--help").stdout
            self.assertTrue(text.startswith(f"Usage: ftrace {command} "))
            self.assertEqual(text, self.ftrace("help", command).stdout)
            self.assertLessEqual(max(map(len, text.splitlines())), 80, command)
            for option in re.findall(r"^  (?:-\w,|   ) (--[\w-]+)", text, re.M):
                self.assertTrue(option in manual, f"{command} {option} is not in docs/")
        self.assertRegex(self.ftrace("--version").stdout, r"^ftrace \d+\.\d+\.\d+\n$")

    def test_bad_usage_gets_one_line_with_the_cause(self):
        self.write("notes.txt", "not a trace at all\n" * 10)
        for arguments, words in [
                (["reprot"], "Closest: report"),
                (["report", "--limt", "3"], "Did you mean --limit?"),
                (["report", "-z"], "no option -z"),
                (["report", "--limit"], "needs a value"),
                (["report", "--limit", "-1"], "a whole number, not '-1'"),
                (["report", "--limit", "99999999999999999999"], "a whole number"),
                (["report", "--raw=no"], "takes no value"),
                (["report", "--format", "xml"], "text|json|csv, not 'xml'"),
                (["report", "--from", "5"], "such as 1.5ms"),
                (["report", "--to", "1e30s"], "such as 1.5ms"),
                (["report", "absent.ftrace"], "absent.ftrace"),
                (["info", "notes.txt"], "notes.txt"),
                (["slowest"], "name a function"),
                (["slowest", "trace.ftrace", "prase"], "Closest: parse"),
                (["diff", "trace.ftrace"], "two traces"),
                (["flags", "--static"], "goes with --libs"),
                (["flags", "--target", "pdp11"], "Cross targets")]:
            self.assertEqual(self.assertRefused(arguments, words).count("\n"), 1, arguments)

    def test_record_fails_with_125_and_leaves_the_programs_options_alone(self):
        for arguments, words in [([], "name the program"),
                                 (["--ring", "lots", "./prog"], "such as 64M"),
                                 (["--ring", "0", "./prog"], "hold nothing"),
                                 (["--mode", "count", "--ring", "1M", "./prog"], "cannot go")]:
            self.assertRefused(["record", *arguments], words, status=125)
        self.assertEqual(self.ftrace("record", "echo", "-o", "--help").stdout, "-o --help\n")
        self.assertRegex(self.ftrace("record", "-oout", "--mode=trace", "./prog", "1000").stderr,
                         r"^ftrace: 3,004 calls in [\d.]+ \w+, [\d.]+ \w+ in out\n$")

    def test_running_out_of_memory_is_a_failure_of_the_command(self):
        if "libasan" in self.sh(["ldd", FTRACE]).stdout:
            self.skipTest("AddressSanitizer cannot start under a limit on memory")
        self.record("./prog", "100000")
        for command, status in ("record -o other ./prog", 125), ("export -o a.folded", 2):
            results = [self.sh(f"ulimit -d {size}; ftrace {command}", status=None)
                       for size in range(200, 4000, 50)]
            if command.startswith("export"):  # 127 is the loader's
                self.assertLessEqual({result.returncode for result in results}, {0, 2, 127})
            self.assertEqual({result.returncode for result in results
                              if "ftrace: out of memory" in result.stderr}, {status})
        self.assertEqual(list(self.dir.glob("a.folded.*")), [])

    def test_a_count_trace_has_a_report_and_other_views_say_why_not(self):
        self.record("./prog", options=["--mode", "count"])
        self.assertEqual(self.calls(), {"main": 1, "parse": 3, "grow": 6})
        self.assertIsNone(self.rows()["parse"]["inclusive_ns"])
        self.assertRegex(self.ftrace("report").stdout, r"Share +Calls +Function.*\n60.0% +6  grow")
        self.assertRegex(self.ftrace("info").stdout, r"Mode +count")
        for arguments in (["graph"], ["tree"], ["replay"], ["slowest", "parse"],
                          ["report", "--depth", "1"], ["report", "--sort", "max"]):
            self.assertRefused(arguments, "--mode count")

    def test_info_shows_the_stack_at_death_and_what_is_missing(self):
        self.record("./prog", "1", "it's fatal", status=134)
        text = self.ftrace("info").stdout
        self.assertIn("./prog 1 'it'\\''s fatal'", text)
        self.assertRegex(text, r"killed by signal 6(?s:.*)innermost first:\n  main  parser.c:\d")
        self.assertEqual(self.json("info")["stacks_at_end"][0]["stack"], ["main"])
        self.assertRegex(self.ftrace("replay").stdout, r"} main  \(unfinished\)")

        cut = self.cut_trace()
        result = self.ftrace("info", cut)
        self.assertRegex(result.stdout, r"Problem +\w(?s:.*)Complete +no")
        for view in "report", "graph", "tree":
            self.assertFalse(self.json(view, trace=cut)["complete"])
            self.assertIn("is incomplete", self.ftrace(view, cut).stderr)

    def test_replay_nests_calls(self):
        lines = self.ftrace("replay", "--depth", "2").stdout.split("\n\n")[1].splitlines()[1:]
        self.assertEqual([line[36:] for line in lines], ["main {", *["  parse"] * 3, "} main"])
