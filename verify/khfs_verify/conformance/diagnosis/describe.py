"""Putting a shrunk counterexample or leak into words, as a failure of the report."""

import json
from collections.abc import Sequence

from khfs_ref import BadInput, Record, Refused, Rules, record_to_json, record_to_text
from khfs_ref.errors import quote
from khfs_ref.records.notation.writer import event_to_text
from khfs_ref.records.wire import event_to_json
from khfs_verify.conformance.checks.noninterference import Leak
from khfs_verify.conformance.diagnosis.localisation import suspect_rules
from khfs_verify.conformance.protocol.connection import CaseOutcome
from khfs_verify.conformance.protocol.oracle import Mismatch
from khfs_verify.conformance.protocol.program import Counterexample
from khfs_verify.conformance.report import Failure
from khfs_verify.conformance.scripts import JsonObject, Look, Script
from khfs_verify.games.names import viewer_by_number

_LONGEST_VALUE = 2_000  # characters of someone else's JSON
_LONG_GAME = 100  # steps, from which the passes are left out


def counterexample_failure(case: str, found: Counterexample, earlier: Sequence[Script]) -> Failure:
    """``earlier`` are the games that must first be played in the same process."""
    failure = _failure(case, found.script, found.outcome, suspect_rules(found))
    subject = _last_request(found.script)
    mismatch = found.mismatch
    if found.error:
        failure.summary = f"on {subject}, {found.error.diagnosis}"
        failure.stderr = found.error.log
    elif mismatch and found.wrong_verdict:
        truth = "legal" if mismatch.expected else "illegal"
        failure.summary = f"{subject} is {found.wrong_verdict}, but it is {truth}"
        failure.expected = {"ok": mismatch.expected}
        failure.actual = _bounded(found.replies[-1])
    elif mismatch:
        is_of_shows = mismatch.path[0] == "shown"
        failure.summary = _wrong_show(mismatch) if is_of_shows else _wrong_view(subject, mismatch)
        failure.expected = mismatch.expected
        failure.actual = _bounded(mismatch.actual)
    if len(earlier) == 1:
        first_game = script_to_text(earlier[0])
        failure.game = f"{first_game}\n# then, in the same process:\n{failure.game}"
    elif earlier:
        failure.game = f"# after {len(earlier)} earlier games in the same process\n{failure.game}"
    return failure


def leak_failure(case: str, leak: Leak) -> Failure:
    twins = leak.twins
    failure = _failure(case, twins.one, "fail", ("VIEW-7",))
    part = "the order of the keys" if leak.key is None else f"the key {quote(leak.key)}"
    reply = "view" if isinstance(twins.one.steps[-1], Look) else "reply to its last action"
    failure.summary = (
        f"{viewer_by_number(twins.viewer)} must not be able to tell these two games apart, "
        f"but {part} in its {reply} does"
    )
    failure.game += f"\n# and its twin:\n{script_to_text(twins.other)}"
    failure.expected, failure.actual = map(_bounded, leak.replies)
    failure.twin = _record(twins.other)
    return failure


def script_to_text(script: Script) -> str:
    """The game in the text notation. It reads back as a record, less the refused actions."""
    try:
        rules = Rules.from_json(script.rules)
        players = len(script.hands)
        record = Record(rules, players, script.solution, script.hands, face_up=script.face_up)
    except (Refused, BadInput):
        return f"# {json.dumps(next(script.requests()))}\n"
    lines = [record_to_text(record)]
    games = script.games() if script.steps else []
    for index, step in enumerate(script.steps):
        after = games[index + 1]
        if isinstance(step, Look):
            lines.append(f"# {viewer_by_number(step.viewer)} looks")
        elif after is games[index]:
            line = f"{event_to_text(step, record)}  # illegal"
            lines.append(line if index == len(script.steps) - 1 else f"# {line}")
        else:
            events = after.latest if len(script.steps) < _LONG_GAME else after.latest[:1]
            lines.append("; ".join(event_to_text(event, record) for event in events))
    return "\n".join(lines).rstrip("\n") + "\n"


def _failure(case: str, script: Script, outcome: CaseOutcome, rules: tuple[str, ...]) -> Failure:
    return Failure(
        case,
        outcome,
        rules,
        summary="",
        actions=[event_to_json(action) for action in script.actions],
        deal=script.deal_to_json(),
        game=script_to_text(script),
        record=_record(script),
    )


def _record(script: Script) -> JsonObject | None:
    return None if script.rule_broken_by_deal else record_to_json(script.games()[-1].record())


def _last_request(script: Script) -> str:
    if not script.steps:
        return "the deal"
    last = script.steps[-1]
    if isinstance(last, Look):
        return f"the view of {viewer_by_number(last.viewer)}"
    return "the last action"


def _wrong_show(mismatch: Mismatch) -> str:
    problem = "is wrong"
    if mismatch.expected is None:
        problem = "is one too many"
    elif mismatch.actual is None:
        problem = "is missing"
    return f"in the reply to the last question, shown[{mismatch.path[1]}] {problem}"


def _wrong_view(subject: str, mismatch: Mismatch) -> str:
    first, *rest = mismatch.path
    inner = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in rest)
    summary = f"{subject} differs at {first}{inner}"
    if first == "events" and rest and None in (mismatch.expected, mismatch.actual):
        problem = "an event is missing" if mismatch.expected else "there is an event too many"
        return f"{summary}: {problem}"
    return summary


def _bounded(value: object) -> object:
    """The program's value, cut short if it is too large for a report."""
    try:
        text = json.dumps(value, allow_nan=False)
    except (ValueError, RecursionError):
        return "(a value that is not plain JSON, or is nested too deeply)"
    return value if len(text) <= _LONGEST_VALUE else text[:_LONGEST_VALUE] + "..."
