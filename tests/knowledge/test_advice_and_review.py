from collections import Counter, defaultdict
from math import log2
from random import Random

import pytest

from khfs_ref import BadInput, Rules, deal, load_record, parse_record
from khfs_verify import Discovery, deduce, review
from khfs_verify.selfcheck.brute_force import all_deals, follow
from khfs_verify.selfcheck.samples import random_play
from support import FULL_HEADER, ROOT


def entropy(weights):
    total = sum(weights)
    return -sum(weight / total * log2(weight / total) for weight in weights)


def by_listing_deals(deals, cards):
    """Bits and chance to solve for seat 0, with each holder showing at random."""
    by_answer = defaultdict(Counter)
    for solution, hands in deals:
        seat = next((s for s in range(1, len(hands)) if set(cards) & set(hands[s])), None)
        held = [None] if seat is None else set(cards) & set(hands[seat])
        for card in held:
            by_answer[seat, card][solution] += 1 / len(held) / len(deals)
    before = entropy(Counter(solution for solution, _ in deals).values())
    after = sum(left.total() * entropy(left.values()) for left in by_answer.values())
    return before - after, sum(left.total() for left in by_answer.values() if len(left) == 1)


@pytest.mark.parametrize(
    ("sizes", "players"), [((4, 4), 3), ((3, 3, 3), 3), ((2, 4, 3), 2), ((2, 2, 2, 3), 3)]
)
@pytest.mark.parametrize("actions", [0, 5])
def test_advice_equals_what_listing_every_deal_gives(sizes, players, actions):
    deck = {f"k{kind}": [f"c{kind}{i}" for i in range(n)] for kind, n in enumerate(sizes)}
    game = deal(players, Rules(deck, leftovers="dealt", wrong_guess="announced"), seed=2)
    worlds = [world for world in all_deals(game) if world.hands[0] == game.hands[0]]
    for game in random_play(game, actions, Random(4), boldness=0.2):  # noqa: B020
        worlds = follow(worlds, game)
    deals = {(w.solution, w.hands) for w in worlds if w.view(0) == game.view(0)}
    advice = deduce(game.record(), 0).advice()
    assert sorted(each.cards for each in advice) == sorted(game.rules.deck.combinations)
    assert [each.bits for each in advice] == sorted((each.bits for each in advice), reverse=True)
    for each in advice:
        expected = by_listing_deals(deals, each.cards)
        assert (each.bits, each.solves) == pytest.approx(expected, abs=1e-8)


def test_a_spectator_gets_no_advice():
    with pytest.raises(BadInput, match="spectator"):
        deduce(parse_record("players: 4")).advice()


def test_the_review_of_the_lesson():
    record = load_record(ROOT / "examples" / "games" / "lesson.txt")
    found = review(record)
    assert [(each.questions, each.by) for each in found.discoveries] == [
        (8, "deduction"),
        (8, "win"),
        (6, "guess"),
        (8, "win"),
    ]
    assert deduce(record, 0, after=7).solution is None
    blind, informed = found.guesses
    before = deduce(record, 2, after=6)
    assert (blind.knew, blind.deals) == (False, before.deals)
    assert blind.right_in == before.solutions["KH", "4H"]
    assert (informed.knew, informed.right_in) == (True, informed.deals)


def test_a_lapse_that_is_only_implied_still_counts_before_the_guess():
    found = review(parse_record(FULL_HEADER + "0 asks KH 5H; 0 accuses KH 5H"))
    assert found.discoveries[0] == Discovery(0, 1, 1, "deduction")
    assert found.guesses[0].knew
    assert review(parse_record(FULL_HEADER)).discoveries[0] == Discovery(0, None, None, None)
