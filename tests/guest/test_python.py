"""The Python adapter, in Debian's CPython 3.11 and in conda-forge's later ones."""

import json
import re
from collections import Counter

from export.fixtures import install_once
from support import BUILD, FTRACE, FULL, micromamba, run

from .common import PROGRAMS, StockCase

MODULE = {"PYTHONPATH": f"{BUILD}/lib/python3/dist-packages", "PYTHONDONTWRITEBYTECODE": "1"}


class AnyPython:
    script_name = "script.py"

    def build_extension(self):
        headers = run([self.vm, "-c", "import sysconfig; print(sysconfig.get_path('include'))"])
        self.build("-shared", "-fPIC", f"-I{headers.stdout.strip()}", PROGRAMS / "extension.c",
                   output="extension.so")

    def test_counts_are_cprofiles(self):
        env = {"PYTHONHASHSEED": "0"}
        theirs = json.loads(self.sh([self.vm, PROGRAMS / "library.py", "profile"], env=env).stdout)
        self.record(self.vm, PROGRAMS / "library.py", options=["--paused", "--guest", "python"],
                    env=env)
        generators = {(name, file, line) for name, file, line, calls in theirs if calls is None}
        expected, counted = Counter(), Counter()
        for name, file, line, calls in theirs:
            if file == "[C]":
                name = re.match(r"<(?:method '|built-in method (?:\w+\.)*)(\w+)", name)[1]
            expected[name, file, line] += 0 if name == "disable" else calls or 0
        for row in self.json("report")["functions"]:
            name = row["name"].split(".")[-1] if row["file"] == "[C]" else row["name"]
            place = (name, row["file"], row["line"] or 0)
            counted[place] += 0 if place in generators else row["calls"]
        self.assertGreater(len(+expected), 100)
        self.assertEqual(+counted, +expected)

    def test_a_generator_is_one_call_however_it_ends(self):
        self.trace("""
            def leaf(): pass
            def gen(n):
                try:
                    for i in range(n):
                        yield leaf()
                finally:
                    leaf()
            def relay(): yield from gen(3)
            def drain(): list(zip(gen(1000), gen(2000)))
            drain()
            list(relay())
            gen(5).close()
            thrown = gen(5)
            next(thrown)
            try: thrown.throw(KeyError)
            except KeyError: leaf()""")
        self.assertEqual(self.callers("gen"), {"drain": 2, "relay": 1, "next": 1})
        self.assertEqual(self.callers("leaf"), {"gen": 2008, "<module>": 1})
        self.assertEqual(len(self.stacks("gen")), 4)

    def test_tasks_are_fibers_and_a_call_spans_its_awaits(self):
        self.trace("""
            import asyncio
            def leaf(): pass
            async def fetch(naps):
                for _ in range(naps):
                    await asyncio.sleep(0.02)
                    leaf()
            async def doomed():
                try: await asyncio.sleep(100)
                finally: leaf()
            async def main():
                task = asyncio.create_task(doomed())
                await asyncio.gather(fetch(5), fetch(5), fetch(5))
                task.cancel()
                await asyncio.wait([task])
            asyncio.run(main())
            leaf()""")
        self.assertEqual(self.callers("leaf"), {"fetch": 15, "doomed": 1, "<module>": 1})
        self.assertEqual((self.calls()["fetch"], self.stacks("fetch")), (3, [["fetch"]] * 3))
        for call in self.json("slowest", "fetch")["calls"]:
            self.assertGreater(call["end_ns"] - call["start_ns"], 95_000_000)
        self.assertIn("Elapsed, with", self.sh([FTRACE, "slowest", "fetch"]).stdout)
        rows = self.rows()
        self.assertGreater(rows["fetch"]["mean_elapsed_ns"], 95e6)
        self.assertEqual(rows["leaf"]["mean_elapsed_ns"], rows["leaf"]["mean_ns"])
        self.assertGreater(self.json("slowest", "fetch", "--by", "elapsed")["median_ns"], 95e6)

    def test_exceptions_and_deep_recursion_leave_the_stack_right(self):
        self.assert_unchanged("""
            def after(): pass
            def dive(n):
                if n == 0: int("no")
                if n == 3:
                    try: dive(n - 1)
                    except ValueError: after()
                else: dive(n - 1)
            depth = 0
            def forever():
                global depth
                depth += 1
                forever()
            def top():
                dive(5)
                try: forever()
                except RecursionError: after()
            top()
            print(depth)""")
        self.assertEqual(self.stacks("after"), [
            ["<module>", "top", "after"], ["<module>", "top", "dive", "dive", "dive", "after"]])

    def test_builtins_are_named_by_the_type_or_module_that_has_them(self):
        self.trace("""
            import math
            class Mine(list): pass
            def work():
                Mine().append(1); list.append([], 1); len(""); math.sqrt(2); dict.fromkeys("")
                sorted("ab", key=lambda letter: letter.upper())
            work()""")
        self.assertEqual(self.calls("--under", "work"), {
            "work": 1, "list.append": 2, "len": 1, "math.sqrt": 1, "dict.fromkeys": 1, "sorted": 1,
            "work.<locals>.<lambda>": 2, "str.upper": 2})

    def test_threads_and_processes_of_every_kind(self):
        self.trace("""
            import _thread, multiprocessing, subprocess, sys, threading
            def leaf(): pass
            def work(n, done=None):
                for _ in range(n): leaf()
                if done: done.release()
            if __name__ == "__main__":
                for way in "fork", "spawn":
                    child = multiprocessing.get_context(way).Process(target=work, args=[100])
                    child.start(); child.join()
                threads = [threading.Thread(target=work, args=[10000]) for _ in range(4)]
                for thread in threads: thread.start()
                for thread in threads: thread.join()
                done = threading.Semaphore(0)
                _thread.start_new_thread(work, (10, done)); done.acquire()
                subprocess.run([sys.executable, "-c", "from script import *; work(1)"])""")
        self.assertEqual(self.callers("leaf"), {"work": 40211})
        self.assertTrue(self.complete())

    def test_a_virtual_environment_and_isolated_modes(self):
        self.sh([self.vm, "-m", "venv", "--without-pip", "venv"])
        self.vm = self.dir / "venv/bin/python"
        for arguments in [], ["-I", "-S"], ["-X", "dev"]:
            self.trace("def f(): pass\nf()\nimport ftrace", arguments=["-B", *arguments])
            self.assertEqual(self.callers("f"), {"<module>": 1})

    def test_the_program_sees_its_own_settings_and_modules(self):
        self.write("site/sitecustomize.py", "print('customised')")
        self.write("site/ftrace.py", "mine = True")
        self.assert_unchanged("""
            import os, sys
            print(sys.path, sorted(sys.modules), sys.getprofile(), sys.meta_path[-1].__name__)
            print([item for item in os.environ.items() if "PYTHON" in item[0]])
            import ftrace
            print(ftrace.mine)""", env={"PYTHONPATH": f"{self.dir}/site"}, arguments=["-B"])

    def test_collected_functions_pass_on_no_name(self):
        self.build_extension()
        self.trace("""
            import extension
            for name in ["alpha", "beta"] * 100:
                scope = {}
                exec(f"def {name}(): pass", scope)
                scope.pop(name)()
                extension.bind("c_" + name)(None, 0)""")
        calls = self.guest_calls()
        self.assertEqual([calls[name] for name in ("alpha", "beta", "c_alpha", "c_beta")],
                         [100] * 4)

    def test_naming_a_function_runs_none_of_the_programs_code(self):
        self.assert_unchanged("""
            class Loud(type):
                def __getattribute__(self, name): print(name); return super().__getattribute__(name)
            class Noisy(list, metaclass=Loud):
                def __getattribute__(self, name): print(name); return super().__getattribute__(name)
                def __repr__(self): print("repr")
                def __hash__(self): print("hash")
            class Text(str):
                def encode(self, *arguments): print("encode")
                def __str__(self): print("str")
            Noisy().append(1)
            odd = Text("caf\\udce9 \\ud800")
            exec(compile("len('')", "x", "exec").replace(co_filename=odd))""")

    def test_another_user_of_code_objects_spare_words_hears_of_no_other_code(self):
        self.assert_unchanged("""
            import ctypes, gc, sys
            old = sys.version_info < (3, 12)
            request = ctypes.pythonapi[("_PyEval" if old else "PyUnstable_Eval") +
                                       "_RequestCodeExtraIndex"]
            freed = []
            destructor = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(freed.append)
            request(destructor)
            eval("lambda: 1")()
            gc.collect()
            print(freed)""")

    def test_a_c_extension_shows_in_one_stack_with_its_callers(self):
        self.build_extension()
        self.trace("""
            import extension
            def callback(): pass
            def caller(): extension.each(callback, 7)
            caller()""")
        edges = self.edges()
        self.assertEqual([edges[edge] for edge in ("caller>extension.each", "extension.each>each",
                                                   "each>visit", "visit>callback")], [1, 1, 7, 7])

    def test_profile_records_its_block_with_or_without_a_recorder(self):
        script = self.script("""
            import ftrace
            def leaf(): pass
            def inside(): leaf()
            leaf()
            for _ in range(2):
                try:
                    with ftrace.profile():
                        with ftrace.profile(): inside()
                        raise KeyError(inside())
                except KeyError: leaf()""")
        for recorder in [], [FTRACE, "record", "--"], [FTRACE, "record", "--paused", "--"]:
            self.sh([*recorder, self.vm, script], env=MODULE)
            self.assertEqual(self.calls(), {"inside": 4, "leaf": 4})
            self.assertTrue(self.complete())
            (self.dir / "trace.ftrace").unlink()

    def test_calls_answers_for_functions_of_every_kind(self):
        self.build_extension()
        result = self.sh([self.vm, self.script("""
            import extension, ftrace, functools
            def never(): pass
            @functools.cache
            def fib(n): return n if n < 2 else fib(n - 1) + fib(n - 2)
            class Shape:
                def area(self): return 1
                @property
                def size(self): return self.area()
            def ask(*functions):
                for function in functions:
                    try: print(ftrace.calls(function), end=" ")
                    except Exception as error: print(type(error).__name__, end=" ")
            ask(never)
            with ftrace.count():
                fib(20); Shape().size; extension.each(Shape().area, 3); [].append(1)
                ask(Shape.area)
            Shape().area()
            ask(never, fib, Shape().area, Shape.size, list.append, "visit", isinstance)
            ask("fob", Shape)
            """)], env=MODULE)
        self.assertEqual(result.stdout, "RuntimeError 4 0 21 4 1 1 3 0 LookupError LookupError ")
        self.assertFalse((self.dir / "trace.ftrace").exists())

    def test_the_adapters_time_is_taken_out(self):
        self.assert_own_time_is_taken_out("def empty(): pass\nfor _ in range(50000): empty()")

    HOOK_TAKERS = ["sys.setprofile(lambda *event: None)", "extension.clear_profile()",
                   "cProfile.run('pass', 'stats')", "extension.on_c_thread(work); del work"]

    def take_hook(self, statement, **options):
        self.trace(f"import cProfile, extension, sys\ndef work(): pass\nwork()\n{statement}\n"
                   "'work' in dir() and work()", **options)


