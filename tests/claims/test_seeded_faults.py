"""A fault in the checker must end in an error, with no oracle to tell that the verdict is wrong.

Each claim is false. Play is left out, since it would find the game, and leave the fault unnoticed.
"""

from dataclasses import replace

import pytest

from khfs_ref import Rules
from khfs_verify import compare, prove_claim
from khfs_verify.claims import (
    check,
    encoding,
    formula_problem,
    induction,
    judge,
    past_ltl,
    random_search,
    self_composition,
)
from khfs_verify.claims.instance import Instance
from khfs_verify.claims.problem import Budget
from khfs_verify.cli.main import main
from khfs_verify.formulas.elaborate import read_formula
from khfs_verify.formulas.syntax import negation
from khfs_verify.mc.bdd_reachability import BackwardSearch
from khfs_verify.model.play import ACCUSE
from khfs_verify.runtime.deadline import Deadline
from khfs_verify.runtime.errors import CheckFailed
from khfs_verify.selfcheck.small_claims import check_small_claims

SMALL = Rules({"picture": ["JS", "QS", "KS"], "number": ["2H", "3H", "4H"]})


def lapsed_is_mistranslated(patch):
    original = past_ltl.SymbolicMonitor._of_the_step

    def of_the_step(self, atom):
        return atom.name != "lapsed" and original(self, atom)

    patch.setattr(past_ltl.SymbolicMonitor, "_of_the_step", of_the_step)


def the_search_skips_accusations(patch):
    original = past_ltl.SystemBuilder.system

    def system(self, goal):
        whole = original(self, goal)
        cases = [case for case in whole.input_cases if case[self.game.action.kind] != ACCUSE]
        return replace(whole, input_cases=cases)

    patch.setattr(past_ltl.SystemBuilder, "system", system)


def symmetry_ignores_named_cards(patch):
    patch.setattr(formula_problem, "unnamed", lambda table, _: list(map(list, table.kinds)))


def common_knowledge_links_every_copy(patch):
    composition = self_composition.SelfComposition
    original = composition._holds_up_in

    def holds_up_in(self, other, formula, world):
        if isinstance(formula, self_composition.Common):
            return self._body(formula, True, world, other, ())
        return original(self, other, formula, world)

    patch.setattr(composition, "_holds_up_in", holds_up_in)


def the_evaluator_finds_no_world(patch):
    patch.setattr(judge, "falsifying_world", lambda *_: None)


def abc_gives_a_wrong_invariant(patch):
    def at_once(*_):
        return True
        yield

    patch.setattr(induction, "ic3", at_once)
    patch.setattr(check, "abc_program", lambda: "abc")
    patch.setattr(check, "_IC3", check.Pace(delay=-100))


def the_bound_on_the_length_is_too_low(patch):
    original = BackwardSearch.longest_run
    patch.setattr(BackwardSearch, "longest_run", lambda *given: min(original(*given), 0))


FAULTS = {
    lapsed_is_mistranslated: "not (lapsed and asked(9))",
    the_search_skips_accusations: "not (out(0) and out(1) and out(2) and asked(9))",
    symmetry_ignores_named_cards: "not asked(2) -> not (named(KS) and solved(0))",
    common_knowledge_links_every_copy: "C({0, 1}, holds(1, QS)) -> K(2, holds(1, QS))",
    the_evaluator_finds_no_world: "not asked(2) -> not solved(0)",
    abc_gives_a_wrong_invariant: "not asked(9)",
    the_bound_on_the_length_is_too_low: "questions = 3 -> not K(0, hidden(QS))",
}


@pytest.fixture(autouse=True)
def fresh_games():
    encoding.symbolic_game.cache_clear()
    yield
    encoding.symbolic_game.cache_clear()


@pytest.fixture
def without_play(monkeypatch):
    monkeypatch.setattr(random_search.RandomSearch, "turns", lambda *_: (each for each in ()))


@pytest.mark.usefixtures("without_play")
@pytest.mark.parametrize("fault", FAULTS, ids=lambda fault: fault.__name__)
def test_a_fault_ends_in_an_error_and_no_verdict(fault, monkeypatch):
    assert prove_claim(FAULTS[fault], SMALL, 4, seconds=600).status == "refuted"
    fault(monkeypatch)
    with pytest.raises(CheckFailed):
        prove_claim(FAULTS[fault], SMALL, 4, seconds=600)


@pytest.mark.parametrize("fault", list(FAULTS)[:5], ids=lambda fault: fault.__name__)
def test_a_fault_fails_the_main_job(fault, monkeypatch):
    fault(monkeypatch)
    with pytest.raises(AssertionError):
        check_small_claims()


def test_the_games_alone_expose_a_proof_about_common_knowledge():
    instance = Instance(Rules(), 4)
    claim = read_formula(FAULTS[common_knowledge_links_every_copy], instance.table)
    sought, budget = negation(claim.formula), Budget(Deadline())
    problem = formula_problem.FormulaProblem(instance, sought, claim.named_cards, budget)
    with pytest.raises(CheckFailed):
        problem.try_on_games()


def test_a_fault_cannot_make_two_rule_sets_the_same(monkeypatch):
    lapsed_is_mistranslated(monkeypatch)
    with pytest.raises(CheckFailed):
        compare(Rules(), Rules(house={"no lapse": "not lapsed"}), 4)


def test_the_command_then_says_that_the_fault_is_ours(monkeypatch, capsys):
    lapsed_is_mistranslated(monkeypatch)
    monkeypatch.setattr("sys.argv", ["khfs", "prove", "--players", "4", "--claim", "not lapsed"])
    monkeypatch.setattr("khfs_verify.cli.main.supervised", lambda command: command())
    assert main() == 70
    printed = capsys.readouterr()
    assert not printed.out
    assert "this is a fault in khfs" in printed.err
