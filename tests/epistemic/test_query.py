import math

import pytest

from khfs_ref import parse_record, replay
from khfs_verify import IllegalRecord, Undecided, query
from khfs_verify.epistemic.query import truths
from khfs_verify.formulas.elaborate import read_formula
from support import FULL_HEADER

SHOWN = "0 asks JD 3H; 1 shows JD"
GUESSED = "0 asks JC AH; 2 accuses KH 6H"
TWICE = "rules: turns=free\n0 asks JD 3H; 1 shows JD; 0 asks JD 3H; 1 shows JD"
NO_BLUFFS = (
    "house no bluffs: forall s in seats: forall c in cards: "
    "asks(s) and named(c) -> not holds(s, c)\n"
)


@pytest.mark.parametrize(
    ("events", "formula", "value"),
    [
        ("", "phase(ask) and to_act(0) and not asked(1) and C(not solved(0))", True),
        (SHOWN, "K(0, holds(1, JD)) and K(1, K(0, K(1, K(0, holds(1, JD)))))", True),
        (SHOWN, "K(2, holds(1, JD))", False),
        (SHOWN, "K(1, K(0, holds(1, 3H)))", False),
        (SHOWN, "C(K(0, holds(1, JD)) or K(0, holds(1, 3H)))", True),
        (SHOWN, "C(not (K(0, holds(1, JD)) and K(0, holds(1, 3H))))", True),
        (TWICE, "K(2, not (K(0, holds(1, JD)) and K(0, holds(1, 3H))))", False),
        (TWICE, "K(1, not K(0, holds(1, 3H)))", True),
        ("0 asks JD 3H", "C(holds(1, JD) or holds(1, 3H)) and phase(show) and to_act(1)", True),
        ("0 asks KH 5H", "solved(0) and not K(1, solved(0)) and not solved(1)", True),
        (GUESSED, "out(2) and C(solved(2))", True),
        (GUESSED, "K(1, not (hidden(KH) and hidden(6H)))", False),
        ("rules: wrong_guess=announced\n" + GUESSED, "C(not (hidden(KH) and hidden(6H)))", True),
        ("rules: wrong_guess=announced\n" + GUESSED, "K(1, not hidden(6H))", False),
        ("0 asks JC AH; 2 accuses KH 5H", "winner(2) and C(hidden(KH) and hidden(5H))", True),
        (SHOWN, "K(0, shows(1, JD)) and not Kw(2, shows(1, JD)) and K(spectator, shows(1))", True),
        (SHOWN, "previously(K(0, holds(1, JD)))", False),
        (SHOWN, "C({0, 1}, holds(1, JD)) and not E(holds(1, JD)) and D(solved(0) or true)", True),
        (SHOWN, "D({0, 1, 2}, hidden(KH))", False),
        (SHOWN, "D(hidden(KH)) and count(s in seats: K(s, holds(1, JD))) = 2", True),
        (TWICE, "K(0, so_far(not shows(1, 3H))) and not K(2, so_far(not shows(1, 3H)))", True),
        (TWICE, "K(2, shows(1, JD) -> previously(previously(K(0, holds(1, JD)))))", False),
        (TWICE, "C(previously(K(0, holds(1, JD))) -> once(shows(1, JD)))", True),
        (GUESSED, "K(2, guessed(6H)) and not K(1, guessed(6H))", True),
        (GUESSED, "C(exists c in cards: guessed(c) and not hidden(c))", True),
        (
            "rules: shown_to=everyone\n" + SHOWN,
            "C(holds(1, JD)) and K(spectator, shows(1, JD))",
            True,
        ),
        ("rules: shown_to=everyone\n" + SHOWN, "previously(K(2, holds(1, JD)))", False),
        ("rules: out_hand=revealed\n" + GUESSED, "C(holds(2, JH) and not holds(2, JS))", True),
        ("rules: answers=chosen\n0 asks 2 JD 3H", "lapsed and C(not holds(2, JD))", True),
        ("rules: answers=chosen\n0 asks 2 JD 3H", "K(0, not holds(3, JD))", False),
        ("rules: answers=all\n0 asks JD 9H; 1 shows JD", "passes(2) and K(0, holds(3, 9H))", True),
        (
            NO_BLUFFS + SHOWN,
            "C(not holds(0, JD)) and previously(previously(not K(2, not holds(0, JD))))",
            True,
        ),
        (SHOWN, "K(2, not holds(0, JD))", False),
    ],
)
def test_what_is_known_on_the_full_deck(events, formula, value):
    assert query(parse_record(FULL_HEADER + events), formula).value is value


