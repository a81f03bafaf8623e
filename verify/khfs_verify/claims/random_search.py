"""Random search, for games about knowledge that are too long for BMC.

Seeded games are played on the engine. At some of their moments an exact judge looks for a game
sought among all the worlds with that public history. A find is shrunk by delta debugging. Only what
the judge returns is offered, so a find is always real. Finding nothing establishes nothing.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import count
from random import Random
from typing import TypeAlias

from khfs_ref import Ask, Record, deal
from khfs_ref.records.excerpts import actions_of
from khfs_verify.games.generate import ClosingIn, play_under_house_rules
from khfs_verify.games.position import HouseRuleBroken, Position
from khfs_verify.games.shrink import PlannedTurn, minimising, repair_under_house_rules, turns_of
from khfs_verify.mc.portfolio import Task

Judge: TypeAlias = Callable[[Record], Record | None]

_MOST_QUESTIONS = 24
_GAMES_ONCE_BOUNDED = 60  # once the length is bounded, the time is better spent on BMC
_NEAR_ENOUGH_FOR_BMC = 2  # actions beyond those that are cleared


def random_search(task: Task[Record], table: Record, judge: Judge) -> Iterator[None]:
    """A method for the portfolio. ``table`` has the rules and the seats."""
    bounded_games = 0
    for seed in count():
        longest_useful = min(task.length - 1, task.longest)
        if longest_useful < math.inf:
            bounded_games += 1
            if bounded_games == _GAMES_ONCE_BOUNDED:
                return
        for game in _some_moments(table, seed):
            actions = _length(game)
            if actions > longest_useful:
                break
            if actions > task.cleared + _NEAR_ENOUGH_FOR_BMC and (found := judge(game)):
                task.offer(found, actions)
                for shrunk in _shrinking(found, judge):
                    task.offer(shrunk, _length(shrunk))
                    yield
                break
            yield
        yield


def _some_moments(table: Record, seed: int) -> Iterator[Record]:
    """A sample of the moments of one game, always with the last. Later seeds may play longer."""
    random = Random(seed)
    questions = random.randint(4, min(12 + seed // 16, _MOST_QUESTIONS))
    dealt = deal(table.players, table.rules.without_house(), seed=random)
    try:
        start = Position.start(table, dealt)
    except HouseRuleBroken:
        return
    for position in play_under_house_rules(start, ClosingIn(random, dealt)):
        phase = position.game.phase
        is_last = phase == "over" or (phase == "ask" and position.questions == questions)
        if is_last or random.random() < (0.03 if phase == "show" else 0.15):
            yield position.record()
        if is_last:
            return


def _shrinking(game: Record, judge: Judge) -> Iterator[Record]:
    """The shortest game so far, after each try."""
    return minimising(
        game, _shorter_games, lambda _, shorter: judge(shorter), key=lambda each: each
    )


def _shorter_games(game: Record) -> Iterator[Record]:
    start = Position.on_deal(game)
    for turns in _edits(game):
        repaired = repair_under_house_rules(start, turns)
        if repaired is not None and _length(repaired.record()) < _length(game):
            yield repaired.record()


def _edits(game: Record) -> Iterator[list[PlannedTurn]]:
    """Delete a run of turns, whole rounds first. Or ask for the solution, which needs no show."""
    turns = turns_of(actions_of(game.events))
    for size in (2 * game.players, game.players, *range(1, game.players)):
        for first in reversed(range(len(turns) - size + 1)):
            yield turns[:first] + turns[first + size :]
    for index, turn in enumerate(turns):
        if isinstance(turn.action, Ask):
            lapsing = PlannedTurn(replace(turn.action, cards=game.solution or ()))
            yield [*turns[:index], lapsing, *turns[index + 1 :]]


def _length(game: Record) -> int:
    return len(actions_of(game.events))
