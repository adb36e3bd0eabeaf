"""Sampling by ftrace.exe. Each program runs for a set CPU time, which load does not change."""

import re

from support import ROOT, WORKLOADS
from windows import wine

INCLUDES = [f"-I{ROOT}", f"-I{ROOT / 'tools'}"]
LIBRARY = """static volatile unsigned sink;
__attribute__((noinline)) static void inner(int rounds) {
    for (int i = 0; i < rounds; i++) sink = sink * 31 + i;
}
void in_library(int rounds) { volatile char room[5000 + sink % 8]; inner(rounds); room[0] = 0; }
"""


def setUpModule():
    wine.start(tools=True)


def as_coff(assembly):
    """ocamlopt's code for Linux, less what it leaves out for MinGW, unwind tables above all."""
    assembly = re.sub(r"^\s*\.(cfi_\w+|type|size|loc|file|section \.note)\b.*\n", "", assembly,
                      flags=re.M)
    return re.sub(r"\.section \.rodata.*", '.section .rdata,"dr"', assembly).replace("@PLT", "")


class Sampling(wine.WineCase):
    def stacks(self):
        """Milliseconds by stack."""
        self.sh("ftrace export --format folded -o folded trace.ftrace")
        lines = (self.dir / "folded").read_text().replace(" [sampled]", "").splitlines()
        return {line.rsplit(" ", 1)[0]: int(line.rsplit(" ", 1)[1]) / 1e6 for line in lines}

    def link_with_sampler(self, source):
        libraries = [wine.TOOLS / f"tools/{name}/libftrace_{name}.a" for name in ("sample", "base")]
        self.compile(*INCLUDES, wine.PROGRAMS / source, *libraries, "-static", traced=False)

    def test_untraced_code_is_named_beneath_its_callers(self):
        self.compile("-shared", "-s", self.write("library.c", LIBRARY), output="library.dll",
                     traced=False)
        self.compile(wine.PROGRAMS / "busy.cpp", "library.dll", "-static", cc=wine.GCC[1])
        self.exe("record", "--sample", "--", "./prog.exe")
        beneath = {f"{edge['caller']}>{edge['callee']}": edge["inclusive_ns"] / 1e6
                   for edge in self.json("graph")["edges"]}
        inner, = (edge for edge in beneath if edge.startswith("in_library>library.dll+0x"))
        for edge, expected in {"calls_library()>in_library": 400, inner: 400,
                               "on_thread(void*)>work::untraced(int)": 200,
                               "calls_generated()>generated": 200,
                               "in_child()>work::untraced(int)": 200}.items():
            self.assertTrue(0.5 * expected < beneath.get(edge, 0) < 1.5 * expected, (edge, beneath))
        self.assertLess(beneath.get("main>Sleep", 0), 100)

    def test_ocaml_code_with_no_sites_tables_or_frame_pointers_has_whole_stacks(self):
        self.write("machine.ml", (wine.PROGRAMS / "machine.ml").read_text())
        self.sh("ocamlopt -nopervasives -nodynlink -S -c machine.ml")
        self.write("coff.s", as_coff((self.dir / "machine.s").read_text()))
        self.compile("coff.s", wine.PROGRAMS / "machine_host.c", traced=False)
        self.assertRegex(self.exe("profile", "./prog.exe").stdout, r"camlMachine__leaf_\d+")
        times = {}
        for stack, ms in self.stacks().items():
            stack = re.sub(r"camlMachine__|_\d+\b", "", stack)
            times[stack] = times.get(stack, 0) + ms
        trunk = ("RtlUserThreadStart;BaseThreadInitThunk;mainCRTStartup;__tmainCRTStartup;main;"
                 "enter_ocaml;entry;nested;nested;nested;nested;guarded;")
        ends = ("switch;leaf", "switch;wide;leaf", "handler;leaf")
        self.assertEqual({stack for stack in times if stack.endswith("leaf")},
                         {trunk + end for end in ends})
        self.assertTrue(300 < sum(times.values()) < 750, times)

    def test_the_decoder_agrees_with_zydis_on_the_c_library(self):
        libc = self.sh("gcc -print-file-name=libc.so.6").stdout.strip()
        self.sh(["objcopy", "-O", "binary", "-j", ".text", libc, "text"])
        sample = ROOT / "tools" / "sample"
        self.sh(["gcc", "-O1", *INCLUDES, ROOT / "tests/sampling/programs/decoders.c",
                 sample / "windows/encoding.c", sample / "arch/x86_64/machine.c", "-lZydis"])
        self.assertGreater(int(self.sh("./a.out text").stdout), 200000)

    def test_the_unwinders_agree_with_the_systems_at_every_instruction(self):
        self.link_with_sampler("unwinders.c")
        library = self.sh([wine.GCC[1], "-print-file-name=libstdc++-6.dll"]).stdout.strip()
        instructions, by_tables, plain, by_code = map(
            int, self.wine("prog.exe", library, output=None).stdout.split())
        self.assertGreater(plain, instructions / 2 + 50000)
        self.assertEqual(by_tables, 0)
        # What only an exception reaches is guessed.
        self.assertLess(by_code, plain / 20)

    def test_no_damaged_program_breaks_its_reader(self):
        self.compile("-Wl,--strip-debug", WORKLOADS / "fib.c", output="whole.exe")
        self.link_with_sampler("damaged.c")
        self.assertTrue(200 < int(self.wine("prog.exe", "whole.exe", output=None).stdout) < 300)
