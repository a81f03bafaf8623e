"""The list of conformance cases, each with its game."""

from collections.abc import Iterator

from khfs_ref import rule_book, rulebook
from khfs_verify.conformance.cases import Case, fixed_cases
from khfs_verify.conformance.describing import script_to_text
from tools.site.catalogue import anchor, catalogue, families
from tools.site.markup import folded, record_block


def cases() -> str:
    fixed = {case.id: case for case in fixed_cases()}
    parts = ["## Every fixed case", f"There are {len(fixed)}. Open one to see its game."]
    for rule in rule_book().values():
        own = families([name for name, case in fixed.items() if case.covers[0] == rule.id])
        if own:
            parts += [f"### {rule.id} {rule.title}", _rule_line(rule.id)]
        for family, names in own.items():
            games = "\n".join(_game(fixed[name]) for name in names)
            parts.append(folded(f"`{family}` {_plain(fixed[names[0]].about)}", games))
    generated = [name for name in catalogue()["case"] if name not in fixed]
    return "\n\n".join([*parts, "## The generated cases", "\n".join(_table(generated))])


def _rule_line(rule: str) -> str:
    file = f"cases/{rule.lower()}.json"
    download = f", in [`{file}`](../spec/{file})" if (rulebook.SPEC / file).is_file() else ""
    return f"Of rule {rule}{download}."


def _game(case: Case) -> str:
    heading = f"{_anchor(case.id)}`{case.id}` covers {', '.join(case.covers)}."
    refusal = "" if case.replies[0]["ok"] else f" The deal breaks {case.replies[0]['rule']}."
    return f"{heading}{refusal}\n\n{record_block(script_to_text(case.script))}"


def _table(generated: list[str]) -> Iterator[str]:
    yield "| Cases | How many | Rules |\n|---|--:|---|"
    for family, names in families(generated).items():
        covered = {rule for name in names for rule in catalogue()["case"][name].rules}
        pattern = names[0] if len(names) == 1 else f"{family}.*"
        anchors = "".join(map(_anchor, names))
        yield f"| {anchors}`{pattern}` | {len(names)} | {', '.join(sorted(covered)) or 'any'} |"


def _anchor(case: str) -> str:
    return f'<span id="{anchor("case", case)}"></span>'


def _plain(text: str) -> str:
    return "".join(f"\\{mark}" if mark in "*_[]<>" else mark for mark in text)
