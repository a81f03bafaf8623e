"""A step in words, and what it puts on the table. It reads only what one viewer saw."""

from collections.abc import Iterator, Sequence
from typing import Any

from khfs_ref import Accusation, Ask, Deck, Fact, Pass, Record, Show, sentence
from khfs_ref.core.deck import KHFS
from khfs_ref.core.engine import NOBODY
from khfs_ref.errors import listed, printable
from khfs_ref.records.card_names import SYMBOLS
from khfs_verify.viewer.frames import Frame


def card_label(deck: Deck, card: str) -> str:
    return card[:-1] + SYMBOLS[card[-1]][0] if deck == KHFS else printable(card)


class Narrator:
    def __init__(self, record: Record) -> None:
        self._deck = record.rules.deck
        names = [record.name_of(seat) for seat in range(record.players)]
        names = [
            f"Seat {seat}" if name == f"seat {seat}" else name for seat, name in enumerate(names)
        ]
        self.names = [
            name if names.count(name) == 1 else f"{name} (seat {seat})"
            for seat, name in enumerate(names)
        ]

    def scene(self, step: Frame) -> dict[str, Any]:
        """``roles`` has a word for each seat, and ``named`` the cards that the step is about."""
        first = step.events[0] if step.events else None
        named: Sequence[str] = step.state.question
        if isinstance(first, Accusation):
            named = first.cards or ()
        elif isinstance(first, Fact):
            named = (first.card,)
        return {
            "text": " ".join(self._sentences(step)),
            "isQuestion": isinstance(first, Ask),
            "roles": [_role(step, seat) for seat in range(len(self.names))],
            "named": sorted(map(self._deck.cards.index, named)),
        }

    def _sentences(self, step: Frame) -> Iterator[str]:
        match step.events[0] if step.events else None:
            case None:
                begins = step.next_asker != NOBODY
                yield "The cards are dealt."
                yield f"{self.names[step.next_asker] if begins else 'Anyone'} may ask first."
            case Ask(seat, cards):
                yield f"{self.names[seat]} asks: “{sentence(cards, self._deck)}.”"
                yield from self._answers(step)
            case Pass():
                yield from self._answers(step)
            case Show(seat, card):
                shown = "a card" if card is None else self._cards([card])
                yield f"{self.names[seat]} shows {shown} to {self.names[step.state.asker]}."
            case Fact(seat, card, holds):
                verb = "holds" if holds else "does not hold"
                yield f"Learnt on the side: {self.names[seat]} {verb} {self._cards([card])}."
            case Accusation() as accusation:
                yield from self._accusation(accusation, step)

    def _answers(self, step: Frame) -> Iterator[str]:
        passing = [self.names[event.player] for event in step.events if isinstance(event, Pass)]
        if passing:
            yield f"{listed(passing)} {'passes' if len(passing) == 1 else 'pass'}."
        if step.state.shower != NOBODY:
            yield f"{self.names[step.state.shower]} owes a card."
        elif len(step.passed) == len(self.names) - 1:
            yield "The question lapses."

    def _accusation(self, event: Accusation, step: Frame) -> Iterator[str]:
        name = self.names[event.player]
        guess = "writes a guess" if event.cards is None else f"guesses {self._cards(event.cards)}"
        yield f"{name} {guess}: {'right' if event.correct else 'wrong'}."
        if not event.correct:
            saw = "" if event.solution is None else f" sees {self._cards(event.solution)}, and"
            yield f"{name}{saw} is out."
        if step.state.winner != NOBODY:
            how = "" if event.correct else " as the last player in"
            yield f"{self.names[step.state.winner]} wins{how}."
        elif step.state.phase == "over":
            yield "Everyone is out, and nobody wins."

    def _cards(self, cards: Sequence[str]) -> str:
        return listed([card_label(self._deck, card) for card in self._deck.sorted(cards)])


def _role(step: Frame, seat: int) -> str:
    state, first = step.state, step.events[0] if step.events else None
    is_answering = isinstance(first, Ask | Pass | Show)
    roles = {
        "wins": seat == state.winner,
        "owes": seat == state.shower,
        "shows": isinstance(first, Show) and seat == first.player,
        "asks": is_answering and seat == state.asker,
        "passes": is_answering and seat in step.passed,
        "asks next": seat == step.next_asker,
    }
    role = [word for word, applies in roles.items() if applies][:1]
    return ", ".join(["out"] * (seat in state.out) + role)
