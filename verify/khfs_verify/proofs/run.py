"""A proof run: every theorem in every scope, and the verdict on each.

A theorem is ``proved`` if ``prover`` discharges its obligations in every scope. It is ``refuted``
if ``bmc`` finds a game that breaks it. Anything else, a solver's timeout included, is ``unknown``.

Neither is taken at its word, unless a rule is dropped. In the :func:`cross_checked_scopes`, ``bmc``
looks for a game that breaks each theorem even if it is proved. ``replay`` has the engine confirm
each witness and counterexample.

The standard run, which has no rules given or dropped, asks for more before it says ``proved``. The
proof must pass the vacuity check in every scope, the premise must have a witness, and under the
theorem's seeded fault a game must refute it and the prover must fail (``mutation``). Other rules
may rightly make a theorem vacuous, so there a failed vacuity check or a missing witness is only
noted.

Each job takes and returns plain data, never terms, so that it can run in a worker.

:func:`rechecked` gives each exported obligation to cvc5, so that a fault in Z3 alone cannot make a
proof. It does not repeat the vacuity checks, nor notice an obligation that was built wrongly.
"""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache
from importlib.util import find_spec
from time import perf_counter
from typing import Any, Literal

from khfs_ref import BadInput, Rules, record_to_json
from khfs_ref.core.deck import MASTER
from khfs_ref.errors import quote, suggestion
from khfs_ref.game import refuse_house_rules
from khfs_ref.records.wire import event_to_json
from khfs_verify.model.faults import FAULTS
from khfs_verify.proofs.bmc import (
    SEARCH_DEPTH,
    Depths,
    Exhibit,
    cross_checks,
    exhibit_from_json,
    refutations,
    witnesses,
)
from khfs_verify.proofs.mutation import Mutant, mutants
from khfs_verify.proofs.prover import Prover
from khfs_verify.proofs.replay import engine_objection
from khfs_verify.proofs.scopes import SEATS_WITH_LEFTOVERS, Scope, describe_tables, scopes_for
from khfs_verify.runtime.errors import Undecided
from khfs_verify.runtime.solver_thread import on_solver_thread
from khfs_verify.runtime.workers import Workers
from khfs_verify.solvers.cvc5 import cvc5_answers_for_all, doubts_in
from khfs_verify.solvers.terms import Bool
from khfs_verify.theorems import THEOREMS
from khfs_verify.theorems.statement import Theorem

ProofStatus = Literal["proved", "refuted", "unknown"]
Check = Literal["replay", "games", "invariant", "cvc5"]

SAYS_NOTHING = "says nothing here: its premise cannot arise"
NOTHING_FOR_CVC5 = "cvc5 could not check it, since there is no certificate"

# How far a counterexample to a proved theorem is sought. A search that finds nothing is the slow
# kind. The standard one is deep enough to find the game of every seeded fault.
CROSS_CHECK_DEPTHS = Depths(one_game=4, twins=2)
CROSS_CHECK_DEPTHS_WITH_RULES = Depths(one_game=2, twins=1)


