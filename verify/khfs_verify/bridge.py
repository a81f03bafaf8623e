"""Translation between the engine's data, which has names, and the model's, which has numbers.

A ``model_`` function goes from the engine to the model. A ``found_`` function goes back, from the
solver's satisfying assignment. :class:`ModelGame` does both, to evaluate the model on a real game.
There is no game logic here.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial
from typing import TYPE_CHECKING, Any, Protocol, overload

from khfs_ref import (
    Accusation,
    Accuse,
    Action,
    Ask,
    BadInput,
    Deck,
    Event,
    Pass,
    Record,
    Rules,
    Show,
    View,
    parse_cards,
)
from khfs_ref.core.engine import Phase
from khfs_ref.core.rules import OPTIONS, UNDEALT, setting
from khfs_ref.errors import quote
from khfs_verify.model import play
from khfs_verify.model.faults import with_faults
from khfs_verify.model.runs import Run, Step, evaluated, known_deal
from khfs_verify.model.sight import OUTSIDE, Model, Observation
from khfs_verify.model.table import Options, Property, Table
from khfs_verify.solvers.terms import (
    Bool,
    Int,
    and_,
    any_of,
    concrete,
    ite,
    le,
    not_,
    unknown_number,
    unknown_truth,
)

if TYPE_CHECKING:  # importing it starts Z3, which takes 20 MB in every process that plays games
    from khfs_verify.solvers.smt import Example

UNKNOWN_CARD = "joker"


class Valuation(Protocol):
    """From a term to its Python value: a solver's example or, with no unknowns, ``concrete``."""

    @overload
    def __call__(self, value: Bool, /) -> bool: ...
    @overload
    def __call__(self, value: Int, /) -> int: ...


def table_for(deck: Deck, players: int) -> Table:
    return Table(players, [len(kind) for kind in deck.kinds])


def options_for(rules: Rules) -> Options:
    return {
        setting(option, value): getattr(rules, option) == value
        for option, values in OPTIONS.items()
        for value in values
    }


def unknown_options() -> Options:
    """Options that stand for every combination at once.

    Each value but the standard one has a Boolean unknown. An option has the first value whose
    unknown is true, or else the standard one. So it always has exactly one value.
    """
    options = {}
    for option, (standard, *others) in OPTIONS.items():
        none_yet: Bool = True
        for value in others:
            switch = unknown_truth(f"option_{option}_{value}")
            options[setting(option, value)] = and_(none_yet, switch)
            none_yet = and_(none_yet, not_(switch))
        options[setting(option, standard)] = none_yet
    return options


def model_at(table: Table, rules: Rules | None) -> Model:
    """The model under these rules or, with none, under every combination of options.

    The hand size is then unknown too: none, or any number from 1 where OPTION-1 allows one.
    """
    if rules is not None:
        return Model(table, options_for(rules), rules.hand_size or play.NOTHING)
    options, size = unknown_options(), unknown_number("option_hand_size")
    is_allowed = any_of(options[setting("leftovers", value)] for value in UNDEALT)
    return Model(table, options, ite(and_(is_allowed, le(1, size)), size, play.NOTHING))


def model_for(rules: Rules, players: int) -> Model:
    return model_at(table_for(rules.deck, players), rules)


def card_number(deck: Deck, card: str | None) -> int:
    """A card's number. Every name that is no card gets the number just past the deck."""
    return deck.cards.index(card) if card in deck.cards else len(deck.cards)


def card_name(deck: Deck, number: int) -> str:
    return deck.cards[number] if 0 <= number < len(deck.cards) else UNKNOWN_CARD


def card_numbers(deck: Deck, cards: Sequence[str]) -> tuple[int, ...]:
    return tuple(card_number(deck, card) for card in cards)


def typed_card(deck: Deck, text: str) -> int:
    """The number of the one card that a person means. Raises :class:`BadInput`."""
    cards = parse_cards(text, deck)
    if len(cards) != 1:
        raise BadInput(f"name one card, not {quote(text)}")
    return card_number(deck, cards[0])


def deal_record(table: Record, places: Sequence[int]) -> Record:
    """A full record with no events, from the place of each card: a seat or, after the last seat,
    the centre or, after that, face down. The cards that lie face up at ``table`` stay there,
    whatever their places."""
    cards = zip(table.rules.deck.cards, places, strict=True)
    placed = [(card, at) for card, at in cards if card not in table.face_up]
    *hands, centre, face_down = (
        tuple(card for card, at in placed if at == place) for place in range(table.players + 2)
    )
    return Record(
        table.rules,
        table.players,
        centre,
        tuple(hands),
        names=table.names,
        face_up=table.face_up,
        face_down=face_down,
    )


def model_action(deck: Deck, action: Action) -> play.ModelAction:
    if isinstance(action, Show):
        return play.ModelAction(play.SHOW, action.player, card=card_number(deck, action.card))
    cards = card_numbers(deck, action.cards)
    if isinstance(action, Accuse):
        return play.ModelAction(play.ACCUSE, action.player, cards)
    to = play.NOTHING if action.to is None else action.to
    return play.ModelAction(play.ASK, action.player, cards, to=to)


def model_deal(
    deck: Deck,
    solution: Sequence[str],
    hands: Sequence[Sequence[str]],
    face_up: Sequence[str] = (),
    face_down: Sequence[str] = (),
) -> play.ModelDeal:
    held = [card_numbers(deck, hand) for hand in hands]
    return known_deal(
        sorted(card_numbers(deck, solution)),
        held,
        card_numbers(deck, face_up),
        card_numbers(deck, face_down),
    )


