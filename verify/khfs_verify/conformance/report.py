"""What a conformance run found."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from khfs_verify.conformance.transport.connection import CaseOutcome

FAILING: tuple[CaseOutcome, ...] = ("fail", "crash", "timeout", "protocol error")


@dataclass
class Failure:
    """One cause of failure, shown on the shortest game found.

    ``case`` is the first case that showed it and ``cases`` are all that did. ``rules`` are IDs,
    the likeliest first. ``actions`` are the shrunk game's, as JSON, and ``game`` is its text.
    """

    case: str
    outcome: CaseOutcome
    rules: tuple[str, ...]
    summary: str
    actions: list[dict[str, Any]] = field(default_factory=list)
    deal: dict[str, Any] | None = None
    game: str = ""
    expected: Any = None
    actual: Any = None
    hints: list[str] = field(default_factory=list)
    stderr: str = ""
    rerun: str = ""
    cases: list[str] = field(default_factory=list)


@dataclass
class ConformanceReport:
    """``outcomes`` has every selected case. ``stopped`` says why a run ended early, if it did."""

    name: str = ""
    outcomes: dict[str, CaseOutcome] = field(default_factory=dict)
    failures: list[Failure] = field(default_factory=list)
    known_failures: list[str] = field(default_factory=list)
    unexpected_passes: list[str] = field(default_factory=list)
    stopped: str = ""
    seconds: float = 0.0

    @property
    def ok(self) -> bool:
        """Something was tested, and nothing failed but the known failures, and all of those."""
        is_tested = bool(self.known_failures) or "pass" in self.outcomes.values()
        return is_tested and not (self.failures or self.unexpected_passes or self.stopped)

    @property
    def counts(self) -> dict[CaseOutcome, int]:
        """How many cases had each outcome."""
        return dict(Counter(self.outcomes.values()))

    def to_json(self) -> dict[str, Any]:
        """The report as ``khfs conform --json`` prints it."""
        failures = [{**vars(failure), "rules": list(failure.rules)} for failure in self.failures]
        return {"ok": self.ok, "counts": self.counts, **vars(self), "failures": failures}
