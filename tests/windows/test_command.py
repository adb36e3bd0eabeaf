"""ftrace.exe, built as docs/windows.md says, prints what ftrace prints."""

import gzip

from support import FTRACE, ROOT, WORKLOADS, micromamba, run
from windows import wine

ZSTD = wine.FOLDER / "zstd"
TOOLS = wine.FOLDER / "tools"
EXE = TOOLS / "bin" / "ftrace.exe"


def setUpModule():
    wine.start()
    if not (ZSTD / "Library" / "bin" / "zstd.dll").exists():
        run([micromamba(), "create", "-qy", "-p", ZSTD, "--platform", "win-64", "--no-deps",
             "-c", "conda-forge", "zstd"])
    run(["cmake", "-S", ROOT, "-B", TOOLS, "-G", "Ninja", "-DFTRACE_WERROR=ON",
         "--toolchain", ROOT / "cmake" / f"{wine.TRIPLE}.cmake",
         f"-DCMAKE_PREFIX_PATH={ZSTD / 'Library'}"])
    run(["cmake", "--build", TOOLS], timeout=800)


class Command(wine.WineCase):
    def exe(self, *arguments, **options):
        """With no DLL on the path: it must bring all that it needs."""
        return self.wine(EXE, *arguments, output=None, env={"WINEPATH": ""}, **options)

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
