"""The variables that describe a world, and the budget for working with sets of worlds."""

import threading
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future
from time import monotonic
from typing import TypeAlias, TypeVar

from oxidd.bcdd import BCDDFunction, BCDDManager
from oxidd.util import DDMemoryError

from khfs_verify.errors import Undecided

Set: TypeAlias = BCDDFunction
T = TypeVar("T")
DEFAULT_SECONDS = 30.0
DEFAULT_MEGABYTES = 500
_BYTES_PER_NODE = 48  # with its share of the tables and of the cache
_MEGABYTES_BESIDES = 100  # for Python and its libraries


class Space:
    """``at[card][place]`` places a card, with the centre last. ``seen(asker, shower, card)`` says
    that the one has been shown that card by the other. A card's variables stand together.
    """

    def __init__(self, order: Sequence[int], seats: int, seconds: float, megabytes: int) -> None:
        self.seats, self._seconds, self._megabytes = seats, seconds, megabytes
        self._deadline = monotonic() + seconds
        nodes = max(1, megabytes - _MEGABYTES_BESIDES) * 1_000_000 // _BYTES_PER_NODE
        self._manager = BCDDManager(nodes, min(nodes // 4, 1 << 20), 1)
        width = seats + 1 + seats * seats
        self.variables = len(self._manager.add_vars(len(order) * width))
        self._first = {card: rank * width for rank, card in enumerate(order)}
        self.order = order
        self.everything, self.nothing = self._manager.true(), self._manager.false()
        self.at = [
            [self._manager.var(self._first[card] + place) for place in range(seats + 1)]
            for card in range(len(order))
        ]

    def seen(self, asker: int, shower: int, card: int) -> Set:
        return self._manager.var(self._first[card] + self.seats + 1 + shower * self.seats + asker)

    def all_of(self, sets: Iterable[Set]) -> Set:
        result = self.everything
        for each in sets:
            self.check_time()
            result &= each
        return result

    def any_of(self, sets: Iterable[Set]) -> Set:
        return ~self.all_of(~each for each in sets)

    def cube(self, literals: Iterable[Set]) -> Set:
        """The conjunction of variables or their negations, built from the bottom up."""
        return self.all_of(sorted(literals, key=lambda each: -(each.node_level() or 0)))

    def exactly(self, number: int, variables: Iterable[Set]) -> Set:
        by_count = [self.everything, *[self.nothing] * number]
        for variable in sorted(variables, key=lambda each: -(each.node_level() or 0)):
            fewer = [self.nothing, *by_count[:-1]]
            by_count = list(map(variable.ite, fewer, by_count))
        return by_count[number]

    def check_time(self) -> None:
        if monotonic() > self._deadline:
            raise self._out_of_time()

    def within_memory(self, work: Callable[[], T]) -> T:
        try:
            return work()
        except DDMemoryError:
            raise Undecided(f"the memory budget of {self._megabytes} MB ran out") from None

    def within_budget(self, work: Callable[[], T]) -> T:
        """One operation can outlast the time, so the work runs in a thread that can be left."""
        result: Future[T] = Future()

        def run() -> None:
            try:
                result.set_result(self.within_memory(work))
            except BaseException as error:
                result.set_exception(error)

        threading.Thread(target=run, daemon=True).start()
        try:
            return result.result(max(0, self._deadline - monotonic()))
        except TimeoutError:
            raise self._out_of_time() from None

    def _out_of_time(self) -> Undecided:
        return Undecided(f"the time budget of {self._seconds:g} s ran out")
