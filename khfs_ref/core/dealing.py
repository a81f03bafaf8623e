"""Setting up: which tables and deals are legal, and a fair deal."""

from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import combinations
from random import Random

from khfs_ref.core.deck import MAX_CARDS
from khfs_ref.core.engine import Deal, one_of_each_kind
from khfs_ref.core.rules import UNDEALT, Rules
from khfs_ref.errors import Refused, quote

MIN_PLAYERS = 2
MAX_PLAYERS = 10
MAX_HAND_SIZE = (MAX_CARDS - 2) // MIN_PLAYERS  # no deck has a deal with larger hands


@lru_cache(maxsize=64, typed=True)
def usual_hand_sizes(rules: Rules, players: int) -> tuple[int, ...]:
    """The hand sizes of a deal that starts at seat 0. Refused if the table has no deal."""
    check_players(players)
    dealt = _cards_to_deal(rules) - leftover_count(rules, players)
    each, extra = divmod(dealt, players)
    if extra and rules.leftovers == "none":
        raise Refused(
            "DEAL-3",
            f"{dealt} cards do not divide among {players} players; "
            "leftovers=dealt allows uneven hands, and leftovers=face_up lays the rest face up",
        )
    return (each + 1,) * extra + (each,) * (players - extra)


def possible_hand_sizes(rules: Rules, players: int) -> list[tuple[int, ...]]:
    """Every way to place the larger hands (DEAL-4), the usual one first."""
    usual, seats = usual_hand_sizes(rules, players), range(players)
    return [
        tuple(usual[-1] + (seat in larger) for seat in seats)
        for larger in combinations(seats, usual.count(usual[-1] + 1))
    ]


def tables_with_a_deal(rules: Rules) -> list[int]:
    tables = []
    for players in range(MIN_PLAYERS, MAX_PLAYERS + 1):
        with suppress(Refused):
            usual_hand_sizes(rules, players)
            tables.append(players)
    return tables


def leftover_count(rules: Rules, players: int) -> int:
    """How many cards are in no hand, beside the solution. Refused if the cards do not reach."""
    cards, size = _cards_to_deal(rules), rules.hand_size
    if size is None:
        return cards % players if rules.leftovers in UNDEALT else 0
    if size * players > cards:
        hands = f"{players} hands of {quote(size)}"
        raise Refused("DEAL-9", f"the {cards} cards to deal do not make {hands}")
    return cards - size * players


def face_up_count(rules: Rules, players: int) -> int:
    return leftover_count(rules, players) if rules.leftovers == "face_up" else 0


def face_down_count(rules: Rules, players: int) -> int:
    return leftover_count(rules, players) if rules.leftovers == "face_down" else 0


def _cards_to_deal(rules: Rules) -> int:
    return len(rules.deck.cards) - len(rules.deck.kinds)


def check_players(players: int) -> None:
    if not MIN_PLAYERS <= players <= MAX_PLAYERS:
        raise Refused(
            "TABLE-1", f"a game has {MIN_PLAYERS} to {MAX_PLAYERS} players, not {quote(players)}"
        )


def check_hand_sizes(rules: Rules, sizes: Sequence[int]) -> None:
    dealt = _cards_to_deal(rules) - leftover_count(rules, len(sizes))
    if rules.hand_size is None and sum(sizes) != dealt:
        raise Refused("DEAL-2", f"the hands have {quote(sum(sizes))} cards in all, not {dealt}")
    _check_level(rules, sizes)
    _check_set_size(rules, sizes)


def _check_level(rules: Rules, sizes: Sequence[int]) -> None:
    spread = max(sizes) - min(sizes)
    if spread > 0 and rules.leftovers != "dealt":
        raise Refused("DEAL-3", f"hands of {quote(list(sizes))} cards are not even")
    if spread > 1:
        raise Refused("DEAL-4", f"hands of {quote(list(sizes))} cards differ by more than one")


