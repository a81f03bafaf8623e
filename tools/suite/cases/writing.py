"""From sketches to the text of the files in ``spec/cases``."""

import json
from collections.abc import Callable, Iterator

from khfs_ref import Action, rule_book
from khfs_verify.conformance.cases import FORMAT, VERSION
from khfs_verify.conformance.scripts import Json, Look, Script, ScriptStep
from tools.suite.cases.certifying import certify_action, certify_deal
from tools.suite.cases.search import BadSketch, shortest_way
from tools.suite.cases.sketch import Sketch
from tools.suite.cases.sketches import all_sketches


def case_files(progress: Callable[[str], None] = lambda _: None) -> dict[str, str]:
    """The text of each file by its name. A rule's file has the cases that are named after it."""
    cases: dict[str, list[str]] = {rule: [] for rule in rule_book()}
    for sketch in all_sketches():
        progress(sketch.id)
        try:
            cases[sketch.covers[0]].append(_case_text(sketch, filled_in(sketch)))
        except BadSketch as error:
            raise BadSketch(f"{sketch.id}: {error}") from None
    head = f'{{"format": "{FORMAT}", "version": {VERSION}, "cases": [\n'
    return {
        f"{rule.lower()}.json": head + ",\n\n".join(texts) + "\n]}\n"
        for rule, texts in cases.items()
        if texts
    }


def filled_in(sketch: Sketch) -> Script:
    if sketch.breaks:
        certify_deal(sketch.deal, sketch.breaks)
        return sketch.deal
    start, steps = sketch.deal.start(), list[ScriptStep]()
    played: tuple[Action, ...] = ()
    for beat in sketch.beats:
        if isinstance(beat, Look):
            steps.append(beat)
            continue
        *way, action = shortest_way(start, played, beat)
        action = beat.rewrite(action) if beat.rewrite else action
        steps += [*way, action]
        played += tuple(way)
        if beat.breaks:
            certify_action(start, played, action, beat.breaks)
        else:
            played += (action,)
    return sketch.deal.with_steps(steps)


def _case_text(sketch: Sketch, script: Script) -> str:
    (new, verdict), *steps = zip(script.requests(), script.reference_replies(), strict=True)
    lines = [
        _fields(id=sketch.id, covers=sketch.covers),
        _fields(about=sketch.about),
        _fields(rules=new["rules"], solution=new["solution"]),
        '"hands": ' + _rows(map(_compact, new["hands"]), "    "),
        _verdict(verdict),
        '"steps": ' + _rows((_step_text(*step) for step in steps), "    "),
    ]
    return " {" + ",\n  ".join(lines) + "}"


def _step_text(request: Json, reply: Json) -> str:
    if request["op"] == "act":
        return f"{{{_fields(action=request['action'])}, {_verdict(reply)}}}"
    events = _rows(map(_compact, reply.pop("events")), " " * 8)
    cards = _fields(hand=reply.pop("hand"), hand_sizes=reply.pop("hand_sizes"))
    view = f'{cards},\n      {_fields(**reply)}, "events": {events}'
    return f'{{{_fields(viewer=request["player"])}, "view": {{{view}}}}}'


def _verdict(reply: Json) -> str:
    return _fields(ok=True) if reply["ok"] else _fields(ok=False, breaks=reply["rule"])


def _fields(**values: object) -> str:
    return ", ".join(f'"{key}": {_compact(value)}' for key, value in values.items())


def _rows(texts: Iterator[str], indent: str) -> str:
    return "[" + ",".join(f"\n{indent}{text}" for text in texts) + "]"


def _compact(value: object) -> str:
    return json.dumps(value, separators=(",", ":"))
