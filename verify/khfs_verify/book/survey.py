"""All that is worked out for a book. The jobs share one pool, and their answers are cached."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any, NamedTuple

import msgspec

from khfs_ref.errors import quote
from khfs_verify.book import verdicts
from khfs_verify.book.cache import Cache
from khfs_verify.book.examples import examples
from khfs_verify.book.fairness import Fairness
from khfs_verify.book.playability import Playability
from khfs_verify.book.trial import Trial
from khfs_verify.book.variant import Variant
from khfs_verify.book.verdicts import Differences, Limits, Verdict
from khfs_verify.claims.claim_file import NamedClaim, rules_for
from khfs_verify.proofs.run import TheoremResult
from khfs_verify.runtime.workers import Workers
from khfs_verify.theorems import THEOREMS
from khfs_verify.theorems.ending import the_game_can_always_be_ended


class Answer(NamedTuple):
    """A designer's claim, and its result as JSON."""

    claim: NamedClaim
    result: dict[str, Any]

    @property
    def verdict(self) -> Verdict:
        return msgspec.convert(self.result, Verdict)


@dataclass(frozen=True)
class Survey:
    """A variant with no deal has only its ``playability``."""

    playability: Playability
    answers: Sequence[Answer] = ()
    differences: Differences | None = None
    fairness: Fairness | None = None

    def to_json(self) -> dict[str, Any]:
        """As ``khfs book --json`` prints it."""
        claims = [{"name": each.claim.name, **each.result} for each in self.answers]
        return {**self.playability.to_json(), "claims": claims}


def survey(
    variant: Variant,
    claims: Sequence[NamedClaim],
    games: int,
    limits: Limits,
    workers: Workers,
    cache: Cache,
) -> Survey:
    rules, players = variant.rules, variant.players
    tables = cache.start(workers, "the deals", verdicts.tables, rules, players, limits)()
    if not tables.seats:
        return Survey(Playability(tables, ()))

    trial = Trial(variant, tables.seats[0], games, workers, cache) if games else None
    theorem_jobs = [
        cache.start(
            workers,
            f"theorems: {subject}",
            verdicts.theorems,
            *(rules, players, tables.seats, ids, limits),
        )
        for subject, ids in _theorems_by_subject().items()
    ]
    claim_jobs = [
        cache.start(
            workers,
            f"the claim {quote(claim.name)}",
            verdicts.claim,
            *(claim.formula.strip(), claim.is_can, rules_for(claim, rules), players, limits),
        )
        for claim in claims
    ]
    comparison = cache.start(
        workers, "the differences", verdicts.differences, rules, variant.base, players, limits
    )
    examples_job = cache.start(workers, "the examples", examples, rules, tables.seats[0])
    simulation = trial.go_on() if trial else lambda: None

    results = [TheoremResult.from_json(each) for job in theorem_jobs for each in job()]
    answers = [Answer(claim, job()) for claim, job in zip(claims, claim_jobs, strict=True)]
    differences = comparison()
    examples_job()  # the directives find them in the cache
    return Survey(Playability(tables, results), answers, differences, simulation())


def _theorems_by_subject() -> dict[str, list[str]]:
    """A job ends after the search for a forced guess, which may leave its worker spent."""
    first_of_a_job = the_game_can_always_be_ended
    grouped = groupby(THEOREMS.values(), lambda t: "the end" if t is first_of_a_job else t.subject)
    return {subject: [theorem.id for theorem in theorems] for subject, theorems in grouped}
