"""Cases in the format of ``spec/cases``, and the fixed ones that lie there."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from khfs_ref import Action, Ask
from khfs_ref.records.jsontext import check_format
from khfs_ref.records.wire import action_from_json
from khfs_ref.rulebook import SPEC
from khfs_verify.conformance.scripts import JsonObject, Look, Script

FORMAT, VERSION = "khfs-cases", 1
CASES = SPEC / "cases"


@dataclass(frozen=True)
class Case:
    """``replies`` are those stored for the deal and each step; with none, the reference's hold."""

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
    return plainest_first(
        case for path in sorted(CASES.glob("*.json")) for case in read_cases(path)
    )


def plainest_first(cases: Iterable[Case]) -> tuple[Case, ...]:
    """So that the first failure of a run is a simple one."""

    def oddness(case: Case) -> tuple[bool, int, bool, bool]:
        script = case.script
        has_refusal = any("rule" in reply for reply in case.replies)
        return bool(script.rules), len(script.actions), has_refusal, len(script.hands) != 4

    return tuple(sorted(cases, key=oddness))


def read_cases(path: Path) -> list[Case]:
    data = json.loads(path.read_text(encoding="utf-8"))
    check_format(data, FORMAT, VERSION)
    return [_case(case) for case in data["cases"]]


def case_to_json(case: Case) -> JsonObject:
    verdict, *replies = case.replies or case.script.reference_replies()
    _, *requests = case.script.requests()
    steps = [
        {"action": request["action"], **_stored(reply)}
        if "action" in request
        else {"viewer": request["player"], "view": reply}
        for request, reply in zip(requests, replies, strict=True)
    ]
    heading = {"id": case.id, "covers": list(case.covers), "about": case.about}
    return heading | case.script.deal_to_json() | _stored(verdict) | {"steps": steps}


def _case(data: JsonObject) -> Case:
    steps = data["steps"]
    script = Script(
        data["rules"],
        tuple(data["solution"]),
        tuple(map(tuple, data["hands"])),
        tuple(Look(s["viewer"]) if "view" in s else _action(s["action"]) for s in steps),
        tuple(data.get("face_up", ())),
    )
    replies = tuple(step.get("view") or _verdict(step) for step in (data, *steps))
    return Case(data["id"], data["about"], tuple(data["covers"]), script, replies)


def _action(data: JsonObject) -> Action:
    """A ``to`` is kept under any rules, for a case may send one that must be ignored."""
    action = action_from_json(data)
    return replace(action, to=data.get("to")) if isinstance(action, Ask) else action


def _verdict(step: JsonObject) -> JsonObject:
    return {"ok": True} if step["ok"] else {"ok": False, "rule": step["breaks"]}


def _stored(reply: JsonObject) -> JsonObject:
    return {"ok": True} if reply["ok"] else {"ok": False, "breaks": reply["rule"]}
