"""Recognising a wrong reply as another value of an option, or as a known misreading."""

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from khfs_ref import Rules
from khfs_ref.rules import OPTIONS
from khfs_verify.bridge import ModelGame
from khfs_verify.conformance.comparing import compare
from khfs_verify.conformance.connection import Breakdown
from khfs_verify.conformance.scripts import Json, Look, Script
from khfs_verify.conformance.subject import Difference
from khfs_verify.model.faults import FAULTS

_LONGEST = 60  # steps; past this the model would be slow, and no misreading needs so many


def misreadings(difference: Difference, rules_blamed: Sequence[str]) -> list[str]:
    """Descriptions of the other games in which every reply that was heard would be right."""
    script, heard = difference.script, difference.replies
    if difference.breakdown or len(script.steps) > _LONGEST:
        return []
    found = [
        f"it plays as if {option} were {json.dumps(value)}"
        for option, values in OPTIONS.items()
        for value in values
        if _option_explains(script, heard, option, value)
    ]
    if script.steps and not found:
        rules = Rules.from_json(script.rules)
        candidates = [f for rule in rules_blamed for f in FAULTS.values() if f.rule == rule]
        found = [f.description for f in candidates if _fault_explains(script, heard, rules, f.id)]
    return found[:2]


def _option_explains(script: Script, heard: Sequence[Json], option: str, value: Any) -> bool:
    if script.rules.get(option, value) not in OPTIONS[option]:
        return False
    other = replace(script, rules={**script.rules, option: value})
    return _agree(list(other.reference_replies()), heard)


def _fault_explains(script: Script, heard: Sequence[Json], rules: Rules, fault: str) -> bool:
    game = ModelGame(rules, script.solution, script.hands, fault)
    replies: list[Json] = [{"ok": True}]
    for count, step in enumerate(script.steps, start=1):
        if isinstance(step, Look):
            replies.append(game.view(step.viewer).to_json())
            continue
        replies.append({"ok": not game.broken_rules(step)})
        if replies[-1]["ok"] and count < len(script.steps):
            game.play(step)
    return _agree(replies, heard)


def _agree(replies: Sequence[Json], heard: Sequence[Json]) -> bool:
    if any("error" in reply for reply in replies):
        return False
    try:
        return not any(map(compare, replies, heard))
    except Breakdown:
        return False
