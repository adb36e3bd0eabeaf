"""Stacks that the program switches itself. tests/cases/assembly_fibers has the plain case."""

from pathlib import Path

from support import ROOT, SAMPLED, Case

SWITCH = ROOT / "tests" / "cases" / "assembly_fibers"


class Stacks(Case):
    def check(self, expected):
        for options in (), SAMPLED:
            self.record("./prog", options=options)
            edges = self.edges()
            self.assertEqual({edge: edges[edge] for edge in expected}, expected)
            self.assertNotIn("did not match", self.sh("ftrace info").stdout)

    def test_boost_context(self):
        self.build(self.write("main.cpp", """
            #include <boost/context/fiber.hpp>
            using boost::context::fiber;
            extern "C" {
            void left_leaf() {}
            void right_leaf() {}
            void between() {}
            void undo() {}
            struct Guard { ~Guard() { undo(); } };
            void left(fiber &back) {
                for (int i = 0; i < 10; i++) { left_leaf(); back = std::move(back).resume(); }
            }
            void right(fiber &back) {
                Guard guard;
                for (;;) { right_leaf(); back = std::move(back).resume(); }
            }
            }
            int main() {
                {
                    fiber a{[](fiber &&back) { left(back); return std::move(back); }};
                    fiber b{[](fiber &&back) { right(back); return std::move(back); }};
                    while (a) { a = std::move(a).resume(); b = std::move(b).resume(); between(); }
                }
                between();
            }"""), "-lboost_context", cc="g++")
        self.check({"left>left_leaf": 10, "right>right_leaf": 11, "main>between": 12,
                    "right>Guard::~Guard()": 1})

    def test_fibers_move_between_threads(self):
        self.build(Path(__file__).parent / "programs" / "moving_fibers.c", SWITCH / "switch.c")
        self.check({"even>even_leaf": 600, "odd>odd_leaf": 400, "even>pause_fiber": 600,
                    "odd>pause_fiber": 400, "begin>even": 3, "begin>odd": 2})

    def test_a_suspended_fiber_takes_no_time_and_a_doubtful_frame_is_marked(self):
        source = self.write("main.c", """
            #include <unistd.h>
            #include "switch.h"
            static _Alignas(16) char stack[1 << 17];
            static void *home, *away;
            __attribute__((noinline)) static void large(void) { volatile char at[SIZE]; *at = 0; }
            static void waits(void) { large(); switch_stacks(&away, home); }
            static void begin(void) { for (;;) waits(); }
            static void naps(void) { usleep(100000); }
            int main(void) {
                switch_stacks(&home, prepare_stack(stack, sizeof stack, begin));
                naps();
                switch_stacks(&home, away);
            }""")
        for size, is_marked in (8000, False), (30000, True):
            self.build(source, SWITCH / "switch.c", f"-I{SWITCH}", f"-DSIZE={size}")
            self.record("./prog")
            self.assertEqual(self.edges(), {"begin>waits": 2, "waits>large": 2, "main>naps": 1})
            self.assertEqual("first of a new one" in self.sh("ftrace info").stdout, is_marked)
        rows = self.rows("--raw")
        self.assertLessEqual(rows["waits"]["inclusive_ns"] + rows["naps"]["inclusive_ns"],
                             self.json("info")["duration_ns"])

    def test_a_fiber_may_go_deep_and_be_left_there(self):
        self.build(self.write("main.c", """
            #include "switch.h"
            static _Alignas(16) char stacks[2][1 << 19];
            static void *places[3];
            static int now = 2;
            static void pass(void) {
                int self = now;
                switch_stacks(&places[self], places[now = (now + 1) % 3]);
            }
            static void dive(int depth) {
                volatile char frame[300];
                *frame = 0;
                depth ? dive(depth - 1) : pass();
            }
            static void first(void) { for (;;) { dive(1000); pass(); } }
            static void second(void) { for (;;) dive(500); }
            int main(void) {
                places[0] = prepare_stack(stacks[0], sizeof *stacks, first);
                places[1] = prepare_stack(stacks[1], sizeof *stacks, second);
                for (int i = 0; i < 4; i++)
                    pass();
            }"""), SWITCH / "switch.c", f"-I{SWITCH}")
        self.check({"first>dive": 2, "first>pass": 2, "second>dive": 4, "dive>dive": 4000,
                    "dive>pass": 6, "main>pass": 4})

    def test_large_frames_on_a_threads_own_stack_are_no_switch(self):
        self.build(self.write("main.c", """
            #include <pthread.h>
            static void leaf(void) {}
            static void large(int depth) {
                volatile char buffer[1 << 20];
                *buffer = 0;
                depth ? large(depth - 1) : leaf();
            }
            static void *worker(void *unused) { large(2); return unused; }
            int main(void) {
                pthread_t thread;
                worker(0);
                return pthread_create(&thread, 0, worker, 0) || pthread_join(thread, 0);
            }"""))
        self.check({"worker>large": 2, "large>large": 4, "large>leaf": 2})
