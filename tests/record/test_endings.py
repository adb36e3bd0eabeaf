"""What `record` says of a program that is killed, and of one that it could not see."""

import signal

from support import Case

DIES = """
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
static void falls(void) { abort(); }
static int digs(volatile int *above) { volatile int here = 0; return digs(&here) + *above; }
int main(int argc, char **argv) {
    if (argc > 1 && !strcmp(argv[1], "deep"))
        return digs(&argc);
    pid_t parent = getpid();
    if (argc > 1 && fork())
        return 0;
    while (argc > 1 && getppid() == parent)
        usleep(1000);
    falls();
}"""

LAUNCHES = """
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>
int main(int argc, char **argv) {
    char *none[] = {0}, *path = argv[2], *words[] = {path, 0};
    switch (*argv[1]) {
    case 'v': return execve(path, words, none);
    case 'l': return execle(path, path, "1", "2", "3", "4", "5", "6", "7", "8", (char *)0, none);
    case 'p': unsetenv("LD_PRELOAD"); return execlp(path, path, (char *)0);
    case 's': return posix_spawn(&(pid_t){0}, path, 0, 0, words, none) || wait(0) < 0;
    }
    return execle(path, path, "1", "2", "3", "4", "5", "6", "7", "8", (char *)0, environ);
}"""


class Deaths(Case):
    def last_line(self, *arguments, number, options=()):
        self.build(self.write("main.c", DIES))
        result = self.record("./prog", *arguments, options=options, status=number and 128 + number)
        return " ".join(result.stderr.split("ftrace: ")[-1].split())

    def test_the_last_line_names_the_signal_and_the_function(self):
        self.assertRegex(self.last_line(number=signal.SIGABRT),
                         r"^\./prog was killed by SIGABRT in falls \(.*main\.c:5\)\.$")
        self.assertEqual(self.last_line(number=signal.SIGABRT, options=["--mode", "count"]),
                         "./prog was killed by SIGABRT.")

    def test_it_does_for_a_daemon(self):
        self.assertRegex(self.last_line("daemon", number=0),
                         r"^process \d+, left running by \./prog, was killed by SIGABRT in falls ")

    def test_a_very_deep_death_names_the_option_for_tail_calls(self):
        self.assertRegex(self.last_line("deep", number=signal.SIGSEGV),
                         r"SIGSEGV in digs .* calls deep.*-fplugin-arg-ftrace-tail-calls=keep")


class Unseen(Case):
    def setUp(self):
        super().setUp()
        self.build(self.write("main.c", "int main(void) {}"))

    def assert_marked(self, *command):
        result = self.record(*command, env={"PATH": f"{self.dir}:/usr/bin"}, status=125)
        self.assertIn("was not recorded", result.stderr)
        self.assertFalse(self.json("info")["complete"])

    def test_a_traced_program_with_another_environment_makes_the_trace_incomplete(self):
        self.sh(["gcc", "-D_GNU_SOURCE", self.write("launch.c", LAUNCHES), "-o", "launch"])
        for way in "vlps":
            self.assert_marked("./launch", way, "prog")
        self.assert_marked("env", "-i", "./prog")
        self.record("./launch", "as it is", "prog")
        self.assertEqual(self.calls(), {"main": 1})

    def test_so_does_one_under_another_recorder(self):
        self.assert_marked(self.sh("command -v ftrace").stdout.strip(), "record", "-o", "inner",
                           "./prog")
        self.assertEqual(self.calls(trace="inner"), {"main": 1})

    def test_any_other_program_leaves_a_note_and_its_environment_is_its_own(self):
        self.assertEqual(self.record("sh", "-c", "./prog; env -i env").stdout, "")
        self.assertTrue(self.json("info")["complete"])
        info = " ".join(self.sh("ftrace info").stdout.split())
        self.assertIn("without ftrace's environment", info)
