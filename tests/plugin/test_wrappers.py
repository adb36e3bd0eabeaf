"""Programs that stand between a build and its compiler."""

from support import COMPILERS, PLUGIN, WORKLOADS, Case


class Wrappers(Case):
    def test_ccache_keeps_traced_and_plain_objects_apart(self):
        env = {"CCACHE_DIR": str(self.dir / "cache")}
        for cc, _ in COMPILERS:
            for flags, calls in (([], 0), ([f"-fplugin={PLUGIN}"], 177)) * 2:
                self.sh(["ccache", cc, "-O2", *flags, "-c", WORKLOADS / "fib.c"], env=env)
                self.sh([cc, "fib.o", "-o", "prog"])
                self.record("./prog", "10")
                self.assertEqual(self.calls()["fib"], calls)
        self.assertIn("direct_cache_hit\t4", self.sh("ccache --print-stats", env=env).stdout)

    def test_programs_with_a_sanitizer_of_their_own_are_recorded(self):
        for cc, _ in COMPILERS:
            for sanitizer in ("address", "thread", "memory")[:2 if cc == "gcc" else 3]:
                with self.subTest(cc=cc, sanitizer=sanitizer):
                    self.build(WORKLOADS / "fib.c", f"-fsanitize={sanitizer}", cc=cc)
                    self.record("setarch", "-R", "./prog", "20")
                    self.assertEqual(self.calls()["fib"], 21891)
