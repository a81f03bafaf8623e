"""Everything that a role can point at, and where on the site it stands."""

import re
from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

from khfs_ref import rule_book
from khfs_verify.conformance.cases import fixed_cases
from khfs_verify.conformance.checks.catalogue import all_checks
from khfs_verify.proofs.equivalence.bisimulation import CLAIM
from khfs_verify.theorems import THEOREMS

PAGES = {"rule": "rules", "theorem": "theorems", "case": "cases"}
EQUIVALENCE = "engine-equals-model"
RULE_ID = re.compile(r"\b([A-Z]+-\d+)\b")


class Target(NamedTuple):
    """``summary`` is shown when a link is pointed at. ``rules`` are those that it is about."""

    summary: str
    rules: tuple[str, ...] = ()


@cache
def catalogue() -> Mapping[str, Mapping[str, Target]]:
    """For each role, its targets by ID."""
    about = {case.id: case.about for case in fixed_cases()}
    theorems = {name: Target(theorem.claim, theorem.rules) for name, theorem in THEOREMS.items()}
    return {
        "rule": {
            name: Target(rule.statement.replace("`", "")) for name, rule in rule_book().items()
        },
        "theorem": theorems | {EQUIVALENCE: Target(CLAIM)},
        "case": {
            check.id: Target(about.get(check.id, "A generated case."), check.covers)
            for check in all_checks()
        },
    }


def about_rule(role: str, rule: str) -> list[str]:
    """The IDs of the theorems, or of the cases, that are about ``rule``."""
    return [name for name, target in catalogue()[role].items() if rule in target.rules]


def anchor(role: str, name: str) -> str:
    return f"{role}-{name}".lower().replace(".", "-")


def html_link(role: str, name: str) -> str:
    """A link as the role makes it, for the parts of a page that are written as HTML."""
    return f'<a href="{PAGES[role]}.html#{anchor(role, name)}">{name}</a>'


def families(cases: list[str]) -> dict[str, list[str]]:
    """Cases grouped by their ID less its last number, which is a table's size or a serial."""
    grouped: dict[str, list[str]] = {}
    for case in sorted(cases):
        stem, _, last = case.rpartition(".")
        grouped.setdefault(stem if last.isdigit() else case, []).append(case)
    return grouped
