from dataclasses import replace

from khfs_ref import Fact, Rules, deal
from khfs_verify import check


def test_too_many_cards_for_too_few_hands_is_seen_without_trying_every_way():
    cards = Rules().deck.cards[::2] + Rules().deck.cards[1:4:2]
    lacks = tuple(Fact(seat, card, False) for card in cards for seat in range(5, 10))
    verdict = check(replace(deal(10, seed=1).record_for(None), events=lacks))
    assert (len(cards), verdict.event) == (13, len(lacks) - 1)
