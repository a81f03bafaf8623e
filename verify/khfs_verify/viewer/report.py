"""The results of several conformance runs side by side, rule by rule, as one web page.

A file of results may be anyone's, and of any release. It is read back into the
:class:`ConformanceReport` that wrote it, with each field checked against its declared type. A field
that an earlier release lacks gets its default, and one that a later release adds is skipped.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import MISSING, dataclass, fields, replace
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from khfs_ref import (
    Accusation,
    Accuse,
    Action,
    BadInput,
    Record,
    Refused,
    Rules,
    new_game,
    rule_book,
)
from khfs_ref.errors import printable
from khfs_ref.records.files import StrPath, read_text
from khfs_ref.records.jsontext import field, parse_json, strings, typed
from khfs_ref.records.record_json import record_from_json
from khfs_ref.records.wire import action_from_json, leftovers_from_json
from khfs_verify.conformance.report import ConformanceReport, Failure
from khfs_verify.deduction.legality import IllegalRecord
from khfs_verify.games.position import Position
from khfs_verify.runtime.workers import Progress
from khfs_verify.viewer.page import asset, filled, page_of, replay_script
from khfs_verify.viewer.replay_data import tell

# The page holds one replay page with this in place of its data, and fills that in for each game.
_PLACEHOLDER = "the game goes here"
_NO_RULE = ""  # the row of the crashes, and of the failures that are blamed on no rule
_NOT_RUN = ("unsupported", "not run", "skipped")


@dataclass(frozen=True)
class ReportedRun:
    """One file of results. ``ok`` is the verdict of the release that wrote it.

    For each failure of the report, ``games`` has the shortest game that shows it, and any twin.
    """

    path: Path
    ok: bool
    report: ConformanceReport
    games: tuple[tuple[Record, ...], ...]

    @property
    def name(self) -> str:
        return self.report.name or self.path.name


def load_run(path: StrPath) -> ReportedRun:
    """Read a file of results. Raises :class:`BadInput`, with the file and the cause."""
    try:
        data = _results_in(read_text(path))
        report = _report_from_json(data)
        games = tuple(_games_of(number, each) for number, each in enumerate(report.failures))
        return ReportedRun(Path(path), field(data, "ok", bool), report, games)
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
        {"case": ""} | _without_nulls(typed(failure, dict, f"failure {number}"), Failure)
        for number, failure in enumerate(field(data, "failures", list))
    ]
    known = _without_nulls(data, ConformanceReport)
    known |= {"outcomes": data["outcomes"], "failures": failures}
    try:
        report = msgspec.convert(known, ConformanceReport)
    except msgspec.ValidationError as error:
        raise BadInput(printable(str(error))) from None
    except UnicodeEncodeError:
        raise BadInput("a key is not valid Unicode") from None
    if "by_rule" not in known:
        report.by_rule = _tallies_from_case_names(report)
    return report


def _without_nulls(data: dict[str, Any], declared: type) -> dict[str, Any]:
    """A null stands for the default of a field that has one."""
    required = {f.name for f in fields(declared) if f.default is MISSING is f.default_factory}
    return {key: value for key, value in data.items() if value is not None or key in required}


def _tallies_from_case_names(report: ConformanceReport) -> dict[str, dict[str, int]]:
    """An early result has no tally by rule, but a fixed case is named after its main rule."""
    known_failures = set(report.known_failures)
    tallies = defaultdict[str, Counter[str]](Counter)
    for case, outcome in report.outcomes.items():
        rule = case.partition(".")[0].upper()
        if rule[-1:].isdigit():
            tallies[rule]["known" if case in known_failures else outcome] += 1
    return {rule: dict(tally) for rule, tally in tallies.items()}


def _games_of(number: int, failure: Failure) -> tuple[Record, ...]:
    try:
        # Where turns are ended, the engine would take an action out of turn for a legal one.
        has_turns = "TURN-6" in failure.rules or any(
            a.get("type") == "end_turn" for a in failure.actions
        )
        game = _played(failure.deal, failure.actions) if failure.deal and not has_turns else None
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
    try:
        rules = Rules.from_json(field(deal, "rules", dict))
        game = new_game(solution, hands, rules, *leftovers_from_json(deal, rules))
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


class Standing(NamedTuple):
    """How one run fared on one rule. ``failures`` are indexes into that run's failures."""

    verdict: str
    note: str = ""
    failures: tuple[int, ...] = ()


