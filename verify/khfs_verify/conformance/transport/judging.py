"""Following one game as a program plays it, to say what each of its replies must be."""

from collections.abc import Collection
from typing import Generic, Protocol, Self, TypeVar

from khfs_ref import Action, Ask, BadInput, Refused, Show, View
from khfs_ref.records.jsontext import field, typed
from khfs_verify.conformance.scripts import JsonObject, Look, ScriptStep
from khfs_verify.conformance.transport.comparing import Mismatch, compare, required
from khfs_verify.conformance.transport.connection import Breakdown


class Playable(Protocol):
    """The reference game, or one that is played by a misreading of the rules."""

    @property
    def phase(self) -> str: ...

    @property
    def to_act(self) -> int | None: ...

    def apply(self, action: Action) -> Self: ...

    def view(self, seat: int | None) -> View: ...


G = TypeVar("G", bound=Playable)


class Judge(Generic[G]):
    """``steps`` are those taken so far, among them the shows that the program made by itself."""

    def __init__(self, game: G, lacks: Collection[str]) -> None:
        self.game = game
        self.steps: list[ScriptStep] = []
        self._lacks = lacks

    def expect(self, step: ScriptStep) -> JsonObject:
        """Take the step, and give its reply. ``shown`` is left empty, for the program chooses."""
        self.steps.append(step)
        if isinstance(step, Look):
            view = self.game.view(step.viewer).to_json()
            if "events" in self._lacks:
                del view["events"]
            return view
        try:
            self.game = self.game.apply(step)
        except Refused as refusal:
            return {"ok": False, "rule": refusal.rule}
        picks_cards = "show_action" in self._lacks and isinstance(step, Ask)
        return {"ok": True, "shown": []} if picks_cards else {"ok": True}

    def mismatch(self, expected: JsonObject, reply: JsonObject) -> Mismatch | None:
        """Raises :class:`Breakdown` if the reply does not even have the right shape."""
        mismatch = compare(expected, reply)
        return mismatch if mismatch or "shown" not in expected else self._take_shows(reply)

    def agrees(self, expected: JsonObject, reply: JsonObject) -> bool:
        try:
            return self.mismatch(expected, reply) is None
        except Breakdown:
            return False

    def _take_shows(self, reply: JsonObject) -> Mismatch | None:
        shows, made = _shows(reply), list[ScriptStep]()
        for index, show in enumerate([*shows, None]):
            owing = self.game.to_act if self.game.phase == "show" else None
            due: JsonObject | None = None if owing is None else {"player": owing}
            if owing != (show.player if show else None):
                return Mismatch(("shown", index), due, show and reply["shown"][index])
            if show:
                try:
                    self.game = self.game.apply(show)
                except Refused as refusal:
                    due = {"player": owing, "card": "one that is named and held"}
                    return Mismatch(("shown", index, refusal.rule), due, reply["shown"][index])
                made.append(show)
        self.steps += made
        return None


def _shows(reply: JsonObject) -> list[Show]:
    try:
        entries = typed(required(reply, "shown", "the reply"), list, '"shown"')
        objects = [typed(entry, dict, 'an entry of "shown"') for entry in entries]
        return [Show(field(each, "player", int), field(each, "card", str)) for each in objects]
    except BadInput as error:
        raise Breakdown("protocol error", f"in the reply, {error}") from None
