"""The Lua adapter, in Debian's Lua 5.1 to 5.4 and in a Lua 5.2 built with the plugin."""

from support import BUILD, FTRACE, PLUGIN, WORKLOADS, vms

from .common import PROGRAMS, StockCase


class AnyLua:
    script_name = "script.lua"
    mixed_options = ["--mode", "count"]

    @property
    def module(self):
        return {"LUA_CPATH": f"{BUILD}/lib/lua/{self.version}/?.so"}

    def whole(self, text, recorder=(), **options):
        return self.record(self.vm, self.write("script.lua", text),
                           options=["--guest", "lua", *recorder], **options)

    def paused(self, text, **options):
        """With the module alone, which hooks only within regions."""
        script = self.write("script.lua", 'local ftrace = require "ftrace"\n' + text)
        return self.record(self.vm, script, options=["--paused"], env=self.module, **options)

    def test_an_unchanged_script_has_exact_counts(self):
        result = self.record(self.vm, WORKLOADS / "mixed.lua",
                             options=["--guest", self.guest, *self.mixed_options])
        self.assertEqual(result.stdout, "854790\n")
        self.sh([FTRACE, "check", "trace.ftrace", "fib == 1500490", "string.format == 100000",
                 "pcall == 50000", "[C]:error == 2000", "string.rep == 0"])
        fib = self.rows()["fib"]
        self.assertEqual((fib["file"], fib["line"]), (str(WORKLOADS / "mixed.lua"), 4))

    def test_profile_records_its_region_and_passes_values_and_errors(self):
        self.paused("""
            local function leaf(n) return n end
            local function inner() leaf() end
            leaf()
            local a, b, c = ftrace.profile(function(x, y)
                ftrace.profile(inner)
                return leaf(x), nil, y
            end, 1, 3)
            assert(a == 1 and b == nil and c == 3 and not debug.gethook())
            leaf()
            local thrown = {}
            local ok, caught = pcall(ftrace.profile, function() leaf() error(thrown) end)
            assert(not ok and caught == thrown and not debug.gethook())
            leaf()""")
        self.assertEqual(self.callers("leaf"), {"inner": 1, "(anonymous)": 2})

    def test_profile_needs_no_recorder(self):
        self.sh([self.vm, "-e", "local function f() end\nrequire'ftrace'.profile(f)"],
                env=self.module)
        self.assertEqual(sum(self.guest_calls().values()), 1)

    def test_errors_unwind_to_the_right_recursive_frame(self):
        self.whole("""
            local function after() end
            local function handler(message) after() return message end
            local function try(f, n) xpcall(function() f(n) end, handler) end
            local function dive(n)
                if n == 0 then return missing() end
                if n == 3 then try(dive, n - 1) after() else dive(n - 1) end
            end
            local function top() dive(5) after() end
            top()""")
        self.assertEqual(self.callers("after"), {"handler": 1, "dive": 1, "top": 1})
        self.assertEqual(self.marks("dive")[-1], "returned")
        stacks = [call["stack"] for call in
                  self.json("slowest", "after", "--frames", "guest")["calls"]]
        self.assertIn(["(main chunk)", "top", "dive", "dive", "dive", "after"], stacks)

    def test_a_stack_overflow_is_survived(self):
        self.whole("""
            local function after() end
            local function forever() return 1 + forever() end
            assert(not pcall(forever))
            after()""", recorder=["--include", "after", "--include", "forever", "--include", "(*"])
        self.assertEqual(self.callers("after"), {"(main chunk)": 1})

    def test_tail_calls_keep_the_stack_flat(self):
        self.whole("""
            local odd
            local function even(n) if n == 0 then return tostring(n) end return odd(n - 1) end
            function odd(n, ...) return even(n - 1) end
            local function top() even(2000) even(0) end
            top()""")
        self.assertEqual(self.guest_edges(), {"(main chunk)>top": 1, "top>even": 1002,
                                              "top>odd": 1000, "even>tostring": 2})

    def test_coroutines_keep_their_own_stacks(self):
        self.whole("""
            local function leaf() end
            local function yield(i)
                if _VERSION == 'Lua 5.1' then coroutine.yield(i) else pcall(coroutine.yield, i) end
            end
            local function produce() for i = 1, 3 do yield(i) leaf() end end
            local function relay() for i in coroutine.wrap(produce) do coroutine.yield(i) end end
            local function doomed() coroutine.yield() error("no") end
            local function abandoned() coroutine.yield() end
            local function consume() for _ in coroutine.wrap(relay) do leaf() end end
            consume()
            for _ = 1, 50 do
                local step = coroutine.wrap(doomed)
                step() pcall(step) leaf()
                coroutine.resume(coroutine.create(abandoned))
                collectgarbage()
            end""")
        self.assertEqual(self.callers("leaf"), {"produce": 3, "consume": 3, "(main chunk)": 50})
        for body, calls in (("produce", 1), ("doomed", 50), ("abandoned", 50)):
            self.assertEqual((self.calls()[body], self.callers(body)), (calls, {}))
        self.assertEqual(sum("unwound" in mark for mark in self.marks("doomed")), 50)

    def test_a_region_sees_older_coroutines_and_may_yield(self):
        self.paused("""
            local function leaf() end
            local function loop() while true do leaf() coroutine.yield() end end
            local wrapped, created = coroutine.wrap(loop), coroutine.create(loop)
            local function step() wrapped() coroutine.resume(created) end
            step() ftrace.profile(step) step() ftrace.profile(step) step()
            local function profile(f) ftrace.start() local x = f() ftrace.stop() return x end
            local function body() leaf() return coroutine.yield() end
            local inside = coroutine.wrap(_VERSION == 'Lua 5.1' and profile or ftrace.profile)
            inside(body) leaf()
            assert(inside(7) == 7)
            leaf()""")
        self.assertEqual(self.calls()["leaf"], 6)
        self.assertEqual(self.callers("leaf"), {"body": 1})

    def test_names_come_from_definitions_whatever_the_line_endings(self):
        lines = ["local M = {}", "function M.field() end", "function M:method() end -- function",
                 "M.assigned = function() return 'function' end",
                 "local function one() end local function two() end",
                 "local function apply(f) return f(M) end",
                 "apply(M.field) apply(M.method) apply(M.assigned) one() two() two()",
                 "apply(function() end)"]
        first_line = ("" if self.version == "5.1" else "\ufeff") + "#!/usr/bin/lua\r\n"
        for start, ending in (("", "\n"), (first_line, "\r\n"), ("", "\r")):
            self.whole(start + ending.join(lines))
            self.assertEqual(self.guest_calls(), {
                "(main chunk)": 1, "M.field": 1, "M:method": 1, "M.assigned": 1, "one": 1,
                "two": 2, "apply": 4, "(anonymous)": 1})

    def test_c_closures_that_share_code_are_told_apart(self):
        self.whole("""
            words, digits = ("a b"):gmatch("%a"), ("1"):gmatch("%d")
            words() words() digits() math.random()""")
        calls = self.guest_calls()
        self.assertEqual([calls["words"], calls["digits"], calls["math.random"]], [2, 1, 1])

    def test_collected_functions_pass_on_no_name_and_are_not_kept_alive(self):
        self.whole("""
            local weak = setmetatable({}, {__mode = "k"})
            for i = 1, 200 do
                local f = (loadstring or load)("local function f" .. i .. "() end return f" .. i)()
                weak[f] = true
                f()
                f = nil
                collectgarbage()
            end
            assert(next(weak) == nil)""")
        calls = self.guest_calls()
        self.assertEqual([calls[f"f{i}"] for i in range(1, 201)], [1] * 200)

    def test_an_uncaught_error_reads_as_without_the_module(self):
        result = self.whole("local function f() error('boom') end\nf()", status=1)
        self.assertIn(self.sh([self.vm, self.dir / "script.lua"], status=1).stderr, result.stderr)
        self.assertEqual(self.callers("error"), {"f": 1})

    def test_a_function_at_a_collected_ones_address_and_place_has_its_own_name(self):
        self.whole("""
            for _ = 1, 200 do
                for _, name in ipairs {"alpha", "beta"} do
                    local text = ("local function %s() end; %s()"):format(name, name)
                    assert((loadstring or load)(text, "=chunk"))()
                    collectgarbage()
                    local file = io.open("edited.lua", "w")
                    file:write(("local function on_%s() end on_%s()"):format(name, name))
                    file:close()
                    dofile("edited.lua")
                    collectgarbage()
                end
            end""")
        calls = self.guest_calls()
        self.assertEqual([calls[name] for name in ("alpha", "beta", "on_alpha", "on_beta")],
                         [200] * 4)

    def test_the_hook_runs_no_metamethod(self):
        self.assert_unchanged("""
            local function refuse(_, name) error("no " .. name) end
            package.loaded.utf8, package.loaded.bit32 = nil
            setmetatable(package.loaded, {__index = refuse})
            setmetatable(debug.getregistry(), {__index = refuse, __newindex = refuse})
            coroutine.wrap(function() io.stdout:write("done") end)()""")

    def test_another_hook_marks_the_trace(self):
        self.sh(["gcc", "-shared", "-fPIC", f"-I/usr/include/lua{self.version}",
                 PROGRAMS / "hooker.c", "-o", "hooker.so"])
        prologue = "local take, give_back = require 'hooker'()\nlocal function work() end\n"
        for text in ("debug.sethook() work()", "take() work()", "take() work() os.exit(0)",
                     "take() work() give_back()", "coroutine.wrap(function() take() work() end)()",
                     "work()"):
            with self.subTest(text):
                self.whole(prologue + text, env={"LUA_CPATH": "./?.so"},
                           status=0 if text == "work()" else 125)
                self.assertEqual(self.complete(), text == "work()")
        result = self.paused("debug.sethook(type, 'l') ftrace.profile(print)", status=1)
        self.assertIn("ftrace needs the debug hook", result.stderr)

    def test_the_users_start_up_code_and_modules_come_first(self):
        self.write("init.lua", "print('from a file')")
        self.write("ftrace.lua", "return 'mine'")
        versioned = "LUA_INIT_" + self.version.replace(".", "_")
        for env in {}, {"LUA_INIT": "@init.lua"}, {"LUA_INIT": "x = 1", versioned: "x = 2"}:
            self.assert_unchanged(f"""
                print(x, os.getenv "LUA_INIT", os.getenv "{versioned}", package.cpath, arg[-2])
                print((require "ftrace"), pcall(require, "missing"))""", env=env)
            self.assertEqual(self.calls()["os.getenv"], 2)

    def test_under_guest_the_module_is_found_and_marks_regions(self):
        self.whole("""
            local function leaf() end
            local function inside() leaf() end
            leaf() require "ftrace".profile(inside) leaf()""", recorder=["--paused"])
        self.assertEqual(self.guest_edges(), {"inside>leaf": 1})

    def test_the_option_l_still_traces_a_whole_script(self):
        self.sh([self.vm, "-l", "ftrace.all", self.script("local function f() end f()")],
                env=self.module)
        self.assertEqual(self.callers("f"), {"(main chunk)": 1})


