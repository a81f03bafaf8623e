"""Rechecking exported obligations with cvc5, which shares no code with Z3."""

from dataclasses import replace
from importlib.util import find_spec

from khfs_ref import BadInput
from khfs_verify.proofs.results import TheoremResult
from khfs_verify.workers import Workers

TIMEOUT_SECONDS = 120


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


def cvc5_answers(scripts: dict[str, str]) -> dict[str, str]:
    """``unsat``, ``sat`` or ``unknown`` for each SMT-LIB script. Only ``unsat`` is a proof."""
    return {name: _answer(script) for name, script in scripts.items()}


def _answer(script: str) -> str:
    import cvc5

    solver = cvc5.Solver(cvc5.TermManager())
    solver.setOption("tlimit-per", str(TIMEOUT_SECONDS * 1000))
    solver.setOption("enum-inst", "true")
    solver.setOption("fresh-binders", "true")
    parser = cvc5.InputParser(solver)
    # cvc5 aborts, rather than answers, if it disagrees with a script's stated status.
    plain = script.replace("(set-info :status unsat)", "")
    parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, plain, "obligation")
    answer = "unknown"
    while not (command := parser.nextCommand()).isNull():
        output = command.invoke(solver, parser.getSymbolManager())
        if command.getCommandName() == "check-sat":
            answer = output.split()[0]
    return answer
