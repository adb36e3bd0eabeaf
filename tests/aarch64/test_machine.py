"""What is particular to aarch64: its registers, branch protection, sites and clock."""

import time
from pathlib import Path

from aarch64.emulation import CLANG, GCC, RUNTIME, Emulated

PROGRAMS = Path(__file__).parent / "programs"


class Machine(Emulated):
    def test_sites_keep_every_register(self):
        processors = {"neon": "cortex-a53",
                      "sve": "max,pauth-impdef=on,sve-default-vector-length=256",
                      "streaming": "max,pauth-impdef=on,sme_fa64=off"}
        for cc, form in (GCC[0], "patch"), (CLANG[0], "branch"):
            options = ["-fplugin-arg-ftrace-sites=branch"] if form == "branch" else []
            self.cross_build(cc, PROGRAMS / "registers.c", *options)
            for vectors, processor in processors.items():
                command = ["-cpu", processor, "./prog", vectors]
                with self.subTest(cc=cc, vectors=vectors):
                    self.record_to_file(*command)
                    self.assertEqual(self.calls()["pass"], 2000)
                    for mode in "trace", "count":
                        self.record("qemu-aarch64", *command, options=["--mode", mode])
                        self.assertEqual(self.calls()["pass"], 2000)

    def test_the_runtime_is_marked_for_branch_protection(self):
        for library in RUNTIME, RUNTIME.with_suffix(".a"):
            self.assertIn("AArch64 feature: BTI, PAC", self.sh(["readelf", "-n", library]).stdout)

    def test_guarded_code_is_traced_and_stays_guarded(self):
        for cc in GCC[0], CLANG[0]:
            with self.subTest(cc=cc):
                self.cross_build(cc, "-mbranch-protection=standard", "-shared", "-fPIC",
                                 "-nostartfiles", PROGRAMS / "guarded.c", output="libguarded.so",
                                 api=False)
                self.cross_build(cc, PROGRAMS / "trespass.c", "./libguarded.so")
                self.record_to_file("./prog")
                self.assertEqual(self.calls(), {"main": 1, "guarded": 1, "twice": 1, "stopped": 1})

    def test_linkers_fold_no_functions_and_drop_unused_ones(self):
        for cc, linker in [(GCC[0], ["-no-pie"]), (GCC[0], ["-fuse-ld=gold", "-Wl,--icf=all"]),
                           (CLANG[0], ["-fuse-ld=lld", "-Wl,--icf=all"]),
                           (CLANG[0], ["-fuse-ld=lld", "-Wl,--icf=all", "-flto"])]:
            with self.subTest(linker=linker):
                self.cross_build(cc, PROGRAMS / "twins.c", "-ffunction-sections",
                                 "-Wl,--gc-sections", *linker)
                self.record_to_file("./prog")
                self.assertEqual(self.calls(), {"main": 1, "first": 1, "second": 2})
                self.assertNotIn(" unused\n", self.sh("readelf -sW prog").stdout)

    def test_counts_regions_and_guest_frames_work(self):
        self.cross_build(GCC[0], PROGRAMS / "api.c", "-pthread")
        self.sh("qemu-aarch64 ./prog")
        self.assertEqual(self.calls()["work"], 20)
        self.assertEqual(self.edges()["work>guest16999"], 20)

    def test_times_are_in_nanoseconds_by_either_clock(self):
        self.cross_build(GCC[0], PROGRAMS / "nap.c")
        for record in self.record_to_file, lambda program: self.record("qemu-aarch64", program):
            start = time.monotonic_ns()
            record("./prog")
            elapsed = time.monotonic_ns() - start
            nap = self.rows()["nap"]
            self.assertTrue(190e6 < nap["inclusive_ns"] < elapsed * 1.05, nap)
            self.assertLess(nap["cpu_inclusive_ns"], nap["inclusive_ns"] / 2)

    def test_an_emulator_inside_a_script_needs_the_monotonic_clock(self):
        self.cross_build(GCC[0], PROGRAMS / "twins.c")
        command = ["sh", "-c", "qemu-aarch64 ./prog"]
        self.assertIn("FTRACE_CLOCK=monotonic", self.record(*command, status=125).stderr)
        self.assertFalse(self.json("report")["complete"])
        self.record(*command, env={"FTRACE_CLOCK": "monotonic"})
        self.assertEqual(self.calls(), {"main": 1, "first": 1, "second": 2})
