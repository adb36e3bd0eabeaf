"""OTF2 archives, read by otf2-print."""

import resource
import signal

from export.fixtures import AWKWARD_CALLS, TracedCase
from export.otf2 import read_archive
from export.test_estimates import CALLS, STORY
from support import BUILD, FTRACE


def limit_files():
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))


class Otf2(TracedCase):
    def write_archive(self, *arguments, output="run.otf2", **options):
        return self.sh([FTRACE, "export", "trace.ftrace", "-o", output, *arguments], **options)

    def read(self, *arguments):
        self.write_archive(*arguments)
        return read_archive(self.dir / "run.otf2")

    def files(self):
        return {path: path.is_file() and path.read_bytes() for path in self.dir.rglob("*")}

    def test_counts_and_times_are_the_reports(self):
        self.record_program("shop")
        archive = self.read()
        self.assertEqual(archive.calls, self.calls())
        self.assertEqual(len(archive.by_location), 2)
        waited = self.json("info")["waited_ns"]
        for name, ns in self.column("exclusive_ns", "--raw").items():
            self.assertAlmostEqual(archive.own_ns[name], ns, msg=name,
                                   delta=2 * archive.calls[name] + 1000 + waited)
        for selectors in self.late_window(), ["--under", "restock"]:
            self.assertEqual(self.read(*selectors).calls, self.calls(*selectors))

    def test_awkward_names_stay_text(self):
        self.record_awkward()
        self.assertEqual(self.read().calls, AWKWARD_CALLS)

    def test_counted_calls_are_exact_and_estimates_are_marked(self):
        self.sh([BUILD / "tests/trace/write_story", "trace.ftrace", STORY])
        archive = self.read()
        self.assertEqual(archive.calls, CALLS)
        self.assertEqual(archive.marked["estimated"], {"B", "D", "e [sampled]"})
        self.assertRegex(archive.text, "Description .*Budget")

    def test_any_other_name_is_a_folder(self):
        self.record_program("shop")
        self.export("otf2")
        self.assertEqual(read_archive(self.dir / "out/traces.otf2").calls, self.calls())

    def test_a_failure_loses_nothing_and_leaves_nothing(self):
        self.record_program("shapes", "long", "70000", level="-O2")
        self.assertEqual(self.read().calls, self.calls())  # of more than one chunk
        self.write("src/main.c", "")
        self.write("exports.def", "")
        before = self.files()
        for output, message in (("prog.otf2", "prog is in the way"),
                                ("src.otf2", "src is in the way"),
                                ("exports.otf2", "exports.def is in the way"),
                                ("missing/run.otf2", "No such file"), ("prog", "Not a directory"),
                                ("-", "Name it with -o")):
            result = self.write_archive("--format", "otf2", output=output, status=2)
            self.assertIn(message, result.stderr)
        for output in "run.otf2", "new":
            result = self.write_archive("--format", "otf2", output=output, status=2,
                                        preexec_fn=limit_files, restore_signals=False)
            self.assertIn(f"cannot write {output}", result.stderr)
        self.assertEqual(self.files(), before)
