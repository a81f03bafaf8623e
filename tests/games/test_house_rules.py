from dataclasses import replace
from random import Random

import pytest

from khfs_ref import Ask, BadInput, Pass, Rules, load_rules, parse_record
from khfs_ref.records.referee import transcribe
from khfs_verify.formulas.elaborate import read_formula, table_of
from khfs_verify.formulas.monitor import Monitor, places_in
from khfs_verify.formulas.syntax import FALSE, TRUE, And, At, Not, constant, substitute
from khfs_verify.games.house_rules import House, conditions, read_house
from khfs_verify.selfcheck.brute_force import Kripke, all_deals
from khfs_verify.selfcheck.samples import random_formula, random_play, small_games
from support import FULL_HEADER, ROOT, example_game

NO_BLUFFS = load_rules(ROOT / "examples" / "house" / "no-bluffs.json")


def under(house, record):
    return replace(record, rules=replace(record.rules, house=house))


def test_the_monitor_agrees_with_the_definitions_along_real_games():
    random = Random(1)
    values = []
    for start in small_games(random):
        texts = [random_formula(start, random, 3, knowledge=False) for _ in range(12)]
        trees = [read_formula(text, start.record()).formula for text in texts]
        monitor = Monitor.start(trees, start)
        alone = Kripke([start])
        for game in random_play(start, 10, random, boldness=0.15):
            monitor = monitor.after(game)
            alone = Kripke([game], (), alone, [0])
            assert monitor.truths == tuple(bool(alone.where(text)) for text in texts), texts
            values += monitor.truths
    assert 0.3 < sum(values) / len(values) < 0.7


def test_a_house_allows_only_what_keeps_its_rules():
    game = example_game()
    house = House.start(table_of(NO_BLUFFS, 4), game)
    assert house.broken is None
    assert sum(house.allows(game, action) for action in game.legal_actions()) == 9 * 8
    assert house.after(game.ask(0, "JC", "3H")).broken == "no bluffs"


def test_the_first_rule_as_written_is_the_one_broken():
    record = parse_record(FULL_HEADER + "0 asks JD 3H; 1 shows JD; 1 asks KH 5H")
    house = {"fine": "true", "no lapse": "not lapsed", "one only": "questions < 2"}
    found = conditions(transcribe(under(house, record)))
    assert found == [(2, "no lapse", FALSE, 3), (2, "one only", FALSE, 3)]
    assert conditions(transcribe(under({"x": "hidden(QS)"}, record)))[0].position is None


def test_a_question_without_a_bluff_tells_what_its_asker_lacks():
    record = under(NO_BLUFFS.house, parse_record("players: 4\n0 asks JC AH; 1 shows"))
    assert conditions(transcribe(record)) == [
        (0, "no bluffs", And((Not(At(0, 0)), Not(At(12, 0)))), 1)
    ]


@pytest.mark.parametrize("rule", ["not lapsed", "not to_act(1)", "passes(1) -> hidden(a0)"])
def test_a_question_whose_answer_is_not_written_is_judged_on_each_deal(rule):
    judged = set()
    for start in small_games(Random(2)):
        ask = next(action for action in start.legal_actions() if isinstance(action, Ask))
        written = replace(start.record_for(None), events=(ask,))
        asked = [c.formula for c in conditions(transcribe(under({"x": rule}, written))) if c.moment]
        for deal in all_deals(start)[::3]:
            places = places_in(deal)
            game = deal.apply(ask)
            values = [
                substitute(f, lambda at, p=places: constant((at.card, at.seat) in p)) for f in asked
            ]
            is_kept = bool(Kripke([game]).where(rule))
            assert all(value is TRUE for value in values) == is_kept
            judged.add(is_kept)
    assert judged == {True, False}


def test_a_rule_broken_before_another_breach_is_still_judged_on_the_real_deal():
    record = parse_record(FULL_HEADER + "0 asks JH 5H")
    record = replace(record, events=(*record.events, Pass(3)))
    assert transcribe(record).breach.event == 1
    assert conditions(transcribe(under({"x": "not lapsed"}, record))) == []
    assert conditions(transcribe(under({"x": "not passes(1)"}, record)))[0][:3] == (0, "x", FALSE)


@pytest.mark.parametrize(
    ("house", "cause"),
    [
        ({"a": "true", "b": "true or K(0, true)"}, "house rule 'b': column 9: .* knowledge, as K"),
        ({"a": "not solved(0)"}, "knowledge, as solved"),
        ({"a": "once(C(true))"}, "knowledge, as C"),
        ({"a": "forall c in cards: " * 4 + "true"}, "house rule 'a': .*20,000 parts"),
        ({"a": "out(4)"}, "no seat"),
        (dict.fromkeys(map(str, range(21)), "true"), "at most 20 house rules"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_house_rule_is_refused_with_the_reason(house, cause):
    with pytest.raises(BadInput, match=cause):
        read_house(table_of(Rules(house=house), 4))