def found_action(deck: Deck, step: Step, value: "Example") -> Action:
    """The action of a step, legal or not, with the values that the solver found."""
    action = step.action
    kind = value(action.type)
    player = value(action.player)
    if kind == play.SHOW:
        return Show(player, card_name(deck, value(action.card)))
    cards = tuple(card_name(deck, value(card)) for card in action.cards)
    if kind == play.ACCUSE:
        return Accuse(player, cards)
    return Ask(player, cards, _seat(value(step.after.addressee)))


def found_rules(deck: Deck, model: Model, value: "Example") -> Rules:
    chosen: dict[str, Any] = {
        option: next(each for each in values if value(model.options[setting(option, each)]))
        for option, values in OPTIONS.items()
    }
    size = value(model.size_dealt)
    return Rules(deck, **chosen, hand_size=None if size == play.NOTHING else size)


def found_record(deck: Deck, run: Run, steps: Sequence[Step], value: "Example") -> Record:
    """The full record of the game that the solver found for these steps of a run."""
    deal = run.deal
    seats = range(run.model.table.seats)
    hands = tuple(_cards_where(deck, partial(deal.holds, seat), value) for seat in seats)
    solution = tuple(card_name(deck, value(card)) for card in deal.solution)
    events: list[Event] = []
    for step in steps:
        action = found_action(deck, step, value)
        seen, *passes = _events(deck, step, step.seen_by(step.action.player), value)
        # The record is of what happened, even where a fault hides some of it from the actor.
        if isinstance(action, Accuse):
            assert isinstance(seen, Accusation)
            events.append(replace(seen, cards=action.cards, solution=solution))
        else:
            events.append(action)
        events += passes
    rules = found_rules(deck, run.model, value)
    face_up = _cards_where(deck, deal.face_up, value)
    face_down = _cards_where(deck, deal.face_down, value)
    return Record(
        rules, len(seats), solution, hands, tuple(events), face_up=face_up, face_down=face_down
    )


def _events(deck: Deck, step: Step, seen: Observation, value: Valuation) -> list[Event]:
    """An observation as the engine's events: the action, and then the passes in their order."""

    def named(*cards: Int) -> tuple[str, ...] | None:
        numbers = [value(card) for card in cards]
        return None if play.NOTHING in numbers else tuple(card_name(deck, n) for n in numbers)

    kind = value(seen.type)
    player = value(seen.player)
    table = step.model.table
    if kind == play.ACCUSE:
        hand = _cards_where(deck, seen.hand, value) if value(seen.reveals) else None
        guess, centre = named(*seen.cards), named(*seen.solution)
        return [Accusation(player, guess, value(seen.correct), centre, hand)]
    passed = [seat for seat in range(table.seats) if value(seen.passes(seat))]
    passes = map(Pass, sorted(passed, key=lambda seat: concrete(table.steps_left(player, seat))))
    if kind == play.SHOW:
        shown = named(seen.card)
        return [Show(player, shown[0] if shown else None), *passes]
    return [Ask(player, named(*seen.cards) or (), _seat(value(seen.to))), *passes]


def _cards_where(deck: Deck, holds: Property, value: Valuation) -> tuple[str, ...]:
    return tuple(card for number, card in enumerate(deck.cards) if value(holds(number)))


def _seat(number: int) -> int | None:
    return None if number == play.NOTHING else number


class ModelGame:
    """The model evaluated on a real game, in the engine's terms. It never touches a solver."""

    def __init__(
        self,
        rules: Rules,
        solution: Sequence[str],
        hands: Sequence[Sequence[str]],
        *faults: str,
        face_up: Sequence[str] = (),
        face_down: Sequence[str] = (),
    ) -> None:
        self.deck = rules.deck
        self.model = with_faults(model_for(rules, len(hands)), *faults)
        # Every viewer asks this of the same states, and it is most of the work of a view.
        self.model.passes = cache(self.model.passes)  # type: ignore[method-assign]
        self.state = self.model.start(model_deal(self.deck, solution, hands, face_up, face_down))
        self._seats = range(len(hands))
        self._steps: list[Step] = []
        self._seen: dict[int, list[list[Event]]] = {v: [] for v in (*self._seats, OUTSIDE)}

    def broken_rules(self, action: Action) -> list[str]:
        """Every rule that ``action`` would break, in the published order."""
        broken = self.model.breaks(self.state, model_action(self.deck, action))
        return [rule for rule, is_broken in broken.items() if is_broken]

    def play(self, action: Action) -> None:
        """Take a legal action."""
        step = Step(self.model, self.state, model_action(self.deck, action))
        self._steps.append(step)
        self.state = evaluated(self.model.table, step.after)

    def view(self, seat: int | None) -> View:
        model = self.model
        state = self.state
        viewer = OUTSIDE if seat is None else seat
        seen = self._seen[viewer]  # worked out only for the viewers who look
        for step in self._steps[len(seen) :]:
            seen.append(_events(self.deck, step, step.seen_by(viewer), concrete))
        face_up = _cards_where(self.deck, partial(model.sees_face_up, state), concrete)
        face_down_count = concrete(model.face_down_count(state))
        phase: Phase = "ask"
        if model.over(state):
            phase = "over"
        elif state.unsettled:
            phase = "show"
        return View(
            hand=_cards_where(self.deck, partial(model.sees_held, state, viewer), concrete),
            hand_sizes=tuple(concrete(model.hand_size(state.deal, each)) for each in self._seats),
            phase=phase,
            to_act=next((other for other in self._seats if model.to_act(state, other)), None),
            out=tuple(filter(state.out, self._seats)),
            winner=next(filter(state.won, self._seats), None),
            events=tuple(event for events in seen for event in events),
            face_up=face_up if face_up or model.options["leftovers=face_up"] else None,
            face_down_count=face_down_count if model.options["leftovers=face_down"] else None,
        )
