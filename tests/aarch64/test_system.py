"""What needs a real aarch64 kernel: samples, signals to the recorder and attaching. Only with
FTRACE_FULL=1."""

from aarch64.emulation import BEYOND_QEMU, DAEMON, GCC, PATH, TARGET
from aarch64.system import Machine, OnMachine
from record import test_budget
from runtime.cases import CASES, check_case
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

        def build_mixed(self, *options):
            self.sh([GCC[0], "-O2", "-c", PROGRAMS / "plain.c"])
            self.build(PROGRAMS / "mixed.c", "plain.o", *options)

        def test_samples_lie_beneath_their_callers(self):
            for options in ["-g"], ["-mbranch-protection=standard"]:
                with self.subTest(options):
                    self.build_mixed(*options)
                    self.sample("./prog", "family")
                    beneath = self.beneath()
                    self.assert_near(beneath["worker>plain_melon"], 100)
                    self.assert_near(beneath["delegate>plain_melon"], 200)

        def test_without_perf_events_sampling_is_refused(self):
            self.build_mixed()
            self.sh([GCC[0], PROGRAMS / "forbid.c", "-o", "forbid"])
            result = self.there("./forbid ftrace record --sample -- ./prog family", status=125)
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
