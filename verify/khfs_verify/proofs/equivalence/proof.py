"""Engine equals model: from corresponding states, every action has the same verdict, the same
next state and the same observations. By induction, so do whole games of any length.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

import z3

import khfs_ref.core.engine
import khfs_ref.core.sight
from khfs_ref import Accusation, Ask, Deck, Pass, Refused, Show
from khfs_verify.model import play
from khfs_verify.model.logic import Bool, all_of, and_, any_of, eq, iff, lt, not_, same
from khfs_verify.model.runs import Step
from khfs_verify.model.sight import Model, Observation
from khfs_verify.proofs.equivalence.inputs import (
    Correspondence,
    Inputs,
    Unknowns,
    names_seat,
    realised,
)
from khfs_verify.proofs.equivalence.symbols import CardSet, Untraceable, card_term, number_term
from khfs_verify.proofs.equivalence.tracing import paths
from khfs_verify.proofs.equivalence.whitelist import check_source
from khfs_verify.proofs.induction import Induction
from khfs_verify.proofs.obligation import Obligation
from khfs_verify.solving import Solver


class Disagreement(Exception):
    """The engine and the model differ, or the engine cannot be traced."""


@dataclass(frozen=True)
class Engine:
    """The two traced modules. Both are checked against the whitelist."""

    play: Any = khfs_ref.core.engine
    sight: Any = khfs_ref.core.sight

    @classmethod
    def from_source(cls, play: str, sight: str) -> "Engine":
        modules = []
        for source in (play, sight):
            check_source(source)
            modules.append(ModuleType("traced"))
            exec(source, vars(modules[-1]))
        return cls(*modules)


def engine_sources() -> tuple[str, str]:
    play, sight = (
        Path(module.__file__ or "").read_text(encoding="utf-8")
        for module in (khfs_ref.core.engine, khfs_ref.core.sight)
    )
    return play, sight


class Equivalence:
    """The proof for one table. ``obligations`` and ``paths`` count what has been proved so far."""

    def __init__(self, model: Model, deck: Deck, engine: Engine | None = None) -> None:
        self._model, self._deck, self._engine = model, deck, engine
        self._induction = Induction(model)
        self.obligations: list[Obligation] = []
        self.paths = 0

    def prove(self) -> None:
        """Raises :class:`Disagreement` with an input on which the two differ."""
        try:
            if self._engine is None:
                for source in engine_sources():
                    check_source(source)
            engine = self._engine or Engine()
            start = self._model.start(self._induction.scene.state.deal)
            if Correspondence(self._model, start).holds(engine.play.State()) is not True:
                raise Disagreement("the first states differ")
            for begun in (True, False):
                for name, action in self._forms_of_action():
                    self._prove_step(
                        engine, f"{name}.{'later' if begun else 'first'}", action, begun
                    )
                self._prove_status(engine, begun)
        except Untraceable as error:
            raise Disagreement(f"cannot trace the engine: {error}") from None

    def _forms_of_action(self) -> Iterator[tuple[str, play.ModelAction]]:
        """A show, and questions and guesses of every length up to one card too many."""
        player, card = z3.Ints("player shown")
        yield "show", play.ModelAction(play.SHOW, player, card=card)
        for name, kind in (("ask", play.ASK), ("accuse", play.ACCUSE)):
            for length in range(len(self._deck.kinds) + 2):
                cards = tuple(z3.Int(f"named_{i}") for i in range(length))
                yield f"{name}-{length}-cards", play.ModelAction(kind, player, cards)

    def _prove_step(self, engine: Engine, name: str, action: play.ModelAction, begun: bool) -> None:
        model, unknowns = self._model, self._unknowns(action, begun)
        step = Step(model, unknowns.state, action)
        broken = model.breaks(unknowns.state, action)
        first_broken = {
            rule: and_(broken[rule], *map(not_, list(broken.values())[:position]))
            for position, rule in enumerate(broken)
        }

        def run(inputs: Inputs) -> Any:
            deal, state = engine.play.Deal(*inputs.deal), engine.play.State(*inputs.state)
            try:
                after, events = engine.play.step(deal, state, inputs.action)
            except Refused as refusal:
                return refusal.rule
            see = engine.sight.event_seen
            return after, tuple(see(deal.rules, after.asker, e, inputs.viewer) for e in events)

        @cache
        def expected() -> tuple[Correspondence, Observation]:
            seen = step.seen_by(unknowns.viewer)
            return Correspondence(model, step.after), replace(seen, passes=cache(seen.passes))

        def agrees(result: Any) -> Bool:
            if isinstance(result, str):
                return first_broken.get(result, False)
            if step.legal is False or len(action.cards) not in (0, len(self._deck.kinds)):
                return False
            after, seen = expected()
            return and_(step.legal, after.holds(result[0]), self._same_events(result[1], seen))

        self._prove(name, unknowns, run, agrees)

    def _prove_status(self, engine: Engine, begun: bool) -> None:
        model, unknowns = self._model, self._unknowns(play.ModelAction(play.SHOW, 0), begun)
        state, card = unknowns.state, z3.Int("held")
        acts = [model.to_act(state, seat) for seat in range(model.table.seats)]

        def to_act(inputs: Inputs) -> Any:
            deal = engine.play.Deal(*inputs.deal)
            return engine.play.to_act(deal, engine.play.State(*inputs.state))

        def same_hand(hand: Any) -> Bool:
            has = hand.has(card) if isinstance(hand, CardSet) else None
            if has is None and hand != frozenset():
                raise Untraceable("a hand is not one of the deal's")
            return iff(False if has is None else has, model.sees_held(state, unknowns.viewer, card))

        def hand(inputs: Inputs) -> Any:
            return engine.sight.hand_seen(engine.play.Deal(*inputs.deal), inputs.viewer)

        def is_to_act(seat: object) -> Bool:
            return names_seat(seat, acts)

        when = "later" if begun else "first"
        self._prove(f"to-act.{when}", unknowns, to_act, is_to_act)
        self._prove(f"hand.{when}", unknowns, hand, same_hand)

    def _unknowns(self, action: play.ModelAction, begun: bool) -> Unknowns:
        return Unknowns(self._model, self._induction.scene.state, action, begun)

    def _prove(
        self,
        name: str,
        unknowns: Unknowns,
        run: Callable[[Inputs], Any],
        agrees: Callable[[Any], Bool],
    ) -> None:
        state = unknowns.state
        assumed = and_(
            self._induction.reachable(state),
            self._model.is_viewer(unknowns.viewer),
            Correspondence(self._model, state).holds(unknowns.symbolic(bool).state),
        )
        traced = list(paths(lambda branch: _outcome(run, unknowns.symbolic(branch)), assumed))
        differs = any_of(
            and_(path.condition, isinstance(path.result, Exception) or not_(agrees(path.result)))
            for path in traced
        )
        agreement = Obligation(f"engine.{name}", (assumed, differs))
        if value := Solver(*agreement.formulas).example():
            inputs = unknowns.real(self._deck, value)
            raise Disagreement(_describe(name, inputs, _outcome(run, inputs)))
        uncovered = not_(any_of(path.condition for path in traced))
        coverage = Obligation(f"engine.{name}.paths-cover-all", (assumed, uncovered))
        if not traced or not coverage.holds():
            raise Disagreement(f"{name}: the paths do not cover every input")
        for path in traced:
            inputs = unknowns.real(self._deck, path.example)
            expected = realised(path.result, self._deck, path.example)
            if not _same_result(_outcome(run, inputs), expected):
                raise Disagreement(f"{name}: the traced and the real run differ on {inputs}")
        self.paths += len(traced)
        self.obligations += [agreement, coverage]

    def _same_events(self, events: Sequence[Any], seen: Observation) -> Bool:
        def same_cards(cards: Any, observed: tuple[Any, ...]) -> Bool:
            if cards is None:
                return all_of(eq(card, play.NOTHING) for card in observed)
            return same(list(map(card_term, cards)), observed)

        match events:
            case (Ask(player, cards), *passes) if all(isinstance(e, Pass) for e in passes):
                kind, seats = play.ASK, [number_term(event.player) for event in passes]
                rest = and_(same_cards(cards, seen.cards), self._same_passes(seats, seen))
            case (Show(player, card),):
                kind, rest = play.SHOW, same_cards(None if card is None else [card], (seen.card,))
            case (Accusation(player, cards, bool(correct), centre),):
                kind = play.ACCUSE
                named = and_(same_cards(cards, seen.cards), same_cards(centre, seen.solution))
                rest = and_(named, iff(correct, seen.correct))
            case _:
                return False
        return and_(eq(kind, seen.type), eq(number_term(player), seen.player), rest)

    def _same_passes(self, seats: list[Any], seen: Observation) -> Bool:
        table = self._model.table
        distances = [table.steps_left(seen.player, seat) for seat in seats]
        return and_(
            *map(table.is_seat, seats),
            *map(lt, distances, distances[1:]),
            table.every_seat(lambda i: iff(seen.passes(i), any_of(eq(i, seat) for seat in seats))),
        )


def _outcome(run: Callable[[Inputs], Any], inputs: Inputs) -> Any:
    try:
        return run(inputs)
    except (ArithmeticError, AttributeError, LookupError, StopIteration, TypeError) as crash:
        return crash


def _same_result(real: Any, traced: Any) -> bool:
    # A hand stays a formula, which the obligation covers; all else is compared value for value.
    return isinstance(traced, CardSet) or bool(real == traced)


def _describe(name: str, inputs: Inputs, result: Any) -> str:
    rules, solution, hands = inputs.deal
    fields = dict(zip(khfs_ref.core.engine.State._fields, inputs.state, strict=True))
    return (
        f"{name}: with {rules}, centre {solution}, hands including {list(map(sorted, hands))}, "
        f"state {fields} and viewer {inputs.viewer}, the engine answers {inputs.action} "
        f"with {result!r}; the model does not"
    )
