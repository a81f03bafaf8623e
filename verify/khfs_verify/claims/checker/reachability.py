"""Backwards from a target with BDDs, to a fixed point: a shortest run, or an invariant.

Most quotas are left out of the sets, which keeps them small, and are applied at the start alone.
"""

from collections.abc import Iterator, Sequence

from khfs_verify.claims.checker.sets import AND, Relation, Sets, number_of
from khfs_verify.claims.checker.system import Cardinality, Trace
from khfs_verify.knowledge.diagrams import Set

_WORTH_NARROWING = 4_000  # nodes
_MOST_ROUNDS = 100


class Reachability:
    """No run leaves ``possible``. ``doomed`` has those of its states that were last found to lead
    to the target."""

    def __init__(self, sets: Sets) -> None:
        self.sets, self._diagrams, self._machine = sets, sets.diagrams, sets.machine
        self.possible, self.doomed, self._is_narrowed = sets.valid, sets.diagrams.nothing, False

    def runs_into(self, target: Set) -> Iterator[Trace | None]:
        """None for each length that no run into the target has, and then a shortest one. If it
        ends without one, ``possible`` and not ``doomed`` is an inductive invariant."""
        layers: list[Set] = []
        for layer in self._layers(target.exists(self.sets.inputs)):
            layers.insert(0, layer)
            if (start := self._legal_start(layer)) is not None:
                yield self._trace(start, layers, target)
                return
            yield None

    def leading_to(self, target: Set) -> Set:
        """No distances are kept, and a move is tried only when the later kinds add nothing more."""
        states = target & self.possible
        while True:
            left = self.possible & ~states
            gains = (self._before(states, left, [move]) for move in reversed(self.sets.moves))
            if (gain := next((each for each in gains if each.satisfiable()), None)) is None:
                return states
            states |= gain

    def bounds(self, target: Set) -> Iterator[int | None]:
        """None while at work. Then, if there is one, the most moves of a run into the target."""
        yield from (None for _ in self._layers(target))
        states = self.doomed
        for moves in range(_MOST_ROUNDS):
            if self._legal_start(states) is None:
                yield moves - 1
                return
            states, later = self._before(states, self.possible), states
            if states == later:
                return
            yield None

    def _layers(self, target: Set) -> Iterator[Set]:
        """The states whose nearest way into the target is 0, 1, 2, ... moves."""
        self.doomed = layer = target & self.possible
        while layer.satisfiable():
            yield layer
            if not self._is_narrowed and layer.node_count() > _WORTH_NARROWING:
                self._narrow(target)
                self.doomed &= self.possible
                layer &= self.doomed
            layer = self._before(layer, self.possible & ~self.doomed)
            self.doomed |= layer

    def _before(self, states: Set, among: Set, moves: Sequence[Relation] = ()) -> Set:
        return self._diagrams.any_of(
            (move.allowed & among).apply_exists(AND, move.into(states), self.sets.inputs)
            for move in moves or self.sets.moves
        )

    def _narrow(self, target: Set) -> None:
        """Most of a large set is states that no run reaches, as a look at one rank can tell."""
        machine, self._is_narrowed = self._machine, True
        state = [variable for variable in machine.state if not variable.is_spread]
        for rank in {variable.rank for variable in state}:
            changing = self.sets.bits_of(v for v in state if v.rank == rank)
            constant = self.sets.bits_of(v for v in machine.fixed if v.rank == rank)
            self.possible &= self._reached(changing, constant)
        left = target & self.possible
        for _, met in map(self.sets.quota, machine.quotas):
            if left.satisfiable() and not (left & met).satisfiable():  # it counts past a quota
                self.possible &= met
                self.doomed = self._diagrams.nothing
                return

    def _reached(self, changing: list[Set], constant: list[Set]) -> Set:
        """The values that these bits can come to have, if all others may be anything."""
        diagrams, shadows = self._diagrams, self.sets.shadows
        old, others = (
            diagrams.cube(changing),
            diagrams.cube(shadows.keys() - {*changing, *constant}),
        )
        back = old.make_substitution((number_of(shadows[bit]), bit) for bit in changing)

        def steps(relation: Relation) -> Set:
            results = (shadows[bit].equiv(relation.results[bit]) for bit in changing)
            return relation.allowed.apply_exists(AND, diagrams.all_of(results), others)

        reached = steps(self.sets.opening).exists(old).substitute(back)
        step = diagrams.any_of(map(steps, self.sets.moves))
        for _ in range(_MOST_ROUNDS):
            reached, fewer = (
                reached | reached.apply_exists(AND, step, old).substitute(back),
                reached,
            )
            if reached == fewer:
                return reached
        return diagrams.everything

    def _legal_start(self, states: Set) -> Set | None:
        """Fixed values that meet the quotas, and with which the opening can lead into the set."""
        sets, strict = self.sets, self._machine.system.strict_quotas
        unfixed = sets.inputs & sets.state
        found = sets.opening.allowed.apply_exists(AND, sets.opening.into(states), unfixed)
        if not found.satisfiable() or not all(
            (found & sets.quota(quota)[1]).satisfiable() for quota in self._machine.quotas
        ):
            return None
        if not (met := self._met_one_by_one(found, strict)).satisfiable():
            met = self._diagrams.all_of([found, *(sets.quota(quota)[1] for quota in strict)])
        return met if met.satisfiable() else None

    def _met_one_by_one(self, found: Set, quotas: list[Cardinality]) -> Set:
        """This mostly succeeds, and never builds the set of all that meet the quotas."""
        for counted, met in map(self.sets.quota, quotas):
            if not (found := found & met).satisfiable():
                break
            picked, _ = self.sets.pick(found, self._machine.fixed)
            found &= self._diagrams.cube(c if (c & picked).satisfiable() else ~c for c in counted)
        return found

    def _trace(self, start: Set, layers: list[Set], target: Set) -> Trace:
        sets, machine, inputs = self.sets, self._machine, []
        fixed, values = sets.pick(start, machine.fixed)
        here = fixed & sets.pick(sets.valid, machine.state)[0]
        for index, layer in enumerate(layers):
            ahead = layer.apply_exists(AND, fixed, sets.fixed)
            for move in sets.moves if index else [sets.opening]:
                if (ways := here & move.allowed & move.into(ahead)).satisfiable():
                    break
            taken, chosen = sets.pick(ways, machine.inputs)
            inputs.append(chosen)
            taken &= here
            here = fixed & self._diagrams.cube(
                bit if (result & taken).satisfiable() else ~bit
                for bit, result in move.results.items()
            )
        return Trace(values, inputs[1:], sets.pick(here & target, machine.inputs)[1])
