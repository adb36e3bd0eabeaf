"""One rule for names, in check, the API, selectors and filters."""

import os
import random

from cli import ParserCase
from cli.test_terminal import GUESTS, NAMES
from support import COMPILERS, ROOT, Case

SOURCE = ROOT / "tests" / "cli" / "programs" / "names.cpp"
UNKNOWN, AMBIGUOUS = -1, -2


def place(words):
    lines = SOURCE.read_text().splitlines()
    return f"names.cpp:{next(n for n, line in enumerate(lines, 1) if words in line)}"


COUNTS = {
    "app::over(int)": 1, "over(const int count)": 1, "void app::over(signed)": 1,
    "app::over(const std::string&)": 2, "over(string const &text)": 2,
    "over(const std::vector<std::string> &, size_t)": 3, "over(const std::vector &, *)": 3,
    "over(const std::map<int, std::string> *const, std::uint8_t)": 4,
    "over(void (*)(const char *), long long unsigned int)": 5, "over(std::tuple<int, *>)": 6,
    "app::over(*)": 21, "over(*, *)": 21, "names.cpp:over(*)": 21,
    "app::twice<int>": 7, "app::twice<int>(const int&)": 7, "int app::twice<int>(int const&)": 7,
    "twice(const int &)": 7, "twice<std::string>": 8, "twice<int>(const T&)": 7,
    "app::twice<*>": 15, "twice(*)": 15, place("T twice"): 15,
    "sized<3>": 9, "sized(void)": 9, "handler<int>(int)": 10, "app::plus(int)": 11,
    "Box<int>::get()": 12, "Box<int>::get() const": 13, "Box<char>::get": 14, "Box<*>::get": 39,
    "Box<int>::get(*)": 25, "Box::peek()": 15, "Box::operator->": 15, "Box::operator <": 16,
    "Box::operator()": 17, "Box::operator()(int)": 17, "operator[]": 18,
    "Box::operator const char*": 19, "Box<int>::Box(const Box&)": 1, "Box<*>::Box()": 2,
    "Box<int>::~Box": 2,
    "app::versioned": 24, "app::hidden": 25, "hidden()": 25,
    "app::(anonymous namespace)::hidden": 25, "detail::shared": 26, "shared": 27, "::shared": 27,
    "detail::inner": 28, "other::inner": 0,
    "app::run::{lambda#1}": 21, "app::run(int)::{lambda(int)#1}::operator()": 21,
    place("auto hot"): 21, place("auto generic"): 22, place("unheld"): 23,
    "hot": 21, "app::run::hot(int)": 21, "generic": 22, "generic<double>": 12,
    "run::{lambda(long)}": 23, "run::{lambda}(*)": 66,
    '"app::over(int)"': 1, '"names.cpp":"shared()"': 27,
}
REFUSED = {
    "app::over": AMBIGUOUS, "twice": AMBIGUOUS, "Box<int>::get": AMBIGUOUS, "inner": AMBIGUOUS,
    "inner(*)": AMBIGUOUS, "run::{lambda}": AMBIGUOUS,
    "over(long)": UNKNOWN, "over(unsigned)": UNKNOWN, "over(std::string&)": UNKNOWN,
    "over(std::wstring const&)": UNKNOWN, "over(std::tuple<int>)": UNKNOWN, "over()": UNKNOWN,
    "over(int, int)": UNKNOWN, "over(T)": UNKNOWN, "over(int": UNKNOWN, "twice<long>": UNKNOWN,
    "sized<4>": UNKNOWN, "app::inner": UNKNOWN, "app::peek": UNKNOWN, "::inner": UNKNOWN,
    "pp::hidden": UNKNOWN, "Box<char>::get() const": UNKNOWN, "other.cpp:over(int)": UNKNOWN,
    "names.cpp:2": UNKNOWN, "ames.cpp:hidden": UNKNOWN, "hid*": UNKNOWN, '"shared"': UNKNOWN,
    "run::{lambda#4}": UNKNOWN, "over(" * 2000 + ")" * 2000: UNKNOWN,
}


class Names(Case):
    def record_names(self, cxx="g++", *options):
        self.build(SOURCE, "-std=c++17", "-O1", *options, cc=cxx, api=True)
        self.record("./prog")

    def test_names_as_the_source_has_them_give_one_count_everywhere(self):
        for _, cxx in COMPILERS:
            self.record_names(cxx)
            rows = self.json("check", *(f"{name} >= 0" for name in COUNTS))["expectations"]
            self.assertEqual(dict(zip(COUNTS, (row["actual"] for row in rows))), COUNTS)
            answers = self.sh(["./prog", *COUNTS, *REFUSED]).stdout.split()
            self.assertEqual(dict(zip([*COUNTS, *REFUSED], map(int, answers))), COUNTS | REFUSED)
            for name, code in REFUSED.items():
                refusal = self.sh(["ftrace", "check", f"{name} >= 0"], status=2).stderr
                self.assertIn("several" if code == AMBIGUOUS else "no function", refusal, name)
        for name, calls in COUNTS.items():
            if calls:
                self.assertEqual(sum(self.calls("-f", name).values()), calls, name)

    def test_filters_read_the_same_names(self):
        names = ["over(const std::string&)", "twice<*>", "hidden", "hot", "::shared"]
        expected = sorted([2, 7, 8, 25, 21, 27])
        self.record_names()
        result = self.record("./prog", options=[f"--include={name}" for name in names])
        self.assertNotIn("matched no function", result.stderr)
        self.assertEqual(sorted(self.calls().values()), expected)
        self.record_names("g++", *(f"-fplugin-arg-ftrace-include={name}" for name in names))
        self.assertEqual(sorted(self.calls().values()), expected)

    def test_a_refusal_says_what_to_write_or_why_there_is_no_count(self):
        self.record_names()
        for name, words in [("twice", "'twice(*)' for their sum"), ("over(long)", "app::over(int)"),
                            ("twice<long>", "only the instances"), ("std::sort", "system-headers"),
                            ("Box<int>::operator=", "gives it a body"),
                            ("names.cpp:2", "no function begins at")]:
            self.assertIn(words, self.sh(["ftrace", "check", f"{name} == 0"], status=2).stderr)
        self.sh(["ftrace", "check", "call_all -> over(*) == 21", "run -> run::{lambda}(*) == 66"])


class Quoting(ParserCase):
    def test_every_name_that_is_written_reads_back_as_itself(self):
        generator = random.Random(17)
        pieces = ["#", '"', "\\", " ", "->", " -> ", " == 1", ":", "::", "1", "a", "b", "(*)", "\n",
                  "\\n", "\u00a0", "\ufeff", "<", "operator", "\t", "/"]
        names = {*map(os.fsdecode, NAMES), "#private", "a == 1 # b", "main", "a b", "ab", "",
                 *("".join(generator.choices(pieces, k=generator.randint(1, 4)))
                   for _ in range(400))}
        self.build(self.write("guests.c", GUESTS), api=True)
        self.record("./prog", *sorted(names), *sorted(names)[::7])
        self.ftrace("check", "--write", "counts.txt", "--edges")
        self.assertIn('\n"#private" == 1\n', (self.dir / "counts.txt").read_text())
        rows = self.json("check", "-e", "counts.txt")["expectations"]
        functions = len(self.json("report")["functions"])
        self.assertGreater(functions, len(names))
        self.assertEqual(len({row["expectation"] for row in rows}), 2 * functions - 1)
