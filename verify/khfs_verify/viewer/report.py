"""Several conformance runs side by side, rule by rule, as one web page."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from khfs_ref import rule_book
from khfs_verify.deduction.legality import IllegalRecord
from khfs_verify.runtime.workers import Progress
from khfs_verify.viewer.page import asset, filled, page_of, replay_script
from khfs_verify.viewer.replay_data import tell
from khfs_verify.viewer.runs import ReportedFailure, ReportedRun

_SLOT = "the game goes here"
_NOT_RUN = ("unsupported", "not run", "skipped")


class Standing(NamedTuple):
    """How one run fared on one rule. ``failures`` are positions among that run's."""

    verdict: str
    note: str = ""
    failures: tuple[int, ...] = ()


def report_page(
    runs: Sequence[ReportedRun], *, title: str | None = None, progress: Progress | None = None
) -> str:
    rows = {rule: [standing(run, rule) for run in runs] for rule in _rules(runs)}
    stories = []
    for run in runs:
        if progress:
            progress(f"replaying the failures of {run.name}")
        stories.append([list(_stories(failure)) for failure in run.failures])
    names = [run.name for run in runs]
    return filled(
        "report.html",
        title=title or "Conformance report",
        runs=runs,
        names=[
            f"{run.name} ({run.file})" if names.count(run.name) > 1 else run.name for run in runs
        ],
        rows=rows,
        book=rule_book(),
        stories=stories,
        shell={"page": page_of(_SLOT, None), "slot": f'"{_SLOT}"'},
        script=asset("report.js"),
        replay_script=replay_script(),
    )


def standing(run: ReportedRun, rule: str) -> Standing:
    """A case can fail for another rule's fault, so only the first rule of a failure is broken."""
    blamed = tuple(at for at, failure in enumerate(run.failures) if _blamed(failure) == rule)
    tally = {key: n for key, n in run.by_rule.get(rule, {}).items() if key not in _NOT_RUN and n}
    passed = f"{tally.get('pass', 0)} of {sum(tally.values())} passed"
    if blamed:
        return Standing("broken" if rule else "failed", failures=blamed)
    if not rule:
        return Standing("none")
    if rule in run.untested or not tally:
        return Standing("untested", run.untested.get(rule, "no case was run"))
    if "known" in tally:
        return Standing("known failure", passed)
    if set(tally) != {"pass"}:
        return Standing("unclear", f"{passed}; the rest failed for another cause")
    return Standing("passes", passed)


def _blamed(failure: ReportedFailure) -> str:
    """The rule, or nothing if the program broke down or the failure is about no rule."""
    return failure.rules[0] if failure.rules and failure.outcome == "fail" else ""


def _rules(runs: Sequence[ReportedRun]) -> list[str]:
    """The book's, then any that only another release knows, then none for the other failures."""
    blamed = {_blamed(failure) for run in runs for failure in run.failures}
    named = blamed.union(*(run.by_rule for run in runs), *(run.untested for run in runs))
    return [*rule_book(), *sorted(named - {*rule_book(), ""}), *(blamed & {""})]


def _stories(failure: ReportedFailure) -> Iterator[dict[str, Any]]:
    """Each opens at its end. Only a notepad's failure, in a seat's record, is about the odds."""
    for game in failure.games:
        with suppress(IllegalRecord):  # an illegal deal has no replay, but its text is shown
            data = tell(game, with_odds=not game.is_full).data
            yield data | {"firstStep": len(data["views"][0]["scenes"]) - 1}
