"""Branch distance, as in search-based testing: how far a formula is from being true in a game.

A conjunction is as far as the sum of its parts, a disjunction as its nearest part, and a count as
the parts that it lacks. The distance is 0 just if the formula may be true: exactly so without
knowledge, and with it if whatever is true may be known or not, as suits.

It only guides a search. Whoever reports a game has the formula evaluated properly.
"""

import math
from typing import NamedTuple, TypeAlias

from khfs_ref import Accusation, Action, Show
from khfs_verify.formulas import syntax
from khfs_verify.formulas.moments import Moment
from khfs_verify.formulas.monitor import Places, places_in
from khfs_verify.formulas.syntax import TRUE, Formula
from khfs_verify.games.position import Position

Distances: TypeAlias = tuple[float, float]  # from being true, and from being false

# Any action may change a passing atom, progress takes a turn, and a card's place another deal.
_PASSING, _PROGRESS, OTHER_DEAL = 0.0001, 1.0, 10_000.0
_LASTING_ATOMS = ("asked", "out", "winner")
_SECRET_OF_EVENT: dict[type, str] = {Show: "shown", Accusation: "guessed"}


class Point(NamedTuple):
    """A moment of a game, with the distances of each subformula."""

    position: Position
    moment: Moment
    places: Places
    distances: list[Distances]

    @property
    def distance(self) -> float:
        return self.distances[-1][0]

    @property
    def turns_left(self) -> float:
        """The distance without what any action may change."""
        return self.distance if self.distance == math.inf else math.floor(self.distance)


class Landscape:
    """The distances of one formula along any game."""

    def __init__(self, formula: Formula) -> None:
        parts = syntax.subformulas(formula, parts_of=_parts_of)
        index = {part: number for number, part in enumerate(parts)}
        self._parts = [(part, [index[each] for each in _parts_of(part)]) for part in parts]

    def start(self, position: Position) -> Point:
        return self._point(position, Moment.start(position.game), places_in(position.game), None)

    def after(self, point: Point, action: Action) -> Point:
        """Raises :class:`Refused`."""
        position = point.position.after(action)
        return self._point(
            position, point.moment.then(position.game), point.places, point.distances
        )

    def _point(
        self, position: Position, now: Moment, places: Places, before: list[Distances] | None
    ) -> Point:
        found: list[Distances] = []
        action_name = _SECRET_OF_EVENT.get(type(now.action))
        for number, (formula, indices) in enumerate(self._parts):
            parts = [found[index] for index in indices]
            kind = type(formula)
            if kind is syntax.And:
                to_true, to_false = zip((0, math.inf), *parts, strict=True)
                value = sum(to_true), min(to_false)
            elif kind is syntax.Or:
                to_true, to_false = zip((math.inf, 0), *parts, strict=True)
                value = min(to_true), sum(to_false)
            elif kind is syntax.Not:
                value = parts[0][::-1]
            elif isinstance(formula, syntax.Secret):
                is_picked = formula.name == action_name and formula.card in (now.picked or ())
                value = _atom(is_picked, _PASSING)
            elif isinstance(formula, syntax.Public):
                value = _public(formula, now)
            elif isinstance(formula, syntax.At):
                value = _atom((formula.card, formula.seat) in places, OTHER_DEAL)
            elif isinstance(formula, syntax.Since):
                was = before[number] if before else (_PASSING, 0)
                value = _since(formula, parts[0], parts[1], was)
            elif kind is syntax.Previously:
                was = before[indices[0]] if before else (_PASSING, 0)
                value = was[0] and _PASSING + parts[0][0], was[1] and _PASSING + parts[0][1]
            elif isinstance(formula, syntax.AtLeast):
                to_true, to_false = (tuple(sorted(each)) for each in zip(*parts, strict=True))
                may_stay_true = formula.number - 1
                value = sum(to_true[: formula.number]), sum(to_false[: len(parts) - may_stay_true])
            else:  # only what is true can be known
                value = parts[0][0] if parts else 0, 0
            found.append(value)
        return Point(position, now, places, found)


def _parts_of(formula: Formula) -> tuple[Formula, ...]:
    """To show a card, a seat must hold it. That changes no value, and tells which deals will do."""
    match formula:
        case syntax.And((syntax.Public("shows", int(seat)), syntax.Secret("shown", card))):
            return *formula.parts, syntax.At(card, seat)
    return syntax.parts_of(formula)


def _atom(is_true: bool, to_change: float) -> Distances:
    return (0, to_change) if is_true else (to_change, 0)


def _public(atom: syntax.Public, now: Moment) -> Distances:
    if atom.name not in _LASTING_ATOMS:
        return _atom(now.satisfies(atom), _PASSING)
    if now.satisfies(atom):
        return 0, math.inf
    return _PROGRESS * (int(atom.value) - now.asked if atom.name == "asked" else 1), 0


def _since(formula: syntax.Since, kept: Distances, began: Distances, was: Distances) -> Distances:
    may_be_true = not began[0] or not (kept[0] or was[0])
    may_be_false = not began[1] and not (kept[1] and was[1])
    to_end = math.inf if formula.kept is TRUE else _PASSING + kept[1] + began[1]
    return 0 if may_be_true else _PROGRESS + began[0], 0 if may_be_false else to_end
