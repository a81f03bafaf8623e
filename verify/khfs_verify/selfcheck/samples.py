"""Seeded games for the cross-checks, under every combination of options."""

from collections.abc import Iterator
from itertools import cycle, product
from random import Random
from typing import Any

from khfs_ref import Accuse, Ask, Deck, Game, Rules, deal
from khfs_ref.core.rules import OPTIONS

# The sizes of the kinds, and a table that the cards divide among and one that they do not.
_SMALL_TABLES = (
    ((3, 3), 4, 3),
    ((3, 2), 3, 2),
    ((2, 2, 2), 3, 2),
    ((4, 2), 2, 3),
    ((3, 2, 2), 2, 3),
)


def every_option() -> Iterator[dict[str, Any]]:
    return (dict(zip(OPTIONS, values, strict=True)) for values in product(*OPTIONS.values()))


def small_games(random: Random) -> Iterator[Game]:
    """A new game on a small deck for each combination of options."""
    for options, (sizes, even, uneven) in zip(every_option(), cycle(_SMALL_TABLES)):
        kinds = {
            kind: [f"{kind}{i}" for i in range(n)] for kind, n in zip("abc", sizes, strict=False)
        }
        rules = Rules(Deck.custom(kinds), **options)
        yield deal(uneven if rules.leftovers == "dealt" else even, rules, seed=random)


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
