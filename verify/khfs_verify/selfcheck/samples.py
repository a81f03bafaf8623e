"""Seeded inputs for the differential tests: games that are spread over the options, and formulas.

There are too many combinations of options to play them all. A pairwise covering array is a short
list of combinations in which any two values of any two options occur together. So it meets every
fault that needs no more than two settings. It is built greedily, a row at a time. A test counts the
pairs that it really met in a :class:`Coverage`, and reports that.

The formulas are generated from the grammar, about the seats and cards of one game.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import combinations, cycle, islice, product
from random import Random
from typing import Any, NamedTuple

from khfs_ref import Deck, Game, Refused, Rules, deal
from khfs_ref.core.rules import OPTIONS, UNDEALT
from khfs_verify.games.generate import Uniform, play
from khfs_verify.proofs.scopes import describe_tables

Factors = Mapping[str, Sequence[Any]]
Pair = tuple[tuple[str, Any], tuple[str, Any]]

# Each row: the cards of each kind, a number of seats that leaves cards over, and one that does not.
_SMALL_TABLES = (
    ((3, 3), 3, 4),
    ((3, 2), 2, 3),
    ((2, 2, 2), 2, 3),
    ((4, 2), 3, 2),
    ((3, 2, 2), 3, 2),
)
_CANDIDATES = 40  # tried for each row of the covering array; more would save a row or two

# The productions. A capital in braces is a nonterminal: F and G are a deep and a shallower formula,
# V a variable with its body, S a seat, W a seat or the spectator, X a card, N a number, R a sign.
# A production that is listed twice is twice as likely.
_WITHOUT_KNOWLEDGE = (
    *("({F} and {G})", "({F} or {G})", "({F} -> {G})", "(forall {V})", "(exists {V})"),
    *("count({V}) {R} {N}", "questions {R} count({V})", "count({V}) {R} questions"),
    "count(t in seats: holds(t, {X}) or out(t)) {R} count({V})",
    *("previously({F})", "previously({F})", "once({F})", "so_far({F})"),
    *("since({F}, {G})", "since({G}, {F})"),
)
_KNOWLEDGE = (
    *("K({W}, {F})", "K({S}, {F})", "K({S}, not {F})", "Kw({W}, {F})", "Kw({S}, {F})"),
    *("E({F})", "D({F})", "C({F})", "E({{S}, {S}}, {F})", "D({{S}, {S}}, {F})"),
    "C({{S}, {S}}, {F})",
)
_SECRET = (
    *("holds({S}, {X})", "hidden({X})", "holds({S}, {X})", "hidden({X})"),
    *("shows({S}, {X})", "guessed({X})", "once(shows({S}, {X}))", "once(guessed({X}))"),
)
_PUBLIC = (
    *("out({S})", "winner({S})", "to_act({S})", "asker({S})", "addressee({S})", "same({S}, {S})"),
    *("asks({S})", "accuses({S})", "shows({S})", "passes({S})", "named({X})", "lapsed"),
    *("phase(ask)", "phase(show)", "phase(over)", "asked({N})", "questions {R} {N}"),
)
_SOLVED = "solved({S})", "solved({W})"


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
    """A new game on a small deck for each of the covering options, with leftovers if allowed.

    Every other game that may have a hand size has one, so that several cards are left over.
    """
    has_a_size = {leftovers: cycle((True, False)) for leftovers in UNDEALT}
    for options, (sizes, *tables) in zip(covering_options(), cycle(_SMALL_TABLES)):
        if options["leftovers"] in UNDEALT and next(has_a_size[options["leftovers"]]):
            options["hand_size"], tables = 1, [2]
        yield first_deal(options, [(numbered_deck(sizes), seats) for seats in tables], random)


def random_play(game: Game, actions: int, random: Random, boldness: float) -> Iterator[Game]:
    """The game after each of so many random actions, of which about ``boldness`` are guesses."""
    return (later for _, later in islice(play(game, Uniform(random, boldness)), actions))


def expect(actual: object, expected: object, what: str) -> None:
    # Not an assert statement, which python -O would remove.
    if actual != expected:
        raise AssertionError(f"{what}: expected {expected!r}, got {actual!r}")


def random_formula(
    game: Game, random: Random, depth: int, knowledge: bool = True, around: str = ""
) -> str:
    """A formula whose operators nest ``depth`` deep, with or without ``knowledge``.

    If a formula is given as ``around``, it takes the place of the deepest atom.
    """
    return _Generator(game, random, knowledge).formula(_Context(depth, around))


class _Context(NamedTuple):
    """The depth that is left, the formula for the bottom if any, and the variables in scope."""

    depth: int
    innermost: str
    seats: tuple[str, ...] = ()
    cards: tuple[str, ...] = ()


class _Generator:
    def __init__(self, game: Game, random: Random, knowledge: bool) -> None:
        self._deck = game.rules.deck
        self._seats = list(map(str, range(game.players)))
        self._secret = (*_SECRET, "face_down({X})") if game.face_down else _SECRET
        self._random = random
        self._knowledge = knowledge

    def formula(self, context: _Context) -> str:
        if context.innermost and context.depth == 0:
            return context.innermost
        productions = self._productions(context.depth)
        production = self._random.choice(("", "", "not ")) + self._random.choice(productions)
        return re.sub(r"{([A-Z])}", lambda found: self._expand(found[1], context), production)

    def _productions(self, depth: int) -> Sequence[str]:
        chance = self._random.random
        if depth > 0:
            return _KNOWLEDGE if self._knowledge and chance() < 0.55 else _WITHOUT_KNOWLEDGE
        if self._knowledge:
            return (*self._secret, *_SOLVED) if chance() < 0.75 else _PUBLIC
        return self._secret if chance() < 0.4 else _PUBLIC

    def _expand(self, nonterminal: str, context: _Context) -> str:
        random = self._random
        match nonterminal:
            case "F":
                return self.formula(context._replace(depth=context.depth - 1))
            case "G":
                depth = random.randrange(context.depth)
                return self.formula(context._replace(depth=depth, innermost=""))
            case "V":
                return self._binding(context)
            case "S":
                return self._name(context.seats, self._seats)
            case "W":
                return self._name(context.seats, [*self._seats, "spectator"])
            case "X":
                return self._name(context.cards, self._deck.cards)
            case "N":
                return random.choice("123")
        return random.choice(("<", "<=", "=", ">=", ">"))

    def _binding(self, context: _Context) -> str:
        inner = context._replace(depth=context.depth - 1)
        if self._random.random() < 0.5:
            variable = f"s{context.depth}"
            domain = "seats"
            inner = inner._replace(seats=(*context.seats, variable))
        else:
            variable = f"c{context.depth}"
            domain = self._random.choice(("cards", *self._deck.kind_names))
            inner = inner._replace(cards=(*context.cards, variable))
        return f"{variable} in {domain}: {self.formula(inner)}"

    def _name(self, variables: Sequence[str], constants: Sequence[str]) -> str:
        is_variable = bool(variables) and self._random.random() < 0.7
        return self._random.choice(variables if is_variable else constants)
