"""Actions and events as JSON, the same in the protocol and in records.

A key that belongs to an option is read only under it: older files may use it for something else.
"""

from collections.abc import Sequence
from typing import Any

from khfs_ref.core.events import (
    FACE_DOWN,
    Accusation,
    Accuse,
    Action,
    Ask,
    Fact,
    Gap,
    Pass,
    Place,
    RecordEvent,
    Show,
)
from khfs_ref.core.rules import STANDARD, Rules
from khfs_ref.errors import BadInput, quote, suggestion
from khfs_ref.records.allowances import has_addressees, has_face_down, has_face_up, reveals_hands
from khfs_ref.records.jsontext import field, field_or_null, optional_field, strings, typed

_ACTION_TYPES = ("ask", "show", "accuse")
_EVENT_TYPES = ("ask", "pass", "show", "accuse", "fact", "gap")


def event_to_json(event: RecordEvent | Action) -> dict[str, Any]:
    """An action or an event as a JSON object."""
    match event:
        case Pass():  # the commonest events come first, and without the cost of capturing
            return {"type": "pass", "player": event.player}
        case Ask():
            asked = {"type": "ask", "player": event.player, "cards": list(event.cards)}
            return asked if event.to is None else asked | {"to": event.to}
        case Show():
            return {"type": "show", "player": event.player, "card": event.card}
        case Accuse(player, cards):
            return {"type": "accuse", "player": player, "cards": list(cards)}
        case Accusation(player, guess, correct, solution, hand):
            return {
                "type": "accuse",
                "player": player,
                "cards": None if guess is None else list(guess),
                "correct": correct,
                "solution": None if solution is None else list(solution),
                **({} if hand is None else {"hand": list(hand)}),
            }
        case Fact(player, card, holds, cards):
            named = {"cards": list(cards)} if card is None else {"card": card}
            return {"type": "fact", "player": player, **named, "holds": holds}
        case Gap(showed):
            return {"type": "gap", "player": None, "showed": showed and list(showed)}


def action_from_json(value: object, rules: Rules = STANDARD) -> Action:
    """The action that a JSON object describes. Raises :class:`BadInput` if it describes none."""
    data = typed(value, dict, "an action")
    kind, player = _type_of(data, _ACTION_TYPES), field(data, "player", int)
    if kind == "show":
        return Show(player, field(data, "card", str))
    return _ask(player, data, rules) if kind == "ask" else Accuse(player, _cards(data, "cards"))


def event_from_json(value: object, rules: Rules = STANDARD) -> RecordEvent:
    data = typed(value, dict, "an event")
    kind = _type_of(data, _EVENT_TYPES)
    if kind == "fact":
        return _fact(data)
    if kind == "gap":
        return _gap(data)
    player = field(data, "player", int)
    if kind == "ask":
        return _ask(player, data, rules)
    if kind == "pass":
        return Pass(player)
    if kind == "show":
        return Show(player, optional_field(data, "card", str))
    guess, solution = optional_cards(data, "cards"), optional_cards(data, "solution")
    hand = optional_cards(data, "hand") if reveals_hands(rules) else None
    return Accusation(player, guess, field(data, "correct", bool), solution, hand)


def leftovers_from_json(
    data: dict[str, Any], rules: Rules
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The cards that lie face up, and those that lie face down."""
    face_up = optional_cards(data, "face_up") if has_face_up(rules) else None
    face_down = optional_cards(data, "face_down") if has_face_down(rules) else None
    return face_up or (), face_down or ()


def leftovers_to_json(
    rules: Rules, face_up: Sequence[str], face_down: Sequence[str] | None
) -> dict[str, list[str]]:
    """The key that these rules have, if any. ``face_down`` is None where it is not known."""
    if has_face_down(rules) and face_down is not None:
        return {"face_down": list(face_down)}
    return {"face_up": list(face_up)} if has_face_up(rules) else {}


def optional_cards(data: dict[str, Any], key: str) -> tuple[str, ...] | None:
    return None if data.get(key) is None else _cards(data, key)


def _ask(player: int, data: dict[str, Any], rules: Rules) -> Ask:
    to = optional_field(data, "to", int) if has_addressees(rules) else None
    return Ask(player, _cards(data, "cards"), to)


def _fact(data: dict[str, Any]) -> Fact:
    is_face_down = data.get("player") == FACE_DOWN
    player: Place = FACE_DOWN if is_face_down else field_or_null(data, "player", int)
    if data.get("card") is not None or "cards" not in data:
        return Fact(player, field(data, "card", str), field(data, "holds", bool))
    if not (cards := _cards(data, "cards")):
        raise BadInput('the "cards" of a fact name at least one card')
    return Fact(player, None, field(data, "holds", bool), cards)


def _gap(data: dict[str, Any]) -> Gap:
    if data.get("player") is not None:
        raise BadInput('the "player" of a gap is null; those who may have shown go in "showed"')
    showed = optional_field(data, "showed", list)
    if showed == []:
        raise BadInput('"showed" lists at least one seat, or is null')
    if showed is None:
        return Gap()
    return Gap(tuple(dict.fromkeys(typed(seat, int, "a seat") for seat in showed)))


def _type_of(data: dict[str, Any], known: tuple[str, ...]) -> str:
    kind = field(data, "type", str)
    if kind not in known:
        raise BadInput(
            f'"type" is one of {", ".join(known)}, not {quote(kind)}{suggestion(kind, known)}'
        )
    return kind


def _cards(data: dict[str, Any], key: str) -> tuple[str, ...]:
    return strings(field(data, key, list), f'"{key}"')
