import pytest

from khfs_ref import BadInput, Rules, deal, load_record, parse_record
from khfs_verify import Discovery, Undecided, deduce, review
from khfs_verify.deduction import advice as advice_module
from support import FULL_HEADER, ROOT


def test_a_spectator_gets_no_advice():
    with pytest.raises(BadInput, match="spectator"):
        deduce(parse_record("players: 4")).advice()


def test_advice_on_the_most_kinds_that_a_deck_may_have():
    rules = Rules({kind: [f"{kind}0", f"{kind}1"] for kind in "abcdefgh"})
    advice = deduce(deal(4, rules, seed=1).record(), 0).advice()
    assert len(advice) == 256
    assert 0 < advice[0].bits <= 6


def test_advice_that_is_too_much_at_once_is_worked_out_in_parts(monkeypatch):
    notepad = deduce(load_record(ROOT / "examples" / "games" / "north.txt"))
    whole, count = notepad.advice(), advice_module.joint_counts

    def one_question_at_a_time(residual, hidden, named, budget):
        if len(named) > 2:
            raise Undecided("too much")
        return count(residual, hidden, named, budget)

    monkeypatch.setattr(advice_module, "joint_counts", one_question_at_a_time)
    bits = {each.cards: each.bits for each in notepad.advice()}
    assert bits == pytest.approx({each.cards: each.bits for each in whole})


def test_the_review_of_the_lesson():
    record = load_record(ROOT / "examples" / "games" / "lesson.txt")
    found = review(record)
    assert [(each.questions, each.by) for each in found.discoveries] == [
        (8, "deduction"),
        (8, "win"),
        (6, "guess"),
        (8, "win"),
    ]
    assert deduce(record, 0, after=7).solution is None
    blind, informed = found.guesses
    before = deduce(record, 2, after=6)
    assert (blind.knew, blind.deals) == (False, before.deals)
    assert blind.right_in == before.solutions["KH", "4H"]
    assert (informed.knew, informed.right_in) == (True, informed.deals)


def test_a_lapse_that_is_only_implied_still_counts_before_the_guess():
    found = review(parse_record(FULL_HEADER + "0 asks KH 5H; 0 accuses KH 5H"))
    assert found.discoveries[0] == Discovery(0, 0, 1, "deduction")
    assert found.guesses[0].knew
    assert review(parse_record(FULL_HEADER)).discoveries[0] == Discovery(0, None, None, None)
