"""What a conformance run found.

These two classes declare the JSON of ``khfs conform --json``, for its writer and for its reader.
Files of earlier releases must keep opening, so a new field needs a default.
"""

from collections import Counter
from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from khfs_verify.conformance.protocol.connection import CaseOutcome
else:
    CaseOutcome = str  # what the reader checks, since a later release may have more outcomes


@dataclass
class Failure:
    """One cause of failure, shown on the shortest game found.

    ``case`` is the first case that showed it and ``cases`` are all that did. ``rules`` are IDs,
    the likeliest first. ``actions`` are the shrunk game's, as JSON, and ``game`` is its text.
    ``record`` has its legal actions in the format of a record. For a leak, ``twin`` is the record
    of a second game that should have looked the same. ``request`` is the ``op`` that got no usable
    reply, if no game is to blame. ``reasoning`` is the kind that a notepad lacks.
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
    record: dict[str, Any] | None = None
    twin: dict[str, Any] | None = None
    request: str | None = None
    reasoning: str | None = None

    def to_json(self) -> dict[str, Any]:
        """The failure as ``khfs conform --json`` prints it."""
        return {**_by_field(self), "rules": list(self.rules)}


@dataclass
class ConformanceReport:
    """The result of testing one program.

    ``outcomes`` has every selected case. ``stopped`` says why a run ended early, if it did.
    ``rules`` are those of ``hello``. ``untested`` says why a rule could not be tried, and
    ``by_rule`` counts the outcomes of each rule's cases. If another rule set explains the
    failures, ``plays_as`` is the ``hello`` that declares it.

    ``known_failures`` are the cases all of whose failures are excused, and ``known_causes`` the
    causes that excused any. ``unexpected_passes`` has the cases and the causes that are stale.
    """

    name: str = ""
    outcomes: dict[str, CaseOutcome] = field(default_factory=dict)
    failures: list[Failure] = field(default_factory=list)
    known_failures: list[str] = field(default_factory=list)
    unexpected_passes: list[str] = field(default_factory=list)
    stopped: str = ""
    seconds: float = 0.0
    version: str = ""
    seed: int | None = None
    hello: dict[str, Any] | None = None
    rules: dict[str, Any] | None = None
    untested: dict[str, str] = field(default_factory=dict)
    by_rule: dict[str, dict[str, int]] = field(default_factory=dict)
    plays_as: dict[str, Any] | None = None
    known_causes: list[str] = field(default_factory=list)

    @property
    def ok(self) -> bool:
        """Whether something was tested, and the cases that failed are just the known failures."""
        is_tested = bool(self.known_failures) or "pass" in self.outcomes.values()
        return is_tested and not (self.failures or self.unexpected_passes or self.stopped)

    @property
    def counts(self) -> dict[CaseOutcome, int]:
        """How many cases had each outcome."""
        return dict(Counter(self.outcomes.values()))

    def to_json(self) -> dict[str, Any]:
        """The report as ``khfs conform --json`` prints it."""
        failures = [failure.to_json() for failure in self.failures]
        return {"ok": self.ok, "counts": self.counts, **_by_field(self), "failures": failures}


def _by_field(value: Failure | ConformanceReport) -> dict[str, Any]:
    return {each.name: getattr(value, each.name) for each in fields(value)}
