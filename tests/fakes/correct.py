"""Correct fakes that differ from the reference wherever the protocol lets them."""

import time
from collections.abc import Callable
from typing import Any
from uuid import uuid4

from tests.fakes.overriding import Overrides, in_view, only_if, then
from tests.fakes.plain import OPTIONS, STANDARD, Message, Plain
from tests.fakes.shapes import DUEL
from tests.fakes.wrong_views import choices

NOTHING_FACE_DOWN = "no cards face down and no hand size, and it dies on a word of either"
_SETS = ("hand", "face_up", "out", "cards", "solution")
_FIRST_SIX = list(OPTIONS)[:6]
_CLUEDO = {
    "deck": "cluedo",
    "leftovers": "dealt",
    "turns": "free",
    "accusers": "asker",
    "wrong_guess": "announced",
}


def _in_every_reply(extra: Callable[[Plain], Message]) -> Overrides:
    return {Plain.reply: lambda g, reply, _: extra(g) | reply}


def _offering(**offer: object) -> Overrides:
    return {Plain.hello: lambda g, _: {"protocol": 1, "name": "fake", **offer}}


def _tick(g: Plain, counter: str) -> int:
    count: int = g.memory.get(counter, 0) + 1
    g.memory[counter] = count
    return count


def _in_order(arrange: Callable[[Plain, list[Any]], list[Any]]) -> Overrides:
    """The keys of every object, and every list that is a set, arranged so."""

    def arranged(g: Plain, value: Any, key: str = "") -> Any:
        if isinstance(value, dict):
            return {name: arranged(g, value[name], name) for name in arrange(g, list(value))}
        if isinstance(value, list):
            return arrange(g, value) if key in _SETS else [arranged(g, item) for item in value]
        return value

    return {Plain.reply: lambda g, reply, _: arranged(g, reply)}


def _rank(g: Plain, item: object) -> float:
    return float(g.memory.setdefault(item, g.random.random()))


def _die_on_another_option(g: Plain) -> None:
    if any(
        g.rules[name] not in (usual, _CLUEDO.get(name, usual)) for name, usual in STANDARD.items()
    ):
        raise SystemExit("an option that was not offered")


def _die_on_cards_not_dealt(g: Plain) -> None:
    if any(word in repr(g.request) for word in ("face_down", "hand_size'")):
        raise SystemExit("an option or a key that was not asked for")


def _without_cards_not_dealt(g: Plain, hello: Message) -> Message:
    del hello["options"]["hand_size"]
    hello["options"]["leftovers"].remove("face_down")
    return hello


def _die_on_another_hand_size(g: Plain) -> None:
    if g.hand_size() not in (None, 7):
        raise SystemExit("a hand size that was not offered")


def _stamp(g: Plain) -> None:
    g.events[-1] |= {"id": f"{g.memory['games']}/{len(g.events)}", "at": time.time_ns() // 10**6}


def _with_notepad(g: Plain, view: Message) -> Message:
    centre = next((e["solution"] for e in view["events"] if e.get("solution")), None)
    notes = {e["card"]: e["player"] for e in view["events"] if e.get("card")}
    return view | {"centre": centre, "notes": notes}


def _with_own_view(g: Plain, reply: Message) -> Message:
    g.request = {"player": g.seat}
    return reply | {"view": g.view()}


def _with_own_hand(g: Plain, reason: str, _: str) -> str:
    if g.request["op"] != "act" or not g.is_seat():
        return reason
    return f"{reason}: waiting for {g.owing}; you hold {sorted(g.hands[g.seat])}"


VARIANTS: dict[str, Overrides] = {
    "as it is": {},
    "only the standard rules": _offering(),
    "only the first six options, and it refuses any other": {
        **_offering(
            options={n: OPTIONS[n][1:2] for n in _FIRST_SIX}, players=[3, 4, 5], deals=True
        ),
        Plain.knows_options: lambda g, _: g.request["rules"].keys() <= {"deck", *_FIRST_SIX},
        Plain.knows_values: only_if(
            lambda g: all(g.rules[n] in OPTIONS[n][:2] for n in _FIRST_SIX)
        ),
    },
    "only six seats": {Plain.hello: lambda g, hello: hello | {"players": [6]}},
    "only the standard rules at five seats, and no deals": _offering(players=[5]),
    "only Cluedo's options, and it dies on any other": {
        **_offering(options={n: [v] for n, v in _CLUEDO.items()}, players=[3, 4, 5, 6], deals=True),
        Plain.start: then(_die_on_another_option),
    },
    NOTHING_FACE_DOWN: {
        Plain.hello: _without_cards_not_dealt,
        Plain.reply: then(_die_on_cards_not_dealt),
    },
    "only the options of the game for two, and it dies on another hand size": {
        **_offering(options={n: [v] for n, v in DUEL.items()}, players=[2], deals=True),
        Plain.start: then(_die_on_another_hand_size),
    },
    "a clock, a counter and a random ID in every reply": _in_every_reply(
        lambda g: {"at": time.ctime(), "n": _tick(g, "replies"), "id": str(uuid4())}
    ),
    "a clock in seconds, and the time taken": _in_every_reply(
        lambda g: {"at": int(time.time()), "ms": round(g.random.random() ** 20)}
    ),
    "every reply has ok and a null error": _in_every_reply(lambda g: {"ok": True, "error": None}),
    "games are numbered, and events have times and IDs": {
        Plain.start: then(lambda g: _tick(g, "games")),
        Plain.act: then(_stamp),
        Plain.view: lambda g, view: (
            view | {"id": f"game-{g.memory['games']}", "table": g.memory["games"] % 2}
        ),
    },
    "a view counts the requests of its game": {
        Plain.start: then(lambda g: g.memory.clear()),
        Plain.reply: then(lambda g: _tick(g, "requests")),
        **in_view("requests", lambda g: g.memory["requests"]),
    },
    "sets and keys in a new order each time": _in_order(
        lambda g, items: g.random.sample(items, len(items))
    ),
    "lists come backwards": _in_order(lambda g, items: sorted(items, reverse=True)),
    "each game has a random order of cards": {
        Plain.start: then(lambda g: g.memory.clear()),
        **_in_order(lambda g, items: sorted(items, key=lambda item: _rank(g, item))),
    },
    "seats in events are floats": {
        Plain.seen: lambda g, seen, _: seen | {"player": float(seen["player"])}
    },
    "every event has every key": {
        Plain.seen: lambda g, seen, _: (
            dict.fromkeys(("card", "cards", "to", "correct", "solution", "hand")) | seen
        )
    },
    "extra keys with what the viewer knows": in_view(
        "can_show", lambda g: choices(g) if g.viewer == g.owing else []
    ),
    "a view has a notepad and the centre once it is seen": {Plain.view: _with_notepad},
    "a reply to an action has the actor's view": {Plain.act: _with_own_view},
    "refusals that quote the request": {
        Plain.refuse: lambda g, reason, _: f"{reason}: {g.request.get('action')}"
    },
    "refusals are picked from a list of phrases": {
        Plain.refuse: lambda g, *_: g.random.choice(["No.", "Not now, sorry", "\xa1No!"])
    },
    "refusals say whose turn it is and what the actor holds": {Plain.refuse: _with_own_hand},
    "any seats get the extra cards": {
        Plain.dealt: lambda g, deal, _: deal | {"hands": g.random.sample(deal["hands"], g.seats)}
    },
    "deals come sorted, with the number first": {
        Plain.dealt: lambda g, deal, _: (
            deal | {"solution": g.solution[::-1], "hands": [*map(sorted, deal["hands"][::-1])]}
        )
    },
}
