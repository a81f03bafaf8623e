"""Parsing a statement: finding the phrases that it is made of.

This is a backtracking match. Each phrase in turn is laid over the statement's tokens in each way
that its keywords allow, until its slots can all be read. If no phrase fits the whole statement, it
is cut where another subject and verb begin, and each piece is matched.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from itertools import islice
from typing import Any, NamedTuple

from khfs_ref.errors import BadInput, listed, quote, suggestion
from khfs_ref.records.card_names import Complaint, NoMatch
from khfs_ref.records.notation.meanings import Events, FilledPhrase
from khfs_ref.records.notation.phrases import PHRASES, SYNONYMS
from khfs_ref.records.notation.slots import Slots
from khfs_ref.records.notation.words import NOT_NOTED, Tokens, joined, split, trimmed

_PAUSES = frozenset({"", ",", ":"})
_LINKS = ("", ",", "and", "then", "but", "so", "-", "–", "—", "->", "→", ">", "|", "/")
_NO_VERBS = frozenset({":", "or", "is", "are", "was", "all", "both"})
_FORMS = {
    "asks": "Ann asks CARDS",
    "passes": "Bo passes",
    "shows": "Bo shows CARD",
    "accuses": "Ann accuses CARDS: wrong",
    "holds": "Bo holds CARD",
    "lacks": "Bo lacks CARD",
}
_FORGOTTEN = frozenset({"noted", "unknown", "forgot", "forgotten", "missed", "remember"})
_A_LOOK = frozenset({"down", "facedown", "face-down", "looks", "looked", "peeks", "peeked"})
# These keep the time for a line in proportion to its length.
_MOST_ENDS_OF_A_SLOT = 8
_LONGEST_SUBJECT = 40  # tokens, when it follows another event without a semicolon

Span = tuple[int, int]


class _Part(NamedTuple):
    """A part of a pattern: one of ``words``, or a slot, or a slot for one of ``words``."""

    words: frozenset[str]
    method: str  # of ``Slots``; empty if it is no slot
    argument: str


class _Phrase(NamedTuple):
    parts: tuple[_Part, ...]
    meaning: Callable[..., None]
    slots: tuple[_Part, ...]
    keywords: tuple[frozenset[str], ...]


@cache
def _phrases() -> list[_Phrase]:
    phrases = []
    for pattern, meaning in PHRASES:
        for variant in _variants(pattern):
            parts = tuple(map(_part, variant.split()))
            slots = tuple(part for part in parts if part.method)
            keywords = tuple(part.words for part in parts if part.words)
            phrases.append(_Phrase(parts, meaning, slots, keywords))
    return phrases


def _variants(pattern: str) -> list[str]:
    if optional := re.fullmatch(r"(.*?)\[(.*?)\](.*)", pattern):
        before, words, after = optional.groups()
        return _variants(before + after) + _variants(before + words + after)
    return [pattern]


def _part(text: str) -> _Part:
    if not text.startswith("{"):
        words = (word for name in text.split("|") for word in SYNONYMS.get(name, name).split())
        return _Part(frozenset(words), "", "")
    argument, _, slot = text.strip("{}").partition("=")
    return _Part(frozenset(SYNONYMS.get(text, "").split()), slot or argument, argument)


@cache
def verbs() -> frozenset[str]:
    """Every word that can follow the subject of a phrase."""
    return frozenset().union(*(phrase.keywords[0] for phrase in _phrases())) - _NO_VERBS


class Matcher:
    """Reads the statements of one game. A long game repeats them, so each is read once.

    A statement that a ``stricter`` matcher can read is left to that.
    """

    def __init__(self, slots: Slots, stricter: "Matcher | None" = None) -> None:
        self._slots = slots
        self._stricter = stricter
        self._known: dict[Tokens, list[FilledPhrase]] = {}

    def clauses(self, line: Tokens) -> list[FilledPhrase]:
        """The phrases of a line, with semicolons, commas or the like between them."""
        clauses = self._known.get(line)
        if clauses is None:
            statements = split(line, ";")
            if statements == [line]:
                clauses = self._read(line)
            else:
                clauses = [clause for each in statements for clause in self.clauses(each)]
            self._known[line] = clauses
        return clauses

    def _read(self, statement: Tokens) -> list[FilledPhrase]:
        if self._stricter:
            with suppress(NoMatch):
                return self._stricter.clauses(statement)
        try:
            whole = self._clause(statement)
        except NoMatch:
            if several := self._cut(statement):
                return several
            raise
        if not self._is_whole_question(whole) and any(token.word == "," for token in statement):
            # In "Ann asks QS 3H, 1 has JD" every word could be part of a question.
            with suppress(NoMatch):
                return self._cut(statement) or [whole]
        return [whole]

    def _is_whole_question(self, clause: FilledPhrase) -> bool:
        """True of any phrase but a question with too many cards or too few."""
        if clause.meaning is not Events.asks:
            return True
        return self._slots.is_question(clause.arguments["cards"], clause.arguments.get("asked"))

    def _clause(self, statement: Tokens) -> FilledPhrase:
        """The first phrase that fits. Failing that, the complaint of the one that came nearest."""
        words = [token.word for token in statement]
        present = set(words)
        nearest = (-1, 0)
        explain: Callable[[], Complaint] | None = None
        for phrase in _phrases():
            if phrase.keywords[0].isdisjoint(present):
                continue
            for spans in _fits(phrase.parts, words, 0):
                values: list[Any] = []
                try:
                    for slot, (start, end) in zip(phrase.slots, spans, strict=True):
                        values.append(getattr(self._slots, slot.method)(statement[start:end]))
                except NoMatch as failure:
                    keywords = [each for each in phrase.keywords if ":" not in each]
                    nearness = len(values), len(keywords)
                    if failure.explain and nearness >= nearest:
                        nearest = nearness
                        explain = failure.explain
                    continue
                named = zip((slot.argument for slot in phrase.slots), values, strict=True)
                return FilledPhrase(phrase.meaning, {name: value for name, value in named if name})
        raise NoMatch(lambda: _with_form(explain() if explain else None, statement))

    def _cut(self, statement: Tokens) -> list[FilledPhrase]:
        """The phrases, if another subject and verb follow the first; else none."""
        clauses = []
        start = 0
        last_verb = None
        for at, token in enumerate(statement):
            if token.word in verbs() and last_verb is not None:
                first = max(last_verb + 1, at - _LONGEST_SUBJECT)
                cuts = [cut for cut in range(first, at) if self._is_subject(statement[cut:at])]
                if " ".join(token.word for token in statement[at : at + 3]) == NOT_NOTED:
                    cuts = [at]  # it has no subject
                if cuts:
                    start, clause = self._up_to_one_of(cuts, statement, start)
                    clauses.append(clause)
            if token.word in verbs() or token.word == ":":
                last_verb = at
        return [*clauses, self._clause(statement[start:])] if clauses else []

    def _is_subject(self, words: Tokens) -> bool:
        slots = self._slots
        if words[0].word not in _LINKS:
            for slot in (slots.places, slots.nobody, slots.everyone, slots.neither, slots.showers):
                with suppress(NoMatch):
                    slot(words)
                    return True
        return False

    def _up_to_one_of(
        self, cuts: list[int], statement: Tokens, start: int
    ) -> tuple[int, FilledPhrase]:
        """The phrase from ``start``, and the one of ``cuts`` at which it ends.

        There may be several cuts, because a word such as Plum can be a card or the next player.
        """
        readable = []
        failures = []
        for cut in cuts:
            try:
                readable.append((cut, self._clause(trimmed(statement[start:cut], *_LINKS))))
            except NoMatch as failure:
                failures.append(failure)
        whole = [(cut, clause) for cut, clause in readable if self._is_whole_question(clause)]
        if len(whole) > 1:
            doubtful = quote(joined(trimmed(statement[whole[0][0] : whole[1][0]], *_LINKS)))
            raise BadInput(f"{doubtful} could belong to either event; put a semicolon between them")
        if not readable:
            raise failures[0]
        return (whole or readable)[0]


def _fits(parts: tuple[_Part, ...], words: list[str], at: int) -> Iterator[tuple[Span, ...]]:
    """Each way to lay ``parts`` over the words from ``at`` on, as the spans of its slots."""
    if not parts:
        if _PAUSES.issuperset(words[at:]):
            yield ()
        return
    part = parts[0]
    rest = parts[1:]
    if part.words:
        while at < len(words) and words[at] in _PAUSES and words[at] not in part.words:
            at += 1
        ends = iter([at + 1] if at < len(words) and words[at] in part.words else [])
    elif not rest:
        ends = iter([len(words)])
    elif rest[0].words:
        ends = (end for end in range(at, len(words)) if words[end] in rest[0].words)
    else:
        ends = iter(range(at + 1, len(words)))
    for end in islice(ends, _MOST_ENDS_OF_A_SLOT):
        for spans in _fits(rest, words, end):
            yield ((at, end), *spans) if part.method else spans


def _with_form(complaint: Complaint | None, statement: Tokens) -> Complaint:
    """A complaint that offers no remedy of its own gets the usual form of the event."""
    if complaint and complaint.remedy:
        return complaint
    unreadable = f"cannot read {quote(joined(statement))}"
    words = [token.word for token in statement]
    if not complaint and not _FORGOTTEN.isdisjoint(words):
        return Complaint(unreadable, f'; the forms are "{NOT_NOTED}" and "someone shows"')
    if not complaint and not _A_LOOK.isdisjoint(words):
        return Complaint(unreadable, '; the forms are "CARD is face down" and "Bo holds CARD"')
    for word in words:
        for verb, form in _FORMS.items():
            if word in SYNONYMS[verb.upper()].split():
                remedy = f'; the form is "{form}", with a semicolon between two events'
                return Complaint(complaint.cause if complaint else unreadable, remedy)
    if complaint:
        return complaint
    hints = (suggestion(word, _FORMS) for word in words[1:3])
    remedy = next(filter(None, hints), "; put # before a remark")
    return Complaint(f"{unreadable}: expected a player and then {listed(_FORMS, 'or')}", remedy)
