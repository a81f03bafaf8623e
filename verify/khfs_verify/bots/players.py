"""What a player at the table must decide, and the two bots."""

from random import Random
from typing import Protocol

from khfs_ref import Accuse, Ask, Record, Rules, Show, View
from khfs_ref.records.referee import Entry, Transcript
from khfs_verify.bots.doubt import is_plainly_open
from khfs_verify.bots.estimates import telling_question
from khfs_verify.knowledge.counting.odds import check_deck_size, solve
from khfs_verify.knowledge.counting.puzzle import Puzzle, puzzle_of
from khfs_verify.knowledge.evidence import gather


class Player(Protocol):
    """Each method is called only when the rules allow that action, and gets only the view."""

    def question(self, view: View) -> Ask | Accuse: ...

    def answer(self, view: View) -> Show: ...

    def accusation(self, view: View) -> Accuse | None: ...


def last_question(view: View) -> Ask:
    return next(event for event in reversed(view.events) if isinstance(event, Ask))


def showable(view: View) -> list[str]:
    return [card for card in last_question(view).cards if card in view.hand]


class RandomBot:
    """Asks and shows at random. After one in twenty of its questions it guesses cards it has not
    seen."""

    def __init__(self, rules: Rules, seat: int, random: Random) -> None:
        self._rules, self._seat, self._random = rules, seat, random

    def question(self, view: View) -> Ask:
        return Ask(self._seat, self._random.choice(self._rules.deck.combinations))

    def answer(self, view: View) -> Show:
        return Show(self._seat, self._random.choice(showable(view)))

    def accusation(self, view: View) -> Accuse | None:
        if (
            not view.events
            or last_question(view).player != self._seat
            or self._random.randrange(20)
        ):
            return None
        seen = {*view.hand, *(event.card for event in view.events if isinstance(event, Show))}
        unseen = ([card for card in kind if card not in seen] for kind in self._rules.deck.kinds)
        return Accuse(self._seat, tuple(map(self._random.choice, unseen)))


class DeducingBot(RandomBot):
    """Keeps the exact notepad, asks for information, accuses as soon as it is certain, and shows
    the same card again where it can."""

    def __init__(self, rules: Rules, seat: int, random: Random) -> None:
        super().__init__(rules, seat, random)
        check_deck_size(rules.deck)
        self._latest: tuple[View, Puzzle] | None = None

    def question(self, view: View) -> Ask:
        odds, deck = solve(self._puzzle(view)), self._rules.deck
        return Ask(self._seat, telling_question(odds, deck, self._seat, self._random))

    def answer(self, view: View) -> Show:
        asker, asking, shown = last_question(view).player, None, set()
        for event in view.events:
            if isinstance(event, Ask):
                asking = event.player
            elif isinstance(event, Show) and (event.player, asking) == (self._seat, asker):
                shown.add(event.card)
        cards = showable(view)
        return Show(self._seat, self._random.choice([c for c in cards if c in shown] or cards))

    def accusation(self, view: View) -> Accuse | None:
        puzzle = self._puzzle(view)
        if is_plainly_open(puzzle, self._random) or len(solutions := solve(puzzle).solutions) > 1:
            return None
        return Accuse(self._seat, tuple(self._rules.deck.cards[card] for card in min(solutions)))

    def _puzzle(self, view: View) -> Puzzle:
        if self._latest is None or self._latest[0] is not view:
            puzzle = puzzle_of(gather(self._transcript(view)))
            assert puzzle, "the real deal fits a real view"
            self._latest = view, puzzle
        return self._latest[1]

    def _transcript(self, view: View) -> Transcript:
        """A view is legal and has every pass, so it needs no referee."""
        sizes = view.hand_sizes
        hands = tuple(view.hand if seat == self._seat else None for seat in range(len(sizes)))
        record = Record(self._rules, len(sizes), None, hands, hand_sizes=sizes)
        entries = tuple(Entry(position, event) for position, event in enumerate(view.events))
        return Transcript(record, sizes, entries, None, None)


BOTS: dict[str, type[RandomBot]] = {"deducing": DeducingBot, "random": RandomBot}
