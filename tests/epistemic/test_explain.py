import pytest

from khfs_ref import BadInput, load_record, parse_record
from khfs_verify import query
from khfs_verify.epistemic.timeline import timeline
from support import FULL_HEADER, ROOT

LESSON = load_record(ROOT / "examples" / "games" / "lesson.txt")
SHOWN = parse_record(FULL_HEADER + "0 asks JD 3H; 1 shows JD")


def why(formula, record=LESSON, after=None):
    return query(record, formula, after=after, why=True).why


@pytest.mark.parametrize("after", [8, None], ids=["then", "once the centre is open"])
def test_what_is_known_is_traced_to_the_few_events_that_first_told_it(after):
    finding = why("solved(North)", after=after).finding
    assert "in all 90,090 deals that North cannot rule out" in finding.sentence
    assert "since event 21 (line 18) and the passes after it" in finding.sentence
    assert [detail.partition(": ")[2][:16] for detail in finding.details] == [
        "North asks KH AH",
        "North asks JC 5H",
    ]


def test_a_card_is_quoted_only_for_those_who_saw_it():
    assert why("K(0, holds(1, JD))", SHOWN).finding.details[0].endswith("1 shows JD")
    (public,) = why("C(holds(1, JD) or holds(1, 3H))", SHOWN).finding.details
    assert public.endswith("0 asks JD 3H; seat 1 owes a card")
    (unseen,) = why("K(2, shows(1) and (holds(1, JD) or holds(1, 3H)))", SHOWN).finding.details
    assert unseen.endswith("1 shows")


def test_nested_ignorance_gives_each_world_with_its_differences():
    found = why("K(2, K(0, holds(1, JD)))", SHOWN)
    first, second = found.worlds
    assert [(w.like, w.seats) for w in found.worlds] == [(0, (2,)), (1, (0,))]
    assert first.differences == ("seat 1 shows 3H, not JD, at event 1 (line 7)",)
    assert any(each.startswith("JD is ") for each in second.differences)
    assert found.finding.parts[0].parts[0].sentence.startswith("In world 2, holds(1, JD) is false")


def test_common_knowledge_fails_along_a_shortest_chain():
    known = "not hidden(JD) or not hidden(AH) or not holds(3, JH) or not holds(2, JS)"
    assert query(SHOWN, f"E({known})").value
    found = why(f"C({known})", SHOWN)
    assert [world.like for world in found.worlds] == [0, 1]
    assert len(found.finding.details) == 2
    assert not query(found.worlds[-1].record, known).value


def test_quantified_seats_and_cards_are_named():
    finding = why("forall s in seats: exists c in picture: K(s, hidden(c))", after=8).finding
    assert finding.sentence.endswith("it fails for s = East and West.")
    assert finding.parts[0].formula == "exists c in picture: K(East, hidden(c))"
    assert finding.parts[0].parts[0].formula == "K(East, hidden(JC))"
    counted = why("count(s in seats: solved(s)) = 2", after=8).finding
    assert "the count is 2, for s = North and South" in counted.sentence


def test_an_inner_variable_hides_an_outer_one_in_the_text_too():
    finding = why("exists x in seats: out(x) and exists x in number: hidden(x)").finding
    assert finding.parts[0].formula == "out(South) and exists x in number: hidden(x)"


def test_a_past_time_operator_names_its_moment():
    sentence = why("once(lapsed)").finding.parts[0].sentence
    assert sentence.startswith('After event 10 (line 14), lapsed is true: "North asks KH AH')


def test_a_timeline_has_every_moment_and_agrees_with_single_queries():
    formulas = ["solved(North)", "C(solved(South))", "once(lapsed)"]
    rows = timeline(LESSON, formulas).moments
    assert (len(rows), rows[0].action, rows[-1].values) == (17, None, (True, True, True))
    settled = next(row for row in rows if row.questions == 7 and row.action.player == 0)
    assert settled.values == tuple(query(LESSON, each, after=7).value for each in formulas)


def test_a_seats_timeline_tells_nothing_that_the_seat_could_not():
    rows = timeline(SHOWN, ["K(0, holds(1, JD))", "holds(2, JH)"], 2).moments
    assert [row.values for row in rows] == [(False, True), (None, True), (None, True)]
    assert rows[-1].action.card is None


def test_a_formula_past_its_budget_costs_only_its_own_column():
    found = timeline(SHOWN, ["C(not solved(0))", "asks(0)"], megabytes=101)
    assert [(row.values, row.undecided) for row in found.moments[:2]] == [
        ((None, False), (0,)),
        ((None, True), (0,)),
    ]
    assert "memory" in found.gave_up[0]


def test_a_mistake_in_a_timeline_names_its_formula():
    with pytest.raises(BadInput, match="formula 2, column 1"):
        timeline(LESSON, ["true", "slved(0)"])
