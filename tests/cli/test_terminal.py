"""Manners on a terminal and in a pipe, and names that must stay text."""

import csv
import fcntl
import io
import os
import pty
import re
import signal
import struct
import subprocess
import termios
import time
import unicodedata

from cli import ParserCase
from support import FTRACE

NAMES = [b"=cmd|' /C calc'!A0", b" @SUM(1)", b"-1+1", b'a,"b";c', b"red\x1b[31m\r\nnext",
         b"bad\xff\xc0\xaf", "turn\u202eround\u009b".encode(), "\u95a2\u6570".encode() * 40,
         b"</script>\\", b"long" * 100]
VIEWS = [["report"], ["report", "--by", "thread"], ["report", "--by", "file"], ["graph"],
         ["tree", "--min-share", "0"], ["tree", "-b"], ["replay"], ["info"], ["slowest", "main"],
         ["diff", "trace.ftrace", "trace.ftrace"]]
GUESTS = """
#include <ftrace.h>
int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++)
        ftrace_enter(ftrace_define(argv[i], argv[i], i));
    ftrace_restore(0);
}
"""


def columns(line):
    return sum(1 + (unicodedata.east_asian_width(letter) == "W") for letter in line)


def read_all(terminal):
    output = b""
    try:
        while block := os.read(terminal, 65536):
            output += block
    except OSError:
        pass
    os.close(terminal)
    return output.decode().replace("\r\n", "\n")


class Terminal(ParserCase):
    def on_terminal(self, arguments, width=80, **variables):
        ours, theirs = pty.openpty()
        fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, width, 0, 0))
        with subprocess.Popen([FTRACE, *arguments], cwd=self.dir, stdout=theirs,
                              env={"TERM": "xterm", **variables}) as process:
            os.close(theirs)
            output = read_all(ours)
        self.assertEqual(process.returncode, 0)
        return output

    def record_names(self, names):
        self.build(self.write("guests.c", GUESTS), api=True)
        self.record("./prog", *map(os.fsdecode, names))

    def test_tables_fit_the_terminal(self):
        self.record_names(NAMES)
        for width in 60, 80, 132:
            for view in VIEWS:
                if view[0] not in ("info", "slowest"):  # these print the user's words whole
                    lines = self.on_terminal(view, width, NO_COLOR="1").splitlines()
                    self.assertLessEqual(max(map(columns, lines)), width, view)
        self.assertIn("long" * 100, self.ftrace("report", env={"COLUMNS": ""}).stdout)

    def test_only_a_terminal_gets_colour_and_a_limit(self):
        self.record_names([f"guest{i}" for i in range(50)])
        self.assertIn("\x1b[1m", self.on_terminal(["report"]))
        for variables in {"NO_COLOR": "1"}, {"TERM": "dumb"}:
            text = self.on_terminal(["report"], **variables)
            self.assertNotIn("\x1b", text)
            self.assertIn("Rows not shown: 21.", text)
        piped = self.ftrace("report").stdout
        self.assertEqual((piped.count("[guest]"), piped.count("\x1b")), (50, 0))

    def test_names_stay_text_in_every_format(self):
        self.record_names(NAMES)
        for view in VIEWS:
            for form in "text", "json", "csv":
                text = self.ftrace(*view, "--format", form).stdout
                self.assertIsNone(re.search("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e\ufffd]", text))
            rows = list(csv.reader(io.StringIO(text)))
            self.assertEqual({len(row) for row in rows}, {len(rows[0])}, view)
            self.assertFalse([cell for row in rows for cell in row if re.match(" *[-=+@]", cell)])
        self.assertIn(r"red\x1b[31m\r\nnext", self.ftrace("report").stdout)
        self.assertEqual(set(self.rows()) - {"main"},
                         {name.decode(errors="backslashreplace") for name in NAMES})

    def test_a_closed_pipe_is_silent_and_a_full_disk_is_not(self):
        self.record("./prog", "100000")
        for trap in "", "trap '' PIPE;":
            result = self.sh(f"{trap} ftrace replay | head -1")
            self.assertEqual((result.stdout.count("\n"), result.stderr), (1, ""))
        for view in "report", "replay":
            self.assertIn("No space left", self.sh(f"ftrace {view} >/dev/full", status=2).stderr)

    def test_long_work_draws_a_progress_bar_and_wipes_it(self):
        self.record("./prog", "700000")
        output = self.dir / "timeline.txt"
        ours, theirs = pty.openpty()
        with output.open("w") as file, subprocess.Popen([FTRACE, "replay"], cwd=self.dir,
                                                        stdout=file, stderr=theirs) as process:
            os.close(theirs)
            while not output.stat().st_size and process.poll() is None:
                time.sleep(0.005)
            process.send_signal(signal.SIGSTOP)  # so that the work is long on any machine
            time.sleep(0.5)
            process.send_signal(signal.SIGCONT)
            self.assertRegex(read_all(ours), r"^(\rReading \[[#.]+\] +\d+%)+\r +\r$")
