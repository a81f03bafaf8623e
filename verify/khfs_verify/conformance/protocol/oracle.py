"""The first difference between an expected reply and an actual one.

Following one game as a program plays it, to say what each of its replies must be.
"""

from collections.abc import Collection
from itertools import zip_longest
from typing import Any, Generic, NamedTuple, Protocol, Self, TypeVar

from khfs_ref import Action, Ask, BadInput, Refused, Show, View
from khfs_ref.errors import quote
from khfs_ref.records.jsontext import field, typed
from khfs_verify.conformance.protocol.connection import Breakdown
from khfs_verify.conformance.scripts import JsonObject, Look, ScriptStep

# Causes come before their effects: a missed pass explains a wrong seat to act.
_VIEW_KEYS = ("hand", "hand_sizes", "face_up", "events", "out", "phase", "winner", "to_act")
_EVENT_KEYS = ("correct", "card", "cards", "to", "solution", "hand")
_SETS = ("hand", "face_up", "out", "cards", "solution")
_HINTS = {
    "events": '; if it keeps none, add "lacks":["events"] to its hello',
    "shown": "; it lacks show_action, so the reply to a legal question lists the cards shown",
    **dict.fromkeys(("card", "cards", "solution"), "; what is not seen is null"),
}


class Mismatch(NamedTuple):
    """``path`` leads into the reply. A missing or a surplus event is None on the other side."""

    path: tuple[str | int, ...]
    expected: Any
    actual: Any


def compare(expected: JsonObject, actual: JsonObject) -> Mismatch | None:
    """Raises :class:`Breakdown` if ``actual`` does not even have the right shape."""
    if "ok" in expected:
        if (verdict := required(actual, "ok", "the reply")) is expected["ok"]:
            return None
        if not isinstance(verdict, bool):
            raise Breakdown("protocol error", f'"ok" must be true or false, not {quote(verdict)}')
        return Mismatch(("ok",), expected["ok"], verdict)
    for key in filter(expected.__contains__, _VIEW_KEYS):
        value = actual.get(key) if key == "face_up" else required(actual, key, "the view")
        if key == "events" and isinstance(value, list):
            if mismatch := _compare_events(expected[key], value):
                return mismatch
        elif not is_same(key, expected[key], value):
            return Mismatch((key,), expected[key], value)
    return None


def _compare_events(expected: list[JsonObject], actual: list[Any]) -> Mismatch | None:
    for index, (ours, theirs) in enumerate(zip_longest(expected, actual)):
        # Python's == takes true for 1, so the fields where that can matter are looked at too.
        if (
            ours
            and ours == theirs
            and type(theirs["player"]) is int
            and (len(ours) < 4 or theirs.get("correct") is ours.get("correct"))
            and not ("to" in ours and type(theirs["to"]) is bool)
        ):
            continue
        if ours is None or not isinstance(theirs, dict):
            return Mismatch(("events", index), ours, theirs)
        where = f"event {index}"
        for key in ("type", "player"):
            if not is_same(key, ours[key], required(theirs, key, where)):
                return Mismatch(("events", index), ours, theirs)
        for key in filter(ours.__contains__, _EVENT_KEYS):
            # Without a key that an option adds, it is that option which is not played.
            value = theirs.get(key) if key in ("to", "hand") else required(theirs, key, where)
            if not is_same(key, ours[key], value):
                return Mismatch(("events", index, key), ours, theirs)
    return None


def required(data: JsonObject, key: str, where: str) -> Any:
    if key not in data:
        said = f", only the error {quote(data['error'])}" if "error" in data else ""
        raise Breakdown("protocol error", f'{where} has no "{key}"{said or _HINTS.get(key, "")}')
    return data[key]


def is_same(key: str, expected: Any, actual: Any) -> bool:
    """True is not 1, though 1.0 is, for JSON has one kind of number."""
    if not (type(expected) is list and type(actual) is list):
        return bool(expected == actual) and (type(expected) is bool) == (type(actual) is bool)
    if len(expected) != len(actual) or bool in map(type, actual):
        return False
    # An expected set has no repeats, so a list as long that has all its items has no others.
    return expected == actual or (key in _SETS and all(map(actual.__contains__, expected)))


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
