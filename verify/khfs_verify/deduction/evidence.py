"""From a seat's or a spectator's transcript to constraints on the deal.

Each event goes through the functions of ``model/notepad.py``. The theorems prove their notes sound
and complete: a deal fits the notes exactly if the viewer could have seen these events on it. Facts
that a record states, gaps and house rules add notes that no theorem covers. Each note is kept with
the event that gave it, so that an explanation can cite that event.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from khfs_ref import Accusation, Ask, Deck, Fact, Pass, Show
from khfs_ref.core.dealing import face_down_count
from khfs_ref.core.events import FACE_DOWN, Gap
from khfs_ref.records.allowances import has_face_down
from khfs_ref.records.referee import Entry, Transcript
from khfs_verify.bridge import card_number, card_numbers, table_for
from khfs_verify.deduction.constraints import (
    AnyNote,
    Constraint,
    Quota,
    constraint_of,
    notes_of_a_gap,
)
from khfs_verify.model import notepad
from khfs_verify.model.notepad import (
    GuardedNotes,
    HidesOneOf,
    HoldsOneOf,
    Lacks,
    Note,
    SolutionIsNot,
)
from khfs_verify.model.play import NOTHING
from khfs_verify.runtime import preload

# Stands in for an event in the clues that a house rule gives before play begins.
THE_DEAL = Entry(-1, Fact(None, None, False))


class Clue(NamedTuple):
    """A note, the entry that gave it, and the ID of the rule by which it follows.

    ``question`` is the entry of the question that a pass, a show or a gap answers. ``house`` is
    the name of the house rule that the note follows from. If that rule speaks of knowledge, the
    note ``rests_on_the_past``: it follows only with all that had happened by then.
    """

    note: AnyNote
    entry: Entry
    rule: str
    question: Entry | None = None
    house: str | None = None
    rests_on_the_past: bool = False


def cited(clues: Iterable[Clue]) -> tuple[int, ...]:
    """The positions of the written events that gave these clues."""
    return tuple(sorted({clue.entry.cited for clue in clues} - {THE_DEAL.position}))


@dataclass(frozen=True)
class Evidence:
    """All that one viewer knows of the deal. ``owner`` is that viewer; None is a spectator.

    A deal fits if it gives each card that is not face up one place, gives the owner its ``hand``,
    and meets ``deal_quotas`` and the constraint of each clue.

    If nobody noted who has the larger hands, the seats in ``one_more`` may each hold a card more
    than ``hand_sizes`` says. How many of them do follows from every card having a place.
    ``face_down`` is the number of cards that lie so, or None if the rules have no such place.
    """

    deck: Deck
    hand_sizes: tuple[int, ...]
    owner: int | None
    hand: tuple[int, ...]
    clues: tuple[Clue, ...]
    face_up: tuple[int, ...] = ()
    one_more: frozenset[int] = frozenset()
    face_down: int | None = None

    @property
    def centre(self) -> int:
        return len(self.hand_sizes)

    @property
    def all_places(self) -> range:
        return range(self.centre + (1 if self.face_down is None else 2))

    @property
    def kinds(self) -> tuple[range, ...]:
        return tuple(table_for(self.deck, self.centre).kinds)

    @property
    def hand_quotas(self) -> list[Quota]:
        """For each seat the size of its hand, and then that of the face-down pile."""
        cards = tuple(range(len(self.deck.cards)))
        sizes = dict(enumerate(self.hand_sizes))
        if self.face_down is not None:
            sizes[self.centre + 1] = self.face_down
        return [
            Quota(place, cards, size, size + 1 if place in self.one_more else size)
            for place, size in sizes.items()
        ]

    @property
    def centre_quotas(self) -> list[Quota]:
        """For each kind, that exactly one of its cards is in the centre."""
        return [Quota(self.centre, tuple(kind), 1, 1) for kind in self.kinds]

    @property
    def deal_quotas(self) -> list[Quota]:
        return self.hand_quotas + self.centre_quotas

    def constraint(self, clue: Clue) -> Constraint:
        return constraint_of(clue.note, self.centre)

    @property
    def notes(self) -> list[AnyNote]:
        """The owner's hand as notes, and then the note of each clue, without repeats."""
        hand = [] if self.owner is None else [HoldsOneOf(self.owner, (c,)) for c in self.hand]
        return list(dict.fromkeys([*hand, *(clue.note for clue in self.clues)]))


