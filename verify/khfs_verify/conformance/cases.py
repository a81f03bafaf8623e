"""The fixed cases, read from ``spec/cases``."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from khfs_ref.records.jsontext import check_format
from khfs_ref.records.wire import action_from_json
from khfs_ref.rulebook import SPEC
from khfs_verify.conformance.scripts import JsonObject, Look, Script
from khfs_verify.conformance.transport.offer import Offer

FORMAT, VERSION = "khfs-cases", 1
CASES = SPEC / "cases"


@dataclass(frozen=True)
class Case:
    """``replies`` has what is expected for the deal, and then for each step."""

    id: str
    about: str
    covers: tuple[str, ...]
    script: Script
    replies: tuple[JsonObject, ...]

    def suits(self, offer: Offer) -> bool:
        """An illegal deal must be refused at any table, supported or not."""
        has_table = len(self.script.hands) in offer.players or not self.replies[0]["ok"]
        return has_table and offer.has_options(self.script.rules)


@cache
def fixed_cases() -> tuple[Case, ...]:
    """Every case, the plainest games first, so that the first failure is a simple one."""
    cases = [case for path in sorted(CASES.glob("*.json")) for case in read_cases(path)]
    return tuple(sorted(cases, key=_plainness))


def read_cases(path: Path) -> list[Case]:
    data = json.loads(path.read_text(encoding="utf-8"))
    check_format(data, FORMAT, VERSION)
    return [_case(case) for case in data["cases"]]


def _plainness(case: Case) -> tuple[bool, int, bool, bool]:
    script = case.script
    has_refusal = any("rule" in reply for reply in case.replies)
    return bool(script.rules), len(script.actions), has_refusal, len(script.hands) != 4


def _case(data: JsonObject) -> Case:
    steps = data["steps"]
    script = Script(
        data["rules"],
        tuple(data["solution"]),
        tuple(map(tuple, data["hands"])),
        tuple(Look(s["viewer"]) if "view" in s else action_from_json(s["action"]) for s in steps),
    )
    replies = tuple(step.get("view") or _verdict(step) for step in (data, *steps))
    return Case(data["id"], data["about"], tuple(data["covers"]), script, replies)


def _verdict(step: JsonObject) -> JsonObject:
    return {"ok": True} if step["ok"] else {"ok": False, "rule": step["breaks"]}
