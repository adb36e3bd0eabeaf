"""Makes the image of Debian's `scratch` run the script named after it, which it otherwise ignores.

The image is in format 6502: a header, and then objects of 32-bit words, each with up to three
words of header.
"""

import struct
from pathlib import Path

SCRATCH = Path("/usr/share/scratch/Scratch.image")
ASSOCIATION_WORDS, BYTES, METHOD = 2, range(8, 12), range(12, 16)


class Image:
    def __init__(self, data):
        self.data = bytearray(data)
        self.word = struct.Struct(">I" if data[:4] == (6502).to_bytes(4, "big") else "<I")
        start, size, base = (self.word.unpack_from(data, at)[0] for at in (4, 8, 12))
        self.shift = start - base
        self.objects = {}  # by address: format, and size with the header
        at = base
        while at < base + size:
            first = self.read(at)
            at += {0: 8, 1: 4, 3: 0}[first & 3]
            length = self.read(at) & 0xfc if first & 3 else first & ~3
            self.objects[at] = (self.read(at) >> 8 & 15, length)
            at += length

    def read(self, address):
        return self.word.unpack_from(self.data, address + self.shift)[0]

    def fields(self, address):
        return [self.read(at) for at in range(address + 4, address + self.objects[address][1], 4)]

    def text(self, address):
        kind, length = self.objects.get(address, (0, 0))
        at = address + self.shift
        return self.data[at + 4:at + length - kind % 4].decode("latin1") if kind in BYTES else None

    def literals(self, method):
        return self.fields(method)[1:1 + (self.read(method + 4) >> 10 & 255)]

    def method(self, selector):
        """A method dictionary holds a count, an array of methods, and then their selectors."""
        symbols = {address for address in self.objects if self.text(address) == selector}
        for address, (kind, _) in self.objects.items():
            fields = self.fields(address) if kind == 3 else []
            for index, key in enumerate(fields[2:]):
                if key in symbols and self.objects.get(fields[1], (0,))[0] == 2:
                    return self.fields(fields[1])[index]
        raise LookupError(selector)

    def known_literals(self):
        """What methods refer to: texts as they are, and globals with @ in front."""
        found = {}
        for method in (address for address, (kind, _) in self.objects.items() if kind in METHOD):
            for literal in self.literals(method):
                if self.objects.get(literal) == (1, 4 + 4 * ASSOCIATION_WORDS):
                    found[f"@{self.text(self.read(literal + 4))}"] = literal
                else:
                    found[self.text(literal)] = literal
        return found


def scriptable_image():
    image = Image(SCRATCH.read_bytes())
    method, known = image.method("readDocumentFile"), image.known_literals()
    names = ["@FileStream", "@Smalltalk", "getSystemAttribute:", "readOnlyFileNamed:", "fileIn"]
    first_literal = method + image.shift + 8
    for index, name in enumerate(names):
        image.word.pack_into(image.data, first_literal + 4 * index, known[name])
    push_global, push_two, send_one, send_none, return_top = 0x40, 0x77, 0xe0, 0xd0, 0x7c
    code = bytes([push_global, push_global + 1, push_two, send_one + 2, send_one + 3,
                  send_none + 4, return_top])
    at = first_literal + 4 * len(image.literals(method))
    image.data[at:at + len(code)] = code
    return bytes(image.data)
