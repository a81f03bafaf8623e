"""The chance of each answer to a question, given where the named cards are.

The question is played on the engine once for each placing of its cards, so every option that bears
on answers is honoured without being named here.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import product
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from khfs_ref import Ask, Rules
from khfs_ref.core import engine, moves
from khfs_ref.core.engine import Deal, State
from khfs_ref.core.events import Action, Event
from khfs_ref.core.sight import event_seen
from khfs_verify.runtime.errors import Undecided

Array = NDArray[Any]
PlacesByKind = tuple[tuple[int, ...], ...]
_MOST_PLACINGS = 150_000  # of the named cards: three kinds and ten seats have 1,331


@lru_cache(maxsize=128)
def answer_chances(
    rules: Rules, players: int, asker: int, to: int | None, places: PlacesByKind
) -> Array:
    """By answer, and then by the place of each named card, the chance of that answer.

    An answer is all that the asker sees. A holder of several named cards shows one at random.
    ``places`` lists for each kind the only places that matter, in the order wanted.
    The result is cached and shared, so it is read-only.
    """
    cards = tuple(kind[0] for kind in rules.deck.kinds)
    if prod(map(len, places)) > _MOST_PLACINGS:
        raise Undecided("a question has too many kinds of card to weigh its answers")
    blank = moves.stand_in(rules, players)
    # Any state in which it is this seat's turn will do.
    turns = (State(asker=(asker - back) % players) for back in range(players))
    start = next(state for state in turns if asker in moves.askers(blank, state))
    # All places that the question does not reach are alike, so the asker's stands for them.
    reached = engine.answerers(blank, asker, to)
    holders = [[place if place in reached else asker for place in some] for some in places]
    chances = defaultdict[tuple[Event, ...], Array](lambda: np.zeros(tuple(map(len, holders))))
    for placing in product(*map(set, holders)):
        hands = list(blank.hands)
        for card, seat in zip(cards, placing, strict=True):
            hands[seat] |= {card}
        index = tuple(map(list.index, holders, placing))
        deal = blank._replace(hands=tuple(hands))
        for events, chance in _outcomes(deal, start, Ask(asker, cards, to)):
            seen = tuple(event_seen(rules, asker, event, asker) for event in events)
            chances[seen][index] += chance
    # Each holder was played only at its first index, which the others now copy.
    played = np.ix_(*(list(map(seats.index, seats)) for seats in holders))
    table = np.array([each[played] for each in chances.values()])
    table.flags.writeable = False
    return table


def _outcomes(
    deal: Deal, state: State, action: Action
) -> Iterator[tuple[tuple[Event, ...], float]]:
    """Each way that play can go from this action until no card is owed, with its chance."""
    state, events = engine.step(deal, state, action)
    if state.phase != "show":
        yield events, 1.0
        return
    shows = moves.legal_actions(deal, state)
    for show in shows:
        for later, chance in _outcomes(deal, state, show):
            yield events + later, chance / len(shows)


def x_log_x(values: Array) -> Array:
    """The terms of an entropy in bits, negated. 0 log 0 is 0."""
    logarithms: Array = np.log2(np.where(values > 0, values, 1))
    return values * logarithms
