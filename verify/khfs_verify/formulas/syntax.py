"""Formulas with their names resolved and their quantifiers written out. Cards are numbers."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from khfs_ref import Ask, Game


@dataclass(frozen=True)
class At:
    """The card is with this seat or, with None, in the centre."""

    card: int
    seat: int | None


@dataclass(frozen=True)
class Public:
    """``out``, ``winner``, ``to_act``, ``phase`` or ``asked``: the same in every world."""

    name: str
    value: int | str


@dataclass(frozen=True)
class Not:
    part: "Formula"


@dataclass(frozen=True)
class And:
    parts: tuple["Formula", ...]


@dataclass(frozen=True)
class Or:
    parts: tuple["Formula", ...]


@dataclass(frozen=True)
class Knows:
    seat: int
    part: "Formula"


@dataclass(frozen=True)
class Common:
    part: "Formula"


@dataclass(frozen=True)
class Solved:
    seat: int


Epistemic: TypeAlias = Knows | Common | Solved
Formula: TypeAlias = At | Public | Not | And | Or | Epistemic
TRUE, FALSE = And(()), Or(())


class PublicStatus(NamedTuple):
    """The public side of one moment."""

    phase: str
    to_act: int | None
    out: tuple[int, ...]
    winner: int | None
    asked: int

    @classmethod
    def of(cls, game: Game) -> "PublicStatus":
        asked = sum(isinstance(event, Ask) for event in game.events)
        return cls(game.phase, game.to_act, game.out, game.winner, asked)

    def says(self, atom: Public) -> bool:
        if atom.name == "asked":
            return self.asked >= int(atom.value)
        return atom.value in (self.out if atom.name == "out" else (getattr(self, atom.name),))


def subformulas(formula: Formula) -> Iterator[Formula]:
    yield formula
    if isinstance(formula, And | Or):
        for part in formula.parts:
            yield from subformulas(part)
    elif isinstance(formula, Not | Knows | Common):
        yield from subformulas(formula.part)


def is_epistemic(formula: Formula) -> bool:
    return any(isinstance(part, Epistemic) for part in subformulas(formula))