@pytest.mark.parametrize("inner", ["holds(1, JD)", "K(0, holds(1, JD))", "K(2, hidden(KH))"])
def test_a_false_k_comes_with_a_game_that_looks_the_same_and_differs(inner):
    record = parse_record(FULL_HEADER + SHOWN + "; 2 accuses KS 5H; 1 asks JS 9H; 3 shows 9H")
    answer = query(record, f"asked(1) -> K(3, {inner})")
    assert (answer.value, answer.seats, query(record, inner).value) == (False, (3,), True)
    assert replay(answer.world).view(3) == replay(record).view(3)
    assert not query(answer.world, inner).value


def test_common_knowledge_fails_along_a_chain_of_seats():
    record = parse_record(FULL_HEADER + SHOWN)
    known = "not hidden(JD) or not hidden(AH)"
    assert query(record, f"K(0, {known}) and K(1, {known})").value
    answer = query(record, f"C({known})")
    assert not query(answer.world, known).value
    chain = "".join(f"K({seat}, " for seat in answer.seats) + known + ")" * len(answer.seats)
    assert not query(record, chain).value


def test_a_seat_that_has_not_solved_it_holds_another_solution_possible():
    answer = query(parse_record(FULL_HEADER + SHOWN), "solved(0)")
    assert answer.world.solution != ("KH", "5H")


def test_after_stops_before_the_accusation():
    assert not query(parse_record(FULL_HEADER + GUESSED), "solved(2)", after=1).value


@pytest.mark.parametrize("budget", [{"seconds": 1e-6}, {"megabytes": 101}], ids=["time", "memory"])
def test_past_its_budget_a_query_does_not_guess(budget):
    hard = (
        "forall c in cards: forall s in seats: not C(not K(s, not K(1, hidden(c))) and solved(s))"
    )
    with pytest.raises(Undecided, match="time" if "seconds" in budget else "memory"):
        query(parse_record(FULL_HEADER + SHOWN), hard, **budget)


@pytest.mark.parametrize("budget", [math.inf, 1e300, 10**400], ids=["inf", "float", "int"])
def test_a_huge_budget_is_no_budget(budget):
    record = parse_record(FULL_HEADER + SHOWN)
    assert query(record, "K(0, holds(1, JD))", seconds=budget, megabytes=budget).value


def test_knowledge_can_be_followed_through_a_long_game():
    game = "rules: turns=free\n" + "0 asks JD 3H; 1 shows JD\n" * 600
    record = parse_record(FULL_HEADER + game)
    assert not query(record, "since(not hidden(JD), hidden(KS) and asks(0))").value
    assert query(record, "K(0, since(holds(1, JD), not holds(0, QS) and not asked(1)))").value


def test_the_values_at_every_moment():
    record = parse_record(FULL_HEADER + SHOWN)
    always = read_formula("exists c in cards: K(0, holds(1, c))", record).formula
    assert truths(record, always) == [False, False, True]


def test_a_game_that_breaks_a_house_rule_is_no_world():
    record = parse_record(FULL_HEADER + NO_BLUFFS + SHOWN + "; 1 asks JD 2H")
    assert query(record, "true", after=1).value
    with pytest.raises(IllegalRecord, match="event 2 breaks HOUSE-1"):
        query(record, "true")


def test_a_query_needs_a_legal_record():
    with pytest.raises(IllegalRecord, match="TURN-2"):
        query(parse_record(FULL_HEADER + "1 asks KH 5H"), "true")
