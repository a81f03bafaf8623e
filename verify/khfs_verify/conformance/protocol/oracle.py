"""The test oracle: what each reply must be, and where an actual reply first differs from that.

The oracle plays the same steps on the reference engine. The comparison ignores all that the
protocol leaves open: extra keys, the order of sets, and the wording and the rule of a refusal. If a
program chooses the cards to show, the oracle checks that each is legal and plays on from there.
"""

from collections.abc import Collection
from dataclasses import replace
from itertools import zip_longest
from typing import Any, Generic, NamedTuple, Protocol, Self, TypeVar

from khfs_ref import Action, Ask, BadInput, Refused, Show, View
from khfs_ref.errors import quote
from khfs_ref.records.jsontext import field, typed
from khfs_verify.conformance.protocol.capabilities import Capabilities
from khfs_verify.conformance.protocol.connection import ReplyError
from khfs_verify.conformance.scripts import EndTurn, JsonObject, Look, OutOfTurn, ScriptStep

_OF_LEFTOVERS = ("face_up", "face_down_count")
# Causes come before their effects: a missed pass explains a wrong seat to act.
_VIEW_KEYS = ("hand", "hand_sizes", *_OF_LEFTOVERS, "events", "out", "phase", "winner", "to_act")
_EVENT_KEYS = ("correct", "card", "cards", "to", "solution", "hand")
_SETS = ("hand", "face_up", "out", "cards", "solution")
_HINTS = {
    "events": '; if it keeps none, add "lacks":["events"] to its hello',
    "shown": "; it lacks show_action, so the reply to a legal question lists the cards shown",
    **dict.fromkeys(("card", "cards", "solution"), "; what is not seen is null"),
}


ViewPart = tuple[str, ...]  # a key of the view, or "events" and a key of an event


class Mismatch(NamedTuple):
    """A difference at ``path`` in a reply. A missing or surplus event is None on the other side."""

    path: tuple[str | int, ...]
    expected: Any
    actual: Any

    @property
    def keys(self) -> ViewPart:
        """The path without its positions in lists."""
        return tuple(key for key in self.path if isinstance(key, str))


class Playable(Protocol):
    """The reference game, or one that is played by a misreading of the rules."""

    @property
    def phase(self) -> str: ...

    @property
    def to_act(self) -> int | None: ...

    def apply(self, action: Action) -> Self: ...

    def view(self, seat: int | None) -> View: ...


G = TypeVar("G", bound=Playable)


class Oracle(Generic[G]):
    """Follows one game. ``steps`` are those so far, with the shows that the program chose.

    The ``ignored`` parts of a view are not expected.
    """

    def __init__(
        self, game: G, capabilities: Capabilities, ignored: Collection[ViewPart] = ()
    ) -> None:
        self.game = game
        self.steps: list[ScriptStep] = []
        self._lacks = capabilities.lacks
        self._ends_turns = capabilities.ends_turns
        self.ignored = [*ignored, *([("events",)] if "events" in self._lacks else [])]

    def expect(self, step: ScriptStep) -> JsonObject:
        """Take the step, and give its reply. ``shown`` is left empty, for the program chooses."""
        self.steps.append(step)
        if isinstance(step, Look):
            return self._view(step.viewer)
        if isinstance(step, OutOfTurn):
            return {"ok": False, "rule": "TURN-6", "reason": step.reason}
        if isinstance(step, EndTurn):  # it is legal, unless this game is played by other rules
            return {"ok": True} if self.game.phase == "ask" else {"ok": False, "rule": "TURN-6"}
        try:
            self.game = self.game.apply(step)
        except Refused as refusal:
            return {"ok": False, "rule": refusal.rule}
        picks_cards = "show_action" in self._lacks and isinstance(step, Ask)
        return {"ok": True, "shown": []} if picks_cards else {"ok": True}

    def _view(self, viewer: int | None) -> JsonObject:
        seen = self.game.view(viewer)
        view = (replace(seen, events=()) if ("events",) in self.ignored else seen).to_json()
        if self._ends_turns and view["phase"] != "show":
            del view["to_act"]
        for *within, key in self.ignored:
            for holder in view.get("events", ()) if within else [view]:
                holder.pop(key, None)
        return view

    def mismatch(self, expected: JsonObject, reply: JsonObject) -> Mismatch | None:
        """As :func:`compare`. The cards that the reply says were shown are played as well."""
        mismatch = compare(expected, reply)
        if mismatch is None and "shown" in expected:
            return self._take_shows(reply)
        return mismatch

    def agrees(self, expected: JsonObject, reply: JsonObject) -> bool:
        try:
            return self.mismatch(expected, reply) is None
        except ReplyError:
            return False

    def _take_shows(self, reply: JsonObject) -> Mismatch | None:
        shows = _shows(reply)
        for index, show in enumerate(shows):
            due = self._show_due()
            if due != {"player": show.player}:
                return Mismatch(("shown", index), due, reply["shown"][index])
            try:
                self.game = self.game.apply(show)
            except Refused as refusal:
                due = {"player": show.player, "card": "one that is named and held"}
                return Mismatch(("shown", index, refusal.rule), due, reply["shown"][index])
        if due := self._show_due():
            return Mismatch(("shown", len(shows)), due, None)
        self.steps += shows
        return None

    def _show_due(self) -> JsonObject | None:
        owing = self.game.to_act if self.game.phase == "show" else None
        return None if owing is None else {"player": owing}


