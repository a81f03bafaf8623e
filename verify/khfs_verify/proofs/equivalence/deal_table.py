"""What the engine says of deals, as a decision table by the numbers of cards.

In go rules and a number of seats. The engine's ``checked_deal`` is given a deal of each *shape*
that matters, and out come its verdicts:

- In a *level* shape the hands are within one card of each other. One is asked for every number of
  cards face up and face down. Where those lie as the rules say, all are asked: which seats have the
  larger hands must make no difference (DEAL-4).
- The *uneven* shapes are too many. Those that are one card away from a legal shape are asked
  (boundary-value analysis), and a seeded sample of the rest. All must have the same verdict.

The table is then held against the functions of ``dealing.py`` that list the legal sizes. That
``checked_deal`` looks only at the shape of a well-placed deal is tested, with each card in each
place. Nothing here knows the model.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import accumulate, combinations, pairwise, permutations
from random import Random
from typing import NamedTuple, TypeAlias

from khfs_ref import Deck, Refused, Rules
from khfs_ref.core import dealing
from khfs_ref.core.rules import UNDEALT

Leftovers: TypeAlias = tuple[int, ...]  # the numbers of cards face up and face down
Shape: TypeAlias = tuple[int, ...]  # the size of each hand, and then the leftovers
Verdict: TypeAlias = str | None  # the first broken rule, if there is one

_RANDOM_SHAPES = 100


class DealsDiffer(Exception):
    """The engine differs from the model, or from itself, on which deals are legal."""


class Layout(NamedTuple):
    """A deal that may be illegal. Its ``piles`` are the hands, the cards face up and face down."""

    solution: list[str]
    piles: list[list[str]]

    def __str__(self) -> str:
        *hands, face_up, face_down = self.piles
        leftovers = f"{face_up} face up and {face_down} face down"
        return f"the centre {self.solution}, the hands {hands}, {leftovers}"


@dataclass(frozen=True)
class DealTable:
    """The shapes that were asked, and the engine's verdicts."""

    rules: Rules
    level: list[Shape]
    uneven: list[Shape]
    legal: list[Shape]
    level_verdicts: dict[Leftovers, Verdict]
    uneven_verdict: Verdict


def deal_table(rules: Rules, seats: int, random: Random) -> DealTable:
    """Raises :class:`DealsDiffer` if the engine contradicts itself."""
    deck = rules.deck
    dealt = len(deck.cards) - len(deck.kinds)
    solution, (pack,) = random_layout(deck, (dealt,), random)
    verdict_on = partial(_common_verdict, rules, solution, pack)
    rows = {
        (up, down): _level_shapes(rules, dealt - up - down, seats, (up, down), random)
        for up in range(dealt + 1)
        for down in range(dealt + 1 - up)
    }
    verdicts: dict[Leftovers, Verdict] = {left: verdict_on(row) for left, row in rows.items()}
    level = [shape for row in rows.values() for shape in row]
    legal = [shape for shape in level if verdicts[shape[-2:]] is None]
    near = [each for shape in legal for each in _neighbours(shape)]
    far = [_random_shape(rules, dealt, seats, random) for _ in range(_RANDOM_SHAPES)]
    lopsided = (dealt,) + (0,) * (seats + 1)  # never level, since a deck has two cards to deal
    uneven = sorted(shape for shape in {lopsided, *near, *far} if spread(shape) > 1)
    table = DealTable(rules, level, uneven, legal, verdicts, verdict_on(uneven))
    for layout in _each_card_in_each_place(table, random):
        if rule := engine_verdict(rules, layout):
            raise DealsDiffer(f"the engine refuses by {rule} {layout}, but not all of that shape")
    _check_listed_sizes(table, seats)
    return table


def engine_verdict(rules: Rules, layout: Layout) -> Verdict:
    *hands, face_up, face_down = layout.piles
    try:
        dealing.checked_deal(rules, layout.solution, hands, face_up, face_down)
    except Refused as refusal:
        return refusal.rule
    return None


def spread(shape: Shape) -> int:
    """How many more cards the largest hand has than the smallest."""
    return max(shape[:-2]) - min(shape[:-2])


def in_words(verdict: Verdict) -> str:
    return f"refuses by {verdict}" if verdict else "allows"


def random_layout(deck: Deck, shape: Shape, random: Random) -> Layout:
    """A deal of that shape, in which every card has one place."""
    solution = [random.choice(kind) for kind in deck.kinds]
    pack = [card for card in deck.cards if card not in solution]
    random.shuffle(pack)
    return Layout(solution, _cut(pack, shape))


