"""Deciding the example questions; those without knowledge beside ABC, if that is installed."""

import re
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

from khfs_ref import Rules
from khfs_verify.claims.claim_file import NamedClaim, load_claims
from khfs_verify.claims.encoding import symbolic_game
from khfs_verify.claims.self_composition import Tableau
from khfs_verify.claims.verdicts import find_game, prove_claim
from khfs_verify.formulas.elaborate import read_formula, table_of
from khfs_verify.formulas.syntax import TRUE, Formula, is_epistemic, negation
from khfs_verify.mc.bdd_reachability import Reachability, Sets
from khfs_verify.mc.bitblast import Machine
from khfs_verify.solvers.bdd import Diagrams
from tools.benchmarks.aiger import to_aiger
from tools.benchmarks.baseline import ROOT
from tools.benchmarks.measuring import Row, cost

QUESTIONS = {claim.name: claim for claim in load_claims(ROOT / "examples" / "questions.txt")}
ABC_SECONDS = 2  # for each question; where that is too little, ABC is credited with it


def rows() -> Iterator[Row]:
    plain = [claim for claim in QUESTIONS.values() if not is_epistemic(_sought(claim, 4))]
    times = [_seconds(claim, seats) for claim in plain for seats in (4, 5)]
    yield Row(
        f"{len(plain)} questions without knowledge, each at 4 and at 5 seats",
        f"median {median(times):.2f} s, at most {max(times):.1f} s",
        "5 s each",
        max(times) <= 5,
    )
    if abc := shutil.which("berkeley-abc") or shutil.which("abc"):
        ratio = median(_times_quicker(abc, claim) for claim in plain)
        yield Row(
            "Their circuits at 4 seats, beside ABC (`bmc3` for a game, `pdr` for a proof)",
            f"{ratio:.1f} times as fast, at the median",
            "10 times",
            ratio >= 10,
        )
    spent = cost("prove", "--can", QUESTIONS["solved with no lapse"].formula, "--players", 4)
    yield Row(
        "Seat 0 solves it with no lapse and no accusation: 7 actions, proved shortest",
        f"{spent.seconds:.0f} s, {spent.megabytes:.0f} MB",
        "15 s, 1 GB",
        spent.seconds <= 15 and spent.megabytes <= 1000,
    )


def _sought(claim: NamedClaim, seats: int) -> Formula:
    formula = read_formula(claim.formula, table_of(Rules(), seats)).formula
    return formula if claim.is_wish else negation(formula)


def _seconds(claim: NamedClaim, seats: int) -> float:
    began = perf_counter()
    result = (find_game if claim.is_wish else prove_claim)(claim.formula, players=seats)
    if result.status == "unknown" or result.shortest is False:
        raise RuntimeError(f"{claim.name} was not decided")
    return perf_counter() - began


def _times_quicker(abc: str, claim: NamedClaim) -> float:
    """Both start from the same circuit. ABC is told which engine to use, and times itself."""
    game = symbolic_game(Rules(), 4)
    machine = Machine(Tableau(game, TRUE, _sought(claim, 4)).system(), game.wiring)
    began = perf_counter()
    search = Reachability(Sets(machine, Diagrams()))
    trace = next(filter(None, search.runs_into(search.sets.goal)), None)
    ours = perf_counter() - began
    with TemporaryDirectory() as folder:
        Path(folder, "claim.aig").write_bytes(to_aiger(machine))
        script = f"read claim.aig; time -c; {'bmc3' if trace else 'pdr'} -T {ABC_SECONDS}; time"
        said = subprocess.run(
            [abc, "-c", script], cwd=folder, capture_output=True, text=True
        ).stdout
    frame = re.search(r"asserted in frame (\d+)", said)
    is_answered = frame or "Property proved" in said
    if is_answered and (frame and int(frame[1]) - 1) != (trace and len(trace.moves)):
        raise RuntimeError(f"ABC disagrees on {claim.name}: {said}")
    theirs = float(re.findall(r"elapse: ([\d.]+)", said)[-1])
    return max(theirs, 0.005) / ours
