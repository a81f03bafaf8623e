"""The main job: every proof and every test of khfs itself, in one run.

It proves the theorems, that the engine equals the model, and that both allow the same deals.
Differential tests cover what is not proved, and the conformance suite is run on the engine.
``docs/trust.md`` has the details.
"""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from time import perf_counter
from typing import Any

from khfs_ref import Server
from khfs_verify.proofs.equivalence.bisimulation import start_equivalence
from khfs_verify.proofs.run import TheoremResult, rechecked, require_cvc5, start_proofs
from khfs_verify.runtime.errors import Undecided
from khfs_verify.runtime.solver_thread import on_solver_thread
from khfs_verify.runtime.workers import Progress, Workers


@dataclass(frozen=True)
class CheckResult:
    """One seeded test. ``status`` is ``"passed"``, ``"failed"`` or ``"unknown"``."""

    id: str
    status: str
    detail: str
    seconds: float


@dataclass(frozen=True)
class Verification:
    """The ``theorems``, with the proofs that the engine equals the model, and the ``checks``."""

    theorems: list[TheoremResult]
    checks: list[CheckResult]

    @property
    def ok(self) -> bool:
        """Whether everything is proved or has passed."""
        return self.statuses <= {"proved", "passed"}

    @property
    def statuses(self) -> set[str]:
        """Every status that occurs."""
        return {result.status for result in self.theorems} | {check.status for check in self.checks}

    def to_json(self) -> dict[str, Any]:
        """The results as ``khfs verify --json`` prints them."""
        theorems = [result.to_json() for result in self.theorems]
        return {"ok": self.ok, "theorems": theorems, "checks": list(map(asdict, self.checks))}


@on_solver_thread
def verify(
    *, cvc5: bool = False, jobs: int | None = 1, progress: Progress | None = None
) -> Verification:
    """Run everything, in ``jobs`` processes (None: one for each core).

    With ``cvc5``, a theorem counts as proved only if that solver agrees.
    """
    if cvc5:
        require_cvc5()
    with Workers(jobs, progress) as workers:
        check_jobs = [workers.start(name, _run_check, name) for name in _CHECKS]
        proof_jobs = [start_proofs(workers, export=cvc5), start_equivalence(workers, export=cvc5)]
        checks = [job() for job in check_jobs]
        theorems = [result for job in proof_jobs for result in job()]
        return Verification(rechecked(workers, theorems) if cvc5 else theorems, checks)


# Each imports what it needs when it runs, so that the process which only waits stays small.
def _lockstep() -> str:
    from khfs_verify.selfcheck.lockstep import run_lockstep

    return run_lockstep()


def _other_tables() -> str:
    from khfs_verify.selfcheck.other_tables import check_deals_at_other_tables

    return check_deals_at_other_tables()


def _small_decks() -> str:
    from khfs_verify.selfcheck.small_decks import check_small_decks

    return check_small_decks()


def _other_minds() -> str:
    from khfs_verify.selfcheck.other_minds import check_other_minds

    return check_other_minds()


def _full_decks() -> str:
    from khfs_verify.selfcheck.full_decks import check_full_decks

    return check_full_decks()


def _small_claims() -> str:
    from khfs_verify.selfcheck.small_claims import check_small_claims

    return check_small_claims()


def _suite() -> str:
    from khfs_verify.conformance.rendering import failure_text, summary_text
    from khfs_verify.conformance.runner import conform

    report = conform(lambda: Server().reply)
    if not report.ok or set(report.counts) != {"pass"}:
        raise AssertionError("".join(map(failure_text, report.failures)) + summary_text(report))
    return f"{report.counts['pass']} cases"


_CHECKS: dict[str, Callable[[], str]] = {
    "engine-and-model-in-lockstep": _lockstep,
    "knowledge-equals-brute-force": _small_decks,
    "what-others-know-equals-brute-force": _other_minds,
    "claims-equal-brute-force": _small_claims,
    "counts-equal-z3-and-bdd": _full_decks,
    "conformance-of-the-reference": _suite,
    "same-deals-at-other-tables": _other_tables,
}


def _run_check(name: str) -> CheckResult:
    began = perf_counter()
    try:
        status, detail = "passed", _CHECKS[name]()
    except Undecided as error:
        status, detail = "unknown", str(error)
    except Exception as error:  # a check that crashes has failed, and the others still count
        status = "failed"
        detail = "\n".join([f"{type(error).__name__}: {error}", *getattr(error, "__notes__", ())])
    return CheckResult(name, status, detail, round(perf_counter() - began, 3))
