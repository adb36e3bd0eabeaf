"""Cross compilers for aarch64, and ways to run and record what they make under QEMU."""

import shlex

from runtime.cases import CASES, check_case
from support import PLUGIN, Case, flags

TRIPLE = "aarch64-linux-gnu"
TARGET = ("--target", TRIPLE)
RUNTIME = PLUGIN.parent / TRIPLE / "libftrace.so"
GCC = (f"{TRIPLE}-gcc-12", f"{TRIPLE}-g++-12")
CLANG = (f"clang-19 --target={TRIPLE}", f"clang++-19 --target={TRIPLE}")

# Every extension, with a cheap cipher for pointer authentication.
QEMU = {"QEMU_LD_PREFIX": f"/usr/{TRIPLE}", "QEMU_CPU": "max,pauth-impdef=on"}

X86_ONLY = {"abi_avx2", "naked_function", "red_zone"}
PORTABLE_CASES = {case.name: case for case in CASES if case.name not in X86_ONLY}

# The kernel cannot start an aarch64 file, and a case may start ./prog itself. So that becomes a
# script, which hands the real one to QEMU.
WRAP = ("{ test -e prog.arm || { mv prog prog.arm && "
        "printf '#!/bin/sh\\nexec qemu-aarch64 ./prog.arm \"$@\"\\n' >prog && chmod +x prog; }; }")


def to_file(command, mode):
    """The runtime's own file, stamped by the assembly hooks."""
    assert mode == "trace"
    preload = shlex.quote(f"LD_PRELOAD={RUNTIME}")
    return f"QEMU_SET_ENV={preload} FTRACE_OUTPUT=case.ftrace {command}"


def by_this_recorder(command, mode):
    """The recorder for this machine, which leaves the clock to light code."""
    command = command.replace("./prog", "qemu-aarch64 ./prog.arm")
    return f"ftrace record --mode {mode} -o case.ftrace -- env {command}"


class Emulated(Case):
    def sh(self, command, env=None, **options):
        return super().sh(command, env={**QEMU, **(env or {})}, **options)

    def cross_build(self, cc, *arguments, output="prog", api=True):
        extra = flags("--cflags", *TARGET) + flags("--libs", *TARGET) if api else []
        self.sh([*cc.split(), "-O2", *flags(*TARGET), *arguments, "-o", output, *extra])

    def record_to_file(self, *command, env=None, **options):
        env = {"FTRACE_OUTPUT": "trace.ftrace", **(env or {})}
        return self.sh(["qemu-aarch64", *command], env=env, **options)

    def check_cases(self, names, compilers, recorders, options="-O2"):
        """`recorders` lists pairs of a way to record and a mode."""
        ways = {f"{mode} {way.__name__}": (way, mode) for way, mode in recorders}
        for name in names:
            with self.subTest(case=name, cc=compilers[0], options=options):
                check_case(self, PORTABLE_CASES[name], *compilers, options, modes=tuple(ways),
                           target=TARGET, env=QEMU, plain=lambda command: f"{WRAP} && {command}",
                           recording=lambda command, key: ways[key][0](command, ways[key][1]))
