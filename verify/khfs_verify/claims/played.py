"""A game of the engine beside its house rules. Every game that is reported is played so."""

from dataclasses import replace
from typing import NamedTuple

from khfs_ref import Action, Game, Record, Refused, Rules, new_game
from khfs_ref.errors import listed, quote
from khfs_ref.records.excerpts import actions_of
from khfs_verify.formulas.elaborate import table_of
from khfs_verify.games.house_rules import House


class Played(NamedTuple):
    """Once there is a ``refusal``, nothing more happens."""

    rules: Rules
    game: Game
    house: House
    refused: str | None = None

    @classmethod
    def start(cls, dealt: Record, rules: Rules) -> "Played":
        """On the deal of a full record. Raises :class:`Refused` if the rule book forbids that."""
        hands = [hand or () for hand in dealt.hands]
        game = new_game(dealt.solution or (), hands, rules.without_house(), dealt.face_up)
        return cls(rules, game, House.start(table_of(rules, game.players), game))

    @classmethod
    def of(cls, full: Record) -> "Played":
        played = cls.start(full, full.rules)
        for action in actions_of(full.events):
            played = played.after(action)
        return played

    def after(self, action: Action) -> "Played":
        if self.refusal:
            return self
        try:
            game = self.game.apply(action)
        except Refused as refusal:
            return self._replace(refused=str(refusal))
        return Played(self.rules, game, self.house.after(game))

    @property
    def refusal(self) -> str | None:
        broken = self.house.broken
        return self.refused or (broken and f"it breaks {quote(broken)} (rule HOUSE-1)")

    @property
    def record(self) -> Record:
        return replace(self.game.record(), rules=self.rules)

    @property
    def situation(self) -> str:
        game = self.game
        if game.phase == "over":
            winner = "nobody" if game.winner is None else f"seat {game.winner}"
            return f"the game is over, and {winner} has won"
        waiting = "no seat has the turn"
        if game.to_act is not None:
            waiting = f"seat {game.to_act} {'owes a card' if game.phase == 'show' else 'asks next'}"
        seats = "seat {} is" if len(game.out) == 1 else "seats {} are"
        return f"{waiting}; {seats.format(listed(map(str, game.out)))} out" if game.out else waiting
