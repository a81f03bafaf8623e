from dataclasses import replace
from random import Random

import numpy as np
import pytest

from khfs_ref import PRESETS, Accuse, Ask, Fact, Rules, Show, load_rules, new_game
from khfs_ref.core.rules import OPTIONS
from khfs_ref.records.referee import transcribe
from khfs_verify import check, deduce, review
from khfs_verify.bots.deductions import Deductions
from khfs_verify.bots.heuristics import deducing_bot, random_bot
from khfs_verify.bots.information import fitted_marginals, most_informative_question
from khfs_verify.bots.table import default_players, ending_of, play_out
from khfs_verify.deduction.counting import layered_dp
from khfs_verify.deduction.counting.model_counting import Odds, count_residual
from khfs_verify.deduction.evidence import gather
from khfs_verify.deduction.propagation import propagate
from khfs_verify.formulas.elaborate import table_of
from khfs_verify.games.position import Position, dealt
from khfs_verify.selfcheck.samples import numbered_deck
from support import HANDS, ROOT, example_game

SMALL = Rules(deck={"picture": list("abcd"), "number": list("vwxyz")}, leftovers="dealt")
HOUSES = {path.stem: load_rules(path) for path in sorted(ROOT.glob("examples/house/*.json"))}
VARIANTS = {
    **PRESETS,
    **{
        f"{option}={value}": replace(Rules(leftovers="dealt"), **{option: value})
        for option, values in OPTIONS.items()
        for value in values[1:]
    },
    "orchid": replace(PRESETS["cluedo-box"], deck="orchid", answers="chosen", leftovers="face_up"),
    "eight kinds": Rules(
        deck={k: [f"{k}{n}" for n in range(2)] for k in "abcdefgh"}, leftovers="dealt"
    ),
    **HOUSES,
    "whoever-knows-accuses": replace(HOUSES["whoever-knows-accuses"], deck=numbered_deck((4, 4))),
}


def moments(rules, bots, seed=1):
    start = dealt(rules, len(bots), Random(seed))
    return [start, *play_out(start, bots, seed)]


def at_table(game):
    return Position.start(table_of(game.rules, game.players), game)


def seats_for(rules):
    return default_players(rules) if rules.leftovers == "none" or rules.hand_size else 3


@pytest.mark.parametrize("rules", VARIANTS.values(), ids=VARIANTS)
def test_under_any_rules_bots_end_a_legal_game_and_guess_wrong_only_if_cards_lie_face_down(rules):
    bots = [random_bot, *[deducing_bot] * (seats_for(rules) - 1)]
    last = moments(rules, bots)[-1]
    assert check(last.record()).ok
    if last.game.face_down:
        assert last.game.phase == "over"
    else:
        assert ending_of(last) == "won"
        assert set(last.game.out) <= {0}


@pytest.mark.parametrize("answers", OPTIONS["answers"])
@pytest.mark.parametrize(("players", "hand_size"), [(2, 2), (2, 3), (3, 1), (3, 2)])
def test_a_bot_guesses_just_when_no_question_can_tell_it_more(answers, players, hand_size):
    def spy(turn):
        action = deducing_bot(turn)
        if turn.accusations:
            solutions = turn.notepad.solutions
            can_learn = turn.notepad.advice()[0].bits > 0
            assert turn.is_stuck == (len(solutions) > 1 and not can_learn)
            assert isinstance(action, Accuse) == (not can_learn)
            assert can_learn or solutions[action.cards] == max(solutions.values())
        return action

    rules = replace(SMALL, leftovers="face_down", hand_size=hand_size, answers=answers)
    assert moments(rules, [spy] * players)[-1].game.phase == "over"


def test_a_bot_that_house_rules_keep_from_learning_guesses_after_ten_rounds():
    rules = replace(SMALL, house={"one question": "questions = 0 or (named(a) and named(v))"})
    played = moments(rules, [deducing_bot] * 2)
    guessing = next(each for each in played if each.game.out or each.game.phase == "over")
    seat = guessing.game.latest[0].player
    record = guessing.record_for(seat)
    deals = [deduce(record, after=guessing.questions - ago).deals for ago in (21, 20, 0)]
    assert deals[0] > deals[1] == deals[2]
    assert played[-1].game.phase == "over"


def test_a_bot_that_knows_the_solution_waits_until_it_may_say_so():
    rules = replace(SMALL, house={"late": "forall s in seats: accuses(s) -> asked(40)"})
    last = moments(rules, [deducing_bot] * 2)[-1]
    assert (last.questions, last.game.out, ending_of(last)) == (40, (), "won")


@pytest.mark.parametrize("seed", range(5))
def test_a_deducing_bot_accuses_the_moment_it_knows(seed):
    found = review(moments(Rules(), [deducing_bot] * 4, seed)[-1].record())
    assert found.guesses[0].knew
    assert len({discovery.questions for discovery in found.discoveries}) == 1


@pytest.mark.parametrize("rules", [r for r in VARIANTS.values() if r.deck == Rules().deck], ids=str)
def test_the_shortcuts_give_the_solution_exactly_when_the_notepad_does(rules):
    small = replace(rules, deck=SMALL.deck, leftovers=rules.leftovers.replace("none", "dealt"))
    compared = 0
    for seed in range(2):
        start, *later = moments(small, [random_bot] * 3, seed)
        deductions = Deductions(start, 1)
        for position in (each for each in later[:25] if each.game.phase == "ask"):
            assert deductions.solution(position) == deduce(position.record_for(1)).solution
            compared += 1
    assert compared > 4


