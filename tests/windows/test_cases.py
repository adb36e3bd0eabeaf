"""The portable cases and Lua, under Wine, with the counts that they have on Linux."""

import json
import re
import shutil
from pathlib import Path

from runtime.cases import CASES, check_case
from support import FULL, WORKLOADS, vms
from windows import wine

HERE = Path(__file__).parent
# These need POSIX, ELF or the System V calling convention, with or without ftrace.
NOT_PORTABLE = {
    "assembly_fibers", "cancel_asynchronous",
    "close_fds_chdir", "constructor_calls_host", "daemon_and_exec", "fork_children", "fork_raw",
    "ifunc_resolver", "longjmp_from_handler", "longjmp_variants", "naked_function", "own_malloc",
    "red_zone", "sigaltstack_handler", "signal_storm", "thread_exit_cancel",
    "ucontext_foreign_scheduler", "ucontext_interleaved", "ucontext_migration", "ucontext_pool",
    "vfork_spawn",
}
QUICK = {
    "before_after_main", "crash_segv", "dlopen_reuse", "exception_destructors",
    "exception_foreign_catcher", "longjmp_foreign", "longjmp_frames", "lto_two_files",
    "threads_concurrent", "exception_passes_frames",
}
# By signal: abort(), the low byte of an access violation, and posix/signal.h.
STATUSES = {-6: 3, -11: 5, -9: 9}
ELF_ONLY = re.compile(r" (-ldl|-fPIC|-Wl,-rpath\S*|-Wl,-z,defs)")
# Lua's own main and its package library keep paths in the heap, which sways the collector.
LUA_MAIN = """#include <lauxlib.h>
#include <lualib.h>
int main(void) {
    lua_State *state = luaL_newstate();
    luaL_requiref(state, "_G", luaopen_base, 1);
    luaL_requiref(state, "string", luaopen_string, 1);
    luaL_requiref(state, "table", luaopen_table, 1);
    return luaL_dostring(state, "arg = {1} dofile('mixed.lua')");
}
"""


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
        extra = f" -I{HERE / 'posix'}"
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
                       if path.name not in ("lua.c", "luac.c", "lstate.c")]
            # The seed of its hashes would come from the time and from addresses.
            state = (vms.lua_source() / "lstate.c").read_text().replace("= makeseed(L)", "= 0")
            sources += [self.write("lstate.c", state), self.write("main.c", LUA_MAIN)]
            options = ["-include", HERE / "programs" / "same_lua.h", f"-I{vms.lua_source()}"]
            shutil.copy(WORKLOADS / "mixed.lua", self.dir)
            printed = self.record(self.build("-O0", *options, *sources, "-lm")).stdout
            expected, edges = self.calls(), self.edges()
            self.assertGreater(sum(expected.values()), 1000000)
            for cc, _ in wine.COMPILERS:
                with self.subTest(cc=cc):
                    self.compile(*options, *sources, cc=cc)
                    self.assertEqual(self.wine("prog.exe").stdout, printed)
                    self.assertEqual(set(self.calls().items()), set(expected.items()))
                    self.assertEqual(set(self.edges().items()), set(edges.items()))
