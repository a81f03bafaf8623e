"""A portfolio: several methods take turns at several reachability tasks.

No method is best for every system, and each can use what the others have established. A method is
a generator that does a little work, writes what it has shown into its :class:`Task`, and yields.
Of those that are ready, the one that has had the least time goes next. A method that has handed its
work to another core is not ready until that is done, so several cores are busy at once.

The portfolio adds no reasoning of its own but this: if no run is longer than n steps, and there is
none of up to n steps, then there is none. If one method finds a run that another has ruled out,
there is no outcome at all.
"""

import math
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Generic, NamedTuple, TypeVar

from khfs_verify.runtime.background import NAP_SECONDS, Turns, megabytes_in_use
from khfs_verify.runtime.deadline import Deadline
from khfs_verify.runtime.errors import CheckFailed, OutOfMemory, Undecided
from khfs_verify.runtime.solver_thread import stop_if_cancelled
from khfs_verify.solvers.obligations import Obligation

T = TypeVar("T")

_SECONDS_BETWEEN_WEIGHINGS = 0.5
_SECONDS_OF_FAVOUR = 2.0  # the most by which a large share puts a method ahead


class Pace(NamedTuple):
    """A method waits until the others have had ``delay`` seconds, and then gets its ``share``."""

    delay: float = 0.0
    share: float = 1.0


@dataclass
class Method:
    """``turns`` does a short piece of work before each yield.

    One that ``can_find`` runs while a shorter run may exist within the depth limit. One that
    ``can_prove`` runs until there is a run or a certificate.
    """

    turns: Turns[None]
    pace: Pace = field(default_factory=Pace)
    can_find: bool = False
    can_prove: bool = False
    _seconds_spent: float = 0.0
    _last_turn: float = 0.0
    _is_ready: Callable[[], bool] | None = None

    @property
    def is_ready(self) -> bool:
        return self._is_ready is None or self._is_ready()

    def priority(self, *, keeps_pace: bool) -> float:
        """The lowest goes next. A turn is expected to take as long as the one before it."""
        if not keeps_pace:
            return self._seconds_spent
        seconds = self._seconds_spent + self._last_turn
        return self.pace.delay + max(seconds / self.pace.share, seconds - _SECONDS_OF_FAVOUR)

    def take_turn(self) -> bool:
        """Returns whether the method has more to do."""
        began = time.perf_counter()
        try:
            self._is_ready = next(self.turns)
        except StopIteration:
            return False
        self._last_turn = time.perf_counter() - began
        self._seconds_spent += self._last_turn
        return True


@dataclass
class Task(Generic[T]):
    """What the methods have established about the runs of one system into its goal."""

    methods: list[Method] = field(default_factory=list)
    cleared: int = -1  # no run has up to so many steps
    longest: float = math.inf  # no run has more steps; -1 if there is no run
    witness: T | None = None  # the shortest run found, in the caller's terms
    length: float = math.inf  # its steps
    certificate: list[Obligation] | None = None  # that there is no run; Z3 has discharged it
    failures: list[Undecided] = field(default_factory=list)  # why methods gave up
    is_search_paused: bool = False  # a proof is near, and should have the cores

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

    def check_consistency(self) -> None:
        is_ruled_out = self.is_unreachable or not self.cleared < self.length <= self.longest
        if self.witness is not None and is_ruled_out:
            raise CheckFailed(f"a method has ruled out a run of {self.length} steps that exists")

    def close(self, which: Callable[[Method], bool] = lambda _: True) -> None:
        """End methods, which stops their solvers and frees their diagrams."""
        for method in list(filter(which, self.methods)):
            self.methods.remove(method)
            method.turns.close()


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
    def is_certified(self) -> bool:
        return all(task.certificate is not None for task in self.tasks.values())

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
    def failures(self) -> list[Undecided]:
        """Of the tasks that have no certificate."""
        open_tasks = (task for task in self.tasks.values() if task.certificate is None)
        return [failure for task in open_tasks for failure in task.failures]


