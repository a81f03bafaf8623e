"""Random search, for games that are too long for an exact search to find soon.

Seeded games are played on the engine, and steered by ``guided_play``. With knowledge, some of their
moments go to the exact ``judge``. A find is shrunk by delta debugging, a little before it is
offered and more afterwards. Finding nothing establishes nothing.
"""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import chain, count

from khfs_ref import Ask, Record, Refused
from khfs_ref.records.excerpts import actions_of
from khfs_verify.claims.branch_distance import Point
from khfs_verify.claims.guided_play import Guide
from khfs_verify.claims.judge import Judge
from khfs_verify.claims.problem import Budget
from khfs_verify.games.position import Position
from khfs_verify.games.shrink import PlannedTurn, deletions, minimising, repair, turns_of
from khfs_verify.mc.portfolio import Task
from khfs_verify.runtime.background import Turns
from khfs_verify.runtime.errors import Undecided
from khfs_verify.runtime.solver_thread import stop_if_cancelled

_SHORT_GAME = 24  # turns at most
_LONG_GAME, _LONGEST_GAME = 60, 400  # turns, at first and at most
_GAMES_ONCE_BOUNDED = 20  # once the length is bounded, the time is better spent on an exact search
_SPACING = 2  # between the moments of a game that are judged
_ACTIONS_FOR_ALL_WORLDS = 40  # in a longer game, only its own world is judged
_SECONDS_TO_JUDGE = 2.0
_SECONDS_TO_SHRINK_FIRST = 0.7  # and twice that with knowledge


class RandomSearch:
    """With no ``judge``, the formula has no knowledge, and the distance tells its value.

    Without ``shrinks``, a game is left as long as it is found.
    """

    def __init__(self, guide: Guide, judge: Judge | None, budget: Budget, *, shrinks: bool) -> None:
        self._guide = guide
        self._judge = judge
        self._budget = budget
        self._edits = _edits if shrinks else lambda _: ()

    def turns(self, task: Task[Record]) -> Turns[None]:
        """A method for the portfolio."""
        bounded_games = 0
        for seed in count():
            longest_useful = min(task.length - 1, task.longest, self._budget.depth)
            bounded_games += longest_useful < math.inf
            if bounded_games > _GAMES_ONCE_BOUNDED:
                return
            turns = _turns_with_knowledge(seed) if self._judge else _LONGEST_GAME
            candidates = []
            for point in self._guide.game(seed, turns):
                if point.moment.number > longest_useful:
                    break
                if point.distance == 0:
                    candidates.append(point)
                    if self._judge is None:
                        break
                yield None
            with suppress(Undecided):  # the later moments would take longer still
                found = yield from self._first_found(
                    candidates, task.cleared, is_long=turns > _SHORT_GAME
                )
                if found:
                    yield from self._offer(task, found)
            yield None

    def _first_found(
        self, points: list[Point], cleared: int, *, is_long: bool
    ) -> Turns[Record | None]:
        """A long game is judged from the first moment with a chance, and a short one at its end."""
        if self._judge is None or not points:
            return points[0].position.record() if points else None
        first = self._judge.first_chance(points[-1].position.record(), self._seconds())
        if not is_long:
            first = min(first, points[-1].moment.number)
        first = max(first, cleared + 1)
        wait = 0.0
        for point in points:
            if point.moment.number - first >= wait:
                yield None
                if found := self._judged(point, in_all_worlds=not is_long or not wait):
                    return found
                if is_long and self._judge.has_one_chance:
                    break
                wait = 1 + (point.moment.number - first) * _SPACING
        return None

    def _judged(self, point: Point, *, in_all_worlds: bool) -> Record | None:
        game = point.position.record()
        if self._judge is None or self._judge.if_true(game, self._seconds()):
            return game
        if in_all_worlds and point.moment.number <= _ACTIONS_FOR_ALL_WORLDS:
            return self._judge.like(game, self._seconds())
        return None

    def _seconds(self) -> float:
        return min(_SECONDS_TO_JUDGE, self._budget.deadline.left)

    def _offer(self, task: Task[Record], found: Record) -> Turns[None]:
        """Shrink in the game's own world, which is quick, and then in all the worlds."""
        at_first = self._budget.deadline.within(
            _SECONDS_TO_SHRINK_FIRST * (2 if self._judge else 1)
        )
        for in_all_worlds in (False, True) if self._judge else (False,):
            shorter = partial(self._shorter, in_all_worlds=in_all_worlds)
            for shrunk in minimising(found, self._edits, shorter, key=tuple):
                stop_if_cancelled()
                found = shrunk
                if not at_first.left:
                    task.offer(found, _length(found))
                    yield None
        task.offer(found, _length(found))

    def _shorter(
        self, game: Record, turns: list[PlannedTurn], in_all_worlds: bool
    ) -> Record | None:
        """These turns on the game's deal, if they give a shorter game that will do."""
        landscape, start = self._guide.landscape, Position.on_deal(game)
        points = [landscape.start(start)]
        with suppress(Refused):  # by a house rule
            for action in actions_of(repair(start.game, turns).events)[: max(0, _length(game) - 1)]:
                points.append(landscape.after(points[-1], action))
        candidates = [point for point in points if point.distance == 0]
        for point in candidates[-1:] if self._judge else candidates[:1]:
            with suppress(Undecided):
                return self._judged(point, in_all_worlds=in_all_worlds)
        return None


def _turns_with_knowledge(seed: int) -> int:
    """Every third game is a short one, since those have the most worlds."""
    if seed % 3 == 0:
        return 3 + seed // 3 % (_SHORT_GAME - 3)
    return min(_LONG_GAME + 2 * seed, _LONGEST_GAME)


def _edits(game: Record) -> Iterator[list[PlannedTurn]]:
    """Delete some turns, whole rounds first. Or ask for the solution, which needs no show."""
    turns = turns_of(actions_of(game.events))
    rounds = [turns[first : first + game.players] for first in range(0, len(turns), game.players)]
    yield from (list(chain(*fewer)) for fewer in deletions(rounds))
    for size in range(1, game.players):
        for first in reversed(range(len(turns) - size + 1)):
            yield turns[:first] + turns[first + size :]
    for index, turn in enumerate(turns):
        if isinstance(turn.action, Ask):
            lapsing = PlannedTurn(replace(turn.action, cards=game.solution or ()))
            yield [*turns[:index], lapsing, *turns[index + 1 :]]


def _length(game: Record) -> int:
    return len(actions_of(game.events))
