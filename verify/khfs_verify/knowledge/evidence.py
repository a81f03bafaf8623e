"""From a seat's or a spectator's transcript to the notes of the proved notepad."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from khfs_ref import Accusation, Ask, Deck, Fact, Pass, Show
from khfs_ref.records.referee import Entry, Transcript
from khfs_verify.bridge import card_number, card_numbers, table_for
from khfs_verify.model import notepad
from khfs_verify.model.notepad import HoldsOneOf, Jottings, Lacks, Note
from khfs_verify.model.play import NOTHING


class Clue(NamedTuple):
    """A note, the entry that gave it, and the rule by which that entry means what it does.

    ``question`` is the entry of the question that a pass or a show answers.
    """

    note: Note
    entry: Entry
    rule: str
    question: Entry | None = None


class Quota(NamedTuple):
    """From ``least`` to ``most`` of these cards are in this place."""

    place: int
    cards: Sequence[int]
    least: int
    most: int


@dataclass(frozen=True)
class Evidence:
    """All that one viewer knows of the deal.

    Cards are numbers, in the deck's order. A place is a seat or, after the last seat, the centre.
    If nobody noted who has the larger hands, the seats in ``one_more`` may each hold a card more
    than ``hand_sizes`` says. That every card is somewhere then settles how many of them do.
    """

    deck: Deck
    hand_sizes: tuple[int, ...]
    owner: int | None
    hand: tuple[int, ...]
    clues: tuple[Clue, ...]
    face_up: tuple[int, ...] = ()
    one_more: frozenset[int] = frozenset()

    @property
    def centre(self) -> int:
        return len(self.hand_sizes)

    @property
    def kinds(self) -> tuple[range, ...]:
        return tuple(table_for(self.deck, self.centre).kinds)

    @property
    def quotas(self) -> list[Quota]:
        """What makes a deal, if each card that is not face up has one place: hands, then kinds."""
        cards = range(len(self.deck.cards))
        return [
            Quota(seat, cards, size, size + (seat in self.one_more))
            for seat, size in enumerate(self.hand_sizes)
        ] + [Quota(self.centre, kind, 1, 1) for kind in self.kinds]

    @property
    def hand_notes(self) -> list[Note]:
        """The owner's hand, as notes. With the hand sizes, it is known before any event."""
        return [HoldsOneOf(self.owner, (card,)) for card in self.hand]

    @property
    def notes(self) -> list[Note]:
        """Every note, the hand's first, and each once."""
        return list(dict.fromkeys([*self.hand_notes, *(clue.note for clue in self.clues)]))


def gather(transcript: Transcript) -> Evidence:
    """The evidence in a transcript that is not a full record's. See ``seen_by`` for those."""
    record, deck = transcript.record, transcript.record.rules.deck
    if record.is_full:
        raise ValueError("a full record is nobody's evidence")
    hand = () if record.owner is None else record.hands[record.owner] or ()
    numbers = card_numbers(deck, hand)
    return Evidence(deck, transcript.hand_sizes, record.owner, numbers, tuple(_clues(transcript)))


def _clues(transcript: Transcript) -> Iterator[Clue]:
    deck = transcript.record.rules.deck
    unseen = (NOTHING,) * len(deck.kinds)

    def numbered(cards: tuple[str, ...] | None) -> tuple[int, ...]:
        return unseen if cards is None else tuple(sorted(card_numbers(deck, cards)))

    question, asked = unseen, None
    for entry in transcript.entries:
        match entry.event:
            case Ask(cards=cards):
                question, asked = numbered(cards), entry
            case Pass(seat):
                yield from _taken(notepad.on_pass(seat, question), entry, "ANSWER-2", asked)
            case Show(seat, None):
                yield from _taken(notepad.on_owing(seat, question), entry, "SHOW-3", asked)
            case Show(seat, card):
                # The card is one of those named, so this note implies the one for owing.
                jottings = notepad.on_show(seat, card_number(deck, card))
                yield from _taken(jottings, entry, "SHOW-3", asked)
            case Accusation(_, guess, correct, centre):
                jottings = notepad.on_accusation(numbered(guess), correct, numbered(centre))
                yield from _taken(jottings, entry, "ACCUSE-7" if correct else "ACCUSE-6")
            case Fact(seat, card, holds):
                note = (HoldsOneOf if holds else Lacks)(seat, (card_number(deck, card),))
                yield Clue(note, entry, "DEAL-2")
    if transcript.owing is not None:
        owed = Entry(transcript.entries[-1].position, Show(transcript.owing, None), implied=True)
        yield from _taken(notepad.on_owing(transcript.owing, question), owed, "ANSWER-2", asked)


def _taken(
    jottings: Jottings, entry: Entry, rule: str, asked: Entry | None = None
) -> Iterator[Clue]:
    return (Clue(note, entry, rule, asked) for is_taken, note in jottings if is_taken)
