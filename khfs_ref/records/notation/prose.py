"""The title and the comments of a record.

They say nothing about the game, so data that is typed in them by mistake would be lost in silence.
Heuristics look for such data, and refuse it or warn of it. They are slow, so they read only so much
prose, and a warning says where they stop.
"""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import takewhile

from khfs_ref.core.deck import DECKS, Deck
from khfs_ref.core.definitions import HEAD
from khfs_ref.core.rules import OPTIONS, PRESETS
from khfs_ref.errors import BadInput, quote
from khfs_ref.records.card_names import COUNTS, CardNames
from khfs_ref.records.notation.headers import (
    HOW_TO_DEFINE,
    HOW_TO_GIVE_RULES,
    OPTION_NAMES,
    WHO_AM_I,
    WHOSE_HAND,
    Header,
    house_rule_called,
    is_an_introduction,
    is_near_header,
    mistyped_header,
    unreserved_header_in,
)
from khfs_ref.records.notation.lines import LIKELY_MARK, MAX_LINE_LENGTH, Line, Source, read_line
from khfs_ref.records.notation.words import HEADERS, VERBS, joined
from khfs_ref.records.record import Comment

_MOST_LINES_SEARCHED = 1_000
_MOST_CHARACTERS_SEARCHED = 50_000

_NAME_OF_THE_GAME = "king of hearts has five sons"
_HAND_WORDS = frozenset({"hand", "hands", "cards", "mine", "dealt", "have", "holding"})
_OTHER_DATA_WORDS = frozenset({"solution", "centre", "center", "envelope", "answer", "up", "down"})
_FORMULA = re.compile(r"\w\(|->|[<>=]|^(?:(?:not|forall|exists)\b|(?:true|false|lapsed)$)")
_BARE_WORDS = frozenset({"not", "and", "or", "true", "false", "lapsed"})  # of formulas
_DEFINE_WITH_COLON = re.compile(rf"define\s++{HEAD}\s*+:\s*+(.*)")
_HEADER_INSIDE = re.compile(r"\b(?:rules|solution|phase|sizes|(?:hand|kind) \w+)\W{0,2}:", re.I)
_MY_HAND = re.compile(r"\W*(?:my|our) (?:hand|cards)\s*[:=]", re.I)
_SOUNDS_LIKE_A_RULE = re.compile(
    r"\b(?:never|no|nobody|don.?t)\W+(?:\w+\W+)?bluff"
    r"|^\W*(?:(?:house\W+)?rules?\b|every(?:one|body)\W+(?:answers|shows))",
    re.IGNORECASE,
)
_AS_TITLE = 'if it is a title, write "title:" before it'
TITLE_NOT_SEARCHED = "the title is very long, and from here on is not searched for data"

# A line of a very long title is read on its own only if it may be a header, in a text or in cells,
# or have a verb for its second word. The others are taken in runs.
_HEADER_WORD = "|".join(
    (*HEADERS, "face", "house", "wording", "define", "leftovers?", "cards", "asker")
)
_MAY_BE_A_HEADER = (
    r"(?=[^:=,;\t|\n]*+[^\n])"  # it has a separator
    rf"(?:[^\w\n]*+{LIKELY_MARK}?(?:{_HEADER_WORD})\b|[^:\n]*['’]s? +(?:hand|cards) *:)"
)
_MAY_BE_AN_EVENT = rf"(?:[0-9]++[.)] |[-*•] )?[^\s#]++ ++(?:{'|'.join(VERBS)})\b"
_PLAIN_TITLE_LINES = re.compile(
    rf"(?:(?!{_MAY_BE_A_HEADER}|{_MAY_BE_AN_EVENT}).{{0,{MAX_LINE_LENGTH}}}+\n++)++", re.IGNORECASE
)

_ANY_COMMENT = re.compile(r"^[ \t]*+(#[^\w\n]*+\w.*)", re.MULTILINE)
_NUMBERED_COMMENT = re.compile(r"^[ \t]*+(#(?:[0-9]|[^\S\n]*+[0-9]++[.:)]).*)", re.MULTILINE)

LineWarning = tuple[int, str]
EventTest = Callable[[Line], bool]  # whether a line reads as events


class SearchBudget:
    """How much more prose is searched for data."""

    def __init__(self) -> None:
        self._lines = 0
        self._characters = 0

    def admits(self, line: str) -> bool:
        """Count one more line, and say whether it is still to be searched."""
        self._lines += 1
        self._characters += len(line)
        return self._lines <= _MOST_LINES_SEARCHED and self._characters <= _MOST_CHARACTERS_SEARCHED


def take_plain_title(source: Source) -> tuple[str, Line]:
    """The next lines that are plainly more of a title: their text, and their comments."""
    number = source.number
    run = source.take(_PLAIN_TITLE_LINES)
    comments = "\n".join(re.findall("#.*", run))
    return re.sub("#.*", "", run).replace("\n", " ").strip(), Line(number, "", comments)


def may_be_title(line: Line) -> bool:
    """Lines above the first header are a title, unless one looks like an event or a header."""
    is_event = len(line.tokens) > 1 and line.tokens[1].word in VERBS
    return not is_event and not is_near_header(line.tokens)


def is_header_not_title(
    header: Header, deck: Deck, defined: Collection[str], house: Sequence[str]
) -> bool:
    """Above the other headers "house x: not lapsed" is one, but "House party: Friday" a title.

    ``defined`` has the names that the file may define, of which a formula can be made.
    ``house`` has those of its house rules, for only these have a wording.
    """
    value = joined(header.value)
    if header.name == "wording":
        return house_rule_called(joined(header.subject), house) is not None
    if header.name == "house":
        return bool(_FORMULA.search(value))
    if header.name == "define":
        words = set(re.findall(r"\w+", value.casefold())) - _BARE_WORDS
        has_parameters = "(" in joined(header.subject)
        is_formula = _FORMULA.search(value.casefold()) or all(word in defined for word in words)
        return has_parameters or bool(is_formula)
    return any(card for _, card in _names(value, deck))