ABOUT_SECRETS = {
    "show the number": "forall s in seats: forall p in picture: shows(s, p) -> "
    "not exists n in number: named(n) and holds(s, n)",
    "name your picture": "forall s in seats: asks(s) and (exists c in picture: holds(s, c)) -> "
    "exists c in picture: named(c) and holds(s, c)",
    "guess no card of your own": "forall s in seats: forall c in cards: "
    "accuses(s) and guessed(c) -> not holds(s, c)",
    "from the deal on": "count(c in picture: holds(0, c)) = 1 and not hidden(v)",
    "together": "(hidden(a) and hidden(v)) or (holds(1, a) and holds(1, v))",
    "with constants": "forall c in picture: same(c, a) -> not hidden(c)",
    **dict(HOUSES["show-it-again"].house),
    **dict(HOUSES["no-bluffs"].house),
}


@pytest.mark.parametrize("name", ABOUT_SECRETS)
def test_following_the_house_rules_gives_what_the_seats_own_record_gives(name):
    def rash_bot(turn):
        guesses = turn.may_wait and turn.random.random() < 0.2
        return turn.random.choice(turn.accusations) if guesses else random_bot(turn)

    rules = replace(SMALL, house={name: ABOUT_SECRETS[name], "public": "questions < 99"})
    for seed in range(6):
        start, *later = moments(rules, [rash_bot, random_bot, random_bot], seed)
        deductions = Deductions(start, 1)
        for position in (each for each in [start, *later[:20]] if each.game.phase == "ask"):
            plain = propagate(gather(transcribe(position.record_for(1))))
            assert deductions.residual(position) == plain
            odds = Odds.of(plain, layered_dp.count(plain, layered_dp.WorkBudget(1e9)))
            assert count_residual(plain) == odds  # which drops the redundant conditions
            assert bool(deductions.solution(position)) == (len(odds.solutions) == 1)


def test_a_bot_acts_alike_in_games_that_look_alike_to_it():
    twin = new_game(("KS", "9H"), (*HANDS[:3], ("JS", "QS", "KH", "5H", "10H")))
    firsts = [next(play_out(at_table(g), [deducing_bot] * 4, 1)) for g in (example_game(), twin)]
    assert firsts[0].game.latest[0] == firsts[1].game.latest[0]


def test_the_estimated_chances_and_the_question_chosen_are_near_the_exact_ones():
    errors, ratios = [], []
    for seed in range(3):
        start, *later = moments(Rules(), [deducing_bot] * 4, seed)
        deductions = Deductions(start, 0)
        for position in [each for each in later if each.game.phase == "ask"][:-1:2]:
            notepad, residual = deduce(position.record_for(0)), deductions.residual(position)
            exact = np.array(list(notepad.counts.values())) / notepad.deals
            errors.append(abs(fitted_marginals(residual) - exact).max())
            bits = {each.cards: each.bits for each in notepad.advice()}
            questions = [Ask(0, cards) for cards in bits]
            chosen = most_informative_question(questions, residual, Rules(), Random(1))
            ratios.append(bits[chosen.cards] / max(bits.values()))
    assert np.mean(errors) < 0.05
    assert np.mean(ratios) > 0.9


def test_a_deducing_bot_shows_the_asker_the_same_card_again():
    position = at_table(example_game(turns="free"))
    for action in (Ask(0, ("JD", "5H")), Show(1, "JD"), Ask(0, ("JD", "3H"))):
        position = position.after(action)
    shows = {next(play_out(position, [deducing_bot] * 4, n)).game.latest for n in range(8)}
    assert shows == {(Show(1, "JD"),)}


def test_beliefs_are_used_until_they_contradict_what_was_seen():
    start = at_table(example_game())
    true = [Fact(seat, card, True) for seat in (1, 2, 3) for card in HANDS[seat]]
    assert Deductions(start, 0).solution(start, true) == ("KH", "5H")
    assert Deductions(start, 0).solution(start, [*true, Fact(1, HANDS[0][0], True)]) is None


def test_a_house_rule_limits_the_actions_and_informs_the_notepad():
    turns = []

    def spy(turn):
        turns.append(turn)
        return deducing_bot(turn)

    moments(HOUSES["no-bluffs"], [spy] * 4, seed=2)
    asking = [turn for turn in turns if turn.questions]
    assert all(set(q.cards).isdisjoint(t.view.hand) for t in asking for q in t.questions)
    second = asking[1]
    assert [second.notepad.counts[card][0] for card in second.view.events[0].cards] == [0, 0]
    places = second._deductions().residual(second._position).places
    assert not any(0 in places[Rules().deck.cards.index(c)] for c in second.view.events[0].cards)


def test_only_deals_that_keep_the_house_rules_are_dealt():
    rules = Rules(house={"the king is hidden": "hidden(KH)"})
    assert {dealt(rules, 4, Random(seed)).game.solution[0] for seed in range(5)} == {"KH"}


def test_when_no_question_is_left_the_bots_must_guess():
    last = moments(Rules(house={"short": "questions <= 2"}), [deducing_bot] * 4)[-1]
    assert (last.questions, last.game.phase) == (2, "over")


def test_who_may_accuse_is_the_engines_to_say():
    offered = []

    def spy(turn):
        offered.append((turn.seat, turn.may_wait, bool(turn.accusations)))
        return deducing_bot(turn)

    next(play_out(at_table(example_game(accusers="turn")), [spy] * 4, 1))
    assert offered == [(0, True, True), (0, False, True)]
