"""Seeded sample games for the differential tests, spread over the options by a covering array.

There are too many combinations of options to play them all. A pairwise covering array is a short
list of combinations in which any two values of any two options occur together. So it meets every
fault that needs no more than two settings. It is built greedily, a row at a time. A test counts the
pairs that it really met in a :class:`Coverage`, and reports that.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import combinations, cycle, islice, product
from random import Random
from typing import Any

from khfs_ref import Deck, Game, Refused, Rules, deal
from khfs_ref.core.rules import OPTIONS
from khfs_verify.games.generate import Uniform, play
from khfs_verify.proofs.scopes import describe_tables

Factors = Mapping[str, Sequence[Any]]
Pair = tuple[tuple[str, Any], tuple[str, Any]]

# The sizes of the kinds, a table that the cards do not divide among, and one that they do.
_SMALL_TABLES = (
    ((3, 3), 3, 4),
    ((3, 2), 2, 3),
    ((2, 2, 2), 2, 3),
    ((4, 2), 3, 2),
    ((3, 2, 2), 3, 2),
)
_CANDIDATES = 40  # for each row; more would save a row or two


def covering_array(factors: Factors) -> list[dict[str, Any]]:
    """A few rows of values, such that any two values of two factors are together in some row."""
    random = Random(0)
    missing = _every_pair(factors)
    rows = []
    while missing:
        # Every candidate has the first missing pair, so each row makes progress.
        candidates = (
            {name: random.choice(values) for name, values in factors.items()} | dict(missing[0])
            for _ in range(_CANDIDATES)
        )
        wanted = set(missing)
        rows.append(max(candidates, key=lambda row: len(wanted & _pairs_in(row))))
        covered = _pairs_in(rows[-1])
        missing = [pair for pair in missing if pair not in covered]
    return rows


def covering_options() -> list[dict[str, Any]]:
    return covering_array(OPTIONS)


def _every_pair(factors: Factors) -> list[Pair]:
    settings = [[(name, value) for value in values] for name, values in factors.items()]
    return [pair for one, other in combinations(settings, 2) for pair in product(one, other)]


def _pairs_in(row: Mapping[str, Any]) -> set[Pair]:
    return set(combinations(row.items(), 2))


class Coverage:
    """The tables and the pairs of option values that a check has really met."""

    def __init__(self) -> None:
        self.seats: set[int] = set()
        self.pairs: set[Pair] = set()

    def add(self, rules: Rules, players: int) -> None:
        self.seats.add(players)
        self.pairs |= _pairs_in({option: getattr(rules, option) for option in OPTIONS})

    def __str__(self) -> str:
        pairs = f"{len(self.pairs)} of {len(_every_pair(OPTIONS))} pairs of option values"
        return f"{describe_tables(self.seats, through=' to ')}, {pairs}"


def numbered_deck(sizes: Sequence[int]) -> Deck:
    """A deck with kinds of these sizes, and the cards a0, a1, ..., b0, b1, ..."""
    kinds = zip("abcd", sizes, strict=False)
    return Deck.custom({kind: [f"{kind}{i}" for i in range(size)] for kind, size in kinds})


def first_deal(
    options: Mapping[str, Any], tables: Sequence[tuple[Deck, int]], random: Random
) -> Game:
    """A new game at the first of these decks and tables that has a deal."""
    for deck, players in tables[:-1]:
        with suppress(Refused):
            return deal(players, Rules(deck, **options), seed=random)
    deck, players = tables[-1]
    return deal(players, Rules(deck, **options), seed=random)


def small_games(random: Random) -> Iterator[Game]:
    """A new game on a small deck for each of the covering options, with leftovers if allowed."""
    for options, (sizes, *tables) in zip(covering_options(), cycle(_SMALL_TABLES)):
        yield first_deal(options, [(numbered_deck(sizes), seats) for seats in tables], random)


def random_play(game: Game, actions: int, random: Random, boldness: float) -> Iterator[Game]:
    """The game after each of so many random actions, of which about ``boldness`` are guesses."""
    return (later for _, later in islice(play(game, Uniform(random, boldness)), actions))


def expect(actual: object, expected: object, what: str) -> None:
    # Not an assert statement, which python -O would remove.
    if actual != expected:
        raise AssertionError(f"{what}: expected {expected!r}, got {actual!r}")
