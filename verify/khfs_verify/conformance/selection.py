"""Choosing cases by ID or by rule."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from khfs_ref import BadInput, rule_book
from khfs_ref.errors import quote, suggestion
from khfs_verify.conformance.checks.catalogue import possible_ids
from khfs_verify.conformance.checks.check import Check


@dataclass(frozen=True)
class Selection:
    """The checks that match any of ``cases`` and cover any of ``rules``, less those to ``skip``.

    ``skip`` may hold both patterns of cases and rules.
    """

    cases: Sequence[str] = ()
    rules: Sequence[str] = ()
    skip: Sequence[str] = ()

    def __post_init__(self) -> None:
        if any(isinstance(words, str) for words in (self.cases, self.rules, self.skip)):
            raise BadInput("give cases and rules as lists, such as ['TURN-3']")
        check_patterns([*self.cases, *(word for word in self.skip if not _is_rule(word))])
        for rule in self.rules:
            if not _is_rule(rule):
                raise BadInput(f"there is no rule {quote(rule)}{suggestion(rule, rule_book())}")

    def asks_for(self, check: Check) -> bool:
        is_named = not self.cases or matches(check.id, self.cases)
        return is_named and (not self.rules or _covers(check, self.rules))

    def among(self, checks: Iterable[Check]) -> list[Check]:
        asked_for = filter(self.asks_for, checks)
        return [c for c in asked_for if not (matches(c.id, self.skip) or _covers(c, self.skip))]


def matches(case: str, patterns: Iterable[str]) -> bool:
    return any(fnmatchcase(case, pattern.lower()) for pattern in patterns)


def check_patterns(patterns: Iterable[str], problem: str = "no case matches") -> None:
    for pattern in patterns:
        ids = possible_ids()
        if pattern not in ids and not any(matches(case, [pattern]) for case in ids):
            raise BadInput(f"{problem} {quote(pattern)}{suggestion(pattern, ids)}")


def _is_rule(word: str) -> bool:
    return word.upper() in rule_book()


def _covers(check: Check, rules: Iterable[str]) -> bool:
    return any(rule.upper() in check.covers for rule in rules)
