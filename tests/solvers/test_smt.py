import math

import pytest
import z3

from khfs_verify.solvers.smt import Solver


@pytest.mark.parametrize("seconds", [math.inf, 2**32 / 1000, 1e300])
def test_a_solver_decides_however_long_it_may_take(seconds):
    one, other = z3.Bools("one other")
    solver = Solver(z3.Xor(one, other), seconds=seconds)
    assert solver.example(one)(other) is False
    assert not solver.is_possible(one, other)
