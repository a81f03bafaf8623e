"""From the results of games to estimates with 95% confidence intervals.

This is cluster sampling: the games on one deal are not independent, but the deals are. Each figure
is a ratio estimator (a ratio of two sums over the deals), and its variance comes from each deal's
residual. A mean gets Student's interval. A share gets Wilson's score interval at the effective
sample size. A difference between two sides is paired by deal. All three are large-sample
approximations, whose coverage is tested by simulation and not proved.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from itertools import accumulate
from math import ceil, inf, sqrt
from operator import itemgetter
from statistics import NormalDist
from typing import Any

from khfs_ref import Deck, Record, Rules, record_to_json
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
_Values = Callable[[GameResult], Sequence[float]]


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
class Part:
    """The figures of some of the games, which are as in :class:`Simulation`."""

    games: int
    questions: Estimate
    wins: tuple[Estimate, ...]
    seat_wins: tuple[Estimate, ...]
    no_winner: Estimate


@dataclass(frozen=True)
class Split:
    """The ``share`` of games on whose deal a formula holds, and the figures of the games where it
    ``holds`` and where it ``fails``. Either is None if there is no such game."""

    formula: str
    share: Estimate
    holds: Part | None
    fails: Part | None


@dataclass(frozen=True)
class HandWins:
    """The share of ``wins`` among the ``hands`` that had so many ``cards`` of a ``kind``, or in all
    if that is None. None of their questions was answered with a kind that is ``never_shown``."""

    kind: str | None
    cards: int
    hands: int
    wins: Estimate
    never_shown: tuple[str, ...]


@dataclass(frozen=True)
class Simulation:
    """The mean number of ``questions`` in a game, and shares of the games.

    ``wins`` is for each of ``bots``, wherever it sat, and ``seat_wins`` for each seat. Among the
    games with ``no_winner``, some were ``given_up`` as too long, and some ended with ``no_move``
    left by the house rules; ``stuck_game`` is the shortest of those. ``formulas`` has a
    ``formula``, ``share``, ``questions`` and ``by_question`` for each one watched.

    A game ends in a ``forced_guess`` if its last action is a guess at a moment when no question was
    legal. ``splits`` has a ``formula``, its ``share`` of the deals, and the figures of the games
    where it ``holds`` and ``fails``. ``hand_wins`` has the ``wins`` of the ``hands`` with so many
    ``cards`` of a ``kind``, or in all if that is None.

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
    forced_guess: Estimate | None = None
    splits: tuple[Split, ...] = ()
    hand_wins: tuple[HandWins, ...] = ()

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
    sample = _Sample(series.rotations, games)
    found = _estimates(series, sample)
    formulas = [
        replace(occurrence, by_question=_cumulative([game.first_true[index] for game in games]))
        for index, occurrence in enumerate(found.formulas)
    ]
    lengths = [game.questions if game.ending in ("won", "all out") else None for game in games]
    stuck = [game.stuck_record for game in games if game.stuck_record]
    return replace(
        found,
        formulas=tuple(formulas),
        hand_wins=tuple(_hand_wins(series.rules.deck, sample)),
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
    """Games in clusters of one deal. With a ``baseline``, each estimate is a difference from it.

    Only the games that it ``keeps`` count: a domain, in the words of survey sampling.
    """

    games_per_deal: int
    games: Sequence[GameResult]
    baseline: Sequence[GameResult] | None = None
    keeps: Callable[[GameResult], bool] = lambda _: True

    def share_of(self, holds: Callable[[GameResult], bool]) -> Estimate:
        """There must be a game on each side."""
        found = self.share_among(lambda game: [holds(game)])
        assert found
        return found

    def share_among(self, truths: Callable[[GameResult], Sequence[bool]]) -> Estimate | None:
        """The share of true ones among all that the games give. None if a side gives none."""
        return self._estimate(truths, share, 1)

    def mean_of(self, questions: Callable[[GameResult], int | None]) -> Estimate | None:
        """The mean over the games that have a value. None if a side has no such game."""
        return self._estimate(
            lambda game: [] if (value := questions(game)) is None else [value],
            partial(mean, most=MAX_QUESTIONS),
            MAX_QUESTIONS,
        )

    def _estimate(
        self, values_of: _Values, of_one_side: Callable[[Clusters], Estimate], most: float
    ) -> Estimate | None:
        clusters = self._clusters(self.games, values_of)
        if not any(clusters):
            return None
        if self.baseline is None:
            return of_one_side(clusters)
        baseline = self._clusters(self.baseline, values_of)
        return difference(baseline, clusters, most) if any(baseline) else None

    def _clusters(self, games: Sequence[GameResult], values_of: _Values) -> Clusters:
        size = self.games_per_deal
        deals = (games[first : first + size] for first in range(0, len(games), size))
        return [
            [value for game in deal if self.keeps(game) for value in values_of(game)]
            for deal in deals
        ]


def _estimates(series: Series, sample: _Sample) -> Simulation:
    def occurrence(index: int, text: str) -> Occurrence:
        how_often = sample.share_of(lambda game: game.first_true[index] is not None)
        how_soon = sample.mean_of(lambda game: game.first_true[index])
        return Occurrence(text, how_often, how_soon, ())

    def split(index: int, text: str) -> Split:
        holds = replace(sample, keeps=lambda game: game.deal_meets[index])
        fails = replace(sample, keeps=lambda game: not game.deal_meets[index])
        return Split(text, sample.share_of(holds.keeps), _part(series, holds), _part(series, fails))

    whole = _part(series, sample)
    assert whole
    return Simulation(
        **vars(whole),
        bots=tuple(map(name_of, series.bots)),
        no_move=sample.share_of(lambda game: game.ending == "no legal move"),
        given_up=sample.share_of(lambda game: game.ending == "given up"),
        forced_guess=sample.share_of(lambda game: game.is_forced_guess),
        formulas=tuple(occurrence(index, text) for index, text in enumerate(series.watched)),
        splits=tuple(split(index, text) for index, text in enumerate(series.splits)),
        rules=series.rules,
        deals=ceil(len(sample.games) / sample.games_per_deal),
    )


def _part(series: Series, sample: _Sample) -> Part | None:
    seats = len(series.bots)

    def bot_wins(bot: int) -> Estimate:
        return sample.share_of(lambda game: game.winner == (bot + game.shift) % seats)

    def seat_wins(seat: int) -> Estimate:
        return sample.share_of(lambda game: game.winner == seat)

    questions = sample.mean_of(lambda game: game.questions)
    if questions is None:
        return None
    return Part(
        games=sum(map(sample.keeps, sample.games)),
        questions=questions,
        wins=tuple(map(bot_wins, range(seats))),
        seat_wins=tuple(map(seat_wins, range(seats))),
        no_winner=sample.share_of(lambda game: game.winner is None),
    )


def _hand_wins(deck: Deck, sample: _Sample) -> Iterator[HandWins]:
    """By the number of cards of each kind, and by the size of the hand if the sizes differ."""
    hands = [hand for game in sample.games for hand in game.hands]

    def by(kind: str | None, count: Callable[[Sequence[int]], int], cards: int) -> HandWins:
        wins = sample.share_among(
            lambda game: [
                game.winner == seat
                for seat, hand in enumerate(game.hands)
                if count(hand.shape) == cards
            ]
        )
        assert wins
        shown = [hand.was_shown for hand in hands if count(hand.shape) == cards]
        by_kind = zip(deck.kind_names, *shown, strict=True)
        never_shown = tuple(name for name, *each in by_kind if not any(each))
        return HandWins(kind, cards, len(shown), wins, never_shown)

    counts: dict[str | None, Callable[[Sequence[int]], int]] = {
        kind: itemgetter(index) for index, kind in enumerate(deck.kind_names)
    }
    if len({sum(hand.shape) for hand in hands}) > 1:
        counts[None] = sum
    elif len(counts) == 2:  # the number of one kind gives that of the other
        counts.popitem()
    for kind, count in counts.items():
        for cards in sorted({count(hand.shape) for hand in hands}):
            yield by(kind, count, cards)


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
    trials = float(_deals_with_values(clusters))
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
