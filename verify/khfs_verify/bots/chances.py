"""The chance of each card's place: counted where that is cheap, and otherwise estimated."""

from math import prod

import numpy as np

from khfs_verify.knowledge.counting.answers import Array
from khfs_verify.knowledge.counting.odds import solve
from khfs_verify.knowledge.counting.puzzle import Puzzle

_COUNTED = 6  # open cards, up to which counting is about as quick as estimating
_ROUNDS = 4  # more choose no better a question


def place_chances(puzzle: Puzzle) -> Array:
    """By card and place, with the centre last. A card that lies face up has no place."""
    if puzzle.conditions or len(puzzle.open_cards) <= _COUNTED:
        odds = solve(puzzle)
        return np.array([[count / odds.deals for count in counts] for counts in odds.counts])
    return fitted_chances(puzzle)


def fitted_chances(puzzle: Puzzle) -> Array:
    """Proportional fitting: weights are scaled in turn, so that each card has one place, each hand
    its size, the centre one card of each kind, and each "one of these" its due."""
    centre, cards_open = puzzle.centre, puzzle.open_cards
    weights = np.zeros((len(puzzle.places), centre + len(puzzle.kinds)))  # a centre for each kind
    for kind, cards in enumerate(puzzle.kinds):
        for card in cards:
            for place in puzzle.places[card]:
                weights[card, place + kind * (place == centre)] = 1
    chances = weights[cards_open]
    room = np.array([*puzzle.room, *(len(cards) > 1 for cards in puzzle.candidates)], float)
    clauses = [
        (seat, dict.fromkeys(map(cards_open.index, cards), 1.0))
        for seat, cards in puzzle.clauses
        if seat != centre
    ]
    for _ in range(_ROUNDS):
        chances *= room / (chances.sum(axis=0) + 1e-12)
        chances /= chances.sum(axis=1, keepdims=True)
        for seat, boosts in clauses:
            _favour(chances[:, seat], boosts)
        chances /= chances.sum(axis=1, keepdims=True)
    weights[cards_open] = chances
    weights[:, centre] = weights[:, centre:].sum(axis=1)
    return weights[:, : centre + 1]


def _favour(holding: Array, boosts: dict[int, float]) -> None:
    """A seat holds one of these cards, so each gains as the others are unlikely. ``boosts`` has
    what each has gained so far, which must not count as evidence again."""
    lacking = {}
    for card, boost in boosts.items():
        held = holding.item(card)
        lacking[card] = (1 - held) / (1 - held + held / boost)
    for card, boost in boosts.items():
        none_else = prod(chance for other, chance in lacking.items() if other != card)
        boosts[card] = 1 / max(1 - none_else, 1e-6)
        holding[card] *= boosts[card] / boost
