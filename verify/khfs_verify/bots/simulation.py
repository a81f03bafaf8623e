"""Monte Carlo simulation: many seeded games between bots, shared out among workers in batches."""

from collections import deque
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import cache
from warnings import warn

from khfs_ref import BadInput, Rules
from khfs_ref.core.rules import STANDARD
from khfs_ref.errors import InputWarning, quote
from khfs_verify.bots.isolation import BotFile
from khfs_verify.bots.loading import DEFAULT_SECONDS, BotLoader, BotSource, BotSpec, find_bots
from khfs_verify.bots.series import GameResult, Series
from khfs_verify.bots.statistics import Simulation, compared, measured
from khfs_verify.bots.table import default_players
from khfs_verify.formulas.elaborate import table_of
from khfs_verify.games.house_rules import rule_on_knowledge
from khfs_verify.runtime.errors import Undecided
from khfs_verify.runtime.solver_thread import on_solver_thread
from khfs_verify.runtime.workers import Progress, WorkerDied, Workers

_GAMES_PER_BATCH = 20
_SECONDS_TO_FIND_LEAK = 15


def simulate(
    games: int = 1000,
    players: int | None = None,
    rules: Rules = STANDARD,
    *,
    bots: BotSource | Sequence[BotSource] = ("deducing",),
    seed: int = 1,
    jobs: int | None = 1,
    progress: Progress | None = None,
    watch: Sequence[str] = (),
    versus_rules: Rules | None = None,
    versus_bots: BotSource | Sequence[BotSource] | None = None,
    rotate: bool = True,
    seconds: float = DEFAULT_SECONDS,
    on_game: Callable[[str], object] | None = None,
    split: Sequence[str] = (),
    by_hand: bool = False,
) -> Simulation:
    """Play seeded games, and measure them and each formula in ``watch``.

    With no ``players`` there are four seats, or else the nearest number that has a deal.

    ``bots`` has one for all seats or one for each: ``"deducing"``, ``"random"``, a Python file, or
    a function that takes a :class:`Turn`. If they differ, each deal is played with them in every
    rotation. A bot of your own that raises, exits, acts illegally or takes more than ``seconds``
    over a decision raises :class:`BotFault`.

    With ``versus_rules`` or ``versus_bots``, the same deals are played again with that change.
    ``on_game`` is given each game as a line of JSON.

    For each formula in ``split``, the games on whose deal it holds are also measured apart from the
    others. The players are not told of it. ``by_hand`` adds the wins by the shape of the hand.

    ``jobs`` is the number of processes that play games (None: one for each core). The results do
    not depend on it. A bot that is given as a function plays in this process, and one that is
    given as a file never does.
    """
    if games < 2:
        raise BadInput("a confidence interval needs at least 2 games")
    if players is None:
        players = default_players(rules, versus_rules or rules)
    sides = [(rules, _line_up(bots, players))]
    if versus_rules or versus_bots:
        sides.append((versus_rules or rules, _line_up(versus_bots or bots, players)))
    everyone = [bot for _, line_up in sides for bot in line_up]
    is_mixed = any(line_up.count(line_up[0]) < players for _, line_up in sides)
    rotations = players if rotate and is_mixed else 1
    watched, splits = ((each,) if isinstance(each, str) else tuple(each) for each in (watch, split))
    is_logged = on_game is not None
    series = [
        Series(side_rules, line_up, seed, rotations, watched, side, is_logged, splits, by_hand)
        for side, (side_rules, line_up) in enumerate(sides)
    ]
    if games <= _GAMES_PER_BATCH or any(map(callable, everyone)):
        workers = Workers(1, progress)
    else:
        workers = Workers(jobs, progress, seconds_to_exit=seconds if _has_file(everyone) else None)

    with closing(BotLoader(seconds)) as loader, workers:
        for each in series:  # playing no games refuses a bad bot or formula before any work
            if workers.has_processes and _has_file(each.bots):
                _start(each, range(0), workers, loader)()
            else:
                each.play(range(0), loader)
        for each_rules in dict.fromkeys(each.rules for each in series):
            warn_of_leaks(each_rules, players)
        played = start_games(series, range(games), workers, loader, on_game)()

    if len(series) == 1:
        return measured(series[0], played[0])
    return compared(series, played)


