"""Reading a record, or just rules, in the text notation of ``spec/records.md``.

A text can be ambiguous in two ways: whether it is a spreadsheet, and who the players are. The
readings are tried in order of likelihood, and the first in which every line can be read wins.
"""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial

from khfs_ref.core.definitions import words_of
from khfs_ref.core.events import RecordEvent
from khfs_ref.core.rules import PRESETS, Rules
from khfs_ref.errors import BadInput, quote
from khfs_ref.records.allowances import has_face_down, has_face_up, what_would_allow
from khfs_ref.records.card_names import NoMatch
from khfs_ref.records.notation import prose
from khfs_ref.records.notation.headers import (
    MAX_HEADERS,
    Header,
    Headers,
    Seating,
    header_in,
    mistyped_header,
    preset_and_options,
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
from khfs_ref.records.notation.phrases import Events, FilledPhrase
from khfs_ref.records.notation.slots import Cards, Slots
from khfs_ref.records.notation.spreadsheet import (
    has_table,
    is_surely_sheet,
    may_be_sheet,
    sheet_lines,
)
from khfs_ref.records.notation.words import Token, before_the_verb, joined, number, tokens, trimmed
from khfs_ref.records.record import (
    MAX_EVENTS,
    TOO_MANY_EVENTS,
    Comment,
    Record,
    RulesFile,
    check_event_count,
)

_RULES_FORM = (
    'write lines such as "title: TEXT", "rules: cluedo, turns=in_order", "house NAME: FORMULA", '
    '"wording NAME: SENTENCES" and "define NAME = FORMULA"'
)
_OF_RULES_FILES = ("title", "version", "rules", "kind", "house", "wording", "define")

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
    page = _sorted_lines(Source(text), reader)
    players = Headers(page.headers).one("players")
    if not players:
        for line in (page.titles + page.body)[:100]:
            if line.tokens and line.tokens[0].word in ("players", "names"):
                raise BadLine(f'line {line.number}: expected a colon, as in "players: Ann, Bo"')
        raise BadLine('the record does not say who plays; add a line such as "players: 4"')
    return first_reading(
        _Reading(page, seating).record for seating in seatings(players.value, players.line)
    )


@dataclass
class _Page:
    """The lines of a file, sorted before anything is known of the game.

    ``titles`` are the lines above the first header, and ``long_title`` those past the budget for
    searching them. ``body`` has the statements and all the comments.
    """

    titles: list[Line] = field(default_factory=list)
    long_title: list[Line] = field(default_factory=list)
    headers: list[Header] = field(default_factory=list)
    body: list[Line] = field(default_factory=list)


def _sorted_lines(source: Source, reader: LineReader) -> _Page:
    page = _Page()
    title_budget = prose.SearchBudget()
    is_at_top = True
    headers = 0
    statements = 0
    for line in reader(source):
        if not line.code:
            page.body.append(line)
        elif header := header_in(line):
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
    page.body = [line for line in page.body if line.code or line.comment]
    return page


class _Reading:
    """One attempt to read the page, with one reading of who the players are."""

    def __init__(self, page: _Page, seating: Seating) -> None:
        self._seating = seating
        self._warnings: list[prose.LineWarning] = []
        rules = Headers(page.headers).rules()  # as yet without house rules
        self._slots = Slots(rules, seating.players, seating.names or ())
        self._matcher = Matcher(self._slots)
        self._long_title = page.long_title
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
        self._headers = Headers(headers)

    def _header_in_body(self, line: Line) -> Header | None:
        """A declared name beats a header: a player may be called House."""
        header = unreserved_header_in(line)
        if not header:
            return None
        subject = before_the_verb(line.tokens)
        if header.name == "define" and "=" not in joined(subject):  # no verb is followed by "="
            return header
        is_event = self._slots.is_declared(subject) and not any(token.quoted for token in subject)
        return None if is_event else header

    def record(self) -> Record:
        rules = self._headers.rules()
        for line in self._titles:
            with on_line(line.number):
                if warning := prose.check_title(line, rules.deck, self._reads_as_events):
                    self._warnings.append((line.number, warning))
        if self._long_title:
            self._warnings.append((self._long_title[0].number, prose.TITLE_NOT_SEARCHED))
        record = self._with_events(self._setting(rules))
        for header in self._headers.every("house"):
            if warning := prose.house_rule_in_words(header):
                self._warnings.append((header.line, warning))
        players_line = self._headers.every("players")[0].line
        self._warnings += ((players_line, warning) for warning in self._seating.warnings)
        warnings = tuple(f"line {line}: {warning}" for line, warning in sorted(self._warnings))
        return replace(record, title=self._title() or None, warnings=warnings)

    def _title(self) -> str:
        if self._headers.every("title"):
            return self._headers.title()
        lines = sorted(self._titles + self._long_title, key=lambda line: line.number)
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
            with on_line(deal[-1].line):
                record = replace(record, solution=solution, hands=hands)
        if header := headers.one("sizes"):
            with on_line(header.line):
                record = replace(record, hand_sizes=_sizes(header))
        face_up = self._leftovers(headers.one("face up"), rules, has_face_up)
        face_down = self._leftovers(headers.one("face down"), rules, has_face_down)
        record = replace(record, face_up=face_up, face_down=face_down)
        self._slots.owner = record.owner
        return replace(record, card_owed=_card_owed(headers.one("phase")))

    def _leftovers(
        self, header: Header | None, rules: Rules, allow: Callable[[Rules], bool]
    ) -> Cards:
        cards = self._cards(header) if header else ()
        if header and cards and not allow(rules):
            hint = what_would_allow(rules, allow)
            raise bad_line(header.line, f"under these rules no cards lie {header.name}{hint}")
        return cards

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
        events = Events(setting)
        lines: list[int] = []
        commented: list[tuple[Line, int]] = []
        for line in self._body:
            if line.code:
                self._add_events(line, events)
                lines += [line.number] * (len(events.items) - len(lines))
            if line.comment:
                commented.append((line, len(lines)))
        comments: list[Comment] = []
        for line, events_before in commented:
            comments += prose.comments_of(line, events_before)
        self._warnings += prose.check_comments(self._body, bool(lines), self._reads_as_events)
        return replace(
            setting, events=tuple(events.items), lines=tuple(lines), comments=tuple(comments)
        )

    def _add_events(self, line: Line, events: Events) -> None:
        try:
            events.add(self._clauses(line))
            check_event_count(len(events.items))
        except NoMatch as error:
            raise bad_line(line.number, mistyped_header(line.tokens) or error) from None
        except BadInput as error:
            raise bad_line(line.number, error) from None
        while events.warnings:
            self._warnings.append((line.number, events.warnings.pop()))

    def _clauses(self, line: Line) -> list[FilledPhrase]:
        """What looks like a list mark is dropped only if the line cannot be read with it."""
        try:
            return self._matcher.clauses(line.tokens)
        except NoMatch:
            unmarked = line.unmarked()
            if not unmarked:
                raise
            if not self._starts_with_a_player(line):
                return self._matcher.clauses(unmarked.tokens)
            with suppress(NoMatch):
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


def rules_from_text(text: str) -> RulesFile:
    """The rules in a file that has only the headers of a record that give them."""
    headers: list[Header] = []
    warnings = []
    written = text.split("\n")
    for line in text_lines(Source(text)):
        is_indented = line.code and written[line.number - 1][:1].isspace()
        header = unreserved_header_in(line)
        if is_indented and not header and headers and _goes_on(headers[-1], line):
            words = f"{joined(headers[-1].value)} {line.code}"
            headers[-1] = headers[-1]._replace(value=(Token(words, ""),))
            continue
        header = header_in(line) or header or _bare_rules_in(line)
        if header and header.name in _OF_RULES_FILES:
            headers.append(header)
            if header.name in ("title", "wording") and re.match(r"#(\w|$)", line.comment):
                cause = '"#" starts a comment; to keep it, put the text in double quotes'
                warnings.append(f"line {line.number}: {cause}")
        elif header and header.name == "players":
            raise bad_line(line.number, "rules are for any number of players; give it by --players")
        elif line.code:
            raise bad_line(line.number, f"{quote(line.code)} gives no rules; {_RULES_FORM}")
    if all(header.name in ("title", "version") for header in headers):
        raise bad_line(1, f"the file has only comments or a title; {_RULES_FORM}")
    by_name = Headers(headers)
    options = by_name.one("rules")
    preset, _ = preset_and_options(options.value if options else ())
    return RulesFile(by_name.rules(), by_name.title() or None, preset, tuple(warnings))


def _goes_on(above: Header, indented: Line) -> bool:
    """Whether a line continues a wording or a formula, and is not just a header set further in."""
    if above.name not in ("wording", "house", "define"):
        return False
    header = header_in(indented) or _bare_rules_in(indented)
    return header is None or header.name not in _OF_RULES_FILES


def _bare_rules_in(line: Line) -> Header | None:
    """A rules file may leave out "rules:" before a preset or an option."""
    words = [token.word for token in line.tokens]
    if words and (words[0] in PRESETS or "=" in words[1:2]):
        return Header(line.number, "rules", (), line.tokens)
    return None
