"""Proving our theorems, and what comes of it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from khfs_ref import BadInput, Rules, record_to_json
from khfs_ref.errors import quote, suggestion
from khfs_ref.game import refuse_house_rules
from khfs_ref.records.wire import event_to_json
from khfs_verify.model.faults import FAULTS
from khfs_verify.proofs import attempts
from khfs_verify.proofs.attempts import Attempt, ProofStatus
from khfs_verify.proofs.scopes import SEATS_WITH_LEFTOVERS, scopes_for
from khfs_verify.proofs.search import Exhibit
from khfs_verify.theorems import THEOREMS
from khfs_verify.workers import Workers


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
        workers.start(f"theorems, {scope.name}", attempts.attempt_all, scope, ids, export)
        for scope in reversed(scopes)
    ]
    tables = [scope for scope in scopes if scope.players]
    if rules is None:
        tables = [tables[0], replace(tables[0], players=SEATS_WITH_LEFTOVERS)]
    witnessed = workers.start("witnesses", attempts.witnesses, tables, ids)
    seeded = workers.start("seeded faults", attempts.seeded_refutations, tables, ids * is_ours)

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
        note = f"no witness within {attempts.SEARCH_DEPTH + 1} actions"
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
