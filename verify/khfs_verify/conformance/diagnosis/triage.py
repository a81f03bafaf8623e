"""Triage: from each finding to a failure in the report, with one failure for each cause.

One fault usually fails many cases. Findings are first grouped by symptom, and only the first of
each group is shrunk and localised, in a process of its own. Groups whose shrunk games then point at
the same rule are merged. The grouping is a heuristic: one fault can show as several failures.

The second half of the module puts a shrunk counterexample or leak into words.
"""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from khfs_ref import BadInput, Record, Refused, Rules, record_to_json, record_to_text
from khfs_ref.errors import quote
from khfs_ref.records.notation.writer import event_to_text
from khfs_ref.records.wire import event_to_json
from khfs_verify.conformance.checks.check import Finding, Violation
from khfs_verify.conformance.checks.noninterference import Leak
from khfs_verify.conformance.diagnosis.localisation import suspect_rules
from khfs_verify.conformance.diagnosis.shrink import Reproduction, reproduce, shrink_leak
from khfs_verify.conformance.protocol.connection import CaseOutcome, ReplyError
from khfs_verify.conformance.protocol.oracle import Mismatch
from khfs_verify.conformance.protocol.program import Counterexample, Program
from khfs_verify.conformance.report import Failure
from khfs_verify.conformance.scripts import JsonObject, Look, Script
from khfs_verify.games.names import viewer_by_number
from khfs_verify.runtime import preload

_MOST_CASES_TO_NAME = 8  # in the command that reruns a failure; past this, the whole run is shorter
_MOST_TRIES = 4  # to shrink one symptom
_LEFT_OVER = "the game passes in a new process, so state is left over from an earlier one"
_BY_CHANCE = "it did not happen again, so it depends on chance or on time"
_NAMES = "the same game goes right with plainer names, so two cards' names are taken for one"
_UNSHRUNK = "; shrinking reached its limit, so a shorter game may show it"

_LONGEST_VALUE = 2_000  # characters of someone else's JSON
_LONG_GAME = 100  # steps, from which the passes are left out


class Cause(NamedTuple):
    """A failure, and the cases that show it again. With none, that takes the whole run."""

    failure: Failure
    cases_to_rerun: Sequence[str]


class Triage:
    """The causes found so far in one run of ``program``."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self._by_symptom: dict[object, Cause] = {}
        self._shrunk: list[tuple[Counterexample, Cause]] = []
        self._tries = Counter[object]()

    @property
    def symptoms(self) -> int:
        """How many different symptoms have been diagnosed."""
        return len(self._tries)

    def cause_of(self, case: str, found: Finding) -> Cause:
        """The same :class:`Failure` object comes back for every finding with the same cause."""
        symptom = self._symptom(found)
        if symptom in self._by_symptom:
            return self._by_symptom[symptom]
        with self._program.another() as spare:
            cause = self._diagnose(case, found, spare)
        self._tries[symptom] += 1
        # Wrong refusals are so alike that one may shrink into another, which hides its own fault.
        has_slipped = (
            isinstance(found, Counterexample)
            and found.wrong_verdict == "refused"
            and cause.failure.rules[0] != _first_suspect(found)
        )
        if not has_slipped or self._tries[symptom] == _MOST_TRIES:
            self._by_symptom[symptom] = cause
        return cause

    def _symptom(self, found: Finding) -> object:
        match found:
            case Counterexample():
                return found.symptom, _first_suspect(found)
            case Leak():
                return Leak, found.key
            case ReplyError():
                return found.outcome, self._program.last_request["op"]
        return found.cause

    def _diagnose(self, case: str, found: Finding, spare: Program) -> Cause:
        match found:
            case Violation():
                return Cause(replace(found.failure, case=case), [case])
            case ReplyError():
                summary = f"on {self._program.last_request['op']}, {found}"
                failure = Failure(case, found.outcome, (), summary, stderr=found.log)
                return Cause(failure, [] if case == "hello" else [case])
            case Leak():
                failure = leak_failure(case, shrink_leak(found, spare))
                if spare.is_over_budget():
                    failure.summary += _UNSHRUNK
                return Cause(failure, [case])
        return self._diagnose_game(case, found, spare)

    def _diagnose_game(self, case: str, found: Counterexample, spare: Program) -> Cause:
        reproduction = reproduce(spare, found, self._program.history[: found.games_before])
        shrunk = reproduction.counterexample
        earlier = reproduction.earlier
        failure = counterexample_failure(case, shrunk, [game.script for game in earlier])
        if spare.is_over_budget():
            failure.summary += _UNSHRUNK
        _add_likely_cause(failure, reproduction, spare)
        for old, cause in self._shrunk:
            if _is_same_cause(cause.failure, failure, is_same_kind=old.kind == shrunk.kind):
                return cause
        cases = list(dict.fromkeys([*(game.case for game in earlier), case]))
        needs_whole_run = len(cases) > _MOST_CASES_TO_NAME or reproduction.is_flaky
        cause = Cause(failure, [] if needs_whole_run else cases)
        self._shrunk.append((shrunk, cause))
        return cause


def _first_suspect(found: Counterexample) -> str:
    """The likeliest rule before shrinking, when a refusal on the way is no sign of PLAY-3."""
    return next(rule for rule in suspect_rules(found) if rule != "PLAY-3")


def _add_likely_cause(failure: Failure, reproduction: Reproduction, program: Program) -> None:
    # Misreadings need the model, and so Z3, which a run with no failure never loads.
    preload("khfs_verify.conformance.diagnosis.misreadings")
    from khfs_verify.conformance.diagnosis import misreadings

    found = reproduction.counterexample
    lacks = program.capabilities.lacks
    rule = None
    if reproduction.is_flaky:
        failure.hints = [_BY_CHANCE]
    elif reproduction.earlier:
        failure.hints = [_LEFT_OVER]
        if misreadings.carries_options_over(reproduction.earlier[-1].script, found, lacks):
            rule = "OPTION-1"
    elif "names" in found.depends_on:
        failure.hints = [_NAMES]
    elif misreading := misreadings.misreading_behind(found, failure.rules, program):
        failure.hints = [misreading.description]
        # If views showed that the state was right, a missed refusal is of the rule that refuses.
        if not found.expected_refusal or "views" in lacks:
            rule = misreading.rule
    if rule:
        failure.rules = tuple(dict.fromkeys((rule, *failure.rules)))


def _is_same_cause(old: Failure, new: Failure, *, is_same_kind: bool) -> bool:
    if (old.outcome == "fail") != (new.outcome == "fail"):
        return False
    if new.hints:
        return new.hints == old.hints
    if old.rules[0] == new.rules[0] == "PLAY-3":  # a refusal that changes the state shows anywhere
        return True
    # A case with other options has more rules to suspect, but that makes it no new cause.
    has_other_options = old.deal and new.deal and old.deal["rules"] != new.deal["rules"]
    suspects = new.rules if has_other_options else new.rules[:1]
    return is_same_kind and old.rules[0] in suspects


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
