"""A list of legal actions must not give cards away without a word.

Many seeded games between bots.
"""

from collections import deque
from collections.abc import Callable, Sequence
from warnings import warn

from khfs_ref import BadInput, Record, Rules
from khfs_ref.core.rules import STANDARD
from khfs_ref.errors import InputWarning, quote
from khfs_verify.bots.loading import DEFAULT_SECONDS, BotSource, one_for_each
from khfs_verify.bots.series import GameResult, Series
from khfs_verify.bots.statistics import Simulation, figures, side_by_side
from khfs_verify.formulas.elaborate import table_of
from khfs_verify.runtime.errors import Undecided
from khfs_verify.runtime.workers import Progress, Workers

_SECONDS = 15


def warn_of_leaks(table: Record) -> None:
    if not table.rules.house:
        return
    from khfs_verify.claims.house_theorems import blind_rule  # slow to import

    flaw = "depends on what the actor cannot see"
    try:
        name = blind_rule(table.rules, table.players, seconds=_SECONDS)
    except (Undecided, BadInput) as cause:  # the prover knows no players' names
        doubt = f"it is not known whether a house rule {flaw}, and so gives cards away: {cause}"
        warn(doubt, InputWarning, stacklevel=2)
        return
    if name is not None:
        harm = "no real table could keep it, and here the legal actions give cards away"
        warn(f"the house rule {quote(name)} {flaw}: {harm}", InputWarning, stacklevel=2)


_GAMES_PER_JOB = 20


def simulate(
    games: int = 1000,
    players: int = 4,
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
) -> Simulation:
    """Play seeded games, and measure them and each formula in ``watch``.

    ``bots`` has one for all seats or one for each: ``"deducing"``, ``"random"``, a Python file, or
    a function that takes a :class:`Turn`. If they differ, each deal is played with them in every
    rotation. A bot of your own that raises, acts illegally or takes more than ``seconds`` over a
    decision raises :class:`BotFault`.

    With ``versus_rules`` or ``versus_bots``, the same deals are played again with that change.
    ``on_game`` is given each game as a line of JSON.

    ``jobs`` is the number of processes (None: one for each core). The results do not depend on it.
    A bot that is given as a function plays in this process.
    """
    if games < 2:
        raise BadInput("a confidence interval needs at least 2 games")
    sides = [(rules, _line_up(bots, players))]
    if versus_rules or versus_bots:
        sides.append((versus_rules or rules, _line_up(versus_bots or bots, players)))
    everyone = [bot for _, line_up in sides for bot in line_up]
    is_mixed = any(line_up.count(line_up[0]) < players for _, line_up in sides)
    rotations = players if rotate and is_mixed else 1
    watched = (watch,) if isinstance(watch, str) else tuple(watch)
    series = [
        Series(*side, seed, rotations, watched, seconds, index) for index, side in enumerate(sides)
    ]
    for each in series:
        each.play(range(0))  # what cannot be read is refused before any work
    for each_rules in dict.fromkeys(each.rules for each in series):
        warn_of_leaks(table_of(each_rules, players))
    is_alone = games <= _GAMES_PER_JOB or not all(isinstance(bot, str) for bot in everyone)
    with Workers(1 if is_alone else jobs, progress) as workers:
        played = _play(series, games, workers, on_game)
    return side_by_side(series, played) if series[1:] else figures(series[0], played[0])


def _line_up(bots: BotSource | Sequence[BotSource], players: int) -> tuple[BotSource, ...]:
    return tuple(one_for_each([bots] if isinstance(bots, str) or callable(bots) else bots, players))


def _label(batch: range) -> str:
    return f"games {batch[0]:,} to {batch[-1]:,}"


def _play(
    series: list[Series], games: int, workers: Workers, on_game: Callable[[str], object] | None
) -> list[list[GameResult]]:
    batches = (range(games)[n : n + _GAMES_PER_JOB] for n in range(0, games, _GAMES_PER_JOB))
    started = deque(
        (each.side, workers.start(_label(batch), each.play, batch, on_game is not None))
        for batch in batches
        for each in series
    )
    played: list[list[GameResult]] = [[] for _ in series]
    while started:
        side, job = started.popleft()  # and so its lines are soon forgotten
        results, lines = job()
        played[side] += results
        for line in lines:
            assert on_game
            on_game(line)
    return played