@dataclass(frozen=True)
class TheoremResult:
    """One theorem's outcome. ``status`` is ``"proved"``, ``"refuted"`` or ``"unknown"``.

    ``witness`` is a game in which the premise is true, and ``fault_game`` the game that refutes
    the theorem once its seeded fault is in the model. A theorem that is true
    ``by_construction`` follows from how the model is written, and the solver adds nothing to it.
    One that is ``vacuous`` says nothing under these rules, since its premise cannot arise.
    ``checked`` has ``"replay"`` if the engine has replayed its witness or counterexample,
    ``"invariant"`` if Z3 has discharged its obligations, and ``"cvc5"`` if that has too.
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
    checked: tuple[Check, ...] = ()
    vacuous: bool = field(default=False, kw_only=True)
    _has_any_table: bool = field(default=False, repr=False, compare=False)

    def to_json(self) -> dict[str, Any]:
        """The result as ``khfs prove --json`` lists it."""
        data = {key: getattr(self, key) for key in ("id", "claim", "status", "scope", "note")}
        data["by_construction"] = self.by_construction
        data["vacuous"] = self.vacuous
        data["checked"] = list(self.checked)
        data["seconds"] = round(self.seconds, 3)
        for key in ("witness", "fault_game", "counterexample"):
            exhibit: Exhibit | None = getattr(self, key)
            data[key] = record_to_json(exhibit.game) if exhibit else None
            if exhibit and exhibit.refused:
                data[f"{key}_refused"] = event_to_json(exhibit.refused)
            if exhibit and exhibit.twin:
                data[f"{key}_twin"] = {"viewer": exhibit.viewer, **record_to_json(exhibit.twin)}
        return data

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "TheoremResult":
        """The result that :meth:`to_json` gave."""

        def exhibit(key: str) -> Exhibit | None:
            if not data[key]:
                return None
            twin = dict(data.get(f"{key}_twin", {}))
            viewer = twin.pop("viewer", None)
            return exhibit_from_json(data[key], twin, viewer, data.get(f"{key}_refused"))

        plain = ("id", "claim", "status", "scope", "seconds", "note", "by_construction", "vacuous")
        return cls(
            **{key: data[key] for key in plain},
            witness=exhibit("witness"),
            fault_game=exhibit("fault_game"),
            counterexample=exhibit("counterexample"),
            checked=tuple(data["checked"]),
        )


@on_solver_thread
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
    """Start the jobs of a run. Returns the function that waits for its results.

    ``only`` names theorems, and ``without`` names rules to drop from the model. With ``export``,
    each result has its obligations in SMT-LIB.
    """
    if rules is not None:
        refuse_house_rules(rules)
    ids = _resolve(only, THEOREMS, "theorem") or list(THEOREMS)
    faults = tuple(_resolve(without, FAULTS, "rule that can be dropped"))
    scopes = scopes_for(rules, players, faults)
    is_standard = rules is None and not faults
    attempt_jobs = [
        workers.start(f"theorems, {scope.name}", attempt_all, scope, ids, export)
        for scope in reversed(scopes)
    ]
    tables = _searched_scopes(scopes)
    depths = CROSS_CHECK_DEPTHS if rules is None else CROSS_CHECK_DEPTHS_WITH_RULES
    search_jobs = {
        scope: workers.start(f"counterexamples, {scope.name}", cross_checks, scope, ids, depths)
        for scope in cross_checked_scopes(scopes)
    }
    witness_job = workers.start("witnesses", witnesses, tables, ids)
    to_seed = ids if is_standard else []
    fault_job = workers.start("seeded faults", mutants, tables, to_seed)

    def wait() -> list[TheoremResult]:
        by_scope = [job() for job in attempt_jobs]
        searches = {scope: job() for scope, job in search_jobs.items()}
        witness_games = witness_job()
        seeded = fault_job()
        return [
            _verdict(
                THEOREMS[name],
                [_cross_checked(each[name], name, searches) for each in by_scope if name in each],
                witness_games[name],
                seeded.get(name, Mutant()),
                is_standard,
            )
            for name in ids
        ]

    return wait


def _searched_scopes(scopes: list[Scope]) -> list[Scope]:
    """Where witnesses and the games of seeded faults are sought, in order."""
    tables = [scope for scope in scopes if scope.players]
    if tables[0].rules is None:
        return [tables[0], replace(tables[0], players=SEATS_WITH_LEFTOVERS)]
    return tables


def cross_checked_scopes(scopes: list[Scope]) -> list[Scope]:
    """Those of a run's scopes in which a counterexample is sought even to a proved theorem.

    On a deck that is larger than any named one, that search can take minutes.
    """
    first = scopes[0]
    if first.faults:
        return []
    if first.rules is not None:
        deck = first.deck
        is_cheap = len(deck.cards) <= len(MASTER.cards) and len(deck.kinds) <= len(MASTER.kinds)
        return [first] if is_cheap else []
    return [scope for scope in scopes if scope in _searched_scopes(scopes)]


def _resolve(names: Sequence[str], known: Iterable[str], what: str) -> list[str]:
    """The known names that a user means, in any case. Raises :class:`BadInput`."""
    by_folded = {name.casefold(): name for name in known}
    for name in names:
        if name.casefold() not in by_folded:
            raise BadInput(f"{quote(name)} is no {what}{suggestion(name, known)}")
    return list(dict.fromkeys(by_folded[name.casefold()] for name in names))


@dataclass(frozen=True)
class Attempt:
    """One theorem in one scope. ``scripts`` are its obligations and its lemmas' in SMT-LIB.

    A ``doubt`` says why the prover's proof does not stand.
    """

    scope: Scope
    status: ProofStatus
    seconds: float
    vacuous: bool
    by_construction: bool
    counterexample: Exhibit | None
    scripts: dict[str, str]
    doubt: str = ""


def attempt_all(scope: Scope, ids: list[str], export: bool) -> dict[str, Attempt]:
    """Try each of these theorems that is stated for the scope."""

    @cache
    def prepared(without: tuple[str, ...]) -> tuple[Prover, list[Bool]]:
        prover = Prover(scope.model(*without))
        return prover, scope.special_cases(prover.scene)

    theorems = [THEOREMS[name] for name in ids if scope.players or THEOREMS[name].any_table]
    return {each.id: _attempt(each, scope, *prepared(each.without), export) for each in theorems}


def _attempt(
    theorem: Theorem, scope: Scope, prover: Prover, special_cases: list[Bool], export: bool
) -> Attempt:
    began = perf_counter()
    status: ProofStatus = "unknown"
    vacuous = False
    counts_cards = theorem.about.is_invariant and not theorem.any_table
    if scope.players and not counts_cards:
        special_cases = []  # sample deals would only slow the solver
    with suppress(Undecided):
        if prover.proves(theorem):
            vacuous = prover.is_vacuous(theorem, special_cases)
            status = "proved"
    counterexample = None
    if status != "proved" and scope.players:
        counterexample = refutations([scope], [theorem.id])[theorem.id]
        if counterexample:
            status = "refuted"
    seconds = perf_counter() - began

    by_construction = prover.is_true_by_construction(theorem)
    prefix = f"{scope.name}/" + "".join(f"without-{rule}." for rule in theorem.without)
    obligations = prover.obligations(theorem) if export else []
    scripts = {f"{prefix}{each.name}.smt2": each.smtlib for each in obligations}
    return Attempt(scope, status, seconds, vacuous, by_construction, counterexample, scripts)


def _cross_checked(
    attempt: Attempt, name: str, searches: dict[Scope, dict[str, Exhibit | Undecided | None]]
) -> Attempt:
    """The attempt, no longer proved if the search in its scope found a game or gave up."""
    scope = attempt.scope
    found = searches[scope][name] if scope in searches else None
    if attempt.status != "proved" or found is None:
        return attempt
    if isinstance(found, Undecided):
        doubt = f"the search for a counterexample did not finish for {scope.name}: {found}"
        return replace(attempt, status="unknown", doubt=doubt)
    doubt = f"the prover proves it for {scope.name}, yet a game of the model breaks it"
    return replace(attempt, status="refuted", counterexample=found, doubt=doubt)


def _can_be_replayed(theorem: Theorem, attempts: list[Attempt]) -> bool:
    """The engine cannot play with a rule dropped."""
    return not theorem.without and not any(each.scope.faults for each in attempts)


def _replay_failure(theorem: Theorem, attempts: list[Attempt], witness: Exhibit | None) -> str:
    """What the engine disputes of the theorem's games."""
    if not _can_be_replayed(theorem, attempts):
        return ""
    games = [("counterexample", each.counterexample) for each in attempts]
    for what, exhibit in (*games, ("witness", witness)):
        if exhibit and (objection := engine_objection(theorem, exhibit)):
            return f"the engine disputes its {what}: {objection}"
    return ""


