"""The check itself: is there a game of some kind at any of several tables?

In: a :class:`Problem` for each table, and a :class:`Budget`. Out: a shortest game, a proof that
there is none, or how far the search got. Claims, comparisons, deadlocks and theorems under house
rules differ only in the problem that they pose. Which methods take turns at it depends on whether
its system has twins:

=========================  ==========  ============================================================
Method                     Twins       Establishes
=========================  ==========  ============================================================
BDD reachability           none        a shortest game, or an inductive invariant
BMC with CEGAR             either      a shortest game, or that there is none up to some length
induction, with Houdini    some        an inductive invariant
BDDs, with no twins        knowledge   an inductive invariant, or else bounds on a game's length
random search              knowledge   a game, perhaps not a shortest
=========================  ==========  ============================================================

So there are three ways to a proof:

1. An invariant from the candidates, whose certificate Z3 has checked.
2. An invariant from a BDD fixed point. Its certificate is made only for export or for cvc5, so
   otherwise the BDDs and the bit-blasting are trusted.
3. The BDDs show that no game is longer than n actions, and BMC finds none up to n. This has no
   certificate. It also trusts ``cegar``, and the exact evaluation that rejects its candidates.

All are sound because every game sought is a run into the system's goal. With knowledge, that is
what ``self_composition`` shows, for any number of twins, and so for none.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import islice
from typing import Generic, NamedTuple, TypeVar

from khfs_ref import Record
from khfs_verify.claims.candidates import base_invariant, candidate_batches
from khfs_verify.claims.cegar import BoundedSearch, Refinement
from khfs_verify.claims.instance import Instance
from khfs_verify.claims.random_search import random_search
from khfs_verify.claims.self_composition import SelfComposition, twins_needed
from khfs_verify.claims.side_conditions import prove_side_conditions
from khfs_verify.epistemic.query import failing_world
from khfs_verify.formulas.syntax import Formula, is_epistemic, negation
from khfs_verify.mc.bdd_reachability import BackwardSearch, BddSystem
from khfs_verify.mc.bitblast import Circuit
from khfs_verify.mc.certificate import certificate, checked_certificate
from khfs_verify.mc.houdini import houdini
from khfs_verify.mc.portfolio import Method, Outcome, Task, run_portfolio
from khfs_verify.mc.system import System, Trace
from khfs_verify.runtime.deadline import Deadline
from khfs_verify.solvers.bdd import Bdd, BddManager
from khfs_verify.solvers.terms import Bool, and_, not_

T = TypeVar("T")
U = TypeVar("U")

DEFAULT_SECONDS = 60.0
_MOST_TWINS = 25
_MEGABYTES = 400  # for the BDDs of one method at one table
_SHARE_FOR_A_TURN = 0.6  # of the time that is left, so that one slow turn leaves the others some
# In seconds of processor time. The methods that usually succeed quickly get a head start.
_BMC_DELAY = 1.0
_RANDOM_SEARCH_DELAY = 2.0


class Budget(NamedTuple):
    """Games longer than ``depth`` actions are not reported. ``patience`` is the portfolio's."""

    deadline: Deadline
    progress: Callable[[str], None] = lambda _: None
    depth: float = math.inf
    patience: float = math.inf


class Conjecture(NamedTuple):
    """A system with twins, and what its invariant is expected to include."""

    composition: SelfComposition
    system: System
    expected: Bool = True


@dataclass(frozen=True)
class Problem(Generic[T]):
    """Is there a game of some kind at this instance? Systems are built only if a method needs them.

    Every game sought is a run of ``system`` into its goal. ``witness`` turns such a run into a
    result. It returns None if neither that game nor any with its public history is one after all.
    """

    instance: Instance
    system: Callable[[], System]
    witness: Callable[[Trace], T | None]
    named_cards: frozenset[int] = frozenset()  # beside those that the house rules name

    # For a goal that no formula can state: the states sought, as a BDD. It rules BMC out.
    target: Callable[[BackwardSearch], Bdd] | None = None

    # For a system with twins, which is too large for BDDs: what to prove by induction, if anything.
    conjecture: Callable[[], Conjecture | None] | None = None

    # For knowledge: a coarser system with no twins, and a search by play, as a method.
    without_twins: Callable[[], System] | None = None
    play: Callable[[Task[T]], Iterator[None]] | None = None


def check(problems: Sequence[Problem[T]], budget: Budget) -> Outcome[T]:
    """The outcome's tasks are keyed by the number of seats. Of equal games, the first is taken."""

    def report(seats: int, so_far: Outcome[T]) -> None:
        found = f"; found one of {so_far.found.length}" if so_far.found else ""
        budget.progress(f"{seats} seats: games of {so_far.tasks[seats].cleared + 1} actions{found}")

    tasks = {each.instance.seats: _Checker(each, budget.deadline).task for each in problems}
    return run_portfolio(tasks, budget.deadline, budget.depth, budget.patience, report)


def ruled_out(outcome: Outcome[T]) -> str:
    """How far the search got, in words."""
    if outcome.cleared < 0:
        return "no game is ruled out"
    actions = "1 action" if outcome.cleared == 1 else f"{outcome.cleared} actions"
    return f"games of up to {actions} are ruled out"


def why_undecided(outcome: Outcome[T], deadline: Deadline) -> str:
    return outcome.failures[0] if outcome.failures else str(deadline.error())


