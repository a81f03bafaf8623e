"""A quick proof that the solution is still open: two deals that fit, with different centres."""

from random import Random

from khfs_verify.knowledge.counting.puzzle import Puzzle

_TRIES = 12


def is_plainly_open(puzzle: Puzzle, random: Random) -> bool:
    """True is certain. False means only that luck found no two such deals, so count them."""
    found: set[frozenset[int]] = set()
    candidates = puzzle.candidates
    tightest_first = sorted(puzzle.open_cards, key=lambda card: len(puzzle.places[card]))
    for _ in range(_TRIES):
        centre = frozenset(map(random.choice, candidates))
        if centre not in found and not any(guess <= centre for guess in puzzle.not_hidden):
            if _can_deal(puzzle, [card for card in tightest_first if card not in centre], random):
                found.add(centre)
            if len(found) == 2:
                return True
    return False


def _can_deal(puzzle: Puzzle, cards: list[int], random: Random) -> bool:
    room, hands = [*puzzle.room, 0], [set[int]() for _ in puzzle.room]
    for seat, shown in puzzle.clauses:
        if hands[seat].isdisjoint(shown):
            free = [card for card in cards if card in shown]
            if not free or not room[seat]:
                return False
            cards.remove(card := random.choice(free))
            hands[seat].add(card)
            room[seat] -= 1
    for card in cards:
        seat = max(puzzle.places[card], key=room.__getitem__)
        if not room[seat]:
            return False
        room[seat] -= 1
    return True
