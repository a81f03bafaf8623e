"""IC3 (Bradley, 2011), also called PDR: an inductive invariant of a circuit, made of clauses.

ABC does the search. Its clauses are over latches, and are put back here into the system's own
terms. They are not trusted: a proof that uses them is checked afresh by ``certificate``.
"""

from khfs_verify.mc.aiger import latches_of, to_aiger
from khfs_verify.mc.bitblast import Circuit
from khfs_verify.runtime.background import Turns
from khfs_verify.solvers.abc import unreachable_cubes
from khfs_verify.solvers.terms import Bool, all_of, any_of, iff, not_


def ic3(circuit: Circuit, seconds: float) -> Turns[Bool | None]:
    """None if a run reaches the goal. Raises :class:`OutOfTime` past the ``seconds``."""
    cubes = yield from unreachable_cubes(to_aiger(circuit), seconds)
    if cubes is None:
        return None
    meanings = circuit.meanings([*circuit.parameters, *circuit.state])
    latches = [*map(meanings.__getitem__, latches_of(circuit)), True]  # every run has begun
    excluded = (all_of(iff(latches[n], value) for n, value in cube.items()) for cube in cubes)
    return not_(any_of(excluded))
