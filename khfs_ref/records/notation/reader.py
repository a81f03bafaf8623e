"""Reading a record in the text notation of ``spec/records.md``."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from typing import Any, NamedTuple

from khfs_ref.core.events import RecordEvent
from khfs_ref.core.rules import PRESETS, Rules
from khfs_ref.errors import BadInput, quote, suggestion
from khfs_ref.records.notation.events import EventReader
from khfs_ref.records.notation.words import HEADERS, VERBS, Token, joined, number, split, tokens
from khfs_ref.records.record import Record, check_event_count
from khfs_ref.records.record_json import VERSION, rules_from_json

MAX_LINE_LENGTH = 10_000
_MAX_SEATS_READ = 100  # past the rules' limit, which the referee reports, but small in memory
_LIST_MARK = re.compile(r"\s*(?:[0-9]+[.)]|[-*•])\s+")


class Header(NamedTuple):
    line: int
    name: str
    subject: list[Token]  # what stands between the name and the colon: whose hand, which kind
    value: list[Token]


@contextmanager
def _on_line(line: int) -> Iterator[None]:
    try:
        yield
    except BadInput as error:
        raise BadInput(f"line {line}: {error}") from None


def record_from_text(text: str) -> Record:
    """The record written in ``text``. Raises :class:`BadInput` with the line at fault."""
    headers, statements = _sorted_lines(text)
    single = _single_headers(headers)
    if "players" not in single:
        raise BadInput('the record does not say who plays; add a line such as "players: 4"')
    _check_version(single.get("version"))
    rules = _rules(single.get("rules"), [header for header in headers if header.name == "kind"])
    players, names = _players(single["players"])
    reader = EventReader(rules.deck, names or ())
    solution = None
    if header := single.get("solution"):
        with _on_line(header.line):
            solution = reader.cards(header.value)

    events: list[RecordEvent] = []
    lines: list[int] = []
    for line, statement in statements:
        with _on_line(line):
            events += reader.events(statement, solution)
            check_event_count(len(events))
        lines += [line] * (len(events) - len(lines))
    return Record(
        rules,
        players,
        solution,
        _hands([header for header in headers if header.name == "hand"], players, reader),
        tuple(events),
        names=names,
        hand_sizes=_sizes(single.get("sizes")),
        card_owed=_card_owed(single.get("phase")),
        lines=tuple(lines),
    )


def _sorted_lines(text: str) -> tuple[list[Header], list[tuple[int, list[Token]]]]:
    headers: list[Header] = []
    statements: list[tuple[int, list[Token]]] = []
    for line, written in enumerate(re.split(r"\r\n?|\n", text), start=1):
        if not written.strip():
            continue
        with _on_line(line):
            if len(written) > MAX_LINE_LENGTH:
                raise BadInput(f"a line has at most {MAX_LINE_LENGTH:,} characters")
            mark = _LIST_MARK.match(written)
            found = list(tokens(written[mark.end() if mark else 0 :]))
            if header := _header(line, found):
                headers.append(header)
            elif headers or statements or not _is_title(found):
                _refuse_mistyped_header(found)
                statements += [(line, statement) for statement in split(found, ";")]
                check_event_count(len(statements))
    return headers, statements


def _header(line: int, found: list[Token]) -> Header | None:
    words = [token.word for token in found]
    at = next((i for i, word in enumerate(words) if word in (":", "=")), 0)
    if not at or words[0] not in HEADERS:
        return None
    if words[:at] == ["hand", "sizes"]:
        return Header(line, "sizes", [], found[at + 1 :])
    name = HEADERS[words[0]]
    if (at > 1) != (name in ("hand", "kind")):
        if at > 1:
            return None
        raise BadInput(f'say which {name}, as in "{name} {"0" if name == "hand" else "suit"}: ..."')
    return Header(line, name, found[1:at], found[at + 1 :])


def _is_title(found: list[Token]) -> bool:
    """Lines above the first header are a title, unless one looks like an event or a header."""
    is_event = len(found) > 1 and found[1].word in VERBS
    return not is_event and not _near_header(found)


def _near_header(found: list[Token]) -> bool:
    starts = bool(found) and get_close_matches(found[0].word, HEADERS, n=1, cutoff=0.8)
    return bool(starts) and (len(found) <= 2 or ":" in (found[1].word, found[2].word))


def _refuse_mistyped_header(found: list[Token]) -> None:
    words = [token.word for token in found]
    if not VERBS.keys().isdisjoint(words) or not _near_header(found):
        return
    if words[0] in HEADERS:
        raise BadInput(f'expected a colon, as in "{words[0]}: ..."')
    if words[0] not in ("player", "seat"):
        raise BadInput(f"there is no header {quote(words[0])}{suggestion(words[0], HEADERS)}")


def _single_headers(headers: list[Header]) -> dict[str, Header]:
    single: dict[str, Header] = {}
    for header in headers:
        if header.name not in ("hand", "kind", "title"):
            first = single.setdefault(header.name, header)
            if first is not header:
                raise BadInput(
                    f"line {header.line}: {header.name} was already given on line {first.line}"
                )
    return single


def _check_version(header: Header | None) -> None:
    if header and joined(header.value) != str(VERSION):
        raise BadInput(f"line {header.line}: this release reads version {VERSION} of the notation")


def _rules(header: Header | None, kinds: list[Header]) -> Rules:
    options: dict[str, Any] = {}
    if header:
        with _on_line(header.line):
            options = parse_options(header.value)
            rules_from_json(options)
    if not kinds:
        return rules_from_json(options)
    deck: dict[str, list[str]] = {}
    for kind in kinds:
        if joined(kind.subject) in deck:
            raise BadInput(f"line {kind.line}: kind {quote(joined(kind.subject))} is given twice")
        with_commas = split(kind.value, ",", ";")
        cards = with_commas if len(with_commas) > 1 else [[token] for token in kind.value]
        deck[joined(kind.subject)] = [joined(card) for card in cards]
    with _on_line(kinds[0].line):
        return rules_from_json({**options, "deck": deck})


def parse_options(line: list[Token]) -> dict[str, Any]:
    """A preset and ``option=value`` pairs, such as ``cluedo, turns=in_order``."""
    words = [token.text.casefold() for token in line if token.text not in (",", ";")]
    options: dict[str, Any] = {}
    if words and words[1:2] not in (["="], [":"]):
        if words[0] not in PRESETS:
            hint = suggestion(words[0], PRESETS) or f"; the presets are {' and '.join(PRESETS)}"
            raise BadInput(f"there is no preset {quote(words[0])}{hint}")
        options = PRESETS[words.pop(0)].to_json()
    if len(words) % 3 or not set(words[1::3]) <= {"=", ":"}:
        raise BadInput(f"expected option=value, as in turns=free, not {quote(' '.join(words))}")
    if len(set(words[::3])) < len(words[::3]):
        raise BadInput("an option is given twice")
    for option, value in zip(words[::3], words[2::3], strict=True):
        options[option] = {"true": True, "false": False}.get(value, value)
    return options


def _players(header: Header) -> tuple[int, tuple[str, ...] | None]:
    count = None if not header.value or header.value[0].quoted else number(joined(header.value))
    if count is not None:
        if not 0 <= count <= _MAX_SEATS_READ:
            raise BadInput(f"line {header.line}: a game cannot have {count} players")
        return count, None
    parts = split(header.value, ",", ";")
    if len(parts) == 1:
        parts = [[token] for token in parts[0]]
    if not parts:
        raise BadInput(f"line {header.line}: give the number of players, or their names")
    return len(parts), tuple(map(joined, parts))


def _hands(
    headers: list[Header], players: int, reader: EventReader
) -> tuple[tuple[str, ...] | None, ...]:
    hands: dict[int, tuple[str, ...]] = {}
    for header in headers:
        with _on_line(header.line):
            seat = reader.seat(header.subject)
            if not 0 <= seat < players:
                raise BadInput(f"there is no seat {seat}; the seats are 0 to {players - 1}")
            if seat in hands:
                raise BadInput(f"the hand of seat {seat} is given twice")
            hands[seat] = reader.cards(header.value)
    return tuple(hands.get(seat) for seat in range(players))


def _sizes(header: Header | None) -> tuple[int, ...] | None:
    if header is None:
        return None
    sizes = [number(token.text) for token in header.value if token.word not in (",", ";")]
    if None in sizes:
        raise BadInput(f"line {header.line}: hand sizes are whole numbers, one for each seat")
    return tuple(size for size in sizes if size is not None)


def _card_owed(header: Header | None) -> bool:
    phase = joined(header.value).casefold() if header else "ask"
    if header and phase not in ("ask", "show", "over"):
        raise BadInput(f"line {header.line}: phase is ask, show or over, not {quote(phase)}")
    return phase == "show"
