"""The proof of equality as jobs, with the same kind of result as a theorem."""

from collections.abc import Callable
from time import perf_counter

from khfs_ref import Rules
from khfs_verify.errors import Undecided
from khfs_verify.proofs.attempts import ProofStatus
from khfs_verify.proofs.equivalence.proof import Disagreement, Equivalence
from khfs_verify.proofs.results import TheoremResult
from khfs_verify.proofs.scopes import Scope, tables_for
from khfs_verify.workers import Workers

CLAIM = (
    "On every action, legal or not, the engine's code gives the model's verdict and first broken "
    "rule, its next state, and its observations for every seat and a spectator."
)


def start_equivalence(
    workers: Workers, rules: Rules | None = None, players: int | None = None, export: bool = False
) -> Callable[[], list[TheoremResult]]:
    tables = sorted(tables_for(rules, players), reverse=True)  # the slowest first
    jobs = [
        workers.start(f"engine equals model, {seats} seats", _prove, Scope(rules, seats), export)
        for seats in tables
    ]
    return lambda: [job() for job in jobs][::-1]


def _prove(scope: Scope, export: bool) -> TheoremResult:
    began, proof = perf_counter(), Equivalence(scope.model(), scope.deck)
    status: ProofStatus = "proved"
    try:
        proof.prove()
        note = f"{proof.paths} paths"
    except Disagreement as difference:
        status, note = "refuted", str(difference)
    except Undecided as error:
        status, note = "unknown", str(error)
    seconds = perf_counter() - began
    scripts = {f"{scope.name}/{o.name}.smt2": o.smtlib for o in proof.obligations if export}
    where = f"{scope.players} seats"
    return TheoremResult(
        "engine-equals-model", CLAIM, status, where, seconds, note, scripts=scripts
    )
