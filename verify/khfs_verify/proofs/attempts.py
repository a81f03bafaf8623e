"""The jobs of a proof run. Each takes and returns plain data, so that it can run in a worker."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from time import perf_counter
from typing import Literal, NamedTuple

from khfs_verify.errors import Undecided
from khfs_verify.model.logic import Bool
from khfs_verify.proofs.prover import Prover
from khfs_verify.proofs.scopes import Scope
from khfs_verify.proofs.search import Exhibit, GameSearch
from khfs_verify.theorems import THEOREMS
from khfs_verify.theorems.statement import Theorem

ProofStatus = Literal["proved", "refuted", "unknown"]
SEARCH_DEPTH = 5  # actions before the one that a theorem speaks of
SEARCH_SECONDS = 20.0


class Depths(NamedTuple):
    one_game: int
    twins: int


_USUAL_DEPTHS = Depths(SEARCH_DEPTH, SEARCH_DEPTH)


@dataclass(frozen=True)
class Attempt:
    """One theorem in one scope. ``scripts`` are its obligations and its lemmas' in SMT-LIB."""

    scope: Scope
    status: ProofStatus
    seconds: float
    vacuous: bool
    by_construction: bool
    counterexample: Exhibit | None
    scripts: dict[str, str]


def attempt_all(scope: Scope, ids: list[str], export: bool) -> dict[str, Attempt]:
    @cache
    def prepared(without: tuple[str, ...]) -> tuple[Prover, list[Bool]]:
        prover = Prover(scope.model(*without))
        return prover, scope.examples(prover.scene)

    theorems = [THEOREMS[name] for name in ids if scope.players or THEOREMS[name].any_table]
    return {t.id: _attempt(t, scope, *prepared(t.without), export) for t in theorems}


def _attempt(
    theorem: Theorem, scope: Scope, prover: Prover, examples: list[Bool], export: bool
) -> Attempt:
    began, vacuous, counterexample = perf_counter(), False, None
    status: ProofStatus = "unknown"
    with suppress(Undecided):
        if prover.proves(theorem):
            vacuous = prover.is_vacuous(theorem, examples)
            status = "proved"
    if status != "proved" and scope.players:
        counterexample = refutations([scope], [theorem.id])[theorem.id]
        status = "refuted" if counterexample else status
    seconds, is_trivial = perf_counter() - began, prover.is_true_by_construction(theorem)
    prefix = "".join([f"{scope.name}/", *(f"without-{rule}." for rule in theorem.without)])
    obligations = prover.obligations(theorem) if export else []
    scripts = {f"{prefix}{each.name}.smt2": each.smtlib for each in obligations}
    return Attempt(scope, status, seconds, vacuous, is_trivial, counterexample, scripts)


def refutations(
    scopes: Sequence[Scope], ids: list[str], depths: Depths = _USUAL_DEPTHS
) -> dict[str, Exhibit | None]:
    """For each theorem, a game that breaks it, if there is a short one."""
    searches = _Searches(scopes, depths)
    return {name: searches.first(THEOREMS[name], GameSearch.refutation) for name in ids}


def witnesses(scopes: Sequence[Scope], ids: list[str]) -> dict[str, Exhibit | None]:
    """For each theorem, a real game in which its premise is true, from the first scope with one."""
    searches = _Searches(scopes)
    return {name: searches.first(THEOREMS[name], GameSearch.witness) for name in ids}


def seeded_refutations(scopes: Sequence[Scope], ids: list[str]) -> dict[str, Exhibit | None]:
    """For each theorem, the game that refutes it once its seeded fault is in the model."""
    searches, theorems = _Searches(scopes), map(THEOREMS.__getitem__, ids)
    return {t.id: searches.first(t, GameSearch.refutation, t.fault) for t in theorems}


class _Searches:
    """Theorems that need the same games share a search."""

    def __init__(self, scopes: Sequence[Scope], depths: Depths = _USUAL_DEPTHS) -> None:
        self._scopes, self._depths = scopes, depths
        self._searches = cache(self._of_scope)

    def first(
        self,
        theorem: Theorem,
        find: Callable[[GameSearch, Theorem, int], Exhibit | None],
        *faults: str,
    ) -> Exhibit | None:
        for scope in self._scopes:
            for search in self._searches(scope, theorem.about.has_twin, theorem.without + faults):
                with suppress(Undecided):
                    if found := find(search, theorem, self._depths[theorem.about.has_twin]):
                        return found
        return None

    @staticmethod
    def _of_scope(scope: Scope, twins: bool, faults: tuple[str, ...]) -> list[GameSearch]:
        return [
            GameSearch(
                scope.model(*faults), scope.deck, twins=twins, deal=deal, seconds=SEARCH_SECONDS
            )
            for deal in scope.sample_deals(*faults)
        ]
