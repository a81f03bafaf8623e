"""A game together with its house rules, which the engine alone does not enforce."""

from collections.abc import Iterator
from dataclasses import replace
from random import Random
from typing import NamedTuple

from khfs_ref import (
    Action,
    Ask,
    BadInput,
    Event,
    Game,
    Record,
    Refused,
    Rules,
    deal,
    new_game,
    replay,
)
from khfs_ref.core.engine import NOBODY
from khfs_ref.core.sight import event_seen
from khfs_ref.errors import quote
from khfs_ref.records.excerpts import actions_of
from khfs_verify.formulas.elaborate import table_of
from khfs_verify.games.house_rules import House

_MOST_DEALS = 20_000


class Position(NamedTuple):
    """``table`` has the whole rules and the players' names. ``asker`` is of the last question."""

    table: Record
    game: Game
    house: House | None
    asker: int = NOBODY
    questions: int = 0
    before: "Position | None" = None

    @classmethod
    def start(cls, table: Record, game: Game) -> "Position":
        """Raises :class:`Refused` if the deal breaks a house rule."""
        return cls(table, game, _kept(House.start(table, game)) if table.rules.house else None)

    def after(self, action: Action) -> "Position":
        """Raises :class:`Refused`, for a house rule too."""
        game = self.game.apply(action)
        house = self.house and _kept(self.house.after(game))
        if isinstance(action, Ask):
            return Position(self.table, game, house, action.player, self.questions + 1, self)
        return Position(self.table, game, house, self.asker, self.questions, self)

    def refusal(self, action: Action) -> Refused | None:
        try:
            self.after(action)
        except Refused as refusal:
            return refusal
        return None

    def legal(self, seat: int, kind: type[Action]) -> Iterator[Action]:
        """Lazily, because a house rule has to be tried on each action."""
        actions = (a for a in self.game.legal_actions() if a.player == seat and type(a) is kind)
        if house := self.house:
            return (a for a in actions if house.allows(self.game, a))
        return actions

    @property
    def start_of_game(self) -> "Position":
        first = self
        while first.before:
            first = first.before
        return first

    def seen_since(self, earlier: "Position", seat: int) -> list[Event]:
        """The end of the seat's view."""
        events: list[Event] = []
        now, rules = self, self.game.rules
        while now is not earlier and now.before:
            events[:0] = [event_seen(rules, now.asker, event, seat) for event in now.game.latest]
            now = now.before
        return events

    def record(self) -> Record:
        return replace(self.game.record(), rules=self.table.rules, names=self.table.names)

    def record_for(self, seat: int) -> Record:
        return replace(self.game.record_for(seat), rules=self.table.rules, names=self.table.names)


def dealt(
    rules: Rules, players: int, random: Random, names: tuple[str, ...] | None = None
) -> Position:
    """A fair deal among those that keep the house rules."""
    table = table_of(rules, players, names)
    for _ in range(_MOST_DEALS):
        game = deal(players, rules.without_house(), seed=random)
        try:
            return Position.start(table, game)
        except Refused as refusal:
            reason = refusal.reason
    raise BadInput(f"none of {_MOST_DEALS:,} deals can be played: {reason} from the start")


def replayed(record: Record) -> Position:
    """The end of a full record. Raises :class:`Refused` at its first illegal event."""
    last = replay(replace(record, rules=record.rules.without_house()))
    start = new_game(last.solution, last.hands, last.rules, last.face_up)
    position = Position.start(table_of(record.rules, record.players, record.names), start)
    for action in actions_of(last.events):
        position = position.after(action)
    return position


def _kept(house: House) -> House:
    if house.broken is not None:
        raise Refused("HOUSE-1", f"the house rule {quote(house.broken)} is broken")
    return house
