"""What needs a real aarch64 kernel: samples, signals to the recorder and attaching. Only with
FTRACE_FULL=1."""

from aarch64.emulation import BEYOND_QEMU, DAEMON, GCC, PATH, TARGET
from aarch64.system import Machine, OnMachine
from record import test_budget
from runtime.cases import CASES, check_case
from sampling import test_stacks
from sampling.case import PROGRAMS, SamplingCase
from support import COMPILERS, FULL, ROOT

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
                    self.assertEqual(test_stacks.EXPECTED - seen, set(), seen)

        def test_without_perf_events_sampling_is_refused(self):
            self.sh([GCC[0], PROGRAMS / "forbid.c", "-o", "forbid"])
            result = self.there("./forbid ftrace record --sample -- true", status=125)
            self.assertIn("perf_event_paranoid", result.stderr)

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
