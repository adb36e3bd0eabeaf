"""A traced program sees and keeps what an untraced one does."""

import os
import re

from runtime import PROGRAMS
from support import BUILD, FTRACE, RECORDINGS, WORKLOADS, Case, flags

FIB_20 = {"main": 1, "fib": 21891}


class Transparency(Case):
    def test_every_register_survives_every_path(self):
        for sites in ("", "-fplugin-arg-ftrace-sites=branch"):
            self.build(PROGRAMS / "registers.c", "-pthread", *sites.split())
            for options in RECORDINGS:
                with self.subTest(sites=sites, options=options):
                    self.record("./prog", options=options)
                    self.assertEqual(self.calls()["site"], 50000)

    def test_errno_signals_threads_and_descriptors_are_unchanged(self):
        self.build(PROGRAMS / "surroundings.c")
        start = "trap '' HUP; exec 7</dev/null; exec"
        plain = self.sh(f"{start} ./prog").stdout
        self.assertIn("SigIgn", plain)
        self.assertEqual(self.sh(f"{start} ftrace record ./prog").stdout, plain)

    def test_gdb_unwinds_from_every_instruction_of_a_hook(self):
        self.write("main.c", """
            #include <unistd.h>
            static __attribute__((noinline)) void inner(void) { usleep(1000); }
            static __attribute__((noinline)) void outer(void) { inner(); getpgrp(); }
            int main(void) { outer(); getppid(); outer(); return 0; }""")
        self.build("main.c")
        # Stepping takes so long that the hook goes on to its slow path.
        self.write("script", "set breakpoint pending on\nbreak getppid\nrun\n"
                   "break hook_cycles_enter\ncontinue\ndelete\n" + "backtrace\nstepi\n" * 40 +
                   "break log_word\ncontinue\nbacktrace\n")
        output = self.record("gdb", "-batch", "-x", "script", "./prog", status=None).stdout
        traces = output.split("#0 ")[1:]
        self.assertEqual(len(traces), 41, output)
        for trace in traces:
            self.assertRegex(trace, r"(?s) outer \(\).* main \(\)")
            self.assertNotIn("??", trace)

    def test_a_breakpoint_on_a_site_that_follows_another_is_hit(self):
        self.write("main.c", """
            static volatile int sink;
            static inline __attribute__((always_inline)) void inner(void) { sink = 1; }
            __attribute__((noinline)) void outer(void) { inner(); }
            int main(void) { for (int i = 0; i < 2; i++) outer(); }""")
        self.build("main.c", "-fcf-protection=none")
        # An entry's breakpoint covers only a prefix. An exit's covers what would be changed.
        for offset, recordings, status in (9, RECORDINGS, 0), (33, RECORDINGS[:2], 125):
            self.write("script", f"break *outer + {offset}\nrun\ncontinue\ncontinue\n")
            for options in recordings:
                result = self.record("gdb", "-batch", "-x", "script", "./prog", options=options,
                                     status=status)
                self.assertEqual(result.stdout.count("Breakpoint 1, "), 2, options)
                self.assertEqual("breakpoint covered a site" in result.stderr, status != 0)
                self.assertEqual(self.calls(), {"main": 1, "outer": 2, "inner": 2})

    def test_a_setuid_program_ignores_the_environment(self):
        if os.geteuid() != 0:
            self.skipTest("making a setuid program takes root")
        self.write("main.c", "#include <ftrace.h>\n#include <sys/auxv.h>\n"
                   "int main(void) { ftrace_start(); return getauxval(AT_SECURE); }")
        self.build("main.c", "-static", *flags("--cflags"), *flags("--libs", "--static"))
        self.sh("FTRACE_OUTPUT=plain.ftrace ./prog && chmod 777 . && chown nobody prog && "
                "chmod u+s prog")
        self.sh("FTRACE_OUTPUT=secret.ftrace ./prog", status=1)
        self.assertEqual([path.name for path in self.dir.glob("*.ftrace")], ["plain.ftrace"])
        self.assertIn("no traced calls", self.record("./prog", status=1).stderr)

    def test_shared_memory_is_private_and_gone_afterwards(self):
        def segments(table, pid):
            return [row.split() for row in table.splitlines() if row.split()[4] == pid]

        output = self.record("sh", "-c", "echo $PPID; cat /proc/sysvipc/shm").stdout
        pid, table = output.split("\n", 1)
        self.assertEqual([row[2][-3:] for row in segments(table, pid)], ["600", "600"])
        self.assertEqual(segments(self.sh("cat /proc/sysvipc/shm").stdout, pid), [])

    def test_code_that_cannot_be_made_writable_is_still_traced(self):
        self.sh(["gcc", PROGRAMS / "deny_write_execute.c", "-o", "deny"])
        self.build(WORKLOADS / "fib.c")
        self.record("./deny", "./prog", "20")
        self.assertEqual(self.calls(), FIB_20)

        refused = self.record("./deny", "strict", "./prog", "20", status=125)
        self.assertEqual(refused.stdout, "6765\n")
        self.assertIn("sites=branch", refused.stderr)
        self.assertFalse(self.json("report")["complete"])
        self.build(WORKLOADS / "fib.c", "-fplugin-arg-ftrace-sites=branch")
        self.record("./deny", "strict", "./prog", "20")
        self.assertEqual(self.calls(), FIB_20)

    def test_without_a_steady_cycle_counter_the_monotonic_clock_is_used(self):
        self.build(WORKLOADS / "fib.c")
        result = self.record("./prog", "20", env={"FTRACE_CLOCK": "monotonic"})
        self.assertIn("monotonic clock", result.stderr)
        self.assertEqual(self.calls(), FIB_20)
        self.assertIn("monotonic", self.sh([FTRACE, "info", "trace.ftrace"]).stdout)

    def test_the_runtime_needs_only_libc(self):
        dynamic = self.sh(["readelf", "-d", BUILD / "lib" / "ftrace" / "libftrace.so"]).stdout
        needed = set(re.findall(r"NEEDED.*\[(.*)\]", dynamic))
        self.assertEqual({name for name in needed if not name.startswith("ld-")}, {"libc.so.6"})

    def test_a_library_loaded_over_and_over_uses_up_nothing(self):
        self.build(PROGRAMS / "library.c", "-shared", "-fPIC", output="library.so")
        self.write("main.c", r"""
            #include <dlfcn.h>
            #include <stdio.h>
            static long pages(void) {
                long size = 0;
                FILE *file = fopen("/proc/self/statm", "r");
                return fscanf(file, "%ld", &size) + fclose(file) + size;
            }
            int main(void) {
                long before = 0;
                for (int i = 0; i < 500; i++) {
                    void *library = dlopen("./library.so", RTLD_NOW);
                    ((int (*)(int))dlsym(library, "library_work"))(2);
                    dlclose(library);
                    before = i == 10 ? pages() : before;
                }
                return pages() != before;
            }""")
        self.build("main.c")
        self.record("./prog")
        self.assertEqual(self.calls()["helper"], 1000)
