"""MinGW's compilers, and one Wine server for the tests of a file."""

import fcntl
import os
import shlex
import subprocess
import unittest
from pathlib import Path

from support import BUILD, PLUGIN, ROOT, Case, flags, micromamba, run

TRIPLE = "x86_64-w64-mingw32"
TARGET = ("--target", TRIPLE)
GCC = (f"{TRIPLE}-gcc", f"{TRIPLE}-g++")
CLANG = (f"clang-19 --target={TRIPLE}", f"clang++-19 --target={TRIPLE}")
COMPILERS = (GCC, CLANG)
FOLDER = BUILD / "windows"
RUNTIME = PLUGIN.parent / TRIPLE
PACKAGES = FOLDER / "packages"
TOOLS = FOLDER / "tools"
EXE = TOOLS / "bin" / "ftrace.exe"
PROGRAMS = Path(__file__).parent / "programs"


def _folder_of(library):
    return os.path.dirname(run([GCC[1], f"-print-file-name={library}"]).stdout.strip())


LIBRARIES = f"{_folder_of('libstdc++-6.dll')};{_folder_of('libwinpthread-1.dll')}"
# No prompts to install Mono or Gecko, no menu entries, and no debugger after a crash.
ENV = {"WINEPREFIX": str(FOLDER / "wine"), "WINEDEBUG": "-all", "DISPLAY": "", "LC_ALL": "C.UTF-8",
       "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe,winedbg.exe=",
       "WINEPATH": f"{RUNTIME};{LIBRARIES}"}


def _quietly(*command, check=True):
    """What it starts lives on, and so must not hold a pipe of ours."""
    subprocess.run(command, env={**os.environ, **ENV}, check=check, timeout=600,
                   stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def _build_tools():
    """As docs/windows.md says."""
    if not (PACKAGES / "Library" / "bin" / "vcruntime140.dll").exists():
        run([micromamba(), "create", "-qy", "-p", PACKAGES, "--platform", "win-64", "--no-deps",
             "-c", "conda-forge", "zstd", "vc14_runtime"])
    if not (TOOLS / "build.ninja").exists():
        run(["cmake", "-S", ROOT, "-B", TOOLS, "-G", "Ninja", "-DFTRACE_WERROR=ON",
             "--toolchain", ROOT / "cmake" / f"{TRIPLE}.cmake",
             f"-DCMAKE_PREFIX_PATH={PACKAGES / 'Library'}"])
    run(["cmake", "--build", TOOLS], timeout=800)


def start(tools=False):
    """For setUpModule(). The server belongs to the build folder, so files take turns."""
    (FOLDER / "wine").mkdir(parents=True, exist_ok=True)
    lock = open(FOLDER / "lock", "w")
    unittest.addModuleCleanup(lock.close)
    fcntl.flock(lock, fcntl.LOCK_EX)
    if tools:
        _build_tools()
    unittest.addModuleCleanup(_quietly, "wineserver", "--kill", check=False)
    _quietly("wineserver", "--persistent=600", check=False)
    _quietly("wine", "cmd", "/c", "exit")


class WineCase(Case):
    def compile(self, *arguments, cc=GCC[0], output="prog.exe", api=False, traced=True):
        extra = flags("--cflags", *TARGET) + flags("--libs", *TARGET) if api else []
        self.sh([*shlex.split(cc), "-O2", *(flags(*TARGET) if traced else []), *arguments,
                 "-o", output, *extra])

    def wine(self, *command, output="trace.ftrace", env=None, **options):
        recording = {"FTRACE_OUTPUT": output} if output else {}
        return self.sh(["wine", *command], env={**ENV, **recording, **(env or {})}, **options)

    def exe(self, *arguments, **options):
        """Runs ftrace.exe with no DLL on the path: it must bring all that it needs."""
        return self.wine(EXE, *arguments, output=None, env={"WINEPATH": ""}, **options)
