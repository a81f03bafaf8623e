"""Small changes to a deal that may leave a seat none the wiser.

Every game of one length, by SAT.

Cards that no formula names are interchangeable, so games name them in order. That a seat knows
something is put to the test on shuffles of the deal, and each shuffle that it fails is kept for
all later candidates.
"""

from collections.abc import Collection, Sequence
from functools import cache
from itertools import chain, combinations, pairwise
from typing import NamedTuple

from khfs_verify.claims.encoding import SymbolicGame
from khfs_verify.mc.aig import OFF, ON, Circuit, Wire, negated, source
from khfs_verify.mc.bitblast import Machine
from khfs_verify.mc.bmc import Unrolling
from khfs_verify.mc.system import Trace
from khfs_verify.solvers.terms import eq, le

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


class Role(NamedTuple):
    """The last of these ``cards`` that lies at that ``place``; with none, wherever it lies."""

    cards: range
    place: int | None


Shuffle = tuple[Role, ...]  # each takes the place of the next


class BoundedSearch:
    """``learnt`` may come from a search of shorter games, and grows."""

    def __init__(
        self,
        game: SymbolicGame,
        machine: Machine,
        named: Collection[int],
        actions: int,
        learnt: list[Shuffle],
    ) -> None:
        self._game, self._machine, self.actions, self._learnt = game, machine, actions, learnt
        self._places = game.real.dealing.variables
        self._alike = [[card for card in kind if card not in named] for kind in game.table.kinds]
        self._unroll([{}] * (actions + 1))
        if machine.probes and self._run.solve():
            # Each shuffle costs a copy of the game, most of which is about actions not taken.
            self._unroll(self._run.forced([game.choice.kind, game.choice.player]))
        self._real = list(map(self._run.bits, self._places))
        self._probed = list(map(self._run.bits, machine.system.probed))
        self._stands = self._probes()
        self._doubtful = dict.fromkeys(chain(*self._probed))  # all that hangs on the probe's deal
        for gate in self._circuit.cone([self._stands]):
            if any(source(part) in self._doubtful for part in self._circuit.parts.get(gate, ())):
                self._doubtful[gate] = None
        for shuffle in learnt:
            self._require(shuffle)

    def has_candidate(self) -> bool | None:
        """None if that needs more work."""
        return self._run.solve()

    def candidate(self) -> Trace:
        return self._run.trace()

    def learns_from_candidate(self) -> bool:
        """Whether a shuffle shows that what the candidate takes to be known is not."""
        if self._stands == ON:
            return False
        (found, sources), solution = cycles(len(self._real)), self._run.solution
        real = [self._circuit.simulate(bits, solution) for bits in self._real]
        values = {wire: value for wire, value in solution.items() if wire not in self._doubtful}
        for bits, masks in zip(self._probed, sources, strict=True):
            for index, bit in enumerate(bits):
                values[bit] = sum(mask for card, mask in masks.items() if real[card][index])
        (stands,) = self._circuit.simulate([self._stands], values)
        if not (failed := [cycle for bit, cycle in enumerate(found) if not stands >> bit & 1]):
            return False
        places = list(map(self.candidate().fixed.__getitem__, self._places))
        roles, costs = zip(*(self._role(card, places) for card in range(len(places))), strict=True)
        cycle = min(failed, key=lambda cards: sum(costs[card] for card in cards))
        self._learnt.append(tuple(roles[card] for card in cycle))
        self._require(self._learnt[-1])
        return True

    def reject_public_history(self) -> None:
        """No later candidate looks like this one to a spectator."""
        run, game, wiring = self._run, self._game, self._machine.wiring
        parts = [wire for part in game.public_parts for wire in wiring.cases(part).values()]
        seen = [wire for time in range(self.actions) for wire in run.wires(parts, time)]
        seen += [run.wire(game.real.deal.face_up(card)) for card in game.table.cards]
        run.require(negated(self._circuit.all_of(run.as_found([*seen, *run.slack]))))

    def _unroll(self, forced: list[dict[Wire, Wire]]) -> None:
        self._run = run = Unrolling(self._machine)
        self._circuit, self._used = run.circuit, dict.fromkeys(self._game.table.cards, OFF)
        for time, settled in enumerate(forced):
            if time:
                run.extend()
            run.settle(settled)
            if time < self.actions or self._machine.goal_has_inputs:
                self._name_in_order()
        self._goal = run.wires([self._machine.goal])[0]
        run.require_kind()
        run.require(self._goal)
        for card, later in chain(*map(pairwise, self._alike)):
            in_order = run.wire(le(self._places[card].term, self._places[later].term))
            run.require(self._circuit.any_of((self._used[card], in_order)))

    def _name_in_order(self) -> None:
        """Of the action after the last."""
        run, circuit, choice = self._run, self._circuit, self._game.choice
        for alike, variable in zip(self._alike, choice.cards, strict=True):
            for each in (variable, choice.card):
                bits = dict(zip(each.values[1:], self._machine.bits[each], strict=True))
                run.settle({bits[card]: OFF for card in alike[run.moves + 1 :]})
            names = dict(zip(variable.values[1:], run.bits(variable), strict=True))
            for earlier, card in pairwise(alike):
                run.require(circuit.any_of((negated(names[card]), self._used[earlier])))
            self._used |= {card: circuit.any_of((self._used[card], names[card])) for card in alike}

    def _probes(self) -> Wire:
        """The probe bears out all that the goal takes to be known."""
        run, circuit = self._run, self._circuit
        matters = set(circuit.cone([self._goal]))
        return circuit.all_of(
            circuit.any_of((negated(assumed), *run.wires([borne_out], time)))
            for time in range(self.actions + 1)
            for probe, borne_out in self._machine.probes
            if source(assumed := run.wires([probe], time)[0]) in matters
        )

    def _role(self, card: int, places: list[int]) -> tuple[Role, int]:
        """What the card is in the candidate, and how unlikely that is to serve in another. Cards
        that nobody names come last in their kind."""
        kind = next(kind for kind in self._game.table.kinds if card in kind)
        (is_used,) = self._circuit.simulate([self._used[card]], self._run.solution)
        is_special = is_used or card not in chain(*self._alike)
        is_last = places[card] not in places[card + 1 : kind.stop]
        if is_last and (places[card] == self._game.seats or not is_special):
            return Role(kind, places[card]), 2
        return Role(range(card, card + 1), None), 3 if is_special else 7

    def _require(self, shuffle: Shuffle) -> None:
        def fits(role: Role, card: int) -> Wire:
            if card not in role.cards or role.place is None:
                return ON if card in role.cards else OFF
            return self._run.wire(eq(self._places[card].term, role.place))

        circuit, cards = self._circuit, self._game.table.cards
        cast = [last_of(circuit, [fits(role, card) for card in cards]) for role in shuffle]
        is_cast, places = shuffled(circuit, self._real, cast)
        copies = dict(zip(chain(*self._probed), chain(*places), strict=True))

        def there(wire: Wire) -> Wire:
            return copies.get(wire & ~1, wire & ~1) ^ (wire & 1)

        for gate in self._doubtful:
            if gate not in copies:
                copies[gate] = circuit.all_of(map(there, circuit.parts[gate]))
        self._run.require(circuit.any_of((negated(is_cast), there(self._stands))))
