from support import FTRACE, Case

VM = r"""
#include <ftrace.h>
static void native_add(void) {}
static void interpret(ftrace_function guest)
{
    ftrace_enter(guest);
    native_add();
    ftrace_exit(guest);
}
int main(void)
{
    for (int i = 0; i < 5; i++)
        interpret(ftrace_define("list->string", "script.scm", 3));
}
"""


class Guests(Case):
    def test_frames_selects_guest_native_or_both(self):
        self.build(self.write("vm.c", VM), api=True)
        self.record("./prog")
        self.assertEqual(self.edges(), {"main>interpret": 5, "interpret>list->string": 5,
                                        "list->string>native_add": 5})
        self.assertEqual(self.edges("--frames", "native"),
                         {"main>interpret": 5, "interpret>native_add": 5})
        self.assertEqual(self.calls("--frames", "guest"), {"list->string": 5})
        self.assertEqual(self.rows()["list->string"]["kind"], "guest")
        self.assertIn("list->string [guest]", self.sh([FTRACE, "report"]).stdout)
        self.sh([FTRACE, "check", "list->string == 5", "list->string -> native_add == 5"])
