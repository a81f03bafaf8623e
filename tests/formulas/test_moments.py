from khfs_ref import Ask, Fact, Pass, Show, parse_record
from khfs_ref.records.referee import transcribe
from khfs_verify.formulas.moments import moments_of
from khfs_verify.formulas.syntax import TRUE, Public
from support import SEAT_0_HEADER


def moments(events):
    return list(moments_of(transcribe(parse_record(SEAT_0_HEADER + events))))


def test_passes_and_facts_belong_to_the_action_before_them():
    found = moments("1 holds JD; 0 asks JH 6H; 2 shows JH; 3 holds JS; 1 asks JS AH; 3 shows")
    kinds = [[type(entry.event) for entry in each.entries] for each in found]
    assert kinds == [[Fact], [Ask, Pass], [Show, Fact], [Ask, Pass], [Show]]
    assert [each.position for each in found] == [None, 1, 2, 4, 5]
    assert [each.moment.picked for each in found] == [(), (), (2,), (), None]
    assert all([case.condition for case in each.cases] == [TRUE] for each in found)


def test_an_open_question_has_a_case_for_each_seat_that_may_owe_a_card_and_one_for_none():
    *owing, lapse = moments("0 asks JH 6H; 1 passes")[-1].cases
    assert len(owing) == 2
    for seat, case in zip((2, 3), owing, strict=True):
        assert case.moment.satisfies(Public("phase", "show"))
        assert case.moment.satisfies(Public("to_act", seat))
    assert lapse.moment.satisfies(Public("lapsed", 0))


def test_the_addressee_is_that_of_the_latest_question_and_only_if_one_is_chosen():
    def addressees(text):
        each = (recorded.moment for recorded in moments(text))
        return [[s for s in range(4) if now.satisfies(Public("addressee", s))] for now in each]

    chosen = "rules: answers=chosen\n0 asks seat 2 JH 6H; 2 shows JH; 1 asks seat 3 JS AH"
    assert addressees(chosen) == [[], [2], [2], [3]]
    assert addressees("0 asks JH 6H; 2 shows JH") == [[], [], []]