def report_page(
    runs: Sequence[ReportedRun], *, title: str | None = None, progress: Progress | None = None
) -> str:
    replays = []
    for run in runs:
        if progress:
            progress(f"replaying the failures of {run.name}")
        replays.append([list(_replays(games)) for games in run.games])
    return filled(
        "report.html",
        title=title or "Conformance report",
        runs=runs,
        names=headings(runs),
        rows={rule: [standing(run, rule) for run in runs] for rule in _rules(runs)},
        book=rule_book(),
        facts=_facts,
        details=_details,
        replays=replays,
        shell={"page": page_of(_PLACEHOLDER, None), "slot": json.dumps(_PLACEHOLDER)},
        script=asset("report.js"),
        replay_script=replay_script(),
    )


def headings(runs: Sequence[ReportedRun]) -> list[str]:
    """Each run's name, and after a shared name as much of its path as tells it from the others."""
    found = []
    for number, run in enumerate(runs, start=1):
        rivals = [other.path.parts for other in runs if other.name == run.name and other is not run]
        parts = run.path.parts
        tails = (parts[-length:] for length in range(1, len(parts) + 1))
        own = next((t for t in tails if all(rival[-len(t) :] != t for rival in rivals)), None)
        which = Path(*own).as_posix() if own else f"{run.path.as_posix()}, run {number}"
        if not run.report.name:
            found.append(which)
        else:
            found.append(f"{run.name} ({which})" if rivals else run.name)
    return found


def standing(run: ReportedRun, rule: str) -> Standing:
    """A rule is broken only if a failure is blamed on it, as its cases may fail for another's."""
    report = run.report
    blamed = tuple(at for at, failure in enumerate(report.failures) if _blamed(failure) == rule)
    if rule == _NO_RULE:
        return Standing("failed" if blamed else "none", failures=blamed)
    if blamed:
        return Standing("broken", failures=blamed)
    counts = report.by_rule.get(rule, {})
    tally = {outcome: n for outcome, n in counts.items() if n and outcome not in _NOT_RUN}
    passed = f"{tally.get('pass', 0)} of {sum(tally.values())} passed"
    if rule in report.untested or not tally:
        return Standing("untested", report.untested.get(rule, "no case was run"))
    if "known" in tally:
        return Standing("known failure", passed)
    if set(tally) != {"pass"}:
        return Standing("unclear", f"{passed}; the rest failed for another cause")
    return Standing("passes", passed)


def _blamed(failure: Failure) -> str:
    return failure.rules[0] if failure.rules and failure.outcome == "fail" else _NO_RULE


def _rules(runs: Sequence[ReportedRun]) -> list[str]:
    """The rows: the book's rules, any that only another release knows, and the row of no rule."""
    blamed = {_blamed(failure) for run in runs for failure in run.report.failures}
    named = {rule for run in runs for rule in (*run.report.by_rule, *run.report.untested)}
    rules = [*rule_book(), *sorted((blamed | named) - {*rule_book(), _NO_RULE})]
    return [*rules, _NO_RULE] if _NO_RULE in blamed else rules


def _facts(report: ConformanceReport) -> dict[str, str]:
    return _as_text(
        {
            "Stopped early": report.stopped,
            "Known to fail, but passed": ", ".join(report.unexpected_passes),
            "It plays other rules than it says; use this hello": report.plays_as,
            "Rules": report.rules,
            "Suite": report.version,
            "Seed": report.seed,
        }
    )


def _details(failure: Failure) -> dict[str, str]:
    details = {}
    if failure.expected is not None or failure.actual is not None:
        details["Expected"] = json.dumps(failure.expected, ensure_ascii=False)
        details["Got"] = json.dumps(failure.actual, ensure_ascii=False)
    details["The game"] = failure.game
    details["Its standard error"] = failure.stderr
    details["Run it again"] = failure.rerun
    return _as_text(details)


def _as_text(values: Mapping[str, object]) -> dict[str, str]:
    """The values that are not empty, as text, by their headings."""
    return {
        heading: value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        for heading, value in values.items()
        if value not in (None, "")
    }


def _replays(games: Sequence[Record]) -> Iterator[dict[str, Any]]:
    """Each opens at its last step. The odds matter only in a seat's record: a notepad's failure."""
    for game in games:
        with suppress(IllegalRecord):  # an illegal deal has no replay, but its text is shown
            data = tell(game, with_odds=not game.is_full).data
            yield data | {"firstStep": len(data["views"][0]["scenes"]) - 1}
