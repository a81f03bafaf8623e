"""Moments, seats and other worlds in words."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from khfs_ref import Accusation, Show
from khfs_ref.errors import listed, printable
from khfs_ref.records.notation.writer import event_to_text
from khfs_verify.knowledge.nested.example_games import FACE_UP, World
from khfs_verify.knowledge.nested.history import PublicHistory


class WorldWords:
    def __init__(self, history: PublicHistory) -> None:
        self._history, self._record = history, history.record

    def cards(self, cards: Sequence[int]) -> str:
        return printable(" ".join(self._record.rules.deck.cards[card] for card in cards))

    def seats(self, seats: Sequence[int]) -> str:
        return listed(map(self._record.name_of, seats)) if seats else "a spectator"

    def knowers(self, seats: Sequence[int]) -> str:
        return self.seats(seats) + " together" * (len(seats) > 1)

    def place(self, moment: int) -> str:
        return self._record.place_of(self._history.entries[moment][0].position)

    def when(self, moment: int) -> str:
        return f"after {self.place(moment)}" if moment else "at the deal"

    def point(self, moment: int) -> str:
        passes = " and the passes after it" * (len(self._history.entries[moment]) > 1)
        return self.place(moment) + passes if moment else "the deal"

    def where(self, card: int, world: World) -> str:
        place = world.places[card]
        if place in (FACE_UP, world.centre):
            return "face up" if place == FACE_UP else "in the centre"
        return f"with {self._record.name_of(place)}"

    def events(self, moment: int, world: World, viewers: Sequence[int] | None = None) -> str:
        """An action and its passes, as these seats saw them; with None, in full."""
        action, *passes = (entry.event for entry in self._history.entries[moment])
        cards = tuple(self._record.rules.deck.cards[card] for card in world.picks[moment])
        if cards and (viewers is None or self._history.viewers(moment).intersection(viewers)):
            if isinstance(action, Show):
                action = replace(action, card=cards[0])
            elif isinstance(action, Accusation):
                action = replace(action, cards=cards)
        return printable("; ".join(event_to_text(each, self._record) for each in (action, *passes)))

    def differences(self, world: World, real: World) -> Iterator[str]:
        for card, (place, really) in enumerate(zip(world.places, real.places, strict=True)):
            if place != really:
                here, there = self.where(card, world), self.where(card, real)
                yield f"{self.cards([card])} is {here}, not {there}"
        for moment, (picked, truly) in enumerate(zip(world.picks, real.picks, strict=False)):
            if picked != truly and (action := self._history.moments[moment].action):
                deed = "shows" if isinstance(action, Show) else "guesses"
                yield (
                    f"{self.seats([action.player])} {deed} {self.cards(picked)}, "
                    f"not {self.cards(truly)}, at {self.place(moment)}"
                )
