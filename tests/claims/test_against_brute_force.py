"""Every decision procedure against all the short games of a small deck, listed by the engine."""

from random import Random

import pytest

from khfs_ref import Refused, Rules, load_rules
from khfs_verify import Undecided, check, find_game
from khfs_verify.claims import check as checking
from khfs_verify.claims import encoding, judge, random_search, self_composition
from khfs_verify.mc import bdd_reachability, bitblast, certificate
from khfs_verify.selfcheck.samples import covering_options, random_formula
from khfs_verify.selfcheck.small_claims import check_claim, every_game, random_claims
from support import ROOT

FOUR = {"picture": ["p0", "p1"], "number": ["n0", "n1"]}
FIVE = {"picture": ["p0", "p1", "p2"], "number": ["n0", "n1"]}
PLAIN = Rules(FIVE, accusers="asker")
METHODS = {
    "play": (random_search.RandomSearch, "turns"),
    "BDDs": (checking._Checker, "_reachability"),
    "templates": (checking, "by_templates"),
    "IC3": (checking, "by_ic3"),
}


def leave_out(patch, *methods):
    for owner, name in map(METHODS.get, methods):
        patch.setattr(owner, name, lambda *_: (each for each in ()))


def agrees(claim, rules, seats, depth):
    result = check_claim(claim, rules, seats, depth)
    assert result.counterexample is None or check(result.counterexample).ok
    assert result.status != "proved" or "games" in result.checked
    return result


def test_random_claims_under_every_pair_of_options():
    random, answers = Random(1), set()
    for number, options in enumerate(covering_options()):
        seats = 3 if options["leftovers"] == "none" else 2
        rules, depth = Rules(FIVE, **options), 2 if seats == 2 or number % 2 else 1
        for claim in random_claims(rules, seats, depth, random, 2):
            result = agrees(claim, rules, seats, depth)
            answers.add((result.status, result.status == "refuted" and result.depth))
    assert answers >= {("proved", False), ("refuted", 1), ("refuted", 2)}


@pytest.mark.parametrize(
    "path",
    [path for path in sorted(ROOT.glob("examples/house/*")) if "knows" not in path.stem],
    ids=lambda path: path.stem,
)
def test_each_example_house_rule(path):
    example = load_rules(str(path))
    rules = Rules(FOUR, turns=example.turns, accusers="asker", house=dict(example.house))
    ((_, kept),) = rules.house
    levels, plain = every_game(rules, 2, 3), every_game(rules.without_house(), 2, 3)
    assert agrees(kept, rules, 2, 3).status == "proved"
    broken = find_game(f"not ({kept})", rules.without_house(), 2, depth=3)
    lost = [n for n in range(4) if len(levels[n].worlds) < len(plain[n].worlds)]
    assert (broken.depth if broken.example else None) == next(iter(lost), None)
    for claim in ("not K(1, solved(0) and asked(1))", *random_claims(rules, 2, 3, Random(2), 2)):
        agrees(claim, rules, 2, 3)


@pytest.mark.parametrize("method", ["BMC alone", "BDDs", "templates", "IC3"])
def test_each_method_without_the_others(method, monkeypatch):
    leave_out(monkeypatch, *(METHODS.keys() - {method}))
    monkeypatch.setattr(bdd_reachability, "_NODES_WORTH_NARROWING", 0)
    random, start = Random(3), every_game(PLAIN, 3, 2)[0].worlds[0]
    claims = [f"asked(1) -> {random_formula(start, random, 2, n % 2)}" for n in range(8)]
    claims.append("count(c in cards: once(shows(1, c))) < 2")
    statuses = {agrees(claim, PLAIN, 3, 2).status for claim in claims}
    assert "refuted" in statuses
    assert ("proved" in statuses) == (method != "BMC alone")


