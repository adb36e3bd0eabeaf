"""Ways to build that move code between files, or away from the compile that has the flag."""

from . import COMPILERS, USE, PluginCase, for_each

MODULE = """export module shapes;
export struct Box { int side; Box(int side) : side(side) {}
                    inline int area() { return side * side; } };
export template <class T> T twice(T x) { return [x] { return x + x; }(); }
static int hidden() { return 0; }
export int outlined() { return twice(hidden()); }
"""
IMPORTER = "import shapes;\nint main() { return Box(2).area() + twice(1) + outlined() - 6; }"
MODULE_CALLS = {"main": 1, "Box::Box(int)": 1, "Box::area()": 1, "int twice<int>(int)": 2,
                "twice<int>(int)::{lambda()#1}::operator()() const": 2, "hidden()": 1,
                "outlined()": 1}


class Builds(PluginCase):
    @for_each(COMPILERS, ["-O0", "-O2"])
    def test_cxx20_modules(self):
        self.write("shapes.cppm", MODULE)
        self.write("main.cpp", IMPORTER)
        cxx = f"{self.cxx} -std=c++20 {self.level} {USE}"
        if "clang" in cxx:
            cxx += " -fprebuilt-module-path=."
            ways = [f"{cxx} --precompile shapes.cppm && {cxx} -c shapes.pcm",
                    f"{cxx} -fmodule-output -c shapes.cppm"]
        else:
            cxx += " -fmodules-ts"
            ways = [f"{cxx} -c -x c++ shapes.cppm"]
        for way in ways:
            self.sh(f"{way} && {cxx} main.cpp shapes.o -o prog")
            self.record("./prog")
            expected = dict(MODULE_CALLS)
            if self.cxx == "g++-11":  # docs/builds.md has this limit
                expected["_ZW6shapesEL6hiddenv"] = expected.pop("hidden()")
            self.assertEqual(self.calls(), expected)

    @for_each(COMPILERS)
    def test_a_unity_build_names_each_functions_own_file(self):
        self.write("CMakeLists.txt", "cmake_minimum_required(VERSION 3.21)\nproject(p C)\n"
                                     "add_executable(prog a.c b.c)\n")
        self.write("a.c", "int b(void);\nint main(void) { return b() + b(); }")
        self.write("b.c", "int b(void) { return 0; }")
        self.sh(f"cmake -B {self.cc} -G Ninja -DCMAKE_UNITY_BUILD=ON && ninja -C {self.cc}",
                env={"CC": self.cc, "CFLAGS": f"-O2 {USE}"})
        self.record(f"{self.cc}/prog")
        self.assertEqual({name: (row["file"], row["line"], row["calls"])
                          for name, row in self.rows().items()},
                         {"main": (f"{self.dir}/a.c", 2, 1), "b": (f"{self.dir}/b.c", 1, 2)})

    @for_each(COMPILERS)
    def test_split_dwarf(self):
        self.write("a.cpp", "inline int f() { return 0; } int main() { return f() + f(); }")
        self.sh(f"rm -f a.dwo; {self.cxx} -O2 -g -gsplit-dwarf {USE} -c a.cpp && test -s a.dwo && "
                f"{self.cxx} a.o -o prog")
        self.record("./prog")
        self.assertEqual(self.calls(), {"main": 1, "f()": 2})
