"""The rules in force and their examples, the base game, the differences and what stands out."""

import re
import tomllib
from dataclasses import replace
from itertools import product

import pytest

from khfs_ref import PRESETS, Rules, load_rules, record_from_json, rule_book
from khfs_ref.core.deck import DECKS
from khfs_ref.core.rules import OPTIONS, UNDEALT
from khfs_ref.records.files import load_rules_file
from khfs_ref.records.notation.writer import event_to_text
from khfs_ref.records.record import RulesFile
from khfs_ref.rulebook import SPEC
from khfs_verify import Undecided, check
from khfs_verify.book import verdicts
from khfs_verify.book.cache import Cache
from khfs_verify.book.examples import _slips, examples
from khfs_verify.book.in_force import rules_in_force
from khfs_verify.book.playability import Playability
from khfs_verify.book.trial import Trial
from khfs_verify.book.variant import Variant, default_base
from khfs_verify.book.verdicts import Limits, differences
from khfs_verify.games.position import replayed
from khfs_verify.runtime.workers import Workers
from khfs_verify.selfcheck.samples import covering_options
from support import ROOT

DECK = {"picture": ["p0", "p1", "p2"], "number": ["n0", "n1"]}
NO_BLUFFS = dict(load_rules(ROOT / "examples" / "house" / "no-bluffs.json").house)


def test_the_rules_in_force_name_no_option_and_no_rule_that_is_not():
    ever = set()
    for values, house in product(product(*OPTIONS.values()), ({}, NO_BLUFFS)):
        deck = "cluedo" if house else "khfs"
        size = 3 if house and values[0] in UNDEALT else None
        in_force = rules_in_force(Rules(deck, *values, house=house, hand_size=size), [4])
        text = " ".join(rule.statement for rule in in_force.values())
        assert not re.search(r"[Uu]nless|=|`|option", text.replace("The options", ""))
        assert set(re.findall(r"[A-Z]+-\d+", text)) <= in_force.keys()
        ever |= in_force.keys()
    assert rule_book().keys() - ever == {"OPTION-1", "TURN-6", "NOTE-1", "NOTE-2"}


def test_every_reading_is_of_a_rule_and_of_settings_that_exist():
    values = {**OPTIONS, "house": (True,), "hand_size": (True,), "deck": (*DECKS, "custom")}
    for rule, readings in tomllib.loads((SPEC / "in-force.toml").read_text("utf-8")).items():
        assert rule in rule_book()
        for option, written in (each.split("=") for key in readings for each in key.split()):
            assert set(written.split("|")) <= {str(value).lower() for value in values[option]}


@pytest.mark.parametrize("options", covering_options(), ids=lambda each: str(list(each.values())))
def test_each_example_is_legal_and_what_the_engine_refuses_by_is_in_force(options):
    rules = Rules(**options | {"deck": "khfs"}, house=NO_BLUFFS)
    found, in_force = examples(rules, 4), rules_in_force(rules, [4])
    assert len(found.of_rules.keys() & in_force.keys()) >= 20
    assert "ASK-2" not in found.of_rules  # whose example is a bluff
    assert found.of_house.keys() == NO_BLUFFS.keys()
    for rule, example in found.of_rules.items():
        game = record_from_json(example.game)
        assert game.rules == rules
        assert check(game).ok
        if refused := re.match("“(.*)” is refused", "".join(example.remarks)):
            end = replayed(game)
            action = next(a for a in _slips(end) if event_to_text(a, game) == refused[1])
            assert end.refusal(action).rule == rule
            assert rule in in_force


@pytest.mark.parametrize(
    ("source", "preset"),
    [
        ("cluedo,turns=in_order,accusers=anyone,leftovers=none", "cluedo"),
        ("deck=orchid,leftovers=dealt,turns=free,accusers=turn", "cluedo-box"),
        ("deck=master,answers=all", "standard"),
        ("deck=cluedo,leftovers=face_down,hand_size=7,turns=free,accusers=turn", "cluedo-duel"),
        ("deck=cluedo,leftovers=face_up,hand_size=3,turns=free,accusers=turn", "cluedo-box"),
        ("leftovers=face_down,hand_size=7", "standard"),
    ],
)
def test_the_base_is_the_preset_named_or_else_the_nearest_on_the_same_deck(source, preset):
    file = load_rules_file(source)
    base = default_base(file)
    assert base == RulesFile(replace(PRESETS[preset], deck=file.rules.deck), preset=preset)


