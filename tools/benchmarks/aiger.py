"""A claim's machine in the binary AIGER format, for another model checker to decide."""

from functools import reduce

from khfs_verify.mc.aig import OFF, ON, Circuit, Wire, negated
from khfs_verify.mc.bitblast import Machine


def to_aiger(machine: Machine) -> bytes:
    """Its first step picks the deal, and its output is the goal after legal steps only."""
    circuit, source = Circuit(), machine.circuit
    free = {wire: circuit.new_input() for wire in machine.bits_of(machine.inputs)}
    picked = {wire: circuit.new_input() for wire in machine.bits_of(machine.fixed)}
    kept = {wire: circuit.new_input() for wire in (*picked, *machine.move.results)}
    begun, legal = circuit.new_input(), circuit.new_input()
    first, later = free | kept | picked, free | kept
    quotas = (
        circuit.any_of(circuit.exactly(n, source.copy(wires, first, circuit)) for n in q.numbers)
        for q, wires in machine.quotas.items()
    )
    is_of_a_kind = circuit.any_of(
        circuit.all_of(free[bit] ^ (value == OFF) for bit, value in kind.items())
        for kind in machine.kinds
    )
    single = (
        circuit.any_of(circuit.exactly(n, map(free.__getitem__, machine.bits[v])) for n in (0, 1))
        for v in machine.inputs
        if v.is_spread
    )
    opening, move = (
        source.copy(
            [each.allowed, *map(each.results.__getitem__, machine.move.results)], at, circuit
        )
        for each, at in ((machine.opening, first), (machine.move, later))
    )
    starts = [*picked.values(), *opening[1:], ON, circuit.all_of([opening[0], *quotas])]
    goes_on = circuit.all_of([legal, move[0], is_of_a_kind, *single])
    steps = [*map(kept.__getitem__, picked), *move[1:], ON, goes_on]
    latches = [
        circuit.choice(begun, step, start) for step, start in zip(steps, starts, strict=True)
    ]
    goal = circuit.all_of([legal, *source.copy([machine.goal], later, circuit)])
    return _written(circuit, len(free) + len(picked), latches, goal)


def _written(circuit: Circuit, inputs: int, latches: list[Wire], output: Wire) -> bytes:
    """The circuit's first wires are the inputs, and the next are the latches."""
    leaves, gates = inputs + len(latches), bytearray()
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

    numbers = {wire: wire for wire in range(0, last + 1, 2)}
    lines = circuit.evaluate([*latches, output], numbers, lambda p: reduce(gate, p), negated)
    header = f"aig {last // 2} {inputs} {len(latches)} 1 {last // 2 - leaves}"
    return "\n".join([header, *map(str, lines), ""]).encode() + gates
