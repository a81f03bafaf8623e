"""Proofs by an inductive invariant that is guessed, by templates or by IC3, and checked by Z3.

Both are methods for the portfolio. A guess proves nothing until its certificate is discharged, so
neither the templates, nor Houdini, nor ABC is trusted.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain
from typing import Any, TypeAlias, TypeVar

from khfs_verify.claims.candidates import Candidates, base_invariant
from khfs_verify.claims.problem import Conjecture, Problem
from khfs_verify.formulas.syntax import TRUE
from khfs_verify.mc.bitblast import Circuit
from khfs_verify.mc.certificate import certificate
from khfs_verify.mc.houdini import houdini
from khfs_verify.mc.ic3 import ic3
from khfs_verify.mc.portfolio import Task
from khfs_verify.runtime.background import Turns
from khfs_verify.runtime.deadline import Deadline
from khfs_verify.runtime.errors import CheckFailed, OutOfTime
from khfs_verify.solvers.obligations import Alternatives, Obligation, discharge
from khfs_verify.solvers.terms import Bool, and_, not_

T = TypeVar("T")
_Attempt: TypeAlias = Callable[[float], Turns[None]]  # at a proof, in so many seconds

_SECONDS_FOR_A_FIRST_TRY = 2.0
_GROWTH = 4  # of the time, from one try to the next


def by_templates(
    task: Task[Any], conjectures: Iterable[Callable[[], Conjecture]], deadline: Deadline
) -> Turns[None]:
    def attempt(wanted: list[Alternatives], seconds: float) -> Turns[None]:
        task.certificate = yield from discharge(wanted, deadline.within(seconds))

    certificates = chain.from_iterable(_certificates_to_try(c(), deadline) for c in conjectures)
    attempts = (None if each is None else partial(attempt, each) for each in certificates)
    return _in_rounds(attempts, deadline)


def by_ic3(task: Task[T], problem: Problem[T], deadline: Deadline) -> Turns[None]:
    """A conjecture that is false drops out."""

    def attempt(circuit: Circuit, seconds: float) -> Turns[None]:
        invariant = yield from ic3(circuit, min(seconds, deadline.left))
        if invariant is not None:
            wanted = certificate(circuit.system, invariant)
            task.certificate = yield from confirmed(wanted, deadline, "ABC")

    systems = (conjecture().system() for conjecture in problem.conjectures)
    for_ic3 = systems if problem.conjectures else [problem.system()]
    circuits = (Circuit(system, problem.instance.game.blaster) for system in for_ic3)
    yield from _in_rounds((partial(attempt, each) for each in circuits), deadline)


def _in_rounds(attempts: Iterable[_Attempt | None], deadline: Deadline) -> Turns[None]:
    """One that runs out of time is put off until the others have been tried, and then gets longer.

    None is only a pause.
    """
    put_off: deque[tuple[_Attempt, float]] = deque()

    def later_tries() -> Iterator[tuple[_Attempt, float]]:
        while put_off:
            yield put_off.popleft()

    first_tries = ((attempt, _SECONDS_FOR_A_FIRST_TRY) for attempt in attempts)
    for attempt, seconds in chain(first_tries, later_tries()):
        if attempt:
            try:
                yield from attempt(seconds)
            except OutOfTime:
                deadline.check()
                put_off.append((attempt, seconds * _GROWTH))
        yield None  # with a certificate, the portfolio ends the method here


def _certificates_to_try(
    conjecture: Conjecture, deadline: Deadline
) -> Iterator[list[Alternatives] | None]:
    """For the base invariant, and then with the inductive candidates. None is only a pause.

    Each is tried together with the claim itself, too, which is often what makes it inductive.
    """
    composition, goal, goal_has_inputs, known = conjecture
    invariant = and_(base_invariant(composition), known)
    claim = True if goal_has_inputs else not_(goal)  # an invariant may read no inputs
    has_sums = bool(composition.builder.counts)
    if not has_sums:
        yield certificate(conjecture.system(), and_(invariant, claim), counting="never")

    candidates = Candidates(composition)
    system = conjecture.system()
    inductive: list[Bool] = []
    for batch in filter(None, candidates.batches):
        if inductive and composition.house is not TRUE and not has_sums:
            # House rules with a memory make the later candidates many, and they are seldom needed.
            yield certificate(system, and_(invariant, *inductive), counting="never")
        survivors: list[Bool] = []
        for left in houdini(system, and_(invariant, *inductive), batch, deadline):
            survivors = left
            yield None
        inductive += survivors
    invariant, lemmas = and_(invariant, *inductive), candidates.linear_lemmas(inductive)
    if has_sums:
        yield certificate(system, invariant, counting="at the goal", lemmas=lemmas)
        yield certificate(system, and_(invariant, claim), counting="always", lemmas=lemmas)
    else:
        yield certificate(system, invariant)
        yield certificate(system, and_(invariant, claim))


def confirmed(
    wanted: Iterable[Alternatives], deadline: Deadline, finder: str
) -> Turns[list[Obligation]]:
    """Discharge a certificate that should be right. Raises :class:`CheckFailed` if it is not."""
    accepted = yield from discharge(wanted, deadline)
    if accepted is None:
        raise CheckFailed(f"Z3 rejects the certificate that comes from {finder}")
    return accepted
