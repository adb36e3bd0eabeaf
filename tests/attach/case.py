"""Starts programs with no word of ftrace in their environment, and attaches to them."""

import contextlib
import functools
import os
import re
import signal
import subprocess
import tempfile
from pathlib import Path

from support import FTRACE, PLUGIN, Case, run, skip_unless_may_attach, wait_for

PROGRAMS = Path(__file__).parent / "programs"
BUILT = tempfile.TemporaryDirectory(prefix="ftrace-attach-")
os.chmod(BUILT.name, 0o755)
PLUGGED = "static volatile int n;\nstatic void inner(void) { n++; }\n" \
          "void plugged(long count) { while (count--) inner(); }\n"


@functools.cache
def program(name, *options, cc="gcc", traced=True):
    """Built once for all tests."""
    folder = Path(tempfile.mkdtemp(dir=BUILT.name))
    folder.chmod(0o755)
    run([cc, "-O2", "-D_GNU_SOURCE", "-pthread", *([f"-fplugin={PLUGIN}"] if traced else []),
         PROGRAMS / f"{name}.c", *options, "-o", folder / name])
    return folder / name


def wait_until(is_so, what):
    wait_for(is_so, lambda: f"it never happened that {what}", every=0.005)


def status_of(pid, field):
    return re.search(rf"^{field}:\s*(\S+)", Path(f"/proc/{pid}/status").read_text(), re.M)[1]


def has_session(pid):
    return "ftrace-session" in Path(f"/proc/{pid}/maps").read_text()


def children_of(pid):
    return [int(word) for word in Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]


def own_code(pid):
    """The program's code as it is in memory, and in its file."""
    path = os.readlink(f"/proc/{pid}/exe")
    line = re.search(rf"^(\w+)-(\w+) r-xp (\w+) .* {re.escape(path)}$",
                     Path(f"/proc/{pid}/maps").read_text(), re.M)
    start, end, offset = (int(number, 16) for number in line.groups())
    with open(f"/proc/{pid}/mem", "rb") as memory:
        return (os.pread(memory.fileno(), end - start, start),
                Path(path).read_bytes()[offset:offset + end - start])


class AttachCase(Case):
    def setUp(self):
        super().setUp()
        skip_unless_may_attach()

    def spawn(self, command, **options):
        process = subprocess.Popen([str(word) for word in command], cwd=self.dir, text=True,
                                   **options)
        self.addCleanup(process.communicate)
        self.addCleanup(process.kill)
        return process

    def start(self, *command, **options):
        """Returns once it has said "ok"."""
        process = self.spawn(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, **options)
        self.assertEqual(process.stdout.readline(), "ok\n")
        return process

    def order(self, puppet, *orders):
        """Returns what the last one printed."""
        for order in orders:
            puppet.stdin.write(f"{order}\n")
            puppet.stdin.flush()
            said = ""
            while (line := puppet.stdout.readline()) != "ok\n":
                self.assertTrue(line, f"it died at '{order}', with {puppet.poll()}")
                said += line
        return said.strip()

    def build_plugin(self):
        self.build(self.write("plugin.c", PLUGGED), "-shared", "-fPIC", output="plugin.so")

    def attach(self, pid, *options, command="record", ftrace=FTRACE, **popen):
        """Returns once the sites are on. What it has said so far is in `said`."""
        recorder = self.spawn([ftrace, command, "-p", pid, *options],
                              stderr=subprocess.PIPE, stdout=subprocess.PIPE, **popen)
        recorder.said = ""
        while "attached to" not in recorder.said:
            line = recorder.stderr.readline()
            self.assertTrue(line, recorder.said)
            recorder.said += line
        return recorder

    def finish(self, recorder, interrupts=True, status=0):
        if interrupts:
            recorder.send_signal(signal.SIGINT)
        recorder.output = recorder.stdout.read()
        recorder.said += recorder.stderr.read()
        self.assertEqual(recorder.wait(), status, recorder.said)

    @contextlib.contextmanager
    def attached(self, pid, *options, **more):
        recorder = self.attach(pid, *options, **more)
        yield recorder
        self.finish(recorder)

    def visit(self, pid, *options, status=0):
        return self.sh([FTRACE, "record", "-p", pid, "--duration", "1ms", *options], status=status)
