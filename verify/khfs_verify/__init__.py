"""Proofs, knowledge and conformance for The King of Hearts Has Five Sons.

The names in ``__all__`` are the public interface. Each is loaded on first use, because Z3 and
the other solvers are slow to import.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from khfs_verify.bots.simulation import Estimate, Simulation, simulate
    from khfs_verify.checking import IllegalRecord, Verdict, check
    from khfs_verify.claims.comparing import Comparison, compare
    from khfs_verify.claims.deciding import ClaimResult, prove_claim
    from khfs_verify.conformance.report import ConformanceReport, Failure
    from khfs_verify.conformance.runner import conform
    from khfs_verify.deduction.advice import Advice
    from khfs_verify.deduction.notepads import Contradiction, Notepad, deduce
    from khfs_verify.deduction.reasons import Reason
    from khfs_verify.deduction.review import Discovery, Guess, Review, review
    from khfs_verify.epistemic.querying import Answer, query
    from khfs_verify.errors import Undecided
    from khfs_verify.proofs.results import TheoremResult, prove
    from khfs_verify.proofs.search import Exhibit
    from khfs_verify.verification import CheckResult, Verification, verify
    from khfs_verify.viewer.page import replay_page

__all__ = [
    "Advice",
    "Answer",
    "CheckResult",
    "ClaimResult",
    "Comparison",
    "ConformanceReport",
    "Contradiction",
    "Discovery",
    "Estimate",
    "Exhibit",
    "Failure",
    "Guess",
    "IllegalRecord",
    "Notepad",
    "Reason",
    "Review",
    "Simulation",
    "TheoremResult",
    "Undecided",
    "Verdict",
    "Verification",
    "check",
    "compare",
    "conform",
    "deduce",
    "prove",
    "prove_claim",
    "query",
    "replay_page",
    "review",
    "simulate",
    "verify",
]

_HOMES = {
    "bots.simulation": ("Estimate", "Simulation", "simulate"),
    "checking": ("IllegalRecord", "Verdict", "check"),
    "claims.comparing": ("Comparison", "compare"),
    "claims.deciding": ("ClaimResult", "prove_claim"),
    "conformance.report": ("ConformanceReport", "Failure"),
    "conformance.runner": ("conform",),
    "epistemic.querying": ("Answer", "query"),
    "errors": ("Undecided",),
    "deduction.advice": ("Advice",),
    "deduction.notepads": ("Contradiction", "Notepad", "deduce"),
    "deduction.reasons": ("Reason",),
    "deduction.review": ("Discovery", "Guess", "Review", "review"),
    "proofs.results": ("TheoremResult", "prove"),
    "proofs.search": ("Exhibit",),
    "verification": ("CheckResult", "Verification", "verify"),
    "viewer.page": ("replay_page",),
}


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return list(__all__)
