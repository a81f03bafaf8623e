"""Exact odds: how many deals fit a viewer's evidence, for every card and place."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from khfs_ref import BadInput, Deck
from khfs_verify.deduction.counting import inclusion_exclusion as sieve
from khfs_verify.deduction.counting.layered_dp import Budget, count_paths
from khfs_verify.deduction.evidence import AnyNote, Clue, Evidence
from khfs_verify.deduction.propagation import Puzzle, Tally, puzzle_of
from khfs_verify.model.notepad import HoldsOneOf, Lacks
from khfs_verify.runtime.errors import Undecided

MAX_CARDS = 40
MAX_WORK = 2_000_000_000  # cells of the trellis, which is some ten seconds
_ALWAYS_SIEVED = 2**13  # sets of open cards, up to which the sieve is the quicker


@dataclass(frozen=True)
class Odds:
    """``counts[card][place]``, with the centre last. Only possible solutions are listed."""

    deals: int
    counts: tuple[tuple[int, ...], ...]
    solutions: dict[tuple[int, ...], int]


def check_deck_size(deck: Deck) -> None:
    if len(deck.cards) > MAX_CARDS:
        raise BadInput(f"deduction takes at most {MAX_CARDS} cards; the deck has {len(deck.cards)}")


def count_deals(evidence: Evidence) -> Odds:
    """Raises :class:`Undecided` past the budget, which a deck of up to 22 cards never reaches."""
    check_deck_size(evidence.deck)
    puzzle = puzzle_of(evidence)
    if puzzle is None:
        return Odds(0, ((0,) * (evidence.centre + 1),) * len(evidence.deck.cards), {})
    return solve(puzzle)


def odds_so_far(evidence: Evidence, cuts: Iterable[int]) -> Iterator[Odds | None]:
    """The odds with the first so many clues, for each of some rising numbers.

    They are counted again only when a clue teaches something. None where that is past the budget.
    """
    known: dict[AnyNote, Clue] = {}
    odds, read, failures, due = None, None, 0, 0
    for cut in cuts:
        news = {
            clue.note: clue
            for clue in evidence.clues[read:cut]
            if clue.note not in known and not (odds and _is_certain(clue.note, odds))
        }
        known |= news
        if (news or read is None) and len(evidence.deck.cards) <= MAX_CARDS:
            odds = None
            if len(known) >= due:
                try:
                    odds = count_deals(replace(evidence, clues=tuple(known.values())))
                except Undecided:
                    # Each failure takes seconds, so wait for ever more notes before the next try.
                    failures += 1
                    due = len(known) + 2**failures
        read = cut
        yield odds


def _is_certain(note: AnyNote, odds: Odds) -> bool:
    """Whether the counts already show that every deal fits the note."""
    if isinstance(note, Lacks):
        return not any(odds.counts[card][note.seat] for card in note.cards)
    return isinstance(note, HoldsOneOf) and any(
        odds.counts[card][note.seat] == odds.deals for card in note.cards
    )


def solve(puzzle: Puzzle) -> Odds:
    return odds_of(puzzle, _quickest_tally(puzzle))


def odds_of(puzzle: Puzzle, tally: Tally) -> Odds:
    deals, counts = sum(tally.solutions.values()), tally.counts.tolist()
    for card, places in enumerate(puzzle.places):
        if len(places) == 1:
            counts[card][min(places)] = deals
    solutions = {cards: count for cards, count in tally.solutions.items() if count}
    return Odds(deals, tuple(map(tuple, counts)), solutions)


def _quickest_tally(puzzle: Puzzle) -> Tally:
    """The trellis is quick with few notes, and the sieve with few open cards."""
    cards = len(puzzle.open_cards)
    if cards > sieve.MAX_OPEN_CARDS or puzzle.conditions:
        return count_paths(puzzle, Budget(MAX_WORK))
    if (sieving := 2**cards * (1 + len(puzzle.one_more) ** 2)) > _ALWAYS_SIEVED:
        with suppress(Undecided):
            return count_paths(puzzle, Budget(min(12 * sieving, MAX_WORK)))
    return sieve.sieve(puzzle)
