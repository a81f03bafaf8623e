"""All the worlds that fit what is public in a game, and what each seat can tell apart.

Only the set of cards that one seat has shown another matters, not the order or the repeats, and a
secret wrong guess matters only in that its accuser sees the centre. Worlds that differ in no more
than that satisfy the same formulas, so they are one here, and a long game has no more variables
than a short one.
"""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from functools import cache

from khfs_ref import Ask, Deck, Show
from khfs_ref.records.referee import Transcript
from khfs_verify.bridge import card_numbers
from khfs_verify.knowledge.counting.ordering import tight_order
from khfs_verify.knowledge.counting.puzzle import puzzle_of
from khfs_verify.knowledge.evidence import gather
from khfs_verify.knowledge.nested.space import Set, Space
from khfs_verify.model.notepad import HoldsOneOf, Lacks, Note, SolutionIs

Pair = tuple[int, int]  # asker, shower


class PublicHistory:
    """``shows`` has, for each pair of seats, the cards that each of its shows could have been."""

    def __init__(self, spectators: Transcript) -> None:
        self.evidence = gather(spectators)
        self.notes = self.evidence.notes
        self.puzzle = puzzle_of(self.evidence)
        self.shows: dict[Pair, list[frozenset[int]]] = {}
        for asked, shown in answered(spectators):
            named = card_numbers(self.evidence.deck, asked.cards)
            cards = [c for c in named if self.puzzle and shown.player in self.puzzle.places[c]]
            self.shows.setdefault((asked.player, shown.player), []).append(frozenset(cards))

    def card_order(self) -> list[int]:
        groups = {
            (pair, cards) for pair, shows in self.shows.items() for cards in shows if len(cards) > 1
        }
        cards = range(len(self.evidence.deck.cards))
        return tight_order(cards, [group for _, group in groups])


def answered(transcript: Transcript) -> Iterator[tuple[Ask, Show]]:
    asked = Ask(0, ())
    for entry in transcript.entries:
        if isinstance(entry.event, Ask):
            asked = entry.event
        elif isinstance(entry.event, Show):
            yield asked, entry.event


def legal_deals(space: Space, deck: Deck, sizes: Sequence[int], within: Set) -> Set:
    at, centre = space.at, space.seats
    return space.all_of(
        [
            space.all_of(space.exactly(1, at[card]) for card in reversed(space.order)),
            within,
            *(space.exactly(1, (at[c][centre] for c in card_numbers(deck, k))) for k in deck.kinds),
            *(space.exactly(size, (card[s] for card in at)) for s, size in enumerate(sizes)),
        ]
    )


def fitting(space: Space, note: Note) -> Set:
    if isinstance(note, Lacks | HoldsOneOf):
        holds_one = space.any_of(space.at[card][note.seat] for card in note.cards)
        return holds_one if isinstance(note, HoldsOneOf) else ~holds_one
    is_solution = space.all_of(space.at[card][space.seats] for card in note.cards)
    return is_solution if isinstance(note, SolutionIs) else ~is_solution


class Worlds:
    """``deals`` may give the legal deals, if they are at hand. Seats in ``out`` saw the centre."""

    def __init__(
        self, space: Space, history: PublicHistory, out: Collection[int], deals: Set | None = None
    ) -> None:
        self.space, self.history, self._out = space, history, out
        self.centre = [card[space.seats] for card in space.at]
        self.seen = {
            pair: {card: space.seen(*pair, card) for card in frozenset().union(*shows)}
            for pair, shows in history.shows.items()
        }
        self.unobserved = cache(self._unobserved)
        evidence, puzzle = history.evidence, history.puzzle
        if puzzle is None:
            self.all = space.nothing
            return
        ruled_out = space.cube(
            ~variable
            for variables, places in zip(space.at, puzzle.places, strict=True)
            for place, variable in enumerate(variables)
            if place not in places
        )
        noted = space.all_of([ruled_out, *(fitting(space, note) for note in history.notes)])
        if deals is None:
            deals = legal_deals(space, evidence.deck, evidence.hand_sizes, noted)
        self.all = space.all_of([deals, noted, *map(self._choices, self.seen)])

    def _choices(self, pair: Pair) -> Set:
        """The sets of cards that the shows between two seats may have revealed."""
        space, seen = self.space, self.seen[pair]
        revealed = space.cube(~variable for variable in seen.values())
        for cards, times in Counter(self.history.shows[pair]).items():
            for _ in range(min(times, len(cards))):  # after that a repeat can reveal nothing new
                revealed = space.any_of([revealed.exists(seen[c]) & seen[c] for c in cards])
        held = (variable.imp(space.at[card][pair[1]]) for card, variable in seen.items())
        return space.all_of([revealed, *held])

    def _unobserved(self, seat: int, *, keep_centre: bool = False) -> Set:
        """The variables that the seat does not see, as a cube to quantify over."""
        hands = (v for card in self.space.at for place, v in enumerate(card[:-1]) if place != seat)
        shown = (v for pair, seen in self.seen.items() if seat not in pair for v in seen.values())
        centre = () if keep_centre or seat in self._out else self.centre
        return self.space.cube([*hands, *shown, *centre])

    def alike(self, seat: int, worlds: Set) -> Set:
        """The worlds that the seat cannot tell from one of these."""
        self.space.check_time()
        return self.all & worlds.exists(self.unobserved(seat))
