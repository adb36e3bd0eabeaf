"""The cases with every supported compiler and linker. Only under FTRACE_FULL=1.

Compilers that Debian 12 lacks come from conda-forge, into build/toolchains. Their back ends are
built there too, as the error for a missing one says, and both are kept for the next run.
FTRACE_TOOLCHAINS picks some by name, as in "gcc-16 clang-18 mold"."""

import os
import sys
import unittest
from concurrent.futures import ThreadPoolExecutor

from runtime.cases import CASES, check_case
from support import BUILD, COMPILERS, ROOT, micromamba, run

FOLDER = BUILD / "toolchains"
PLUGIN = FOLDER / "build" / "lib" / "ftrace" / "ftrace.so"
WITH_BACK_ENDS = ["gcc-11", "clang-14", "clang-22"]  # in the main build, as COMPILERS are
DEBIAN = ["clang-15", "clang-16"]
CONDA = [*(f"gcc-{major}" for major in (13, 14, 15, 16)),
         *(f"clang-{major}" for major in (17, 18, 20, 21))]
LINKERS = ["gold", "lld", "mold"]  # and the cases' own, bfd


def chosen(names):
    return [name for name in names if name in os.environ.get("FTRACE_TOOLCHAINS", name).split()]


def from_conda(name):
    kind, major = name.split("-")
    packages = ["gxx_impl_linux-64"] if kind == "gcc" else ["clangxx", "clangdev", "llvmdev", "lld"]
    driver = FOLDER / name / "bin" / ("x86_64-conda-linux-gnu-gcc" if kind == "gcc" else "clang")
    if not driver.exists():
        run([micromamba(), "create", "-qy", "-p", FOLDER / name, "-c", "conda-forge",
             *(f"{package}={major}" for package in packages)], timeout=1200)
    return str(driver)


def cxx_of(cc):
    folder, name = os.path.split(cc)
    return os.path.join(folder, name.replace("gcc", "g++").replace("clang", "clang++"))


def options_for(cc):
    """Debian allows one OpenMP library for Clang, and conda-forge's Clang has no plugin for bfd."""
    if "clang" not in os.path.basename(cc):
        return "-O2"
    return "-O2 -Qunused-arguments -L/usr/lib/llvm-19/lib" + " -fuse-ld=lld" * os.path.isabs(cc)


def build_back_ends(drivers):
    extra = {kind: ";".join(cc for name, cc in drivers.items() if name.startswith(kind))
             for kind in ("gcc", "clang")}
    run(["cmake", "-S", ROOT, "-B", FOLDER / "build", "-G", "Ninja", "-DFTRACE_TESTS=OFF",
         "-DCMAKE_BUILD_TYPE=None", "-DFTRACE_CLANG_VERSIONS=",
         f"-DFTRACE_EXTRA_GCC={extra['gcc']}",
         f"-DFTRACE_EXTRA_CLANG={extra['clang']}"])
    targets = [name.replace("clang-", "ftrace_clang_").replace("gcc-", "ftrace-gcc-") +
               "-x86_64-conda-linux-gnu" * ("conda-linux" in cc) for name, cc in drivers.items()]
    run(["ninja", "-C", FOLDER / "build", f"-j{os.cpu_count()}", *targets], timeout=3000)


class Matrix(unittest.TestCase):
    def check_cases(self, label, cc, cxx, cases=CASES, **options):
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            results = [pool.submit(check_case, self, folder, cc, cxx, **options)
                       for folder in cases]
            for folder, result in zip(cases, results):
                with self.subTest(toolchain=label, case=folder.name):
                    result.result()
        print(f"{label}: ran {len(cases)} cases", file=sys.stderr)

    def test_every_compiler(self):
        for cc in chosen(WITH_BACK_ENDS):
            self.check_cases(cc, cc, cxx_of(cc), options=options_for(cc))
        drivers = {name: name for name in chosen(DEBIAN)}
        drivers.update((name, from_conda(name)) for name in chosen(CONDA))
        if drivers:
            build_back_ends(drivers)
        for name, cc in drivers.items():
            self.check_cases(name, cc, cxx_of(cc),
                             env={"FLAGS": f"-fplugin={PLUGIN} {options_for(cc)}"})

    def test_every_linker(self):
        for linker in chosen(LINKERS):
            for cc, cxx in COMPILERS:
                # lld cannot read GCC's LTO objects, with or without ftrace.
                cases = [case for case in CASES
                         if (cc, linker, case.name) != ("gcc", "lld", "lto_two_files")]
                self.check_cases(f"{cc} {linker}", cc, cxx, cases,
                                 options=f"-O2 -fuse-ld={linker} -w")
