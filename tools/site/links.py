"""Cross-references to rules, theorems and conformance cases.

``catalogue`` lists all that can be linked to. A page links with the roles ``rule``, ``theorem`` and
``case``, and an unknown target fails the build. A bare rule ID in running text is linked too.
"""

import re
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any, NamedTuple

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.builders import Builder
from sphinx.domains import Domain, ObjType
from sphinx.environment import BuildEnvironment
from sphinx.transforms import SphinxTransform
from sphinx.util import logging
from sphinx.util.docutils import ReferenceRole
from sphinx.util.nodes import make_refnode

from khfs_ref import rule_book
from khfs_ref.errors import suggestion
from khfs_verify.conformance.cases import fixed_cases
from khfs_verify.conformance.checks.catalogue import all_checks
from khfs_verify.proofs.equivalence import bisimulation, deals
from khfs_verify.theorems import THEOREMS

logger = logging.getLogger(__name__)

PAGES = {"rule": "rules", "theorem": "theorems", "case": "cases"}
EQUIVALENCE = "engine-equals-model"
RULE_ID = re.compile(r"\b([A-Z]+-\d+)\b")
# Lower comes first in a search. The hundreds of cases would bury every other result.
_PRIORITIES = {"rule": 0, "theorem": 1, "case": 2}
_NOT_RUNNING_TEXT = (
    nodes.FixedTextElement,
    nodes.literal,
    nodes.reference,
    nodes.title,
    nodes.raw,
    addnodes.pending_xref,
)


def register(app: Sphinx) -> None:
    app.add_domain(GameDomain)
    app.add_transform(LinkRuleIds)
    for role in PAGES:
        app.add_role(role, TargetRole())


class Target(NamedTuple):
    """Something to link to: the tooltip of such a link, and the rules that it is about."""

    summary: str
    rules: tuple[str, ...] = ()


@cache
def catalogue() -> Mapping[str, Mapping[str, Target]]:
    """For each role, its targets by ID."""
    about = {case.id: case.about for case in fixed_cases()}
    theorems = {name: Target(theorem.claim, theorem.rules) for name, theorem in THEOREMS.items()}
    about_the_engine = {
        EQUIVALENCE: Target(bisimulation.CLAIM),
        deals.SAME_DEALS: Target(deals.CLAIM),
    }
    return {
        "rule": {
            name: Target(rule.statement.replace("`", "")) for name, rule in rule_book().items()
        },
        "theorem": theorems | about_the_engine,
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
    """Cases grouped by their ID without its last part, if that is a number."""
    grouped: dict[str, list[str]] = {}
    for case in sorted(cases):
        stem, _, last = case.rpartition(".")
        grouped.setdefault(stem if last.isdigit() else case, []).append(case)
    return grouped


class GameDomain(Domain):
    """Resolves the roles, and lets the site's search find each target by its ID or title."""

    name = "khfs"
    label = "khfs"
    object_types = {role: ObjType(role, role) for role in PAGES}  # noqa: RUF012

    def get_objects(self) -> Iterator[tuple[str, str, str, str, str, int]]:
        for role, targets in catalogue().items():
            if PAGES[role] in self.env.all_docs:
                for name in targets:
                    shown = f"{name} {rule_book()[name].title}" if role == "rule" else name
                    yield name, shown, role, PAGES[role], anchor(role, name), _PRIORITIES[role]

    def resolve_xref(
        self,
        env: BuildEnvironment,
        fromdocname: str,
        builder: Builder,
        typ: str,
        target: str,
        node: addnodes.pending_xref,
        contnode: nodes.Element,
    ) -> nodes.reference:
        summary = catalogue()[typ][target].summary
        return make_refnode(
            builder, fromdocname, PAGES[typ], anchor(typ, target), contnode, summary
        )

    def resolve_any_xref(self, *_: Any) -> list[tuple[str, nodes.reference]]:
        return []


class TargetRole(ReferenceRole):
    """A role that warns of an unknown target, and suggests the nearest."""

    def run(self) -> tuple[list[nodes.Node], list[nodes.system_message]]:
        known = catalogue()[self.name]
        if self.target not in known:
            problem = f"there is no {self.name} {self.target!r}{suggestion(self.target, known)}"
            logger.warning(problem, location=self.get_location(), type="khfs", subtype="target")
            return [nodes.Text(self.title)], []
        return [_link(self.name, self.target, self.title)], []


class LinkRuleIds(SphinxTransform):
    """Turns bare rule IDs into links, since the specification is plain Markdown with no roles."""

    default_priority = 700

    def apply(self, **_: Any) -> None:
        for text in list(self.document.findall(nodes.Text)):
            parts = RULE_ID.split(text)
            if any(part in catalogue()["rule"] for part in parts) and _is_running_text(text):
                linked = [
                    _link("rule", part, part) if part in catalogue()["rule"] else nodes.Text(part)
                    for part in parts
                ]
                text.parent.replace(text, linked)


def _link(role: str, target: str, title: str) -> nodes.Node:
    text = nodes.inline(title, title, classes=[f"{role}-link"])
    return addnodes.pending_xref("", text, refdomain="khfs", reftype=role, reftarget=target)


def _is_running_text(node: nodes.Node) -> bool:
    """Whether a link may stand here: not in code, a title or another link."""
    # The summary of a fold is a button, in which a screen reader cannot reach a link.
    is_summary = isinstance(node, nodes.paragraph) and "summary" in node["classes"]
    if is_summary or isinstance(node, _NOT_RUNNING_TEXT):
        return False
    return node.parent is None or _is_running_text(node.parent)
