"""From a seat's or a spectator's transcript to the notes of the proved notepad."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from khfs_ref import Accusation, Ask, Deck, Fact, Pass, Show
from khfs_ref.records.referee import Entry, Transcript
from khfs_verify.bridge import card_number, card_numbers, table_for
from khfs_verify.deduction.house_evidence import Keeps, house_notes
from khfs_verify.model import notepad
from khfs_verify.model.notepad import HidesOneOf, HoldsOneOf, Jottings, Lacks, Note, SolutionIsNot
from khfs_verify.model.play import NOTHING

AnyNote = Note | Keeps
# The entry of what a house rule asks of the deal before any event: a fact that says nothing.
THE_DEAL = Entry(-1, Fact(None, None, False))


class Clue(NamedTuple):
    """A note, the entry that gave it, and the rule by which that entry means what it does.

    ``question`` is the entry of the question that a pass or a show answers, and ``house`` the name
    of the house rule that the note follows from.
    """

    note: AnyNote
    entry: Entry
    rule: str
    question: Entry | None = None
    house: str | None = None


def cited(clues: Iterable[Clue]) -> tuple[int, ...]:
    """The written events in which a reader finds these clues."""
    return tuple(sorted({clue.entry.cited for clue in clues} - {THE_DEAL.position}))


class Quota(NamedTuple):
    """From ``least`` to ``most`` of these cards are in this place."""

    place: int
    cards: range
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
    def notes(self) -> list[AnyNote]:
        """Every note, the hand's first, and each once."""
        return list(dict.fromkeys([*self.hand_notes, *(clue.note for clue in self.clues)]))


def gather(transcript: Transcript, *, house: bool = True) -> Evidence:
    """The evidence in a transcript that is not a full record's. See ``seen_by`` for those.

    Without ``house``, nothing is read into the house rules having been kept.
    """
    record, deck = transcript.record, transcript.record.rules.deck
    if record.is_full:
        raise ValueError("a full record is nobody's evidence")
    hand = card_numbers(deck, () if record.owner is None else record.hands[record.owner] or ())
    sizes, one_more = transcript.hand_sizes, frozenset[int]()
    if sizes is None:
        by_seat = list(zip(*transcript.possible_hand_sizes, strict=True))
        sizes = tuple(map(min, by_seat))
        one_more = frozenset(seat for seat, each in enumerate(by_seat) if max(each) > min(each))
    clues = tuple(_clues(transcript, _house_clues(transcript) if house else {}))
    face_up = card_numbers(deck, record.face_up)
    return Evidence(deck, sizes, record.owner, hand, clues, face_up, one_more)


def _house_clues(transcript: Transcript) -> dict[int, list[Clue]]:
    """By the position of the action after which a house rule asks for them."""
    clues: dict[int, list[Clue]] = {}
    if transcript.record.rules.house:
        written = {entry.position: entry for entry in transcript.entries if not entry.implied}
        for position, name, note in house_notes(transcript):
            entry = THE_DEAL if position is None else written[position]
            clues.setdefault(entry.position, []).append(Clue(note, entry, "HOUSE-1", None, name))
    return clues


def _clues(transcript: Transcript, house: dict[int, list[Clue]]) -> Iterator[Clue]:
    deck = transcript.record.rules.deck
    unseen = (NOTHING,) * len(deck.kinds)

    def numbered(cards: tuple[str, ...] | None) -> tuple[int, ...]:
        return unseen if cards is None else tuple(sorted(map(deck.cards.index, cards)))

    yield from house.get(THE_DEAL.position, ())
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
            case Accusation(seat, guess, correct, centre, hand):
                jottings = notepad.on_accusation(numbered(guess), correct, numbered(centre))
                yield from _taken(jottings, entry, "ACCUSE-7" if correct else "ACCUSE-6")
                for number, card in enumerate(() if hand is None else deck.cards):
                    jottings = notepad.on_hand_seen(seat, number, card in (hand or ()))
                    yield from _taken(jottings, entry, "VIEW-9")
            case Fact(place, _, holds) as fact:
                notes = _stated(place, tuple(dict.fromkeys(numbered(fact.named))), holds)
                yield from (Clue(note, entry, "DEAL-2") for note in notes)
        if house and not entry.implied:
            yield from house.get(entry.position, ())
    if transcript.owing is not None:
        owed = Entry(transcript.entries[-1].position, Show(transcript.owing, None), implied=True)
        yield from _taken(notepad.on_owing(transcript.owing, question), owed, "ANSWER-2", asked)


def _stated(seat: int | None, cards: tuple[int, ...], holds: bool) -> list[Note]:
    if seat is not None:
        return [(HoldsOneOf if holds else Lacks)(seat, cards)]
    return [HidesOneOf(cards)] if holds else [SolutionIsNot((card,)) for card in cards]


def _taken(jottings: Jottings, entry: Entry, rule: str, asked: Entry | None = None) -> list[Clue]:
    return [Clue(note, entry, rule, asked) for is_taken, note in jottings if is_taken]