def _line_up(bots: BotSource | Sequence[BotSource], players: int) -> tuple[BotSpec, ...]:
    return find_bots([bots] if isinstance(bots, str) or callable(bots) else bots, players)


def _has_file(bots: Sequence[BotSpec]) -> bool:
    return any(isinstance(bot, BotFile) for bot in bots)


def start_games(
    series: list[Series],
    games: range,
    workers: Workers,
    loader: BotLoader,
    on_game: Callable[[str], object] | None = None,
) -> Callable[[], list[list[GameResult]]]:
    """Queue the games with these numbers. Returns a function that waits for each side's results.

    A log line is passed on at once and not kept.
    """
    batches = [games[n : n + _GAMES_PER_BATCH] for n in range(0, len(games), _GAMES_PER_BATCH)]
    started = deque(
        (each.side, _start(each, batch, workers, loader)) for batch in batches for each in series
    )

    def results() -> list[list[GameResult]]:
        played: list[list[GameResult]] = [[] for _ in series]
        while started:
            side, job = started.popleft()
            for result in job():
                if on_game is not None and result.log_line:
                    on_game(result.log_line)
                played[side].append(result._replace(log_line=None))
        return played

    return results


def _start(
    series: Series, batch: range, workers: Workers, loader: BotLoader
) -> Callable[[], list[GameResult]]:
    """Queue a batch of games. Returns a function that waits for their results."""
    label = f"games {batch[0]:,} to {batch[-1]:,}" if batch else "loading the bots"
    if not workers.has_processes:
        return workers.start(label, series.play, batch, loader)
    job = workers.start(label, _play_in_worker, series, batch, loader.seconds)

    def results() -> list[GameResult]:
        try:
            return job()
        except WorkerDied:
            if _has_file(series.bots):
                # The games are seeded. Played again here, with the bots' files in a process of
                # their own, they raise a BotFault that says which bot ended it, and when.
                series.play(batch, loader)
            raise

    return results


def _play_in_worker(series: Series, batch: range, seconds: float) -> list[GameResult]:
    return series.play(batch, _loader_of_worker(seconds))


@cache
def _loader_of_worker(seconds: float) -> BotLoader:
    """One serves all of a worker's batches, and lasts as long as the worker."""
    return BotLoader(seconds, in_worker=True)


def warn_of_leaks(rules: Rules, players: int) -> None:
    """Warn if a house rule depends on cards that the actor cannot see, or if that is undecided.

    A bot is given its legal actions, and under such a rule that list gives cards away.
    """
    if not rules.house:
        return
    flaw = "depends on what the actor cannot see"
    try:
        if (name := rule_on_knowledge(table_of(rules, players))) is not None:
            raise Undecided(f"{quote(name)} speaks of knowledge, which the prover does not take")
        name = _leaking_rule(rules, players)
    except (Undecided, BadInput) as cause:  # BadInput, because the prover knows no players' names
        doubt = f"it is not known whether a house rule {flaw}, and so gives cards away: {cause}"
        warn(doubt, InputWarning, stacklevel=2)
        return
    if name is not None:
        harm = "no real table could keep it, and here the legal actions give cards away"
        warn(f"the house rule {quote(name)} {flaw}: {harm}", InputWarning, stacklevel=2)


@on_solver_thread
def _leaking_rule(rules: Rules, players: int) -> str | None:
    from khfs_verify.claims.house_theorems import blind_rule  # slow to import

    return blind_rule(rules, players, seconds=_SECONDS_TO_FIND_LEAK)
