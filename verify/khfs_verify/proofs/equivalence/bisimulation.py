"""A bisimulation proof that the engine equals the model, for games of any length.

In go the source of the engine's ``engine.py`` and ``sight.py``, and a model at a table of known
size. Out comes a proof, or an input on which the two differ. The relation between their states is
in ``correspondence``, and there are two things to show:

1. The initial states correspond.
2. From corresponding states, both refuse an action by the same first rule, or both take it. Then
   the next states correspond, and every viewer sees the same events. The seat to act and the hand
   that a viewer sees are the same too.

Both systems are deterministic, so by induction they agree on every game. For 2, the engine is
executed symbolically, once for each form of action. That gives a condition and a result for each
path. The obligation is that every input meets the condition of some path whose result is the
model's. So a path that the executor misses, or one that crashes, fails the proof.

The proof assumes the model's invariants, which ``prover`` proves for it. It trusts that the proxies
of ``symbolic_execution`` behave as real values do. That is tested: one input of each path is run
through the engine as real values, and must give that path's result. Lists of cards are covered up
to one card too many, and no further.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial
from inspect import getsource, isfunction
from time import perf_counter
from types import SimpleNamespace
from typing import Any, TypeAlias

from khfs_ref import Action, Deck, Event, Refused, Rules
from khfs_ref.core import engine, sight
from khfs_verify.model.play import ACCUSE, ASK, NOTHING, SHOW, ModelAction
from khfs_verify.model.runs import Step
from khfs_verify.proofs.equivalence.correspondence import (
    SameEvents,
    SameState,
    first_broken,
    same_hand,
    same_seat,
)
from khfs_verify.proofs.equivalence.deals import prove_same_deals
from khfs_verify.proofs.equivalence.inputs import Inputs, Unknowns, is_instance_of
from khfs_verify.proofs.equivalence.symbolic_execution import Executor, Unsupported, length, outcome
from khfs_verify.proofs.equivalence.whitelist import check_source
from khfs_verify.proofs.prover import Prover
from khfs_verify.proofs.run import ProofStatus, TheoremResult
from khfs_verify.proofs.scopes import Scope, tables_for
from khfs_verify.runtime.errors import Undecided
from khfs_verify.runtime.workers import Workers
from khfs_verify.solvers.obligations import Obligation
from khfs_verify.solvers.smt import Example
from khfs_verify.solvers.terms import Bool, and_, any_of, not_, unknown_number
from khfs_verify.theorems import INVARIANTS

EQUIVALENCE = "engine-equals-model"
CLAIM = (
    "On every action, legal or not, the engine's code gives the model's verdict and first broken "
    "rule, its next state, and its observations for every seat and a spectator."
)

Code: TypeAlias = SimpleNamespace  # the engine's functions, by name
Call: TypeAlias = Callable[[Code, Inputs, Action], object]
StepResult: TypeAlias = str | tuple[engine.State, tuple[Event, ...]]  # a str is a broken rule


class Disagreement(Exception):
    """The engine and the model differ, or the engine cannot be executed symbolically."""


def start_equivalence(
    workers: Workers, rules: Rules | None = None, players: int | None = None, export: bool = False
) -> Callable[[], list[TheoremResult]]:
    """Start this proof and that of ``deals`` for each table.

    Returns the function that waits for their results.
    """
    tables = sorted(tables_for(rules, players), reverse=True)  # the slowest first
    jobs = [
        workers.start(f"engine equals model, {seats} seats", _prove, Scope(rules, seats), export)
        for seats in tables
    ]
    deal_jobs = [
        workers.start(f"deals, {seats} seats", prove_same_deals, rules, seats, export)
        for seats in tables
    ]
    return lambda: [job() for job in reversed(jobs + deal_jobs)]


def _prove(scope: Scope, export: bool) -> TheoremResult:
    began = perf_counter()
    proof = Bisimulation(Prover(scope.model()), scope.deck, engine_sources())
    status: ProofStatus
    try:
        proof.prove()
        status, note = "proved", f"{proof.paths} paths"
    except Disagreement as difference:
        status, note = "refuted", str(difference)
    except Undecided as error:
        status, note = "unknown", str(error)
    seconds = perf_counter() - began
    exported = proof.obligations if export else []
    scripts = {f"{scope.name}/{each.name}.smt2": each.smtlib for each in exported}
    where = f"{scope.players} seats"
    result = TheoremResult(EQUIVALENCE, CLAIM, status, where, seconds, note, scripts=scripts)
    return replace(result, checked=("invariant",)) if status == "proved" else result


def engine_sources() -> tuple[str, ...]:
    return getsource(engine), getsource(sight)


class Bisimulation:
    """The proof for the prover's model. ``obligations`` and ``paths`` are those proved so far."""

    def __init__(self, prover: Prover, deck: Deck, sources: tuple[str, ...]) -> None:
        self.prover = prover
        self.deck = deck
        self.sources = sources
        self.obligations: list[Obligation] = []
        self.paths = 0

    def prove(self) -> None:
        """Raises :class:`Disagreement` with an input on which the two differ."""
        try:
            for source in self.sources:
                check_source(source)
            self._prove_start()
            for begun in (True, False):
                _InductiveStep(self, begun).prove()
        except Unsupported as error:
            raise Disagreement(f"cannot execute the engine symbolically: {error}") from None
        for lemma in self.prover.lemmas(INVARIANTS):
            self.obligations += self.prover.obligations(lemma)

    def _prove_start(self) -> None:
        model = self.prover.model
        start = SameState(model, model.start(self.prover.scene.state.deal))
        same_start = Obligation("engine.start", (not_(start.holds(_load(self.sources).State())),))
        if not same_start.holds():
            raise Disagreement("the first states differ")
        self.obligations.append(same_start)


