"""Measures the page of a Lua trace with over 100 million calls: its size, and how long it takes
to write and to open. Usage: cd tests && python3 -m view.measure"""

import json
import tempfile
import time
from pathlib import Path

from support import FTRACE, PLUGIN, WORKLOADS, run, vms
from view.driver import Driver


def main():
    lua = vms.lua("-O2", f"-fplugin={PLUGIN}")
    with tempfile.TemporaryDirectory() as folder:
        thrice = f"for i = 1, 3 do dofile [[{WORKLOADS / 'mixed.lua'}]] end"
        run([FTRACE, "record", "--", lua, "-e", thrice], cwd=folder)
        report = json.loads(run([FTRACE, "report", "--format", "json"], cwd=folder).stdout)
        started = time.monotonic()
        run([FTRACE, "view", "--no-open"], cwd=folder)
        seconds = time.monotonic() - started
        path = Path(folder) / "trace.html"
        page = Driver()
        loads = sorted(page.open(path) / 1000 for _ in range(5))
        page.close()
        print(f"calls    {sum(row['calls'] for row in report['functions']):,}")
        print(f"page     {path.stat().st_size / 1e6:.1f} MB")
        print(f"writing  {seconds:.1f} s")
        print(f"opening  {loads[2]:.2f} s (median of 5; {loads[0]:.2f} to {loads[-1]:.2f})")


if __name__ == "__main__":
    main()
