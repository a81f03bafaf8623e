"""Engine equals model, by induction: the first states correspond, and from corresponding states
every action has the same verdict, corresponding next states and the same observations.

The proof of equality as jobs, with the same kind of result as a theorem.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from inspect import getsource, isfunction
from time import perf_counter
from types import SimpleNamespace
from typing import Any

from khfs_ref import Deck, Refused, Rules
from khfs_ref.core import engine, sight
from khfs_verify.model.play import ACCUSE, ASK, NOTHING, SHOW, ModelAction
from khfs_verify.model.runs import Step
from khfs_verify.model.sight import Model
from khfs_verify.proofs.equivalence.correspondence import (
    SameEvents,
    SameState,
    names_seat,
    same_hand,
)
from khfs_verify.proofs.equivalence.inputs import Inputs, Unknowns, is_instance_of
from khfs_verify.proofs.equivalence.symbolic_execution import Tracer, Untraceable, length, outcome
from khfs_verify.proofs.equivalence.whitelist import check_source
from khfs_verify.proofs.prover import Prover
from khfs_verify.proofs.run import ProofStatus, TheoremResult
from khfs_verify.proofs.scopes import Scope, tables_for
from khfs_verify.runtime.errors import Undecided
from khfs_verify.runtime.workers import Workers
from khfs_verify.solvers.obligations import Obligation
from khfs_verify.solvers.terms import Bool, and_, any_of, not_, unknown_number
from khfs_verify.theorems import INVARIANTS

Call = Callable[[Any, Inputs, Any], Any]  # on the engine's functions, its inputs and an action


class Disagreement(Exception):
    """The engine and the model differ, or the engine cannot be traced."""


def engine_sources() -> tuple[str, ...]:
    return getsource(engine), getsource(sight)


def _loaded(sources: tuple[str, ...], tracer: Tracer | None = None) -> Any:
    """The functions of the sources: as they are, or set up for a tracer."""
    functions: dict[str, Any] = {}
    for source in sources:
        names: dict[str, Any] = {"len": length} if tracer else {}
        exec(source, names)
        for name, value in names.items():
            returns = isfunction(value) and value.__annotations__.get("return")
            if tracer and returns in (bool, int):
                names[name] = tracer.merged(value, returns)
        functions |= names
    return SimpleNamespace(**functions)


class Equivalence:
    """The proof for one table. ``obligations`` and ``paths`` count what has been proved so far."""

    def __init__(self, model: Model, deck: Deck, sources: tuple[str, ...] = ()) -> None:
        self._model, self._deck, self._sources = model, deck, sources or engine_sources()
        self._prover = Prover(model)
        self.obligations: list[Obligation] = []
        self.paths = 0

    def prove(self) -> None:
        """Raises :class:`Disagreement` with an input on which the two differ."""
        try:
            for source in self._sources:
                check_source(source)
            self._real = _loaded(self._sources)
            self._prove_start()
            for begun in (True, False):
                self._prove_steps(Unknowns(self._model, self._prover.scene.state, begun))
        except Untraceable as error:
            raise Disagreement(f"cannot trace the engine: {error}") from None
        for lemma in self._prover.lemmas(INVARIANTS):
            self.obligations += self._prover.obligations(lemma)

    def _prove_start(self) -> None:
        start = SameState(self._model, self._model.start(self._prover.scene.state.deal))
        same_start = Obligation("engine.start", (not_(start.holds(self._real.State())),))
        if not same_start.holds():
            raise Disagreement("the first states differ")
        self.obligations.append(same_start)

    def _prove_steps(self, unknowns: Unknowns) -> None:
        model, state, tracer = self._model, unknowns.state, Tracer()
        inputs = unknowns.symbolic(tracer.branch)
        assumed = and_(
            self._prover.reachable(state),
            model.is_viewer(unknowns.viewer),
            SameState(model, state).holds(inputs.state),
        )
        tracer.solver.add(assumed)
        compare = partial(
            self._compare, _Trace(unknowns, inputs, assumed, tracer, _loaded(self._sources, tracer))
        )
        for name, action in self._forms_of_action():
            compare(name, action, _stepped, self._agreement(Step(model, state, action), unknowns))

        acts = [model.to_act(state, seat) for seat in range(model.table.seats)]
        held, no_action = partial(model.sees_held, state, unknowns.viewer), ModelAction(SHOW, 0)
        compare("to-act", no_action, _seat_to_act, lambda seat: names_seat(seat, acts))
        compare("hand", no_action, _hand_seen, lambda hand: same_hand(hand, held))

    def _forms_of_action(self) -> Iterator[tuple[str, ModelAction]]:
        """A show, and questions and guesses of every length up to one card too many."""
        player, card, to = map(unknown_number, ("player", "shown", "to"))
        yield "show", ModelAction(SHOW, player, card=card)
        for size in range(len(self._deck.kinds) + 2):
            cards = tuple(unknown_number(f"named_{i}") for i in range(size))
            yield f"ask-{size}-cards", ModelAction(ASK, player, cards, to=NOTHING)
            yield f"ask-a-seat-{size}-cards", ModelAction(ASK, player, cards, to=to)
            yield f"accuse-{size}-cards", ModelAction(ACCUSE, player, cards)

    def _agreement(self, step: Step, unknowns: Unknowns) -> Callable[[Any], Bool]:
        """Whether a result of the engine, a broken rule or an outcome, is the model's."""
        first_broken, all_kept = {}, True
        for rule, is_broken in self._model.breaks(step.before, step.action).items():
            first_broken[rule], all_kept = (
                and_(all_kept, is_broken),
                and_(all_kept, not_(is_broken)),
            )

        @cache
        def expected() -> tuple[SameState, SameEvents]:
            seen = step.seen_by(unknowns.viewer)
            return SameState(self._model, step.after), SameEvents(self._model, seen)

        def agrees(result: Any) -> Bool:
            if isinstance(result, str):
                return first_broken.get(result, False)
            if all_kept is False or len(step.action.cards) not in (0, len(self._deck.kinds)):
                return False
            state, events = expected()
            return and_(all_kept, state.holds(result[0]), events.holds(result[1]))

        return agrees

    def _compare(
        self,
        trace: "_Trace",
        name: str,
        action: ModelAction,
        call: Call,
        agrees: Callable[[Any], Bool],
    ) -> None:
        name += ".later" if trace.unknowns.begun else ".first"
        solver, stand_in = trace.tracer.solver, trace.inputs.action_for(action)
        paths = list(trace.tracer.paths(lambda: call(trace.engine, trace.inputs, stand_in)))
        if not paths:
            raise Disagreement(f"{name}: there is no such input, so nothing would be proved")

        def run_for_real(example: Any) -> tuple[Any, str]:
            inputs = trace.unknowns.real(self._deck, action, example)
            real = inputs.action_for(action)
            result = outcome(lambda: call(self._real, inputs, real))
            given = f"with {inputs.deal}, {inputs.state} and viewer {inputs.viewer}"
            return result, f"{given}, the engine answers {real}"

        # One obligation says both that the paths cover every input, and that each agrees.
        agreeing = (
            and_(p.condition, not isinstance(p.result, Exception) and agrees(p.result))
            for p in paths
        )
        differs = not_(any_of(agreeing))
        solver.z3.push()
        solver.add(differs)
        example = solver.example()
        solver.z3.pop()
        if example:
            result, where = run_for_real(example)
            raise Disagreement(f"{name}: {where} with {result!r}; the model does not")
        for path in paths:
            result, where = run_for_real(path.example)
            if not is_instance_of(result, path.result, self._deck, path.example):
                raise Disagreement(f"{name}: {where} otherwise than when it is traced")
        self.paths += len(paths)
        self.obligations.append(Obligation(f"engine.{name}", (trace.assumed, differs)))


