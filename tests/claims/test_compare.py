import re
from dataclasses import replace

import pytest

from khfs_ref import PRESETS, Pass, Refused, Rules, load_rules
from khfs_ref.records.excerpts import actions_of
from khfs_verify import check, compare
from khfs_verify.claims.findings import second_opinion

DECK = {"a": ["a0", "a1", "a2"], "b": ["b0", "b1", "b2"]}


@pytest.mark.parametrize(
    ("other", "actions", "said"),
    [
        (Rules(leftovers="dealt"), 0, "DEAL-3"),
        (PRESETS["cluedo"], 0, "DEAL-1"),
        (Rules(turns="free"), 0, "no seat has the turn"),
        (Rules(leftovers="face_up"), 0, "DEAL-7"),
        (Rules(leftovers="face_down"), 0, "DEAL-8"),
        (Rules(turns="after_shower"), 2, "asks next"),
        (Rules(accusers="turn"), 1, "ACCUSE-2"),
        (Rules(answers="all"), 2, "shows|passes|owes a card"),
        (Rules(answers="chosen"), 1, "ASK-4"),
        (Rules(shown_to="everyone"), 2, "shows"),
        (Rules(out_hand="revealed"), 2, "reveals"),
        (Rules(deck="orchid"), 0, "DEAL-1"),
        (Rules(house={"h": "not lapsed"}), 1, "HOUSE-1"),
        (Rules(house={"h": "not holds(0, a0)"}), 0, "HOUSE-1"),
        (Rules(accusers="asker"), 2, "ACCUSE-5"),
        (Rules(wrong_guess="announced"), 2, "accuses: wrong"),
        (Rules(out_players_ask=True), 2, "asks next"),
        (Rules(last_player="wins"), 4, "has won"),
    ],
    ids=repr,
)
def test_each_option_shows_in_a_shortest_game_from_either_side(other, actions, said):
    players = None if other.leftovers != "none" else 4
    one = Rules()
    if other.deck == one.deck and other.leftovers == "none":  # a small deck is quicker
        one, other = (replace(each, deck=Rules(DECK).deck) for each in (one, other))
    for found in (
        compare(one, other, players, seconds=600),
        compare(other, one, players, seconds=600),
    ):
        assert not found.same
        assert check(found.game).ok
        assert sum(not isinstance(event, Pass) for event in found.game.events) == actions
        assert re.search(said, " ".join(found.outcomes)) or "DEAL-1" in said


@pytest.mark.parametrize(
    ("one", "other", "players"),
    [
        (Rules(DECK), Rules(DECK), None),
        (Rules(DECK), Rules(DECK, answers="all"), 2),
        (
            Rules(DECK, house={"one": "not guessed(a0)"}),
            Rules(
                {"y": DECK["b"], "x": DECK["a"][::-1]}, house={"other": "so_far(not guessed(a0))"}
            ),
            2,
        ),
        (Rules(), Rules(leftovers="dealt"), 4),
        (Rules(DECK, "face_down"), Rules(DECK, "face_down", hand_size=1), 3),
        (Rules(last_player="wins"), Rules(last_player="wins", out_players_ask=True), 2),
        (Rules(DECK), Rules({"y": DECK["b"][::-1], "x": DECK["a"]}), 2),
    ],
)
def test_rules_that_only_look_different_are_proved_the_same(one, other, players):
    assert compare(one, other, players).same


@pytest.mark.parametrize(
    ("other", "rules"),
    [
        ("cluedo-box", ["DEAL-8", "DEAL-9"]),
        ("cluedo-duel,leftovers=face_up", ["DEAL-7"]),
        ("cluedo-duel,hand_size=6", ["DEAL-9"]),
    ],
)
def test_another_way_of_dealing_shows_by_its_rule_at_a_table_that_both_have(other, rules):
    found = compare(PRESETS["cluedo-duel"], load_rules(other), every_rule=True)
    assert (found.game.players, len(found.game.face_down)) == (2, 4)
    assert [each.rule for each in found.differences if each.game.players == 2] == rules
    assert all(check(each.game).ok for each in found.differences)


def test_a_card_of_another_kind_shows_in_the_deal():
    moved = {"a": ["a0", "a1"], "b": ["a2", "b0", "b1", "b2"]}
    assert "a2" in compare(Rules(DECK), Rules(moved), 2).game.solution


def test_a_table_with_no_deal_under_either_is_refused():
    with pytest.raises(Refused, match="DEAL-3"):
        compare(Rules(), Rules(turns="free"), 3)


@pytest.mark.parametrize(
    ("other", "lengths"),
    [
        (Rules(DECK, shown_to="everyone", last_player="wins"), {"VIEW-8": 2, "END-2": 4}),
        (
            Rules(DECK, turns="free", wrong_guess="announced"),
            {"TURN-4": 0, "TURN-2": 1, "TURN-3": 2, "VIEW-4": 2},
        ),
        (
            Rules(DECK, answers="chosen", out_hand="revealed"),
            {"ASK-4": 1, "ANSWER-6": 1, "VIEW-9": 3},
        ),
        (Rules(DECK, answers="all", accusers="asker"), {"ANSWER-5": 2, "ACCUSE-5": 2}),
        (
            Rules(DECK, turns="after_shower", out_players_ask=True),
            {"TURN-5": 2, "TURN-1": 2, "TURN-3": 3},
        ),
        (
            Rules(DECK, house={"a": "not holds(0, a0)", "b": "not lapsed", "c": "true"}),
            {"a": 0, "b": 1},
        ),
    ],
    ids=repr,
)
def test_every_rule_on_which_two_sets_part_gets_a_shortest_game(other, lengths):
    found = compare(Rules(DECK), other, 4, every_rule=True, seconds=600)
    each_length = {d.house or d.rule: len(actions_of(d.game.events)) for d in found.differences}
    assert each_length == lengths
    assert list(each_length.values()) == sorted(lengths.values())
    assert len(actions_of(found.game.events)) == min(lengths.values())
    assert all(check(d.game).ok and len(set(d.outcomes)) == 2 for d in found.differences)


def test_other_deals_at_one_table_hide_nothing_at_another():
    found = compare(Rules(), Rules(leftovers="dealt", shown_to="everyone"), every_rule=True)
    assert [each.rule for each in found.differences] == ["DEAL-3", "VIEW-8"]
    assert compare(Rules(), PRESETS["cluedo"], 4, every_rule=True).note.startswith("their deals")


def test_the_same_has_a_certificate_that_cvc5_accepts():
    pytest.importorskip("cvc5")
    found = compare(Rules(DECK), Rules(DECK, answers="all"), 2, export=True, every_rule=True)
    assert (found.same, found.differences, found.checked) == (True, (), ("games", "invariant"))
    assert second_opinion(found.scripts, 600).agrees


@pytest.mark.parametrize(
    "one", [Rules(), Rules(leftovers="face_up", house={"none": "false"})], ids=repr
)
def test_rule_books_that_deal_differently_are_the_same_if_neither_has_a_deal(one):
    some_face_up = "exists c in cards: not hidden(c) and not (exists s in seats: holds(s, c))"
    found = compare(one, Rules(leftovers="dealt", house={"no": some_face_up}), 3, seconds=600)
    assert (found.same, found.note, found.checked) == (True, "neither allows any deal", ())
