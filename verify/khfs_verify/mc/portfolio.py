"""Several ways to look for a game or a proof, at several tables, taking turns on one clock."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from time import monotonic, process_time
from typing import Generic, TypeVar

from khfs_verify.runtime.errors import Undecided
from khfs_verify.solvers.obligations import Obligation

T = TypeVar("T")
Proof = Callable[[], list[Obligation]]


class Clock:
    def __init__(self, seconds: float, progress: Callable[[str], None] = lambda _: None) -> None:
        self.seconds, self.progress, self._deadline = seconds, progress, monotonic() + seconds

    @property
    def left(self) -> float:
        return max(0.0, self._deadline - monotonic())

    def share(self, part: float) -> "Clock":
        return Clock(self.left * part, self.progress)


@dataclass
class Method:
    """Each of its ``turns`` is a short piece of work. It gets none before the others have had its
    ``delay`` in seconds of computing. One that only ``proves`` goes on when searching has ended."""

    turns: Iterator[None]
    delay: float = 0.0
    proves: bool = False
    _spent: float = 0.0
    _last: float = 0.0

    @property
    def due(self) -> float:
        """The next turn is likely to be longer than the last."""
        return self.delay + self._spent + 2 * self._last

    def take_turn(self) -> bool:
        began = process_time()
        goes_on = next(self.turns, False) is None
        self._last = process_time() - began
        self._spent += self._last
        return goes_on


@dataclass
class TableState(Generic[T]):
    """What is known at one table. No game of up to ``cleared`` actions is one of those sought, and
    none has more than ``most``. ``found`` is one, of ``length`` actions."""

    seats: int
    cleared: int = -1
    most: float = math.inf
    found: T | None = None
    length: float = math.inf
    proof: Proof | None = None
    gave_up: list[str] = field(default_factory=list)
    methods: list[Method] = field(default_factory=list)

    @property
    def is_impossible(self) -> bool:
        return self.proof is not None or self.cleared >= self.most

    def clear(self, actions: int) -> None:
        self.cleared = max(self.cleared, actions)

    def offer(self, found: T, length: int) -> None:
        if length < self.length:
            self.found, self.length = found, length


@dataclass(frozen=True)
class Outcome(Generic[T]):
    """``best`` is the table with the shortest game found, the first of them if several tie."""

    tables: Sequence[TableState[T]]
    depth: float

    @property
    def best(self) -> TableState[T] | None:
        best = min(self.tables, key=lambda table: table.length)
        return best if best.found is not None and best.length <= self.depth else None

    @property
    def is_impossible(self) -> bool:
        return all(table.is_impossible for table in self.tables)

    @property
    def cleared(self) -> int:
        unsettled = [table.cleared for table in self.tables if not table.is_impossible]
        return int(min(self.depth, min(unsettled or [max(t.cleared for t in self.tables)])))

    @property
    def is_shortest(self) -> bool:
        return self.best is not None and self.cleared >= self.best.length - 1

    @property
    def ruled_out(self) -> str:
        if self.cleared < 0:
            return "no game is ruled out"
        return f"games of up to {self.cleared} action{'s' * (self.cleared != 1)} are ruled out"

    @property
    def gave_up(self) -> list[str]:
        return list(dict.fromkeys(reason for table in self.tables for reason in table.gave_up))

    def open_methods(self) -> list[tuple[TableState[T], Method]]:
        best, methods = self.best, []
        worth = best.length if best else self.depth
        for table in self.tables:
            worth -= table is best
            if not table.is_impossible and table.cleared < table.length - 1:
                is_searching = table.cleared < worth
                wanted = (m for m in table.methods if is_searching or (m.proves and not best))
                methods += [(table, method) for method in wanted]
        return methods


def race(
    tables: Sequence[TableState[T]],
    clock: Clock,
    depth: float = math.inf,
    patience: float = math.inf,
) -> Outcome[T]:
    """Until all is known or the time is up. Once there is a game, also until ``patience`` seconds
    of computing have brought neither a shorter one nor another length ruled out."""
    outcome, gap, narrowed_at = Outcome(tables, depth), math.inf, math.inf
    while (methods := outcome.open_methods()) and clock.left:
        table, method = min(methods, key=lambda pair: pair[1].due)
        found = f"; found one of {outcome.best.length}" if outcome.best else ""
        clock.progress(f"{table.seats} seats: games of {table.cleared + 1} actions{found}")
        try:
            goes_on = method.take_turn()
        except Undecided as reason:
            goes_on = False
            table.gave_up += [] if re.search("time|cancel", str(reason)) else [str(reason)]
        if not goes_on:
            table.methods.remove(method)
        if outcome.best and outcome.best.length - outcome.cleared < gap:
            gap, narrowed_at = outcome.best.length - outcome.cleared, process_time()
        if process_time() >= narrowed_at + patience:
            break
    for table in tables:
        table.methods.clear()
    return outcome
