"""A page in a headless browser. Each method is an action in drive.js, and fails on any console
error, exception, dialog or request."""

import json
import subprocess
from pathlib import Path

from export.fixtures import node_modules


class Driver:
    def start(self, browser="chromium"):
        node_modules()
        self.process = subprocess.Popen(["node", Path(__file__).with_name("drive.js"), browser],
                                        text=True, stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def close(self):
        self.process.communicate()

    def __getattr__(self, action):
        def perform(*arguments):
            print(json.dumps([action, *arguments], default=str), file=self.process.stdin,
                  flush=True)
            answer = json.loads(self.process.stdout.readline() or '{"faults": "no browser"}')
            if answer["faults"]:
                raise AssertionError(f"{action}{arguments}: {answer['faults']}")
            return answer["result"]
        return perform

    def text(self, selector):
        return " ".join(self.texts(selector))

    def tooltip(self):
        """Its figures by label, and its title under "name"."""
        figures = dict(zip(self.texts("#tooltip dt"), self.texts("#tooltip dd")))
        return {"name": self.text("#tooltip .name"), **figures}

    def table(self):
        """The rows in view: calls, and then exact nanoseconds of own and total time, by name."""
        rows = self.evaluate("""[...document.querySelectorAll('#rows .row')].map((row) => [
            row.querySelector('.name').textContent, row.children[1].firstChild.textContent,
            ...[...row.children].slice(2, 4).map((cell) => cell.title)])""")
        return {name: tuple(None if cell == "–" else int(cell.strip(" ns").replace(",", ""))
                            for cell in cells) for name, *cells in rows}