def _check_set_size(rules: Rules, even_sizes: Sequence[int]) -> None:
    if rules.hand_size not in (None, even_sizes[0]):
        sizes = f"{quote(even_sizes[0])} cards, not {quote(rules.hand_size)}"
        raise Refused("DEAL-9", f"each hand has {sizes}")


def check_face_up(rules: Rules, players: int, cards: Sequence[str]) -> None:
    if len(cards) != (count := face_up_count(rules, players)):
        raise Refused(
            "DEAL-7", f"the number of cards that lie face up must be {count}, not {len(cards)}"
        )


def check_face_down(rules: Rules, players: int, cards: Sequence[str]) -> None:
    if len(cards) != (count := face_down_count(rules, players)):
        raise Refused(
            "DEAL-8", f"the number of cards that lie face down must be {count}, not {len(cards)}"
        )


def _check_leftovers(
    rules: Rules, players: int, face_up: Sequence[str], face_down: Sequence[str]
) -> None:
    """With a hand size, DEAL-7 and DEAL-8 say only which way up the rest lie."""
    if face_down and rules.leftovers == "face_up":
        raise Refused("DEAL-7", "the cards that are left over lie face up, not face down")
    if rules.hand_size is None or rules.leftovers != "face_up":
        check_face_up(rules, players, face_up)
    if rules.hand_size is None:
        check_face_down(rules, players, face_down)


def check_cards(rules: Rules, cards: Sequence[str]) -> None:
    """Refuse cards that are not in the deck, or that are in two places."""
    for position, card in enumerate(cards):
        if card not in rules.deck.cards:
            raise Refused("DEAL-2", f"the deck has no card {quote(card)}")
        if card in cards[:position]:
            raise Refused("DEAL-2", f"{quote(card)} is dealt twice")


def checked_deal(
    rules: Rules,
    solution: Sequence[str],
    hands: Sequence[Sequence[str]],
    face_up: Sequence[str] = (),
    face_down: Sequence[str] = (),
) -> Deal:
    check_players(len(hands))
    if not one_of_each_kind(rules, tuple(solution)):  # of the deck in force (DECK-1)
        raise Refused("DEAL-1", "the centre does not have one card of each kind")
    placed = [*solution, *(card for hand in hands for card in hand), *face_up, *face_down]
    if len(placed) != len(rules.deck.cards) or set(placed) != set(rules.deck.cards):
        check_cards(rules, placed)
        missing = next(card for card in rules.deck.cards if card not in placed)
        elsewhere = (
            f", nor {rules.leftovers.replace('_', ' ')}" if rules.leftovers in UNDEALT else ""
        )
        where = f"neither in a hand nor in the centre{elsewhere}"
        raise Refused("DEAL-2", f"{quote(missing)} is {where}")
    sizes = [len(hand) for hand in hands]
    _check_level(rules, sizes)
    _check_leftovers(rules, len(hands), face_up, face_down)
    _check_set_size(rules, sizes)
    centre, up, down = map(rules.deck.sorted, (solution, face_up, face_down))
    return Deal(rules, centre, tuple(map(frozenset, hands)), up, down)


def fair_deal(rules: Rules, sizes: Sequence[int], random: Random) -> Deal:
    """Every deal with these hand sizes is equally likely (DEAL-5)."""
    solution = random.choice(rules.deck.combinations)
    pack = list(rules.deck.cards)
    for card in solution:
        pack.remove(card)
    random.shuffle(pack)
    hands, dealt = [], 0
    for size in sizes:
        hands.append(frozenset(pack[dealt : dealt + size]))
        dealt += size
    rest = rules.deck.sorted(pack[dealt:]) if dealt < len(pack) else ()
    if rules.leftovers == "face_down":
        return Deal(rules, solution, tuple(hands), face_down=rest)
    return Deal(rules, solution, tuple(hands), face_up=rest)
