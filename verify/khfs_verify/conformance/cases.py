"""The fixed cases of ``spec/cases``, and their file format, which ``spec/cases.md`` defines."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from khfs_ref import Ask
from khfs_ref.records.jsontext import check_format
from khfs_ref.records.wire import action_from_json
from khfs_ref.rulebook import SPEC
from khfs_verify.conformance.scripts import JsonObject, Look, Script, ScriptStep

FORMAT = "khfs-cases"
VERSION = 1
CASES = SPEC / "cases"


@dataclass(frozen=True)
class Case:
    """A script under a permanent ID. The first rule that it ``covers`` is the one that it is for.

    ``replies`` are those stored for the deal and each step. With none, the reference engine's hold.
    """

    id: str
    about: str
    covers: tuple[str, ...]
    script: Script
    replies: tuple[JsonObject, ...] = ()

    @property
    def name(self) -> str:
        """The ID without the number of seats."""
        return self.id.rpartition(".")[0]


@cache
def fixed_cases() -> tuple[Case, ...]:
    return simplest_first(
        case for path in sorted(CASES.glob("*.json")) for case in read_cases(path)
    )


def simplest_first(cases: Iterable[Case]) -> tuple[Case, ...]:
    """The cases in the order of a run, so that its first failure is a simple one."""

    def complexity(case: Case) -> tuple[bool, int, bool, bool]:
        script = case.script
        has_refusal = any("rule" in reply for reply in case.replies)
        return bool(script.rules), len(script.actions), has_refusal, len(script.hands) != 4

    return tuple(sorted(cases, key=complexity))


def read_cases(path: Path) -> list[Case]:
    data = json.loads(path.read_text(encoding="utf-8"))
    check_format(data, FORMAT, VERSION)
    return [_case_from_json(case) for case in data["cases"]]


def case_to_json(case: Case) -> JsonObject:
    verdict, *replies = case.replies or case.script.reference_replies()
    _, *requests = case.script.requests()
    steps = [
        {"action": request["action"], **_verdict_to_json(reply)}
        if "action" in request
        else {"viewer": request["player"], "view": reply}
        for request, reply in zip(requests, replies, strict=True)
    ]
    heading = {"id": case.id, "covers": list(case.covers), "about": case.about}
    return heading | case.script.deal_to_json() | _verdict_to_json(verdict) | {"steps": steps}


def _case_from_json(data: JsonObject) -> Case:
    steps = data["steps"]
    script = Script(
        data["rules"],
        tuple(data["solution"]),
        tuple(map(tuple, data["hands"])),
        tuple(map(_step_from_json, steps)),
        tuple(data.get("face_up", ())),
        tuple(data.get("face_down", ())),
    )
    replies = tuple(step.get("view") or _verdict_from_json(step) for step in (data, *steps))
    return Case(data["id"], data["about"], tuple(data["covers"]), script, replies)


def _step_from_json(step: JsonObject) -> ScriptStep:
    if "view" in step:
        return Look(step["viewer"])
    action = action_from_json(step["action"])
    # A question keeps its "to" under any rules, since a case may send one that must be ignored.
    return replace(action, to=step["action"].get("to")) if isinstance(action, Ask) else action


def _verdict_from_json(step: JsonObject) -> JsonObject:
    return {"ok": True} if step["ok"] else {"ok": False, "rule": step["breaks"]}


def _verdict_to_json(reply: JsonObject) -> JsonObject:
    return {"ok": True} if reply["ok"] else {"ok": False, "breaks": reply["rule"]}
