"""Binary decision diagrams by OxiDD, within a budget of time and memory.

Every manager is made here. Running out of either budget raises :class:`Undecided`.
"""

import gc
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from functools import cache, cached_property, partial
from typing import Concatenate, ParamSpec, TypeAlias, TypeVar, cast

from oxidd.bcdd import BCDDFunction, BCDDManager
from oxidd.util import DDMemoryError

from khfs_verify.runtime.background import Turns, finished
from khfs_verify.runtime.deadline import Deadline
from khfs_verify.runtime.errors import OutOfMemory
from khfs_verify.runtime.solver_thread import ABANDONED_THREAD, POLL_SECONDS

Bdd: TypeAlias = BCDDFunction
Owner = TypeVar("Owner")
P = ParamSpec("P")
T = TypeVar("T")

DEFAULT_SECONDS = 30.0
DEFAULT_MEGABYTES = 500
_BYTES_PER_NODE = 48  # with its share of the tables and of the cache
MEGABYTES_BESIDES = 100  # for Python and its libraries
_MOST_MEGABYTES = 8_000  # the nodes' addresses are reserved at once, and a refusal ends the process
_CACHE_ENTRIES = 1 << 18  # a larger one costs more to clear than it saves


class BddManager:
    """A manager with its budgets, either of which may be infinite. The time starts now."""

    def __init__(
        self, seconds: float = DEFAULT_SECONDS, megabytes: float = DEFAULT_MEGABYTES
    ) -> None:
        self._megabytes = min(megabytes, _MOST_MEGABYTES)
        room = max(1, self._megabytes - MEGABYTES_BESIDES)
        self._capacity = int(room * 1_000_000 / _BYTES_PER_NODE)
        self._collect_at = self._capacity // 4
        self._deadline = Deadline(seconds)
        self._is_abandoned = False
        self._has_its_turn = threading.Event()
        self._has_its_turn.set()
        self.manager = BCDDManager(self._capacity, min(self._capacity // 4, _CACHE_ENTRIES), 1)
        self.true = self.manager.true()
        self.false = self.manager.false()

    def allow(self, seconds: float) -> None:
        """Start the time again, with a new limit."""
        self._deadline = Deadline(seconds)
        self._is_abandoned = False

    def variables(self, count: int) -> list[Bdd]:
        """New variables, at the bottom of the order."""
        return list(map(self.manager.var, self.manager.add_vars(count)))

    def first_variables(self, count: int) -> list[Bdd]:
        """The topmost variables, made if need be, so that many small jobs can share a manager."""
        self.manager.add_vars(max(0, count - self.manager.num_vars()))
        return list(map(self.manager.var, range(count)))

    def constant(self, value: bool) -> Bdd:
        return self.true if value else self.false

    def all_of(self, functions: Iterable[Bdd]) -> Bdd:
        result = self.true
        for function in functions:
            self.checkpoint()
            result &= function
        return result

    def any_of(self, functions: Iterable[Bdd]) -> Bdd:
        return ~self.all_of(~function for function in functions)

    def cube(self, literals: Iterable[Bdd]) -> Bdd:
        """A conjunction that is built from the bottom up, in linear time for literals."""
        result = self.true
        for literal in _bottom_up(literals):
            result &= literal
        return result

    def exactly(self, number: int, functions: Iterable[Bdd]) -> Bdd:
        return self._cardinality(number, functions, if_exceeded=self.false)

    def at_least(self, number: int, functions: Iterable[Bdd]) -> Bdd:
        return self._cardinality(max(0, number), functions, if_exceeded=self.true)

    def _cardinality(self, number: int, functions: Iterable[Bdd], if_exceeded: Bdd) -> Bdd:
        # meets[n] is the constraint with bound n, on the functions that were read so far.
        meets = [self.true, *[self.false] * number]
        for function in _bottom_up(functions):
            self.checkpoint()
            meets = list(map(function.ite, [if_exceeded, *meets[:-1]], meets))
        return meets[number]

    def restrict(self, function: Bdd, care: Bdd) -> Bdd:
        """A function that is the same within ``care``, and mostly smaller (Coudert and Madre)."""

        @cache
        def restricted(f: Bdd, care: Bdd) -> Bdd:
            branches, care_branches = f.cofactors(), care.cofactors()
            if branches is None or care_branches is None:
                return f
            (then, otherwise), (care_then, care_otherwise) = branches, care_branches
            level, care_level = f.node_level() or 0, care.node_level() or 0
            if care_level < level:
                return restricted(f, care_then | care_otherwise)
            if care_level > level:
                care_then = care_otherwise = care
            if not care_then.satisfiable():
                return restricted(otherwise, care_otherwise)
            if not care_otherwise.satisfiable():
                return restricted(then, care_then)
            variable = self.manager.var(f.node_var() or 0)
            return variable.ite(restricted(then, care_then), restricted(otherwise, care_otherwise))

        try:
            return min(function, restricted(function, care), key=Bdd.node_count)
        except (RecursionError, DDMemoryError):
            return function

    def reduce_support(self, function: Bdd, care: Bdd) -> Bdd:
        """A function that is the same within ``care``, and has no variable that it can do without.

        This is greedy support reduction of an incompletely specified function. A variable is
        redundant if the on-set and the off-set stay disjoint when it is quantified out of both.
        They only grow, so a function that separates them still agrees within ``care``.
        """
        support = self._support(function)
        if not support:
            return function
        others = set(range(self.manager.num_vars())) - support
        care = care.exists(self.cube(map(self.manager.var, others)))
        on, off = function & care, ~function & care
        is_reduced = False
        for variable in map(self.manager.var, sorted(support)):
            self.checkpoint()
            wider_on, wider_off = on.exists(variable), off.exists(variable)
            if not (wider_on & wider_off).satisfiable():
                on, off, is_reduced = wider_on, wider_off, True
        return self.restrict(on, on | off) if is_reduced else function

    def _support(self, function: Bdd) -> set[int]:
        nodes, unvisited = {function}, [function]
        while unvisited:
            branches = set(unvisited.pop().cofactors() or ()) - nodes
            nodes |= branches
            unvisited += branches
        return {number for node in nodes if (number := node.node_var()) is not None}

    def checkpoint(self) -> None:
        """Call this between operations. It checks the time, and collects garbage if that is due."""
        if not self._has_its_turn.is_set():
            self._has_its_turn.wait()
        if self._is_abandoned:
            raise self._deadline.error()
        self._deadline.check()
        if self.manager.approx_num_inner_nodes() > self._collect_at:
            gc.collect()  # a diagram in a dead cycle of objects would keep its nodes
            self.manager.gc()
            live = self.manager.num_inner_nodes()
            self._collect_at = live + (self._capacity - live) // 4

    def run(self, work: Callable[[], T]) -> T:
        """Do ``work`` within both budgets. It must not touch Z3."""
        return finished(self.in_turns(work))

    def in_turns(self, work: Callable[[], T]) -> Turns[T]:
        """As :meth:`run`. Between turns the work waits, once it has reached a checkpoint.

        One operation can outlast the time, and cannot be interrupted. So the work has a thread of
        its own. At the deadline or on Ctrl-C we stop waiting, and it ends at its next checkpoint.
        """
        result: Future[T] = Future()

        def attempt() -> None:
            try:
                result.set_result(work())
            except BaseException as error:
                result.set_exception(error)

        # Not a daemon: if Python shut down around a running operation, the process would abort.
        thread = threading.Thread(target=attempt, name="khfs BDD", daemon=False)
        try:
            thread.start()
            thread.join(POLL_SECONDS)
            while thread.is_alive():
                self._deadline.check()
                self._has_its_turn.clear()
                yield None
                self._has_its_turn.set()
                thread.join(POLL_SECONDS)
        except BaseException:
            self._is_abandoned = True
            thread.name = ABANDONED_THREAD
            raise
        finally:
            self._has_its_turn.set()
        if isinstance(result.exception(), DDMemoryError):
            raise OutOfMemory(f"the memory budget of {self._megabytes:g} MB ran out")
        return result.result()


def _bottom_up(functions: Iterable[Bdd]) -> list[Bdd]:
    return sorted(functions, key=lambda function: -(function.node_level() or 0))


def memoised(method: Callable[Concatenate[Owner, P], T]) -> "cached_property[Callable[P, T]]":
    """``functools.cache`` with a table for each instance, so that its BDDs are freed with it."""
    return cached_property(lambda owner: cast("Callable[P, T]", cache(partial(method, owner))))
