"""Fake implementations to test the suite on: each is wrong in one way, or correct but unusual."""

import sys
from collections.abc import Callable
from functools import reduce
from itertools import count
from pathlib import Path

from tests.fakes import (
    correct,
    shapes,
    wrong_play,
    wrong_setup,
    wrong_shapes,
    wrong_views,
)
from tests.fakes.overriding import Overrides, overridden
from tests.fakes.plain import Message, Plain

_TABLES = (
    *(chapter.FAULTS for chapter in (wrong_setup, wrong_play, wrong_views, wrong_shapes)),
    wrong_shapes.WITH_NO_VIEWS,
    wrong_shapes.WITH_NO_SHOWS,
    wrong_shapes.WITH_ENDED_TURNS,
    wrong_shapes.IN_A_DUEL,
)
_FAULTS = [
    (name, rule, overrides)
    for table in _TABLES
    for rule, faults in table.items()
    for name, overrides in faults.items()
]
WRONG = {name: rule for name, rule, _ in _FAULTS}
CORRECT = [*correct.VARIANTS, *shapes.SHAPES]
OVERRIDES = {name: overrides for name, _, overrides in _FAULTS} | correct.VARIANTS | shapes.SHAPES


def fake(*parts: str | Overrides) -> type[Plain]:
    """``Plain`` with all of these: the names of fakes, or overrides."""
    return reduce(overridden, (OVERRIDES[p] if isinstance(p, str) else p for p in parts), Plain)


def in_process(*parts: str | Overrides) -> Callable[[], Callable[[Message], Message]]:
    """What ``conform`` takes. Each start has the next seed, so a run can be repeated."""
    made = fake(*parts)
    seeds = count(1)
    return lambda: made(next(seeds)).reply


def command(*names: str) -> list[str]:
    """The same as a program, from any working directory."""
    return [sys.executable, "-S", str(Path(__file__).with_name("__main__.py")), *names]
