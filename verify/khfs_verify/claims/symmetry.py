"""Symmetry reduction: cards of one kind that a question cannot tell apart.

The rules treat the cards of a kind alike, which ``side_conditions`` proves of the model. So if some
formulas are the same after some such cards are renamed, then renaming those cards throughout a
game, and throughout every world, gives a legal game in which the formulas have the same values.
Such cards are *interchangeable*.

A claim about every card then needs proof for only one card of each kind, and ``cegar`` needs to
search only one of the games that differ in such names.
"""

from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import TypeAlias

from khfs_verify.formulas import syntax
from khfs_verify.formulas.syntax import And, Formula, Or, conjunction, disjunction, junction
from khfs_verify.model.table import Table
from khfs_verify.runtime.errors import CheckFailed

Classes: TypeAlias = list[list[int]]  # for each kind, its interchangeable cards in order
Renaming: TypeAlias = Mapping[int, int]


def unnamed(table: Table, named_cards: Collection[int]) -> Classes:
    """Quantifiers treat the cards of a kind alike, so only naming a card can set it apart."""
    return [[card for card in kind if card not in named_cards] for kind in table.kinds]


def set_apart(table: Table, classes: Classes) -> list[int]:
    """The cards that are in none of the classes, in order."""
    return sorted(set(table.cards).difference(*classes))


def check_interchangeable(classes: Classes, formulas: Sequence[Formula]) -> None:
    """By renaming the cards in the formulas. Raises :class:`CheckFailed`."""
    shapes = _Shapes()
    if not all(shapes.is_kept(formula, _generators(classes)) for formula in formulas):
        raise CheckFailed("cards are taken to be interchangeable that a formula tells apart")


def up_to_symmetry(formula: Formula, classes: Classes) -> Formula:
    """A formula that implies this one, and is true after renaming any game in which this one is.

    Of the alternatives of a disjunction that differ only in the names of cards, it keeps one.
    """
    shapes = _Shapes()
    generators = _generators(classes)
    is_conjunction, parts = junction(formula)
    if len(parts) < 2 or not shapes.is_kept(formula, generators):
        return formula
    if is_conjunction:
        for index, part in enumerate(parts):
            if (reduced := up_to_symmetry(part, classes)) is not part:
                return conjunction([*parts[:index], reduced, *parts[index + 1 :]])
        return formula
    kept = [
        up_to_symmetry(part, still_interchangeable(classes, part))
        for part in _one_of_each_orbit(parts, generators, shapes)
    ]
    return formula if kept == parts else disjunction(kept)


def still_interchangeable(classes: Classes, formula: Formula) -> Classes:
    """Of each class, the cards that the formula cannot tell from the last."""
    shapes = _Shapes()

    def like_the_last(cards: list[int]) -> list[int]:
        if shapes.is_kept(formula, _generators([cards])):
            return cards
        return [c for c in cards if shapes.is_kept(formula, [{c: cards[-1], cards[-1]: c}])]

    return list(map(like_the_last, classes))


def _one_of_each_orbit(
    parts: list[Formula], generators: list[Renaming], shapes: "_Shapes"
) -> Iterator[Formula]:
    by_shape = dict(zip(shapes.of(parts, {}), parts, strict=True))
    images = [
        dict(zip(by_shape, shapes.of(list(by_shape.values()), g), strict=True)) for g in generators
    ]
    seen: set[int] = set()
    for shape, part in by_shape.items():
        if shape not in seen:
            yield part
        waiting = [shape]
        while waiting:
            if (reached := waiting.pop()) not in seen:
                seen.add(reached)
                waiting += (image[reached] for image in images)


def _generators(classes: Classes) -> list[Renaming]:
    """A swap and a rotation of each class. Together they give every renaming within the classes."""
    cycles = (cycle for cards in classes if cards[1:] for cycle in (cards[:2], cards))
    return [dict(pairwise((*cycle, cycle[0]))) for cycle in cycles]


class _Shapes:
    """Numbers for formulas: the same for those that differ only in the order of unordered parts."""

    def __init__(self) -> None:
        self._numbers: dict[Hashable, int] = {}

    def is_kept(self, formula: Formula, renamings: list[Renaming]) -> bool:
        shape = self.of([formula], {})
        return all(self.of([formula], renaming) == shape for renaming in renamings)

    def of(self, formulas: list[Formula], renaming: Renaming) -> list[int]:
        """The numbers of the formulas with their cards renamed."""
        numbers: dict[Formula, int] = {}
        for formula in syntax.subformulas(*formulas):
            parts = [numbers[part] for part in syntax.parts_of(formula)]
            key: Hashable
            match formula:
                case syntax.At(card, other) | syntax.Secret(other, card):
                    key = other, renaming.get(card, card)
                case syntax.Public("named", int(card)):
                    key = "named", renaming.get(card, card)
                case And() | Or():
                    key = frozenset(parts)
                case syntax.AtLeast(number):
                    key = number, *sorted(parts)
                case syntax.Knows(seats) | syntax.Common(seats):
                    key = seats, *parts
                case _:
                    key = tuple(parts) or formula
            numbers[formula] = self._numbers.setdefault((type(formula), key), len(self._numbers))
        return [numbers[formula] for formula in formulas]