@pytest.mark.parametrize(
    "claim",
    [
        "shows(1) and previously(not K(0, hidden(p0))) -> not K(0, hidden(p0))",
        "out(0) and previously(not solved(0)) -> not solved(0)",
        "asks(0) and previously(not K(1, not hidden(p0))) -> not K(1, not hidden(p0))",
        "once(not K(0, holds(1, p0))) -> not K(0, holds(1, p0))",
        "not K(2, shows(1, p0))",
        "not K(1, out(0) and not (guessed(p0) and hidden(p0) and guessed(n0) and hidden(n0)))",
        "not once(named(p0)) and not once(named(p1)) and not holds(0, p1) -> not K(0, hidden(p0))",
        "forall c in picture: forall d in picture: not (named(c) and K(0, holds(1, d)))",
        "not asked(2) -> not K(1, solved(0))",
        "asks(0) -> count(c in cards: K(0, not holds(1, c))) >= 4",
        "shows(1) and so_far(not passes(2)) -> not K(0, hidden(p0))",
    ],
)
def test_no_twin_or_shadow_hides_a_game_from_the_provers(claim, monkeypatch):
    assert agrees(claim, PLAIN, 3, 2).status == "refuted"
    leave_out(monkeypatch, "play")
    monkeypatch.setattr(checking._Checker, "_bmc", lambda self: given_up(self))
    assert find_game(f"not ({claim})", PLAIN, 3, depth=2, seconds=600).status == "unknown"


def given_up(checker):
    checker._is_bmc_over = True
    yield None


def every_permutation_looks_the_same(patch):
    original = self_composition.SelfComposition.linked

    def linked(self, seats, one, other):
        if other is self.game.universal:
            return self_composition.ALWAYS
        return original(self, seats, one, other)

    patch.setattr(self_composition.SelfComposition, "linked", linked)
    leave_out(patch, "play")


def a_chain_keeps_what_any_seat_sees(patch):
    composition = self_composition.SelfComposition
    patch.setattr(composition, "_chained", composition.linked)
    leave_out(patch, "play")


def the_start_is_not_checked(patch):
    def without_start(*arguments, **how):
        suffices, _, step = certificate.certificate(*arguments, **how)
        return [suffices, step]

    patch.setattr("khfs_verify.claims.induction.certificate", without_start)
    patch.setattr(checking._Checker, "_bmc", given_up)
    leave_out(patch, "play", "BDDs")


def the_fixed_point_comes_at_once(patch):
    search = bdd_reachability.BackwardSearch
    patch.setattr(search, "_preimage", lambda self, *_: self.system.manager.false)
    patch.setattr(checking._Checker, "_bmc", given_up)
    leave_out(patch, "play")


def hands_have_any_size(patch):
    original = bdd_reachability.BddSystem._where_met

    def where_met(self, constraint):
        return original(self, constraint) if "centre" in constraint.name else self.manager.true

    patch.setattr(bdd_reachability.BddSystem, "_where_met", where_met)
    patch.setattr(bdd_reachability.BackwardSearch, "_meet_greedily", lambda _, starts: starts)
    leave_out(patch, "templates", "IC3")


def less_is_less_or_equal(patch):
    patch.setitem(bitblast._COMPARISONS, bitblast.z3.Z3_OP_LT, int.__le__)


def the_bound_on_length_is_too_low(patch):
    patch.setattr(bdd_reachability.BackwardSearch, "longest_run", lambda *_: 0)
    patch.setattr(checking._Checker, "_bmc", given_up)
    leave_out(patch, "play")


def any_history_is_taken_for_an_answer(patch):
    patch.setattr(judge.Judge, "like", lambda _, game, seconds: game)


@pytest.mark.parametrize(
    ("fault", "claim"),
    [
        (every_permutation_looks_the_same, "not solved(1)"),
        (a_chain_keeps_what_any_seat_sees, "shows(1, p0) -> C({0, 2}, holds(1, p0))"),
        (the_start_is_not_checked, "not asked(1) -> solved(0)"),
        (the_fixed_point_comes_at_once, "not out(0)"),
        (hands_have_any_size, "not (holds(0, p0) and holds(0, p1))"),
        (less_is_less_or_equal, "not passes(2)"),
        (the_bound_on_length_is_too_low, "not solved(2)"),
        (any_history_is_taken_for_an_answer, "K(1, not solved(0))"),
    ],
    ids=lambda value: getattr(value, "__name__", ""),
)
def test_a_seeded_fault_is_caught(fault, claim, monkeypatch):
    agrees(claim, PLAIN, 3, 2)
    encoding.symbolic_game.cache_clear()
    fault(monkeypatch)
    try:
        with pytest.raises((AssertionError, Refused, Undecided)):
            agrees(claim, PLAIN, 3, 2)
    finally:
        encoding.symbolic_game.cache_clear()
