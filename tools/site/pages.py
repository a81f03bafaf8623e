"""Filling generated Markdown into the pages.

A line ``<!-- generated: NAME -->`` is replaced before Sphinx reads the page. ``NAME`` is a key of
``PARTS``, or a file of the specification such as ``spec/protocol.md``.
"""

import re
from collections.abc import Callable
from functools import partial

from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.util import logging

from khfs_ref import rule_book, rulebook
from khfs_ref.errors import suggestion
from tools.site import cases, commands, downloads, rules, statements, theorems
from tools.site.definitions import LISTED
from tools.site.listings import listings
from tools.site.markup import raw_block
from tools.suite import kill_matrix

logger = logging.getLogger(__name__)


def _schemas() -> str:
    names = sorted(path.name for path in (rulebook.SPEC / "schemas").iterdir())
    return "\n".join(f"- [`{name}`](../spec/schemas/{name})" for name in names)


PARTS: dict[str, Callable[[], str]] = {
    "rule book": rules.rule_book_page,
    "theorems": theorems.theorems_page,
    "twin games": lambda: raw_block(statements.twin_html()),
    "cases": cases.cases_page,
    "schemas": _schemas,
    "commands": commands.commands_page,
    "wheel": downloads.how_to_install,
    "example programs": downloads.example_programs,
    "kill matrix": lambda: kill_matrix.tables(),  # looked up late: it imports this package
    **{page: partial(listings, page) for page in LISTED},
    **{
        f"ruling {rule.id}": partial(rules.ruling, rule)
        for rule in rule_book().values()
        if rule.source == "ruling"
    },
}
_MARKER = re.compile(r"^<!-- generated: (.+) -->$", re.MULTILINE)
_SPEC_PAGE_LINK = re.compile(r"\]\(\.\./spec/(\w+\.md)")
_SPEC_FILE_LINK = re.compile(r"\]\(((?:schemas|cases)/[^)]+)\)")


def register(app: Sphinx) -> None:
    app.connect("source-read", _fill_in)
    app.connect("env-get-outdated", _every_page)


def _fill_in(_: Sphinx, docname: str, source: list[str]) -> None:
    def generated(marker: re.Match[str]) -> str:
        name = marker[1]
        path = rulebook.SPEC / name.removeprefix("spec/")
        if name in PARTS:
            return PARTS[name]()
        if name.startswith("spec/") and path.is_file():
            return _SPEC_FILE_LINK.sub(r"](../spec/\1)", path.read_text(encoding="utf-8"))
        problem = f"nothing called {name!r} is generated{suggestion(name, PARTS)}"
        logger.warning(problem, location=docname, type="khfs", subtype="part")
        return ""

    # Each page of the specification has a page of the same name here.
    source[0] = _SPEC_PAGE_LINK.sub(r"](\1", _MARKER.sub(generated, source[0]))


def _every_page(_: Sphinx, env: BuildEnvironment, *changes: set[str]) -> set[str]:
    """Have every page read again, since any may depend on the code, or have to repeat a warning."""
    return env.found_docs
