"""What ``check`` is given: a question about the games of one instance, and a budget."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Generic, NamedTuple, TypeVar

from khfs_verify.claims.instance import Instance
from khfs_verify.claims.self_composition import SelfComposition
from khfs_verify.claims.symmetry import Classes
from khfs_verify.formulas.syntax import Formula
from khfs_verify.mc.bdd_reachability import BackwardSearch
from khfs_verify.mc.portfolio import Task
from khfs_verify.mc.system import System, Trace
from khfs_verify.runtime.background import Turns
from khfs_verify.runtime.deadline import Deadline
from khfs_verify.solvers.bdd import MEGABYTES_BESIDES, Bdd, BddManager
from khfs_verify.solvers.terms import Bool

T = TypeVar("T")

DEFAULT_SECONDS = 60.0
DEFAULT_MEGABYTES = 1_000
_SHARE_FOR_BDDS = 0.7  # of the memory, for all the tables together


class Budget(NamedTuple):
    """No game of more than ``depth`` actions is reported. With ``any_game``, the first will do."""

    deadline: Deadline
    progress: Callable[[str], None] = lambda _: None
    depth: float = math.inf
    megabytes: float = DEFAULT_MEGABYTES
    any_game: bool = False

    def diagrams(self, tables: int) -> BddManager:
        """A manager for one of so many tables."""
        room = (self.megabytes - MEGABYTES_BESIDES) * _SHARE_FOR_BDDS / tables
        return BddManager(self.deadline.left, MEGABYTES_BESIDES + room)


class Conjecture(NamedTuple):
    """That the composition's system does not reach this goal. ``known`` should be inductive."""

    composition: SelfComposition
    goal: Bool
    goal_has_inputs: bool = False
    known: Bool = True

    def system(self) -> System:
        return self.composition.builder.system(self.goal)


class Target(NamedTuple):
    """The states sought, as a BDD. For a certificate, ``goals`` gives terms for these or more.

    The last of them is for just these. The others may be easier for a solver.
    """

    states: Bdd
    goals: Callable[[], Sequence[Bool]]


@dataclass(frozen=True)
class Problem(Generic[T]):
    """Is there a game of some kind at this instance? Systems are built only if a method needs them.

    Every game sought is a run of ``system`` into its goal. ``witness`` turns such a run into a
    result. It returns None if neither that game nor any with its public history is one after all.

    The system is made from the ``formulas``, for which some cards are ``interchangeable``.
    """

    instance: Instance
    system: Callable[[], System]
    witness: Callable[[Trace], T | None]
    formulas: Sequence[Formula] = ()
    interchangeable: Classes = field(default_factory=list)

    # Systems for a proof by induction, the likeliest first. Every game sought is a run of each.
    # The long shots have too many worlds for IC3.
    conjectures: Sequence[Callable[[], Conjecture]] = ()
    long_shots: Sequence[Callable[[], Conjecture]] = ()

    # A system with twins is too large for BDDs. They get this coarser one, if there is one.
    has_twins: bool = False
    without_twins: Callable[[], System] | None = None

    # For a goal that no formula can state. Only BDDs can search for it.
    target: Callable[[BackwardSearch], Target] | None = None

    # For a formula: a search by play, as a method, and the formula, for a bounded certificate.
    play: Callable[[Task[T]], Turns[None]] | None = None
    goal: Formula | None = None
