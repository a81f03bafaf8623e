"""A machine's runs of one length, as clauses for a SAT solver.

A probe is something assumed, and what must then be true whatever the ``probed`` variables are.
That is not given to the solver at once, but for one choice of them at a time.
"""

from collections.abc import Iterable, Sequence
from itertools import combinations

from khfs_verify.mc.aig import OFF, ON, Circuit, Wire, negated
from khfs_verify.mc.bitblast import Machine, Wires
from khfs_verify.mc.system import Trace, Values, Variable
from khfs_verify.solvers.terms import Bool

Frame = dict[Wire, Wire]  # the machine's wires at one time
_SOLVER = "cadical153"
_CONFLICTS = 2_000  # for one try


class Unrolling:
    """Frame n has the state after n moves, and the inputs of the next."""

    def __init__(self, machine: Machine) -> None:
        from pysat.solvers import Solver  # most claims never need it

        self.machine, self.circuit, self._solver = machine, Circuit(), Solver(_SOLVER)
        self._is_defined: set[Wire] = set()
        self.require(ON)
        self._fixed = self._fresh(machine.bits_of([*machine.fixed, *machine.system.probed]))
        self.frames: list[Frame] = []
        self._chosen: list[Wire] = list(self._fixed.values())
        self.solution: dict[Wire, int] = {}
        self._take(machine.opening, self._frame({}))
        self.slack = self._meet_quotas()

    @property
    def moves(self) -> int:
        return len(self.frames) - 1

    def extend(self) -> None:
        self.require_kind()
        self._take(self.machine.move, self.frames[-1])

    def require_kind(self) -> None:
        """The inputs of the last frame are those of some kind of move."""
        frame = self.frames[-1]
        self.require(
            self.circuit.any_of(
                self.circuit.all_of(frame[bit] ^ (value == OFF) for bit, value in kind.items())
                for kind in self.machine.kinds
            )
        )

    def wire(self, formula: Bool, time: int = -1) -> Wire:
        return self.wires([self.machine.wiring.wire(formula)], time)[0]

    def wires(self, wires: Iterable[Wire], time: int = -1) -> list[Wire]:
        return self.machine.circuit.copy(wires, self.frames[time], self.circuit)

    def bits(self, variable: Variable, time: int = -1) -> list[Wire]:
        return self.wires(self.machine.bits[variable], time)

    def settle(self, inputs: Frame) -> None:
        """Make inputs of the last frame constant, before anything is made of them."""
        self.frames[-1] |= inputs

    def forced(self, variables: list[Variable]) -> list[Frame]:
        """After a solution: for each frame, those bits of these inputs that none has otherwise."""
        bits, forced = self.machine.bits_of(variables), []
        for time in range(len(self.frames)):
            wires = self.wires(bits, time)
            pairs = zip(bits, wires, self.as_found(wires), strict=True)
            forced.append(
                {
                    bit: ON if found == wire else OFF
                    for bit, wire, found in pairs
                    if self.solve(negated(found)) is False
                }
            )
        return forced

    def require(self, wire: Wire) -> None:
        self._define([wire])
        self._solver.add_clause([_number(wire)])

    def solve(self, wire: Wire = ON) -> bool | None:
        """Whether the wire can be on; ``solution`` then has the inputs. None means: ask again."""
        self._define([wire])
        self._solver.conf_budget(_CONFLICTS)
        answer: bool | None = self._solver.solve_limited([_number(wire)])
        if answer:
            model = self._solver.get_model()
            is_on = (w in self._is_defined and model[w // 2] > 0 for w in self._chosen)
            self.solution = {wire: -on for wire, on in zip(self._chosen, is_on, strict=True)}
        return answer

    def as_found(self, wires: Sequence[Wire]) -> list[Wire]:
        """Each wire or its negation, whichever is on in the solution."""
        values = self.circuit.simulate(wires, self.solution)
        return [wire if value else negated(wire) for wire, value in zip(wires, values, strict=True)]

    def trace(self) -> Trace:
        *moves, last = (self._read(self.machine.inputs, time) for time in range(self.moves + 1))
        return Trace(self._read(self.machine.fixed, 0), moves, last)

    def _read(self, variables: list[Variable], time: int) -> Values:
        bits = (self.circuit.simulate(self.bits(v, time), self.solution) for v in variables)
        return {v: v.value_of(list(map(bool, b))) for v, b in zip(variables, bits, strict=True)}

    def _take(self, transition: Wires, frame: Frame) -> None:
        wires = [transition.allowed, *transition.results.values()]
        allowed, *results = self.machine.circuit.copy(wires, frame, self.circuit)
        self.require(allowed)
        self.frames.append(self._frame(dict(zip(transition.results, results, strict=True))))

    def _frame(self, state: Frame) -> Frame:
        inputs = self._fresh(self.machine.bits_of(self.machine.inputs))
        self._chosen += inputs.values()
        for variable in self.machine.inputs:
            if variable.is_spread:
                for pair in combinations(self.machine.bits[variable], 2):
                    self._solver.add_clause([-_number(inputs[bit]) for bit in pair])
        return self._fixed | inputs | state

    def _meet_quotas(self) -> list[Wire]:
        """The numbers of a quota are a range. Returns the bits that say how far short each is."""
        slack: dict[str, list[Wire]] = {}
        for quota, counted in self.machine.quotas.items():
            if quota.name not in slack:
                slack[quota.name] = [self.circuit.new_input() for _ in quota.numbers[1:]]
            wires = [*self.wires(counted), *slack[quota.name]]
            self.require(self.circuit.exactly(max(quota.numbers), wires))
        bits = [bit for each in slack.values() for bit in each]
        self._chosen += bits
        return bits

    def _fresh(self, wires: list[Wire]) -> Frame:
        return {wire: self.circuit.new_input() for wire in wires}

    def _define(self, wires: Iterable[Wire]) -> None:
        for gate in self.circuit.cone(wires, self._is_defined):
            self._is_defined.add(gate)
            if parts := list(map(_number, self.circuit.parts.get(gate, ()))):
                name = _number(gate)
                self._solver.append_formula([[-name, part] for part in parts])
                self._solver.add_clause([name, *(-part for part in parts)])


def _number(wire: Wire) -> int:
    return -(wire // 2 + 1) if wire & 1 else wire // 2 + 1
