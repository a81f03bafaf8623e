"""What one seat can deduce as a game goes on, kept up to date incrementally.

A bot asks after every question whether its seat knows the solution, and an exact count each time
would be slow. Mostly the seat does not know, and the cheapest proof of that is a witness: a second
deal that fits the seat's clues and has another solution. So we keep the deals that are one swap
away from the real one, drop each when a clue rules it out, and count only when none is left.

Looking at the real deal saves time and leaks nothing: a witness that fits is one of the deals that
the count would find, so every answer is the one that the seat's exact notepad gives.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

from khfs_ref import Fact, Record
from khfs_ref.core.events import RecordEvent
from khfs_ref.records.referee import Entry, Transcript, transcribe
from khfs_verify.bridge import card_numbers
from khfs_verify.deduction.constraints import Quota, constraint_of
from khfs_verify.deduction.counting.model_counting import check_deck_size, count_residual
from khfs_verify.deduction.evidence import Clue, clues_in, gather
from khfs_verify.deduction.propagation import propagate
from khfs_verify.deduction.residual import Residual
from khfs_verify.formulas.syntax import At, Secret, subformulas
from khfs_verify.games.house_rules import read_house
from khfs_verify.games.position import Position

_Deal = list[frozenset[int]]  # the cards of each seat, and then of the centre


class Deductions:
    """One seat's clues in one game. Ask it only between questions, and never about the past.

    ``beliefs`` are extra facts, which are taken as true unless they contradict the clues.
    """

    def __init__(self, start: Position, seat: int) -> None:
        self._seat = seat
        self._deck = start.table.rules.deck
        self._record_at_start = start.game.record_for(seat)
        self._hand_sizes = start.game.hand_sizes
        self._evidence_at_start = gather(self._transcript_of(()))
        self._house_gives_clues = _house_speaks_of_secrets(start.table)
        self._position = start
        self._clues: tuple[Clue, ...] = ()
        self._real_deal, *self._witnesses = _nearby_deals(start, seat)
        self._known_solution: tuple[str, ...] | None = None
        if self._house_gives_clues:
            self._learn(self._new_clues_in_record(start))

    def solution(self, position: Position, beliefs: Sequence[Fact] = ()) -> tuple[str, ...] | None:
        """The solution, if only one is possible."""
        if self._known_solution:
            return self._known_solution
        self._catch_up(position)
        believed = self._clues_of(beliefs)
        if len(self._deals_that_fit(believed)) > 1:  # no two of them have the same solution
            return None
        residual = self._residual(believed)
        solutions = count_residual(residual).solutions if residual else {}
        if not solutions:
            assert beliefs, "the real deal fits a real view"
            return self.solution(position)
        if len(solutions) > 1:
            return None
        cards = tuple(self._deck.cards[card] for card in min(solutions))
        if not beliefs:
            self._known_solution = cards
        return cards

    def residual(self, position: Position, beliefs: Sequence[Fact] = ()) -> Residual:
        """All that the seat knows, as a residual problem that some deal fits."""
        self._catch_up(position)
        believed = self._clues_of(beliefs)
        residual = self._residual(believed)
        if residual and (self._deals_that_fit(believed) or count_residual(residual).deals):
            return residual
        assert beliefs, "the real deal fits a real view"
        return self.residual(position)

    def _residual(self, believed: tuple[Clue, ...]) -> Residual | None:
        check_deck_size(self._deck)
        return propagate(replace(self._evidence_at_start, clues=self._clues + believed))

    def _deals_that_fit(self, believed: tuple[Clue, ...]) -> list[_Deal]:
        return _fitting([self._real_deal, *self._witnesses], believed)

    def _catch_up(self, position: Position) -> None:
        if position is self._position:
            return
        if self._house_gives_clues:
            self._learn(self._new_clues_in_record(position))
        else:
            self._learn(self._clues_of(position.seen_since(self._position, self._seat)))
        self._position = position

    def _new_clues_in_record(self, position: Position) -> tuple[Clue, ...]:
        """This reads the whole record again, since a house rule may look back to the start."""
        known = {clue.note for clue in self._clues}
        evidence = gather(transcribe(position.record_for(self._seat)))
        return tuple(clue for clue in evidence.clues if clue.note not in known)

    def _learn(self, clues: tuple[Clue, ...]) -> None:
        self._clues += clues
        self._witnesses = _fitting(self._witnesses, clues)

    def _clues_of(self, events: Sequence[RecordEvent]) -> tuple[Clue, ...]:
        return tuple(clues_in(self._transcript_of(events), {})) if events else ()

    def _transcript_of(self, events: Sequence[RecordEvent]) -> Transcript:
        """The events of a view are legal and include every pass, so they need no referee."""
        entries = tuple(Entry(index, event) for index, event in enumerate(events))
        return Transcript(self._record_at_start, self._hand_sizes, entries, None, None)


@lru_cache(maxsize=8)
def _house_speaks_of_secrets(table: Record) -> bool:
    """Whether a house rule speaks of unseen cards. Other rules tell a seat nothing new."""
    parts = subformulas(*(rule.formula for rule in read_house(table)))
    return any(isinstance(part, At | Secret) for part in parts)


def _nearby_deals(start: Position, seat: int) -> Iterator[_Deal]:
    """The real deal, then each that swaps a hidden card with one of its kind in another's hand."""
    game = start.game
    deck = start.table.rules.deck
    real = [frozenset(card_numbers(deck, cards)) for cards in (*game.hands, game.solution)]
    yield real
    *hands, centre = real
    for kind in deck.kinds:
        of_kind = frozenset(card_numbers(deck, kind))
        for holder, hand in enumerate(hands):
            if holder == seat:
                continue
            for card in hand & of_kind:
                swapped = (centre & of_kind) | {card}
                deal = real.copy()
                deal[holder] = hand ^ swapped
                deal[-1] = centre ^ swapped
                yield deal


def _fitting(deals: list[_Deal], clues: Sequence[Clue]) -> list[_Deal]:
    """The deals that are known to fit. A clue that is no quota drops all, which costs only time."""
    for clue in clues:
        if not deals:
            break
        quota = constraint_of(clue.note, centre=len(deals[0]) - 1)
        if not isinstance(quota, Quota):
            return []
        place, cards, least, most = quota
        deals = [deal for deal in deals if least <= len(deal[place].intersection(cards)) <= most]
    return deals
