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
