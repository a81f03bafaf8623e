"""Which of our theorems still hold under house rules.

In: the theorems' results without the house rules. Out: their results with them. House rules only
take games away, so every state that is reachable with them was reachable without. Each theorem that
was proved goes one of three ways:

- It is inherited if Z3 shows that it follows from the old theorem *whatever* actions are refused.
- If it promises that play can go on, the properties of ``deadlock`` are decided in its place.
- Otherwise ``check`` looks for a reachable state, and an action in it, that break it.

Each of these has a certificate. In the first and the last case, a theorem that still holds also
gets a witness that keeps the house rules, or a note that they leave its premise no way to arise.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from time import perf_counter
from typing import TypeAlias

import z3

from khfs_ref import Accuse, Refused, Rules
from khfs_ref.errors import quote
from khfs_ref.records.excerpts import actions_of
from khfs_verify.bridge import model_action, model_deal
from khfs_verify.claims.check import check
from khfs_verify.claims.cosimulation import cosimulate, sample_games
from khfs_verify.claims.deadlock import PROGRESS_PROPERTIES
from khfs_verify.claims.findings import (
    checks_of_a_proof,
    joined,
    scripts_of,
    second_opinion,
    why_uncertified,
    why_undecided,
)
from khfs_verify.claims.formula_problem import FormulaProblem, validate_house_rules
from khfs_verify.claims.instance import Instance, with_named_seats
from khfs_verify.claims.problem import DEFAULT_MEGABYTES, Budget, Conjecture, Problem
from khfs_verify.claims.self_composition import SelfComposition
from khfs_verify.claims.side_conditions import prove_side_conditions
from khfs_verify.claims.symmetry import unnamed
from khfs_verify.formulas.syntax import TRUE
from khfs_verify.games.position import HouseRuleBroken, replayed
from khfs_verify.mc.system import Trace, Variable
from khfs_verify.model.play import NOTHING, ModelAction, ModelState
from khfs_verify.model.runs import Step
from khfs_verify.model.sight import OUTSIDE, Model
from khfs_verify.proofs.bmc import Exhibit
from khfs_verify.proofs.prover import Prover
from khfs_verify.proofs.run import SAYS_NOTHING, TheoremResult, rechecked
from khfs_verify.proofs.scopes import tables_for
from khfs_verify.runtime.deadline import Deadline
from khfs_verify.runtime.errors import Undecided
from khfs_verify.runtime.solver_thread import on_solver_thread
from khfs_verify.runtime.workers import Workers
from khfs_verify.solvers.bdd import MEGABYTES_BESIDES
from khfs_verify.solvers.obligations import Obligation
from khfs_verify.solvers.smt import Solver
from khfs_verify.solvers.terms import Bool, all_of, and_, any_of, eq, implies, ite, ne, not_, term
from khfs_verify.theorems import THEOREMS
from khfs_verify.theorems.knowledge import the_notepad_is_complete
from khfs_verify.theorems.questions import the_holder_may_show_any_named_card
from khfs_verify.theorems.secrecy import a_refusal_tells_nothing
from khfs_verify.theorems.statement import Scene, Theorem
from khfs_verify.theorems.turns import accusations_are_made_on_ones_turn, any_question_may_be_asked

Ruling: TypeAlias = Callable[[ModelState, ModelAction], Bool]  # it keeps the house rules
# These promise that nothing more is forbidden, or is learnt from what is forbidden. So any ban of
# their kind refutes them, and that is no fault of the ban.
REFUTED_BY_ANY_BAN = frozenset(
    each.id
    for each in (
        any_question_may_be_asked,
        the_holder_may_show_any_named_card,
        accusations_are_made_on_ones_turn,
        the_notepad_is_complete,
    )
)
_SECONDS_FOR_A_DEAL = 10.0
_SHARE_FOR_A_WITNESS = 0.2
_MEMORY_FOR_A_SHORT_SEARCH = 1 / 3


def under_house_rules(
    results: Sequence[TheoremResult],
    instances: list[Instance],
    seconds: float,
    progress: Callable[[str], None] = lambda _: None,
    *,
    megabytes: float = DEFAULT_MEGABYTES,
    export: bool = False,
) -> Iterator[TheoremResult]:
    """``results`` are those without the house rules. Each theorem may take so many ``seconds``.

    With ``export``, a result gains the obligations of what is proved here.
    """
    for instance in instances:
        on_solver_thread(validate_house_rules)(instance)
    for result in results:
        progress(result.id)
        result = replace(result, fault_game=None, scope=_scope(instances))
        if result.id in THEOREMS and result.status == "proved":
            yield from _decide_again(
                result, instances, seconds, megabytes, export, progress=progress
            )
        else:
            yield replace(result, witness=None)


def rechecked_findings(
    workers: Workers, results: list[TheoremResult], seconds: float
) -> list[TheoremResult]:
    """As ``rechecked``, but cvc5 may leave the quantifiers of a progress property unchecked."""
    of_progress = {each.id for family in PROGRESS_PROPERTIES.values() for each in family}
    others = iter(rechecked(workers, [each for each in results if each.id not in of_progress]))

    def again(result: TheoremResult) -> TheoremResult:
        if result.status != "proved":
            return result
        opinion = second_opinion(result.scripts, seconds)
        if opinion.objects:
            return replace(result, status="unknown", note=opinion.note)
        if opinion.agrees:
            return replace(result, checked=(*result.checked, "cvc5"))
        return replace(result, **opinion.added_to(result.checked, result.note))

    return [again(each) if each.id in of_progress else next(others) for each in results]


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
    problems = [_Search(a_refusal_tells_nothing, each).violation() for each in instances]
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
    megabytes: float,
    export: bool,
    progress: Callable[[str], None],
) -> list[TheoremResult]:
    theorem = THEOREMS[proved.id]
    budget = Budget(Deadline(seconds), progress, megabytes=megabytes)
    plain_witness, proved = proved.witness, replace(proved, witness=None)

    def checked(
        result: TheoremResult, problems: list[Problem[Exhibit]], share: float = 1
    ) -> TheoremResult:
        return _checked(
            result, problems, budget._replace(deadline=Deadline(seconds)), share, export
        )

    if theorem.id in PROGRESS_PROPERTIES:
        return [
            checked(
                replace(proved, id=each.id, claim=each.claim, seconds=0, scripts={}),
                list(map(each.problem, instances)),
                each.share_of_time,
            )
            for each in PROGRESS_PROPERTIES[theorem.id]
        ]
    inheritance = {each.seats: _inheritance(theorem, each.game.model) for each in instances}
    if all(each.holds() for each in inheritance.values()):
        scripts = {
            f"{n}-seats/{each.name}.smt2": each.smtlib for n, each in inheritance.items() if export
        }
        result = replace(proved, scripts=proved.scripts | scripts)
        return [_with_witness(result, _if_it_keeps(instances, plain_witness), instances, budget)]

    result = checked(proved, [_Search(theorem, each).violation() for each in instances])
    if theorem is a_refusal_tells_nothing and result.counterexample:
        name = quote(_rule_that_refuses(result.counterexample))
        note = f"the house rule {name} depends on what the actor cannot see"
        result = replace(result, note=f"{note}: it cannot be played at a real table")
    if result.status != "proved":
        return [result]
    result = _with_witness(result, None, instances, budget)
    if theorem is the_notepad_is_complete:  # it is about a step, from a twin that is a legal game
        scope = "said only of the deals that keep the house rules"
        result = replace(result, note=joined(result.note, scope))
    return [result]


def _checked(
    proved: TheoremResult,
    problems: list[Problem[Exhibit]],
    budget: Budget,
    share: float,
    export: bool,
) -> TheoremResult:
    """The result stays ``proved`` only if none of the problems has a game."""
    began, seconds = perf_counter(), budget.deadline.seconds
    if share < 1:
        room = (budget.megabytes - MEGABYTES_BESIDES) * _MEMORY_FOR_A_SHORT_SEARCH
        budget = budget._replace(megabytes=MEGABYTES_BESIDES + round(room))
    outcome = check(problems, budget, share)
    result = replace(proved, seconds=proved.seconds + perf_counter() - began, by_construction=False)
    if outcome.found:
        game = outcome.found.witness
        return replace(result, status="refuted", counterexample=game, note="", checked=("replay",))
    if not outcome.is_unreachable:
        note = why_undecided(outcome, budget, seconds)
        return replace(result, status="unknown", note=note, checked=())

    for problem in problems:
        game_of = problem.instance.game
        cosimulate(game_of, problem.system(), sample_games(problem.instance.table), {})
    lemmas = {
        p.instance.seats: prove_side_conditions(p.instance.game) for p in problems if p.has_twins
    }
    scripts = scripts_of(outcome, lemmas, prefix=f"house.{proved.id}.") if export else {}
    return replace(
        result,
        note=why_uncertified(outcome, budget, seconds) or proved.note,
        scripts=scripts,
        checked=checks_of_a_proof(outcome, on_games=False),
    )


def _if_it_keeps(instances: list[Instance], witness: Exhibit | None) -> Exhibit | None:
    """A witness that was found without the house rules, if it keeps them, and now under them."""
    for instance in instances:
        if witness and witness.game.players == instance.seats:
            rules = instance.table.rules
            with suppress(Refused):
                game = replayed(replace(witness.game, rules=rules)).record()
                twin = witness.twin and replayed(replace(witness.twin, rules=rules)).record()
                return replace(witness, game=game, twin=twin)
    return None


def _with_witness(
    proved: TheoremResult, witness: Exhibit | None, instances: list[Instance], budget: Budget
) -> TheoremResult:
    """With a game in which the premise arises under the house rules, or a note that none does."""
    theorem = THEOREMS[proved.id]
    if theorem.without:  # it is about a game that no house rule is added to
        return proved
    is_vacuous = proved.vacuous
    if witness is None and not is_vacuous:
        witness, is_vacuous = _premise_search(theorem, instances, budget)
    note = ""
    if witness is None:
        note = SAYS_NOTHING if is_vacuous else "no game was found in which its premise arises"
    if "invariant" not in proved.checked:
        note = joined(proved.note, note)
    checked = tuple(each for each in proved.checked if each != "replay")
    return replace(
        proved,
        witness=witness,
        note=note,
        checked=("replay", *checked) if witness else checked,
        vacuous=is_vacuous,
    )


def _premise_search(
    theorem: Theorem, instances: list[Instance], budget: Budget
) -> tuple[Exhibit | None, bool]:
    """A game in which the premise arises, or whether there is surely none.

    Seeded games are tried first. And a game is a twin of itself, which mostly meets a premise and
    is far quicker to find than another.
    """
    if met := next(filter(None, (_in_seeded_games(theorem, each) for each in instances)), None):
        return met, False
    deadline = Deadline(budget.deadline.seconds * _SHARE_FOR_A_WITNESS)
    budget = budget._replace(deadline=deadline, any_game=True)
    for has_twin in dict.fromkeys((False, theorem.about.has_twin)):
        outcome = check([_Search(theorem, each, has_twin).premise() for each in instances], budget)
        if outcome.found:
            return outcome.found.witness, False
    return None, outcome.is_unreachable


def _in_seeded_games(theorem: Theorem, instance: Instance) -> Exhibit | None:
    """The start of a seeded game, at whose last action the premise arises."""
    model, deck = instance.game.model, instance.table.rules.deck
    solver = Solver()
    for end in sample_games(instance.table):
        position, game = end.start_of_game, end.game
        dealt = model_deal(deck, game.solution, game.hands, game.face_up, game.face_down)
        state = model.start(dealt)
        for action in actions_of(game.events):
            step = Step(model, state, model_action(deck, action))
            scene, later = Scene(step, step), position.after(action)
            premise, _ = theorem.formula(scene)
            if premise is not False and (example := solver.example(scene.in_range, premise)):
                record = (later if theorem.about.has_action else position).record()
                if not theorem.about.has_twin:
                    return Exhibit(record)
                viewer = example(scene.viewer)
                return Exhibit(record, record, None if viewer == OUTSIDE else viewer)
            state, position = step.after, later
    return None


def _may_have_a_deal(instance: Instance) -> bool:
    budget = Budget(Deadline(_SECONDS_FOR_A_DEAL), any_game=True)
    any_game = FormulaProblem(instance, TRUE, frozenset(), budget).problem()
    return not check([replace(any_game, conjectures=())], budget).is_unreachable


def _scope(instances: list[Instance]) -> str:
    return f"{', '.join(map(str, sorted(instance.seats for instance in instances)))} seats"


def _rule_that_refuses(exhibit: Exhibit) -> str:
    assert exhibit.refused
    refusal = replayed(exhibit.game).refusal(exhibit.refused)
    return refusal.name if isinstance(refusal, HouseRuleBroken) else ""


def _inheritance(theorem: Theorem, model: Model) -> Obligation:
    """That it follows from the theorem without house rules, whatever actions they refuse."""
    scene = Prover(model).scene
    refusing_anything = _with_house_rules(scene, lambda state, action: z3.FreshBool())
    premise, conclusion = theorem.formula(refusing_anything)
    formulas = implies(*theorem.formula(scene)), premise, not_(conclusion)
    return Obligation(f"house.{theorem.id}.inherited", formulas)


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

    model = HouseModel(scene.model.table, scene.model.options, scene.model.size_dealt)
    return Scene(*(Step(model, step.before, step.action) for step in (scene.step, scene.twin)))


class _Search:
    """A theorem's negation, or its premise, as a goal.

    Its action, seat, card and viewer are the goal's inputs. Without ``may_have_twin``, the real
    game stands in for any twin.
    """

    def __init__(self, theorem: Theorem, instance: Instance, may_have_twin: bool = True) -> None:
        self._theorem = theorem
        self._instance = instance
        self._has_twin = may_have_twin and theorem.about.has_twin
        game = instance.game
        twins = 1 if self._has_twin else 0
        self._composition = SelfComposition(game, instance.house, TRUE, twins)
        self._real = game.real
        self._twin = game.twin(0) if twins else game.real
        self._scene = _with_house_rules(Scene(self._real.step, self._twin.step), self._ruling)
        self._viewer = Variable(term(self._scene.viewer), (OUTSIDE, *range(game.seats)))

    def violation(self) -> Problem[Exhibit]:
        premise, conclusion = self._theorem.formula(self._scene)
        return self._problem(and_(premise, not_(conclusion)), self._counterexample)

    def premise(self) -> Problem[Exhibit]:
        premise, _ = self._theorem.formula(self._scene)
        return self._problem(premise, self._exhibit)

    def _problem(self, sought: Bool, exhibit: Callable[[Trace], Exhibit]) -> Problem[Exhibit]:
        instance, scene, builder = self._instance, self._scene, self._composition.builder
        game, action = instance.game, scene.action
        seat = Variable(term(scene.seat), tuple(range(game.seats)))
        card = Variable(term(scene.card), tuple(game.table.cards))
        builder.inputs += [self._viewer, seat, card]
        has_its_cards = all_of(
            ite(action.shows, ne(action.card, NOTHING), ne(named, NOTHING))
            for named in action.cards
        )
        goal = and_(self._has_looked_the_same(), game.is_canonical, has_its_cards, sought)
        system = builder.system(goal)
        interchangeable = unnamed(game.table, instance.named_cards)
        problem = Problem(instance, lambda: system, exhibit, [instance.house], interchangeable)
        if not self._has_twin:
            return problem
        prove_side_conditions(game)
        conjecture = Conjecture(self._composition, goal, goal_has_inputs=True)
        if self._theorem.id in REFUTED_BY_ANY_BAN:  # so a game is likelier than a proof
            return replace(problem, long_shots=[lambda: conjecture], has_twins=True)
        return replace(problem, conjectures=[lambda: conjecture], has_twins=True)

    def _has_looked_the_same(self) -> Bool:
        if not self._has_twin:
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

    def _exhibit(self, trace: Trace, *, is_in_the_twin: bool = False) -> Exhibit:
        """The run and its last action, played on the engine: in the real game, or else the twin."""
        about = self._theorem.about
        viewer = None if trace.last[self._viewer] == OUTSIDE else trace.last[self._viewer]
        game, twin = (self._instance.replay(trace, world) for world in (self._real, self._twin))
        if is_in_the_twin:
            game, twin = twin, game
        action = self._instance.game.decode_action(trace.last)
        later = game.attempt(action) if about.has_action else game
        exhibit = Exhibit(later.record()) if later else Exhibit(game.record(), refused=action)
        return replace(exhibit, twin=twin.record(), viewer=viewer) if about.has_twin else exhibit

    def _counterexample(self, trace: Trace) -> Exhibit:
        exhibit = self._exhibit(trace)
        if self._theorem is a_refusal_tells_nothing and not exhibit.refused:
            exhibit = self._exhibit(trace, is_in_the_twin=True)  # show the game that refuses it
        action = self._instance.game.decode_action(trace.last)
        if exhibit.twin and not exhibit.refused and isinstance(action, Accuse):
            # A theorem names the twin's guess. The engine tells whether another would have done.
            seen, twin = replayed(exhibit.game).game.view(exhibit.viewer), replayed(exhibit.twin)
            for cards in twin.game.rules.deck.combinations:
                guessed = twin.attempt(Accuse(action.player, cards))
                if guessed and guessed.game.view(exhibit.viewer) == seen:
                    raise Undecided("it tries only some guesses, and the house rules refuse those")
        return exhibit
