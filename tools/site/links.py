"""Cross-references to rules, theorems and conformance cases.

``catalogue`` lists the theorems and the cases. A page links with the roles ``rule``, ``theorem``
and ``case``, and an unknown target fails the build.
"""

from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

from sphinx.application import Sphinx

from khfs_verify.conformance.cases import fixed_cases
from khfs_verify.conformance.checks.catalogue import all_checks
from khfs_verify.proofs.equivalence import bisimulation, deals
from khfs_verify.sphinx.domain import GameDomain, RuleRole, Target, anchor
from khfs_verify.theorems import THEOREMS
from khfs_verify.theorems.plain_words import plain_words

PAGES = {"rule": "rules", "theorem": "theorems", "case": "cases"}


def register(app: Sphinx) -> None:
    app.connect("source-read", _note_targets)
    app.add_role("rule", RuleRole())
    for kind in ("theorem", "case"):
        app.add_role(kind, _CatalogueRole(kind))


class Entry(NamedTuple):
    """Something to link to: the tooltip of such a link, and the rules that it is about."""

    summary: str
    rules: tuple[str, ...] = ()


@cache
def catalogue() -> Mapping[str, Mapping[str, Entry]]:
    """For each role, its targets by ID."""
    about = {case.id: case.about for case in fixed_cases()}
    theorems = {name: Entry(theorem.claim, theorem.rules) for name, theorem in THEOREMS.items()}
    about_the_engine = {
        bisimulation.EQUIVALENCE: Entry(bisimulation.CLAIM),
        deals.SAME_DEALS: Entry(deals.CLAIM),
    }
    return {
        "theorem": theorems | about_the_engine,
        "case": {
            check.id: Entry(about.get(check.id, "A generated case."), check.covers)
            for check in all_checks()
        },
    }


def about_rule(role: str, rule: str) -> list[str]:
    """The IDs of the theorems, or of the cases, that are about ``rule``."""
    return [name for name, target in catalogue()[role].items() if rule in target.rules]


def html_link(role: str, name: str) -> str:
    """A link as the role makes it, for the parts of a page that are written as HTML."""
    return f'<a href="{PAGES[role]}.html#{anchor(role, name)}">{name}</a>'


def families(cases: list[str]) -> dict[str, list[str]]:
    """Cases grouped by their ID without its last part, if that is a number."""
    grouped: dict[str, list[str]] = {}
    for case in sorted(cases):
        stem, _, last = case.rpartition(".")
        grouped.setdefault(stem if last.isdigit() else case, []).append(case)
    return grouped


class _CatalogueRole(RuleRole):
    def __init__(self, kind: str) -> None:
        self.kind = kind

    def known(self) -> list[str]:
        return list(catalogue()[self.kind])


def _note_targets(app: Sphinx, page: str, _: list[str]) -> None:
    """A case gets no words for the search, since the hundreds would bury every other result."""
    for kind, entries in catalogue().items():
        for name, entry in entries.items() if PAGES[kind] == page else ():
            words = f"{name} {plain_words()[name].says}" if kind == "theorem" else ""
            target = Target(page, anchor(kind, name), name, entry.summary, words)
            GameDomain.of(app.env).note(kind, name, target)
