"""No step is missing from a reason, as ``reading.py`` checks it."""

from dataclasses import replace
from random import Random

import pytest

from deduction.reading import FORMS, MissingStep, Reader
from khfs_ref import PRESETS, BadInput, Fact, Rules, deal, parse_record
from khfs_verify import Contradiction, deduce
from khfs_verify.deduction.explain import Explainer
from khfs_verify.deduction.wording import Wording
from khfs_verify.selfcheck.gaps import with_a_look_face_down, with_gaps
from khfs_verify.selfcheck.samples import numbered_deck, random_play
from support import SEAT_0_HEADER

SMALL = numbered_deck((4, 4, 3))
TABLES = {
    "small": (Rules(SMALL, wrong_guess="announced"), 4),
    "small, face down": (Rules(SMALL, leftovers="face_down"), 3),
    "small, face up": (Rules(SMALL, leftovers="face_up", out_hand="revealed", hand_size=1), 5),
    "small, uneven": (Rules(SMALL, leftovers="dealt", answers="all"), 5),
    "standard": (Rules(), 5),
    "Cluedo, face down": (replace(PRESETS["cluedo"], leftovers="face_down"), 4),
}
FULL_BY_CHOICES = """rules: cluedo-box
players: 6
2 holds rope
2 holds plum or knife or study
2 holds white or wrench or lounge
2 holds mustard or knife or hall
"""


def seeded_notes(rules, players, random):
    start = deal(players, rules, seed=random)
    *_, game = random_play(start, random.randint(6, len(rules.deck.cards) * 2), random, 0.03)
    record = replace(game.record_for(random.choice((0, None))), hand_sizes=None)
    return with_a_look_face_down(with_gaps(record, random.randint(0, 5), random), game, random)


def read_the_reasons(record, random, cards):
    """Those for every settled cell, some cards and the solution, and one for a false fact."""
    notepad, reader = deduce(record), Reader(record)
    explainer = Explainer(notepad._evidence, Wording(record))
    deck = record.rules.deck.cards
    dealt = [card for card in deck if card not in record.face_up]
    settled = [
        (deck.index(card), place, count > 0)
        for card in dealt
        for place, count in enumerate(notepad.row(card))
        if count in (0, notepad.deals)
    ]
    reasons = [explainer.cell(*cell) for cell in settled]
    reasons += map(notepad.why, ["solution", *random.sample(dealt, cards)])
    for reason in reasons:
        if "or not" not in reason.conclusion:
            reader.read(reason.sentences, reason.cites, reason.conclusion)
    for card, place, is_there in random.sample(settled, min(1, len(settled))):
        where = [*range(record.players), None, "face_down"][place]
        lie = Fact(where, deck[card], not is_there)
        wrong = replace(record, events=(lie, *record.events), lines=())
        with pytest.raises(Contradiction) as caught:
            deduce(wrong)
        Reader(wrong).read(caught.value.sentences, caught.value.cites)
    return reader.forms_met


def test_each_step_follows_from_those_that_it_cites():
    random, met = Random(1), set()
    for table in TABLES.values():
        for _ in range(2):
            met |= read_the_reasons(seeded_notes(*table, random), random, cards=1)
    assert len(met) > len(FORMS) / 2


@pytest.mark.thorough
@pytest.mark.parametrize("table", TABLES)
def test_each_step_follows_in_many_more_games(table):
    random, met = Random(2), set()
    for _ in range(15):
        met |= read_the_reasons(seeded_notes(*TABLES[table], random), random, cards=5)
    assert len(met) > len(FORMS) / 4


def test_a_hand_full_of_choices_does_not_use_the_conclusion():
    record = parse_record(FULL_BY_CHOICES)
    reason = deduce(record).why("knife")
    Reader(record).read(reason.sentences, reason.cites, "seat 2 holds knife")
    assert reason.sentences[4:] == (
        "The hand of seat 2 is full with these: "
        "rope; plum, knife or study; white, wrench or lounge.",
        "Of mustard, knife and hall, all but one are ruled out for seat 2, so seat 2 holds knife.",
    )
    assert reason.cites[4:] == ((0, 1, 2), (3, 4))


def test_the_check_catches_a_conclusion_that_is_used_before_it_is_shown():
    record = parse_record(FULL_BY_CHOICES)
    sentences = (
        *deduce(record).why("knife").sentences[:5],
        "The hand of seat 2 is full with these: rope; white, wrench or lounge; knife.",
        "Of plum, knife and study, all but one are ruled out for seat 2, so seat 2 holds knife.",
    )
    everything_before = [range(number) for number in range(len(sentences))]
    with pytest.raises(MissingStep, match=r"^5: nothing that it cites says .*knife"):
        Reader(record).read(sentences, everything_before, "seat 2 holds knife")


def test_the_check_misses_any_citation_and_refuses_a_case_that_is_over():
    shows = "".join(f"{seat} asks plum rope hall; {seat + 1} shows\n" for seat in range(3))
    record = parse_record("rules: cluedo\nplayers: 6\n" + shows)
    reason, reader = deduce(record).why("plum"), Reader(record)
    reader.read(reason.sentences, reason.cites, reason.conclusion)
    for number, earlier in enumerate(reason.cites):
        for dropped in earlier:
            cites = list(reason.cites)
            cites[number] = set(earlier) - {dropped}
            with pytest.raises(MissingStep):
                reader.read(reason.sentences, cites, reason.conclusion)
    case = reason.sentences.index("Suppose that seat 1 holds rope.")
    cites = [*reason.cites[:-1], (*reason.cites[-1], case)]
    with pytest.raises(MissingStep, match="cites what it may not"):
        reader.read(reason.sentences, cites, reason.conclusion)


def test_why_the_solution_is_known():
    record = parse_record(SEAT_0_HEADER + "0 asks QS 3H; 1 shows QS; 1 asks KH 5H; nobody shows")
    assert "still open" in deduce(record).why("solution").conclusion
    record = replace(record, events=(*record.events, Fact(1, None, False, ("KH", "5H"))))
    reason = deduce(record).why("Solution")
    assert (reason.conclusion, reason.events, reason.deals) == (
        "the solution is KH 5H",
        (3, 4, 6),
        (),
    )


def test_while_the_solution_is_open_the_reason_says_what_is_left():
    reason = deduce(parse_record(SEAT_0_HEADER + "0 asks KH AH; nobody shows")).why("solution")
    assert reason.conclusion == (
        "the solution is still open: the picture is KH; "
        "the number is 3H, 4H, 5H, 6H, 7H, 8H, 9H or 10H"
    )
    assert [each.solution for each in reason.deals] == [("KH", "3H"), ("KH", "4H")]
    assert deduce(parse_record("players: 4")).why("solution").sentences == ()


def test_a_card_that_is_called_solution_comes_first():
    rules = Rules({"poison": ["Solution", "powder"], "room": ["hall", "attic"]})
    notepad = deduce(deal(2, rules, seed=1).record(), 0)
    assert notepad.why("solution").card == "Solution"
    with pytest.raises(BadInput, match="no card"):
        notepad.why("answer")
