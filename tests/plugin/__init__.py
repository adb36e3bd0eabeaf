"""What the plugin's tests share."""

import functools
import os
import struct
from collections import Counter, namedtuple

import support
from support import PLUGIN, Case

USE = f"-fplugin={PLUGIN}"
# By a site's code.
KINDS = ["enter", "exit", "leaf", "reenter", "land", "arrive", "unwind", "tail",
         "enter", "enter", "leaf", "enter"]
Descriptor = namedtuple("Descriptor", "name short_name file line")

# FTRACE_TEST_GCC lists more compilers, separated by colons. Each needs its back end built.
_MORE = ["gcc-11"] * support.FULL + os.environ.get("FTRACE_TEST_GCC", "").split(":")
GCCS = [("gcc", "g++")] + [(cc, "g++".join(cc.rsplit("gcc", 1))) for cc in _MORE if cc]
COMPILERS = GCCS + [pair for pair in support.COMPILERS if pair not in GCCS]


def option(text):
    return f"-fplugin-arg-ftrace-{text}"


def for_each(compilers, levels=None):
    """Runs a test for each compiler, as self.cc and self.cxx, and each level, as self.level."""
    def decorate(test):
        @functools.wraps(test)
        def run(self):
            for self.cc, self.cxx in compilers:
                for self.level in levels or ["-O2"]:
                    with self.subTest(cc=self.cc, level=self.level):
                        test(self)
        return run
    return decorate


class Binary:
    """The descriptors and patched sites of a linked ELF file, read without the runtime."""

    def __init__(self, path):
        self.data = path.read_bytes()
        table, = struct.unpack_from("<Q", self.data, 0x28)
        count, names = struct.unpack_from("<HH", self.data, 0x3c)
        headers = [struct.unpack_from("<I12xQQQ", self.data, table + 64 * i) for i in range(count)]
        self.sections = {self._string(headers[names][2] + name): place for name, *place in headers}

    def _string(self, offset):
        return self.data[offset:self.data.index(0, offset)].decode()

    def _offset(self, address):
        return next(offset + address - start for start, offset, size in self.sections.values()
                    if start and start <= address < start + size)

    def _follow(self, address):
        return address + struct.unpack_from("<i", self.data, self._offset(address))[0]

    def _addresses(self, section, step):
        start, _, size = self.sections.get(section, (0, 0, 0))
        return range(start, start + size, step)

    def _descriptor(self, address):
        strings = [self._string(self._offset(self._follow(address + at))) for at in (0, 4, 8)]
        line, = struct.unpack_from("<I", self.data, self._offset(address + 12))
        return Descriptor(*strings, line)

    def descriptors(self):
        return sorted(self._descriptor(at) for at in self._addresses("ftrace_functions", 16))

    def names(self):
        return {descriptor.short_name for descriptor in self.descriptors()}

    def sites(self):
        """How many sites there are of each (short name, kind)."""
        found = Counter()
        for entry in self._addresses("ftrace_sites", 4):
            if self._follow(entry) != entry:
                target = self._follow(self._follow(entry) + 1) + 4
                found[self._descriptor(target & ~15).short_name, KINDS[target & 15]] += 1
        return found


class PluginCase(Case):
    cc, cxx, level = "gcc", "g++", "-O2"

    def compile(self, source, *flags, name="main.c", **options):
        """Builds `source` as ./prog, with GCC checking its own data after each of our passes."""
        self.write(name, source)
        driver = self.cxx if name.endswith(".cpp") else self.cc
        checks = [] if "clang" in driver else ["-fchecking"]
        return Binary(self.build(self.level, *checks, name, *flags, cc=driver, **options))

    def trace(self, source, *flags, name="main.c", **options):
        """Builds, runs plain and then recorded, and returns the counts."""
        self.compile(source, *flags, name=name, **options)
        self.sh(["./prog"])
        self.record("./prog")
        return self.calls()

    def refusal(self, *flags):
        self.write("empty.c", "int f(void) { return 0; }\n")
        result = self.sh([self.cc, USE, *flags, "-c", "empty.c"], status=1)
        self.assertFalse((self.dir / "empty.o").exists())
        return result.stderr
