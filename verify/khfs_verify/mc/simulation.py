"""Bit-parallel simulation: several runs of a system's circuit at once, with a bit for each."""

from collections.abc import Mapping, Sequence

from khfs_verify.mc.aig import TRUE, Lit
from khfs_verify.mc.bitblast import BitBlaster
from khfs_verify.mc.system import System, Transition, Values, Variable
from khfs_verify.solvers.terms import Bool


class Simulation:
    """A run for each of the values of the ``parameters``. No guard is checked unless asked for."""

    def __init__(self, system: System, blaster: BitBlaster, parameters: Sequence[Values]) -> None:
        blaster.declare(system)
        self._system = system
        self._blaster = blaster
        self._runs = range(len(parameters))
        self._parameters = self._bits_for(system.parameters, dict(enumerate(parameters)))
        self._state: dict[Lit, int] = {}
        self._values = self._parameters | self._bits_for(system.inputs, {})

    def give(self, inputs: Mapping[int, Values]) -> None:
        """The inputs of the next step, by run. One that is left out has its first value."""
        self._values = self._parameters | self._state | self._bits_for(self._system.inputs, inputs)
        for variable, value in self._system.tied_inputs.items():
            (bit,) = self._blaster.bits(variable)
            self._values[bit] = self._simulate(value)

    def take(self, transition: Transition) -> None:
        next_bits = self._blaster.next_bits(transition.updates)
        values = self._blaster.aig.simulate(next_bits.values(), self._values)
        self._state = dict(zip(next_bits, values, strict=True))
        self._values = self._parameters | self._state

    def where(self, formula: Bool) -> set[int]:
        """The runs in which it is true now."""
        value = self._simulate(formula)
        return {run for run in self._runs if value >> run & 1}

    def _simulate(self, formula: Bool) -> int:
        return self._blaster.aig.simulate([self._blaster.literal(formula)], self._values)[0]

    def _bits_for(self, variables: list[Variable], by_run: Mapping[int, Values]) -> dict[Lit, int]:
        bits = {bit: 0 for variable in variables for bit in self._blaster.bits(variable)}
        for run, values in by_run.items():
            for bit, value in self._blaster.assignment(values).items():
                bits[bit] |= (value == TRUE) << run
        return bits
