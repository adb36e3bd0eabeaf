"""The project builds for aarch64, and its recorder and readers work there.

Without FTRACE_FULL this only compiles the sources that depend on the processor. With it, it takes
Debian's arm64 libraries into the build folder, and builds and runs the whole command."""

import json
import shlex

from aarch64.cross_build import LIBRARY_PATH, SYSROOT, TREE, build_project
from aarch64.emulation import CLANG, FOREGROUND_CASES, GCC, TRIPLE, Emulated
from support import FULL, ROOT, WORKLOADS

EMULATED_FTRACE = ["qemu-aarch64", str(TREE / "bin" / "ftrace")]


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
                     f"-fplugin={TREE}/lib/ftrace/ftrace.so",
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
