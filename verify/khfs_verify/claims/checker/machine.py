"""A system as a circuit, without the state that cannot matter."""

from typing import NamedTuple

from khfs_verify.claims.checker.circuit import Wire
from khfs_verify.claims.checker.system import System, Variable
from khfs_verify.claims.checker.wiring import Wiring


class Wires(NamedTuple):
    """A transition: whether it is allowed, and the next value of each bit of the state."""

    allowed: Wire
    results: dict[Wire, Wire]


class Machine:
    def __init__(self, system: System, wiring: Wiring) -> None:
        self.system, self.wiring, self.circuit = system, wiring, wiring.circuit
        wiring.declare(system)
        self.goal = wiring.wire(system.goal)
        self.probes = [tuple(map(wiring.wire, probe)) for probe in system.probes]
        self.quotas = {quota: list(map(wiring.wire, quota.terms)) for quota in system.quotas}
        self.kinds = list(map(wiring.settled, system.kinds))
        self.opening, self.move = (
            Wires(wiring.wire(each.allowed), {}) for each in (system.opening, system.move)
        )
        self.state: list[Variable] = []
        needed: set[Wire] = set()
        wanted = [self.goal, self.opening.allowed, self.move.allowed, *sum(self.probes, ())]
        while wanted:
            needed.update(self.circuit.cone(wanted, needed))
            more = [v for v in system.state if v not in self.state]
            more = [v for v in more if not needed.isdisjoint(wiring.bits(v))]
            self.state += more
            wanted = []
            for wires, transition in ((self.opening, system.opening), (self.move, system.move)):
                results = wiring.results({v: transition.results[v] for v in more})
                wires.results.update(results)
                wanted += results.values()
        self.state.sort(key=system.state.index)
        used = set(self.circuit.cone([self.goal]))
        self.goal_has_inputs = any(used.intersection(wiring.bits(v)) for v in system.inputs)
        self.inputs, self.fixed = system.inputs, system.fixed
        self.bits = {
            v: wiring.bits(v) for v in (*self.inputs, *self.state, *self.fixed, *system.probed)
        }

    def bits_of(self, variables: list[Variable]) -> list[Wire]:
        return [bit for variable in variables for bit in self.bits[variable]]
