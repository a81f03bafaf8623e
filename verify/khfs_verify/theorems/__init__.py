"""The theorems about the model, by subject. ``statement`` says what a theorem is.

Each has an ID, a sentence, the rules that it is about, a seeded fault and a formula. They are only
stated here; the ``proofs`` package proves them.
"""

from khfs_verify.theorems import cards, ending, knowledge, questions, secrecy, turns
from khfs_verify.theorems.statement import About, Theorem

THEOREMS: dict[str, Theorem] = {
    statement.id: statement
    for module in (cards, questions, turns, ending, secrecy, knowledge)
    for statement in vars(module).values()
    if isinstance(statement, Theorem)
}
# What the proof that the engine equals the model assumes of a state. The invariants that count
# cards are left out, because they would only slow the solver.
INVARIANTS = [
    each for each in THEOREMS.values() if each.about is About.INVARIANT and each.any_table
]