class _InductiveStep:
    """Part 2, for the states after the first question (``begun``) or for those before it.

    They are two cases because the engine's ``question`` is an empty tuple at first, and the length
    of a tuple cannot be symbolic.
    """

    def __init__(self, proof: Bisimulation, begun: bool) -> None:
        self._proof = proof
        self._model = model = proof.prover.model
        self._state = state = proof.prover.scene.state
        self._unknowns = Unknowns(model, state, begun)
        self._executor = Executor()
        self._inputs = self._unknowns.symbolic(self._executor.branch)
        self._assumed = and_(
            proof.prover.invariants_of(state),
            model.is_viewer(self._unknowns.viewer),
            SameState(model, state).holds(self._inputs.state),
        )
        self._executor.solver.add(self._assumed)
        self._symbolic_code = _load(proof.sources, self._executor)
        self._real_code = _load(proof.sources)

    def prove(self) -> None:
        for name, action in _forms_of_action(self._proof.deck):
            self._compare(name, action, _step_and_observe, self._is_the_models_step(action))

        model = self._model
        acts = [model.to_act(self._state, seat) for seat in range(model.table.seats)]
        held = partial(model.sees_held, self._state, self._unknowns.viewer)
        unused = ModelAction(SHOW, 0)
        self._compare("to-act", unused, _seat_to_act, lambda seat: same_seat(seat, acts))
        self._compare("hand", unused, _hand_seen, lambda hand: same_hand(hand, held))

    def _is_the_models_step(self, action: ModelAction) -> Callable[[StepResult], Bool]:
        """The condition under which a result of the engine is what the model does."""
        step = Step(self._model, self._state, action)
        is_first_broken = first_broken(self._model.breaks(self._state, action))
        all_kept = is_first_broken[None]

        @cache
        def expected() -> tuple[SameState, SameEvents]:
            seen = step.seen_by(self._unknowns.viewer)
            return SameState(self._model, step.after), SameEvents(self._model, seen)

        def agrees(result: StepResult) -> Bool:
            if isinstance(result, str):
                return is_first_broken.get(result, False)
            if all_kept is False or len(action.cards) not in (0, len(self._proof.deck.kinds)):
                return False  # the model refuses it, and has no next state
            after, events = result
            same_state, same_events = expected()
            return and_(all_kept, same_state.holds(after), same_events.holds(events))

        return agrees

    def _compare(
        self, name: str, action: ModelAction, call: Call, agrees: Callable[[Any], Bool]
    ) -> None:
        """Prove that on every input, the result of ``call`` ``agrees`` with the model."""
        name += ".later" if self._unknowns.begun else ".first"
        proxy = self._inputs.action_for(action)
        paths = list(self._executor.paths(lambda: call(self._symbolic_code, self._inputs, proxy)))
        if not paths:
            raise Disagreement(f"{name}: there is no such input, so nothing would be proved")

        returning = [path for path in paths if not isinstance(path.result, Exception)]
        differs = not_(any_of(and_(path.condition, agrees(path.result)) for path in returning))
        solver = self._executor.solver
        solver.z3.push()
        solver.add(differs)
        example = solver.example()
        solver.z3.pop()
        if example:
            result, inputs = self._run_for_real(call, action, example)
            raise Disagreement(f"{name}: {_told(inputs, action, result)}; the model does not")

        for path in paths:
            result, inputs = self._run_for_real(call, action, path.example)
            if not is_instance_of(result, path.result, self._proof.deck, path.example):
                raise Disagreement(f"{name}: {_told(inputs, action, result)}; its path does not")
        self._proof.paths += len(paths)
        self._proof.obligations.append(Obligation(f"engine.{name}", (self._assumed, differs)))

    def _run_for_real(
        self, call: Call, action: ModelAction, example: Example
    ) -> tuple[object, Inputs]:
        inputs = self._unknowns.real(self._proof.deck, action, example)
        return outcome(lambda: call(self._real_code, inputs, inputs.action_for(action))), inputs


