"""Writes what the runtime would have written to FTRACE_OUTPUT, had things happened at given times.

runtime/event_layout.h has the layout. Times are in nanoseconds, and the clock ticks twice in each.
"""

import struct

PAGE = 4096
TICKS = 2
END, TIME, OFF_CPU, OVERHEAD, WAITED, CLOCK, HOOK_COST, BLOB = range(1, 9)
START_NS = 1000


class RawTrace:
    def __init__(self, hook_ns=0, resolution_ns=1):
        self.words, self.ids, self.resolution_ns = [], {}, resolution_ns
        self.blob(1, struct.pack("<3I", 1, 7, 7) + b"app\0app\0")
        self.note(HOOK_COST, hook_ns * TICKS * 256)
        self.now = 0

    def note(self, note, value):
        self.words.append(value << 8 | note << 3 | 4)

    def blob(self, kind, data):
        self.note(BLOB, len(data) << 8 | kind)
        self.words += (int.from_bytes(data[at:at + 8], "little") for at in range(0, len(data), 8))

    def tick(self):
        return (START_NS + self.now) * TICKS

    def spend(self, ns, off_cpu=0):
        self.now += ns
        self.note(TIME, self.tick())
        if off_cpu:
            self.note(OFF_CPU, off_cpu)

    def pause(self, note, ns):
        """Time in the runtime: OVERHEAD or WAITED."""
        self.now += ns
        self.note(note, self.tick())

    def event(self, kind, name):
        if name not in self.ids:
            self.ids[name] = len(self.ids) + 1
            names = f"{name}\0{name}\0app.c\0app\0".encode()
            self.blob(2, struct.pack("<3I", self.ids[name], 1, 0) + names)
        self.spend(0)
        self.words.append(self.tick() % 2**18 << 46 | self.ids[name] << 2 | kind)

    def enter(self, name):
        self.event(1, name)

    def exit(self, name):
        self.event(2, name)

    def call(self, name, ns, off_cpu=0):
        self.enter(name)
        self.spend(ns, off_cpu)
        self.exit(name)

    def bytes(self):
        self.note(CLOCK, START_NS + self.now)
        self.note(END, 0)
        size = -(-(16 + 8 * len(self.words)) // PAGE) * PAGE
        header = struct.pack("<8s2I5Q2I2Q4I32s96s4s", b"\x89FTRAW\r\n", 1, PAGE, 0,
                             START_NS * TICKS, START_NS, 0, self.resolution_ns * TICKS, 0, 0,
                             PAGE + size, PAGE + size, 1, 1, 0, 4, b"test", b"host", b"app")
        chunk = struct.pack(f"<8s2I{len(self.words)}Q", b"FRAWCHNK", size, 1, *self.words)
        return header.ljust(PAGE, b"\0") + chunk.ljust(size, b"\0")
