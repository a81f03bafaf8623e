"""Games between the deducing bots, beside the first release on the same deals."""

import json
import subprocess
from collections.abc import Iterator
from time import perf_counter

from tools.benchmarks.baseline import ROOT, release_environment, release_folder
from tools.benchmarks.measuring import KHFS, Row


def rows() -> Iterator[Row]:
    (seconds, questions), (seconds_then, questions_then) = _games(False), _games(True)
    yield Row(
        "1,000 games of four deducing bots, beside the first release",
        f"{seconds:.1f} s against {seconds_then:.1f} s: {seconds / seconds_then:.2f} of the time",
        "0.5",
        seconds <= seconds_then / 2,
    )
    yield Row(
        "The questions that those bots need to win",
        f"{questions:.1f} against {questions_then:.1f}",
        "no more",
        questions <= questions_then,
    )


def _games(released: bool) -> tuple[float, float]:
    """The wall time of the whole command, and the mean number of questions."""
    folder, environment = (release_folder(), release_environment()) if released else (ROOT, None)
    began = perf_counter()
    output = subprocess.check_output([*KHFS, "simulate", "--json"], cwd=folder, env=environment)
    return perf_counter() - began, json.loads(output)["questions"]["value"]
