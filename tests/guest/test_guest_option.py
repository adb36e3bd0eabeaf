"""`--guest` itself, and `ftrace profile`, which implies it."""

import json
import shutil

from support import BUILD, FTRACE

from .common import GuestCase

# In each, `tiny` is called 300,000 times by `churn`, and `search` spends its time in the VM's C.
SCRIPTS = {
    "/usr/bin/python3": ("churn", "tiny", "search", """
def tiny(): pass
def each():
    for _ in range(300000): yield tiny()
def churn(): sum(1 for _ in each())
def search(): b"x" * 5000000 in [b"x" * 4999999 + b"y"] * 400
churn(); search()"""),
    "ruby": ("Object#churn", "Object#tiny", "Object#search", """
def tiny; end
def churn(n = 300000) = (tiny while (n -= 1) >= 0)
def search(a = "x" * 5000000, b = "x" * 4999999 + "y", n = 400) = (a == b while (n -= 1) > 0)
churn; search"""),
    "lua5.4": ("churn", "tiny", "search", """
local function tiny() end
local function churn() for _ = 1, 300000 do tiny() end end
local a, b = ("x"):rep(5000000), ("x"):rep(4999999) .. "y"
local function search() for _ = 1, 400 do assert(a ~= b) end end
churn() search()"""),
}


class GuestOption(GuestCase):
    def test_profile_demotes_tiny_functions_and_puts_samples_under_guest_frames(self):
        for vm, (churn, tiny, search, text) in SCRIPTS.items():
            with self.subTest(vm):
                printed = self.sh([FTRACE, "profile", "--", vm, self.write("script", text)]).stdout
                self.assertRegex(printed, f"(?s){search}.*the VM.s own code.*memcmp")
                rows = self.rows()
                self.assertEqual([(rows[name]["calls"], rows[name]["timing"])
                                  for name in (tiny, churn)], [(300000, "estimated"), (1, "exact")])
                beneath = self.rows("--under", search)
                self.assertIn("memcmp", max(beneath, key=lambda n: beneath[n]["cpu_exclusive_ns"]))
                self.assertFalse({"Py_RunMain", "rb_vm_exec", "lua_pcallk"} & set(beneath))
                self.assertFalse([row["name"] for row in rows.values()
                                  if "/lib/ftrace/" in (row["module"] or "")])

    def test_a_generator_that_is_called_once_and_yields_often_is_demoted(self):
        text = "def each():\n    for i in range(500000): yield i\nsum(each())"
        self.sh([FTRACE, "profile", "--", "/usr/bin/python3", self.write("script", text)])
        each = self.rows()["each"]
        self.assertEqual((each["calls"], each["timing"]), (1, "estimated"))

    def test_only_the_chosen_vm_is_traced_in_any_descendant(self):
        line = "/usr/bin/python3 -c 'len([])'; ruby -e '1.succ.to_s'; lua5.4 -e 'type(1)'"
        names = {"python": "len", "ruby": "Integer#to_s", "lua": "type"}
        for choice in *names, "auto":
            self.record("sh", "-c", line, options=["--guest", choice])
            self.assertEqual({vm for vm, name in names.items() if self.calls()[name]},
                             set(names) if choice == "auto" else {choice})

    def test_a_program_that_embeds_a_vm_or_only_has_its_name_is_left_alone(self):
        self.write("host.c", r"""
            #include <dlfcn.h>
            #include <errno.h>
            #include <stdio.h>
            #include <stdlib.h>
            int main(void) {
                printf("%d %s %s\n", errno, dlerror(), getenv("LUA_INIT_5_4"));
                void *ruby = dlopen("./ruby_host.so", RTLD_NOW);
                return ((int (*)(void))dlsym(ruby, "run"))();
            }""")
        self.write("ruby_host.c", """
            void ruby_init(void), *ruby_options(int, char **);
            int ruby_run_node(void *);
            int run(void) {
                ruby_init();
                return ruby_run_node(ruby_options(3, (char *[]){"", "--disable=all", "-ep 7", 0}));
            }""")
        self.sh("gcc -shared -fPIC ruby_host.c -lruby-3.1 -o ruby_host.so && gcc host.c -o python3 "
                "&& gcc host.c -Wl,--no-as-needed -llua5.4 -o luatex")
        for program in "./python3", "./luatex":
            result = self.record(program, options=["--guest", "auto"])
            self.assertEqual(result.stdout, "7\n0 (null) (null)\n")
            self.assertIn("Nor did an interpreter run", result.stderr)

    def test_a_version_without_an_adapter_is_left_alone(self):
        for name, symbol in (("python3.99", "const unsigned long Py_Version = 0x036300f0;"),
                             ("lua", 'const char lua_ident[] = "$LuaVersion: Lua 5.9.0";'),
                             ("lua5.4", 'const char lua_ident[] = "$LuaVersion: Lua 5.4.0";')):
            self.write("vm.c", symbol +
                       'int main(void) { return getenv("LUA_INIT_5_4") || dlerror(); }')
            self.sh(f"gcc -include stdlib.h -include dlfcn.h -rdynamic vm.c -o {name}")
            self.record(f"./{name}", options=["--guest", "auto"])

    def test_an_install_may_move_anywhere_and_says_what_it_lacks(self):
        prefix = self.dir / "it's [a] place: here"
        for folder in "bin", "lib":
            shutil.copytree(BUILD / folder, prefix / folder, symlinks=True,
                            ignore=shutil.ignore_patterns("ftrace-*", "*mingw*", "ruby-*"))
        record = [prefix / "bin/ftrace", "record", "--guest"]
        self.sh([*record, "lua", "--", "lua5.4", "-e", "type(1)"])
        self.assertEqual(self.calls()["type"], 1)
        self.sh([*record, "python", "--", "/usr/bin/python3", "-B", "-c", "import ftrace"])
        self.assertEqual(self.sh([*record, "auto", "--", "ruby", "-e", "p 1"]).stdout, "1\n")
        self.assertIn("ruby-dev", self.sh([*record, "ruby", "--", "true"], status=125).stderr)

    def test_with_no_calls_record_and_report_say_what_to_do(self):
        said = self.record("/usr/bin/python3", "-c", "len([])").stderr
        report = self.sh([FTRACE, "report", "--format", "json"])
        self.assertEqual(json.loads(report.stdout)["functions"], [])
        for text in said, report.stderr:
            self.assertRegex(text, r"(?s)--guest auto.*`ftrace profile`")
