"""The theorems. Each is an ID, a sentence, the rules it is about, a seeded fault and a formula."""

from khfs_verify.theorems import cards, ending, knowledge, questions, secrecy, turns
from khfs_verify.theorems.statement import About, Theorem

THEOREMS: dict[str, Theorem] = {
    statement.id: statement
    for module in (cards, questions, turns, ending, secrecy, knowledge)
    for statement in vars(module).values()
    if isinstance(statement, Theorem)
}
# What may be assumed of any reachable state. Those that count cards would only slow a solver.
INVARIANTS = [t for t in THEOREMS.values() if t.about is About.INVARIANT and t.any_table]
