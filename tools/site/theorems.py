"""The page of theorems, from the results of ``khfs verify``.

The build fails on anything short of a proof, and on a kept counterexample that is out of date.
"""

from collections.abc import Iterator
from html import escape
from importlib.metadata import version
from itertools import groupby, zip_longest

from sphinx.util import logging

from khfs_ref import record_to_text
from khfs_ref.records.notation.writer import event_to_text
from khfs_verify import Exhibit, TheoremResult
from khfs_verify.games.names import viewer_by_number
from khfs_verify.model.faults import FAULTS
from khfs_verify.proofs.equivalence.bisimulation import EQUIVALENCE
from khfs_verify.proofs.equivalence.deals import CLAIM, SAME_DEALS
from khfs_verify.sphinx.domain import anchor
from khfs_verify.theorems import THEOREMS
from khfs_verify.theorems.plain_words import plain_words
from khfs_verify.theorems.statement import Theorem
from tools.proof_run import proof_run
from tools.site.markup import badge, folded, raw_block, record_html
from tools.site.needs import DEPTHS, Need, droppable_rules, kept_needs, stale_pairs
from tools.site.statements import source_link, statement_html

logger = logging.getLogger(__name__)


def theorems_page() -> str:
    run = proof_run()
    for problem in [*run.problems, *_stale_needs()]:
        logger.warning(problem, type="khfs", subtype="proof")
    theorems = [result for result in run.results if result.id in THEOREMS]
    equivalence = [result for result in run.results if result.id == EQUIVALENCE]
    deals = [result for result in run.results if result.id == SAME_DEALS]
    parts = list(_summary(theorems))
    for subject, results in groupby(theorems, lambda result: THEOREMS[result.id].subject):
        parts.append(f"## {subject.title()}")
        for result in results:
            parts += _theorem(result, [need for need in kept_needs() if need.theorem == result.id])
    return "\n\n".join([*parts, *_equivalence(equivalence), *_same_deals(deals)])


def _stale_needs() -> Iterator[str]:
    stale = stale_pairs()
    if stale:
        rule, theorem = stale[0]
        yield (
            f"whether {theorem} needs {rule} is out of date, among {len(stale)} such pairs; "
            "run: python -m tools.site needs"
        )


def _summary(results: list[TheoremResult]) -> Iterator[str]:
    proved = sum(result.status == "proved" for result in results)
    refuted = sum(need.counterexample is not None for need in kept_needs())
    solver = version("z3-solver")
    yield "## This run"
    yield (
        f"Z3 {solver} proved **{proved} of {len(results)} theorems**. In a longer "
        f"search, whose results are kept between builds, each of {len(droppable_rules())} rules "
        f"was dropped in turn and every theorem tried again. That gave {refuted} games that break "
        "a theorem, and this build confirmed each of them in the model. In "
        f"{len(kept_needs()) - refuted} more pairs of rule and theorem that search lost the proof "
        f"but has no game to show: it tried up to {DEPTHS.one_game + 1} actions from sample deals, "
        f"or {DEPTHS.twins + 1} with a twin."
    )
    rows = ["| Theorem | False without |", "|---|---|"]
    for result in results:
        rules = [n.rule for n in kept_needs() if n.theorem == result.id and n.counterexample]
        rows.append(f"| {{theorem}}`{result.id}` | {', '.join(rules) or 'none found'} |")
    yield folded("**All theorems, and the rules that each needs**", "\n".join(rows))


def _theorem(result: TheoremResult, needs: list[Need]) -> Iterator[str]:
    theorem = THEOREMS[result.id]
    yield f"({anchor('theorem', result.id)})=\n### {result.id.replace('-', ' ').capitalize()}"
    yield from _in_plain_words(result)
    yield f"{{.source}}\nExactly: {result.claim} {result.note}"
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


def _in_plain_words(result: TheoremResult) -> Iterator[str]:
    words = plain_words()[result.id]
    yield f"{{.statement}}\n{badge(result.status, result.status)} {words.says}"
    yield f"{words.limit} {words.witness}"


def _lemmas(theorem: Theorem) -> list[Theorem]:
    """The lemmas that the proof uses, directly or through other lemmas."""
    found = list(theorem.uses)
    for lemma in found:
        found += [each for each in lemma.uses if each not in found]
    return found


def _needs(needs: list[Need]) -> Iterator[str]:
    for need in needs:
        if need.counterexample:
            summary = f"**Needs** {need.rule}: false if {FAULTS[need.rule].description}"
            yield folded(summary, f"Played without {need.rule}:\n\n{_games(need.counterexample)}")
    unsettled = [need.rule for need in needs if not need.counterexample]
    if unsettled:
        yield (
            f"{{.proof-only}}\n**The proof uses** {', '.join(unsettled)}. Without any one of "
            "these the last search lost the proof, but has no short game that breaks the claim."
        )
    if not needs:
        yield "{.proof-only}\nThe last search still proved it with any one rule dropped."


def _equivalence(results: list[TheoremResult]) -> Iterator[str]:
    yield f"({anchor('theorem', EQUIVALENCE)})=\n## The engine equals the model"
    yield from _in_plain_words(results[0])
    yield f"{{.source}}\nExactly: {results[0].claim}"
    yield (
        "So the theorems, which speak of the [model](model-source.md), hold of the "
        "[engine](engine-source.md) too. Its code is run on symbolic values, and the solver "
        "compares each path through it with the model, under every option."
    )
    yield _by_table(results)


def _same_deals(results: list[TheoremResult]) -> Iterator[str]:
    yield f"({anchor('theorem', SAME_DEALS)})=\n## The engine and the model allow the same deals"
    for first in results[:1]:
        yield from _in_plain_words(first)
    yield f"{{.source}}\nExactly: {CLAIM}"
    yield (
        "The model's side is proved for every deal. The engine is asked about each *shape* that "
        "matters: the size of each hand, and the numbers of cards face up and face down. "
        "[What is trusted](trust.md#the-same-deals) says which those are."
    )
    yield _by_table(results)


def _by_table(results: list[TheoremResult]) -> str:
    rows = (
        f"| {each.scope} | {badge(each.status, each.status)} | {each.note} |" for each in results
    )
    return "\n".join(["| Table | Result | Covered |", "|---|---|---|", *rows])


def _games(exhibit: Exhibit) -> str:
    """A game that the solver found. A twin stands beside it, marked where the two differ."""
    game = record_to_text(exhibit.game).rstrip()
    if exhibit.refused:
        game += f"\n{event_to_text(exhibit.refused, exhibit.game)}  # refused"
    if exhibit.twin is None:
        return raw_block(record_html(game))
    viewer = viewer_by_number(exhibit.viewer)
    texts = (game, record_to_text(exhibit.twin))
    lines = zip_longest(*(filter(None, text.splitlines()) for text in texts), fillvalue="")
    rows = "".join(f"<tr>{_cell(one, other)}{_cell(other, one)}</tr>" for one, other in lines)
    headings = f"<tr><th>The game</th><th>Its twin, for {viewer}</th></tr>"
    return raw_block(f'<table class="twins"><thead>{headings}</thead><tbody>{rows}</tbody></table>')


def _cell(line: str, other: str) -> str:
    """A line of one game, with each word marked that the other game's line lacks."""
    shared = {word.rstrip(";:") for word in (other or line).split()}
    words = (
        escape(word) if word.rstrip(";:") in shared else f"<mark>{escape(word)}</mark>"
        for word in line.split()
    )
    # An option with its value is wider than half of a phone's screen.
    return f"<td>{' '.join(words).replace('=', '=<wbr>')}</td>"
