"""`ftrace top` in a terminal."""

import os
import re
import signal
import time

from support import FULL, wait_for
from top.terminal import TerminalCase

TOP = "ftrace top -i 200ms --keep order --keep price --keep deliver --keep stock_take"
ROW = r"^ *[\d.]+% +[\d.]+% .*  "


def names_in(screen):
    return re.findall(ROW + r"([a-z_]+)\b(?: \[\w+])? +shop.c", screen, re.M)


class Screen(TerminalCase):
    def start(self, *arguments, **size):
        self.open_terminal(f"{TOP} {' '.join(arguments)} ./shop", **size)
        self.see(r" add_digit \[estimated]")

    def pause_on(self, *names):
        """Holds an interval that has a row for each."""
        def try_once():
            self.press("p")
            screen = self.see("^PAUSED")
            if set(names) <= set(names_in(screen)):
                return screen
            self.press("p")
            self.see("^At ")
            return None
        return wait_for(try_once, self.screen)

    def test_the_table_sorts_filters_and_splits_a_paused_interval(self):
        self.start(rows=40)
        self.see(r"\d m?s  stock_take")  # by then its thread has logged its new name
        screen = self.pause_on("add_digit", "order", "price", "stock_take")
        self.assertRegex(screen, r"^PAUSED  At [\d.]+ s: [\d,]+ calls/s, \d+% CPU   ./shop\n")
        self.assertRegex(screen, r"Self +Total +Calls/s +Mean +Median +p99 .* Function")
        self.assertIn("the shop is \\x1b[31mopen\nq quit", screen)
        shares = [float(share) for share in re.findall(r"^ *([\d.]+)%", screen, re.M)]
        self.assertEqual(shares, sorted(shares, reverse=True))
        self.press(">", "Right")
        self.assertEqual(names_in(self.see("Sorted by calls"))[0], "add_digit")
        self.press("<", "<", "Left")
        names = names_in(self.see("Sorted by name"))
        self.assertEqual(names, sorted(names_in(screen)))
        self.press("/", "PRICx", "BSpace", "e", "Enter")
        self.assertEqual(names_in(self.see("Filter: PRICe\n(?s:.*)q quit")), ["price"])
        self.press("/", "naïve", "Enter")
        self.see("Filter: naïve\n.*\nNo function that ran passes the filter")
        self.press("/", "Enter", "t")
        self.see(r"TID +Thread +Function(?s:.*) \d+  clerk +stock_take")
        self.press("P")
        self.see(r"PID +Process +Function(?s:.*) \d+  shop +stock_take")
        self.press("?")
        self.see("^Keys(?s:.*)Save the last seconds")
        time.sleep(0.3)  # for an interval to pass, which must change nothing
        self.press("x")
        self.assertEqual(self.see("^PAUSED").splitlines()[0], screen.splitlines()[0])
        self.press("Space")
        self.assertNotIn(self.see("^At ").splitlines()[0], screen)

    def test_enter_shows_callers_and_callees_and_moves_among_them(self):
        self.start()
        self.press("/", "order", "Enter")
        self.see(ROW + "order")
        self.press("Enter")
        self.see(r"% +[\d.]+ +<- main.*\n" + ROW + r"order.*\n"
                 r"(.* -> (price|deliver).*\n){2}\n")
        self.press("Up")
        self.see(r"\033\[(0;)?7m.*<- main", "-e")
        self.press("Enter")
        self.see(ROW + r"main(?s:.*)-> order")
        self.press("Escape")
        self.see("Sorted by self time")

    def test_s_saves_a_trace_and_replaces_none(self):
        self.write("trace.1.ftrace", "precious")
        self.start()
        self.press("s")
        self.see("wrote the snapshot trace.2.ftrace")
        self.assertGreater(self.calls(trace="trace.2.ftrace")["add_digit"], 0)
        self.assertGreater(self.edges(trace="trace.2.ftrace")["order>price"], 0)
        self.press("q")
        self.assertIn("wrote the snapshot", self.assertRestored(0))
        self.assertEqual((self.dir / "trace.1.ftrace").read_text(), "precious")
        self.assertFalse((self.dir / "trace.ftrace").exists())

    def test_it_fits_each_size_that_the_terminal_takes(self):
        self.start("--sort", "calls")
        self.pause_on("add_digit", "order", "price", "deliver")
        for columns, rows, pattern in [
                (36, 7, r"\n +Calls/s  Function\n *[\d,]+  add_digit.*\n.*\n.*\nq quit.*\n\Z"),
                (3, 2, r"\APAU\nSor?\n\Z"),
                (20, 4, r"\APAUSED.*\nSorted by calls.*\n.*Calls/s.*\n.*[\d,]+ .*\n\Z"),
                (130, 30, r"p99 +Max +Function +Source(?s:.*)\nq quit.* s save\n\Z")]:
            self.tmux("resize-window", "-x", columns, "-y", rows)
            self.see(pattern)
        self.tmux("resize-window", "-x", 100, "-y", 7)
        self.see(r"Function.*\n.*add_digit.*\n.*\n.*\nq quit.*\n\Z")
        self.press("End")
        wait_for(lambda: "add_digit" not in self.screen(), self.screen)
        self.press("Home")
        self.see("add_digit")

    def test_a_command_that_ends_leaves_its_output_and_the_last_table(self):
        self.start()
        self.write("stop", "")
        self.assertRegex(self.assertRestored(3),
                         r"the shop is open\nthe shop is shut\n(?s:.*)At .*\n +Self +Total")

    def test_ctrl_c_reaches_the_command(self):
        self.start()
        self.press("C-c")
        self.assertIn("killed by SIGINT", self.assertRestored(128 + signal.SIGINT))

    def test_a_signal_leaves_the_terminal_as_it_was(self):
        more = [signal.SIGHUP, signal.SIGSEGV, signal.SIGXCPU, signal.SIGRTMIN] if FULL else []
        for number in signal.SIGTERM, signal.SIGABRT, *more:
            with self.subTest(number):
                self.setUp()
                self.open_terminal(f"ulimit -c 0; {TOP} ./shop")
                self.see(ROW)
                os.kill(self.top_pid(), number)
                self.assertRestored(128 + number)
                self.doCleanups()

    def test_a_terminal_that_cannot_move_its_cursor_gets_tables(self):
        self.open_terminal(f"TERM=dumb {TOP} -n 1 ./shop 60")
        self.assertGreater(self.assertRestored(3).count("Calls/s"), 1)
