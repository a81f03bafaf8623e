"""The house rules that no plain note can say, as a machine that reads a deal card by card.

Their decision diagram has the cards in the trellis's order, so its nodes are the machine's states.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np
from numpy.typing import NDArray
from oxidd.util import BooleanOperator

from khfs_verify.deduction.propagation import Puzzle
from khfs_verify.formulas.syntax import At, Formula, Picked, conjunction, subformulas
from khfs_verify.formulas.to_bdd import to_bdd
from khfs_verify.solvers.bdd import Diagrams, Set

Transitions = dict[int, NDArray[np.int64]]


def transitions(puzzle: Puzzle, order: Sequence[int]) -> Transitions | None:
    """For each card that matters, the next state by place and state; -1 if the rules are broken.

    The first state is 0. None if they are broken wherever the cards are.
    """
    diagrams = Diagrams()
    return diagrams.run(partial(_transitions, diagrams, puzzle, order))


def _transitions(diagrams: Diagrams, puzzle: Puzzle, order: Sequence[int]) -> Transitions | None:
    formula = conjunction(note.formula for note in puzzle.conditions)
    picks = [part for part in subformulas(formula) if isinstance(part, Picked)]
    picked: dict[Formula, Set] = {}
    at: dict[tuple[int, int], Set] = {}
    variables = {}
    for card in [*(card for card in range(len(puzzle.places)) if card not in order), *order]:
        # A card is at the first of its places whose variable is true, or else at the last.
        places, none_before = sorted(puzzle.places[card]), diagrams.everything
        variables[card] = diagrams.variables(max(0, len(places) - 1))
        for place, variable in zip(places, [*variables[card], diagrams.everything], strict=False):
            at[card, place], none_before = none_before & variable, none_before & ~variable
        own = [pick for pick in picks if pick.card == card]
        picked.update(zip(own, diagrams.variables(len(own)), strict=True))

    def leaf(atom: Formula) -> Set:
        if not isinstance(atom, At):
            return picked[atom]
        place = puzzle.centre if atom.seat is None else atom.seat
        return at.get((atom.card, place), diagrams.nothing)

    states = [to_bdd(diagrams, formula, leaf).exists(diagrams.cube(picked.values()))]
    if not states[0].satisfiable():
        return None
    tables, mentioned = {}, {card for note in puzzle.conditions for card in note.cards}
    for card in filter(mentioned.__contains__, order):
        read, numbers, rows = diagrams.cube(variables[card]), {diagrams.nothing: -1}, []
        for place in sorted(puzzle.places[card]):
            diagrams.checkpoint()
            left = (s.apply_exists(BooleanOperator.AND, at[card, place], read) for s in states)
            rows.append([numbers.setdefault(state, len(numbers) - 1) for state in left])
        tables[card], states = np.array(rows, np.int64), list(numbers)[1:]
    return tables
