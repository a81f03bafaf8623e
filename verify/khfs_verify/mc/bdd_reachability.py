"""A machine's sets of states and its transitions, as BDDs.

Backwards from a target with BDDs, to a fixed point: a shortest run, or an invariant.

Most quotas are left out of the sets, which keeps them small, and are applied at the start alone.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property

from oxidd.util import BooleanOperator

from khfs_verify.mc.aig import OFF, Circuit, Wire
from khfs_verify.mc.bitblast import Machine, Wires
from khfs_verify.mc.system import ON_TOP, Cardinality, Trace, Values, Variable
from khfs_verify.solvers.bdd import Diagrams, Set
from khfs_verify.solvers.terms import Bool, ite, not_

AND = BooleanOperator.AND
_BATCH = 8  # parts of a gate that are joined at a time
_LARGE = 600  # nodes, past which a function is cut down to the values that can occur


class Relation:
    """A transition. ``results`` are right wherever it is ``allowed``."""

    def __init__(self, allowed: Set, results: dict[Set, Set]) -> None:
        self.allowed, self.results = allowed, results
        changes = [(number_of(bit), new) for bit, new in results.items() if new != bit]
        self._substitution = allowed.make_substitution(changes) if changes else None

    def into(self, states: Set) -> Set:
        return states.substitute(self._substitution) if self._substitution else states


def number_of(bit: Set) -> int:
    return bit.node_var() or 0


class Sets:
    """Each bit has a shadow just below it, for its next value. Only :meth:`as_formula` touches
    Z3, so all else may run in a thread."""

    def __init__(self, machine: Machine, diagrams: Diagrams) -> None:
        self.machine, self.diagrams = machine, diagrams
        ranks = {
            wire: rank
            for variable, wires in machine.bits.items()
            for wire, rank in zip(wires, variable.ranks, strict=True)
        }
        order, made = sorted(ranks, key=ranks.__getitem__), diagrams.variables(2 * len(ranks))
        self._bits = dict(zip(order, made[::2], strict=True))
        self.shadows = dict(zip(made[::2], made[1::2], strict=True))
        self.inputs, self.state, self.fixed = (
            diagrams.cube(self.bits_of(each))
            for each in (machine.inputs, machine.state, machine.fixed)
        )
        self._quotas: dict[Cardinality, tuple[list[Set], Set]] = {}

    def bits_of(self, variables: Iterable[Variable]) -> list[Set]:
        return [self._bits[wire] for each in variables for wire in self.machine.bits[each]]

    @cached_property
    def valid(self) -> Set:
        """The states that mean something, with fixed values that meet the cheap quotas."""
        cheap = (self.quota(quota)[1] for quota in self.machine.quotas if quota.is_cheap)
        return self.diagrams.all_of([self._means_something(self.machine.state), *cheap])

    @cached_property
    def opening(self) -> Relation:
        return self._relation(self.machine.opening, {})

    @cached_property
    def moves(self) -> list[Relation]:
        return [self._relation(self.machine.move, kind) for kind in self.machine.kinds]

    @cached_property
    def goal(self) -> Set:
        """It may depend on the inputs."""
        machine, wires = self.machine, Wires(self.machine.goal, {})
        if not machine.goal_has_inputs:
            return self._relation(wires, {}, has_inputs=False).allowed
        return self.diagrams.any_of(self._relation(wires, kind).allowed for kind in machine.kinds)

    def quota(self, quota: Cardinality) -> tuple[list[Set], Set]:
        """What it counts, and where it is met."""
        if quota not in self._quotas:
            diagrams, values = self.diagrams, {OFF: self.diagrams.nothing, **self._bits}
            wires = self.machine.quotas[quota]
            counted = self.machine.circuit.evaluate(wires, values, diagrams.cube, Set.__invert__)
            met = diagrams.any_of(diagrams.exactly(number, counted) for number in quota.numbers)
            self._quotas[quota] = counted, met
        return self._quotas[quota]

    def pick(self, among: Set, variables: list[Variable]) -> tuple[Set, Values]:
        """Values of these variables that the set allows: as a set, and as they read."""
        cube = among.pick_cube() or []
        is_set = {bit: bool(cube[number_of(bit)]) for bit in self.bits_of(variables)}
        values = {v: v.value_of([is_set[bit] for bit in self.bits_of([v])]) for v in variables}
        return self.diagrams.cube(bit if is_set[bit] else ~bit for bit in is_set), values

    def as_formula(self, states: Set) -> Bool:
        """The set, of states and fixed values, in Z3 terms."""
        tests = {
            number_of(bit): variable.is_among(variable.term, values)
            for variable in (*self.machine.state, *self.machine.fixed)
            for bit, values in zip(self.bits_of([variable]), variable.ones, strict=True)
        }
        terms: dict[Set, Bool] = {self.diagrams.everything: True, self.diagrams.nothing: False}
        waiting = [states]
        while waiting:
            if (node := waiting[-1]) in terms:
                waiting.pop()
            elif missing := [branch for branch in node.cofactors() or () if branch not in terms]:
                waiting += missing
            else:
                then, otherwise = (terms[branch] for branch in node.cofactors() or ())
                terms[node] = ite(tests[number_of(node)], then, otherwise)
                terms[~node] = not_(terms[node])
        return terms[states]

    def _relation(self, wires: Wires, given: dict[Wire, Wire], has_inputs: bool = True) -> Relation:
        """Putting the ``given`` inputs into the circuit first spares most of its gates."""
        diagrams, circuit, care = self.diagrams, Circuit(), self.valid
        if has_inputs:
            settled = diagrams.cube(self._bits[w] if given[w] else ~self._bits[w] for w in given)
            care &= settled & self._valid_inputs

        def gate(parts: list[Set]) -> Set:
            result = diagrams.everything
            for first in range(0, len(parts), _BATCH):
                result &= diagrams.cube(parts[first : first + _BATCH])
                if result.node_count() > _LARGE:
                    diagrams.checkpoint()
                    result &= care
            return result

        inputs = {wire: circuit.new_input() for wire in self._bits}
        outputs = [wires.allowed, *wires.results.values()]
        outputs = self.machine.circuit.copy(outputs, inputs | given, circuit)
        values = {OFF: diagrams.nothing} | {inputs[wire]: bit for wire, bit in self._bits.items()}
        allowed, *results = circuit.evaluate(outputs, values, gate, Set.__invert__)
        by_wire = dict(zip(wires.results, results, strict=True))
        # Substituting these would otherwise tell apart every set of values that cannot occur.
        machine = self.machine
        spread = {inputs[w]: v for v, own in machine.bits.items() if v.is_spread for w in own}
        local = set(machine.bits_of([v for v in machine.state if v.rank != ON_TOP]))
        valid = cache(self._means_something)
        for wire, output in zip(wires.results, outputs[1:], strict=True):
            read = (
                [spread[w] for w in circuit.cone([output]) if w in spread] if wire in local else []
            )
            if len(read) > 1:
                by_wire[wire] &= valid(frozenset(read))
        return Relation(allowed & care, {self._bits[w]: new for w, new in by_wire.items()})

    @cached_property
    def _valid_inputs(self) -> Set:
        return self._means_something(self.machine.inputs)

    def _means_something(self, variables: Iterable[Variable]) -> Set:
        spread = (self.bits_of([variable]) for variable in variables if variable.is_spread)
        return self.diagrams.all_of(~self.diagrams.at_least(2, bits) for bits in spread)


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
