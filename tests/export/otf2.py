"""Reads an OTF2 archive through otf2-print."""

import re
from collections import Counter, defaultdict
from types import SimpleNamespace

from support import run

EVENT = re.compile(r'^(ENTER|LEAVE) +(\d+) +(\d+) +Region: "(.*)" <\d+>\n(?: +ADDITIONAL(.*))?',
                   re.M)
COUNTED = re.compile(r'^LOCATION_PROPERTY.*"counted calls of (.*)" <\d+>.* (\d+)$', re.M)


def read_archive(anchor):
    """Fails on any warning, and on events that do not nest or that their location miscounts."""
    result = run(["otf2-print", "-Werror", "-A", anchor])
    assert not result.stderr, result.stderr
    text = result.stdout
    archive = SimpleNamespace(text=text, calls=Counter(), own_ns=Counter(), marked=defaultdict(set),
                              by_location=defaultdict(Counter))
    stacks, last, events = defaultdict(list), {}, Counter()
    for kind, location, ns, name, attributes in EVENT.findall(text):
        stack = stacks[location]
        events[location] += 1
        if stack:
            archive.own_ns[stack[-1]] += int(ns) - last[location]
        last[location] = int(ns)
        if kind == "ENTER":
            stack.append(name)
            continue
        assert stack.pop() == name
        for mark in re.findall(r'\("(\w+)"', attributes):
            archive.marked[mark].add(name)
        if "continued" not in attributes:
            archive.calls[name] += 1
            archive.by_location[int(location)][name] += 1
    assert not any(stacks.values())
    for location, count in re.findall(r"^LOCATION +(\d+) .*# Events: (\d+)", text, re.M):
        assert events[location] == int(count)
    for name, calls in COUNTED.findall(text):
        archive.calls[name] += int(calls)
    archive.processes = re.findall(r'^LOCATION_GROUP +\d+ +Name: "(.*?)" <', text, re.M)
    return archive
