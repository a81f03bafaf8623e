"""Recognising a wrong reply as another value of an option, or as a known misreading.

One short game fits many explanations. So each is tried on the fixed cases of the same chapters
too, and is dropped if the implementation gets right what it would then get wrong.
"""

import json
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple, Self

from khfs_ref import Action, Refused, View
from khfs_ref.core.rules import OPTIONS
from khfs_verify.bridge import ModelGame
from khfs_verify.conformance.generation.case_adaptation import cases_for
from khfs_verify.conformance.option_rules import rule_of
from khfs_verify.conformance.protocol.oracle import Judge, Playable
from khfs_verify.conformance.protocol.program import Difference, Heard, Program
from khfs_verify.conformance.scripts import JsonObject, Script, rule_broken
from khfs_verify.model.faults import FAULTS

_LONGEST = 60  # steps; past this the model would be slow, and no misreading needs so many
_NONSENSE = {"PLAY-1", "ASK-1", "ASK-4", "ACCUSE-1"}  # the model cannot play on after these


class Misreading(NamedTuple):
    """``start`` gives the game as a program with this misreading would, or raises Refused."""

    description: str
    start: Callable[[Script], Playable]
    rule: str | None

    def fits(self, heard: Heard | Difference, lacks: Collection[str]) -> bool:
        verdict, *replies = heard.replies
        is_started = verdict is not None and verdict["ok"]
        try:
            judge = Judge(self.start(heard.script), lacks)
        except Refused:
            return not is_started
        pairs = zip(heard.script.steps, replies, strict=False)
        return is_started and all(judge.agrees(judge.expect(s), r) for s, r in pairs if r)


def misreading_behind(
    found: Difference, rules_blamed: Sequence[str], program: Program
) -> Misreading | None:
    """The other game in which the implementation would be right, if a known one fits."""
    if found.breakdown or len(found.script.steps) > _LONGEST:
        return None
    offer = program.offer
    cases = [case for case in cases_for(offer) if offer.admits(case.script)]
    listen = cache(lambda index: program.listen(cases[index].script))

    def is_borne_out(misreading: Misreading) -> bool:
        chapters = {rule.partition("-")[0] for rule in (*rules_blamed, misreading.rule or "")}
        related = (i for i, case in enumerate(cases) if case.covers[0].split("-")[0] in chapters)
        return all(h.difference or misreading.fits(h, offer.lacks) for h in map(listen, related))

    known = sorted(
        _known(found.script.rules, rules_blamed),
        key=lambda each: each.rule not in (None, *rules_blamed),
    )
    return next(filter(is_borne_out, (m for m in known if m.fits(found, offer.lacks))), None)


def carries_options_over(earlier: Script, found: Difference, lacks: Collection[str]) -> bool:
    kept = Misreading("", partial(_with_options, earlier.rules), "OPTION-1")
    return not found.breakdown and kept.fits(found, lacks)


def _known(rules: JsonObject, blamed: Sequence[str]) -> Iterator[Misreading]:
    for option, values in OPTIONS.items():
        is_set = rules.get(option, values[0]) != values[0]
        for value in values:
            description = f"it plays as if {option} were {json.dumps(value)}"
            # A value that is not in force is no rule to break, unless its rule has both sides.
            rule = rule_of(option, rules[option] if is_set else value)
            start = partial(_with_options, {option: value})
            yield Misreading(description, start, rule if is_set or rule in blamed else None)
    for fault in FAULTS.values():
        yield Misreading(fault.description, partial(_MisreadGame, fault.id), fault.rule)


def _with_options(options: JsonObject, script: Script) -> Playable:
    if script.rule_broken_by_deal == "OPTION-1":  # a value that is unknown is not another value
        return script.start()
    return replace(script, rules=script.rules | options).start()


class _MisreadGame:
    """The model with a fault, played as the reference game is."""

    def __init__(self, fault: str, script: Script) -> None:
        self._start = start = script.start()
        deal = start.rules, script.solution, script.hands
        self._game = ModelGame(*deal, fault, face_up=start.face_up)

    @property
    def phase(self) -> str:
        return self.view(None).phase

    @property
    def to_act(self) -> int | None:
        return self.view(None).to_act

    def view(self, seat: int | None) -> View:
        return self._game.view(seat)

    def apply(self, action: Action) -> Self:
        if broken := self._game.broken_rules(action):
            raise Refused(broken[0], "")
        if rule_broken(self._start, action) not in _NONSENSE:
            self._game.play(action)
        return self
