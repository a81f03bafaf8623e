"""The deal of a sketch, and each way in which a ``deal`` statement can change it."""

from dataclasses import replace

from khfs_ref.core.deck import DECKS, KHFS
from khfs_verify.conformance.scripts import JsonObject, Script


def kinds_of(rules: JsonObject) -> list[list[str]]:
    """The deck as a lenient reader would take it, also where the rules are to be refused."""
    deck = rules.get("deck")
    kinds = deck.values() if isinstance(deck, dict) else DECKS.get(str(deck), KHFS).kinds
    return [[str(card) for card in kind] for kind in kinds]


def usual(rules: JsonObject, seats: int) -> Script:
    places = (10, 4) if seats % 2 == 0 else (0, 9)  # KH 5H, or the two ends of the deck: JC 10H
    solution = [kind[places[i % 2] % len(kind)] for i, kind in enumerate(kinds_of(rules))]
    return centre(Script(rules, (), ((),) * seats), *solution)


def centre(deal: Script, *solution: str) -> Script:
    """This centre, and the pack dealt round in order, so that each hand has cards of every kind."""
    cards = dict.fromkeys(card for kind in kinds_of(deal.rules) for card in kind)
    pack, seats = [card for card in cards if card not in solution], len(deal.hands)
    hands = tuple(tuple(pack[seat::seats]) for seat in range(seats))
    return replace(deal, solution=solution, hands=hands)


def centre_reversed(deal: Script) -> Script:
    return replace(deal, solution=deal.solution[::-1])


def turned(deal: Script, seats: str) -> Script:
    return deal.turned(int(seats))


def one_card_moved(deal: Script) -> Script:
    first, *between, last = deal.hands
    return replace(deal, hands=((*first, last[-1]), *between, last[:-1]))


def last_card(deal: Script, card: str) -> Script:
    *others, last = deal.hands
    copies = {
        "from_seat_0": deal.hands[0][0],
        "from_its_hand": last[0],
        "from_the_centre": deal.solution[1],
    }
    return replace(deal, hands=(*others, (*last[:-1], copies.get(card, card))))


def every_hand(deal: Script, how: str) -> Script:
    def changed(hand: tuple[str, ...]) -> tuple[str, ...]:
        return {
            "reversed": hand[::-1],
            "short": hand[1:],
            "repeating": (*hand, hand[0]),
            "with_a_stray": (*hand, f"{hand[0]}x"),
        }[how]

    return replace(deal, hands=tuple(map(changed, deal.hands)))
