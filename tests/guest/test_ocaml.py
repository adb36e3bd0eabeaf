"""OCaml bytecode, in the ocamlrun that ftrace-build-ocamlrun makes."""

import re
import shutil

from support import BUILD, FTRACE, PLUGIN, run

from .common import PROGRAMS, GuestCase

OCAMLRUN = BUILD / "vms" / "ocaml" / "ocamlrun"


class Ocaml(GuestCase):
    @classmethod
    def setUpClass(cls):
        inputs = [*PLUGIN.parent.glob("adapters/ocaml/*"), *PLUGIN.parent.glob("ftrace-gcc*.so")]
        built = OCAMLRUN.stat().st_mtime if OCAMLRUN.exists() else 0
        if any(path.stat().st_mtime > built for path in inputs):
            run(["ftrace-build-ocamlrun", OCAMLRUN.parent], timeout=850)

    def trace(self, text=None, libraries=("unix.cma",), debug=("-g",), **options):
        self.write("calls.ml", text or (PROGRAMS / "calls.ml").read_text())
        self.sh(["ocamlc", *debug, *libraries, "calls.ml", "-o", "calls"])
        return self.record(OCAMLRUN, "calls", **options)

    def test_counts_are_ocamlprofs(self):
        shutil.copy(PROGRAMS / "calls.ml", self.dir)
        output = self.sh("ocamlcp -P f unix.cma calls.ml -o counted && ./counted").stdout
        counted = re.findall(r"^(?:let rec|let|and) (\w+) [^=]*= *\(\* (\d+) \*\)",
                             self.sh("ocamlprof calls.ml").stdout, re.M)
        expected = {f"Calls.{name}": int(count) for name, count in counted}
        self.assertEqual((len(expected), expected.pop("Calls.never")), (21, 0))
        for mode in ("trace", "count"):
            self.assertEqual(self.trace(options=["--mode", mode]).stdout, output)
            self.assertEqual(self.calls("--function", "Calls.*"), expected)
            self.sh([FTRACE, "check", "trace.ftrace", "Calls.never == 0", "Calls.fib == 21891"])

    def test_stacks_survive_tail_calls_partial_application_and_exceptions(self):
        self.trace()
        self.assertEqual(self.callers("Calls.even"), {"Calls.tails": 501})
        self.assertEqual(self.callers("Calls.spread"), {"Calls.tails": 101})
        self.assertEqual(self.callers("Calls.add3"),
                         {"Calls.finish": 1, "Calls.partial": 1, "Calls.over": 1})
        self.assertEqual(self.callers("Calls.after"), {"Calls.tails": 1, "Calls.pick": 2,
                                                       "Calls.guard": 1, "Calls.interrupted": 1})
        self.assertEqual(self.callers("(external unix_kill)"), {"Calls.wait": 1})
        self.assertEqual(self.callers("Calls.on_signal"), {"(external unix_kill)": 1})
        self.assertEqual(self.marks("Calls.dive"), ["unwound"] * 6)
        self.assertEqual(self.marks("Calls.guard"), ["returned"] + ["unwound"] * 2 +
                         ["returned"] * 4)
        fib = self.rows()["Calls.fib"]
        self.assertEqual((fib["file"], fib["line"]), (str(self.dir / "calls.ml"), 3))
        self.assertGreater(fib["inclusive_ns"], 0)

    def test_collections_appear_beneath_the_function_that_allocates(self):
        self.trace()
        self.assertGreater(self.calls("--under", "Calls.build")["caml_empty_minor_heap"], 0)
        self.assertEqual(self.calls("--under", "Calls.fib"), {"Calls.fib": 21891})

    def test_the_heap_is_as_in_the_stock_runtime(self):
        traced = self.trace("let () = ignore (List.init 100000 ref); Gc.print_stat stdout")
        self.assertEqual(traced.stdout, self.sh("ocamlrun calls").stdout)

    def test_threads_and_a_stack_overflow(self):
        self.trace("""
            let leaf () = Thread.yield ()
            let work n = for _ = 1 to n do leaf () done
            let rec forever n = 1 + forever n
            let survive () = (try ignore (forever 0) with Stack_overflow -> ()); leaf (); ()
            let () = List.iter Thread.join (List.map (Thread.create work) [100; 200]); survive ()
            """, libraries=["-I", "+threads", "unix.cma", "threads.cma"],
                   env={"OCAMLRUNPARAM": "l=20k"})
        self.assertEqual(self.callers("Calls.leaf"), {"Calls.work": 300, "Calls.survive": 1})

    def test_dynlinked_functions_have_names(self):
        self.write("extra.ml", "let twice x = 2 * x\nlet () = print_int (twice (twice 1))")
        self.sh("ocamlc -g -c extra.ml")
        result = self.trace('let () = Dynlink.loadfile "extra.cmo"', libraries=["dynlink.cma"])
        self.assertEqual((result.stdout, self.calls()["Extra.twice"]), ("4", 2))

    def test_a_program_without_debug_information_is_told_so(self):
        result = self.trace(debug=())
        self.assertIn("Compile and link it with ocamlc -g", result.stderr)
        self.assertIn(21891, self.calls("--function", "(code *)").values())
