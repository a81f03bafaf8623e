"""Backward reachability with BDDs: a shortest run into a target, or an inductive invariant.

The search is breadth-first. Layer n has the states whose nearest way into the target takes n steps,
so the first layer that has an initial state gives a shortest run. If a layer comes out empty, the
layers hold every state that can reach the target, and none is initial. Their complement is then an
inductive invariant, which ``certificate`` can have checked by a solver.

Three things keep the diagrams small, and none changes the answer:

- A transition is kept as next-state functions, one set for each input case, so a preimage is a
  substitution and no monolithic relation is built.
- The parameters never change, so the constraints that count them are left out of the layers, and
  applied only when a layer is tested for an initial state.
- The layers are confined to ``possible``, an over-approximation of the reachable states.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from oxidd.util import BooleanOperator

from khfs_verify.mc.aig import FALSE, TRUE, Aig, Lit
from khfs_verify.mc.bitblast import Circuit, CircuitTransition
from khfs_verify.mc.system import ON_TOP, Cardinality, Trace, Values, Variable
from khfs_verify.runtime.errors import Undecided
from khfs_verify.solvers.bdd import Bdd, BddManager
from khfs_verify.solvers.terms import Bool, ite, not_

AND = BooleanOperator.AND
_FANINS_AT_A_TIME = 8
_NODES_WORTH_RESTRICTING = 600  # in the function of one gate
_MOST_NODES_IN_A_GATE = 200_000
_NODES_WORTH_NARROWING = 4_000  # in one layer
_MOST_NODES_IN_A_TERM = 100_000
_MOST_ROUNDS = 100  # of the fixed points that the search can do without


class BackwardSearch:
    """No run leaves ``possible``. ``explored`` is the union of the last search's layers."""

    def __init__(self, system: "BddSystem") -> None:
        self.system = system
        self.possible = system.valid
        self.explored = system.manager.false
        self._manager = system.manager
        self._circuit = system.circuit
        self._is_narrowed = False

    def shortest_run(self, target: Bdd) -> Iterator[Trace | None]:
        """Yields None for each length that no run into the target has, and then a shortest run.

        If it ends without one there is none, and :meth:`invariant` shows it.
        """
        layers: list[Bdd] = []  # the farthest first
        for layer in self._layers(target.exists(self.system.inputs)):
            layers.insert(0, layer)
            parameters = self._parameters_starting_in(layer)
            if parameters is not None:
                yield self._trace(parameters, layers, target)
                return
            yield None

    def invariant(self) -> Bool:
        """After a search that found no run: an inductive invariant that excludes the target."""
        return self.system.as_formula(self.possible & ~self.explored)

    def longest_run(self, target: Bdd) -> int | None:
        """The most steps of any run into the target; None if they are unbounded, or very many.

        The target must read no inputs. Afterwards :meth:`invariant` has the states from which it
        cannot be reached. After n rounds, ``states`` can take n steps and still reach the target.
        """
        for _ in self._layers(target):
            pass
        states = self.explored
        for steps in range(_MOST_ROUNDS):
            if self._parameters_starting_in(states) is None:
                return steps - 1
            earlier = self._preimage(states, self.possible)
            if earlier == states:
                break
            states = earlier
        return None

    def ways_into(self, target: Bdd) -> Iterator[Bdd]:
        """Disjoint sets of states, each of which has a step into an earlier one or the target.

        With the target, they have the possible states from which a run leads there: EF, in CTL. No
        distances are needed, so each input case is saturated before an earlier one is tried.
        """
        states = target & self.possible
        while True:
            others = self.possible & ~states
            for step in reversed(self.system.steps):
                gained = self._preimage(states, others, [step])
                if gained.satisfiable():
                    yield gained
                    states |= gained
                    break
            else:
                return

    def _layers(self, target: Bdd) -> Iterator[Bdd]:
        """The states whose nearest way into the target takes 0, 1, 2, ... steps."""
        layer = target & self.possible
        self.explored = layer
        while layer.satisfiable():
            yield layer
            if not self._is_narrowed and layer.node_count() > _NODES_WORTH_NARROWING:
                self._narrow(target)
                self.explored &= self.possible
                layer &= self.explored
            layer = self._preimage(layer, self.possible & ~self.explored)
            self.explored |= layer

    def _preimage(self, states: Bdd, among: Bdd, steps: Sequence["BddTransition"] = ()) -> Bdd:
        return self._manager.any_of(
            (step.guard & among).apply_exists(AND, step.leads_into(states), self.system.inputs)
            for step in steps or self.system.steps
        )

    def _narrow(self, target: Bdd) -> None:
        """Shrink ``possible``, since most of a large layer is states that no run reaches.

        This is a Cartesian abstraction: forward reachability on the variables of each rank alone.
        """
        self._is_narrowed = True
        state = [variable for variable in self._circuit.state if not variable.is_one_hot]
        for rank in {variable.rank for variable in state}:
            changing = self.system.bits_of(v for v in state if v.rank == rank)
            constant = self.system.bits_of(v for v in self._circuit.parameters if v.rank == rank)
            self.possible &= self._reachable_values(changing, constant)
        # If one constraint on the parameters excludes all that is left, the search is over.
        remaining = target & self.possible
        for met in map(self.system.where_met, self._circuit.counted):
            if remaining.satisfiable() and not (remaining & met).satisfiable():
                self.possible &= met
                self.explored = self._manager.false
                return

    def _reachable_values(self, changing: list[Bdd], constant: list[Bdd]) -> Bdd:
        """The values that these bits can reach if every other bit is free at every step."""
        manager, primed = self._manager, self.system.primed
        current = manager.cube(changing)
        others = manager.cube(primed.keys() - {*changing, *constant})
        unprime = current.make_substitution((_number(primed[bit]), bit) for bit in changing)

        def relation(transition: BddTransition) -> Bdd:
            updated = manager.all_of(primed[bit].equiv(transition.updates[bit]) for bit in changing)
            return transition.guard.apply_exists(AND, updated, others)

        reached = relation(self.system.initial).exists(current).substitute(unprime)
        step = manager.any_of(map(relation, self.system.steps))
        for _ in range(_MOST_ROUNDS):
            more = reached | reached.apply_exists(AND, step, current).substitute(unprime)
            if more == reached:
                return reached
            reached = more
        return manager.true

    def _parameters_starting_in(self, states: Bdd) -> Bdd | None:
        """Some legal parameters that give an initial state among ``states``; None if none do."""
        system, constraints = self.system, self._circuit.counted
        starts = system.initial.guard.apply_exists(
            AND, system.initial.leads_into(states), system.inputs & system.state
        )
        if not starts.satisfiable():
            return None
        if not all((starts & system.where_met(each)).satisfiable() for each in constraints):
            return None
        legal = self._meet_greedily(starts)
        if not legal.satisfiable():
            legal = self._manager.all_of([starts, *map(system.where_met, constraints)])
        return legal if legal.satisfiable() else None

    def _meet_greedily(self, parameters: Bdd) -> Bdd:
        """Meet one constraint at a time, and commit to one way of meeting it.

        That mostly succeeds, and avoids the huge diagram of all the constraints together.
        """
        for constraint in self._circuit.counted:
            parameters &= self.system.where_met(constraint)
            if not parameters.satisfiable():
                break
            chosen, _ = self.system.pick(parameters, self._circuit.parameters)
            parameters &= self._manager.cube(
                term if (term & chosen).satisfiable() else ~term
                for term in self.system.counted(constraint)
            )
        return parameters

    def _trace(self, parameters: Bdd, layers: list[Bdd], target: Bdd) -> Trace:
        """Walk forwards through the layers, choosing inputs that lead from each into the next."""
        system, circuit = self.system, self._circuit
        chosen, parameter_values = system.pick(parameters, circuit.parameters)
        here = chosen & system.pick(system.valid, circuit.state)[0]
        inputs: list[Values] = []
        for layer in layers:
            ahead = layer.apply_exists(AND, chosen, system.parameters)
            for transition in system.steps if inputs else [system.initial]:
                ways = here & transition.guard & transition.leads_into(ahead)
                if ways.satisfiable():
                    break
            way, input_values = system.pick(ways, circuit.inputs)
            inputs.append(input_values)
            way &= here
            here = chosen & self._manager.cube(
                bit if (update & way).satisfiable() else ~bit
                for bit, update in transition.updates.items()
            )
        _, last = system.pick(here & target, circuit.inputs)
        return Trace(parameter_values, inputs[1:], last)


