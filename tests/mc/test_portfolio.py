import math
from itertools import count

import pytest

from khfs_verify.mc.portfolio import Found, Limits, Method, Task, run_portfolio
from khfs_verify.runtime.deadline import Deadline
from khfs_verify.runtime.errors import CheckFailed, OutOfTime, Undecided


def searching(shortest=math.inf):
    """A task whose one method clears each length in turn, up to that of its shortest run."""
    task = Task()

    def turns():
        for length in count():
            if length == shortest:
                task.offer(f"run of {length}", length)
                return
            task.clear(length)
            yield

    task.methods = [Method(turns(), can_find=True)]
    return task


def failing(error):
    raise error
    yield


def test_the_shortest_run_of_any_task_is_found_and_the_first_task_wins_a_tie():
    tasks = {3: searching(5), 4: searching(2), 5: searching(2), 6: searching()}
    outcome = run_portfolio(tasks, Limits(Deadline()))
    assert (outcome.found, outcome.is_shortest) == (Found(4, "run of 2", 2), True)


def test_a_search_that_stops_at_its_depth_proves_nothing():
    outcome = run_portfolio({1: searching(7)}, Limits(Deadline(), depth=4))
    assert (outcome.found, outcome.is_unreachable, outcome.cleared) == (None, False, 4)


def test_a_search_of_every_possible_length_is_a_proof_only_for_its_own_task():
    bounded, unbounded = searching(), searching()
    bounded.longest = 3
    outcome = run_portfolio({1: bounded, 2: unbounded}, Limits(Deadline(), depth=5))
    assert (bounded.is_unreachable, bounded.cleared) == (True, 3)
    assert not outcome.is_unreachable


def test_a_run_is_not_called_shortest_when_patience_ends_first():
    task = searching(9)
    task.offer("long run", 20)
    outcome = run_portfolio({1: task}, Limits(Deadline(), patience=0))
    assert (outcome.found.length, outcome.is_shortest) == (20, False)


def test_methods_that_give_up_prove_nothing_and_say_why():
    errors = OutOfTime("late"), Undecided("it tries only some of the time")
    task = Task([Method(failing(each), can_prove=True) for each in errors])
    outcome = run_portfolio({1: task}, Limits(Deadline()))
    assert not outcome.is_unreachable
    assert list(map(repr, outcome.failures)) == list(map(repr, errors))


def test_with_any_run_the_first_will_do():
    task = searching(9)
    task.offer("long run", 20)
    assert run_portfolio({1: task}, Limits(Deadline(), any_run=True)).found.length == 20


def test_a_run_that_another_method_rules_out_is_an_error():
    task = searching()
    task.offer("run", 3)
    task.clear(1)
    task.longest = 2
    with pytest.raises(CheckFailed):
        run_portfolio({1: task}, Limits(Deadline()))


def test_a_method_that_waits_holds_up_no_other_and_is_closed_in_the_end():
    closed = []

    def waiting():
        try:
            yield lambda: False
        finally:
            closed.append(True)

    task = searching(3)
    task.methods.insert(0, Method(waiting(), can_find=True))
    assert run_portfolio({1: task}, Limits(Deadline())).is_shortest
    assert closed
