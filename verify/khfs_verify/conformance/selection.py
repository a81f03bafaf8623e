"""Selecting cases by ID or by rule, and the coverage of the rules that a run then achieves."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from khfs_ref import BadInput, rule_book
from khfs_ref.errors import quote, suggestion
from khfs_verify.conformance.checks.catalogue import all_checks, possible_ids
from khfs_verify.conformance.checks.check import Check
from khfs_verify.conformance.protocol.capabilities import Capabilities
from khfs_verify.conformance.report import ConformanceReport

_NOT_OFFERED = "its hello does not offer the options or tables that are needed"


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
    """Raise :class:`BadInput` for a pattern that matches no case of any program."""
    for pattern in patterns:
        ids = possible_ids()
        if pattern not in ids and not any(matches(case, [pattern]) for case in ids):
            raise BadInput(f"{problem} {quote(pattern)}{suggestion(pattern, ids)}")


def _is_rule(word: str) -> bool:
    return word.upper() in rule_book()


def _covers(check: Check, rules: Iterable[str]) -> bool:
    return any(rule.upper() in check.covers for rule in rules)


def outcomes_by_rule(
    report: ConformanceReport, checks: Sequence[Check]
) -> dict[str, dict[str, int]]:
    """For each rule that has cases, how many of them had each outcome."""
    outcomes = report.outcomes | dict.fromkeys(report.known_failures, "known")
    counts = {rule: Counter[str]() for rule in rule_book()}
    for check in checks:
        for rule in check.covers:
            counts[rule][outcomes[check.id]] += 1
    return {rule: dict(count) for rule, count in counts.items() if count}


def untested_rules(
    report: ConformanceReport,
    capabilities: Capabilities | None,
    planned: Sequence[Check],
    selection: Selection,
) -> dict[str, str]:
    """For each rule that was asked for but not tested, why.

    ``planned`` are all the checks that this program could be given.
    """
    asked_for = filter(selection.asks_for, [*all_checks(), *planned])
    wanted = {rule for check in asked_for for rule in check.covers}
    if capabilities and not selection.cases:
        wanted.add("TURN-6")  # which has cases only for a program that asks for them
    if selection.rules:
        wanted &= {rule.upper() for rule in selection.rules}
    with_cases = {rule for check in planned for rule in check.covers}
    reasons = {}
    for rule in filter(wanted.__contains__, rule_book()):
        outcomes = set(report.by_rule.get(rule, ()))
        if capabilities and (why := _why_untestable(rule, capabilities, rule in with_cases)):
            reasons[rule] = why
        elif not outcomes:
            reasons[rule] = "its cases were skipped"
        elif outcomes == {"unsupported"}:
            reasons[rule] = _NOT_OFFERED
        elif outcomes <= {"unsupported", "not run"}:
            reasons[rule] = "the run stopped early"
    return reasons


def _why_untestable(rule: str, capabilities: Capabilities, has_cases: bool) -> str | None:
    if rule.startswith("NOTE-"):
        return capabilities.why_hidden(rule) if capabilities.deduces else "it does not deduce"
    if rule == "DEAL-5":
        return None if capabilities.deals else "it does not deal"
    if not capabilities.plays:
        return "it does not play"
    if rule == "TURN-6" and not capabilities.ends_turns:
        return "it has no end_turn"
    if rule == "OPTION-1" and capabilities.rules:
        return "it plays one rule set, and is sent no other"
    if has_cases:
        return capabilities.why_hidden(rule)
    return "its rules give no occasion" if capabilities.rules else _NOT_OFFERED
