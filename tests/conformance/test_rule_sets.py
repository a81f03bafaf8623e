"""Programs that play one rule set, or speak only a part of the protocol."""

import json
from random import Random

import pytest

from khfs_ref import PRESETS, Rules, rule_book
from khfs_ref.core.rules import OPTIONS
from khfs_verify import conform
from khfs_verify.cli.main import main
from khfs_verify.conformance.checks.catalogue import checks_for, possible_ids
from khfs_verify.conformance.generation.case_adaptation import (
    OPTION_EFFECTS,
    cases_for,
    defining_rule,
)
from khfs_verify.conformance.protocol.capabilities import Capabilities
from khfs_verify.conformance.runner import detect
from tests.fakes import command, in_process
from tests.fakes.overriding import in_view
from tests.fakes.plain import Plain
from tests.fakes.shapes import BOXED, CLUEDO, shape

QUICK = ["deal.fair.*", "leak.[0-4]?", "leak.long.*", "random.0[1-9]?", "long.?"]
LACKS = ["views", "events", "spectator", "show_action", "deal_checks"]
IN_EVENTS = {"wrong_guess", "shown_to", "out_hand"}


def saying(**keys):
    return {Plain.hello: lambda g, hello: hello | keys}


def playing(rules):
    """Whatever it is asked to play."""
    return {Plain.read_rules: lambda g, asked: asked | rules}


def random_shape(seed):
    random = Random(seed)
    rules = {option: random.choice(values) for option, values in OPTIONS.items()}
    rules["deck"] = random.choice(["khfs", "cluedo", "orchid", "master"])
    return rules, [lack for lack in LACKS if random.random() < 0.4]


@pytest.mark.parametrize("seed", range(6))
def test_a_correct_program_passes_in_any_shape_and_every_rule_is_accounted_for(seed):
    rules, lacks = random_shape(seed)
    report = conform(in_process(shape(rules, *lacks)), skip=QUICK)
    assert (report.ok, report.rules) == (True, rules)
    tried = {rule for rule, outcomes in report.by_rule.items() if "pass" in outcomes}
    assert set(rule_book()) - tried - set(report.untested) <= {"HOUSE-1"}


@pytest.mark.parametrize(
    ("lack", "hidden"),
    [
        ("spectator", ""),
        ("events", "VIEW-2 VIEW-3 VIEW-4 VIEW-5 VIEW-6 VIEW-8 VIEW-9"),
        ("show_action", "ASK-3 SHOW-1 SHOW-4 ACCUSE-3"),
        ("deal_checks", "OPTION-1 TABLE-1 DEAL-1 DEAL-2 DEAL-3 DEAL-4 DEAL-7 DEAL-8 DEAL-9"),
    ],
)
def test_what_a_lack_hides_is_listed_and_no_more(lack, hidden):
    report = conform(in_process(f"lacks {lack}"), cases=["*-*.4", "deal.fair.cluedo"])
    assert (report.ok, " ".join(report.untested)) == (True, hidden)


def test_every_fixed_case_can_be_sent_to_a_program_that_lacks_everything():
    assert conform(in_process(shape(None, *LACKS)), cases=["*-[0-9]*"]).ok


@pytest.mark.parametrize("preset", ["cluedo", "cluedo-box", "master-detective"])
def test_each_rule_in_force_has_about_as_many_cases_as_in_the_standard_game(preset):
    def counts(rules):
        hello = Capabilities.of_everything(rules).hello | {"players": [4, 5]}
        cases = cases_for(Capabilities.from_hello(hello))
        assert {case.id for case in cases} <= set(possible_ids())
        return [case.covers[0] for case in cases]

    standard, adapted = counts(Rules()), counts(PRESETS[preset])
    changed = {"OPTION-1", "DECK-1", "DEAL-3", "TURN-1", "TURN-2", "TURN-3", "VIEW-4"}
    for rule in set(standard) - changed - {"ACCUSE-2", "ACCUSE-5"}:
        assert adapted.count(rule) >= standard.count(rule) / 2, rule
    assert {"DEAL-4", "TURN-1", "TURN-4", "VIEW-4", "ACCUSE-5"} <= {
        rule
        for check in checks_for(Capabilities.of_everything(PRESETS[preset]))
        for rule in check.covers
    }


def test_each_value_of_an_option_has_its_rule_in_the_book():
    values = [(option, value) for option, values in OPTIONS.items() for value in values[1:]]
    assert "OPTION-1" not in {defining_rule(*setting) for setting in values}
    assert defining_rule("accusers", "turn") == "ACCUSE-8"


def test_the_effects_of_options_are_those_that_the_rule_book_words():
    statements = {rule.id: rule.statement for rule in rule_book().values()}
    worded = {}
    for option, values in OPTIONS.items():
        for value in values:
            setting = f"`{option}={str(value).lower()}`"
            naming = [rule for rule, text in statements.items() if setting in text]
            naming.sort(key=lambda rule: not statements[rule].startswith(f"With {setting}"))
            lifted = [rule for rule in naming if statements[rule].startswith(f"Unless {setting}")]
            if naming:
                worded[option, value] = (tuple(naming), tuple(lifted))
    assert worded == OPTION_EFFECTS


@pytest.mark.parametrize(("lacks", "rules"), [([], ["NOTE-2"]), (["completeness"], [])])
def test_a_notepad_that_does_not_play_is_sent_only_records(lacks, rules):
    def rules_out_nothing(request):
        if request["op"] == "hello":
            return {"protocol": 1, "name": "", "plays": False, "deduces": True, "lacks": lacks}
        anywhere = [*range(len(request["record"]["hands"])), None]
        return {"places": dict.fromkeys(Rules().deck.cards, anywhere)}

    report = conform(lambda: rules_out_nothing, cases=["*.0", "ask-1.*"])
    assert {failure.rules[0] for failure in report.failures} == set(rules)
    assert all(failure.record["hands"] for failure in report.failures)
    assert report.untested["ASK-1"] == "it does not play"
    assert ("NOTE-2" in report.untested) == report.ok == bool(lacks)


