"""The jobs of a proof run. Each takes and returns plain data, so that it can run in a worker."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from time import perf_counter
from typing import Literal

from khfs_verify.errors import Undecided
from khfs_verify.proofs.induction import TWINS, Induction
from khfs_verify.proofs.scopes import Scope
from khfs_verify.proofs.search import Exhibit, GameSearch
from khfs_verify.theorems import THEOREMS
from khfs_verify.theorems.statement import Theorem

ProofStatus = Literal["proved", "refuted", "unknown"]
SEARCH_DEPTH = 5  # actions before the one that a theorem speaks of
SEARCH_SECONDS = 20.0


@dataclass(frozen=True)
class Attempt:
    """One theorem in one scope. ``scripts`` are its obligations in SMT-LIB, by name."""

    scope: Scope
    status: ProofStatus
    seconds: float
    vacuous: bool
    counterexample: Exhibit | None
    scripts: dict[str, str]


def attempt_all(scope: Scope, ids: list[str], export: bool) -> dict[str, Attempt]:
    induction = cache(lambda without: Induction(scope.model(*without)))
    theorems = [THEOREMS[name] for name in ids if scope.players or THEOREMS[name].any_table]
    return {t.id: _attempt(t, scope, induction(t.without), export) for t in theorems}


def _attempt(theorem: Theorem, scope: Scope, induction: Induction, export: bool) -> Attempt:
    began, vacuous, counterexample = perf_counter(), False, None
    status: ProofStatus = "unknown"
    with suppress(Undecided):
        if induction.proves(theorem):
            vacuous = scope.players is not None and induction.is_vacuous(theorem)
            status = "proved"
    if status != "proved" and scope.players and (counterexample := refutation(theorem, scope)):
        status = "refuted"
    seconds, scripts = perf_counter() - began, {}
    if export:
        obligations = induction.obligations(theorem)
        if theorem.without:  # the lemmas of that other game have obligations of their own
            obligations += [o for lemma in induction.lemmas for o in induction.obligations(lemma)]
        prefix = "".join(f"without-{rule}." for rule in theorem.without)
        scripts = {f"{scope.name}/{prefix}{o.name}.smt2": o.to_smtlib() for o in obligations}
    return Attempt(scope, status, seconds, vacuous, counterexample, scripts)


def refutation(theorem: Theorem, scope: Scope, *faults: str) -> Exhibit | None:
    """A game that breaks the theorem, if there is a short one."""
    model, twins = scope.model(*theorem.without, *faults), theorem.about in TWINS
    misdeals = {"DEAL-1", "DEAL-2", "DEAL-3", "DEAL-4"}.intersection((*scope.faults, *faults))
    deal = None if misdeals else scope.sample_deal()
    try:
        search = GameSearch(model, scope.deck, twins=twins, deal=deal, seconds=SEARCH_SECONDS)
        return search.refutation(theorem, SEARCH_DEPTH)
    except Undecided:
        return None


def witnesses(scope: Scope, ids: list[str]) -> dict[str, Exhibit | None]:
    """For each theorem, a real game in which its premise is true."""

    @cache
    def search(twins: bool, without: tuple[str, ...]) -> GameSearch:
        model, deal = scope.model(*without), scope.sample_deal()
        return GameSearch(model, scope.deck, twins=twins, deal=deal, seconds=SEARCH_SECONDS)

    found: dict[str, Exhibit | None] = dict.fromkeys(ids)
    for theorem in map(THEOREMS.__getitem__, ids):
        with suppress(Undecided):
            games = search(theorem.about in TWINS, theorem.without)
            found[theorem.id] = games.witness(theorem, SEARCH_DEPTH)
    return found


def seeded_refutations(scope: Scope, ids: list[str]) -> dict[str, Exhibit | None]:
    """For each theorem, the game that refutes it once its seeded fault is in the model."""
    return {name: refutation(THEOREMS[name], scope, THEOREMS[name].fault) for name in ids}
