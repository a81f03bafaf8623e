"""Whether a list of deals could have come from a fair shuffle (DEAL-5).

Each count is a binomial whose tail is bounded exactly (Chernoff). The two tables of cards by seat
use a bound on the chi-squared tail (Laurent and Massart), which is a large-sample approximation
with about a hundredfold margin. All the tests of a run share one false-alarm rate (Bonferroni).
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, combinations, pairwise
from math import comb, factorial, log, prod, sqrt
from typing import NamedTuple

from khfs_ref import Deck, Game

FALSE_ALARM_RATE = 1e-6
_SAMPLES_PER_RUN = 27  # nine tables at most, each looked at three times at most
_SUSPICIOUS = 2.2  # standard deviations, which a fair shuffle passes about once in a hundred


class Dealt(NamedTuple):
    """Any seats may get the larger hands, so ``hands`` are in the order of their sizes.

    The cards left over, face up or face down, count as one more hand, which is the last.
    """

    solution: tuple[str, ...]
    hands: tuple[tuple[str, ...], ...]
    has_leftovers: bool

    @classmethod
    def of(cls, game: Game) -> "Dealt":
        """Tuples of the deck's own strings, which take a tenth of the memory of parsed sets."""
        hands = sorted(game.hands, key=len)
        rest = game.face_up or game.face_down
        return cls(game.solution, (*hands, rest) if rest else tuple(hands), bool(rest))


class _Count(NamedTuple):
    what: str
    seen: int
    trials: int
    chance: float


def bias(deck: Deck, deals: Sequence[Dealt], rate: float = FALSE_ALARM_RATE) -> str | None:
    """The clearest sign of bias, in words, or None."""
    counts = list(_counts(deck, deals))
    limit = log(_SAMPLES_PER_RUN * (2 * len(counts) + 3) / rate)
    worst = max(counts, key=_surprise)
    if _surprise(worst) > limit:
        return (
            f"{worst.what} in {worst.seen:,} of {worst.trials:,} deals; "
            f"a fair shuffle gives about {worst.trials * worst.chance:,.0f}"
        )
    return _repeats(deck, deals, limit) or _skew(deck, deals, limit)


def is_suspicious(deck: Deck, deals: Sequence[Dealt]) -> bool:
    """Whether the deals, though they prove nothing, are uneven enough to be worth many more."""
    return any(
        statistic > freedom + _SUSPICIOUS * sqrt(2 * freedom)
        for statistic, freedom in _chi_squared(deck, deals)
    )


def _surprise(count: _Count) -> float:
    """Minus the logarithm of a bound on the chance of a count this far out on its side."""
    share = count.seen / count.trials
    sides = (share, count.chance), (1 - share, 1 - count.chance)
    return count.trials * sum(a * log(a / max(b, 1e-300)) for a, b in sides if a)


def _counts(deck: Deck, deals: Sequence[Dealt]) -> Iterator[_Count]:
    trials = len(deals)
    sizes = [len(hand) for hand in deals[0].hands]
    dealt = sum(sizes)
    leftovers = len(sizes) - 1 if deals[0].has_leftovers else None
    hidden = {card: 1 / len(kind) for kind in deck.kinds for card in kind}
    kind_of = {card: kind for kind in deck.kinds for card in kind}

    in_centre = Counter(card for deal in deals for card in deal.solution)
    for card in deck.cards:
        yield _Count(f"{card} is in the centre", in_centre[card], trials, hidden[card])
    solutions = Counter(deal.solution for deal in deals)
    for cards in deck.combinations:
        chance = 1 / len(deck.combinations)
        yield _Count(f"the solution is {' '.join(cards)}", solutions[cards], trials, chance)
    kept = sum(one.solution == other.solution for one, other in pairwise(deals))
    yield _Count("the solution is that of the deal before", kept, trials - 1, chance)

    by_seat = list(zip(*(deal.hands for deal in deals), strict=True))
    for name, kind in zip(deck.kind_names, deck.kinds, strict=True):
        spare = len(kind) - 1
        of_kind = frozenset(kind)
        for seat, size in enumerate(sizes):
            held = Counter(map(len, map(of_kind.intersection, by_seat[seat])))
            holder = "the cards left over have" if seat == leftovers else "one hand has"
            for n in range(size + 1):
                chance = comb(spare, n) * comb(dealt - spare, size - n) / comb(dealt, size)
                yield _Count(f"{holder} {n} of the kind {name}", held[n], trials, chance)

    together = Counter(chain.from_iterable(combinations(hand, 2) for hand in chain(*by_seat)))
    share_a_hand = sum(comb(size, 2) for size in sizes) / comb(dealt, 2)
    for one, other in combinations(deck.cards, 2):
        both_dealt = (1 - hidden[one]) * (1 - hidden[other])
        if kind_of[one] is kind_of[other]:
            both_dealt = 1 - 2 * hidden[one]
        what = f"{one} and {other} are in one hand{' or both left over' if leftovers else ''}"
        yield _Count(what, together[one, other], trials, both_dealt * share_a_hand)


def _repeats(deck: Deck, deals: Sequence[Dealt], limit: float) -> str | None:
    sizes = [len(hand) for hand in deals[0].hands]
    possible = len(deck.combinations) * factorial(sum(sizes)) // prod(map(factorial, sizes))
    repeats = len(deals) - len(set(deals))
    # Each deal repeats an earlier one with a chance below len(deals) / possible.
    count = _Count("", repeats, len(deals), min(1, len(deals) / possible))
    if repeats > count.trials * count.chance and _surprise(count) > limit:
        return (
            f"{repeats:,} of {len(deals):,} deals repeat an earlier one, of {possible:,} possible"
        )
    return None


def _skew(deck: Deck, deals: Sequence[Dealt], limit: float) -> str | None:
    for statistic, freedom in _chi_squared(deck, deals):
        if statistic > freedom + 2 * sqrt(freedom * limit) + 2 * limit:
            return (
                f"over {len(deals):,} deals, some cards favour some seats "
                f"(chi-squared {statistic:,.0f}; a fair shuffle gives about {freedom})"
            )
    return None


def _chi_squared(deck: Deck, deals: Sequence[Dealt]) -> Iterator[tuple[float, int]]:
    """Chi-squared and its degrees of freedom, for small biases that no single count would show.

    A shuffle works on places in the pack, and taking out the solution shifts the cards, so the
    table is drawn up both by card and by place.
    """
    sizes = [len(hand) for hand in deals[0].hands]
    dealt = sum(sizes)
    by_card: dict[str, list[int]] = {card: [0] * len(sizes) for card in deck.cards}
    by_place = [[0] * len(sizes) for _ in range(dealt)]
    by_solution: dict[tuple[str, ...], list[tuple[tuple[str, ...], ...]]] = {}
    for deal in deals:
        by_solution.setdefault(deal.solution, []).append(deal.hands)
    for solution, tables in by_solution.items():
        pack = [card for card in deck.cards if card not in solution]
        for seat, hands in enumerate(zip(*tables, strict=True)):
            for card, count in Counter(chain.from_iterable(hands)).items():
                by_card[card][seat] += count
                by_place[pack.index(card)][seat] += count
    for rows in (list(by_card.values()), by_place):
        statistic = sum(
            (seen - expected) ** 2 / expected
            for row in rows
            for seen, size in zip(row, sizes, strict=True)
            if (expected := sum(row) * size / dealt)
        ) * (1 - 1 / dealt)
        yield statistic, len(rows) * (len(sizes) - 1)
