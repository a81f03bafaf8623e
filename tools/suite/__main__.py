"""Rewrite the fixed cases, or measure the suite and rewrite its published results."""

import argparse
import shutil
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from khfs_ref import BadInput
from khfs_verify.cli.terminal import (
    BAD_INPUT,
    FAILS,
    HOLDS,
    UNDECIDED,
    complain,
    progress,
    write_file,
)
from khfs_verify.conformance.cases import CASES
from khfs_verify.errors import Undecided
from tools.suite import kill_matrix
from tools.suite.cases.search import BadSketch
from tools.suite.cases.writing import case_files
from tools.suite.mutation.equivalent import excused
from tools.suite.mutation.killing import survives
from tools.suite.mutation.mutants import SCOPE, Mutant, mutants
from tools.suite.zoo import CORRECT, WRONG
from tools.suite.zoo.specimen import Specimen
from tools.suite.zoo.trials import raises_alarm, try_wrong

LEAST_NAMED = 0.95
T = TypeVar("T", Mutant, Specimen)


def write_cases(show: Callable[[str], None]) -> list[str]:
    files = case_files(show)
    for name, text in files.items():
        write_file(CASES / name, text, overwrite=True)
    strays = [path.name for path in CASES.glob("*.json") if path.name not in files]
    return [f"spec/cases/{name} comes from no sketch" for name in strays]


def measure(show: Callable[[str], None]) -> list[str]:
    """The targets that are missed."""
    if not shutil.which("node"):
        raise BadInput("part of the zoo is in JavaScript; install Node.js")

    def each(items: Sequence[T]) -> Iterator[T]:
        for count, item in enumerate(items, start=1):
            show(f"[{count}/{len(items)}] {item.name}")
            yield item

    every_mutant = [mutant for module in SCOPE for mutant in mutants(module)]
    survivors = {mutant.name for mutant in each(every_mutant) if survives(mutant)}
    trials = [try_wrong(specimen) for specimen in each(WRONG)]
    alarms = {specimen.name: raises_alarm(specimen) for specimen in each(CORRECT)}
    write_file(kill_matrix.PAGE, kill_matrix.page(trials, alarms, survivors), overwrite=True)
    named = sum(trial.named == trial.specimen.rule for trial in trials) / len(trials)
    return [
        *(f"a mutant survives: {name}" for name in sorted(survivors - excused())),
        *(f"listed as equivalent, but no survivor: {name}" for name in excused() - survivors),
        *(f"not caught: {trial.specimen.name}" for trial in trials if not trial.first),
        *(f"a false alarm: {name}" for name, alarm in alarms.items() if alarm),
        *([f"the right rule is named for only {named:.0%}"] if named < LEAST_NAMED else []),
    ]


def main() -> int:
    jobs = {"cases": write_cases, "measure": measure}
    parser = argparse.ArgumentParser(prog="python -m tools.suite", description=__doc__)
    parser.add_argument("job", choices=jobs)
    job = jobs[parser.parse_args().job]
    try:
        with progress() as show:
            problems = job(show)
    except (BadInput, BadSketch, Undecided) as error:
        complain(str(error))
        return UNDECIDED if isinstance(error, Undecided) else BAD_INPUT
    for problem in problems:
        complain(problem)
    return FAILS if problems else HOLDS


if __name__ == "__main__":
    sys.exit(main())
