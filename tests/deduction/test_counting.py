from collections import Counter
from dataclasses import replace
from math import factorial, prod
from random import Random

import numpy as np
import pytest

from khfs_ref import PRESETS, BadInput, Fact, Rules, deal, load_record, parse_record
from khfs_ref.core.dealing import MAX_PLAYERS
from khfs_ref.core.deck import MAX_KINDS
from khfs_ref.records.referee import transcribe
from khfs_verify import IllegalRecord, Undecided, deduce
from khfs_verify.deduction import evidence as evidence_module
from khfs_verify.deduction import propagation
from khfs_verify.deduction.constraints import constraint_of
from khfs_verify.deduction.counting import inclusion_exclusion, layered_dp, model_counting
from khfs_verify.deduction.evidence import gather
from khfs_verify.model.notepad import SolutionIsNot
from khfs_verify.selfcheck.full_decks import check_evidence, check_full_decks
from khfs_verify.selfcheck.samples import random_play
from khfs_verify.selfcheck.small_decks import check_small_decks
from support import FULL_HEADER, SEAT_0_HEADER, outside_data

pytestmark = pytest.mark.filterwarnings("ignore:.*read as a lapse")


def custom(*sizes):
    kinds = {f"k{kind}": [f"c{kind}-{i}" for i in range(n)] for kind, n in enumerate(sizes)}
    return Rules(kinds, leftovers="dealt")


def test_the_published_game_gives_its_listed_counts():
    record = load_record(outside_data("neller.json"))
    counts = [deduce(record, after=n).deals for n in (6, 10, 14, 18, 22, 27)]
    assert counts == [7_668_030, 64_680, 180, 8, 2, 1]
    assert deduce(record).solution == ("peacock", "pipe", "billiard")


@pytest.mark.parametrize(
    ("name", "deals", "card", "hidden"),
    [
        ("duel", 3_414, "plum", 0.536),
        ("two-face-down", 11_434_500, "kitchen", 0.539),
        ("six-face-up", 10_020, "plum", 0),
        ("someone-shows", 3_666_600, "pipe", 0),
    ],
)
def test_notes_from_a_table(name, deals, card, hidden):
    notepad = deduce(load_record(outside_data(f"notes/{name}.txt")))
    assert (notepad.deals, round(notepad.counts[card][-1] / deals, 3)) == (deals, hidden)


def test_the_games_that_other_programs_got_wrong():
    def notepad(name):
        return deduce(load_record(outside_data(f"games/{name}.json")))

    follow_on, full = notepad("follow-on-deduction"), notepad("full-hand")
    announced = notepad("announced-wrong-guess")
    assert follow_on.deals == follow_on.counts["QS"][4] == follow_on.counts["9H"][3] == 229_740
    assert full.deals == 9_072
    assert sorted(row[1] for row in full.counts.values()) == [0] * 17 + [9_072] * 5
    assert (announced.deals, announced.counts["KH"][4]) == (15_891_876, 1_765_764)


@pytest.mark.parametrize(
    ("rules", "players"), [(Rules(), 4), (Rules(), 10), (custom(10, 8, 12), 6), (custom(20, 20), 4)]
)
def test_before_any_question_a_spectator_holds_every_deal_possible(rules, players):
    game = deal(players, rules, seed=1)
    hands = factorial(sum(game.hand_sizes)) // prod(map(factorial, game.hand_sizes))
    notepad = deduce(game.record(), "spectator")
    assert notepad.deals == hands * len(rules.deck.combinations)
    assert set(notepad.solutions.values()) == {hands}
    assert {sum(row) for row in notepad.counts.values()} == {notepad.deals}


@pytest.mark.parametrize("seed", range(12))
def test_all_ways_of_counting_agree_also_with_side_facts_true_or_false(seed):
    random, rules = Random(seed), replace(PRESETS["cluedo"], answers=("first", "all")[seed % 2])
    *_, game = random_play(deal(3 + seed % 4, rules, seed=random), 16, random, boldness=0.1)
    places = [*range(game.players), None]
    facts = tuple(
        Fact(random.choice(places), None, holds, tuple(random.sample(rules.deck.cards, 3)))
        for holds in (True, True, True, False)
    )
    record = game.record_for(0)
    check_evidence(
        gather(transcribe(replace(record, events=record.events + facts, hand_sizes=None))), ""
    )


