"""A large VM: Debian's source of CPython, built with the plugin through its own build system, runs
a share of its own tests as it does with no recorder. Only with FTRACE_FULL=1."""

import shutil
from xml.etree import ElementTree

from support import BUILD, FTRACE, FULL, PLUGIN, debian, run

from .common import GuestCase

FOLDER = BUILD / "vms" / "cpython"
PYTHON = FOLDER / "source" / "python"
# Those that most depend on how the process runs, and those that look at frames and hooks.
TESTS = """test_audit test_call test_context test_coroutines test_exceptions test_faulthandler
    test_fork1 test_frame test_gc test_generators test_mmap test_posix test_resource test_select
    test_sys test_sys_setprofile test_thread test_threading test_threadsignals test_wait4
    test_weakref""".split()


def build():
    done = FOLDER / "done"
    built = done.stat().st_mtime if done.exists() else 0
    if all(plugin.stat().st_mtime < built for plugin in PLUGIN.parent.glob("ftrace-gcc*.so")):
        return
    shutil.rmtree(FOLDER, ignore_errors=True)
    shutil.copytree(debian.source("python3.11"), PYTHON.parent)
    run("./configure -q --without-ensurepip OPT=-DNDEBUG CFLAGS=\"-Og $(ftrace flags)\" && "
        "make -s -j$(nproc)", cwd=PYTHON.parent, timeout=3000)
    done.touch()


if FULL:
    class Cpython(GuestCase):
        @classmethod
        def setUpClass(cls):
            build()

        def verdicts(self, *recorder):
            """Each test's name, and its failures, errors and reasons to be skipped."""
            results = self.dir / f"results-{len(recorder)}.xml"
            self.sh([*recorder, PYTHON, "-m", "test", "--junit-xml", results, *TESTS], status=None,
                    timeout=1500)
            return {case.get("name"): [(part.tag, part.get("message")) for part in case
                                       if not part.tag.startswith("system-")]
                    for case in ElementTree.parse(results).iter("testcase")}

        def test_its_own_tests_end_as_they_do_unrecorded(self):
            plain = self.verdicts()
            self.assertGreater(sum(not verdict for verdict in plain.values()), 900)
            recorded = self.verdicts(FTRACE, "record", "--budget", "10%", "--")
            self.maxDiff = None
            self.assertEqual({name: (plain.get(name), recorded.get(name))
                              for name in plain | recorded
                              if plain.get(name) != recorded.get(name)}, {})
            self.assertGreater(self.calls()["_PyEval_EvalFrameDefault"], 100000)

        def test_the_vms_functions_appear_beneath_the_scripts(self):
            self.record(PYTHON, "-S", "-c", "def f(): sorted([2, 1])\nfor _ in range(100): f()",
                        options=["--guest", "python"])
            self.assertEqual(self.calls("--under", "f")["builtin_sorted"], 100)
            self.assertEqual(self.callers("sorted"), {"f": 100})
            self.assertTrue(self.complete())
