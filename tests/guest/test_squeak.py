"""The Squeak plugin, in Debian's squeak-vm with the image of Scratch."""

import functools
from pathlib import Path

from support import BUILD

from .common import GuestCase
from .squeak_image import scriptable_image

PLUGINS = BUILD / "lib/ftrace/adapters/squeak"
VM = next(Path("/usr/lib/squeak").glob("*/squeakvm"))
SCRIPT = """
| answer file |
20 timesRepeat: [1000 factorial].
answer := Ftrace profile: [Ftrace profile: [30 benchFib]].
20 timesRepeat: [1000 factorial].
file := StandardFileStream new open: 'answer' forWrite: true.
file nextPutAll: answer printString; close.
Smalltalk quitPrimitive!
"""


class Squeak(GuestCase):
    image = staticmethod(functools.cache(scriptable_image))

    def squeak(self, plugins, *options):
        script = self.write("script.st", "Utilities classPool at: #AuthorInitials put: 'ft'!\n" +
                            (PLUGINS / "Ftrace.st").read_text() + SCRIPT)
        self.record(VM, "-plugins", plugins, "-vm-display-null", "-vm-sound-null",
                    self.write("scratch.image", self.image()), script,
                    options=["--paused", "--sample", *options], env={"HOME": str(self.dir)},
                    timeout=60)
        self.assertEqual((self.dir / "answer").read_text(), "2692537")
        rows = self.json("report")["functions"]
        self.assertIn(max(rows, key=lambda row: row["cpu_exclusive_ns"])["module"], [str(VM)])
        self.assertFalse([row["name"] for row in rows if "Multiply" in row["name"]])

    def test_the_stock_vms_time_in_a_block_is_sampled(self):
        self.squeak(f"{VM.parent}:{PLUGINS}")

    def test_guest_auto_supplies_the_plugin(self):
        self.squeak(VM.parent, "--guest", "auto")
