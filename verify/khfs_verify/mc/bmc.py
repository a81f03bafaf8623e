"""Bounded model checking (BMC): a circuit's runs of one length, as an incremental SAT problem.

The circuit is copied once for each step into a new AIG, whose gates become clauses by the Tseitin
transformation when they are first needed. The next state is a function of the state and the inputs,
so only the parameters and the inputs are free. The solutions are just the system's runs of that
length. The caller requires the goal, and whatever else it likes; no solution then means no such
run.
"""

from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import TypeAlias

from khfs_verify.mc.aig import FALSE, TRUE, Aig, Lit, node_of, signed
from khfs_verify.mc.bitblast import Circuit, CircuitTransition
from khfs_verify.mc.system import Trace, Values, Variable
from khfs_verify.runtime.background import Turns
from khfs_verify.solvers.sat import SatSolver
from khfs_verify.solvers.terms import Bool

Frame: TypeAlias = dict[Lit, Lit]  # for a node of the circuit, its copy at one time
_ALL_BITS = -1  # true in every assignment of a bit-parallel simulation


class Unrolling:
    """Frame n has the state after n steps, and the inputs of the next. At first there is frame 0.

    A ``time`` is the number of a frame, by default the last.
    """

    def __init__(self, circuit: Circuit) -> None:
        self.circuit = circuit
        self.aig = Aig()
        self.frames: list[Frame] = []
        self.solution: dict[Lit, int] = {}  # the last one found, as inputs for ``aig.simulate``
        self._solver = SatSolver()
        self._encoded: set[Lit] = set()
        self.require(TRUE)
        self._rigid = self._fresh([*circuit.parameters, *circuit.system.universals])
        self._free = list(self._rigid.values())
        self._take(circuit.initial, self._new_frame({}))
        self.slack = self._require_cardinalities()

    @property
    def steps(self) -> int:
        return len(self.frames) - 1

    def extend(self) -> None:
        """Add a step."""
        self.require_input_case()
        self._take(self.circuit.step, self.frames[-1])

    def require_input_case(self) -> None:
        """Require that the inputs of the last frame agree with one of the system's cases."""
        frame = self.frames[-1]
        agreements = (
            self.aig.all_of(signed(frame[bit], value == TRUE) for bit, value in case.items())
            for case in self.circuit.input_cases
        )
        self.require(self.aig.any_of(agreements))

    def fix_inputs(self, inputs: Frame) -> None:
        """Make input bits of the last frame constant. Do so before anything is built on them."""
        self.frames[-1] |= inputs

    def require(self, literal: Lit) -> None:
        self._encode(literal)
        self._solver.add([[_dimacs(literal)]])

    def literal(self, formula: Bool, time: int = -1) -> Lit:
        return self.copies([self.circuit.blaster.literal(formula)], time)[0]

    def bits(self, variable: Variable, time: int = -1) -> list[Lit]:
        return self.copies(self.circuit.bits[variable], time)

    def copies(self, literals: Iterable[Lit], time: int = -1) -> list[Lit]:
        """Literals of the circuit, as they are at that time."""
        return self.circuit.aig.copy(literals, self.frames[time], self.aig)

    def solve(self) -> Turns[bool | None]:
        """Whether there is a run, which is then the ``solution``. None means: ask again."""
        model = yield from self._solver.solve()
        if not isinstance(model, list):
            return model
        self.solution = {
            node: _ALL_BITS if node in self._encoded and model[node // 2] > 0 else 0
            for node in self._free
        }
        return True

    def as_in_solution(self, literals: Sequence[Lit]) -> list[Lit]:
        """Each literal or its negation, whichever is true in the solution."""
        values = self.aig.simulate(literals, self.solution)
        return [signed(lit, bool(value)) for lit, value in zip(literals, values, strict=True)]

    def backbone(self, variables: list[Variable]) -> Turns[list[Frame]]:
        """For each frame, bits of these inputs that have the same value in every solution.

        There must be a solution already. A bit that is too hard to decide is left out.
        """
        bits = self.circuit.bits_of(variables)
        found = [self.as_in_solution(self.copies(bits, time)) for time in range(len(self.frames))]
        read = [lit for each in found for lit in each if node_of(lit) in self._encoded]
        implied = yield from self._solver.implied(list(map(_dimacs, read)))
        return [
            {
                bit: TRUE if literal == frame[bit] else FALSE
                for bit, literal in zip(bits, literals, strict=True)
                if _dimacs(literal) in implied
            }
            for frame, literals in zip(self.frames, found, strict=True)
        ]

    def trace(self) -> Trace:
        """The solution as a run."""
        *steps, last = (self._values(self.circuit.inputs, time) for time in range(self.steps + 1))
        return Trace(self._values(self.circuit.parameters, 0), steps, last)

    def _values(self, variables: list[Variable], time: int) -> Values:
        values = {}
        for variable in variables:
            bits = self.aig.simulate(self.bits(variable, time), self.solution)
            values[variable] = variable.decode(list(map(bool, bits)))
        return values

    def _take(self, transition: CircuitTransition, frame: Frame) -> None:
        outputs = [transition.guard, *transition.updates.values()]
        guard, *state = self.circuit.aig.copy(outputs, frame, self.aig)
        self.require(guard)
        self.frames.append(self._new_frame(dict(zip(transition.updates, state, strict=True))))

    def _new_frame(self, state: Frame) -> Frame:
        inputs = self._fresh(self.circuit.inputs)
        self._free += inputs.values()
        return self._rigid | inputs | state

    def _fresh(self, variables: list[Variable]) -> Frame:
        """New inputs of the AIG for these variables. At most one bit of a one-hot code is set."""
        fresh = {bit: self.aig.new_input() for bit in self.circuit.bits_of(variables)}
        for variable in variables:
            if variable.is_one_hot:
                clear = [-_dimacs(fresh[bit]) for bit in self.circuit.bits[variable]]
                self._solver.add(combinations(clear, 2))
        return fresh

    def _require_cardinalities(self) -> list[Lit]:
        """Returns the slack bits, which give the counts."""
        slack = self.circuit.new_slack(self.aig)
        for constraint, counted in self.circuit.counted.items():
            literals = [*self.copies(counted), *slack[constraint.name]]
            self.require(self.aig.exactly(max(constraint.numbers), literals))
        bits = [bit for each in slack.values() for bit in each]
        self._free += bits
        return bits

    def _tseitin_clauses(self, gate: Lit) -> list[list[int]]:
        name = _dimacs(gate)
        fanins = list(map(_dimacs, self.aig.fanins[gate]))
        return [*([-name, fanin] for fanin in fanins), [name, *(-fanin for fanin in fanins)]]

    def _encode(self, literal: Lit) -> None:
        """Give the solver the gates below a literal that it does not have yet."""
        for node in self.aig.cone([literal], self._encoded):
            self._encoded.add(node)
            if node in self.aig.fanins:
                self._solver.add(self._tseitin_clauses(node))


def _dimacs(literal: Lit) -> int:
    variable = literal // 2 + 1
    return -variable if literal & 1 else variable
