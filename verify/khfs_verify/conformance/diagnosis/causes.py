"""Following a failure up, and telling whether its cause has been reported already."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from khfs_verify.conformance.checks.check import Complaint, Finding
from khfs_verify.conformance.checks.noninterference import Leak
from khfs_verify.conformance.diagnosis.blame import blame
from khfs_verify.conformance.diagnosis.describe import difference_failure, leak_failure
from khfs_verify.conformance.diagnosis.reproducing import Reproduction, reproduce
from khfs_verify.conformance.diagnosis.shrink import shrink_leak
from khfs_verify.conformance.protocol.connection import Breakdown
from khfs_verify.conformance.protocol.program import Difference, Program
from khfs_verify.conformance.report import Failure

_MOST_CASES_TO_NAME = 8  # in the command that reruns a failure; past this, the whole run is shorter
_MOST_TRIES = 4
_LEFT_OVER = "the game passes in a new process, so state is left over from an earlier one"
_BY_CHANCE = "it did not happen again, so it depends on chance or on time"
_NAMES = "the same game goes right with plainer names, so two cards' names are taken for one"
_UNSHRUNK = "; shrinking reached its limit, so a shorter game may show it"


class Cause(NamedTuple):
    """``needed`` are the cases that show the failure again; none stands for the whole run."""

    failure: Failure
    needed: Sequence[str]


class Causes:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._by_symptom: dict[object, Cause] = {}
        self._shrunk: list[tuple[object, Cause]] = []
        self.follow_ups = Counter[object]()  # of each symptom

    def explain(self, case: str, found: Finding) -> Cause:
        """The same :class:`Failure` comes back for every finding with the same cause."""
        symptom = self._symptom(found)
        if symptom in self._by_symptom:
            return self._by_symptom[symptom]
        with self._program.another() as spare:
            cause = self._follow_up(case, found, spare)
        self.follow_ups[symptom] += 1
        # Wrong refusals are so alike that one may shrink into another, and leave its own unseen.
        has_strayed = (
            isinstance(found, Difference)
            and found.aspect is True
            and cause.failure.rules[0] != _suspect(found)
        )
        if not has_strayed or self.follow_ups[symptom] == _MOST_TRIES:
            self._by_symptom[symptom] = cause
        return cause

    def _symptom(self, found: Finding) -> object:
        match found:
            case Difference():
                return found.symptom, _suspect(found)
            case Leak():
                return found.key
            case Breakdown():
                return found.outcome, self._program.last_request["op"]
        return found.cause

    def _follow_up(self, case: str, found: Finding, spare: Program) -> Cause:
        match found:
            case Complaint():
                return Cause(replace(found.failure, case=case), [case])
            case Breakdown():
                summary = f"on {self._program.last_request['op']}, {found}"
                failure = Failure(case, found.outcome, (), summary, stderr=found.log)
                return Cause(failure, [] if case == "hello" else [case])
            case Leak():
                failure = leak_failure(case, shrink_leak(found, spare))
                failure.summary += _UNSHRUNK * spare.is_spent
                return Cause(failure, [case])
        again = reproduce(spare, found, self._program.history[: found.games_before])
        earlier = again.earlier or ()
        failure = difference_failure(case, again.difference, [game for _, game in earlier])
        failure.summary += _UNSHRUNK * spare.is_spent
        _add_hints(failure, again, spare)
        aspect = failure.outcome, again.difference.aspect
        for old_aspect, old in self._shrunk:
            if _is_same_cause(old.failure, failure, is_same_aspect=old_aspect == aspect):
                return old
        needed = [*dict.fromkeys([*(name for name, _ in earlier), case])]
        is_whole_run = len(needed) > _MOST_CASES_TO_NAME or again.earlier is None
        self._shrunk.append((aspect, Cause(failure, [] if is_whole_run else needed)))
        return self._shrunk[-1][1]


def _suspect(found: Difference) -> str:
    """Until the game is shrunk, a refusal on the way is no sign of PLAY-3."""
    return next(rule for rule in blame(found) if rule != "PLAY-3")


def _add_hints(failure: Failure, again: Reproduction, program: Program) -> None:
    # Misreadings need the model, and so Z3, which a run with no failure never loads.
    from khfs_verify.conformance.diagnosis import misreadings

    found, lacks, rule = again.difference, program.offer.lacks, None
    if again.earlier != ():
        failure.hints = [_LEFT_OVER if again.earlier else _BY_CHANCE]
        if again.earlier and misreadings.carries_options_over(again.earlier[-1][1], found, lacks):
            rule = "OPTION-1"
    elif "names" in found.matters:
        failure.hints = [_NAMES]
    elif misreading := misreadings.misreading_behind(found, failure.rules, program):
        failure.hints = [misreading.description]
        # With views to show that the game stood as it should, a missed refusal is what it seems.
        if found.expected.get("ok") is not False or "views" in lacks:
            rule = misreading.rule
    if rule:
        failure.rules = tuple(dict.fromkeys((rule, *failure.rules)))


def _is_same_cause(old: Failure, new: Failure, *, is_same_aspect: bool) -> bool:
    """A case with options or an odd deck adds rules to blame, but is no new cause for that."""
    if (old.outcome == "fail") != (new.outcome == "fail"):
        return False
    if new.hints:
        return new.hints == old.hints
    if old.rules[0] == new.rules[0] == "PLAY-3":  # what a refusal spoils shows in many ways
        return True
    adds_options = old.deal and new.deal and old.deal["rules"] != new.deal["rules"]
    return is_same_aspect and old.rules[0] in new.rules[: None if adds_options else 1]
