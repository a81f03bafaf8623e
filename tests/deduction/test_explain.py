from dataclasses import replace
from functools import lru_cache
from itertools import combinations
from random import Random

import pytest

from khfs_ref import PRESETS, Ask, Pass, Rules, Show, deal, parse_record, replay
from khfs_ref.records.referee import transcribe
from khfs_verify import Contradiction, check, deduce
from khfs_verify.deduction.counting.model_counting import count_deals, odds_so_far
from khfs_verify.deduction.evidence import gather
from khfs_verify.deduction.explain import Explainer
from khfs_verify.deduction.wording import Wording
from khfs_verify.selfcheck.samples import random_play
from support import SEAT_0_HEADER

pytestmark = pytest.mark.filterwarnings("ignore:.*read as a lapse")


@lru_cache(maxsize=1)
def evidence_of(record):
    return gather(transcribe(record))


def odds_from(record, positions):
    evidence = evidence_of(record)
    clues = tuple(clue for clue in evidence.clues if clue.entry.cited in positions)
    return count_deals(replace(evidence, clues=clues))


def seen_game(seed, rules, players, actions):
    *_, game = random_play(deal(players, rules, seed=seed), actions, Random(seed), boldness=0)
    return game.record_for(0)


@pytest.mark.parametrize(("rules", "players"), [(Rules(), 4), (PRESETS["cluedo"], 6)])
def test_every_reason_forces_its_conclusion_and_has_no_event_to_spare(rules, players):
    record = seen_game(3, rules, players, 30)
    notepad, concluded = deduce(record), 0
    for number, (card, counts) in enumerate(notepad.counts.items()):
        reason, is_placed = notepad.why(card), notepad.deals in counts

        def is_forced(events, number=number, counts=counts, is_placed=is_placed):
            odds = odds_from(record, events)
            row = odds.counts[number]
            return row[counts.index(max(counts))] == odds.deals if is_placed else row[-1] == 0

        if is_placed or not counts[-1]:
            concluded += bool(reason.events)
            assert is_forced(reason.events)
            assert not any(is_forced(set(reason.events) - {event}) for event in reason.events)
            assert reason.sentences
        assert len(reason.deals) == (0 if is_placed else 2)
    assert concluded > 3


def test_the_two_deals_for_an_open_card_fit_and_disagree():
    record = parse_record(SEAT_0_HEADER + "0 asks QS 3H; 2 shows QS; 1 asks KH 9H; 3 shows")
    deals = deduce(record).why("king of hearts").deals
    assert ["KH" in each.solution for each in deals] == [False, True]
    for each in deals:
        game = replay(each).ask(0, "QS", "3H").show(2, "QS").ask(1, "KH", "9H")
        assert (game.to_act, game.hands[0]) == (3, record.hands[0])


def test_a_reason_is_told_step_by_step():
    events = "0 asks QS 3H; 1 shows QS; 1 asks QS 9H; 2 shows"
    assert deduce(parse_record(SEAT_0_HEADER + events)).why("9H").sentences == (
        "At event 1 (line 3), seat 1 showed QS.",
        "At event 3 (line 3), seat 2 showed seat 1 a card, so holds QS or 9H.",
        "Of QS and 9H, all but one are ruled out for seat 2, so seat 2 holds 9H.",
    )


def test_a_hand_can_be_filled_by_shows_that_nobody_saw():
    facts = "rules: turns=free\n1 holds JD QD KD; 2 lacks JH; 3 lacks JH\n"
    shows = "0 asks QS 3H; 1 shows; 0 asks KS 4H; 1 shows"
    reason = deduce(parse_record(SEAT_0_HEADER + facts + shows)).why("JH")
    assert reason.conclusion == "JH is in the centre"
    assert (
        "The hand of seat 1 is full with these: JD; QD; KD; QS or 3H; KS or 4H." in reason.sentences
    )


def test_two_seats_that_show_for_the_same_pair_are_argued_by_supposing_otherwise():
    events = "0 asks QS 3H; 1 shows; 1 asks QS 3H; 2 shows"
    assert deduce(parse_record(SEAT_0_HEADER + events)).why("QS").sentences[2:] == (
        "Suppose that QS is in the centre.",
        "Of QS and 3H, all but one are ruled out for seat 1, so seat 1 holds 3H.",
        "Then seat 2 had no card to show of QS and 3H.",
        "The supposition was wrong: QS is not in the centre.",
    )


def test_an_argument_that_needs_cases_takes_them_one_by_one():
    shows = "".join(f"{seat} asks plum rope hall; {seat + 1} shows\n" for seat in range(3))
    reason = deduce(parse_record("rules: cluedo\nplayers: 6\n" + shows)).why("plum")
    assert reason.events == (1, 3, 5)
    assert [said for said in reason.sentences if "uppos" in said] == [
        "Suppose that plum is in the centre.",
        "Suppose that seat 1 holds rope.",
        "The supposition was wrong: seat 1 does not hold rope.",
        "The supposition was wrong: plum is not in the centre.",
    ]


def contradiction(record):
    with pytest.raises(Contradiction) as caught:
        deduce(record)
    return caught.value


def test_the_smallest_conflict_need_not_be_the_first():
    full_hand = "1 holds JD QD KD 3H 4H JH\n"
    found = contradiction(parse_record(SEAT_0_HEADER + full_hand + "2 holds JD"))
    assert (found.verdict.event, found.conflict, found.suspects) == (5, (0, 6), (0,))


