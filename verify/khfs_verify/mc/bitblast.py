"""Bit-blasting: from a transition system in Z3 terms to a Boolean circuit.

A Boolean term becomes one literal of an AIG. An integer term becomes its *cases*: a literal for
each value that it can take, of which just one is true. Arithmetic is done on the values themselves,
so nothing can overflow. The circuit keeps only the state in the cone of influence of the goal and
the guards; no other state can change which runs exist, or which of them reach the goal.

A slip here cannot pass as a certified proof, because ``certificate`` works on the original terms.
"""

import operator
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import partial, reduce
from itertools import chain, pairwise, product
from typing import Any, NamedTuple, TypeAlias

import z3

from khfs_verify.mc.aig import FALSE, TRUE, Aig, Lit, negated, signed
from khfs_verify.mc.system import System, Updates, Values, Variable
from khfs_verify.solvers.terms import Bool, Int

Cases: TypeAlias = dict[int, Lit]
_COMPARISONS = {
    z3.Z3_OP_LT: operator.lt,
    z3.Z3_OP_LE: operator.le,
    z3.Z3_OP_GT: operator.gt,
    z3.Z3_OP_GE: operator.ge,
}
_ARITHMETIC = {z3.Z3_OP_ADD: operator.add, z3.Z3_OP_SUB: operator.sub, z3.Z3_OP_MUL: operator.mul}


class _Tally(Cases):
    """The cases of a count, with its counter. A bound on the count is then a single literal."""

    def __init__(self, aig: Aig, counted: list[Lit]) -> None:
        self._at_least = aig.counter(len(counted) + 1, counted)
        for value, (reached, passed) in enumerate(pairwise(self._at_least)):
            self[value] = aig.all_of((reached, negated(passed)))

    def at_least(self, number: int) -> Lit:
        return self._at_least[max(0, min(number, len(self)))]


class CircuitTransition(NamedTuple):
    """A transition's guard, and the next value of each bit of the state."""

    guard: Lit
    updates: dict[Lit, Lit]


class Circuit:
    """A system as literals of an AIG, whose inputs are the ``bits`` of the variables."""

    def __init__(self, system: System, blaster: "BitBlaster") -> None:
        self.system = system
        self.blaster = blaster
        self.aig = blaster.aig
        blaster.declare(system)
        self.goal = blaster.literal(system.goal)
        self.assumptions = [tuple(map(blaster.literal, each)) for each in system.assumptions]
        self.counted = {c: list(map(blaster.literal, c.terms)) for c in system.cardinalities}
        self.input_cases = list(map(blaster.assignment, system.input_cases))
        self.initial = CircuitTransition(blaster.literal(system.initial.guard), {})
        self.step = CircuitTransition(blaster.literal(system.step.guard), {})
        self.state = self._compile_cone_of_influence()
        self.inputs = system.inputs
        self.parameters = system.parameters
        variables = (*self.inputs, *self.state, *self.parameters, *system.universals)
        self.bits = {variable: blaster.bits(variable) for variable in variables}
        self.goal_has_inputs = not set(self.aig.cone([self.goal])).isdisjoint(
            self.bits_of(self.inputs)
        )

    def bits_of(self, variables: Iterable[Variable]) -> list[Lit]:
        return [bit for variable in variables for bit in self.bits[variable]]

    def meanings(self, variables: Iterable[Variable]) -> dict[Lit, Bool]:
        """For each bit of these variables, the formula that it is set."""
        return {
            bit: variable.is_among(values)
            for variable in variables
            for bit, values in zip(self.bits[variable], variable.values_by_bit, strict=True)
        }

    def new_slack(self, aig: Aig) -> dict[str, list[Lit]]:
        """Inputs of another graph that make each count up to the largest that is allowed.

        Constraints with the same name share their slack, and so have the same count.
        """
        spans = {each.name: each.numbers[1:] for each in self.counted}
        return {name: [aig.new_input() for _ in span] for name, span in spans.items()}

    def _compile_cone_of_influence(self) -> list[Variable]:
        """Compile the updates of just the state variables that matter, and return those."""
        system, blaster = self.system, self.blaster
        state: list[Variable] = []
        cone: set[Lit] = set()
        roots = [self.goal, self.initial.guard, self.step.guard, *chain(*self.assumptions)]
        while roots:
            cone.update(self.aig.cone(roots, cone))
            read = [v for v in system.state if not cone.isdisjoint(blaster.bits(v))]
            new = [variable for variable in read if variable not in state]
            state += new
            roots = []
            for compiled, written in ((self.initial, system.initial), (self.step, system.step)):
                updates = blaster.next_bits({v: written.updates[v] for v in new})
                compiled.updates.update(updates)
                roots += updates.values()
        return sorted(state, key=system.state.index)


