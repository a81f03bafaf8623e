import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import z3

from khfs_ref import parse_record
from khfs_verify import Contradiction, check, deduce
from khfs_verify.runtime import solver_thread
from support import SEAT_0_HEADER

PLAYED = SEAT_0_HEADER + "0 asks QS 3H; 1 shows QS; 1 asks QS 9H; 2 shows\n"
HOUSE_RULE = "house pair: holds(1, QS) -> holds(3, 4H) or hidden(KH)\n"


def everything_that_needs_z3(text):
    notepad = deduce(parse_record(text))
    with pytest.raises(Contradiction) as caught:
        deduce(parse_record(text + "3 holds 9H"))
    reasons = [notepad.why(card).sentences for card in ("9H", "KH")]
    return check(parse_record(text)), reasons, caught.value.sentences


def test_z3_makes_terms_and_solves_only_on_the_solver_thread(monkeypatch):
    threads = set()

    def watch(owner, name):
        original = getattr(owner, name)

        def watched(*arguments, **keywords):
            threads.add(threading.current_thread())
            return original(*arguments, **keywords)

        monkeypatch.setattr(owner, name, watched)

    watch(z3.AstRef, "__init__")
    watch(z3, "Z3_solver_check_assumptions")
    everything_that_needs_z3(PLAYED + HOUSE_RULE)
    assert threads == {solver_thread.on_solver_thread(threading.current_thread)()}


def test_a_count_and_advice_do_not_wait_for_the_solver_thread():
    is_busy = threading.Event()
    may_finish = threading.Event()

    @solver_thread.on_solver_thread
    def occupy():
        is_busy.set()
        return may_finish.wait(60)

    with ThreadPoolExecutor(1) as pool:
        was_released = pool.submit(occupy)
        is_busy.wait()
        assert deduce(parse_record(PLAYED)).advice()
        may_finish.set()
        assert was_released.result()


def test_several_threads_get_the_answers_that_one_does():
    texts = [PLAYED, PLAYED + HOUSE_RULE]
    expected = list(map(everything_that_needs_z3, texts))
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(everything_that_needs_z3, texts * 2)) == expected * 2