def _told(inputs: Inputs, action: ModelAction, result: object) -> str:
    given = f"with {inputs.deal}, {inputs.state} and viewer {inputs.viewer}"
    return f"{given}, the engine answers {inputs.action_for(action)} with {result!r}"


def _forms_of_action(deck: Deck) -> Iterator[tuple[str, ModelAction]]:
    """A show, and questions and guesses of every length up to one card too many."""
    player, card, to = map(unknown_number, ("player", "shown", "to"))
    yield "show", ModelAction(SHOW, player, card=card)
    for size in range(len(deck.kinds) + 2):
        cards = tuple(unknown_number(f"named_{i}") for i in range(size))
        yield f"ask-{size}-cards", ModelAction(ASK, player, cards, to=NOTHING)
        yield f"ask-a-seat-{size}-cards", ModelAction(ASK, player, cards, to=to)
        yield f"accuse-{size}-cards", ModelAction(ACCUSE, player, cards)


def _load(sources: tuple[str, ...], executor: Executor | None = None) -> Code:
    """A fresh copy of the engine's functions.

    For an ``executor``, ``len`` is replaced, and each function that returns a ``bool`` or an
    ``int`` is summarised.
    """
    functions: dict[str, object] = {}
    for source in sources:
        names: dict[str, object] = {"len": length} if executor else {}
        exec(source, names)
        for name, value in names.items():
            if executor and isfunction(value):
                returns = value.__annotations__.get("return")
                if returns in (bool, int):
                    names[name] = executor.summarised(value, returns)
        functions |= names
    return SimpleNamespace(**functions)


def _step_and_observe(code: Code, inputs: Inputs, action: Action) -> StepResult:
    try:
        after, events = code.step(inputs.deal, inputs.state, action)
    except Refused as refusal:
        return refusal.rule
    rules = inputs.deal.rules
    return after, tuple(code.event_seen(rules, after.asker, e, inputs.viewer) for e in events)


def _seat_to_act(code: Code, inputs: Inputs, _: Action) -> object:
    return code.to_act(inputs.deal, inputs.state)


def _hand_seen(code: Code, inputs: Inputs, _: Action) -> object:
    return code.hand_seen(inputs.deal, inputs.viewer)
