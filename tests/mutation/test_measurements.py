"""The measurements behind the kill matrix are not stale, and meet their targets."""

from dataclasses import replace

import pytest

from khfs_ref import rule_book
from khfs_ref.core import engine, sight
from tests import fakes
from tests.fakes import CORRECT, WRONG
from tests.mutation.measuring import Measurements, cases_digest, first_failure, still_kills
from tests.mutation.mutants import functions_in_use, killer, mutants

STALE = "stale: run python -m tools.suite measure"
RECORDED = Measurements.recorded()
# Faults of public Cluedo programs. A notepad's fault appears as the nearest one of a referee.
REPORTED = [
    "play sticks after a wrong guess",
    "players who are out always pass",
    "the turn follows the shower",
    "one card may be in two hands",
    "a new event does not refresh an old view",
    "hand sizes are ignored",
    "a wrong guess rules out each of its cards",
    "the solution is never shuffled",
    "cards are dealt kind by kind",
]


def test_no_case_or_fake_was_added_or_removed():
    assert RECORDED.cases == cases_digest(), STALE
    assert (set(RECORDED.faults), set(RECORDED.alarms)) == (set(WRONG), set(CORRECT)), STALE


def test_the_targets_are_met():
    assert list(RECORDED.missed_targets()) == []


def test_each_missed_target_is_reported():
    fault = "hand sizes are ignored"
    missed = Measurements(
        faults={fault: {"case": None, "named": None, "killers": ""}},
        alarms={"as it is": "leak.00"},
        mutants=RECORDED.mutants | {"engine.ask: pass": None},
    )
    assert list(missed.missed_targets()) == [
        "a mutant survives: engine.ask: pass",
        f"not caught: {fault}",
        "a false alarm: as it is, leak.00",
        "the right rule is named for only 0 of 1",
    ]
    assert "explained, but no survivor" in next(replace(RECORDED, mutants={}).missed_targets())


@pytest.mark.parametrize("rule", dict.fromkeys(WRONG.values()))
def test_the_recorded_kills_of_faults_still_hold(rule):
    every = 4 if rule in ("DEAL-5", "VIEW-7") else 1  # each takes thousands of requests
    for name in [name for name in RECORDED.faults if WRONG.get(name) == rule][::every]:
        assert still_kills(name, RECORDED.faults[name]["case"]), f"{name}: {STALE}"


@pytest.mark.parametrize("case", ["deal-3.even.4", "deal-3.gone.4", None])
def test_a_case_that_passes_or_is_gone_does_not_kill(case):
    assert not still_kills("hand sizes are ignored", case)


@pytest.mark.parametrize("name", REPORTED)
def test_a_fault_of_a_public_program_is_named(name):
    assert first_failure(name, [RECORDED.faults[name]["case"]])[1] == WRONG[name]


def test_there_is_a_fault_for_every_rule():
    assert set(WRONG.values()) == {r for r in rule_book() if not r.startswith(("HOUSE", "NOTE"))}
    assert len(fakes.OVERRIDES) == len(WRONG) + len(CORRECT)


def test_the_mutants_are_mostly_those_recorded_and_a_sample_of_kills_still_holds():
    """A change to the engine renames the mutants of its lines, so a tenth may be new."""
    known = [name for name in mutants() if name in RECORDED.mutants]
    assert len(known) >= 0.9 * len(mutants()), STALE
    for name in [*known[::20], *[name for name in known if not RECORDED.mutants[name]][:2]]:
        assert killer(name, RECORDED.mutants[name]) == RECORDED.mutants[name], STALE


def test_the_fixed_cases_reach_every_function_of_the_rules_of_play():
    for module in (engine, sight):
        own = [f for f in vars(module).values() if getattr(f, "__globals__", None) is vars(module)]
        assert own
        assert {(module.__name__, function.__name__) for function in own} <= functions_in_use()
