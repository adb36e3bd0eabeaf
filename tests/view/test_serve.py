"""`view --serve`, and the cache that it starts from."""

import http.client
import os
import re
import socket
from urllib.parse import urlsplit

from support import FTRACE
from view.case import PROGRAMS, PageCase, page

setUpModule, tearDownModule = page.start, page.close


def get(address, path="", **headers):
    parts = urlsplit(address)
    connection = http.client.HTTPConnection(parts.hostname, parts.port, timeout=300)
    connection.request("GET", path if path.startswith("/") else parts.path + path, headers=headers)
    response = connection.getresponse()
    answer = response.status, response.read()
    connection.close()
    return answer


class Server(PageCase):
    def spans(self, address, first, last, threads="0"):
        self.write("section", get(address, f"spans?from={first}&to={last}&threads={threads}")[1])
        return self.read_page("spans", self.dir / "section")

    def test_it_answers_only_its_own_page(self):
        self.record_program("shop")
        address = self.serve()
        port, secret = re.fullmatch(r"http://127\.0\.0\.1:(\d+)/([0-9a-f]{32})/", address).groups()
        self.assertNotIn(secret, self.serve())
        with open("/proc/net/tcp") as table:
            listening = [row[1] for row in map(str.split, table) if row[3] == "0A"]
        self.assertIn(f"0100007F:{int(port):04X}", listening)
        self.assertEqual({path.stat().st_mode & 0o777 for path in self.dir.glob("*/ftrace-*.html")},
                         {0o600})
        own = f"127.0.0.1:{port}"
        for status, path, headers in (
                (200, "", {}),
                (200, "", {"Origin": f"http://{own}"}),
                (200, "", {"Host": "localhost:1234"}),  # as through a tunnel
                (403, "/", {}),
                (403, f"/{secret[::-1]}/", {}),
                (403, f"/{secret}", {}),
                (403, "", {"Host": f"example.test:{port}"}),
                (403, "", {"Host": f"localhost.example.test:{port}"}),
                (403, "", {"Origin": "http://example.test"}),
                (403, "", {"Origin": "null"}),
                (404, "../trace.ftrace", {}),
                (404, "source?row=x", {}),
                (200, "source?row=99999", {}),
                (200, "spans?from=0&to=5&threads=", {}),
                (400, "spans", {}),
                (400, "spans?from", {}),
                (400, "spans?from=5&to=5&threads=0", {}),
                (400, "spans?from=0&to=5&threads=0,2", {}),
                (400, "spans?from=0&to=18446744073709551615&threads=0", {})):
            self.assertEqual(get(address, path, **headers)[0], status, (path, headers))

    def test_bad_usage_and_a_taken_port_are_refused(self):
        self.record_program("shop")
        with socket.create_server(("127.0.0.1", 0)) as taken:
            port = taken.getsockname()[1]
            for options, message in ((["--serve", "--port", port], "another --port"),
                                     (["--serve", "--port", "65536"], "65535"),
                                     (["--port", "80"], "needs --serve"),
                                     (["--serve", "-o", "x"], "--output"),
                                     (["--diff", "trace.ftrace"], "OLD and NEW")):
                self.assertIn(message, self.sh([FTRACE, "view", *options], status=2).stderr)

    def test_a_served_window_has_the_calls_of_a_page_of_that_window(self):
        self.build("-O1", "-pthread", PROGRAMS / "tangle.c")
        self.record("./prog", "30000")
        for selectors in ([], ["--under", "twice", "--hide", "leaf"]):
            address = self.serve(*selectors)
            self.write("page.html", get(address)[1])
            # The server replays a window only if it has had to merge.
            self.assertGreater(sum(self.calls(*selectors).values()), 300000)
            blocks = [span for span in self.read_page("spans") if span["calls"] > 9]
            for block in blocks[len(blocks) // 9::len(blocks) // 2]:
                first, last = block["start"], block["start"] + 20000
                served = self.spans(address, first, last, "0,1")
                self.write_page(*selectors, "--from", f"{first - 1}ns", "--to", f"{last + 1}ns")
                served, written = (
                    [[span[key] for key in ("thread", "depth", "name", "start", "end", "flags")]
                     for span in spans if first < span["start"] and span["end"] < last]
                    for spans in (served, self.read_page("spans")))
                self.assertEqual(served, written)

    def test_a_long_run_zooms_to_single_calls_which_are_whole_and_numbered(self):
        self.record_program("shapes", "long", "6000000", level="-O2")
        address = self.serve()
        self.write("page.html", get(address)[1])
        slow = self.json("slowest", "step", "-n", "1")["calls"][0]
        start, end = slow["start_ns"], slow["start_ns"] + slow["duration_ns"]
        for first, last in ((start - 3000, start + 10), (start + 5, start + 9), (end, end + 50000)):
            spans = self.spans(address, first, last)
            self.assertEqual([span for span in spans if span["flags"]], [])
            self.assertEqual(spans[0]["wall"], self.rows()["main"]["inclusive_ns"])
            steps = [span for span in spans if span["name"] == "step"]
            own = next(at for at, span in enumerate(steps) if span["start"] == start)
            self.assertEqual(steps[own]["wall"], slow["duration_ns"])
            self.assertEqual([span["ordinal"] - slow["ordinal"] for span in steps],
                             list(range(-own, len(steps) - own)))
            self.assertEqual(sum(first <= span["start"] < last for span in spans), sum(
                self.calls("--from", f"{first}ns", "--to", f"{last}ns").values()))

        page.open(f"{address}#view=timeline")
        self.assertRegex(page.text("#status"), "^6,000,001 calls here.*zoom in")
        for _ in range(30):
            if "none merged" not in page.text("#status"):
                page.press("w")
        self.assertIn("none merged", page.text("#status"))

        block = max(self.read_page("spans"), key=lambda span: span["calls"])
        # One whose callee has a length, and so is its own beyond doubt.
        near = self.spans(address, block["start"], block["end"])
        tick = next(span for span in near if span["depth"] == 2 and span["end"] > span["start"])
        call = next(span for span in near if span["depth"] == 1 and span["end"] >= tick["end"])
        page.open(f"{address}#view=timeline&zoom={call['start']}-{call['end'] + 100}"
                  f"&call=0-1-{call['start']}-{call['end']}")
        self.assertIn(f"#{call['ordinal']:,}", page.texts(".call dd"))
        self.assertEqual(page.texts(".call .link .name"), ["tick"])
        page.click(".source")
        self.assertIn("usleep(300)", page.text(".source"))


class Cache(PageCase):
    def output(self, *command, cache="cache"):
        return self.sh([FTRACE, *command], env={"FTRACE_CACHE": cache}).stdout

    def entry(self):
        """The one entry, and what changes when it is written again."""
        entry, = (self.dir / "cache").iterdir()
        return entry, entry.stat().st_mtime_ns

    def test_a_page_is_made_once_for_each_trace(self):
        self.record_program("shapes", "long", "5000000", level="-O2")
        first = self.output("view", "-o", "-"), self.entry()
        self.assertEqual((self.output("view", "-o", "-"), self.entry()), first)
        self.record("./prog", "long", "5000002")
        self.write("page.html", self.output("view", "-o", "-"))
        self.assertEqual(sum(span["calls"] for span in self.read_page("spans")), 5000003)
        self.assertEqual(os.listdir(self.dir / "cache"), [first[1][0].name])

    def test_no_state_of_the_cache_changes_a_report(self):
        self.record_program("shapes", "long", "5000000", level="-O2")
        report = ["report", "--format", "json"]
        expected = self.output(*report, cache="")
        self.assertEqual(self.output(*report), expected)
        entry, written = self.entry()
        self.assertEqual((self.output(*report), self.entry()), (expected, (entry, written)))
        sound = entry.read_bytes()
        for damaged in (b"", sound[:-9], sound[:99] + bytes([sound[99] ^ 1]) + sound[100:]):
            entry.write_bytes(damaged)
            self.assertEqual(self.output(*report), expected)
            self.assertNotEqual(entry.read_bytes(), damaged)
        (self.dir / "shared").mkdir()
        (self.dir / "shared").chmod(0o777)
        for folder in ("prog/cache", "shared"):
            self.assertEqual(self.output(*report, cache=folder), expected)
        self.assertEqual(os.listdir(self.dir / "shared"), [])
        for options in (["--hide", "tick"], ["--raw"], ["--by", "thread"], ["-f", "step"]):
            self.assertEqual({self.output(*report, *options) for _ in range(2)},
                             {self.output(*report, *options, cache="")})

        trace = bytearray((self.dir / "trace.ftrace").read_bytes())
        trace[len(trace) // 2] ^= 1
        self.write("trace.ftrace", bytes(trace))
        for _ in range(2):
            self.assertIn('"complete": false', self.output(*report))
