"""What needs a real aarch64 kernel: samples, signals to the recorder and attaching. Only with
FTRACE_FULL=1."""

import json

from aarch64.emulation import BEYOND_QEMU, DAEMON, GCC, PATH, TARGET
from aarch64.system import Machine, OnMachine
from record import test_budget
from runtime.cases import CASES, check_case
from sampling import test_stacks
from sampling.case import PROGRAMS, SamplingCase
from support import COMPILERS, FULL, ROOT
from top import total

OBEDIENT = ROOT / "tests" / "record" / "programs" / "obedient.c"


def setUpModule():
    OnMachine.machine = Machine()


def tearDownModule():
    OnMachine.machine.stop()


if FULL:
    class System(OnMachine, SamplingCase):
        def test_the_cases_that_user_mode_cannot_run(self):
            for case in CASES:
                if case.name in {DAEMON, *BEYOND_QEMU}:
                    with self.subTest(case.name):
                        check_case(self, case, *GCC, target=TARGET, env={"PATH": PATH},
                                   modes=("trace", "count", "trace --budget 5%"),
                                   execute=self.machine.run)

        def test_a_budget_keeps_every_count(self):
            self.write("library.c", "volatile int n; void in_library(void) { n++; }")
            self.build("library.c", "-shared", "-fPIC", output="library.so")
            for _, cxx in COMPILERS:
                self.build(test_budget.SOURCE, "-pthread", "-rdynamic", cc=cxx, api=True)
                for scene in test_budget.SCENES:
                    with self.subTest(cc=cxx, scene=scene):
                        result = self.record("./prog", scene, options=test_budget.BUDGET)
                        tiny = self.rows()["tiny"]
                        self.assertEqual((tiny["calls"], tiny["timing"]),
                                         (int(result.stdout), "estimated"))

        def test_samples_have_whole_stacks(self):
            """An emulated timer misses most of its ticks on a busy host, so times say nothing."""
            for cc, options in ("g++", ["-g"]), ("g++", ["-mbranch-protection=standard"]), \
                               ("clang++-19", []):
                with self.subTest(cc=cc, options=options):
                    self.build(test_stacks.SOURCE, *options, cc=cc)
                    self.sample("./prog")
                    seen = set(map(test_stacks.outline, test_stacks.Stacks.samples(self)))
                    # The kernel's copy may end inside a signal's frame, which is large here.
                    if "| handle burn spin" in seen:
                        seen.add("~ main ~ handle burn spin")
                    self.assertEqual(test_stacks.EXPECTED - seen, set(), seen)

        def test_without_perf_events_sampling_is_refused(self):
            self.sh([GCC[0], PROGRAMS / "forbid.c", "-o", "forbid"])
            result = self.there("./forbid ftrace record --sample -- true", status=125)
            self.assertIn("perf_event_paranoid", result.stderr)

        def test_attaching_samples_and_says_so(self):
            self.build(OBEDIENT)
            self.write("orders", "work 0\nwork 99999999999\n")
            result = self.there("""mkfifo out; ./prog <orders >out & read ready <out
                ftrace record -p $! --duration 2s; status=$?; rm out; kill $! && exit $status""")
            self.assertIn("is sampled, since", result.stderr)
            self.assertIn("main", self.rows())

        def test_top_and_a_trigger_see_the_calls(self):
            self.build(OBEDIENT)
            self.write("orders", "work 1\nwork 300000\n")
            top = self.there("ftrace top --format json -- sh -c './prog <orders >&2'").stdout
            self.assertEqual(total(map(json.loads, top.splitlines()), "calls")["leaf"], 300001)
            self.there("ftrace record --ring 4M --trigger 'work > 1ms' -- ./prog <orders")
            self.assertGreater(self.calls(trace="trace.1.ftrace")["leaf"], 0)

        def test_a_signal_toggles_recording(self):
            self.build(OBEDIENT)
            self.there("""
                mkfifo in out err
                ftrace record --paused -- ./prog <in >out 2>err &
                exec 4>in 5<out 6<err
                order() { echo "$1" >&4; read answer <&5; }
                toggle() { kill -USR2 $!; until read line <&6; echo $line | grep "$1"; do :; done; }
                order "work 7"; toggle "is on"; order "work 100"; toggle "is paused"; order "work 7"
                exec 4>&-; rm in out err; wait $!""")
            self.assertEqual(self.calls(), {"work": 1, "leaf": 100})