def _verdict(
    theorem: Theorem,
    attempts: list[Attempt],
    witness: Exhibit | None,
    mutant: Mutant,
    is_standard: bool,
) -> TheoremResult:
    counterexamples = [each.counterexample for each in attempts if each.counterexample]
    counterexample = counterexamples[-1] if counterexamples else None  # at the most usual table
    undecided = [each.scope.name for each in attempts if each.status == "unknown"]
    vacuous = [each.scope.name for each in attempts if each.vacuous]
    doubts = [each.doubt for each in attempts if each.doubt]
    disputed = _replay_failure(theorem, attempts, witness)

    shortfall = ""
    if disputed:
        shortfall = disputed
    elif doubts:
        shortfall = doubts[-1]
    elif undecided and not counterexample:
        shortfall = f"neither a proof nor a short counterexample for {', '.join(undecided)}"
    elif vacuous:
        shortfall = SAYS_NOTHING
        if len(vacuous) < len(attempts):
            shortfall += f" for {', '.join(vacuous)}"
    elif witness is None and not counterexample:
        shortfall = f"no witness within {SEARCH_DEPTH + 1} actions"
    else:
        shortfall = mutant.failure

    status: ProofStatus = "proved"
    if counterexample and not disputed:
        status = "refuted"
    elif disputed or undecided or (is_standard and shortfall):
        status = "unknown"

    is_replayed = bool(counterexample or witness) and _can_be_replayed(theorem, attempts)
    passed: dict[Check, bool] = {
        "replay": is_replayed and not disputed,
        "invariant": status == "proved",
    }
    scope = describe_tables(each.scope.players for each in attempts if each.scope.players)
    has_any_table = any(each.scope.players is None for each in attempts)
    if has_any_table:
        scope += ", any table"
    return TheoremResult(
        theorem.id,
        theorem.claim,
        status,
        scope,
        seconds=sum(each.seconds for each in attempts),
        note=shortfall,
        _has_any_table=has_any_table,
        witness=witness,
        fault_game=mutant.game,
        counterexample=counterexample,
        scripts={path: script for each in attempts for path, script in each.scripts.items()},
        by_construction=all(each.by_construction for each in attempts),
        checked=tuple(check for check in passed if passed[check]),
        vacuous=status == "proved" and len(vacuous) == len(attempts),
    )


def require_cvc5() -> None:
    if find_spec("cvc5") is None:
        raise BadInput(
            'cvc5 is not installed; run pip install cvc5, or pip install ".[cvc5]" in the source'
        )


def rechecked(workers: Workers, results: list[TheoremResult]) -> list[TheoremResult]:
    """The results, with no theorem left as proved unless cvc5 agrees on all its obligations."""
    answers = cvc5_answers_for_all([result.scripts for result in results], workers)
    return list(map(_with_answers, results, answers))


def _with_answers(result: TheoremResult, answers: dict[str, str]) -> TheoremResult:
    doubts = doubts_in(answers)
    if result.status != "proved":
        return result
    if "invariant" not in result.checked and not answers:
        return replace(result, note=f"{result.note}; {NOTHING_FOR_CVC5}")
    if doubts or not answers:
        note = f"cvc5 answers {doubts or 'nothing'}"
        return replace(result, status="unknown", note=note)
    return replace(result, checked=(*result.checked, "cvc5"))
