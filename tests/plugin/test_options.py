"""Filters, the other options, and what the plugin refuses."""

import shutil

from support import PLUGIN

from . import COMPILERS, GCCS, PluginCase, for_each, option

PROGRAM = """
#include "lib/util.h"
int parse_a(void) { return helper(); }
int parse_b(void) { return 0; }
int emit(void) { return 0; }
int main(void) { return parse_a() + parse_b() + emit(); }
"""


class Filters(PluginCase):
    def chosen(self, *options):
        self.write("lib/util.h", "static inline int helper(void) { return 0; }\n")
        return self.compile(PROGRAM, *map(option, options)).names()

    @for_each(COMPILERS)
    def test_globs_choose_by_name_and_file(self):
        self.assertEqual(self.chosen("include=parse_*", "exclude=*_b"), {"parse_a"})
        self.assertEqual(self.chosen("include-file=lib/*", "include=main"), {"helper", "main"})
        self.assertEqual(self.chosen("exclude-file=main.c"), {"helper"})

    @for_each(COMPILERS)
    def test_excluding_everything_leaves_a_plain_program(self):
        self.assertEqual(self.chosen("exclude=*"), set())
        self.sh(["./prog"])

    def test_filter_file_reads_the_same_however_it_was_saved(self):
        for text in ["include parse_*\nexclude=*_b\n",
                     "\ufeff# parsers\r\n\r\n  include = parse_*  # all\r\n\texclude\t*_b ",
                     "include parse_*\rexclude *_b\r"]:
            self.write("rules", text)
            self.assertEqual(self.chosen("filter=rules"), {"parse_a"}, text)

    @for_each(COMPILERS)
    def test_cxx_globs_match_short_and_full_names(self):
        source = """namespace n { int f(int) { return 0; } int f(char) { return 0; }
                    struct V { int operator[](int); }; int V::operator[](int) { return 0; } }
                    int main() {}"""
        binary = self.compile(source, option("exclude=n::f(char)"), option("exclude=*operator[]"),
                              name="main.cpp")
        self.assertEqual([each.name for each in binary.descriptors()], ["main", "n::f(int)"])

    @for_each(COMPILERS)
    def test_system_headers_are_left_out_unless_asked_for(self):
        self.write("sys/s.h", "static inline int theirs(void) { return 0; }\n"
                              "#define DEFINE() int made(void)\n")
        source = "#include <s.h>\nDEFINE() { return theirs(); }\nint main(void) { return made(); }"
        for flags in [[], ["-save-temps"]]:
            self.assertEqual(self.compile(source, "-isystem", "sys", *flags).names(),
                             {"made", "main"})
        self.assertEqual(self.trace(source, "-isystem", "sys", option("system-headers")),
                         {"made": 1, "main": 1, "theirs": 1})


class Modes(PluginCase):
    @for_each(COMPILERS)
    def test_inlined_skip_counts_only_the_survivors(self):
        source = """static inline int tiny(int x) { return x + 1; }
                    __attribute__((noinline)) static int kept(int x) { return tiny(x); }
                    int main(void) { for (int i = 0; i < 50; i++) kept(i); }"""
        self.assertEqual(self.trace(source, option("inlined=skip")), {"main": 1, "kept": 50})

    @for_each(COMPILERS)
    def test_branch_sites_need_no_table(self):
        source = """static int leaf(int x) { return x; }
                    int main(void) { for (int i = 0; i < 9; i++) leaf(i); }"""
        self.assertFalse(self.compile(source, option("sites=branch"), "-masm=intel").sites())
        self.record("./prog")
        self.assertEqual(self.calls(), {"main": 1, "leaf": 9})


class Refusals(PluginCase):
    @for_each(COMPILERS)
    def test_bad_options_name_the_cause(self):
        self.write("rules", "include a\n\nexculde b\n")
        self.write("wide", "include a\n".encode("utf-16"))
        for text, expected in [("bogus", "unknown option 'bogus'"), ("inlined=no", "inlined=skip"),
                               ("tail-calls=keep:", "keep:GLOB"),
                               ("tail-calls=keep:a[", "close each"),
                               ("include", "needs a glob"), ("exclude=a[b", "close each '['"),
                               ("filter=absent", "'absent': No such file"),
                               ("filter=.", "Is a directory"), ("filter=wide", "UTF-8"),
                               ("filter=rules", "rules:3: unknown rule 'exculde'")]:
            self.assertIn(expected, self.refusal(option(text)))

    def test_32_bit_and_big_endian_code_is_refused(self):
        cases = [(cc, flag) for cc, _ in GCCS for flag in ["-m32", "-mx32"]] + [
            ("clang-19", "-mx32"), ("aarch64-linux-gnu-gcc-12", "-mbig-endian")]
        for self.cc, flag in cases:
            with self.subTest(cc=self.cc, flag=flag):
                self.assertIn("only little-endian 64-bit code", self.refusal(flag))

    @for_each(COMPILERS)
    def test_compiler_without_a_back_end_is_refused(self):
        alone = shutil.copy(PLUGIN, self.dir)
        self.write("a.c", "int x;\n")
        result = self.sh([self.cc, f"-fplugin={alone}", "-c", "a.c"], status=1)
        self.assertRegex(result.stderr, r"no back end for (gcc|clang)-(\d+)[^$]*\1-\2-(plugin-)?dev"
                                        r"[^$]*rebuild ftrace with cmake -DFTRACE_EXTRA_\w+=\S*\1")
