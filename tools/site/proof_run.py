"""The proof run behind the site, kept under ``build/`` until one of its sources changes."""

import pickle
from dataclasses import dataclass
from functools import cache
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path

from sphinx.util import logging

from khfs_ref import rule_book
from khfs_verify.proofs.equivalence.results import start_equivalence
from khfs_verify.proofs.needs import Need, start_needs
from khfs_verify.proofs.results import TheoremResult, start_proofs
from khfs_verify.theorems import THEOREMS
from khfs_verify.workers import Workers, cores
from tools.site.listings import ROOT

logger = logging.getLogger(__name__)

CACHE = ROOT / "build" / "proof-run"
_SOURCES = (
    "khfs_ref/**/*.py",
    *(f"verify/khfs_verify/{part}/**/*.py" for part in ("model", "theorems", "proofs")),
    *(f"verify/khfs_verify/{part}.py" for part in ("bridge", "errors", "solving", "workers")),
    "tools/site/proof_run.py",
)


@dataclass(frozen=True)
class ProofRun:
    theorems: list[TheoremResult]
    equivalence: list[TheoremResult]
    needs: list[Need]
    solver_version: str

    @property
    def failures(self) -> list[TheoremResult]:
        return [each for each in (*self.theorems, *self.equivalence) if each.status != "proved"]


@cache
def proof_run() -> ProofRun:
    """Anything short of a proof is a warning, and such a run is not kept."""
    kept = CACHE / f"{fingerprint(ROOT)}.pickle"
    if kept.is_file():
        run: ProofRun = pickle.loads(kept.read_bytes())
        return run
    run = _prove()
    for failure in run.failures:
        problem = f"{failure.id} is {failure.status} for {failure.scope}. {failure.note}"
        logger.warning(problem, type="khfs", subtype="proof")
    if not run.failures:
        _keep(run, kept)
    return run


def fingerprint(root: Path) -> str:
    digest = sha256(repr((version("z3-solver"), list(rule_book()))).encode())
    for path in sorted(path for pattern in _SOURCES for path in root.glob(pattern)):
        digest.update(repr((path.relative_to(root).as_posix(), path.read_bytes())).encode())
    return digest.hexdigest()[:20]


def _prove() -> ProofRun:
    with Workers(cores(), lambda status: logger.info("proving %s", status)) as workers:
        theorems, equivalence = start_proofs(workers), start_equivalence(workers)
        needs = start_needs(workers, list(THEOREMS))
        return ProofRun(theorems(), equivalence(), needs(), version("z3-solver"))


def _keep(run: ProofRun, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    for stale in path.parent.glob("*.pickle"):
        stale.unlink()
    draft = path.with_suffix(".part")
    draft.write_bytes(pickle.dumps(run))
    draft.replace(path)
