"""A sketch is a case with the cards left open: a deal, and the moments that its game must reach."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from khfs_ref import Action
from khfs_ref.core.deck import DECKS
from khfs_verify.conformance.scripts import Json, Look, Script
from khfs_verify.model.logic import Bool
from khfs_verify.model.play import ACCUSE, ASK, SHOW
from khfs_verify.model.runs import Step

Condition = Callable[[Step], Bool]
Cards = tuple[str, ...]
Redeal = Callable[[Script], Script]


@dataclass(frozen=True)
class Move:
    """An action that meets the conditions, after as few other actions as it takes."""

    type: int
    conditions: tuple[Condition, ...]
    breaks: str | None = None
    rewrite: Callable[[Any], Action] | None = None

    def breaking(self, rule: str) -> "Move":
        return replace(self, breaks=rule)

    def with_cards(self, change: Callable[[Cards], Cards]) -> "Move":
        """A legal action is found first, so the change is all that can be wrong with it."""
        return replace(self, rewrite=lambda action: replace(action, cards=change(action.cards)))

    def with_player(self, player: int) -> "Move":
        return replace(self, rewrite=lambda action: replace(action, player=player))


def ask(*conditions: Condition) -> Move:
    return Move(ASK, conditions)


def show(*conditions: Condition) -> Move:
    return Move(SHOW, conditions)


def accuse(*conditions: Condition) -> Move:
    return Move(ACCUSE, conditions)


@dataclass(frozen=True)
class Sketch:
    """``breaks`` is the rule that the deal breaks, if it is to be refused."""

    id: str
    about: str
    deal: Script
    beats: tuple[Move | Look, ...]
    breaks: str | None

    @property
    def covers(self) -> list[str]:
        broken = [beat.breaks for beat in self.beats if isinstance(beat, Move)]
        named = self.id.partition(".")[0].upper()
        return [rule for rule in dict.fromkeys([named, self.breaks, *broken]) if rule]


def case(
    name: str,
    about: str,
    *beats: Move | Look,
    seats: tuple[int, ...] = (4, 5),
    rules: Json | None = None,
    deal: Redeal = lambda script: script,
    breaks: str | None = None,
) -> Iterator[Sketch]:
    """One sketch for each table. A negative seat counts back from the last.

    A game that would end on a legal action ends with a spectator's view of what it did.
    """
    if not breaks and (not beats or (isinstance(beats[-1], Move) and not beats[-1].breaks)):
        beats += (Look(None),)
    for players in seats:
        seated = tuple(
            Look(beat.viewer % players) if isinstance(beat, Look) and beat.viewer else beat
            for beat in beats
        )
        yield Sketch(f"{name}.{players}", about, deal(dealt(rules or {}, players)), seated, breaks)


def kinds_of(rules: Json) -> list[list[str]]:
    """The deck as a lenient reader would take it, also where the rules are to be refused."""
    deck = rules.get("deck")
    kinds = deck.values() if isinstance(deck, dict) else DECKS.get(str(deck), DECKS["khfs"]).kinds
    return [[str(card) for card in kind] for kind in kinds]


def dealt(rules: Json, players: int) -> Script:
    """The pack dealt round in order, so that every hand has cards of every kind."""
    kinds = kinds_of(rules)
    places = (10, 4) if players % 2 == 0 else (0, 9)  # KH 5H, or the two ends of the deck: JC 10H
    solution = tuple(kind[places[i % 2] % len(kind)] for i, kind in enumerate(kinds))
    pack = [*dict.fromkeys(card for kind in kinds for card in kind if card not in solution)]
    return Script(rules, solution, tuple(tuple(pack[seat::players]) for seat in range(players)))
