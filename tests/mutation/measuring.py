"""Measuring the conformance suite: which fakes and mutants it kills, and which rule it names.

The results are kept in ``measurements.json``, from which the site makes the kill matrix.
"""

import json
import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, TypedDict
from zlib import crc32

from khfs_ref import BadInput, rule_book
from khfs_verify.conformance.cases import fixed_cases
from khfs_verify.conformance.report import ConformanceReport
from khfs_verify.conformance.runner import conform
from khfs_verify.runtime.workers import Workers
from tests.fakes import CORRECT, WRONG, command, fake, in_process
from tests.fakes.wrong_setup import SAME_SEED
from tests.mutation.fixed_cases import failing_cases
from tests.mutation.mutants import killer, mutants

FILE = Path(__file__).with_name("measurements.json")
LEAST_NAMED = 0.95
_FIXED = ["*-[0-9]*.*"]
_SECONDS = 30.0  # for a reply: no fake hangs, and a busy machine must not look as if one did


class Kill(TypedDict):
    """The ``case`` that fails first in a default run, and the rule ``named`` first for it.

    ``killers`` are the rules that have a fixed case which fails.
    """

    case: str | None
    named: str | None
    killers: str


@dataclass
class Measurements:
    """The recorded results.

    ``cases`` is a digest of the fixed cases' IDs. ``alarms`` has the case that a correct fake
    fails, and ``mutants`` a case that kills each mutant. Both have None if there is no such case.
    """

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

    def surviving(self, *starts: str) -> int:
        return sum(name.startswith(starts) for name in self.survivors)

    @property
    def named(self) -> int:
        return sum(kill["named"] == WRONG[name] for name, kill in self.faults.items())

    def missed_targets(self) -> Iterator[str]:
        starts = tuple(start for group in explained_survivors() for start in group.mutants)
        yield from (f"a mutant survives: {n}" for n in self.survivors if not n.startswith(starts))
        yield from (f"explained, but no survivor: {s}" for s in starts if not self.surviving(s))
        yield from (f"not caught: {name}" for name, kill in self.faults.items() if not kill["case"])
        yield from (f"a false alarm: {name}, {case}" for name, case in self.alarms.items() if case)
        if self.named < LEAST_NAMED * len(self.faults):
            yield f"the right rule is named for only {self.named} of {len(self.faults)}"


class Survivors(NamedTuple):
    """Mutants that survive, by the starts of their names, with the reason.

    They are equivalent to the engine, unless they differ ``outside`` what a fixed case can show.
    """

    reason: str
    mutants: list[str]
    outside: bool = False


def explained_survivors() -> list[Survivors]:
    text = Path(__file__).with_name("equivalent.toml").read_text(encoding="utf-8")
    return [Survivors(**group) for group in tomllib.loads(text)["group"]]


def cases_digest() -> str:
    return f"{crc32(' '.join(sorted(case.id for case in fixed_cases())).encode()):08x}"


def measure(before: Measurements, workers: Workers, *, everything: bool) -> Measurements:
    """Unless ``everything``, a recorded kill is only checked, and a recorded pass is believed.

    If the fixed cases have changed, every fake is run on those again.
    """
    kept = Measurements() if everything else before
    is_new = kept.cases != cases_digest()
    passed = {name for name, case in kept.alarms.items() if case is None}
    alarms = {
        name: workers.start(name, first_failure, name, _FIXED if name in passed else ())
        for name in CORRECT
        if is_new or name not in passed
    }
    faults = {n: workers.start(n, kill_of, n, kept.faults.get(n), is_new) for n in WRONG}
    killers = {n: workers.start(n, killer, n, before.mutants.get(n)) for n in mutants()}
    return Measurements(
        cases_digest(),
        alarms={name: alarms[name]()[0] if name in alarms else None for name in CORRECT},
        faults={name: result() for name, result in faults.items()},
        mutants={name: result() for name, result in killers.items()},
    )


def kill_of(name: str, recorded: Kill | None = None, has_new_cases: bool = True) -> Kill:
    if recorded and recorded["named"] == WRONG[name] and still_kills(name, recorded["case"]):
        return recorded | {"killers": _killers(name)} if has_new_cases else recorded
    # Only these cases ask for a shuffle, so the others would pass first.
    case, named = first_failure(name, ["deal.*"] if WRONG[name] == "DEAL-5" else [])
    return Kill(case=case, named=named, killers=_killers(name))


def first_failure(name: str, cases: Sequence[str] = ()) -> tuple[str | None, str | None]:
    """The case that fails first on a fake, and the rule that is named first for it."""
    for failure in _run(name, cases=cases).failures:
        return failure.case, next(iter(failure.rules), None)
    return None, None


def still_kills(name: str, case: str | None) -> bool:
    if case is None:
        return False
    if _has_every_option(name) and case in [fixed.id for fixed in fixed_cases()]:
        first = next(failing_cases(in_process(name), case), None)
        if first and first.id == case:
            return True
    try:
        # A known failure is not diagnosed, which saves most of the time.
        alone = _run(name, cases=[case], known_failures=[case]).outcomes[case]
    except BadInput:  # there is no such case now
        return False
    return alone != "pass" or first_failure(name)[0] == case  # it may need the games before it


def _run(name: str, **settings: Any) -> ConformanceReport:
    program = command(name) if name == SAME_SEED else in_process(name)
    return conform(program, timeout=_SECONDS, fail_fast=True, **settings)


def _killers(name: str) -> str:
    failing = failing_cases(in_process(name)) if _has_every_option(name) else ()
    rules = {case.covers[0] for case in failing}
    return " ".join(rule for rule in rule_book() if rule in rules)


def _has_every_option(name: str) -> bool:
    """A fake with one rule set is sent no fixed case as it is written."""
    return "options" in fake(name)().hello()
