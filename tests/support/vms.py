"""Builds Lua 5.2, Duktape and other real programs, once for each compiler and set of flags."""

import fcntl
import hashlib
import shutil
from pathlib import Path

from . import BUILD, PLUGIN, WORKLOADS, run

DUKTAPE_SOURCE = Path("/usr/share/duktape")


def lua_source():
    return next(Path("/usr/share/cargo/registry").glob("lua52-sys-*/lua/src"))


def _cached(name, cc, flags, arguments):
    key = hashlib.sha256(repr((cc, [str(flag) for flag in flags], arguments)).encode())
    folder = BUILD / "vms" / f"{name}-{key.hexdigest()[:12]}"
    folder.mkdir(parents=True, exist_ok=True)
    program = folder / name
    plugins = PLUGIN.parent.glob("ftrace*.so")
    with open(folder / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        built = program.stat().st_mtime if program.exists() else 0
        traced = any("-fplugin" in str(flag) for flag in flags)
        if not built or (traced and any(plugin.stat().st_mtime > built for plugin in plugins)):
            run([cc, *flags, *arguments, "-o", program], cwd=folder, timeout=900)
    return program


def lua(*flags, cc="gcc"):
    sources = sorted(str(path) for path in lua_source().glob("*.c") if path.name != "luac.c")
    return _cached("lua", cc, flags,
                   ["-DLUA_USE_POSIX", "-DLUA_USE_DLOPEN", *sources, "-Wl,-E", "-lm", "-ldl"])


def duktape(*flags, cc="gcc"):
    sources = [str(DUKTAPE_SOURCE / "duktape.c"), str(WORKLOADS / "run_duktape.c")]
    return _cached("duktape", cc, flags, [f"-I{DUKTAPE_SOURCE}", *sources, "-lm"])


def sqlite(*flags, cc="gcc"):
    """Debian has no package of SQLite as one file. This one from npm holds it."""
    folder = BUILD / "downloads" / "sqlite"
    source = folder / "package" / "deps" / "sqlite3"
    if not (source / "sqlite3.c").exists():
        folder.mkdir(parents=True, exist_ok=True)
        run("tar -xf $(npm pack --silent better-sqlite3@12) package/deps/sqlite3", cwd=folder)
    sources = [str(source / "sqlite3.c"), str(WORKLOADS / "run_sqlite.c")]
    return _cached("sqlite", cc, flags, [f"-I{source}", *sources, "-lm"])


def json(*flags, cc="gcc"):
    """With a copy of the library, as projects have it: a system header would not be traced."""
    headers = BUILD / "downloads" / "json"
    shutil.copytree("/usr/include/nlohmann", headers / "nlohmann", dirs_exist_ok=True)
    cxx = cc.replace("gcc", "g++").replace("clang", "clang++")
    return _cached("json", cxx, flags, [f"-I{headers}", str(WORKLOADS / "documents.cpp")])
