"""The cases and Lua give on aarch64 the counts that they give on x86-64."""

from pathlib import Path

from aarch64.emulation import (CLANG, DAEMON, FOREGROUND_CASES, GCC, TARGET, Emulated,
                               by_this_recorder, to_file)
from support import FULL, PLUGIN, WORKLOADS, flags, vms

PROGRAMS = Path(__file__).parent / "programs"
RECORDERS = [(to_file, "trace"), (by_this_recorder, "count")]
PROTECTED = "-O2 -mbranch-protection=standard"


def chosen(*names):
    return FOREGROUND_CASES if FULL else list(names)


class Cases(Emulated):
    def test_gcc_counts_and_edges_are_exact(self):
        self.check_cases(chosen("crash_sigkill", "dlopen_reuse", "fork_children", "longjmp_foreign",
                                "signal_storm", "static_link", "ucontext_migration"),
                         GCC, RECORDERS, PROTECTED)

    def test_clang_counts_and_edges_are_exact(self):
        names = chosen("exception_destructors", "tail_calls", "threads_concurrent")
        # Debian has no cross build of Clang's OpenMP library.
        self.check_cases([name for name in names if name != "openmp"], CLANG, RECORDERS, PROTECTED)

    def test_the_recorder_follows_a_daemon_through_exec(self):
        for compilers in GCC, CLANG:
            self.check_cases([DAEMON], compilers, [(by_this_recorder, "trace")])

    def test_branch_sites_give_the_same(self):
        for compilers in GCC, CLANG:
            self.check_cases(["longjmp_frames"], compilers, RECORDERS,
                             f"-O0 -fplugin={PLUGIN} -fplugin-arg-ftrace-sites=branch")

    def test_lua_makes_the_same_calls_as_on_x86_64(self):
        # Lua seeds its hashes with addresses, and so differs from run to run until this stops it.
        options = ["-O2" if FULL else "-O0", *flags(*TARGET), PROGRAMS / "fixed_hash.c",
                   "-Wl,--wrap=luaS_hash"]
        script = [WORKLOADS / "mixed.lua", "1"]
        native = vms.lua(*options)
        printed = self.record("bash", "-c", 'exec -a lua "$@"', "bash", native, *script).stdout
        calls, edges = self.calls(), self.edges()
        self.assertGreater(sum(calls.values()), 4_000_000)
        for cc, *target in [GCC[0].split(), CLANG[0].split()][:2 if FULL else 1]:
            with self.subTest(cc=cc):
                lua = vms.lua(*target, *options, *flags("--libs", *TARGET), cc=cc)
                self.assertEqual(self.record_to_file("-0", "lua", lua, *script).stdout, printed)
                self.assertEqual(self.calls(), calls)
                self.assertEqual(self.edges(), edges)
