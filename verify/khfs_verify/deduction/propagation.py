"""An order of the cards that keeps few notes half-read at any point.

A viewer's notes boiled down to what is still open. Every way of counting starts from here.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from numpy.typing import NDArray

from khfs_verify.deduction.evidence import Evidence
from khfs_verify.deduction.house_evidence import Keeps
from khfs_verify.model.notepad import HidesOneOf, HoldsOneOf, Lacks, SolutionIs, SolutionIsNot


def tight_order(cards: Sequence[int], groups: Collection[frozenset[int]]) -> list[int]:
    """Keeps the cards of each group close together. The cost doubles with each group left open."""
    unread: dict[int, list[set[int]]] = {card: [] for card in cards}
    for group in map(set, groups):
        for card in group:
            unread[card].append(group)
    begun: set[int] = set()

    def cost(card: int) -> float:
        return sum(-1 / len(group) if id(group) in begun else 1 for group in unread[card])

    order: list[int] = []
    while unread:
        # Cards in no group come last, where they multiply nothing that is still open.
        order.append(min(unread, key=lambda card: (not unread[card], cost(card))))
        for group in unread.pop(order[-1]):
            group.remove(order[-1])
            begun.add(id(group))
    return order


Clause = tuple[int, frozenset[int]]  # a place, and cards of which it holds at least one


@dataclass(frozen=True)
class Puzzle:
    """A place is a seat or, after the last seat, the centre. An open card has several, and a
    card that lies face up has none.

    ``room`` is how many open cards each seat holds; those in ``one_more`` may hold another.
    ``clauses`` and ``not_hidden`` (sets of cards that are not all in the centre) speak of open
    cards only. ``conditions`` are what house rules ask beyond such notes.
    """

    kinds: tuple[range, ...]
    places: tuple[frozenset[int], ...]
    room: tuple[int, ...]
    clauses: tuple[Clause, ...]
    not_hidden: tuple[frozenset[int], ...]
    one_more: frozenset[int] = frozenset()
    conditions: tuple[Keeps, ...] = ()

    @property
    def centre(self) -> int:
        return len(self.room)

    @cached_property
    def open_cards(self) -> list[int]:
        return [card for card, places in enumerate(self.places) if len(places) > 1]

    @cached_property
    def groups(self) -> list[frozenset[int]]:
        """The open cards of each note."""
        kept = (frozenset(note.cards).intersection(self.open_cards) for note in self.conditions)
        return [*(cards for _, cards in self.clauses), *self.not_hidden, *dict.fromkeys(kept)]

    @property
    def card_order(self) -> list[int]:
        """The open cards, with those of each note close together."""
        fewest_places_first = sorted(self.open_cards, key=lambda card: len(self.places[card]))
        return tight_order(fewest_places_first, self.groups)

    @property
    def free_cards(self) -> list[int]:
        """The open cards that are in no note, and may be in any hand that is not full."""
        noted = frozenset().union(*self.groups)
        seats = self.one_more.union(seat for seat, room in enumerate(self.room) if room)
        return [c for c in self.open_cards if c not in noted and self.places[c] >= seats]

    @property
    def twins(self) -> list[list[int]]:
        """Every card, together with those of its kind that nothing known tells it from."""
        noted = frozenset().union(*self.groups)
        alike: dict[object, list[int]] = {}
        for kind in self.kinds:
            for card in kind:
                marks = card if card in noted else (kind, self.places[card])
                alike.setdefault(marks, []).append(card)
        return list(alike.values())

    @cached_property
    def candidates(self) -> list[list[int]]:
        """For each kind, the cards that may be in the centre."""
        return [[card for card in kind if self.centre in self.places[card]] for kind in self.kinds]


class Tally(NamedTuple):
    """What a way of counting gives: deals by open card and place, and by solution."""

    counts: NDArray[Any]
    solutions: dict[tuple[int, ...], int]


def puzzle_of(evidence: Evidence) -> Puzzle | None:
    """None if the notes plainly contradict each other. Otherwise they still may."""
    return _Pencil(evidence).worked_out()


class _Pencil:
    """The plain deductions that a player makes by hand, repeated until nothing more follows."""

    def __init__(self, evidence: Evidence) -> None:
        self.kinds, self.centre, self.quotas = evidence.kinds, evidence.centre, evidence.quotas
        self.places = [set(range(self.centre + 1)) for _ in evidence.deck.cards]
        self.face_up = evidence.face_up
        for card in self.face_up:
            self.places[card].clear()
        self.clauses: list[Clause] = []
        self.not_hidden: list[frozenset[int]] = []
        self.conditions: list[Keeps] = []
        for note in (*evidence.hand_notes, *(clue.note for clue in evidence.clues)):
            if isinstance(note, Lacks):
                for card in note.cards:
                    self.places[card].discard(note.seat)
            elif isinstance(note, HoldsOneOf):
                self.clauses.append((note.seat, frozenset(note.cards)))
            elif isinstance(note, SolutionIs):
                self.clauses += [(self.centre, frozenset([card])) for card in note.cards]
            elif isinstance(note, HidesOneOf):
                self.clauses.append((self.centre, frozenset(note.cards)))
            elif isinstance(note, SolutionIsNot):
                self.not_hidden.append(frozenset(note.cards))
            else:
                self.conditions.append(note)

    def worked_out(self) -> Puzzle | None:
        before = None
        while before != (now := sum(map(len, self.places))):
            before = now
            if not (self._use_clauses() and self._use_guesses() and self._use_quotas()):
                return None
        room, one_more = [], set()
        for seat, _, least, most in self.quotas[: self.centre]:
            held = self.places.count({seat})
            room.append(max(0, least - held))
            if most - held > room[-1]:
                one_more.add(seat)
        clauses = dict.fromkeys(self.clauses)
        strongest = [
            (seat, cards)
            for seat, cards in clauses
            if not any(seat == other and fewer < cards for other, fewer in clauses)
        ]
        places = tuple(map(frozenset, self.places))
        notes = tuple(strongest), tuple(dict.fromkeys(self.not_hidden))
        return Puzzle(
            self.kinds,
            places,
            tuple(room),
            *notes,
            frozenset(one_more),
            tuple(dict.fromkeys(self.conditions)),
        )

    def _use_clauses(self) -> bool:
        waiting, self.clauses = self.clauses, []
        for seat, cards in waiting:
            possible = [card for card in cards if seat in self.places[card]]
            if len(possible) == 1:
                self.places[possible[0]] = {seat}
            elif not possible:
                return False
            elif all(len(self.places[card]) > 1 for card in possible):
                self.clauses.append((seat, frozenset(possible)))
        return True

    def _use_guesses(self) -> bool:
        waiting, self.not_hidden = self.not_hidden, []
        for guess in waiting:
            if all(self.centre in self.places[card] for card in guess):
                doubtful = [card for card in guess if len(self.places[card]) > 1]
                if len(doubtful) == 1:
                    self.places[doubtful[0]].remove(self.centre)
                elif not doubtful:
                    return False
                else:
                    self.not_hidden.append(frozenset(doubtful))
        return True

    def _use_quotas(self) -> bool:
        for place, cards, least, most in self.quotas:
            possible = [
                places for places in self.places[cards.start : cards.stop] if place in places
            ]
            doubtful = [places for places in possible if len(places) > 1]
            held = len(possible) - len(doubtful)
            if held > most or len(possible) < least:
                return False
            for places in doubtful if held == most or len(possible) == least else ():
                places -= {place} if held == most else places - {place}
        return self.places.count(set()) == len(self.face_up)
