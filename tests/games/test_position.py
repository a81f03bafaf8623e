import pickle
from dataclasses import replace
from itertools import product
from random import Random

import pytest

from khfs_ref import Accuse, Ask, Refused, Rules, Show, load_rules
from khfs_verify.games.house_rules import House
from khfs_verify.games.position import HouseRuleBroken, Position, replayed
from khfs_verify.selfcheck.samples import random_formula, random_play, small_games
from support import ROOT, example_game

NO_BLUFFS = load_rules(ROOT / "examples" / "house" / "no-bluffs.json")
DEAL = example_game().record()
BLUFF = Ask(0, ("JC", "3H"))
HONEST = [Ask(0, ("JD", "3H")), Show(1, "JD")]


def test_a_deal_is_played_under_the_rules_given():
    assert Position.on_deal(DEAL).attempt(BLUFF).questions == 1
    assert Position.on_deal(DEAL, NO_BLUFFS).attempt(BLUFF) is None
    assert len(list(Position.on_deal(DEAL, NO_BLUFFS).legal(0, Ask))) == 9 * 8


def test_the_legal_actions_are_those_that_are_not_refused():
    random = Random(1)
    narrowed = set()
    for start in small_games(random):
        texts = [random_formula(start, random, 2, knowledge=False) for _ in range(20)]
        texts += [
            "not guessed(a0)",
            "not once(named(a0))",
            "count(c in cards: named(c) and holds(1, c)) < 2",
        ]
        games = [start, *random_play(start, 5, random, boldness=0.15)]
        for text in texts:
            rule = random.choice(["", "not asked(1) or ", "asks(1) -> "]) + f"({text})"
            table = replace(start.record(), rules=replace(start.rules, house={"x": rule}))
            house = House.start(table, start)
            for game in games:
                house = house if game is start else house.after(game)
                position = Position(table, game, house)
                for seat, kind in product(range(game.players), (Ask, Show, Accuse)):
                    offered = list(Position(table, game, None).legal(seat, kind))
                    legal = [action for action in offered if position.attempt(action)]
                    assert list(position.legal(seat, kind)) == legal, rule
                    if 0 < len(legal) < len(offered):
                        narrowed.add(kind)
    assert narrowed >= {Ask, Accuse}


@pytest.mark.parametrize(
    "rule",
    [
        *("not lapsed", "not passes(2)", "not addressee(2)", "not to_act(2)", "not phase(show)"),
        *("not out(1)", "not winner(1)", "not phase(over)", "not since(named(JD), named(KH))"),
    ],
)
def test_a_rule_may_tell_actions_apart_by_their_outcome(rule):
    rules = Rules(answers="chosen", house={"x": f"asked(2) or accuses(1) -> {rule}"})
    position = Position.on_deal(DEAL, rules).after_all([Ask(0, ("JD", "3H"), 1), Show(1, "JD")])
    offered = [action for action in position.game.legal_actions() if action.player == 1]
    legal = [action for action in offered if position.attempt(action)]
    assert [*position.legal(1, Ask), *position.legal(1, Accuse)] == legal
    assert 0 < len(legal) < len(offered)


def test_a_refusal_names_its_rule():
    start = Position.on_deal(DEAL, NO_BLUFFS)
    refusal = pickle.loads(pickle.dumps(start.refusal(BLUFF)))
    assert isinstance(refusal, HouseRuleBroken)
    assert (refusal.rule, refusal.name) == ("HOUSE-1", "no bluffs")
    assert start.refusal(Show(1, "JD")).rule == "SHOW-1"
    assert start.refusal(HONEST[0]) is None


def test_a_deal_that_breaks_a_house_rule_is_refused():
    with pytest.raises(HouseRuleBroken, match="'queen' is broken"):
        Position.on_deal(DEAL, Rules(house={"queen": "hidden(QS)"}))


def test_a_record_replays_to_the_position_that_wrote_it():
    named = replace(DEAL, rules=NO_BLUFFS, names=("A", "B", "C", "D"))
    end = Position.on_deal(named).after_all(HONEST)
    assert replayed(end.record()).record() == end.record()
    assert (end.record().rules, end.record().names) == (NO_BLUFFS, named.names)
    with pytest.raises(Refused, match="no bluffs"):
        replayed(replace(named, events=(BLUFF,)))
