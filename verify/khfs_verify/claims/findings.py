"""What an outcome of ``check`` amounts to: which checks it passed, or which limit stopped it."""

import math
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from khfs_verify.claims.problem import Budget
from khfs_verify.mc.portfolio import Outcome
from khfs_verify.proofs.run import NOTHING_FOR_CVC5, Check
from khfs_verify.runtime.errors import OutOfMemory, OutOfTime
from khfs_verify.solvers.cvc5 import cvc5_answers, doubts_in
from khfs_verify.solvers.obligations import Obligation


def checks_of_a_proof(outcome: Outcome[Any], *, on_games: bool) -> tuple[Check, ...]:
    passed: dict[Check, bool] = {"games": on_games, "invariant": outcome.is_certified}
    return tuple(check for check, has_passed in passed.items() if has_passed)


def scripts_of(
    outcome: Outcome[Any], lemmas: Mapping[int, Iterable[Obligation]], prefix: str = ""
) -> dict[str, str]:
    """The certificates and their ``lemmas`` as SMT-LIB; none, unless each table has one."""
    if not outcome.is_certified:
        return {}
    return {
        f"{seats}-seats/{prefix}{obligation.name}.smt2": obligation.smtlib_in_narrow_logic
        for seats, task in outcome.tasks.items()
        for obligation in (*(task.certificate or ()), *lemmas.get(seats, ()))
    }


def joined(*notes: str) -> str:
    return "; ".join(filter(None, notes))


def in_actions(number: float) -> str:
    return "1 action" if number == 1 else f"{number:g} actions"


def ruled_out(outcome: Outcome[Any]) -> str:
    """How far the search got, in words."""
    if outcome.cleared < 0:
        return "no game is ruled out"
    return f"games of up to {in_actions(outcome.cleared)} are ruled out"


def limits_hit(outcome: Outcome[Any], budget: Budget, seconds: float) -> str:
    """Why the search ended, and the flag that lifts each limit. The user gave it ``seconds``."""
    failures = outcome.failures
    reasons = [str(each) for each in failures if not isinstance(each, OutOfMemory | OutOfTime)]
    if any(isinstance(each, OutOfMemory) for each in failures):
        reasons.append(f"the memory limit of {budget.megabytes:g} MB was reached; raise --memory")
    is_late = not budget.deadline.left or any(isinstance(each, OutOfTime) for each in failures)
    if outcome.cleared == budget.depth:
        limit = in_actions(budget.depth)
        reasons.append(f"the limit of {limit} was reached; raise or drop --depth")
    elif is_late or not reasons:
        share = "its share of " if budget.deadline.left > seconds / 4 else ""
        reasons.append(f"{share}the time limit of {seconds:g} s was too short; raise --timeout")
    return "; ".join(dict.fromkeys(reasons))


def why_undecided(outcome: Outcome[Any], budget: Budget, seconds: float) -> str:
    return joined(ruled_out(outcome), limits_hit(outcome, budget, seconds))


def why_uncertified(outcome: Outcome[Any], budget: Budget, seconds: float) -> str:
    """For a proof: empty if Z3 has accepted its certificate."""
    if outcome.is_certified:
        return ""
    why = limits_hit(outcome, budget._replace(depth=math.inf), seconds)
    return f"Z3 could not check a certificate: {why}"


class SecondOpinion(NamedTuple):
    """If cvc5 neither ``agrees`` with a proof nor ``objects``, it could not check it."""

    note: str
    agrees: bool = False
    objects: bool = False

    def added_to(self, checked: tuple[Check, ...], note: str) -> dict[str, Any]:
        """The ``checked`` and ``note`` of a result to which it does not object."""
        notes = joined(note, self.note)
        return {"checked": (*checked, "cvc5") if self.agrees else checked, "note": notes}


def second_opinion(scripts: dict[str, str], seconds: float) -> SecondOpinion:
    """Any answer but ``unsat`` is an objection, with one exception. cvc5 is far slower than Z3 at a
    bounded search or a quantifier, so those get only so many ``seconds``, and may go unchecked."""
    if not scripts:
        return SecondOpinion(NOTHING_FOR_CVC5)
    searches = {
        name: script
        for name, script in scripts.items()
        if name.endswith("-actions.smt2") or "(forall " in script
    }
    answers = cvc5_answers({name: scripts[name] for name in scripts if name not in searches})
    of_searches = cvc5_answers(searches, seconds) if searches else {}
    answers |= {name: answer for name, answer in of_searches.items() if answer != "unknown"}
    if doubts := doubts_in(answers):
        return SecondOpinion(f"cvc5 answers {doubts}", objects=True)
    if len(answers) < len(scripts):
        done = f"{len(answers)} of {len(scripts)} obligations in {seconds:g} s"
        return SecondOpinion(f"cvc5 could not check it: it did only {done}; raise --timeout")
    return SecondOpinion(f"cvc5 agrees on all {len(scripts)} obligations", agrees=True)
