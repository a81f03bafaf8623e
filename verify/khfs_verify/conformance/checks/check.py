"""A check is one case of a run. This is what it is given, and what it can find."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from random import Random

from khfs_ref import Record
from khfs_verify.conformance.checks.noninterference import Leak
from khfs_verify.conformance.protocol.capabilities import Capabilities
from khfs_verify.conformance.protocol.connection import ReplyError
from khfs_verify.conformance.protocol.program import Counterexample, Program
from khfs_verify.conformance.report import Failure
from khfs_verify.conformance.scripts import Script

Games = Callable[[Capabilities, Random], Iterable[Script]]
Records = Callable[[Capabilities, Random], Iterable[Record]]


@dataclass(frozen=True)
class Check:
    """A case under its ID, with the rules that it covers.

    ``run`` returns None for a pass. It may raise :class:`Unsupported`, :class:`Violation` or
    :class:`ReplyError`. ``games`` or ``records`` is set if it only sends those, for export.
    """

    id: str
    covers: tuple[str, ...]
    run: Callable[["CheckContext"], Counterexample | Leak | None] = field(repr=False)
    games: Games | None = field(default=None, repr=False)
    records: Records | None = field(default=None, repr=False)

    @classmethod
    def playing(cls, case: str, covers: tuple[str, ...], games: Games) -> "Check":
        """A check that plays each of the games that the program supports."""

        def run(context: CheckContext) -> Counterexample | None:
            capabilities = context.capabilities
            is_tried = False
            for script in filter(capabilities.admits, games(capabilities, context.random)):
                if found := context.program.play(script):
                    return found
                is_tried = True
            if not is_tried:
                raise Unsupported
            return None

        return cls(case, covers, run, games)

    def random(self, seed: int) -> Random:
        """A generator for this case alone, so that it is the same whichever others are run."""
        return Random(f"{seed} {self.id}")


@dataclass(frozen=True)
class CheckContext:
    """What a check runs with.

    ``leaking_keys`` is shared by the whole run.
    """

    program: Program
    capabilities: Capabilities
    random: Random
    leaking_keys: set[str | None]


class Unsupported(Exception):
    """The program lacks what this check needs."""


class Violation(Exception):
    """A failure that has no script to shrink, such as an unfair shuffle, ready to be reported.

    Violations with the same ``cause`` are reported as one failure. Only the first is described, so
    a ``failure`` that takes long to make can be given as a function.
    """

    def __init__(self, failure: Failure | Callable[[], Failure], cause: object) -> None:
        super().__init__(cause)
        self._failure = failure
        self.cause = cause

    def failure(self) -> Failure:
        return self._failure() if callable(self._failure) else self._failure

    @classmethod
    def of(cls, rule: str | None, problem: str) -> "Violation":
        """A violation of a rule or, with none, of the protocol."""
        return cls(Failure("", "fail", (rule,) if rule else (), problem), rule or problem)


Finding = Counterexample | Leak | ReplyError | Violation
