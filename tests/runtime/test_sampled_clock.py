"""With the sampled clock, calls go on a tape, apart from everything else that a thread logs."""

import os
import signal

from record import LiveCase
from runtime import PROGRAMS
from support import COMPILERS, SAMPLED, Case, on_one_core


class Tapes(Case):
    """On one core the clock seldom moves, so even a single-stepped stub uses the tape."""

    def test_a_handler_that_never_returns_to_a_stub_loses_nothing(self):
        self.build(PROGRAMS / "interrupted_stub.c")
        output = self.record("./prog", "jump", options=SAMPLED, preexec_fn=on_one_core).stdout
        self.assertEqual(self.edges()["main>steady"], int(output))
        self.assertTrue(self.json("report")["complete"])

    def test_a_child_forked_inside_a_stub_leaves_its_parent_s_events_alone(self):
        self.build(PROGRAMS / "interrupted_stub.c")
        output = self.record("./prog", "fork", options=SAMPLED, preexec_fn=on_one_core).stdout
        self.assertEqual(self.edges()["main>steady"], int(output))
        self.assertTrue(self.json("report")["complete"])

    def test_an_unseen_catcher_closes_the_frames_below_it_and_no_others(self):
        self.write("catcher.cpp", """
            extern "C" void fail(void) { throw 1; }
            extern "C" void guard(void (*body)(void)) { try { body(); } catch (int) {} }""")
        self.write("main.c", """
            void fail(void), guard(void (*)(void));
            static volatile int sink;
            static void leaf(void) { sink++; }
            static inline __attribute__((always_inline)) void inlined(int calls) {
                for (int i = 0; i < calls; i++) leaf();
                fail();
            }
            static void brief(void) { inlined(1); }
            static void outlasts_a_tape(void) { inlined(40000); }
            static void after(void) { sink++; }
            static inline __attribute__((always_inline)) void both(void) {
                guard(brief); after(); guard(outlasts_a_tape); after();
            }
            static __attribute__((noinline)) void attempt(void) { both(); }
            int main(void) { for (int i = 0; i < 20; i++) attempt(); }""")
        self.sh("g++ -O2 -c catcher.cpp")
        for cc, _ in COMPILERS:
            with self.subTest(cc):
                self.build("main.c", "catcher.o", "-lstdc++", cc=cc)
                self.record("./prog", options=SAMPLED, preexec_fn=on_one_core)
                self.assertEqual(self.edges(), {
                    "main>attempt": 20, "attempt>both": 20, "both>after": 40, "both>brief": 20,
                    "both>outlasts_a_tape": 20, "brief>inlined": 20,
                    "outlasts_a_tape>inlined": 20, "inlined>leaf": 20 * 40001})

    def test_an_unseen_catcher_inlined_in_a_frame_leaves_it_open(self):
        self.write("main.cpp", """
            static volatile int sink;
            static void leaf() { sink = 1; }
            static __attribute__((noinline)) void fail() { throw 1; }
            static inline __attribute__((always_inline)) void catcher() {
                try { fail(); } catch (int) {}
            }
            static __attribute__((noinline)) void outer() { catcher(); leaf(); }
            int main() { for (int i = 0; i < 100; i++) { leaf(); leaf(); outer(); } }""")
        self.build("main.cpp", cc="g++")
        self.record("./prog", options=[*SAMPLED, "--exclude", "catcher"], preexec_fn=on_one_core)
        self.assertEqual(self.edges()["outer()>leaf()"], 100)

    def test_threads_past_the_supply_of_tapes_are_still_exact(self):
        self.write("main.c", """
            #include <pthread.h>
            enum { THREADS = 150 };
            static pthread_barrier_t barrier;
            static __thread volatile int sink;
            static void leaf(void) { sink++; }
            static void *worker(void *unused) {
                pthread_barrier_wait(&barrier);
                for (int i = 0; i < 20000; i++) leaf();
                return unused;
            }
            int main(void) {
                pthread_t threads[THREADS];
                pthread_attr_t small;
                pthread_attr_init(&small);
                pthread_attr_setstacksize(&small, 1 << 16);
                pthread_barrier_init(&barrier, 0, THREADS);
                for (int i = 0; i < THREADS; i++)
                    if (pthread_create(&threads[i], &small, worker, 0)) return 1;
                for (int i = 0; i < THREADS; i++) pthread_join(threads[i], 0);
            }""")
        self.build("main.c", "-pthread")
        # The pool is an eighth of this: 1,280 chunks, with room for 32 first tapes or fewer.
        self.sh("ulimit -v 655360; ftrace record --clock sampled ./prog")
        self.assertEqual(self.edges(), {"worker>leaf": 150 * 20000})


class Live(LiveCase):
    def test_a_killed_thread_s_last_calls_reach_the_file(self):
        self.start(*SAMPLED, preexec_fn=on_one_core)
        self.order("work 100000")
        os.kill(self.program_pid(), signal.SIGKILL)
        self.finish(128 + signal.SIGKILL)
        self.assertEqual(self.calls()["leaf"], 100000)
        self.assertTrue(self.json("report")["complete"])
