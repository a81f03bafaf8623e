"""The four kinds of claim that need more than one method, under other rules than the standard."""

import re
from dataclasses import replace

import pytest

from khfs_ref import Deck, Rules, load_rules
from khfs_ref.core.dealing import usual_hand_sizes
from khfs_verify import check, find_game, prove_claim, query
from khfs_verify.claims import check as checking
from khfs_verify.claims.claim_file import load_claims
from khfs_verify.solvers.abc import abc_program
from support import ROOT, outside_data

NO_GUESS = "not (exists s in seats: accuses(s))"
SMALL = Deck.custom({"a": [f"a{n}" for n in range(5)], "b": [f"b{n}" for n in range(5)]})
TINY = Deck.custom({"a": ["a0", "a1", "a2"], "b": ["b0", "b1", "b2"]})
TABLES = {
    "cluedo-box": (load_rules("cluedo-box"), 4),
    "other options": (load_rules("answers=chosen,turns=free,leftovers=face_up"), 3),
    "no bluffs": (load_rules(str(ROOT / "examples" / "house" / "no-bluffs.json")), 4),
}


def claim_of_kind(kind, rules, seats):
    *others, last = asked = [f'"{cards[2]}"' for cards in rules.deck.kinds]
    one, another = asked[0], f'"{rules.deck.kinds[0][4]}"'
    shown = " and ".join(f"named({card})" for card in asked)
    passed = " and ".join(f"once(passes(1) and named({card}))" for card in others)
    hand = max(usual_hand_sizes(rules, seats))
    return {
        "old answers": f"once(shows(1) and {shown}) and {passed} -> C(holds(1, {last}))",
        "counting": f"count(c in cards: K(0, holds(1, c))) = {hand} -> Kw(0, holds(1, {one}))",
        "secrecy": f"so_far({NO_GUESS} and not named({one}) and not named({another})) "
        f"and holds(1, {another}) -> not K(0, hidden({one}))",
    }[kind]


def assert_is_proved(claim, rules, seats):
    result = prove_claim(claim, rules, seats, seconds=600)
    assert (result.status, result.checked, result.note) == ("proved", ("games", "invariant"), "")


@pytest.mark.parametrize(
    ("kind", "table"),
    [
        pytest.param(kind, table, marks=() if row == column else pytest.mark.thorough)
        for row, kind in enumerate(["old answers", "counting", "secrecy"])
        for column, table in enumerate(TABLES)
    ],
)
def test_each_kind_is_proved_without_abc(kind, table, monkeypatch):
    monkeypatch.setattr(checking, "abc_program", lambda: None)
    assert_is_proved(claim_of_kind(kind, *TABLES[table]), *TABLES[table])


@pytest.mark.skipif(not abc_program(), reason="there is no wheel of ABC for this platform")
@pytest.mark.parametrize("kind", ["old answers", "secrecy"])
def test_ic3_needs_no_template(kind, monkeypatch):
    monkeypatch.setattr(checking, "by_templates", lambda *_: (each for each in ()))
    assert_is_proved(claim_of_kind(kind, Rules(SMALL), 4), Rules(SMALL), 4)


@pytest.mark.parametrize(
    "claim",
    [
        "count(c in cards: once(shows(1, c))) <= count(c in cards: once(named(c)))",
        "not once(count(c in cards: once(shows(1, c) or shows(2, c))) > 10)",
        "accuses(1) and out(1) -> not K(0, guessed(QS))",
        "shows(1) and not asker(0) and K(0, hidden(QS)) -> previously(K(0, hidden(QS)))",
    ],
)
def test_other_forms_of_counting_and_secrecy(claim):
    assert_is_proved(claim, Rules(), 4)


@pytest.mark.parametrize("deck", [TINY, pytest.param(Rules().deck, marks=pytest.mark.thorough)])
@pytest.mark.parametrize(
    ("rules", "claim"),
    [
        ("out_hand=revealed", "out(1) and out(2) and out(3) -> solved(0)"),
        ("answers=chosen", f"so_far({NO_GUESS} and not addressee(3)) -> not solved(spectator)"),
        (
            "standard",
            "count(c in cards: K(0, holds(1, c))) = {hand} "
            "-> count(c in cards: K(0, not holds(1, c))) >= {others}",
        ),
    ],
)
def test_revealed_hands_a_hand_that_is_never_asked_and_a_count_of_doubts(rules, claim, deck):
    rules = replace(load_rules(rules), deck=deck)
    hand, *_ = usual_hand_sizes(rules, 4)
    assert_is_proved(claim.format(hand=hand, others=len(deck.cards) - hand), rules, 4)


@pytest.mark.parametrize(
    "table",
    [pytest.param(t, marks=() if t == "no bluffs" else pytest.mark.thorough) for t in TABLES],
)
@pytest.mark.parametrize(
    "formula",
    [
        "count(c in cards: once(exists s in seats: shows(s, c))) >= 12",
        f"so_far({NO_GUESS}) and E(solved(0))",
    ],
)
def test_a_long_game_is_found(formula, table):
    found = find_game(formula, *TABLES[table], seconds=600, any_game=True)
    assert (found.status, found.checked) == ("possible", ("replay",))
    assert check(found.example).ok
    assert query(found.example, formula, seconds=600).value


def test_a_game_is_shrunk_before_it_is_given():
    found = find_game(
        "count(c in cards: once(exists s in seats: shows(s, c))) >= 8", players=4, any_game=True
    )
    assert (found.depth, found.shortest) == (16, False)  # a question and a show for each card


def test_house_rules_narrow_what_stays_secret():
    claim = claim_of_kind("secrecy", Rules(), 4)
    telling = replace(Rules(), house={"telling": "asks(1) and named(2H) -> hidden(JH)"})
    assert prove_claim(claim, telling, 4, seconds=600, any_game=True).status == "refuted"


@pytest.mark.thorough
def test_the_claims_from_outside_have_their_answers():
    path = outside_data("claims.txt")
    lines = path.read_text().split("\n")
    for claim in load_claims(path):
        decide = find_game if claim.is_can else prove_claim
        result = decide(claim.formula, players=4, seconds=600, any_game=True)
        assert result.status == re.search(r"# (\w+)", lines[claim.line - 1])[1], claim.name
