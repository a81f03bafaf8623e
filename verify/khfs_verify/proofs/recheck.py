"""Rechecking proofs with a second solver, so that a fault in Z3 alone cannot make one.

cvc5 is given each exported obligation, those of the lemmas included. It does not repeat the vacuity
checks, and it cannot notice an obligation that was built wrongly.
"""

from dataclasses import replace
from importlib.util import find_spec

from khfs_ref import BadInput
from khfs_verify.proofs.run import TheoremResult
from khfs_verify.runtime.workers import Workers
from khfs_verify.solvers.cvc5 import cvc5_answers_for_all


def require_cvc5() -> None:
    if find_spec("cvc5") is None:
        raise BadInput('cvc5 is not installed; in the project\'s folder, run pip install ".[cvc5]"')


def rechecked(workers: Workers, results: list[TheoremResult]) -> list[TheoremResult]:
    """The results, with no theorem left as proved unless cvc5 agrees on all its obligations."""
    answers = cvc5_answers_for_all([result.scripts for result in results], workers)
    return list(map(_with_answers, results, answers))


def _with_answers(result: TheoremResult, answers: dict[str, str]) -> TheoremResult:
    doubts = [f"{answer} on {name}" for name, answer in answers.items() if answer != "unsat"]
    if result.status == "proved" and (doubts or not answers):
        note = f"cvc5 answers {', '.join(doubts) or 'nothing'}"
        return replace(result, status="unknown", note=note)
    return result
