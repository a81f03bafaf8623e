"""Programs that lay cards face down or set a hand size, and those that have heard of neither."""

import hashlib
from dataclasses import replace
from random import Random

import pytest

from khfs_ref import PRESETS, Pass, Rules, Server, deal, parse_record, record_from_json
from khfs_verify import check, conform
from khfs_verify.conformance.checks.catalogue import checks_for, possible_ids
from khfs_verify.conformance.checks.noninterference import face_down_twins
from khfs_verify.conformance.notepads.reference import places
from khfs_verify.conformance.protocol.capabilities import Capabilities
from khfs_verify.conformance.runner import detect
from support import validate
from tests.fakes import fake, in_process
from tests.fakes.correct import NOTHING_FACE_DOWN
from tests.fakes.overriding import only_if
from tests.fakes.plain import Plain
from tests.fakes.shapes import DUEL, shape

FOR_TWO = "only the options of the game for two, and it dies on another hand size"
NOTEPAD = {"protocol": 1, "name": "", "plays": False, "deduces": True}


def test_a_program_that_asks_for_neither_is_given_no_case_and_no_word_of_them():
    report = conform(in_process(NOTHING_FACE_DOWN), cases=["*-*.3", "random.d*", "deal.legal"])
    assert list(report.counts) == ["pass"]
    assert "does not offer" in report.untested["DEAL-8"]
    checks = checks_for(Capabilities.from_hello(fake(NOTHING_FACE_DOWN)().hello()))
    ids = " ".join(each.id for each in checks)
    assert hashlib.sha256(ids.encode()).hexdigest()[:12] == "d322df61b0d4", (
        "as before those options"
    )


def test_only_the_hand_sizes_that_are_listed_are_sent():
    report = conform(in_process(FOR_TWO), rules=["DEAL-9", "OPTION-1"], skip=["random.*"])
    assert report.ok
    assert report.outcomes["deal-9.face-down.4"] == "unsupported"
    assert report.outcomes["sweep.each-hand-size"] == "pass"
    assert report.outcomes["option-1.hand-size-of-none.4"] == "pass"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"leftovers": ["face_up"], "hand_size": [0]}, "0 is no value of hand_size"),
        ({"leftovers": ["face_up"], "hand_size": [True]}, "no value of hand_size"),
        ({"leftovers": ["face_up"], "hand_size": 7}, '"hand_size" must be a list'),
        ({"leftovers": ["dealt"], "hand_size": [7]}, 'needs "face_up" or "face_down"'),
    ],
)
def test_a_hello_with_hand_sizes_that_make_no_sense_is_explained(options, message):
    saying = {Plain.hello: lambda g, hello: hello | {"options": options}}
    (failure,) = conform(in_process(saying), rules=["ASK-1"]).failures
    assert message in failure.summary


def test_the_game_for_two_has_cases_of_its_own_for_each_of_the_rules():
    ids = {each.id for each in checks_for(Capabilities.of_everything(PRESETS["cluedo-duel"]))}
    own = {"deal-8.nobody-holds-it.2", "deal-9.hands-too-large.2", "view-11.wrong-guesser.2"}
    assert own <= ids <= set(possible_ids())


@pytest.mark.parametrize(
    ("fault", "rule", "actions"),
    [
        ("the last seat answers for the cards that lie face down", "DEAL-8", 1),
        ("a guess is right if nobody holds its cards", "DEAL-8", 1),
        ("the hands are not held to the hand size", "DEAL-9", 0),
        ("a wrong guesser sees the cards face down with the centre", "VIEW-11", 1),
        ("a wrong guesser is told the cards that lie face down", "VIEW-11", 1),
    ],
)
def test_a_fault_in_the_game_for_two_is_named_in_the_shortest_game(fault, rule, actions):
    (failure,) = conform(in_process(shape(DUEL), fault), rules=[rule], fail_fast=True).failures
    assert (failure.rules[0], len(failure.actions)) == (rule, actions)
    assert len(failure.deal["face_down"]) > 0
    if failure.record:
        games = failure.game.split("# and its twin:")
        assert all(check(parse_record(game)).ok for game in games)