@dataclass(frozen=True)
class _Trace:
    unknowns: Unknowns
    inputs: Inputs
    assumed: Bool
    tracer: Tracer
    engine: Any


def _stepped(engine: Any, inputs: Inputs, action: Any) -> Any:
    try:
        after, events = engine.step(inputs.deal, inputs.state, action)
    except Refused as refusal:
        return refusal.rule
    rules, viewer = inputs.deal.rules, inputs.viewer
    return after, tuple(engine.event_seen(rules, after.asker, event, viewer) for event in events)


def _seat_to_act(engine: Any, inputs: Inputs, _: Any) -> Any:
    return engine.to_act(inputs.deal, inputs.state)


def _hand_seen(engine: Any, inputs: Inputs, _: Any) -> Any:
    return engine.hand_seen(inputs.deal, inputs.viewer)


CLAIM = (
    "On every action, legal or not, the engine's code gives the model's verdict and first broken "
    "rule, its next state, and its observations for every seat and a spectator."
)


def start_equivalence(
    workers: Workers, rules: Rules | None = None, players: int | None = None, export: bool = False
) -> Callable[[], list[TheoremResult]]:
    tables = sorted(tables_for(rules, players), reverse=True)  # the slowest first
    jobs = [
        workers.start(f"engine equals model, {seats} seats", _prove, Scope(rules, seats), export)
        for seats in tables
    ]
    return lambda: [job() for job in jobs][::-1]


def _prove(scope: Scope, export: bool) -> TheoremResult:
    began, proof = perf_counter(), Equivalence(scope.model(), scope.deck)
    status: ProofStatus = "proved"
    try:
        proof.prove()
        note = f"{proof.paths} paths"
    except Disagreement as difference:
        status, note = "refuted", str(difference)
    except Undecided as error:
        status, note = "unknown", str(error)
    seconds = perf_counter() - began
    scripts = {f"{scope.name}/{o.name}.smt2": o.smtlib for o in proof.obligations if export}
    where = f"{scope.players} seats"
    return TheoremResult(
        "engine-equals-model", CLAIM, status, where, seconds, note, scripts=scripts
    )
