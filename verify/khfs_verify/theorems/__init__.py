"""The theorems. Each is an ID, a sentence, the rules it is about, a seeded fault and a formula."""

from khfs_verify.theorems import knowledge, play, secrecy
from khfs_verify.theorems.statement import Theorem

THEOREMS: dict[str, Theorem] = {
    statement.id: statement
    for module in (play, secrecy, knowledge)
    for statement in vars(module).values()
    if isinstance(statement, Theorem)
}
