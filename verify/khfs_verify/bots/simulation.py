"""Many seeded games between bots, and what they show."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from math import sqrt
from random import Random
from statistics import NormalDist, fmean, stdev
from typing import Any, NamedTuple

from khfs_ref import Ask, BadInput, Game, Rules, deal
from khfs_ref.core.rules import STANDARD
from khfs_verify.bots.table import bot_kinds, next_action, seat_bots
from khfs_verify.workers import Progress, Workers

MAX_QUESTIONS = 2_000  # after which a game counts as one with no winner
_GAMES_PER_JOB = 25
_Z = NormalDist().inv_cdf(0.975)


@dataclass(frozen=True)
class Estimate:
    """A measured ``value`` with its 95% confidence interval."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Simulation:
    """The mean number of ``questions`` in a game, and the share of ``wins`` of each seat."""

    games: int
    bots: tuple[str, ...]
    questions: Estimate
    wins: tuple[Estimate, ...]
    no_winner: Estimate

    def to_json(self) -> dict[str, Any]:
        """The results as ``khfs simulate --json`` prints them."""
        return asdict(self)


class _Ending(NamedTuple):
    questions: int
    winner: int | None


def simulate(
    games: int = 1000,
    players: int = 4,
    rules: Rules = STANDARD,
    *,
    bots: Sequence[str] = ("deducing",),
    seed: int = 1,
    jobs: int | None = 1,
    progress: Progress | None = None,
) -> Simulation:
    """Play seeded games. ``bots`` names ``"deducing"`` or ``"random"``, once or for each seat.

    ``jobs`` is the number of processes (None: one for each core). The results do not depend on it.
    """
    if games < 2:
        raise BadInput("a confidence interval needs at least 2 games")
    deal(players, rules)
    kinds = bot_kinds([bots] if isinstance(bots, str) else bots, players)
    seat_bots(kinds, rules, seed)
    batches = [range(games)[n : n + _GAMES_PER_JOB] for n in range(0, games, _GAMES_PER_JOB)]
    with Workers(jobs if len(batches) > 1 else 1, progress) as workers:
        started = [
            workers.start("playing", _play_all, rules, kinds, seed, each) for each in batches
        ]
        endings = [ending for job in started for ending in job()]
    lengths, winners = zip(*endings, strict=True)
    mean, margin = fmean(lengths), _Z * stdev(lengths) / sqrt(games)
    *wins, nobody = (_share(winners.count(seat), games) for seat in (*range(players), None))
    questions = Estimate(mean, mean - margin, mean + margin)
    return Simulation(games, tuple(kinds), questions, tuple(wins), nobody)


def play_out(rules: Rules, kinds: Sequence[str], seed: object) -> Game:
    game = deal(len(kinds), rules, seed=Random(f"{seed} deal"))
    players, questions = seat_bots(kinds, rules, seed), 0
    while game.phase != "over" and questions < MAX_QUESTIONS:
        action = next_action(game, players)
        game, questions = game.apply(action), questions + isinstance(action, Ask)
    return game


def _play_all(rules: Rules, kinds: list[str], seed: int, numbers: range) -> list[_Ending]:
    games = (play_out(rules, kinds, f"{seed} {number}") for number in numbers)
    return [_Ending(sum(isinstance(e, Ask) for e in game.events), game.winner) for game in games]


def _share(hits: int, trials: int) -> Estimate:
    """Wilson's interval, which stays sound near none and near all."""
    middle = (hits + _Z**2 / 2) / (trials + _Z**2)
    margin = _Z * sqrt(hits * (trials - hits) / trials + _Z**2 / 4) / (trials + _Z**2)
    low, high = middle - margin if hits else 0.0, middle + margin if hits < trials else 1.0
    return Estimate(hits / trials, low, high)
