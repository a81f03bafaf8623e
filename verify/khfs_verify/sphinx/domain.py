"""Links to rules and to whatever else a site notes as a target, and the search for them.

The role ``khfs:rule`` links to the place that shows a rule, and so does a bare ID in running text.
A rule that no page shows stays text. An ID that does not exist fails the build.
"""

import json
import re
from collections.abc import Iterator
from importlib.resources import files
from typing import Any, NamedTuple

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.builders import Builder
from sphinx.domains import Domain, ObjType
from sphinx.environment import BuildEnvironment
from sphinx.transforms import SphinxTransform
from sphinx.util.docutils import ReferenceRole
from sphinx.util.nodes import make_refnode

from khfs_ref import rule_book
from khfs_ref.errors import suggestion
from khfs_verify.sphinx.failure import fail

RULE_ID = re.compile(r"\b([A-Z]+-\d+)\b")
_NOT_RUNNING_TEXT = (
    nodes.FixedTextElement,
    nodes.literal,
    nodes.reference,
    nodes.rubric,
    nodes.title,
    nodes.raw,
    addnodes.pending_xref,
)
_NOT_IN_THE_USUAL_SEARCH = -1


def register(app: Sphinx) -> None:
    app.add_domain(GameDomain)
    app.add_role_to_domain("khfs", "rule", RuleRole())
    app.add_transform(LinkRuleIds)
    app.connect("html-page-context", _add_search)


class Target(NamedTuple):
    """``summary`` is the tooltip of a link. The search reads the ``title`` and the ``words``; with
    no words, it finds the target only by the ID that starts its title."""

    page: str
    anchor: str
    title: str
    summary: str
    words: str = ""


def anchor(kind: str, name: str) -> str:
    return f"{kind}-{name}".lower().replace(".", "-")


class GameDomain(Domain):
    """The targets by their kind and name. Of several places for one, the first page's counts."""

    name = "khfs"
    label = "khfs"
    object_types = {"rule": ObjType("rule", "rule")}  # noqa: RUF012
    initial_data = {"pages": {}}  # noqa: RUF012

    @classmethod
    def of(cls, env: BuildEnvironment) -> "GameDomain":
        domain = env.domains[cls.name]
        assert isinstance(domain, cls)
        return domain

    @property
    def _pages(self) -> dict[str, dict[tuple[str, str], Target]]:
        pages: dict[str, dict[tuple[str, str], Target]] = self.data["pages"]
        return pages

    def note(self, kind: str, name: str, target: Target) -> None:
        self._pages.setdefault(target.page, {}).setdefault((kind, name), target)

    def find(self, kind: str, name: str) -> Target | None:
        places = (self._pages[page].get((kind, name)) for page in sorted(self._pages))
        return next(filter(None, places), None)

    def targets(self) -> Iterator[tuple[str, str, Target]]:
        for page in sorted(self._pages):
            for (kind, name), target in self._pages[page].items():
                if self.find(kind, name) is target:
                    yield kind, name, target

    def clear_doc(self, docname: str) -> None:
        self._pages.pop(docname, None)

    def get_objects(self) -> Iterator[tuple[str, str, str, str, str, int]]:
        for kind, name, target in self.targets():
            if kind in self.object_types:
                yield name, name, kind, target.page, target.anchor, _NOT_IN_THE_USUAL_SEARCH

    def resolve_xref(
        self,
        env: BuildEnvironment,
        fromdocname: str,
        builder: Builder,
        typ: str,
        target: str,
        node: addnodes.pending_xref,
        contnode: nodes.Element,
    ) -> nodes.reference | None:
        found = self.find(typ, target)
        if found is None:
            return None
        return make_refnode(builder, fromdocname, found.page, found.anchor, contnode, found.summary)

    def resolve_any_xref(self, *_: Any) -> list[tuple[str, nodes.reference]]:
        return []


class RuleRole(ReferenceRole):
    """A link. For an unknown target it fails, and suggests the nearest."""

    kind = "rule"

    def known(self) -> list[str]:
        return list(rule_book())

    def run(self) -> tuple[list[nodes.Node], list[nodes.system_message]]:
        if self.target not in self.known():
            hint = suggestion(self.target, self.known())
            problem = f"there is no {self.kind} {self.target!r}{hint}"
            fail(self.env, problem, self.get_location())
            return [nodes.Text(self.title)], []
        return [_link(self.kind, self.target, self.title)], []


class LinkRuleIds(SphinxTransform):
    """Turns bare rule IDs into links, since the specification is plain Markdown with no roles."""

    default_priority = 700

    def apply(self, **_: Any) -> None:
        for text in list(self.document.findall(nodes.Text)):
            parts = RULE_ID.split(text)
            if any(part in rule_book() for part in parts) and _is_running_text(text):
                linked = [
                    _link("rule", part, part) if part in rule_book() else nodes.Text(part)
                    for part in parts
                ]
                text.parent.replace(text, linked)


def _link(kind: str, target: str, title: str) -> nodes.Node:
    text = nodes.inline(title, title, classes=[f"{kind}-link"])
    return addnodes.pending_xref("", text, refdomain="khfs", reftype=kind, reftarget=target)


def _is_running_text(node: nodes.Node) -> bool:
    """Whether a link may stand here: not in code, a title or another link."""
    # The summary of a fold is a button, in which a screen reader cannot reach a link.
    is_summary = isinstance(node, nodes.paragraph) and "summary" in node["classes"]
    if is_summary or isinstance(node, _NOT_RUNNING_TEXT):
        return False
    return node.parent is None or _is_running_text(node.parent)


def _add_search(app: Sphinx, page: str, *_: object) -> None:
    """Sphinx's search leads only to the top of a page. This script finds the targets themselves."""
    if page == "search":
        targets = [
            [kind, each.page, each.anchor, each.title, each.words]
            for kind, _, each in GameDomain.of(app.env).targets()
        ]
        data = json.dumps(targets).replace("<", "\\u003c")
        script = files(__package__).joinpath("search.js").read_text(encoding="utf-8")
        app.add_js_file(None, body=f"const khfsTargets = {data};\n{script}")
