"""The user's list of what is expected to fail: reading it, writing it, and its stale lines.

A line is a cause, such as ``rule SHOW-2`` or ``timeout END-1``, or else an ID or a pattern of
cases. A cause excuses a failure in whatever case it shows, and no other failure of that case.
"""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from os import PathLike

from khfs_ref import BadInput, rule_book
from khfs_ref.errors import printable, quote, suggestion
from khfs_ref.records.files import StrPath, read_text
from khfs_verify.conformance.checks.catalogue import possible_ids
from khfs_verify.conformance.checks.check import Check
from khfs_verify.conformance.protocol.connection import CaseOutcome
from khfs_verify.conformance.protocol.hazards import OUTSIDE_GAMES
from khfs_verify.conformance.report import ConformanceReport, Failure
from khfs_verify.conformance.selection import check_patterns, matches

HEADING = "# Cases of khfs conform that are known to fail, rewritten by --write-known-failures."
_WORD_FOR = {"fail": "rule", "crash": "crash", "timeout": "timeout"}
_BETWEEN_IDS = re.compile(r"""[\s,;:=|"'`‘’“”\u200b\ufeff]+""")
_LIST_MARK = re.compile(r"[-*•]|\d+[.)]")
_LIKE_A_RULE = re.compile(r"[a-z]+-\d+")
_NO_VERDICT = ("unsupported", "not run")
_CASES_OF_REQUEST = {"deal": "deal.*", "deduce": "notepad.*"}


@dataclass(frozen=True)
class KnownFailures:
    """While the list is being rewritten it ``takes_all``: whatever can be known is."""

    cases: Sequence[str] = ()
    causes: Sequence[str] = ()
    takes_all: bool = False

    @classmethod
    def of(cls, given: StrPath | Collection[str]) -> "KnownFailures":
        """Those in the file with this path, or in these lines."""
        if isinstance(given, str | PathLike):
            lines = read_known_failures(given)
        else:
            lines = [_checked(e, "known failures") for line in given for e in _entries(line)]
        causes = dict.fromkeys(line for line in lines if " " in line)
        return cls([line for line in lines if line not in causes], list(causes))

    def lists(self, case: str, outcome: CaseOutcome) -> bool:
        """Whether a line of cases excuses this outcome, whatever its cause."""
        return outcome == "fail" and not self.takes_all and matches(case, self.cases)

    def excuses(self, failure: Failure) -> bool:
        if self.takes_all:
            return failure.outcome == "fail" or cause_line(failure) is not None
        return cause_line(failure) in self.causes

    def stale(self, report: ConformanceReport, planned: Sequence[Check]) -> list[str]:
        """The cases of each line of cases that all pass, and each cause that no longer shows."""
        if self.takes_all:
            return []
        return _unexpected_passes(self.cases, report.outcomes) + self.gone(report, planned)

    def gone(self, report: ConformanceReport, planned: Sequence[Check]) -> list[str]:
        """The causes that did not show, though the cases that are meant for them were run."""
        if report.stopped:
            return []
        unseen = (cause for cause in self.causes if cause not in report.known_causes)
        return [cause for cause in unseen if _was_looked_for(cause, report.outcomes, planned)]

    def text_after(self, report: ConformanceReport, planned: Sequence[Check]) -> str:
        """The new file: what failed, and the old lines on which the run has no verdict."""
        causes = {*self.causes, *report.known_causes}.difference(self.gone(report, planned))
        judged = [c for c, outcome in report.outcomes.items() if outcome not in _NO_VERDICT]
        kept = [line for line in self.cases if not any(matches(c, [line]) for c in judged)]
        cases = sorted({*kept, *(cause for cause in causes if " " not in cause)})
        lines = [
            f"{cause}  # {rule_book()[subject].title}" if subject in rule_book() else cause
            for subject in (*rule_book(), *OUTSIDE_GAMES)
            for word in _WORD_FOR.values()
            if (cause := f"{word} {subject}") in causes
        ]
        return "\n".join([HEADING, "", *lines, *cases]).rstrip() + "\n"


