"""Our model checker beside ABC, which gets the same circuit in the binary AIGER format."""

import re
import subprocess
from functools import reduce
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

from khfs_ref import Rules
from khfs_verify.claims.encoding import symbolic_game
from khfs_verify.claims.self_composition import Tableau
from khfs_verify.formulas.elaborate import read_formula, table_of
from khfs_verify.formulas.syntax import TRUE, negation
from khfs_verify.mc.aig import OFF, ON, Circuit, Wire, negated
from khfs_verify.mc.bdd_reachability import Reachability, Sets
from khfs_verify.mc.bitblast import Machine
from khfs_verify.solvers.bdd import Diagrams

ABC_SECONDS = 2  # ABC is stopped after this long, and credited with that time
ABC_RESOLUTION = 0.005  # it prints its time in hundredths of a second


def race(abc: str, formula: str, wants_game: bool) -> tuple[float, float]:
    """Our seconds and ABC's, from the same circuit. ABC is told which of its engines to use."""
    goal = read_formula(formula, table_of(Rules(), 4)).formula
    game = symbolic_game(Rules(), 4)
    system = Tableau(game, TRUE, goal if wants_game else negation(goal)).system()
    machine = Machine(system, game.wiring)

    began = perf_counter()
    search = Reachability(Sets(machine, Diagrams()))
    trace = next(filter(None, search.runs_into(search.sets.goal)), None)
    ours = perf_counter() - began

    script = f"read claim.aig; time -c; {'bmc3' if trace else 'pdr'} -T {ABC_SECONDS}; time"
    with TemporaryDirectory() as folder:
        Path(folder, "claim.aig").write_bytes(to_aiger(machine))
        output = subprocess.check_output([abc, "-c", script], cwd=folder, text=True)
    frame = re.search(r"asserted in frame (\d+)", output)
    if frame or "Property proved" in output:
        their_length = int(frame[1]) - 1 if frame else None  # the first frame is the deal
        if their_length != (len(trace.moves) if trace else None):
            raise RuntimeError(f"ABC disagrees on {formula}: {output}")
    theirs = float(re.findall(r"elapse: ([\d.]+)", output)[-1])
    return ours, max(theirs, ABC_RESOLUTION)


def to_aiger(machine: Machine) -> bytes:
    """The machine as a sequential circuit, whose output says that a legal run is at the goal.

    AIGER has neither initial constraints nor guards. So the first step picks the deal from the
    inputs, and a latch ``legal`` remembers whether every step so far was allowed.
    """
    circuit = Circuit()
    source = machine.circuit
    free = {wire: circuit.new_input() for wire in machine.bits_of(machine.inputs)}
    picked = {wire: circuit.new_input() for wire in machine.bits_of(machine.fixed)}
    kept = {wire: circuit.new_input() for wire in (*picked, *machine.move.results)}
    begun = circuit.new_input()
    legal = circuit.new_input()
    first = free | kept | picked
    later = free | kept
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
    """The bytes of the file. The circuit's first wires are the inputs, and the next the latches."""
    leaves = inputs + len(latches)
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

    numbers = {wire: wire for wire in range(0, last + 1, 2)}
    lines = circuit.evaluate([*latches, output], numbers, lambda p: reduce(gate, p), negated)
    header = f"aig {last // 2} {inputs} {len(latches)} 1 {last // 2 - leaves}"
    return "\n".join([header, *map(str, lines), ""]).encode() + gates
