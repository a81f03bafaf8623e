"""The theorems as the proof run found them."""

from collections.abc import Iterator
from itertools import groupby

from khfs_verify.model.faults import FAULTS
from khfs_verify.proofs.bmc import Exhibit
from khfs_verify.proofs.needs import DEPTHS, Need, droppable_rules
from khfs_verify.proofs.run import TheoremResult
from khfs_verify.theorems import THEOREMS
from khfs_verify.theorems.statement import Theorem
from tools.site.catalogue import EQUIVALENCE, anchor
from tools.site.exhibits import exhibit_html
from tools.site.markup import badge, folded, raw_block
from tools.site.needs import kept_needs
from tools.site.proof_run import ProofRun, proof_run
from tools.site.statements import source_link, statement_html


def theorems() -> str:
    run = proof_run()
    parts = list(_summary(run))
    for module, results in groupby(run.theorems, lambda r: THEOREMS[r.id].formula.__module__):
        parts.append(f"## {module.rpartition('.')[2].title()}")
        for result in results:
            parts += _theorem(result, [need for need in kept_needs() if need.theorem == result.id])
    return "\n\n".join([*parts, *_equivalence(run.equivalence)])


def _summary(run: ProofRun) -> Iterator[str]:
    proved = sum(result.status == "proved" for result in run.theorems)
    refuted = sum(need.counterexample is not None for need in kept_needs())
    yield "## This run"
    yield (
        f"Z3 {run.solver_version} proved **{proved} of {len(run.theorems)} theorems**. In a longer "
        f"search, whose results are kept between builds, each of {len(droppable_rules())} rules "
        f"was dropped in turn and every theorem tried again. That gave {refuted} games that break "
        "a theorem, and this build confirmed each of them in the model. In "
        f"{len(kept_needs()) - refuted} more pairs of rule and theorem that search lost the proof "
        f"but has no game to show: it tried up to {DEPTHS.one_game + 1} actions from sample deals, "
        f"or {DEPTHS.twins + 1} with a twin."
    )
    rows = ["| Theorem | False without |", "|---|---|"]
    for result in run.theorems:
        rules = [n.rule for n in kept_needs() if n.theorem == result.id and n.counterexample]
        rows.append(f"| {{theorem}}`{result.id}` | {', '.join(rules) or 'none found'} |")
    yield folded("**All theorems, and the rules that each needs**", "\n".join(rows))


def _theorem(result: TheoremResult, needs: list[Need]) -> Iterator[str]:
    theorem = THEOREMS[result.id]
    yield f"({anchor('theorem', result.id)})=\n### {result.id.replace('-', ' ').capitalize()}"
    yield f"{{.statement}}\n{badge(result.status, result.status)} {result.claim} {result.note}"
    if result.by_construction:
        yield "{.source}\nTrue by construction: the model's form leaves nothing to prove."
    yield raw_block(statement_html(theorem))
    lemmas = [f"{{theorem}}`{lemma.id}` {lemma.claim}" for lemma in _lemmas(theorem)]
    assumed = "\n: ".join(lemmas) or "None."
    yield (
        "{.facts}\n"
        f"Lemmas\n: {assumed}\n\n"
        f"Scope\n: Every option; {result.scope}.\n\n"
        f"About\n: {', '.join(theorem.rules)}\n\n"
        f"Source\n: {source_link(theorem)}"
    )
    if result.counterexample:
        yield folded("**Counterexample**", _games(result.counterexample))
    if result.witness:
        yield folded(
            "**Witness**: a game in which the premise arises",
            _games(result.witness),
            is_open=theorem.about.has_twin,
        )
    if result.fault_game:
        fault = FAULTS[theorem.fault].description
        yield folded(f"**Seeded fault**: false if {fault}", _games(result.fault_game))
    yield from _needs(needs)


def _lemmas(theorem: Theorem) -> list[Theorem]:
    """All that the proof may assume, and that their proofs may in turn."""
    found = list(theorem.uses)
    for lemma in found:
        found += [each for each in lemma.uses if each not in found]
    return found


def _needs(needs: list[Need]) -> Iterator[str]:
    for need in needs:
        if need.counterexample:
            summary = f"**Needs** {need.rule}: false if {FAULTS[need.rule].description}"
            yield folded(summary, f"Played without {need.rule}:\n\n{_games(need.counterexample)}")
    if unsettled := [need.rule for need in needs if not need.counterexample]:
        yield (
            f"{{.proof-only}}\n**The proof uses** {', '.join(unsettled)}. Without any one of "
            "these the last search lost the proof, but has no short game that breaks the claim."
        )
    if not needs:
        yield "{.proof-only}\nThe last search still proved it with any one rule dropped."


def _games(exhibit: Exhibit) -> str:
    return raw_block(exhibit_html(exhibit))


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
