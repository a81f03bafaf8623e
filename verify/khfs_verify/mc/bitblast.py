"""From Z3 terms over finite variables to a circuit. A number is a wire for each of its values.

A system as a circuit, without the state that cannot matter.
"""

import operator
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import partial, reduce
from itertools import product
from typing import Any, NamedTuple, TypeAlias

import z3

from khfs_verify.mc.aig import OFF, ON, Circuit, Wire, negated
from khfs_verify.mc.system import System, Values, Variable
from khfs_verify.solvers.terms import Bool

Cases: TypeAlias = dict[int, Wire]
_ORDERS = {
    z3.Z3_OP_LT: operator.lt,
    z3.Z3_OP_LE: operator.le,
    z3.Z3_OP_GT: operator.gt,
    z3.Z3_OP_GE: operator.ge,
}
_SUMS = {z3.Z3_OP_ADD: operator.add, z3.Z3_OP_SUB: operator.sub, z3.Z3_OP_MUL: operator.mul}


class Wiring:
    """It may serve many systems, and translates what they share once."""

    def __init__(self) -> None:
        self.circuit = Circuit()
        self._context = z3.main_ctx().ref()
        self._bits: dict[tuple[int, tuple[Any, ...]], list[Wire]] = {}
        self._known: dict[int, Wire | Cases] = {}  # by the address of a term
        self._applied: dict[tuple[int, ...], Wire | Cases] = {}  # by function and arguments
        self._kept: list[Any] = []  # an address means the same term only while that is alive

    def declare(self, system: System) -> None:
        for variable in (*system.fixed, *system.probed, *system.inputs, *system.state):
            self.bits(variable)
        for term, conditions in system.derived.items():
            self._define(term, {value: self.wire(each) for value, each in conditions.items()})

    def bits(self, variable: Variable) -> list[Wire]:
        key = variable.term.ast.value, variable.values
        if key not in self._bits:
            bits = self._bits[key] = [self.circuit.new_input() for _ in variable.ranks]
            cases = {
                value: self.circuit.all_of(bits[i] ^ (not is_set) for i, is_set in code.items())
                for value, code in variable.codes.items()
            }
            self._define(variable.term, bits[0] if z3.is_bool(variable.term) else cases)
        return self._bits[key]

    def settled(self, values: Values) -> dict[Wire, Wire]:
        """The bits that give variables these values."""
        return {
            bit: ON if value in ones else OFF
            for variable, value in values.items()
            for bit, ones in zip(self.bits(variable), variable.ones, strict=True)
        }

    def wire(self, formula: Bool) -> Wire:
        found = self._of(formula)
        assert isinstance(found, int)
        return found

    def cases(self, term: Any) -> Cases:
        found = self._of(term)
        return {False: negated(found), True: found} if isinstance(found, int) else found

    def results(self, terms: Values) -> dict[Wire, Wire]:
        """The next value of each bit of these variables."""
        found = {}
        for variable, term in terms.items():
            cases = self.cases(term)
            for bit, values in zip(self.bits(variable), variable.ones, strict=True):
                found[bit] = self.circuit.any_of(cases.get(value, OFF) for value in values)
        return found

    def _define(self, term: Any, meaning: Wire | Cases) -> None:
        self._kept.append(term)
        self._known[term.ast.value] = meaning
        self._applied[term.decl().ast.value, *(a.as_long() for a in term.children())] = meaning

    def _of(self, term: Any) -> Wire | Cases:
        if isinstance(term, int):
            return (ON if term else OFF) if isinstance(term, bool) else {term: ON}
        self._kept.append(term)
        found: Wire | Cases = self._translated(term.ast)
        return found

    # Z3's Python classes would take ten times as long as its C calls.
    def _translated(self, ast: Any) -> Any:
        if (found := self._known.get(ast.value)) is None:
            context = self._context
            function = z3.Z3_get_app_decl(context, ast)
            operation = z3.Z3_get_decl_kind(context, function)
            if operation == z3.Z3_OP_ANUM:
                found = {int(z3.Z3_get_numeral_string(context, ast)): ON}
            else:
                places = range(z3.Z3_get_app_num_args(context, ast))
                parts = [self._translated(z3.Z3_get_app_arg(context, ast, i)) for i in places]
                found = self._operation(operation, function, parts)
            self._known[ast.value] = found
        return found

    def _operation(self, operation: int, function: Any, parts: list[Any]) -> Wire | Cases:
        circuit = self.circuit
        match operation, parts:
            case z3.Z3_OP_AND | z3.Z3_OP_TRUE, _:
                return circuit.all_of(parts)
            case z3.Z3_OP_OR | z3.Z3_OP_FALSE, _:
                return circuit.any_of(parts)
            case z3.Z3_OP_NOT, [part]:
                return negated(part)
            case z3.Z3_OP_EQ, [int(one), int(other)]:
                return circuit.choice(one, other, negated(other))
            case z3.Z3_OP_EQ, [one, other]:
                return circuit.any_of(circuit.all_of((one[v], other[v])) for v in one if v in other)
            case z3.Z3_OP_ITE, [condition, int(then), int(otherwise)]:
                return circuit.choice(condition, then, otherwise)
            case z3.Z3_OP_ITE, [condition, then, otherwise]:
                return self._either([(condition, then), (negated(condition), otherwise)])
            case z3.Z3_OP_UNINTERPRETED, _:
                return self._application(function, parts)
            case _, [one, other] if operation in _ORDERS:
                return self._combined(_ORDERS[operation], one, other).get(True, OFF)
        total: Cases = reduce(partial(self._combined, _SUMS[operation]), parts)
        return total

    def _application(self, function: Any, arguments: list[Cases]) -> Wire | Cases:
        """Where a function has no variable, a predicate is false and a number has no value."""
        branches: list[tuple[Wire, Any]] = []
        for chosen in product(*(cases.items() for cases in arguments)):
            key = function.value, *(value for value, _ in chosen)
            if key in self._applied or not arguments:
                branches.append((self.circuit.all_of(w for _, w in chosen), self._applied[key]))
        sort = z3.Z3_get_sort_kind(self._context, z3.Z3_get_range(self._context, function))
        if sort == z3.Z3_BOOL_SORT:
            return self.circuit.any_of(map(self.circuit.all_of, branches))
        return self._either(branches)

    def _combined(self, function: Callable[[int, int], int], one: Cases, other: Cases) -> Cases:
        return self._either(
            (self.circuit.all_of((one[a], other[b])), {function(a, b): ON})
            for a, b in product(one, other)
        )

    def _either(self, branches: Iterable[tuple[Wire, Mapping[int, Wire]]]) -> Cases:
        ways = defaultdict(list)
        for condition, cases in branches:
            for value, wire in cases.items():
                if (way := self.circuit.all_of((condition, wire))) != OFF:
                    ways[value].append(way)
        return {value: self.circuit.any_of(each) for value, each in ways.items()}


