"""The engine's arguments, made from the model's unknowns: as proxies, or as real values.

Proxies are for symbolic execution. Real values come from one satisfying assignment. They test a
path against the engine as it really runs, and show an input on which it differs from the model.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import z3

from khfs_ref import Accusation, Accuse, Action, Ask, Deck, Pass, Show
from khfs_ref.core.engine import Deal, State
from khfs_ref.core.rules import OPTIONS, setting
from khfs_verify.bridge import found_rules
from khfs_verify.model.play import ASK, NOTHING, SHOW, ModelAction, ModelState
from khfs_verify.model.sight import Model
from khfs_verify.proofs.equivalence import symbolic_execution as proxies
from khfs_verify.proofs.equivalence.correspondence import PHASES
from khfs_verify.proofs.equivalence.symbolic_execution import Branch
from khfs_verify.solvers.smt import Example
from khfs_verify.solvers.terms import Bool, Int, concrete, eq


@dataclass(frozen=True)
class Inputs:
    """The arguments of the engine's functions. Proxies pass for the types that are declared."""

    deal: Deal
    state: State
    viewer: int
    action_for: Callable[[ModelAction], Action]


class Unknowns:
    """The variables of every input after the first question (``begun``), or before it.

    They are the model's own, and one more for each field that only the engine stores.
    """

    def __init__(self, model: Model, state: ModelState, begun: bool) -> None:
        self.model = model
        self.state = state
        self.begun = begun
        self.phase, self.shower, self.winner, self.viewer = z3.Ints("phase shower winner viewer")
        self.out = [state.out(seat) for seat in range(model.table.seats)]

    def symbolic(self, branch: Branch) -> Inputs:
        phases: dict[object, Bool] = {name: eq(self.phase, i) for i, name in enumerate(PHASES)}
        return self._inputs(
            rules=self._symbolic_rules(branch),
            hands=proxies.Hands(branch, self.model.table.seats, self.state.deal.holds),
            leftovers=proxies.Proxy(branch),  # the engine must not look at these cards
            phase=proxies.Choice(branch, phases),
            out=proxies.SeatSet(branch, self.out),
            cards=lambda cards: proxies.CardTuple(proxies.Card(branch, card) for card in cards),
            number=partial(proxies.Number, branch),
            truth=partial(proxies.Truth, branch),
        )

    def real(self, deck: Deck, action: ModelAction, example: Example) -> Inputs:
        """The inputs that ``example`` assigns. Hands hold only the cards that the inputs name."""
        deal = self.state.deal
        seats = range(self.model.table.seats)
        terms = (*self.state.question, *deal.solution, *action.cards, action.card)
        named = {example(card) for card in terms}
        hands = tuple(
            frozenset(_card_text(deck, card) for card in named if example(deal.holds(seat, card)))
            for seat in seats
        )
        return self._inputs(
            rules=found_rules(deck, self.model, example),
            hands=hands,
            leftovers=(),
            phase=PHASES[example(self.phase)],
            out=frozenset(seat for seat in seats if example(self.out[seat])),
            cards=lambda cards: tuple(_card_text(deck, example(card)) for card in cards),
            number=example,
            truth=example,
        )

    def _symbolic_rules(self, branch: Branch) -> proxies.Fields:
        table = self.model.table
        kinds = (partial(table.of_kind, kind=kind) for kind in range(len(table.kinds)))
        kind_sets = tuple(proxies.CardSet(branch, kind) for kind in kinds)
        # A sorted hand stays a set here. The real run of each path checks its order.
        fields: dict[str, object] = {
            "deck": proxies.Fields(branch, kind_sets=kind_sets, sorted=proxies.as_card_set)
        }
        for name, values in OPTIONS.items():
            is_chosen = {value: self.model.options[setting(name, value)] for value in values}
            if isinstance(values[0], bool):
                fields[name] = proxies.Truth(branch, is_chosen[True])
            else:
                fields[name] = proxies.Choice(branch, is_chosen)
        return proxies.Fields(branch, **fields)

    def _inputs(
        self,
        *,
        rules: Any,
        hands: Any,
        leftovers: Any,
        phase: Any,
        out: Any,
        cards: Callable[[Sequence[Int]], Any],
        number: Callable[[Int], Any],
        truth: Callable[[Bool], Any],
    ) -> Inputs:
        """``cards``, ``number`` and ``truth`` turn the model's terms into the engine's values."""

        def action_for(action: ModelAction) -> Action:
            kind = concrete(action.type)
            player = number(action.player)
            if kind == SHOW:
                return Show(player, cards([action.card])[0])
            if kind == ASK:
                to = None if action.to is NOTHING else number(action.to)
                return Ask(player, cards(action.cards), to)
            return Accuse(player, cards(action.cards))

        state = self.state
        return Inputs(
            Deal(rules, cards(state.deal.solution), hands, face_up=leftovers, face_down=leftovers),
            State(
                phase=phase,
                asker=number(state.asker),
                question=cards(state.question if self.begun else ()),
                shower=number(self.shower),
                out=out,
                winner=number(self.winner),
                showed=number(state.showed),
                accused=truth(state.accused),
            ),
            number(self.viewer),
            action_for,
        )


def is_instance_of(real: Any, symbolic: object, deck: Deck, example: Example) -> bool:
    """Whether a real result is the symbolic one, with the example's values for its proxies."""

    def each_matches(reals: Sequence[object], symbolics: Sequence[object]) -> bool:
        return len(reals) == len(symbolics) and all(
            is_instance_of(*pair, deck, example) for pair in zip(reals, symbolics, strict=True)
        )

    match symbolic:
        case proxies.Number() | proxies.Truth():
            return bool(real == example(symbolic.value))
        case proxies.Card():
            return bool(real == _card_text(deck, example(symbolic.number)))
        case proxies.Choice():
            return bool(example(symbolic.conditions.get(real, False)))
        case proxies.SeatSet():
            return bool(real == {seat for seat, has in enumerate(symbolic.members) if example(has)})
        case proxies.CardSet():  # which cards it has is part of the obligation
            return isinstance(real, frozenset) or bool(real == deck.sorted(real))
        case Ask() | Pass() | Show() | Accusation() if type(real) is type(symbolic):
            names = symbolic.__match_args__
            return each_matches(*([getattr(e, name) for name in names] for e in (real, symbolic)))
        case tuple() if isinstance(real, tuple):
            return each_matches(real, symbolic)
    return bool(real == symbolic)


def _card_text(deck: Deck, number: int) -> str:
    """A card's name. Different numbers give different texts, even if they are no cards."""
    return deck.cards[number] if 0 <= number < len(deck.cards) else f"\0no card {number}"