class Lua51(AnyLua, StockCase):
    vm, version = "lua5.1", "5.1"


class Lua52(AnyLua, StockCase):
    vm, version = "lua5.2", "5.2"


class Lua53(AnyLua, StockCase):
    vm, version = "lua5.3", "5.3"


class Lua54(AnyLua, StockCase):
    vm, version = "lua5.4", "5.4"
    mixed_options = []

    def test_the_adapters_time_is_taken_out(self):
        self.assert_own_time_is_taken_out(
            "local function empty() end\nfor _ = 1, 5e4 do empty() end")

    def test_a_lua_that_ignores_its_environment_marks_the_trace(self):
        result = self.trace("print(os.getenv 'LUA_INIT_5_4')", arguments=["-E"], status=125)
        self.assertEqual((result.stdout, self.complete()), ("nil\n", False))

    def test_close_methods_run_beneath_the_frame_that_caught_the_error(self):
        self.whole("""
            local function release() end
            local function work()
                local guard <close> = setmetatable({}, {__close = release})
                if coroutine.isyieldable() then coroutine.yield() end
                error("no")
            end
            pcall(work)
            local suspended = coroutine.create(work)
            coroutine.resume(suspended)
            coroutine.close(suspended)""")
        self.assertEqual((self.calls()["release"], self.callers("release")), (2, {"pcall": 1}))


class InstrumentedLua52(AnyLua, StockCase):
    version, guest = "5.2", "lua"

    @classmethod
    def setUpClass(cls):
        cls.vm = vms.lua("-O2", f"-fplugin={PLUGIN}")

    def test_auto_leaves_it_alone(self):
        counts = []
        for options in [], ["--guest", "auto"]:
            self.record(self.vm, "-e", "type(1)", options=options)
            counts.append(self.calls("--function", "lua_*"))
        self.assertEqual(counts[1], counts[0])
        self.assertNotIn("type", self.calls())

    def test_the_vms_functions_appear_beneath_the_scripts(self):
        self.record(self.vm, WORKLOADS / "mixed.lua", "1", options=["--guest", "lua"])
        self.assertEqual(self.calls("--under", "count_digits")["str_format"], 10000)
        self.assertEqual(self.edges()["string.format>str_format"], 10000)
        self.assertEqual(self.callers("fib"), {"(main chunk)": 1, "fib": 150048})
