"""95% confidence intervals for games that come in groups, one group for each deal.

The games on one deal are not independent, but the deals are. So a figure is a ratio of two sums
over the deals, and its variance comes from how far each deal is from that ratio.

What a series of games shows, alone or beside another.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import accumulate
from math import inf, sqrt
from statistics import NormalDist
from typing import Any

from khfs_ref import Record, Rules, record_to_json
from khfs_ref.core.rules import STANDARD
from khfs_verify.bots.loading import name_of
from khfs_verify.bots.series import GameResult, Series
from khfs_verify.bots.table import MAX_QUESTIONS

_Z = NormalDist().inv_cdf(0.975)
# Student's quantile: by degrees of freedom, and then as Fisher's series in their reciprocal.
_STUDENT = (inf, 12.706, 4.303, 3.182, 2.776)
_SERIES = (_Z, 2.3723, 2.8225, 2.5558, 1.5895)

Groups = Sequence[Sequence[float]]  # for each deal, a value for each of its games that has one


@dataclass(frozen=True)
class Estimate:
    """A measured ``value`` with its 95% confidence interval."""

    value: float
    low: float
    high: float


def mean(groups: Groups, most: float) -> Estimate:
    """Of values from 0 to ``most``."""
    value, shifts = _ratio(groups)
    margin = _margin(shifts, sum(map(bool, groups)))
    return Estimate(value, max(0, value - margin), min(most, value + margin))


def share(groups: Groups) -> Estimate:
    """Wilson's interval, which stays sound near none and near all, for the number of independent
    games that would vary as much as these do."""
    value, shifts = _ratio(groups)
    trials, variance = float(len(groups)), sum(shift**2 for shift in shifts)
    if variance > 1e-18:
        trials = min(sum(map(len, groups)), value * (1 - value) / variance)
    middle = (value * trials + _Z**2 / 2) / (trials + _Z**2)
    margin = _Z * sqrt(value * (1 - value) * trials + _Z**2 / 4) / (trials + _Z**2)
    return Estimate(value, middle - margin if value else 0.0, middle + margin if value < 1 else 1.0)


def difference(first: Groups, second: Groups, most: float) -> Estimate:
    """The second less the first, paired deal by deal, for values from 0 to ``most``."""
    (one, ones), (other, others) = _ratio(first), _ratio(second)
    deals = min(sum(map(bool, groups)) for groups in (first, second))
    margin = _margin([b - a for a, b in zip(ones, others, strict=True)], deals)
    # Even if no deal differed, so large a share of them might.
    margin, value = max(margin, _Z**2 / (deals + _Z**2)), other - one
    return Estimate(value, max(-most, value - margin), min(most, value + margin))


def _ratio(groups: Groups) -> tuple[float, list[float]]:
    """The mean of all values, and how far each deal moves it."""
    count = sum(map(len, groups))
    value = sum(map(sum, groups)) / count
    return value, [(sum(group) - value * len(group)) / count for group in groups]


def _margin(shifts: list[float], deals: int) -> float:
    if not (freedom := deals - 1):
        return inf
    return _student(freedom) * sqrt(sum(shift**2 for shift in shifts) * deals / freedom)


def _student(freedom: int) -> float:
    if freedom < len(_STUDENT):
        return _STUDENT[freedom]
    return sum(term / float(freedom) ** power for power, term in enumerate(_SERIES))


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

    def share_of(holds: Callable[..., bool], *arguments: object) -> Estimate:
        one, *other = grouped(lambda game: holds(game, *arguments))
        return difference(one, other[0], 1) if other else share(one)

    def mean_of(value: Callable[[GameResult], int | None]) -> Estimate | None:
        one, *other = groups = grouped(value)
        if not all(map(any, groups)):
            return None
        if other:
            return difference(one, other[0], MAX_QUESTIONS)
        return mean(one, MAX_QUESTIONS)

    def occurrence(index: int, text: str) -> Occurrence:
        how_often = share_of(lambda game: game.first_true[index] is not None)
        return Occurrence(text, how_often, mean_of(lambda game: game.first_true[index]), ())

    questions = mean_of(lambda game: game.questions)
    assert questions
    return Simulation(
        games=count,
        bots=tuple(map(name_of, series.bots)),
        questions=questions,
        wins=tuple(share_of(lambda g, n: g.winner == (n + g.shift) % len(seats), n) for n in seats),
        no_winner=share_of(lambda game: game.winner is None),
        seat_wins=tuple(share_of(lambda game, seat: game.winner == seat, seat) for seat in seats),
        no_move=share_of(lambda game: game.ending == "no legal move"),
        given_up=share_of(lambda game: game.ending == "given up"),
        formulas=tuple(occurrence(index, text) for index, text in enumerate(series.watched)),
        rules=series.rules,
        deals=-(-count // size),
    )


def _within(questions: Sequence[int | None]) -> tuple[float, ...]:
    """For each number of questions, the share of the values that are at most that."""
    counts = Counter(each for each in questions if each is not None)
    so_far = accumulate(counts[n] for n in range(max(counts, default=0) + 1))
    return tuple(round(count / len(questions), 6) for count in so_far)
