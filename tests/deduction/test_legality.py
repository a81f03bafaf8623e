from dataclasses import replace

import pytest

from khfs_ref import Fact, Rules, deal, load_record, parse_record
from khfs_verify import Contradiction, check, deduce
from support import FULL_HEADER, SEAT_0_HEADER, outside_data

pytestmark = pytest.mark.filterwarnings("ignore:.*read as a lapse")

SPECTATOR = "players: 4\n"


def fault(text):
    verdict = check(parse_record(text))
    return None if verdict.ok else (verdict.event, verdict.rule)


@pytest.mark.parametrize(
    ("events", "expected"),
    [
        ("0 asks QS 5H; 3 shows QS", None),
        ("0 asks QS 5H; 2 passes; 3 shows QS", None),
        ("0 asks QS 5H", None),
        ("0 asks KH 5H; 1 asks KH 5H; 3 accuses KH 5H: right", None),
        ("0 asks QS 5H; 2 passes; 1 passes", (2, "ANSWER-1")),
        ("0 asks QS 5H; 1 passes; 1 shows QS", (2, "SHOW-1")),
        ("0 asks QS 5H; 3 shows QS; 3 shows QS", (2, "SHOW-1")),
        ("0 asks JC 5H; 0 shows JC", (1, "SHOW-1")),
        ("0 asks JC 5H; 0 passes", (1, "ANSWER-4")),
        ("0 asks QS 5H; 3 shows KS", (1, "SHOW-2")),
        ("0 asks QS 5H; 7 passes", (1, "PLAY-1")),
        ("1 passes", (0, "ANSWER-1")),
        ('0 asks QS "11H"', (0, "ASK-1")),
        ("0 asks KH 5H; 2 asks KH 5H", (1, "TURN-3")),
        ("0 asks KH 5H; 1 accuses KH 6H: wrong; 1 asks KH 5H", (2, "TURN-1")),
        ("0 asks KH 5H; 1 accuses KH 5H: right; 2 passes", (2, "PLAY-2")),
        ("0 asks KH 5H; 1 accuses KH 6H: wrong, sees KH KS", (1, "VIEW-5")),
    ],
)
@pytest.mark.parametrize(
    "header", [FULL_HEADER, SEAT_0_HEADER, SPECTATOR], ids=["full", "0", "none"]
)
def test_what_the_table_can_see_is_judged_alike_in_every_kind_of_record(header, events, expected):
    assert fault(header + events) == expected


@pytest.mark.parametrize(
    ("events", "expected"),
    [
        ("0 asks QS 3H; 3 shows QS", (1, "SHOW-1")),
        ("0 asks QS 3H; 2 passes", (1, "ANSWER-2")),
        ("0 asks QS 3H; 1 asks QS 3H", (1, "ASK-3")),
        ("0 asks KH 5H; 1 accuses KH 5H: wrong", (1, "ACCUSE-6")),
        ("0 asks KH 5H; 1 accuses KH 6H: right", (1, "ACCUSE-7")),
        ("0 asks KH 5H; 1 accuses KH 6H: wrong, sees KH 7H", (1, "VIEW-5")),
        ("phase: show\n0 asks KH 5H", (0, "SHOW-1")),
    ],
)
def test_a_full_record_is_judged_against_its_deal(events, expected):
    assert fault(FULL_HEADER + events) == expected


@pytest.mark.parametrize(
    ("events", "event", "rule", "conflicts"),
    [
        ("0 asks KH 5H; 1 asks JC 3H; 2 asks QS 3H", 2, "ANSWER-2", ()),
        ("0 asks JC AH; 1 shows", 1, "SHOW-3", ()),
        ("0 asks KH 5H; 1 asks QS 3H; 2 shows; 2 asks KH 5H; 3 shows", 4, "SHOW-3", (1,)),
        ("1 holds QS; 2 lacks KH; 3 holds QS; 3 asks QS 3H", 2, "DEAL-2", (0,)),
        ("1 holds JD QD KD 3H 4H; 0 asks QS 9H; 1 shows", 6, "SHOW-3", (0, 1, 2, 3, 4)),
        ("0 asks QS 3H; 1 shows QS; 2 accuses QS 4H: right", 2, "ACCUSE-7", (1,)),
        ("phase: show\n0 asks JC AH; 1 passes", 1, "ANSWER-2", ()),
    ],
)
def test_the_first_impossible_event_and_its_conflicts(events, event, rule, conflicts):
    verdict = check(parse_record(SEAT_0_HEADER + events))
    assert (verdict.event, verdict.rule, verdict.conflicts) == (event, rule, conflicts)


def test_only_the_written_passes_count_for_a_last_question():
    asked = SEAT_0_HEADER + "3 holds QS; 0 asks QS 5H; 1 passes; 2 passes"
    assert fault(asked) is None
    assert fault(asked + "; 3 passes") == (4, "ANSWER-2")


def test_a_bad_deal_has_no_event():
    assert fault(FULL_HEADER.replace("10H", "9H")) == (None, "DEAL-2")
    assert fault("players: 4\nhand 0: JC") == (None, "DEAL-2")
    assert fault("players: 3") == (None, "DEAL-3")


SUSPECTS_IN_HAND = "players: 2\nhand 0: plum scarlet mustard white green peacock rope knife hall\n"
SUSPECTS_IN_SIGHT = "players: 4\nhand 0: plum scarlet mustard white\nface up: green peacock\n"