def test_play_is_compared_even_where_the_deals_differ():
    rules = Rules(DECK, "face_up", shown_to="everyone")
    found = differences(rules, Rules(leftovers="dealt"), 2, Limits(600, 1000))
    assert found.has_other_deck
    assert {each.rule for each in found.partings} == {"DEAL-7", "DEAL-3", "VIEW-8"}
    assert differences(rules, rules, 2, Limits(600, 1000)).status == "same"


def test_a_set_hand_size_is_in_force_in_the_differences_and_in_the_trial(tmp_path):
    rules = Rules(DECK, "face_down", hand_size=1)
    in_force = rules_in_force(rules, [2])
    assert in_force["DEAL-9"].statement == "Every hand has 1 card."
    assert "fewer than the seats" not in in_force["DEAL-8"].statement
    assert "Nobody answers for" in examples(rules, 2).of_rules["DEAL-8"].remarks[0]
    found = differences(rules, Rules(DECK, "dealt"), 2, Limits(600, 1000))
    assert ([each.rule for each in found.partings], found.doubts) == (["DEAL-8", "DEAL-3"], [])
    played = trial(rules, Rules(DECK, "face_down", hand_size=2), 2, 4, tmp_path)
    assert (played.base_is_redealt, played.here) == (True, played.base)


def test_the_hand_size_is_part_of_a_question(tmp_path):
    asked = (Rules(leftovers="face_up", hand_size=size) for size in (4, 5))
    found = (Cache(tmp_path).call(verdicts.tables, each, None, Limits(1, 1000)) for each in asked)
    assert [each.seats for each in found] == [[4, 5, 3], [4, 3]]


def trial(rules, base, players, games, folder):
    variant = Variant("", rules, base, "", players)
    return Trial(variant, players, games, Workers(), Cache(folder)).go_on()()


def test_a_hand_that_is_never_shown_a_kind_stands_out(tmp_path):
    deck = {"picture": [f"p{n}" for n in range(5)], "number": [f"n{n}" for n in range(3)]}
    own = dict(load_rules(ROOT / "examples" / "house" / "name-your-own.json").house)
    found = trial(Rules(deck, house=own), Rules(deck), 3, 40, tmp_path)
    remarks = {each.row.label: each.remark for each in found.outliers}
    assert "none was ever answered with any picture card" in remarks["A hand with 2 picture cards"]
    assert found.difference.questions.value == pytest.approx(
        found.here.questions.value - found.base.questions.value
    )
    assert trial(Rules(deck), Rules(deck), 3, 40, tmp_path).outliers == []


def test_a_base_that_cannot_be_played_costs_the_variant_nothing(tmp_path):
    uneven = Rules(DECK, "dealt")
    assert trial(uneven, Rules(DECK), 2, 4, tmp_path).base_is_redealt
    found = trial(uneven, replace(uneven, house={"far": "holds(5, p0)"}), 2, 30, tmp_path)
    assert (found.here.games, found.base) == (30, None)
    assert "'far'" in found.why_not


def test_with_no_deal_found_nothing_is_called_playable(monkeypatch):
    def give_up(*_):
        raise Undecided("no time")

    monkeypatch.setattr(verdicts, "some_deal", give_up)
    found = Playability(verdicts.tables(Rules(house=NO_BLUFFS), 4, Limits(1, 1000)), [])
    assert (found.is_playable, found.to_json()["undecided"]) == (None, ["deal"])


def test_games_that_bots_cannot_finish_end_the_simulation(tmp_path, monkeypatch):
    monkeypatch.setattr("khfs_verify.bots.table.MAX_QUESTIONS_WITH_HOUSE_RULES", 5)
    endless = Rules(DECK, house={"no guess": "not exists s in seats: accuses(s)"})
    found = trial(endless, Rules(DECK), 3, 10_000, tmp_path)
    assert (found.is_cut_short, found.here.games, found.here.given_up.value) == (True, 20, 1)
