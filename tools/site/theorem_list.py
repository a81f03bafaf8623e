"""The theorems as the proof run found them."""

from collections.abc import Iterator
from itertools import groupby

from khfs_ref import record_to_text
from khfs_verify.model.faults import FAULTS
from khfs_verify.proofs.attempts import SEARCH_DEPTH
from khfs_verify.proofs.needs import SEATS, Need, droppable_rules
from khfs_verify.proofs.results import TheoremResult
from khfs_verify.proofs.search import Exhibit
from khfs_verify.theorems import THEOREMS
from khfs_verify.theorems.statement import About
from tools.site.catalogue import EQUIVALENCE, anchor
from tools.site.formulas import formula_html, source_link
from tools.site.markup import badge, folded, record_block
from tools.site.proof_run import ProofRun, proof_run

_HOLDS_FOR = {
    About.INVARIANT: "Every reachable state",
    About.STATE: "Every reachable state",
    About.ACTION: "Every action in every reachable state",
    About.OTHER_DEAL: "Every action, beside every twin game",
    About.OTHER_ACTION: "Every action, beside every action in every twin game",
}


def theorems() -> str:
    run = proof_run()
    parts = list(_summary(run))
    for module, results in groupby(run.theorems, lambda r: THEOREMS[r.id].formula.__module__):
        parts.append(f"## {module.rpartition('.')[2].title()}")
        for result in results:
            parts += _theorem(result, [need for need in run.needs if need.theorem == result.id])
    return "\n\n".join([*parts, *_equivalence(run.equivalence)])


def _summary(run: ProofRun) -> Iterator[str]:
    proved = sum(result.status == "proved" for result in run.theorems)
    refuted = sum(need.counterexample is not None for need in run.needs)
    yield "## This run"
    yield (
        f"Z3 {run.solver_version} proved **{proved} of {len(run.theorems)} theorems**. Then each "
        f"of {len(droppable_rules())} rules was dropped in turn, at {SEATS} seats and under every "
        f"option, and every theorem was tried again. That gave {refuted} games that break a "
        f"theorem. In {len(run.needs) - refuted} more pairs of rule and theorem the induction "
        f"failed, but a search of up to {SEARCH_DEPTH + 1} actions from sample deals found no game."
    )
    rows = ["| Theorem | False without |", "|---|---|"]
    for result in run.theorems:
        rules = [n.rule for n in run.needs if n.theorem == result.id and n.counterexample]
        rows.append(f"| {{theorem}}`{result.id}` | {', '.join(rules) or 'none found'} |")
    yield folded("**All theorems, and the rules that each needs**", "\n".join(rows))


def _theorem(result: TheoremResult, needs: list[Need]) -> Iterator[str]:
    theorem = THEOREMS[result.id]
    yield f"({anchor('theorem', result.id)})=\n### {result.id.replace('-', ' ').capitalize()}"
    yield f"{{.statement}}\n{badge(result.status, result.status)} {result.claim} {result.note}"
    yield formula_html(theorem)
    dropped = "".join(f", in the game without {rule}" for rule in theorem.without)
    yield (
        "{.facts}\n"
        f"Scope\n: {_HOLDS_FOR[theorem.about]}{dropped}; every option; {result.scope}.\n\n"
        f"About\n: {', '.join(theorem.rules)}\n\n"
        f"Source\n: {source_link(theorem.formula, f'<code>{result.id}</code>')}"
    )
    if result.counterexample:
        yield folded("**Counterexample**", _games(result.counterexample))
    if result.witness:
        yield folded("**Witness**: a game in which the premise arises", _games(result.witness))
    if result.fault_game:
        fault = FAULTS[theorem.fault].description
        yield folded(f"**Seeded fault**: false if {fault}", _games(result.fault_game))
    yield from _needs(needs)


def _needs(needs: list[Need]) -> Iterator[str]:
    for need in needs:
        if need.counterexample:
            summary = f"**Needs** {need.rule}: false if {FAULTS[need.rule].description}"
            yield folded(summary, _games(need.counterexample))
    if unsettled := [need.rule for need in needs if not need.counterexample]:
        yield (
            f"{{.proof-only}}\n**The proof uses** {', '.join(unsettled)}. Without any one of "
            "these the induction fails, but no short game was found that breaks the claim."
        )
    if not needs:
        yield "{.proof-only}\nIt is still proved with any one rule dropped."


def _games(exhibit: Exhibit) -> str:
    game = record_block(record_to_text(exhibit.game))
    if exhibit.twin is None:
        return game
    viewer = "a spectator" if exhibit.viewer is None else f"seat {exhibit.viewer}"
    twin = record_block(f"# its twin, for {viewer}\n{record_to_text(exhibit.twin)}")
    game = record_block(f"# the game\n{record_to_text(exhibit.game)}")
    return f":::{{container}} twins\n{game}\n{twin}:::\n"


def _equivalence(results: list[TheoremResult]) -> Iterator[str]:
    yield f"({anchor('theorem', EQUIVALENCE)})=\n## The engine equals the model"
    yield f"{{.statement}}\n{results[0].claim}"
    yield (
        "So the theorems, which speak of the [model](model-source.md), hold of the "
        "[engine](engine-source.md) too. Its code is run on symbolic values, and the solver "
        "compares each path through it with the model, under every option."
    )
    rows = (
        f"| {each.scope} | {badge(each.status, each.status)} | {each.note} |" for each in results
    )
    yield "\n".join(["| Table | Result | Covered |", "|---|---|---|", *rows])
