"""The project builds for aarch64, and its recorder and readers work there.

Without FTRACE_FULL this only compiles the sources that depend on the processor. With it, it takes
Debian's arm64 libraries into the build folder, and builds and runs the whole command."""

import json
import shlex

from aarch64.emulation import CLANG, FOREGROUND_CASES, GCC, TRIPLE, Emulated
from support import BUILD, FULL, ROOT, WORKLOADS, run

FOLDER = BUILD / "aarch64"
SYSROOT = FOLDER / "root"
LIBRARIES = SYSROOT / "usr" / "lib" / TRIPLE
LIBRARY_PATH = f"{LIBRARIES}:{SYSROOT}/lib/{TRIPLE}"
PACKAGES = ["libbz2-1.0", "libdw-dev", "libdw1", "libelf-dev", "libelf1", "libiberty-dev",
            "liblzma-dev", "liblzma5", "libxxhash-dev", "libxxhash0", "libzstd-dev", "libzstd1",
            "libevent-dev", "libevent-core-2.1-7", "libevent-extra-2.1-7", "zlib1g", "zlib1g-dev",
            # GCC's C compiler as it is on an aarch64 machine, and what it and its headers need.
            "cpp-12", "libgmp-dev", "libgmp10", "libisl23", "libmpc3", "libmpfr6"]
EMULATED_FTRACE = ["qemu-aarch64", str(FOLDER / "build" / "bin" / "ftrace")]


def unpack_packages():
    """With lists and a cache of its own, apt leaves this machine's packages as they are."""
    apt = FOLDER / "apt"
    (apt / "partial").mkdir(parents=True, exist_ok=True)
    settings = ["APT::Architecture=arm64", "APT::Architectures=arm64", "Acquire::Languages=none",
                f"Dir::State::lists={apt}", f"Dir::Cache={apt}", "Dir::State::status=/dev/null"]
    apt_get = ["apt-get", *(f"-o{setting}" for setting in settings)]
    run([*apt_get, "update"])
    run([*apt_get, "download", *PACKAGES], cwd=FOLDER)
    for package in FOLDER.glob("*.deb"):
        run(["dpkg-deb", "-x", package, SYSROOT])
    # Debian's link to this one is absolute.
    (LIBRARIES / "libz.so").unlink()
    (LIBRARIES / "libz.so").symlink_to(SYSROOT / "lib" / TRIPLE / "libz.so.1")


def build_project():
    if not (LIBRARIES / "libz.so").exists():
        unpack_packages()
    run(["cmake", "-S", ROOT, "-B", FOLDER / "build", "-GNinja", "-DCMAKE_SYSTEM_NAME=Linux",
         "-DCMAKE_SYSTEM_PROCESSOR=aarch64", f"-DCMAKE_C_COMPILER={GCC[0]}",
         f"-DCMAKE_CXX_COMPILER={GCC[1]}", f"-DCMAKE_PREFIX_PATH={SYSROOT}/usr",
         f"-DCMAKE_EXE_LINKER_FLAGS=-Wl,--disable-new-dtags,-rpath,{LIBRARY_PATH}",
         f"-DCMAKE_CXX_FLAGS=-isystem {SYSROOT}/usr/include/{TRIPLE}",
         "-DFTRACE_CLANG_VERSIONS=", "-DFTRACE_WERROR=ON", "-DFTRACE_TESTS=OFF"],
        env={"PKG_CONFIG_LIBDIR": f"{LIBRARIES}/pkgconfig", "PKG_CONFIG_SYSROOT_DIR": str(SYSROOT)})
    run(["cmake", "--build", FOLDER / "build", "-j2", "--target", "ftrace", "ftrace_runtime",
         "ftrace_loader", "ftrace-gcc-12"], timeout=900)


def by_the_emulated_recorder(command, mode):
    return f"{shlex.join(EMULATED_FTRACE)} record --mode {mode} -o case.ftrace -- env {command}"


class Sources(Emulated):
    def test_the_runtime_and_the_recorders_clocks_compile_with_clang(self):
        folders = ["tools", "runtime", "runtime/os/linux", "runtime/arch/aarch64"]
        sources = [*(ROOT / "runtime/arch/aarch64").glob("*.[cS]"), ROOT / "runtime/thread.c",
                   ROOT / "tools/record/clocks.c", ROOT / "tools/record/ticker.c"]
        self.sh([*CLANG[0].split(), "-c", "-Wall", "-Wextra", "-Werror", "-D_GNU_SOURCE",
                 f"-I{ROOT}", *(f"-I{ROOT / folder}" for folder in folders), *sources])

    def test_the_sampler_compiles(self):
        sample = ROOT / "tools" / "sample"
        self.sh([*CLANG[0].split(), "-fsyntax-only", "-Wall", "-Wextra", "-Werror", "-D_GNU_SOURCE",
                 f"-I{ROOT}", f"-I{ROOT / 'tools'}", "-idirafter", "/usr/include",
                 *sample.glob("arch/aarch64/*.c"), *sample.glob("source/*.c")])


if FULL:
    class Tools(Emulated):
        @classmethod
        def setUpClass(cls):
            build_project()

        def test_its_recorder_gives_exact_counts_and_edges(self):
            modes = "trace", "trace --clock sampled"
            self.check_cases(FOREGROUND_CASES, GCC,
                             [(by_the_emulated_recorder, mode) for mode in modes])

        def test_its_plugin_loads_into_a_native_gcc(self):
            self.sh(["qemu-aarch64", "-E", f"LD_LIBRARY_PATH={LIBRARY_PATH}",
                     SYSROOT / "usr/lib/gcc" / TRIPLE / "12/cc1", "-quiet", "-O2", "-nostdinc",
                     f"-fplugin={FOLDER}/build/lib/ftrace/ftrace.so",
                     ROOT / "tests/aarch64/programs/twins.c", "-o", "twins.s"])
            self.sh([GCC[0], "-no-pie", "twins.s", "-o", "prog"])
            self.record("qemu-aarch64", "./prog")
            self.assertEqual(self.calls(), {"main": 1, "first": 1, "second": 2})

        def test_it_reads_an_x86_64_trace_as_x86_64_does(self):
            self.build(WORKLOADS / "fib.c")
            self.record("./prog", "18")
            for command in "report", "graph", "tree":
                result = self.sh([*EMULATED_FTRACE, command, "trace.ftrace", "--format", "json"])
                self.assertEqual(json.loads(result.stdout), self.json(command))
