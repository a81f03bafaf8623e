"""Writing a record in the text notation of ``spec/records.md``."""

import json
import re
from collections.abc import Iterator, Sequence

from khfs_ref.core.deck import DECKS
from khfs_ref.core.events import Accusation, Accuse, Action, Ask, Fact, Pass, RecordEvent, Show
from khfs_ref.core.rules import PRESETS, Rules
from khfs_ref.records.notation.words import RESERVED
from khfs_ref.records.record import Record

_PLAIN = re.compile(r"\w[\w-]*")


def record_to_text(record: Record) -> str:
    """``record`` in the text notation. Reading the text gives the same record back."""
    head = "\n".join(_header(record))
    events = "".join(f"{event_to_text(event, record)}\n" for event in record.events)
    return f"{head}\n\n{events}" if events else f"{head}\n"


def event_to_text(event: RecordEvent | Action, record: Record) -> str:
    """One event as a line of the notation, with the names that ``record`` gives its players."""
    who = _seat(event.player, record)
    match event:
        case Ask(cards=cards):
            return f"{who} asks {_cards(cards, record)}"
        case Pass():
            return f"{who} passes"
        case Show(card=card):
            return f"{who} shows" if card is None else f"{who} shows {_cards([card], record)}"
        case Fact(card=card, holds=holds):
            return f"{who} {'holds' if holds else 'lacks'} {_cards([card], record)}"
        case Accuse(cards=cards):
            return f"{who} accuses {_cards(cards, record)}"
        case Accusation(cards=guess, correct=correct, solution=seen):
            named = "" if guess is None else f" {_cards(guess, record)}"
            implied = record.solution if record.is_full else guess if correct else None
            sees = ""
            if seen != implied:
                sees = ", sees ?" if seen is None else f", sees {_cards(seen, record)}"
            return f"{who} accuses{named}: {'right' if correct else 'wrong'}{sees}"


def _header(record: Record) -> Iterator[str]:
    yield from _rules(record.rules)
    if record.names is None:
        yield f"players: {record.players}"
    else:
        yield f"players: {', '.join(map(_name, record.names))}"
    if record.hand_sizes is not None:
        yield f"hand sizes: {' '.join(map(str, record.hand_sizes))}"
    if record.solution is not None:
        yield f"solution: {_cards(record.solution, record)}"
    for seat, hand in enumerate(record.hands):
        if hand is not None:
            yield f"hand {_seat(seat, record)}: {_cards(hand, record)}"
    if record.card_owed:
        yield "phase: show"


def _rules(rules: Rules) -> Iterator[str]:
    options = rules.to_json()
    if rules.deck.name not in DECKS:
        for kind, cards in options.pop("deck").items():
            yield f"kind {_word(kind)}: {' '.join(map(_word, cards))}"
    if rules == PRESETS["cluedo"]:
        yield "rules: cluedo"
    elif options:
        yield "rules: " + ", ".join(f"{key}={str(value).lower()}" for key, value in options.items())


def _seat(seat: int, record: Record) -> str:
    if record.names is None or not 0 <= seat < record.players:
        return str(seat)
    name = record.names[seat]
    is_unique = [other.casefold() for other in record.names].count(name.casefold()) == 1
    return name if is_unique and _name(name) == name else str(seat)


def _cards(cards: Sequence[str], record: Record) -> str:
    known = record.rules.deck.cards
    return " ".join(_word(card) if card in known else _quoted(card) for card in cards) or "nothing"


def _name(name: str) -> str:
    is_plain = all(word[:1].isalpha() and _word(word) == word for word in name.split(" "))
    return name if is_plain else _quoted(name)


def _word(text: str) -> str:
    return text if _PLAIN.fullmatch(text) and text.casefold() not in RESERVED else _quoted(text)


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=not text.isprintable())
