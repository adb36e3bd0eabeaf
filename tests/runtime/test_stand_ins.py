"""The functions that the runtime stands in for do what they would have done without it."""

from pathlib import Path

from support import PLUGIN, RECORDINGS, Case, flags, on_one_core

PROGRAMS = Path(__file__).parent / "programs"

RETHROWS = """
#include <exception>
extern "C" int run() {
    try {
        try { throw 1; } catch (int) { if (std::current_exception()) throw; }
    } catch (...) { return 0; }
    return 1;
}"""

LOADS = """
#include <dlfcn.h>
int main(int argc, char **argv) {
    for (int round = 0; round < 2; round++) {
        for (int i = 1; i < argc; i++) {
            void *plugin = dlopen(argv[i], RTLD_LAZY | RTLD_LOCAL);
            if (((int (*)(void))dlsym(plugin, "run"))() || (round && dlclose(plugin)))
                return 1;
        }
    }
}"""


class StandIns(Case):
    def plugin(self, name, source, *options):
        self.sh(["g++", "-shared", "-fPIC", self.write("plugin.cpp", source), *options, "-o", name])

    def test_a_catch_leaves_dlerror_alone(self):
        self.build(self.write("main.cpp", """
            #include <dlfcn.h>
            #include <string.h>
            int main() {
                if (dlerror()) return 2;
                try { if (!dlopen("absent.so", RTLD_NOW)) throw 1; } catch (int) {}
                const char *text = dlerror();
                return !text || !strstr(text, "absent.so");
            }"""), cc="g++")
        self.record("./prog")

    def test_a_constructor_may_join_a_thread_that_catches(self):
        self.plugin("joins.so", RETHROWS + """
            #include <thread>
            static int joined = (std::thread(run).join(), 1);""")
        source = self.write("main.c", LOADS)
        for options in [], ["-Wl,--no-as-needed", "-lstdc++"]:
            self.build(source, *options)
            self.record("timeout", "60", "./prog", "./joins.so")

    def test_each_plugin_keeps_its_own_cxx_runtime_and_unwinder(self):
        self.plugin("shared.so", RETHROWS)
        self.plugin("own.so", RETHROWS, "-static-libstdc++", "-static-libgcc")
        self.plugin("old.so", RETHROWS, "-static-libstdc++", "-Wl,--hash-style=sysv")
        self.build(self.write("main.c", LOADS))
        for order in ["./shared.so", "./own.so", "./old.so"], ["./old.so", "./shared.so"]:
            self.sh(["./prog", *order])
            self.record("./prog", *order)

    def test_jumps_are_followed_however_libc_hides_the_stack_pointer(self):
        self.sh(["gcc", "-c", "-U_FORTIFY_SOURCE", self.write("guard.c", """
            #include <setjmp.h>
            static jmp_buf *handler;
            void protect(void (*run)(void)) { jmp_buf at; handler = &at; if (!setjmp(at)) run(); }
            void raise_error(void) { longjmp(*handler, 1); }""")])
        source = self.write("main.c", """
            void protect(void (*)(void)), raise_error(void);
            static void fails(void) { raise_error(); }
            static void after(void) {}
            static void tries(void) { protect(fails); after(); }
            int main(void) { for (int i = 0; i < 3; i++) tries(); }""")
        for hiding in [], ["-DSCRAMBLED"]:
            self.sh(["gcc", "-shared", *hiding, PROGRAMS / "other_jumps.S", "-o", "libother.so"])
            self.build(source, "guard.o", self.dir / "libother.so")
            self.record("./prog")
            self.assertEqual(self.edges(), {"main>tries": 3, "tries>fails": 3, "tries>after": 3})
            self.assertEqual("jmp_buf" in self.sh("ftrace info").stdout, bool(hiding))

    def test_mlockall_locks_the_programs_memory_and_not_the_recorders(self):
        source = self.write("main.c", r"""
            #include <stdio.h>
            #include <stdlib.h>
            #include <sys/mman.h>
            #include <unistd.h>
            static char ballast[1 << 20];
            int main(int argc, char **argv) {
                if ((argc > 1 && !geteuid() && setuid(65534)) || mlockall(MCL_CURRENT | MCL_FUTURE))
                    return 1;
                long kilobytes = 0;
                FILE *status = fopen("/proc/self/status", "r");
                while (fgets(ballast, 200, status))
                    sscanf(ballast, "VmLck: %ld", &kilobytes);
                printf("%ld", kilobytes);
            }""")
        for options in [], ["-static", *flags("--libs", "--static")]:
            self.build(source, *options)
            for limit, user in (8192, ""), (8192, "nobody"), (64, "nobody"):
                plain, recorded = (self.sh(f"ulimit -Sl {limit}; {recorder} ./prog {user}",
                                           status=None) for recorder in ("", "ftrace record"))
                self.assertEqual(recorded.returncode, plain.returncode, recorded.stderr)
                self.assertAlmostEqual(int(recorded.stdout or 0), int(plain.stdout or 0),
                                       delta=3000)
                self.assertEqual(bool(recorded.stdout), plain.returncode == 0)

    def test_a_vm_may_copy_handlers_that_hold_no_site(self):
        for cure in "inlined=skip", "exclude=mix":
            self.build(PROGRAMS / "copied_handlers.c", "-fno-reorder-blocks", "-fno-gcse",
                       f"-fplugin-arg-ftrace-{cure}")
            self.record("./prog")
            self.assertEqual(self.calls(), {"main": 1, "engine": 2})

    def test_a_signal_handler_unwinds_from_every_instruction_of_a_stub(self):
        self.build(PROGRAMS / "unwound_everywhere.c")
        for options in *RECORDINGS, ("--budget", "50%"):
            result = self.record("./prog", options=options, preexec_fn=on_one_core)
            in_stubs, lost = map(int, result.stdout.split())
            self.assertEqual(lost, 0, options)
            if "count" not in options:  # whose sites may count by themselves
                self.assertGreater(in_stubs, 0, options)

    def test_the_runtime_leaves_shadow_stacks_on(self):
        for library in "libftrace.so", "libftrace.a":
            self.assertIn("SHSTK", self.sh(["readelf", "-n", PLUGIN.parent / library]).stdout)

    def test_a_program_linked_with_mold_has_its_calls(self):
        source = self.write("main.c", "static void leaf(void) {} int main(void) { leaf(); }")
        for options in [], ["-fcf-protection", "-Wl,--gc-sections"]:
            self.build(source, "-fuse-ld=mold", *options)
            self.record("./prog")
            self.assertEqual(self.calls(), {"main": 1, "leaf": 1})
