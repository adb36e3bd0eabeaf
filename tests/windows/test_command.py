"""ftrace.exe, built as docs/windows.md says, prints what ftrace prints."""

import gzip
import re
import zipfile

from support import FTRACE, WORKLOADS
from windows import wine

# What every Windows 10 has.
SYSTEM_DLLS = r"(?i)(kernel32|msvcrt|ntdll|shell32|winmm|api-ms-win-crt-[-\w]+)\.dll"


def setUpModule():
    wine.start(tools=True)


class Command(wine.WineCase):
    def record_both(self):
        self.compile(WORKLOADS / "fib.c")
        self.wine("prog.exe", "12", output="w\u00efn \u6f22.ftrace")
        self.record(self.build(WORKLOADS / "fib.c"), "10", output="linux.ftrace")
        return "w\u00efn \u6f22.ftrace", "linux.ftrace"

    def test_it_reads_traces_of_either_system_as_linux_does(self):
        traces = self.record_both()
        commands = [["diff", *traces]]
        for trace in traces:
            commands += [[name, trace] for name in ("report", "graph", "tree", "replay", "info")]
            commands += [["report", trace, "--format", "json"], ["slowest", trace, "fib"],
                         ["check", trace, "main == 1"]]
        for command in commands:
            with self.subTest(command=command):
                self.assertEqual(self.exe(*command).stdout, self.sh([FTRACE, *command]).stdout)
        self.exe("check", traces[0], "main == 2", status=1)
        self.assertIn("cannot open absent", self.exe("report", "absent", status=2).stderr)

    def test_it_writes_the_same_files_and_replaces_old_ones(self):
        trace, _ = self.record_both()
        commands = [["export", trace, "--format", name] for name in
                    ("perfetto", "chrome", "speedscope", "pprof", "callgrind", "folded", "dot")]
        for command in commands + [["view", trace, "--no-open"]]:
            with self.subTest(command=command):
                self.exe(*command, "-o", "windows.out")
                self.sh([FTRACE, *command, "-o", "linux.out"])
                ours, theirs = (self.dir / name for name in ("windows.out", "linux.out"))
                read = gzip.decompress if "pprof" in command else bytes
                self.assertEqual(read(ours.read_bytes()), read(theirs.read_bytes()))
        refusal = self.exe(*commands[0], "-o", f".\\{trace}", status=2)
        self.assertIn("is the trace itself", refusal.stderr)
        self.assertEqual(list(self.dir.glob("*.tmp")), [])

    def test_globs_match_as_they_do_on_linux(self):
        names = ["a", "ab", "abb", "aB", "b_a", "ba1", "abab", "c9"]
        self.write("main.c", "".join(f"void {name}(void) {{}}\n" for name in names) +
                   f"int main(void) {{ {'(); '.join(names)}(); }}\n")
        self.record(self.build("main.c"))
        for pattern in ("a*", "*a*b", "?b*", "[!a]*", "[a-b]?", "*[[:digit:]]", "a[]B]", "\\a\\b",
                        "[^b-z]*b", "*[[:upper:]_]*"):
            command = ["report", "trace.ftrace", "--function", pattern, "--format", "csv"]
            with self.subTest(pattern=pattern):
                self.assertEqual(self.exe(*command).stdout, self.sh([FTRACE, *command]).stdout)

    def test_what_only_linux_has_is_refused_by_name(self):
        for command in (["flags"], ["top", "--", "prog.exe"]):
            self.assertIn("only on Linux", self.exe(*command, status=2).stderr)

    def test_the_zip_holds_every_dll_and_records_wherever_it_is_unpacked(self):
        self.sh(["cpack", "--config", wine.TOOLS / "CPackConfig.cmake", "-B", self.dir])
        archive, = self.dir.glob("ftrace-*-windows-x86_64.zip")
        zipfile.ZipFile(archive).extractall(self.dir / "Program Files \u6f22")
        root = self.dir / "Program Files \u6f22" / archive.stem
        for binary in [*root.rglob("*.exe"), *root.rglob("*.dll")]:
            headers = self.sh([f"{wine.TRIPLE}-objdump", "-p", binary]).stdout
            for name in re.findall(r"DLL Name: (\S+)", headers):
                self.assertTrue(re.fullmatch(SYSTEM_DLLS, name) or
                                (binary.parent / name.lower()).exists(), f"{binary} needs {name}")
        self.compile(WORKLOADS / "fib.c")
        self.wine(root / "bin" / "ftrace.exe", "record", "./prog.exe", "10", output=None,
                  env={"WINEPATH": "", "WINEDLLOVERRIDES": "winedbg.exe=;vcruntime140=n"})
        self.assertEqual(self.calls(), {"main": 1, "fib": 177})
