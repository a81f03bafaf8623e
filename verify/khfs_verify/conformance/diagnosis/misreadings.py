"""Recognising a wrong reply as another value of an option, or as a known misreading.

One short game fits many explanations. So each is tried on the fixed cases of the same chapters
too, and is dropped if the implementation gets right what it would then get wrong.
"""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from khfs_ref import Refused
from khfs_ref.core.rules import OPTIONS
from khfs_verify.bridge import ModelGame
from khfs_verify.conformance.cases import fixed_cases
from khfs_verify.conformance.diagnosis.blame import RULE_OF_OPTION
from khfs_verify.conformance.scripts import JsonObject, Look, Script
from khfs_verify.conformance.transport.comparing import compare
from khfs_verify.conformance.transport.connection import Breakdown
from khfs_verify.conformance.transport.program import Difference, Program
from khfs_verify.model.faults import FAULTS

_LONGEST = 60  # steps; past this the model would be slow, and no misreading needs so many
_NONSENSE = {"PLAY-1", "ASK-1", "ACCUSE-1"}  # the model cannot play on after such an action


class Misreading(NamedTuple):
    description: str
    replies: Callable[[Script], Iterator[JsonObject]]
    rule: str

    def parts_from(self, script: Script, heard: Sequence[JsonObject]) -> int | None:
        """The number of the first reply that would be another one, if any would."""
        pairs = zip(self.replies(script), heard, strict=False)
        return next((index for index, pair in enumerate(pairs) if _differ(*pair)), None)


def misreading_behind(
    found: Difference, rules_blamed: Sequence[str], program: Program
) -> Misreading | None:
    """The other game in which the implementation would be right, if a known one fits."""
    if found.breakdown or len(found.script.steps) > _LONGEST:
        return None

    def is_borne_out(misreading: Misreading) -> bool:
        chapters = {rule.partition("-")[0] for rule in (*rules_blamed, misreading.rule)}
        for case in fixed_cases():
            if case.covers[0].partition("-")[0] in chapters and case.suits(offer):
                step = misreading.parts_from(case.script, case.replies)
                if step is None:
                    continue
                difference = program.play(case.script.with_steps(case.script.steps[:step]))
                if difference is None or difference.breakdown:
                    return False
        return True

    offer = program.offer or program.start()
    known = sorted(_known(), key=lambda each: each.rule not in rules_blamed)
    fitting = (each for each in known if each.parts_from(found.script, found.replies) is None)
    return next(filter(is_borne_out, fitting), None)


def carries_options_over(earlier: Script, found: Difference) -> bool:
    kept = Misreading("", partial(_with_options, earlier.rules), "OPTION-1")
    return not found.breakdown and kept.parts_from(found.script, found.replies) is None


def _differ(ours: JsonObject, theirs: JsonObject) -> bool:
    try:
        return "error" in ours or compare(ours, theirs) is not None
    except Breakdown:
        return True


def _known() -> Iterator[Misreading]:
    for option, values in OPTIONS.items():
        for value in values:
            description = f"it plays as if {option} were {json.dumps(value)}"
            replies = partial(_with_options, {option: value})
            yield Misreading(description, replies, RULE_OF_OPTION[option])
    for fault in FAULTS.values():
        yield Misreading(fault.description, partial(_with_fault, fault.id), fault.rule)


def _with_options(options: JsonObject, script: Script) -> Iterator[JsonObject]:
    if next(script.reference_replies()).get("rule") == "OPTION-1":
        return script.reference_replies()  # a value that is unknown is not another value
    return replace(script, rules=script.rules | options).reference_replies()


def _with_fault(fault: str, script: Script) -> Iterator[JsonObject]:
    try:
        deal = script.start().rules, script.solution, script.hands
    except Refused:
        yield {"ok": False}
        return
    game, sound = ModelGame(*deal, fault), ModelGame(*deal)
    yield {"ok": True}
    for step in script.steps:
        if isinstance(step, Look):
            yield game.view(step.viewer).to_json()
            continue
        is_legal = not game.broken_rules(step)
        yield {"ok": is_legal}
        if is_legal and _NONSENSE.intersection(sound.broken_rules(step)):
            return
        if is_legal:
            game.play(step)