class BddTransition:
    """A guard, and the next-state function of each bit, which is right wherever the guard holds."""

    def __init__(self, guard: Bdd, updates: dict[Bdd, Bdd]) -> None:
        self.guard = guard
        self.updates = updates
        changes = [(_number(bit), update) for bit, update in updates.items() if update != bit]
        self._substitution = guard.make_substitution(changes) if changes else None

    def leads_into(self, states: Bdd) -> Bdd:
        """The states and inputs whose next state is among ``states``."""
        return states.substitute(self._substitution) if self._substitution else states


class BddSystem:
    """A circuit as BDDs. ``inputs``, ``state`` and ``parameters`` are cubes, for quantifying.

    There is one of the ``steps`` for each input case, and the ``goal`` may read the inputs.
    Each bit has a ``primed`` copy just below it in the order. Only :meth:`as_formula` touches Z3,
    so all else may run on another thread.
    """

    def __init__(self, circuit: Circuit, manager: BddManager) -> None:
        if len({each.name for each in circuit.counted}) < len(circuit.counted):
            raise ValueError("the BDD search cannot keep two counts equal")
        self.circuit = circuit
        self.manager = manager
        ranks = {
            bit: rank
            for variable, bits in circuit.bits.items()
            for bit, rank in zip(bits, variable.ranks, strict=True)
        }
        variables = manager.variables(2 * len(ranks))
        self._bits = dict(zip(sorted(ranks, key=ranks.__getitem__), variables[::2], strict=True))
        self.primed = dict(zip(variables[::2], variables[1::2], strict=True))
        self.inputs = manager.cube(self.bits_of(circuit.inputs))
        self.state = manager.cube(self.bits_of(circuit.state))
        self.parameters = manager.cube(self.bits_of(circuit.parameters))
        self.counted = cache(self._counted)
        self.where_met = cache(self._where_met)

        # The well-encoded states and parameters that meet the exactly-one constraints.
        cheap = (self.where_met(each) for each in circuit.counted if each.is_exactly_one)
        encoded = self._well_encoded([*circuit.state, *circuit.parameters])
        self.valid = manager.all_of([encoded, *cheap])
        self._valid_inputs = self._well_encoded(circuit.inputs)
        goal, cases = CircuitTransition(circuit.goal, {}), circuit.input_cases
        goal_cases = cases if circuit.goal_has_inputs else [None]
        self.goal = manager.any_of(self._transition(goal, case).guard for case in goal_cases)
        self.initial = self._transition(circuit.initial, {})
        self.steps = [self._transition(circuit.step, case) for case in cases]

    def bits_of(self, variables: Iterable[Variable]) -> list[Bdd]:
        return [self._bits[bit] for bit in self.circuit.bits_of(variables)]

    def pick(self, among: Bdd, variables: list[Variable]) -> tuple[Bdd, Values]:
        """One assignment to these variables that ``among`` allows: as a cube, and as values."""
        cube = among.pick_cube() or []
        is_set = {bit: bool(cube[_number(bit)]) for bit in self.bits_of(variables)}
        values = {v: v.decode([is_set[bit] for bit in self.bits_of([v])]) for v in variables}
        return self.manager.cube(bit if is_set[bit] else ~bit for bit in is_set), values

    def as_formula(self, states: Bdd) -> Bool:
        """A set of states and parameters as a Z3 term, with an if-then-else for each node.

        It is right only where they are ``valid``, which a certificate may assume.
        """
        states = self.manager.restrict(states, self.valid)
        if states.node_count() > _MOST_NODES_IN_A_TERM:
            raise Undecided("the invariant is too large to be written out")
        meanings = self.circuit.meanings([*self.circuit.state, *self.circuit.parameters])
        tests = {_number(self._bits[bit]): meaning for bit, meaning in meanings.items()}
        terms: dict[Bdd, Bool] = {self.manager.true: True, self.manager.false: False}
        waiting = [states]
        while waiting:
            node = waiting[-1]
            if node in terms:
                waiting.pop()
            elif missing := [branch for branch in node.cofactors() or () if branch not in terms]:
                waiting += missing
            else:
                then, otherwise = (terms[branch] for branch in node.cofactors() or ())
                terms[node] = ite(tests[_number(node)], then, otherwise)
                terms[~node] = not_(terms[node])
        return terms[states]

    def _counted(self, constraint: Cardinality) -> list[Bdd]:
        values = {FALSE: self.manager.false, **self._bits}
        literals = self.circuit.counted[constraint]
        return self.circuit.aig.evaluate(literals, values, self.manager.cube, Bdd.__invert__)

    def _where_met(self, constraint: Cardinality) -> Bdd:
        counted = self.counted(constraint)
        return self.manager.any_of(self.manager.exactly(n, counted) for n in constraint.numbers)

    def _transition(
        self, transition: CircuitTransition, case: dict[Lit, Lit] | None
    ) -> BddTransition:
        """The transition with its inputs in that ``case``; with None, it reads no inputs.

        The guard is confined to a care set, so each gate may be too, whenever it grows large.
        """
        manager, care = self.manager, self.valid
        if case is not None:
            literals = (self._bits[b] if case[b] == TRUE else ~self._bits[b] for b in case)
            care &= manager.cube(literals) & self._valid_inputs

        large: set[Bdd] = set()

        def conjoin(fanins: list[Bdd]) -> Bdd:
            """One operation cannot be stopped, so none is given many large operands."""
            result, size = manager.true, 0
            at_a_time = _FANINS_AT_A_TIME if large.isdisjoint(fanins) else 1
            for first in range(0, len(fanins), at_a_time):
                manager.checkpoint()
                result &= manager.cube(fanins[first : first + at_a_time])
                if (size := result.node_count()) > _MOST_NODES_IN_A_GATE:
                    raise Undecided("the transitions are too large for BDDs")
                if size > _NODES_WORTH_RESTRICTING:
                    result &= care
            if size > _NODES_WORTH_RESTRICTING:
                large.update((result, ~result))
            return result

        # Folding the case's constants into a copy of the circuit removes most of its gates.
        folded = Aig()
        inputs = {bit: folded.new_input() for bit in self._bits}
        outputs = [transition.guard, *transition.updates.values()]
        outputs = self.circuit.aig.copy(outputs, inputs | (case or {}), folded)
        values = {FALSE: manager.false} | {inputs[bit]: self._bits[bit] for bit in inputs}
        guard, *functions = folded.evaluate(outputs, values, conjoin, Bdd.__invert__)
        updates = dict(zip(map(self._bits.__getitem__, transition.updates), functions, strict=True))

        # A bit low in the order may read several one-hot bits. Its update is made false on their
        # invalid codes, or substituting it would tell all of those codes apart.
        one_hot = {
            inputs[bit]: variable
            for variable, bits in self.circuit.bits.items()
            for bit in bits
            if variable.is_one_hot
        }
        low = set(self.bits_of(v for v in self.circuit.state if v.rank != ON_TOP))
        well_encoded = cache(self._well_encoded)
        for bit, output in zip(updates, outputs[1:], strict=True):
            if bit in low:
                read = [one_hot[node] for node in folded.cone([output]) if node in one_hot]
                if len(read) > 1:
                    updates[bit] &= well_encoded(frozenset(read))
        return BddTransition(guard & care, updates)

    def _well_encoded(self, variables: Iterable[Variable]) -> Bdd:
        """No one-hot variable among these has two bits set."""
        codes = (self.bits_of([variable]) for variable in variables if variable.is_one_hot)
        return self.manager.all_of(~self.manager.at_least(2, bits) for bits in codes)


def _number(bit: Bdd) -> int:
    """The number of the variable at the root of a diagram."""
    return bit.node_var() or 0
