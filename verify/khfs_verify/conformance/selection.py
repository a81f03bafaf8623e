"""Choosing cases by ID or by rule, and reading a file of those that are known to fail."""

import re
from collections.abc import Collection, Sequence
from fnmatch import fnmatchcase

from khfs_ref import BadInput, rule_book
from khfs_ref.errors import printable, quote, suggestion
from khfs_ref.records.files import read_text
from khfs_verify.conformance.checks.catalogue import Check, all_checks

_BETWEEN_IDS = re.compile(r"""[\s,;|"'`‘’“”\u200b\ufeff]+""")
_LIST_MARK = re.compile(r"[-*•]|\d+[.)]")


def select(patterns: Sequence[str], rules: Sequence[str]) -> list[Check]:
    """The checks that match any pattern and cover any of the rules. None at all is an error."""
    if isinstance(patterns, str) or isinstance(rules, str):
        raise BadInput("give cases and rules as lists, such as ['TURN-3']")
    checks = all_checks()
    for pattern in patterns:
        if not any(fnmatchcase(check.id, pattern.lower()) for check in checks):
            hint = suggestion(pattern, [check.id for check in checks])
            raise BadInput(f"no case matches {quote(pattern)}{hint}")
    for rule in rules:
        if rule.upper() not in rule_book():
            raise BadInput(f"there is no rule {quote(rule)}{suggestion(rule, rule_book())}")
    chosen = [
        check
        for check in checks
        if (not patterns or any(fnmatchcase(check.id, pattern.lower()) for pattern in patterns))
        and (not rules or any(rule.upper() in check.covers for rule in rules))
    ]
    if not chosen:
        raise BadInput("no case is selected: none matches both --case and --rule")
    return chosen


def check_known(cases: Collection[str], place: str = "known failures") -> None:
    ids = {check.id for check in all_checks()}
    for case in cases:
        if case not in ids:
            raise BadInput(f"{place}: there is no case {quote(case)}{suggestion(case, ids)}")


def read_known_failures(path: str) -> list[str]:
    """The IDs in a file. ``#`` starts a comment, and titles above the first ID are skipped."""
    try:
        lines = read_text(path).split("\n")
    except BadInput as error:
        raise BadInput(f"{printable(path)}: {error}") from None
    rows = {number: words for number, line in enumerate(lines, 1) if (words := _words(line))}
    starts = tuple({check.id.partition(".")[0] + "." for check in all_checks()})
    first = next((n for n, words in rows.items() if any(w.startswith(starts) for w in words)), 0)
    known = {number: words for number, words in rows.items() if number >= first}
    for number, words in known.items():
        check_known(words, f"{printable(path)}: line {number}")
    return [word for words in known.values() for word in words]


def _words(line: str) -> list[str]:
    words = _BETWEEN_IDS.split(line.partition("#")[0].lower())
    return [word for word in words if word and not _LIST_MARK.fullmatch(word)]
