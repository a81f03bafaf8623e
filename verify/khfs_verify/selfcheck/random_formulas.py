"""Grammar-based generation of random formulas, about the seats and cards of one game."""

import re
from collections.abc import Sequence
from random import Random
from typing import NamedTuple

from khfs_ref import Game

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
    *("out({S})", "winner({S})", "to_act({S})", "asker({S})", "same({S}, {S})"),
    *("asks({S})", "accuses({S})", "shows({S})", "passes({S})", "named({X})", "lapsed"),
    *("phase(ask)", "phase(show)", "phase(over)", "asked({N})", "questions {R} {N}"),
)
_SOLVED = "solved({S})", "solved({W})"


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
            return (*_SECRET, *_SOLVED) if chance() < 0.75 else _PUBLIC
        return _SECRET if chance() < 0.4 else _PUBLIC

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
