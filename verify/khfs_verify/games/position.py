"""A game under its house rules, which the engine alone does not enforce.

A :class:`Position` is a game of the engine beside a monitor of the house rules. A deal or an action
that the engine or a house rule forbids raises :class:`Refused`, so every position is a legal one.
"""

from collections.abc import Iterable, Iterator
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
from khfs_verify.games.house_knowledge import KnowingHouse
from khfs_verify.games.house_rules import House

_MOST_DEALS = 20_000


class HouseRuleBroken(Refused):
    """A deal or an action that makes the house rule called ``name`` false."""

    def __init__(self, name: str) -> None:
        super().__init__("HOUSE-1", f"the house rule {quote(name)} is broken")
        self.name = name

    def __reduce__(self) -> tuple[type["HouseRuleBroken"], tuple[str]]:
        return HouseRuleBroken, (self.name,)


class Position(NamedTuple):
    """A game at one moment. It never changes: an action gives a new position.

    ``table`` has the whole rules and the players' names, and ``game`` is played without the house
    rules. ``house`` is None if there are none. ``asker`` asked the latest of the ``questions``.
    """

    table: Record
    game: Game
    house: House | KnowingHouse | None
    asker: int = NOBODY
    questions: int = 0
    before: "Position | None" = None

    @classmethod
    def start(cls, table: Record, game: Game) -> "Position":
        """The start of a game just dealt. Raises :class:`HouseRuleBroken`."""
        if not table.rules.house:
            return cls(table, game, None)
        return cls(table, game, _unbroken(House.start(table, game)))

    @classmethod
    def on_deal(cls, full: Record, rules: Rules | None = None) -> "Position":
        """The start of a game on the deal of a full record, under its own rules or those given.

        Raises :class:`Refused` if the rules forbid that deal.
        """
        rules = rules or full.rules
        hands = [hand or () for hand in full.hands]
        game = new_game(
            full.solution or (), hands, rules.without_house(), full.face_up, full.face_down
        )
        return cls.start(table_of(rules, full.players, full.names), game)

    def after(self, action: Action) -> "Position":
        """The position one action later. Raises :class:`Refused`, for a house rule too."""
        game = self.game.apply(action)
        house = None if self.house is None else _unbroken(self.house.after(game))
        if isinstance(action, Ask):
            return Position(self.table, game, house, action.player, self.questions + 1, self)
        return Position(self.table, game, house, self.asker, self.questions, self)

    def after_all(self, actions: Iterable[Action]) -> "Position":
        """The position after these actions. Raises :class:`Refused` at the first illegal one."""
        position = self
        for action in actions:
            position = position.after(action)
        return position

    def attempt(self, action: Action) -> "Position | None":
        """The position one action later, or None if the action is refused."""
        try:
            return self.after(action)
        except Refused:
            return None

    def refusal(self, action: Action) -> Refused | None:
        """Why the action is refused, or None if it is legal."""
        try:
            self.after(action)
        except Refused as refusal:
            return refusal
        return None

    def legal(self, seat: int, kind: type[Action]) -> Iterator[Action]:
        """The seat's legal actions of one kind. Lazy, as a caller often needs only the first."""
        actions = (a for a in self.game.legal_actions() if a.player == seat and type(a) is kind)
        return actions if self.house is None else self.house.allowed(self.game, actions)

    @property
    def start_of_game(self) -> "Position":
        first = self
        while first.before:
            first = first.before
        return first

    def since(self, earlier: "Position") -> list["Position"]:
        """The positions after an earlier one of this game, up to and including this one."""
        positions = []
        now = self
        while now is not earlier and now.before:
            positions.append(now)
            now = now.before
        return positions[::-1]

    def seen_since(self, earlier: "Position", seat: int) -> list[Event]:
        """The events that the seat has seen since an earlier position of this game."""
        rules = self.game.rules
        return [
            event_seen(rules, now.asker, event, seat)
            for now in self.since(earlier)
            for event in now.game.latest
        ]

    def record(self) -> Record:
        """The full record so far, with the house rules and the players' names."""
        return replace(self.game.record(), rules=self.table.rules, names=self.table.names)

    def record_for(self, seat: int) -> Record:
        """The record that the seat could have kept."""
        return replace(self.game.record_for(seat), rules=self.table.rules, names=self.table.names)


def dealt(
    rules: Rules, players: int, random: Random, names: tuple[str, ...] | None = None
) -> Position:
    """A uniformly random deal among those that keep the house rules, by rejection sampling."""
    table = table_of(rules, players, names)
    for _ in range(_MOST_DEALS):
        game = deal(players, rules.without_house(), seed=random)
        try:
            return Position.start(table, game)
        except HouseRuleBroken as refusal:
            reason = refusal.reason
    raise BadInput(f"none of {_MOST_DEALS:,} deals can be played: {reason} from the start")


def replayed(record: Record) -> Position:
    """The position at the end of a full record. Raises :class:`Refused` if that is illegal."""
    # The referee also judges what is no action: the passes, and the verdict on each guess.
    game = replay(replace(record, rules=record.rules.without_house()))
    return Position.on_deal(record).after_all(actions_of(game.events))


def _unbroken(house: House | KnowingHouse) -> House | KnowingHouse:
    name = house.broken
    if name is not None:
        raise HouseRuleBroken(name)
    return house
