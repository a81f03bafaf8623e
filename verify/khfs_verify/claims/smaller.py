"""The same rules with fewer cards, for a claim that is too hard with all of them."""

from collections.abc import Collection
from dataclasses import replace

from khfs_ref import Deck, Rules


def smaller_deck(rules: Rules, seats: int, named: Collection[int]) -> Rules | None:
    """With the ``named`` cards, and the smallest even hands. None if that is no smaller."""
    deck = rules.deck
    kept = [[card for card in kind if deck.cards.index(card) in named] for kind in deck.kinds]
    while min(map(len, kept)) < 2 or (sum(map(len, kept)) - len(kept)) % seats:
        spare = [
            (own, kind) for own, kind in zip(kept, deck.kinds, strict=True) if len(own) < len(kind)
        ]
        if not spare:
            return None
        own, kind = min(spare, key=lambda pair: len(pair[0]))
        own.append(next(card for card in kind if card not in own))
    if sum(map(len, kept)) == len(deck.cards):
        return None
    return replace(rules, deck=Deck.custom(dict(zip(deck.kind_names, kept, strict=True))))
