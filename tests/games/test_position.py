import pickle
from dataclasses import replace

import pytest

from khfs_ref import Ask, Refused, Rules, Show, load_rules
from khfs_verify.games.position import HouseRuleBroken, Position, replayed
from support import ROOT, example_game

NO_BLUFFS = load_rules(ROOT / "examples" / "house" / "no-bluffs.json")
DEAL = example_game().record()
BLUFF = Ask(0, ("JC", "3H"))
HONEST = [Ask(0, ("JD", "3H")), Show(1, "JD")]


def test_a_deal_is_played_under_the_rules_given():
    assert Position.on_deal(DEAL).attempt(BLUFF).questions == 1
    assert Position.on_deal(DEAL, NO_BLUFFS).attempt(BLUFF) is None
    assert len(list(Position.on_deal(DEAL, NO_BLUFFS).legal(0, Ask))) == 9 * 8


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
