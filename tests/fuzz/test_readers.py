"""A short, seeded run of each fuzzer under the sanitizers. FTRACE_FULL=1 makes it a long one."""

import random

from support import FULL, ROOT, Case

FLAGS = ["clang-19", "-O1", "-g", "-D_GNU_SOURCE", "-DFUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION",
         "-fno-sanitize-recover=all", f"-I{ROOT}", f"-I{ROOT}/tools"]
RUNS = 1000000 if FULL else 10000


class Readers(Case):
    def test_no_file_or_chunk_breaks_its_reader(self):
        sources = [path for folder in ("base", "trace", "ingest", "replay")
                   for path in (ROOT / "tools" / folder).glob("*.c") if "_windows" not in path.name]
        self.sh([*FLAGS, "-fsanitize=fuzzer-no-link,address,undefined", "-c", *sources])
        objects = list(self.dir.glob("*.o"))
        for trace in (ROOT / "tests" / "trace" / "formats").glob("*.ftrace"):
            self.write(f"file_reader.seeds/{trace.name}", trace.read_bytes())
        rng = random.Random(1)
        for i in range(50):
            choices = [1, 1, 2, 3, *(note << 3 for note in (9, 10, 10, 11, 12, 13, *range(20, 29)))]
            words = (rng.getrandbits(63) & ~0xfb | rng.choice(choices) for _ in range(60))
            self.write(f"chunk_reader.seeds/{i}", b"".join(w.to_bytes(8, "little") for w in words))
        for name in ("file_reader", "chunk_reader"):
            with self.subTest(name):
                self.sh([*FLAGS, "-fsanitize=fuzzer,address,undefined",
                         ROOT / "tests" / "fuzz" / f"{name}.c", *objects, "-lzstd", "-lxxhash",
                         "-o", name])
                result = self.sh([f"./{name}", "-seed=1", f"-runs={RUNS}", "-timeout=60",
                                  "-malloc_limit_mb=1024", f"{name}.seeds"], timeout=None)
                self.assertIn(f"Done {RUNS} runs", result.stderr)
