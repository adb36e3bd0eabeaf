"""Sites that count by themselves: exact however threads and processes are made, and harmless."""

from runtime import PROGRAMS
from support import Case

COUNT = ("--mode", "count")
OPTIONS = ("-pthread", "-D_GNU_SOURCE", "-fcf-protection=none")


class InLine(Case):
    def check(self, way, in_line):
        with self.subTest(way):
            self.assertEqual(self.record("./prog", way, options=COUNT).stdout, f"{in_line}\n")
            self.assertEqual([self.calls()[f"probe{i}"] for i in range(8)], [250000] * 8)

    def test_threads_and_children_get_counters_of_their_own(self):
        self.build(PROGRAMS / "in_line.c", *OPTIONS)
        self.check("fork", "8 8")
        # Two offsets in eight cannot be changed under a running thread.
        self.check("pthread", "8 6")
        self.check("pthread with a mask of its own", "8 6")

    def test_any_other_way_of_making_them_or_a_use_of_the_segment_ends_it(self):
        self.build(PROGRAMS / "in_line.c", *OPTIONS)
        for way in "thrd_create", "timer", "_Fork", "syscall", "segment":
            self.check(way, "8 0")

    def test_the_user_can_refuse_it(self):
        self.build(PROGRAMS / "in_line.c", *OPTIONS)
        result = self.record("./prog", "fork", options=COUNT, env={"FTRACE_IN_LINE": "0"})
        self.assertEqual(result.stdout, "0 0\n")

    def test_code_that_could_do_so_by_itself_never_has_it(self):
        self.build(PROGRAMS / "in_line.c", *OPTIONS, "-DBY_ITSELF")
        self.check("syscall", "0 0")
        if "fsgsbase" in open("/proc/cpuinfo").read():
            self.check("segment", "0 0")

    def test_no_call_is_lost_while_sites_change_under_running_threads(self):
        self.build(PROGRAMS / "shifting.c", *OPTIONS, api=True)
        rounds = int(self.record("./prog", options=COUNT).stdout)
        self.assertEqual([self.calls()[f"probe{i}"] for i in range(8)], [rounds] * 8)
