"""`record --libcalls`: calls into libraries without sites are counted and timed like any other."""

from collections import Counter

from libcalls import CALLS, CALLS_OUTPUT, CONTROL, LIBRARY, LINK, PROGRAMS, among
from support import COMPILERS, FTRACE, FULL, PLUGIN, RECORDINGS, Case, flags, vms

ALL = ("--libcalls",)
LINKINGS = [(), ("-fno-plt",), ("-fno-pie", "-no-pie", "-Wl,-z,now")]
if FULL:
    LINKINGS += [("-O0",), ("-O0", "-fno-plt"), ("-O3", "-fno-plt", "-fPIC"),
                 ("-fcf-protection", "-Wl,-z,ibtplt"), ("-fuse-ld=gold",), ("-fuse-ld=lld",),
                 ("-fuse-ld=mold",), ("-flto", "-fno-plt"),
                 ("-fno-plt", "-fno-asynchronous-unwind-tables", "-s"),
                 ("-fno-plt", "-fplugin-arg-ftrace-sites=branch")]


class LibraryCase(Case):
    def setUp(self):
        super().setUp()
        self.sh(["gcc", *LIBRARY])

    def link(self, source, *options, **choices):
        self.build(PROGRAMS / source, *options, *LINK, **choices)


class Calls(LibraryCase):
    def test_counts_are_exact_however_the_program_is_linked(self):
        for cc, _ in COMPILERS:
            for options in LINKINGS:
                if cc != "gcc" and "-fuse-ld=gold" in options:
                    continue
                with self.subTest(cc=cc, options=options):
                    self.link("calls.c", *options, cc=cc)
                    self.assertEqual(self.record("./prog", options=ALL).stdout, CALLS_OUTPUT)
                    self.assertEqual(among(self.edges(), CALLS), CALLS)

    def test_every_mode_counts_them(self):
        self.link("calls.c")
        expected = Counter()
        for edge, calls in CALLS.items():
            expected[edge.split(">")[1]] += calls
        for options in RECORDINGS[1:]:
            with self.subTest(options=options):
                self.assertEqual(self.record("./prog", options=ALL + options).stdout, CALLS_OUTPUT)
                calls = self.calls()
                self.assertEqual({name: calls[name] for name in expected}, expected)

    def test_globs_pick_some(self):
        self.link("calls.c")
        ways = {(): set(), ("--libcalls=malloc",): {"malloc"},
                ("--libcalls=t*ice, free", "--libcalls=each"): {"twice", "thrice", "free", "each"},
                ("--libcalls=liblibrary.so:t*", "--exclude", "twice*"): {"thrice"}}
        for options, expected in ways.items():
            with self.subTest(options=options):
                self.record("./prog", options=options)
                self.assertEqual({name for name, row in self.rows().items()
                                  if row["module"] != str(self.dir / "prog")}, expected)
        self.assertIn("takes globs", self.record("./prog", options=["--libcalls=a,,b"],
                                                 status=125).stderr)

    def test_check_sees_them_and_an_unseen_call_is_marked(self):
        self.link("calls.c")
        self.record("./prog", options=ALL)
        self.assertEqual(self.rows()["malloc"]["file"], "libc.so.6")
        self.sh([FTRACE, "check", "trace.ftrace", "parse -> malloc == 3", "visit -> malloc == 0"])
        self.sh([FTRACE, "check", "trace.ftrace", "parse -> malloc == 0"], status=1)
        self.assertEqual(self.json("info")["notes"],
                         ["The address of twice is taken, and calls through that are not counted."])

    def test_a_test_asserts_them(self):
        self.build(PROGRAMS / "asserts.cpp", cc="g++", api=True)
        message = "free: expected 3 calls, counted 2. Callers: parse (2).\n"
        chosen = {"FTRACE_LIBCALLS": "malloc,free,operator*"}
        self.assertEqual(self.sh(["./prog"], env=chosen).stdout,
                         message)
        self.assertEqual(self.record("./prog", options=ALL).stdout, message)
        self.assertEqual(self.edges()["tidy()>operator new(unsigned long)"], 1)

    def test_a_budget_demotes_them_and_keeps_the_count(self):
        self.link("calls.c")
        self.record("./prog", *["word"] * 3999, options=[*ALL, "--budget", "2%"])
        rows = {row["name"]: row for row in self.json("report")["functions"]
                if row["kind"] != "sampled"}
        self.assertEqual((rows["twice"]["calls"], rows["picked"]["calls"]), (3040000, 1000000))
        self.assertEqual((rows["twice"]["timing"], rows["each"]["timing"]), ("estimated", "exact"))

    def test_a_traced_library_that_comes_and_goes(self):
        self.link("plugin.c", "-shared", "-fPIC", "-fno-optimize-sibling-calls",
                  output="libplugin.so")
        self.build(PROGRAMS / "opener.c", "-Wl,-rpath,$ORIGIN,--enable-new-dtags")
        self.assertEqual(self.record("./prog", "40", options=ALL).stdout, f"{40 * 8}\n")
        edges = self.edges()
        for edge in "main>dlopen", "loaded>twice", "plugged>picked", "thrice>dlsym", "main>plugged":
            self.assertEqual(edges[edge], 40, edge)

    def test_a_function_with_sites_is_counted_once(self):
        self.sh(["gcc", f"-fplugin={PLUGIN}", *LIBRARY])
        self.link("calls.c")
        self.record("./prog", options=ALL)
        self.assertEqual(self.calls()["thrice"], 6)

    def test_call_sites_past_the_limit_are_still_counted(self):
        self.write("many.c", 'int twice(int); int main(void) { __asm__ volatile(".rept 25000;'
                             'call twice@PLT; .endr" ::: "rax"); return twice(0); }')
        self.build("many.c", *LINK)
        self.record("./prog", options=ALL)
        self.assertEqual(self.edges()["main>twice"], 25001)
        self.assertIn("more than 24,576 places", self.json("info")["notes"][0])

    def test_a_function_with_calls_that_cannot_be_seen_has_no_count(self):
        self.write("unseen.c", """void *kept; int main(void) { __asm__ volatile(
            "call twice@PLT; mov twice@GOTPCREL(%%rip), %%rbx; mov %%rbx, kept(%%rip);"
            "call *%%rbx; call *%%rbx" ::: "rax", "rbx"); return 0; }""")
        self.build("unseen.c", *LINK)
        self.record("./prog", options=ALL)
        self.assertIn("twice is left out", self.json("info")["notes"][0])
        self.assertNotIn("twice", self.calls())
        refusal = self.sh([FTRACE, "check", "trace.ftrace", "twice == 1"], status=2).stderr
        self.assertIn("twice", refusal)

    def test_a_static_program_says_that_it_cannot(self):
        self.build(self.write("lone.c", "int main(void) { return 0; }"), "-static",
                   *flags("--libs", "--static"))
        self.record("./prog", options=ALL)
        self.assertIn("library calls are missing", self.json("info")["notes"][0])


