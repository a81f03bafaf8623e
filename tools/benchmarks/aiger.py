"""Our model checker beside ABC, which gets the same circuit in the binary AIGER format."""

import re
import subprocess
from functools import reduce
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

from khfs_ref import Rules
from khfs_verify.claims.encoding import symbolic_game
from khfs_verify.claims.self_composition import SelfComposition
from khfs_verify.formulas import syntax
from khfs_verify.formulas.elaborate import read_formula, table_of
from khfs_verify.mc.aig import FALSE, TRUE, Aig, Lit, negated
from khfs_verify.mc.bdd_reachability import BackwardSearch, BddSystem
from khfs_verify.mc.bitblast import Circuit
from khfs_verify.solvers.bdd import BddManager

ABC_SECONDS = 2  # ABC is stopped after this long, and credited with that time
ABC_RESOLUTION = 0.005  # it prints its time in hundredths of a second


def race(abc: str, formula: str, wants_game: bool) -> tuple[float, float]:
    """Our seconds and ABC's, from the same circuit. ABC is told which of its engines to use."""
    goal = read_formula(formula, table_of(Rules(), 4)).formula
    game = symbolic_game(Rules(), 4)
    system = SelfComposition(
        game, syntax.TRUE, goal if wants_game else syntax.negation(goal)
    ).system()
    circuit = Circuit(system, game.blaster)

    began = perf_counter()
    search = BackwardSearch(BddSystem(circuit, BddManager()))
    trace = next(filter(None, search.shortest_run(search.system.goal)), None)
    ours = perf_counter() - began

    script = f"read claim.aig; time -c; {'bmc3' if trace else 'pdr'} -T {ABC_SECONDS}; time"
    with TemporaryDirectory() as folder:
        Path(folder, "claim.aig").write_bytes(to_aiger(circuit))
        output = subprocess.check_output([abc, "-c", script], cwd=folder, text=True)
    frame = re.search(r"asserted in frame (\d+)", output)
    if frame or "Property proved" in output:
        their_length = int(frame[1]) - 1 if frame else None  # the first frame is the deal
        if their_length != (len(trace.steps) if trace else None):
            raise RuntimeError(f"ABC disagrees on {formula}: {output}")
    theirs = float(re.findall(r"elapse: ([\d.]+)", output)[-1])
    return ours, max(theirs, ABC_RESOLUTION)


def to_aiger(circuit: Circuit) -> bytes:
    """The circuit with latches, and an output which says that a legal run is at the goal.

    AIGER has neither initial constraints nor guards. So the first step picks the deal from the
    inputs, and a latch ``legal`` remembers whether every step so far was allowed.
    """
    aig = Aig()
    source = circuit.aig
    state = list(circuit.step.updates)
    free = {bit: aig.new_input() for bit in circuit.bits_of(circuit.inputs)}
    picked = {bit: aig.new_input() for bit in circuit.bits_of(circuit.parameters)}
    kept = {bit: aig.new_input() for bit in (*picked, *state)}
    begun = aig.new_input()
    legal = aig.new_input()
    first = free | kept | picked
    later = free | kept
    cardinalities = (
        aig.any_of(aig.exactly(n, source.copy(counted, first, aig)) for n in each.numbers)
        for each, counted in circuit.counted.items()
    )
    is_in_a_case = aig.any_of(
        aig.all_of(free[bit] ^ (value == FALSE) for bit, value in case.items())
        for case in circuit.input_cases
    )
    well_encoded = (
        aig.any_of(aig.exactly(n, map(free.__getitem__, circuit.bits[variable])) for n in (0, 1))
        for variable in circuit.inputs
        if variable.is_one_hot
    )
    (initial_guard, *initial), (step_guard, *step) = (
        source.copy([each.guard, *map(each.updates.__getitem__, state)], inputs, aig)
        for each, inputs in ((circuit.initial, first), (circuit.step, later))
    )
    starts = [*picked.values(), *initial, TRUE, aig.all_of([initial_guard, *cardinalities])]
    goes_on = aig.all_of([legal, step_guard, is_in_a_case, *well_encoded])
    steps = [*map(kept.__getitem__, picked), *step, TRUE, goes_on]
    latches = [aig.ite(begun, then, start) for then, start in zip(steps, starts, strict=True)]
    goal = aig.all_of([legal, *source.copy([circuit.goal], later, aig)])
    return _written(aig, len(free) + len(picked), latches, goal)


def _written(aig: Aig, inputs: int, latches: list[Lit], output: Lit) -> bytes:
    """The bytes of the file. The graph's first nodes are the inputs, and the next the latches."""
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

    numbers = {node: node for node in range(0, last + 1, 2)}
    lines = aig.evaluate([*latches, output], numbers, lambda p: reduce(gate, p), negated)
    header = f"aig {last // 2} {inputs} {len(latches)} 1 {last // 2 - leaves}"
    return "\n".join([header, *map(str, lines), ""]).encode() + gates
