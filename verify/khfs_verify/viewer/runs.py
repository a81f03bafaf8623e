"""Reading what ``khfs conform --json`` printed. The file may be anyone's, and of any release.

It is read back into the :class:`ConformanceReport` that wrote it, with each field checked against
its declared type. A field that an earlier release lacks gets its default, and one that a later
release adds is skipped.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import msgspec

from khfs_ref import Accusation, Accuse, Action, BadInput, Record, Refused, Rules, new_game
from khfs_ref.errors import printable
from khfs_ref.records.files import StrPath, read_text
from khfs_ref.records.jsontext import field, parse_json, strings, typed
from khfs_ref.records.record_json import record_from_json
from khfs_ref.records.wire import action_from_json
from khfs_verify.conformance.report import ConformanceReport, Failure
from khfs_verify.games.position import Position


@dataclass(frozen=True)
class ReportedRun:
    """One file of results. ``ok`` is the verdict of the release that wrote it.

    For each failure of the report, ``games`` has the shortest game that shows it, and any twin.
    """

    file: str
    ok: bool
    report: ConformanceReport
    games: tuple[tuple[Record, ...], ...]

    @property
    def name(self) -> str:
        return self.report.name or self.file


def load_run(path: StrPath) -> ReportedRun:
    """Read a file of results. Raises :class:`BadInput`, with the file and the cause."""
    try:
        data = _results_in(read_text(path))
        report = _report_from_json(data)
        games = tuple(_games_of(number, each) for number, each in enumerate(report.failures))
        return ReportedRun(Path(path).name, field(data, "ok", bool), report, games)
    except BadInput as error:
        raise BadInput(f"{printable(str(path))}: {error}") from None


def _results_in(text: str) -> dict[str, Any]:
    advice = "make the file with: khfs conform --json -- COMMAND > FILE"
    if not text.lstrip().startswith("{"):
        raise BadInput(f"the file is {'no JSON object' if text.strip() else 'empty'}; {advice}")
    data: dict[str, Any] = parse_json(text)
    if "outcomes" not in data:
        raise BadInput(f'these are not the results of a run, as "outcomes" is missing; {advice}')
    return data


def _report_from_json(data: dict[str, Any]) -> ConformanceReport:
    # The page never shows a failure's first case, so a file may leave that out.
    failures = [
        {"case": ""} | _without_nulls(typed(failure, dict, f"failure {number}"))
        for number, failure in enumerate(field(data, "failures", list))
    ]
    known = _without_nulls(data) | {"outcomes": data["outcomes"], "failures": failures}
    try:
        report = msgspec.convert(known, ConformanceReport)
    except msgspec.ValidationError as error:
        raise BadInput(printable(str(error))) from None
    except UnicodeEncodeError:
        raise BadInput("a key is not valid Unicode") from None
    if "by_rule" not in known:
        report.by_rule = _tallies_from_case_names(report)
    return report


def _without_nulls(data: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in data.items() if value is not None}


def _tallies_from_case_names(report: ConformanceReport) -> dict[str, dict[str, int]]:
    """Release 1.0 wrote no tally by rule, but a fixed case is named after its main rule."""
    known_failures = set(report.known_failures)
    tallies = defaultdict[str, Counter[str]](Counter)
    for case, outcome in report.outcomes.items():
        rule = case.partition(".")[0].upper()
        if rule[-1:].isdigit():
            tallies[rule]["known" if case in known_failures else outcome] += 1
    return {rule: dict(tally) for rule, tally in tallies.items()}


def _games_of(number: int, failure: Failure) -> tuple[Record, ...]:
    try:
        game = _played(failure.deal, failure.actions) if failure.deal else None
        if game is None and failure.record:
            game = record_from_json(failure.record)
        twin = record_from_json(failure.twin) if failure.twin else None
    except BadInput as error:
        raise BadInput(f"failure {number}: {error}") from None
    return tuple(each for each in (game, twin) if each is not None)


def _played(deal: dict[str, Any], actions: list[dict[str, Any]]) -> Record | None:
    """The legal actions, and then the last one if it is illegal. None if the deal is illegal."""
    hands = [strings(hand, "a hand") for hand in field(deal, "hands", list)]
    solution = strings(deal.get("solution", []), '"solution"')
    face_up = strings(deal.get("face_up", []), '"face_up"')
    try:
        game = new_game(solution, hands, Rules.from_json(field(deal, "rules", dict)), face_up)
    except Refused:
        return None
    position = Position.start(game.record(), game)
    refused: Action | None = None
    for action in (action_from_json(each, game.rules) for each in actions):
        after = position.attempt(action)
        refused = action if after is None else None
        position = after or position
    record = position.record()
    if isinstance(refused, Accuse):
        is_right = set(refused.cards) == set(solution)
        guess = Accusation(refused.player, refused.cards, is_right, solution)
        return replace(record, events=(*record.events, guess))
    return replace(record, events=(*record.events, refused)) if refused else record
