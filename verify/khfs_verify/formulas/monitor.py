"""Filling in the atoms of formulas, and quickly for the public ones.

With its quantifiers written out a house rule has hundreds of parts, but few of its public atoms are
true at once, and the same few again and again. So only the parts above those are worked out, once.

Formulas along a game, one action at a time. This is the one meaning of the past-time operators.

A formula's *value* at a moment is itself a formula: what is left once all that is known has been
filled in. Without knowledge and in a real game, that is TRUE or FALSE. An unknown deal leaves
``At``, an unseen choice ``Picked``, and knowledge ``Dated``. No past-time operator is ever left.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import Any

from khfs_ref import Accusation, Game, Record, Show
from khfs_verify.bridge import card_numbers
from khfs_verify.formulas import syntax
from khfs_verify.formulas.moments import Moment
from khfs_verify.formulas.syntax import (
    FALSE,
    TRUE,
    And,
    Formula,
    Or,
    Previously,
    Public,
    Since,
    constant,
    parts_of,
    subformulas,
    substitute,
)

Formulas = tuple[Formula, ...]
_Atom = tuple[str, Any]  # a public atom's name and value


def replaced(
    formulas: Formulas,
    value: Callable[[Formula, Callable[[Formula], Formula]], Formula],
    done: dict[Formula, Formula] | None = None,
) -> Formulas:
    """``value`` is given each leaf, and the means to replace within it. It never gets a ``Since``,
    which is first put in terms of now and the moment before."""
    known = {} if done is None else done

    def whole(formula: Formula) -> Formula:
        return known.get(formula) or substitute(formula, leaf, known)

    def leaf(part: Formula) -> Formula:
        if isinstance(part, Since):
            return whole(Or((part.began, And((part.kept, Previously(part))))))
        return value(part, whole)

    return tuple(map(whole, formulas))


def with_public_atoms(formulas: Formulas, moment: Moment) -> Formulas:
    """Those within knowledge or ``previously`` stay. ``named`` comes last, as it varies most."""
    for of_cards in (False, True):
        filler = _filler(formulas, of_cards)
        if filler.atoms:
            asked = [atom for atom in filler.asked if atom[1] <= moment.asked]
            formulas = _filled(filler, (filler.atoms & moment.true_atoms).union(asked))
    return formulas


class _Filler:
    """For the atoms ``named``, or else for all the other public ones."""

    def __init__(self, formulas: Formulas, of_cards: bool) -> None:
        self._formulas = formulas
        self._above: dict[_Atom, list[Formula]] = defaultdict(list)
        below: dict[Formula, set[_Atom]] = {}
        for part in subformulas(*formulas):
            below[part] = set[_Atom]().union(*map(below.__getitem__, parts_of(part)))
            if isinstance(part, Public) and (part.name == "named") == of_cards:
                below[part].add((part.name, part.value))
            for atom in below[part]:
                self._above[atom].append(part)
        self.atoms = frozenset(self._above)
        self.asked = [atom for atom in self.atoms if atom[0] == "asked"]
        done: dict[Formula, Formula] = {}
        self._fill(frozenset(), done)
        self._if_all_false = {part: value for part, value in done.items() if part in below}

    def filled(self, true: frozenset[_Atom]) -> Formulas:
        done = self._if_all_false.copy()
        for atom in true:
            for part in self._above[atom]:
                done.pop(part, None)
        return self._fill(true, done)

    def _fill(self, true: frozenset[_Atom], done: dict[Formula, Formula]) -> Formulas:
        def value(leaf: Formula, _: object) -> Formula:
            atom = (leaf.name, leaf.value) if isinstance(leaf, Public) else None
            return constant(atom in true) if atom in self.atoms else leaf

        return replaced(self._formulas, value, done)


_filler = lru_cache(maxsize=1 << 10)(_Filler)
_filled = lru_cache(maxsize=1 << 14)(_Filler.filled)


Places = frozenset[tuple[int, int | None]]  # cards with their seats, or None for the centre


def places_in(deal: Game | Record) -> Places:
    deck, piles = deal.rules.deck, [*enumerate(deal.hands), (None, deal.solution)]
    return frozenset((card, at) for at, pile in piles for card in card_numbers(deck, pile or ()))


class Monitor:
    """Some formulas at one moment. It never changes, so an action can be tried and dropped.

    ``places`` is the deal, if that is known. ``before`` has the values at the moment before of the
    parts that are needed again.
    """

    def __init__(
        self,
        formulas: Formulas,
        moment: Moment,
        places: Places | None = None,
        before: Mapping[Formula, Formula] | None = None,
    ) -> None:
        self.formulas, self.moment = formulas, moment
        self._places, self._before = places, before or {}

    @classmethod
    def start(cls, formulas: Sequence[Formula], game: Game) -> "Monitor":
        """For a real game, in which nothing has happened yet."""
        return cls(tuple(formulas), Moment.start(game), places_in(game))

    def after(self, game: Game) -> "Monitor":
        """``game`` is the real game, one action later."""
        return self.at(self.moment.then(game))

    def at(self, next_moment: Moment) -> "Monitor":
        return Monitor(self.formulas, next_moment, self._places, self._remembered)

    @property
    def values(self) -> Formulas:
        return self._values(self.formulas)

    @property
    def truths(self) -> tuple[bool, ...]:
        """For formulas without knowledge, in a real game."""
        return tuple(value is TRUE for value in self.values)

    def with_deal(self, formula: Formula) -> Formula:
        """A formula that is already a value, with the deal filled in if that is known."""
        return formula if self._places is None else self._values((formula,))[0]

    @cached_property
    def _remembered(self) -> dict[Formula, Formula]:
        parts = needed_again(self.formulas)
        return dict(zip(parts, self._values(parts), strict=True)) if parts else {}

    def _values(self, formulas: Formulas) -> Formulas:
        formulas = with_public_atoms(formulas, self.moment)
        if self._places is None and _is_timeless(formulas):
            return formulas
        return replaced(formulas, self._value)

    def _value(self, leaf: Formula, value_of: Callable[[Formula], Formula]) -> Formula:
        moment = self.moment
        if isinstance(leaf, syntax.At):
            places = self._places
            return leaf if places is None else constant((leaf.card, leaf.seat) in places)
        if isinstance(leaf, Previously):
            return self._before.get(leaf.part, FALSE)
        if isinstance(leaf, Public):
            return constant(moment.satisfies(leaf))
        if isinstance(leaf, syntax.Secret):
            return _picked(leaf, moment)
        assert self._places is None, "knowledge is about other deals too"
        if isinstance(leaf, syntax.Knows | syntax.Common):
            part = value_of(leaf.part)
            is_settled = part is TRUE or part is FALSE  # the same in every world
            return part if is_settled else syntax.Dated(moment.number, type(leaf)(leaf.seats, part))
        assert isinstance(leaf, syntax.Solved)
        return syntax.Dated(moment.number, leaf)


@lru_cache(maxsize=256)
def needed_again(formulas: Formulas) -> Formulas:
    """The parts whose values must be kept for the next moment. With none, only now matters."""
    past = (part for part in subformulas(*formulas) if isinstance(part, Previously | Since))
    return tuple({part.part if isinstance(part, Previously) else part: None for part in past})


def _picked(atom: syntax.Secret, moment: Moment) -> Formula:
    if not isinstance(moment.action, Show if atom.name == "shown" else Accusation):
        return FALSE
    if moment.picked is not None:
        return constant(atom.card in moment.picked)
    is_possible = atom.name == "guessed" or atom.card in moment.named
    return syntax.Picked(moment.number, atom.card) if is_possible else FALSE


@lru_cache(maxsize=1 << 14)
def _is_timeless(formulas: Formulas) -> bool:
    return all(isinstance(part, syntax.At | syntax.Connective) for part in subformulas(*formulas))
