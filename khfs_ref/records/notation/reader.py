"""Reading a record, or just rules, in the text notation of ``spec/records.md``."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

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
    on_line,
    read_lines,
)
from khfs_ref.records.notation.matching import Clause, Matcher
from khfs_ref.records.notation.meanings import Scribe
from khfs_ref.records.notation.name_lists import Seating, seatings
from khfs_ref.records.notation.slots import Cards, Slots
from khfs_ref.records.notation.words import VERBS, joined, number, split
from khfs_ref.records.record import MAX_EVENTS, TOO_MANY_EVENTS, Comment, Record, check_event_count

RULES_FORM = 'write lines such as "rules: cluedo, turns=in_order" and "house NAME: FORMULA"'


class _Page(NamedTuple):
    """The lines of a file, sorted before anything is known of the game. ``body`` has every line
    that is no title, for the sake of its comment, but no tokens on those that are headers."""

    titles: list[Line]
    headers: list[Header]
    body: list[Line]


def record_from_lines(texts: Iterable[tuple[int, str]]) -> Record:
    """The record on these numbered lines. Raises :class:`BadInput` with the line at fault."""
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
        rules = Headers(page.headers).rules()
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
        words = [token.word for token in line.tokens]
        subject = line.tokens[: next((i for i, w in enumerate(words) if w in (*VERBS, ":")), 0)]
        is_event = self._slots.is_declared(subject) and '"' not in words[: len(subject)]
        return None if is_event else header

    def record(self) -> Record:
        rules = self._headers.rules()
        for line in self._titles:
            with on_line(line.number):
                if warning := asides.check_title(line, rules.deck, self._reads_as_events):
                    self._warnings.append((line.number, warning))
        record = self._with_events(self._setting(rules))
        players_line = self._headers.every("players")[0].line
        self._warnings += ((players_line, warning) for warning in self._seating.warnings)
        titles = [joined(header.value) for header in self._headers.every("title")]
        return replace(
            record,
            title=" ".join(titles or (line.code for line in self._titles)) or None,
            warnings=tuple(f"line {line}: {warning}" for line, warning in sorted(self._warnings)),
        )

    def _setting(self, rules: Rules) -> Record:
        face_up = self._headers.one("face up")
        if face_up and not has_face_up(rules) and self._cards(face_up):
            hint = what_would_allow(rules, has_face_up)
            raise bad_line(face_up.line, f"under these rules no cards lie face up{hint}")
        solution = self._headers.one("solution")
        setting = Record(
            rules,
            self._seating.players,
            self._cards(solution) if solution else None,
            self._hands(),
            names=self._seating.names,
            hand_sizes=_sizes(self._headers.one("sizes")),
            card_owed=_card_owed(self._headers.one("phase")),
            face_up=self._cards(face_up) if face_up else (),
        )
        self._slots.owner = setting.owner
        return setting

    def _cards(self, header: Header) -> Cards:
        with on_line(header.line):
            return self._slots.certain(header.value) if split(header.value, ",", ";", "-") else ()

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
                for meaning, arguments in self._clauses(line):
                    meaning(scribe, **arguments)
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

    def _clauses(self, line: Line) -> list[Clause]:
        try:
            statements = split(line.tokens, ";") if ";" in line.code else [line.tokens]
            return [clause for each in statements if each for clause in self._matcher.clauses(each)]
        except Misfit:
            if not (unmarked := line.unmarked()):
                raise
            if line.tokens[0].text.isdigit() and line.tokens[1].word == ":":  # or else a seat
                with suppress(Misfit):
                    return self._clauses(unmarked) or self._matcher.clauses(line.tokens)
                raise
        return self._clauses(unmarked)

    def _reads_as_events(self, line: Line) -> bool:
        with suppress(BadInput):
            return any(clause.arguments for clause in self._clauses(line))
        return False


def _sizes(header: Header | None) -> tuple[int, ...] | None:
    if header is None:
        return None
    sizes = [number(token.text) for token in header.value if token.word not in (",", ";")]
    if None in sizes:
        cause = (
            "hand sizes are whole numbers, one for each seat; if they are unknown, omit the line"
        )
        raise bad_line(header.line, cause)
    return tuple(size for size in sizes if size is not None)


def _card_owed(header: Header | None) -> bool:
    phase = joined(header.value).casefold() if header else "ask"
    if header and phase not in ("ask", "show", "over"):
        raise bad_line(header.line, f"phase is ask, show or over, not {quote(phase)}")
    return phase == "show"


def rules_from_lines(texts: Iterable[tuple[int, str]]) -> Rules:
    """The rules in a file that has only the headers of a record that give them."""
    headers = []
    for line in read_lines(texts):
        words = [token.word for token in line.tokens]
        header = header_in(line) or unreserved_header_in(line)
        if not header and words and (words[0] in PRESETS or "=" in words[1:2]):
            header = Header(line.number, "rules", (), line.tokens)
        if header and header.name in ("title", "version", "rules", "kind", "house"):
            headers.append(header)
        elif words:
            raise bad_line(line.number, f"{quote(line.code)} gives no rules; {RULES_FORM}")
    if all(header.name in ("title", "version") for header in headers):
        raise BadInput(f"the file gives no rules; {RULES_FORM}")
    return Headers(headers).rules()
