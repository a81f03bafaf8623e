"""The engine's inputs as stand-ins, and as real values for one example."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import z3

from khfs_ref import Accusation, Accuse, Ask, Deck, Pass, Show
from khfs_ref.core.engine import Deal, State
from khfs_ref.core.rules import OPTIONS, setting
from khfs_verify.bridge import found_rules
from khfs_verify.model.play import ACCUSE, ASK, NOTHING, SHOW, ModelAction, ModelState
from khfs_verify.model.sight import Model
from khfs_verify.proofs.equivalence import symbolic_execution as symbols
from khfs_verify.proofs.equivalence.correspondence import PHASES
from khfs_verify.proofs.equivalence.symbolic_execution import Branch
from khfs_verify.solvers.smt import Example
from khfs_verify.solvers.terms import Int, eq


@dataclass(frozen=True)
class Inputs:
    """The arguments of the engine's functions, symbolic or real."""

    deal: Deal
    state: State
    viewer: Any
    action_for: Callable[[ModelAction], Any]


class Unknowns:
    """Every input of one shape: before the first question, or after it."""

    def __init__(self, model: Model, state: ModelState, begun: bool) -> None:
        self.model, self.state, self.begun = model, state, begun
        self.phase, self.shower, self.winner, self.viewer = z3.Ints("phase shower winner viewer")
        self.out = [state.out(seat) for seat in range(model.table.seats)]

    def symbolic(self, branch: Branch) -> Inputs:
        table, options = self.model.table, self.model.options
        kinds = (partial(table.of_kind, kind=kind) for kind in range(len(table.kinds)))
        kind_sets = tuple(symbols.CardSet(branch, kind) for kind in kinds)
        # A hand in the deck's order stays a set here. Real runs on each path check the order.
        fields: dict[str, object] = {
            "deck": symbols.Fields(branch, kind_sets=kind_sets, sorted=symbols.as_card_set)
        }
        for name, values in OPTIONS.items():
            chosen = {value: options[setting(name, value)] for value in values}
            is_switch = isinstance(values[0], bool)
            fields[name] = (
                symbols.Truth(branch, chosen[True]) if is_switch else symbols.Choice(branch, chosen)
            )
        return self._inputs(
            symbols.Fields(branch, **fields),
            symbols.Hands(branch, table.seats, self.state.deal.holds),
            symbols.Symbol(branch),  # the engine must not look at the cards that lie face up
            symbols.Choice(branch, {name: eq(self.phase, i) for i, name in enumerate(PHASES)}),
            symbols.SeatSet(branch, self.out),
            lambda cards: symbols.CardTuple(symbols.Card(branch, card) for card in cards),
            partial(symbols.Number, branch),
            partial(symbols.Truth, branch),
        )

    def real(self, deck: Deck, action: ModelAction, value: Example) -> Inputs:
        """Real values for one example. Hands hold only the cards that the inputs name."""
        deal, seats = self.state.deal, range(self.model.table.seats)
        named = set(map(value, (*self.state.question, *deal.solution, *action.cards, action.card)))
        hands = tuple(
            frozenset(_card_text(deck, card) for card in named if value(deal.holds(seat, card)))
            for seat in seats
        )
        return self._inputs(
            found_rules(deck, self.model.options, value),
            hands,
            (),
            PHASES[value(self.phase)],
            frozenset(seat for seat in seats if value(self.out[seat])),
            lambda cards: tuple(_card_text(deck, value(card)) for card in cards),
            value,
            value,
        )

    def _inputs(
        self,
        rules: Any,
        hands: Any,
        face_up: Any,
        phase: Any,
        out: Any,
        named: Any,
        number: Any,
        truth: Any,
    ) -> Inputs:
        def action_for(action: ModelAction) -> Any:
            player, cards = number(action.player), named(action.cards)
            return {
                ASK: Ask(player, cards, None if action.to is NOTHING else number(action.to)),
                SHOW: Show(player, named([action.card])[0]),
                ACCUSE: Accuse(player, cards),
            }[action.type]

        state = self.state
        return Inputs(
            Deal(rules, named(state.deal.solution), hands, face_up),
            State(
                phase=phase,
                asker=number(state.asker),
                question=named(state.question if self.begun else ()),
                shower=number(self.shower),
                out=out,
                winner=number(self.winner),
                showed=number(state.showed),
                accused=truth(state.accused),
            ),
            number(self.viewer),
            action_for,
        )


def _card_text(deck: Deck, number: Int) -> str:
    return deck.cards[number] if 0 <= number < len(deck.cards) else f"\0no card {number}"


def is_instance_of(real: Any, traced: Any, deck: Deck, value: Example) -> bool:
    """Whether a real result is the traced one, with the example's values for its stand-ins."""
    match traced:
        case symbols.Number() | symbols.Truth():
            return bool(real == value(traced.value))
        case symbols.Card():
            return bool(real == _card_text(deck, value(traced.number)))
        case symbols.Choice():
            return bool(value(traced.conditions.get(real, False)))
        case symbols.SeatSet():
            return bool(real == {seat for seat, has in enumerate(traced.members) if value(has)})
        case symbols.CardSet():  # which cards it has is part of the obligation
            return isinstance(real, frozenset) or real == deck.sorted(real)
        case Ask() | Pass() | Show() | Accusation() if type(real) is type(traced):
            real, traced = ([getattr(e, name) for name in e.__match_args__] for e in (real, traced))
        case tuple() if isinstance(real, tuple):
            pass
        case _:
            return bool(real == traced)
    pairs = zip(real, traced, strict=False)
    return len(real) == len(traced) and all(is_instance_of(*pair, deck, value) for pair in pairs)