class Wires(NamedTuple):
    """A transition: whether it is allowed, and the next value of each bit of the state."""

    allowed: Wire
    results: dict[Wire, Wire]


class Machine:
    def __init__(self, system: System, wiring: Wiring) -> None:
        self.system, self.wiring, self.circuit = system, wiring, wiring.circuit
        wiring.declare(system)
        self.goal = wiring.wire(system.goal)
        self.probes = [tuple(map(wiring.wire, probe)) for probe in system.probes]
        self.quotas = {quota: list(map(wiring.wire, quota.terms)) for quota in system.quotas}
        self.kinds = list(map(wiring.settled, system.kinds))
        self.opening, self.move = (
            Wires(wiring.wire(each.allowed), {}) for each in (system.opening, system.move)
        )
        self.state: list[Variable] = []
        needed: set[Wire] = set()
        wanted = [self.goal, self.opening.allowed, self.move.allowed, *sum(self.probes, ())]
        while wanted:
            needed.update(self.circuit.cone(wanted, needed))
            more = [v for v in system.state if v not in self.state]
            more = [v for v in more if not needed.isdisjoint(wiring.bits(v))]
            self.state += more
            wanted = []
            for wires, transition in ((self.opening, system.opening), (self.move, system.move)):
                results = wiring.results({v: transition.results[v] for v in more})
                wires.results.update(results)
                wanted += results.values()
        self.state.sort(key=system.state.index)
        used = set(self.circuit.cone([self.goal]))
        self.goal_has_inputs = any(used.intersection(wiring.bits(v)) for v in system.inputs)
        self.inputs, self.fixed = system.inputs, system.fixed
        self.bits = {
            v: wiring.bits(v) for v in (*self.inputs, *self.state, *self.fixed, *system.probed)
        }

    def bits_of(self, variables: list[Variable]) -> list[Wire]:
        return [bit for variable in variables for bit in self.bits[variable]]
