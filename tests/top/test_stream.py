"""`ftrace top` without a terminal: its figures, and its manners in a pipe."""

import fcntl
import json
import os
import subprocess

from support import FTRACE
from top import DIGITS, PROGRAMS, ShopCase, total

MS = 1000000


def rows_of(intervals, name):
    return [row for interval in intervals for row in interval["functions"] if row["name"] == name]


class Stream(ShopCase):
    def intervals(self, *arguments, status=3):
        result = self.sh([FTRACE, "top", "-i", "100ms", "--format", "json", *arguments],
                         status=status)
        return [json.loads(line) for line in result.stdout.splitlines()]

    def start(self, *arguments, **options):
        top = subprocess.Popen([FTRACE, "top", *arguments], cwd=self.dir, text=True,
                               **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options})
        self.addCleanup(top.__exit__, None, None, None)
        self.addCleanup(self.write, "stop", "")
        return top

    def test_intervals_add_up_to_the_exact_counts_even_when_the_ring_drops_them(self):
        intervals = self.intervals("--ring", "1K", "./shop", "100")
        self.assertEqual(total(intervals, "calls"), {
            "main": 1, "clerk": 1, "stock_take": 1, "is_open": 101, "order": 100, "price": 100,
            "deliver": 100, "add_digit": 100 * DIGITS})
        self.assertGreater(len(intervals), 2)
        self.assertEqual([each["start_ns"] for each in intervals],
                         [0] + [each["end_ns"] for each in intervals[:-1]])
        for interval in intervals:
            self.assertEqual((interval["complete"], interval["skipped"]), (True, 0))
            self.assertEqual(interval["calls"], sum(total([interval], "calls").values()))
            seconds = (interval["end_ns"] - interval["start_ns"]) / 1e9
            for row in interval["functions"]:
                if row["kind"] == "native":
                    self.assertAlmostEqual(row["calls_per_second"] * seconds, row["calls"], 2)
            if interval["cpu_total_ns"]:
                self.assertAlmostEqual(sum(total([interval], "share").values()), 1, 3)
        self.assertEqual([path.name for path in self.dir.iterdir()], ["shop"])

    def test_a_demoted_function_is_marked_and_has_no_percentiles(self):
        rows = [row for row in rows_of(self.intervals("./shop", "60"), "add_digit") if row["calls"]]
        self.assertGreater(len(rows), 1)
        self.assertEqual({(row["timing"], row["median_ns"], row["p99_ns"]) for row in rows[1:]},
                         {("estimated", None, None)})

    def test_a_call_longer_than_an_interval_has_its_whole_length_where_it_ends(self):
        intervals = self.intervals("--keep", "order", "./shop", "20")
        ended = [row for row in rows_of(intervals, "stock_take") if row["max_ns"]]
        self.assertEqual(len(ended), 1)
        self.assertGreater(ended[0]["median_ns"], 395 * MS)
        self.assertLess(ended[0]["median_ns"], intervals[-1]["end_ns"])
        for row in rows_of(intervals, "order"):
            if row["median_ns"]:
                self.assertTrue(4.9 * MS < row["median_ns"] <= row["p99_ns"] <= row["max_ns"], row)

    def test_a_thread_with_no_events_gives_each_interval_its_own_time_once(self):
        """When at last it has one, the time since the one before has been shown already."""
        self.build(PROGRAMS / "grind.c")
        result = self.sh([FTRACE, "top", "-i", "100ms", "--format", "json", "./prog", "500"])
        intervals = [json.loads(line) for line in result.stdout.splitlines()]
        calls, cpu_ns = map(int, result.stderr.split()[:2])
        self.assertEqual(total(intervals, "calls")["turn"], calls)
        self.assertGreater(len([row for row in rows_of(intervals, "turn") if row["share"]]), 2)
        self.assertLess(sum(each["cpu_total_ns"] for each in intervals), cpu_ns * 1.25)
        self.assertGreater(total(intervals, "cpu_inclusive_ns")["grind"], cpu_ns * 0.5)

    def test_rows_by_thread_and_by_process(self):
        intervals = self.intervals("--by", "thread", "./shop", "10")
        calls = total(intervals, "calls", lambda row: (row["name"], row["tid"] == row["pid"]))
        self.assertEqual((calls["order", True], calls["stock_take", False]), (10, 1))
        self.assertEqual(rows_of(intervals, "stock_take")[-1]["thread"], "clerk")
        intervals = self.intervals("--by", "process", "sh", "-c", "./shop 2 & ./shop 5; wait",
                                   status=0)
        calls = total(intervals, "calls", lambda row: (row["name"], row["process"], row["pid"]))
        self.assertEqual(sorted(n for key, n in calls.items() if key[:2] == ("order", "shop")),
                         [2, 5])

    def test_sort_filter_and_limit(self):
        for arguments, names in [(["--sort", "calls", "-n", "2"], ["add_digit", "is_open"]),
                                 (["--sort", "name", "--filter", "CLERK"], ["clerk"]),
                                 (["--sort", "name", "--filter", "[op]r??[er]"],
                                  ["order", "price"])]:
            (interval,) = self.intervals("-i", "1h", *arguments, "./shop", "3")
            self.assertEqual([row["name"] for row in interval["functions"]], names)
            self.assertEqual(interval["calls"], 3 * DIGITS + 16)

    def test_a_pipe_gets_plain_tables_and_the_commands_output_goes_aside(self):
        result = self.sh("ftrace top -i 100ms ./shop 60", status=3)
        tables = result.stdout.split("\n\n")[:-1]
        self.assertGreater(len(tables), 1)
        for table in tables:
            self.assertRegex(table, r"^At [\d.]+ s: [\d,.]+ calls/s, \d+% CPU\n"
                                    r" +Self +Total +Calls/s +Mean +Median +p99 +Max +Function")
        self.assertRegex(result.stdout, r"% +[\d,]+ +\S+( \w+)? +- +- +- +add_digit \[estimated]")
        self.assertNotIn("\033", result.stdout)
        self.assertIn("the shop is \033[31mopen\n", result.stderr)

    def test_a_closed_pipe_ends_top_and_the_command(self):
        top = self.start("-i", "50ms", "./shop")
        self.assertRegex(top.stdout.readline(), "^At ")
        top.stdout.close()
        self.assertEqual(top.wait(120), 0)
        self.assertIn("killed by SIGTERM", top.stderr.read())

    def test_a_reader_that_stalls_does_not_hold_up_the_program(self):
        """With every call timed, the program would soon wait for a recorder that waits."""
        reader, writer = os.pipe()
        os.write(writer, b"\n" * fcntl.fcntl(writer, fcntl.F_SETPIPE_SZ, 4096))
        top = self.start("-i", "50ms", "--format", "json", "--keep", "*", "./shop", "20",
                         stdout=writer)
        os.close(writer)
        with open(reader) as output:
            self.assertIn("the shop is shut\n", iter(top.stderr.readline, ""))
            intervals = [json.loads(line) for line in output if line != "\n"]
        self.assertEqual(top.wait(120), 3)
        if not any(interval["skipped"] for interval in intervals):
            self.assertEqual(total(intervals, "calls")["add_digit"], 20 * DIGITS)

    def test_bad_usage_and_a_full_disk_fail_with_the_cause(self):
        for line, words, status in [("ftrace top", "name the program", 125),
                                    ("ftrace top -i 1ms ./shop", "at least 50ms", 125),
                                    ("ftrace top --sort size ./shop", "self|total|calls", 125),
                                    ("ftrace top --format csv ./shop", "text|json", 125),
                                    ("ftrace top ./absent", "cannot run ./absent", 127),
                                    ("ftrace top -i 50ms ./shop >/dev/full", "No space", 125)]:
            self.assertIn(words, self.sh(line, status=status).stderr)
