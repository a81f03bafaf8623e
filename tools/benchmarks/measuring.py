"""A line of the results, and the cost of a whole command."""

import subprocess
import sys
from collections.abc import Callable
from time import perf_counter, sleep
from typing import NamedTuple

import psutil

from tools.benchmarks.baseline import ROOT, release_environment, release_folder

KHFS = [sys.executable, "-m", "khfs_verify"]


class Row(NamedTuple):
    what: str
    measured: str
    target: str
    met: bool


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def timed(work: Callable[[], object]) -> float:
    began = perf_counter()
    work()
    return perf_counter() - began


def cost(*arguments: object, status: int = 0, released: bool = False) -> Cost:
    """Wall time, and the peak of the resident memory of all the command's processes together.

    With ``released``, it is the first release that runs, in its own folder.
    """
    began, peak = perf_counter(), 0
    process = psutil.Popen(
        [*KHFS, *map(str, arguments)],
        stdout=subprocess.DEVNULL,
        cwd=release_folder() if released else ROOT,
        env=release_environment() if released else None,
    )
    while process.poll() is None:
        try:
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(member.memory_info().rss for member in family))
        except psutil.Error:  # one of them has just ended
            continue
        sleep(min(0.1, 0.005 + (perf_counter() - began) / 100))
    if process.returncode != status:
        raise RuntimeError(f"khfs {arguments} ended with status {process.returncode}")
    return Cost(perf_counter() - began, peak / 1e6)
