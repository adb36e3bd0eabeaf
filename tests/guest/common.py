import textwrap
from pathlib import Path

from support import ROOT, Case

EXAMPLES = ROOT / "examples"
PROGRAMS = Path(__file__).resolve().parent / "programs"


class GuestCase(Case):
    def guest_calls(self):
        return self.calls("--frames", "guest")

    def guest_edges(self):
        return self.edges("--frames", "guest")

    def callers(self, callee):
        """Calls of a guest function by guest caller."""
        return {edge[:-len(callee) - 1]: calls for edge, calls in self.guest_edges().items()
                if edge.endswith(">" + callee)}

    def marks(self, function):
        """How each piece of the function's calls ended."""
        events = self.json("replay", "--function", function)["events"]
        return [event["mark"] or "returned" for event in events if event["event"] == "leave"]

    def complete(self):
        return self.json("info")["complete"]

    def stacks(self, function):
        """The guest stack of each call of the function."""
        return sorted(call["stack"] for call in
                      self.json("slowest", function, "--frames", "guest")["calls"])


class StockCase(GuestCase):
    """Runs scripts in the command `vm`, under `record --guest`."""

    vm = script_name = None
    guest = "auto"

    def script(self, text):
        return self.write(self.script_name, textwrap.dedent(text))

    def trace(self, text, *recorder, arguments=(), **options):
        return self.record(self.vm, *arguments, self.script(text),
                           options=["--guest", self.guest, *recorder], **options)

    def assert_unchanged(self, text, arguments=(), **options):
        """The script prints what it does under a recorder that loads no adapter."""
        plain = self.record(self.vm, *arguments, self.script(text), **options).stdout
        self.assertTrue(plain)
        self.assertEqual(self.trace(text, arguments=arguments, **options).stdout, plain)

    def assert_own_time_is_taken_out(self, text, function="empty"):
        """The script calls an empty function often. --raw adds the hook and the adapter."""
        self.trace(text)
        hook_ns = self.json("info")["files"][0]["hook_ns"]
        net, raw = (self.rows(*more)[function] for more in ([], ["--raw"]))
        taken_out = (raw["exclusive_ns"] - net["exclusive_ns"]) / net["calls"]
        self.assertGreater(taken_out, hook_ns + 5)
