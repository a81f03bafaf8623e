"""Running SMT-LIB scripts on cvc5, a solver that shares no code with Z3.

cvc5 cannot be interrupted, and no Python code runs while it works. So it always runs in a worker
process, which can be killed.
"""

import math
from contextlib import ExitStack, closing, suppress
from functools import partial

from khfs_verify.runtime.deadline import Deadline
from khfs_verify.runtime.errors import OutOfTime
from khfs_verify.runtime.workers import Worker, Workers

TIMEOUT_SECONDS = 120

_OPTIONS = {"enum-inst": "true", "fresh-binders": "true"}
# Model-based instantiation suits the finite quantifiers of certificates, and stalls on theorems.
_CERTIFICATE_OPTIONS = _OPTIONS | {"mbqi": "true"}
_QUANTIFIER_FREE_OPTIONS = {"theoryof-mode": "type", "incremental": "false"}


def cvc5_answers(scripts: dict[str, str], seconds: float = math.inf) -> dict[str, str]:
    """``unsat``, ``sat`` or ``unknown`` for each script, by name. Only ``unsat`` is a proof.

    Those that are left after so many ``seconds`` in all are ``unknown``.
    """
    answers, deadline = dict.fromkeys(scripts, "unknown"), Deadline(seconds)
    with closing(Worker()) as worker, suppress(OutOfTime):
        for name, script in scripts.items():
            answers[name] = worker.call(
                _answer, script, _CERTIFICATE_OPTIONS, seconds=deadline.left
            )
    return answers


def cvc5_answers_for_all(proofs: list[dict[str, str]], workers: Workers) -> list[dict[str, str]]:
    """The answers for each of many proofs, from workers. A script that they share is run once."""
    names = {script: name for scripts in proofs for name, script in scripts.items()}
    longest_first = sorted(names, key=len, reverse=True)  # so that no worker idles at the end
    with ExitStack() as stack:
        solve = _answer_in_narrow_logic
        if not workers.has_processes:
            solve = partial(stack.enter_context(closing(Worker())).call, solve)
        jobs = [workers.start(f"cvc5, {names[script]}", solve, script) for script in longest_first]
        answers = {script: job() for script, job in zip(longest_first, jobs, strict=True)}
    return [{name: answers[script] for name, script in scripts.items()} for scripts in proofs]


def doubts_in(answers: dict[str, str]) -> str:
    """In words, each answer that is no proof."""
    return ", ".join(f"{answer} on {name}" for name, answer in answers.items() if answer != "unsat")


def _answer_in_narrow_logic(script: str) -> str:
    """Tell cvc5 if a script has no quantifier. That halves its time on the theorems.

    It does not help with claims. A logic that is too narrow gives an error, and never ``unsat``.
    """
    if "(forall " in script or "(exists " in script:
        return _answer(script)
    narrowed = script.replace("(set-logic ALL)", "(set-logic QF_UFLIA)")
    return _answer(narrowed, _QUANTIFIER_FREE_OPTIONS)


def _answer(script: str, options: dict[str, str] = _OPTIONS) -> str:
    import cvc5

    solver = cvc5.Solver(cvc5.TermManager())
    solver.setOption("tlimit-per", str(TIMEOUT_SECONDS * 1000))
    for option, value in options.items():
        solver.setOption(option, value)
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
