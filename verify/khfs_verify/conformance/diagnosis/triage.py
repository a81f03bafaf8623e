"""Triage: from each finding to a failure in the report, with one failure for each cause.

One fault usually fails many cases. Findings are first grouped by symptom, and only the first of
each group is shrunk and localised, in a process of its own. Groups whose shrunk games then point at
the same rule are merged. The grouping is a heuristic: one fault can show as several failures.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from khfs_verify.conformance.checks.check import Finding, Violation
from khfs_verify.conformance.checks.noninterference import Leak
from khfs_verify.conformance.diagnosis.breadth import kind_that_always_fails
from khfs_verify.conformance.diagnosis.localisation import suspect_rules
from khfs_verify.conformance.diagnosis.shrink import Reproduction, reproduce, shrink_leak
from khfs_verify.conformance.diagnosis.wording import counterexample_failure, leak_failure
from khfs_verify.conformance.protocol.connection import CaseOutcome, ReplyError
from khfs_verify.conformance.protocol.hazards import Trigger, last_situation
from khfs_verify.conformance.protocol.program import Counterexample, Program
from khfs_verify.conformance.report import Failure
from khfs_verify.runtime import preload

_MOST_CASES_TO_NAME = 8  # in the command that reruns a failure; past this, the whole run is shorter
_MOST_TRIES = 4  # to shrink one symptom
_LEFT_OVER = (
    "the game passes in a new process, so state is left over from an earlier one; mend this "
    "first, since it may hide other faults"
)
_BY_CHANCE = "it did not happen again, so it depends on chance or on time"
_NAMES = "the same game goes right with plainer names, so different names are taken for the same"
_UNSHRUNK = "; shrinking reached its limit, so a shorter game may show it"


class Cause(NamedTuple):
    """A failure, and the cases that show it again. With none, that takes the whole run.

    It ``is_in_the_game`` if the game fails by itself, and so owes nothing to chance or to earlier
    games. A ``trigger`` is set if every request that meets it fails.
    """

    failure: Failure
    cases_to_rerun: Sequence[str]
    is_in_the_game: bool = True
    trigger: Trigger | None = None


class Triage:
    """The causes found so far in one run of ``program``.

    Once state is known to be left over between games, any failure may be due to that. Only a new
    process tells, so one is spent on each new symptom, and on ``retries`` cases of each family.
    """

    def __init__(self, program: Program) -> None:
        self._program = program
        self._by_symptom: dict[object, Cause] = {}
        self._shrunk: list[tuple[Counterexample, Cause]] = []
        self._of_whole_kinds: list[tuple[Trigger, Cause]] = []
        self._tries = Counter[object]()
        self._left_over: dict[CaseOutcome, Cause] = {}
        self.retries = 1
        self._retried = Counter[object]()

    @property
    def symptoms(self) -> int:
        """How many different symptoms have been diagnosed."""
        return len(self._tries)

    def cause_of(
        self, case: str, found: Finding, rerun: Callable[[], Finding | None] | None = None
    ) -> Cause:
        """The same :class:`Failure` object comes back for every finding with the same cause.

        ``rerun`` runs the case again, which is needed for a finding that has no one game.
        """
        symptom = self._symptom(found)
        if cause := self._by_symptom.get(symptom) or self._error_foreseen(found):
            return cause
        if (
            isinstance(found, Counterexample)
            and found.games_before
            and found.outcome in self._left_over
        ):
            alone = self._failure_alone(case, found, symptom)
            return self.cause_of(case, alone) if alone else self._left_over[found.outcome]
        if isinstance(found, Leak | Violation) and rerun and "fail" in self._left_over:
            self._program.stop()
            if not isinstance(rerun(), type(found)):
                return self._left_over["fail"]
        with self._program.another() as spare:
            cause = self._diagnose(case, found, spare)
        self._tries[symptom] += 1
        # Wrong refusals are so alike that one may shrink into another, which hides its own fault.
        has_slipped = (
            isinstance(found, Counterexample)
            and found.wrong_verdict == "refused"
            and cause.failure.rules[0] != _first_suspect(found)
        )
        is_left_over = cause in self._left_over.values()
        if not (has_slipped or is_left_over) or self._tries[symptom] == _MOST_TRIES:
            self._by_symptom[symptom] = cause
        return cause

    def _error_foreseen(self, found: Finding) -> Cause | None:
        """That of a whole kind of request, or a known hang that an illegal action has led to."""
        if not (isinstance(found, Counterexample) and found.error):
            return None
        situation = last_situation(found.script)
        for trigger, cause in self._of_whole_kinds:
            if cause.failure.outcome == found.outcome and situation.meets(trigger):
                return cause
        if found.outcome == "timeout" and self._program.hazards.is_unguarded(situation):
            return next((cause for old, cause in self._shrunk if old.outcome == "timeout"), None)
        return None

    def _failure_alone(
        self, case: str, found: Counterexample, symptom: object
    ) -> Counterexample | None:
        """The failure of the whole game in a new process, if it has one and that is worth a try."""
        family = case.partition(".")[0]
        if not found.error and self._retried[symptom] and self._retried[family] >= self.retries:
            return None
        self._retried.update((symptom, family))
        script = self._program.history[found.games_before].script
        self._program.stop()
        return self._program.play(script)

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
                return Cause(replace(found.failure(), case=case), [case])
            case ReplyError():
                op = self._program.last_request["op"]
                summary = f"on {op}, {found}"
                failure = Failure(case, found.outcome, (), summary, stderr=found.log, request=op)
                return Cause(failure, [] if case == "hello" else [case])
            case Leak():
                failure = leak_failure(case, shrink_leak(found, spare))
                if spare.is_over_budget():
                    failure.summary += _UNSHRUNK
                return Cause(failure, [case])
        if found.error and (always := kind_that_always_fails(found, spare)):
            kind, shown = always
            failure = counterexample_failure(case, shown, subject=kind.words)
            failure.rules = failure.rules if kind.rules is None else kind.rules
            cause = Cause(failure, [case], trigger=kind.trigger)
            self._of_whole_kinds.append((kind.trigger, cause))
            return cause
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
        is_in_the_game = not (earlier or reproduction.is_flaky)
        cause = Cause(failure, [] if needs_whole_run else cases, is_in_the_game)
        self._shrunk.append((shrunk, cause))
        if earlier:
            self._left_over[failure.outcome] = cause
        return cause


def _first_suspect(found: Counterexample) -> str:
    """The likeliest rule before shrinking, when a refusal on the way is no sign of PLAY-3."""
    return next(rule for rule in suspect_rules(found) if rule != "PLAY-3")


def _add_likely_cause(failure: Failure, reproduction: Reproduction, program: Program) -> None:
    found = reproduction.counterexample
    if reproduction.is_flaky:
        failure.hints = [_BY_CHANCE]
        failure.rules = tuple(dict.fromkeys((_first_suspect(found), *failure.rules)))  # unshrunk
    elif reproduction.earlier:
        failure.hints = [_LEFT_OVER]
    elif "names" in found.depends_on:
        failure.hints = [_NAMES]
    if found.error or (failure.hints and not reproduction.earlier):
        return
    # Misreadings need the model, and so Z3, which a run with no wrong reply never loads.
    preload("khfs_verify.conformance.diagnosis.misreadings")
    from khfs_verify.conformance.diagnosis import misreadings

    rule = None
    if reproduction.earlier:
        if misreadings.carries_options_over(reproduction.earlier[-1].script, found, program):
            rule = "OPTION-1"
    elif misreading := misreadings.misreading_behind(found, failure.rules, program):
        failure.hints = [misreading.description]
        # If views showed that the state was right, a missed refusal is of the rule that refuses.
        if not found.expected_refusal or "views" in program.capabilities.lacks:
            rule = misreading.rule
    if rule:
        failure.rules = tuple(dict.fromkeys((rule, *failure.rules)))


def _is_same_cause(old: Failure, new: Failure, *, is_same_kind: bool) -> bool:
    if old.outcome != new.outcome:
        return False
    if new.hints:
        return new.hints == old.hints and (
            new.hints != [_BY_CHANCE] or new.rules[0] == old.rules[0]
        )
    if old.rules[0] == new.rules[0] == "PLAY-3":  # a refusal that changes the state shows anywhere
        return True
    # A case with other options has more rules to suspect, but that makes it no new cause.
    has_other_options = old.deal and new.deal and old.deal["rules"] != new.deal["rules"]
    suspects = new.rules if has_other_options else new.rules[:1]
    return is_same_kind and old.rules[0] in suspects
