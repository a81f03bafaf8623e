"""Every game of one length after another, by SAT.

Cards that no formula names are interchangeable, so games name them in order. That a seat knows
something is put to the test on shuffles of the deal, and each shuffle that it fails is kept for
all later candidates.
"""

from collections.abc import Collection
from itertools import chain, pairwise

from khfs_verify.claims.checker.circuit import OFF, ON, Wire, negated, source
from khfs_verify.claims.checker.machine import Machine
from khfs_verify.claims.checker.system import Trace
from khfs_verify.claims.checker.unrolling import Unrolling
from khfs_verify.claims.shuffles import Role, cycles, last_of, shuffled
from khfs_verify.claims.symbolic import SymbolicGame
from khfs_verify.model.logic import eq, le


class BoundedSearch:
    def __init__(self, game: SymbolicGame, machine: Machine, named: Collection[int]) -> None:
        self._game, self._machine, self._run = game, machine, Unrolling(machine)
        self._circuit = self._run.circuit
        self._alike = [[card for card in kind if card not in named] for kind in game.table.kinds]
        self._used = dict.fromkeys(game.table.cards, OFF)
        self._learnt: dict[tuple[Role, ...], tuple[Wire, dict[Wire, Wire]]] = {}
        self._real = list(map(self._run.bits, game.real.dealing.variables))
        self._probed = list(map(self._run.bits, machine.system.probed))
        self._name_in_order()
        self._aim()

    @property
    def actions(self) -> int:
        return self._run.moves

    def lengthen(self, actions: int) -> None:
        if self.actions < actions:
            while self.actions < actions:
                self._run.extend()
                self._name_in_order()
            self._aim()

    def has_candidate(self) -> bool | None:
        """None if that needs more work."""
        return self._run.solve(self._goal)

    def learns_from_candidate(self) -> bool:
        """Whether a shuffle shows that what the candidate takes to be known is not."""
        if not self._doubtful:
            return False
        found, sources = cycles(len(self._real))
        real = [self._circuit.simulate(bits, self._run.solution) for bits in self._real]
        values = {w: v for w, v in self._run.solution.items() if w not in self._doubtful}
        for bits, masks in zip(self._probed, sources, strict=True):
            for index, bit in enumerate(bits):
                values[bit] = sum(mask for card, mask in masks.items() if real[card][index])
        stands = self._circuit.simulate([self._stands], values)[0]
        if not (failed := [cycle for bit, cycle in enumerate(found) if not stands >> bit & 1]):
            return False
        places = list(self.candidate().fixed.values())
        roles, costs = zip(*(self._role(c, places[c]) for c in self._game.table.cards), strict=True)
        cycle = min(failed, key=lambda cards: sum(costs[card] for card in cards))
        self._learn(tuple(roles[card] for card in cycle))
        return True

    def _role(self, card: int, place: int) -> tuple[Role, int]:
        """What the card is in the candidate, and how unlikely that is to serve in another. Cards
        that nobody names come last in their kind."""
        run, circuit, places = self._run, self._circuit, self._game.real.dealing.variables
        kind = next(kind for kind in self._game.table.kinds if card in kind)
        there = [run.wire(eq(v.term, place), 0) if c in kind else OFF for c, v in enumerate(places)]
        last = last_of(circuit, there)
        is_last, is_used = circuit.simulate([last[card], self._used[card]], run.solution)
        is_special = is_used or not any(card in alike for alike in self._alike)
        if is_last and (place == self._game.seats or not is_special):
            return last, 2
        itself = tuple(ON if other == card else OFF for other in range(len(places)))
        return itself, 3 if is_special else 7

    def candidate(self) -> Trace:
        return self._run.trace()

    def reject_public_history(self) -> None:
        """No later candidate of this length looks like this one to a spectator."""
        run, game, wiring = self._run, self._game, self._machine.wiring
        parts = [wire for part in game.public_parts for wire in wiring.cases(part).values()]
        seen = [wire for time in range(self.actions) for wire in run.wires(parts, time)]
        seen += [run.wire(game.real.deal.face_up(card)) for card in game.table.cards]
        is_again = self._circuit.all_of([self._goal, *run.as_found([*seen, *run.slack])])
        run.require(negated(is_again))

    def _name_in_order(self) -> None:
        """Of the action after the last."""
        run, circuit, choice = self._run, self._circuit, self._game.choice
        for alike, variable in zip(self._alike, choice.cards, strict=True):
            for each in (variable, choice.card):
                run.rule_out(each, alike[run.moves + 1 :])
            names = dict(zip(variable.values[1:], run.bits(variable), strict=True))
            for earlier, card in pairwise(alike):
                run.require(circuit.any_of((negated(names[card]), self._used[earlier])))
            self._used |= {card: circuit.any_of((self._used[card], names[card])) for card in alike}

    def _aim(self) -> None:
        run, circuit, places = self._run, self._circuit, self._game.real.dealing.variables
        run.require_kind()
        in_order = (
            circuit.any_of((self._used[card], run.wire(le(places[card].term, places[later].term))))
            for alike in self._alike
            for card, later in pairwise(alike)
        )
        self._goal = circuit.all_of([*run.wires([self._machine.goal]), *in_order])
        matters = set(circuit.cone([self._goal]))
        self._stands = circuit.all_of(
            circuit.any_of((negated(assumed), *run.wires([borne_out], time)))
            for time in range(self.actions + 1)
            for probe, borne_out in self._machine.probes
            if source(assumed := run.wires([probe], time)[0]) in matters
        )
        self._doubtful = dict.fromkeys(bit for bits in self._probed for bit in bits)
        for gate in circuit.cone([self._stands]):
            if any(source(part) in self._doubtful for part in circuit.parts.get(gate, ())):
                self._doubtful[gate] = None
        for roles in self._learnt:
            self._learn(roles)

    def _learn(self, roles: tuple[Role, ...]) -> None:
        circuit = self._circuit
        if roles not in self._learnt:
            is_cast, places = shuffled(circuit, self._real, roles)
            self._learnt[roles] = (
                is_cast,
                dict(zip(chain(*self._probed), chain(*places), strict=True)),
            )
        is_cast, copies = self._learnt[roles]

        def there(wire: Wire) -> Wire:
            return copies.get(wire & ~1, wire & ~1) ^ (wire & 1)

        for gate in self._doubtful:
            if gate not in copies:
                copies[gate] = circuit.all_of(map(there, circuit.parts[gate]))
        self._run.require(circuit.any_of((negated(is_cast), there(self._stands))))
