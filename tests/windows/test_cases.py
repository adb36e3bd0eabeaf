"""The portable cases and Lua, under Wine, with the counts that they have on Linux."""

import json
import re
import shutil
from pathlib import Path

from runtime.cases import CASES, check_case
from support import FULL, WORKLOADS, vms
from windows import wine

# These need POSIX, ELF or the System V calling convention, with or without ftrace.
NOT_PORTABLE = {
    "close_fds_chdir", "constructor_calls_host", "daemon_and_exec", "fork_children", "fork_raw",
    "ifunc_resolver", "longjmp_from_handler", "longjmp_variants", "naked_function", "own_malloc",
    "red_zone", "sigaltstack_handler", "signal_storm", "thread_exit_cancel",
    "ucontext_foreign_scheduler", "ucontext_interleaved", "ucontext_migration", "ucontext_pool",
    "vfork_spawn",
}
QUICK = {
    "before_after_main", "crash_segv", "dlopen_reuse", "exception_destructors",
    "exception_foreign_catcher", "longjmp_foreign", "longjmp_frames", "lto_two_files",
    "threads_concurrent",
}
# By signal: abort(), the low byte of an access violation, and posix/signal.h.
STATUSES = {-6: 3, -11: 5, -9: 9}
ELF_ONLY = re.compile(r" (-ldl|-fPIC|-Wl,-rpath\S*|-Wl,-z,defs)")


def setUpModule():
    wine.start()


def for_windows(command, compilers):
    command = ELF_ONLY.sub("", command).replace("libhooks.so", "libhooks.dll")
    command = re.sub(r"\bprog\b", "prog.exe", command).replace("strip", f"{wine.TRIPLE}-strip")
    if compilers == wine.CLANG and "-flto" in command:
        command += " -fuse-ld=lld -Qunused-arguments"
    return command


def in_wine(command):
    return command.replace("./prog", "wine prog.exe")


class Cases(wine.WineCase):
    def check(self, folder, compilers, options):
        port = Path(shutil.copytree(folder, self.dir / folder.name, dirs_exist_ok=True))
        case = json.loads((port / "case.json").read_text())
        case["build"] = [for_windows(command, compilers) for command in case["build"]]
        case["exit"] = STATUSES.get(case["exit"], case["exit"])
        (port / "case.json").write_text(json.dumps(case))
        extra = f" -I{Path(__file__).parent / 'posix'}"
        check_case(self, port, *(compiler + extra for compiler in compilers), options,
                   target=wine.TARGET, plain=in_wine, env=wine.ENV,
                   recording=lambda command, _: f"FTRACE_OUTPUT=case.ftrace {in_wine(command)}")

    def check_all(self, options):
        for compilers in wine.COMPILERS:
            for folder in CASES:
                if folder.name in NOT_PORTABLE or not (FULL or folder.name in QUICK):
                    continue
                if (folder.name, compilers) == ("openmp", wine.CLANG):  # no libomp for MinGW
                    continue
                with self.subTest(case=folder.name, cc=compilers[0]):
                    self.check(folder, compilers, options)

    def test_counts_and_edges_are_exact_at_O2(self):
        self.check_all("-O2 -fomit-frame-pointer")

    if FULL:
        def test_counts_and_edges_are_exact_at_O0(self):
            self.check_all("-O0")

        def test_lua_makes_the_calls_that_it_makes_on_linux(self):
            sources = [path for path in sorted(vms.lua_source().glob("*.c"))
                       if path.name != "luac.c"]
            # Hashes are seeded from the time and from addresses, and would sway the counts.
            options = ["-w", "-DLUA_ANSI", "-Dluai_makeseed()=0", f"-I{vms.lua_source()}"]
            shutil.copy(WORKLOADS / "mixed.lua", self.dir)
            self.build(*options, *sources, "-lm", output="lua")
            printed = self.record("./lua", "mixed.lua", "1").stdout
            expected = self.calls()
            for cc, _ in wine.COMPILERS:
                with self.subTest(cc=cc):
                    self.compile(*options, *sources, cc=cc, output="lua.exe")
                    self.assertEqual(self.wine("lua.exe", "mixed.lua", "1").stdout, printed)
                    self.assertEqual(self.calls(), expected)
