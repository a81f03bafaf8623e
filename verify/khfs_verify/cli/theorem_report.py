"""Theorems and their games as text, for ``prove`` and for ``verify``."""

import json
import textwrap
from collections.abc import Iterator, Sequence
from math import prod

from khfs_ref import Rules, record_to_text
from khfs_ref.core.rules import OPTIONS
from khfs_ref.errors import listed, printable, quote
from khfs_ref.records.notation.writer import event_to_text
from khfs_verify.cli.terminal import wrapped
from khfs_verify.games.names import viewer_by_number
from khfs_verify.model.faults import FAULTS
from khfs_verify.proofs.bmc import Exhibit
from khfs_verify.proofs.run import CROSS_CHECK_DEPTHS, TheoremResult, cross_checked_scopes
from khfs_verify.proofs.scopes import ANY_TABLE_KINDS, describe_tables, scopes_for
from khfs_verify.theorems import THEOREMS


def scope_text(
    results: Sequence[TheoremResult], rules: Rules | None = None, without: Sequence[str] = ()
) -> str:
    """A heading that says for which rules and tables the results hold."""
    combinations = prod(map(len, OPTIONS.values()))
    scope = f"on the standard deck, for all {combinations:,} combinations of options"
    scope += " and any hand size"
    if rules is not None:
        options = rules.without_house().to_json()
        scope = f"for the rules {printable(json.dumps(options))[:200]}"
        if rules.house and not options:
            scope = "for the standard rules"
        if rules.house:
            scope += f" with the house rules {listed(quote(name) for name, _ in rules.house)}"
    dropped = f", without {', '.join(rule.upper() for rule in without)}" if without else ""
    tables = ""
    if any(result._has_any_table for result in results):
        kinds = listed(map(str, ANY_TABLE_KINDS), "or")
        tables = f' "Any table" is any number of seats and any deck of {kinds} kinds.'
    return wrapped(f"Theorems for games of any length, {scope}{dropped}.{tables}")


def cross_check_text() -> str:
    """What the main job demands of a theorem besides its proof, with the bounds that it uses."""
    scopes = cross_checked_scopes(scopes_for(None, None, ()))
    tables = describe_tables(scope.players for scope in scopes if scope.players)
    deals = sum(len(scope.sample_deals()) for scope in scopes)
    one_game, twins = CROSS_CHECK_DEPTHS
    return wrapped(
        "A theorem is proved only if the prover fails under its seeded fault, the engine confirms "
        "its witness (unless it drops a rule), and no game breaks it within "
        f"{one_game} actions ({twins} beside a twin) and the one that it speaks of, "
        f"from {deals} deals at {tables}."
    )


def theorem_lines(result: TheoremResult, *, in_full: bool = False) -> Iterator[str]:
    """One line, and any counterexample. ``in_full`` adds the statement, lemmas and games."""
    status = result.status if result.status == "proved" else result.status.upper()
    yield f"{status:8} {result.id:42} {result.scope:21} {result.seconds:5.2f} s"
    if result.by_construction:
        yield "         (true by construction: the model is written so)"
    if in_full or result.status != "proved":
        yield wrapped(result.claim, "    ")
    lemmas = THEOREMS[result.id].uses if result.id in THEOREMS else ()
    if in_full and lemmas:
        yield wrapped(f"Its proof uses {listed(lemma.id for lemma in lemmas)}.", "    ")
    is_of_the_engine = result.id.startswith("engine-")  # whose note only says what was covered
    if result.note and (result.status != "proved" or not is_of_the_engine):
        yield wrapped(f"({result.note})", "    ")
    if result.counterexample:
        yield from _exhibit_lines("It fails in or just after this game:", result.counterexample)
    if in_full and result.witness:
        yield from _exhibit_lines("Its premise arises in or just after this game:", result.witness)
    if in_full and result.fault_game:
        fault = FAULTS[THEOREMS[result.id].fault].description
        yield from _exhibit_lines(f"If {fault}, this game refutes it:", result.fault_game)


def folded_lines(idle: Sequence[TheoremResult], banned: Sequence[TheoremResult]) -> Iterator[str]:
    """Only the IDs of the theorems that say nothing here, and of those that any ban refutes."""
    for results, what in (
        (idle, "Proved, but with a premise that cannot arise, so they say nothing here"),
        (banned, "Refuted as by any ban, which is no fault (--theorem shows how)"),
    ):
        if results:
            yield wrapped(f"{what}: {', '.join(result.id for result in results)}.", "", "    ")


def _exhibit_lines(heading: str, exhibit: Exhibit) -> Iterator[str]:
    yield "\n" + wrapped(heading, "    ")
    yield textwrap.indent(record_to_text(exhibit.game), "      ")
    if exhibit.refused:
        yield f"    Then this is refused: {event_to_text(exhibit.refused, exhibit.game)}\n"
    if exhibit.twin:
        yield f"    Its twin, for {viewer_by_number(exhibit.viewer)}:"
        yield textwrap.indent(record_to_text(exhibit.twin), "      ")
