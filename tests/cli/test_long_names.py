"""How text shows C++ names, and tables of very many rows."""

from cli import ParserCase

SOURCE = """
#include <map>
#include <string>
#include <vector>
namespace library { inline namespace abi_v3_11 {
template <class A, class B> struct document {
    A parse(const B &, const std::string &) const { return A(); }
    template <class T> bool operator<(const T &) { return true; }
};
template <int N> int countdown() { if constexpr (N) return countdown<N - 1>(); return 0; }
} }
int main()
{
    library::document<std::vector<std::string>, std::map<int, std::string>> big;
    big.parse({}, "");
    library::document<int, int>().parse(0, "");
    return !(big < big) + library::countdown<4>();
}
"""


class LongNames(ParserCase):
    def record_templates(self):
        self.build(self.write("doc.cpp", SOURCE), "-std=c++17", "-O0", cc="g++")
        self.record("./prog")

    def test_a_name_loses_its_inside_and_keeps_its_own_part(self):
        self.record_templates()
        whole = max(self.rows(), key=len)
        for view in ["report"], ["graph"], ["tree", "--min-share", "0"], ["replay"]:
            narrow = self.ftrace(*view, env={"COLUMNS": "80"}).stdout
            self.assertIn("document<…>::parse(…)", narrow)
            self.assertIn("operator< <…>(…)", narrow)
            self.assertLessEqual(max(map(len, narrow.splitlines())), 80)
            self.assertIn("library::document<int, int>::parse(int const&, std::string const&) "
                          "const",
                          self.ftrace(*view).stdout)
            self.assertIn(whole, self.ftrace(*view, "--full-names", env={"COLUMNS": "80"}).stdout)
        self.assertIn(whole, self.ftrace("report", "--format", "csv").stdout)

    def test_sentences_and_stacks_shorten_names_too(self):
        self.build(self.write("hang.cpp", """
            #include <string>
            #include <unistd.h>
            void rest(const std::string &, int n) { if (n == 9) usleep(100000), _exit(0); }
            void handle(int n) { rest("", n); }
            int main() { for (int n = 0;; n++) handle(n); }"""), cc="g++")
        self.record("./prog")
        for command in ["slowest", "handle"], ["info"]:
            text = self.ftrace(*command).stdout
            self.assertIn("rest(std::string const&, int)", text)
            self.assertNotIn("basic_string", text)

    def test_a_shortened_name_still_names_its_function(self):
        self.record_templates()
        self.ftrace("check", "document<…>::parse(…) == 2")
        choices = self.ftrace("check", "parse == 1", status=2).stderr.splitlines()[1:]
        self.assertEqual(len(choices), 2)
        self.assertLess(max(map(len, choices)), 130)
        self.ftrace("check", *(f"{choice} >= 1" for choice in choices))

    def test_by_template_merges_instances_and_counts_their_nesting_once(self):
        self.record_templates()
        groups = {row["name"]: row for row in self.json("report", "--by", "template")["groups"]}
        self.assertEqual({name: row["calls"] for name, row in groups.items()},
                         {"main": 1, "library::abi_v3_11::countdown<*>": 5,
                          "library::abi_v3_11::document<*>::parse": 2,
                          "library::abi_v3_11::document<*>::operator< <*>": 1})
        self.assertEqual(groups["library::abi_v3_11::countdown<*>"]["inclusive_ns"],
                         self.rows()["int library::abi_v3_11::countdown<4>()"]["inclusive_ns"])

    def test_cpu_time_is_named_in_each_column_that_shows_it(self):
        titles = self.ftrace("report", "--time", "cpu").stdout.splitlines()[2]
        for title in "CPU share", "Excl wall", "Mean CPU", "Median CPU", "p99 CPU", "Max CPU":
            self.assertIn(title, titles)
        self.assertNotIn("Mean CPU", self.ftrace("report").stdout)

    def test_a_table_too_long_to_keep_in_memory_is_whole_and_aligned(self):
        self.build(self.write("many.c", """
            #include <ftrace.h>
            #include <stdio.h>
            int main(void) {
                char name[16];
                for (int i = 0; i < 30000; i++) {
                    sprintf(name, "f%05d", i);
                    ftrace_function function = ftrace_define(name, "many", 1);
                    ftrace_enter(function);
                    ftrace_exit(function);
                }
            }"""), api=True)
        self.record("./prog")
        lines = [line for line in self.ftrace("report", "--sort", "name").stdout.splitlines()
                 if "[guest]" in line]
        start = lines[0].index("f00000")
        self.assertEqual([line[start:start + 6] for line in lines],
                         [f"f{i:05}" for i in range(30000)])
