"""A proof run: every theorem in every scope, and the verdict on each.

A theorem is ``proved`` if ``prover`` discharges its obligations in every scope. It is ``refuted``
if ``bmc`` finds a game that breaks it. Anything else, a solver's timeout included, is ``unknown``.

The standard run, which has no rules given or dropped, asks for more before it says ``proved``. The
proof must pass the vacuity check in every scope, the premise must have a witness, and the theorem's
seeded fault must refute it. Other rules may rightly make a theorem vacuous, so there a failed
vacuity check or a missing witness is only noted.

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
from khfs_ref.errors import quote, suggestion
from khfs_ref.game import refuse_house_rules
from khfs_ref.records.wire import event_to_json
from khfs_verify.model.faults import FAULTS
from khfs_verify.proofs.bmc import SEARCH_DEPTH, Exhibit, refutations, seeded_refutations, witnesses
from khfs_verify.proofs.prover import Prover
from khfs_verify.proofs.scopes import SEATS_WITH_LEFTOVERS, Scope, describe_tables, scopes_for
from khfs_verify.runtime.errors import Undecided
from khfs_verify.runtime.solver_thread import on_solver_thread
from khfs_verify.runtime.workers import Workers
from khfs_verify.solvers.cvc5 import cvc5_answers_for_all
from khfs_verify.solvers.terms import Bool
from khfs_verify.theorems import THEOREMS
from khfs_verify.theorems.statement import Theorem

ProofStatus = Literal["proved", "refuted", "unknown"]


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
    _has_any_table: bool = field(default=False, repr=False, compare=False)

    def to_json(self) -> dict[str, Any]:
        """The result as ``khfs prove --json`` lists it."""
        data = {key: getattr(self, key) for key in ("id", "claim", "status", "scope", "note")}
        data["by_construction"] = self.by_construction
        data["seconds"] = round(self.seconds, 3)
        for key in ("witness", "fault_game", "counterexample"):
            exhibit: Exhibit | None = getattr(self, key)
            data[key] = record_to_json(exhibit.game) if exhibit else None
            if exhibit and exhibit.refused:
                data[f"{key}_refused"] = event_to_json(exhibit.refused)
            if exhibit and exhibit.twin:
                data[f"{key}_twin"] = {"viewer": exhibit.viewer, **record_to_json(exhibit.twin)}
        return data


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
    tables = [scope for scope in scopes if scope.players]
    if rules is None:
        tables = [tables[0], replace(tables[0], players=SEATS_WITH_LEFTOVERS)]
    witness_job = workers.start("witnesses", witnesses, tables, ids)
    to_seed = ids if is_standard else []
    fault_job = workers.start("seeded faults", seeded_refutations, tables, to_seed)

    def wait() -> list[TheoremResult]:
        by_scope = [job() for job in attempt_jobs]
        witness_games = witness_job()
        fault_games = fault_job()
        return [
            _verdict(
                THEOREMS[name],
                [attempts[name] for attempts in by_scope if name in attempts],
                witness_games[name],
                fault_games.get(name),
                is_standard,
            )
            for name in ids
        ]

    return wait


def _resolve(names: Sequence[str], known: Iterable[str], what: str) -> list[str]:
    """The known names that a user means, in any case. Raises :class:`BadInput`."""
    by_folded = {name.casefold(): name for name in known}
    for name in names:
        if name.casefold() not in by_folded:
            raise BadInput(f"{quote(name)} is no {what}{suggestion(name, known)}")
    return list(dict.fromkeys(by_folded[name.casefold()] for name in names))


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


def _verdict(
    theorem: Theorem,
    attempts: list[Attempt],
    witness: Exhibit | None,
    fault_game: Exhibit | None,
    is_standard: bool,
) -> TheoremResult:
    counterexamples = [each.counterexample for each in attempts if each.counterexample]
    counterexample = counterexamples[-1] if counterexamples else None  # at the most usual table
    undecided = [each.scope.name for each in attempts if each.status == "unknown"]
    vacuous = [each.scope.name for each in attempts if each.vacuous]

    shortfall = ""
    if undecided and not counterexample:
        shortfall = f"neither a proof nor a short counterexample for {', '.join(undecided)}"
    elif vacuous:
        shortfall = "says nothing here: its premise cannot arise"
        if len(vacuous) < len(attempts):
            shortfall += f" for {', '.join(vacuous)}"
    elif witness is None and not counterexample:
        shortfall = f"no witness within {SEARCH_DEPTH + 1} actions"
    elif is_standard and fault_game is None:
        shortfall = "its seeded fault does not refute it"

    status: ProofStatus = "proved"
    if counterexample:
        status = "refuted"
    elif undecided or (is_standard and shortfall):
        status = "unknown"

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
        fault_game=fault_game,
        counterexample=counterexample,
        scripts={path: script for each in attempts for path, script in each.scripts.items()},
        by_construction=all(each.by_construction for each in attempts),
    )


def require_cvc5() -> None:
    if find_spec("cvc5") is None:
        raise BadInput('cvc5 is not installed; in the project\'s folder, run pip install ".[cvc5]"')


def rechecked(workers: Workers, results: list[TheoremResult]) -> list[TheoremResult]:
    """The results, with no theorem left as proved unless cvc5 agrees on all its obligations."""
    answers = cvc5_answers_for_all([result.scripts for result in results], workers)
    return list(map(_with_answers, results, answers))


def _with_answers(result: TheoremResult, answers: dict[str, str]) -> TheoremResult:
    doubts = [f"{answer} on {name}" for name, answer in answers.items() if answer != "unsat"]
    if result.status == "proved" and (doubts or not answers):
        note = f"cvc5 answers {', '.join(doubts) or 'nothing'}"
        return replace(result, status="unknown", note=note)
    return result
