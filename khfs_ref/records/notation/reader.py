"""Reading a record in the text notation of ``spec/records.md``.

A text can be ambiguous in two ways: whether it is a spreadsheet, and who the players are. The
readings are tried in order of likelihood, and the first in which every line can be read wins.
"""

import re
from bisect import bisect_right
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, field, replace
from functools import partial

from khfs_ref.core.definitions import words_of
from khfs_ref.core.events import RecordEvent
from khfs_ref.core.rules import Rules
from khfs_ref.errors import BadInput, Errors, quote
from khfs_ref.records.allowances import has_face_down, has_face_up, what_would_allow
from khfs_ref.records.card_names import NoMatch
from khfs_ref.records.notation import doubts, prose
from khfs_ref.records.notation.headers import (
    HOW_TO_GIVE_SIZES,
    MAX_HEADERS,
    Header,
    Headers,
    Seating,
    header_in,
    mistyped_header,
    seatings,
    unreserved_header_in,
)
from khfs_ref.records.notation.lines import (
    BadLine,
    Line,
    Source,
    bad_line,
    first_reading,
    on_line,
    text_lines,
)
from khfs_ref.records.notation.matching import Matcher
from khfs_ref.records.notation.meanings import Events, OutOfPlace
from khfs_ref.records.notation.slots import Cards, Slots
from khfs_ref.records.notation.spreadsheet import (
    has_table,
    is_surely_sheet,
    may_be_sheet,
    sheet_lines,
)
from khfs_ref.records.notation.statements import Statements
from khfs_ref.records.notation.words import before_the_verb, joined, number, tokens, trimmed
from khfs_ref.records.record import (
    MAX_EVENTS,
    TOO_MANY_EVENTS,
    Record,
)

_MOST_BAD_LINES = 200  # that are read, with those whose errors follow from others

LineReader = Callable[[Source], Iterable[Line]]


def record_from_text(text: str, *, is_sheet: bool = False) -> Record:
    """The record in a text whose lines end in LF. ``is_sheet`` is what the file's name suggests."""
    readers: list[LineReader] = [text_lines]
    if has_table(text):
        readers = [sheet_lines]
    elif is_sheet or is_surely_sheet(text):
        readers = [sheet_lines, text_lines]
    elif may_be_sheet(text):
        readers = [text_lines, sheet_lines]
    return first_reading(partial(_record_in, text, reader) for reader in readers)


def _record_in(text: str, reader: LineReader) -> Record:
    with Errors() as errors:
        page = _sorted_lines(Source(text, errors), reader)
        if players := Headers(page.headers, errors).one("players"):
            ways = list(seatings(players.value, players.line))
            page.errors, errors.found = errors.found, []  # each reading reports them with its own
        elif not errors.found:  # which may be why
            raise _no_players(page)
    return first_reading(partial(_read, page, seating) for seating in ways)


def _no_players(page: "_Page") -> BadLine:
    for line in (page.titles + page.body)[:100]:
        if line.tokens and line.tokens[0].word in ("players", "names"):
            return BadLine(f'line {line.number}: expected a colon, as in "players: Ann, Bo"')
    return BadLine('the record does not say who plays; add a line such as "players: 4"')


def _read(page: "_Page", seating: Seating) -> Record:
    with Errors() as errors:
        errors.found += map(copy, page.errors)
        return _Reading(page, seating, errors).record()


@dataclass
class _Page:
    """The lines of a file, sorted before anything is known of the game.

    ``titles`` are the lines above the first header, and ``long_title`` those past the budget for
    searching them. ``body`` has the statements and all the comments. ``errors`` are those of the
    lines that are left out.
    """

    is_table: bool
    has_all_headers: bool = True
    titles: list[Line] = field(default_factory=list)
    long_title: list[Line] = field(default_factory=list)
    headers: list[Header] = field(default_factory=list)
    body: list[Line] = field(default_factory=list)
    errors: list[BadInput] = field(default_factory=list)


def _sorted_lines(source: Source, reader: LineReader) -> _Page:
    page = _Page(is_table=reader is sheet_lines and has_table(source.text))
    title_budget = prose.SearchBudget()
    is_at_top = True
    headers = 0
    statements = 0
    for line in reader(source):
        try:
            header = header_in(line)
        except BadInput as error:
            source.errors.add(error)
            page.has_all_headers = False
            continue
        if not line.code:
            page.body.append(line)
        elif header:
            is_at_top = False
            page.headers.append(header)
            page.body.append(line.just_its_comment())
            if header.name != "title":
                headers += 1
            if headers > MAX_HEADERS:
                raise bad_line(line.number, "there are more headers than any game has")
        elif is_at_top and prose.may_be_title(line):
            page.body.append(line.just_its_comment())
            if title_budget.admits(line.code) or unreserved_header_in(line):
                page.titles.append(line)
            else:
                more, comments = prose.take_plain_title(source)
                page.long_title.append(Line(line.number, f"{line.code} {more}".strip()))
                page.body.append(comments)
        else:
            is_at_top = False
            page.body.append(line)
            statements += 1
            if statements > MAX_EVENTS:
                raise bad_line(line.number, TOO_MANY_EVENTS)
    page.body = [line for line in page.body if line.code or line.comment or line.is_empty_cell]
    return page


