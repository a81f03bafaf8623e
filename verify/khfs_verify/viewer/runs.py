"""Reading what ``khfs conform --json`` printed. The file may be anyone's, and of any release."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from khfs_ref import Accusation, Accuse, BadInput, Record, Refused, Rules, new_game
from khfs_ref.errors import printable
from khfs_ref.records.files import StrPath, read_text
from khfs_ref.records.jsontext import field, optional_field, parse_json, strings, typed
from khfs_ref.records.record_json import record_from_json
from khfs_ref.records.wire import action_from_json


@dataclass(frozen=True)
class ReportedFailure:
    """One cause of failure. ``games`` are the shortest game that shows it, and any twin of it.

    ``details`` are blocks of text by their heading.
    """

    rules: tuple[str, ...]
    outcome: str
    summary: str
    cases: int
    hints: tuple[str, ...]
    details: Mapping[str, str]
    games: tuple[Record, ...]


@dataclass(frozen=True)
class ReportedRun:
    """``by_rule`` counts the outcomes of the cases that cover each rule."""

    file: str
    name: str
    ok: bool
    counts: Mapping[str, int]
    by_rule: Mapping[str, Mapping[str, int]]
    untested: Mapping[str, str]
    failures: tuple[ReportedFailure, ...]
    facts: Mapping[str, str]


def load_run(path: StrPath) -> ReportedRun:
    """Raises :class:`BadInput`, with the file and the cause."""
    try:
        return _run(_results(read_text(path)), Path(path).name)
    except BadInput as error:
        raise BadInput(f"{printable(str(path))}: {error}") from None


def _results(text: str) -> dict[str, Any]:
    advice = "make the file with: khfs conform --json -- COMMAND > FILE"
    if not text.lstrip().startswith("{"):
        raise BadInput(f"the file is {'no JSON object' if text.strip() else 'empty'}; {advice}")
    data: dict[str, Any] = parse_json(text)
    if "outcomes" not in data:
        raise BadInput(f'these are not the results of a run, as "outcomes" is missing; {advice}')
    return data


def _run(data: dict[str, Any], file: str) -> ReportedRun:
    outcomes = _values(field(data, "outcomes", dict), str, "outcomes")
    tallies = optional_field(data, "by_rule", dict)
    if tallies is None:
        tallies = _by_name(outcomes, strings(data.get("known_failures", []), '"known_failures"'))
    by_rule = {
        rule: _values(tally, int, "by_rule")
        for rule, tally in _values(tallies, dict, "by_rule").items()
    }
    facts = {
        "Stopped early": optional_field(data, "stopped", str),
        "Known to fail, but passed": ", ".join(
            strings(data.get("unexpected_passes", []), '"unexpected_passes"')
        ),
        "It plays other rules than it says; use this hello": data.get("plays_as"),
        "Rules": data.get("rules"),
        "Suite": optional_field(data, "version", str),
        "Seed": data.get("seed"),
    }
    return ReportedRun(
        file,
        optional_field(data, "name", str) or file,
        field(data, "ok", bool),
        Counter(outcomes.values()),
        by_rule,
        _values(optional_field(data, "untested", dict) or {}, str, "untested"),
        tuple(_failures(field(data, "failures", list))),
        _as_text(facts),
    )


def _values(data: dict[str, Any], kind: type, key: str) -> dict[str, Any]:
    return {name: typed(value, kind, f'each value in "{key}"') for name, value in data.items()}


def _by_name(outcomes: Mapping[str, str], known: tuple[str, ...]) -> dict[str, Any]:
    """Version 1.0 has no tally by rule, but a fixed case is named for its main rule."""
    tallies = defaultdict[str, Counter[str]](Counter)
    for case, outcome in outcomes.items():
        rule = case.partition(".")[0].upper()
        if rule[-1:].isdigit():
            tallies[rule]["known" if case in known else outcome] += 1
    return {rule: dict(tally) for rule, tally in tallies.items()}


def _as_text(values: Mapping[str, object]) -> dict[str, str]:
    return {
        heading: value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        for heading, value in values.items()
        if value not in (None, "")
    }


def _failures(items: list[Any]) -> Iterator[ReportedFailure]:
    for number, item in enumerate(items):
        try:
            yield _failure(typed(item, dict, "a failure"))
        except BadInput as error:
            raise BadInput(f"failure {number}: {error}") from None


def _failure(data: dict[str, Any]) -> ReportedFailure:
    replies = {"Expected": data.get("expected"), "Got": data.get("actual")}
    is_compared = any(reply is not None for reply in replies.values())
    details = {
        **{
            key: json.dumps(reply, ensure_ascii=False)
            for key, reply in replies.items()
            if is_compared
        },
        "The game": optional_field(data, "game", str),
        "Its standard error": optional_field(data, "stderr", str),
        "Run it again": optional_field(data, "rerun", str),
    }
    deal = optional_field(data, "deal", dict)
    record, twin = (optional_field(data, key, dict) for key in ("record", "twin"))
    played = _played(deal, optional_field(data, "actions", list) or []) if deal else None
    games = [played or (record and record_from_json(record)), twin and record_from_json(twin)]
    return ReportedFailure(
        strings(field(data, "rules", list), '"rules"'),
        field(data, "outcome", str),
        field(data, "summary", str),
        len(optional_field(data, "cases", list) or [data]),
        strings(data.get("hints", []), '"hints"'),
        _as_text(details),
        tuple(game for game in games if game),
    )


def _played(deal: dict[str, Any], actions: list[Any]) -> Record | None:
    """The legal actions, and then the last one if it is illegal. None if the deal is illegal."""
    hands = [strings(hand, "a hand") for hand in field(deal, "hands", list)]
    solution, face_up = (strings(deal.get(key, []), f'"{key}"') for key in ("solution", "face_up"))
    try:
        game = new_game(solution, hands, Rules.from_json(field(deal, "rules", dict)), face_up)
    except Refused:
        return None
    illegal = None
    for action in [action_from_json(each, game.rules) for each in actions]:
        try:
            game, illegal = game.apply(action), None
        except Refused:
            illegal = action
    record = game.record()
    if isinstance(illegal, Accuse):
        is_right = set(illegal.cards) == set(solution)
        attempt = Accusation(illegal.player, illegal.cards, is_right, solution)
        return replace(record, events=(*record.events, attempt))
    return replace(record, events=(*record.events, illegal)) if illegal else record
