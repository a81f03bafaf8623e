"""Seeded games for the cross-checks, chosen so that every pair of option values occurs."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import combinations, cycle, product
from random import Random
from typing import Any

from khfs_ref import Accuse, Ask, Deck, Game, Refused, Rules, deal
from khfs_ref.core.rules import OPTIONS
from khfs_ref.errors import listed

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


def covering(factors: Factors) -> list[dict[str, Any]]:
    """A few rows of values, such that any two values of two factors stand together in some row."""
    random, missing, rows = Random(0), _every_pair(factors), []
    while missing:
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
    return covering(OPTIONS)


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
        seats = sorted(self.seats)
        is_range = len(seats) > 2 and seats == list(range(seats[0], seats[-1] + 1))
        tables = f"{seats[0]} to {seats[-1]}" if is_range else listed(map(str, seats or [0]))
        return f"{tables} seats, {pairs}"


def numbered_deck(sizes: Sequence[int]) -> Deck:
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
    for _ in range(actions):
        if not (legal := game.legal_actions()):
            return
        kind = Accuse if random.random() < boldness else Ask
        game = game.apply(random.choice([a for a in legal if isinstance(a, kind)] or legal))
        yield game


def expect(actual: object, expected: object, what: str) -> None:
    # Not an assert statement, which python -O would remove.
    if actual != expected:
        raise AssertionError(f"{what}: expected {expected!r}, got {actual!r}")