class _Reading:
    """One attempt to read the page, with one reading of who the players are.

    It goes on after an error, and leaves out those that may only follow from an earlier one.
    """

    def __init__(self, page: _Page, seating: Seating, errors: Errors) -> None:
        self._page = page
        self._seating = seating
        self._errors = errors
        self._warnings: list[prose.LineWarning] = []
        rules = Headers(page.headers, errors).rules()  # as yet without house rules
        self._statements = Statements(rules, seating.players, seating.names or ())
        self._titles: list[Line] = []
        self._body: list[Line] = []
        headers = list(page.headers)
        for line in page.body:
            if header := self._header_in_body(line):
                headers.append(header)
                line = line.just_its_comment()
            self._body.append(line)
        at_top = list(map(unreserved_header_in, page.titles))
        defined = _names_defined([*headers, *filter(None, at_top)])
        house = [joined(h.subject) for h in (*headers, *at_top) if h and h.name == "house"]
        for line, header in zip(page.titles, at_top, strict=True):
            if header and prose.is_header_not_title(header, rules.deck, defined, house):
                headers.append(header)
            else:
                self._titles.append(line)
        self._headers = Headers(headers, errors)
        self._is_setting_whole = page.has_all_headers  # as far as events depend on them
        self._blamed: set[str] = set()  # the headers that an error has asked for

    def _header_in_body(self, line: Line) -> Header | None:
        """A declared name beats a header: a player may be called House."""
        header = unreserved_header_in(line)
        if not header:
            return None
        subject = before_the_verb(line.tokens)
        if header.name == "define" and "=" not in joined(subject):  # no verb is followed by "="
            return header
        is_declared = self._statements.slots.is_declared(subject)
        return None if is_declared and not any(token.quoted for token in subject) else header

    def record(self) -> Record:
        rules = self._headers.rules()
        self._is_setting_whole &= not self._headers.has_bad_options
        doubtful = {line.number: self._checked_title(line, rules) for line in self._titles}
        record = self._with_events(self._setting(rules))
        for line in self._titles:
            if warning := doubtful[line.number] or doubts.sizes_in_a_title(record, line):
                self._warnings.append((line.number, warning))
        self._warnings += self._other_warnings(record)
        warnings = tuple(f"line {line}: {warning}" for line, warning in sorted(self._warnings))
        return replace(record, title=self._title() or None, warnings=warnings)

    def _checked_title(self, line: Line, rules: Rules) -> str | None:
        try:
            return prose.check_title(line, rules.deck, self._statements.are_events)
        except BadInput as error:
            self._note(line.number, error)
            self._is_setting_whole = False
            return None

    def _other_warnings(self, record: Record) -> Iterator[prose.LineWarning]:
        headers = self._headers
        if self._page.long_title:
            yield self._page.long_title[0].number, prose.TITLE_NOT_SEARCHED
        for header in headers.every("house"):
            if warning := prose.house_rule_in_words(header):
                yield header.line, warning
        yield from ((headers.every("players")[0].line, each) for each in self._seating.warnings)
        yield from headers.kinds_left_out()
        are_events = partial(self._statements.are_events, prefixes=True)
        yield from prose.check_comments(self._body, bool(record.events), are_events)
        hands = [(header.line, header.subject) for header in headers.every("hand")]
        statements = [(line.number, line.tokens) for line in self._body if line.code]
        yield from doubts.numbered_players(record, hands + statements)
        yield from doubts.articles_read_as_aces(record, self._body)
        yield from doubts.shows_with_a_query(self._body)

    def _title(self) -> str:
        if self._headers.every("title"):
            return self._headers.title()
        lines = sorted(self._titles + self._page.long_title, key=lambda line: line.number)
        return " ".join(line.code for line in lines)

    def _setting(self, rules: Rules) -> Record:
        """The record before any event. It is built header by header, so an error has its line."""
        headers = self._headers
        players, names, _ = self._seating
        with on_line(headers.every("players")[0].line):
            record = Record(rules, players, None, (None,) * players, names=names)
        if deal := [*headers.every("hand"), *headers.every("solution")]:
            solution = self._cards(deal[-1]) if headers.one("solution") else None
            hands = self._hands()
            try:
                with on_line(deal[-1].line):
                    record = replace(record, solution=solution, hands=hands)
            except BadInput as error:
                if self._is_setting_whole and not self._page.errors:
                    self._errors.add(error)
                self._is_setting_whole = False
        if header := headers.one("sizes"):
            with self._errors.noted(), on_line(header.line):
                record = replace(record, hand_sizes=_sizes(header))
        for name, allow in (("face up", has_face_up), ("face down", has_face_down)):
            if header := headers.one(name):
                with self._errors.noted():
                    record = self._with_leftovers(record, header, allow)
        self._statements.set_owner(record.owner)
        with self._errors.noted():
            return replace(record, card_owed=_card_owed(headers.one("phase")))
        return record

    def _with_leftovers(
        self, record: Record, header: Header, allow: Callable[[Rules], bool]
    ) -> Record:
        value = joined(header.value)
        is_down = header.name == "face down"
        if is_down and not record.is_full and re.fullmatch(r"[0-9]+( cards?)?", value):
            cause = "how many cards lie face down follows from the rules"
            raise bad_line(header.line, f"{cause}; {HOW_TO_GIVE_SIZES}")
        cards = self._cards(header)
        if not self._is_setting_whole:
            return record
        with on_line(header.line):
            if cards and not allow(record.rules):
                hint = what_would_allow(record.rules, allow)
                raise BadInput(f"under these rules no cards lie {header.name}{hint}")
            return replace(record, face_down=cards) if is_down else replace(record, face_up=cards)

    def _cards(self, header: Header) -> Cards:
        """They are none if they cannot be read."""
        try:
            return self._statements.slots.dealt(trimmed(header.value, ",", ";"))
        except BadInput as error:
            self._note(header.line, error)
            return ()

    def _hands(self) -> tuple[Cards | None, ...]:
        hands: dict[int, Cards] = {}
        for header in self._headers.every("hand"):
            try:
                seat = self._seat_of_hand(header, hands)
            except BadInput as error:
                self._note(header.line, error)
                self._is_setting_whole = False
            else:
                hands[seat] = self._cards(header)
        return tuple(hands.get(seat) for seat in range(self._seating.players))

    def _seat_of_hand(self, header: Header, given: Collection[int]) -> int:
        slots, players = self._statements.slots, self._seating.players
        if joined(header.subject).casefold() == "size" and not slots.is_declared(header.subject):
            raise BadInput(HOW_TO_GIVE_SIZES)
        seat = slots.seat(header.subject)
        if not 0 <= seat < players:
            raise BadInput(f"there is no seat {seat}; the seats are 0 to {players - 1}")
        if seat in given:
            raise BadInput(f"the hand of seat {seat} is given twice")
        return seat

    def _note(self, line: int, error: BadInput) -> None:
        """Of the errors that one header would mend, such as the cards of another deck, keep one."""
        header = error.explain().header if isinstance(error, NoMatch) and error.explain else ""
        if header not in self._blamed and (self._is_setting_whole or header != "hand"):
            self._errors.add(bad_line(line, error))
        self._blamed |= {header} - {""}

    def _with_events(self, setting: Record) -> Record:
        events = Events(setting)
        bad_lines = [error.line for error in self._page.errors if isinstance(error, BadLine)]
        for line in self._body:
            if line.is_empty_cell:
                events.empty_cell()
            elif line.code and not self._add_events(line, events, bad_lines):
                bad_lines.append(line.number)
                if len(bad_lines) > _MOST_BAD_LINES:
                    break
        events.close_question(is_followed=False)
        self._warnings += events.warnings
        is_table = self._page.is_table
        self._warnings += doubts.unwritten_lapses(setting, events.unanswered, is_table=is_table)
        comments = (
            comment
            for line in self._body
            if line.comment
            for comment in prose.comments_of(line, bisect_right(events.lines, line.number))
        )
        if bad_lines:  # the events would get wrong numbers, and wrong meanings
            return setting
        return replace(
            setting, events=tuple(events.items), lines=tuple(events.lines), comments=tuple(comments)
        )

    def _add_events(self, line: Line, events: Events, bad_lines: list[int]) -> bool:
        """Whether the line could be read."""
        clauses = None
        try:
            clauses = self._statements.clauses(line)
            events.add(clauses, line.number)
        except OutOfPlace as error:
            if not any(events.question_line < bad <= line.number for bad in bad_lines):
                self._note(line.number, error)
            return False
        except BadInput as error:
            if mistyped := mistyped_header(line.tokens):
                self._note(line.number, BadInput(mistyped))
                self._is_setting_whole = False
            elif clauses is None:
                for each in (error, *self._statements.errors(line)):
                    self._note(line.number, each)
            elif self._is_setting_whole:
                self._note(line.number, error)
            return False
        if len(events.items) > MAX_EVENTS:
            raise bad_line(line.number, TOO_MANY_EVENTS)
        return True


def _names_defined(headers: Iterable[Header]) -> set[str]:
    heads = (joined(header.subject) for header in headers if header.name == "define")
    return {name for head in heads for name in words_of(head)[:1]}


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
        events = Events(record)
        with suppress(BadInput):
            events.add(matcher.clauses(tokens(line)))
        return events.items

    return read
