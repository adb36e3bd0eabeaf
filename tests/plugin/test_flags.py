"""The plugin among the other flags of a real build."""

from . import COMPILERS, GCCS, USE, Binary, PluginCase, for_each, option

LIBRARY = """
int step(int x) { return x + 1; }
int twin(int x) { return x + 1; }
int dead(int x) { return step(x) * 3; }
"""
MAIN = """
int step(int), twin(int);
int main(void) { int n = 0; for (int i = 0; i < 5; i++) n = step(step(twin(n))); return n != 15; }
"""
COUNTS = {"main": 1, "step": 10, "twin": 5}

# Its locals would lie in the red zone, where the site of the inlined helper pushes.
RED_ZONE = """
static inline int peek(volatile int *p) { return *p; }
ATTRIBUTE int leaf(int seed)
{
    volatile int slots[16];
    int sum = 0;
    for (int i = 0; i < 16; i++) slots[i] = seed;
    for (int i = 0; i < 16; i++) sum += peek(&slots[i]);
    return sum;
}
"""
RED_ZONE_MAIN = "int leaf(int); int main(int n, char **v) { return leaf(n) != 16; }"


class Flags(PluginCase):
    def setUp(self):
        super().setUp()
        self.write("lib.c", LIBRARY)

    @for_each(COMPILERS)
    def test_counts_hold_under_common_flags(self):
        for flags in ["-Og -g -fno-asynchronous-unwind-tables", "-Os -fno-pie -no-pie",
                      "-O3 -masm=intel -fcf-protection", "-fexceptions -fno-plt -s",
                      "-std=c99 -pedantic -Wall -Wextra -Werror -Wl,--fatal-warnings"]:
            self.assertEqual(self.trace(MAIN, "lib.c", *flags.split()), COUNTS, flags)

    @for_each(GCCS)
    def test_counts_hold_under_other_instrumentation(self):
        for flags in ["-fsanitize=address,undefined", "--coverage", "-fstack-protector-all"]:
            self.assertEqual(self.trace(MAIN, "lib.c", flags), COUNTS, flags)

    @for_each(COMPILERS)
    def test_linkers_drop_dead_functions_and_fold_no_traced_ones(self):
        for linker in ["bfd", "gold -Wl,--icf=all", "lld -Wl,--icf=all"]:
            flags = f"-fuse-ld={linker} -ffunction-sections -Wl,--gc-sections".split()
            binary = self.compile(MAIN, "lib.c", *flags)
            self.assertEqual({name for name, _ in binary.sites()}, set(COUNTS), linker)
            self.assertIn("dead", binary.names())
            self.record("./prog")
            self.assertEqual(self.calls(), COUNTS, linker)

    @for_each(COMPILERS, ["-O0"])
    def test_sites_follow_the_inline_function_that_is_kept(self):
        shared = "inline int both(int x) { return x; }\n"
        self.write("h.h", shared)
        self.write("b.cpp", '#include "h.h"\nint b() { return both(0); }')
        source = '#include "h.h"\nint b(); int main() { return b() + both(0); }'
        for linker in ["bfd", "gold", "lld"]:
            binary = self.compile(source, "b.cpp", f"-fuse-ld={linker}", "-Wl,--gc-sections",
                                  name="main.cpp")
            sites = binary.sites()
            self.assertEqual(sites["both", "enter"] + sites["both", "leaf"], 1, linker)

    @for_each(GCCS)
    def test_lto_counts_once_with_or_without_the_plugin_at_the_link(self):
        self.write("main.c", MAIN)
        self.sh([self.cc, "-O2", "-flto", USE, "-c", "main.c", "lib.c"])
        for flags in [[], [USE], [USE, "-flto-partition=max", "-fno-inline"]]:
            self.sh([self.cc, "-O2", "-flto", *flags, "main.o", "lib.o", "-o", "prog"])
            self.record("./prog")
            self.assertEqual(self.calls(), COUNTS, flags)

    @for_each(GCCS)
    def test_no_site_shares_a_function_with_the_red_zone(self):
        self.write("main.c", RED_ZONE_MAIN)
        self.sh([self.cc, "-O2", "-flto", "-c", "main.c"])
        for before in ["", '__attribute__((target("sse4.2")))', '__attribute__((optimize("O1")))',
                       '__attribute__((target("arch=nehalem")))',
                       '_Pragma("GCC target(\\"avx\\")")']:
            self.write("leaf.c", RED_ZONE.replace("ATTRIBUTE", before))
            for flag in ["-mred-zone", "-flto"]:
                self.sh([self.cc, "-O2", flag, USE, "-c", "leaf.c"])
                self.sh([self.cc, "-O2", "-flto", "main.o", "leaf.o", "-o", "prog"])
                code = self.sh("objdump -d prog --disassemble=leaf").stdout
                self.assertIn("<leaf>:", code)
                self.assertNotRegex(code, r"-0x\w+\(%rsp", (before, flag))

    @for_each(COMPILERS)
    def test_library_links_with_a_version_script_and_z_defs(self):
        self.write("map", "{ global: step; twin; local: *; };")
        self.build("-shared", "-fPIC", "lib.c", "-Wl,-z,defs,--version-script=map", cc=self.cc,
                   output="libs.so")
        self.assertEqual(self.trace(MAIN, "./libs.so"), COUNTS)

    @for_each(GCCS)
    def test_precompiled_header_changes_nothing(self):
        self.write("h.h", "inline int used() { return 0; }\ninline int unused() { return 1; }\n")
        source = '#include "h.h"\nint main() { return used(); }'
        (self.dir / "h.h.gch").unlink(missing_ok=True)
        plain = self.compile(source, name="main.cpp")
        self.sh([self.cxx, "-O2", "-fchecking", USE, "-x", "c++-header", "h.h"])
        used = self.sh([self.cxx, "-O2", "-fchecking", USE, "-H", "main.cpp", "-o", "prog"])
        self.assertIn("! h.h.gch", used.stderr)
        cached = Binary(self.dir / "prog")
        self.assertEqual(cached.descriptors(), plain.descriptors())
        self.assertEqual(cached.sites(), plain.sites())

    @for_each(COMPILERS)
    def test_modes_that_make_no_code_are_undisturbed(self):
        self.write("main.c", MAIN)
        for mode in ["-E", "-M", "-fsyntax-only"]:
            self.assertEqual(self.sh([self.cc, mode, USE, option("inlined=skip"), "main.c"]).stdout,
                             self.sh([self.cc, mode, "main.c"]).stdout)

    @for_each(GCCS)
    def test_warnings_are_those_of_the_plain_compiler(self):
        self.write("w.cpp", """void g(); struct D { ~D(); };
            int missing(int x) { D d; if (x) return 1; }
            int unset(int x) { int y; return x + y; }
            void fall(int x) { switch (x) { case 1: g(); case 2: g(); } }""")
        command = [self.cxx, "-O2", "-Wall", "-Wextra", "-c", "w.cpp"]
        plain = self.sh(command).stderr
        self.assertEqual(plain.count("warning:"), 3)
        self.assertEqual(self.sh([*command, USE]).stderr, plain)

    @for_each(COMPILERS)
    def test_plain_c_needs_no_unwinder(self):
        self.sh([self.cc, "-O2", USE, "-fPIC", "-c", "lib.c"])
        self.assertNotRegex(self.sh("nm -u lib.o").stdout, "personality|Unwind")
