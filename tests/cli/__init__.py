from support import Case

PARSER = """
#include <stdlib.h>
static void grow(void) {}
static void parse(int size) { while (size--) grow(); }
void unused(void) {}
int main(int argc, char **argv)
{
    for (int i = 0; i < 3; i++)
        parse(argc > 1 ? atoi(argv[1]) : 2);
    if (argc > 2)
        abort();
}
"""


class ParserCase(Case):
    """Starts with trace.ftrace, in which main calls parse 3 times, and each calls grow twice."""

    def setUp(self):
        super().setUp()
        self.write("parser.c", PARSER)
        self.build("parser.c")
        self.record("./prog")

    def ftrace(self, *arguments, **options):
        return self.sh(["ftrace", *arguments], **options)

    def assertRefused(self, arguments, words, status=2):
        result = self.ftrace(*arguments, status=status)
        self.assertIn(words, result.stderr)
        self.assertEqual(result.stdout, "")
        return result.stderr

    def cut_trace(self):
        self.record("./prog", "500000", output="cut.ftrace")
        whole = (self.dir / "cut.ftrace").read_bytes()
        return self.write("cut.ftrace", whole[:len(whole) * 3 // 4]).name
