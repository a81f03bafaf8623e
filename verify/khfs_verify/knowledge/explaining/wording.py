"""Cards, places and clues in a player's words."""

from collections.abc import Iterable

from khfs_ref import Accusation, Ask, Fact, Pass, Record, Show
from khfs_ref.errors import listed, printable
from khfs_verify.knowledge.evidence import Clue
from khfs_verify.model.notepad import SolutionIs


class Wording:
    """Everything that it returns is safe to print."""

    def __init__(self, record: Record) -> None:
        self._record = record
        self.centre = record.players

    def seat(self, seat: int) -> str:
        return self._record.name_of(seat)

    def cards(self, cards: Iterable[int], conjunction: str = "and") -> str:
        names = self._record.rules.deck.cards
        return listed((printable(names[card]) for card in sorted(cards)), conjunction)

    def kind(self, kind: int) -> str:
        return printable(self._record.rules.deck.kind_names[kind])

    def is_at(self, card: int, place: int) -> str:
        if place == self.centre:
            return f"{self.cards([card])} is in the centre"
        return f"{self.seat(place)} holds {self.cards([card])}"

    def is_not_at(self, card: int, place: int) -> str:
        if place == self.centre:
            return f"{self.cards([card])} is not in the centre"
        return f"{self.seat(place)} does not hold {self.cards([card])}"

    def clue(self, clue: Clue) -> str:
        """What happened and what it means, after the event's place in the record."""
        when = "By" if clue.entry.implied else "At"
        return f"{when} {self._record.place_of(clue.entry.position)}, {self._happened(clue)}."

    def _happened(self, clue: Clue) -> str:
        event, cards = clue.entry.event, clue.note.cards
        who = self.seat(event.player)
        asked = clue.question.event if clue.question else None
        asker = self.seat(asked.player) if isinstance(asked, Ask) else "the asker"
        match event:
            case Pass():
                passed = "had passed" if clue.entry.implied else "passed"
                none = "neither" if len(cards) == 2 else "none of them"
                return f"{who} {passed} when {asker} asked for {self.cards(cards)}, so holds {none}"
            case Show(card=None):
                showed = "owes" if clue.entry.implied else "showed"
                return f"{who} {showed} {asker} a card, so holds {self.cards(cards, 'or')}"
            case Show():
                return f"{who} showed {self.cards(cards)}"
            case Fact(holds=holds):
                return f"{who} was found {'' if holds else 'not '}to hold {self.cards(cards)}"
            case Accusation(correct=False) if isinstance(clue.note, SolutionIs):
                return f"{who} saw {self.cards(cards)} in the centre"
        if isinstance(clue.note, SolutionIs):
            return f"{who} rightly guessed {self.cards(cards)}"
        return f"{who} wrongly guessed {self.cards(cards)}, so one of them is in a hand"
