"""The example notepad passes, and each fault that such programs have had is caught."""

import json
import re
import runpy
import subprocess
import sys
from dataclasses import replace
from functools import partial
from random import Random
from unittest.mock import patch

import pytest

from khfs_ref import Rules, parse_record, record_from_json, record_to_json
from khfs_ref.protocol import Server
from khfs_verify import check, conform, deduce
from khfs_verify.conformance.checks.catalogue import all_checks
from khfs_verify.conformance.notepads.comparison import NoSuchRecord, NotepadTest
from khfs_verify.conformance.notepads.reference import REASONING, places
from khfs_verify.conformance.protocol.connection import ReplyError
from khfs_verify.conformance.rendering import reasoning_table
from support import ROOT, example_game

FOLDER = ROOT / "examples" / "notepad"
with patch.object(sys, "path", [str(FOLDER), *sys.path]):
    ADAPTER = runpy.run_path(str(FOLDER / "adapter.py"))
    from notepad import CARDS, ENVELOPE, Notepad
TABLES = [(Rules.from_json(ADAPTER["HELLO"]["rules"]), seats) for seats in (4, 6, 3)]


def tried(reasoning, send, tables=TABLES, number=0, **options):
    random = Random(f"notepad.{reasoning}.{number}")
    kind = None if reasoning == "whole-game" else reasoning
    tables = random.sample(tables, len(tables)) if number else tables
    violation = NotepadTest(send, tables, random).violation(kind, **options)
    return violation and violation.failure()


def turns(failure):
    return sum(event["type"] in ("ask", "accuse") for event in failure.record["events"])


def whole_run(notepad):
    def reply(request):
        return (
            ADAPTER["HELLO"] if request["op"] == "hello" else behind_the_adapter(notepad)(request)
        )

    return conform(lambda: reply)


def behind_the_adapter(make_notepad):
    return lambda request: {"places": ADAPTER["places"](request["record"], make_notepad)}


class OneNoteAtATime(Notepad):
    def possible_owners(self):
        return self.filled_in({card: set(self.owners) for card in CARDS})


class IgnoresHandSizes(OneNoteAtATime):
    def __init__(self, hand_sizes):
        super().__init__(hand_sizes)
        self.own_size_unused, self.notes = True, self.notes[:3]

    def has(self, owner, cards):
        super().has(owner, cards)
        if self.own_size_unused:
            self.own_size_unused = False
            self.has_none(owner, set(CARDS) - set(cards))


class NeverFillsAHand(OneNoteAtATime):
    def __init__(self, hand_sizes):
        super().__init__(hand_sizes)
        self.notes[3:] = [(seat, cards, 0, size) for seat, cards, _, size in self.notes[3:]]


class IgnoresUnseenShows(OneNoteAtATime):
    def has_one_of(self, player, cards):
        pass


class NeverRevisitsAShow(OneNoteAtATime):
    def has_one_of(self, player, cards):
        grid = self.possible_owners()
        if len(left := [card for card in cards if player in grid[card]]) == 1:
            self.has(player, left)


class IgnoresWrongGuesses(OneNoteAtATime):
    def wrong_accusation(self, cards):
        pass


class CrossesOutEachCardOfAWrongGuess(OneNoteAtATime):
    crossed = ()

    def wrong_accusation(self, cards):
        self.crossed += tuple(cards)

    def possible_owners(self):
        grid = super().possible_owners()
        return grid | {card: grid[card] - {ENVELOPE} for card in self.crossed}


class LetsACardBeInTwoHands(OneNoteAtATime):
    def possible_owners(self):
        grid = super().possible_owners()
        return grid | {c: {1, owner} for owner, (c, *more), n, _ in self.notes if n and not more}


class GivesTheFirstSeatsTheLargerHands(Notepad):
    def __init__(self, hand_sizes):
        super().__init__(sorted(hand_sizes, reverse=True))

    def possible_owners(self):
        return OneNoteAtATime.possible_owners(self) or {card: set() for card in CARDS}


