"""Several conformance runs side by side, rule by rule, as one web page."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from khfs_ref import Record, rule_book
from khfs_verify.conformance.report import ConformanceReport, Failure
from khfs_verify.deduction.legality import IllegalRecord
from khfs_verify.runtime.workers import Progress
from khfs_verify.viewer.page import asset, filled, page_of, replay_script
from khfs_verify.viewer.replay_data import tell
from khfs_verify.viewer.runs import ReportedRun

# The page holds one replay page with this in place of its data, and fills that in for each game.
_PLACEHOLDER = "the game goes here"
_NO_RULE = ""  # the row of the crashes, and of the failures that are blamed on no rule
_NOT_RUN = ("unsupported", "not run", "skipped")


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
    names = [run.name for run in runs]
    return filled(
        "report.html",
        title=title or "Conformance report",
        runs=runs,
        names=[
            f"{run.name} ({run.file})" if names.count(run.name) > 1 else run.name for run in runs
        ],
        rows={rule: [standing(run, rule) for run in runs] for rule in _rules(runs)},
        book=rule_book(),
        facts=_facts,
        details=_details,
        replays=replays,
        shell={"page": page_of(_PLACEHOLDER, None), "slot": json.dumps(_PLACEHOLDER)},
        script=asset("report.js"),
        replay_script=replay_script(),
    )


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
