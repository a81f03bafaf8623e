"""A quick choice of a telling question, or of a guess.

It weighs the same answers as the exact advice, but from each card's own chances, as if the places
of the named cards had no bearing on each other.
"""

from collections.abc import Sequence
from functools import lru_cache
from random import Random

import numpy as np

from khfs_ref import Accuse, Ask, Deck, Rules
from khfs_verify.bots.chances import place_chances
from khfs_verify.bridge import card_numbers
from khfs_verify.knowledge.counting.answers import Array, answer_chances, x_log_x
from khfs_verify.knowledge.counting.odds import solve
from khfs_verify.knowledge.counting.puzzle import Puzzle

_MOST_PLACINGS = 20_000  # of the named cards; past that, a card's own doubt has to do
_LAST_RESORT = 100  # bits
# What an answer tells of the hands is worth something too, for it gives meaning to unseen shows.
_WORTH_OF_THE_REST = 0.2


def telling_question(questions: Sequence[Ask], puzzle: Puzzle, rules: Rules, random: Random) -> Ask:
    seat, chances, number = questions[0].player, place_chances(puzzle), _numbers(rules.deck)
    bits = {
        to: _expected_bits(chances, puzzle, rules.without_house(), seat, to).ravel().tolist()
        for to in {question.to for question in questions}
    }
    told = [bits[question.to][number[question.cards]] for question in questions]
    best = max(told) - 1e-9
    return random.choice([q for q, each in zip(questions, told, strict=True) if each >= best])


def likeliest_guess(guesses: Sequence[Accuse], puzzle: Puzzle, rules: Rules) -> Accuse:
    deals = solve(puzzle).solutions
    return max(guesses, key=lambda guess: deals.get(card_numbers(rules.deck, guess.cards), 0))


@lru_cache(maxsize=8)
def _numbers(deck: Deck) -> dict[tuple[str, ...], int]:
    return {cards: number for number, cards in enumerate(deck.combinations)}


def _expected_bits(
    chances: Array, puzzle: Puzzle, rules: Rules, seat: int, to: int | None
) -> Array:
    """What the answer tells, above all of whether each named card is hidden. An axis is a kind."""
    hidden, named = chances[:, -1], np.ix_(*puzzle.kinds)
    doubt = -x_log_x(hidden) - x_log_x(1 - hidden)
    # A card known to be in another hand could be shown for ever, and tell nothing.
    doubt[(chances[:, :-1].max(axis=1) == 1) & (chances[:, seat] == 0)] = -_LAST_RESORT
    bits: Array = np.sum(np.broadcast_arrays(*(doubt[cards] for cards in named)), axis=0)
    if chances.shape[1] ** len(named) > _MOST_PLACINGS:
        return bits
    answers = answer_chances(rules, puzzle.centre, seat, to)
    in_no_hand = chances.copy()
    in_no_hand[chances.sum(axis=1) == 0, -1] = 1  # a card that lies face up is not shown either
    places = [in_no_hand[kind.start : kind.stop] for kind in puzzle.kinds]
    answer = _by_card(answers, places)
    bits -= (len(named) + _WORTH_OF_THE_REST) * x_log_x(answer).sum(axis=0)
    for kind, cards in enumerate(named):
        but_one = [*places[:kind], np.eye(chances.shape[1])[-1:], *places[kind + 1 :]]
        and_hidden = _by_card(answers, but_one) * hidden[cards]
        bits += x_log_x(np.concatenate([and_hidden, answer - and_hidden])).sum(axis=0)
    return bits


def _by_card(answers: Array, places: list[Array]) -> Array:
    """From an axis of places for each kind to an axis of its cards, given each card's chances."""
    joint = answers
    for chances in places:
        joint = joint.reshape(len(answers), chances.shape[1], -1).swapaxes(1, 2) @ chances.T
    return joint.reshape(len(answers), *map(len, places))
