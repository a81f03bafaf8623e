from itertools import product
from random import Random

import pytest

from khfs_ref import BadInput, Pass, Rules, deal
from khfs_verify import check, prove_claim, query
from khfs_verify.bridge import model_for
from khfs_verify.claims.claim_file import load_claims
from khfs_verify.claims.encoding import Deals
from khfs_verify.formulas.reading import read_formula
from khfs_verify.model.logic import and_, iff, not_
from khfs_verify.model.runs import deal_is_legal
from khfs_verify.selfcheck.brute_force import Kripke, all_deals
from khfs_verify.selfcheck.small_decks import random_formula
from khfs_verify.solving import Solver

TINY = {"a": ["a0", "a1", "a2"], "b": ["b0", "b1"]}


@pytest.mark.parametrize(
    "claim",
    [
        "not (winner(0) and winner(1))",
        "asked(1) and not asked(2) and phase(ask) and not out(1) -> to_act(1)",
        " or ".join(f"not holds(0, {card})" for card in ("JC", "JD", "JH", "JS", "QC", "QD")),
        "out(0) -> solved(0)",
        "winner(0) -> C(solved(1))",
        "K(0, K(1, hidden(QS))) -> K(0, hidden(QS))",
        "not K(0, hidden(QS)) -> K(0, not K(0, hidden(QS)))",
        "solved(0) -> exists c in picture: K(0, hidden(c))",
        "not asked(1) -> not solved(0)",
        "not asked(2) and not out(1) and not phase(over) -> not solved(1)",
    ],
)
def test_a_true_claim_is_proved(claim):
    assert prove_claim(claim, players=4, seconds=200).status == "proved"


@pytest.mark.parametrize(
    ("claim", "options", "actions"),
    [
        ("hidden(KH)", {}, 0),
        ("not asked(2) -> forall s in seats: not solved(s)", {}, 1),
        ("not solved(1)", {}, 2),
        ("not C(hidden(QS))", {}, 2),
        ("not K(1, solved(0))", {}, 2),
        ("not (K(0, holds(1, QS)) and K(2, holds(1, QS)) and K(3, holds(1, QS)))", {}, 3),
        ("asked(5) -> solved(0)", {}, 5),
        ("exists s in seats: not out(s)", {}, 5),
        ("not asked(12)", {}, 12),
        ("not (hidden(JC) and holds(3, AH) and asked(2))", {}, 2),
        ("exists s in seats: not out(s)", {"accusers": "asker"}, 8),
        ("winner(0) -> solved(0)", {"last_player": "wins"}, 4),
    ],
)
def test_a_false_claim_gets_a_shortest_game_that_the_other_commands_confirm(
    claim, options, actions
):
    result = prove_claim(claim, Rules(**options), 4, seconds=200)
    game = result.counterexample
    assert (result.status, result.depth) == ("refuted", actions)
    assert sum(not isinstance(event, Pass) for event in game.events) == actions
    assert check(game).ok
    assert not query(game, claim).value


def test_a_claim_that_fails_only_late_is_unknown_and_never_proved():
    result = prove_claim("not asked(8)", players=4, depth=5)
    assert (result.status, result.depth) == ("unknown", 5)
    assert prove_claim("not solved(1)", players=4, seconds=1e-6).status == "unknown"


def test_every_hand_size_is_searched_and_only_tables_with_the_named_seats():
    result = prove_claim("not K(1, holds(1, a0) and holds(1, a1))", Rules(TINY, "dealt"), 2)
    assert list(map(len, result.counterexample.hands)) == [1, 2]
    assert prove_claim("winner(4) -> not out(4)").players == (5,)


@pytest.mark.parametrize("players", [2, 3])
def test_the_quick_form_of_a_legal_deal_is_the_models(players):
    model = model_for(Rules({**TINY, "c": ["c0", "c1", "c2"]}, leftovers="dealt"), players)
    deals = Deals(model)
    quick, legal = deals.is_legal(0), deal_is_legal(model, deals.deal(0))
    assert not Solver(quick, not_(legal)).is_possible()
    for hands in {game.hands for game in all_deals(deal(players, Rules(TINY, leftovers="dealt")))}:
        small = Deals(model_for(Rules(TINY, leftovers="dealt"), players))
        cards = enumerate(Rules(TINY).deck.cards)
        fixed = (
            iff(small.deal(0).holds(seat, number), card in hands[seat])
            for (number, card), seat in product(cards, range(players))
        )
        assert Solver(small.is_legal(0), and_(*fixed)).is_possible()


@pytest.mark.parametrize(
    "options",
    [
        {"accusers": "asker"},
        {"wrong_guess": "announced", "last_player": "wins", "accusers": "asker"},
    ],
)
def test_random_claims_agree_with_listing_every_short_game(options):
    rules, random = Rules(TINY, **options), Random(7)
    start = deal(3, rules, seed=1)
    levels = [all_deals(start)]
    for _ in range(2):
        levels.append(
            [game.apply(action) for game in levels[-1] for action in game.legal_actions()]
        )
    models, seen = list(map(Kripke, levels)), set()
    for _ in range(16):
        parts = [random_formula(start, random, random.randint(0, 2)) for _ in range(2)]
        claim = f"{random.choice(['asked(1)', 'out(1)', 'true'])} -> {parts[0]} -> {parts[1]}"
        formula = read_formula(claim, start.record()).formula
        fails = [len(model.where(formula)) < len(model.worlds) for model in models]
        result = prove_claim(claim, rules, 3, depth=2, seconds=200)
        shortest = result.depth if result.status == "refuted" else None
        assert shortest == (fails.index(True) if any(fails) else None), claim
        seen.add(shortest)
    assert seen == {0, 1, 2, None}


def test_a_claims_file_as_people_write_it(tmp_path):
    lines = (
        "\ufeff# Title",
        "",
        "first one: true  # why",
        "second: true and",
        "  forall s in seats: true",
    )
    text = "\r\n".join(lines)
    (tmp_path / "claims").write_bytes(text.encode())
    claims = [(c.name, c.formula.strip(), c.line) for c in load_claims(tmp_path / "claims")]
    assert claims == [("first one", "true", 3), ("second", "true and forall s in seats: true", 4)]


@pytest.mark.parametrize(
    ("text", "message"),
    [("", "no claim"), ("a: true\na: true", "line 2: two claims"), ("out(0)", "line 1: expected")],
)
def test_a_bad_claims_file_is_refused(tmp_path, text, message):
    (tmp_path / "claims").write_text(text)
    with pytest.raises(BadInput, match=message):
        load_claims(tmp_path / "claims")


def test_blanks_before_a_line_are_never_part_of_a_name(tmp_path):
    (tmp_path / "claims").write_text(" " * 1_000_000 + "forall s in seats: true")
    with pytest.raises(BadInput, match='line 1: expected "name: formula"'):
        load_claims(tmp_path / "claims")
