"""Records as JSON."""

import json
from collections.abc import Iterator
from typing import Any

from khfs_ref.core.events import Accusation, Ask, Fact, RecordEvent, Show
from khfs_ref.core.rules import Rules
from khfs_ref.errors import BadInput, Errors, Refused, quote
from khfs_ref.records.card_names import CardNames
from khfs_ref.records.jsontext import check_format, field, optional_field, strings, typed
from khfs_ref.records.record import Record, check_event_count
from khfs_ref.records.wire import (
    event_from_json,
    event_to_json,
    leftovers_from_json,
    leftovers_to_json,
    optional_cards,
)

FORMAT = "khfs-record"
VERSION = 1
_DEPENDS_ON = {"wording": "house", "hand_size": "leftovers"}


def record_from_json(value: object, lines: tuple[int, ...] = ()) -> Record:
    """The record that a JSON object describes. Raises :class:`BadInput` if it describes none."""
    data = typed(value, dict, "a record")
    check_format(data, FORMAT, VERSION)
    rules = rules_from_json(optional_field(data, "rules", dict) or {})
    names = CardNames(rules.deck)
    parts: dict[str, Any] = {}
    with Errors() as errors:
        with errors.noted():
            parts["solution"] = _tidied_cards(optional_cards(data, "solution"), names)
        with errors.noted():
            parts["hands"] = tuple(
                None if hand is None else names.tidy_all(strings(hand, f"the hand of seat {seat}"))
                for seat, hand in enumerate(field(data, "hands", list))
            )
        written = field(data, "events", list)
        check_event_count(len(written))
        events = []
        for index, item in enumerate(written):
            try:
                events.append(_tidied(event_from_json(item, rules), names, parts.get("solution")))
            except BadInput as error:
                line = f" (line {lines[index]})" if len(lines) == len(written) else ""
                errors.add(BadInput(f"event {index}{line}: {error}"))
        with errors.noted():
            if (sizes := optional_field(data, "hand_sizes", list)) is not None:
                parts["hand_sizes"] = tuple(typed(size, int, "a hand size") for size in sizes)
        with errors.noted():
            phase = optional_field(data, "phase", str)
            if phase not in (None, "ask", "show", "over"):
                raise BadInput(f'"phase" is "ask", "show" or "over", not {quote(phase)}')
            parts["card_owed"] = phase == "show"
        with errors.noted():
            leftovers = leftovers_from_json(data, rules)
            parts["face_up"], parts["face_down"] = map(names.tidy_all, leftovers)
        with errors.noted():
            parts["players"] = field(data, "players", int)
        if data.get("names") is not None:
            parts["names"] = strings(data["names"], '"names"')
    return Record(rules, events=tuple(events), lines=lines, **parts)


def rules_from_json(options: dict[str, Any]) -> Rules:
    """In a file, an unknown option is a mistake in the file rather than a move in a game."""
    with Errors() as errors:
        try:
            rules = Rules.from_json(options)
        except Refused as refusal:
            errors.add(BadInput(f"rules: {refusal}"))
            for _, error in bad_options(options):
                errors.add(error)
    return rules


def bad_options(options: dict[str, Any]) -> Iterator[tuple[str, BadInput]]:
    """Each option that is refused, beside just the one that it depends on, and why."""
    for option, value in options.items():
        other = _DEPENDS_ON.get(option, option)
        needed = {other: options[other]} if other in options else {}
        try:
            Rules.from_json(needed | {option: value})
        except Refused as refusal:
            yield option, BadInput(f"rules: {refusal}")


def _tidied(event: RecordEvent, names: CardNames, centre: tuple[str, ...] | None) -> RecordEvent:
    match event:
        case Ask(player, cards, to):
            return Ask(player, names.tidy_all(cards), to)
        case Show(player, str(card)):
            return Show(player, names.tidy(card))
        case Fact(player, card, holds, cards):
            return Fact(player, card and names.tidy(card), holds, names.tidy_all(cards))
        case Accusation(player, guess, correct, seen, hand):
            guess, hand = _tidied_cards(guess, names), _tidied_cards(hand, names)
            seen = centre if seen is None else names.tidy_all(seen)
            return Accusation(player, guess, correct, seen, hand)
    return event


def _tidied_cards(cards: tuple[str, ...] | None, names: CardNames) -> tuple[str, ...] | None:
    return None if cards is None else names.tidy_all(cards)


def record_to_json(record: Record) -> dict[str, Any]:
    """``record`` as a JSON object."""
    optional = {
        "names": None if record.names is None else list(record.names),
        "hand_sizes": None if record.hand_sizes is None else list(record.hand_sizes),
        "phase": "show" if record.card_owed else None,
    }
    return {
        "format": FORMAT,
        "version": VERSION,
        "rules": record.rules.to_json(),
        "players": record.players,
        **{key: value for key, value in optional.items() if value is not None},
        "solution": None if record.solution is None else list(record.solution),
        **leftovers_to_json(
            record.rules, record.face_up, record.face_down if record.is_full else None
        ),
        "hands": [None if hand is None else list(hand) for hand in record.hands],
        "events": [event_to_json(event) for event in record.events],
    }


def record_to_json_text(record: Record) -> str:
    """``record`` as the text of a JSON file, with one event on each line."""
    data = record_to_json(record)
    events = ",".join(f"\n    {json.dumps(event)}" for event in data.pop("events"))
    head = "".join(f'  "{key}": {json.dumps(value)},\n' for key, value in data.items())
    return f'{{\n{head}  "events": [{events}\n  ]\n}}\n'
