"""Reading a record, or just rules, in the text notation of ``spec/records.md``."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from khfs_ref.core.events import RecordEvent
from khfs_ref.core.rules import PRESETS, Rules
from khfs_ref.errors import BadInput, quote
from khfs_ref.records.allowances import has_face_up, what_would_allow
from khfs_ref.records.card_names import Misfit
from khfs_ref.records.notation import asides
from khfs_ref.records.notation.headers import (
    Header,
    Headers,
    header_in,
    mistyped_header,
    unreserved_header_in,
)
from khfs_ref.records.notation.lines import (
    BadLine,
    Line,
    bad_line,
    first_reading,
    numbered,
    on_line,
    read_lines,
)
from khfs_ref.records.notation.matching import Matcher
from khfs_ref.records.notation.meanings import FilledPhrase, Scribe
from khfs_ref.records.notation.name_lists import Seating, seatings
from khfs_ref.records.notation.slots import Cards, Slots
from khfs_ref.records.notation.spreadsheet import (
    has_table,
    is_surely_sheet,
    may_be_sheet,
    sheet_lines,
)
from khfs_ref.records.notation.words import before_the_verb, joined, number, tokens, trimmed
from khfs_ref.records.record import MAX_EVENTS, TOO_MANY_EVENTS, Comment, Record, check_event_count

_RULES_FORM = 'write lines such as "rules: cluedo, turns=in_order" and "house NAME: FORMULA"'


class _Page(NamedTuple):
    """The lines of a file, sorted before anything is known of the game. ``body`` has every line
    that is no title, for the sake of its comment, but no tokens on those that are headers."""

    titles: list[Line]
    headers: list[Header]
    body: list[Line]


def record_from_text(text: str, *, is_sheet: bool = False) -> Record:
    """Plain lines and a spreadsheet's rows can look alike; the likelier reading is tried first."""
    ways: list[Callable[[str], Iterable[tuple[int, str]]]] = [numbered]
    if has_table(text):
        ways = [sheet_lines]
    elif is_sheet or is_surely_sheet(text):
        ways = [sheet_lines, numbered]
    elif may_be_sheet(text):
        ways = [numbered, sheet_lines]
    return first_reading(partial(_record_on, lines(text)) for lines in ways)


def _record_on(texts: Iterable[tuple[int, str]]) -> Record:
    page = _sorted(read_lines(texts))
    if not (players := Headers(page.headers).one("players")):
        for line in (*page.titles, *page.body)[:100]:
            if line.tokens[:1] and line.tokens[0].word in ("players", "names"):
                raise BadLine(f'line {line.number}: expected a colon, as in "players: Ann, Bo"')
        raise BadLine('the record does not say who plays; add a line such as "players: 4"')
    ways = seatings(players.value, players.line)
    return first_reading(_Reading(page, seating).record for seating in ways)


def _sorted(lines: Iterable[Line]) -> _Page:
    page, is_at_top, statements = _Page([], [], []), True, 0
    for line in lines:
        if header := header_in(line):
            page.headers.append(header)
            line, is_at_top = line._replace(tokens=()), False
        elif is_at_top and line.tokens and asides.may_be_title(line):
            page.titles.append(line)
            line = line._replace(tokens=())
        elif line.tokens:
            is_at_top, statements = False, statements + 1
            if statements > MAX_EVENTS:
                raise bad_line(line.number, TOO_MANY_EVENTS)
        page.body.append(line)
    return page


