"""The example notepad passes, and each fault that such programs have had is caught."""

import json
import runpy
import subprocess
import sys
from functools import partial
from random import Random
from unittest.mock import patch

import pytest

from khfs_ref import Accusation, Ask, Rules, record_to_json
from khfs_ref.protocol import Server
from khfs_verify import check, deduce
from khfs_verify.conformance.checks.catalogue import all_checks
from khfs_verify.conformance.notepads.comparison import NoSuchRecord, try_notepad
from khfs_verify.conformance.notepads.reference import REASONING, places
from khfs_verify.conformance.protocol.connection import ReplyError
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
    return try_notepad(kind, send, tables, random, **options)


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
        (IgnoresHandSizes, "hand-sizes", 20),
        (NeverRevisitsAShow, "old-shows", 6),
        (IgnoresWrongGuesses, "wrong-guesses", 4),
        (OneNoteAtATime, "shows-together", 4),
    ],
)
def test_missing_reasoning_is_named_with_our_reasons(notepad, reasoning, most_turns):
    wrong = tried(reasoning, behind_the_adapter(notepad))
    assert wrong.cause == ("NOTE-2", reasoning)
    assert REASONING[reasoning] in wrong.summary
    assert wrong.place in set(wrong.actual) - set(wrong.expected)
    assert wrong.hints[0].startswith("At event")
    assert sum(isinstance(e, Ask | Accusation) for e in wrong.record.events) <= most_turns
    assert check(wrong.record).ok
    assert tried(reasoning, behind_the_adapter(notepad), complete=False) is None


def test_hands_that_must_be_filled_together_catch_a_notepad_that_takes_one_note_at_a_time():
    wrong = tried("hands-together", behind_the_adapter(OneNoteAtATime))
    assert wrong.cause in {("NOTE-2", "hands-together"), ("NOTE-2", "shows-together")}


def test_a_card_in_two_hands_shows_after_one_question():
    wrong = tried("whole-game", behind_the_adapter(LetsACardBeInTwoHands))
    assert (wrong.rule, wrong.place, len(wrong.actual)) == ("NOTE-2", 1, 2)
    assert sum(isinstance(event, Ask) for event in wrong.record.events) <= 2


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
    assert wrong.rule == "NOTE-1"
    assert sum(isinstance(e, Ask | Accusation) for e in wrong.record.events) <= most_turns
    assert deduce(wrong.record).counts[wrong.card][-1 if wrong.place is None else wrong.place] > 0
    piles = dict(pile.split(": ") for pile in wrong.hints[0].split(": ", 1)[1][:-1].split("; "))
    assert wrong.card in piles["centre" if wrong.place is None else f"seat {wrong.place}"].split()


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
