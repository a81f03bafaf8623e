"""Rewrite the fixed cases, or measure the suite again."""

import argparse
import sys

from khfs_ref import BadInput
from khfs_verify.cli import terminal
from khfs_verify.conformance.cases import CASES
from khfs_verify.runtime.errors import Undecided
from khfs_verify.runtime.files import write_file
from khfs_verify.runtime.workers import Progress, Workers
from tests.mutation.measuring import FILE, Measurements, measure
from tools.suite.cases.writing import case_files


def write_cases(show: Progress) -> list[str]:
    files = case_files(show)
    for name, text in files.items():
        write_file(CASES / name, text)
    strays = [path.name for path in CASES.glob("*.json") if path.name not in files]
    return [f"spec/cases/{name} comes from no sketch" for name in strays]


def write_measurements(show: Progress, everything: bool) -> list[str]:
    with Workers(None, show) as workers:
        found = measure(Measurements.recorded(), workers, everything=everything)
    write_file(FILE, found.text())
    return list(found.missed_targets())


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m tools.suite", description=__doc__)
    parser.add_argument("job", choices=("cases", "measure"))
    parser.add_argument("--all", action="store_true", help="also measure what still holds")
    arguments = parser.parse_args()
    try:
        with terminal.progress() as show:
            if arguments.job == "cases":
                problems = write_cases(show)
            else:
                problems = write_measurements(show, arguments.all)
    except (BadInput, Undecided) as error:
        terminal.complain(str(error))
        return terminal.UNDECIDED if isinstance(error, Undecided) else terminal.BAD_INPUT
    for problem in problems:
        terminal.complain(problem)
    return terminal.FAILS if problems else terminal.HOLDS


if __name__ == "__main__":
    sys.exit(main())