class BitBlaster:
    """Translates terms into one AIG. Systems that share it have their common terms done once."""

    def __init__(self) -> None:
        self.aig = Aig()
        self._context = z3.main_ctx().ref()
        self._bits: dict[tuple[int, tuple[int, ...]], list[Lit]] = {}
        self._by_term: dict[int, Lit | Cases] = {}  # by the address of the term
        self._by_application: dict[tuple[int, ...], Lit | Cases] = {}  # function, then arguments
        self._kept_alive: list[z3.ExprRef] = []  # or Z3 would use their addresses again

    def declare(self, system: System) -> None:
        for variable in (*system.parameters, *system.universals, *system.inputs, *system.state):
            self.bits(variable)
        for constant, conditions in system.derived.items():
            self._define(constant, {value: self.literal(c) for value, c in conditions.items()})

    def bits(self, variable: Variable) -> list[Lit]:
        """The inputs of the AIG that encode a variable."""
        key = variable.term.ast.value, variable.values
        if key not in self._bits:
            bits = [self.aig.new_input() for _ in variable.ranks]
            cases = {
                value: self.aig.all_of(signed(bits[i], is_set) for i, is_set in code.items())
                for value, code in variable.codes.items()
            }
            self._bits[key] = bits
            self._define(variable.term, bits[0] if z3.is_bool(variable.term) else cases)
        return self._bits[key]

    def assignment(self, values: Values) -> dict[Lit, Lit]:
        """TRUE or FALSE for each bit of these variables, to give them these values."""
        return {
            bit: TRUE if value in setting else FALSE
            for variable, value in values.items()
            for bit, setting in zip(self.bits(variable), variable.values_by_bit, strict=True)
        }

    def literal(self, formula: Bool) -> Lit:
        translated = self._translate(formula)
        assert isinstance(translated, int)
        return translated

    def cases(self, term: Bool | Int) -> Cases:
        translated = self._translate(term)
        if isinstance(translated, int):
            return {False: negated(translated), True: translated}
        return translated

    def next_bits(self, updates: Updates) -> dict[Lit, Lit]:
        """The next value of each bit of these variables."""
        next_bits = {}
        for variable, term in updates.items():
            cases = self.cases(term)
            for bit, setting in zip(self.bits(variable), variable.values_by_bit, strict=True):
                next_bits[bit] = self.aig.any_of(cases.get(value, FALSE) for value in setting)
        return next_bits

    def _define(self, term: z3.ExprRef, meaning: Lit | Cases) -> None:
        arguments = (argument.as_long() for argument in term.children())
        self._kept_alive.append(term)
        self._by_term[term.ast.value] = meaning
        self._by_application[term.decl().ast.value, *arguments] = meaning

    def _translate(self, term: Bool | Int) -> Lit | Cases:
        if isinstance(term, bool):
            return TRUE if term else FALSE
        if isinstance(term, int):
            return {term: TRUE}
        self._kept_alive.append(term)
        return self._translate_ast(term.ast)

    def _translate_ast(self, ast: Any) -> Lit | Cases:
        """Walks Z3's C structures, since its Python classes would take ten times as long."""
        if (known := self._by_term.get(ast.value)) is not None:
            return known
        context = self._context
        function = z3.Z3_get_app_decl(context, ast)
        kind = z3.Z3_get_decl_kind(context, function)
        translated: Lit | Cases
        if kind == z3.Z3_OP_ANUM:
            translated = {int(z3.Z3_get_numeral_string(context, ast)): TRUE}
        else:
            indices = range(z3.Z3_get_app_num_args(context, ast))
            operands = [self._translate_ast(z3.Z3_get_app_arg(context, ast, i)) for i in indices]
            translated = self._operation(kind, function, operands)
        self._by_term[ast.value] = translated
        return translated

    def _operation(self, kind: int, function: Any, operands: list[Any]) -> Lit | Cases:
        """An operand is a literal, which is an ``int``, or else the cases of an integer."""
        aig = self.aig
        match kind, operands:
            case z3.Z3_OP_AND | z3.Z3_OP_TRUE, _:
                return aig.all_of(operands)
            case z3.Z3_OP_OR | z3.Z3_OP_FALSE, _:
                return aig.any_of(operands)
            case z3.Z3_OP_NOT, [operand]:
                return negated(operand)
            case z3.Z3_OP_EQ, [int(one), int(other)]:
                return aig.ite(one, other, negated(other))
            case z3.Z3_OP_EQ, [one, other]:
                return aig.any_of(aig.all_of((one[v], other[v])) for v in one if v in other)
            case z3.Z3_OP_ITE, [condition, int(then), int(otherwise)]:
                return aig.ite(condition, then, otherwise)
            case z3.Z3_OP_ITE, [condition, then, otherwise]:
                return self._select([(condition, then), (negated(condition), otherwise)])
            case z3.Z3_OP_UNINTERPRETED, _:
                return self._application(function, operands)
            case z3.Z3_OP_ADD, _ if all(each.keys() <= {0, 1} for each in operands):
                return _Tally(aig, [each[1] for each in operands if 1 in each])
            case z3.Z3_OP_LT, [_Tally() as tally, bound] if list(bound.values()) == [TRUE]:
                return negated(tally.at_least(*bound))
            case _, [one, other] if kind in _COMPARISONS:
                return self._pointwise(_COMPARISONS[kind], one, other).get(True, FALSE)
        total: Cases = reduce(partial(self._pointwise, _ARITHMETIC[kind]), operands)
        return total

    def _application(self, function: Any, arguments: list[Cases]) -> Lit | Cases:
        """A function of symbolic arguments selects among the variables that are its applications.

        At arguments for which there is no variable, a predicate is false and a number has no case.
        """
        branches: list[tuple[Lit, Any]] = []
        for chosen in product(*(cases.items() for cases in arguments)):
            key = function.value, *(value for value, _ in chosen)
            if key in self._by_application or not arguments:  # an undeclared constant is an error
                condition = self.aig.all_of(literal for _, literal in chosen)
                branches.append((condition, self._by_application[key]))
        sort = z3.Z3_get_sort_kind(self._context, z3.Z3_get_range(self._context, function))
        if sort == z3.Z3_BOOL_SORT:
            return self.aig.any_of(map(self.aig.all_of, branches))
        return self._select(branches)

    def _pointwise(self, function: Callable[[int, int], int], one: Cases, other: Cases) -> Cases:
        return self._select(
            (self.aig.all_of((one[a], other[b])), {function(a, b): TRUE})
            for a, b in product(one, other)
        )

    def _select(self, branches: Iterable[tuple[Lit, Mapping[int, Lit]]]) -> Cases:
        """The integer of whichever branch has its condition true."""
        ways = defaultdict(list)
        for condition, cases in branches:
            for value, literal in cases.items():
                way = self.aig.all_of((condition, literal))
                if way != FALSE:
                    ways[value].append(way)
        return {value: self.aig.any_of(each) for value, each in ways.items()}
