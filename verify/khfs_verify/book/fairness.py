"""Whether a variant is fair: the figures of a ``trial`` beside its base game, and what stands out.

A seat or a shape of hand stands out if its wins are far from an even share, or from its wins in the
base game: by some factor, and with no overlap of the intervals. So many are looked at that
intervals alone would part by chance. A shape also stands out if it is never shown some kind.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import msgspec

from khfs_ref.errors import listed
from khfs_verify.bots.report import shape_in_words
from khfs_verify.bots.statistics import Estimate, HandWins

_FAR_FOR_A_SEAT, _FAR_FOR_A_HAND = 1.25, 1.5
_ENOUGH = 20  # games or hands, for any to stand out


class Side(msgspec.Struct):
    """What the page shows of a :class:`Simulation`."""

    games: int
    questions: Estimate
    seat_wins: list[Estimate]
    no_winner: Estimate
    no_move: Estimate
    given_up: Estimate
    forced_guess: Estimate
    hand_wins: list[HandWins]

    @property
    def even_share(self) -> float:
        return (1 - self.no_winner.value) / len(self.seat_wins)


class Row(NamedTuple):
    """A figure of the variant, of its base and of their difference. Any may be missing."""

    label: str
    here: Estimate | None
    base: Estimate | None
    difference: Estimate | None = None


class Outlier(NamedTuple):
    """A seat or a shape of hand that stands out. It ``is_news`` unless the base game is alike."""

    row: Row
    times_its_share: float
    is_news: bool
    remark: str = ""


class Fairness(msgspec.Struct):
    """``why_not`` says why the variant or its base was not played. If the run ``is_cut_short``,
    the bots gave up most of its first games. If the ``base_is_redealt``, it has no deal of its own
    at this table, and was dealt as the variant is."""

    here: Side | None = None
    base: Side | None = None
    difference: Side | None = None
    why_not: str = ""
    is_cut_short: bool = False
    base_is_redealt: bool = False

    def row(self, label: str, figure: Callable[[Side], Estimate | None]) -> Row:
        sides = self.here, self.base, self.difference
        return Row(label, *(figure(side) if side else None for side in sides))

    @property
    def length(self) -> Row:
        return self.row("Questions in a game", lambda side: side.questions)

    @property
    def forced_guess(self) -> Row:
        return self.row("It ends in a forced guess", lambda side: side.forced_guess)

    @property
    def endings(self) -> list[Row]:
        """The rarer ones only if they happened."""
        rare = [
            self.row("No legal move is left", lambda side: side.no_move),
            self.row("It is given up as too long", lambda side: side.given_up),
        ]
        return [
            self.forced_guess,
            self.row("Nobody wins", lambda side: side.no_winner),
            *(row for row in rare if any(each and each.value for each in (row.here, row.base))),
        ]

    @property
    def seats(self) -> list[Row]:
        def of_seat(seat: int) -> Row:
            return self.row(f"Seat {seat}", lambda side: side.seat_wins[seat])

        return list(map(of_seat, range(len(self.here.seat_wins) if self.here else 0)))

    @property
    def hands(self) -> list[tuple[HandWins, Row]]:
        base = {shape: each.wins for shape, each in _hand_wins(self.base).items()}
        return [
            (each, Row(shape_in_words(*shape), each.wins, base.get(shape)))
            for shape, each in _hand_wins(self.here).items()
        ]

    @property
    def outliers(self) -> list[Outlier]:
        """The news first, and then the furthest from an even share, the losers before the winners.

        There are none if most games have no winner, since that then matters more.
        """
        if not self.here or self.here.games < _ENOUGH or self.here.no_winner.value > 1 / 2:
            return []
        return sorted(self._outliers(self.here.even_share), key=_rank)

    def _outliers(self, even: float) -> Iterator[Outlier]:
        in_base = _hand_wins(self.base)
        candidates = [(row, _FAR_FOR_A_SEAT, "") for row in self.seats]
        for hand, row in self.hands:
            if hand.hands < _ENOUGH:
                continue
            remark = _never_shown(hand, in_base.get((hand.kind, hand.cards)))
            named = row._replace(label=f"A hand with {row.label}")
            candidates.append((named, _FAR_FOR_A_HAND, remark))
        for row, far, remark in candidates:
            marks = filter(None, (Estimate(even, even, even), row.base))
            if row.here and (remark or any(_is_far(row.here, mark, far) for mark in marks)):
                is_news = bool(remark) or not row.base or _is_far(row.here, row.base, 1)
                yield Outlier(row, row.here.value / even, is_news, remark)


def _hand_wins(side: Side | None) -> dict[tuple[str | None, int], HandWins]:
    return {(each.kind, each.cards): each for each in side.hand_wins} if side else {}


def _is_far(one: Estimate, other: Estimate, times: float) -> bool:
    low, high = sorted((one, other), key=lambda estimate: estimate.value)
    return low.high < high.low and low.value * times < high.value


def _never_shown(hand: HandWins, in_base: HandWins | None) -> str:
    """A sentence, if such hands fare otherwise in the base game."""
    kinds = [kind for kind in hand.never_shown if not in_base or kind not in in_base.never_shown]
    if not kinds:
        return ""
    return (
        f"Of {hand.hands:,} such hands, none was ever answered with any {listed(kinds, 'or')} card."
    )


def _rank(outlier: Outlier) -> tuple[bool, bool, float]:
    times = outlier.times_its_share
    return not outlier.is_news, times > 1, -abs(times - 1)
