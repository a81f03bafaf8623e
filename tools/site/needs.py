"""Which rules each theorem needs, by mutation of the model: drop each rule, and prove again.

Where the proof no longer goes through, bounded model checking looks for a game that breaks the
theorem. Only such a game shows that the rule is needed. Rules are dropped one at a time, so one
that is not listed may still matter together with another.

The search takes minutes, so its results are kept in ``needs.json``, and every build of the site
replays their games in today's model. ``python -m tools.site needs`` searches again for what is
missing or no longer true.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from khfs_ref import Record, record_to_json, rule_book
from khfs_ref.records.wire import event_to_json
from khfs_verify.model.faults import FAULTS
from khfs_verify.proofs.bmc import Depths, Exhibit, exhibit_from_json, is_refutation, refutations
from khfs_verify.proofs.prover import Prover
from khfs_verify.proofs.scopes import SEATS_WITH_LEFTOVERS, Scope
from khfs_verify.runtime.workers import Progress, Workers, cores
from khfs_verify.theorems import THEOREMS
from khfs_verify.theorems.statement import Theorem

SEATS = 4
DEPTHS = Depths(one_game=4, twins=2)  # a longer search that finds nothing takes minutes

FILE = Path(__file__).with_name("needs.json")


@dataclass(frozen=True)
class Need:
    """A theorem whose proof does not go through without a rule.

    With a ``counterexample``, the theorem is false without the rule. With none, only the proof is
    lost: no short game breaks the theorem, and it may still be true.
    """

    theorem: str
    rule: str
    counterexample: Exhibit | None


def droppable_rules() -> list[str]:
    """The rules that the model can do without, in the order of the book."""
    return [rule for rule in rule_book() if rule in FAULTS]


def needs_of_rule(rule: str, theorems: Sequence[str]) -> list[Need]:
    """Those of ``theorems`` that are not proved without ``rule``, under every option."""
    scope = Scope(None, SEATS, (rule,))
    prover = cache(lambda without: Prover(scope.model(*without)))

    def is_proved(theorem: Theorem) -> bool:
        return bool(prover(theorem.without).lemmas([theorem]))

    unproved = [name for name in theorems if not is_proved(THEOREMS[name])]
    scopes = [scope, replace(scope, players=SEATS_WITH_LEFTOVERS)]
    games = refutations(scopes, unproved, DEPTHS)
    return [Need(name, rule, game) for name, game in games.items()]


def refutes(name: str, rule: str, exhibit: Exhibit) -> bool:
    """Whether this very game breaks the theorem once the rule is dropped."""
    theorem, game = THEOREMS[name], exhibit.game
    model = Scope(game.rules, game.players, (rule,)).model(*theorem.without)
    return is_refutation(model, theorem, exhibit)


@cache
def kept_needs() -> list[Need]:
    """The kept needs whose theorem and rule still exist."""
    needs = [Need(each["theorem"], each["rule"], _exhibit(each)) for each in _kept()["needs"]]
    return [need for need in needs if need.theorem in THEOREMS and need.rule in droppable_rules()]


def every_pair() -> list[tuple[str, str]]:
    return [(rule, theorem) for rule in droppable_rules() for theorem in THEOREMS]


def stale_pairs() -> list[tuple[str, str]]:
    """Each rule and theorem that were never tried together, or whose game no longer breaks it."""
    kept = _kept()
    untried = [
        (rule, theorem)
        for rule, theorem in every_pair()
        if rule not in kept["rules"] or theorem not in kept["theorems"]
    ]
    return untried + [
        (need.rule, need.theorem)
        for need in kept_needs()
        if need.counterexample and not refutes(need.theorem, need.rule, need.counterexample)
    ]


def renew(pairs: list[tuple[str, str]], progress: Progress | None = None) -> None:
    """Search again for these pairs. The file is saved after each rule, so a search can resume."""
    needs = [need for need in kept_needs() if (need.rule, need.theorem) not in pairs]
    with Workers(cores(), progress) as workers:
        jobs = {}
        for rule in droppable_rules():
            theorems = [theorem for dropped, theorem in pairs if dropped == rule]
            if theorems:
                jobs[rule] = workers.start(f"without {rule}", needs_of_rule, rule, theorems)
        for rule in list(jobs):
            needs += map(_confirmed, jobs.pop(rule)())
            _save(needs, [each for each in droppable_rules() if each not in jobs])


def _confirmed(need: Need) -> Need:
    """The need, less its counterexample if that no longer refutes the theorem once written down.

    A record cannot express every illegal game, such as a hand for a seat that does not exist.
    """
    written = _exhibit(_to_json(need))
    if written and refutes(need.theorem, need.rule, written):
        return need
    return replace(need, counterexample=None)


def _save(needs: list[Need], rules: list[str]) -> None:
    theorems = list(THEOREMS)
    order = droppable_rules()
    needs = sorted(needs, key=lambda need: (theorems.index(need.theorem), order.index(need.rule)))
    lines = ",\n".join(json.dumps(_to_json(need), separators=(",", ":")) for need in needs)
    tried = f'"rules": {json.dumps(rules)},\n"theorems": {json.dumps(theorems)}'
    FILE.write_text(f'{{{tried},\n"needs": [\n{lines}]}}\n', encoding="utf-8")


def _kept() -> Any:
    return json.loads(FILE.read_text(encoding="utf-8"))


def _to_json(need: Need) -> dict[str, object]:
    data: dict[str, object] = {"theorem": need.theorem, "rule": need.rule}
    exhibit = need.counterexample
    if exhibit:
        data["game"] = _record_to_json(exhibit.game)
        if exhibit.twin:
            data["twin"] = _record_to_json(exhibit.twin)
            data["viewer"] = exhibit.viewer
        if exhibit.refused:
            data["refused"] = event_to_json(exhibit.refused)
    return data


def _record_to_json(record: Record) -> dict[str, Any]:
    """With DEAL-7 or DEAL-8 dropped, cards may be left over where the writer would ignore them."""
    leftovers = {"face_up": record.face_up, "face_down": record.face_down}
    return record_to_json(record) | {key: list(cards) for key, cards in leftovers.items() if cards}


def _exhibit(data: dict[str, Any]) -> Exhibit | None:
    if "game" not in data:
        return None
    return exhibit_from_json(
        data["game"], data.get("twin"), data.get("viewer"), data.get("refused")
    )
