"""A short, seeded run of each fuzzer under the sanitizers. FTRACE_FULL=1 makes it a long one."""

import platform
import random
import re
import tempfile
from pathlib import Path

from support import FULL, ROOT, Case, run
from values.traces import requests

FLAGS = ["clang-19", "-O1", "-gline-tables-only", "-fno-inline", "-D_GNU_SOURCE",
         "-DFUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION", "-fno-sanitize-recover=all", f"-I{ROOT}",
         f"-I{ROOT}/tools", f"-I{ROOT}/runtime/arch/{platform.machine()}",
         "-isystem/usr/include/libiberty", "-DHAVE_DECL_BASENAME=1", "-ffunction-sections"]
TOOLS = ROOT / "tools"

# The moves of session_reader.c, each as often as it should come; the last is a word in the stream.
MOVES = [0] * 20 + [1, 2, 2, 3, 4, 5, 5, 5] + [10] * 30
LAST_MOVES = [5, 6, 6, 7, 8]
CALLS = [1, 1, 2, 3]
NOTES = [note << 3 for note in (9, 10, 10, 11, 12, 13, *range(19, 32))]


def session_seed(rng):
    moves = [*rng.choices(MOVES + rng.choice([[], [8]]), k=80), *rng.choices(LAST_MOVES, k=3), 5]
    notes = rng.choice([[], NOTES])
    words = (move << 56 | rng.getrandbits(56) & ~0xfb | rng.choice(CALLS + notes * (move == 10))
             for move in moves)
    return b"".join(word.to_bytes(8, "little") for word in words)


class Readers(Case):
    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory(prefix="ftrace-fuzz-")
        cls.addClassCleanup(scratch.cleanup)
        sources = [path for folder in ("base", "trace", "ingest", "replay", "symbol")
                   for path in (TOOLS / folder).glob("*.c") if "_windows" not in path.name]
        sources += [TOOLS / "record" / f"{name}.c" for name in
                    ("drain", "reader", "crowd", "crew", "counters", "endings", "lookout",
                     "silence", "shared", "shared_posix", "clocks")]
        run([*FLAGS, "-fsanitize=fuzzer-no-link,address,undefined", "-c", *sources],
            cwd=scratch.name)
        cls.library = Path(scratch.name) / "libtools.a"
        run(["ar", "rcs", cls.library, *Path(scratch.name).glob("*.o")])

    def fuzz(self, name, runs, must_reach):
        self.sh([*FLAGS, "-fsanitize=fuzzer,address,undefined", ROOT / "tests/fuzz" / f"{name}.c",
                 self.library, "-Wl,--gc-sections", "-lzstd", "-lxxhash", "-liberty",
                 "-o", name])
        result = self.sh([f"./{name}", "-seed=1", f"-runs={runs}", "-timeout=60",
                          "-malloc_limit_mb=1024", "-print_coverage=1", "-print_funcs=0", "seeds"],
                         timeout=None)
        self.assertIn(f"Done {runs} runs", result.stderr)
        reached = re.findall(r"^COVERED_FUNC: .* /\S*/tools/(\S+):\d+$", result.stderr, re.M)
        self.assertEqual(set(must_reach) - set(reached), set())

    def test_no_file_breaks_its_reader(self):
        for trace in (ROOT / "tests" / "trace" / "formats").glob("*.ftrace"):
            self.write(f"seeds/{trace.name}", trace.read_bytes())
        self.write("seeds/raw-values", requests())
        self.record(self.build(ROOT / "tests/values/programs/server.c", api=True),
                    output="seeds/values")
        self.fuzz("file_reader", 60000 if FULL else 8000,
                  ["trace/index.c", "replay/player.c", "ingest/values.c", "trace/value_reader.c"])

    def test_nothing_in_shared_memory_breaks_the_recorder(self):
        rng = random.Random(1)
        for i in range(100):
            self.write(f"seeds/{i}", session_seed(rng))
        self.fuzz("session_reader", 25000 if FULL else 3000,
                  ["record/drain.c", "ingest/tape.c", "ingest/counts.c", "ingest/fibers.c",
                   "ingest/stacks.c"])
