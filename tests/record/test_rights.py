"""The program gains no right through the recorder."""

import os
import random
from pathlib import Path

from support import ROOT, Case

SNAPSHOT = """
#include <ftrace.h>
#include <stdlib.h>
#include <unistd.h>
static void leaf(void) {}
int main(int argc, char **argv) {
    if (getenv("DROP") && (setgid(65534) || setuid(65534)))
        return 2;
    for (int i = 0; i < 1000000; i++)
        leaf();
    return ftrace_snapshot(argv[1]) != 0;
}"""


class Snapshots(Case):
    def setUp(self):
        super().setUp()
        self.build(self.write("main.c", SNAPSHOT), api=True)

    def build_old_asker(self):
        source = Path(__file__).parent / "programs" / "old_snapshot.c"
        self.sh(["gcc", "-D_GNU_SOURCE", f"-I{ROOT}", source, "-o", "old"])

    def test_a_snapshot_of_many_pieces_is_whole(self):
        names = random.Random(1)
        self.write("more.c", "".join(f"void f{names.getrandbits(1024):x}(void) {{}}\n"
                                     for _ in range(1000)))
        self.build("-O0", "main.c", "more.c", api=True)
        self.record("./prog", "copy")
        self.assertGreater((self.dir / "copy").stat().st_size, 2 * 65536)
        self.assertEqual(self.calls(trace="copy"), {"main": 1, "leaf": 1000000})

    def test_one_that_cannot_be_written_says_why(self):
        for path, options, reason in [("no/copy", [], "No such file"), (".", [], "of its own"),
                                      ("trace.ftrace", [], "of its own"),
                                      ("copy", ["--mode", "count"], "count mode")]:
            self.assertIn(reason, self.record("./prog", path, options=options, status=1).stderr)
            self.assertEqual(self.calls()["leaf"], 1000000)
        self.assertEqual(list(self.dir.glob("*.part")), [])

    def test_the_runtime_of_0_1_is_served_but_not_a_request_that_nobody_waits_for(self):
        self.build_old_asker()
        self.record("./old", self.dir / "copy")
        self.assertEqual(self.json("info", trace="copy")["calls"], 0)
        result = self.record("./old", self.dir / "forged", "without waiting", status=1)
        self.assertIn("cannot write the snapshot", result.stderr)
        self.assertFalse((self.dir / "forged").exists())

    def test_a_program_that_has_dropped_its_rights_writes_with_what_is_left(self):
        if os.geteuid() != 0:
            self.skipTest("changing user takes root")
        self.build_old_asker()
        self.dir.chmod(0o777)
        secret = self.write("private/file", "root's")
        secret.parent.chmod(0o700)
        for program, reason in ("./prog", "Permission denied"), ("./old", "fewer rights"):
            result = self.record(program, secret, options=["--ring", "1M"], env={"DROP": "1"},
                                 status=1)
            self.assertIn(reason, result.stderr)
            self.assertEqual(secret.read_text(), "root's")
        self.record("./prog", "copy", env={"DROP": "1"})
        self.assertEqual((self.dir / "copy").stat().st_uid, 65534)
        self.assertEqual(self.calls(trace="copy")["leaf"], 1000000)
