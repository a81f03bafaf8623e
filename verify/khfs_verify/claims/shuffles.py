"""Small changes to a deal that may leave a seat none the wiser."""

from collections.abc import Sequence
from functools import cache
from itertools import combinations

from khfs_verify.claims.checker.circuit import Circuit, Wire, negated

Cycle = tuple[int, ...]  # each card takes the place of the next
Cast = tuple[Wire, ...]  # for each card, whether it is the one: at most one is
_MOST_CARDS_FOR_THREES = 32


@cache
def cycles(cards: int) -> tuple[list[Cycle], list[dict[int, int]]]:
    """Those of two or three cards. Then for each card, and each card whose place it may take, a
    number with a bit set for every cycle in which it does."""
    found: list[Cycle] = list(combinations(range(cards), 2))
    for a, b, c in combinations(range(cards if cards <= _MOST_CARDS_FOR_THREES else 0), 3):
        found += [(a, b, c), (a, c, b)]
    sources = [{card: (1 << len(found)) - 1} for card in range(cards)]
    for index, cycle in enumerate(found):
        for card, other in zip(cycle, (*cycle[1:], cycle[0]), strict=True):
            sources[card][card] ^= 1 << index
            sources[card][other] = sources[card].get(other, 0) | 1 << index
    return found, sources


def last_of(circuit: Circuit, wires: Sequence[Wire]) -> Cast:
    return tuple(
        circuit.all_of((wire, *map(negated, wires[card + 1 :]))) for card, wire in enumerate(wires)
    )


def shuffled(
    circuit: Circuit, places: Sequence[Sequence[Wire]], roles: Sequence[Cast]
) -> tuple[Wire, list[list[Wire]]]:
    """Whether different cards have these roles, and if so the bits of each card's place once those
    have gone round."""
    clashes = (
        circuit.all_of(pair) for a, b in combinations(roles, 2) for pair in zip(a, b, strict=True)
    )
    is_cast = circuit.all_of([*map(circuit.any_of, roles), *map(negated, clashes)])
    moved = [list(bits) for bits in places]
    for role, following in zip(roles, (*roles[1:], roles[0]), strict=True):
        for index, column in enumerate(zip(*places, strict=True)):
            taken = circuit.any_of(map(circuit.all_of, zip(following, column, strict=True)))
            for bits, has_it in zip(moved, role, strict=True):
                bits[index] = circuit.choice(has_it, taken, bits[index])
    return is_cast, moved