def _shows(reply: JsonObject) -> list[Show]:
    try:
        entries = typed(_required(reply, "shown", "the reply"), list, '"shown"')
        objects = [typed(entry, dict, 'an entry of "shown"') for entry in entries]
        return [Show(field(each, "player", int), field(each, "card", str)) for each in objects]
    except BadInput as error:
        raise ReplyError("protocol error", f"in the reply, {error}") from None


def compare(expected: JsonObject, actual: JsonObject) -> Mismatch | None:
    """The first difference. Raises :class:`ReplyError` if ``actual`` is malformed."""
    if "ok" in expected:
        verdict = _required(actual, "ok", "the reply")
        if verdict is expected["ok"]:
            return None
        if not isinstance(verdict, bool):
            raise ReplyError("protocol error", f'"ok" must be true or false, not {quote(verdict)}')
        return Mismatch(("ok",), expected["ok"], verdict)
    for key in filter(expected.__contains__, _VIEW_KEYS):
        value = actual.get(key) if key in _OF_LEFTOVERS else _required(actual, key, "the view")
        if key == "events" and isinstance(value, list):
            if mismatch := _compare_events(expected[key], value):
                return mismatch
        elif not is_same(key, expected[key], value):
            return Mismatch((key,), expected[key], value)
    return None


def _compare_events(expected: list[JsonObject], actual: list[Any]) -> Mismatch | None:
    for index, (ours, theirs) in enumerate(zip_longest(expected, actual)):
        # The fast path. Python's == takes true for 1, so each field where that matters is checked.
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
            if not is_same(key, ours[key], _required(theirs, key, where)):
                return Mismatch(("events", index), ours, theirs)
        for key in filter(ours.__contains__, _EVENT_KEYS):
            # If a key that an option adds is missing, the option is not played: no protocol error.
            value = theirs.get(key) if key in ("to", "hand") else _required(theirs, key, where)
            if not is_same(key, ours[key], value):
                return Mismatch(("events", index, key), ours, theirs)
    return None


def _required(data: JsonObject, key: str, where: str) -> Any:
    if key not in data:
        hint = _HINTS.get(key, "")
        if "error" in data:
            hint = f", only the error {quote(data['error'])}"
        raise ReplyError("protocol error", f'{where} has no "{key}"{hint}')
    return data[key]


def is_same(key: str, expected: Any, actual: Any) -> bool:
    """Equality in JSON, where 1.0 is 1 and true is not. The lists of some keys are sets."""
    if not (type(expected) is list and type(actual) is list):
        return bool(expected == actual) and (type(expected) is bool) == (type(actual) is bool)
    if len(expected) != len(actual) or bool in map(type, actual):
        return False
    # An expected set has no repeats, so a list as long that has all its items has no others.
    return expected == actual or (key in _SETS and all(map(actual.__contains__, expected)))
