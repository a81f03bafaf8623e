"""The engine's inputs as stand-ins, how they correspond to the model's state, and real values."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import z3

from khfs_ref import Accusation, Accuse, Ask, Deck, Pass, Rules, Show
from khfs_ref.core.rules import OPTIONS
from khfs_verify.bridge import found_rules
from khfs_verify.model import play
from khfs_verify.model.logic import Bool, and_, eq, iff, le, lt, not_, same
from khfs_verify.model.sight import Model
from khfs_verify.proofs.equivalence import symbols
from khfs_verify.proofs.equivalence.symbols import Branch, Untraceable, card_term, number_term
from khfs_verify.solving import Example

PHASES = ("ask", "show", "over")


@dataclass(frozen=True)
class Inputs:
    """The arguments of the engine's functions, symbolic or real."""

    deal: tuple[Any, ...]
    state: tuple[Any, ...]
    action: Any
    viewer: Any


class Unknowns:
    """One shape of input: before or after the first question, with an action of a given form."""

    def __init__(
        self, model: Model, state: play.ModelState, action: play.ModelAction, begun: bool
    ) -> None:
        self.model, self.state, self.action, self.begun = model, state, action, begun
        self.phase, self.shower, self.winner, self.viewer = z3.Ints("phase shower winner viewer")
        self.out = [state.out(seat) for seat in range(model.table.seats)]

    def symbolic(self, branch: Branch) -> Inputs:
        table, state, options = self.model.table, self.state, self.model.options
        card, number = partial(symbols.Card, branch), partial(symbols.Number, branch)
        kinds = [partial(table.of_kind, kind=kind) for kind in range(len(table.kinds))]
        fields: dict[str, object] = {
            "deck": symbols.Fields(
                branch, kind_sets=tuple(symbols.CardSet(branch, kind) for kind in kinds)
            )
        }
        for name, (standard, other) in OPTIONS.items():
            chosen = getattr(options, name)
            fields[name] = (
                symbols.Truth(branch, chosen)
                if other is True
                else symbols.Choice(branch, {standard: not_(chosen), other: chosen})
            )
        hands = symbols.Hands(branch, table.seats, state.deal.holds)
        phase = symbols.Choice(branch, {name: eq(self.phase, i) for i, name in enumerate(PHASES)})
        rules, out = symbols.Fields(branch, **fields), symbols.SeatSet(branch, self.out)
        return self._inputs(
            rules, hands, phase, out, lambda cards: symbols.Cards(map(card, cards)), number
        )

    def real(self, deck: Deck, value: Example) -> Inputs:
        """Real values for one example. Hands hold only the cards that the inputs name."""
        state, action = self.state, self.action
        named = {value(c) for c in (*state.question, *state.deal.solution, *action.cards)}
        named.add(value(action.card))
        rules: Rules = found_rules(deck, self.model.options, value)
        hands = tuple(
            frozenset(card_text(deck, c) for c in named if value(state.deal.holds(seat, c)))
            for seat in range(self.model.table.seats)
        )
        out = frozenset(seat for seat, is_out in enumerate(self.out) if value(is_out))
        phase = PHASES[value(self.phase)]
        return self._inputs(
            rules,
            hands,
            phase,
            out,
            lambda cards: tuple(card_text(deck, value(c)) for c in cards),
            value,
        )

    def _inputs(self, rules: Any, hands: Any, phase: Any, out: Any, named: Any, num: Any) -> Inputs:
        state, action = self.state, self.action
        question = named(state.question if self.begun else ())
        player, cards = num(action.player), named(action.cards)
        actions = {
            play.ASK: Ask(player, cards),
            play.SHOW: Show(player, named([action.card])[0]),
            play.ACCUSE: Accuse(player, cards),
        }
        return Inputs(
            (rules, named(state.deal.solution), hands),
            (phase, num(state.asker), question, num(self.shower), out, num(self.winner)),
            actions[action.type],
            num(self.viewer),
        )


class Correspondence:
    """When an engine's state says the same as one state of the model. The proof keeps this true."""

    def __init__(self, model: Model, state: play.ModelState) -> None:
        seats, over = range(model.table.seats), model.over(state)
        self._state = state
        self._phases = and_(not_(over), not_(state.unsettled)), state.unsettled, over
        self._owes = [model.owes(state, seat) for seat in seats]
        self._out = list(map(state.out, seats))
        self._won = list(map(state.won, seats))

    def holds(self, engine_state: tuple[Any, ...]) -> Bool:
        phase, asker, question, shower, out, winner = engine_state
        state = self._state
        said = phase.conditions if isinstance(phase, symbols.Choice) else {phase: True}
        if isinstance(out, symbols.SeatSet):
            members = out.members
        elif out == frozenset():
            members = [False] * len(self._out)
        else:
            raise Untraceable("the seats that are out are not a set made from the earlier one")
        asked = same(list(map(card_term, question)), state.question)
        return and_(
            *map(iff, (said.get(name, False) for name in PHASES), self._phases),
            eq(number_term(asker), state.asker),
            and_(state.begun, asked) if question else not_(state.begun),
            names_seat(shower, self._owes),
            names_seat(winner, self._won),
            *map(iff, members, self._out),
        )


def names_seat(number: object, is_it: Sequence[Bool]) -> Bool:
    """``number`` is the one seat that is it, or nobody if there is none."""
    value = number_term(number)
    return and_(
        le(play.NOTHING, value),
        lt(value, len(is_it)),
        *(iff(eq(value, seat), it) for seat, it in enumerate(is_it)),
    )


def card_text(deck: Deck, number: int) -> str:
    return deck.cards[number] if 0 <= number < len(deck.cards) else f"\0no card {number}"


def realised(result: Any, deck: Deck, value: Example) -> Any:
    """A traced result with the example's values in place of its stand-ins."""
    match result:
        case symbols.Number():
            return value(result.value)
        case symbols.Card():
            return card_text(deck, value(result.number))
        case symbols.Choice():
            return next(name for name, is_it in result.conditions.items() if value(is_it))
        case symbols.SeatSet():
            return frozenset(seat for seat, has in enumerate(result.members) if value(has))
        case tuple():
            return tuple(realised(item, deck, value) for item in result)
        case Ask() | Pass() | Show() | Accusation():
            fields = (getattr(result, name) for name in result.__match_args__)
            return type(result)(*(realised(field, deck, value) for field in fields))
    return result
