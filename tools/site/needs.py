"""Which rules each theorem needs, kept in ``needs.json`` because the search takes minutes.

Every build replays each kept game in today's model. ``python -m tools.site needs`` searches again
for what is missing or no longer true, and with ``--all`` for everything.
"""

import json
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from khfs_ref import Record, record_from_json, record_to_json
from khfs_ref.records.wire import action_from_json, event_to_json
from khfs_verify.proofs.bmc import Exhibit
from khfs_verify.proofs.needs import Need, droppable_rules, needs_of_rule, refutes
from khfs_verify.runtime.workers import Progress, Workers, cores
from khfs_verify.theorems import THEOREMS

FILE = Path(__file__).with_name("needs.json")


@cache
def kept_needs() -> list[Need]:
    """Those of today's theorems and rules."""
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
    """The file is saved after each rule, so a search that is stopped can be taken up again."""
    needs = [need for need in kept_needs() if (need.rule, need.theorem) not in pairs]
    with Workers(cores(), progress) as workers:
        jobs = {
            rule: workers.start(f"theorems without {rule}", needs_of_rule, rule, theorems)
            for rule in droppable_rules()
            if (theorems := [theorem for dropped, theorem in pairs if dropped == rule])
        }
        for rule in list(jobs):
            needs += map(_confirmed, jobs.pop(rule)())
            _save(needs, [each for each in droppable_rules() if each not in jobs])


def _confirmed(need: Need) -> Need:
    """A record cannot tell every illegal game, such as the hand of a seat that does not exist."""
    written = _exhibit(dict(_fields(need)))
    is_told = written and refutes(need.theorem, need.rule, written)
    return need if is_told else replace(need, counterexample=None)


def _save(needs: list[Need], rules: list[str]) -> None:
    theorems, order = list(THEOREMS), droppable_rules()
    needs = sorted(needs, key=lambda need: (theorems.index(need.theorem), order.index(need.rule)))
    lines = ",\n".join(json.dumps(dict(_fields(need)), separators=(",", ":")) for need in needs)
    tried = f'"rules": {json.dumps(rules)},\n"theorems": {json.dumps(theorems)}'
    FILE.write_text(f'{{{tried},\n"needs": [\n{lines}]}}\n', encoding="utf-8")


def _kept() -> Any:
    return json.loads(FILE.read_text(encoding="utf-8"))


def _fields(need: Need) -> Iterator[tuple[str, object]]:
    yield from (("theorem", need.theorem), ("rule", need.rule))
    if exhibit := need.counterexample:
        yield "game", _to_json(exhibit.game)
        if exhibit.twin:
            yield from (("twin", _to_json(exhibit.twin)), ("viewer", exhibit.viewer))
        if exhibit.refused:
            yield "refused", event_to_json(exhibit.refused)


def _exhibit(data: dict[str, Any]) -> Exhibit | None:
    if "game" not in data:
        return None
    game = _from_json(data["game"])
    twin = _from_json(data["twin"]) if "twin" in data else None
    refused = action_from_json(data["refused"], game.rules) if "refused" in data else None
    return Exhibit(game, twin, data.get("viewer"), refused)


def _to_json(record: Record) -> dict[str, Any]:
    """Without DEAL-7, cards may lie face up under any option."""
    return record_to_json(record) | ({"face_up": list(record.face_up)} if record.face_up else {})


def _from_json(data: dict[str, Any]) -> Record:
    return replace(record_from_json(data), face_up=tuple(data.get("face_up", ())))
