"""The formats that hold sums, each read by the program that it is for."""

import json
import os
import re
import signal
import subprocess
from collections import Counter
from xml.etree import ElementTree

from export.fixtures import AWKWARD, AWKWARD_CALLS, TracedCase
from support import FTRACE, on_one_core

FLAMEGRAPH = "/usr/share/perl5/Devel/NYTProf/flamegraph.pl"


def number(text):
    return int(text.replace(",", ""))


def nonzero(values):
    return {key: value for key, value in values.items() if value}


class Pprof(TracedCase):
    def pprof(self, *options):
        result = self.sh(["go", "tool", "pprof", *options, "out"], env={"HOME": str(self.dir)})
        self.assertEqual(result.stderr, "")
        return result.stdout

    def top(self, kind):
        """The flat and the cumulative values, by name."""
        text = self.pprof("-top", "-nodefraction=0", f"-sample_index={kind}",
                          *(["-unit=ns"] if kind != "calls" else []))
        rows = re.findall(r"^ *(\d+)(?:ns)? +\S+% +\S+% +(\d+)(?:ns)? +\S+%  (.*)$", text, re.M)
        return [nonzero({row[2]: int(row[i]) for row in rows}) for i in (0, 1)]

    def test_counts_and_times_are_the_reports(self):
        self.record_program("shop")
        self.export("pprof")
        self.assertEqual(self.top("calls")[0], self.calls())
        for kind, prefix in ("wall", ""), ("cpu", "cpu_"):
            self.assertEqual(self.top(kind), [self.column(f"{prefix}exclusive_ns"),
                                              self.column(f"{prefix}inclusive_ns")])

    def test_count_mode_gives_calls(self):
        self.record_program("shop", options=["--mode", "count"])
        self.export("pprof")
        self.assertEqual(self.top("calls")[0], self.calls())

    def test_awkward_names_stay_text(self):
        self.record_awkward()
        self.export("pprof")
        self.assertEqual(self.top("calls")[0], AWKWARD_CALLS)
        self.assertIn("</script>\\nevents: x\\xff", self.pprof("-comments"))

    def test_a_stack_a_million_deep_is_folded_and_keeps_its_counts(self):
        self.record_program("shapes", "deep", "1000000")
        self.assertIn("recursion is folded", self.export("pprof").stderr)
        self.assertEqual(self.top("calls")[0]["descend"], 1000000)

    def test_a_long_chain_of_distinct_functions_grows_linearly(self):
        self.build(self.write("chain.c", """
            #include <ftrace.h>
            #include <stdio.h>
            #include <stdlib.h>
            int main(int argc, char **argv) {
                char name[16];
                for (int i = 0; i < atoi(argv[1]); i++) {
                    sprintf(name, "f%05d", i);
                    ftrace_enter(ftrace_define(name, "chain", 1));
                }
                ftrace_restore(0);
            }"""), api=True)
        self.record("./prog", "3000")
        self.assertIn("lose their middles", self.export("pprof").stderr)
        flat, cumulative = self.top("calls")
        self.assertEqual(flat, self.calls())
        self.assertEqual((cumulative["main"], cumulative["(frames left out)"]), (3001, 3001 - 256))
        self.export("folded", "--weight", "calls")
        stacks = [line.split(";") for line in (self.dir / "out").read_text().splitlines()]
        self.assertEqual((len(stacks), max(map(len, stacks)), stacks[-1][-1]),
                         (3001, 256, "f02999 1"))


