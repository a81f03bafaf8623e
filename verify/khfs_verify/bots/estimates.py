"""A quick choice of a telling question.

It weighs the same answers as the exact advice, but from each card's own odds, as if the places of
the named cards had no bearing on each other.
"""

from functools import cache, reduce
from random import Random

import numpy as np

from khfs_ref import Deck
from khfs_verify.bridge import card_numbers
from khfs_verify.knowledge.counting.advice import Array, answers, x_log_x
from khfs_verify.knowledge.counting.odds import Odds


def telling_question(odds: Odds, deck: Deck, seat: int, random: Random) -> tuple[str, ...]:
    chances = np.array([[count / odds.deals for count in counts] for counts in odds.counts])
    mixture, factors = _answers(len(deck.kinds), chances.shape[1] - 1, seat)
    # A card known to be in another hand could be shown for ever, and tell nothing.
    elsewhere = np.delete(chances[:, :-1], seat, axis=1).max(axis=1) == 1
    kinds = [[c for c in card_numbers(deck, kind) if not elsewhere[c]] for kind in deck.kinds]
    axes = np.ix_(*kinds)
    anywhere = [(factors[:, k] @ chances.T)[:, axis] for k, axis in enumerate(axes)]

    def chance_of_each_answer(parts: list[Array]) -> Array:
        return np.tensordot(mixture, reduce(np.multiply, parts), 1)

    answer, bits = chance_of_each_answer(anywhere), np.zeros(tuple(map(len, kinds)))
    for k, axis in enumerate(axes):
        prior = chances[axis, -1]
        in_centre = np.multiply.outer(factors[:, k, -1], prior)
        hidden = chance_of_each_answer([*anywhere[:k], in_centre, *anywhere[k + 1 :]])
        bits += (x_log_x(hidden) + x_log_x(answer - hidden) - x_log_x(answer)).sum(axis=0)
        bits -= x_log_x(prior) + x_log_x(1 - prior)
    best = random.choice(np.argwhere(bits >= bits.max() - 1e-9).tolist())
    return tuple(deck.cards[kind[index]] for kind, index in zip(kinds, best, strict=True))


@cache
def _answers(kinds: int, seats: int, asker: int) -> tuple[Array, Array]:
    """The coefficient of each term in each answer, and the factors of each term."""
    terms = [(i, *term) for i, each in enumerate(answers(kinds, seats, asker)) for term in each]
    mixture = np.zeros((terms[-1][0] + 1, len(terms)))
    for column, (row, coefficient, _) in enumerate(terms):
        mixture[row, column] = coefficient
    return mixture, np.array([factors for _, _, factors in terms])
