"""`record --sample` on compiled code."""

import os

from support import COMPILERS, FTRACE, ROOT, flags

from .case import PROGRAMS, SamplingCase


class Samples(SamplingCase):
    def mixed(self, *options, **named):
        return self.build(PROGRAMS / "mixed.c", *self.plain_library(), *options, **named)

    def assert_times_add_up(self):
        """Exclusive times sum to the root's inclusive time, and none has wrapped below zero."""
        rows = self.rows()
        under_main = self.rows("--under", "main")
        for time in ("", "cpu_"):
            self.assertEqual(sum(row[f"{time}exclusive_ns"] for row in under_main.values()),
                             rows["main"][f"{time}inclusive_ns"])
        for row in rows.values():
            self.assertTrue(0 <= row["cpu_exclusive_ns"] <= row["exclusive_ns"]
                            <= row["inclusive_ns"] < 1e12, row)

    def test_untraced_code_takes_its_time_from_the_frame_that_called_it(self):
        for cc, _ in COMPILERS:
            with self.subTest(cc):
                self.sample(self.mixed(cc=cc))
                self.assertEqual(self.calls(), {"main": 1, "own": 1, "delegate": 1})
                beneath, rows = self.beneath(), self.rows()
                self.assert_near(beneath["delegate>plain_apple"], 100)
                self.assert_near(beneath["delegate>plain_melon"], 200)
                self.assert_near(rows["own"]["cpu_exclusive_ns"] / 1e6, 100)
                self.assertGreater(rows["delegate"]["exclusive_ns"], 40e6, "it slept")
                self.assertIsNone(rows["plain_apple"]["calls"])
                self.assertEqual(rows["plain_apple"]["file"], str(PROGRAMS / "plain.c"))
                self.assert_times_add_up()

    def test_selectors_apply_to_sampled_rows(self):
        self.sample(self.mixed())
        whole = self.rows()
        hidden = self.rows("--hide", "plain_melon")
        self.assertEqual(hidden["delegate"]["exclusive_ns"],
                         whole["delegate"]["exclusive_ns"] + whole["plain_melon"]["exclusive_ns"])
        self.assertNotIn("plain_melon", self.rows("--depth", "2"))
        middle = f"{whole['main']['inclusive_ns'] * 4 // 5}ns"
        halves = [self.sampled(edge, middle).get("plain_melon", 0) for edge in ("--to", "--from")]
        self.assertAlmostEqual(sum(halves), whole["plain_melon"]["exclusive_ns"] / 1e6, delta=35)
        self.sh([FTRACE, "check", "trace.ftrace", "plain_melon == 0"], status=2)

    def test_calls_far_shorter_than_the_period_get_their_share(self):
        self.sample(self.mixed(), "brief")
        self.assertEqual(self.calls(), {"main": 1, "brief": 1000000})
        rows = self.rows()
        self.assertGreater(rows["plain_brief"]["exclusive_ns"],
                           0.5 * rows["brief"]["cpu_inclusive_ns"])
        self.assert_times_add_up()
        self.assertGreater(self.beneath()["brief>plain_brief"],
                           0.9 * rows["plain_brief"]["inclusive_ns"] / 1e6)

    def test_traced_code_and_the_runtime_get_no_rows(self):
        static = ["-static", PROGRAMS / "plain.c", *flags("--libs", "--static")]
        builds = {
            "plain": lambda: self.mixed(),
            "stripped": lambda: self.mixed("-s"),
            "branch sites": lambda: self.mixed("-fplugin-arg-ftrace-sites=branch"),
            "static": lambda: self.build(PROGRAMS / "mixed.c", *static),
        }
        for name, build in builds.items():
            with self.subTest(name):
                self.sample(build(), "tiny")
                self.assertEqual(self.calls()["tiny"], 4000000)
                ours = {row: ms for row, ms in self.sampled().items() if row in ("main", "tiny")
                        or row.startswith(("[unnamed code]", "hook_", "prog+"))}
                self.assertLess(sum(ours.values()), 1, ours)  # start-up code has no sites

    def test_threads_forks_and_execs_keep_their_own_samples(self):
        self.sample(self.mixed(), "family")
        beneath = self.beneath()
        self.assert_near(beneath["worker>plain_melon"], 100)
        self.assert_near(beneath["delegate>plain_melon"], 200)
        self.assert_near(beneath["delegate>plain_apple"], 100)
        self.assert_near(self.sampled()["plain_apple"], 200)

    def test_samples_after_a_killed_threads_last_event_stay_in_its_open_frames(self):
        self.sample(self.mixed(), "killed", status=137)
        self.assert_near(self.beneath()["main>plain_apple"], 100)
        self.assertEqual(self.calls(), {"main": 1})
        self.assert_times_add_up()

    def test_a_program_without_the_plugin_gets_a_flat_profile_that_needs_no_binary(self):
        self.sh(["gcc", "-O2", PROGRAMS / "mixed.c", PROGRAMS / "plain.c", "-o", "bare"])
        result = self.sample("sh", "-c", "./bare && rm bare")
        self.assertNotIn("plugin", result.stderr)
        self.assertEqual(self.calls(), {})
        self.assert_near(self.sampled()["plain_apple"], 100)
        self.assert_near(self.sampled()["plain_melon"], 200)
        self.assertTrue(self.json("report")["complete"])
        for form in ("perfetto", "chrome", "speedscope", "pprof", "callgrind", "dot", "folded"):
            self.sh([FTRACE, "export", "trace.ftrace", "--format", form, "-o", "out"])
        self.assertIn("plain_melon [sampled]", (self.dir / "out").read_text())

    def test_stripped_functions_are_told_apart_by_address(self):
        self.sh(["gcc", "-O2", PROGRAMS / "mixed.c", PROGRAMS / "plain.c", "-o", "bare"])
        symbols = [line.split() for line in self.sh(["nm", "bare"]).stdout.splitlines()]
        address = next(int(words[0], 16) for words in symbols if words[-1] == "plain_melon")
        self.sh(["strip", "bare"])
        self.sample("./bare")
        self.assert_near(self.sampled()[f"bare+{address:#x}"], 200)

    def test_cxx_names_are_demangled(self):
        self.sh(["g++", "-O2", "-xc++", PROGRAMS / "mixed.c", PROGRAMS / "plain.c", "-o", "bare"])
        self.sample("./bare")
        self.assertIn("plain_melon(int)", self.sampled())

    def test_a_traced_function_with_an_abi_tag_gets_no_sampled_row(self):
        self.write("tagged.cpp", """#include "plain.h"
            [[gnu::abi_tag("v2"), gnu::noinline]] void tagged() { SPIN(50000000) }
            int main() { tagged(); }""")
        self.sample(self.build("tagged.cpp", f"-I{PROGRAMS}", "-fplugin-arg-ftrace-sites=branch",
                               cc="g++"))
        self.assertEqual([(row["name"], row["calls"]) for row in self.json("report")["functions"]
                          if "tagged" in row["name"]], [("tagged()", 1)])

    def test_a_paused_run_is_sampled_only_in_its_regions(self):
        program = self.build(PROGRAMS / "region.c", *self.plain_library(), api=True)
        self.sample(program, options=["--paused"])
        self.assertNotIn("plain_melon", self.sampled())
        self.assert_near(self.sampled()["plain_apple"], 200)
        self.assert_near(self.beneath()["inner>plain_apple"], 100)

    def test_the_monotonic_clock_and_the_ring_agree(self):
        program = self.mixed()
        for options, env in (([], {"FTRACE_CLOCK": "monotonic"}), (["--ring", "8M"], {})):
            with self.subTest(options=options, env=env):
                self.sample(program, options=options, env=env)
                self.assert_near(self.beneath()["delegate>plain_melon"], 200)

    def test_damage_anywhere_is_noticed(self):
        self.sample(self.mixed())
        whole = (self.dir / "trace.ftrace").read_bytes()
        for at in range(100, len(whole), len(whole) // 20):
            self.write("bad.ftrace", whole[:at] + bytes([whole[at] ^ 0x40]) + whole[at + 1:])
            self.assertFalse(self.json("info", trace="bad.ftrace")["complete"], at)

    def test_a_refusal_names_the_setting_and_runs_nothing(self):
        self.sh(["gcc", "-DNO_PTRACE", PROGRAMS / "forbid.c", "-o", "forbid"])
        result = self.sh(["./forbid", FTRACE, "record", "--sample", "touch", "ran"], status=125)
        self.assertIn("sysctl kernel.perf_event_paranoid=2", result.stderr)
        self.assertEqual(os.listdir(self.dir), ["forbid"])

    def test_the_ocamlopt_example(self):
        result = self.sh([ROOT / "examples" / "ocamlopt" / "run"])
        self.assertIn("solutions: 2680", result.stdout)
        times = self.sampled()
        self.assertRegex(max(times, key=times.get), r"^camlQueens(__|\.)")
        self.assertRegex(result.stdout, r"camlQueens(__|\.)safe_\d+ \[sampled\] +\S*queens.ml:\d+")
