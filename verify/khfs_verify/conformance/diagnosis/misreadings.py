"""Diagnosis by fault models: recognising a failure as a known misreading of the rules.

In goes a shrunk counterexample. A hypothesis is another value of one option, or the model with one
of its seeded faults. It fits if, as the oracle, it accepts all the program's replies. One short
game fits many hypotheses, so each must also fit every related fixed case that the program passes.
Out comes the first that does. It is a likely cause, and never changes a verdict.
"""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple, Self

from khfs_ref import Action, Refused, View
from khfs_ref.core.rules import OPTIONS
from khfs_verify.bridge import ModelGame
from khfs_verify.conformance.generation.case_adaptation import cases_for, defining_rule
from khfs_verify.conformance.protocol.oracle import Oracle, Playable
from khfs_verify.conformance.protocol.program import Counterexample, Execution, Program
from khfs_verify.conformance.scripts import JsonObject, Script, rule_broken
from khfs_verify.model.faults import FAULTS

_LONGEST = 60  # steps; past this the model would be slow, and no misreading needs so many
_MALFORMED = {"PLAY-1", "ASK-1", "ASK-4", "ACCUSE-1"}  # the model cannot play such an action


class Misreading(NamedTuple):
    """``start`` gives the game that a program with this misreading would, or raises Refused."""

    description: str
    start: Callable[[Script], Playable]
    rule: str | None

    def fits(self, run: Execution | Counterexample, program: Program) -> bool:
        verdict, *replies = run.replies
        if verdict is None:  # the deal was held back
            return True
        is_started = verdict["ok"]
        try:
            oracle = Oracle(self.start(run.script), program.capabilities, program.ignored)
        except Refused:
            return not is_started
        pairs = zip(run.script.steps, replies, strict=False)
        return is_started and all(
            oracle.agrees(oracle.expect(step), reply) for step, reply in pairs if reply
        )


def misreading_behind(
    found: Counterexample, suspects: Sequence[str], program: Program
) -> Misreading | None:
    """A misreading that explains the failure, by preference one of a suspect rule."""
    if found.turn_objection or len(found.script.steps) > _LONGEST:
        return None
    cases = [c for c in cases_for(program.capabilities) if program.capabilities.admits(c.script)]

    @cache
    def observe(index: int) -> Execution:
        return program.observe(cases[index].script)

    def is_corroborated(misreading: Misreading) -> bool:
        chapters = {_chapter(rule) for rule in (*suspects, misreading.rule) if rule}
        runs = (observe(i) for i, case in enumerate(cases) if _chapter(case.covers[0]) in chapters)
        return all(run.counterexample or misreading.fits(run, program) for run in runs)

    ranks = {rule: rank for rank, rule in enumerate((None, *suspects))}
    hypotheses = sorted(
        _hypotheses(found.script.rules, suspects), key=lambda each: ranks.get(each.rule, len(ranks))
    )
    return next((h for h in hypotheses if h.fits(found, program) and is_corroborated(h)), None)


def carries_options_over(earlier: Script, found: Counterexample, program: Program) -> bool:
    """Whether the failure is explained by the options of an earlier game staying in force."""
    misreading = Misreading("", partial(_with_options, earlier.rules), "OPTION-1")
    return misreading.fits(found, program)


def _chapter(rule: str) -> str:
    return rule.partition("-")[0]


def _hypotheses(rules: JsonObject, suspects: Sequence[str]) -> Iterator[Misreading]:
    for option, values in OPTIONS.items():
        is_set = rules.get(option, values[0]) != values[0]
        for value in values:
            description = f"it plays as if {option} were {json.dumps(value)}"
            start = partial(_with_options, {option: value})
            # The rule of a value that is not in force is broken only if it has both sides, and
            # then it is a suspect already.
            rule = defining_rule(option, rules[option] if is_set else value)
            yield Misreading(description, start, rule if is_set or rule in suspects else None)
    if "hand_size" in rules:
        start = partial(_with_options, {"hand_size": None})
        yield Misreading("it plays as if there were no hand_size", start, "DEAL-9")
    for fault in FAULTS.values():
        yield Misreading(fault.description, partial(_FaultyGame, fault.id), fault.rule)


def _with_options(options: JsonObject, script: Script) -> Playable:
    if script.rule_broken_by_deal == "OPTION-1":  # a value that is unknown is not another value
        return script.start()
    return replace(script, rules=script.rules | options).start()


class _FaultyGame:
    """The model with a fault, behind the reference game's interface. It changes in place."""

    def __init__(self, fault: str, script: Script) -> None:
        start = script.start()
        self._start = start
        self._game = ModelGame(
            start.rules,
            script.solution,
            script.hands,
            fault,
            face_up=start.face_up,
            face_down=start.face_down,
        )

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
        if rule_broken(self._start, action) not in _MALFORMED:
            self._game.play(action)
        return self