def gather(transcript: Transcript, *, house: bool = True) -> Evidence:
    """The evidence in a seat's or a spectator's transcript. ``seen_by`` makes one of a full record.

    With ``house`` false, the house rules give no clues.
    """
    record = transcript.record
    if record.is_full:
        raise ValueError("a full record is nobody's evidence")
    rules = record.rules
    deck = rules.deck
    hand = None if record.owner is None else record.hands[record.owner]
    sizes_by_seat = list(zip(*transcript.possible_hand_sizes, strict=True))
    house_clues = _house_clues(transcript) if house and rules.house else {}
    return Evidence(
        deck,
        hand_sizes=tuple(map(min, sizes_by_seat)),
        owner=record.owner,
        hand=card_numbers(deck, hand or ()),
        clues=tuple(clues_in(transcript, house_clues)),
        face_up=card_numbers(deck, record.face_up),
        one_more=frozenset(seat for seat, sizes in enumerate(sizes_by_seat) if len(set(sizes)) > 1),
        face_down=face_down_count(rules, record.players) if has_face_down(rules) else None,
    )


def clues_in(transcript: Transcript, house_clues: dict[int, list[Clue]]) -> Iterator[Clue]:
    """Every clue, in the order of the events."""
    deck = transcript.record.rules.deck
    unseen = (NOTHING,) * len(deck.kinds)

    def numbered(cards: tuple[str, ...] | None) -> tuple[int, ...]:
        return unseen if cards is None else tuple(sorted(map(deck.cards.index, cards)))

    yield from house_clues.get(THE_DEAL.position, ())
    question: Entry | None = None
    named = unseen
    for entry in transcript.entries:
        match entry.event:
            case Ask(cards=cards):
                question = entry
                named = numbered(cards)
            case Pass(seat):
                yield from _taken(notepad.on_pass(seat, named), entry, "ANSWER-2", question)
            case Show(seat, None):
                yield from _taken(notepad.on_owing(seat, named), entry, "SHOW-3", question)
            case Show(seat, card):
                # The card is one of those named, so this note implies that of ``on_owing``.
                notes = notepad.on_show(seat, card_number(deck, card))
                yield from _taken(notes, entry, "SHOW-3", question)
            case Gap(showed) if showed:
                of_gap = notes_of_a_gap(showed, entry.waiting, named)
                yield from (Clue(note, entry, "ANSWER-2", question) for note in of_gap)
            case Accusation(seat, guess, correct, centre, hand):
                notes = notepad.on_accusation(numbered(guess), correct, numbered(centre))
                yield from _taken(notes, entry, "ACCUSE-7" if correct else "ACCUSE-6")
                if hand is not None:
                    for number, name in enumerate(deck.cards):
                        notes = notepad.on_hand_seen(seat, number, name in hand)
                        yield from _taken(notes, entry, "VIEW-9")
            case Fact() as fact:
                listed = tuple(dict.fromkeys(numbered(fact.named)))
                stated = _fact_notes(fact, listed, centre=transcript.record.players)
                yield from (Clue(note, entry, "DEAL-2") for note in stated)
        if house_clues and not entry.implied:
            yield from house_clues.get(entry.position, ())
    if transcript.owing is not None:
        owed = Entry(transcript.entries[-1].position, Show(transcript.owing, None), implied=True)
        yield from _taken(notepad.on_owing(transcript.owing, named), owed, "ANSWER-2", question)


def _taken(
    notes: GuardedNotes, entry: Entry, rule: str, question: Entry | None = None
) -> list[Clue]:
    """The notes whose conditions hold, as clues. On a real event each condition is a ``bool``."""
    return [Clue(note, entry, rule, question) for is_taken, note in notes if is_taken]


def _fact_notes(fact: Fact, cards: tuple[int, ...], centre: int) -> list[Note]:
    if fact.player is None:
        return [HidesOneOf(cards)] if fact.holds else [SolutionIsNot((card,)) for card in cards]
    place = centre + 1 if fact.player == FACE_DOWN else fact.player
    return [HoldsOneOf(place, cards) if fact.holds else Lacks(place, cards)]


def _house_clues(transcript: Transcript) -> dict[int, list[Clue]]:
    """The clues of the house rules, by the position of the action that they follow."""
    # The parser of formulas is slow to load, and most records have no house rules.
    preload("khfs_verify.deduction.house_evidence")
    from khfs_verify.deduction.house_evidence import house_notes

    written = {entry.position: entry for entry in transcript.entries if not entry.implied}
    clues: dict[int, list[Clue]] = {}
    for position, rule, note in house_notes(transcript):
        entry = THE_DEAL if position is None else written[position]
        clue = Clue(note, entry, "HOUSE-1", None, rule.name, rule.has_knowledge)
        clues.setdefault(entry.position, []).append(clue)
    return clues
