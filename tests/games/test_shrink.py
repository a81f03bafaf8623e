"""The minimiser reaches a local minimum, and the repair always gives a legal game."""

from itertools import islice
from random import Random

import pytest

from khfs_ref import Accuse, Ask, Rules, Show, deal, replay
from khfs_ref.records.excerpts import actions_of
from khfs_verify.games.generate import CornerCases, play
from khfs_verify.games.position import dealt
from khfs_verify.games.shrink import (
    PlannedTurn,
    deletions,
    minimise,
    minimising,
    reassigned,
    repair,
    turns_of,
)

DIRECTED = Rules(answers="chosen")


def has_3_and_70(_best, items):
    return items if {3, 70} <= set(items) else None


def test_all_that_does_not_matter_is_deleted():
    assert minimise(list(range(100)), deletions, has_3_and_70) == [3, 70]


def test_a_short_list_loses_every_run_the_longest_first():
    assert ["".join(rest) for rest in deletions("abc")] == ["", "c", "a", "bc", "ac", "ab"]


def test_the_caller_gets_control_back_after_each_try():
    tried = []

    def test(_best, number):
        tried.append(number)
        return number if number >= 7 else None

    tries = minimising(9, lambda number: (0, number - 1), test)
    assert [(best, len(tried)) for best in tries] == [
        (9, 1),
        (8, 2),
        (8, 3),
        (7, 4),
        (7, 5),
        (7, 6),
    ]


def test_the_test_may_return_another_example_and_a_key_is_tried_once():
    tried = []

    def test(_best, number):
        tried.append(number)
        return number // 2 if number > 10 else None

    assert minimise(100, lambda number: (0, number - 1), test, key=int) == 11
    assert tried == [0, 99, 48, 23, 10]


def test_giving_up_keeps_the_best_so_far():
    tried = []

    def test(_best, number):
        tried.append(number)
        return number

    assert minimise(9, lambda number: [number - 1], test, give_up=lambda: len(tried) == 2) == 7


@pytest.mark.parametrize("rotate", [False, True])
@pytest.mark.parametrize("rules", [Rules(), DIRECTED, Rules(answers="all", accusers="turn")])
def test_any_turns_can_be_left_out_and_none_need_be(rules, rotate):
    start = deal(4, rules, seed=2)
    games = [game for _, game in islice(play(start, CornerCases(Random(2), 0.1)), 16)]
    whole = next(game for game in reversed(games) if game.phase != "show")
    turns = turns_of(actions_of(whole.events))
    assert len(turns) > 4
    assert len(turns_of(actions_of(repair(start, turns, rotate=rotate).events))) == len(turns)
    for rest in deletions(turns):
        game = repair(start, rest, rotate=rotate)
        assert replay(game.record()) == game
        assert game.phase != "show"


def test_a_turn_falls_to_a_seat_that_may_take_it():
    game = deal(4, DIRECTED, seed=1)
    cards = game.solution
    assert reassigned(game, Ask(2, cards, to=3)) == Ask(0, cards, to=3)
    assert reassigned(game, Ask(2, cards, to=0)) == Ask(0, cards, to=1)
    assert reassigned(game, Ask(2, cards, to=0), rotate=True) == Ask(0, cards, to=2)
    assert reassigned(game, Accuse(0, cards)) is None  # nobody may guess before a question


def test_the_preferred_card_is_shown():
    game = deal(4, seed=1)
    cards = next(c for c in game.rules.deck.combinations if set(c) <= set(game.hands[1]))
    for card in cards:
        assert Show(1, card) in repair(game, [PlannedTurn(Ask(0, cards), (card,))]).events


def test_a_repair_may_break_a_house_rule():
    rules = Rules.from_json(
        {"house": {"no bluffs": "not exists c in cards: named(c) and holds(0, c)"}}
    )
    start = dealt(rules, 4, Random(1))
    own = start.game.hands[0][0]
    bluff = next(cards for cards in rules.deck.combinations if own in cards)
    bluffed, honest = (
        repair(start.game, [PlannedTurn(Ask(1, cards))]) for cards in (bluff, start.game.solution)
    )
    assert start.attempt(bluffed.events[0]) is None
    lapsed = start.after_all(actions_of(honest.events))
    assert lapsed.record().events[0] == Ask(0, start.game.solution)
