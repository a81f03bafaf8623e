"""Filling in the atoms of formulas, and quickly for the public ones.

With its quantifiers written out a house rule has hundreds of parts, but few of its public atoms are
true at once, and the same few again and again. So only the parts above those are worked out, once.
"""

from collections import defaultdict
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from khfs_verify.formulas.moments import Moment
from khfs_verify.formulas.syntax import (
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
            formulas = _filled(filler, (filler.atoms & moment.true).union(asked))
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