def house_rule_in_words(header: Header) -> str | None:
    """A warning if it looks like no formula. It would fail later, where its line is not known."""
    is_formula = _FORMULA.search(joined(header.value).casefold())
    return None if is_formula else f"this house rule is no formula; {HOW_TO_GIVE_RULES}"


def check_title(line: Line, deck: Deck, reads_as_events: EventTest) -> str | None:
    """Refuse a title that is plainly data. The result is a warning, for one that may be."""
    words = [token.word for token in line.tokens]
    text = joined(line.tokens)
    if reads_as_events(line):
        raise BadInput(f"this event stands above the headers; move it below them, or, {_AS_TITLE}")
    inner_header = _HEADER_INSIDE.search(line.code)
    if _is_setting(words) or (inner_header and line.code[0] in '",;'):
        cause = mistyped_header(line.tokens) or 'a header starts its line, as in "rules: cluedo"'
        raise BadInput(f"{cause}; {_AS_TITLE}")
    names = _names(text, deck) if _NAME_OF_THE_GAME not in text.casefold() else []
    cards = [card for _, card in names if card]
    cards_at_the_end = len(list(takewhile(lambda name: name[1], reversed(names))))
    lists_cards = cards_at_the_end > 1 or (":" in words and len(cards) > 1)
    is_called_a_hand = lists_cards and not _HAND_WORDS.isdisjoint(words)
    if is_called_a_hand or cards_at_the_end > len(deck.kinds) or _MY_HAND.match(line.code):
        raise BadInput(f"{WHOSE_HAND}; {_AS_TITLE}")
    if cards_at_the_end > 1 and _OTHER_DATA_WORDS.intersection(words):
        headers = '"solution:", "face up:" or "face down:"'
        raise BadInput(f"write these cards after {headers}; {_AS_TITLE}")
    if is_an_introduction(words):
        return f"{quote(line.code)} is read as a title; {WHO_AM_I}"
    if found := re.search(r"\bface[ -]?(up|down)\b", line.code.casefold()):
        option = f'"rules: leftovers=face_{found[1]}", with hand_size=N for a smaller deal'
        return f"{quote(line.code)} is read as a title; write {option}"
    if _SOUNDS_LIKE_A_RULE.search(line.code):
        return f"{quote(line.code)} is read as a title; {HOW_TO_GIVE_RULES}"
    if (found := _DEFINE_WITH_COLON.match(line.code.casefold())) and _FORMULA.search(found[1]):
        return f"{quote(line.code)} is read as a title; {HOW_TO_DEFINE}"
    has_verb = not VERBS.keys().isdisjoint(words)
    if len(cards) > 1 or (cards and has_verb) or inner_header or unreserved_header_in(line):
        return f"{quote(line.code)} is read as a title, and tells nothing of the game; {_AS_TITLE}"
    return None


def _names(text: str, deck: Deck) -> list[tuple[str, str | None]]:
    """Each name in the text with its card, if any. A bare number or letter is no card here."""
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
        if option in OPTION_NAMES and (mark == "=" or (mark == ":" and value in values)):
            return True
    rest = [word for word in words[1:] if word not in (",", ";", "sizes")]
    is_data = bool(rest) and all(word.isdigit() or word in PRESETS for word in rest)
    return is_data and words[0] in HEADERS


def comments_of(line: Line, events_before: int) -> Iterator[Comment]:
    """The comments of a line, or of a run of them. Equal ones share one object."""
    is_own_line = not line.code and not line.follows_header
    written = re.findall("#++(.*)", line.comment)
    made = {
        text: Comment(events_before, text.strip(), is_own_line)
        for text in set(written)
        if text.strip()
    }
    return filter(None, map(made.get, written))


def check_comments(
    lines: Iterable[Line], has_events: bool, reads_as_events: EventTest
) -> Iterator[LineWarning]:
    """Warn of comments that were meant as events, like "#1 Ann asks QS 3H".

    It is fine to comment an event out, so if the record has events only numbered comments count.
    """
    pattern = _NUMBERED_COMMENT if has_events else _ANY_COMMENT
    comments = (
        (line, match) for line in lines if not line.code for match in pattern.finditer(line.comment)
    )
    budget = SearchBudget()
    lost = []
    for line, match in comments:
        if not budget.admits(match[1]):
            warning = "the comments are very long, and from here on are not searched for events"
            yield _number_of(line, match), warning
            break
        if _is_meant_as_events(match[1], reads_as_events):
            lost.append((line, match))
    if lost:
        more = f", like {len(lost) - 1} more," if len(lost) > 1 else ""
        warning = f'this comment{more} reads as events, but all after "#" is skipped'
        yield _number_of(*lost[0]), f'{warning}; number events as "1.", "2."'


def _number_of(run: Line, comment: re.Match[str]) -> int:
    return run.number + run.comment.count("\n", 0, comment.start())


def _is_meant_as_events(comment: str, reads_as_events: EventTest) -> bool:
    without_number = re.sub(r"^#\s*[0-9]+[.:)]?", "", comment)
    with suppress(BadInput):
        lines = (line for text in (comment[1:], without_number) for line in read_line(0, text))
        return any(map(reads_as_events, lines))
    return False
