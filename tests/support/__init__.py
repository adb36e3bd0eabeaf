"""What every test needs: the built product, a scratch folder, and ways to build and record."""

import functools
import json
import os
import shlex
import shutil
import subprocess
import tempfile
import time
import unittest
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("FTRACE_BUILD", ROOT / "build")).resolve()
FTRACE = BUILD / "bin" / "ftrace"
PLUGIN = BUILD / "lib" / "ftrace" / "ftrace.so"
WORKLOADS = ROOT / "tests" / "workloads"
for compiler in "CC", "CXX":  # they change what `ftrace flags` prints
    os.environ.pop(compiler, None)
os.environ["FTRACE_CACHE"] = ""  # the user's is left alone, and every run does all its work

# FTRACE_FULL=1 widens the tests from CI's share to every supported compiler and option.
FULL = os.environ.get("FTRACE_FULL") == "1"
COMPILERS = [("gcc", "g++"), ("clang-19", "clang++-19")]
# Options for `ftrace record`, each of which runs a different stub.
SAMPLED = ("--clock", "sampled")
RECORDINGS = ((), SAMPLED, ("--mode", "count"))


def run(command, cwd=None, status=0, env=None, timeout=300, **options):
    """Runs a list or a shell line with ftrace on PATH. Any other exit status fails the test."""
    environment = {**os.environ, "PATH": f"{FTRACE.parent}:{os.environ['PATH']}", **(env or {})}
    shell = isinstance(command, str)
    if "input" not in options:
        options.setdefault("stdin", subprocess.DEVNULL)
    result = subprocess.run(command if shell else [str(word) for word in command], shell=shell,
                            cwd=cwd, env=environment, capture_output=True, text=True,
                            errors="replace", timeout=timeout, **options)
    if status is not None and result.returncode != status:
        raise AssertionError(f"{command} exited {result.returncode}, expected {status}\n"
                             f"{result.stdout[-2000:]}{result.stderr[-4000:]}")
    return result


def wait_for(condition, describe=lambda: "", every=0.05):
    """The condition's first true value."""
    deadline = time.monotonic() + 120
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise AssertionError(f"waited in vain\n{describe()}")
        time.sleep(every)
    return value


def skip_unless_may_attach():
    scope = Path("/proc/sys/kernel/yama/ptrace_scope")
    if os.geteuid() and scope.exists() and int(scope.read_text()):
        raise unittest.SkipTest("Yama forbids attaching; run the tests as root")


def on_one_core():
    """For `preexec_fn`."""
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})


def micromamba():
    """The client for conda-forge. Debian 12 has none, so outside CI its tests are skipped."""
    if not shutil.which("micromamba") and not os.environ.get("CI"):
        raise unittest.SkipTest("install micromamba to run this test")
    return "micromamba"


@functools.cache
def _flags(*options):
    return run([FTRACE, "flags", *options]).stdout


def flags(*options):
    return shlex.split(_flags(*options))


class Case(unittest.TestCase):
    """A test with its own scratch folder, `self.dir`, in which every command runs."""

    def setUp(self):
        scratch = tempfile.TemporaryDirectory(prefix="ftrace-test-")
        self.addCleanup(scratch.cleanup)
        self.dir = Path(scratch.name).resolve()

    def sh(self, command, **options):
        return run(command, cwd=self.dir, **options)

    def write(self, name, text):
        path = self.dir / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    def build(self, *arguments, cc="gcc", output="prog", api=False):
        """Compiles with the plugin, at -O2 unless told. `api` adds ftrace.h and the runtime."""
        extra = flags("--cflags") + flags("--libs") if api else []
        self.sh([cc, "-O2", f"-fplugin={PLUGIN}", *arguments, "-o", output, *extra])
        return self.dir / output

    def record(self, *command, options=(), output="trace.ftrace", **run_options):
        return self.sh([FTRACE, "record", "-o", output, *options, "--", *command], **run_options)

    def json(self, command, *arguments, trace="trace.ftrace"):
        result = self.sh([FTRACE, command, trace, *arguments, "--format", "json"])
        return json.loads(result.stdout)

    def rows(self, *arguments, **options):
        """The report's rows by function name."""
        return {row["name"]: row for row in self.json("report", *arguments, **options)["functions"]}

    def calls(self, *arguments, **options):
        counts = Counter()
        for row in self.json("report", *arguments, **options)["functions"]:
            counts[row["name"]] += row["calls"] or 0
        return +counts

    def edges(self, *arguments, **options):
        """Call counts by "caller>callee"."""
        counts = Counter()
        for row in self.json("graph", *arguments, **options)["edges"]:
            counts[f"{row['caller']}>{row['callee']}"] += row["calls"] or 0
        return +counts