def cause_line(failure: Failure) -> str | None:
    """The line that excuses this failure. One that is blamed on nothing has none."""
    subject = failure.rules[0] if failure.rules else failure.request
    if failure.outcome in _WORD_FOR and (failure.rules or subject in OUTSIDE_GAMES):
        return f"{_WORD_FOR[failure.outcome]} {subject}"
    return None


def _was_looked_for(
    cause: str, outcomes: Mapping[str, CaseOutcome], planned: Sequence[Check]
) -> bool:
    """Whether all the cases that are meant for its rule were run, or else the whole suite."""
    subject = cause.split()[1]
    patterns = [_CASES_OF_REQUEST.get(subject, f"{subject}.*")]
    own = [check for check in planned if matches(check.id, patterns)]
    own = own or [check for check in planned if subject in check.covers] or list(planned)
    return all(outcomes.get(check.id, "not run") != "not run" for check in own)


def _unexpected_passes(patterns: Collection[str], outcomes: Mapping[str, CaseOutcome]) -> list[str]:
    """The cases of each line that has gone stale: some of them passed, and none may yet fail."""
    stale: dict[str, None] = {}
    for pattern in patterns:
        cases = [pattern] if pattern in outcomes else [c for c in outcomes if matches(c, [pattern])]
        if all(outcomes[case] in ("pass", "unsupported") for case in cases):
            stale |= {case: None for case in cases if outcomes[case] == "pass"}
    return list(stale)


def read_known_failures(path: StrPath) -> list[str]:
    """The entries of a file. ``#`` starts a comment, and titles above the first are skipped."""
    place = printable(str(path))
    try:
        lines = read_text(path).split("\n")
    except BadInput as error:
        raise BadInput(f"{place}: {error}") from None
    rows = {number: list(_entries(line)) for number, line in enumerate(lines, 1)}
    first = next((number for number, entries in rows.items() if _is_no_title(entries)), 0)
    return [
        _checked(entry, f"{place}: line {number}")
        for number, entries in rows.items()
        if number >= first
        for entry in entries
    ]


def _entries(line: str) -> Iterator[str]:
    """The line's words, with the two of a cause joined."""
    text = line.partition("#")[0].lower()
    words = [word for word in _BETWEEN_IDS.split(text) if word and not _LIST_MARK.fullmatch(word)]
    if text.strip() == "*":  # alone it is a pattern, and no bullet
        words = ["*"]
    while words:
        word = words.pop(0)
        names_a_cause = words and (_LIKE_A_RULE.fullmatch(words[0]) or words[0] in OUTSIDE_GAMES)
        yield f"{word} {words.pop(0)}" if names_a_cause and word.isalpha() else word


def _is_no_title(entries: Sequence[str]) -> bool:
    starts = tuple(f"{word} " for word in _WORD_FOR.values())
    is_of_causes = bool(entries) and all(entry.startswith(starts) for entry in entries)
    return is_of_causes or any(map(_is_id, entries))


def _is_id(word: str) -> bool:
    """Whether the word is meant as an ID or a pattern, though it may be misspelt."""
    start = word.partition(".")[0] + "."
    is_like_one = "." in word and any(case.startswith(start) for case in possible_ids())
    return is_like_one or any(matches(case, [word]) for case in possible_ids())


def _checked(entry: str, place: str) -> str:
    """The entry as it is kept. Raises :class:`BadInput` if it can excuse nothing."""
    word, _, subject = entry.partition(" ")
    if word.upper() in rule_book():
        advice = f'for the rule, write "rule {word.upper()}"'
        raise BadInput(f"{place}: there is no case {quote(word)}; {advice}")
    if not subject:
        check_patterns([entry], f"{place}: there is no case")
        return entry
    if word not in _WORD_FOR.values():
        raise BadInput(f"{place}: a cause begins with rule, crash or timeout, not {quote(word)}")
    if subject in OUTSIDE_GAMES and word != "rule":
        return entry
    if subject.upper() not in rule_book():
        hint = suggestion(subject, rule_book())
        raise BadInput(f"{place}: there is no rule {quote(subject.upper())}{hint}")
    return f"{word} {subject.upper()}"
