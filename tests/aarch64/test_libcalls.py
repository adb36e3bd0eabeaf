"""Library calls on aarch64, under QEMU."""

from aarch64.emulation import CLANG, GCC, Emulated
from libcalls import CALLS, CALLS_OUTPUT, CONTROL, LIBRARY, LINK, PROGRAMS, among
from support import FULL

ALL = {"FTRACE_LIBCALLS": "*"}


class LibraryCalls(Emulated):
    def setUp(self):
        super().setUp()
        self.sh([GCC[0], *LIBRARY])

    def test_counts_are_exact(self):
        builds = [(GCC[0], "-fno-plt"), (CLANG[0], "-O2")]
        if FULL:
            builds += [(GCC[0], "-O0 -fno-plt"), (GCC[0], "-fno-pie -no-pie -Wl,-z,now"),
                       (GCC[0], "-fno-plt -fplugin-arg-ftrace-sites=branch"),
                       (CLANG[0], "-fuse-ld=lld -mbranch-protection=standard")]
        for cc, options in builds:
            with self.subTest(cc=cc, options=options):
                self.cross_build(cc, PROGRAMS / "calls.c", *options.split(), *LINK)
                self.assertEqual(self.record_to_file("./prog", env=ALL).stdout, CALLS_OUTPUT)
                self.assertEqual(among(self.edges(), CALLS), CALLS)

    def test_every_way_out_of_a_library_call(self):
        for cc in [GCC[1], CLANG[1]][:2 if FULL else 1]:
            with self.subTest(cc=cc):
                self.cross_build(cc, PROGRAMS / "control.cpp", "-mbranch-protection=standard",
                                 "-rdynamic", *LINK)
                alone = self.sh(["qemu-aarch64", "./prog"]).stdout
                self.assertEqual(self.record_to_file("./prog", env=ALL).stdout, alone)
                # QEMU's vfork is a fork that writes over its parent's events.
                expected = {edge: calls for edge, calls in CONTROL.items() if "borrows" not in edge}
                self.assertEqual(among(self.edges(), expected), {**expected, "main>each": 1})
