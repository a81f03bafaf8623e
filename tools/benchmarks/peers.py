"""What khfs is compared with: the two usual ways to a notepad, and OpenSpiel.

Z3 and the sampler take a seat's record of questions, passes and shows, with its hand sizes and no
cards face up. Neither would finish in time, so each runs for a while and its time is projected.
"""

from collections.abc import Callable, Iterator
from random import Random
from time import perf_counter
from typing import NamedTuple

import numpy as np
import z3

from khfs_ref import Ask, Pass, Record, Show

SECONDS = 1.0
SAMPLES = 9_604  # (1.96 * 0.5 / 0.01) ** 2, for one point of error at 95% confidence
_BATCH = 10_000


class Note(NamedTuple):
    """Whether a seat holds at least one of some cards, which are given by their numbers."""

    seat: int
    cards: list[int]
    holds_one: bool


def deals_by_z3(record: Record) -> Iterator[list[int]]:
    """Each deal that fits, as the place of every card, by enumeration with blocking clauses."""
    deck = record.rules.deck
    centre = record.players
    at = [[z3.Bool(f"{card} at {place}") for place in range(centre + 1)] for card in deck.cards]
    solver = z3.Solver()

    def exactly(number: int, literals: list[z3.BoolRef]) -> None:
        solver.add(z3.PbEq([(literal, 1) for literal in literals], number))

    for places in at:
        exactly(1, places)
    for kind in deck.kinds:
        exactly(1, [at[deck.cards.index(card)][centre] for card in kind])
    for seat, size in enumerate(_hand_sizes(record)):
        exactly(size, [places[seat] for places in at])
    for note in _notes(record):
        solver.add(z3.Or([at[card][note.seat] for card in note.cards]) == note.holds_one)
    while solver.check() == z3.sat:  # type: ignore[attr-defined]  # our stubs leave it out
        model = solver.model()
        deal = [[z3.is_true(model.eval(each)) for each in places].index(True) for places in at]
        yield deal
        solver.add(z3.Or([z3.Not(at[card][place]) for card, place in enumerate(deal)]))


def seconds_per_deal(record: Record) -> float:
    """Z3's time for each of the first deals. It slows as it goes, so this flatters it."""
    deals = deals_by_z3(record)
    next(deals)  # stating the problem is not timed
    listed = 0
    began = perf_counter()
    while perf_counter() - began < SECONDS and next(deals, None):
        listed += 1
    return (perf_counter() - began) / listed


def sampling_seconds(record: Record) -> float:
    """The time for NumPy to deal the unseen cards at random until ``SAMPLES`` deals have fitted."""
    deck = record.rules.deck
    ((owner, hand),) = [(seat, hand) for seat, hand in enumerate(record.hands) if hand]
    own = list(map(deck.cards.index, hand))
    kinds = [[deck.cards.index(card) for card in kind if card not in hand] for kind in deck.kinds]
    sizes = enumerate(_hand_sizes(record))
    others = [seat for seat, size in sizes if seat != owner for _ in range(size)]
    # Cards are sorted by a random key and dealt to these places: the centre's first, our own last.
    places = [record.players] * len(kinds) + others + [owner] * len(own)
    notes = list(_notes(record))
    random = np.random.default_rng(1)
    rows = np.arange(_BATCH)
    kept = 0
    began = perf_counter()
    while kept < SAMPLES and (perf_counter() - began < SECONDS or kept < 10):
        keys = random.random((_BATCH, len(deck.cards)))
        keys[:, own] = 2
        for cards in kinds:
            keys[rows, random.choice(cards, _BATCH)] = -1
        deals = np.empty(keys.shape, int)
        deals[rows[:, None], keys.argsort()] = places
        for note in notes:
            if note.seat != owner:
                deals = deals[(deals[:, note.cards] == note.seat).any(axis=1) == note.holds_one]
        kept += len(deals)
    return (perf_counter() - began) * SAMPLES / kept


def _hand_sizes(record: Record) -> tuple[int, ...]:
    """A record leaves them out if they are all the same."""
    deck = record.rules.deck
    even = (len(deck.cards) - len(deck.kinds)) // record.players
    return record.hand_sizes or (even,) * record.players


def _notes(record: Record) -> Iterator[Note]:
    number = record.rules.deck.cards.index
    for seat, hand in enumerate(record.hands):
        yield from (Note(seat, [number(card)], True) for card in hand or ())
    asked: list[int] = []
    for event in record.events:
        match event:
            case Ask():
                asked = list(map(number, event.cards))
            case Pass():
                yield Note(event.player, asked, False)
            case Show():
                yield Note(event.player, [number(event.card)] if event.card else asked, True)


def kuhn_poker_playout() -> Callable[[Random], int]:
    """A function that plays a random game of OpenSpiel's Kuhn poker, and counts its steps."""
    import open_spiel.python.games.kuhn_poker  # noqa: F401  (registers the game)
    import pyspiel

    game = pyspiel.load_game("python_kuhn_poker")

    def playout(random: Random) -> int:
        state = game.new_initial_state()
        steps = 0
        while not state.is_terminal():
            if state.is_chance_node():
                state.apply_action(random.choice(state.chance_outcomes())[0])
            else:
                state.apply_action(random.choice(state.legal_actions()))
            steps += 1  # each card dealt counts, as in OpenSpiel's own benchmark
        return steps

    return playout
