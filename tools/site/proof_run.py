"""The proof run behind the site, kept under ``build/`` until one of its sources changes."""

import pickle
from dataclasses import dataclass
from functools import cache
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path

from sphinx.util import logging

from khfs_ref import rule_book
from khfs_verify.proofs.equivalence.bisimulation import start_equivalence
from khfs_verify.proofs.run import TheoremResult, start_proofs
from khfs_verify.runtime.workers import Workers, cores
from tools.site.definitions import ROOT
from tools.site.needs import stale_pairs

logger = logging.getLogger(__name__)

CACHE = ROOT / "build" / "proof-run"
_SOURCES = (
    "khfs_ref/**/*.py",
    *(f"verify/khfs_verify/{part}/**/*.py" for part in ("model", "theorems", "proofs")),
    *(f"verify/khfs_verify/{part}.py" for part in ("bridge", "errors", "solving", "workers")),
    *(f"tools/site/{file}" for file in ("proof_run.py", "needs.py", "needs.json")),
)


@dataclass(frozen=True)
class ProofRun:
    theorems: list[TheoremResult]
    equivalence: list[TheoremResult]
    stale_needs: list[tuple[str, str]]
    solver_version: str

    @property
    def problems(self) -> list[str]:
        results = (*self.theorems, *self.equivalence)
        problems = [
            f"{each.id} is {each.status} for {each.scope}. {each.note}"
            for each in results
            if each.status != "proved"
        ]
        if self.stale_needs:
            rule, theorem = self.stale_needs[0]
            problems.append(
                f"whether {theorem} needs {rule} is out of date, among {len(self.stale_needs)} "
                "such pairs; run: python -m tools.site needs"
            )
        return problems


@cache
def proof_run() -> ProofRun:
    """Anything short of a proof is a warning, and such a run is not kept."""
    kept = CACHE / f"{fingerprint(ROOT)}.pickle"
    if kept.is_file():
        run: ProofRun = pickle.loads(kept.read_bytes())
        return run
    run = _prove()
    for problem in run.problems:
        logger.warning(problem, type="khfs", subtype="proof")
    if not run.problems:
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
        stale = workers.start("the games that show what is needed", stale_pairs)
        return ProofRun(theorems(), equivalence(), stale(), version("z3-solver"))


def _keep(run: ProofRun, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    for stale in path.parent.glob("*.pickle"):
        stale.unlink()
    draft = path.with_suffix(".part")
    draft.write_bytes(pickle.dumps(run))
    draft.replace(path)
