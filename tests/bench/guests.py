"""The adapters against each VM's own profiler, on programs from its standard library."""

import json
from pathlib import Path

from support import BUILD, FTRACE, WORKLOADS, run

from .measure import Job, in_pairs, show

PYTHON = """
import ast, difflib, inspect, textwrap
source = inspect.getsource(difflib)
for _ in range(12):
    again = ast.unparse(ast.parse(source))
    textwrap.fill(" ".join(difflib.unified_diff(source.splitlines(), again.splitlines())))
"""
RUBY = """
require "erb"; require "pp"; require "set"
rows = (1..3000).map { |n| { n => Set.new(1..n % 4), text: "row #{n}" } }
3.times { ERB.new("<% rows.each do |row| %><%= row.pretty_inspect %><% end %>").result(binding) }
"""


def compare(title, plain, peer, work, rounds):
    """Whole commands. A peer writes its profile to a file, as the recorder does its trace."""
    print(title)
    record = [FTRACE, "record", "-o", "guest", "--guest", "auto", "--", *plain]
    ratio = in_pairs(Job(plain), Job(record), rounds, work)
    show("record --guest, against the plain run", ratio, "x")
    rows = json.loads(run([FTRACE, "report", "guest", "--format", "json"], cwd=work).stdout)
    base = Job(plain)
    profile = Job([FTRACE, "profile", "-o", "guest", "--", *plain])
    show("profile, against the plain run", in_pairs(base, profile, rounds, work), "x")
    total = sum(row["cpu_exclusive_ns"] for row in rows["functions"]) / 1e9
    show("the time that record's report gives, against the plain run", total / base.seconds, "x")
    if peer:
        name, command = peer
        show(f"record --guest, against {name}", in_pairs(Job(command), Job(record), rounds, work),
             "x", 1)


def adapters(work, rounds):
    """Takes in the later Pythons that the tests have installed."""
    (work / "app.py").write_text(PYTHON)
    (work / "app.rb").write_text(RUBY)
    for python in Path("/usr/bin/python3"), *sorted(BUILD.glob("vms/python-3*/bin/python")):
        compare(run([python, "-V"]).stdout.strip(), [python, "app.py"],
                ("cProfile", [python, "-m", "cProfile", "-o", "stats", "app.py"]), work, rounds)
    compare("Ruby", ["ruby", "app.rb"], ("ruby-prof", ["ruby-prof", "-f", "flat", "app.rb"]), work,
            rounds)
    compare("Lua 5.4", ["lua5.4", WORKLOADS / "mixed.lua"], None, work, rounds)