class ControlFlow(LibraryCase):
    def test_every_way_out_of_a_library_call(self):
        builds = [("g++", "-fno-plt"), ("clang++-19", "-O2")]
        if FULL:
            builds += [("g++", "-O0"), ("clang++-19", "-fno-plt"),
                       ("g++", "-static-libgcc -static-libstdc++")]
        for cc, options in builds:
            self.link("control.cpp", "-rdynamic", *options.split(), cc=cc)
            alone = self.sh(["./prog"]).stdout
            for recording in RECORDINGS[:2]:
                with self.subTest(cc=cc, options=options, recording=recording):
                    self.assertEqual(self.record("./prog", options=ALL + recording).stdout, alone)
                    expected = {edge: calls for edge, calls in CONTROL.items()
                                if "static" not in options or "__cxa" not in edge}
                    edges = among(self.edges(), expected)
                    self.assertEqual(edges, {**expected, "main>each": 1})

    def test_a_signal_handler_unwinds_from_any_instruction(self):
        self.link("interrupted.c", "-fno-omit-frame-pointer")
        self.assertEqual(self.record("./prog", options=ALL).stdout, "lost 0\n")

    def test_lua_errors_and_coroutines(self):
        lua = vms.lua("-O2", f"-fplugin={PLUGIN}")
        script = self.write("jumps.lua", """
            local caught = 0
            local count = coroutine.wrap(function() for i = 1, 50 do coroutine.yield(i) end end)
            for i = 1, 100 do caught = caught + (pcall(error, "no") and 0 or 1) end
            for i = 1, 50 do caught = caught + count() end
            print(caught)""")
        self.assertEqual(self.record(lua, script, options=ALL).stdout, "1375\n")
        edges = self.edges()
        self.assertEqual(edges["luaD_throw>_longjmp"], 150)
        self.assertEqual(edges["luaD_rawrunprotected>_setjmp"],
                         self.calls()["luaD_rawrunprotected"])
        self.assertEqual(edges["l_alloc>realloc"] + edges["l_alloc>free"], self.calls()["l_alloc"])
