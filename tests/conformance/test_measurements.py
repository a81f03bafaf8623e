"""The published kill matrix is current, and the suite meets its targets."""

import re
import shutil

import pytest

from khfs_ref import rule_book
from khfs_verify.conformance import reproducing
from khfs_verify.conformance.cases import fixed_cases
from support import ROOT
from tools.suite.kill_matrix import PAGE, row
from tools.suite.mutation.equivalent import excused
from tools.suite.mutation.killing import survives
from tools.suite.mutation.mutants import SCOPE, Mutant, mutants
from tools.suite.zoo import CORRECT, WRONG
from tools.suite.zoo.specimen import PLAIN
from tools.suite.zoo.trials import try_wrong

STALE = "stale: run python -m tools.suite measure"
TEXT = PAGE.read_text(encoding="utf-8")
ROWS = {line.split(" | ")[0][2:]: line for line in TEXT.splitlines() if line.startswith("| ")}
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
# The others in JavaScript take too long to rerun here. These two need the most telling twins.
SUBTLE = [
    "a lapse says whether the asker was bluffing",
    "a refused show says that the card is hidden",
]


@pytest.mark.parametrize(
    "specimen", [s for s in WRONG if s.base == PLAIN or s.name in SUBTLE], ids=lambda s: s.name
)
def test_a_fault_is_caught_as_published(specimen, monkeypatch):
    if specimen.base != PLAIN and not shutil.which("node"):
        pytest.skip("Node.js is not installed")
    generated_case = re.findall("`(.*?)`", ROWS[specimen.name])
    if any("long" in case for case in generated_case):
        monkeypatch.setattr(reproducing, "SHRINK_SECONDS", 0.2)  # these faults need a long game
    trial = try_wrong(specimen, generated_case)
    assert trial.first
    assert row(trial) == ROWS[specimen.name], STALE


def test_the_page_has_the_whole_zoo_and_meets_the_targets():
    assert all(specimen.source() for specimen in (*WRONG, *CORRECT))
    assert len({specimen.name for specimen in (*WRONG, *CORRECT)}) == len(WRONG) + len(CORRECT)
    named = sum(f"| {s.rule} |" in ROWS[s.name] for s in WRONG)
    assert named >= 0.95 * len(WRONG)
    assert f"| {named} of {len(WRONG)} " in ROWS["Right rule named first"], STALE
    assert f"| {len(WRONG)} of {len(WRONG)} " in ROWS["Wrong implementations caught"], STALE
    assert all(ROWS[specimen.name].endswith("| passes |") for specimen in CORRECT)
    assert ROWS["Fixed cases"].endswith(f"| {len(fixed_cases())} |"), STALE


def test_the_zoo_has_every_rule_and_every_reported_fault():
    assert {specimen.rule for specimen in WRONG} == set(rule_book())
    assert set(REPORTED) <= {specimen.name for specimen in WRONG}


def test_the_mutants_are_those_published_and_every_excuse_names_one():
    names = {mutant.name for module in SCOPE for mutant in mutants(module)}
    assert excused() <= names
    assert ROWS["Mutants made"].endswith(f"| {len(names)} |"), STALE
    assert "(100%)" in ROWS["Other mutants killed by the fixed cases"]


@pytest.mark.parametrize("module", ["engine", "sight"])
def test_the_fixed_cases_kill_every_mutant_of_the_rules_of_play(module):
    assert survives(Mutant(module, "unchanged", (ROOT / f"khfs_ref/{module}.py").read_text()))
    suspects = [mutant for mutant in mutants(module) if mutant.name not in excused()]
    assert [mutant.name for mutant in suspects if survives(mutant)] == []
