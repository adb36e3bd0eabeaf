"""Files for ranks, and reports over them. A launcher's variables are set by hand here."""

import csv
import io
import json
import resource

from export.test_estimates import STORY
from support import BUILD, FTRACE, Case

PROGRAM = """
#include <stdlib.h>
#include <time.h>
void work(void) { for (clock_t end = clock() + 2000; clock() < end;) ; }
void lead(void) {}
int main(int count, char **words) {
    for (int i = atoi(words[1]); i--;) work();
    if (count > 2) lead();
}
"""
WORK = [2, 3, 30, 5]
FILES = [f"trace.rank{rank}.ftrace" for rank in range(4)]


def open_mpi(rank, count):
    return {"OMPI_COMM_WORLD_RANK": str(rank), "OMPI_COMM_WORLD_SIZE": str(count)}


def limit_open_files():
    resource.setrlimit(resource.RLIMIT_NOFILE, (16, 16))


class Ranks(Case):
    def setUp(self):
        super().setUp()
        self.build("-O0", self.write("prog.c", PROGRAM))

    def job(self, *options):
        for rank, work in enumerate(WORK):
            self.record("./prog", work, *["leads"] * (rank == 1), options=options,
                        env=open_mpi(rank, len(WORK)))

    def report(self, *arguments, **options):
        return self.sh([FTRACE, "report", *arguments], **options)

    def data(self, *arguments):
        return json.loads(self.report(*arguments, "--format", "json").stdout)

    def test_a_file_is_named_by_rank_when_there_are_several(self):
        slurm = {"SLURM_JOB_ID": "7", "SLURM_PROCID": "5", "SLURM_NTASKS": "8"}
        step = {**slurm, "SLURM_STEP_ID": "0", "SLURM_STEP_NUM_TASKS": "6"}
        for environment, output, name, rank in (
                (open_mpi(3, 4), "trace.ftrace", "trace.rank3.ftrace", (3, 4)),
                ({"PMI_RANK": "0", "PMI_SIZE": "2"}, "a.b", "a.b.rank0", (0, 2)),
                (step, "trace.ftrace", "trace.rank5.ftrace", (5, 6)),
                ({**step, **open_mpi(10, 12)}, "trace.ftrace", "trace.rank10.ftrace", (10, 12)),
                ({**step, **open_mpi(0, 1)}, "one", "one", (None, None)),
                ({**slurm, "SLURM_PROCID": "0"}, "batch", "batch", (None, None)),
                (open_mpi("../x", 4), "odd", "odd", (None, None)),
                (open_mpi(4, 4), "past", "past", (None, None))):
            with self.subTest(environment):
                self.assertIn(f"in {name}\n",
                              self.record("./prog", 0, output=output, env=environment).stderr)
                file, = self.json("info", trace=name)["files"]
                self.assertEqual((file.get("rank"), file.get("ranks")), rank)
        self.sh("ln -s /dev/null nowhere")
        self.record("./prog", 0, output="nowhere", env=open_mpi(1, 2))
        self.assertEqual([path.name for path in self.dir.glob("nowhere*")], ["nowhere"])

    def test_the_spread_is_that_of_each_files_own_report(self):
        self.job()
        alone = [self.rows(trace=file) for file in FILES]
        for time, prefix in ("wall", ""), ("cpu", "cpu_"):
            report = self.data(*reversed(FILES), "--time", time)
            self.assertEqual([rank["calls"] for rank in report["ranks"]], [3, 5, 31, 6])
            self.assertEqual(len(report["functions"]), 3)
            for row in report["functions"]:
                for key, own_key, rank in (
                        ("exclusive_ns", f"{prefix}exclusive_ns", "lagging_rank"),
                        ("inclusive_ns", f"{prefix}inclusive_ns", "inclusive_lagging_rank"),
                        ("calls", "calls", "most_calls_rank")):
                    values = [rows.get(row["name"], {}).get(own_key, 0) for rows in alone]
                    self.assertEqual((row[f"least_{key}"], row[f"greatest_{key}"], row[own_key]),
                                     (min(values), max(values), sum(values)))
                    self.assertAlmostEqual(row[f"mean_{key}"], sum(values) / 4, delta=0.5)
                    self.assertEqual(None if row[rank] is None else values[row[rank]],
                                     max(values) if max(values) > min(values) else None)
        self.assertEqual((report["lagging_rank"], report["lagging_function"]), (2, "work"))

    def test_text_and_csv_show_it_and_the_files_need_no_naming(self):
        self.job()
        self.record("./prog", 1, env=open_mpi(4, 5))  # of an earlier, larger job
        result = self.report("--time", "cpu")
        self.assertEqual(result.stderr, "")
        self.assertRegex(result.stdout, r"Rank 2 of 4 lags: .* in work, against a mean of ")
        self.assertRegex(result.stdout, r"Least excl +Mean +Greatest +Rank +Function")
        rows = csv.DictReader(io.StringIO(self.report("--format", "csv").stdout))
        self.assertEqual({row["name"]: row["most_calls_rank"] for row in rows},
                         {"work": "2", "lead": "1", "main": ""})
        rows = csv.DictReader(io.StringIO(self.report("--by", "rank", "--format", "csv").stdout))
        self.assertEqual([(row["rank"], row["path"]) for row in rows],
                         list(zip("0123", FILES)))

    def test_counts_alone_have_a_spread(self):
        self.job("--mode", "count")
        self.assertIn("Rank 2 of 4 lags: 30 calls of work, against a mean of 10.",
                      self.report().stdout)

    def test_part_of_a_job_or_a_mix_of_two_gives_a_warning(self):
        self.job()
        self.record("./prog", 1, env=open_mpi(4, 5))
        self.assertIn("3 of the job's 4 ranks. The first that has no file is 1",
                      self.report(FILES[0], *FILES[2:]).stderr)
        for other in FILES[1], "trace.rank4.ftrace":
            self.assertIn(f"{other} are from different jobs", self.report(*FILES, other).stderr)
        self.write(FILES[1], (self.dir / FILES[1]).read_bytes()[:-10])
        self.assertIn(f"{FILES[1]} is incomplete", self.report().stderr)
        self.assertFalse(self.data()["complete"])

    def test_files_read_in_turn_add_up_as_those_opened_together_do(self):
        self.job()
        self.sh([BUILD / "tests/trace/write_story", "story", STORY])
        third = self.json("info", *FILES[1:], trace=FILES[0])["files"][2]
        pid = self.json("info", trace=FILES[1])["processes"][0]["pid"]
        for arguments in ([], ["-f", "lead"], ["--hide", "work"], ["--process", pid],
                          ["--from", f"{third['start_ns']}ns", "--to", f"{third['end_ns']}ns"]):
            self.assert_same_sums(*FILES, *arguments)
        self.assert_same_sums("story", "story")
        self.assertIn("Closest: work", self.report("-f", "wrok", status=2).stderr)

    def assert_same_sums(self, *arguments):
        in_turn, together = self.data(*arguments), self.data(*arguments, "--by", "module")
        self.assertEqual(len(in_turn["functions"]), len(together["functions"]))
        for ours, theirs in zip(in_turn["functions"], together["functions"]):
            self.assertEqual({key: ours[key] for key in theirs}, theirs)
        self.assertEqual(in_turn["total_ns"], together["total_ns"])

    def test_1000_files_with_no_rank_go_by_their_order(self):
        self.record("./prog", 1, output="short")
        self.record("./prog", 20, output="long")
        files = ["short"] * 700 + ["long"] + ["short"] * 299
        self.assertNotIn("lagging_rank", self.data(*files))
        result = self.report(*files, "--by", "rank", "--time", "cpu", "--format", "json",
                             preexec_fn=limit_open_files)
        report = json.loads(result.stdout)
        self.assertEqual((report["lagging_rank"], report["calls"]), (700, 999 * 2 + 21))