class Debian(AnyPython, StockCase):
    vm = "/usr/bin/python3"

    def test_calls_that_cannot_be_seen_mark_the_trace(self):
        self.build_extension()
        for statement in self.HOOK_TAKERS:
            with self.subTest(statement):
                self.take_hook(statement, status=125)
                self.assertFalse(self.complete())
        self.sh([FTRACE, "check", "trace.ftrace", "work == 1"], status=2)

    def test_counts_can_be_asserted_under_pytest(self):
        self.write("test_it.py", "import ftrace, json\n"
                                 "def test(request):\n"
                                 "    with ftrace.count(): json.loads('1'); json.loads('2')\n"
                                 "    assert ftrace.calls(json.JSONDecoder.decode) == 1")
        result = self.sh([self.vm, "-m", "pytest", "-q"], env=MODULE, status=1)
        self.assertIn("assert 2 == 1", result.stdout)

    def test_count_mode_and_filters(self):
        self.trace("def gen(): yield; yield\ndef f(): list(gen())\nf(); f()", "--mode", "count",
                   "--exclude", "f")
        self.assertEqual(self.calls("--file", "script.py"), {"<module>": 1, "gen": 2})


class Conda(AnyPython):
    @classmethod
    def setUpClass(cls):
        prefix = BUILD / "vms" / cls.package.replace("=", "-")
        cls.vm = prefix / "bin/python"
        install_once(cls.vm.exists, [micromamba(), "create", "-qy", "--override-channels", "-c",
                                     "conda-forge", "-p", prefix, cls.package])

    def test_other_tools_work_beside_the_adapter(self):
        self.build_extension()
        for statement in [*self.HOOK_TAKERS,
                          "for n in 4, 3, 2: sys.monitoring.use_tool_id(n, 'mine')"]:
            with self.subTest(statement):
                self.take_hook(statement)
                self.assertEqual((self.calls()["work"], self.complete()), (2, True))

    def test_calls_that_cannot_be_seen_mark_the_trace(self):
        self.build_extension()
        for statement in ("for n in range(6): sys.monitoring.use_tool_id(n, 'mine')",
                          "list(map(sys.monitoring.set_events, [4], [0]))"):
            with self.subTest(statement):
                self.take_hook(statement, status=125)
                self.assertFalse(self.complete())


class Newest(Conda, StockCase):
    package = "python=3.15"


if FULL:
    class Python312(Conda, StockCase):
        package = "python=3.12"

    class Python313(Conda, StockCase):
        package = "python=3.13"

    class Python314(Conda, StockCase):
        package = "python=3.14"

    class FreeThreaded(Conda, StockCase):
        package = "python-freethreading=3.14"
