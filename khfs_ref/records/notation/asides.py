"""Titles and comments say nothing about the game, so data must not get lost in them."""

import re
from collections.abc import Callable
from contextlib import suppress
from itertools import takewhile

from khfs_ref.core.deck import DECKS, Deck
from khfs_ref.core.rules import OPTIONS, PRESETS
from khfs_ref.errors import BadInput, quote
from khfs_ref.records.card_names import COUNTS, CardNames
from khfs_ref.records.notation.headers import (
    HOW_TO_GIVE_RULES,
    WHO_AM_I,
    WHOSE_HAND,
    Header,
    is_an_introduction,
    is_near_header,
    mistyped_header,
    unreserved_header_in,
)
from khfs_ref.records.notation.lines import Line, read_lines
from khfs_ref.records.notation.words import HEADERS, VERBS, joined

_NAME_OF_THE_GAME = "king of hearts has five sons"
_HAND_WORDS = frozenset({"hand", "hands", "cards", "mine", "dealt", "have", "holding"})
_OTHER_DATA_WORDS = frozenset({"solution", "centre", "center", "envelope", "answer", "up"})
_FORMULA = re.compile(r"\w\(|->|[<>=]|^(?:(?:not|forall|exists)\b|(?:true|false|lapsed)$)")
_HEADER_INSIDE = re.compile(r"\b(?:rules|solution|phase|sizes|(?:hand|kind) \w+)\W{0,2}:", re.I)
_MY_HAND = re.compile(r"\W*(?:my|our) (?:hand|cards)\s*[:=]", re.I)
_SOUNDS_LIKE_A_RULE = re.compile(
    r"\b(?:never|no|nobody|don.?t)\W+(?:\w+\W+)?bluff|\bface[ -]?up\b"
    r"|^\W*(?:(?:house\W+)?rules?\b|every(?:one|body)\W+(?:answers|shows))",
    re.IGNORECASE,
)
_AS_TITLE = 'if it is a title, write "title:" before it'


def may_be_title(line: Line) -> bool:
    """Lines above the first header are a title, unless one looks like an event or a header."""
    is_event = len(line.tokens) > 1 and line.tokens[1].word in VERBS
    return not is_event and not is_near_header(line.tokens)


def is_header_not_title(header: Header, deck: Deck) -> bool:
    """Above the other headers "House party: Friday" is a title, and "house x: not lapsed" not."""
    value = joined(header.value)
    if header.name == "house":
        return bool(_FORMULA.search(value))
    return any(card for _, card in _names(value, deck))


def house_rule_in_words(header: Header) -> str | None:
    """A warning. Formulas are not read here, so one that is none would fail later, with no line."""
    is_formula = _FORMULA.search(joined(header.value).casefold())
    return None if is_formula else f"this house rule is no formula; {HOW_TO_GIVE_RULES}"


def check_title(line: Line, deck: Deck, reads_as_events: Callable[[Line], bool]) -> str | None:
    """Refuse a title that is plainly data. The result is a warning, for one that may be."""
    words, text = [token.word for token in line.tokens], joined(line.tokens)
    if reads_as_events(line):
        raise BadInput(f"this event stands above the headers; move it below them, or, {_AS_TITLE}")
    inner_header = _HEADER_INSIDE.search(line.code)
    if _is_setting(words) or (inner_header and line.code[0] in '",;'):
        cause = mistyped_header(line.tokens) or 'a header starts its line, as in "rules: cluedo"'
        raise BadInput(f"{cause}; {_AS_TITLE}")
    names = _names(text, deck) if _NAME_OF_THE_GAME not in text.casefold() else []
    cards = [card for _, card in names if card]
    at_the_end = len(list(takewhile(lambda name: name[1], reversed(names))))
    is_labelled = not _HAND_WORDS.isdisjoint(words) and (
        at_the_end > 1 or (":" in words and cards[1:])
    )
    if is_labelled or at_the_end > len(deck.kinds) or _MY_HAND.match(line.code):
        raise BadInput(f"{WHOSE_HAND}; {_AS_TITLE}")
    if at_the_end > 1 and _OTHER_DATA_WORDS.intersection(words):
        raise BadInput(f'write these cards after "solution:" or "face up:"; {_AS_TITLE}')
    if is_an_introduction(words):
        return f"{quote(line.code)} is read as a title; {WHO_AM_I}"
    if _SOUNDS_LIKE_A_RULE.search(line.code):
        return f"{quote(line.code)} is read as a title; {HOW_TO_GIVE_RULES}"
    has_verb = not VERBS.keys().isdisjoint(words)
    if len(cards) > 1 or (cards and has_verb) or inner_header or unreserved_header_in(line):
        return f"{quote(line.code)} is read as a title, and tells nothing of the game; {_AS_TITLE}"
    return None


def _names(text: str, deck: Deck) -> list[tuple[str, str | None]]:
    """In prose a bare number or letter is no card."""
    return [
        (name, card if name == card or not _is_prose(name) else None)
        for name, card in CardNames(deck).scan(text)
    ]


def _is_prose(name: str) -> bool:
    return name.isdigit() or len(name) == 1 or name.casefold() in COUNTS


def _is_setting(words: list[str]) -> bool:
    """Whether these are options, or a header that lacks its colon."""
    values = {str(value).lower() for values in OPTIONS.values() for value in values} | set(DECKS)
    for option, mark, value in zip(words, words[1:], words[2:], strict=False):
        if option in ("deck", *OPTIONS) and (mark == "=" or (mark == ":" and value in values)):
            return True
    rest = [word for word in words[1:] if word not in (",", ";", "sizes")]
    is_data = bool(rest) and all(word.isdigit() or word in PRESETS for word in rest)
    return is_data and words[0] in HEADERS


def comments_that_are_events(
    lines: list[Line], has_events: bool, reads_as_events: Callable[[Line], bool]
) -> list[int]:
    """The lines with ``#`` as a list mark, as in "#1 Ann asks". Putting an event aside is fine."""
    found = []
    for line in lines:
        numbering = re.match(r"#(?:[0-9]+|\s*[0-9]+[.:)])[.:)]?", line.comment)
        if line.tokens or not line.comment or (has_events and not numbering):
            continue
        texts = {line.comment[1:], re.sub(r"^#\s*[0-9]+[.:)]?", "", line.comment)}
        with suppress(BadInput):
            if any(map(reads_as_events, read_lines((line.number, text) for text in texts))):
                found.append(line.number)
    return found
