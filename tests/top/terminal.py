"""A real terminal: tmux, on a socket of the test's own."""

import os
import re
import shutil
from pathlib import Path

from support import wait_for
from top import ShopCase


class TerminalCase(ShopCase):
    def open_terminal(self, line, columns=100, rows=24):
        """Runs a shell line. What follows it prints its status, and whether the modes are back."""
        if not shutil.which("tmux") and not os.environ.get("CI"):
            self.skipTest("install tmux to run this test")
        self.write("script", f'''trap : INT; before=$(stty -g); echo before
            {line}
            status=$?; [ "$(stty -g)" = "$before" ] && modes=restored || modes=changed
            echo "status $status, modes $modes"; exec cat''')
        self.tmux("new-session", "-d", "-x", columns, "-y", rows, "sh", "script")
        self.addCleanup(self.tmux, "kill-server", status=None)
        self.addCleanup(self.write, "stop", "")

    def tmux(self, *arguments, **options):
        return self.sh(["tmux", "-u", "-S", self.dir / "socket", "-f", "/dev/null", *arguments],
                       env={"LC_ALL": "C.UTF-8", "TMUX": ""}, **options).stdout

    def press(self, *keys):
        self.tmux("send-keys", *keys)

    def screen(self, *options):
        return self.tmux("capture-pane", "-p", *options)

    def see(self, pattern, *options):
        """The screen, once it matches."""
        return wait_for(lambda: re.search(pattern, self.screen(*options), re.M), self.screen).string

    def top_pid(self):
        shell = self.tmux("display-message", "-p", "#{pane_pid}").strip()
        return int(Path(f"/proc/{shell}/task/{shell}/children").read_text())

    def assertRestored(self, status):
        """The whole text of the terminal."""
        text = self.see(r"status \d+, modes", "-J", "-S", "-")
        self.assertIn(f"status {status}, modes restored", text)
        self.assertTrue(text.startswith("before"), text)
        flags = self.tmux("display-message", "-p",
                          "#{alternate_on} #{cursor_flag} #{keypad_cursor_flag}")
        self.assertEqual(flags, "0 1 0\n")
        return text
