"""Measures the page of a Lua trace with over 100 million calls: its size, and what it takes to
write and to open. Usage: cd tests && python3 -m view.measure [--again]

--again only opens the page of the last run."""

import os
import sys

from support import BUILD, FTRACE, PLUGIN, WORKLOADS, run, vms
from view.driver import Driver

FOLDER = BUILD / "page-measure"


def write_page():
    FOLDER.mkdir(exist_ok=True)
    thrice = f"for i = 1, 3 do dofile [[{WORKLOADS / 'mixed.lua'}]] end"
    run([FTRACE, "record", "--", vms.lua("-O2", f"-fplugin={PLUGIN}"), "-e", thrice], cwd=FOLDER)
    before = os.times().children_user
    run([FTRACE, "view", "--no-open"], cwd=FOLDER, timeout=900)
    print(f"writing  {os.times().children_user - before:.1f} s of CPU")


def main():
    if "--again" not in sys.argv:
        write_page()
    path = FOLDER / "trace.html"
    page = Driver()
    loads = [(page.open(path) / 1000, page.cpuSeconds()) for _ in range(5)]
    print(f"calls    {page.texts('#facts b')[0]}")
    print(f"page     {path.stat().st_size / 1e6:.1f} MB")
    for clock, seconds in zip(("wall", "CPU"), map(sorted, zip(*loads))):
        print(f"opening  {seconds[0]:.2f} s of {clock} at best of 5, {seconds[2]:.2f} s median")
    page.close()


if __name__ == "__main__":
    main()
