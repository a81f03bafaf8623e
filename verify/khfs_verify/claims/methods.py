"""The ways to settle whether a system reaches its goal. Each is a generator of turns."""

from collections.abc import Callable, Collection, Iterator
from functools import partial
from itertools import chain
from typing import TypeVar

from khfs_verify.claims.bounded import BoundedSearch, Shuffle
from khfs_verify.claims.checker.certificate import obligations, proof_by, weeding
from khfs_verify.claims.checker.machine import Machine
from khfs_verify.claims.checker.reachability import Reachability
from khfs_verify.claims.checker.sets import Sets
from khfs_verify.claims.checker.system import System, Trace
from khfs_verify.claims.lemmas import evident, guesses
from khfs_verify.claims.race import Clock, TableState
from khfs_verify.claims.symbolic import SymbolicGame
from khfs_verify.claims.tableau import Tableau
from khfs_verify.claims.ties import proved_ties
from khfs_verify.knowledge.diagrams import Diagrams, Set
from khfs_verify.model.logic import Bool, and_
from khfs_verify.proofs.obligation import Obligation

T = TypeVar("T")
U = TypeVar("U")
_SHARE_FOR_A_TURN = 0.6  # of the time that is left
MEGABYTES = 400  # for the BDDs of one table


def backwards(
    standing: TableState[T],
    game: SymbolicGame,
    system: System,
    clock: Clock,
    shown: Callable[[Trace], T] | None,
    target: Callable[[Reachability], Set] = lambda search: search.sets.goal,
) -> Iterator[None]:
    """By BDDs. With nothing to make ``shown`` of a run, the goal is only a condition for what is
    sought, and gives its least and its most actions."""
    search = Reachability(Sets(Machine(system, game.wiring), Diagrams(clock.left, MEGABYTES)))

    def run(work: Callable[[], U]) -> U:
        """One operation cannot be cut short, and must leave the other methods some time."""
        search.sets.diagrams.allow(clock.left * _SHARE_FOR_A_TURN)
        return search.sets.diagrams.run(work)

    goal = run(partial(target, search))
    runs, actions = search.runs_into(goal), 0
    while (trace := run(partial(next, runs, False))) is None:
        standing.clear(actions)
        actions += 1
        yield
    if not isinstance(trace, Trace):
        standing.proof = partial(_obligations, search)
    elif shown:
        standing.offer(shown(trace), actions)
    else:
        bounds = search.bounds(goal)
        while (most := run(partial(next, bounds, standing.most))) is None:
            yield
        standing.most = most


def _obligations(search: Reachability) -> list[Obligation]:
    invariant = search.sets.as_formula(search.possible & ~search.doomed)
    return obligations(search.sets.machine.system, invariant)


def forwards(
    standing: TableState[T],
    game: SymbolicGame,
    system: Callable[[], System],
    named: Collection[int],
    confirmed: Callable[[Trace], T | None],
) -> Iterator[None]:
    """By SAT. If a candidate is not ``confirmed``, nor is any game with its public history."""
    machine, learnt = Machine(system(), game.wiring), list[Shuffle]()
    while True:
        yield
        search = BoundedSearch(game, machine, named, standing.cleared + 1, learnt)
        while standing.cleared < search.actions:
            if (has_candidate := search.has_candidate()) is False:
                standing.clear(search.actions)
            elif has_candidate and not search.learns_from_candidate():
                if (found := confirmed(search.candidate())) is not None:
                    standing.offer(found, search.actions)
                    return
                search.reject_public_history()
            yield


def inductively(
    standing: TableState[T], tableau: Tableau, system: System, hope: Bool, clock: Clock
) -> Iterator[None]:
    """By Z3, from an invariant: what is evident and what one may ``hope``, and if that is not
    enough, the guesses that turn out to be inductive."""
    ties, known = proved_ties(tableau.game), evident(tableau)

    def is_proved(counting: bool) -> bool:
        seconds = clock.left * _SHARE_FOR_A_TURN
        if proof := proof_by(system, and_(known, hope), seconds, counting=counting):
            standing.proof = partial(list, [*proof, *ties])
        return bool(proof)

    for guessed in chain([[]], guesses(tableau)):
        kept = guessed
        for fewer in weeding(system, known, guessed, clock.left) if guessed else ():
            kept = fewer
            yield
        known = and_(known, *kept)
        if is_proved(counting=False):
            return
        yield
    while standing.cleared < 0:  # Z3 would take long to find a deal that breaks the start
        yield
    is_proved(counting=True)
