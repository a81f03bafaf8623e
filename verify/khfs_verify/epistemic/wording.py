"""The moments and worlds of one public history, in words."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from khfs_ref import Accusation, Show
from khfs_ref.errors import printable
from khfs_ref.records.notation.writer import event_to_text
from khfs_verify.epistemic.history import FACE_UP, PublicHistory, World
from khfs_verify.games.names import Names


class Wording(Names):
    """Beside the names of seats and cards, those of moments, events and places."""

    def __init__(self, history: PublicHistory) -> None:
        super().__init__(history.record)
        self._history = history

    def knowers(self, seats: Sequence[int]) -> str:
        """``North``, ``North and East together``, or ``a spectator``."""
        return f"{self.viewers(seats)} together" if len(seats) > 1 else self.viewers(seats)

    def citation(self, moment: int) -> str:
        """Where the moment's action is written: ``event 4 (line 12)``."""
        return self.record.place_of(self._history.entries[moment][0].position)

    def when(self, moment: int) -> str:
        """``at the deal``, or ``after event 4 (line 12)``."""
        return f"after {self.citation(moment)}" if moment else "at the deal"

    def moment(self, moment: int) -> str:
        """``the deal``, or ``event 4 (line 12) and the passes after it``."""
        if moment == 0:
            return "the deal"
        has_passes = len(self._history.entries[moment]) > 1
        return self.citation(moment) + (" and the passes after it" if has_passes else "")

    def where(self, card: int, world: World) -> str:
        place = world.places[card]
        if place == FACE_UP:
            return "face up"
        if place > world.centre:
            return "face down"
        return "in the centre" if place == world.centre else f"with {self.seat(place)}"

    def events(self, moment: int, world: World, viewers: Sequence[int] | None = None) -> str:
        """The moment's action and passes as these seats saw them; with None, in full."""
        action, *passes = (entry.event for entry in self._history.entries[moment])
        cards = tuple(self.deck.cards[card] for card in world.picks[moment])
        if cards and (viewers is None or self._history.viewers(moment).intersection(viewers)):
            if isinstance(action, Show):
                action = replace(action, card=cards[0])
            elif isinstance(action, Accusation):
                action = replace(action, cards=cards)
        return printable("; ".join(event_to_text(each, self.record) for each in (action, *passes)))

    def differences(self, world: World, real: World) -> Iterator[str]:
        """Each card that lies elsewhere than in the real world, and then each other choice."""
        for card, (place, real_place) in enumerate(zip(world.places, real.places, strict=True)):
            if place != real_place:
                name = self.card(card)
                yield f"{name} is {self.where(card, world)}, not {self.where(card, real)}"
        for now, picked, real_pick in zip(
            self._history.moments, world.picks, real.picks, strict=False
        ):
            if now.action and picked != real_pick:
                verb = "shows" if isinstance(now.action, Show) else "guesses"
                yield (
                    f"{self.seat(now.action.player)} {verb} {self.spaced(picked)}, "
                    f"not {self.spaced(real_pick)}, at {self.citation(now.number)}"
                )
