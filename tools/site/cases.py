"""The list of conformance cases, each with its game and every reply that it expects."""

import json
from collections.abc import Iterator
from html import escape

from khfs_ref import Action, rule_book, rulebook
from khfs_ref.records.notation.writer import event_to_text
from khfs_verify.conformance.cases import Case, fixed_cases
from khfs_verify.conformance.diagnosis.wording import script_to_text
from khfs_verify.conformance.scripts import JsonObject, Look, ScriptStep
from khfs_verify.sphinx.domain import anchor
from tools.site.links import catalogue, families, html_link
from tools.site.markup import raw_block, record_html


def cases_page() -> str:
    fixed = {case.id: case for case in fixed_cases()}
    parts = [
        "## Every fixed case",
        f"There are {len(fixed)}. Open one to see its game and the replies that it expects, or "
        '<a href="khfs-cases.zip">download them all</a> as one archive.',
    ]
    for rule in rule_book().values():
        own = families([name for name, case in fixed.items() if case.covers[0] == rule.id])
        if own:
            folds = [_family(family, [fixed[name] for name in own[family]]) for family in own]
            parts += [f"### {rule.id} {rule.title}", f"{rule.statement} {_sources(rule.id)}"]
            parts.append(raw_block("\n".join(folds)))
    generated = [name for name in catalogue()["case"] if name not in fixed]
    return "\n\n".join([*parts, "## The generated cases", "\n".join(_table(generated))])


def _sources(rule: str) -> str:
    file = f"cases/{rule.lower()}.json"
    download = f"; [`{file}`](../spec/{file})" if (rulebook.SPEC / file).is_file() else ""
    return f"({rule}{download})"


def _family(name: str, members: list[Case]) -> str:
    summary = f'<code class="literal">{name}</code> {escape(members[0].about)}'
    return f"<details><summary>{summary}</summary>{''.join(map(_case, members))}</details>"


def _case(case: Case) -> str:
    script = case.script
    dealt, *replies = case.replies
    covers = ", ".join(html_link("rule", rule) for rule in case.covers)
    heading = f'{_anchor(case.id)}<code class="literal">{case.id}</code> covers {covers}.'
    steps = "".join(
        f"<li>{_step(case, step, reply)}</li>"
        for step, reply in zip(script.steps, replies, strict=True)
    )
    return (
        f"<p>{heading} The deal {_verdict(dealt)}</p>"
        + record_html(script_to_text(script.with_steps(())))
        + (f'<ol class="case-steps">{steps}</ol>' if steps else "")
    )


def _step(case: Case, step: ScriptStep, reply: JsonObject) -> str:
    if isinstance(step, Look):
        return _view(step, reply)
    assert isinstance(step, Action)
    text = event_to_text(step, case.script.start().record())
    return f'<code class="literal">{escape(text)}</code> {_verdict(reply)}'


def _verdict(reply: JsonObject) -> str:
    if reply["ok"]:
        return "is accepted."
    rule = rule_book()[reply["rule"]]
    return f"is <b>refused</b> by {html_link('rule', rule.id)}, {escape(rule.title)}."


def _view(look: Look, view: JsonObject) -> str:
    whose = "A spectator" if look.viewer is None else f"Seat {look.viewer}"
    text = json.dumps(view, ensure_ascii=False).replace('{"type":', '\n  {"type":')
    block = f'<div class="highlight"><pre>{escape(text, quote=False)}</pre></div>'
    return f'{whose} must get this view:<div class="highlight-json">{block}</div>'


def _table(generated: list[str]) -> Iterator[str]:
    """A row for each family of generated cases."""
    yield "| Cases | How many | Rules |\n|---|--:|---|"
    for family, names in families(generated).items():
        covered = {rule for name in names for rule in catalogue()["case"][name].rules}
        pattern = names[0] if len(names) == 1 else f"{family}.*"
        anchors = "".join(map(_anchor, names))
        yield f"| {anchors}`{pattern}` | {len(names)} | {', '.join(sorted(covered)) or 'any'} |"


def _anchor(case: str) -> str:
    return f'<span id="{anchor("case", case)}"></span>'
