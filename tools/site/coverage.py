"""Failing the build on a rule that has no theorem or no case, and does not say why."""

import re
from collections.abc import Iterator

from sphinx.application import Sphinx
from sphinx.util import logging

from khfs_ref import rulebook
from tools.site.catalogue import about_rule

logger = logging.getLogger(__name__)

RULE_SECTION = re.compile(
    r"^### (?P<id>[A-Z]+-\d+) (?P<title>[^\n]+)\n(?P<body>.*?)(?=^#{2,3} |\Z)", re.M | re.S
)
EXEMPTION = re.compile(r"^\*No (?P<role>theorem|case)\.\* (?P<reason>\S.*?)\n\n", re.M | re.S)


def exemptions(body: str) -> dict[str, str]:
    """Why a rule has no ``theorem`` or no ``case``, from its text in the rule book."""
    return {found["role"]: " ".join(found["reason"].split()) for found in EXEMPTION.finditer(body)}


def gaps(book: str) -> Iterator[tuple[int, str]]:
    """Each gap, with its line in the rule book. An excuse that is out of date is one too."""
    for rule in RULE_SECTION.finditer(book):
        line, excused = book.count("\n", 0, rule.start()) + 1, exemptions(rule["body"])
        for role in ("theorem", "case"):
            covering = about_rule(role, rule["id"])
            if not covering and role not in excused:
                advice = f'add one, or a paragraph "*No {role}.* ..." on why none can apply'
                yield line, f"rule {rule['id']} has no {role}; {advice}"
            elif covering and role in excused:
                yield line, f"rule {rule['id']} says that it has no {role}, but has {covering[0]}"


def register(app: Sphinx) -> None:
    app.connect("builder-inited", _report_gaps)


def _report_gaps(_: Sphinx) -> None:
    path = rulebook.SPEC / "rules.md"
    for line, gap in gaps(path.read_text(encoding="utf-8")):
        logger.warning(gap, location=f"{path}:{line}", type="khfs", subtype="coverage")
