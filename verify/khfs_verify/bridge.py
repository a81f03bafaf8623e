"""Translating between the engine's data (names) and the model's (numbers). No game logic."""

from collections.abc import Sequence
from typing import Any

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
from khfs_ref.core.rules import OPTIONS
from khfs_ref.errors import quote
from khfs_verify.model import play
from khfs_verify.model.faults import with_faults
from khfs_verify.model.runs import Run, Step, evaluated, known_deal
from khfs_verify.model.sight import OUTSIDE, Model, Observation
from khfs_verify.model.table import Options, Table
from khfs_verify.solving import Example

UNKNOWN_CARD = "joker"


def table_for(deck: Deck, players: int) -> Table:
    return Table(players, [len(kind) for kind in deck.kinds])


def options_for(rules: Rules) -> Options:
    return Options(**{name: getattr(rules, name) == values[1] for name, values in OPTIONS.items()})


def model_for(rules: Rules, players: int) -> Model:
    return Model(table_for(rules.deck, players), options_for(rules))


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
    """A full record with no events, from the place of each card: a seat or, last, the centre."""
    placed = list(zip(table.rules.deck.cards, places, strict=True))
    *hands, centre = (
        tuple(card for card, at in placed if at == place) for place in range(table.players + 1)
    )
    return Record(table.rules, table.players, centre, tuple(hands), names=table.names)


def model_action(deck: Deck, action: Action) -> play.ModelAction:
    if isinstance(action, Show):
        return play.ModelAction(play.SHOW, action.player, card=card_number(deck, action.card))
    kind = play.ASK if isinstance(action, Ask) else play.ACCUSE
    return play.ModelAction(kind, action.player, card_numbers(deck, action.cards))


def model_deal(
    deck: Deck, solution: Sequence[str], hands: Sequence[Sequence[str]]
) -> play.ModelDeal:
    return known_deal(sorted(card_numbers(deck, solution)), [card_numbers(deck, h) for h in hands])


def found_action(deck: Deck, action: play.ModelAction, value: Example) -> Action:
    kind, player = value(action.type), value(action.player)
    if kind == play.SHOW:
        return Show(player, card_name(deck, value(action.card)))
    cards = tuple(card_name(deck, value(card)) for card in action.cards)
    return Ask(player, cards) if kind == play.ASK else Accuse(player, cards)


def found_rules(deck: Deck, options: Options, value: Example) -> Rules:
    chosen: dict[str, Any] = {
        name: values[value(getattr(options, name))] for name, values in OPTIONS.items()
    }
    return Rules(deck, **chosen)


def found_record(deck: Deck, run: Run, steps: Sequence[Step], value: Example) -> Record:
    """The full record of the game that the solver found for these steps of a run."""
    seats = range(run.model.table.seats)
    solution = tuple(card_name(deck, value(card)) for card in run.deal.solution)
    hands = tuple(
        tuple(card for number, card in enumerate(deck.cards) if value(run.deal.holds(seat, number)))
        for seat in seats
    )
    events: list[Event] = []
    for step in steps:
        action = found_action(deck, step.action, value)
        if isinstance(action, Accuse):
            correct = value(step.model.is_right(step.before, step.action.cards))
            events.append(Accusation(action.player, action.cards, correct, solution))
        else:
            events.append(action)
        if isinstance(action, Ask):
            passed = [seat for seat in seats if value(step.model.passes(step.after, seat))]
            events += _passes_in_order(run.model.table, action.player, passed)
    rules = found_rules(deck, run.model.options, value)
    return Record(rules, len(seats), solution, hands, tuple(events))


def _passes_in_order(table: Table, asker: int, seats: list[int]) -> list[Event]:
    return [Pass(seat) for seat in sorted(seats, key=lambda seat: table.steps_left(asker, seat))]


class ModelGame:
    """The model evaluated on a real game, answering in the engine's terms."""

    def __init__(
        self, rules: Rules, solution: Sequence[str], hands: Sequence[Sequence[str]], *faults: str
    ) -> None:
        self.deck = rules.deck
        self.model = with_faults(model_for(rules, len(hands)), *faults)
        self.state = self.model.start(model_deal(self.deck, solution, hands))
        self._seats = range(len(hands))
        self._seen: dict[int, list[Event]] = {viewer: [] for viewer in (*self._seats, OUTSIDE)}

    def broken_rules(self, action: Action) -> list[str]:
        """Every rule that ``action`` would break, in the published order."""
        broken = self.model.breaks(self.state, model_action(self.deck, action))
        return [rule for rule, is_broken in broken.items() if is_broken]

    def play(self, action: Action) -> None:
        """Take a legal action."""
        step = Step(self.model, self.state, model_action(self.deck, action))
        for viewer, events in self._seen.items():
            events += self._events(step.seen_by(viewer))
        self.state = evaluated(self.model.table, step.after)

    def view(self, seat: int | None) -> View:
        model, state, viewer = self.model, self.state, OUTSIDE if seat is None else seat
        cards = enumerate(self.deck.cards)
        return View(
            hand=tuple(card for number, card in cards if model.sees_held(state, viewer, number)),
            hand_sizes=tuple(model.hand_size(state.deal, other) for other in self._seats),
            phase="over" if model.over(state) else "show" if state.unsettled else "ask",
            to_act=next((other for other in self._seats if model.to_act(state, other)), None),
            out=tuple(filter(state.out, self._seats)),
            winner=next(filter(state.won, self._seats), None),
            events=tuple(self._seen[viewer]),
        )

    def _events(self, seen: Observation) -> list[Event]:
        if seen.type == play.SHOW:
            card = self._names((seen.card,))
            return [Show(seen.player, card[0] if card else None)]
        cards = self._names(seen.cards)
        if seen.type == play.ACCUSE:
            return [Accusation(seen.player, cards, seen.correct, self._names(seen.solution))]
        passed = list(filter(seen.passes, self._seats))
        asked = Ask(seen.player, cards or ())
        return [asked, *_passes_in_order(self.model.table, seen.player, passed)]

    def _names(self, cards: tuple[int, ...]) -> tuple[str, ...] | None:
        return None if play.NOTHING in cards else tuple(self.deck.cards[card] for card in cards)
