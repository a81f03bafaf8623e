"""From sketches to the text of the files in ``spec/cases``."""

import json
from collections.abc import Callable, Iterator

from khfs_ref import Action, rule_book
from khfs_ref.core.rules import UNDEALT
from khfs_verify.conformance.cases import FORMAT, VERSION
from khfs_verify.conformance.scripts import JsonObject, Look, Script, ScriptStep
from tools.suite.cases import deals
from tools.suite.cases.certifying import certify
from tools.suite.cases.search import shortest_path
from tools.suite.cases.sketch import BadSketch, Move, Sketch, all_sketches, named_in


def case_files(progress: Callable[[str], None] = lambda _: None) -> dict[str, str]:
    """The text of each file by its name. A rule's file has the cases that are named after it."""
    cases: dict[str, list[str]] = {rule: [] for rule in rule_book()}
    for sketch in all_sketches():
        progress(sketch.name)
        for seats in sketch.tables:
            try:
                cases[sketch.covers[0]].append(case_text(sketch, seats))
            except BadSketch as error:
                raise BadSketch(f"{sketch.name}.{seats}: {error}") from None
    head = f'{{"format": "{FORMAT}", "version": {VERSION}, "cases": [\n'
    return {
        f"{rule.lower()}.json": head + ",\n\n".join(texts) + "\n]}\n"
        for rule, texts in cases.items()
        if texts
    }


def _filled_in(sketch: Sketch, seats: int) -> tuple[Script, list[str | None]]:
    """The game, and the rule that the deal and each step are meant to break."""
    script = deals.usual(sketch.rules, seats)
    for name, *words in sketch.deal:
        script = named_in(deals, name)(script, *words)
    steps: list[ScriptStep] = []
    breaks = [sketch.breaks]
    played: tuple[Action, ...] = ()
    for step in sketch.steps:
        if isinstance(step, Move):
            *path, action = shortest_path(script.start(), played, step)
            steps += [*path, action]
            breaks += [None] * len(path) + [step.breaks]
            played += (*path,) if step.breaks else (*path, action)
        else:
            steps.append(step if step.viewer is None else Look(step.viewer % seats))
            breaks.append(None)
    return script.with_steps(steps), breaks


def case_text(sketch: Sketch, seats: int) -> str:
    script, breaks = _filled_in(sketch, seats)
    replies = list(script.reference_replies())
    broken = [reply.get("rule") for reply in replies]
    if broken != breaks:
        raise BadSketch(f"it should break {[*filter(None, breaks)]}, not {[*filter(None, broken)]}")
    certify(script, replies)
    (new, verdict), *steps = zip(script.requests(), replies, strict=True)
    lines = [
        _fields(id=f"{sketch.name}.{seats}", covers=sketch.covers),
        _fields(about=sketch.about),
        _fields(rules=new["rules"], solution=new["solution"]),
        '"hands": ' + _rows(map(_compact, new["hands"]), "    "),
        *(_fields(**{key: new[key]}) for key in UNDEALT if key in new),
        _verdict(verdict),
        '"steps": ' + _rows((_step_text(*step) for step in steps), "    "),
    ]
    return " {" + ",\n  ".join(lines) + "}"


def _step_text(request: JsonObject, reply: JsonObject) -> str:
    if request["op"] == "act":
        return f"{{{_fields(action=request['action'])}, {_verdict(reply)}}}"
    events = _rows(map(_compact, reply.pop("events")), " " * 8)
    cards = _fields(hand=reply.pop("hand"), hand_sizes=reply.pop("hand_sizes"))
    view = f'{cards},\n      {_fields(**reply)}, "events": {events}'
    return f'{{{_fields(viewer=request["player"])}, "view": {{{view}}}}}'


def _verdict(reply: JsonObject) -> str:
    return _fields(ok=True) if reply["ok"] else _fields(ok=False, breaks=reply["rule"])


def _fields(**values: object) -> str:
    return ", ".join(f'"{key}": {_compact(value)}' for key, value in values.items())


def _rows(texts: Iterator[str], indent: str) -> str:
    return "[" + ",".join(f"\n{indent}{text}" for text in texts) + "]"


def _compact(value: object) -> str:
    return json.dumps(value, separators=(",", ":"))
