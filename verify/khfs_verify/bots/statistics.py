"""From the results of games to estimates with 95% confidence intervals.

This is cluster sampling: the games on one deal are not independent, but the deals are. Each figure
is a ratio estimator (a ratio of two sums over the deals), and its variance comes from each deal's
residual. A mean gets Student's interval. A share gets Wilson's score interval at the effective
sample size. A difference between two sides is paired by deal. All three are large-sample
approximations, whose coverage is tested by simulation and not proved.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import accumulate
from math import ceil, inf, sqrt
from statistics import NormalDist
from typing import Any

from khfs_ref import Record, Rules, record_to_json
from khfs_ref.core.rules import STANDARD
from khfs_verify.bots.loading import name_of
from khfs_verify.bots.series import GameResult, Series
from khfs_verify.bots.table import MAX_QUESTIONS

_Z = NormalDist().inv_cdf(0.975)
# Student's 97.5% quantile: a table for few degrees of freedom, and for more the coefficients of
# Fisher's expansion in their reciprocal.
_STUDENT_TABLE = (inf, 12.706, 4.303, 3.182, 2.776)
_STUDENT_EXPANSION = (_Z, 2.3723, 2.8225, 2.5558, 1.5895)

Clusters = Sequence[Sequence[float]]  # for each deal, a value for each of its games that has one


@dataclass(frozen=True)
class Estimate:
    """A measured ``value`` with its 95% confidence interval."""

    value: float
    low: float
    high: float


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


def measured(series: Series, games: Sequence[GameResult]) -> Simulation:
    """All that the games of one series show."""
    found = _estimates(series, _Sample(series.rotations, games))
    formulas = [
        replace(occurrence, by_question=_cumulative([game.first_true[index] for game in games]))
        for index, occurrence in enumerate(found.formulas)
    ]
    lengths = [game.questions if game.ending in ("won", "all out") else None for game in games]
    stuck = [game.stuck_record for game in games if game.stuck_record]
    return replace(
        found,
        formulas=tuple(formulas),
        over_by_question=_cumulative(lengths),
        stuck_game=min(stuck, key=lambda record: len(record.events), default=None),
    )


def compared(series: Sequence[Series], games: Sequence[Sequence[GameResult]]) -> Simulation:
    """The first of two series, with the second and their difference."""
    first, second = games
    pairs = zip(first, second, strict=True)
    return replace(
        measured(series[0], first),
        versus=measured(series[1], second),
        difference=_estimates(series[1], _Sample(series[1].rotations, second, baseline=first)),
        same_deals=all(one.deal_checksum == other.deal_checksum for one, other in pairs),
    )


@dataclass(frozen=True)
class _Sample:
    """Games in clusters of one deal. With a ``baseline``, each estimate is a difference from it."""

    games_per_deal: int
    games: Sequence[GameResult]
    baseline: Sequence[GameResult] | None = None

    def share_of(self, holds: Callable[[GameResult], bool]) -> Estimate:
        clusters = self._clusters(self.games, holds)
        if self.baseline is None:
            return share(clusters)
        return difference(self._clusters(self.baseline, holds), clusters, 1)

    def mean_of(self, questions: Callable[[GameResult], int | None]) -> Estimate | None:
        """The mean over the games that have a value. None if a side has no such game."""
        clusters = self._clusters(self.games, questions)
        if not any(clusters):
            return None
        if self.baseline is None:
            return mean(clusters, MAX_QUESTIONS)
        baseline = self._clusters(self.baseline, questions)
        return difference(baseline, clusters, MAX_QUESTIONS) if any(baseline) else None

    def _clusters(
        self, games: Sequence[GameResult], value_of: Callable[[GameResult], float | None]
    ) -> Clusters:
        size = self.games_per_deal
        deals = (games[first : first + size] for first in range(0, len(games), size))
        return [[value for value in map(value_of, deal) if value is not None] for deal in deals]


def _estimates(series: Series, sample: _Sample) -> Simulation:
    seats = len(series.bots)

    def bot_wins(bot: int) -> Estimate:
        return sample.share_of(lambda game: game.winner == (bot + game.shift) % seats)

    def seat_wins(seat: int) -> Estimate:
        return sample.share_of(lambda game: game.winner == seat)

    def occurrence(index: int, text: str) -> Occurrence:
        how_often = sample.share_of(lambda game: game.first_true[index] is not None)
        how_soon = sample.mean_of(lambda game: game.first_true[index])
        return Occurrence(text, how_often, how_soon, ())

    questions = sample.mean_of(lambda game: game.questions)
    assert questions
    return Simulation(
        games=len(sample.games),
        bots=tuple(map(name_of, series.bots)),
        questions=questions,
        wins=tuple(map(bot_wins, range(seats))),
        no_winner=sample.share_of(lambda game: game.winner is None),
        seat_wins=tuple(map(seat_wins, range(seats))),
        no_move=sample.share_of(lambda game: game.ending == "no legal move"),
        given_up=sample.share_of(lambda game: game.ending == "given up"),
        formulas=tuple(occurrence(index, text) for index, text in enumerate(series.watched)),
        rules=series.rules,
        deals=ceil(len(sample.games) / sample.games_per_deal),
    )


def _cumulative(questions: Sequence[int | None]) -> tuple[float, ...]:
    """The empirical distribution function: for each n, the share of the values at most n."""
    counts = Counter(each for each in questions if each is not None)
    so_far = accumulate(counts[n] for n in range(max(counts, default=0) + 1))
    return tuple(round(count / len(questions), 6) for count in so_far)


def mean(clusters: Clusters, most: float) -> Estimate:
    """Student's interval for the mean of values from 0 to ``most``."""
    value, residuals = _ratio(clusters)
    margin = _margin(residuals, _deals_with_values(clusters))
    return Estimate(value, max(0, value - margin), min(most, value + margin))


