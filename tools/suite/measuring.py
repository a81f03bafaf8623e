"""What the suite makes of each miniature and each mutant, and the file that keeps it."""

import json
import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import NamedTuple, TypedDict
from zlib import crc32

from khfs_ref import BadInput, rule_book
from khfs_verify.conformance.cases import fixed_cases
from khfs_verify.conformance.report import Failure
from khfs_verify.conformance.runner import conform
from khfs_verify.workers import Workers
from tools.suite.fixed_cases import failing_cases
from tools.suite.miniatures import CORRECT, WRONG, command, in_process, miniature
from tools.suite.miniatures.wrong_setup import SAME_SEED
from tools.suite.mutation.mutants import killer, mutants

FILE = Path(__file__).with_name("measurements.json")
LEAST_NAMED = 0.95
_SECONDS = 30.0  # for a reply: no miniature hangs, and a busy machine must not look as if one did


class Kill(TypedDict):
    """The ``case`` that fails first in a default run, and the rule ``named`` first for it.

    ``killers`` are the rules that have a fixed case which fails.
    """

    case: str | None
    named: str | None
    killers: str


@dataclass
class Measurements:
    """``alarms`` has the case that fails, if one does, and ``mutants`` a case that kills."""

    cases: str = ""
    faults: dict[str, Kill] = field(default_factory=dict)
    alarms: dict[str, str | None] = field(default_factory=dict)
    mutants: dict[str, str | None] = field(default_factory=dict)

    @classmethod
    def recorded(cls) -> "Measurements":
        return cls(**json.loads(FILE.read_text(encoding="utf-8")))

    def text(self) -> str:
        return json.dumps(asdict(self), indent=1) + "\n"

    @property
    def survivors(self) -> list[str]:
        return [name for name, case in self.mutants.items() if case is None]

    @property
    def named(self) -> int:
        return sum(kill["named"] == WRONG[name] for name, kill in self.faults.items())

    def missed_targets(self) -> Iterator[str]:
        excused = {name for excuse in excuses() for name in excuse.mutants}
        yield from (f"a mutant survives: {n}" for n in self.survivors if n not in excused)
        yield from (f"excused, but no survivor: {n}" for n in sorted(excused - {*self.survivors}))
        yield from (f"not caught: {name}" for name, kill in self.faults.items() if not kill["case"])
        yield from (f"a false alarm: {name}, {case}" for name, case in self.alarms.items() if case)
        if self.named < LEAST_NAMED * len(self.faults):
            yield f"the right rule is named for only {self.named} of {len(self.faults)}"


class Excuse(NamedTuple):
    """Why mutants survive. ``outside`` ones do differ, on requests that no case can hold."""

    reason: str
    mutants: list[str]
    outside: bool = False


def excuses() -> list[Excuse]:
    text = (Path(__file__).parent / "mutation" / "equivalent.toml").read_text(encoding="utf-8")
    return [Excuse(**group) for group in tomllib.loads(text)["group"]]


def cases_digest() -> str:
    return f"{crc32(' '.join(sorted(case.id for case in fixed_cases())).encode()):08x}"


def measure(before: Measurements, workers: Workers, *, everything: bool) -> Measurements:
    """Unless ``everything``, a recorded kill is only checked, and a recorded pass is believed."""
    kept = before if before.cases == cases_digest() and not everything else Measurements()
    alarms = {
        name: workers.start(name, false_alarm, name)
        for name in CORRECT
        if kept.alarms.get(name, "not measured")
    }
    faults = {name: workers.start(name, kill_of, name, kept.faults.get(name)) for name in WRONG}
    killers = {n: workers.start(n, killer, n, before.mutants.get(n)) for n in mutants()}
    return Measurements(
        cases_digest(),
        alarms={name: alarms[name]() if name in alarms else None for name in CORRECT},
        faults={name: result() for name, result in faults.items()},
        mutants={name: result() for name, result in killers.items()},
    )


def false_alarm(name: str) -> str | None:
    failure = first_failure(name)
    return failure.case if failure else None


def kill_of(name: str, recorded: Kill | None = None) -> Kill:
    if recorded and still_holds(name, recorded):
        return recorded
    # Only these cases ask for a shuffle, so the others would pass first.
    failure = first_failure(name, ["deal.*"] if WRONG[name] == "DEAL-5" else [])
    # A miniature with one rule set is sent no fixed case as it is written.
    is_open = "options" in miniature(name)().hello()
    killers = {case.covers[0] for case in failing_cases(in_process(name))} if is_open else set()
    return Kill(
        case=failure.case if failure else None,
        named=_named(failure),
        killers=" ".join(rule for rule in rule_book() if rule in killers),
    )


def still_holds(name: str, kill: Kill) -> bool:
    """A fault that needs earlier games does not show in its case alone."""
    try:
        failure = first_failure(name, [str(kill["case"])]) or first_failure(name)
    except BadInput:  # there is no such case now
        return False
    return failure is not None and (failure.case, _named(failure)) == (kill["case"], kill["named"])


def first_failure(name: str, cases: Sequence[str] = ()) -> Failure | None:
    program = command(name) if name == SAME_SEED else in_process(name)
    report = conform(program, cases=cases, timeout=_SECONDS, fail_fast=True)
    return next(iter(report.failures), None)


def _named(failure: Failure | None) -> str | None:
    return failure.rules[0] if failure and failure.rules else None
