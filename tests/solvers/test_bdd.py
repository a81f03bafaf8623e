import _thread
import math
import threading
from random import Random

import pytest

from khfs_verify import Undecided
from khfs_verify.solvers.bdd import BddManager


def wasteful(diagrams):
    """Makes far more nodes than fit, but needs few at a time."""
    variables, random = diagrams.variables(80), Random(1)
    for _ in range(150):
        six = diagrams.exactly(6, random.sample(variables, 50))
    return six.sat_count(80)


def test_garbage_does_not_count_against_the_memory(monkeypatch):
    monkeypatch.setattr("gc.collect", lambda: 0)  # which is slow among all these tests
    diagrams = BddManager(math.inf, megabytes=101)
    assert diagrams.run(lambda: wasteful(diagrams)) == math.comb(50, 6) << 30
    assert diagrams.manager.num_inner_nodes() < diagrams._capacity / 2
    roomy = BddManager(math.inf, megabytes=500)
    wasteful(roomy)
    assert roomy.manager.num_inner_nodes() > 2 * diagrams._capacity


def test_ctrl_c_is_heard_and_ends_the_work():
    diagrams, ended = BddManager(math.inf, megabytes=101), threading.Event()

    def endless():
        _thread.interrupt_main()
        try:
            while not ended.wait(0.01):
                diagrams.checkpoint()
        finally:
            ended.set()

    with pytest.raises(KeyboardInterrupt):
        diagrams.run(endless)
    assert ended.wait(60)


def test_a_step_that_outlasts_the_time_is_left_behind():
    step = threading.Event()
    with pytest.raises(Undecided, match=r"time budget of 0\.01 s"):
        BddManager(0.01, megabytes=101).run(step.wait)
    step.set()


@pytest.mark.parametrize("seed", range(20))
def test_a_reduced_support_keeps_the_function_and_no_needless_variable(seed):
    diagrams, random = BddManager(math.inf, megabytes=101), Random(seed)
    variables = diagrams.variables(6)

    def some_points(count):
        points = ([random.choice((v, ~v)) for v in variables] for _ in range(count))
        return diagrams.any_of(map(diagrams.cube, points))

    function, care = some_points(40), some_points(10)
    reduced = diagrams.reduce_support(function, care)
    assert reduced & care == function & care
    unused = [variable for variable in variables if reduced.exists(variable) == reduced]
    for variable in set(variables) - set(unused):
        without = diagrams.cube([*unused, variable])
        assert (
            (function & care).exists(without) & (~function & care).exists(without)
        ).satisfiable()
