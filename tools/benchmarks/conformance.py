"""The conformance suite on the examples, and on a wrong program."""

import subprocess
import sys
from collections.abc import Iterator
from time import perf_counter

from tests.fakes import command
from tools.benchmarks.baseline import ROOT
from tools.benchmarks.measuring import KHFS, Row, cost

ROUNDS = 3
FAULT = "only one seat that is out is skipped"  # it needs a longer case, and some shrinking
JAVASCRIPT = ("node", "examples/javascript/khfs.js")  # the release runs its own, with fewer options
ENGINE = (sys.executable, ROOT / "examples" / "cluedo-engine" / "adapter.py")


def _seconds_to_first_failure() -> float:
    began = perf_counter()
    with subprocess.Popen([*KHFS, "conform", "--", *command(FAULT)], stdout=subprocess.PIPE) as run:
        first_line = run.stdout.readline() if run.stdout else b""
        seconds = perf_counter() - began
        run.terminate()
        run.communicate()
    if not first_line.startswith(b"FAIL"):
        raise RuntimeError(f"the fault was not reported: {first_line!r}")
    return seconds


def _within(limit: int, what: str, seconds: float) -> Row:
    return Row(f"`khfs conform`, {what}", f"{seconds:.1f} s", f"{limit} s", seconds <= limit)


def rows() -> Iterator[Row]:
    rounds = range(ROUNDS)
    pairs = [
        [cost("conform", "--", *JAVASCRIPT, released=r) for r in (False, True)] for _ in rounds
    ]
    now, before = (min(each.seconds for each in costs) for costs in zip(*pairs, strict=True))
    megabytes = max(ours.megabytes for ours, _ in pairs)
    yield Row(
        "`khfs conform`, JavaScript example, beside the first release",
        f"{now:.1f} s against {before:.1f} s",
        "no slower",
        now <= before,
    )
    yield Row(
        "`khfs conform`, memory with Node.js", f"{megabytes:.0f} MB", "200 MB", megabytes <= 200
    )
    engine = min(cost("conform", "--", *ENGINE).seconds for _ in rounds)
    yield _within(5, "the Cluedo engine with fixed rules", engine)
    yield _within(1, "first failure on screen", min(_seconds_to_first_failure() for _ in rounds))
    detection = min(cost("conform", "--detect", "--", *ENGINE).seconds for _ in rounds)
    yield _within(2, "`--detect` on the Cluedo engine", detection)
