"""Runs commands in turns, so that a slow moment of the machine falls on all of them alike."""

import os
import subprocess
import time
from dataclasses import dataclass, field
from statistics import fmean, median
from typing import Callable


@dataclass
class Job:
    command: list
    stdin: str = os.devnull
    env: dict = field(default_factory=dict)
    seconds: float = float("inf")  # the best of its runs
    times: list = field(default_factory=list)  # of each run
    megabytes: float = 0  # the most of any one process, in any run
    outputs: list = field(default_factory=list)
    after_best: Callable = lambda: None  # called after each run that is the best so far

    def run(self, cwd):
        peak = os.path.join(cwd, "peak")
        command = ["/usr/bin/time", "-f", "%M", "-o", peak, *map(str, self.command)]
        with open(self.stdin) as stdin:
            start = time.perf_counter()
            result = subprocess.run(command, stdin=stdin, capture_output=True, text=True, cwd=cwd,
                                    env={**os.environ, **self.env})
            seconds = time.perf_counter() - start
        if result.returncode != 0:
            raise SystemExit(f"{self.command} failed:\n{result.stderr}")
        self.times.append(seconds)
        if seconds < self.seconds:
            self.seconds = seconds
            self.after_best()
        self.outputs.append(result.stdout)
        with open(peak) as text:
            self.megabytes = max(self.megabytes, int(text.read().split()[-1]) / 1000)


def in_turns(jobs, rounds, cwd, between=lambda: None):
    for _ in range(rounds):
        for job in jobs:
            job.run(cwd)
            between()


def in_pairs(base, job, rounds, cwd, between=lambda: None):
    """The median ratio of a run to the runs of `base` on either side. A best time would favour the
    shorter command, which more often fits within a quiet moment."""
    base.run(cwd)
    ratios = []
    for _ in range(rounds):
        job.run(cwd)
        between()
        base.run(cwd)
        ratios.append(job.times[-1] / fmean(base.times[-2:]))
    return median(ratios)


def on_one_core(base, jobs, rounds, cwd):
    """For each job, the median ratio of its CPU time, with all its processes, to that of `base`.
    They all run at once on one core, so each change in the machine's speed falls on all alike."""
    core = {max(os.sched_getaffinity(0))}
    ratios = []
    for _ in range(rounds):
        processes = []
        for job in base, *jobs:
            with open(job.stdin) as stdin:
                processes.append(subprocess.Popen(
                    list(map(str, job.command)), stdin=stdin, stdout=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL, cwd=cwd, env={**os.environ, **job.env},
                    preexec_fn=lambda: os.sched_setaffinity(0, core)))
        seconds = []
        for process in processes:
            _, process.returncode, usage = os.wait4(process.pid, 0)
            if process.returncode:
                raise SystemExit(f"{process.args} failed")
            seconds.append(usage.ru_utime + usage.ru_stime)
        ratios.append([each / seconds[0] for each in seconds[1:]])
    return [median(column) for column in zip(*ratios)]


def show(name, value, unit, most=None, least=None):
    target = ""
    if most is not None or least is not None:
        is_met = value <= most if least is None else value >= least
        bound = f"<= {most}" if least is None else f">= {least}"
        target = f"{bound:8} {'met' if is_met else 'MISSED'}"
    print(f"  {name:52} {value:9.2f} {unit:8} {target}".rstrip(), flush=True)
