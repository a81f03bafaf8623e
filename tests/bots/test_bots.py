from random import Random

import pytest
from hypothesis import given, settings

from khfs_ref import PRESETS, Accusation, BadInput, Rules, deal, new_game
from khfs_ref.records.referee import transcribe
from khfs_verify import deduce, review, simulate, strategies
from khfs_verify.bots.doubt import is_plainly_open
from khfs_verify.bots.estimates import telling_question
from khfs_verify.bots.simulation import _share, play_out
from khfs_verify.bots.table import next_action, seat_bots
from khfs_verify.knowledge.counting.odds import solve
from khfs_verify.knowledge.counting.puzzle import puzzle_of
from khfs_verify.knowledge.evidence import gather
from khfs_verify.selfcheck.samples import random_play
from support import HANDS, example_game


@settings(max_examples=25)
@given(strategies.new_games())
def test_under_any_rules_deducing_bots_end_the_game_and_never_guess_wrong(start):
    game = play_out(start.rules, ["deducing"] * start.players, 1)
    assert game.winner is not None
    assert game.out == ()


@pytest.mark.parametrize("seed", range(5))
def test_a_deducing_bot_accuses_the_moment_it_knows(seed):
    game = play_out(Rules(), ["deducing"] * 4, seed)
    found = review(game.record())
    assert found.guesses[0].knew
    assert len({discovery.questions for discovery in found.discoveries}) == 1


def test_a_bot_acts_alike_in_games_that_look_alike_to_it():
    twin = new_game(("KS", "9H"), (*HANDS[:3], ("JS", "QS", "KH", "5H", "10H")))
    actions = {
        next_action(g, seat_bots(["deducing"] * 4, Rules(), 1)) for g in (example_game(), twin)
    }
    assert len(actions) == 1


def test_doubt_is_never_claimed_once_the_solution_is_known_and_estimates_are_near_the_best():
    random, plain, ratios = Random(1), [], []
    for seed in range(8):
        for game in list(random_play(deal(4, seed=seed), 70, random, boldness=0))[::4]:
            puzzle = puzzle_of(gather(transcribe(game.record_for(0))))
            odds = solve(puzzle)
            plain.append((is_plainly_open(puzzle, random), len(odds.solutions) > 1))
            if len(odds.solutions) > 1:
                bits = {each.cards: each.bits for each in deduce(game.record(), 0).advice()}
                chosen = telling_question(odds, game.rules.deck, 0, random)
                ratios.append(bits[chosen] / max(bits.values()))
    assert (True, False) not in plain
    assert {(True, True), (False, False)} <= set(plain)
    assert sum(ratios) / len(ratios) > 0.95


def test_results_depend_on_the_seed_but_not_on_the_processes():
    found = simulate(60, bots=["random"], jobs=2)
    assert found == simulate(60, bots=["random"], jobs=1)
    assert found != simulate(60, bots=["random"], seed=2)
    assert sum(share.value for share in (*found.wins, found.no_winner)) == pytest.approx(1)
    assert found.questions.low < found.questions.value < found.questions.high


def test_deduction_beats_chance():
    found = simulate(20, 3, PRESETS["cluedo"], bots=["random", "deducing", "random"])
    assert found.wins[1].low > 0.7
    assert any(isinstance(e, Accusation) for e in play_out(Rules(), ["random"] * 4, 1).events)


def test_wilsons_interval_matches_its_textbook_values():
    assert (_share(5, 10).low, _share(5, 10).high) == pytest.approx((0.2366, 0.7634), abs=1e-4)
    assert (_share(0, 10).low, _share(0, 10).high) == pytest.approx((0, 0.2775), abs=1e-4)


@pytest.mark.parametrize(
    ("bots", "message"), [(["deducer"], "did you mean 'deducing'"), (["random"] * 2, "or 4, not 2")]
)
def test_a_wrong_list_of_bots_is_refused(bots, message):
    with pytest.raises(BadInput, match=message):
        simulate(2, bots=bots)
