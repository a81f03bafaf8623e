"""The jobs of a proof run. Each takes and returns plain data, so that it can run in a worker.

Proving our theorems, and what comes of it.
"""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache
from time import perf_counter
from typing import Any, Literal, NamedTuple

from khfs_ref import BadInput, Rules, record_to_json
from khfs_ref.errors import quote, suggestion
from khfs_ref.game import refuse_house_rules
from khfs_ref.records.wire import event_to_json
from khfs_verify.model.faults import FAULTS
from khfs_verify.proofs.bmc import Exhibit, GameSearch
from khfs_verify.proofs.prover import Prover
from khfs_verify.proofs.scopes import SEATS_WITH_LEFTOVERS, Scope, scopes_for
from khfs_verify.runtime.errors import Undecided
from khfs_verify.runtime.workers import Workers
from khfs_verify.solvers.terms import Bool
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


@dataclass(frozen=True)
class TheoremResult:
    """One theorem's outcome. ``status`` is ``"proved"``, ``"refuted"`` or ``"unknown"``.

    ``witness`` is a game in which the premise is true, and ``fault_game`` the game that refutes
    the theorem once its seeded fault is in the model. A theorem that is true
    ``by_construction`` follows from how the model is written, and the solver adds nothing to it.
    """

    id: str
    claim: str
    status: ProofStatus
    scope: str
    seconds: float
    note: str = ""
    witness: Exhibit | None = None
    fault_game: Exhibit | None = None
    counterexample: Exhibit | None = None
    scripts: dict[str, str] = field(default_factory=dict, repr=False)
    by_construction: bool = False

    def to_json(self) -> dict[str, Any]:
        """The result as ``khfs prove --json`` lists it."""
        data = {key: getattr(self, key) for key in ("id", "claim", "status", "scope", "note")}
        data["by_construction"] = self.by_construction
        data["seconds"] = round(self.seconds, 3)
        for key in ("witness", "fault_game", "counterexample"):
            exhibit = getattr(self, key)
            data[key] = exhibit and record_to_json(exhibit.game)
            if exhibit and exhibit.refused:
                data[f"{key}_refused"] = event_to_json(exhibit.refused)
            if exhibit and exhibit.twin:
                data[f"{key}_twin"] = {"viewer": exhibit.viewer, **record_to_json(exhibit.twin)}
        return data


def prove(rules: Rules | None = None, players: int | None = None) -> list[TheoremResult]:
    """Prove every theorem, for these rules and this table.

    With no rules, the proofs cover every combination of options. With no table, they cover 3 to 6
    seats, as far as those have a deal.
    """
    return start_proofs(Workers(), rules, players)()


def start_proofs(
    workers: Workers,
    rules: Rules | None = None,
    players: int | None = None,
    *,
    only: Sequence[str] = (),
    without: Sequence[str] = (),
    export: bool = False,
) -> Callable[[], list[TheoremResult]]:
    if rules is not None:
        refuse_house_rules(rules)
    ids = _known(only, THEOREMS, "theorem") or list(THEOREMS)
    scopes = scopes_for(rules, players, tuple(_known(without, FAULTS, "rule that can be dropped")))
    # Our own run must show that no proof is empty. A house rule may well make one so.
    is_ours = rules is None and not without
    tried = [
        workers.start(f"theorems, {scope.name}", attempt_all, scope, ids, export)
        for scope in reversed(scopes)
    ]
    tables = [scope for scope in scopes if scope.players]
    if rules is None:
        tables = [tables[0], replace(tables[0], players=SEATS_WITH_LEFTOVERS)]
    witnessed = workers.start("witnesses", witnesses, tables, ids)
    seeded = workers.start("seeded faults", seeded_refutations, tables, ids * is_ours)

    def collect() -> list[TheoremResult]:
        by_scope, witnesses, faults = [job() for job in tried], witnessed(), seeded()
        return [
            _result(
                name,
                [found[name] for found in by_scope if name in found],
                witnesses[name],
                faults.get(name),
                is_ours,
            )
            for name in ids
        ]

    return collect


def _known(names: Sequence[str], known: Iterable[str], what: str) -> list[str]:
    by_folded = {name.casefold(): name for name in known}
    for name in names:
        if name.casefold() not in by_folded:
            raise BadInput(f"{quote(name)} is no {what}{suggestion(name, known)}")
    return list(dict.fromkeys(by_folded[name.casefold()] for name in names))


def _result(
    name: str,
    tried: list[Attempt],
    witness: Exhibit | None,
    fault_game: Exhibit | None,
    is_ours: bool,
) -> TheoremResult:
    counterexample = next(filter(None, (a.counterexample for a in reversed(tried))), None)
    undecided = [attempt.scope.name for attempt in tried if attempt.status == "unknown"]
    vacuous = [attempt.scope.name for attempt in tried if attempt.vacuous]
    note = ""
    if undecided and not counterexample:
        note = f"neither a proof nor a short counterexample for {', '.join(undecided)}"
    elif vacuous:
        note = "says nothing here: its premise cannot arise"
        note += "" if len(vacuous) == len(tried) else f" for {', '.join(vacuous)}"
    elif witness is None and not counterexample:
        note = f"no witness within {SEARCH_DEPTH + 1} actions"
    elif is_ours and fault_game is None:
        note = "its seeded fault does not refute it"
    status: ProofStatus = "proved"
    if counterexample:
        status = "refuted"
    elif undecided or (is_ours and note):
        status = "unknown"
    return TheoremResult(
        name,
        THEOREMS[name].claim,
        status,
        _describe_scope(tried),
        sum(attempt.seconds for attempt in tried),
        note,
        witness,
        fault_game,
        counterexample,
        {path: script for attempt in tried for path, script in attempt.scripts.items()},
        all(attempt.by_construction for attempt in tried),
    )


def _describe_scope(tried: list[Attempt]) -> str:
    seats = sorted(attempt.scope.players for attempt in tried if attempt.scope.players)
    is_range = len(seats) > 2 and seats == list(range(seats[0], seats[-1] + 1))
    text = f"{seats[0]}-{seats[-1]} seats" if is_range else f"{', '.join(map(str, seats))} seats"
    return text + (", any table" if len(seats) < len(tried) else "")
