"""Claims where cards lie face down, or a hand size is set."""

import pytest

from khfs_ref import PRESETS, Refused, Rules
from khfs_verify import check, prove_claim
from khfs_verify.claims.verdicts import smaller_deck
from khfs_verify.selfcheck.small_claims import check_claim

DUEL = PRESETS["cluedo-duel"]
DECK = {"a": ["a0", "a1", "a2"], "b": ["b0", "b1", "b2"]}
AFTER_A_LAPSE = "lapsed and asker(0) and named(rope) -> K(0, holds(0, rope) or hidden(rope){})"


def test_a_lapse_no_longer_means_own_or_hidden():
    result = prove_claim(AFTER_A_LAPSE.format(""), DUEL, seconds=600)
    assert (result.players, result.depth, result.shortest) == ((2,), 1, True)
    assert len(result.counterexample.face_down) == 4
    assert check(result.counterexample).ok


@pytest.mark.parametrize(
    "claim",
    [
        AFTER_A_LAPSE.format(" or face_down(rope)"),
        "count(c in cards: face_down(c)) = 4",
    ],
)
def test_a_true_claim_about_the_game_for_two_is_proved(claim):
    result = prove_claim(claim, DUEL, seconds=600)
    assert (result.status, result.checked) == ("proved", ("games", "invariant"))


@pytest.mark.parametrize(("rules", "seats"), [(DUEL, 2), (Rules(leftovers="face_down"), 3)])
def test_no_answer_gives_the_solution_away(rules, seats):
    claim = "so_far(not exists s in seats: accuses(s)) -> not solved(0)"
    result = prove_claim(claim, rules, seats, seconds=600)
    assert (result.status, result.checked) == ("proved", ("games", "invariant"))


@pytest.mark.parametrize(
    ("leftovers", "claim", "status"),
    [
        ("face_down", "passes(1) and named(a0) -> C(holds(0, a0) or hidden(a0))", "refuted"),
        ("face_down", "not asked(1) -> not K(0, face_down(a0))", "proved"),
        ("face_down", "not K(0, face_down(a0) or hidden(a0))", "refuted"),
        ("face_up", "C(not face_down(a0))", "proved"),
        ("face_up", "count(c in cards: K(0, not hidden(c))) <= 2", "refuted"),
    ],
)
def test_a_set_hand_size_against_brute_force(leftovers, claim, status):
    rules = Rules(DECK, leftovers, accusers="asker", hand_size=1)
    assert check_claim(claim, rules, 2, 1).status == status


def test_a_table_that_the_cards_do_not_reach_round_is_refused():
    with pytest.raises(Refused, match="DEAL-9"):
        prove_claim("true", DUEL, 3)


def test_a_smaller_deck_still_has_a_card_face_down():
    smaller = smaller_deck(DUEL, 2, ())
    assert (len(smaller.deck.cards), smaller.hand_size) == (6, None)
