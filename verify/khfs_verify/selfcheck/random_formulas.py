"""Seeded formulas in the whole language, about the seats and cards of a game."""

import re
from collections.abc import Callable, Sequence
from random import Random

from khfs_ref import Game

# Each capital in braces is filled in afresh: F and G are a deep and a shallower formula, V a
# variable with its body, S a seat, W a seat or the spectator, X a card, N a number and R a sign.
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
    """With ``around``, that formula stands in for the deepest atom."""
    choice, deck, numbers = random.choice, game.rules.deck, list(map(str, range(game.players)))

    def name(variables: Sequence[str], others: Sequence[str]) -> str:
        return choice(variables if variables and random.random() < 0.7 else others)

    def formula(depth: int, seats: tuple[str, ...], cards: tuple[str, ...], core: str) -> str:
        if core and not depth:
            return core

        def bound() -> str:
            if random.random() < 0.5:
                return (
                    f"s{depth} in seats: {formula(depth - 1, (*seats, f's{depth}'), cards, core)}"
                )
            domain = choice(("cards", *deck.kind_names))
            return f"c{depth} in {domain}: {formula(depth - 1, seats, (*cards, f'c{depth}'), core)}"

        fill: dict[str, Callable[[], str]] = {
            "F": lambda: formula(depth - 1, seats, cards, core),
            "G": lambda: formula(random.randrange(depth), seats, cards, ""),
            "V": bound,
            "S": lambda: name(seats, numbers),
            "W": lambda: name(seats, [*numbers, "spectator"]),
            "X": lambda: name(cards, deck.cards),
            "N": lambda: choice("123"),
            "R": lambda: choice(("<", "<=", "=", ">=", ">")),
        }
        forms: Sequence[str]
        if depth:
            forms = _KNOWLEDGE if knowledge and random.random() < 0.55 else _WITHOUT_KNOWLEDGE
        elif random.random() < (0.75 if knowledge else 0.4):
            forms = (*_SECRET, *_SOLVED) if knowledge else _SECRET
        else:
            forms = _PUBLIC
        form = choice(("", "", "not ")) + choice(forms)
        return re.sub(r"{([A-Z])}", lambda slot: fill[slot[1]](), form)

    return formula(depth, (), (), around)