@pytest.mark.parametrize(
    ("name", "deals"),
    [
        ("face-up-leftovers", 211_680),
        ("hand-sizes-not-noted", 65_973_600),
        ("orchid", 32_298),
        ("facts-about-the-centre", 139_025),
        ("everyone-answers", 1_528_329),
        ("ask-anyone", 4_702_740),
        ("no-bluffs", 9_240),
    ],
)
def test_the_games_that_real_tables_play(name, deals):
    record = load_record(outside_data(f"games/{name}.json"))
    notepad = deduce(record)
    assert notepad.deals == deals
    for card, counts in notepad.counts.items():
        assert sum(counts) == (0 if card in record.face_up else deals)
    if name == "orchid":
        assert notepad.counts["orchid"][-1] == 6_048
    if name == "no-bluffs":
        assert deduce(replace(record, rules=record.rules.without_house())).deals == 107_184


@pytest.mark.parametrize("players", [4, 7, 10])
def test_unknown_hand_sizes_count_every_placement_of_the_larger_hands(players):
    start = deal(players, PRESETS["master-detective"], seed=1)
    *_, game = random_play(start, 6, Random(2), boldness=0)
    record = replace(game.record_for(0), hand_sizes=None)
    placements = transcribe(record).possible_hand_sizes
    each = [deduce(replace(record, hand_sizes=sizes)) for sizes in placements]
    assert len(each) > 1
    together = deduce(record)
    assert together.solutions == sum((Counter(one.solutions) for one in each), Counter())
    for card, counts in together.counts.items():
        assert counts == tuple(map(sum, zip(*(one.counts[card] for one in each), strict=True)))


def test_a_seat_uses_only_what_it_saw_of_a_full_record():
    one, other = (parse_record(FULL_HEADER + f"0 asks JD 3H; 1 shows {c}") for c in ("JD", "3H"))
    assert deduce(one, 2) == deduce(other, 2)
    assert deduce(one, 0) != deduce(other, 0)


def test_own_shown_cards_may_go_unnoted():
    played = SEAT_0_HEADER + "0 asks QS 3H; 1 shows 3H; 1 asks JC 9H; 0 shows"
    assert deduce(parse_record(played)) == deduce(parse_record(played + " JC"))


def test_a_wrong_accuser_knows_the_solution_but_not_before_its_guess():
    record = parse_record(FULL_HEADER + "0 asks JC 5H; 2 accuses KH 6H")
    assert deduce(record, 2).solution == ("KH", "5H")
    assert deduce(record, 2, after=1).solution is None
    assert deduce(record, 1) == deduce(record, 1, after=1)


@pytest.mark.parametrize(
    ("header", "seat", "after", "message"),
    [
        (FULL_HEADER, None, None, "choose a seat"),
        (FULL_HEADER, 4, None, "no seat 4"),
        (FULL_HEADER, 0, 1, "the record has 0"),
        (SEAT_0_HEADER, 1, None, "only what seat 0 saw"),
    ],
)
def test_a_notepad_that_the_record_does_not_have_is_refused(header, seat, after, message):
    with pytest.raises(BadInput, match=message):
        deduce(parse_record(header), seat, after=after)


@pytest.mark.parametrize("header", [FULL_HEADER, SEAT_0_HEADER])
def test_an_illegal_record_has_a_notepad_only_before_its_fault(header):
    record = parse_record(header + "0 asks KH 5H; 2 asks KH 5H")
    with pytest.raises(IllegalRecord, match="TURN-3"):
        deduce(record, 0)
    assert deduce(record, 0, after=0).deals == 54_486_432


def test_a_deck_past_the_limit_is_refused_and_work_past_the_budget_is_undecided(monkeypatch):
    with pytest.raises(BadInput, match="at most 40 cards"):
        deduce(deal(4, custom(21, 20)).record(), 0)
    monkeypatch.setattr(model_counting, "MAX_WORK", 100)
    with pytest.raises(Undecided):
        deduce(deal(4, custom(20, 20)).record(), 0)
    assert deduce(deal(4).record(), "spectator").deals == 1_407_929_402_880