class Callgrind(TracedCase):
    def annotate(self, *options):
        result = self.sh(["callgrind_annotate", "--threshold=100", "--auto=no", "--show-percs=no",
                          *options, "out"])
        self.assertEqual(result.stderr, "")
        return result.stdout

    def costs(self, event, *options):
        text = self.annotate(f"--show={event}", *options)
        return nonzero({name: number(cost) for cost, name
                        in re.findall(r"^ *([\d,]+) +\S*shop\.c:(\w+)", text, re.M)})

    def test_times_and_edges_are_the_reports(self):
        self.record_program("shop")
        self.export("callgrind")
        for event, prefix in ("Wall", ""), ("CPU", "cpu_"):
            self.assertEqual(self.costs(event), self.column(f"{prefix}exclusive_ns"))
            self.assertEqual(self.costs(event, "--inclusive=yes"),
                             self.column(f"{prefix}inclusive_ns"))
        calls = Counter()
        for name, count in re.findall(r"> +\S*shop\.c:(\w+) \(([\d,]+)x\)",
                                      self.annotate("--tree=calling")):
            calls[name] += number(count)
        self.assertEqual(calls, self.calls())

    def test_each_function_is_listed_once_from_the_source_folder(self):
        self.write("a.c", "void far(void); void near(void) { far(); } int main(void) { near(); }")
        self.write("b.c", "volatile int n; void far(void) { while (n < 100000) n++; }")
        self.build("a.c", "b.c")
        self.record("./prog")
        self.export("callgrind")
        self.assertEqual(sorted(re.findall(r"\.c:(\w+)", self.annotate("--inclusive=yes"))),
                         ["far", "main", "near"])
        self.assertIn("while (n < 100000)", self.annotate("--auto=yes"))

    def test_a_window_keeps_each_functions_own_time(self):
        self.record_program("shop")
        window = self.late_window()
        self.export("callgrind", *window)
        self.assertEqual(self.costs("Wall"), self.column("exclusive_ns", *window))

    def test_count_mode_gives_calls(self):
        self.record_program("shop", options=["--mode", "count"])
        self.export("callgrind")
        self.assertEqual(self.costs("Calls"), self.calls())

    def test_awkward_names_stay_text(self):
        self.record_awkward()
        self.export("callgrind")
        text = self.annotate("--tree=calling")
        for name in AWKWARD:
            self.assertIn(f"{name}:{name} ({AWKWARD_CALLS[name]}x)", text)
        self.assertIn("</script>\\nevents: x\\xff", text)


class Gmon(TracedCase):
    def gprof(self, program="prog"):
        """Calls, recursive ones included, and own seconds, by name."""
        result = self.sh(["gprof", "-b", program, "out"])
        self.assertEqual(result.stderr, "")
        flat, graph = result.stdout.split("Call graph")
        seconds = {name: float(own) for own, name in re.findall(
            r"^ *[\d.]+ +[\d.]+ +([\d.]+) +\d+ +[\d.]+ +[\d.]+ +(.*)$", flat, re.M)}
        calls = Counter()
        for count, name in re.findall(r"^ *(?:[\d.]+ +){3}(\d+) +[\d.]+ +[\d.]+ +(.*)$", flat,
                                      re.M):
            calls[name] += int(count)
        for count, name in re.findall(r"^\[\d+\].* \d+\+(\d+) +([^< ].*?) \[\d+\]$", graph, re.M):
            calls[name] += int(count)
        return calls, seconds

    def test_counts_and_times_are_the_reports(self):
        self.record_program("shop")
        self.assertEqual(self.export("gmon").stderr, "")
        calls, seconds = self.gprof()
        self.assertEqual(calls, self.calls())
        for name, ns in self.column("exclusive_ns").items():
            self.assertAlmostEqual(seconds[name], ns / 1e9, delta=0.0051, msg=name)
        self.assertGreaterEqual(seconds["wait_for_delivery"], 0.06)

    def test_a_function_without_a_symbol_is_named_and_the_rest_stay_exact(self):
        self.write("a.c", """static volatile int sink;
            __attribute__((noinline)) void leaf(void) { sink++; }
            static inline void gone(void) { leaf(); }
            int main(void) { for (int i = 0; i < 9; i++) gone(); }""")
        self.build("a.c")
        self.record("./prog")
        self.assertRegex(self.export("gmon").stderr, "1 of the 3 functions, such as gone")
        self.assertEqual(self.gprof()[0], {"main": 1, "leaf": 9})

    def test_overloads_and_static_namesakes_get_their_own_counts(self):
        self.write("a.cc", """static void helper() {}
            namespace n { void f(int) { helper(); } void f(char) {} }
            void other();
            int main() { n::f(1); n::f(2); n::f('c'); other(); }""")
        self.write("b.cc", """static void helper() {}
            void other() { for (int i = 0; i < 5; i++) helper(); }""")
        self.build("-O0", "a.cc", "b.cc", cc="g++")
        self.record("./prog")
        self.export("gmon")
        self.assertEqual(self.gprof()[0], self.calls())
        flat = self.sh("gprof -b -p prog out").stdout
        self.assertEqual(sorted(re.findall(r"(\d+) +\S+ +\S+ +helper", flat)), ["2", "5"])

    def test_a_moved_or_stripped_program_is_refused_until_it_is_named(self):
        self.record_program("shop")
        self.write("out", "earlier")
        self.sh("mv prog moved && strip -o stripped moved")
        for options, cause in (([], "No such file"), (["--program", "stripped"], "no symbol table"),
                               (["--program", "trace.ftrace"], "not an ELF")):
            self.assertRegex(self.export("gmon", *options, status=2).stderr,
                             f"(?s){cause}.*--program")
        self.assertEqual([path.read_text() for path in self.dir.glob("out*")], ["earlier"])
        self.export("gmon", "--program", "moved")
        self.assertEqual(self.gprof("moved")[0], self.calls())


