"""Following a failure up, and telling whether its cause has been reported already."""

from collections.abc import Sequence
from time import monotonic
from typing import NamedTuple

from khfs_verify.conformance.checks.leaks import Leak, shrink_leak
from khfs_verify.conformance.diagnosis.blame import blame
from khfs_verify.conformance.diagnosis.describing import difference_failure, leak_failure
from khfs_verify.conformance.diagnosis.reproducing import SHRINK_SECONDS, Reproduction, reproduce
from khfs_verify.conformance.report import Failure
from khfs_verify.conformance.transport.connection import Breakdown
from khfs_verify.conformance.transport.program import Complaint, Difference, Program

Finding = Difference | Leak | Breakdown | Complaint
_MOST_CASES_TO_NAME = 8  # in the command that reruns a failure; past this, the whole run is shorter
_LEFT_OVER = "the game passes in a new process, so state is left over from an earlier one"
_BY_CHANCE = "it did not happen again, so it depends on chance or on time"


class Cause(NamedTuple):
    """``needed`` are the cases that show the failure again; none stands for the whole run."""

    failure: Failure
    needed: Sequence[str]


class Causes:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._by_symptom: dict[object, Cause] = {}
        self._shrunk: list[tuple[object, Cause]] = []

    def explain(self, case: str, found: Finding) -> Cause:
        """The same :class:`Failure` comes back for every finding with the same cause."""
        symptom = self._symptom(found)
        if symptom not in self._by_symptom:
            self._by_symptom[symptom] = self._follow_up(case, found)
        return self._by_symptom[symptom]

    def _symptom(self, found: Finding) -> object:
        match found:
            case Difference():
                return found.symptom, blame(found)[0]
            case Leak():
                return found.key
            case Breakdown():
                return found.outcome, self._program.last_request["op"]
        return found.rules or str(found)

    def _follow_up(self, case: str, found: Finding) -> Cause:
        match found:
            case Complaint():
                return Cause(Failure(case, "fail", found.rules, str(found)), [case])
            case Breakdown():
                summary = f"on {self._program.last_request['op']}, {found}"
                failure = Failure(case, found.outcome, (), summary, stderr=found.log)
                return Cause(failure, [] if case == "hello" else [case])
            case Leak():
                with self._program.another() as program:
                    leak = shrink_leak(program, found, monotonic() + SHRINK_SECONDS)
                return Cause(leak_failure(case, leak), [case])
        again = reproduce(self._program, found, self._program.history[:-1])
        earlier = again.earlier or ()
        failure = difference_failure(case, again.difference, [game for _, game in earlier])
        self._add_hints(failure, again)
        aspect = failure.outcome, again.difference.aspect
        for old_aspect, old in self._shrunk:
            if _is_same_cause(old.failure, failure, is_same_aspect=old_aspect == aspect):
                return old
        needed = [*dict.fromkeys([*(name for name, _ in earlier), case])]
        is_whole_run = len(needed) > _MOST_CASES_TO_NAME or again.earlier is None
        self._shrunk.append((aspect, Cause(failure, [] if is_whole_run else needed)))
        return self._shrunk[-1][1]

    def _add_hints(self, failure: Failure, again: Reproduction) -> None:
        # Misreadings need the model, and so Z3, which a run with no failure never loads.
        from khfs_verify.conformance.diagnosis.misreadings import (
            carries_options_over,
            misreading_behind,
        )

        if again.earlier != ():
            failure.hints = [_LEFT_OVER if again.earlier else _BY_CHANCE]
            if again.earlier and carries_options_over(again.earlier[-1][1], again.difference):
                failure.rules = tuple(dict.fromkeys(("OPTION-1", *failure.rules)))
            return
        with self._program.another() as program:
            misreading = misreading_behind(again.difference, failure.rules, program)
        if misreading:
            failure.hints = [misreading.description]
            if again.difference.expected.get("ok") is not False:  # else the broken rule is certain
                failure.rules = tuple(dict.fromkeys((misreading.rule, *failure.rules)))


def _is_same_cause(old: Failure, new: Failure, *, is_same_aspect: bool) -> bool:
    """A case with options or an odd deck adds rules to blame, but is no new cause for that."""
    if new.hints:
        return new.hints == old.hints
    if old.rules[0] == new.rules[0] == "PLAY-3":  # what a refusal spoils shows in many ways
        return True
    return is_same_aspect and old.rules[0] in new.rules