class Limits(NamedTuple):
    """When to stop. With ``any_run``, that is as soon as one is found.

    Otherwise the search for a shortest run also stops if several lengths are left, and ``patience``
    seconds have brought neither a shorter run nor another length cleared. That is also the time for
    a certificate, once it is known that there is no run. ``megabytes`` is what the search may add
    to the memory in use. Past ``search_seconds``, only the work on such a certificate goes on.
    """

    deadline: Deadline
    depth: float = math.inf
    any_run: bool = False
    patience: float = math.inf
    megabytes: float = math.inf
    search_seconds: float = math.inf


def run_portfolio(
    tasks: Mapping[int, Task[T]],
    limits: Limits,
    before_turn: Callable[[int, Outcome[T]], None] = lambda key, outcome: None,
) -> Outcome[T]:
    """Run the tasks' methods until nothing is left to settle, or a limit is reached."""
    outcome = Outcome(tasks, limits.depth)
    watch = _Watch(outcome, limits)
    try:
        while (methods := _useful_methods(outcome)) and not watch.says_stop():
            stop_if_cancelled()
            paused = [] if outcome.found else [k for k in tasks if tasks[k].is_search_paused]
            ready = [
                (key, method)
                for key, method in methods
                if method.is_ready and (method.can_prove or key not in paused)
            ]
            if not ready:
                time.sleep(NAP_SECONDS)
                continue
            is_open = outcome.found is None  # the paces are for finding a first answer
            key, method = min(ready, key=lambda pair: pair[1].priority(keeps_pace=is_open))
            before_turn(key, outcome)
            _take_turn(tasks[key], method)
            if tasks[key].witness is not None:  # no proof can matter now
                for task in tasks.values():
                    task.close(lambda method: not method.can_find)
    finally:
        for task in tasks.values():
            task.close()
    return outcome


class _Watch(Generic[T]):
    """Watches the limits. If it is the memory that runs out, it tells the tasks."""

    def __init__(self, outcome: Outcome[T], limits: Limits) -> None:
        self._outcome = outcome
        self._limits = limits
        self._most_megabytes = megabytes_in_use() + limits.megabytes
        self._next_weighing = Deadline(_SECONDS_BETWEEN_WEIGHINGS)
        self._gap = math.inf  # between the run found and the lengths cleared
        self._patience = Deadline()
        self._search = Deadline(limits.search_seconds)

    def says_stop(self) -> bool:
        return not self._limits.deadline.left or self._has_enough() or self._is_out_of_memory()

    def _has_enough(self) -> bool:
        found = self._outcome.found
        if not (self._search.left or self._outcome.is_unreachable):
            return True
        if found is None and not self._outcome.is_unreachable:
            return False
        gap = found.length - self._outcome.cleared if found else 0
        if gap < self._gap:
            self._gap, self._patience = gap, Deadline(self._limits.patience)
        if found and (self._limits.any_run or gap <= 2):
            return self._limits.any_run
        return not self._patience.left

    def _is_out_of_memory(self) -> bool:
        if self._next_weighing.left:
            return False
        self._next_weighing = Deadline(_SECONDS_BETWEEN_WEIGHINGS)
        if megabytes_in_use() <= self._most_megabytes:
            return False
        for task in self._outcome.tasks.values():
            task.failures.append(OutOfMemory("the memory budget ran out"))
        return True


def _take_turn(task: Task[T], method: Method) -> None:
    has_more = False
    try:
        has_more = method.take_turn()
    except Undecided as reason:
        task.failures.append(type(reason)(*reason.args))  # its traceback would keep the method
    if not has_more:
        task.methods.remove(method)
    task.check_consistency()
    if task.certificate is not None:
        task.close()


def _useful_methods(outcome: Outcome[T]) -> list[tuple[int, Method]]:
    """The methods that could still change the outcome, each with the key of its task."""
    found = outcome.found
    longest_useful = found.length if found else outcome.depth
    wants_proof = all(task.witness is None for task in outcome.tasks.values())
    methods = []
    for key, task in outcome.tasks.items():
        if found and key == found.key:
            longest_useful -= 1  # an earlier task wins a tie, and this or a later one does not
        wants_run = not task.is_unreachable and task.cleared < min(longest_useful, task.length - 1)
        for method in task.methods:
            if (method.can_find and wants_run) or (method.can_prove and wants_proof):
                methods.append((key, method))
    return methods
