"""What one seat can deduce as a game goes on, worked out as cheaply as will do."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

from khfs_ref import Fact, Record
from khfs_ref.core.events import RecordEvent
from khfs_ref.records.referee import Entry, Transcript, transcribe
from khfs_verify.bridge import card_numbers
from khfs_verify.deduction.counting.model_counting import check_deck_size, solve
from khfs_verify.deduction.evidence import Clue, Evidence, gather
from khfs_verify.deduction.propagation import Puzzle, puzzle_of
from khfs_verify.formulas.syntax import At, Secret, subformulas
from khfs_verify.games.house_rules import read_house
from khfs_verify.games.position import Position
from khfs_verify.model.notepad import HoldsOneOf, Lacks, SolutionIsNot

_Places = list[frozenset[int]]  # the cards of each seat, and then of the centre


class Deductions:
    """Ask only between questions. ``beliefs`` are taken as true for as long as they can be.

    A seat mostly does not know the solution, and the cheapest proof is a second deal that fits its
    notes and differs from the real one by a swap. That look at the real deal saves time and tells
    nothing: every answer is the one that the seat's exact notepad gives.
    """

    def __init__(self, start: Position, seat: int) -> None:
        self._seat, self._deck = seat, start.table.rules.deck
        self._start, self._sizes = start.game.record_for(seat), start.game.hand_sizes
        self._house_tells = _speaks_of_secrets(start.table)
        self._evidence, self._position = self._gathered(()), start
        self._fitting = list(_nearby_deals(start, seat))
        self._clues: tuple[Clue, ...] = ()
        if self._house_tells:
            self._learn(self._news_from_scratch(start))
        self._known: tuple[str, ...] | None = None

    def solution(self, position: Position, beliefs: Sequence[Fact] = ()) -> tuple[str, ...] | None:
        if self._known:
            return self._known
        self._catch_up(position)
        believed = self._clues_of(beliefs)
        if len(_that_fit(self._fitting, believed)) > 1:
            return None
        puzzle = self._puzzle(believed)
        solutions = solve(puzzle).solutions if puzzle else {}
        if not solutions:
            assert beliefs, "the real deal fits a real view"
            return self.solution(position)
        if len(solutions) > 1:
            return None
        cards = tuple(self._deck.cards[card] for card in min(solutions))
        self._known = None if beliefs else cards
        return cards

    def puzzle(self, position: Position, beliefs: Sequence[Fact] = ()) -> Puzzle:
        self._catch_up(position)
        believed = self._clues_of(beliefs)
        puzzle = self._puzzle(believed)
        if puzzle and (_that_fit(self._fitting, believed) or solve(puzzle).deals):
            return puzzle
        assert beliefs, "the real deal fits a real view"
        return self.puzzle(position)

    def _puzzle(self, believed: tuple[Clue, ...]) -> Puzzle | None:
        check_deck_size(self._deck)
        return puzzle_of(replace(self._evidence, clues=self._clues + believed))

    def _catch_up(self, position: Position) -> None:
        if position is self._position:
            return
        if self._house_tells:
            self._learn(self._news_from_scratch(position))
        else:
            self._learn(self._gathered(position.seen_since(self._position, self._seat)).clues)
        self._position = position

    def _news_from_scratch(self, position: Position) -> tuple[Clue, ...]:
        """A house rule may look back to the start."""
        known = {clue.note for clue in self._clues}
        evidence = gather(transcribe(position.record_for(self._seat)))
        return tuple(clue for clue in evidence.clues if clue.note not in known)

    def _learn(self, clues: tuple[Clue, ...]) -> None:
        self._clues += clues
        self._fitting[1:] = _that_fit(self._fitting[1:], clues)  # the first is the real deal

    def _clues_of(self, beliefs: Sequence[Fact]) -> tuple[Clue, ...]:
        return self._gathered(beliefs).clues if beliefs else ()

    def _gathered(self, events: Sequence[RecordEvent]) -> Evidence:
        """A view is legal and has every pass, so it needs no referee."""
        entries = tuple(Entry(position, event) for position, event in enumerate(events))
        return gather(Transcript(self._start, self._sizes, entries, None, None))


@lru_cache(maxsize=8)
def _speaks_of_secrets(table: Record) -> bool:
    """Other house rules tell nothing that a seat has not seen."""
    parts = subformulas(*(rule.formula for rule in read_house(table)))
    return any(isinstance(part, At | Secret) for part in parts)


def _nearby_deals(start: Position, seat: int) -> Iterator[_Places]:
    """The real deal, and each in which a card of the centre has changed places with one of its
    kind in another seat's hand."""
    game, deck = start.game, start.table.rules.deck
    real = [frozenset(card_numbers(deck, cards)) for cards in (*game.hands, game.solution)]
    yield real
    for kind in deck.kinds:
        numbers = frozenset(card_numbers(deck, kind))
        for holder, hand in enumerate(real[:-1]):
            for card in hand & numbers if holder != seat else ():
                swapped, places = real[-1] & numbers | {card}, real.copy()
                places[holder], places[-1] = hand ^ swapped, real[-1] ^ swapped
                yield places


def _that_fit(deals: list[_Places], clues: Sequence[Clue]) -> list[_Places]:
    """Those that plainly fit. Leaving out one too many costs only time."""
    for note, *_ in clues:
        if isinstance(note, Lacks):
            deals = [places for places in deals if places[note.seat].isdisjoint(note.cards)]
        elif isinstance(note, HoldsOneOf):
            deals = [places for places in deals if not places[note.seat].isdisjoint(note.cards)]
        elif isinstance(note, SolutionIsNot):
            deals = [places for places in deals if not places[-1].issuperset(note.cards)]
        else:
            return []
    return deals
