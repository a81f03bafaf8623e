"""Mutation testing of the prover: it must fail to prove each theorem under its seeded fault.

In go theorems and scopes. For each theorem, ``bmc`` finds a game that breaks it once its fault is
in the model. So the theorem is false there, and a prover that proves it in that very model is
unsound. Out come the game, and what is wrong if the prover does not fail.

Only a satisfiable obligation counts as failing. A timeout would let any prover pass.

Between them, the faults break base cases alone, inductive steps alone, obligations of theorems that
are no invariants, and lemmas from which the theorem would follow. So a prover that skips any of
those is caught. The scopes of any table have no such test, since ``bmc`` needs a known size.
"""

from collections.abc import Sequence
from typing import NamedTuple

from khfs_verify.proofs.bmc import Exhibit, seeded_refutations
from khfs_verify.proofs.prover import Prover
from khfs_verify.proofs.scopes import Scope
from khfs_verify.runtime.errors import Undecided
from khfs_verify.theorems import THEOREMS
from khfs_verify.theorems.statement import Theorem


class Mutant(NamedTuple):
    """A theorem under its fault: the game that refutes it, and why the test fails, if it does."""

    game: Exhibit | None = None
    failure: str = ""


def mutants(scopes: Sequence[Scope], ids: list[str]) -> dict[str, Mutant]:
    """Test the prover on each of these theorems. The scopes differ only in their seats."""
    by_seats = {scope.players: scope for scope in scopes}
    return {
        name: Mutant(found, _prover_failure(THEOREMS[name], by_seats[found.game.players]))
        if found
        else Mutant(None, "its seeded fault does not refute it")
        for name, found in seeded_refutations(scopes, ids).items()
    }


def _prover_failure(theorem: Theorem, scope: Scope) -> str:
    prover = Prover(scope.model(*theorem.without, theorem.fault))
    try:
        _decide_lemmas(prover, theorem)
        is_proved = prover.proves(theorem)
    except Undecided as error:
        return f"under its seeded fault the prover has no answer for {scope.name}: {error}"
    if is_proved:
        return f"the prover is unsound: it proves this under its seeded fault, for {scope.name}"
    return ""


def _decide_lemmas(prover: Prover, theorem: Theorem) -> None:
    """Raises :class:`Undecided`. The prover itself would drop such a lemma, and fail for that."""
    for lemma in theorem.uses:
        _decide_lemmas(prover, lemma)
        prover.proves(lemma)
