"""Playing the games for ``fairness``: deducing bots, on the variant and on its base."""

from collections.abc import Callable
from contextlib import closing

import msgspec

from khfs_ref import BadInput, Refused
from khfs_ref.core.dealing import tables_with_a_deal
from khfs_verify.book.cache import Cache
from khfs_verify.book.fairness import Fairness, Side
from khfs_verify.book.variant import Variant, dealt_as
from khfs_verify.bots.loading import DEFAULT_SECONDS, BotLoader
from khfs_verify.bots.series import GameResult, Series
from khfs_verify.bots.simulation import start_games
from khfs_verify.bots.statistics import compared, measured
from khfs_verify.runtime.errors import Undecided
from khfs_verify.runtime.workers import WorkerDied, Workers

_Played = list[GameResult] | str  # one side's games, or why it cannot be played

SEED = 1
_PILOT_GAMES = 20


class Trial:
    """A simulation on a pool that has other work too. A pilot study of each side is queued at once,
    since games that bots cannot finish take very long. :meth:`go_on` then queues the rest."""

    def __init__(
        self, variant: Variant, players: int, games: int, workers: Workers, cache: Cache
    ) -> None:
        self._games = range(games)
        self._workers = workers
        self._cache = cache
        self._key = "fairness", variant.rules, variant.base, players, games
        self._kept = cache.read(self._key, Fairness)
        self._base_is_redealt = players not in tables_with_a_deal(variant.base)
        base = variant.base
        if self._base_is_redealt:
            base = dealt_as(base, variant.rules)
        self._sides = [
            Series(rules, ("deducing",) * players, SEED, 1, (), 0, False, by_hand=True)
            for rules in (variant.rules, base)
        ]
        pilot = range(0) if self._kept else self._games[:_PILOT_GAMES]
        self._pilots = [self._start(side, pilot) for side in self._sides]

    def go_on(self) -> Callable[[], Fairness]:
        """Returns the function that waits for the result."""
        if kept := self._kept:
            return lambda: kept
        here, base = (pilot() for pilot in self._pilots)
        is_cut_short = isinstance(here, str) or _are_mostly_given_up(here)
        if not isinstance(base, str) and not is_cut_short and _are_mostly_given_up(base):
            base = "the bots give up most of its games"
        later = range(0) if is_cut_short else self._games[_PILOT_GAMES:]
        jobs = [self._go_on(*each, later) for each in zip(self._sides, (here, base), strict=True)]
        return lambda: self._cache.keep(self._key, self._figures(*(job() for job in jobs)))

    def _start(self, side: Series, games: range) -> Callable[[], _Played]:
        with closing(BotLoader(DEFAULT_SECONDS)) as loader:
            job = start_games([side], games, self._workers, loader)

        def played() -> _Played:
            try:
                return job()[0]
            except WorkerDied:
                raise
            except (BadInput, Refused, Undecided) as cause:
                return str(cause)

        return played

    def _go_on(self, side: Series, pilot: _Played, games: range) -> Callable[[], _Played]:
        if isinstance(pilot, str):
            return lambda: pilot
        job = self._start(side, games)
        return lambda: rest if isinstance(rest := job(), str) else pilot + rest

    def _figures(self, here: _Played, base: _Played) -> Fairness:
        if isinstance(here, str):
            return Fairness(why_not=here)
        found = Fairness(is_cut_short=len(here) < len(self._games))
        if isinstance(base, str):
            found.here = msgspec.convert(measured(self._sides[0], here).to_json(), Side)
            found.why_not = base
            return found
        both = compared(self._sides[::-1], [base, here]).to_json()
        found.here, found.base, found.difference = (
            msgspec.convert(side, Side) for side in (both["versus"], both, both["difference"])
        )
        found.base_is_redealt = self._base_is_redealt
        return found


def _are_mostly_given_up(games: list[GameResult]) -> bool:
    return 2 * sum(game.ending == "given up" for game in games) > len(games)
