"""Real virtual machines, built with nothing added but the plugin."""

import json
from collections import Counter

from runtime import PROGRAMS
from support import COMPILERS, PLUGIN, RECORDINGS, WORKLOADS, Case, vms

TRACED = f"-fplugin={PLUGIN}"
FIXED = [PROGRAMS / "fixed_seeds.c",
         "-Wl,--wrap=luaS_hash,--wrap=gettimeofday,--wrap=malloc,--wrap=free"]


class Vms(Case):
    def run_vm(self, program, *prefix, scale="10"):
        if program.name == "lua":
            return self.sh([*prefix, "./vm", WORKLOADS / "mixed.lua", scale]).stdout
        return self.sh([*prefix, "./vm"], input=(WORKLOADS / "mixed.js").read_text()).stdout

    def use(self, program):
        (self.dir / "vm").unlink(missing_ok=True)
        (self.dir / "vm").symlink_to(program)
        return program

    def test_lua_is_unchanged_and_its_profile_exact(self):
        for cc, _ in COMPILERS:
            with self.subTest(cc):
                lua = self.use(vms.lua("-O2", TRACED, cc=cc))
                self.assertEqual(self.run_vm(lua), "854790\n")
                self.assertEqual(self.run_vm(lua, "ftrace", "record"), "854790\n")
                for options in ([], ["--raw"]):
                    rows = self.rows(*options)
                    self.assertEqual(sum(row["exclusive_ns"] for row in rows.values()),
                                     rows["main"]["inclusive_ns"])
                self.assertEqual(
                    [rows[name]["calls"] for name in ("luaB_pcall", "luaB_error", "str_format")],
                    [50000, 2000, 100000])
                self.assertEqual(self.edges()["lua_pcallk>luaD_pcall"], rows["lua_pcallk"]["calls"])

    def gcov_counts(self, program):
        counts = Counter()
        for data in program.parent.glob("*.gcda"):
            report = json.loads(self.sh(["gcov", "--json-format", "--stdout", data]).stdout)
            for file in report["files"]:
                for function in file["functions"]:
                    counts[function["name"]] += function["execution_count"]
            data.unlink()
        return +counts

    def compare_with_gcov(self, name):
        build = getattr(vms, name)
        # gcov has no count for a function that is inlined even at -O0.
        covered = self.use(build("-O0", "--coverage", "-Dalways_inline=unused", *FIXED))
        self.gcov_counts(covered)
        output = self.run_vm(covered, scale="1")
        expected = self.gcov_counts(covered)
        traced = self.use(build("-O2", TRACED, *FIXED))
        self.assertGreater(len(expected), 300)
        for options in RECORDINGS:
            self.assertEqual(self.run_vm(traced, "ftrace", "record", *options, scale="1"), output)
            found, self.maxDiff = self.calls(), None
            self.assertEqual({name: (expected[name], found[name]) for name in expected | found
                              if expected[name] != found[name]}, {}, options)

    def test_every_lua_count_equals_that_of_gcov(self):
        self.compare_with_gcov("lua")

    def test_every_duktape_count_equals_that_of_gcov(self):
        self.compare_with_gcov("duktape")
