"""An and-inverter graph (AIG): the one Boolean form from which both BDDs and clauses are made.

A literal is a number, as in AIGER: even for a node, and one more for its negation. A node is an
input or an and-gate, which may have any number of fanins. Constants are folded and equal gates are
shared (structural hashing). A gate is numbered after its fanins, so sorted order is topological.
"""

from collections.abc import Callable, Container, Iterable
from functools import reduce
from operator import and_, invert
from typing import TypeAlias, TypeVar

Lit: TypeAlias = int
FALSE: Lit = 0
TRUE: Lit = 1
V = TypeVar("V")


def negated(literal: Lit) -> Lit:
    return literal ^ 1


def signed(literal: Lit, value: bool) -> Lit:
    """The literal that is true where ``literal`` has this value."""
    return literal if value else literal ^ 1


def node_of(literal: Lit) -> Lit:
    return literal & ~1


def is_negated(literal: Lit) -> bool:
    return bool(literal & 1)


class Aig:
    """The loops here spell the functions above as bit operations, since they are the hottest."""

    def __init__(self) -> None:
        self.fanins: dict[Lit, tuple[Lit, ...]] = {}
        self._gates: dict[tuple[Lit, ...], Lit] = {}
        self._last_node = FALSE

    def new_input(self) -> Lit:
        self._last_node += 2
        return self._last_node

    def all_of(self, literals: Iterable[Lit]) -> Lit:
        distinct = set(literals)
        distinct.discard(TRUE)
        if len(distinct) < 2:
            return distinct.pop() if distinct else TRUE
        if FALSE in distinct:
            return FALSE
        fanins = tuple(sorted(distinct))
        gate = self._gates.get(fanins)
        if gate is None:
            if any(literal ^ 1 in distinct for literal in fanins):
                return FALSE
            gate = self.new_input()
            self._gates[fanins] = gate
            self.fanins[gate] = fanins
        return gate

    def any_of(self, literals: Iterable[Lit]) -> Lit:
        return negated(self.all_of(map(negated, literals)))

    def implies(self, premise: Lit, conclusion: Lit) -> Lit:
        return self.any_of((negated(premise), conclusion))

    def ite(self, condition: Lit, then: Lit, otherwise: Lit) -> Lit:
        if then == otherwise:
            return then
        branches = (condition, then), (negated(condition), otherwise)
        return self.any_of(map(self.all_of, branches))

    def exactly(self, number: int, literals: Iterable[Lit]) -> Lit:
        at_least = self.counter(number + 1, literals)
        return self.all_of((at_least[number], negated(at_least[number + 1])))

    def counter(self, most: int, literals: Iterable[Lit]) -> list[Lit]:
        """A sequential counter: for each n from 0 to ``most``, that n or more literals are true."""
        at_least = [TRUE, *[FALSE] * most]
        for literal in literals:
            at_least[1:] = [
                self.any_of((at_least[n], self.all_of((literal, at_least[n - 1]))))
                for n in range(1, most + 1)
            ]
        return at_least

    def cone(self, literals: Iterable[Lit], known: Container[Lit] = ()) -> list[Lit]:
        """The nodes that these depend on, in topological order, stopping at ``known`` nodes."""
        found: set[Lit] = set()
        waiting = list(literals)
        while waiting:
            node = waiting.pop() & ~1
            if node != FALSE and node not in found and node not in known:
                found.add(node)
                waiting += self.fanins.get(node, ())
        return sorted(found)

    def evaluate(
        self,
        literals: Iterable[Lit],
        values: dict[Lit, V],
        all_of: Callable[[list[V]], V],
        negate: Callable[[V], V],
    ) -> list[V]:
        """The literals' values in any Boolean algebra.

        ``values`` gives those of FALSE and of the inputs. It gains those of the gates, so that a
        later call can reuse them.
        """

        def values_of(some: Iterable[Lit]) -> list[V]:
            return [negate(values[lit ^ 1]) if lit & 1 else values[lit] for lit in some]

        literals = list(literals)
        for gate in self.cone(literals, values):
            values[gate] = all_of(values_of(self.fanins[gate]))
        return values_of(literals)

    def copy(self, literals: Iterable[Lit], inputs: dict[Lit, Lit], into: "Aig") -> list[Lit]:
        """The same functions in another graph, with its literals in place of the inputs."""
        inputs[FALSE] = FALSE
        return self.evaluate(literals, inputs, into.all_of, negated)

    def simulate(self, literals: Iterable[Lit], inputs: dict[Lit, int]) -> list[int]:
        """Bit-parallel simulation: bit n of each number belongs to the nth assignment."""
        inputs[FALSE] = 0
        return self.evaluate(literals, inputs, lambda fanins: reduce(and_, fanins), invert)