def share(clusters: Clusters) -> Estimate:
    """Wilson's interval for a share, which behaves well near none and near all.

    The sample size is the number of independent games that would vary as much as these do, and no
    more than were played. If the deals do not vary at all, it is the number of deals.
    """
    value, residuals = _ratio(clusters)
    variance = sum(residual**2 for residual in residuals)
    trials = float(len(clusters))
    if variance > 1e-18:
        trials = min(sum(map(len, clusters)), value * (1 - value) / variance)
    middle = (value * trials + _Z**2 / 2) / (trials + _Z**2)
    margin = _Z * sqrt(value * (1 - value) * trials + _Z**2 / 4) / (trials + _Z**2)
    low = middle - margin if value > 0 else 0.0
    high = middle + margin if value < 1 else 1.0
    return Estimate(value, low, high)


def difference(first: Clusters, second: Clusters, most: float) -> Estimate:
    """The second mean less the first, paired deal by deal, for values from 0 to ``most``."""
    first_mean, first_residuals = _ratio(first)
    second_mean, second_residuals = _ratio(second)
    residuals = [b - a for a, b in zip(first_residuals, second_residuals, strict=True)]
    deals = min(_deals_with_values(first), _deals_with_values(second))
    # Even if no deal differed, this share of them might: it is Wilson's upper bound for none.
    least_margin = _Z**2 / (deals + _Z**2)
    margin = max(_margin(residuals, deals), least_margin)
    value = second_mean - first_mean
    return Estimate(value, max(-most, value - margin), min(most, value + margin))


def _ratio(clusters: Clusters) -> tuple[float, list[float]]:
    """The mean of all values, and each deal's residual: how far that deal moves the mean."""
    count = sum(map(len, clusters))
    value = sum(map(sum, clusters)) / count
    return value, [(sum(cluster) - value * len(cluster)) / count for cluster in clusters]


def _deals_with_values(clusters: Clusters) -> int:
    return sum(1 for cluster in clusters if cluster)


def _margin(residuals: list[float], deals: int) -> float:
    freedom = deals - 1
    if freedom == 0:
        return inf
    return _student(freedom) * sqrt(sum(residual**2 for residual in residuals) * deals / freedom)


def _student(freedom: int) -> float:
    if freedom < len(_STUDENT_TABLE):
        return _STUDENT_TABLE[freedom]
    return sum(term / float(freedom) ** power for power, term in enumerate(_STUDENT_EXPANSION))
