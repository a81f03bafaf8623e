"""Each policy plays legal games, the same for a seed, and favours what it says it does."""

from itertools import islice
from random import Random

import pytest

from khfs_ref import PRESETS, Accuse, Ask, Rules, deal, load_rules
from khfs_verify.games.generate import (
    ClosingIn,
    CornerCases,
    QuickEnding,
    Uniform,
    play,
    play_under_house_rules,
)
from khfs_verify.games.position import dealt
from support import ROOT

POLICIES = {
    "uniform": lambda random, start: Uniform(random, 0.2),
    "corner cases": lambda random, start: CornerCases(random, 0.2),
    "closing in": ClosingIn,
    "quick ending": lambda random, start: QuickEnding(random, guesses_right=False),
}


def actions(policy, seed, rules):
    start = deal(2 if rules.hand_size else 4, rules, seed=seed)
    moves = play(start, POLICIES[policy](Random(seed), start))
    return [action for action, _ in islice(moves, 30)]


@pytest.mark.parametrize("policy", POLICIES)
@pytest.mark.parametrize("rules", [*PRESETS.values(), Rules(answers="chosen", turns="free")])
def test_a_seed_fixes_the_game(policy, rules):
    assert actions(policy, 1, rules) == actions(policy, 1, rules) != actions(policy, 2, rules)


def test_corner_cases_lapse_more_often_than_uniform_play():
    def lapses(policy):
        games = (play(deal(seed=seed), policy(Random(seed), 0)) for seed in range(100))
        moves = (move for game in games for move in islice(game, 20))
        return sum(isinstance(action, Ask) and game.phase == "ask" for action, game in moves)

    assert lapses(CornerCases) > 1.5 * lapses(Uniform)


@pytest.mark.parametrize("guesses_right", [False, True])
def test_a_quick_ending_ends_as_it_is_told(guesses_right):
    *_, (action, end) = play(deal(seed=3), QuickEnding(Random(3), guesses_right=guesses_right))
    assert isinstance(action, Accuse)
    assert end.winner == (action.player if guesses_right else None)


def test_house_rules_are_kept():
    start = dealt(load_rules(ROOT / "examples" / "house" / "no-bluffs.json"), 4, Random(1))
    *_, end = islice(play_under_house_rules(start, CornerCases(Random(1), 0)), 30)
    questions = [event for event in end.game.events if isinstance(event, Ask)]
    assert len(questions) >= 15
    assert not any(set(ask.cards) & set(end.game.hands[ask.player]) for ask in questions)


def test_play_stops_where_house_rules_allow_nothing():
    start = dealt(Rules.from_json({"house": {"silence": "not asks(0)"}}), 4, Random(1))
    assert list(play_under_house_rules(start, Uniform(Random(1), 0))) == []
