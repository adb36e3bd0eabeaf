"""What is particular to Clang. tests/plugin covers what it shares with GCC."""

import os
import re
import shutil
from pathlib import Path

from support import FULL, PLUGIN, WORKLOADS, Case

HERE = Path(__file__).parent
# Clang 22 comes from bookworm-security, which a minimal root lacks.
VERSIONS = (14, 19, 22) if shutil.which("clang-22") or os.environ.get("CI") else (14, 19)
LEVELS = ("-O0", "-O2", "-O3") if FULL else ("-O2",)
LTO = (["-flto"], ["-flto=thin"])


class BackEnd(Case):
    def trace(self, *arguments, cc="clang-19"):
        self.build("-Werror", *arguments, cc=cc)
        self.record("./prog")
        return self.calls()

    def assembly(self, *arguments, cc="clang-19"):
        return self.build("-S", *arguments, cc=cc, output="out.s").read_text()

    def test_names_places_and_counts_are_gccs(self):
        def rows(cc, level):
            self.trace(level, "-std=c++17", HERE / "members.cpp", cc=cc)
            return sorted((row["name"], row["file"], row["line"], row["calls"])
                          for row in self.json("report")["functions"])

        self.maxDiff = None
        expected = rows("g++", "-O0")
        counts = {name: calls for name, _, _, calls in expected}
        self.assertEqual([counts[name] for name in ("Empty::~Empty()", "Base::~Base()",
                                                    "Chain::Chain(int)", "Both::other()")],
                         [1, 5, 3, 1])
        for version in VERSIONS:
            for level in ("-O0", "-O2"):
                with self.subTest(version=version, level=level):
                    self.assertEqual(rows(f"clang++-{version}", level), expected)

    def test_a_coroutine_is_one_call_and_is_open_only_while_it_runs(self):
        expected = {"main>parent()": 1, "parent()>child()": 100, "parent()>step": 100,
                    "child()>step": 100, "main>thrower()": 2, "main>caught": 1, "main>after": 3}
        for version in VERSIONS:
            for level in LEVELS:
                with self.subTest(version=version, level=level):
                    self.trace(level, "-std=c++20", HERE / "coroutines.cpp",
                               cc=f"clang++-{version}")
                    edges = self.edges()
                    self.assertEqual({edge: edges[edge] for edge in expected}, expected)

    def test_builds_that_run_no_passes_at_first_are_traced(self):
        self.write("a.c", "static int f(int x) { return x; } int main(void) { return f(f(0)); }")
        for version in VERSIONS:
            for flags in (["-save-temps"], ["-save-temps", "-flto"], ["-fembed-bitcode"]):
                with self.subTest(version=version, flags=flags):
                    self.assertEqual(self.trace("a.c", *flags, cc=f"clang-{version}"),
                                     {"main": 1, "f": 2})

    def test_llvm_ir_has_sites_only_if_the_plugin_made_it(self):
        self.write("with.c", "int plain(void); int main(void) { return plain(); }")
        self.write("without.c", "int plain(void) { return 0; }")
        for stage, suffix in (("-S", "ll"), ("-c", "bc")):
            with self.subTest(suffix=suffix):
                self.build(stage, "-emit-llvm", "with.c", cc="clang-19", output=f"with.{suffix}")
                self.sh(["clang-19", stage, "-emit-llvm", "without.c"])
                self.assertEqual(self.trace(f"with.{suffix}", f"without.{suffix}"), {"main": 1})

    def test_llvm_ir_without_sites_gets_a_warning(self):
        def warnings(*arguments):
            return self.sh([cc, f"-fplugin={PLUGIN}", *arguments]).stderr.count("ftrace: warning")

        self.write("a.c", "int main(void) { return 0; }")
        self.write("arguments", "-c 'plain.ll'")
        for cc in (f"clang-{version}" for version in VERSIONS):
            with self.subTest(cc=cc):
                self.sh(f"{cc} -S -emit-llvm a.c -o plain.ll && {cc} -c -emit-llvm a.c -o plain.ir")
                self.assertEqual([warnings("-c", "plain.ll"), warnings("plain.ll"),
                                  warnings("@arguments"),
                                  warnings("-xir", "plain.ir", "-c", "-o", "out.o")], [1] * 4)
                self.assertEqual([warnings("-c", "-emit-llvm", "a.c", "-o", "made.bc"),
                                  warnings("made.bc"), warnings("-save-temps", "a.c"),
                                  warnings("-S", "-emit-llvm", "a.c", "-o", "plain.ll")], [0] * 4)

    def test_what_cannot_be_traced_stops_the_compile(self):
        self.write("a.c", "int main(void) { return 0; }")
        for cc, flags, cause in (
                ("clang-14", ["-flegacy-pass-manager"], "legacy pass manager"),
                ("clang-19", ["-Xclang", "-disable-llvm-passes"], "no pass"),
                ("clang-19", ["--target=riscv32-none-elf"], "riscv32"),
                ("clang-19", ["-x", "objective-c"], "Objective-C"),
                ("clang-19", ["-save-temps", "-fplugin-arg-ftrace-inlined=skip"], "-save-temps")):
            with self.subTest(flags=flags):
                result = self.sh([cc, f"-fplugin={PLUGIN}", *flags, "-c", "a.c"], status=1)
                self.assertRegex(result.stderr, f"error: ftrace: .*{cause}")

    def test_a_site_inlined_by_the_linker_spares_its_new_homes_locals(self):
        self.write("traced.c", "int next(int x) { return x + 1; }")
        self.write("plain.c", """
            int next(int);
            __attribute__((noinline)) int hold(int x) {
                volatile long locals[12];
                for (int i = 0; i < 12; i++) locals[i] = i;
                x = next(x);
                for (int i = 0; i < 12; i++) x += locals[i] != i;
                return x;
            }
            int main(int count, char **words) { return hold(count) != 2; }""")
        for lto in LTO:
            with self.subTest(lto=lto):
                self.sh(["clang-19", "-O2", *lto, "-c", "plain.c"])
                self.assertEqual(self.trace(*lto, "-fuse-ld=lld", "plain.o", "traced.c"),
                                 {"next": 1})

    def test_a_site_needs_no_aligned_stack(self):
        self.write("a.c", """
            static char odd(char x) { while (x) x--; return x; }
            static int word(int x) { while (x) x--; return x; }
            int main(void) { int x = 0; for (int i = 0; i < 99; i++) x += odd(0) + word(0);
                             return x; }""")
        self.assertEqual(self.trace("-O0", "a.c"), {"main": 1, "odd": 99, "word": 99})

    def test_lto_objects_link_with_ordinary_ones(self):
        self.write("shared.h", "static inline int one(void) { return 1; }")
        for name in "ab":
            self.write(f"{name}.c", f'#include "shared.h"\nint {name}(void) {{ return one(); }}')
        self.write("main.c", '#include "shared.h"\n'
                   "int a(void), b(void); int main(void) { return a() + b() + one() - 3; }")
        self.build("-c", "main.c", output="main.o")
        for lto in LTO:
            for name in ("a", "b", "main"):
                self.build(*lto, "-c", f"{name}.c", cc="clang-19", output=f"{name}.lto.o")
            for linker in ("lld", "bfd", "gold"):
                for files in (["main.o", "a.lto.o", "b.lto.o"], ["a.lto.o", "b.lto.o", "main.o"],
                              ["a.lto.o", "b.lto.o", "main.lto.o", "-Wl,--gc-sections"]):
                    with self.subTest(lto=lto, linker=linker, files=files):
                        self.assertEqual(self.trace(*lto, f"-fuse-ld={linker}", *files),
                                         {"main": 1, "a": 1, "b": 1, "one": 3})

    def test_an_empty_destructor_from_a_precompiled_header_is_counted(self):
        self.write("a.h", "struct A { ~A(); }; struct B : A { ~B() {} };")
        self.write("a.cpp", "A::~A() {} int main() { B b; }")
        for version in VERSIONS:
            for flags in ([f"-fplugin={PLUGIN}"], []):
                with self.subTest(version=version, flags=flags):
                    cc = f"clang++-{version}"
                    self.sh([cc, "-O2", *flags, "-x", "c++-header", "a.h", "-o", "a.pch"])
                    self.assertEqual(self.trace("-include-pch", "a.pch", "a.cpp", cc=cc),
                                     {"main": 1, "A::~A()": 1, "B::~B()": 1})

    def test_a_programs_own_operator_new_is_not_optimised_away(self):
        self.write("a.cpp", """
            alignas(16) static char heap[16];
            void *operator new(unsigned long) { return heap; }
            void operator delete(void *) noexcept {}
            int main() { delete new int; }""")
        self.assertEqual(self.trace("-fno-sized-deallocation", "a.cpp"),
                         {"main": 1, "operator new(unsigned long)": 1, "operator delete(void*)": 1})

    def test_each_version_of_a_function_is_the_function(self):
        self.write("a.c", """
            __attribute__((target_clones("avx2", "default"))) int f(int x) { return x; }
            int main(void) { return f(0) + f(0); }""")
        for version in VERSIONS:
            with self.subTest(version=version):
                self.assertEqual(self.trace("a.c", cc=f"clang-{version}"), {"main": 1, "f": 2})

    def test_a_loop_of_inlined_accessors_is_vectorised(self):
        for version in VERSIONS:
            with self.subTest(version=version):
                text = self.assembly("-O3", WORKLOADS / "accessor.cpp", cc=f"clang++-{version}")
                self.assertIn("mulps", text)

    def test_a_copied_loop_gives_one_result_and_exact_counts(self):
        self.write("a.c", """
            static int square(int x) { return x * x; }
            int main(int count, char **words) {
                int sum = 0;
            #pragma clang loop vectorize(enable)
                for (int i = 0; i < 1000 * count; i++) sum += square(i);
                return sum != 332833500;
            }""")
        for version in VERSIONS:
            for flags in ([], *LTO) if version == 19 else ([],):
                with self.subTest(version=version, flags=flags):
                    self.assertEqual(self.trace("a.c", *flags, cc=f"clang-{version}"),
                                     {"main": 1, "square": 1000})
                    self.sh(["./prog"])

    def test_only_what_cannot_fault_becomes_a_leaf(self):
        for body, sites in (("return p != 0;", 1), ("return *p;", 2)):
            with self.subTest(body=body):
                self.write("a.c", f"int f(int *p) {{ {body} }}")
                self.assertEqual(len(re.findall(r"\.byte\s+169", self.assembly("a.c"))), sites)

    def test_every_function_is_found_and_keeps_its_section(self):
        self.write("a.cpp", """
            template <class F> struct Guard { F f; Guard(F f) : f(f) {} ~Guard() { f(); } };
            template <class T> struct Box { int n = [] { return 1; }();
                                            friend int peek(Box box) { return box.n; } };
            template <class T> int unit = [] { volatile int one = 1; return +one; }();
            int defaulted(int x = [] { return 1; }()) { return x; }
            __attribute__((section("own"))) int placed() { return 0; }
            __attribute__((section("own"))) int placed();
            #pragma clang section text="chosen"
            int by_pragma() { return 0; }
            #pragma clang section text=""
            int main() {
                { struct Local { ~Local() {} }; }
                { struct Local { virtual ~Local() {} } local; }
                auto unused = [] {}; auto used = [](auto...) {};
                Guard guard(used);
                return peek(Box<int>()) + unit<int> + defaulted() + placed() + by_pragma() - 3;
            }""")
        for version in VERSIONS:
            with self.subTest(version=version):
                calls = self.trace("-O0", "-std=c++17", "a.cpp", cc=f"clang++-{version}")
                self.assertEqual(list(calls.values()), [1] * 12, calls)
                symbols = self.sh("objdump -t prog").stdout
                self.assertRegex(symbols, r" own\s.*placed")
                self.assertRegex(symbols, r" chosen\s.*by_pragma")
                self.assertNotIn(".ftrace.", self.assembly("-std=c++17", "a.cpp",
                                                           cc=f"clang++-{version}"))
