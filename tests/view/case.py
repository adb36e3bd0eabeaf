"""What the tests of the page share. A module that uses `page` calls page.start() to set up."""

import os
import re
import signal
import subprocess
import tempfile
from pathlib import Path

from export.fixtures import TracedCase, node
from support import FTRACE
from view.driver import Driver

PROGRAMS = Path(__file__).parent / "programs"
# For write_story: A calls C through B, which is only counted, like the leaf D. e is untraced.
MIXED = "+A +B =D +C 100 - - vB .D @AB @ABD +C @ABC @ABCD @ABCe - @AD @A #B9 #D99 -"
page = Driver()


def nanoseconds(text):
    value, unit = re.match(r"[~≈]?([\d.]+) (ns|µs|ms|s)", text).groups()
    return float(value) * 1000 ** ["ns", "µs", "ms", "s"].index(unit)


class PageCase(TracedCase):
    def write_page(self, *arguments, trace="trace.ftrace"):
        self.sh([FTRACE, "view", trace, "-o", "page.html", "--no-open", *arguments],
                env={"FTRACE_CACHE": ""})
        self.assertLessEqual((self.dir / "page.html").stat().st_size, 10_000_000)

    def read_page(self, *arguments):
        return node("view/read_page.js", self.dir / "page.html", *arguments)

    def write_trace(self, raw, name="trace.ftrace"):
        self.write(name, raw.bytes())

    def serve(self, *arguments):
        """Returns the address. The server must stop cleanly when the test ends."""
        scratch = tempfile.mkdtemp(dir=self.dir)
        server = subprocess.Popen([FTRACE, "view", "--serve", "--no-open", *arguments], text=True,
                                  cwd=self.dir, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL,
                                  env={"FTRACE_CACHE": self.dir / "cache", "TMPDIR": scratch})

        def stop():
            server.send_signal(signal.SIGINT)
            server.communicate(timeout=120)
            self.assertEqual((server.returncode, os.listdir(scratch)), (0, []))

        self.addCleanup(stop)
        return server.stdout.readline().strip()

    def view(self, *arguments, trace="trace.ftrace", **options):
        self.write_page(*arguments, trace=trace)
        page.open(self.dir / "page.html", options)

    def assert_table_is_the_report(self, *arguments, prefix=""):
        self.assertEqual(page.table(), {
            name: (row["calls"], row[f"{prefix}exclusive_ns"], row[f"{prefix}inclusive_ns"])
            for name, row in self.rows(*arguments).items()})

    def assert_time(self, text, ns):
        self.assertAlmostEqual(nanoseconds(text), ns, delta=ns / 190 + 1)

    def select(self, name):
        page.click(f"#rows .name:text-is('{name}')")

    def window(self):
        """The ends of the timeline's window, from the command that it shows."""
        ends = re.search(r"--from (\d+)(\w+) --to (\d+)(\w+)", page.text("#window-command"))
        return [nanoseconds(f"{ends[i]} {ends[i + 1].replace('u', 'µ')}") for i in (1, 3)]

    def follow_command(self):
        self.sh(["bash", "-c", page.text("#window-command") + " --no-open"])
        page.open(self.dir / "window.html")
