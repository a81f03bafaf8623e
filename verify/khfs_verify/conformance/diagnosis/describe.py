"""Putting a shrunk game and its difference into words."""

import json
from collections.abc import Sequence

from khfs_ref import Record, Refused, Rules, record_to_json, record_to_text
from khfs_ref.errors import BadInput
from khfs_ref.records.notation.writer import event_to_text
from khfs_ref.records.wire import event_to_json
from khfs_verify.conformance.checks.noninterference import Leak
from khfs_verify.conformance.diagnosis.blame import blame
from khfs_verify.conformance.protocol.connection import CaseOutcome
from khfs_verify.conformance.protocol.program import Difference
from khfs_verify.conformance.report import Failure
from khfs_verify.conformance.scripts import JsonObject, Look, Script

_LONGEST_VALUE = 2_000  # characters of someone else's JSON


def difference_failure(case: str, found: Difference, earlier: Sequence[Script]) -> Failure:
    script, mismatch, rules = found.script, found.mismatch, blame(found)
    last = script.steps[-1] if script.steps else None
    subject = "the deal" if last is None else "the last action"
    if isinstance(last, Look):
        subject = f"the view of {_viewer(last.viewer)}"
    failure = _on(case, script, found.outcome, rules)
    if found.breakdown:
        failure.summary = f"on {subject}, {found.breakdown.diagnosis}"
        failure.stderr = found.breakdown.log
    elif mismatch and mismatch.path == ("ok",):
        verdict = "refused, but it is legal" if mismatch.expected else "accepted, but it is illegal"
        failure.summary = f"{subject} is {verdict}"
        failure.expected, failure.actual = {"ok": mismatch.expected}, _bounded(found.replies[-1])
    elif mismatch and mismatch.path[0] == "shown":
        problem = "is missing" if mismatch.actual is None else "is wrong"
        problem = "is one too many" if mismatch.expected is None else problem
        failure.summary = f"in the reply to the last question, shown[{mismatch.path[1]}] {problem}"
        failure.expected, failure.actual = mismatch.expected, _bounded(mismatch.actual)
    elif mismatch:
        where = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in mismatch.path)
        failure.summary = f"{subject} differs at {where[1:]}"
        if mismatch.path[0] == "events" and None in (mismatch.expected, mismatch.actual):
            lack = "an event is missing" if mismatch.expected else "there is an event too many"
            failure.summary += f": {lack}" if mismatch.path[1:] else ""
        failure.expected, failure.actual = mismatch.expected, _bounded(mismatch.actual)
    if earlier:
        shown = f"# after {len(earlier)} earlier games in the same process\n"
        if len(earlier) == 1:
            shown = f"{script_to_text(earlier[0])}\n# then, in the same process:\n"
        failure.game = shown + failure.game
    return failure


def leak_failure(case: str, leak: Leak) -> Failure:
    twins = leak.twins
    failure = _on(case, twins.one, "fail", ("VIEW-7",))
    reply = "view" if isinstance(twins.one.steps[-1], Look) else "reply to its last action"
    failure.summary = (
        f"{_viewer(twins.viewer)} must not be able to tell these two games apart, "
        f"but {leak.key} in its {reply} does"
    )
    failure.game += f"\n# and its twin:\n{script_to_text(twins.other)}"
    failure.expected, failure.actual = map(_bounded, leak.replies)
    failure.twin = _record(twins.other)
    return failure


def _on(case: str, script: Script, outcome: CaseOutcome, rules: tuple[str, ...]) -> Failure:
    actions = [event_to_json(action) for action in script.actions]
    deal, text = script.deal_to_json(), script_to_text(script)
    return Failure(case, outcome, rules, "", actions, deal, text, record=_record(script))


def _record(script: Script) -> JsonObject | None:
    return None if script.rule_broken_by_deal else record_to_json(script.games()[-1].record())


def script_to_text(script: Script) -> str:
    """The game in the text notation. It reads back as a record, less the refused actions."""
    try:
        rules, face_up = Rules.from_json(script.rules), script.face_up
        record = Record(rules, len(script.hands), script.solution, script.hands, face_up=face_up)
    except (Refused, BadInput):
        return f"# {json.dumps(next(script.requests()))}\n"
    lines = [record_to_text(record)]
    games = script.games() if script.steps else []
    for index, step in enumerate(script.steps):
        before, after = games[index], games[index + 1]
        if isinstance(step, Look):
            lines.append(f"# {_viewer(step.viewer)} looks")
        elif after is before:
            is_last = index == len(script.steps) - 1
            lines.append(f"{'' if is_last else '# '}{event_to_text(step, record)}  # illegal")
        else:
            new = after.latest if len(script.steps) < 100 else after.latest[:1]
            lines.append("; ".join(event_to_text(event, record) for event in new))
    return "\n".join(lines).rstrip("\n") + "\n"


def _viewer(viewer: int | None) -> str:
    return "a spectator" if viewer is None else f"seat {viewer}"


def _bounded(value: object) -> object:
    try:
        text = json.dumps(value, allow_nan=False)
    except (ValueError, RecursionError):
        return "(a value that is not plain JSON, or is nested too deeply)"
    return value if len(text) <= _LONGEST_VALUE else text[:_LONGEST_VALUE] + "..."
