"""Rechecking exported obligations with cvc5, which shares no code with Z3."""

from dataclasses import replace
from importlib.util import find_spec

from khfs_ref import BadInput
from khfs_verify.proofs.run import TheoremResult
from khfs_verify.runtime.workers import Workers
from khfs_verify.solvers.cvc5 import cvc5_answers


def require_cvc5() -> None:
    if find_spec("cvc5") is None:
        raise BadInput('cvc5 is not installed; in the project\'s folder, run pip install ".[cvc5]"')


def rechecked(workers: Workers, results: list[TheoremResult]) -> list[TheoremResult]:
    """The results, with no theorem left as proved unless cvc5 agrees on all its obligations."""
    # Lemmas are shared, so each script goes with the first result that has it.
    seen: set[str] = set()
    jobs = []
    for result in results:
        new = {script: script for script in result.scripts.values() if script not in seen}
        jobs.append(workers.start(f"cvc5, {result.id}", cvc5_answers, new))
        seen.update(new)
    answers = {script: answer for job in jobs for script, answer in job().items()}
    checked = []
    for result in results:
        said = {name: answers[script] for name, script in result.scripts.items()}
        doubts = [f"{answer} on {name}" for name, answer in said.items() if answer != "unsat"]
        if result.status == "proved" and (doubts or not result.scripts):
            note = f"cvc5 answers {', '.join(doubts) or 'nothing'}"
            result = replace(result, status="unknown", note=note)
        checked.append(result)
    return checked
