"""What a run tried of each rule, and why it could not try the rest."""

from collections import Counter
from collections.abc import Sequence

from khfs_ref import rule_book
from khfs_verify.conformance.checks.catalogue import all_checks
from khfs_verify.conformance.checks.check import Check
from khfs_verify.conformance.protocol.capabilities import Offer
from khfs_verify.conformance.report import ConformanceReport
from khfs_verify.conformance.selection import Selection


def outcomes_by_rule(
    report: ConformanceReport, checks: Sequence[Check]
) -> dict[str, dict[str, int]]:
    outcomes = report.outcomes | dict.fromkeys(report.known_failures, "known")
    counts = {rule: Counter[str]() for rule in rule_book()}
    for check in checks:
        for rule in check.covers:
            counts[rule][outcomes[check.id]] += 1
    return {rule: dict(count) for rule, count in counts.items() if count}


def untested_rules(
    report: ConformanceReport, offer: Offer | None, planned: Sequence[Check], selection: Selection
) -> dict[str, str]:
    """Of the rules that were asked for. ``planned`` is all that this program could be given."""
    asked_for = filter(selection.asks_for, [*all_checks(), *planned])
    wanted = {rule for check in asked_for for rule in check.covers}
    if selection.rules:
        wanted &= {rule.upper() for rule in selection.rules}
    in_plan = {rule for check in planned for rule in check.covers}
    reasons = {}
    for rule in filter(wanted.__contains__, rule_book()):
        outcomes = set(report.by_rule.get(rule, ()))
        if offer and (reason := _never_tried(rule, offer, has_cases=rule in in_plan)):
            reasons[rule] = reason
        elif not outcomes:
            reasons[rule] = "its cases were skipped"
        elif outcomes == {"unsupported"}:
            reasons[rule] = "its hello does not offer the options or tables that are needed"
        elif outcomes <= {"unsupported", "not run"}:
            reasons[rule] = "the run stopped early"
    return reasons


def _never_tried(rule: str, offer: Offer, *, has_cases: bool) -> str | None:
    if rule.startswith("NOTE-"):
        return offer.hides(rule) if offer.deduces else "it does not deduce"
    if rule == "DEAL-5":
        return None if offer.deals else "it does not deal"
    if not offer.plays:
        return "it does not play"
    if rule == "OPTION-1" and offer.rules:
        return "it plays one rule set, and is sent no other"
    return offer.hides(rule) if has_cases else "its rules give no occasion"
