"""A script is one game as it is sent: a deal, then actions and looks at views."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from khfs_ref import Action, Ask, Game, Refused, Rules, Server, new_game
from khfs_ref.records.wire import event_to_json

JsonObject = dict[str, Any]


@dataclass(frozen=True)
class Look:
    viewer: int | None


ScriptStep = Action | Look


@dataclass(frozen=True)
class Script:
    """``rules`` stays as it is sent, for it may be illegal or spell out a standard value."""

    rules: JsonObject
    solution: tuple[str, ...]
    hands: tuple[tuple[str, ...], ...]
    steps: tuple[ScriptStep, ...] = ()
    face_up: tuple[str, ...] = ()

    @classmethod
    def of(cls, game: Game, steps: Iterable[ScriptStep] = ()) -> "Script":
        return cls(game.rules.to_json(), game.solution, game.hands, tuple(steps), game.face_up)

    def with_steps(self, steps: Iterable[ScriptStep]) -> "Script":
        return replace(self, steps=tuple(steps))

    def turned(self, first: int) -> "Script":
        """The same game, with the seats renumbered so that seat ``first`` is seat 0."""
        seats = len(self.hands)
        numbers = {seat: (seat - first) % seats for seat in range(seats)}
        hands = self.hands[first:] + self.hands[:first]
        return replace(self, hands=hands, steps=tuple(renumbered(s, numbers) for s in self.steps))

    @property
    def actions(self) -> list[Action]:
        return [step for step in self.steps if not isinstance(step, Look)]

    @property
    def all_looks(self) -> list[Look]:
        return [Look(viewer) for viewer in (*range(len(self.hands)), None)]

    def deal_to_json(self) -> JsonObject:
        hands = [list(hand) for hand in self.hands]
        deal = {"rules": self.rules, "solution": list(self.solution), "hands": hands}
        has_face_up = self.face_up or lays_face_up(self.rules)
        return deal | {"face_up": list(self.face_up)} if has_face_up else deal

    def requests(self) -> Iterator[JsonObject]:
        yield {"op": "new", **self.deal_to_json()}
        yield from map(request_for, self.steps)

    def reference_replies(self) -> Iterator[JsonObject]:
        return map(Server().reply, self.requests())

    def start(self) -> Game:
        """The reference game before the first step. Raises Refused if there is none."""
        if isinstance(self._dealt, Refused):
            raise self._dealt
        return self._dealt

    @property
    def rule_broken_by_deal(self) -> str | None:
        return self._dealt.rule if isinstance(self._dealt, Refused) else None

    @cached_property
    def _dealt(self) -> Game | Refused:
        face_up = self.face_up if lays_face_up(self.rules) else ()
        try:
            return new_game(self.solution, self.hands, Rules.from_json(self.rules), face_up)
        except Refused as refusal:
            return refusal

    def games(self) -> list[Game]:
        """The reference game before each step, and after the last."""
        games = [self.start()]
        for step in self.steps:
            games.append(attempt(games[-1], step))
        return games


def lays_face_up(rules: JsonObject) -> bool:
    """Whether the key ``face_up`` of a deal is read."""
    return rules.get("leftovers") == "face_up"


def request_for(step: ScriptStep) -> JsonObject:
    if isinstance(step, Look):
        return {"op": "view", "player": step.viewer}
    return {"op": "act", "action": event_to_json(step)}


def seat_of(step: ScriptStep) -> int | None:
    """Who is sent the reply to this step; None for a spectator."""
    return step.viewer if isinstance(step, Look) else step.player


def renumbered(step: ScriptStep, numbers: dict[int, int]) -> ScriptStep:
    """The step with new numbers for its seats. A seat that is not listed keeps its own."""
    if isinstance(step, Look):
        return step if step.viewer is None else Look(numbers.get(step.viewer, step.viewer))
    if isinstance(step, Ask) and step.to is not None:
        step = replace(step, to=numbers.get(step.to, step.to))
    return replace(step, player=numbers.get(step.player, step.player))


def attempt(game: Game, step: ScriptStep) -> Game:
    """The game after ``step``, or that very game if it is a look or is refused."""
    try:
        return game if isinstance(step, Look) else game.apply(step)
    except Refused:
        return game


def rule_broken(game: Game, action: Action) -> str | None:
    try:
        game.apply(action)
    except Refused as refusal:
        return refusal.rule
    return None
