"""The check itself: is there a game of some kind at any of several tables?

In: a :class:`Problem` for each table, and a :class:`Budget`. Out: a game, a proof that there is
none, or how far the search got. Claims, comparisons, deadlocks and theorems under house rules
differ only in the problem that they pose. These methods take turns at it:

=======================  ==========================================================
Method                   Establishes
=======================  ==========================================================
guided play              a game, perhaps not a shortest
BMC with CEGAR           a shortest game, or that there is none up to some length
BDD reachability         a shortest game, or an inductive invariant
the same, without twins  an inductive invariant, or else bounds on a game's length
templates and Houdini    an inductive invariant, which may count cards
IC3                      an inductive invariant
=======================  ==========================================================

So a proof is an inductive invariant, or else a bound on the length and a search up to it. Both are
sound because every game sought is a run into the system's goal. With knowledge, that is what
``self_composition`` shows, for any twins and shadows, and so for none.

Each has a certificate in the model's own terms, which Z3 checks. An invariant from Houdini or IC3
is no proof without it. The BDDs and the bounded search are exact, so their word stands if Z3 cannot
confirm it within the budget, and the verdict then says so.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import chain, count, islice
from typing import Generic, TypeVar

from khfs_verify.claims.bounded_proof import SearchCertificate, bound_certificate
from khfs_verify.claims.cegar import BoundedSearch
from khfs_verify.claims.induction import by_ic3, by_templates, confirmed
from khfs_verify.claims.problem import Budget, Problem, Target
from khfs_verify.claims.shadows import Permutation, between_hands
from khfs_verify.claims.side_conditions import prove_cards_alike
from khfs_verify.claims.symmetry import check_interchangeable, set_apart
from khfs_verify.formulas.syntax import Public, subformulas
from khfs_verify.mc.bdd_reachability import BackwardSearch, BddSystem
from khfs_verify.mc.bitblast import Circuit
from khfs_verify.mc.certificate import certificate
from khfs_verify.mc.portfolio import Limits, Method, Outcome, Pace, Task, run_portfolio
from khfs_verify.mc.system import System
from khfs_verify.runtime.background import Turns
from khfs_verify.runtime.errors import OutOfTime, Undecided
from khfs_verify.solvers.abc import abc_program
from khfs_verify.solvers.bdd import MEGABYTES_BESIDES
from khfs_verify.solvers.obligations import Alternatives, discharge

T = TypeVar("T")

_SHARE_FOR_A_TRY = 0.5  # of the time that is left, at a certificate that may not exist
_SHARE_BEFORE_BDDS = 0.25
_MOST_ACTIONS_FOR_USUAL_SHADOWS = 8
_PATIENCE = 0.25  # of the time: for one length on the way to a shortest game, or for a certificate

# Play goes first, and then what usually succeeds soonest.
_PLAY = Pace(delay=0, share=3)
_TEMPLATES = Pace(delay=0.05, share=6)
_IC3 = Pace(delay=0.08, share=1)
_BDDS = Pace(delay=0.15, share=2)
_BMC_FOR_A_SHORTEST_GAME = Pace(delay=0.3, share=3)
_BMC_FOR_ANY_GAME = Pace(delay=0.3, share=0.7)
_LONG_SHOTS = Pace(delay=0.4, share=2)
_BDDS_AS_A_LAST_RESORT = Pace(delay=1.5, share=1)


def check(problems: Sequence[Problem[T]], budget: Budget, share: float = 1) -> Outcome[T]:
    """The outcome's tasks are keyed by the number of seats. Of equal games, the first is taken.

    The search gets that ``share`` of the time. A certificate may take longer.
    """

    def report(seats: int, so_far: Outcome[T]) -> None:
        task = so_far.tasks[seats]
        found = f"; found one of {so_far.found.length}" if so_far.found else ""
        is_checking = task.is_unreachable or task.is_search_paused
        doing = "checking a proof" if is_checking else f"games of {task.cleared + 1} actions"
        budget.progress(f"{seats} seats: {doing}{found}")

    tasks = {each.instance.seats: _Checker(each, budget, len(problems)).task for each in problems}
    deadline, room = budget.deadline, budget.megabytes - MEGABYTES_BESIDES
    patience, searching = deadline.seconds * _PATIENCE, deadline.left * share
    limits = Limits(deadline, budget.depth, budget.any_game, patience, room, searching)
    return run_portfolio(tasks, limits, report)


class _Checker(Generic[T]):
    """The methods for one problem. Each is a generator that records its findings in ``task``."""

    def __init__(self, problem: Problem[T], budget: Budget, tables: int) -> None:
        self._problem = problem
        self._budget = budget
        self._deadline = budget.deadline
        self._tables = tables
        self._game = problem.instance.game
        self._refinements: list[Permutation] = []
        self._is_bmc_over = False
        self.task = Task[T]()
        self.task.methods = list(self._methods())

    def _methods(self) -> Iterator[Method]:
        problem, task, deadline = self._problem, self.task, self._deadline
        if problem.target:
            yield Method(self._templates_and_then_bdds(), can_find=True, can_prove=True)
            return
        if problem.play:
            yield Method(problem.play(task), _PLAY, can_find=True)
        yield Method(by_templates(task, problem.conjectures, deadline), _TEMPLATES, can_prove=True)
        yield Method(by_templates(task, problem.long_shots, deadline), _LONG_SHOTS, can_prove=True)
        if not problem.has_twins:
            yield Method(self._reachability(problem.system), _BDDS, can_find=True, can_prove=True)
        elif problem.without_twins:
            # Without twins, little is to be learnt but from the number of questions.
            parts = subformulas(*problem.formulas)
            counts_questions = any(isinstance(p, Public) and p.name == "asked" for p in parts)
            pace = _BDDS if counts_questions else _BDDS_AS_A_LAST_RESORT
            turns = self._reachability(problem.without_twins)
            yield Method(turns, pace, can_find=True, can_prove=True)
        pace = _BMC_FOR_ANY_GAME if self._budget.any_game else _BMC_FOR_A_SHORTEST_GAME
        yield Method(self._bmc(), pace, can_find=True)
        if abc_program():
            yield Method(by_ic3(task, problem, deadline), _IC3, can_prove=True)

    def _templates_and_then_bdds(self) -> Turns[None]:
        """Not side by side, since a BDD operation that has grown too large cannot be stopped."""
        with suppress(OutOfTime):
            deadline = self._deadline.share(_SHARE_BEFORE_BDDS)
            yield from by_templates(self.task, self._problem.conjectures, deadline)
        yield from self._reachability(self._problem.system)

    def _reachability(self, build: Callable[[], System]) -> Turns[None]:
        """By BDDs. If the system only over-approximates, a run is no game, but its length is a
        lower bound, and that of the longest run an upper one."""
        task, problem, system = self.task, self._problem, build()
        manager = self._budget.diagrams(self._tables)
        diagrams = partial(BddSystem, Circuit(system, self._game.blaster), manager)
        search = BackwardSearch((yield from manager.in_turns(diagrams)))
        target = Target(search.system.goal, lambda: [system.goal])
        if problem.target:
            target = yield from manager.in_turns(partial(problem.target, search))

        lengths = search.shortest_run(target.states)
        for actions in count():
            answers = yield from manager.in_turns(lambda: list(islice(lengths, 1)))
            if not answers:
                task.longest = -1
                yield None
                invariant = search.invariant()
                each = [certificate(replace(system, goal=g), invariant) for g in target.goals()]
                _, start, step = each[-1]
                wanted = [way for suffices, _, _ in each for way in suffices], start, step
                task.certificate = yield from confirmed(wanted, self._deadline, "the BDDs")
                return
            if answers[0] is not None:
                trace = answers[0]
                break
            task.clear(actions)
            yield None

        if not problem.has_twins:
            witness = problem.witness(trace)
            assert witness is not None
            task.offer(witness, actions)
            return
        longest = yield from manager.in_turns(partial(search.longest_run, target.states))
        task.longest = math.inf if longest is None else longest
        if longest is not None and longest <= self._budget.depth and task.witness is None:
            bound = bound_certificate(system, search.invariant(), longest)
            certifying = self._certify_search(bound, longest)
            task.methods.append(Method(certifying, _BDDS, can_prove=True))

    def _certify_search(self, bound: Iterable[Alternatives], longest: int) -> Turns[None]:
        """For few lengths the usual shadows often do, and the searches wait while Z3 tries them.
        Otherwise Z3 checks the search with the shadows that BMC has learnt, once that is over."""
        task, problem, deadline = self.task, self._problem, self._deadline
        lengths = range(longest + 1)
        if longest <= _MOST_ACTIONS_FOR_USUAL_SHADOWS:
            named = set_apart(self._game.table, problem.interchangeable)
            usual = SearchCertificate(problem, between_hands(self._game, named))
            first_tries = (usual.none_of(actions)[:1] for actions in lengths)
            task.is_search_paused = True
            with suppress(Undecided):
                wanted = chain(first_tries, usual.facts(), bound)
                task.certificate = yield from discharge(wanted, deadline.share(_SHARE_FOR_A_TRY))
            task.is_search_paused = False
            if task.certificate is not None:
                task.clear(longest)
                return
        yield lambda: task.is_unreachable or self._is_bmc_over
        if task.is_unreachable:
            learnt = SearchCertificate(problem, self._refinements)
            lemmas = yield from confirmed(chain(bound, learnt.facts()), deadline, "the BDDs")
            searches = yield from discharge(map(learnt.none_of, lengths), deadline)
            if searches is None:  # BMC also rejects games by exact evaluation, which Z3 cannot
                raise Undecided("it rests on more than exchanges of a few cards")
            task.certificate = [*lemmas, *searches]

    def _bmc(self) -> Turns[None]:
        """One length after another, from the first that no method has cleared."""
        task, problem = self.task, self._problem
        try:
            prove_cards_alike(self._game)
            check_interchangeable(problem.interchangeable, problem.formulas)
            circuit = Circuit(problem.system(), self._game.blaster)
            while True:
                yield None
                actions, classes = task.cleared + 1, problem.interchangeable
                search = BoundedSearch(self._game, circuit, classes, actions, self._refinements)
                while task.cleared < search.actions:
                    has_candidate = yield from search.has_candidate()
                    if has_candidate is False:
                        task.clear(search.actions)
                    elif has_candidate and not search.refine():
                        witness = problem.witness(search.candidate())
                        if witness is not None:
                            task.offer(witness, search.actions)
                            return
                        search.block_public_history()
                    yield None
        finally:
            self._is_bmc_over = True
