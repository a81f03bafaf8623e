"""The kinds of reasoning that a notepad needs, the plainest first, and the cases that try them."""

from typing import NamedTuple

REASONING = {
    "start": "marking one's own hand, and any cards that lie face up",
    "seen-cards": "marking a card that was shown",
    "passes": "crossing out the cards named, for a seat that passes",
    "own-look": "marking the centre, seen after one's own wrong guess",
    "revealed-hands": "marking a hand that was revealed",
    "centre": "knowing that the centre has exactly one card of each kind",
    "unseen-shows": "knowing that a seat that shows holds one of the cards named",
    "hand-sizes": "counting the cards of a hand",
    "old-shows": "going back to an earlier show when more is known",
    "wrong-guesses": "knowing that the cards of a wrong guess are not all in the centre",
    "shows-together": 'taking several "one of these" notes together',
    "hands-together": "fitting the cards that are left into several hands at once",
}
WHOLE_GAMES = "whole-game"
_RECORDS_EACH = 3


class NotepadCase(NamedTuple):
    """``reasoning`` is a key of ``REASONING``, or ``WHOLE_GAMES`` for every point of a game."""

    reasoning: str
    number: int
    covers: tuple[str, ...] = ("NOTE-1", "NOTE-2")

    @property
    def id(self) -> str:
        return f"notepad.{self.reasoning}.{self.number}"


CASES = tuple(
    NotepadCase(reasoning, number)
    for reasoning in (*REASONING, WHOLE_GAMES)
    for number in range(_RECORDS_EACH)
)