@pytest.mark.parametrize(
    "start",
    [
        "rules: cluedo\n" + SUSPECTS_IN_HAND,
        "rules: cluedo, leftovers=face_up\n" + SUSPECTS_IN_SIGHT,
    ],
)
@pytest.mark.parametrize("events", ["", "0 asks plum pipe study", "1 holds pipe"])
def test_a_whole_kind_in_sight_leaves_no_solution_whatever_the_events(start, events):
    record = parse_record(start + events)
    verdict = check(record)
    assert (verdict.ok, verdict.event, verdict.rule) == (False, None, "DEAL-1")
    assert verdict.reason == "no suspect is left for the centre"
    with pytest.raises(Contradiction) as caught:
        deduce(record)
    assert caught.value.verdict == verdict
    assert caught.value.sentences[-1] == "Then no suspect is left for the centre."


def test_too_many_cards_for_too_few_hands_is_seen_without_trying_every_way():
    cards = Rules().deck.cards[::2] + Rules().deck.cards[1:4:2]
    lacks = tuple(Fact(seat, card, False) for card in cards for seat in range(5, 10))
    verdict = check(replace(deal(10, seed=1).record_for(None), events=lacks))
    assert (len(cards), verdict.event) == (13, len(lacks) - 1)


def test_a_record_at_the_limit_of_events_is_judged_to_its_end():
    rounds = "rules: turns=free\n" + "0 asks QS 3H\n1 shows 3H\n" * 49_999
    full = parse_record(FULL_HEADER + rounds + "0 asks KH 5H; 0 passes")
    ending = parse_record(SEAT_0_HEADER + "rules: turns=free\n0 asks KH 3H; 1 passes")
    seen = replace(ending, events=full.events[:-2] + ending.events)
    for record, rule in ((full, "ANSWER-4"), (seen, "ANSWER-2")):
        verdict = check(record)
        assert (verdict.event, verdict.rule) == (99_999, rule)


@pytest.mark.parametrize(
    ("name", "event"),
    [
        ("neller", None),
        ("games/turn-moves-on-after-wrong-guess", None),
        ("games/follow-on-deduction", None),
        ("games/full-hand", None),
        ("games/announced-wrong-guess", None),
        ("games/accuse-without-asking", None),
        ("games/hand-sizes-not-noted", None),
        ("games/no-bluffs", None),
        ("games/out-player-passes-with-card", 4),
        ("games/turn-follows-shower", 3),
        ("games/card-in-two-hands", 6),
    ],
)
def test_outside_games_get_their_verdicts(name, event):
    verdict = check(load_record(outside_data(f"{name}.json")))
    assert (verdict.ok, verdict.event) == (event is None, event)


NO_BLUFFS = (
    "house no bluffs: "
    "forall s in seats: forall c in cards: asks(s) and named(c) -> not holds(s, c)\n"
)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (FULL_HEADER + NO_BLUFFS + "0 asks QS 3H; 1 shows 3H", (None, None, None)),
        (FULL_HEADER + NO_BLUFFS + "0 asks JC 5H; 2 asks QS 3H", (0, "HOUSE-1", "no bluffs")),
        (FULL_HEADER + NO_BLUFFS + "1 asks JD 5H", (0, "TURN-2", None)),
        (
            FULL_HEADER + "house a: true\nhouse b: not hidden(KH)\nhouse c: false",
            (None, "HOUSE-1", "b"),
        ),
        (SEAT_0_HEADER + NO_BLUFFS + "0 asks JC 5H", (0, "HOUSE-1", "no bluffs")),
        (
            SEAT_0_HEADER + "house a: true\nhouse b: hidden(JC)\nhouse c: false",
            (None, "HOUSE-1", "b"),
        ),
        (
            SPECTATOR + "house short: questions < 2\n0 asks JC 5H; 1 asks JC 5H",
            (1, "HOUSE-1", "short"),
        ),
        (
            SEAT_0_HEADER + NO_BLUFFS + "0 asks QS 3H; 1 shows QS; 1 asks QS 4H",
            (2, "HOUSE-1", "no bluffs"),
        ),
        (
            SEAT_0_HEADER + NO_BLUFFS + "0 asks KH 5H; 1 asks QS 4H; 2 shows; 1 holds QS",
            (3, "DEAL-2", None),
        ),
        ("players: 3\n" + NO_BLUFFS, (None, "DEAL-3", None)),
    ],
)
def test_a_house_rule_is_checked_after_every_other_rule_and_named(text, expected):
    verdict = check(parse_record(text))
    assert (verdict.event, verdict.rule, verdict.house) == expected
    assert verdict.to_json().get("house", "none") == (verdict.house or "none")


def test_a_revealed_hand_settles_a_size_that_nobody_noted():
    start = "rules: leftovers=dealt, out_hand=revealed\nplayers: 3\n0 asks KH 5H\n"
    small = "1 accuses: wrong, reveals JC QC KC JD QD KD\n"
    assert fault(start + small + "2 accuses: wrong, reveals AH 2H 3H 4H 6H 7H 8H") is None
    assert fault(start + small + "2 accuses: wrong, reveals AH 2H 3H 4H 6H 7H") == (2, "VIEW-9")
