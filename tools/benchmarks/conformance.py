"""The conformance suite on the JavaScript example, right and wrong."""

import subprocess
from collections.abc import Iterator
from time import perf_counter

from tools.benchmarks.measuring import KHFS, Row, cost
from tools.suite.zoo import WRONG
from tools.suite.zoo.specimen import JAVASCRIPT

ROUNDS = 3
FAULT = "only one seat that is out is skipped"  # it needs a longer case, and some shrinking


def _seconds_to_first_failure() -> float:
    specimen = next(specimen for specimen in WRONG if specimen.name == FAULT)
    with specimen.implementation() as command:
        assert not callable(command)
        began = perf_counter()
        with subprocess.Popen([*KHFS, "conform", "--", *command], stdout=subprocess.PIPE) as run:
            first_line = run.stdout.readline() if run.stdout else b""
            seconds = perf_counter() - began
            run.terminate()
            run.communicate()
    if not first_line.startswith(b"FAIL"):
        raise RuntimeError(f"the fault was not reported: {first_line!r}")
    return seconds


def rows() -> Iterator[Row]:
    costs = [cost("conform", "--", "node", JAVASCRIPT) for _ in range(ROUNDS)]
    seconds, megabytes = min(c.seconds for c in costs), max(c.megabytes for c in costs)
    first = min(_seconds_to_first_failure() for _ in range(ROUNDS))
    yield Row("`khfs conform`, JavaScript example", f"{seconds:.1f} s", "10 s", seconds <= 10)
    yield Row("`khfs conform`, first failure on screen", f"{first:.1f} s", "2 s", first <= 2)
    yield Row(
        "`khfs conform`, memory with Node.js", f"{megabytes:.0f} MB", "200 MB", megabytes <= 200
    )
