"""A circuit as a sequential machine in the binary AIGER format, which hardware model checkers read.

AIGER has no parameters, no guards and no choice of initial state: all latches start at zero. So the
machine's first step loads the parameters from its inputs and sets a latch ``begun``, and a step
that a guard refuses changes nothing. The one output says that the machine is at the goal.

The constraints on the parameters are not checked when they are loaded, but in the output. That is
the same, since parameters never change. It spares IC3 from learning every count as clauses.
"""

from collections.abc import Iterable
from functools import reduce

from khfs_verify.mc.aig import FALSE, TRUE, Aig, Lit, negated, signed
from khfs_verify.mc.bitblast import Circuit
from khfs_verify.mc.system import Variable


def latches_of(circuit: Circuit) -> list[Lit]:
    """The bit of the circuit that each latch keeps. One more latch follows them: ``begun``."""
    return [*circuit.bits_of(circuit.parameters), *circuit.step.updates]


def to_aiger(circuit: Circuit) -> bytes:
    aig, source = Aig(), circuit.aig
    free = {bit: aig.new_input() for bit in circuit.bits_of(circuit.inputs)}
    loaded = {bit: aig.new_input() for bit in circuit.bits_of(circuit.parameters)}
    slack = circuit.new_slack(aig)
    kept = {bit: aig.new_input() for bit in latches_of(circuit)}
    begun = aig.new_input()
    at_first, later = free | kept | loaded, free | kept

    def are_well_encoded(variables: Iterable[Variable]) -> Lit:
        codes = (map(later.__getitem__, circuit.bits[v]) for v in variables if v.is_one_hot)
        return aig.all_of(negated(aig.counter(2, bits)[2]) for bits in codes)

    def are_met(*, exactly_one: bool) -> Lit:
        return aig.all_of(
            aig.exactly(max(each.numbers), [*source.copy(counted, later, aig), *slack[each.name]])
            for each, counted in circuit.counted.items()
            if each.is_exactly_one == exactly_one
        )

    is_in_a_case = aig.any_of(
        aig.all_of(signed(free[bit], value == TRUE) for bit, value in case.items())
        for case in circuit.input_cases
    )
    encoded = are_well_encoded([*circuit.inputs, *circuit.state, *circuit.parameters])
    is_valid = aig.all_of((is_in_a_case, encoded, are_met(exactly_one=True)))
    state = list(circuit.step.updates)
    (may_start, *initial), (may_step, *stepped) = (
        source.copy([each.guard, *map(each.updates.__getitem__, state)], bits, aig)
        for each, bits in ((circuit.initial, at_first), (circuit.step, later))
    )
    steps = aig.all_of((may_step, is_valid))
    next_values = [aig.ite(begun, kept[bit], loaded[bit]) for bit in loaded]
    for bit, at_start, after_a_step in zip(state, initial, stepped, strict=True):
        next_values.append(aig.ite(begun, aig.ite(steps, after_a_step, kept[bit]), at_start))
    next_values.append(
        aig.any_of((begun, aig.all_of((may_start, are_well_encoded(circuit.inputs)))))
    )

    (is_at_goal,) = source.copy([circuit.goal], later, aig)
    output = aig.all_of((begun, is_valid, are_met(exactly_one=False), is_at_goal))
    return _written(aig, begun // 2 - len(next_values), next_values, output)


def _written(aig: Aig, inputs: int, next_values: list[Lit], output: Lit) -> bytes:
    """The bytes of the file. The graph's first nodes are the inputs, and the next the latches."""
    leaves = inputs + len(next_values)
    gates = bytearray()
    last = 2 * leaves

    def gate(one: int, other: int) -> int:
        nonlocal last
        last += 2
        for difference in (last - max(one, other), abs(one - other)):
            while difference > 0x7F:
                gates.append(difference & 0x7F | 0x80)
                difference >>= 7
            gates.append(difference)
        return last

    numbers = {node: node for node in range(FALSE, last + 1, 2)}
    lines = aig.evaluate([*next_values, output], numbers, lambda p: reduce(gate, p), negated)
    header = f"aig {last // 2} {inputs} {len(next_values)} 1 {last // 2 - leaves}"
    return "\n".join([header, *map(str, lines), ""]).encode() + gates
