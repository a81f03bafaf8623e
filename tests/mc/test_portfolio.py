import math
from itertools import count

from khfs_verify.mc.portfolio import Found, Method, Task, run_portfolio
from khfs_verify.runtime.deadline import Deadline
from khfs_verify.runtime.errors import OutOfTime, Undecided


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

    task.methods = [Method(turns())]
    return task


def failing(error):
    raise error
    yield


def test_the_shortest_run_of_any_task_is_found_and_the_first_task_wins_a_tie():
    tasks = {3: searching(5), 4: searching(2), 5: searching(2), 6: searching()}
    outcome = run_portfolio(tasks, Deadline())
    assert (outcome.found, outcome.is_shortest) == (Found(4, "run of 2", 2), True)


def test_a_search_that_stops_at_its_depth_proves_nothing():
    outcome = run_portfolio({1: searching(7)}, Deadline(), depth=4)
    assert (outcome.found, outcome.is_unreachable, outcome.cleared) == (None, False, 4)


def test_a_search_of_every_possible_length_is_a_proof_only_for_its_own_task():
    bounded, unbounded = searching(), searching()
    bounded.longest = 3
    outcome = run_portfolio({1: bounded, 2: unbounded}, Deadline(), depth=5)
    assert (bounded.is_unreachable, bounded.cleared) == (True, 3)
    assert not outcome.is_unreachable


def test_a_run_is_not_called_shortest_when_patience_ends_first():
    task = searching(9)
    task.offer("long run", 20)
    outcome = run_portfolio({1: task}, Deadline(), patience=0)
    assert (outcome.found.length, outcome.is_shortest) == (20, False)


def test_methods_that_give_up_prove_nothing_and_only_time_goes_unmentioned():
    errors = OutOfTime("late"), Undecided("it tries only some of the time")
    outcome = run_portfolio({1: Task([Method(failing(each)) for each in errors])}, Deadline())
    assert (outcome.is_unreachable, outcome.failures) == (False, ["it tries only some of the time"])
