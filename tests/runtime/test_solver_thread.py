"""The library from several threads, and under Ctrl-C, as in a notebook."""

import json
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest
import z3

import khfs_verify
from khfs_ref import Rules, Server, load_record, load_rules
from khfs_verify.runtime.solver_thread import on_solver_thread, stop_if_cancelled
from support import ROOT

TINY = Rules({"a": ["a0", "a1", "a2"], "b": ["b0", "b1"]})
SMALLEST = {"a": ["a0", "a1"], "b": ["b0", "b1"]}
LESSON, NORTH, MISHEARD = (
    load_record(ROOT / "examples" / "games" / f"{name}.txt")
    for name in ("lesson", "north", "misheard")
)
NO_BLUFFS = load_rules(str(ROOT / "examples" / "house" / "no-bluffs.json"))


def contradiction():
    with pytest.raises(khfs_verify.Contradiction) as raised:
        khfs_verify.deduce(MISHEARD)
    return str(raised.value)


CALLS = {
    "check": lambda: khfs_verify.check(MISHEARD),
    "compare": lambda: khfs_verify.compare(Rules(), Rules(accusers="turn"), 4).outcomes,
    "conform": lambda: khfs_verify.conform(lambda: Server().reply, rules=["ASK-3"]).ok,
    "contradiction": contradiction,
    "deduce": lambda: khfs_verify.deduce(NORTH).why("9H"),
    "find_game": lambda: khfs_verify.find_game("K(1, solved(0))", TINY, 3).depth,
    "prove_claim": lambda: khfs_verify.prove_claim("out(0) -> solved(0)", TINY, 3).status,
    "query": lambda: khfs_verify.query(LESSON, "K(0, not solved(1))").value,
    "replay_page": lambda: khfs_verify.replay_page(NORTH),
    "review": lambda: khfs_verify.review(LESSON),
    "simulate": lambda: khfs_verify.simulate(2, 4, NO_BLUFFS).to_json(),
    "timeline": lambda: khfs_verify.timeline(LESSON, ["solved(0)"]).to_json(),
}


def test_calls_from_many_threads_give_what_they_give_alone_and_only_one_thread_uses_z3(monkeypatch):
    users, make = set(), z3.AstRef.__init__

    def recording(*arguments):
        users.add(threading.current_thread().name)
        make(*arguments)

    monkeypatch.setattr(z3.AstRef, "__init__", recording)
    with ThreadPoolExecutor(6) as threads:
        proving = threads.submit(khfs_verify.prove, Rules(SMALLEST), 2)
        together = [(name, threads.submit(call)) for name, call in [*CALLS.items()] * 2]
    alone = {name: call() for name, call in CALLS.items()}
    assert [name for name, future in together if future.result() != alone[name]] == []
    assert {each.status for each in proving.result()} == {"proved"}
    assert users == {"khfs solver"}


FIRST_USE = """
import sys, threading
from dataclasses import replace
import khfs_ref, khfs_verify

def note(event, arguments):
    if event == "import" and arguments[0] in ("numpy", "z3", "lark", "oxidd"):
        print(threading.current_thread().name)

lesson, north = (khfs_ref.load_record(f"examples/games/{name}.txt") for name in ("lesson", "north"))
house = khfs_ref.load_rules("examples/house/no-bluffs.json")
sys.addaudithook(note)
"""


@pytest.mark.parametrize(
    "call",
    [
        "check(north)",
        "check(replace(lesson, rules=house))",
        "deduce(replace(north, rules=house), after=2)",
        "simulate(2, bots=lambda turn: turn.notepad and khfs_verify.deducing_bot(turn))",
        "conform(lambda: khfs_ref.Server(deduce=lambda _: {}).reply, cases=['notepad.start.0'])",
    ],
)
def test_a_solver_is_first_imported_where_no_ctrl_c_or_second_thread_can_break_it(call):
    script = [sys.executable, "-c", f"{FIRST_USE}khfs_verify.{call}"]
    assert set(subprocess.check_output(script, cwd=ROOT, text=True).splitlines()) == {"khfs solver"}


def test_progress_is_reported_on_the_callers_thread_and_an_error_there_ends_the_call():
    ended = threading.Event()

    @on_solver_thread
    def endless(progress):
        progress("begun")
        try:
            while not ended.wait(0.01):
                stop_if_cancelled()
        finally:
            ended.set()

    def refuse(status):
        raise LookupError(status, threading.current_thread())

    with pytest.raises(LookupError) as raised:
        endless(progress=refuse)
    assert raised.value.args == ("begun", threading.current_thread())
    assert ended.wait(60)


def test_a_marked_function_may_call_another():
    assert on_solver_thread(partial(on_solver_thread(abs), -1))() == 1


# Each piece of work would take hours, so the script ends only if Ctrl-C ends the native call too.
NOTEBOOK = """
import json, os, signal, sys, threading
import z3
from khfs_ref import Rules
from khfs_verify import prove_claim
from khfs_verify.runtime.solver_thread import on_solver_thread
from khfs_verify.runtime.background import finished
from khfs_verify.solvers import sat, smt
from itertools import combinations

PIGEONS, HOLES = range(20), range(19)

def in_z3():
    sits = [[z3.Bool(f"{p} {h}") for h in HOLES] for p in PIGEONS]
    apart = [z3.Not(z3.And(a[h], b[h])) for a, b in combinations(sits, 2) for h in HOLES]
    solver = smt.Solver(*map(z3.Or, sits), *apart, seconds=1e6)
    press_ctrl_c_soon()
    solver.is_possible()

def in_cadical():
    sits = [[1 + p * len(HOLES) + h for h in HOLES] for p in PIGEONS]
    solver = sat.SatSolver()
    solver.add([*sits, *([-a[h], -b[h]] for a, b in combinations(sits, 2) for h in HOLES)])
    finished(solver.solve())
    press_ctrl_c_soon()
    while finished(solver.solve()) is None:
        pass

def in_a_claim():
    press_ctrl_c_soon()
    prove_claim("count(c in cards: once(shows(1, c) or shows(2, c) or shows(3, c))) < 15 "
                "or not C(solved(0))", players=4, seconds=1e6)

def press_ctrl_c_soon():
    threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()

said = []
for work in (on_solver_thread(in_z3), on_solver_thread(in_cadical), in_a_claim):
    try:
        work()
    except KeyboardInterrupt:
        tiny = Rules({"a": ["a0", "a1", "a2"], "b": ["b0", "b1"]})
        said.append(prove_claim("not solved(1)", tiny, 3).status)
print(json.dumps(said))
"""


def test_ctrl_c_raises_from_inside_each_solver_and_the_library_still_works():
    result = subprocess.run(
        [sys.executable, "-c", NOTEBOOK],
        capture_output=True,
        text=True,
        timeout=300,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    assert (result.returncode, result.stderr) == (0, "")
    assert json.loads(result.stdout) == ["refuted"] * 3
