"""The routes by which a JIT names its code."""

import os
from pathlib import Path

from support import BUILD, ROOT, flags

from .case import PROGRAMS, SamplingCase

LIBRARIES = BUILD / "lib" / "ftrace" / "jit"
UNNAMED = "[unnamed code]"


class Routes(SamplingCase):
    def setUp(self):
        super().setUp()
        (self.dir / "dumps").mkdir()
        self.sources = [PROGRAMS / "jit.c", *self.plain_library(), f"-L{LIBRARIES}", "-lopagent",
                        "-lCAJitNtfyLib"]
        self.sh(["gcc", "-O2", *self.sources, *flags("--cflags"), *flags("--libs"), "-o", "prog"])

    def jit(self, *arguments):
        result = self.sample("./prog", *arguments)
        for path in result.stdout.split():
            (self.dir / path).unlink()
        return result

    def test_a_reused_address_goes_by_its_name_at_the_time(self):
        for route in ("api", "opagent", "vtune", "codeanalyst", "codexl", "dump", "map"):
            with self.subTest(route):
                self.assertNotIn("malformed", self.jit(route).stderr)
                times = self.sampled()
                self.assert_near(times["first"], 100)
                self.assert_near(times["second"], 200)
                if route != "map":
                    self.assert_near(times[UNNAMED], 100)

    def test_amds_wide_names_become_utf_8_in_any_locale(self):
        self.sample("./prog", "codexl", "with a class", env={"LC_ALL": "C"})
        self.assert_near(self.sampled()["\u00e9\u65e5\U0001f600\U0001f600\ufffd::second"], 200)

    def test_amds_libraries_do_nothing_without_a_recorder(self):
        self.write("amd.c", "_Bool CAJIT_LogJITCode(); int AMDTJitProfileInitialize();\n"
                   "int main() { return AMDTJitProfileInitialize(0L) || "
                   '!CAJIT_LogJITCode(main, 1, L"f"); }')
        self.sh(["gcc", "amd.c", f"-L{LIBRARIES}", "-lAMDTJITProfileAgent", "-o", "amd"])
        self.sh(["./amd"], env={"LD_LIBRARY_PATH": str(LIBRARIES)})

    def test_generated_code_appears_beneath_the_traced_frame(self):
        self.build(*self.sources, api=True)
        self.jit("api")
        self.assert_near(self.beneath()["run_at>second"], 200)
        self.assertEqual(self.calls()["run_at"], 3)

    def test_a_forked_child_has_its_parents_names(self):
        self.jit("child")
        self.assert_near(self.sampled()["first"], 100)

    def test_one_id_in_two_clients_and_one_address_in_two_processes_keep_their_names(self):
        self.write("relay.c", "void relay(int (*f)(int, void *), int a, void *b) { f(a, b); }")
        self.sh("gcc -O0 -shared -fPIC relay.c -o relay.so")
        for arguments in (["two-clients", "./relay.so"], ["shared-dump"]):
            with self.subTest(arguments):
                self.jit(*arguments)
                self.assert_near(self.sampled()["first"], 100)
                self.assert_near(self.sampled()["second"], 200)

    def test_a_map_may_come_last_and_be_saved_in_any_way(self):
        result = self.jit("late-map", "\ufeff\r\n  %lX\t10  a b \r\n\r\n")
        self.assertNotIn("malformed", result.stderr)
        self.assert_near(self.sampled()["a b"], 100)
        self.jit("late-map", "%lx 10 " + "n" * 100000)
        self.assertTrue(any(name.startswith("n" * 4000) for name in self.sampled()))

    def test_malformed_files_give_a_warning_and_unnamed_code(self):
        for arguments, expected in ((["late-map", "%lx ten name\n"], 100), (["bad-dump"], 400)):
            with self.subTest(arguments):
                self.assertRegex(self.jit(*arguments).stderr, r"\d+\.(map|dump) is malformed")
                self.assert_near(self.sampled()[UNNAMED], expected)

    def test_a_map_left_by_an_earlier_process_is_ignored(self):
        result = self.sample("sh", "-c", 'map=/tmp/perf-$$.map; echo $map; '
                             'echo "0 7fffffffffffffff stale" >$map; touch -d "1 hour ago" $map; '
                             'exec ./prog api')
        Path(result.stdout.strip()).unlink()
        self.assertNotIn("stale", self.sampled())

    def test_libopagent_does_nothing_without_a_recorder(self):
        self.write("agent.c", "void *op_open_agent(); int op_write_native_code();\n"
                   'int main() { return op_write_native_code(op_open_agent(), "f", 1L, 0L, 1); }')
        self.sh(["gcc", "agent.c", f"-L{LIBRARIES}", "-lopagent", "-o", "agent"])
        self.sh(["./agent"], env={"LD_LIBRARY_PATH": str(LIBRARIES)})
        needs = self.sh(["readelf", "--version-info", "agent"]).stdout
        self.assertRegex(needs, r"libopagent\.so\.1 .*\n.*OPAGENT_1\.0")


class RealFiles(SamplingCase):
    def test_node_names_its_functions_by_either_file(self):
        for option in ("--perf-basic-prof", "--perf-prof"):
            with self.subTest(option):
                result = self.sample("node", option, PROGRAMS / "hot.js")
                Path(f"/tmp/perf-{result.stdout.strip()}.map").unlink(missing_ok=True)
                self.assertNotIn("malformed", result.stderr)
                times = self.sampled()
                self.assertIn("hotLoop", max(times, key=times.get))
                self.assertLess(times.get(UNNAMED, 0), 0.1 * max(times.values()))

    def test_the_parsers_survive_fuzzing(self):
        sample = ROOT / "tools" / "sample"
        self.sh(["clang-19", "-O1", "-g", "-D_GNU_SOURCE", f"-I{ROOT / 'tools'}",
                 "-fsanitize=fuzzer,address,undefined", "-fno-sanitize-recover=all",
                 Path(__file__).parent / "fuzz_jit.c", ROOT / "tools" / "base" / "memory.c",
                 *(sample / f"{name}.c" for name in
                   ("jit/jit", "jit/jitdump", "jit/perf_map", "ranges")),
                 "-o", "fuzz"])

        def words(*numbers):
            return b"".join(number.to_bytes(8, "little") for number in numbers)
        self.write("seeds/map", "1000 20 first\n1010 8 second\r\n0x1008 0x40 third")
        self.write("seeds/dump", words(1 << 32 | 0x4A695444, 40, 0, 0, 0)
                   + words(64 << 32, 5, 0, 16, 16, 32, 1) + b"name\0ret"
                   + words(64 << 32, 7, 0, 24, 24, 4, 2) + b"more\0ret"
                   + words(64 << 32 | 1, 6, 0, 32, 16, 32, 32, 1))
        runs = os.environ.get("FTRACE_FUZZ_RUNS", "60000")
        result = self.sh(["./fuzz", "-seed=1", f"-runs={runs}", "-max_len=10000", "seeds"])
        self.assertIn(f"Done {runs} runs", result.stderr)
