"""Replaying a record on the engine, filling in the passes that it leaves out.

A full record is judged completely. Any other lacks the deal, so each event is played on a
stand-in deal that suits it. That judges all that can be seen at the table (turns, order, who is
out), and leaves open only whether one deal suits every event.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from khfs_ref.core import dealing, engine
from khfs_ref.core.engine import NOBODY, Deal, State
from khfs_ref.core.events import Accusation, Accuse, Ask, Fact, Pass, RecordEvent, Show
from khfs_ref.errors import Refused
from khfs_ref.records.card_names import CardNames
from khfs_ref.records.record import Record


class Entry(NamedTuple):
    """One event. A pass that was left out is ``implied``, at the position of what implies it."""

    position: int
    event: RecordEvent
    implied: bool = False


class Breach(NamedTuple):
    """The first thing that is illegal in a record. ``event`` is None for the deal."""

    event: int | None
    rule: str
    reason: str


@dataclass(frozen=True)
class Transcript:
    """A record spelt out: every event up to the first breach, with every pass.

    ``owing`` is the seat that is known to owe a card at the end.
    """

    record: Record
    hand_sizes: tuple[int, ...]
    entries: tuple[Entry, ...]
    owing: int | None
    breach: Breach | None


def transcribe(record: Record) -> Transcript:
    try:
        sizes, deal = _set_up(record)
    except Refused as refusal:
        return Transcript(record, (), (), None, Breach(None, refusal.rule, refusal.reason))
    replay, entries = _Replay(record, deal), list[Entry]()
    position = None
    try:
        for position, event in enumerate(record.events):
            entries += list(replay.play(position, event))
        entries += replay.finish()
    except Refused as refusal:
        reason = refusal.reason + _unknown_card(record, position)
        breach = Breach(position, refusal.rule, reason)
        return Transcript(record, sizes, tuple(entries), None, breach)
    is_known = replay.state.phase == "show" and (record.is_full or record.card_owed)
    owing = replay.state.shower if is_known else None
    return Transcript(record, sizes, tuple(entries), owing, None)


def _set_up(record: Record) -> tuple[tuple[int, ...], Deal]:
    rules, sizes = record.rules, record.hand_sizes
    given = {seat: hand for seat, hand in enumerate(record.hands) if hand is not None}
    if record.is_full:
        deal = dealing.checked_deal(rules, record.solution or (), list(given.values()))
        sizes = sizes or tuple(map(len, deal.hands))
    else:
        usual = dealing.usual_hand_sizes(rules, record.players)
        sizes = sizes or usual
        dealing.check_cards(rules, [card for hand in given.values() for card in hand])
        dealing.check_hand_sizes(rules, sizes)
        deal = Deal(rules, (), (frozenset(),) * record.players)
    for seat, hand in given.items():
        if len(hand) != sizes[seat]:
            raise Refused("DEAL-2", f"seat {seat} has {len(hand)} cards, not {sizes[seat]}")
    return sizes, deal


class _Replay:
    def __init__(self, record: Record, deal: Deal) -> None:
        self.record = record
        self.is_full = record.is_full
        self.deal = deal
        self.state = State()
        self.due: list[int] = []  # seats that pass on the open question and have not yet said so

    def play(self, position: int, event: RecordEvent) -> Iterator[Entry]:
        if isinstance(event, Fact | Pass) and not 0 <= event.player < self.record.players:
            raise Refused("PLAY-1", f"there is no seat {event.player}")
        if isinstance(event, Fact):
            dealing.check_cards(self.record.rules, [event.card])
        elif isinstance(event, Pass):
            self._check_pass(event.player)
            yield from self._implied_passes(position, self.due.index(event.player))
            del self.due[0]
        else:
            yield from self._implied_passes(position, len(self.due))
            self._act(position, event)
        yield Entry(position, event)

    def finish(self) -> list[Entry]:
        if self.record.card_owed and self.state.phase != "show":
            raise Refused("SHOW-1", "the record ends with a card owed, but nobody can owe one")
        last = len(self.record.events) - 1
        return self._implied_passes(last, len(self.due)) if self.is_full else []

    def _implied_passes(self, position: int, count: int) -> list[Entry]:
        seats, self.due = self.due[:count], self.due[count:]
        return [Entry(position, Pass(seat), implied=True) for seat in seats]

    def _check_pass(self, seat: int) -> None:
        state = self.state
        if seat in self.due:
            return
        if state.phase == "over":
            raise Refused("PLAY-2", "the game is over")
        if state.phase == "show" and self._distance(seat) >= self._distance(state.shower):
            rule = "ANSWER-3" if state.shower in state.out else "ANSWER-2"
            raise Refused(rule, f"seat {state.shower} holds a named card and must show it")
        if seat == state.asker:
            raise Refused("ANSWER-4", f"seat {seat} asked the question and does not answer it")
        raise Refused("ANSWER-1", f"no question is waiting for an answer from seat {seat}")

    def _distance(self, seat: int) -> int:
        return (seat - self.state.asker) % self.record.players

    def _act(self, position: int, event: Ask | Show | Accusation) -> None:
        if isinstance(event, Ask):
            if not self.is_full:
                self.deal = self._stand_in_for_question(position, event)
            self.state, events = engine.step(self.deal, self.state, event)
            self.due = [passed.player for passed in events[1:]]
        elif isinstance(event, Show):
            card = next(iter(self.state.question), None) if event.card is None else event.card
            self.state, _ = engine.step(self.deal, self.state, Show(event.player, card))
        else:
            self._accuse(event)

    def _accuse(self, event: Accusation) -> None:
        rules, guess = self.record.rules, event.cards
        if guess is None:
            guess = tuple(kind[0] for kind in rules.deck.kinds)
        if not self.is_full:
            self.deal = self.deal._replace(solution=guess if event.correct else ())
        self.state, _ = engine.step(self.deal, self.state, Accuse(event.player, guess))
        if event.correct != (set(guess) == set(self.deal.solution)):
            found, written = ("wrong", "right") if event.correct else ("right", "wrong")
            rule = "ACCUSE-7" if event.correct else "ACCUSE-6"
            raise Refused(rule, f"the guess is {found}, but the record calls it {written}")
        if event.solution is not None and not (
            engine.one_of_each_kind(rules, event.solution)
            and (not self.is_full or set(event.solution) == set(self.deal.solution))
        ):
            rule = "VIEW-6" if event.correct else "VIEW-5"
            raise Refused(rule, "the cards seen cannot be the ones in the centre")

    def _stand_in_for_question(self, position: int, ask: Ask) -> Deal:
        """A deal in which only the seat that goes on to show holds the named cards."""
        seats, passed, holder = self.record.players, 0, NOBODY
        for later in range(position + 1, len(self.record.events)):
            event = self.record.events[later]
            distance = (event.player - ask.player) % seats
            if isinstance(event, Pass):
                passed = max(passed, distance)
            elif not isinstance(event, Fact):
                if isinstance(event, Show) and distance > passed:
                    holder = event.player
                break
        else:
            if self.record.card_owed:
                holder = (ask.player + passed + 1) % seats
        hands = (frozenset(ask.cards if seat == holder else ()) for seat in range(seats))
        return self.deal._replace(hands=tuple(hands))


def _unknown_card(record: Record, position: int | None) -> str:
    """A word on a mistyped card, if that is what is wrong with the event."""
    named: tuple[str, ...] = ()
    match None if position is None else record.events[position]:
        case Ask(cards=cards) | Accusation(cards=tuple(cards)):
            named = cards
        case Show(card=str(card)):
            named = (card,)
    unknown = islice((card for card in named if card not in record.rules.deck.cards), 1)
    return "".join(f": {CardNames(record.rules.deck).unknown(card)}" for card in unknown)
