import pytest

from khfs_ref import BadInput, parse_record, replay
from khfs_verify import IllegalRecord, Undecided, query
from support import FULL_HEADER, SEAT_0_HEADER

SHOWN = "0 asks JD 3H; 1 shows JD"
GUESSED = "0 asks JC AH; 2 accuses KH 6H"
TWICE = "rules: turns=free\n0 asks JD 3H; 1 shows JD; 0 asks JD 3H; 1 shows JD"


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
    record, known = parse_record(FULL_HEADER + SHOWN), "not hidden(JD) or not hidden(AH)"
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


def test_a_query_needs_a_legal_full_record():
    with pytest.raises(BadInput, match="full record"):
        query(parse_record(SEAT_0_HEADER), "true")
    with pytest.raises(IllegalRecord, match="TURN-2"):
        query(parse_record(FULL_HEADER + "1 asks KH 5H"), "true")
