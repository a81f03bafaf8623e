"""Every decision procedure against all the short games of a small deck, listed by the engine."""

from functools import cache
from itertools import product
from random import Random

import pytest

from khfs_ref import Refused, Rules, load_rules, new_game
from khfs_ref.records.excerpts import actions_of
from khfs_verify import Undecided, check, prove_claim
from khfs_verify.claims import cegar, encoding, self_composition
from khfs_verify.claims import check as checking
from khfs_verify.claims.verdicts import find_game
from khfs_verify.mc import bdd_reachability, bitblast, certificate
from khfs_verify.selfcheck.brute_force import Kripke
from khfs_verify.selfcheck.samples import covering_options, random_formula
from support import ROOT

FOUR = {"picture": ["p0", "p1"], "number": ["n0", "n1"]}
FIVE = {"picture": ["p0", "p1", "p2"], "number": ["n0", "n1"]}
PLAIN = Rules(FIVE, accusers="asker")


@cache
def every_game(rules, seats, depth):
    """One Kripke model for each length, of the games that keep the house rules."""
    games = []
    for places in product(range(seats + 2), repeat=len(rules.deck.cards)):
        placed = list(zip(rules.deck.cards, places, strict=True))
        centre, up, *hands = ([c for c, at in placed if at == p] for p in range(seats + 2))
        try:
            games.append(new_game(centre, hands, rules.without_house(), up))
        except Refused:
            continue
    levels = [Kripke(games, rules.house).keeping_the_house_rules()]
    for _ in range(depth):
        moves = [
            (n, g.apply(a)) for n, g in enumerate(levels[-1].worlds) for a in g.legal_actions()
        ]
        games, parents = [game for _, game in moves], [number for number, _ in moves]
        levels.append(Kripke(games, rules.house, levels[-1], parents).keeping_the_house_rules())
    return levels


def agrees(claim, rules, seats, depth):
    """Returns the result, which must be that of listing the games."""
    levels = every_game(rules, seats, depth)
    failing = [n for n, level in enumerate(levels) if len(level.where(claim)) < len(level.worlds)]
    result = prove_claim(claim, rules, seats, depth=depth, seconds=600)
    assert (result.depth if result.status == "refuted" else None) == next(iter(failing), None), (
        claim
    )
    assert result.status != "unknown" or result.depth == depth
    if game := result.counterexample:
        assert result.shortest
        assert check(game).ok
        assert len(actions_of(game.events)) == result.depth
    return result


def random_claims(rules, seats, depth, random, number):
    """Most random formulas fail at the deal, so those that hold there are preferred."""
    start = every_game(rules, seats, depth)[0]
    for knowledge in (True, False, True)[:number]:
        for _ in range(30):
            claim = random_formula(start.worlds[0], random, random.randint(1, 3), knowledge)
            if len(start.where(claim)) == len(start.worlds):
                break
        yield claim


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
    "path", sorted((ROOT / "examples" / "house").iterdir()), ids=lambda p: p.stem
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


@pytest.mark.parametrize("method", ["SAT alone", "narrowing at once"])
def test_what_only_large_claims_need(method, monkeypatch):
    if method == "SAT alone":
        monkeypatch.setattr(checking._Checker, "_reachability", lambda *_, **__: iter(()))
    else:
        monkeypatch.setattr(bdd_reachability, "_NODES_WORTH_NARROWING", 0)
    random, start = Random(3), every_game(PLAIN, 3, 2)[0].worlds[0]
    for _ in range(8):
        agrees(f"asked(1) -> {random_formula(start, random, 2, False)}", PLAIN, 3, 2)
    agrees("count(c in cards: once(shows(1, c))) < 2", PLAIN, 3, 2)


def forgets_the_named_cards(patch):
    original = cegar.BoundedSearch.__init__

    def with_none_named(self, game, circuit, _, *more):
        original(self, game, circuit, (), *more)

    patch.setattr(cegar.BoundedSearch, "__init__", with_none_named)


def every_permutation_looks_the_same(patch):
    original = self_composition.SelfComposition.linked

    def linked(self, seats, one, other):
        if other is self.game.universal:
            return self_composition.ALWAYS
        return original(self, seats, one, other)

    patch.setattr(self_composition.SelfComposition, "linked", linked)


def a_chain_keeps_what_any_seat_sees(patch):
    composition = self_composition.SelfComposition
    patch.setattr(composition, "_chained", composition.linked)


def the_start_is_not_checked(patch):
    patch.setattr(certificate, "_obligations", lambda s, i, induction: induction.obligations[1:])


def the_fixed_point_comes_at_once(patch):
    search = bdd_reachability.BackwardSearch
    patch.setattr(search, "_preimage", lambda self, *_: self.system.manager.false)


def hands_have_any_size(patch):
    original = bdd_reachability.BddSystem._where_met

    def where_met(self, constraint):
        return original(self, constraint) if "centre" in constraint.name else self.manager.true

    patch.setattr(bdd_reachability.BddSystem, "_where_met", where_met)
    patch.setattr(bdd_reachability.BackwardSearch, "_meet_greedily", lambda _, starts: starts)


def less_is_less_or_equal(patch):
    patch.setitem(bitblast._COMPARISONS, bitblast.z3.Z3_OP_LT, int.__le__)


def the_bound_on_length_is_too_low(patch):
    patch.setattr(bdd_reachability.BackwardSearch, "longest_run", lambda *_: iter([0]))
    patch.setattr(checking._Checker, "_bmc", lambda *_: iter(()))


def any_history_is_taken_for_an_answer(patch):
    patch.setattr(checking, "failing_world", lambda game, *_, **__: game)


@pytest.mark.parametrize(
    ("fault", "claim"),
    [
        (forgets_the_named_cards, "not (named(p2) and solved(0))"),
        (every_permutation_looks_the_same, "not solved(1)"),
        (a_chain_keeps_what_any_seat_sees, "shows(1, p0) -> C({0, 2}, holds(1, p0))"),
        (the_start_is_not_checked, "not asked(1) -> solved(0)"),
        (the_fixed_point_comes_at_once, "not out(0)"),
        (hands_have_any_size, "not (holds(0, p0) and holds(0, p1))"),
        (less_is_less_or_equal, "not passes(2)"),
        (the_bound_on_length_is_too_low, "not solved(2)"),
        (
            any_history_is_taken_for_an_answer,
            "K(1, not solved(0))",
        ),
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
