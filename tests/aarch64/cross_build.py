"""The whole project, built for aarch64 against Debian's arm64 libraries, in the build folder."""

import fcntl

from aarch64.emulation import GCC, TRIPLE
from support import BUILD, ROOT, run

FOLDER = BUILD / "aarch64"
SYSROOT = FOLDER / "root"
TREE = FOLDER / "build"
LIBRARIES = SYSROOT / "usr" / "lib" / TRIPLE
LIBRARY_PATH = f"{LIBRARIES}:{SYSROOT}/lib/{TRIPLE}"
PACKAGES = ["libbz2-1.0", "libdw-dev", "libdw1", "libelf-dev", "libelf1", "libiberty-dev",
            "liblzma-dev", "liblzma5", "libxxhash-dev", "libxxhash0", "libzstd-dev", "libzstd1",
            "libevent-dev", "libevent-core-2.1-7", "libevent-extra-2.1-7", "zlib1g", "zlib1g-dev",
            # GCC's C compiler as it is on an aarch64 machine, and what it and its headers need.
            "cpp-12", "libgmp-dev", "libgmp10", "libisl23", "libmpc3", "libmpfr6",
            "libopen-trace-format2-dev", "libopen-trace-format2-10", "libncurses-dev",
            "libncursesw6", "libtinfo6", "busybox-static"]


def unpack_packages():
    """With lists and a cache of its own, apt leaves this machine's packages as they are."""
    apt = FOLDER / "apt"
    (apt / "partial").mkdir(parents=True, exist_ok=True)
    settings = ["APT::Architecture=arm64", "APT::Architectures=arm64", "Acquire::Languages=none",
                f"Dir::State::lists={apt}", f"Dir::Cache={apt}", "Dir::State::status=/dev/null"]
    options = [f"-o{setting}" for setting in settings]
    run(["apt-get", *options, "update"])
    depends = run(["apt-cache", *options, "depends", "linux-image-cloud-arm64"]).stdout
    kernel = depends.split("Depends:")[1].split()[0]
    run(["apt-get", *options, "download", kernel, *PACKAGES], cwd=FOLDER)
    for package in FOLDER.glob("*.deb"):
        run(["dpkg-deb", "-x", package, SYSROOT])
    # Debian's links into /lib are absolute, and ncurses names its library with no folder.
    for link in LIBRARIES.glob("*.so"):
        if link.is_symlink() and (target := link.readlink()).is_absolute():
            link.unlink()
            link.symlink_to(f"{SYSROOT}{target}")
    (LIBRARIES / "libncursesw.so.6").symlink_to(SYSROOT / "lib" / TRIPLE / "libncursesw.so.6")


def build():
    if not (LIBRARIES / "libz.so").exists():
        unpack_packages()
    run(["cmake", "-S", ROOT, "-B", TREE, "-GNinja", "-DCMAKE_SYSTEM_NAME=Linux",
         "-DCMAKE_SYSTEM_PROCESSOR=aarch64", f"-DCMAKE_C_COMPILER={GCC[0]}",
         f"-DCMAKE_CXX_COMPILER={GCC[1]}", f"-DCMAKE_PREFIX_PATH={SYSROOT}/usr",
         f"-DCMAKE_EXE_LINKER_FLAGS=-Wl,--disable-new-dtags,-rpath,{LIBRARY_PATH}",
         f"-DCMAKE_CXX_FLAGS=-isystem {SYSROOT}/usr/include/{TRIPLE}",
         "-DFTRACE_CLANG_VERSIONS=", "-DFTRACE_WERROR=ON", "-DFTRACE_TESTS=OFF"],
        env={"PKG_CONFIG_LIBDIR": f"{LIBRARIES}/pkgconfig", "PKG_CONFIG_SYSROOT_DIR": str(SYSROOT)})
    run(["cmake", "--build", TREE, "-j2", "--target", "ftrace", "ftrace_runtime",
         "ftrace_loader", "ftrace-gcc-12"], timeout=900)


def build_project():
    """Tests that run at once share the folder."""
    FOLDER.mkdir(exist_ok=True)
    with open(FOLDER / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        build()
