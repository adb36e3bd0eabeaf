"""Threads and processes in another pid namespace, whose ids mean nothing to the recorder."""

from support import Case, run

UNSHARE = ["unshare", "--map-root-user", "--pid", "--fork"]

SOURCE = """
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>
static void leaf(void) {}
static void *worker(void *unused) { return unused; }
int main(int argc, char **argv) {
    for (int i = 0; i < atoi(argv[1]); i++) {
        pthread_t thread;
        if (pthread_create(&thread, 0, worker, 0) || pthread_join(thread, 0))
            return 1;
        leaf();
    }
    return argc > 2 && read(0, &argc, 1);
}"""


class Namespaces(Case):
    def setUp(self):
        super().setUp()
        if run([*UNSHARE, "true"], status=None).returncode:
            self.skipTest("this user may not make a pid namespace")
        self.build(self.write("main.c", SOURCE), "-pthread")

    def record_in_a_small_pool(self, script):
        """The limit on address space leaves room for 269 threads at once."""
        self.write("script", script.replace("UNSHARE", " ".join(UNSHARE)))
        self.sh("ulimit -v 400000; ftrace record sh script")
        self.assertTrue(self.json("info")["complete"])

    def test_ended_threads_make_room_for_more(self):
        self.record_in_a_small_pool("UNSHARE ./prog 1000")
        self.assertEqual(self.calls(), {"main": 1, "worker": 1000, "leaf": 1000})

    def test_ended_processes_do_while_one_with_the_same_ids_runs_on(self):
        self.record_in_a_small_pool(
            "for i in $(seq 300); do UNSHARE ./prog 1; done | UNSHARE ./prog 100 waits")
        self.assertEqual(self.calls(), {"main": 301, "worker": 400, "leaf": 400})
        self.assertEqual(self.edges(), {"main>leaf": 400})
