"""Includes point one way, as docs/architecture.md says."""

import re
import unittest

from support import ROOT

BELOW_ANALYSIS = ["naming/", "tools/trace/trace.h", "tools/replay/replay.h", "tools/replay/call.h",
                  "tools/base/"]
WRITING = ["tools/ingest/", "tools/trace/", "tools/base/", "runtime/event_layout.h"]

# What each folder may include from outside itself: whole folders, or single files.
ALLOWED = {
    "naming": [],
    "runtime": ["naming/"],
    "plugin-common": ["naming/", "runtime/hook_abi.h"],
    "plugin-gcc": ["plugin-common/", "runtime/hook_abi.h"],
    "plugin-clang": ["plugin-common/", "runtime/hook_abi.h"],
    "tools/base": [],
    "tools/symbol": ["tools/base/"],
    "tools/trace": ["tools/base/"],
    "tools/ingest": ["tools/trace/", "tools/base/", "runtime/event_layout.h"],
    "tools/replay": ["tools/trace/", "tools/base/"],
    # It reads descriptors in ELF files, to know traced code.
    "tools/sample": [*WRITING, "tools/symbol/", "runtime/hook_abi.h"],
    "tools/record": [*WRITING, "tools/sample/sampler.h", "runtime/session_layout.h",
                     "runtime/arch/x86_64/arch_clock.h", "runtime/arch/aarch64/arch_clock.h"],
    "tools/analysis": BELOW_ANALYSIS,
    "tools/export": ["tools/analysis/", "tools/symbol/", *BELOW_ANALYSIS],
    "tools/view": ["tools/analysis/", *BELOW_ANALYSIS],
    "tools/present": ["tools/analysis/", *BELOW_ANALYSIS],
    "tools/cli": ["tools/export/export.h", "tools/view/view.h", "tools/record/record.h",
                  "tools/ingest/raw_file.h", "tools/present/", "tools/analysis/", *BELOW_ANALYSIS],
}
PRIVATE = {"tools/trace/format.h", "tools/trace/store.h"}
KNOW_THE_ENCODING = {"tools/ingest", "tools/replay"}

SOURCES = [path.relative_to(ROOT).as_posix()
           for folder in ("naming", "tools", "runtime", "plugin-*")
           for path in ROOT.glob(f"{folder}/**/*") if path.suffix in (".c", ".cpp", ".h", ".S")]


def folder_of(path):
    return re.match(r"(tools/)?[^/]+", path)[0]


class Layers(unittest.TestCase):
    def test_no_include_points_against_the_layers(self):
        wrong = []
        for source in SOURCES:
            folder = folder_of(source)
            self.assertIn(folder, ALLOWED, "a new folder needs a row here")
            for name in re.findall(r'^ *# *include *"(.*?)"', (ROOT / source).read_text(), re.M):
                # Folders share file names, so an include is sound if it can mean an allowed file.
                meanings = [path for path in SOURCES if f"/{path}".endswith(f"/{name}")]
                if ".." in name or meanings and not any(
                        folder_of(path) == folder or
                        (path.startswith(tuple(ALLOWED[folder])) and
                         (path not in PRIVATE or folder in KNOW_THE_ENCODING))
                        for path in meanings):
                    wrong.append(f"{source} includes {name}")
        self.assertEqual(wrong, [])
