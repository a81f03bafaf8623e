"""Binary decision diagrams within a budget of time and memory. Every manager is made here."""

import gc
import math
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from time import monotonic
from typing import TypeAlias, TypeVar

from oxidd.bcdd import BCDDFunction, BCDDManager
from oxidd.util import DDMemoryError

from khfs_verify.runtime.errors import Undecided

Set: TypeAlias = BCDDFunction
T = TypeVar("T")
DEFAULT_SECONDS = 30.0
DEFAULT_MEGABYTES = 500
_BYTES_PER_NODE = 48  # with its share of the tables and of the cache
_MEGABYTES_BESIDES = 100  # for Python and its libraries
_MOST_MEGABYTES = 8_000  # the nodes' addresses are reserved at once, and a refusal ends the process
_CACHE_ENTRIES = 1 << 20
_GLANCE = 0.1  # seconds between looks at the clock; a longer wait is deaf to Ctrl-C on Windows


class Diagrams:
    """The time starts now. Either budget may be infinite."""

    def __init__(
        self, seconds: float = DEFAULT_SECONDS, megabytes: float = DEFAULT_MEGABYTES
    ) -> None:
        self._megabytes = min(megabytes, _MOST_MEGABYTES)
        room = max(1, self._megabytes - _MEGABYTES_BESIDES)
        self._capacity = int(room * 1_000_000 / _BYTES_PER_NODE)
        self._collect_at = self._capacity // 4
        self.manager = BCDDManager(self._capacity, min(self._capacity // 4, _CACHE_ENTRIES), 1)
        self.everything, self.nothing = self.manager.true(), self.manager.false()
        self.allow(seconds)

    def allow(self, seconds: float) -> None:
        """Start the time again."""
        self._seconds = seconds if seconds < threading.TIMEOUT_MAX else math.inf
        self._deadline = monotonic() + self._seconds

    def variables(self, count: int) -> list[Set]:
        """So many new variables, each below all before it."""
        return list(map(self.manager.var, self.manager.add_vars(count)))

    def first_variables(self, count: int) -> list[Set]:
        """The topmost variables, for work that gives them a meaning of its own for a while."""
        self.manager.add_vars(max(0, count - self.manager.num_vars()))
        return list(map(self.manager.var, range(count)))

    def constant(self, value: bool) -> Set:
        return self.everything if value else self.nothing

    def all_of(self, sets: Iterable[Set]) -> Set:
        result = self.everything
        for each in sets:
            self.checkpoint()
            result &= each
        return result

    def any_of(self, sets: Iterable[Set]) -> Set:
        return ~self.all_of(~each for each in sets)

    def cube(self, literals: Iterable[Set]) -> Set:
        """The conjunction of variables or their negations."""
        result = self.everything
        for literal in _bottom_up(literals):
            result &= literal
        return result

    def exactly(self, number: int, sets: Iterable[Set]) -> Set:
        return self._counted(number, sets, with_more=self.nothing)

    def at_least(self, number: int, sets: Iterable[Set]) -> Set:
        return self._counted(max(0, number), sets, with_more=self.everything)

    def _counted(self, number: int, sets: Iterable[Set], with_more: Set) -> Set:
        by_count = [self.everything, *[self.nothing] * number]
        for each in _bottom_up(sets):
            self.checkpoint()
            by_count = list(map(each.ite, [with_more, *by_count[:-1]], by_count))
        return by_count[number]

    def checkpoint(self) -> None:
        """Call this between steps. OxiDD frees no node until it is told to collect."""
        if monotonic() > self._deadline:
            raise self._out_of_time()
        if self.manager.approx_num_inner_nodes() > self._collect_at:
            gc.collect()  # a set in a dead cycle of objects would keep its nodes
            self.manager.gc()
            live = self.manager.num_inner_nodes()
            self._collect_at = live + (self._capacity - live) // 4

    def run(self, work: Callable[[], T]) -> T:
        """Raises :class:`Undecided` past either budget.

        One operation can outlast the time, and cannot be interrupted. So the work has a thread of
        its own, which is left on time or on Ctrl-C, and ends at its next checkpoint.
        """
        result: Future[T] = Future()

        def attempt() -> None:
            try:
                result.set_result(work())
            except BaseException as error:
                result.set_exception(error)

        thread = threading.Thread(target=attempt, daemon=True)
        try:
            thread.start()
            while thread.is_alive():
                if monotonic() > self._deadline:
                    raise self._out_of_time()
                thread.join(_GLANCE)
        except BaseException:
            self._deadline = -math.inf
            raise
        if isinstance(result.exception(), DDMemoryError):
            raise Undecided(f"the memory budget of {self._megabytes:g} MB ran out")
        return result.result()

    def _out_of_time(self) -> Undecided:
        return Undecided(f"the time budget of {self._seconds:g} s ran out")


def _bottom_up(sets: Iterable[Set]) -> list[Set]:
    return sorted(sets, key=lambda each: -(each.node_level() or 0))
