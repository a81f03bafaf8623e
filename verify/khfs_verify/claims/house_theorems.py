"""Which of our theorems still hold under house rules.

In: the theorems' results without the house rules. Out: their results with them. House rules only
take games away, so every state that is reachable with them was reachable without. Each theorem that
was proved goes one of three ways:

- It is inherited if Z3 shows that it follows from the old theorem *whatever* actions are refused.
- If it promises that play can go on, the properties of ``deadlock`` are decided in its place.
- Otherwise ``check`` looks for a reachable state, and an action in it, that break it.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from time import perf_counter
from typing import TypeAlias

import z3

from khfs_ref import Accuse, Refused, Rules
from khfs_ref.errors import quote
from khfs_verify.claims.check import (
    Budget,
    Conjecture,
    Problem,
    check,
    formula_problem,
    ruled_out,
)
from khfs_verify.claims.deadlock import PROGRESS_PROPERTIES
from khfs_verify.claims.instance import Instance, with_named_seats
from khfs_verify.claims.self_composition import SelfComposition
from khfs_verify.formulas.syntax import TRUE
from khfs_verify.games.position import HouseRuleBroken, replayed
from khfs_verify.mc.system import System, Trace, Variable
from khfs_verify.model.play import NOTHING, ModelAction, ModelState
from khfs_verify.model.runs import Step
from khfs_verify.model.sight import OUTSIDE, Model
from khfs_verify.proofs.bmc import Exhibit
from khfs_verify.proofs.prover import Prover
from khfs_verify.proofs.run import TheoremResult
from khfs_verify.proofs.scopes import tables_for
from khfs_verify.runtime.deadline import Deadline
from khfs_verify.runtime.errors import Undecided
from khfs_verify.runtime.solver_thread import on_solver_thread
from khfs_verify.solvers.smt import Solver
from khfs_verify.solvers.terms import Bool, all_of, and_, any_of, eq, implies, ite, ne, not_, term
from khfs_verify.theorems import THEOREMS
from khfs_verify.theorems.secrecy import a_refusal_tells_nothing
from khfs_verify.theorems.statement import Scene, Theorem

Ruling: TypeAlias = Callable[[ModelState, ModelAction], Bool]  # it keeps the house rules
_SECONDS_FOR_A_DEAL = 10.0


def under_house_rules(
    results: Sequence[TheoremResult],
    instances: list[Instance],
    seconds: float,
    progress: Callable[[str], None] = lambda _: None,
) -> Iterator[TheoremResult]:
    """``results`` are those without the house rules. Each theorem may take so many ``seconds``."""
    for result in results:
        progress(result.id)
        # Those games were found without the house rules, and may break them.
        result = replace(result, witness=None, fault_game=None, scope=_scope(instances))
        if result.id in THEOREMS and result.status == "proved":
            yield from _decide_again(result, instances, seconds, progress=progress)
        else:
            yield result


@on_solver_thread
def instances_for(rules: Rules, players: int | None) -> list[Instance]:
    """The tables at which the house rules allow a deal. With none, every theorem is vacuous."""
    tables = with_named_seats(tables_for(rules, players), rules)
    instances = [Instance(rules, seats) for seats in tables]
    playable = list(filter(_may_have_a_deal, instances))
    if not playable:
        raise Refused("HOUSE-1", f"the house rules allow no deal at {_scope(instances)}")
    return playable


@on_solver_thread
def blind_rule(rules: Rules, players: int, *, seconds: float) -> str | None:
    """The name of a house rule whose verdict depends on what the actor cannot see, if there is one.

    Raises :class:`Undecided` past the time.
    """
    instances = instances_for(rules, players)
    deadline = Deadline(seconds)
    problems = [_Violation(a_refusal_tells_nothing, each).problem() for each in instances]
    outcome = check(problems, Budget(deadline))
    if outcome.found:
        return _rule_that_refuses(outcome.found.witness)
    if not outcome.is_unreachable:
        raise deadline.error()
    return None


@on_solver_thread
def _decide_again(
    proved: TheoremResult,
    instances: list[Instance],
    seconds: float,
    progress: Callable[[str], None],
) -> list[TheoremResult]:
    theorem = THEOREMS[proved.id]
    deadline = Deadline(seconds)
    if theorem.id in PROGRESS_PROPERTIES:
        return [
            _checked(
                replace(proved, id=each.id, claim=each.claim, seconds=0),
                list(map(each.problem, instances)),
                Budget(deadline.share(each.share_of_time), progress),
            )
            for each in PROGRESS_PROPERTIES[theorem.id]
        ]
    if all(_is_inherited(theorem, instance.game.model) for instance in instances):
        return [proved]
    problems = [_Violation(theorem, instance).problem() for instance in instances]
    result = _checked(proved, problems, Budget(deadline, progress))
    if theorem is a_refusal_tells_nothing and result.counterexample:
        name = quote(_rule_that_refuses(result.counterexample))
        note = f"the house rule {name} depends on what the actor cannot see"
        result = replace(result, note=f"{note}: it cannot be played at a real table")
    return [result]


def _checked(
    proved: TheoremResult, problems: list[Problem[Exhibit]], budget: Budget
) -> TheoremResult:
    """The result stays ``proved`` only if none of the problems has a game."""
    began = perf_counter()
    outcome = check(problems, budget)
    result = replace(proved, seconds=proved.seconds + perf_counter() - began, by_construction=False)
    if outcome.found:
        return replace(result, status="refuted", counterexample=outcome.found.witness, note="")
    if outcome.is_unreachable:
        return result
    notes = ["no proof and no counterexample in time", ruled_out(outcome), *outcome.failures]
    return replace(result, status="unknown", note="; ".join(notes))


def _may_have_a_deal(instance: Instance) -> bool:
    deadline = Deadline(_SECONDS_FOR_A_DEAL)
    any_game = formula_problem(instance, TRUE, frozenset(), deadline)
    return not check([any_game], Budget(deadline)).is_unreachable


def _scope(instances: list[Instance]) -> str:
    return f"{', '.join(map(str, sorted(instance.seats for instance in instances)))} seats"


def _rule_that_refuses(exhibit: Exhibit) -> str:
    assert exhibit.refused
    refusal = replayed(exhibit.game).refusal(exhibit.refused)
    return refusal.name if isinstance(refusal, HouseRuleBroken) else ""


def _is_inherited(theorem: Theorem, model: Model) -> bool:
    """Whether it follows from the theorem without house rules, whatever actions they refuse."""
    scene = Prover(model).scene
    refusing_anything = _with_house_rules(scene, lambda state, action: z3.FreshBool())
    premise, conclusion = theorem.formula(refusing_anything)
    return not Solver(implies(*theorem.formula(scene)), premise, not_(conclusion)).is_possible()


def _with_house_rules(scene: Scene, ruling: Ruling) -> Scene:
    """The scene in a model with one more rule, HOUSE-1, which an action breaks if so ruled."""
    # One ruling for each state and action. The action is kept, so that its id is not used again.
    rulings: dict[tuple[int, int], tuple[Bool, ModelAction]] = {}

    class HouseModel(Model):
        def breaks(self, state: ModelState, action: ModelAction) -> dict[str, Bool]:
            broken = super().breaks(state, action)
            key = id(state), id(action)
            if key not in rulings:
                rulings[key] = ruling(state, action), action
            keeps_house_rules, _ = rulings[key]
            return broken | {"HOUSE-1": not_(any_of([*broken.values(), keeps_house_rules]))}

    model = HouseModel(scene.model.table, scene.model.options)
    return Scene(*(Step(model, step.before, step.action) for step in (scene.step, scene.twin)))


class _Violation:
    """A theorem's negation as a goal. Its action, seat, card and viewer are the goal's inputs."""

    def __init__(self, theorem: Theorem, instance: Instance) -> None:
        self._theorem = theorem
        self._instance = instance
        game = instance.game
        twins = 1 if theorem.about.has_twin else 0
        self._composition = SelfComposition(game, instance.house, TRUE, twins)
        self._real = game.real
        self._twin = game.twin(0) if twins else game.real
        self._scene = _with_house_rules(Scene(self._real.step, self._twin.step), self._ruling)
        self._viewer = Variable(term(self._scene.viewer), (OUTSIDE, *range(game.seats)))

    def problem(self) -> Problem[Exhibit]:
        system = self._system()
        problem = Problem(self._instance, lambda: system, self._exhibit)
        if not self._theorem.about.has_twin:
            return problem
        return replace(problem, conjecture=lambda: Conjecture(self._composition, system))

    def _system(self) -> System:
        game, scene, builder = self._instance.game, self._scene, self._composition.builder
        seat = Variable(term(scene.seat), tuple(range(game.seats)))
        card = Variable(term(scene.card), tuple(game.table.cards))
        builder.inputs += [self._viewer, seat, card]
        has_looked_the_same = self._has_looked_the_same()
        action = scene.action
        has_its_cards = all_of(
            ite(action.shows, ne(action.card, NOTHING), ne(named, NOTHING))
            for named in action.cards
        )
        premise, conclusion = self._theorem.formula(scene)
        is_broken = and_(
            has_looked_the_same, game.is_canonical, has_its_cards, premise, not_(conclusion)
        )
        return builder.system(goal=is_broken)

    def _has_looked_the_same(self) -> Bool:
        if not self._theorem.about.has_twin:
            return True
        cases = []
        for viewer in self._viewer.values:
            seats = () if viewer == OUTSIDE else (viewer,)
            is_linked = self._composition.linked(seats, self._real, self._twin).now
            cases.append(and_(eq(self._scene.viewer, viewer), is_linked))
        return any_of(cases)

    def _ruling(self, state: ModelState, action: ModelAction) -> Bool:
        world = self._real if state.deal is self._real.deal else self._twin
        monitor, house = self._composition.monitor(world), self._instance.house
        monitor.signal(house)  # first, so that the monitor's bits follow the world's own step
        return monitor.trying(Step(world.step.model, state, action)).signal(house).after

    def _exhibit(self, trace: Trace) -> Exhibit:
        """The run and its last action, played on the engine."""
        about = self._theorem.about
        viewer = None if trace.last[self._viewer] == OUTSIDE else trace.last[self._viewer]
        game = self._instance.replay(trace, self._real)
        twin = self._instance.replay(trace, self._twin)
        action = self._instance.game.decode_action(trace.last)
        later = game.attempt(action) if about.has_action else game
        if later and self._theorem is a_refusal_tells_nothing:  # show the game that refuses it
            game, twin = twin, game
            later = game.attempt(action)
        if later and about.has_twin and isinstance(action, Accuse):
            # A theorem names the twin's guess. The engine tells whether another would have done.
            for cards in game.game.rules.deck.combinations:
                guessed = twin.attempt(Accuse(action.player, cards))
                if guessed and guessed.game.view(viewer) == later.game.view(viewer):
                    raise Undecided("it tries only some guesses, and the house rules refuse those")
        exhibit = Exhibit(later.record()) if later else Exhibit(game.record(), refused=action)
        return replace(exhibit, twin=twin.record(), viewer=viewer) if about.has_twin else exhibit
