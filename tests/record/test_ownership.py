"""A trace file has one owner, and an earlier trace gives way only to one that has started."""

import mmap
import subprocess

from record import LiveCase
from support import flags

TO_FILE = {"FTRACE_OUTPUT": "trace.ftrace"}


class Ownership(LiveCase):
    def setUp(self):
        super().setUp()
        self.build(self.source, "-Wl,--no-as-needed", *flags("--libs"), output="linked")

    def test_a_second_writer_is_refused_while_a_recorder_runs(self):
        self.start()
        self.assertIn("another recording", self.record("./prog", status=125).stderr)
        result = self.sh("./linked", env=TO_FILE, input="work 3\n")
        self.assertEqual(result.stdout, "3\n")
        self.assertIn("cannot write the trace", result.stderr)
        self.finish(last_order="work 5\n")
        self.assertEqual(self.calls()["leaf"], 5)
        self.assertTrue(self.json("info")["complete"])

    def test_a_recorder_is_refused_while_a_program_writes_the_file(self):
        self.record("./prog")
        with subprocess.Popen("./linked", cwd=self.dir, env=TO_FILE, text=True,
                              stdin=subprocess.PIPE, stdout=subprocess.PIPE) as program:
            print("work 5", file=program.stdin, flush=True)
            program.stdout.readline()
            self.assertIn("another recording", self.record("true", status=125).stderr)
            program.communicate("work 100000\n")
        self.assertEqual(program.returncode, 0)
        self.assertEqual(self.calls()["leaf"], 100005)

    def test_a_reader_keeps_the_trace_that_it_has_mapped_and_links_and_modes_stay(self):
        self.record("./prog", output="real")
        trace, real = self.dir / "trace.ftrace", self.dir / "real"
        trace.symlink_to("real")
        real.chmod(0o640)
        for command in "ftrace record ./prog", "FTRACE_OUTPUT=trace.ftrace ./linked":
            before = trace.read_bytes()
            with open(trace) as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as mapped:
                self.sh(command, input="work 7\n")
                self.assertEqual(mapped[:], before)
            self.assertEqual(self.calls(trace="real")["leaf"], 7)
            self.assertEqual((trace.is_symlink(), real.stat().st_mode & 0o777), (True, 0o640))
        self.assertEqual(list(self.dir.glob("*.part")), [])

    def test_a_log_is_not_erased(self):
        log = self.write("log", "earlier\n")
        self.sh("FTRACE_OUTPUT=/dev/stdout ./linked >> log", input="work 7\n")
        self.sh("ftrace record -o /dev/fd/3 ./prog 3>> log", status=125)
        self.assertEqual(log.read_text(), "earlier\n7\n")

    def test_a_program_that_cannot_start_its_file_leaves_the_old_one(self):
        self.record("./prog", input="work 5\n")
        self.assertIn("cannot write", self.sh("ulimit -f 1; ./linked", env=TO_FILE).stderr)
        self.assertEqual(self.calls()["leaf"], 5)
        self.assertEqual(list(self.dir.glob("*.part")), [])
