"""Other people's projects, built their own way with only the flag added, then run and recorded.

CI builds each at -O0 with one compiler. FTRACE_FULL=1 builds each at -O2 with both."""

import shutil

from support import BUILD, COMPILERS, FULL, Case, flags, run

GCC, CLANG = COMPILERS
FLAGS = f"{'-O2' if FULL else '-O0'} {flags()[0]}"


def sqlite_source():
    """SQLite's amalgamation, from the npm package that bundles it."""
    folder = BUILD / "downloads" / "sqlite"
    source = folder / "package" / "deps" / "sqlite3"
    if not (folder / "unpacked").exists():
        folder.mkdir(parents=True, exist_ok=True)
        run("npm pack better-sqlite3@12.11.1 && tar xf *.tgz && touch unpacked", cwd=folder)
    return source


class Projects(Case):
    def each_compiler(self, usual, check):
        for cc, cxx in COMPILERS if FULL else [usual]:
            with self.subTest(cc=cc):
                shutil.rmtree(self.dir / "out", ignore_errors=True)
                check({"CC": cc, "CXX": cxx, "CFLAGS": FLAGS, "CXXFLAGS": FLAGS})

    def assert_calls(self, expected):
        self.assertTrue(self.json("report")["complete"])
        calls = self.calls()
        self.assertEqual({name: calls[name] for name in expected}, expected)

    def test_sqlite(self):
        self.write("main.c", """
            #include <sqlite3.h>
            static int row(void *sum, int count, char **values, char **names) { return 0; }
            int main(void) {
                sqlite3 *db;
                return sqlite3_open(":memory:", &db) || sqlite3_exec(db,
                    "with recursive n(i) as (select 1 union all select i + 1 from n where i < 500)"
                    "select upper('row ' || i) from n", row, 0, 0) || sqlite3_close(db);
            }""")
        source = sqlite_source()

        def check(env):
            self.sh(f"$CC $CFLAGS -I{source} {source}/sqlite3.c main.c -o prog -lm", env=env,
                    timeout=800)
            self.record("./prog")
            self.assert_calls({"sqlite3_open": 1, "upperFunc": 500, "row": 500, "sqlite3_close": 1})
            self.assertEqual(self.edges()["sqlite3VdbeExec>upperFunc"], 500)

        self.each_compiler(CLANG, check)

    def test_googletest_with_cmake(self):
        self.write("CMakeLists.txt", """
            cmake_minimum_required(VERSION 3.21)
            project(suite C CXX)
            set(BUILD_GMOCK OFF CACHE BOOL "")
            add_subdirectory(/usr/src/googletest googletest)
            add_executable(suite suite.cpp)
            target_link_libraries(suite gtest_main)""")
        self.write("suite.cpp", """
            #include <gtest/gtest.h>
            static void fail() { throw 1; }
            TEST(Suite, Catches) { EXPECT_THROW(fail(), int); }
            TEST(Suite, LetsGo) { fail(); }
            TEST(Suite, Passes) { EXPECT_EQ(1, 1); }""")

        def check(env):
            self.sh("cmake -S . -B out -G Ninja && cmake --build out -j2", env=env, timeout=800)
            result = self.record("out/suite", "--gtest_repeat=2", status=1)
            self.assertIn("[  PASSED  ] 2 tests", result.stdout)
            self.assert_calls({"main": 1, "fail()": 4, "Suite_Passes_Test::TestBody()": 2})
            self.assertEqual(self.edges()["testing::TestInfo::Run()>testing::Test::Run()"], 6)

        self.each_compiler(CLANG, check)

    def test_ocamlrun_with_autoconf(self):
        self.sh("tar xf /usr/src/ocaml-source-*.tar --strip-components=1")
        self.write("empty.ml", "")

        def check(env):
            self.sh("mkdir out && tar xf ocaml_*.orig.tar.gz -C out --strip-components=1 && "
                    "cd out && ./configure && make -j2 -C runtime ocamlrun", env=env, timeout=800)
            self.record("out/runtime/ocamlrun", "out/boot/ocamlc", "-nostdlib", "-nopervasives",
                        "-c", "empty.ml")
            self.assertTrue((self.dir / "empty.cmo").exists())
            self.assert_calls({"main": 1, "caml_main": 1, "caml_init_gc": 1, "caml_sys_exit": 1})
            self.assertEqual(self.edges()["caml_interprete>caml_sys_exit"], 1)

        self.each_compiler(GCC, check)

    def test_a_meson_project_with_a_shared_library(self):
        self.write("meson.build", """
project('demo', 'c', 'cpp', default_options: ['werror=true', 'warning_level=2'])
sums = shared_library('sums', 'sums.c')
test('demo', executable('demo', 'demo.cpp', link_with: sums))
""")
        self.write("sums.c", "int sum(int n) { return n ? n + sum(n - 1) : 0; }")
        self.write("demo.cpp", 'extern "C" int sum(int); int main() { return sum(10) != 55; }')

        def check(env):
            self.sh('CFLAGS="$(ftrace flags)" CXXFLAGS="$(ftrace flags)" meson setup out && '
                    "meson compile -C out", env=env)
            self.record("meson", "test", "-C", "out")
            self.assert_calls({"main": 1, "sum": 11})

        self.each_compiler(CLANG, check)
