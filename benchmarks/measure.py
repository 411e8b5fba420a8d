"""Timing, and the rows that it gives."""

import subprocess
import sys
import time
from dataclasses import dataclass
from statistics import median

import psutil


@dataclass(frozen=True)
class Timing:
    seconds: float
    peak_mb: float | None = None


@dataclass(frozen=True)
class Row:
    path: str
    ours: Timing
    baseline: Timing | None = None
    goal: str = ""

    def __str__(self):
        ours, theirs = self.ours.seconds, self.baseline and self.baseline.seconds
        ratio = ""
        if theirs:
            ratio = (
                f"{theirs / ours:.1f}x faster" if "faster" in self.goal else f"{ours / theirs:.2f}x"
            )
        memory = f"{self.ours.peak_mb:.0f}" if self.ours.peak_mb else ""
        return f"| {self.path} | {ours:.2f} | {f'{theirs:.2f}' if theirs else ''} | {ratio} | {self.goal} | {memory} |"


HEADER = (
    "| Path | Ours, s | Baseline, s | Ratio | Must; goal | Peak MB |\n|---|---|---|---|---|---|"
)


def process(command, env=None):
    """One whole process. Memory is sampled, as a child's own peak starts from this process's."""
    started, peak = time.perf_counter(), 0
    child = psutil.Popen(
        list(map(str, command)), env=env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    while child.poll() is None:
        peak = max(peak, child.memory_info().rss)
        time.sleep(0.005)
    assert child.returncode == 0, command
    return Timing(time.perf_counter() - started, peak / 1e6)


def python(code):
    return [sys.executable, "-c", code]


def call(function):
    started = time.perf_counter()
    function()
    return Timing(time.perf_counter() - started)


def side_by_side(*measures, rounds=5):
    """The median of each, taking turns so that they meet the same load."""
    results = zip(*([measure() for measure in measures] for _ in range(rounds)), strict=True)
    return [
        Timing(median(t.seconds for t in each), max(t.peak_mb or 0 for t in each))
        for each in results
    ]
