"""Cards, places and clues in a player's words."""

from collections.abc import Iterable

from khfs_ref import Accusation, Ask, Fact, Pass, Record, Show
from khfs_ref.errors import listed, printable
from khfs_ref.records.referee import Entry
from khfs_verify.bridge import card_numbers
from khfs_verify.deduction.evidence import THE_DEAL, AnyNote, Clue
from khfs_verify.model.notepad import HidesOneOf, HoldsOneOf, Lacks, SolutionIs, SolutionIsNot


class Wording:
    """Everything that it returns is safe to print."""

    def __init__(self, record: Record) -> None:
        self.record = record
        self.centre = record.players
        self._names = list(map(printable, record.rules.deck.cards))

    def seat(self, seat: int) -> str:
        return self.record.name_of(seat)

    def cards(self, cards: Iterable[int], conjunction: str = "and") -> str:
        return listed([self._names[card] for card in sorted(cards)] or ["no card"], conjunction)

    def kind(self, kind: int) -> str:
        return printable(self.record.rules.deck.kind_names[kind])

    def place(self, entry: Entry) -> str:
        return self.record.place_of(entry.cited)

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
        entry = clue.entry
        if entry is THE_DEAL:
            return f"At the deal, {self._happened(clue)}."
        return (
            f"{'By' if _is_earlier(entry) else 'At'} {self.place(entry)}, {self._happened(clue)}."
        )

    def _happened(self, clue: Clue) -> str:
        event, cards = clue.entry.event, clue.note.cards
        if clue.house is not None:
            return f'the house rule "{printable(clue.house)}" was kept, {self._so(clue.note)}'
        if isinstance(event, Fact):
            return self._found(event, cards)
        who = self.seat(event.player)
        asked = clue.question.event if clue.question else None
        asker = self.seat(asked.player) if isinstance(asked, Ask) else "the asker"
        match event:
            case Pass():
                passed = "had passed" if _is_earlier(clue.entry) else "passed"
                none = "neither" if len(cards) == 2 else "none of them"
                return f"{who} {passed} when {asker} asked for {self.cards(cards)}, so holds {none}"
            case Show(card=None):
                showed = "owes" if clue.entry.implied else "showed"
                return f"{who} {showed} {asker} a card, so holds {self.cards(cards, 'or')}"
            case Show():
                return f"{who} showed {self.cards(cards)}"
            case Accusation(hand=tuple(hand)) if isinstance(clue.note, HoldsOneOf | Lacks):
                whole = self.cards(card_numbers(self.record.rules.deck, hand))
                return f"{who} guessed wrongly and revealed a hand of {whole}"
            case Accusation(correct=False) if isinstance(clue.note, SolutionIs):
                return f"{who} saw {self.cards(cards)} in the centre"
        if isinstance(clue.note, SolutionIs):
            return f"{who} rightly guessed {self.cards(cards)}"
        return f"{who} wrongly guessed {self.cards(cards)}, so they are not all in the centre"

    def _found(self, fact: Fact, cards: tuple[int, ...]) -> str:
        found, some = f"was found {'' if fact.holds else 'not '}to", self.cards(cards, "or")
        if fact.player is None:
            return f"{some} {found} be in the centre"
        return f"{self.seat(fact.player)} {found} hold {some}"

    def _so(self, note: AnyNote) -> str:
        some = self.cards(note.cards, "or")
        match note:
            case Lacks(seat):
                return f"so {self.seat(seat)} does not hold {some}"
            case HoldsOneOf(seat):
                return f"so {self.seat(seat)} holds {some}"
            case HidesOneOf():
                return f"so {some} is in the centre"
            case SolutionIsNot():
                return f"so {some} is not in the centre"
        return "which only some deals allow"


def _is_earlier(entry: Entry) -> bool:
    """Whether it was left out, and happened before the event that is cited for it."""
    return entry.implied and entry.question is None