@pytest.mark.parametrize(
    "reasoning", [*sorted(REASONING.keys() - {"revealed-hands"}), "whole-game"]
)
def test_the_example_passes(reasoning):
    assert tried(reasoning, behind_the_adapter(Notepad)) is None


@pytest.mark.parametrize(
    ("notepad", "reasoning", "most_turns"),
    [
        (IgnoresHandSizes, "hand-sizes", 5),
        (NeverFillsAHand, "hand-sizes", 5),
        (NeverRevisitsAShow, "old-shows", 6),
        (IgnoresWrongGuesses, "wrong-guesses", 4),
        (OneNoteAtATime, "shows-together", 4),
    ],
)
def test_missing_reasoning_is_named_with_our_reasons(notepad, reasoning, most_turns):
    wrong = tried(reasoning, behind_the_adapter(notepad))
    assert (wrong.rules, wrong.reasoning) == (("NOTE-2",), reasoning)
    assert REASONING[reasoning] in wrong.summary
    ((card, places),) = wrong.expected.items()
    assert set(places) < set(wrong.actual[card])
    assert wrong.hints[0].startswith("At event")
    assert turns(wrong) <= most_turns
    assert parse_record(wrong.game) == record_from_json(wrong.record)
    assert check(parse_record(wrong.game)).ok
    assert tried(reasoning, behind_the_adapter(notepad), complete=False) is None


def test_hands_that_must_be_filled_together_catch_a_notepad_that_takes_one_note_at_a_time():
    wrong = tried("hands-together", behind_the_adapter(OneNoteAtATime))
    assert wrong.reasoning == "hands-together"
    assert "where there is room for" in wrong.hints[-2]


@pytest.mark.parametrize("number", range(3))
@pytest.mark.parametrize("notepad", [IgnoresHandSizes, NeverFillsAHand])
def test_each_case_on_hand_sizes_tries_both_halves_and_shows_the_count(notepad, number):
    wrong = tried("hand-sizes", behind_the_adapter(notepad), number=number)
    lines = [line for line in wrong.game.splitlines() if "# event" in line]
    assert [int(line.split()[-1]) for line in lines] == list(range(len(wrong.record["events"])))
    assert re.fullmatch(r"The hand of seat \d has \d cards\.", wrong.hints[-2])


@pytest.mark.parametrize(
    ("notepad", "missing", "built_on_it"),
    [
        (IgnoresHandSizes, {"hand-sizes", "shows-together"}, "hands-together"),
        (IgnoresUnseenShows, {"unseen-shows", "hands-together"}, "old-shows"),
    ],
)
def test_one_omission_has_one_name(notepad, missing, built_on_it):
    """These also take one note at a time, which is the second kind that each lacks."""
    report = whole_run(notepad)
    assert sorted(failure.reasoning for failure in report.failures) == sorted(missing)
    verdicts = dict(re.findall(r"^  (\S+) +(see|\w+)", reasoning_table(report), re.MULTILINE))
    assert {kind for kind, verdict in verdicts.items() if verdict == "MISSING"} == missing
    assert (verdicts[built_on_it], verdicts["passes"]) == ("see", "passes")


def test_a_failure_on_a_generated_deck_is_shown_with_words_for_cards():
    def forgets_passes(request):
        record = record_from_json(request["record"])
        return {"places": places(replace(record, events=()))}

    deck = {kind: [f"{kind}{n}" for n in range(5)] for kind in "ab"}
    test = NotepadTest(forgets_passes, [(Rules(deck), 4)], Random(1), takes_any_deck=True)
    assert "kind animal: badger camel" in test.violation("passes").failure().game


def test_a_card_in_two_hands_shows_after_one_question():
    wrong = tried("whole-game", behind_the_adapter(LetsACardBeInTwoHands))
    (kept,) = wrong.actual.values()
    assert (wrong.rules, 1 in kept, len(kept)) == (("NOTE-2",), True, 2)
    assert turns(wrong) <= 2


