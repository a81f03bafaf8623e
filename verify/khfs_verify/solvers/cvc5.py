"""Running SMT-LIB scripts on cvc5, which shares no code with Z3."""

TIMEOUT_SECONDS = 120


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
