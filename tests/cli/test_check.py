from cli import ParserCase


class Check(ParserCase):
    def test_each_relation_passes_and_fails_at_its_boundary(self):
        self.ftrace("check", "trace.ftrace", "parse == 3", "parse!=4", "parse <= 3", "parse>=3",
                    "parse < 4", "parse > 2", "unused == 0", "main -> parse == 3",
                    "parse->grow==6", "main -> grow == 0", "parser.c:grow < 1,000")
        for wrong in ("parse == 4", "parse != 3", "parse <= 2", "parse >= 4", "parse < 3",
                      "parse > 3", "main -> parse == 1"):
            result = self.ftrace("check", "trace.ftrace", "grow == 6", wrong, status=1)
            self.assertIn(f"expected {wrong}, but it was 3", result.stdout)
        row, = self.json("check", "grow <= 10")["expectations"]
        self.assertEqual((row["expectation"], row["actual"], row["passed"]),
                         ("grow <= 10", 6, True))
        self.ftrace("check", "trace.ftrace", "trace.ftrace", "parse == 6")

    def test_a_count_that_cannot_be_known_never_passes(self):
        for arguments, words in [(["prase == 0"], "Closest: parse"),
                                 (["main -> gorw == 0"], "Closest: grow"),
                                 (["other.c:parse == 0"], "parser.c"),
                                 (["grow == 0", "--hide", "grow"], "selectors leave"),
                                 (["parse = 3"], "neither a trace nor an expectation"),
                                 (["parse == -1"], "neither"),
                                 (["parse == 1,5"], "neither"),
                                 (["parse", "==", "3"], "quotes"),
                                 ([], "no expectation")]:
            self.assertRefused(["check", "trace.ftrace", *arguments], words)
        self.assertRefused(["check", self.cut_trace(), "unused == 0"], "incomplete")
        self.record("./prog", options=["--exclude", "grow"])
        self.assertRefused(["check", "grow == 0"], "left it out of the recording")
        self.record("./prog", options=["--mode", "count"])
        self.ftrace("check", "grow == 6")
        self.assertRefused(["check", "main -> grow == 0"], "who called whom")

    def test_a_file_reads_the_same_however_it_was_saved(self):
        for ending in "\n", "\r\n", "\r":
            text = "\ufeffparse == 3\n\n  # a note\n\tgrow\u00a0<=  10 # why\nmain == 2"
            self.write("counts.txt", text.replace("\n", ending))
            result = self.ftrace("check", "--expect", "counts.txt", status=1)
            self.assertEqual(result.stdout, "counts.txt:5: FAILED: expected main == 2, but it was "
                                            "1.\nExpectations met: 2 of 3.\n")
        for content, words in [("parse == 3\nparse is 3\n", "counts.txt:2:"),
                               ("# nothing\n", "no expectation"),
                               ("parse == 3".encode("utf-16"), "UTF-16")]:
            self.write("counts.txt", content)
            self.assertRefused(["check", "-e", "counts.txt"], words)

    def test_update_changes_only_the_exact_counts(self):
        text = "# mine\r\nparse  == 3\r\ngrow == {}  # 6 at first\r\nparse -> grow <= 20\r\n"
        path = self.write("counts.txt", text.format(6))
        self.record("./prog", "5")
        self.ftrace("check", "--update", "counts.txt")
        self.assertEqual(path.read_bytes().decode(), text.format(15))
        self.record("./prog", "7")
        self.assertIn("<= 20", self.ftrace("check", "--update", "counts.txt", status=1).stdout)
        self.assertEqual(path.read_bytes().decode(), text.format(21))
        self.write("counts.txt", "grow == 1\ngone == 1\n")
        self.assertRefused(["check", "--update", "counts.txt"], "counts.txt:2:")
        self.assertEqual(path.read_text(), "grow == 1\ngone == 1\n")

    def test_write_never_replaces_another_kind_of_file(self):
        for name in "trace.ftrace", "parser.c":
            before = (self.dir / name).read_bytes()
            self.assertRefused(["check", "--write", name], name)
            self.assertEqual((self.dir / name).read_bytes(), before)

    def test_namesakes_need_a_place_or_signature_and_are_written_with_one(self):
        for folder, calls in ("a", 1), ("b", 2):
            self.write(f"{folder}/part.c", "static void setup(void) {}\n"
                       f"void start_{folder}(void) {{ {'setup();' * calls} }}\n")
        self.write("main.cpp", """
            extern "C" { void start_a(); void start_b(); }
            struct Box {
                bool operator==(int) { return true; }
                bool operator<(int) { return true; }
                Box *operator->() { return this; }
                void put(int) {}
                void put(const char *) {}
            };
            int main() {
                Box box;
                start_a(); start_b();
                box->put(box == 1); box.put("x"); box.put("y");
                [&] { box.put(box < 2); }();
            }""")
        self.build("main.cpp", "-xc", "a/part.c", "-xc", "b/part.c", cc="g++")
        self.record("./prog")
        self.assertIn("b/part.c:setup", self.assertRefused(["check", "setup == 0"], "several"))
        self.assertRefused(["check", "Box::put == 4"], "Box::put(char const*)")
        self.ftrace("check", "a/part.c:setup == 1", "b/part.c:1:setup == 2", "Box::put(int) == 2",
                    "Box::operator== == 1", "Box::operator< < 2", "main -> Box::operator-> == 1")
        self.ftrace("check", "--write", "counts.txt", "--edges")
        rows = self.json("check", "-e", "counts.txt")["expectations"]
        self.assertEqual(len(rows), len(self.json("report")["functions"]) +
                         len(self.json("graph")["edges"]))
