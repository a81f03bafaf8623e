"""Actions and events as JSON, the same in the protocol and in records."""

from typing import Any

from khfs_ref.core.events import Accusation, Accuse, Action, Ask, Fact, Pass, RecordEvent, Show
from khfs_ref.errors import BadInput, quote, suggestion
from khfs_ref.records.jsontext import field, optional_field, strings, typed

_ACTION_TYPES = ("ask", "show", "accuse")
_EVENT_TYPES = ("ask", "pass", "show", "accuse", "fact")


def event_to_json(event: RecordEvent | Action) -> dict[str, Any]:
    """An action or an event as a JSON object."""
    match event:
        case Ask(player, cards):
            return {"type": "ask", "player": player, "cards": list(cards)}
        case Pass(player):
            return {"type": "pass", "player": player}
        case Show(player, card):
            return {"type": "show", "player": player, "card": card}
        case Accuse(player, cards):
            return {"type": "accuse", "player": player, "cards": list(cards)}
        case Accusation(player, guess, correct, solution):
            return {
                "type": "accuse",
                "player": player,
                "cards": None if guess is None else list(guess),
                "correct": correct,
                "solution": None if solution is None else list(solution),
            }
        case Fact(player, card, holds):
            return {"type": "fact", "player": player, "card": card, "holds": holds}


def action_from_json(value: object) -> Action:
    """The action that a JSON object describes. Raises :class:`BadInput` if it describes none."""
    data = typed(value, dict, "an action")
    kind, player = _type_of(data, _ACTION_TYPES), field(data, "player", int)
    if kind == "show":
        return Show(player, field(data, "card", str))
    return (Ask if kind == "ask" else Accuse)(player, _cards(data, "cards"))


def event_from_json(value: object) -> RecordEvent:
    data = typed(value, dict, "an event")
    kind, player = _type_of(data, _EVENT_TYPES), field(data, "player", int)
    if kind == "ask":
        return Ask(player, _cards(data, "cards"))
    if kind == "pass":
        return Pass(player)
    if kind == "show":
        return Show(player, optional_field(data, "card", str))
    if kind == "fact":
        return Fact(player, field(data, "card", str), field(data, "holds", bool))
    guess, solution = (
        None if data.get(key) is None else _cards(data, key) for key in ("cards", "solution")
    )
    return Accusation(player, guess, field(data, "correct", bool), solution)


def _type_of(data: dict[str, Any], known: tuple[str, ...]) -> str:
    kind = field(data, "type", str)
    if kind not in known:
        raise BadInput(
            f'"type" is one of {", ".join(known)}, not {quote(kind)}{suggestion(kind, known)}'
        )
    return kind


def _cards(data: dict[str, Any], key: str) -> tuple[str, ...]:
    return strings(field(data, key, list), f'"{key}"')