class _Reading:
    """The page as it reads with these players."""

    def __init__(self, page: _Page, seating: Seating) -> None:
        self._seating = seating
        self._warnings: list[tuple[int, str]] = []
        rules = Headers(page.headers).rules()  # as yet without house rules
        self._slots = Slots(rules, seating.players, seating.names or ())
        self._matcher = Matcher(self._slots)
        headers, self._titles, self._body = [*page.headers], [], []
        for line in page.titles:
            header = unreserved_header_in(line)
            if header and asides.is_header_not_title(header, rules.deck):
                headers.append(header)
            else:
                self._titles.append(line)
        for line in page.body:
            if line.tokens and (header := self._header_in_body(line)):
                headers.append(header)
                line = line._replace(tokens=())
            self._body.append(line)
        self._headers = Headers(headers)

    def _header_in_body(self, line: Line) -> Header | None:
        """A declared name beats a header: a player may be called House."""
        if not (header := unreserved_header_in(line)):
            return None
        subject = before_the_verb(line.tokens)
        is_event = self._slots.is_declared(subject) and not any(token.quoted for token in subject)
        return None if is_event else header

    def record(self) -> Record:
        rules = self._headers.rules()
        for line in self._titles:
            with on_line(line.number):
                if warning := asides.check_title(line, rules.deck, self._reads_as_events):
                    self._warnings.append((line.number, warning))
        record = self._with_events(self._setting(rules))
        for header in self._headers.every("house"):
            if warning := asides.house_rule_in_words(header):
                self._warnings.append((header.line, warning))
        players_line = self._headers.every("players")[0].line
        self._warnings += ((players_line, warning) for warning in self._seating.warnings)
        titles = [joined(header.value) for header in self._headers.every("title")]
        return replace(
            record,
            title=" ".join(titles or (line.code for line in self._titles)) or None,
            warnings=tuple(f"line {line}: {warning}" for line, warning in sorted(self._warnings)),
        )

    def _setting(self, rules: Rules) -> Record:
        """The record before any event. It grows by headers, so that a complaint has its line."""
        headers, (players, names, _) = self._headers, self._seating
        with on_line(headers.every("players")[0].line):
            record = Record(rules, players, None, (None,) * players, names=names)
        if deal := [*headers.every("hand"), *headers.every("solution")]:
            solution = self._cards(deal[-1]) if headers.one("solution") else None
            hands = self._hands()
            with on_line(deal[-1].line):
                record = replace(record, solution=solution, hands=hands)
        if header := headers.one("sizes"):
            with on_line(header.line):
                record = replace(record, hand_sizes=_sizes(header))
        if (header := headers.one("face up")) and (face_up := self._cards(header)):
            if not has_face_up(rules):
                hint = what_would_allow(rules, has_face_up)
                raise bad_line(header.line, f"under these rules no cards lie face up{hint}")
            record = replace(record, face_up=face_up)
        self._slots.owner = record.owner
        return replace(record, card_owed=_card_owed(headers.one("phase")))

    def _cards(self, header: Header) -> Cards:
        with on_line(header.line):
            return self._slots.dealt(trimmed(header.value, ",", ";"))

    def _hands(self) -> tuple[Cards | None, ...]:
        hands: dict[int, Cards] = {}
        players = self._seating.players
        for header in self._headers.every("hand"):
            with on_line(header.line):
                seat = self._slots.seat(header.subject)
                if not 0 <= seat < players:
                    raise BadInput(f"there is no seat {seat}; the seats are 0 to {players - 1}")
                if seat in hands:
                    raise BadInput(f"the hand of seat {seat} is given twice")
            hands[seat] = self._cards(header)
        return tuple(hands.get(seat) for seat in range(players))

    def _with_events(self, setting: Record) -> Record:
        scribe, lines, comments = Scribe(setting), list[int](), []
        for line in self._body:
            try:
                scribe.take_down(self._clauses(line))
                check_event_count(len(scribe.events))
            except BadInput as error:
                cause = isinstance(error, Misfit) and mistyped_header(line.tokens)
                raise bad_line(line.number, cause or error) from None
            lines += [line.number] * (len(scribe.events) - len(lines))
            while scribe.warnings:
                self._warnings.append((line.number, scribe.warnings.pop()))
            if text := line.comment.lstrip("#").strip():
                comments.append(Comment(len(lines), text, own_line=not line.code))
        if lost := asides.comments_that_are_events(self._body, bool(lines), self._reads_as_events):
            more = f", like {len(lost) - 1} more," if lost[1:] else ""
            warning = f'this comment{more} reads as events, but all after "#" is skipped'
            self._warnings.append((lost[0], f'{warning}; number events as "1.", "2."'))
        events = tuple(scribe.events)
        return replace(setting, events=events, lines=tuple(lines), comments=tuple(comments))

    def _clauses(self, line: Line) -> list[FilledPhrase]:
        """What looks like a list mark is dropped only if the line cannot be read with it."""
        try:
            return self._matcher.clauses(line.tokens)
        except Misfit:
            if not (unmarked := line.unmarked()):
                raise
            if not self._starts_with_a_player(line):
                return self._matcher.clauses(unmarked.tokens)
            with suppress(Misfit):
                if clauses := self._matcher.clauses(unmarked.tokens):
                    return clauses
            raise

    def _starts_with_a_player(self, line: Line) -> bool:
        """As in "1: QS 3H", or "J. Smith asks QS 3H"."""
        subject = before_the_verb(line.tokens)
        return self._slots.is_declared(subject) or joined(subject).isdigit()

    def _reads_as_events(self, line: Line) -> bool:
        with suppress(BadInput):
            return any(clause.arguments for clause in self._clauses(line))
        return False


def _sizes(header: Header) -> tuple[int, ...]:
    sizes = [number(token.text) for token in header.value if token.word not in (",", ";")]
    if None in sizes:
        raise BadInput("hand sizes are whole numbers, one for each seat; if unknown, omit the line")
    return tuple(size for size in sizes if size is not None)


def _card_owed(header: Header | None) -> bool:
    phase = joined(header.value).casefold() if header else "ask"
    if header and phase not in ("ask", "show", "over"):
        raise bad_line(header.line, f"phase is ask, show or over, not {quote(phase)}")
    return phase == "show"


def event_reader(record: Record) -> Callable[[str], list[RecordEvent]]:
    """A function from a line to the events that it would be in this record, if any."""
    matcher = Matcher(Slots(record.rules, record.players, record.names or ()))

    def read(line: str) -> list[RecordEvent]:
        scribe = Scribe(record)
        with suppress(BadInput):
            scribe.take_down(matcher.clauses(tokens(line)))
        return scribe.events

    return read


def rules_from_text(text: str) -> Rules:
    """The rules in a file that has only the headers of a record that give them."""
    headers = []
    for line in read_lines(numbered(text)):
        words = [token.word for token in line.tokens]
        header = header_in(line) or unreserved_header_in(line)
        if not header and words and (words[0] in PRESETS or "=" in words[1:2]):
            header = Header(line.number, "rules", (), line.tokens)
        if header and header.name in ("title", "version", "rules", "kind", "house"):
            headers.append(header)
        elif words:
            raise bad_line(line.number, f"{quote(line.code)} gives no rules; {_RULES_FORM}")
    if all(header.name in ("title", "version") for header in headers):
        raise bad_line(1, f"the file has only comments or a title; {_RULES_FORM}")
    return Headers(headers).rules()
