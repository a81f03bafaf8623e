"""Proofs by an inductive invariant that is guessed, by templates or by IC3, and checked by Z3.

Both are methods for the portfolio. A guess proves nothing until its certificate is discharged, so
neither the templates, nor Houdini, nor ABC is trusted.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

from khfs_verify.claims.candidates import Candidates, base_invariant
from khfs_verify.claims.problem import Conjecture, Problem
from khfs_verify.mc.bitblast import Circuit
from khfs_verify.mc.certificate import certificate
from khfs_verify.mc.houdini import houdini
from khfs_verify.mc.ic3 import ic3
from khfs_verify.mc.portfolio import Task
from khfs_verify.mc.system import System
from khfs_verify.runtime.background import Turns
from khfs_verify.runtime.deadline import Deadline
from khfs_verify.runtime.errors import CheckFailed, OutOfTime
from khfs_verify.solvers.obligations import Alternatives, Obligation, discharge
from khfs_verify.solvers.terms import Bool, and_, not_

T = TypeVar("T")

_SECONDS_FOR_A_FIRST_TRY = 2.0
_GROWTH = 4  # of the time, from one try to the next


def by_templates(
    task: Task[Any], conjectures: Iterable[Callable[[], Conjecture]], deadline: Deadline
) -> Turns[None]:
    """A certificate that Z3 cannot settle soon is put off until all the others have been tried."""
    put_off: deque[tuple[list[Alternatives], float]] = deque()

    def attempt(wanted: list[Alternatives], seconds: float) -> Turns[None]:
        try:
            task.certificate = yield from discharge(wanted, deadline.within(seconds))
        except OutOfTime:
            deadline.check()
            put_off.append((wanted, seconds * _GROWTH))
        yield None  # with a certificate, the portfolio ends the method here

    for conjecture in conjectures:
        for wanted in _certificates_to_try(conjecture(), deadline):
            if wanted is None:
                yield None
            else:
                yield from attempt(wanted, _SECONDS_FOR_A_FIRST_TRY)
    while put_off:
        yield from attempt(*put_off.popleft())


def _certificates_to_try(
    conjecture: Conjecture, deadline: Deadline
) -> Iterator[list[Alternatives] | None]:
    """For the base invariant, and then with the inductive candidates. None is only a pause.

    Each is tried together with the claim itself, too, which is often what makes it inductive.
    """
    composition, goal, goal_has_inputs = conjecture
    invariant = base_invariant(composition)
    claim = True if goal_has_inputs else not_(goal)  # an invariant may read no inputs
    has_sums = bool(composition.builder.counts)
    if not has_sums:
        yield certificate(conjecture.system(), and_(invariant, claim), counting="never")

    candidates = Candidates(composition)
    system = conjecture.system()
    inductive: list[Bool] = []
    for batch in filter(None, candidates.batches):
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


def by_ic3(task: Task[T], problem: Problem[T], deadline: Deadline) -> Turns[None]:
    """The conjectures take turns, each time for longer. One that is false drops out."""
    systems = (conjecture().system() for conjecture in problem.conjectures)
    untried = systems if problem.conjectures else iter([problem.system()])
    put_off: deque[tuple[System, float]] = deque()
    while True:
        if fresh := next(untried, None):
            system, seconds = fresh, _SECONDS_FOR_A_FIRST_TRY
        elif put_off:
            system, seconds = put_off.popleft()
        else:
            return
        circuit = Circuit(system, problem.instance.game.blaster)
        try:
            invariant = yield from ic3(circuit, min(seconds, deadline.left))
        except OutOfTime:
            deadline.check()
            put_off.append((system, seconds * _GROWTH))
            continue
        if invariant is not None:
            task.certificate = yield from confirmed(certificate(system, invariant), deadline, "ABC")
            return


def confirmed(
    wanted: Iterable[Alternatives], deadline: Deadline, finder: str
) -> Turns[list[Obligation]]:
    """Discharge a certificate that should be right. Raises :class:`CheckFailed` if it is not."""
    accepted = yield from discharge(wanted, deadline)
    if accepted is None:
        raise CheckFailed(f"Z3 rejects the certificate that comes from {finder}")
    return accepted
