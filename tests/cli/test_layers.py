"""Includes point one way, as docs/architecture.md says."""

import functools
import graphlib
import posixpath
import re
import unittest

from support import ROOT

BELOW_ANALYSIS = ["naming/", "tools/trace/trace.h", "tools/replay/replay.h", "tools/base/"]
WRITING = ["tools/ingest/", "tools/trace/", "tools/base/", "runtime/event_layout.h"]

# What each folder may include from outside itself: whole folders, or single files.
ALLOWED = {
    "naming": [],
    "adapters": ["runtime/hook_abi.h"],
    "runtime": ["naming/"],
    "plugin-common": ["naming/", "runtime/hook_abi.h"],
    "plugin-gcc": ["plugin-common/", "runtime/hook_abi.h"],
    "plugin-clang": ["plugin-common/", "runtime/hook_abi.h"],
    "tools/base": [],
    "tools/symbol": ["tools/base/"],
    "tools/trace": ["tools/base/"],
    "tools/ingest": ["tools/trace/", "tools/base/", "tools/symbol/",
                     "runtime/event_layout.h", "runtime/value_layout.h"],
    "tools/replay": ["tools/trace/", "tools/base/"],
    # It reads descriptors in ELF files, to know traced code.
    "tools/sample": [*WRITING, "tools/symbol/", "runtime/hook_abi.h"],
    "tools/record": [*WRITING, "naming/rule.h",
                     "tools/sample/sampler.h", "runtime/session_layout.h",
                     # To attach to a running process.
                     "tools/sample/open_frames.h", "tools/sample/source/mapped.h",
                     "tools/sample/source/tracee.h", "tools/sample/source/transfer.h",
                     "runtime/attach_layout.h", "runtime/hook_abi.h",
                     "runtime/session_windows.h",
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
           for folder in ("adapters", "naming", "tools", "runtime", "plugin-*")
           for path in ROOT.glob(f"{folder}/**/*") if path.suffix in (".c", ".cpp", ".h", ".S")]


def folder_of(path):
    return re.match(r"(tools/)?[^/]+", path)[0]


def includes_of(source):
    return re.findall(r'^ *# *include *"(.*?)"', (ROOT / source).read_text(), re.M)


@functools.cache
def meanings_of(name):
    """Folders share file names, so an include can mean several files."""
    return [path for path in SOURCES if f"/{path}".endswith(f"/{name}")]


def include_graph(node_of):
    """What each node includes. A name means a file of the includer's own folder, if it can."""
    graph = {}
    for source in SOURCES:
        for name in includes_of(source):
            meanings = meanings_of(name)
            near = [path for path in meanings if folder_of(path) == folder_of(source)]
            graph.setdefault(node_of(source), set()).update(
                node_of(path) for path in near or meanings if node_of(path) != node_of(source))
    return graph


def without_suffix(path):
    return posixpath.splitext(path)[0]


def circle_in(graph):
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        return error.args[1]
    return None


class Layers(unittest.TestCase):
    def test_no_include_points_against_the_layers(self):
        wrong = []
        for source in SOURCES:
            folder = folder_of(source)
            self.assertIn(folder, ALLOWED, "a new folder needs a row here")
            for name in includes_of(source):
                meanings = meanings_of(name)
                if ".." in name or meanings and not any(
                        folder_of(path) == folder or
                        (path.startswith(tuple(ALLOWED[folder])) and
                         (path not in PRIVATE or folder in KNOW_THE_ENCODING))
                        for path in meanings):
                    wrong.append(f"{source} includes {name}")
        self.assertEqual(wrong, [])

    def test_no_files_include_each_other_in_a_circle(self):
        """x.c and x.h are one node, so two modules may not call each other either."""
        graph = include_graph(without_suffix)
        self.assertIsNone(circle_in(graph))
        graph["tools/base/memory"].add("tools/cli/input")
        self.assertIsNotNone(circle_in(graph), "the graph has lost its edges")

    def test_no_folders_include_each_other_in_a_circle(self):
        self.assertIsNone(circle_in(include_graph(folder_of)))
