"""A shrunk counterexample or leak as a failure of the report: its game as text, and its summary."""

import json
import unicodedata
from collections.abc import Sequence

from khfs_ref import Action, BadInput, Record, Refused, Rules, record_to_json, record_to_text
from khfs_ref.errors import quote
from khfs_ref.records.notation.writer import event_to_text
from khfs_verify.conformance.checks.noninterference import Leak
from khfs_verify.conformance.diagnosis.localisation import suspect_rules
from khfs_verify.conformance.protocol.connection import CaseOutcome
from khfs_verify.conformance.protocol.oracle import Mismatch
from khfs_verify.conformance.protocol.program import Counterexample
from khfs_verify.conformance.report import Failure
from khfs_verify.conformance.scripts import (
    EndTurn,
    JsonObject,
    Look,
    Move,
    OutOfTurn,
    Script,
    move_to_json,
)
from khfs_verify.games.names import viewer_by_number

_LONGEST_VALUE = 2_000  # characters of someone else's JSON
_LONGEST_LEAK = 160  # the same, of the part of a reply that leaks
_LONG_GAME = 100  # steps, from which the passes are left out


def counterexample_failure(
    case: str, found: Counterexample, earlier: Sequence[Script] = (), subject: str = ""
) -> Failure:
    """``earlier`` are the games that must first be played in the same process.

    The ``subject`` is what the summary says has failed: by default, the last request.
    """
    failure = _failure(case, found.script, found.outcome, suspect_rules(found))
    subject = subject or _last_request(found.script)
    mismatch = found.mismatch
    if found.error:
        failure.summary = f"on {subject}, {found.error.diagnosis}"
        failure.stderr = found.error.log
    elif mismatch and found.wrong_verdict:
        truth = "legal" if mismatch.expected else "illegal"
        failure.summary = f"{subject} is {found.wrong_verdict}, but it is {truth}"
        failure.summary += f": {found.turn_objection}" if found.turn_objection else ""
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
    rules = ("VIEW-11", "VIEW-7") if twins.differ_face_down else ("VIEW-7",)
    failure = _failure(case, twins.one, "fail", rules)
    part = "the order of the keys" if leak.key is None else f"the key {quote(leak.key)}"
    reply = "view" if isinstance(twins.one.steps[-1], Look) else "reply to its last action"
    failure.summary = (
        f"{viewer_by_number(twins.viewer)} must not be able to tell these two games apart, "
        f"but {part} in its {reply} does"
    )
    if leak.path[1:]:
        failure.summary += f", first at {_path(leak.path)}"
    failure.game += f"\n# and its twin:\n{script_to_text(twins.other)}"
    failure.expected, failure.actual = (_bounded(each, _LONGEST_LEAK) for each in leak.values)
    failure.twin = _record(twins.other)
    return failure


def script_to_text(script: Script) -> str:
    """The game in the text notation. It reads back as a record, less the refused actions."""
    try:
        rules = Rules.from_json(script.rules)
        players = len(script.hands)
        record = Record(
            rules,
            players,
            script.solution,
            script.hands,
            face_up=script.face_up,
            face_down=script.face_down,
        )
    except (Refused, BadInput):
        return f"# {json.dumps(next(script.requests()))}\n"
    lines = [record_to_text(record).rstrip("\n"), *_lookalikes(rules), ""]
    games = script.games() if script.steps else []
    for index, step in enumerate(script.steps):
        after = games[index + 1]
        if isinstance(step, Look):
            lines.append(f"# {viewer_by_number(step.viewer)} looks")
        elif isinstance(step, EndTurn):
            lines.append(f"# {_move_to_text(step, record)}")
        elif after is games[index]:
            line = f"{_move_to_text(step, record)}  # illegal"
            is_an_event = index == len(script.steps) - 1 and isinstance(step, Action)
            lines.append(line if is_an_event else f"# {line}")
        else:
            events = after.latest if len(script.steps) < _LONG_GAME else after.latest[:1]
            lines.append("; ".join(event_to_text(event, record) for event in events))
    return "\n".join(lines).rstrip("\n") + "\n"


def _move_to_text(move: Move, record: Record) -> str:
    if isinstance(move, OutOfTurn):
        move = move.move
    if isinstance(move, EndTurn):
        return f"{move.player} ends the turn"
    return event_to_text(move, record)


def _lookalikes(rules: Rules) -> list[str]:
    """A comment for each group of names that may be drawn alike, with their code points."""
    groups: dict[str, list[str]] = {}
    for card in rules.deck.cards:
        groups.setdefault(unicodedata.normalize("NFC", card), []).append(ascii(card))
    return [f"# two cards: {' and '.join(group)}" for group in groups.values() if group[1:]]


def _failure(case: str, script: Script, outcome: CaseOutcome, rules: tuple[str, ...]) -> Failure:
    return Failure(
        case,
        outcome,
        rules,
        summary="",
        actions=[move_to_json(move) for move in script.moves],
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
    return "the end of the turn" if move_to_json(last)["type"] == "end_turn" else "the last action"


def _wrong_show(mismatch: Mismatch) -> str:
    problem = "is wrong"
    if mismatch.expected is None:
        problem = "is one too many"
    elif mismatch.actual is None:
        problem = "is missing"
    return f"in the reply to the last question, shown[{mismatch.path[1]}] {problem}"


def _wrong_view(subject: str, mismatch: Mismatch) -> str:
    first, *rest = mismatch.path
    summary = f"{subject} differs at {_path(mismatch.path)}"
    if first == "events" and rest and None in (mismatch.expected, mismatch.actual):
        problem = "an event is missing" if mismatch.expected else "there is an event too many"
        return f"{summary}: {problem}"
    return summary


def _path(keys: Sequence[str | int]) -> str:
    """As in ``events[3].card``. A key that is no plain word is quoted."""
    parts = (f".{k}" if isinstance(k, str) and k.isidentifier() else f"[{quote(k)}]" for k in keys)
    return "".join(parts).removeprefix(".")


def _bounded(value: object, longest: int = _LONGEST_VALUE) -> object:
    """The program's value, cut short if it is too large for a report."""
    try:
        text = json.dumps(value, allow_nan=False)
    except (ValueError, RecursionError):
        return "(a value that is not plain JSON, or is nested too deeply)"
    return value if len(text) <= longest else text[:longest] + "..."
