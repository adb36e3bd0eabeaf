"""Past a limit comes a refusal that names it, and the program runs on."""

import unittest

from support import FULL, Case


@unittest.skipUnless(FULL, "each takes a gigabyte")
class Limits(Case):
    def check_refusal(self, source, limit, **options):
        self.build(self.write("main.c", source), "-pthread", **options)
        result = self.record("./prog", status=125)
        self.assertEqual(result.stdout, "finished\n")
        self.assertIn(limit, result.stderr)
        self.assertFalse(self.json("info")["complete"])

    def test_too_many_threads(self):
        self.check_refusal("""
            #include <pthread.h>
            #include <stdio.h>
            enum { THREADS = 16400 };
            static pthread_barrier_t barrier;
            static void *worker(void *unused) { pthread_barrier_wait(&barrier); return unused; }
            int main(void) {
                pthread_attr_t small;
                pthread_attr_init(&small);
                pthread_attr_setstacksize(&small, 1 << 16);
                pthread_barrier_init(&barrier, 0, THREADS + 1);
                for (int i = 0; i < THREADS; i++)
                    if (pthread_create(&(pthread_t){0}, &small, worker, 0))
                        return 1;
                pthread_barrier_wait(&barrier);
                puts("finished");
            }""", "16,384")
        self.assertEqual(self.calls()["worker"], 16383)

    def test_too_many_functions(self):
        self.check_refusal("""
            #include <ftrace.h>
            #include <stdio.h>
            int main(void) {
                for (int line = 1; ftrace_define("f", "", line); line++)
                    continue;
                puts("finished");
            }""", "4,194,303", api=True)
