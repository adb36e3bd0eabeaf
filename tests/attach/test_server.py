"""A real threaded server under load. FTRACE_FULL=1 only."""

from attach import memcached
from attach.case import AttachCase, own_code, status_of


class Memcached(AttachCase):
    def test_a_slow_request_is_found_in_each_of_100_attaches_and_no_request_fails(self):
        with memcached.serving(self.dir, threads=4, connections=2) as server:
            pid, sizes = server.process.pid, []
            for visit in range(100):
                options = () if visit % 2 else ("--budget", "5%", "--keep", "ask_the_disk")
                with self.attached(pid, *options):
                    self.assertEqual(server.ask(b"get slow\r\n"), b"END\r\n")
                slowest = self.json("slowest", "ask_the_disk")["calls"]
                self.assertEqual(len(slowest), 1)
                self.assertGreaterEqual(slowest[0]["duration_ns"], 29e6)
                if not options:
                    stack = " ".join(slowest[0]["stack"])
                    self.assertRegex(stack,
                                     "^worker_libevent .*process_get_command.* ask_the_disk$")
                    self.assertIn("main", self.rows())
                sizes.append(int(status_of(pid, "VmSize")))
            tally = server.tally()
            self.assertEqual(tally.failures, 0)
            self.assertGreater(tally.requests, 10000)
            self.assertEqual(*own_code(pid))
            self.assertLess(sizes[-1] - sizes[1], 1 << 20, "in KiB: a pool is twice that")
