"""A transition system over finite variables, written in Z3 terms."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

from khfs_verify.solvers.terms import Bool, among, not_

ON_TOP = -1
Code: TypeAlias = dict[int, bool]  # the bits that tell a value, by their index
Values: TypeAlias = dict["Variable", Any]


@dataclass(frozen=True, eq=False)
class Variable:
    """``term`` is a Z3 constant, or a function applied to a number, with one of these ``values``.

    In a BDD it stands beside what else has its ``rank``. If ``is_spread``, each value but the
    first has a bit of its own, whose rank is the value.
    """

    term: Any
    values: tuple[Any, ...] = (False, True)
    rank: int = ON_TOP
    is_spread: bool = False

    @cached_property
    def codes(self) -> dict[Any, Code]:
        if not self.is_spread:
            return _halving(self.values, 0)
        none, *others = self.values
        alone = {value: {bit: True} for bit, value in enumerate(others)}
        return {none: dict.fromkeys(range(len(others)), False), **alone}

    @cached_property
    def ranks(self) -> Sequence[int]:
        """One for each bit."""
        return self.values[1:] if self.is_spread else [self.rank] * self._width

    @cached_property
    def ones(self) -> list[list[Any]]:
        """For each bit, the values that set it."""
        bits = range(len(self.ranks))
        return [[value for value, code in self.codes.items() if code.get(bit)] for bit in bits]

    def value_of(self, bits: Sequence[bool]) -> Any:
        fitting = (v for v, code in self.codes.items() if all(bits[i] == code[i] for i in code))
        return next(fitting)

    def is_among(self, term: Any, values: Iterable[Any]) -> Bool:
        if self.values[0] is not False:
            return among(term, values)
        chosen = set(values)
        return True if len(chosen) == 2 else term if True in chosen else not_(term)

    @property
    def _width(self) -> int:
        return max(map(len, self.codes.values()))


def _halving(values: Sequence[Any], bit: int) -> dict[Any, Code]:
    """Codes of uneven length, so that every setting of the bits means some value."""
    if len(values) == 1:
        return {values[0]: {}}
    halves = values[: len(values) // 2], values[len(values) // 2 :]
    return {
        value: {bit: bool(side), **code}
        for side, half in enumerate(halves)
        for value, code in _halving(half, bit + 1).items()
    }


@dataclass(frozen=True, eq=False)
class Cardinality:
    """How many of these may be true. Those with the same ``name`` have the same number."""

    terms: tuple[Bool, ...]
    numbers: tuple[int, ...]
    name: str

    @property
    def is_cheap(self) -> bool:
        return self.numbers == (1,)


@dataclass(frozen=True)
class Transition:
    """If ``allowed``, each variable of the state takes its value in ``results``."""

    allowed: Bool
    results: Values


@dataclass(frozen=True)
class System:
    """A run picks the ``fixed`` variables, takes ``opening`` and then ``move`` again and again,
    each time with new ``inputs``. It is looked for whether ``goal`` can come true.

    The fixed variables must meet ``quotas``; ``setting`` says the same for a solver, in two
    parts: the cheap quotas, and the others.
    ``derived`` are numbers that are no variables, each with the condition for each value.
    Each move has one of the ``kinds``, which settle some of its inputs.
    ``probed`` and ``probes`` are for :mod:`unrolling`.
    """

    fixed: list[Variable]
    inputs: list[Variable]
    opening: Transition
    move: Transition
    goal: Bool
    kinds: list[Values]
    quotas: list[Cardinality]
    setting: Callable[[], tuple[Bool, Bool]]
    derived: Mapping[Any, Mapping[int, Bool]]
    probed: Sequence[Variable] = ()
    probes: Sequence[tuple[Bool, Bool]] = ()

    @property
    def state(self) -> list[Variable]:
        return list(self.move.results)

    @property
    def strict_quotas(self) -> list[Cardinality]:
        """The first of each name. A search with BDDs may fail to heed the others."""
        return list({quota.name: quota for quota in self.quotas[::-1]}.values())[::-1]


class Trace(NamedTuple):
    """A run: its fixed values, the inputs of each move, and those that then meet the goal."""

    fixed: Values
    moves: list[Values]
    last: Values