class Folded(TracedCase):
    def widths(self):
        """Each frame's width by name, summed."""
        result = self.sh(["perl", FLAMEGRAPH, "--minwidth", "0", "out"])
        self.assertEqual(result.stderr, "")
        widths = Counter()
        for title in ElementTree.fromstring(result.stdout).findall(".//{*}title"):
            name, width = re.fullmatch(r"(.*) \(([\d,]+) samples, [\d.]+%\)", title.text).groups()
            widths[name] += number(width)
        return widths

    def test_widths_are_the_reports_inclusive_times(self):
        self.record_program("shop")
        for time, prefix in ("wall", ""), ("cpu", "cpu_"):
            self.export("folded", "--time", time)
            widths, inclusive = self.widths(), self.column(f"{prefix}inclusive_ns")
            self.assertEqual(widths["all"], sum(self.column(f"{prefix}exclusive_ns").values()))
            for name in "main", "restock", "serve", "weigh":
                self.assertEqual(widths[name], inclusive[name])

    def test_calls_can_be_the_weight_and_are_in_count_mode(self):
        self.record_program("shop")
        self.export("folded", "--weight", "calls", "--fold-recursion")
        self.assertIn("main;fib 177\n", (self.dir / "out").read_text())
        self.record("./prog", options=["--mode", "count"])
        self.export("folded")
        self.assertEqual(self.widths(), self.calls() + Counter(all=self.calls().total()))

    def test_awkward_names_stay_one_frame_each(self):
        self.record_awkward()
        self.export("folded", "--weight", "calls", "--frames", "guest")
        # flamegraph.pl turns angle brackets into round ones.
        spelling = str.maketrans({";": "\\x3b", "<": "(", ">": ")"})
        expected = {name.translate(spelling).replace(" 12", "\\x2012"): AWKWARD_CALLS[name]
                    for name in AWKWARD}
        self.assertEqual(self.widths(), {"all": 28, **expected})


class Dot(TracedCase):
    def draw(self):
        """The lines that Graphviz draws in each node, on each edge and as the caption."""
        def lines(item):
            return [step["text"].strip() for step in item["_ldraw_"] if step["op"] == "T"]

        result = self.sh("dot -Tjson out")
        self.assertEqual(result.stderr, "")
        graph = json.loads(result.stdout)
        nodes = [lines(node) for node in graph["objects"]]
        edges = {f"{nodes[edge['tail']][0]}>{nodes[edge['head']][0]}": lines(edge)
                 for edge in graph.get("edges", [])}
        return {name: rest for name, *rest in nodes}, edges, lines(graph)

    def counts(self, labels):
        return {name: number(lines[0].split()[0]) for name, lines in labels.items()}

    def test_counts_and_times_are_the_reports(self):
        self.record_program("shop")
        self.export("dot")
        nodes, edges, _ = self.draw()
        self.assertEqual(self.counts(nodes), self.calls())
        self.assertEqual(self.counts(edges), {edge: count for edge, count in self.edges().items()
                                              if edge.split(">")[0] in nodes})
        for name, ns in self.column("inclusive_ns").items():
            _, value, unit, _ = nodes[name][1].split()
            self.assertAlmostEqual(float(value) * 1000 ** ["ns", "us", "ms", "s"].index(unit), ns,
                                   delta=ns / 190)

    def test_it_says_how_many_functions_it_leaves_out(self):
        self.record_program("shop")
        self.assertIn("3 of 8 functions", self.export("dot", "--nodes", "3").stderr)
        nodes, _, caption = self.draw()
        times = self.column("inclusive_ns")
        self.assertEqual(set(nodes), set(sorted(times, key=times.get)[-3:]))
        self.assertIn("3 of 8 functions", caption[1])

    def test_awkward_names_stay_text(self):
        self.record_awkward()
        self.export("dot")
        nodes, _, caption = self.draw()
        self.assertEqual(self.counts(nodes), AWKWARD_CALLS)
        self.assertIn('"q" \\ ;</script>\\nevents: x\\xff', caption[0])


