"""The formulas of house rules as a deterministic automaton that reads a deal card by card.

Their conjunction is built as a BDD, with the cards in the order of the layered graph. The cards
that were shown or guessed unseen are quantified out, so a deal counts once however many choices of
them fit. A state is the cofactor that is left after the cards so far. BDDs are canonical, so equal
cofactors are one state, and a deal ends in "true" exactly if it keeps the rules.
"""

import os
from collections.abc import Sequence
from functools import partial
from itertools import islice

import numpy as np
from numpy.typing import NDArray
from oxidd.util import BooleanOperator

from khfs_verify.deduction.residual import Residual
from khfs_verify.formulas.syntax import At, Formula, Picked, conjunction, subformulas
from khfs_verify.formulas.to_bdd import to_bdd
from khfs_verify.solvers.bdd import DEFAULT_SECONDS, Bdd, BddManager

Transitions = dict[int, NDArray[np.int64]]
_REJECT = -1
# To make a manager takes longer than most counts, so one is kept while it is small. It is kept by
# process, since a forked one lacks the manager's threads.
_spare_managers: dict[int, BddManager] = {}
_MOST_NODES_KEPT = 100_000


def transitions(residual: Residual, order: Sequence[int]) -> Transitions | None:
    """For each card that the formulas mention, the next state by place and state.

    The first state is 0, and a negative one rejects. None if no placing keeps the rules.
    """
    diagrams = _spare_managers.pop(os.getpid(), None) or BddManager()
    diagrams.allow(DEFAULT_SECONDS)
    tables = diagrams.run(partial(_transitions, diagrams, residual, order))
    if diagrams.manager.approx_num_inner_nodes() < _MOST_NODES_KEPT:
        _spare_managers[os.getpid()] = diagrams
    return tables


def _transitions(
    diagrams: BddManager, residual: Residual, order: Sequence[int]
) -> Transitions | None:
    formula = conjunction(each.formula for each in residual.conditions)
    encoding = _Encoding(diagrams, residual, order, formula)
    kept = to_bdd(diagrams, formula, encoding.atom).exists(diagrams.cube(encoding.picked.values()))
    if not kept.satisfiable():
        return None
    if kept == diagrams.true:
        return {}
    states = [kept]
    tables = {}
    for card in (card for card in order if card in encoding.variables):
        variables = diagrams.cube(encoding.variables[card])
        numbers: dict[Bdd, int] = {}
        rows = []
        for place in sorted(residual.places[card]):
            diagrams.checkpoint()
            row = []
            for state in states:
                rest = state.apply_exists(BooleanOperator.AND, encoding.at[card, place], variables)
                is_false = rest == diagrams.false
                row.append(_REJECT if is_false else numbers.setdefault(rest, len(numbers)))
            rows.append(row)
        tables[card] = np.array(rows, np.int64)
        states = list(numbers)
    return tables


class _Encoding:
    """The BDD variables. A card is at the first of its places whose variable is true, or else at
    the last. The variables of the ``Picked`` atoms of a card come just after its own."""

    def __init__(
        self, diagrams: BddManager, residual: Residual, order: Sequence[int], formula: Formula
    ) -> None:
        self._false = diagrams.false
        self._centre = residual.centre
        self.variables: dict[int, list[Bdd]] = {}
        self.at: dict[tuple[int, int], Bdd] = {}
        self.picked: dict[Formula, Bdd] = {}
        atoms = [part for part in subformulas(formula) if isinstance(part, At | Picked)]
        mentioned = {atom.card for atom in atoms}
        picks = [atom for atom in atoms if isinstance(atom, Picked)]
        cards = [*sorted(mentioned.difference(order)), *filter(mentioned.__contains__, order)]
        counts = {card: max(0, len(residual.places[card]) - 1) for card in cards}
        unused = iter(diagrams.first_variables(sum(counts.values()) + len(picks)))
        for card in cards:
            places = sorted(residual.places[card])
            variables = self.variables[card] = list(islice(unused, counts[card]))
            none_before = diagrams.true
            for place, variable in zip(places, [*variables, diagrams.true], strict=False):
                self.at[card, place] = none_before & variable
                none_before &= ~variable
            self.picked.update((pick, next(unused)) for pick in picks if pick.card == card)

    def atom(self, atom: Formula) -> Bdd:
        if not isinstance(atom, At):
            return self.picked[atom]
        place = self._centre if atom.seat is None else atom.seat
        return self.at.get((atom.card, place), self._false)
