"""The deal of a sketch, and each way in which a ``deal`` statement can change it."""

from dataclasses import replace

from khfs_ref.core.deck import DECKS, KHFS
from khfs_ref.core.rules import UNDEALT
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
    dealt = len(pack)
    if deal.rules.get("leftovers") in UNDEALT:
        size = deal.rules.get("hand_size")
        most = len(pack) // seats
        dealt = seats * (min(size, most) if type(size) is int else most)
    hands = tuple(tuple(pack[seat:dealt:seats]) for seat in range(seats))
    return _leaving(replace(deal, solution=solution, hands=hands), *pack[dealt:])


def _leaving(deal: Script, *cards: str) -> Script:
    """The deal with these cards left over, which lie as its rules say."""
    if deal.rules.get("leftovers") == "face_down":
        return replace(deal, face_up=(), face_down=cards)
    return replace(deal, face_up=cards, face_down=())


def hands_of(deal: Script, size: str) -> Script:
    resized = replace(deal, rules=deal.rules | {"hand_size": int(size)})
    return replace(centre(resized, *deal.solution), rules=deal.rules)


def turned_over(deal: Script) -> Script:
    return replace(deal, face_up=deal.face_down, face_down=deal.face_up)


def dealt_out(deal: Script) -> Script:
    return replace(centre(replace(deal, rules={}), *deal.solution), rules=deal.rules)


def none_left_over(deal: Script) -> Script:
    return _leaving(deal)


def one_round_left_over(deal: Script) -> Script:
    return _leaving(every_hand(deal, "short"), *(hand[0] for hand in deal.hands), *deal.leftovers)


def centre_reversed(deal: Script) -> Script:
    return replace(deal, solution=deal.solution[::-1])


def turned(deal: Script, seats: str) -> Script:
    return deal.rotated(int(seats))


def card_moved(deal: Script, giver: str, taker: str) -> Script:
    hands = [list(hand) for hand in deal.hands]
    hands[int(taker)].append(hands[int(giver)].pop())
    return replace(deal, hands=tuple(map(tuple, hands)))


def last_card(deal: Script, card: str) -> Script:
    *others, last = deal.hands
    return replace(deal, hands=(*others, (*last[:-1], _copy(deal, card))))


def last_left_over(deal: Script, card: str) -> Script:
    return _leaving(deal, *deal.leftovers[:-1], _copy(deal, card))


def _copy(deal: Script, card: str) -> str:
    places = {
        "from_seat_0": deal.hands[0],
        "from_its_hand": deal.hands[-1],
        "from_the_centre": deal.solution[1:],
        "from_those_left_over": deal.leftovers,
    }
    return places[card][0] if card in places else card


def every_hand(deal: Script, how: str) -> Script:
    def changed(hand: tuple[str, ...]) -> tuple[str, ...]:
        return {
            "reversed": hand[::-1],
            "short": hand[1:],
            "repeating": (*hand, hand[0]),
            "with_a_stray": (*hand, f"{hand[0]}x"),
        }[how]

    return replace(deal, hands=tuple(map(changed, deal.hands)))