def formula_problem(
    instance: Instance, formula: Formula, named_cards: frozenset[int], deadline: Deadline
) -> Problem[Record]:
    """Is the formula true at the end of some game?"""
    compose = partial(SelfComposition, instance.game, instance.house, formula)
    if not is_epistemic(formula):
        return Problem(instance, lambda: compose().system(), instance.record, named_cards)
    twins = min(_MOST_TWINS, twins_needed(formula))

    def system() -> System:
        prove_side_conditions(instance.game)
        return compose(twins, assuming=True).system()

    def conjecture() -> Conjecture | None:
        if not twins:  # then the BDDs of ``without_twins`` decide the very same system
            return None
        composition = compose(twins)
        composed = composition.system()
        return Conjecture(composition, composed, not_(composed.goal))

    @cache
    def manager() -> BddManager:
        return BddManager(deadline.left, _MEGABYTES)

    def judge(game: Record) -> Record | None:
        """A game with the same public history in which the formula is true, by exact evaluation."""
        manager().allow(deadline.left)
        return failing_world(game, negation(formula), diagrams=manager())

    return Problem(
        instance,
        system,
        lambda trace: judge(instance.record(trace)),
        named_cards,
        conjecture=conjecture,
        without_twins=lambda: compose().system(),
        play=lambda task: random_search(task, instance.table, judge),
    )


class _Checker(Generic[T]):
    """The methods for one problem. Each is a generator that records its findings in ``task``."""

    def __init__(self, problem: Problem[T], deadline: Deadline) -> None:
        self._problem = problem
        self._deadline = deadline
        self._game = problem.instance.game
        self.task = Task[T]()
        self.task.methods = list(self._methods())

    def _methods(self) -> Iterator[Method]:
        problem = self._problem
        if problem.conjecture is None:
            yield Method(self._reachability(problem.system, is_exact=True), can_prove=True)
            if problem.target is None:
                yield Method(self._bmc(), _BMC_DELAY)
            return
        yield Method(self._induction(problem.conjecture), can_prove=True)
        if problem.without_twins:
            yield Method(self._reachability(problem.without_twins, is_exact=False), can_prove=True)
        yield Method(self._bmc())
        if problem.play:
            yield Method(problem.play(self.task), _RANDOM_SEARCH_DELAY)

    def _reachability(self, build: Callable[[], System], *, is_exact: bool) -> Iterator[None]:
        """By BDDs. If the system only over-approximates, a run is no game, but its length is a
        lower bound, and that of the longest run an upper one."""
        task, system = self.task, build()
        manager = BddManager(self._deadline.left, _MEGABYTES)
        search = BackwardSearch(BddSystem(Circuit(system, self._game.blaster), manager))

        def within_budget(work: Callable[[], U]) -> U:
            manager.allow(self._deadline.left * _SHARE_FOR_A_TURN)
            return manager.run(work)

        def each_within_budget(results: Iterator[U]) -> Iterator[U]:
            while batch := within_budget(lambda: list(islice(results, 1))):
                yield from batch

        target_of = self._problem.target or (lambda _: search.system.goal)
        target = within_budget(partial(target_of, search))
        for actions, trace in enumerate(each_within_budget(search.shortest_run(target))):
            if trace is not None:
                break
            task.clear(actions)
            yield
        else:
            task.certificate = lambda: certificate(system, search.invariant())
            return
        if is_exact:
            witness = self._problem.witness(trace)
            assert witness is not None
            task.offer(witness, actions)
            return
        for longest in each_within_budget(search.longest_run(target)):
            if longest is None:
                yield
            else:
                task.longest = longest

    def _bmc(self) -> Iterator[None]:
        """One length after another, from the first that no method has cleared."""
        task, problem = self.task, self._problem
        named_cards = problem.named_cards | problem.instance.named_cards
        circuit = Circuit(problem.system(), self._game.blaster)
        refinements: list[Refinement] = []
        while True:
            yield
            search = BoundedSearch(self._game, circuit, named_cards, task.cleared + 1, refinements)
            while task.cleared < search.actions:
                has_candidate = search.has_candidate()
                if has_candidate is False:
                    task.clear(search.actions)
                elif has_candidate and not search.refine():
                    witness = problem.witness(search.candidate())
                    if witness is not None:
                        task.offer(witness, search.actions)
                        return
                    search.block_public_history()
                yield

    def _induction(self, conjecture: Callable[[], Conjecture | None]) -> Iterator[None]:
        """By Z3: from the base invariant, then with more candidates, and last with counting."""
        conjectured = conjecture()
        if conjectured is None:
            return
        composition, system, expected = conjectured
        side_conditions = prove_side_conditions(self._game)
        invariant = base_invariant(composition)

        def proves(*, counting: bool) -> bool:
            seconds = self._deadline.left * _SHARE_FOR_A_TURN
            proof = checked_certificate(
                system, and_(invariant, expected), seconds, counting=counting
            )
            if proof is not None:
                self.task.certificate = lambda: [*proof, *side_conditions]
            return proof is not None

        if proves(counting=False):
            return
        yield
        for candidates in candidate_batches(composition):
            inductive = candidates
            for survivors in houdini(system, invariant, candidates, self._deadline.left):
                inductive = survivors
                yield
            invariant = and_(invariant, *inductive)
            if proves(counting=False):
                return
            yield
        # If the claim fails at the deal, BMC finds that far sooner than Z3 would by counting.
        while self.task.cleared < 0:
            yield
        proves(counting=True)
