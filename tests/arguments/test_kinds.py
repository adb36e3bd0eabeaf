"""Each kind of value reads the same from every compiler, at every level, without -g."""

import shutil

from aarch64.emulation import CLANG, GCC, RUNTIME, Emulated
from arguments import expected
from arguments.common import ARGS, EVERY, PROGRAMS, WithValues
from support import COMPILERS, FULL, SAMPLED

OTHER_CLANGS = [(f"clang-{n}", f"clang++-{n}") for n in (14, 22) if shutil.which(f"clang-{n}")]
LEVELS = ["-O0", "-O1", "-O2", "-O3", "-Os"] if FULL else ["-O0", "-O2"]


class Kinds(WithValues):
    def check(self, cc, source, options, wanted):
        with self.subTest(cc=cc, options=options):
            program = self.build(ARGS, "-Wall", "-Werror", *options.split(), PROGRAMS / source,
                                 cc=cc)
            self.assertEqual(self.record(program, options=EVERY).stdout, self.sh([program]).stdout)
            self.assertEqual(self.values(), wanted)

    def test_c(self):
        for cc, _ in COMPILERS + OTHER_CLANGS:
            for level in LEVELS:
                self.check(cc, "kinds.c", level, expected.C)

    def test_c_with_other_ways_to_build(self):
        collected = "-ffunction-sections -fdata-sections -Wl,--gc-sections"
        ways = [("gcc", f"-flto -fchecking=2 {collected}"),
                ("clang-19", f"-flto=thin -fuse-ld=lld {collected}")]
        if FULL:
            ways += [("gcc", f"-fuse-ld=gold {collected}"), ("gcc", f"-fuse-ld=mold {collected}"),
                     ("gcc", "-masm=intel -g -s -no-pie"), ("clang-19", "-flto -fuse-ld=lld"),
                     ("gcc", "-fplugin-arg-ftrace-sites=branch"), ("clang-19", "-save-temps"),
                     ("gcc", "-fsanitize=address,undefined"), ("clang-19", "-fsanitize=memory")]
        for cc, options in ways:
            self.check(cc, "kinds.c", options, expected.C)

    def test_cxx(self):
        for _, cxx in COMPILERS + (OTHER_CLANGS if FULL else []):
            for level in LEVELS if FULL else ["-O2" if cxx == "g++" else "-O0"]:
                self.check(cxx, "kinds.cpp", f"-std=c++17 {level}", expected.CXX)

    def test_cxx_with_other_libraries(self):
        self.check("clang++-19", "kinds.cpp", "-stdlib=libc++", expected.CXX)
        for _, cxx in COMPILERS if FULL else []:
            self.check(cxx, "kinds.cpp", "-D_GLIBCXX_USE_CXX11_ABI=0", expected.CXX)

    def test_the_sampled_clock_keeps_values_in_step_with_calls(self):
        self.record(self.build(ARGS, PROGRAMS / "kinds.c"), options=EVERY + SAMPLED)
        self.assertEqual(self.values(), expected.C)


class OnAarch64(Emulated, WithValues):
    def check(self, cc, source, wanted, *options):
        with self.subTest(cc=cc, source=source, options=options):
            self.cross_build(cc, ARGS, *options, PROGRAMS / source, api=False)
            self.record("qemu-aarch64", "-E", f"LD_PRELOAD={RUNTIME}", "./prog", options=EVERY)
            self.assertEqual(self.values(), wanted)

    def test_kinds(self):
        for cc, cxx in GCC, CLANG:
            self.check(cc, "kinds.c", expected.C, "-mbranch-protection=standard")
            for level in ("-O0", "-O2") if FULL else ():
                self.check(cxx, "kinds.cpp", expected.CXX, level)
