"""Copies that the compiler writes, and lambdas by their variables."""

from support import COMPILERS, FULL, Case

CXX = [cxx for _, cxx in COMPILERS] + (["g++-11", "clang++-14", "clang++-22"] if FULL else [])

HEADER = """
struct Member { Member() {} Member(const Member &) {} };
struct Big {
    Member member;
    Big() {}
    Big(const Big &) = default;
    Big(Big &&) = default;
};
template <class T> struct Box {
    T value;
    Box() {}
    Box(const Box &) = default;
    Box(Box &&other) : value(other.value) {}
};
struct Apart { Apart() {} Apart(const Apart &); };
struct Plain { int x; Plain() {} Plain(const Plain &) = default; };
struct Implicit { Member member; Implicit() {} };
struct Fixed { Member member; Fixed() {} Fixed(const Fixed &) = delete; };
void elsewhere();
"""
USED = """
#include "types.h"
Apart::Apart(const Apart &) = default;
struct Derived : virtual Big { Derived() {} Derived(const Derived &) = default; };
int main()
{
    Big a, b(a), c(a);
    Derived d, e(d);
    Box<Member> f, g(f);
    Apart h, i(h);
    Plain j, k(j);
    Implicit l, m(l);
    elsewhere();
}
"""
UNUSED = '#include "types.h"\nvoid elsewhere() { Big a; Box<Member> b; Box<Big> c; Fixed d; }\n'

LAMBDAS = """
#include <functional>
auto global = [] {};
namespace app { const auto spaced = [](int) {}; }
template <class T> void each() { auto step = [](T) {}; step(T()); }
auto make() { return [] {}; }
int main()
{
    auto first = [] {};
    auto second = [] { auto inner = [] {}; inner(); inner(); };
    auto copy = first;
    std::function<void()> erased = [] {};
    std::function<void()> braced{[] {}};
    static auto kept = [](auto) {};
    auto made = make();
    std::function<void()> empty;
    global(); app::spaced(1); first(); copy(); second(); erased(); braced(); made();
    kept(1); kept('c'); each<int>(); each<char>();
}
"""


class Classes(Case):
    def check(self, *expectations, status=0):
        return self.sh(["ftrace", "check", *expectations], status=status).stderr

    def test_defaulted_copies_are_counted_and_zero_when_unused(self):
        self.write("types.h", HEADER)
        self.write("used.cpp", USED)
        self.write("unused.cpp", UNUSED)
        for cxx in CXX:
            for level in "-O0", "-Os":
                with self.subTest(cxx=cxx, level=level):
                    self.build("used.cpp", "unused.cpp", level, cc=cxx)
                    self.record("./prog")
                    self.check("Big::Big(const Big&) == 3", "Big::Big(Big&&) == 0",
                               "Derived::Derived(const Derived&) == 1",
                               "Box<Member>::Box(const Box&) == 1", "Box<*>::Box(Box&&) == 0",
                               "Box<Big>::Box(const Box&) == 0", "Apart::Apart(const Apart&) == 1",
                               "Big::Big(const Big&) -> Member::Member(const Member&) == 3")
                    for name in "Plain", "Implicit", "Fixed":
                        self.assertIn('is declared "= default", and is not trivial',
                                      self.check(f"{name}::{name}(const {name}&) == 0", status=2))

    def test_a_lambda_has_the_name_of_its_variable(self):
        self.write("main.cpp", LAMBDAS)
        for cxx in CXX:
            with self.subTest(cxx=cxx):
                self.build("main.cpp", "-std=c++17", "-fplugin-arg-ftrace-exclude=braced", cc=cxx)
                self.record("./prog")
                self.check("global == 1", "app::spaced == 1", "main::first == 2", "second == 1",
                           "second -> inner == 2", "erased == 1", "kept == 2", "kept<char> == 1",
                           "step == 2", "each<int>::step == 1")
                for name in "copy", "made", "empty", "braced":
                    self.assertIn("no function", self.check(f"{name} == 1", status=2))
                self.assertIn(" [first]", self.sh("ftrace report").stdout)
                self.assertEqual(self.calls("-f", "main::*::operator()", "-f", "first"),
                                 self.calls("-f", "main::*::operator()"))

    def test_a_new_lambda_leaves_the_others_their_expectations(self):
        source = "int main() { %s auto hot = [] {}; hot(); hot(); }"
        self.build(self.write("main.cpp", source % ""), cc="g++")
        self.record("./prog", output="old.ftrace")
        self.check("old.ftrace", "--write", "counts.txt")
        self.build(self.write("main.cpp", source % "auto once = [] {}; once(); once();"), cc="g++")
        self.record("./prog")
        self.assertIn("main::hot == 2", (self.dir / "counts.txt").read_text())
        rows = self.json("diff", "trace.ftrace", trace="old.ftrace")["functions"]
        self.assertEqual({row["name"][:18]: (row["old_calls"], row["guessed"]) for row in rows},
                         {"main": (1, False), "main::{lambda()#1}": (0, False),
                          "main::{lambda()#2}": (2, False)})
