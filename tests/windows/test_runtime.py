"""What is particular to tracing on Windows."""

import re

from support import FULL
from windows import wine

PROGRAMS = wine.PROGRAMS
COMPILERS = [cc for cc, _ in wine.COMPILERS]
LEAF = "static volatile int n; static void leaf(void) { n++; }\n"
MAIN = LEAF + "int main(void) { leaf(); leaf(); return 0; }\n"


def setUpModule():
    wine.start()


class Loading(wine.WineCase):
    def test_a_program_runs_without_the_runtime_and_says_so_only_if_asked_to_record(self):
        self.compile(self.write("main.c", MAIN))
        absent = {"WINEPATH": ""}
        self.assertEqual(self.wine("prog.exe", output=None, env=absent).stderr, "")
        self.assertIn("ftrace.dll cannot be loaded", self.wine("prog.exe", env=absent).stderr)
        self.assertFalse((self.dir / "trace.ftrace").exists())

    def test_the_output_may_have_any_name_and_is_replaced(self):
        self.compile(self.write("main.c", MAIN))
        for _ in range(2):
            self.wine("prog.exe", 'a "b" \\', "\u6f22", output="tr\u00e4ce \u6f22.ftrace")
        self.assertEqual(self.calls(trace="tr\u00e4ce \u6f22.ftrace"), {"main": 1, "leaf": 2})
        self.assertIn("'a \"b\" \\' ", self.sh("ftrace info tr*.ftrace").stdout)
        self.assertIn("cannot write", self.wine("prog.exe", output="absent/trace").stderr)

    def test_children_share_the_file_and_a_running_thread_does_not_stop_the_exit(self):
        self.compile(PROGRAMS / "family.c")
        self.wine("prog.exe")
        calls = self.calls()
        self.assertEqual((calls["main"], calls["in_child"]), (3, 2))
        self.assertGreaterEqual(calls["spin"], 1000)
        self.wine("prog.exe", output="each-%p.ftrace")
        self.assertEqual(len(list(self.dir.glob("each-*.ftrace"))), 3)

    def test_a_dll_exports_only_its_own_names(self):
        self.write("lib.c", LEAF + "void entry(void) { leaf(); }\n")
        for cc in COMPILERS + [f"{wine.CLANG[0]} -fuse-ld=lld"]:
            self.compile("-shared", "lib.c", cc=cc, output="lib.dll")
            headers = self.sh([f"{wine.TRIPLE}-objdump", "-p", "lib.dll"]).stdout
            self.assertEqual(re.findall(r"^\t\[ *\d+\] (\S+)$", headers, re.M), ["entry"], cc)

    def test_a_dll_that_brings_the_runtime_late_counts_the_program_too(self):
        self.write("lib.c", "#include <ftrace.h>\nint count(void (*f)(void)) {\n"
                   'ftrace_count_begin(); f(); f(); return ftrace_calls("leaf"); }\n')
        self.write("main.c", "#include <windows.h>\n" + LEAF + "int main(void) { return\n"
                   '((int (*)(void *))GetProcAddress(LoadLibraryA("lib"), "count"))(leaf); }\n')
        self.compile("-shared", "lib.c", output="lib.dll", api=True)
        self.compile("main.c")
        self.wine("prog.exe", output=None, status=2)

    def test_a_host_with_many_thread_local_slots_is_traced(self):
        self.write("lib.c", LEAF + "unsigned long entry(void *unused) { leaf(); return 0; }\n")
        self.write("main.c", "#include <windows.h>\nint main(void) {\n"
                   "for (int i = 0; i < 100; i++) TlsAlloc();\n"
                   'void *entry = GetProcAddress(LoadLibraryA("lib"), "entry");\n'
                   "return WaitForSingleObject(CreateThread(0, 0, entry, 0, 0, 0), INFINITE); }\n")
        self.compile("-shared", "lib.c", output="lib.dll")
        self.compile("main.c", traced=False)
        self.wine("prog.exe")
        self.assertEqual(self.calls(), {"entry": 1, "leaf": 1})


class Building(wine.WineCase):
    def test_flags_of_real_builds_change_no_count(self):
        self.write("shared.h", "inline int twice(int x) { return 2 * x; }\n")
        self.write("a.cpp", '#include "shared.h"\nint a_total = 1;\n'
                   "int a(int n) { for (int i = 0; i < n; i++) a_total += twice(i); return 0; }\n")
        self.write("b.cpp", '#include "shared.h"\nint b_total = 1, a(int);\n'
                   "int main(int n, char **) { b_total += twice(n); return a(n + 9); }\n")
        gcc, clang = wine.GCC[1], wine.CLANG[1]
        trim = "-ffunction-sections -fdata-sections -Wl,--gc-sections"
        builds = [f"{gcc} -O0 -flto", f"{gcc} -O3 -g -masm=intel {trim}",
                  f"{clang} -O3 -g -masm=intel -fuse-ld=lld {trim}"]
        if FULL:
            builds += [f"{gcc} -O0 -g", f"{gcc} -O3 -flto -flto-partition=max", f"{gcc} -O2 -s",
                       f"{clang} -O3 {trim}", f"{clang} -O2 -flto=thin -fuse-ld=lld",
                       f"{clang} -O3 -flto -fuse-ld=lld"]
        for build in builds:
            with self.subTest(build=build):
                cc, options = build.split(" -O", 1)
                self.compile(*f"-O{options}".split(), "a.cpp", "b.cpp", cc=cc)
                self.wine("prog.exe")
                self.assertEqual(self.calls(), {"main": 1, "a(int)": 1, "twice(int)": 11})


class Recording(wine.WineCase):
    def test_regions_guest_frames_and_counts(self):
        for cc in COMPILERS:
            with self.subTest(cc=cc):
                self.compile(PROGRAMS / "api.c", cc=cc, api=True)
                self.assertEqual(self.wine("prog.exe", "counted", output=None).stdout, "501 0 -1\n")
                self.assertEqual(self.calls(),
                                 {"inside": 2, "run_guest": 1, "outer": 1, "inner": 2, "other": 1})
                edges = self.edges()
                self.assertEqual((edges["outer>inner"], edges["outer>other"]), (2, 0))
        failure = self.wine("prog.exe", "unused", output=None, status=3).stderr
        self.assertIn("unused: expected 501 calls, counted 0", failure)

    def test_fibers_keep_their_own_stacks(self):
        self.compile(PROGRAMS / "fibers.c")
        self.wine("prog.exe")
        self.assertEqual(self.edges(), {"main>resume": 60, "resume>tick": 60, "work>step": 60,
                                        "work>yield": 60})

    def test_sleep_is_not_cpu_time_and_a_thread_has_its_name(self):
        self.compile(PROGRAMS / "waits.c")
        self.wine("prog.exe")
        rows = self.rows()
        self.assertGreater(rows["sleeps"]["inclusive_ns"], 280e6)
        self.assertLess(rows["sleeps"]["cpu_inclusive_ns"], 100e6)
        self.assertGreater(rows["spins"]["cpu_inclusive_ns"], 200e6)
        self.assertIn("w\u00f6rker", self.sh("ftrace info trace.ftrace").stdout)

    def test_the_stack_unwinds_from_every_instruction_of_a_site(self):
        for cc in COMPILERS:
            with self.subTest(cc=cc):
                self.compile(PROGRAMS / "steps.c", cc=cc)
                steps, lost = map(int, self.wine("prog.exe").stdout.split())
                self.assertGreater(steps, 50)
                self.assertEqual(lost, 0)
