"""A script is one game as it is sent: a deal, then actions and looks at views."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from khfs_ref import Action, Game, Refused, Rules, Server, new_game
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

    @classmethod
    def of(cls, game: Game, steps: Iterable[ScriptStep] = ()) -> "Script":
        return cls(game.rules.to_json(), game.solution, game.hands, tuple(steps))

    def with_steps(self, steps: Iterable[ScriptStep]) -> "Script":
        return replace(self, steps=tuple(steps))

    def turned(self, first: int) -> "Script":
        """The same game, with the seats renumbered so that seat ``first`` is seat 0."""
        seats = len(self.hands)

        def moved(step: ScriptStep) -> ScriptStep:
            if isinstance(step, Look):
                return step if step.viewer is None else Look((step.viewer - first) % seats)
            is_seated = 0 <= step.player < seats
            return replace(step, player=(step.player - first) % seats) if is_seated else step

        hands = self.hands[first:] + self.hands[:first]
        return replace(self, hands=hands, steps=tuple(map(moved, self.steps)))

    @property
    def actions(self) -> list[Action]:
        return [step for step in self.steps if not isinstance(step, Look)]

    @property
    def all_looks(self) -> list[Look]:
        return [Look(viewer) for viewer in (*range(len(self.hands)), None)]

    def requests(self) -> Iterator[JsonObject]:
        hands = [list(hand) for hand in self.hands]
        yield {"op": "new", "rules": self.rules, "solution": list(self.solution), "hands": hands}
        for step in self.steps:
            if isinstance(step, Look):
                yield {"op": "view", "player": step.viewer}
            else:
                yield {"op": "act", "action": event_to_json(step)}

    def reference_replies(self) -> Iterator[JsonObject]:
        return map(Server().reply, self.requests())

    def start(self) -> Game:
        """The reference game before the first step. Raises Refused if there is none."""
        return new_game(self.solution, self.hands, Rules.from_json(self.rules))

    def games(self) -> list[Game]:
        """The reference game before each step, and after the last."""
        games = [self.start()]
        for step in self.steps:
            games.append(games[-1] if isinstance(step, Look) else attempt(games[-1], step))
        return games


def attempt(game: Game, action: Action) -> Game:
    """The game after ``action``, or that very game if the action is refused."""
    with suppress(Refused):
        return game.apply(action)
    return game


Json = JsonObject  # the former name