class Command(TracedCase):
    def test_a_names_ending_implies_the_format(self):
        self.record_program("shop")
        self.export("folded")
        self.sh([FTRACE, "export", "-o", "a.folded"])
        self.assertEqual((self.dir / "a.folded").read_text(), (self.dir / "out").read_text())

    def test_bad_requests_name_their_cause_and_lose_nothing(self):
        self.record_program("shop")
        before = (self.dir / "trace.ftrace").read_bytes()
        for arguments, cause in (("", "needs --format"), ("--format svg", "perfetto, chrome"),
                                 ("--format dot -o ./trace.ftrace", "the trace itself"),
                                 ("--format dot -o missing/a.dot", "No such file"),
                                 ("--format dot -o /dev/full", "No space"),
                                 ("--format dot --min-duration 100s", "no call")):
            self.assertIn(cause, self.sh(f"ftrace export {arguments}", status=2).stderr)
        self.assertEqual((self.dir / "trace.ftrace").read_bytes(), before)

    def test_a_warning_to_a_closed_pipe_leaves_no_unfinished_file(self):
        self.record_program("shop")
        reader, writer = os.pipe()
        os.close(reader)
        status = subprocess.call([FTRACE, "export", "--nodes", "1", "-o", "out.dot"], cwd=self.dir,
                                 stderr=writer)
        os.close(writer)
        self.assertEqual((status, list(self.dir.glob("out*"))), (-signal.SIGPIPE, []))

    def test_the_same_trace_gives_the_same_bytes_on_any_number_of_cores(self):
        self.build(self.write("phases.c", "".join(
            f"void leaf{i}(void) {{}} "
            f"void phase{i}(void) {{ for (int n = 40000; n--;) leaf{i}(); }}" for i in range(8)
        ) + f"int main(void) {{ {''.join(f'phase{i}();' for i in range(8))} }}"),
            "-O0")
        self.record("./prog")
        for name in "perfetto chrome speedscope firefox pprof callgrind gmon folded dot".split():
            outputs = set()
            for options in {"preexec_fn": on_one_core}, {}, {}:
                self.export(name, **options)
                outputs.add((self.dir / "out").read_bytes())
            self.assertEqual(len(outputs), 1, name)

    def test_count_mode_is_refused_by_formats_that_need_stacks(self):
        self.record_program("shop", options=["--mode", "count"])
        for name in "perfetto", "chrome", "speedscope", "firefox", "otf2", "gmon", "dot":
            self.assertIn("--mode count", self.export(name, status=2).stderr)

    def test_an_incomplete_trace_says_so_in_every_format_that_has_room(self):
        self.cut_trace()
        for name in "perfetto chrome speedscope firefox pprof callgrind gmon folded dot".split():
            self.assertIn("incomplete", self.export(name, "--depth", "1").stderr)
            if name not in ("gmon", "folded"):
                self.assertIn("Incomplete: ", self.sh("gzip -dcf out").stdout, name)

    def test_sampled_code_has_no_count_and_the_sampled_clock_states_its_bound(self):
        self.write_estimates()
        for name in "perfetto chrome speedscope firefox pprof callgrind dot".split():
            self.export(name)
            text = self.sh("gzip -dcf out").stdout
            self.assertRegex(text, "Sampled clock: .* 5.00 us .* 2.00 ms", name)
            self.assertIn("sampled", text, name)
        self.export("folded")
        self.assertEqual((self.dir / "out").read_text(),
                         "main 2000000\nmain;memcpy [sampled] 6000000\n")
        self.export("folded", "--weight", "calls")
        self.assertEqual((self.dir / "out").read_text(), "main 1\n")
