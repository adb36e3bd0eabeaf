"""Cross compilers for aarch64, and ways to run and record what they make under QEMU."""

import os
import shlex

from runtime.cases import CASES, check_case
from support import FTRACE, PLUGIN, Case, flags

TRIPLE = "aarch64-linux-gnu"
TARGET = ("--target", TRIPLE)
RUNTIME = PLUGIN.parent / TRIPLE / "libftrace.so"
GCC = (f"{TRIPLE}-gcc-12", f"{TRIPLE}-g++-12")
CLANG = (f"clang-19 --target={TRIPLE}", f"clang++-19 --target={TRIPLE}")

# Every extension, with a cheap cipher for pointer authentication.
QEMU = {"QEMU_LD_PREFIX": f"/usr/{TRIPLE}", "QEMU_CPU": "max,pauth-impdef=on"}

X86_ONLY = {"abi_avx2", "naked_function", "red_zone"}
BEYOND_QEMU = {"fork_raw"}  # it ignores MADV_WIPEONFORK
# Only this machine's recorder can wait for a daemon: QEMU refuses PR_SET_CHILD_SUBREAPER.
DAEMON = "daemon_and_exec"
PORTABLE_CASES = {case.name: case for case in CASES if case.name not in X86_ONLY | BEYOND_QEMU}
FOREGROUND_CASES = sorted(set(PORTABLE_CASES) - {DAEMON})

# The kernel cannot start an aarch64 file, and a case may start ./prog itself. So that becomes a
# script, which hands the real one to QEMU.
EMULATE = "qemu-aarch64 -0 ./prog ./prog.arm"
WRAP = f"""mv prog prog.arm && printf '#!/bin/sh\\nexec {EMULATE} "$@"' >prog && chmod +x prog"""
# With the target's `strip` before this machine's.
PATH = f"{FTRACE.parent}:/usr/{TRIPLE}/bin:{os.environ['PATH']}"


def to_file(command, mode):
    """The runtime's own file, stamped by the assembly hooks."""
    assert mode == "trace"
    preload = shlex.quote(f"LD_PRELOAD={RUNTIME}")
    return f"QEMU_SET_ENV={preload} FTRACE_OUTPUT=case.ftrace {command}"


def by_this_recorder(command, mode):
    """The recorder for this machine, which leaves the clock to light code."""
    command = command.replace("./prog", EMULATE)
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
                           target=TARGET, env={**QEMU, "PATH": PATH},
                           plain=lambda command: f"{WRAP} && {command}",
                           recording=lambda command, key: ways[key][0](command, ways[key][1]))
