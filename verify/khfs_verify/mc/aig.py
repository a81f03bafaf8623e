"""Circuits of and-gates: the one Boolean form from which BDDs and clauses are made."""

from collections.abc import Callable, Container, Iterable
from functools import reduce
from operator import and_
from typing import TypeAlias, TypeVar

Wire: TypeAlias = int  # even for a gate or an input; one more for its negation
OFF, ON = 0, 1
V = TypeVar("V")


def negated(wire: Wire) -> Wire:
    return wire ^ 1


def source(wire: Wire) -> Wire:
    return wire & ~1


class Circuit:
    """A gate is numbered after its parts, and equal gates are one."""

    def __init__(self) -> None:
        self.parts: dict[Wire, tuple[Wire, ...]] = {}
        self._gates: dict[tuple[Wire, ...], Wire] = {}
        self._last = OFF

    def new_input(self) -> Wire:
        self._last += 2
        return self._last

    def all_of(self, wires: Iterable[Wire]) -> Wire:
        distinct = set(wires)
        distinct.discard(ON)
        if len(distinct) < 2:
            return distinct.pop() if distinct else ON
        if OFF in distinct:
            return OFF
        parts = tuple(sorted(distinct))
        if (gate := self._gates.get(parts)) is None:
            if any(wire ^ 1 in distinct for wire in parts):
                return OFF
            gate = self._gates[parts] = self.new_input()
            self.parts[gate] = parts
        return gate

    def any_of(self, wires: Iterable[Wire]) -> Wire:
        return negated(self.all_of(map(negated, wires)))

    def choice(self, condition: Wire, then: Wire, otherwise: Wire) -> Wire:
        if then == otherwise:
            return then
        branches = (condition, then), (negated(condition), otherwise)
        return self.any_of(map(self.all_of, branches))

    def exactly(self, number: int, wires: Iterable[Wire]) -> Wire:
        more_than = [OFF] * (number + 1)
        for wire in wires:
            pairs = zip(more_than, (ON, *more_than), strict=False)
            more_than = [self.any_of((was, self.all_of((wire, nearly)))) for was, nearly in pairs]
        return self.all_of(([ON, *more_than][number], negated(more_than[number])))

    def cone(self, wires: Iterable[Wire], known: Container[Wire] = ()) -> list[Wire]:
        """The gates and inputs that these wires depend on, parts first, short of the known."""
        found, waiting = set(), list(wires)
        while waiting:
            gate = waiting.pop() & ~1
            if gate != OFF and gate not in found and gate not in known:
                found.add(gate)
                waiting += self.parts.get(gate, ())
        return sorted(found)

    def evaluate(
        self,
        wires: Iterable[Wire],
        values: dict[Wire, V],
        all_of: Callable[[list[V]], V],
        negate: Callable[[V], V],
    ) -> list[V]:
        """``values`` gives OFF and the inputs, and gains the gates, so a later call is quicker."""

        def of(parts: Iterable[Wire]) -> list[V]:
            return [negate(values[part ^ 1]) if part & 1 else values[part] for part in parts]

        wires = list(wires)
        for gate in self.cone(wires, values):
            values[gate] = all_of(of(self.parts[gate]))
        return of(wires)

    def copy(self, wires: Iterable[Wire], values: dict[Wire, Wire], into: "Circuit") -> list[Wire]:
        """The same functions of other inputs."""
        values[OFF] = OFF
        return self.evaluate(wires, values, into.all_of, negated)

    def simulate(self, wires: Iterable[Wire], values: dict[Wire, int]) -> list[int]:
        """Many runs at once, one in each bit of a number."""
        values[OFF] = 0
        return self.evaluate(wires, values, lambda parts: reduce(and_, parts), int.__invert__)
