"""A quick choice of the question with the greatest expected information gain.

In goes what a seat knows, as a residual problem, and out comes a question. The marginal probability
of each card's place is counted exactly where that is cheap, and otherwise estimated by iterative
proportional fitting. A question is then scored by the mutual information between its answer and
whether each named card is hidden, as if the places of those cards were independent. No answer tells
a card that lies face down from a hidden one, so here it counts as hidden.

This is a heuristic, and nothing rests on it: a poor estimate only makes a bot ask a poorer
question. The tests compare it with the exact advice of ``deduction/advice.py``.
"""

from collections.abc import Sequence
from functools import lru_cache
from math import prod
from random import Random

import numpy as np

from khfs_ref import Accuse, Ask, Deck, Rules
from khfs_verify.bridge import card_numbers
from khfs_verify.deduction.answers import Array, answer_chances, x_log_x
from khfs_verify.deduction.counting.model_counting import count_residual
from khfs_verify.deduction.residual import Residual

_MOST_CARDS_COUNTED = 6  # up to so many open cards, counting is about as quick as estimating
_FITTING_ROUNDS = 4  # more choose no better a question
_MOST_PLACINGS = 20_000  # of the named cards; past that, their entropy alone is the score
_PENALTY_BITS = 100
# What an answer tells of the hands is worth something too, for it gives meaning to unseen shows.
_WEIGHT_OF_HANDS = 0.2


def most_informative_question(
    questions: Sequence[Ask], residual: Residual, rules: Rules, random: Random
) -> Ask:
    """The best of one seat's questions. Ties are broken at random."""
    seat = questions[0].player
    chances = _marginals(residual)
    scores_by_addressee = {
        to: _scores(chances, residual, rules.without_house(), seat, to).ravel().tolist()
        for to in {question.to for question in questions}
    }
    index = _combination_index(rules.deck)
    scores = [scores_by_addressee[question.to][index[question.cards]] for question in questions]
    best = max(scores) - 1e-9
    return random.choice([q for q, score in zip(questions, scores, strict=True) if score >= best])


def likeliest_guesses(guesses: Sequence[Accuse], residual: Residual, rules: Rules) -> list[Accuse]:
    """The guesses that are right in the most deals, by an exact count. Empty if all are wrong."""
    solutions = count_residual(residual).solutions
    deals = {guess: solutions.get(card_numbers(rules.deck, guess.cards), 0) for guess in guesses}
    most = max(deals.values(), default=0)
    return [guess for guess in guesses if deals[guess] == most > 0]


@lru_cache(maxsize=8)
def _combination_index(deck: Deck) -> dict[tuple[str, ...], int]:
    return {cards: index for index, cards in enumerate(deck.combinations)}


def _scores(chances: Array, residual: Residual, rules: Rules, seat: int, to: int | None) -> Array:
    """The score in bits of each question to ``to``, with an axis for each kind of card.

    For an answer A, it is the sum over the named cards of H(hidden) + H(A) - H(hidden, A), and a
    fraction of H(A) for what the answer tells of the hands.
    """
    hidden = chances[:, -1]
    named = np.ix_(*residual.kinds)
    entropy = -x_log_x(hidden) - x_log_x(1 - hidden)
    # A card known to be in another hand could be shown for ever, and tell nothing.
    entropy[(chances[:, :-1].max(axis=1) == 1) & (chances[:, seat] == 0)] = -_PENALTY_BITS
    bits: Array = np.sum(np.broadcast_arrays(*(entropy[cards] for cards in named)), axis=0)
    if chances.shape[1] ** len(named) > _MOST_PLACINGS:
        return bits

    seats_and_centre = (tuple(range(chances.shape[1])),) * len(named)
    answers = answer_chances(rules, residual.centre, seat, to, seats_and_centre)
    padded = chances.copy()
    padded[chances.sum(axis=1) == 0, -1] = 1  # a face-up card is answered like a hidden one
    places = [padded[kind.start : kind.stop] for kind in residual.kinds]
    answer = _answers_by_card(answers, places)
    bits -= (len(named) + _WEIGHT_OF_HANDS) * x_log_x(answer).sum(axis=0)
    surely_hidden = np.eye(chances.shape[1])[-1:]
    for kind, cards in enumerate(named):
        given_hidden = [*places[:kind], surely_hidden, *places[kind + 1 :]]
        and_hidden = _answers_by_card(answers, given_hidden) * hidden[cards]
        bits += x_log_x(np.concatenate([and_hidden, answer - and_hidden])).sum(axis=0)
    return bits


def _answers_by_card(answers: Array, places: list[Array]) -> Array:
    """Sum out the named cards' places: each kind's axis of places becomes an axis of its cards."""
    joint = answers
    for chances in places:
        joint = joint.reshape(len(answers), chances.shape[1], -1).swapaxes(1, 2) @ chances.T
    return joint.reshape(len(answers), *map(len, places))


def _marginals(residual: Residual) -> Array:
    """The chance by card and place, with the centre last. A face-up card has no place."""
    if residual.conditions or len(residual.open_cards) <= _MOST_CARDS_COUNTED:
        odds = count_residual(residual)
        centre = residual.centre
        by_card = [(*counts[:centre], sum(counts[centre:])) for counts in odds.counts]
        return np.array([[count / odds.deals for count in counts] for counts in by_card])
    return fitted_marginals(residual)


def fitted_marginals(residual: Residual) -> Array:
    """Estimate the marginals by iterative proportional fitting (Sinkhorn scaling).

    Columns and rows are scaled in turn, so that each hand has its size, the centre one card of each
    kind, and each card one place. Between the scalings, each clause raises its cards' chances.
    """
    centre = residual.centre
    open_cards = residual.open_cards
    # The hands come first, any face-down pile among them. The centre gets a column for each kind.
    column = {place: index for index, place in enumerate(residual.hands)}
    weights = np.zeros((len(residual.places), len(column) + len(residual.kinds)))
    for kind, cards in enumerate(residual.kinds):
        for card in cards:
            for place in residual.places[card]:
                weights[card, column.get(place, len(column) + kind)] = 1
    chances = weights[open_cards]
    room_in_centre = [1 if len(cards) > 1 else 0 for cards in residual.maybe_hidden]
    room = np.array([*residual.hands.values(), *room_in_centre], float)
    clauses = [
        (column[seat], dict.fromkeys(map(open_cards.index, cards), 1.0))
        for seat, cards in residual.clauses
        if seat != centre
    ]
    for _ in range(_FITTING_ROUNDS):
        chances *= room / (chances.sum(axis=0) + 1e-12)
        chances /= chances.sum(axis=1, keepdims=True)
        for seat, factors in clauses:
            _apply_clause(chances[:, seat], factors)
        chances /= chances.sum(axis=1, keepdims=True)
    weights[open_cards] = chances
    weights[:, centre] = weights[:, centre:].sum(axis=1)
    return weights[:, : centre + 1]


def _apply_clause(holding: Array, factors: dict[int, float]) -> None:
    """A step of belief propagation for "the seat holds one of these cards". It updates both.

    ``holding`` is the seat's chance of each card. A card gains as the others are unlikely.
    ``factors`` has what this clause has given each so far, which must not count as evidence again.
    """
    lacking = {}
    for card, factor in factors.items():
        held = holding.item(card)
        lacking[card] = (1 - held) / (1 - held + held / factor)
    for card, factor in factors.items():
        no_other = prod(chance for other, chance in lacking.items() if other != card)
        factors[card] = 1 / max(1 - no_other, 1e-6)
        holding[card] *= factors[card] / factor
