import copy
import pickle
from collections import Counter
from contextlib import nullcontext

import pytest
from hypothesis import given
from hypothesis import strategies as st

from khfs_ref import PRESETS, Accuse, Ask, BadInput, Deck, Refused, Rules, Show, deal, new_game
from khfs_verify import strategies
from support import HANDS, SOLUTION, example_game

SMALL = Deck.custom({"a": ["a0", "a1", "a2", "a3"], "b": ["b0", "b1", "b2", "b3"]})


def test_an_action_leaves_the_earlier_game_as_it_was():
    game = example_game()
    asked = game.ask(0, "QS", "3H")
    assert (game.phase, game.events) == ("ask", ())
    assert (asked.phase, asked.to_act, asked.legal_actions()) == ("show", 1, (Show(1, "3H"),))


def test_a_seed_gives_the_same_deal_and_all_deals_of_a_small_deck_are_about_as_likely():
    assert deal(seed=7) == deal(seed=7) != deal(seed=8)
    rules = Rules(Deck.custom({"a": ["a0", "a1", "a2"], "b": ["b0", "b1", "b2"]}))
    seen = Counter(deal(2, rules, seed=seed).hands for seed in range(10_800))
    assert len(seen) == 9 * 6
    assert 140 < min(seen.values()) <= max(seen.values()) < 260


@given(strategies.games(strategies.new_games(strategies.rule_sets(st.just(SMALL)), [2, 3, 4])))
def test_the_listed_actions_are_exactly_the_accepted_ones(game):
    def is_accepted(action):
        try:
            return bool(game.apply(action))
        except Refused:
            return False

    deck, seats = game.rules.deck, range(game.players)
    addressees = seats if game.rules.answers == "chosen" else [None]
    actions = [Ask(s, cards, to) for s in seats for to in addressees for cards in deck.combinations]
    actions += [Accuse(seat, cards) for seat in seats for cards in deck.combinations]
    actions += [Show(seat, card) for seat in seats for card in deck.cards]
    assert Counter(game.legal_actions()) == Counter(filter(is_accepted, actions))


def test_a_very_long_game_can_be_viewed_copied_and_dropped():
    game = example_game(turns="free")
    for _ in range(30_000):
        game = game.ask(0, *SOLUTION)
    assert len(game.view(1).events) == 120_000
    assert pickle.loads(pickle.dumps(game)) == copy.copy(game) == game


@pytest.mark.parametrize(
    ("solution", "hands", "rule"),
    [
        (SOLUTION, HANDS[:1], "TABLE-1"),
        (("KH",), HANDS, "DEAL-1"),
        (("KH", "KH"), HANDS, "DEAL-1"),
        (SOLUTION, (HANDS[0][1:], *HANDS[1:]), "DEAL-2"),
        (SOLUTION, ((*HANDS[0], "JC"), *HANDS[1:]), "DEAL-2"),
        (SOLUTION, (HANDS[0][1:], (*HANDS[1], "JC"), *HANDS[2:]), "DEAL-3"),
    ],
)
def test_a_bad_deal_names_its_rule(solution, hands, rule):
    with pytest.raises(Refused) as refusal:
        new_game(solution, hands)
    assert refusal.value.rule == rule


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"turn": "free"}, "did you mean 'turns'"),
        ({"turns": "fre"}, "did you mean 'free'"),
        ({"out_players_ask": 1}, "false or true"),
        ({"house": {"calm": 1}}, "names and formulas"),
        ({"house": ["not lapsed"]}, "names and formulas"),
        ({"deck": "clue"}, "did you mean 'cluedo'"),
        ({"deck": {"a": ["x", "y"]}}, "2 to 8 kinds"),
        ({"deck": {"a": ["x", "y"], "b": ["x", "z"]}}, "twice"),
        ({"deck": {"a": ["x", "y"], "b": "zw"}}, "list of two or more"),
        ({"deck": {"a": ["x", "y"], "b": [[], 3]}}, "not a name"),
        ({"deck": {"a": ["x", "y"], "b": list(map(str, range(63)))}}, "at most 64"),
        ({"deck": {k: [f"{k}{i}" for i in range(10)] for k in "abcde"}}, "50,000"),
    ],
)
def test_bad_rules_are_refused_with_the_cause(options, message):
    with pytest.raises(Refused, match=message):
        Rules.from_json(options)


@pytest.mark.parametrize(
    ("leftovers", "size", "rule"),
    [("face_up", 4, "DEAL-7"), ("none", 4, "DEAL-7"), ("face_up", 5, None)],
)
def test_as_few_cards_as_possible_lie_face_up(leftovers, size, rule):
    hands, face_up = [hand[:size] for hand in HANDS], [c for hand in HANDS for c in hand[size:]]
    with pytest.raises(Refused, match=rule) if rule else nullcontext():
        assert new_game(SOLUTION, hands, Rules(leftovers=leftovers), face_up).view().face_up == ()


def test_leftovers_lie_face_up_for_all_to_see_under_that_option_alone():
    game = deal(6, Rules(leftovers="face_up"), seed=1)
    assert (game.hand_sizes, len(game.face_up)) == ((3,) * 6, 2)
    assert game.view().to_json()["face_up"] == list(game.face_up)
    assert "face_up" not in example_game().view().to_json()


def test_a_game_cannot_enforce_house_rules_and_says_so():
    rules = Rules(house={"calm": "not lapsed"})
    assert Rules.from_json(rules.to_json()) == rules != rules.without_house()
    for start in (lambda: deal(4, rules), lambda: new_game(SOLUTION, HANDS, rules)):
        with pytest.raises(Refused, match=r"'calm'.*OPTION-1"):
            start()


def test_uneven_hands_go_to_the_first_seats():
    assert deal(4, PRESETS["cluedo"]).hand_sizes == (5, 5, 4, 4)


@pytest.mark.parametrize("seat", [-1, -2, 4])
def test_there_is_no_view_for_no_seat(seat):
    with pytest.raises(BadInput, match="no seat"):
        example_game().view(seat)
