"""Dropping the conditions of house rules that rule out no deal, so that a count needs no BDD.

Many do not: whichever cards a seat holds, a rule about shows mostly leaves it one to show. The
conditions fall into components that share no ``Picked`` atom, so each can choose its own. A small
component gets a truth table over its open cells and those atoms. If every row of the cells has a
choice that makes it true, then so has every deal, and the count is the same without it.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, lru_cache

from khfs_verify.deduction.constraints import HouseFormula
from khfs_verify.deduction.residual import Residual
from khfs_verify.formulas.syntax import At, Formula, Picked, leaves
from khfs_verify.formulas.truth_tables import truth_table

_MOST_VARIABLES = 16  # of a truth table


def without_redundant_conditions(residual: Residual) -> Residual:
    """A residual problem with the same deals."""
    if not residual.conditions:
        return residual
    redundant = {
        condition
        for component in _components(residual.conditions)
        if _is_redundant(component, residual)
        for condition in component
    }
    kept = tuple(each for each in residual.conditions if each not in redundant)
    return replace(residual, conditions=kept)


@lru_cache(maxsize=1 << 10)
def _atoms(formula: Formula) -> tuple[frozenset[At], frozenset[Picked]]:
    atoms = leaves(formula)
    cells = frozenset(atom for atom in atoms if isinstance(atom, At))
    return cells, frozenset(atom for atom in atoms if isinstance(atom, Picked))


def _components(conditions: Sequence[HouseFormula]) -> list[list[HouseFormula]]:
    found: list[tuple[frozenset[Picked], list[HouseFormula]]] = []
    for condition in conditions:
        picks, members = _atoms(condition.formula)[1], [condition]
        apart = []
        for other_picks, others in found:
            if picks.isdisjoint(other_picks):
                apart.append((other_picks, others))
            else:
                picks, members = picks | other_picks, members + others
        found = [*apart, (picks, members)]
    return [members for _, members in found]


def _is_redundant(component: Sequence[HouseFormula], residual: Residual) -> bool:
    cells = {cell for each in component for cell in _atoms(each.formula)[0]}
    picks = {pick for each in component for pick in _atoms(each.formula)[1]}
    tables: dict[Formula, int] = {}
    for cell in cells:
        places = residual.places[cell.card]
        if (residual.centre if cell.seat is None else cell.seat) not in places:
            tables[cell] = 0
        elif len(places) == 1:
            tables[cell] = -1
    open_cells = cells.difference(tables)
    variables: list[Formula] = [*open_cells, *picks]
    if len(variables) > _MOST_VARIABLES:
        return False
    tables.update(zip(variables, _variable_tables(len(variables)), strict=True))
    table = (1 << (1 << len(variables))) - 1
    for condition in component:
        table &= truth_table(condition.formula, tables.__getitem__)
    for index in range(len(open_cells), len(variables)):  # existential quantification
        table |= table >> (1 << index)
    every_row = (1 << (1 << len(open_cells))) - 1
    return table & every_row == every_row


@cache
def _variable_tables(count: int) -> tuple[int, ...]:
    """For each of so many variables, the rows in which it is true. The first changes fastest."""
    if count == 0:
        return ()
    half = 1 << (count - 1)
    earlier = (table | table << half for table in _variable_tables(count - 1))
    return *earlier, ((1 << half) - 1) << half
