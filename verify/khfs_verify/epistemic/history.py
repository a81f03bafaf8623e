"""What is public in a game, moment by moment, and who saw the rest. The engine says who did."""

from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from typing import Any

from khfs_ref import Accusation, Ask, Show
from khfs_ref.core.engine import NOBODY
from khfs_ref.core.moves import stand_in
from khfs_ref.core.sight import event_seen, hand_seen
from khfs_ref.records.referee import Entry, Transcript
from khfs_verify.deduction.evidence import Clue, gather
from khfs_verify.deduction.propagation import Puzzle, puzzle_of
from khfs_verify.formulas.moments import moments_of
from khfs_verify.games.house_rules import conditions_along
from khfs_verify.model.notepad import on_owing


class PublicHistory:
    """Made from a spectator's transcript that gives the hand sizes and every answer.

    ``entries`` has each moment's action and passes, and ``conditions`` what the house rules ask of
    a world. ``clues`` has each note once, with the moment that first gave it.
    """

    def __init__(self, spectators: Transcript) -> None:
        self.record = record = spectators.record
        reached = list(moments_of(spectators))
        self.moments = [each.moment for each in reached]
        self.conditions = list(conditions_along(record, reached)) if record.rules.house else []
        self._rules = record.rules.without_house()
        self.evidence = gather(spectators, house=False)
        self.entries: list[list[Entry]] = [[]]
        for entry in spectators.entries:
            self.entries += [[]] if isinstance(entry.event, Ask | Show | Accusation) else []
            self.entries[-1].append(entry)
        self.clues = self._dated_clues()
        self._puzzle = cache(self._puzzle_of_first)
        self.viewers, self.looks = cache(self._viewers), cache(self._looks)
        self.hands_seen = cache(self._hands_seen)

    @property
    def last(self) -> int:
        return len(self.moments) - 1

    def puzzle(self, moment: int) -> Puzzle | None:
        """What a spectator can tell of the deal by then, house rules aside."""
        return self._puzzle(bisect_right(self.clues, moment, key=lambda dated: dated[0]))

    def _puzzle_of_first(self, count: int) -> Puzzle | None:
        return self.puzzle_from(clue for _, clue in self.clues[:count])

    def puzzle_from(self, clues: Iterable[Clue]) -> Puzzle | None:
        return puzzle_of(replace(self.evidence, clues=tuple(clues)))

    def _dated_clues(self) -> list[tuple[int, Clue]]:
        moment_of = {entry: m for m, entries in enumerate(self.entries) for entry in entries}
        dated = [(moment_of.get(clue.entry, self.last), clue) for clue in self.evidence.clues]
        for now, (action, *_) in zip(self.moments[1:], self.entries[1:], strict=True):
            if action.state.shower != NOBODY:  # the table sees this a moment before the show
                owing = on_owing(action.state.shower, tuple(sorted(now.named)))
                dated += [(now.number, Clue(note, action, "ANSWER-2")) for _, note in owing]
        first: dict[object, tuple[int, Clue]] = {}
        for each in sorted(dated, key=lambda each: each[0]):
            first.setdefault(each[1].note, each)
        return list(first.values())

    def _viewers(self, moment: int) -> frozenset[int]:
        """The seats that saw which cards the action showed or guessed."""
        now, cards = self.moments[moment], self._rules.deck.combinations[0]
        if isinstance(now.action, Show):
            seen = self._seen(moment, replace(now.action, card=cards[0]))
            return frozenset(seat for seat, event in enumerate(seen) if event.card)
        assert isinstance(now.action, Accusation)
        seen = self._seen(moment, replace(now.action, cards=cards))
        return frozenset(seat for seat, event in enumerate(seen) if event.cards)

    def _looks(self, seat: int) -> list[int]:
        """The moments at which the seat saw the centre."""
        cards = self._rules.deck.combinations[0]
        return [
            now.number
            for now in self.moments
            if isinstance(now.action, Accusation)
            and self._seen(now.number, replace(now.action, solution=cards))[seat].solution
        ]

    def _hands_seen(self, viewer: int) -> list[int]:
        """The seats whose hands this one sees from the start."""
        seats, cards = range(self.record.players), self._rules.deck.cards
        deals = (stand_in(self._rules, len(seats), (seat,), cards) for seat in seats)
        return [seat for seat, deal in enumerate(deals) if hand_seen(deal, viewer)]

    def _seen(self, moment: int, whole: Show | Accusation) -> list[Any]:
        asker = self.moments[moment].asker
        return [
            event_seen(self._rules, NOBODY if asker is None else asker, whole, viewer)
            for viewer in range(self.record.players)
        ]