def test_with_no_views_each_missed_refusal_is_named():
    faults = {
        "SHOW-2": "any card in the hand may be shown",
        "ASK-3": "a question may be asked while a card is owed",
        "ACCUSE-3": "a guess may come while a card is owed",
        "PLAY-2": "play goes on after the end",
    }
    report = conform(in_process(shape(BOXED, "views"), *faults.values()), skip=QUICK)
    assert {failure.rules[0] for failure in report.failures} == set(faults)
    assert report.plays_as is None


@pytest.mark.parametrize(
    ("change", "outcome", "rule"),
    [
        (lambda shown: [], "fail", "ANSWER-2"),
        (lambda shown: shown * 2, "fail", "ANSWER-2"),
        (lambda shown: [show | {"card": "joker"} for show in shown], "fail", "SHOW-2"),
        (lambda shown: [show["card"] for show in shown], "protocol error", None),
    ],
)
def test_the_cards_that_a_program_shows_itself_are_judged(change, outcome, rule):
    def changed(g, reply, _):
        return reply | {"shown": change(reply["shown"])} if "shown" in reply else reply

    wrong = in_process(shape(CLUEDO, "show_action"), {Plain.reply: changed})
    (failure,) = conform(wrong, rules=["ANSWER-2"]).failures
    assert failure.outcome == outcome
    assert rule in (None, failure.rules[0])


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"rules": "cluedo"}, 'for cluedo, write {"deck": "cluedo"'),
        ({"rules": {"turns": "fre"}}, "did you mean 'free'"),
        ({"rules": {"house": {"a": "true"}}}, "house rules"),
        ({"rules": {"deck": "cluedo"}, "players": [4]}, 'no number of "players" has a deal'),
        ({"lacks": ["event"]}, "did you mean 'events'"),
        ({"lacks": "views"}, '"lacks" must be a list'),
        ({"plays": False, "deals": False}, "neither plays, deals nor deduces"),
        ({"ends_turns": True}, '"ends_turns" needs "rules"'),
        ({"ends_turns": True, "rules": {"accusers": "turn", "out_players_ask": True}}, "TURN-6"),
        ({"protocol": True}, "must be a whole number"),
    ],
)
def test_a_hello_that_makes_no_sense_is_explained(keys, message):
    (failure,) = conform(in_process(saying(**keys)), rules=["ASK-1"]).failures
    assert (failure.case, failure.outcome) == ("hello", "protocol error")
    assert message in failure.summary


@pytest.mark.parametrize("seed", range(8))
def test_detection_finds_what_is_played_whatever_is_declared(seed):
    rules, lacks = random_shape(seed)
    declared = {key: rules[key] for key in ("deck", "leftovers")} | {"turns": "free"}
    found = detect(in_process(shape(declared, *lacks), playing(rules)))
    hidden = IN_EVENTS if {"views", "events"} & set(lacks) else set()
    assert set(found.undetermined) == hidden
    assert found.rules == {k: v for k, v in Rules(**rules).to_json().items() if k not in hidden}


def test_detection_sees_past_a_missed_refusal_but_not_past_another_game(capsys):
    careless = in_process(shape(BOXED), "a guess may come while a card is owed")
    assert detect(careless).rules == BOXED
    assert main(["conform", "--detect", "--json", "--", *command("the question goes right")]) == 1
    found = json.loads(capsys.readouterr().out)
    assert (found["rules"], found["closest"], found["hello"]["rules"]) == (None, {}, {})
    assert found["failure"]["rules"][0] == "ANSWER-1"


@pytest.mark.parametrize(
    ("fault", "rule"),
    [
        ("players who are out are skipped", "ANSWER-3"),
        (in_view("hand_sizes", lambda g: []), "VIEW-1"),
        ({Plain.lose: lambda g, _: len(g.out) < g.seats or 1 / 0}, "END-1"),
    ],
)
def test_detection_gives_the_closest_hello_and_a_game_that_fails_it(fault, rule):
    found = detect(
        in_process(shape({"deck": "cluedo", "leftovers": "dealt"}), playing(BOXED), fault)
    )
    assert (found.rules, found.hello["rules"], found.failure.rules[0]) == (None, BOXED, rule)
    assert found.failure.deal["rules"] == BOXED


def test_detection_does_without_views_that_it_cannot_read():
    unreadable = {Plain.view: lambda *_: {}}
    found = detect(in_process(shape(CLUEDO), playing(BOXED), unreadable))
    assert (found.hello["rules"], found.failure.outcome) == (BOXED, "protocol error")


def test_a_run_that_another_rule_set_explains_gives_a_hello_that_passes():
    report = conform(in_process(shape(CLUEDO), playing(BOXED)), fail_fast=True)
    assert report.plays_as["rules"] == BOXED
    mended = in_process(playing(BOXED), {Plain.hello: lambda *_: report.plays_as})
    assert conform(mended, cases=["*-*.4"]).ok


def test_the_hello_to_paste_comes_first(capsys):
    main(["conform", "--fail-fast", "--", *command("the last player always wins")])
    said, _, hello, *_ = capsys.readouterr().out.split("\n")
    assert said.endswith("last_player=wins.")
    assert json.loads(hello)["rules"] == {"last_player": "wins"}