@pytest.mark.parametrize(
    ("notepad", "reasoning", "most_turns"),
    [
        (CrossesOutEachCardOfAWrongGuess, "wrong-guesses", 2),
        (GivesTheFirstSeatsTheLargerHands, "hand-sizes", 20),
    ],
)
def test_ruling_out_too_much_is_answered_with_a_deal(notepad, reasoning, most_turns):
    attempts = (
        tried(reasoning, behind_the_adapter(notepad), TABLES[:1], n, complete=False)
        for n in range(3)
    )
    wrong = next(filter(None, attempts))
    assert wrong.rules == ("NOTE-1",)
    assert turns(wrong) <= most_turns
    ((card, places),) = wrong.expected.items()
    piles = dict(pile.split(": ") for pile in wrong.hints[0].split(": ", 1)[1][:-1].split("; "))
    (pile,) = [name for name, cards in piles.items() if card in re.split(", | and ", cards)]
    place = None if pile == "centre" else int(pile.split()[1])
    assert place in set(places) - set(wrong.actual[card])
    assert deduce(record_from_json(wrong.record)).counts[card][-1 if place is None else place] > 0


@pytest.mark.parametrize(
    ("rules", "players", "impossible"),
    [
        (Rules(), 4, {"revealed-hands", "wrong-guesses"}),
        (
            Rules(deck="master", answers="all", leftovers="face_up", out_hand="revealed"),
            5,
            {"wrong-guesses"},
        ),
        (Rules(answers="chosen", turns="free", wrong_guess="announced"), 4, {"revealed-hands"}),
    ],
)
def test_each_kind_of_reasoning_is_tried_where_the_rules_allow_it(rules, players, impossible):
    untried = set()
    for reasoning in REASONING:
        try:
            assert tried(reasoning, Server(deduce=places).reply, [(rules, players)]) is None
        except NoSuchRecord:
            untried.add(reasoning)
    assert untried == impossible


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda _: {"error": "unknown op"}, "unknown op"),
        (lambda good: {"places": {**good, "Plum": []}}, "'Plum', which is no card"),
        (lambda good: {"places": dict(list(good.items())[1:])}, "lacks 'scarlet'"),
        (lambda good: {"places": {**good, "rope": [4]}}, "seats from 0 to 3"),
        (lambda good: {"places": {**good, "rope": [True]}}, "seats from 0 to 3"),
        (lambda good: {"places": {**good, "rope": None}}, "must be a list"),
    ],
)
def test_a_malformed_reply_is_a_protocol_error(change, message):
    with pytest.raises(ReplyError, match=message):
        tried("start", lambda request: change(ADAPTER["places"](request["record"])))


def test_places_are_a_set_and_a_seat_may_be_written_as_a_float():
    def send(request):
        given = ADAPTER["places"](request["record"]).items()
        return {"places": {c: [s and float(s) for s in seats * 2][::-1] for c, seats in given}}

    assert tried("passes", send) is None


def test_the_case_ids_stay():
    kinds = (
        "start seen-cards passes own-look revealed-hands centre unseen-shows hand-sizes old-shows "
        "wrong-guesses shows-together hands-together whole-game"
    )
    ids = {check.id for check in all_checks()}
    assert {f"notepad.{kind}.{n}" for kind in kinds.split() for n in range(3)} <= ids


def test_serve_deduces_but_loads_no_solver_until_it_is_asked():
    served = partial(subprocess.run, capture_output=True, text=True, timeout=120, check=True)
    command = [sys.executable, "-X", "importtime", "-m", "khfs_verify", "serve"]
    greeted = served(command, input='{"op":"hello","protocol":1}\n')
    assert json.loads(greeted.stdout)["deduces"] is True
    assert not {"numpy", "z3"} & set(greeted.stderr.split())
    game = example_game().ask(0, "QS", "3H").show(1, "3H")
    records = map(record_to_json, (game.record_for(0), game.record()))
    lines = "".join(json.dumps({"op": "deduce", "record": record}) + "\n" for record in records)
    seen, full = map(json.loads, served(command, input=lines).stdout.splitlines())
    assert (seen["places"]["3H"], seen["places"]["QS"]) == ([1], [1, 2, 3, None])
    assert "not a full one" in full["error"]
