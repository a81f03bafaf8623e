"""The model checker's input: a transition system over finite variables, written in Z3 terms."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, TypeAlias

import z3

from khfs_verify.solvers.terms import Bool, Int, all_of, among, any_of, not_

ON_TOP = -1
Code: TypeAlias = dict[int, bool]  # the bits that encode a value, by index; the others are free
Values: TypeAlias = dict["Variable", int]
Updates: TypeAlias = dict["Variable", Bool | Int]


@dataclass(frozen=True, eq=False)
class Variable:
    """A Z3 constant, or a function applied to a numeral, that takes one of these ``values``.

    It is encoded in binary, or else one-hot: with a bit for each value but the first, which has
    none set. ``rank`` is its place in the variable order of BDDs, where a lower rank is nearer the
    top. A one-hot bit takes its value as its rank.
    """

    term: z3.BoolRef | z3.ArithRef
    values: tuple[int, ...] = (False, True)
    rank: int = ON_TOP
    is_one_hot: bool = False

    @property
    def truth(self) -> z3.BoolRef:
        """The term of a Boolean variable."""
        assert isinstance(self.term, z3.BoolRef)
        return self.term

    @property
    def number(self) -> z3.ArithRef:
        """The term of an integer variable."""
        assert isinstance(self.term, z3.ArithRef)
        return self.term

    @cached_property
    def codes(self) -> dict[int, Code]:
        if not self.is_one_hot:
            return _prefix_code(self.values, 0)
        first, *others = self.values
        with_a_bit = {value: {bit: True} for bit, value in enumerate(others)}
        return {first: dict.fromkeys(range(len(others)), False), **with_a_bit}

    @cached_property
    def ranks(self) -> Sequence[int]:
        """The rank of each bit."""
        if self.is_one_hot:
            return self.values[1:]
        return [self.rank] * max(map(len, self.codes.values()))

    @cached_property
    def values_by_bit(self) -> list[list[int]]:
        """For each bit, the values in which it is set."""
        bits = range(len(self.ranks))
        return [[value for value, code in self.codes.items() if code.get(bit)] for bit in bits]

    def decode(self, bits: Sequence[bool]) -> int:
        return next(
            value
            for value, code in self.codes.items()
            if all(bits[index] == is_set for index, is_set in code.items())
        )

    def is_among(self, values: Iterable[int]) -> Bool:
        """The formula that the variable has one of these values, of which there must be some."""
        if isinstance(self.term, z3.ArithRef):
            return among(self.term, values)
        chosen = set(values)
        if len(chosen) == 2:
            return True
        return self.term if True in chosen else not_(self.term)


def _prefix_code(values: Sequence[int], bit: int) -> dict[int, Code]:
    """A complete prefix code, so that every setting of the bits means some value."""
    if len(values) == 1:
        return {values[0]: {}}
    middle = len(values) // 2
    return {
        value: {bit: is_set, **code}
        for is_set, half in ((False, values[:middle]), (True, values[middle:]))
        for value, code in _prefix_code(half, bit + 1).items()
    }


@dataclass(frozen=True, eq=False)
class Cardinality:
    """A constraint on the parameters: the count of true ``terms`` is one of the ``numbers``.

    The numbers are consecutive. Constraints with the same ``name`` have the same count.
    """

    terms: tuple[Bool, ...]
    numbers: tuple[int, ...]
    name: str

    @property
    def is_exactly_one(self) -> bool:
        """Such a constraint is cheap. Any other is hard on both BDDs and solvers."""
        return self.numbers == (1,)


@dataclass(frozen=True)
class Transition:
    """Where the ``guard`` holds, each state variable takes the value of its term in ``updates``.

    That value must be one of the variable's. The terms are over the state, parameters and inputs.
    """

    guard: Bool
    updates: Updates


class Constraints(NamedTuple):
    """What the parameters must meet: ``exactly_one`` is cheap for a solver, and ``counts`` is not.

    ``sums`` are linear facts that follow from ``exactly_one``, and that help it to count.
    """

    exactly_one: Bool
    counts: Bool
    sums: Bool = True


class Assumption(NamedTuple):
    """Where ``flag`` is true, ``claim`` must be true for all values of the universal variables."""

    flag: Bool
    claim: Bool


@dataclass(frozen=True)
class System:
    """A transition system, and a ``goal`` whose reachability is in question.

    A run chooses the ``parameters`` once. It takes the ``initial`` transition, which reads no
    state, and then ``step`` any number of times, each time with new ``inputs``. The goal is a
    formula over the state and the parameters, and may read one more set of inputs.
    """

    parameters: list[Variable]
    inputs: list[Variable]
    initial: Transition
    step: Transition
    goal: Bool

    # The inputs of a step agree with one of these partial assignments. BDDs keep a transition
    # relation for each: a disjunctive partition.
    input_cases: list[Values]

    # What the parameters must meet. The circuits read ``cardinalities``. The certificates read
    # ``parameter_constraints``, which says the same independently.
    cardinalities: list[Cardinality]
    parameter_constraints: Callable[[], Constraints]

    # Integer constants that are functions of the parameters, with the condition for each value.
    derived: Mapping[z3.ArithRef, Mapping[int, Bool]] = field(default_factory=dict)

    # Inputs that the guard ties to a term, each after those that its term reads.
    tied_inputs: dict[Variable, Bool] = field(default_factory=dict)

    # Universally quantified constraints. The methods here ignore them, which only adds runs. They
    # are compiled with the rest, so that a caller of BMC can instantiate them as it needs to.
    universals: Sequence[Variable] = ()
    assumptions: Sequence[Assumption] = ()

    @property
    def state(self) -> list[Variable]:
        return list(self.step.updates)

    @cached_property
    def is_in_some_case(self) -> Bool:
        return any_of(
            all_of(variable.is_among([value]) for variable, value in case.items())
            for case in self.input_cases
        )


class Trace(NamedTuple):
    """A run into the goal: its parameters, the inputs of each step, and those of the goal."""

    parameters: Values
    steps: list[Values]
    last: Values