def _common_verdict(
    rules: Rules, solution: list[str], pack: list[str], shapes: list[Shape]
) -> Verdict:
    """The engine's verdict on the pack cut into each of these shapes, which must be the same."""
    layouts = (Layout(solution, _cut(pack, shape)) for shape in shapes)
    examples = {engine_verdict(rules, layout): layout for layout in layouts}
    if len(examples) > 1:
        told = (f"{in_words(verdict)} {layout}" for verdict, layout in examples.items())
        raise DealsDiffer(f"the engine {', but '.join(told)}")
    return next(iter(examples))


def _cut(pack: list[str], shape: Shape) -> list[list[str]]:
    return [pack[start:end] for start, end in pairwise([0, *accumulate(shape)])]


def _level_shapes(
    rules: Rules, held: int, seats: int, left: Leftovers, random: Random
) -> list[Shape]:
    """All of them or, if a card is left over that the rules would not lay so, a seeded one."""
    each, extra = divmod(held, seats)
    choices = list(combinations(range(seats), extra))
    if left != _as_laid(rules, sum(left)):
        choices = [random.choice(choices)]
    return [(*(each + (seat in larger) for seat in range(seats)), *left) for larger in choices]


def _as_laid(rules: Rules, cards: int) -> Leftovers:
    """So many cards the way up that the rules say, or none if the rules leave none over."""
    return tuple(cards if rules.leftovers == way_up else 0 for way_up in UNDEALT)


def _neighbours(shape: Shape) -> Iterator[Shape]:
    """The shapes that come of moving one card."""
    for source, target in permutations(range(len(shape)), 2):
        if shape[source]:
            yield tuple(n - (pile == source) + (pile == target) for pile, n in enumerate(shape))


def _random_shape(rules: Rules, dealt: int, seats: int, random: Random) -> Shape:
    """Half of them have their leftovers as the rules lay them."""
    over = random.randint(0, dealt)
    up = random.randint(0, over)
    left = random.choice((_as_laid(rules, over), (up, over - up)))
    held = dealt - sum(left)
    cuts = sorted(random.randint(0, held) for _ in range(seats - 1))
    return *(end - start for start, end in pairwise([0, *cuts, held])), *left


def _each_card_in_each_place(table: DealTable, random: Random) -> Iterator[Layout]:
    """Legal deals, until each card has been in the centre and in each pile that can have one."""
    deck, legal = table.rules.deck, table.legal
    piles = {pile for shape in legal for pile, size in enumerate(shape) if size}
    unmet = {(card, place) for card in deck.cards for place in (*piles, None)} if legal else set()
    while unmet:
        layout = random_layout(deck, random.choice(legal), random)
        unmet -= {(card, None) for card in layout.solution}
        unmet -= {(card, pile) for pile, cards in enumerate(layout.piles) for card in cards}
        yield layout


def _check_listed_sizes(table: DealTable, seats: int) -> None:
    """The functions from which others take the numbers of cards must give the legal shapes."""
    rules = table.rules
    left: Leftovers = ()
    possible: list[tuple[int, ...]] = []
    usual: list[tuple[int, ...]] = []
    with suppress(Refused):
        left = dealing.face_up_count(rules, seats), dealing.face_down_count(rules, seats)
    with suppress(Refused):
        possible = dealing.possible_hand_sizes(rules, seats)
    with suppress(Refused):
        usual = [dealing.usual_hand_sizes(rules, seats)]
    asked = dict.fromkeys(shape[:-2] for shape in (*table.level, *table.uneven))
    checked = [sizes for sizes in asked if _passes_check_hand_sizes(rules, sizes)]
    legal = sorted(table.legal)
    for names, listed, expected in (
        ("possible_hand_sizes and the counts of leftovers give", possible, legal),
        ("usual_hand_sizes gives", usual, legal[-1:]),  # the first seats have the larger hands
        ("possible_hand_sizes begins with", possible[:1], legal[-1:]),
        ("check_hand_sizes allows", checked, legal),
    ):
        shapes = sorted((*sizes, *left) for sizes in listed)
        if shapes != expected:
            raise DealsDiffer(
                f"{names} {shapes} as the hands, the cards face up and those face down; "
                f"by checked_deal they are {expected}"
            )
    if (seats in dealing.tables_with_a_deal(rules)) != bool(legal):
        raise DealsDiffer(f"tables_with_a_deal and checked_deal differ on {seats} seats")


def _passes_check_hand_sizes(rules: Rules, sizes: Sequence[int]) -> bool:
    try:
        dealing.check_hand_sizes(rules, sizes)
    except Refused:
        return False
    return True
