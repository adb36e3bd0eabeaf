"""The portable cases and Lua, under Wine, with the counts that they have on Linux."""

import json
import re
import shlex
import shutil
from pathlib import Path

from runtime.cases import CASES, check_case
from support import FULL, WORKLOADS, vms
from windows import wine

HERE = Path(__file__).parent
NO_FORK = "Windows has no fork, and no exec that keeps the process"
NO_SIGNALS = "Windows has no signal that interrupts a thread, and no alternate stack"
NOT_PORTABLE = {
    "cancel_asynchronous": "winpthreads cancels without unwinding, so the program itself fails",
    "constructor_calls_host": "calls before a module's first constructor are not counted",
    "daemon_and_exec": NO_FORK, "fork_children": NO_FORK, "fork_raw": NO_FORK,
    "vfork_spawn": NO_FORK,
    "ifunc_resolver": "PE has no ifunc",
    "longjmp_from_handler": NO_SIGNALS, "sigaltstack_handler": NO_SIGNALS,
    "signal_storm": NO_SIGNALS,
    "ucontext_foreign_scheduler": "longjmp unwinds, so it cannot go to another fiber's stack",
}
# winpthreads runs cleanup handlers before it leaves any frame. None removes an edge.
OTHER_EDGES = {"thread_exit_cancel": {"quitter>cleanup": None, "sleeper>cleanup": None,
                                      "quit_inner>cleanup": 10, "sleep_inner>cleanup": 10}}
# The first is without the recorder.
MODES = ("file", "trace", "count", "trace --clock sampled", "trace --budget 0.1%")
QUICK = {
    "before_after_main", "crash_segv", "dlopen_reuse", "exception_destructors",
    "exception_foreign_catcher", "longjmp_foreign", "longjmp_frames", "lto_two_files",
    "threads_concurrent", "exception_passes_frames", "assembly_fibers",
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
    wine.start(tools=True)


def for_windows(command, compilers):
    command = ELF_ONLY.sub("", command).replace("libhooks.so", "libhooks.dll")
    command = re.sub(r"\bprog\b", "prog.exe", command).replace("strip", f"{wine.TRIPLE}-strip")
    if compilers == wine.CLANG and "-flto" in command:
        command += " -fuse-ld=lld -Qunused-arguments"
    return command


def in_wine(command):
    return command.replace("./prog", "wine prog.exe")


def recording(command, mode):
    if mode == "file":
        return f"FTRACE_OUTPUT=case.ftrace {in_wine(command)}"
    return command.replace(
        "./prog", f"wine {shlex.quote(str(wine.EXE))} record --mode {mode} -o case.ftrace prog.exe")


class Cases(wine.WineCase):
    def check(self, folder, compilers, options, modes):
        port = Path(shutil.copytree(folder, self.dir / folder.name, dirs_exist_ok=True))
        case = json.loads((port / "case.json").read_text())
        case["build"] = [for_windows(command, compilers) for command in case["build"]]
        case["exit"] = STATUSES.get(case["exit"], case["exit"])
        edges = {**case.get("edges", {}), **OTHER_EDGES.get(folder.name, {})}
        case["edges"] = {name: calls for name, calls in edges.items() if calls is not None}
        (port / "case.json").write_text(json.dumps(case))
        extra = f" -I{HERE / 'posix'}"
        check_case(self, port, *(compiler + extra for compiler in compilers), options, modes,
                   target=wine.TARGET, plain=in_wine, env=wine.ENV, recording=recording)

    def check_all(self, options, *modes_by_compiler):
        for compilers, modes in zip(wine.COMPILERS, modes_by_compiler):
            for folder in CASES:
                if folder.name in NOT_PORTABLE or not (FULL or folder.name in QUICK):
                    continue
                if (folder.name, compilers) == ("openmp", wine.CLANG):  # no libomp for MinGW
                    continue
                with self.subTest(case=folder.name, cc=compilers[0]):
                    self.check(folder, compilers, options, modes)

    def test_counts_and_edges_are_exact_at_O2(self):
        self.check_all("-O2 -fomit-frame-pointer", MODES if FULL else MODES[1:3],
                       MODES[:3] if FULL else MODES[:1])

    if FULL:
        def test_counts_and_edges_are_exact_at_O0(self):
            self.check_all("-O0", MODES[1:2], MODES[1:2])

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