def test_an_event_that_is_confirmed_by_another_is_no_suspect():
    events = "0 asks QS 3H; 1 shows QS; 1 holds QS; 1 asks QS AH; 2 shows"
    found = contradiction(parse_record(SEAT_0_HEADER + events))
    assert (found.conflict, found.suspects, found.misheard) == ((1, 4), (4,), (3,))


@pytest.mark.parametrize("seed", range(4))
def test_after_a_forgotten_show_conflict_and_suspects_match_brute_force(seed):
    record = seen_game(seed, Rules(), 4, 40)
    events = list(record.events)
    for index, event in enumerate(events):
        if isinstance(event, Show) and isinstance(events[index + 1], Ask):
            wrong = replace(
                record, events=(*events[:index], Pass(event.player), *events[index + 1 :])
            )
            if index > 10 and not odds_from(wrong, range(len(events))).deals:
                break
    found, everything = contradiction(wrong), set(range(len(events)))
    assert found.is_smallest
    assert not odds_from(wrong, found.conflict).deals
    if len(found.conflict) <= 3:
        fewer = combinations(everything, len(found.conflict) - 1)
        assert all(odds_from(wrong, some).deals for some in fewer)
    assert set(found.suspects) == {
        e for e in everything if odds_from(wrong, everything - {e}).deals
    }


def test_a_lapse_whose_passes_were_left_out_is_cited_by_its_own_line():
    record = parse_record(SEAT_0_HEADER + "0 asks KH AH\n1 asks QS 3H\n2 shows")
    reason = deduce(record).why("KH")
    assert reason.events == (0,)
    assert all(said.startswith("At event 0 (line 3), seat") for said in reason.sentences[:3])
    found = contradiction(parse_record(SEAT_0_HEADER + "0 asks KH AH\n1 asks KH 2H\n2 shows"))
    assert (found.conflict, found.suspects, found.verdict.conflicts) == ((0, 2), (0, 2), (1,))


@pytest.mark.parametrize(
    ("text", "card", "conclusion", "said"),
    [
        (
            "0 asks QS 3H; 1 shows; centre holds QS",
            "3H",
            "seat 1 holds 3H",
            "QS was found to be in",
        ),
        ("centre holds KH or QS; 2 holds QS", "KH", "KH is in the centre", "QS or KH was found"),
        ("1 holds QS or 3H; 1 lacks QS", "3H", "seat 1 holds 3H", "seat 1 was found to hold QS or"),
        ("centre lacks KH", "KH", "KH is not in the centre", "KH was found not to be in"),
        (
            "rules: out_hand=revealed\n0 asks KH AH; 1 accuses: wrong, reveals JD QD KD 3H 4H",
            "3H",
            "seat 1 holds 3H",
            "revealed a hand of JD, QD, KD, 3H and 4H",
        ),
        (
            "house own: asks(1) -> exists c in cards: named(c) and holds(1, c)\n"
            "0 asks KH AH; 1 asks JC 3H",
            "3H",
            "seat 1 holds 3H",
            'the house rule "own" was kept, so seat 1 holds JC or 3H',
        ),
        ("house up: not hidden(KH)", "KH", "KH is not in the centre", "At the deal, the house"),
        (
            "house pair: holds(1, QS) -> holds(1, 3H)\n1 holds QS",
            "3H",
            "seat 1 holds 3H",
            "which only some deals allow",
        ),
    ],
)
def test_reasons_from_facts_revealed_hands_and_house_rules(text, card, conclusion, said):
    reason = deduce(parse_record(SEAT_0_HEADER + text)).why(card)
    assert reason.conclusion == conclusion
    assert said in " ".join(reason.sentences)
    assert min(reason.events, default=0) >= 0


def test_a_card_that_lies_face_up_is_in_no_place_and_cannot_be_shown():
    start = "rules: leftovers=face_up\nplayers: 3\nface up: QS 3H\n0 asks QS 4H; 1 shows\n"
    notepad = deduce(parse_record(start))
    assert notepad.why("QS").conclusion == "QS lies face up"
    assert "QS lies face up." in notepad.why("4H").sentences
    assert all(check(each).ok for each in notepad.why("KH").deals)
    for events in ("1 asks QS 3H; 2 shows", "centre holds QS", "0 accuses QS 5H: right"):
        assert "QS lies face up." in contradiction(parse_record(start + events)).sentences


@pytest.mark.parametrize(("rules", "players"), [(Rules(), 5), (PRESETS["master-detective"], 4)])
def test_the_quick_reason_for_any_settled_cell_forces_it(rules, players):
    record = replace(seen_game(8, rules, players, 24), hand_sizes=None)
    evidence = gather(transcribe(record))
    odds, explainer, checked = count_deals(evidence), Explainer(evidence, Wording(record)), {}
    for card, counts in enumerate(odds.counts):
        for place, count in enumerate(counts):
            if count in (0, odds.deals):
                reason = explainer.cell(card, place, count > 0)
                if reason.events not in checked:
                    checked[reason.events] = odds_from(record, reason.events)
                alone = checked[reason.events]
                assert alone.counts[card][place] == (alone.deals if count else 0)
                assert reason.sentences
    assert len(checked) > 10


def test_the_odds_so_far_are_those_of_each_beginning():
    evidence = gather(transcribe(seen_game(1, Rules(), 4, 20)))
    cuts = [0, 0, *range(1, len(evidence.clues) + 1, 2)]
    expected = [count_deals(replace(evidence, clues=evidence.clues[:cut])) for cut in cuts]
    assert list(odds_so_far(evidence, cuts)) == expected
