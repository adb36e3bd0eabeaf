import shutil

from support import BUILD, PLUGIN, Case, flags

API = """
#include <ftrace.h>
static void step(void) {}
int main(void) { ftrace_count_begin(); step(); step(); return (int)ftrace_calls("step"); }
"""


class Flags(Case):
    def install(self, name):
        for part in "bin", "lib", "include":
            shutil.copytree(BUILD / part, self.dir / name / part)
        return self.dir / name

    def test_the_flags_build_dynamic_and_static_programs(self):
        self.assertEqual(flags(), [f"-fplugin={PLUGIN}"])
        self.write("api.c", API)
        for link in "-Wl,--as-needed $(ftrace flags --libs)", \
                    "-static $(ftrace flags --libs --static)":
            self.sh(f"gcc $(ftrace flags) $(ftrace flags --cflags) api.c {link}")
            self.sh("./a.out", status=2)

    def test_parts_are_found_from_the_real_executable_in_any_folder(self):
        prefix = self.install("my tools, new")
        (self.dir / "link").symlink_to(prefix / "bin" / "ftrace")
        self.write("api.c", API)
        self.sh('eval "gcc $(./link flags) api.c $(./link flags --cflags --libs)"')
        self.sh("./a.out", status=2)
        self.assertIn(str(prefix), self.sh("ldd a.out").stdout)
        (prefix / "lib/ftrace/ftrace.so").unlink()
        self.assertIn("ftrace.so is missing", self.sh("./link flags", status=2).stderr)

    def test_a_target_has_its_own_runtime_and_an_unknown_one_lists_them(self):
        prefix = self.install("cross")
        archive = self.write("cross/lib/ftrace/m68k-linux-gnu/libftrace.a", "")
        self.write("cross/lib/ftrace/m68k-linux-gnu/static.flags", "-Wl,-u,one\r\n\n -pthread\n")
        command = [prefix / "bin/ftrace", "flags", "--libs", "--static", "--target"]
        self.assertEqual(self.sh([*command, "m68k-linux-gnu"]).stdout,
                         f"-Wl,-u,one -pthread {archive}\n")
        self.assertIn("m68k-linux-gnu", self.sh([*command, ".."], status=2).stderr)
