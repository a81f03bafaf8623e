"""What a series of games shows, alone or beside another."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import accumulate
from typing import Any

from khfs_ref import Record, Rules, record_to_json
from khfs_ref.core.rules import STANDARD
from khfs_verify.bots import intervals
from khfs_verify.bots.intervals import Estimate
from khfs_verify.bots.loading import name_of
from khfs_verify.bots.series import GameResult, Series
from khfs_verify.bots.table import MAX_QUESTIONS


@dataclass(frozen=True)
class Occurrence:
    """The ``share`` of games in which a formula holds at some moment, and the mean number of
    ``questions`` until then. ``by_question[n]`` is the share in which it has held within n."""

    formula: str
    share: Estimate
    questions: Estimate | None
    by_question: tuple[float, ...]


@dataclass(frozen=True)
class Simulation:
    """The mean number of ``questions`` in a game, and shares of the games.

    ``wins`` is for each of ``bots``, wherever it sat, and ``seat_wins`` for each seat. Among the
    games with ``no_winner``, some were ``given_up`` as too long, and some ended with ``no_move``
    left by the house rules; ``stuck_game`` is the shortest of those. ``formulas`` has a
    ``formula``, ``share``, ``questions`` and ``by_question`` for each one watched.

    In a comparison, ``versus`` is the second side, and each figure of ``difference`` is the
    second side's less this one's.
    """

    games: int
    bots: tuple[str, ...]
    questions: Estimate
    wins: tuple[Estimate, ...]
    no_winner: Estimate
    seat_wins: tuple[Estimate, ...] = ()
    no_move: Estimate | None = None
    given_up: Estimate | None = None
    formulas: tuple[Occurrence, ...] = ()
    over_by_question: tuple[float, ...] = ()
    rules: Rules = STANDARD
    deals: int = 0
    stuck_game: Record | None = None
    versus: "Simulation | None" = None
    difference: "Simulation | None" = None
    same_deals: bool | None = None

    def to_json(self) -> dict[str, Any]:
        """The results as ``khfs simulate --json`` prints them."""
        return {
            **asdict(replace(self, stuck_game=None, versus=None, difference=None)),
            "rules": self.rules.to_json(),
            "stuck_game": self.stuck_game and record_to_json(self.stuck_game),
            "versus": self.versus and self.versus.to_json(),
            "difference": self.difference and self.difference.to_json(),
        }


def figures(series: Series, games: Sequence[GameResult]) -> Simulation:
    found = _estimates(series, games)
    stuck = [game.record for game in games if game.record]
    firsts = zip(*(game.first_true for game in games), strict=True)
    formulas = zip(found.formulas, firsts, strict=True)
    lengths = [game.questions if game.ending in ("won", "all out") else None for game in games]
    return replace(
        found,
        formulas=tuple(replace(one, by_question=_within(first)) for one, first in formulas),
        over_by_question=_within(lengths),
        stuck_game=min(stuck, key=lambda record: len(record.events), default=None),
    )


def side_by_side(series: Sequence[Series], games: Sequence[Sequence[GameResult]]) -> Simulation:
    return replace(
        figures(series[0], games[0]),
        versus=figures(series[1], games[1]),
        difference=_estimates(series[1], *games),
        same_deals=all(one.cards == other.cards for one, other in zip(*games, strict=True)),
    )


def _estimates(series: Series, *sides: Sequence[GameResult]) -> Simulation:
    """Of one side, or the differences between two."""
    size, count, seats = series.rotations, len(sides[0]), range(len(series.bots))

    def grouped(value: Callable[[GameResult], float | None]) -> list[list[list[float]]]:
        deals = ([games[n : n + size] for n in range(0, count, size)] for games in sides)
        return [[[v for v in map(value, deal) if v is not None] for deal in side] for side in deals]

    def share(holds: Callable[..., bool], *arguments: object) -> Estimate:
        one, *other = grouped(lambda game: holds(game, *arguments))
        return intervals.difference(one, other[0], 1) if other else intervals.share(one)

    def mean(value: Callable[[GameResult], int | None]) -> Estimate | None:
        one, *other = groups = grouped(value)
        if not all(map(any, groups)):
            return None
        if other:
            return intervals.difference(one, other[0], MAX_QUESTIONS)
        return intervals.mean(one, MAX_QUESTIONS)

    def occurrence(index: int, text: str) -> Occurrence:
        how_often = share(lambda game: game.first_true[index] is not None)
        return Occurrence(text, how_often, mean(lambda game: game.first_true[index]), ())

    questions = mean(lambda game: game.questions)
    assert questions
    return Simulation(
        games=count,
        bots=tuple(map(name_of, series.bots)),
        questions=questions,
        wins=tuple(share(lambda g, n: g.winner == (n + g.shift) % len(seats), n) for n in seats),
        no_winner=share(lambda game: game.winner is None),
        seat_wins=tuple(share(lambda game, seat: game.winner == seat, seat) for seat in seats),
        no_move=share(lambda game: game.ending == "no legal move"),
        given_up=share(lambda game: game.ending == "given up"),
        formulas=tuple(occurrence(index, text) for index, text in enumerate(series.watched)),
        rules=series.rules,
        deals=-(-count // size),
    )


def _within(questions: Sequence[int | None]) -> tuple[float, ...]:
    """For each number of questions, the share of the values that are at most that."""
    counts = Counter(each for each in questions if each is not None)
    so_far = accumulate(counts[n] for n in range(max(counts, default=0) + 1))
    return tuple(round(count / len(questions), 6) for count in so_far)
