"""What the benchmarks share: a row of the table, and timing a call or a command."""

import subprocess
import sys
from collections.abc import Callable, Container, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter, sleep
from typing import NamedTuple

import psutil

EXAMPLES = Path(__file__).parents[2] / "examples"
KHFS = (sys.executable, "-m", "khfs_verify")


class Row(NamedTuple):
    """One figure: what is measured, our result, that of the peer or baseline, and our target."""

    what: str
    ours: str
    beside: str
    target: str
    is_met: bool


class Cost(NamedTuple):
    """Wall time, and the peak of the resident memory of all a command's processes together."""

    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{duration(self.seconds)}, {self.megabytes:.0f} MB"


def timed(function: Callable[..., object], *arguments: object) -> float:
    began = perf_counter()
    function(*arguments)
    return perf_counter() - began


def cost(*arguments: object, status: Container[int] = (0,), program: Sequence[str] = KHFS) -> Cost:
    """The cost of one run of a command, which must end with one of these exit statuses."""
    began = perf_counter()
    peak = 0
    process = psutil.Popen([*program, *map(str, arguments)], stdout=subprocess.DEVNULL)
    while process.poll() is None:
        try:
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(member.memory_info().rss for member in family))
        except psutil.Error:  # one of them has just ended
            continue
        sleep(min(0.1, 0.005 + (perf_counter() - began) / 100))  # adds about 1% to the time
    if process.returncode not in status:
        raise RuntimeError(f"{arguments} ended with status {process.returncode}")
    return Cost(perf_counter() - began, peak / 1e6)


@contextmanager
def file_with(text: str, name: str = "game.txt") -> Iterator[Path]:
    with TemporaryDirectory() as folder:
        path = Path(folder, name)
        path.write_text(text, encoding="utf-8")
        yield path


def duration(seconds: float) -> str:
    if seconds < 0.1:
        return f"{1000 * seconds:.1f} ms"
    if seconds < 1:
        return f"{seconds:.2f} s"
    return f"{seconds:,.1f} s"


def spread(seconds: Sequence[float]) -> str:
    return f"median {duration(median(seconds))}, worst {duration(max(seconds))}"
