"""Ways to time one side of a comparison, and the comparison itself."""

import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
# A peer this many times slower than another in the first round cannot be the fastest, and runs no more.
HOPELESS = 1.5
# Nor does one that took over so many seconds.
TEDIOUS = 60


def run(*words, env=None):
    return subprocess.run([str(word) for word in words], check=True, stdout=subprocess.PIPE, text=True, env=env).stdout


def python(script, *words):
    return sys.executable, "-B", Path(__file__).parent / script, *words


def warm_seconds(work):
    """The time of a call and its result. A short one is made twice, so that a library's set-up does not count."""
    for _ in range(2):
        began = time.perf_counter()
        result = work()
        if (seconds := time.perf_counter() - began) > 1:
            break
    return seconds, result


class Process:
    """A command, timed whole. It keeps what it last printed."""

    def __init__(self, *words, env=None):
        self.words, self.env, self.printed = words, {**os.environ, **(env or {})}, ""

    def seconds(self):
        began = time.perf_counter()
        self.printed = run(*self.words, env=self.env)
        return time.perf_counter() - began


class SelfTimed(Process):
    """A peer that prints the seconds of its work on data in memory."""

    def seconds(self):
        super().seconds()
        return float(self.printed)


class GoBenchmark(Process):
    """The second round of a benchmark of pipelines/api."""

    def __init__(self, binary, name, **files):
        super().__init__(binary, f"-test.bench=^Benchmark{name}$", "-test.benchtime=1x", "-test.count=2", *(f"-{flag}={path}" for flag, path in files.items()))

    def seconds(self):
        super().seconds()
        return float(self.printed.rpartition("ns/op")[0].split()[-1]) / 1e9


def compare(work, ours, peers, runs, remark=lambda: ""):
    """Take turns, so that a change in the machine's speed strikes all sides, and print the medians."""
    sides = {"ours": ours, **peers}
    times = {name: [side.seconds()] for name, side in sides.items()}
    fastest = min((times[name][0] for name in peers), default=0)
    contenders = ["ours", *(name for name in peers if times[name][0] < min(HOPELESS * fastest, TEDIOUS))]
    for _ in range(runs - 1):
        for name in contenders:
            times[name].append(sides[name].seconds())
    seconds = {name: statistics.median(taken) for name, taken in times.items()}
    ratio = f"{min(seconds[name] for name in peers) / seconds['ours']:5.1f}x" if peers else " " * 6
    listed = ", ".join(f"{name} {seconds[name]:.3g} s{'' if name in contenders else ' (once)'}" for name in sides)
    print(f"{ratio}  {work}: {listed}{remark()}", flush=True)
