"""Formulas and queries from several threads at once, and Ctrl-C in the middle of one."""

import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from khfs_ref import load_record
from khfs_verify import query, timeline
from khfs_verify.epistemic.semantics import Semantics
from khfs_verify.formulas.syntax import Public
from support import ROOT

LESSON = load_record(ROOT / "examples" / "games" / "lesson.txt")
THREADS = 4


def in_each_thread(work):
    """The threads start together, and Python switches between them as often as it can."""
    start = threading.Barrier(THREADS)

    def run(_):
        start.wait()
        return work()

    usual = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(THREADS) as pool:
            return list(pool.map(run, range(THREADS)))
    finally:
        sys.setswitchinterval(usual)


def test_threads_that_make_equal_formulas_get_one_object():
    first, *others = in_each_thread(lambda: [Public("asked", n) for n in range(5000)])
    assert all(formulas == first for formulas in others)


def test_threads_get_the_answers_that_one_thread_gets():
    def answers():
        formula = "once(lapsed and asks(North)) and K(East, solved(North))"
        answer = query(LESSON, formula, after=8, why=True, megabytes=120)
        return answer, timeline(LESSON, ["once(shows(East, 3H))"], megabytes=120)

    assert in_each_thread(answers) == [answers()] * THREADS


@pytest.mark.parametrize(
    "call",
    [lambda: query(LESSON, "solved(0)"), lambda: timeline(LESSON, ["solved(0)", "true"])],
    ids=["query", "timeline"],
)
def test_ctrl_c_reaches_the_caller_while_the_bdd_work_goes_on(call, monkeypatch):
    was_raised = threading.Event()

    def long_operation(*_):
        if not was_raised.is_set():  # the abandoned work may call this again
            signal.raise_signal(signal.SIGINT)
            was_raised.wait()

    monkeypatch.setattr(Semantics, "holds", long_operation)
    try:
        with pytest.raises(KeyboardInterrupt):
            call()
    finally:
        was_raised.set()