def test_the_solvers_notice_a_count_that_drops_wrong_guesses(monkeypatch):
    played = (
        "rules: wrong_guess=announced\n" + SEAT_0_HEADER + "0 asks KH 2H; 1 accuses KH 6H: wrong"
    )

    def without_wrong_guesses(note, centre):
        quota = constraint_of(note, centre)
        return quota._replace(most=len(quota.cards)) if isinstance(note, SolutionIsNot) else quota

    monkeypatch.setattr(propagation, "constraint_of", without_wrong_guesses)
    with pytest.raises(AssertionError, match="the BDD's count"):
        check_evidence(gather(transcribe(parse_record(played))), "")


def test_the_main_job_notices_a_wrong_formula_for_the_cards_left(monkeypatch):
    monkeypatch.setattr(layered_dp, "_ways_to_fill", lambda *_: 1)
    with pytest.raises(AssertionError, match=r"(BDD's count|layered graph|exclusion) after"):
        check_full_decks()


def test_no_count_by_inclusion_and_exclusion_can_reach_two_to_the_64():
    limit = inclusion_exclusion.MAX_OPEN_CARDS
    # The most ways to deal n cards, if each hand takes its room or one more. The exponential
    # generating function of such a table is the product of those of its hands.
    most_ways = [0.0] * (limit + 1)

    def explore(series, cards, seats, largest):
        if not seats:
            for n, coefficient in enumerate(series[: limit + 1 - cards], cards):
                most_ways[n] = max(most_ways[n], coefficient * factorial(n))
            return
        for room in range(min(largest, limit - cards) + 1):
            hand = [1 / factorial(room), 1 / factorial(room + 1)]
            explore(np.convolve(series, hand), cards + room, seats - 1, room)

    explore([1.0], 0, MAX_PLAYERS, limit)
    for_one_solution = max(most_ways)
    # A cell places one card. Of the others, k kinds have at most (others / k) ** k solutions.
    others = limit - 1
    for_one_cell = max((others / k) ** k * most_ways[others - k] for k in range(1, MAX_KINDS + 1))
    assert 0.9 * 2**64 < max(for_one_solution, for_one_cell) < 0.96 * 2**64
    # With a face-down pile there is one hand more, but no hand of unknown size.
    ways = [factorial(n) / 2 ** max(0, n - MAX_PLAYERS - 1) for n in range(limit + 1)]
    for_one_cell = max((others / k) ** k * ways[others - k] for k in range(1, MAX_KINDS + 1))
    assert max(*ways, for_one_cell) < 2**64


def test_a_gap_counts_each_deal_once_however_many_could_have_shown():
    def deals(answer, rules="standard"):
        return deduce(parse_record(f"rules: {rules}\n{SEAT_0_HEADER}0 asks QS 3H; {answer}")).deals

    for rules in "standard", "answers=all":
        everything = deals("answer not noted", rules)
        assert everything == deduce(parse_record(SEAT_0_HEADER)).deals
        assert deals("someone shows", rules) == everything - deals("nobody shows", rules)
        assert deals("1 or 3 shows", rules) == deals("1 shows") + deals("3 shows")


def test_with_gaps_too_inclusion_and_exclusion_steps_in_when_the_graph_is_too_large(monkeypatch):
    record = parse_record(SEAT_0_HEADER + "1 holds JD QD KD\n0 asks QS 3H; 1 or 3 shows")
    expected = deduce(record)
    monkeypatch.setattr(model_counting, "MAX_WORK", 0)
    assert deduce(record) == expected


def test_brute_force_notices_a_gap_that_forgets_the_seats_that_it_skips(monkeypatch):
    notes_of_a_gap = evidence_module.notes_of_a_gap
    monkeypatch.setattr(evidence_module, "notes_of_a_gap", lambda *gap: notes_of_a_gap(*gap)[:1])
    with pytest.raises(AssertionError, match="the notepad of"):
        check_small_decks()
