"""The rule book and the rulings, both made from ``spec/rules.md``.

Each rule gets links to its theorems, its cases and the engine's lines that cite it. A rule with no
theorem or no case fails the build, unless the book says why none can apply.
"""

import re
from collections.abc import Iterator

from sphinx.application import Sphinx
from sphinx.util import logging

from khfs_ref import Rule, rulebook
from khfs_ref.core.rules import OPTIONS
from khfs_ref.errors import listed
from khfs_verify.model.faults import FAULTS
from tools.site.links import about_rule, families
from tools.site.listings import engine_lines
from tools.site.markup import folded
from tools.site.needs import kept_needs

logger = logging.getLogger(__name__)

_RULE_SECTION = re.compile(
    r"^### (?P<id>[A-Z]+-\d+) (?P<title>[^\n]+)\n(?P<body>.*?)(?=^#{2,3} |\Z)", re.M | re.S
)
_EXEMPTION = re.compile(r"^\*No (?P<role>theorem|case)\.\* (?P<reason>\S.*?)\n\n", re.M | re.S)
_UNFOLDED = 3  # links that are shown without a click


def register(app: Sphinx) -> None:
    app.connect("builder-inited", _report_gaps)


def rule_book_page() -> str:
    book = (rulebook.SPEC / "rules.md").read_text(encoding="utf-8")
    return _RULE_SECTION.sub(_rule, book).replace("```text\n", "```record\n")


def ruling(rule: Rule) -> str:
    """What we chose, why, how to choose otherwise, and what would break."""
    facts = {
        "We chose": f"{rule.statement} ({rule.id})",
        "Why": rule.reason,
        "Option": " ".join(_options_in(rule.statement)),
        "Without it": _without(rule.id),
    }
    return _facts(facts, "roomy")


def _rule(section: re.Match[str]) -> str:
    rule = section["id"]
    excused = _exemptions(section["body"])
    # The directive shows the statement, the source and the example. A table may lie between them.
    _, _, *more, _ = _EXEMPTION.sub("", section["body"]).strip().split("\n\n")
    links = {
        "Theorems": _links("theorem", about_rule("theorem", rule)),
        "Without it": _without(rule),
        "Cases": _cases(rule),
        "Engine": " · ".join(engine_lines(rule)),
    }
    links |= {f"{role.title()}s": f"None can apply. {why}" for role, why in excused.items()}
    content = "\n\n".join([*more, _facts(links, "rule-links")])
    return f"``````{{khfs:rule}} {rule}\n:section:\n\n{content}\n``````\n\n"


def _cases(rule: str) -> str:
    grouped = families(about_rule("case", rule))
    links = " · ".join(f"{{case}}`{family} <{cases[0]}>`" for family, cases in grouped.items())
    if len(grouped) <= _UNFOLDED:
        return links
    return folded(f"{sum(map(len, grouped.values()))} cases", links)


def _without(rule: str) -> str:
    """The theorems that are false in the game that lacks ``rule``."""
    broken = [need.theorem for need in kept_needs() if need.rule == rule and need.counterexample]
    if not broken:
        return ""
    fail = "a theorem fails" if len(broken) == 1 else f"{len(broken)} theorems fail"
    summary = f"If {FAULTS[rule].description}, {fail}"
    links = _links("theorem", broken)
    return f"{summary}: {links}" if len(broken) <= _UNFOLDED else folded(summary, links)


def _options_in(statement: str) -> Iterator[str]:
    for option, values in OPTIONS.items():
        if f"`{option}=" in statement:
            standard, *others = (f"`{value}`".lower() for value in values)
            yield f"`{option}` is {standard} unless set to {listed(others, 'or')}."
    if "`hand_size`" in statement:
        yield "`hand_size` is a number from 1. Without it, as many cards are dealt as go round."


def _links(role: str, names: list[str]) -> str:
    return " · ".join(f"{{{role}}}`{name}`" for name in names)


def _facts(facts: dict[str, str], style: str) -> str:
    """A definition list of the entries that are not empty."""
    entries = (
        f"{term}\n:   " + text.strip().replace("\n", "\n    ")
        for term, text in facts.items()
        if text
    )
    return f"{{.facts .{style}}}\n" + "\n\n".join(entries)


def _report_gaps(_: Sphinx) -> None:
    path = rulebook.SPEC / "rules.md"
    for line, gap in _gaps(path.read_text(encoding="utf-8")):
        logger.warning(gap, location=f"{path}:{line}", type="khfs", subtype="coverage")


def _gaps(book: str) -> Iterator[tuple[int, str]]:
    """The line and a warning for each uncovered rule, and each exemption that is out of date."""
    for rule in _RULE_SECTION.finditer(book):
        line = book.count("\n", 0, rule.start()) + 1
        excused = _exemptions(rule["body"])
        for role in ("theorem", "case"):
            covering = about_rule(role, rule["id"])
            if not covering and role not in excused:
                advice = f'add one, or a paragraph "*No {role}.* ..." on why none can apply'
                yield line, f"rule {rule['id']} has no {role}; {advice}"
            elif covering and role in excused:
                yield line, f"rule {rule['id']} says that it has no {role}, but has {covering[0]}"


def _exemptions(body: str) -> dict[str, str]:
    """Why a rule has no ``theorem`` or no ``case``, from its text in the rule book."""
    return {found["role"]: " ".join(found["reason"].split()) for found in _EXEMPTION.finditer(body)}
