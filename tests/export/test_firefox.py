"""The Firefox Profiler's format, read by the profiler's own code as its command line has it."""

import json
import time
from collections import Counter

from export.fixtures import AWKWARD_CALLS, TracedCase, install_once
from export.test_estimates import CALLS, STORY
from support import BUILD, FULL, ROOT

CLIENT = ROOT / "node_modules/@firefox-devtools/profiler-cli/dist/profiler-cli.js"

# The columns of version 70's tables, with the table that each one indexes.
TABLES = {
    "stackTable": {"frame": "frameTable", "prefixOffset": None},
    "frameTable": {"func": "funcTable", "category": "categories", "nativeSymbol": "nativeSymbols",
                   **dict.fromkeys(["address", "lib", "inlineDepth", "subcategory", "line",
                                    "innerWindowID", "column", "originalLocation"])},
    "funcTable": {"name": "stringArray", "resource": "resourceTable", "source": "sources",
                  **dict.fromkeys(["isJS", "relevantForJS", "lineNumber", "columnNumber",
                                   "originalLocation"])},
    "resourceTable": {"name": "stringArray", "host": "stringArray", "type": None},
    "nativeSymbols": dict.fromkeys(["libIndex", "address", "name", "functionSize"]),
    "sources": {"filename": "stringArray",
                **dict.fromkeys(["id", "startLine", "startColumn", "sourceMapURL", "content"])},
    "sourceLocationTable": dict.fromkeys(["source", "line", "column"]),
}
THREAD_TABLES = {
    "samples": {"stack": "stackTable", "time": None, "weight": None},
    "markers": {"name": "stringArray", "category": "categories",
                **dict.fromkeys(["data", "startTime", "endTime", "phase"])},
}


class Firefox(TracedCase):
    def ask(self, *words, **options):
        return self.sh(["node", CLIENT, *words, "--session", "s"],
                       env={"PROFILER_CLI_SESSION_DIR": str(self.dir)}, **options)

    def load(self):
        """Gives the first thread's times and calls by function, as the profiler has them."""
        install_once(CLIENT.exists, ["npm", "ci"])
        self.addCleanup(self.ask, "stop", status=None)
        result = self.ask("load", "out", status=None)
        # The client gives its server half a second to start, and then leaves it starting.
        deadline = time.monotonic() + 120
        is_starting = "did not become ready" in result.stderr
        while is_starting and result.returncode and time.monotonic() < deadline:
            result = self.ask("status", status=None)
        self.assertEqual(result.returncode, 0, result.stderr)
        self.ask("thread", "select", "t-0")
        functions = json.loads(self.ask("thread", "functions", "--json").stdout)["functions"]
        calls = Counter()
        markers = json.loads(self.ask("thread", "markers", "--list", "--json").stdout)
        for marker in markers["flatMarkers"]:
            calls[marker["name"]] += marker["data"]["calls"]
        return {row["name"]: row for row in functions}, calls

    def read(self, *arguments):
        """Exports, and checks the shape of every table."""
        self.export("firefox", *arguments)
        self.profile = profile = json.loads((self.dir / "out").read_text())
        self.shared = shared = profile["shared"]
        sizes = {"categories": len(profile["meta"]["categories"]),
                 "stringArray": len(shared["stringArray"]),
                 **{name: shared[name]["length"] for name in TABLES}}
        for holder, tables in [(shared, TABLES), *((t, THREAD_TABLES) for t in profile["threads"])]:
            for name, columns in tables.items():
                self.assertEqual(holder[name].keys() - {"length", "weightType"}, columns.keys())
                for key, target in columns.items():
                    column = holder[name][key]
                    self.assertEqual(len(column), holder[name]["length"], f"{name}.{key}")
                    if target:
                        self.assertLessEqual(set(column), {None, *range(sizes[target])})
        for index, offset in enumerate(shared["stackTable"]["prefixOffset"]):
            self.assertIn(offset, range(index + 1))
        for thread in profile["threads"]:
            self.assertEqual(thread["samples"]["time"], sorted(thread["samples"]["time"]))
        return profile["threads"]

    def marked_calls(self):
        calls = Counter()
        for thread in self.profile["threads"]:
            for name, data in zip(thread["markers"]["name"], thread["markers"]["data"]):
                calls[self.shared["stringArray"][name]] += data["calls"]
        return calls

    def name_of(self, frame):
        function = self.shared["frameTable"]["func"][frame]
        return self.shared["stringArray"][self.shared["funcTable"]["name"][function]]

    def test_the_profiler_shows_the_reports_times_and_calls(self):
        self.record_program("shop")
        self.assertEqual([thread["isMainThread"] for thread in self.read()], [True, False])
        shown, calls = self.load()
        self.assertEqual(calls, self.calls("--under", "main"))
        self.assertEqual(self.marked_calls(), self.calls())
        waited = self.json("info")["waited_ns"]
        rows = self.rows("--raw", "--under", "main")
        self.assertEqual(shown.keys(), rows.keys())
        for name, row in rows.items():
            for theirs, ours in ("selfSamples", "exclusive_ns"), ("totalSamples", "inclusive_ns"):
                self.assertAlmostEqual(shown[name][theirs] * 1e6, row[ours], msg=name,
                                       delta=2 * sum(calls.values()) + 1000 + waited)

    def test_awkward_names_stay_text(self):
        self.record_awkward()
        self.read()
        self.assertEqual(self.marked_calls(), AWKWARD_CALLS)
        self.assertEqual(Counter(self.shared["funcTable"]["isJS"]), {False: 1, True: 7})
        if FULL:
            shown, calls = self.load()
            self.assertEqual((shown.keys(), calls), (AWKWARD_CALLS.keys(), AWKWARD_CALLS))

    def test_a_window_of_merged_files_keeps_its_threads_apart(self):
        self.record_program("shop")
        self.write("copy.ftrace", (self.dir / "trace.ftrace").read_bytes())
        self.assertEqual(len({thread["tid"] for thread in self.read("copy.ftrace")}), 4)
        window = ["copy.ftrace", *self.late_window()]
        self.read(*window)
        self.assertEqual(self.marked_calls(), self.calls(*window))

    def test_counted_calls_are_exact_and_estimates_are_marked(self):
        self.sh([BUILD / "tests/trace/write_story", "trace.ftrace", STORY])
        self.read()
        self.assertEqual(self.marked_calls(), CALLS)
        self.assertEqual({self.name_of(frame) for frame in self.shared["stackTable"]["frame"]
                          if self.shared["frameTable"]["subcategory"][frame]},
                         {"B", "D", "e [sampled]"})
        self.assertIn("Budget", json.dumps(self.profile["meta"]["extra"]))