@pytest.mark.parametrize("secret", ["the solution", "a hash of the deal"])
def test_a_leak_of_the_cards_that_were_swapped_is_not_blamed_on_those_face_down(secret):
    leaking = in_process(shape(DUEL), f"an extra key has {secret}")
    (failure,) = conform(leaking, cases=["leak.face-down"]).failures
    assert failure.rules == ("VIEW-7",)


@pytest.mark.parametrize("viewer", [0, 1, None])
@pytest.mark.parametrize(
    "rules",
    [PRESETS["cluedo-duel"], Rules(leftovers="face_down", out_hand="revealed", hand_size=1)],
)
def test_twins_with_other_cards_face_down_look_alike(rules, viewer):
    pairs = list(face_down_twins(deal(2, rules, seed=1), viewer, Random(1)))
    assert [(twins.differ_face_down, twins.look_alike()) for twins in pairs] == [(True, True)] * 3


def test_detection_finds_the_one_hand_size_that_is_played():
    only_sevens = {Plain.has_the_hand_size: only_if(lambda g: g.hand_size() and g.kinds[2:])}
    found = detect(in_process(FOR_TWO, only_sevens))
    assert found.hello["rules"] == {"deck": "cluedo", "leftovers": "face_down", "hand_size": 7}


def own_or_hidden(record):
    """The right places, less face down for each card of a question that lapsed."""
    found = places(record)
    for ask, answer in zip(record.events, record.events[1:], strict=False):
        for card in ask.cards if isinstance(answer, Pass) else ():
            found[card] = [place for place in found[card] if place != "face_down"]
    return found


def notepad(deduce, **hello):
    def reply(request):
        if request["op"] == "hello":
            return NOTEPAD | hello
        answer = Server(deduce=deduce).reply(request)
        validate(answer, "protocol.schema.json#/$defs/places")
        return answer

    return lambda: reply


@pytest.mark.parametrize(
    "offer", [{"rules": DUEL}, {"options": {"leftovers": ["face_down"], "hand_size": [8]}}]
)
def test_a_notepad_that_reads_a_lapse_as_own_or_hidden_is_unsound(offer):
    run = {"cases": ["notepad.face-down.0"]}
    assert conform(notepad(places, players=[2], **offer), **run).counts == {"pass": 1}
    (failure,) = conform(notepad(own_or_hidden, players=[2], **offer), **run).failures
    assert (failure.rules, len(failure.record["events"])) == (("NOTE-1",), 2)
    ((card, due),) = failure.expected.items()
    assert set(due) - set(failure.actual[card]) == {"face_down"}
    assert card in failure.hints[0].partition("face down: ")[2]
    assert "face_down" not in failure.record
    assert places(record_from_json(failure.record))[card] == due


def test_a_notepad_that_does_not_count_the_cards_face_down_is_incomplete():
    def uncounted(record):
        kept = places(replace(record, events=()))
        return {
            card: [*found, *({"face_down"} & {*kept[card]} if found[1:] else ())]
            for card, found in places(record).items()
        }

    duel = notepad(uncounted, players=[2], rules=DUEL)
    (failure,) = conform(duel, cases=["notepad.hands-together.0"]).failures
    ((card, due),) = failure.expected.items()
    assert (failure.rules, {*failure.actual[card]} - {*due}) == (("NOTE-2",), {"face_down"})


def test_face_down_is_no_place_under_other_rules():
    def anywhere(record):
        return dict.fromkeys(record.rules.deck.cards, ("face_down",))

    (failure,) = conform(notepad(anywhere), cases=["notepad.start.0"]).failures
    assert failure.outcome == "protocol error"
