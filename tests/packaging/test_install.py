"""The installed product, used from outside the checkout after its folder has been moved."""

import re
import shutil
import tempfile
from pathlib import Path

from support import BUILD, COMPILERS, Case, run

from .consumer import PROGRAM, check_cmake_consumer


class Install(Case):
    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory(prefix="ftrace-test-")
        cls.addClassCleanup(scratch.cleanup)
        first, cls.prefix = Path(scratch.name, "first"), Path(scratch.name, "moved").resolve()
        run(["cmake", "--install", BUILD, "--prefix", first])
        first.rename(cls.prefix)
        cls.ftrace = cls.prefix / "bin" / "ftrace"

    def commands(self):
        listing = self.sh([self.ftrace, "--help"]).stdout.split("Commands:\n")[1]
        return [line.split()[0] for line in listing.split("\n\n")[0].splitlines()]

    def test_the_moved_command_uses_its_own_plugin_and_runtime(self):
        flag = self.sh([self.ftrace, "flags"]).stdout.strip()
        self.assertEqual(flag, f"-fplugin={self.prefix}/lib/ftrace/ftrace.so")
        self.write("app.c", PROGRAM)
        for cc, _ in COMPILERS:
            with self.subTest(cc=cc):
                self.sh([cc, "-O2", flag, "app.c", "-o", "app"])
                maps = self.sh([self.ftrace, "record", "--", "cat", "/proc/self/maps"],
                               status=None).stdout
                self.assertIn(f"{self.prefix}/lib/ftrace/libftrace.so", maps)
                self.sh([self.ftrace, "record", "--", "./app"])
                self.assertEqual(self.calls(), {"main": 1, "parse": 3})

    def test_find_package_instruments_links_and_checks(self):
        for cc, _ in COMPILERS:
            with self.subTest(cc=cc):
                check_cmake_consumer(self, "find_package(ftrace 0.1 REQUIRED)",
                                     f"-DCMAKE_PREFIX_PATH={self.prefix}",
                                     f"-DCMAKE_C_COMPILER={cc}")
                shutil.rmtree(self.dir / "out")

    def test_pkg_config_gives_the_plugin_and_the_runtime(self):
        self.write("app.c", PROGRAM)
        for kind, options in (("", "--libs"), ("-static", "--libs --static")):
            with self.subTest(options=options):
                self.sh(f"gcc {kind} app.c -o app $(pkg-config --cflags {options} ftrace) "
                        "-fplugin-arg-ftrace-exclude=main",
                        env={"PKG_CONFIG_PATH": f"{self.prefix}/lib/pkgconfig"})
                self.sh(["./app"], env={"FTRACE_OUTPUT": f"out{kind}.ftrace"})
                self.assertEqual(self.calls(trace=f"out{kind}.ftrace"), {"parse": 3})

    def test_a_meson_dependency_gives_the_plugin_and_the_runtime(self):
        self.write("app.c", PROGRAM)
        self.write("meson.build", "project('app', 'c')\n"
                   "executable('app', 'app.c', dependencies: dependency('ftrace'))\n")
        self.sh("meson setup out && meson compile -C out && FTRACE_OUTPUT=trace.ftrace out/app",
                env={"PKG_CONFIG_PATH": f"{self.prefix}/lib/pkgconfig"})
        self.assertEqual(self.calls(), {"main": 1, "parse": 3})

    def test_the_manual_page_has_every_command_and_option(self):
        page = self.sh(["man", "--warnings", "-M", self.prefix / "share" / "man", "ftrace"],
                       env={"MANWIDTH": "100", "LC_ALL": "C"})
        self.assertEqual(page.stderr, "")
        sections = dict(re.findall(r"^   (\w+)\n((?:\n|    .*\n)+)", page.stdout, re.M))
        self.assertEqual(list(sections), self.commands())
        for command, section in sections.items():
            usage = self.sh([self.ftrace, command, "--help"]).stdout
            self.assertEqual(re.findall(r"--[a-z-]+", section), re.findall(r"--[a-z-]+", usage))

    def complete(self, *words):
        script = """source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
            _ftrace "$1" "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[@]}" """
        source = self.prefix / "share" / "bash-completion" / "completions" / "ftrace"
        return self.sh(["bash", "-c", script, source, self.ftrace, *words]).stdout.split()

    def test_bash_completes_commands_options_and_choices(self):
        self.assertEqual(self.complete(""), [*self.commands(), "--help", "--version"])
        self.assertEqual(self.complete("record", "--mo"), ["--mode"])
        self.assertEqual(self.complete("report", "--format", ""), ["text", "json", "csv"])
        self.assertEqual(self.complete("report", "--format", "=", "j"), ["json"])
        self.assertEqual(self.complete("record", "-o", ""), [])
        self.assertIn("pkg-config", self.complete("record", "--", "pkg-c"))
