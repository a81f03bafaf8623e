"""Running SMT-LIB scripts on cvc5, a solver that shares no code with Z3.

A script's logic and cvc5's options change only how soon it answers. A logic that is too narrow for
a script makes cvc5 report an error, and never ``unsat``.
"""

from khfs_verify.runtime.workers import Workers

TIMEOUT_SECONDS = 120

# Both logics are linear integer arithmetic with uninterpreted functions. Told that there is no
# quantifier, cvc5 is several times as fast as under the logic ALL, which exported scripts declare.
_QUANTIFIER_FREE = "QF_UFLIA", {"theoryof-mode": "type", "incremental": "false"}
_QUANTIFIED = "UFLIA", {"enum-inst": "true", "fresh-binders": "true"}


def cvc5_answers(scripts: dict[str, str]) -> dict[str, str]:
    """``unsat``, ``sat`` or ``unknown`` for each script, by name. Only ``unsat`` is a proof."""
    (answers,) = cvc5_answers_for_all([scripts], Workers())
    return answers


def cvc5_answers_for_all(proofs: list[dict[str, str]], workers: Workers) -> list[dict[str, str]]:
    """:func:`cvc5_answers` for each of many proofs. A script that several share is run once."""
    names = {script: name for scripts in proofs for name, script in scripts.items()}
    longest_first = sorted(names, key=len, reverse=True)  # so that no worker idles at the end
    jobs = [workers.start(f"cvc5, {names[script]}", _answer, script) for script in longest_first]
    answers = {script: job() for script, job in zip(longest_first, jobs, strict=True)}
    return [{name: answers[script] for name, script in scripts.items()} for scripts in proofs]


def _answer(script: str) -> str:
    import cvc5

    has_quantifier = "(forall " in script or "(exists " in script
    logic, options = _QUANTIFIED if has_quantifier else _QUANTIFIER_FREE
    solver = cvc5.Solver(cvc5.TermManager())
    solver.setOption("tlimit-per", str(TIMEOUT_SECONDS * 1000))
    for option, value in options.items():
        solver.setOption(option, value)
    script = script.replace("(set-logic ALL)", f"(set-logic {logic})")
    # cvc5 aborts, rather than answers, if it disagrees with a script's stated status.
    script = script.replace("(set-info :status unsat)", "")
    parser = cvc5.InputParser(solver)
    parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, script, "obligation")
    answer = "unknown"
    while not (command := parser.nextCommand()).isNull():
        output = command.invoke(solver, parser.getSymbolManager())
        if command.getCommandName() == "check-sat":
            answer = output.split()[0]
    return answer
