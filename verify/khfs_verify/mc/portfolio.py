"""A portfolio: several methods take turns at several reachability tasks, on one thread.

No method is best for every system, and each can use what the others have established. A method is
a generator that does a little work, writes what it has shown into its :class:`Task`, and yields.
The method that has had the least processor time goes next.

The portfolio adds no reasoning of its own but this: if no run is longer than n steps, and there is
none of up to n steps, then there is none.
"""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Generic, NamedTuple, TypeVar

from khfs_verify.runtime.deadline import Deadline
from khfs_verify.runtime.errors import OutOfTime, Undecided
from khfs_verify.runtime.solver_thread import stop_if_cancelled
from khfs_verify.solvers.obligations import Obligation
from khfs_verify.solvers.sat import processor_time

T = TypeVar("T")


@dataclass
class Method:
    """``turns`` does a short piece of work before each yield.

    It waits until the other methods have had ``delay`` seconds each. One that ``can_prove`` goes
    on when the depth limit has been reached.
    """

    turns: Iterator[None]
    delay: float = 0.0
    can_prove: bool = False
    _seconds_spent: float = 0.0
    _last_turn: float = 0.0

    @property
    def priority(self) -> float:
        """The lowest goes next. A turn is expected to take twice as long as the one before it."""
        return self.delay + self._seconds_spent + 2 * self._last_turn

    def take_turn(self) -> bool:
        """Returns whether the method has more to do."""
        began = processor_time()
        try:
            next(self.turns)
        except StopIteration:
            return False
        self._last_turn = processor_time() - began
        self._seconds_spent += self._last_turn
        return True


@dataclass
class Task(Generic[T]):
    """What the methods have established about the runs of one system into its goal."""

    methods: list[Method] = field(default_factory=list)
    cleared: int = -1  # no run has up to so many steps
    longest: float = math.inf  # no run has more steps
    witness: T | None = None  # the shortest run found, in the caller's terms
    length: float = math.inf  # its steps
    certificate: Callable[[], list[Obligation]] | None = None  # of a proof that there is no run
    failures: list[str] = field(default_factory=list)  # why methods gave up, if not for time

    @property
    def is_unreachable(self) -> bool:
        return self.certificate is not None or self.cleared >= self.longest

    def clear(self, steps: int) -> None:
        """Record that no run has up to so many steps."""
        self.cleared = max(self.cleared, steps)

    def offer(self, witness: T, length: int) -> None:
        """Record a run, unless one as short is known."""
        if length < self.length:
            self.witness = witness
            self.length = length


class Found(NamedTuple, Generic[T]):
    key: int  # of its task
    witness: T
    length: int


@dataclass(frozen=True)
class Outcome(Generic[T]):
    """What is established about all the tasks together. Runs longer than ``depth`` do not count."""

    tasks: Mapping[int, Task[T]]
    depth: float

    @property
    def found(self) -> Found[T] | None:
        """The shortest run found; of the first task, if several tie."""
        key, task = min(self.tasks.items(), key=lambda item: item[1].length)
        if task.witness is None or task.length > self.depth:
            return None
        return Found(key, task.witness, int(task.length))

    @property
    def is_unreachable(self) -> bool:
        return all(task.is_unreachable for task in self.tasks.values())

    @property
    def cleared(self) -> int:
        """No task has a run of up to so many steps."""
        tasks = self.tasks.values()
        still_open = [task.cleared for task in tasks if not task.is_unreachable]
        cleared = min(still_open) if still_open else max(task.cleared for task in tasks)
        return int(min(cleared, self.depth))

    @property
    def is_shortest(self) -> bool:
        return self.found is not None and self.cleared >= self.found.length - 1

    @property
    def failures(self) -> list[str]:
        reasons = (reason for task in self.tasks.values() for reason in task.failures)
        return list(dict.fromkeys(reasons))


def run_portfolio(
    tasks: Mapping[int, Task[T]],
    deadline: Deadline,
    depth: float = math.inf,
    patience: float = math.inf,
    before_turn: Callable[[int, Outcome[T]], None] = lambda key, outcome: None,
) -> Outcome[T]:
    """Run the tasks' methods until nothing is left to settle, or the deadline has passed.

    Once a run is found, it also stops when ``patience`` seconds of processor time have brought
    neither a shorter run nor another length cleared.
    """
    outcome = Outcome(tasks, depth)
    gap = math.inf  # between the run found and the lengths cleared
    give_up_at = math.inf
    while (methods := _useful_methods(outcome)) and deadline.left:
        stop_if_cancelled()
        key, method = min(methods, key=lambda pair: pair[1].priority)
        before_turn(key, outcome)
        _take_turn(tasks[key], method)
        if outcome.found and outcome.found.length - outcome.cleared < gap:
            gap = outcome.found.length - outcome.cleared
            give_up_at = processor_time() + patience
        if processor_time() >= give_up_at:
            break
    for task in tasks.values():
        task.methods.clear()  # which frees their solvers and diagrams
    return outcome


def _take_turn(task: Task[T], method: Method) -> None:
    try:
        if method.take_turn():
            return
    except OutOfTime:
        pass
    except Undecided as reason:
        task.failures.append(str(reason))
    task.methods.remove(method)


def _useful_methods(outcome: Outcome[T]) -> list[tuple[int, Method]]:
    """The methods that could still change the outcome, each with the key of its task."""
    found = outcome.found
    longest_useful = found.length if found else outcome.depth
    methods = []
    for key, task in outcome.tasks.items():
        if found and key == found.key:
            longest_useful -= 1  # an earlier task wins a tie, and this or a later one does not
        if task.is_unreachable or task.cleared >= task.length - 1:
            continue
        for method in task.methods:
            if task.cleared < longest_useful or (method.can_prove and not found):
                methods.append((key, method))
    return methods
