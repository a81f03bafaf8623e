"""Deciding the example questions at four seats, and ABC alone on the same circuits."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import NamedTuple

from khfs_ref import Rules
from khfs_verify import find_game, prove_claim
from khfs_verify.claims.claim_file import NamedClaim, load_claims, rules_for
from khfs_verify.claims.formula_problem import FormulaProblem
from khfs_verify.claims.instance import Instance
from khfs_verify.claims.problem import Budget
from khfs_verify.claims.self_composition import SelfComposition, has_knowledge
from khfs_verify.formulas.elaborate import read_formula
from khfs_verify.formulas.syntax import is_epistemic, negation
from khfs_verify.mc.aiger import to_aiger
from khfs_verify.mc.bitblast import Circuit
from khfs_verify.runtime.deadline import Deadline
from khfs_verify.solvers.abc import abc_program, run_abc
from tools.benchmarks.measuring import EXAMPLES, Row, cost, duration, spread

SEATS = 4
ABC_SECONDS = 30  # ABC is stopped after this long, and credited with that time
FILES = [EXAMPLES / "questions.txt"]  # and those of --claims


class Answer(NamedTuple):
    claim: NamedClaim
    has_game: bool
    seconds: float


def questions() -> Iterator[Row]:
    times = [answer.seconds for answer in _answers()]
    prove = ("prove", "--players", SEATS)
    whole_files = [cost(*prove, "--any", "--claims", path, status=(0, 1)) for path in FILES]
    megabytes = max(each.megabytes for each in whole_files)
    yield Row(
        f"{len(times)} claims and questions, with `--any` and all the default checks",
        f"{spread(times)}; as commands, {megabytes:.0f} MB",
        f"the claim `true`, as a command: {cost(*prove, '--claim', 'true')}",
        "median 1 s, worst 10 s, 1 GB",
        median(times) < 1 and max(times) <= 10 and megabytes <= 1000,
    )

    no_guess = "not exists s in seats: accuses(s)"
    spent = cost(*prove, "--can", f"solved(0) and so_far(not lapsed and {no_guess})")
    baseline = cost(*prove, "--can", "forall s in seats: once(shows(s))")
    yield Row(
        "`khfs prove --can`, a game about knowledge of 7 actions, proved shortest",
        str(spent),
        f"one of 8 actions without knowledge: {baseline}",
        "15 s, 1 GB",
        spent.seconds <= 15 and spent.megabytes <= 1000,
    )


def beside_abc() -> Iterator[Row]:
    abc, target = abc_program(), "a tenth of ABC's time"
    if abc is None:
        yield Row("Claims beside ABC", "not measured", "ABC is not installed", target, False)
        return
    pairs = [
        (answer.seconds, _by_abc(abc, aiger, answer))
        for answer in _answers()
        if (aiger := _exact_circuit(answer)) is not None
    ]
    ours, theirs = map(sum, zip(*pairs, strict=True))
    finished = [pair for pair in pairs if pair[1] < ABC_SECONDS]
    ours_there, theirs_there = map(sum, zip(*finished, strict=True))
    yield Row(
        f"The {len(pairs)} of those that a circuit states exactly, in all",
        f"{duration(ours)}, or {ours / theirs:.3f} of ABC's; "
        f"{duration(ours_there)} for those that ABC finishes",
        f"ABC alone: {duration(theirs)}; "
        f"{duration(theirs_there)} for the {len(finished)} that it finishes",
        target,
        ours <= theirs / 10,
    )


@cache
def _answers() -> list[Answer]:
    prove_claim("true", players=SEATS)  # the first call imports the solvers
    return [_answer(claim) for path in FILES for claim in load_claims(path)]


def _answer(claim: NamedClaim) -> Answer:
    decide = find_game if claim.is_can else prove_claim
    began = perf_counter()
    status = decide(claim.formula, rules_for(claim, Rules()), SEATS, any_game=True).status
    if status == "unknown":
        raise RuntimeError(f"{claim.name} was not decided")
    return Answer(claim, status in ("possible", "refuted"), perf_counter() - began)


def _exact_circuit(answer: Answer) -> bytes | None:
    """None if a run of the circuit might be no game. A true claim of what is known is stated by
    twins. A game about knowledge is not, and neither is a claim of what is not known."""
    instance = Instance(rules_for(answer.claim, Rules()), SEATS)
    reading = read_formula(answer.claim.formula, instance.table)
    sought = reading.formula if answer.claim.is_can else negation(reading.formula)
    if has_knowledge(sought) or (answer.has_game and is_epistemic(sought)):
        return None
    goal = FormulaProblem(instance, sought, reading.named_cards, Budget(Deadline())).goal
    system = SelfComposition(instance.game, instance.house, goal, None).system()
    return to_aiger(Circuit(system, instance.game.blaster))


def _by_abc(abc: Path, aiger: bytes, answer: Answer) -> float:
    """ABC is told whether to look for a game or for a proof."""
    began = perf_counter()
    output, _ = run_abc(abc, aiger, f"{'bmc3' if answer.has_game else 'pdr'} -T {ABC_SECONDS}")
    seconds = perf_counter() - began
    if seconds >= ABC_SECONDS * 0.99:
        return ABC_SECONDS
    if ("was asserted in frame" if answer.has_game else "Property proved") not in output:
        raise RuntimeError(f"ABC disagrees on {answer.claim.name}: {output}")
    return seconds
