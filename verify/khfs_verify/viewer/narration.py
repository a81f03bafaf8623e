"""A frame in words, and what it puts on the table. It reads only what one viewer saw."""

from collections.abc import Iterator, Sequence
from typing import Any

from khfs_ref import Accusation, Ask, Fact, Pass, Record, Show, sentence
from khfs_ref.core.engine import NOBODY
from khfs_ref.errors import listed
from khfs_verify.viewer.frames import Frame
from khfs_verify.viewer.names import PageNames


class Narrator:
    def __init__(self, record: Record, names: PageNames) -> None:
        self._face_up, self._names, self._seats = record.face_up, names, names.seats

    def scene(self, frame: Frame) -> dict[str, Any]:
        """``roles`` has a word for each seat, and ``named`` the cards that the frame is about."""
        named: Sequence[str] = frame.state.question
        match frame.first:
            case Ask():
                part = "question"
            case Pass() | Show():
                part = "answer"
            case Accusation(cards=cards):
                part, named = "aside", cards or ()
            case fact:
                part, named = "aside", fact.named if fact else ()
        return {
            "text": self._names.isolated(" ".join(self._sentences(frame))),
            "part": part,
            "roles": [_role(frame, seat) for seat in range(len(self._seats))],
            "named": sorted(map(self._names.deck.cards.index, named)),
        }

    def _sentences(self, frame: Frame) -> Iterator[str]:
        seats, cards = self._seats, self._names.cards
        match frame.first:
            case None:
                yield "The cards are dealt."
                if self._face_up:
                    yield f"Face up: {cards(self._face_up)}."
                opener = "Anyone" if frame.to_act == NOBODY else seats[frame.to_act]
                yield f"{opener} may ask first."
            case Ask(seat, named, to):
                whom = "" if to is None else f" {seats[to]}"
                yield f"{seats[seat]} asks{whom}: “{sentence(named, self._names.deck)}.”"
                yield from self._answers(frame)
            case Pass():
                yield from self._answers(frame)
            case Show(seat, card):
                shown = "a card" if card is None else cards([card])
                yield f"{seats[seat]} shows {shown} to {seats[frame.state.asker]}."
                yield from self._answers(frame)
            case Fact() as fact:
                yield f"Learnt on the side: {self._fact(fact)}."
            case Accusation() as accusation:
                yield from self._accusation(accusation, frame)

    def _answers(self, frame: Frame) -> Iterator[str]:
        events = [entry.event for entry in frame.entries]
        if passing := [self._seats[event.player] for event in events if isinstance(event, Pass)]:
            yield f"{listed(passing)} {'passes' if len(passing) == 1 else 'pass'}."
        if frame.is_open:
            return
        if frame.state.shower != NOBODY:
            yield f"{self._seats[frame.state.shower]} owes a card."
        elif frame.state.showed == NOBODY:
            yield "The question lapses."

    def _fact(self, fact: Fact) -> str:
        who = "the centre" if fact.player is None else self._seats[fact.player]
        verb = "holds" if fact.holds else "does not hold"
        return f"{who} {verb} {self._names.cards(fact.named, 'or')}"

    def _accusation(self, event: Accusation, frame: Frame) -> Iterator[str]:
        name, cards = self._seats[event.player], self._names.cards
        guess = "writes a guess" if event.cards is None else f"guesses {cards(event.cards)}"
        yield f"{name} {guess}: {'right' if event.correct else 'wrong'}."
        if not event.correct:
            saw = "" if event.solution is None else f" sees {cards(event.solution)}, and"
            yield f"{name}{saw} is out."
        if event.hand is not None:
            yield f"{name} lays down {cards(event.hand)}."
        if frame.state.winner != NOBODY:
            how = "" if event.correct else " as the last player in"
            yield f"{self._seats[frame.state.winner]} wins{how}."
        elif frame.state.phase == "over":
            yield "Everyone is out, and nobody wins."


def _role(frame: Frame, seat: int) -> str:
    state, is_answering = frame.state, isinstance(frame.first, Ask | Pass | Show)
    answers = [type(event) for event in frame.answers if event.player == seat and is_answering]
    roles = {
        "wins": seat == state.winner,
        "owes": seat == state.shower == frame.to_act,
        "shows": Show in answers,
        "asks": is_answering and seat == state.asker,
        "passes": Pass in answers,
        "asks next": seat == frame.to_act,
    }
    role = [word for word, applies in roles.items() if applies][:1]
    return ", ".join(["out"] * (seat in state.out) + role)
