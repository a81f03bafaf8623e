"""What a check is, what it is given, and what it can find."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from random import Random

from khfs_verify.conformance.checks.noninterference import Leak
from khfs_verify.conformance.protocol.capabilities import Offer
from khfs_verify.conformance.protocol.connection import Breakdown
from khfs_verify.conformance.protocol.program import Difference, Program
from khfs_verify.conformance.report import Failure
from khfs_verify.conformance.scripts import Script


class Unsupported(Exception):
    """The implementation does not offer what this check needs."""


class Complaint(Exception):
    """A fault that is not one wrong reply in a game, and so comes ready to be reported.

    Complaints with the same ``cause`` are one failure.
    """

    def __init__(self, failure: Failure, cause: object = None) -> None:
        super().__init__(failure.summary)
        self.failure = failure
        self.cause = cause or failure.rules or failure.summary

    @classmethod
    def of(cls, rule: str | None, problem: str) -> "Complaint":
        """With no rule, it is against the protocol."""
        return cls(Failure("", "fail", (rule,) if rule else (), problem))


Finding = Difference | Leak | Breakdown | Complaint
Games = Callable[[Offer, Random], Iterable[Script]]


@dataclass(frozen=True)
class CheckContext:
    program: Program
    offer: Offer
    random: Random
    leaking_keys: set[str]
    also_found: list[Difference] = field(default_factory=list)


@dataclass(frozen=True)
class Check:
    """``games`` is set if the check does no more than play them, so that they can be exported."""

    id: str
    covers: tuple[str, ...]
    run: Callable[[CheckContext], Difference | Leak | None] = field(repr=False)
    games: Games | None = field(default=None, repr=False)

    @classmethod
    def playing(cls, case: str, covers: tuple[str, ...], games: Games) -> "Check":
        def run(context: CheckContext) -> Difference | None:
            is_tried = False
            for script in filter(context.offer.admits, games(context.offer, context.random)):
                if difference := context.program.play(script):
                    return difference
                is_tried = True
            if not is_tried:
                raise Unsupported
            return None

        return cls(case, covers, run, games)

    def random(self, seed: int) -> Random:
        """Its own source of chance, so that a case is the same whichever others are run."""
        return Random(f"{seed} {self.id}")
