"""What attaching costs a server under load, and the longest that it holds up a busy thread."""

import contextlib
import re
import signal
import subprocess
import time
from pathlib import Path
from statistics import median

from attach import memcached
from bench.measure import show
from support import FTRACE, PLUGIN, run

SECONDS = 1.0  # of each measurement of throughput


@contextlib.contextmanager
def recording(work, pid, *options):
    with subprocess.Popen([FTRACE, "record", "-p", str(pid), *options], cwd=work, text=True,
                          stderr=subprocess.PIPE) as recorder:
        said = recorder.stderr.readline()
        if "attached to" not in said:
            raise SystemExit(said)
        yield
        recorder.send_signal(signal.SIGINT)
        said = recorder.stderr.read()
    if recorder.returncode:
        raise SystemExit(said)


@contextlib.contextmanager
def perf_recording(work, pid):
    """With the clock and the copies of the stack that ftrace's sampler asks for."""
    with subprocess.Popen(["perf", "record", "-qN", "-e", "cpu-clock:u", "-F", "3000",
                           "--call-graph", "dwarf", "-p", str(pid)], cwd=work) as perf:
        time.sleep(SECONDS)
        yield
        perf.send_signal(signal.SIGINT)


def rate(server, seconds=SECONDS):
    before, began = server.tally(), time.perf_counter()
    time.sleep(seconds)
    return (server.tally().requests - before.requests) / (time.perf_counter() - began)


def recovery(work, rounds):
    """Two servers take short turns, since the machine's speed drifts by more than is looked for."""
    def turn(server):
        server.process.send_signal(signal.SIGCONT)
        requests = rate(server, SECONDS / 10)
        server.process.send_signal(signal.SIGSTOP)
        return requests

    ratios = []
    for _ in range(rounds):
        with memcached.serving(work, 2, 4) as visited, memcached.serving(work, 2, 4) as other:
            with recording(work, visited.process.pid, "--budget", "5%"):
                time.sleep(SECONDS)
            turn(other)
            ratios += [turn(visited) / turn(other) for _ in range(20)]
    return median(ratios)


def throughput(work, rounds):
    ways = {"--budget 5%": [], "--mode count": [], "--clock exact": [], "perf record": []}
    rates, failures = [], 0
    for _ in range(rounds):
        with memcached.serving(work, threads=2, connections=4) as server:
            rate(server)
            rates.append(last := rate(server))
            for options, ratios in ways.items():
                pid = server.process.pid
                with (recording(work, pid, *options.split()) if options.startswith("-")
                      else perf_recording(work, pid)):
                    time.sleep(SECONDS / 2)
                    during = rate(server)
                after = rate(server)
                ratios.append(2 * during / (last + after))
                last = after
            failures += server.tally().failures
    print("memcached on loopback, with its client and the recorder on the same machine")
    show("before", median(rates) / 1e3, "k req/s")
    for options, ratios in ways.items():
        show(f"during {options}, against before and after", median(ratios), "x")
    show("after, against a server that was never attached to", recovery(work, rounds), "x")
    show("failed requests", failures, "", 0)


def longest_gap(spinner, during):
    """In milliseconds."""
    def ask():
        spinner.send_signal(signal.SIGUSR1)
        return int(spinner.stdout.readline()) / 1e3
    ask()
    during()
    return ask()


def pauses(work, rounds, name, *sources):
    program = work / "gaps"
    run(["gcc", "-O0", f"-fplugin={PLUGIN}", Path(__file__).parent / "gaps.c", *sources, "-o",
         program])
    sites = int(re.search(r"^ftrace_sites +(\d+)", run(["size", "-A", program]).stdout, re.M)[1])
    gaps = {}
    for _ in range(rounds):
        with subprocess.Popen([program], stdout=subprocess.PIPE, text=True) as spinner:
            spinner.stdout.readline()
            attach = [FTRACE, "record", "-p", spinner.pid, "--duration", "1ms", "--budget", "5%"]
            for label, command in [
                    ("left alone", ["sleep", "0.1"]), ("the first attach and detach", attach),
                    ("a later one", attach),
                    ("gdb's attach and detach", ["gdb", "-nx", "-batch", "-p", spinner.pid])]:
                gaps.setdefault(label, []).append(
                    longest_gap(spinner, lambda: run(command, cwd=work)))
            spinner.kill()
    print(f"the longest pause of the one busy thread of {name}, with {sites // 4:,} sites")
    for label, lengths in gaps.items():
        show(label, median(lengths), "ms", 10 if label.startswith(("the", "a ")) else None)


def costs(work, rounds):
    pauses(work, rounds, "a tiny program")
    for count in 5_000, 50_000:
        (work / "many.c").write_text("".join(f"void f{i}(void) {{}}\n" for i in range(count)))
        pauses(work, rounds, f"a program of {count:,} functions", work / "many.c")
    throughput(work, rounds)
