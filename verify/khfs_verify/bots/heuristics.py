"""The chance of each card's place: counted where that is cheap, and otherwise estimated.

A quick choice of a telling question, or of a guess.

It weighs the same answers as the exact advice, but from each card's own chances, as if the places
of the named cards had no bearing on each other.

The two bots that come with khfs.
"""

from collections.abc import Sequence
from functools import lru_cache
from math import prod
from random import Random

import numpy as np

from khfs_ref import Accuse, Action, Ask, Deck, Event, Fact, Rules, Show
from khfs_verify.bots.turn import Bot, Turn
from khfs_verify.bridge import card_numbers
from khfs_verify.deduction.answers import Array, answer_chances, x_log_x
from khfs_verify.deduction.counting.model_counting import solve
from khfs_verify.deduction.propagation import Puzzle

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


def random_bot(turn: Turn) -> Action | None:
    """Asks and shows at random. After one in twenty of its questions it guesses cards it has not
    seen."""
    choices: Sequence[Action] = turn.shows or turn.questions
    if choices:
        return turn.random.choice(choices)
    if turn.may_wait and (turn._position.asker != turn.seat or turn.random.randrange(20)):
        return None
    seen = {*turn.view.hand, *(turn.view.face_up or ())}
    seen.update(card for event in turn.view.events for card in _cards_seen(event))
    unseen = [guess for guess in turn.accusations if seen.isdisjoint(guess.cards)]
    return turn.random.choice(unseen or turn.accusations)


def _cards_seen(event: Event) -> Sequence[str]:
    if isinstance(event, Show):
        return [event.card] if event.card else []
    return getattr(event, "hand", None) or []


def deducing_bot(
    turn: Turn, *, questions: Sequence[Ask] = (), beliefs: Sequence[Fact] = ()
) -> Action | None:
    """Accuses as soon as its exact notepad is certain, asks for information, and shows the same
    card again where it can.

    A bot of your own may hand its turn over to this one. It then asks one of ``questions``, if
    there are any, and takes ``beliefs`` for true unless they contradict what it has seen.
    """
    if turn.shows:
        shown = _shown_before(turn) if turn.shows[1:] else set()
        return turn.random.choice([s for s in turn.shows if s.card in shown] or turn.shows)
    position, deductions = turn._position, turn._deductions
    solution = deductions.solution(position, beliefs)
    if solution and (accusation := Accuse(turn.seat, solution)) in turn.accusations:
        return accusation
    if turn.may_wait:
        return None
    puzzle = deductions.puzzle(position, beliefs)
    if turn.questions:
        return telling_question(questions or turn.questions, puzzle, turn.rules, turn.random)
    return likeliest_guess(turn.accusations, puzzle, turn.rules)


def _shown_before(turn: Turn) -> set[str | None]:
    """The cards of this seat that the asker has seen."""
    position = turn._position
    seen = position.game.view(position.asker).events  # the seat knows who saw its own shows
    return {event.card for event in seen if isinstance(event, Show) and event.player == turn.seat}


BOTS: dict[str, Bot] = {"deducing": deducing_bot, "random": random_bot}
