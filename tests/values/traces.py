"""Raw traces with values, whose times are known."""

import struct

from support.raw import RawTrace

PARAMETER, RESULT, MARK, COUNTER = range(4)
SIGNED, UNSIGNED, BOOL, FLOAT, DOUBLE, POINTER = range(6)
ARGUMENT = 10
HOSTILE = '=1+1</script>"\n\033[31m'


def bits_of(real, form="d"):
    return int.from_bytes(struct.pack("<" + form, real), "little")


class ValuedTrace(RawTrace):
    """runtime/value_layout.h has the layout."""

    def key(self, name, kind=SIGNED, role=PARAMETER, of=None, **enumerators):
        self.ids[object()] = key = len(self.ids) + 1
        names = b"".join(struct.pack("<q", bits) + text.encode() + b"\0"
                         for text, bits in enumerators.items())
        self.blob(10, struct.pack("<4I", key, self.ids[of] if of else 0, role, kind) +
                  name.encode() + b"\0" + names)
        return key

    def value(self, key, value, is_cut=False):
        if isinstance(value, str):
            text = value.encode()
            for at in range(0, len(text), 7):
                self.note(ARGUMENT, int.from_bytes(text[at:at + 7], "little"))
            form, payload = 3, len(text) << 1 | is_cut
        elif -2**31 <= value < 2**31:
            form, payload = 0, value % 2**32
        else:
            self.note(ARGUMENT, value % 2**32)
            form, payload = 2, value % 2**64 >> 32
        self.note(0, payload << 24 | key << 2 | form)

    def call_with(self, name, ns, values):
        self.enter(name)
        for key, value in values.items():
            self.value(key, value)
        self.spend(ns)
        self.exit(name)


def requests():
    """Three requests, whose ids come last. Each runs instructions that take 100 us times `op`."""
    trace = ValuedTrace()
    request, size = trace.key("request", role=MARK), trace.key("size", UNSIGNED)
    op = trace.key("op", ADD=1, PLUS=1, MUL=2, DIV=3)
    result, queue = trace.key("", role=RESULT), trace.key("queue", DOUBLE, COUNTER)
    trace.enter("main")
    for name, length, ops in ("a", 100, [1, 1, 2]), ("b", 5000, [3, 1, 9]), (HOSTILE, 9000, [2]):
        trace.enter("handle")
        trace.value(size, length)
        trace.value(queue, bits_of(len(ops) + length / 8))
        for code in ops:
            trace.call_with("execute", code * 100_000, {op: code, result: -code})
        trace.call_with("allocate", 1000, {size: 16})
        trace.call("log", 1000)
        trace.value(request, name)
        trace.exit("handle")
    trace.call("execute", 50_000)
    trace.exit("main")
    return trace.bytes()
