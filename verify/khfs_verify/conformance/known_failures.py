"""The user's file of cases that are expected to fail: reading it, writing it, and stale lines."""

import re
from collections.abc import Collection, Mapping
from itertools import groupby

from khfs_ref import BadInput, rule_book
from khfs_ref.errors import printable
from khfs_ref.records.files import read_text
from khfs_verify.conformance.checks.catalogue import possible_ids
from khfs_verify.conformance.protocol.connection import CaseOutcome
from khfs_verify.conformance.report import ConformanceReport
from khfs_verify.conformance.selection import check_patterns, matches

HEADING = "# Cases of khfs conform that are known to fail, rewritten by --write-known-failures."
_BETWEEN_IDS = re.compile(r"""[\s,;|"'`‘’“”\u200b\ufeff]+""")
_LIST_MARK = re.compile(r"[-*•]|\d+[.)]")


def read_known_failures(path: str) -> list[str]:
    """The IDs and patterns in a file. ``#`` starts a comment, and titles above them are skipped."""
    try:
        lines = read_text(path).split("\n")
    except BadInput as error:
        raise BadInput(f"{printable(path)}: {error}") from None
    rows = {number: _words(line) for number, line in enumerate(lines, 1)}
    first = next((number for number, words in rows.items() if any(map(_is_id, words))), 0)
    known = {number: words for number, words in rows.items() if number >= first}
    for number, words in known.items():
        check_patterns(words, f"{printable(path)}: line {number}: there is no case")
    return [word for words in known.values() for word in words]


def _words(line: str) -> list[str]:
    text = line.partition("#")[0].lower()
    if text.strip() == "*":  # alone it is a pattern, and no bullet
        return ["*"]
    return [word for word in _BETWEEN_IDS.split(text) if word and not _LIST_MARK.fullmatch(word)]


def _is_id(word: str) -> bool:
    """Whether the word is meant as an ID or a pattern, though it may be misspelt."""
    start = word.partition(".")[0] + "."
    is_like_one = "." in word and any(case.startswith(start) for case in possible_ids())
    return is_like_one or any(matches(case, [word]) for case in possible_ids())


def known_failures_text(report: ConformanceReport, before: Collection[str]) -> str:
    """The cases that failed, and those of the list ``before`` on which the run has no verdict."""
    judged = [case for case, outcome in report.outcomes.items() if outcome in ("pass", "fail")]
    kept = [line for line in before if not any(matches(case, [line]) for case in judged)]
    lines = [HEADING]
    for family, members in groupby(
        sorted([*report.known_failures, *kept]), key=lambda case: case.partition(".")[0]
    ):
        rule = rule_book().get(family.upper())
        lines.append("")
        if rule:
            lines.append(f"# {rule.id} {rule.title}")
        lines += members
    return "\n".join(lines) + "\n"


def unexpected_passes(patterns: Collection[str], outcomes: Mapping[str, CaseOutcome]) -> list[str]:
    """The cases of each line that has gone stale: some of them passed, and none may yet fail."""
    stale: dict[str, None] = {}
    for pattern in patterns:
        cases = [pattern] if pattern in outcomes else [c for c in outcomes if matches(c, [pattern])]
        if all(outcomes[case] in ("pass", "unsupported") for case in cases):
            stale |= {case: None for case in cases if outcomes[case] == "pass"}
    return list(stale)
