"""What a theorem is, and the variables that it may speak of.

A theorem is a function from a :class:`Scene` to a premise and a conclusion. The scene's variables
are free, so the theorem speaks of all their values: every reachable state, action, seat, card and
viewer. A scene also has a second copy of the game, the *twin*, for theorems about what a viewer can
tell apart. Comparing two runs as one run of a doubled system is known as self-composition.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum
from functools import cached_property

from khfs_verify.model.play import ModelAction, ModelState
from khfs_verify.model.runs import Step
from khfs_verify.model.sight import Model, Observation
from khfs_verify.solvers.terms import Bool, Implication, Int, and_, unknown_number


class About(Enum):
    """What a theorem ranges over. Invariants are proved by induction, and the rest from them."""

    INVARIANT = "every reachable state, by induction"
    STATE = "every reachable state"
    ACTION = "every action in every reachable state"
    TWIN_INVARIANT = "every reachable state, beside every twin game, by induction"
    ACTION_AND_TWIN = "every action, beside every twin game"
    ACTION_IN_BOTH = "every action, beside every action in every twin game"

    @property
    def is_invariant(self) -> bool:
        return self in (About.INVARIANT, About.TWIN_INVARIANT)

    @property
    def has_twin(self) -> bool:
        return self in (About.TWIN_INVARIANT, About.ACTION_AND_TWIN, About.ACTION_IN_BOTH)

    @property
    def has_action(self) -> bool:
        return not self.is_invariant and self is not About.STATE


@dataclass(frozen=True, eq=False)
class Scene:
    """One step of a game, one step of its twin, and an arbitrary seat, card and viewer.

    The twin is any game that ``starts_the_same`` for the viewer, and in which each earlier step
    ``looks_the_same``. Nothing is assumed of the scene's own two actions: they may be illegal.
    """

    step: Step
    twin: Step

    @property
    def model(self) -> Model:
        return self.step.model

    @property
    def state(self) -> ModelState:
        return self.step.before

    @property
    def action(self) -> ModelAction:
        return self.step.action

    @property
    def after(self) -> ModelState:
        return self.step.after

    @property
    def seat(self) -> Int:
        return unknown_number("seat")

    @property
    def card(self) -> Int:
        return unknown_number("card")

    @property
    def viewer(self) -> Int:
        return unknown_number("viewer")

    @cached_property
    def seen(self) -> Observation:
        """What the viewer observes of the step."""
        return self.step.seen_by(self.viewer)

    @property
    def in_range(self) -> Bool:
        table = self.model.table
        return and_(
            table.is_seat(self.seat), table.is_card(self.card), self.model.is_viewer(self.viewer)
        )

    def option(self, setting: str) -> Bool:
        """Whether an option has that value, as in ``turns=free``."""
        return self.model.options[setting]

    def starts_the_same(self, card: Int) -> Bool:
        """Before the first action, the viewer sees the same of this card in both games."""
        one, other = (self.model.start(step.before.deal) for step in (self.step, self.twin))
        return self.model.same_start(one, other, self.viewer, card)

    def looks_like(self, other: Step) -> Bool:
        """The step and the other are both legal, and the viewer observes the same of each."""
        alike = self.model.same_observation(self.seen, other.seen_by(self.viewer))
        return and_(self.step.legal, other.legal, alike)

    @cached_property
    def looks_the_same(self) -> Bool:
        """The twin's step looks like the real one."""
        return self.looks_like(self.twin)


Statement = Callable[[Scene], Implication]
Condition = Callable[[Scene], Bool]


@dataclass(frozen=True, eq=False)
class Theorem:
    """A statement about the model. :func:`theorem` makes one, and explains its fields."""

    id: str
    claim: str
    about: About
    rules: tuple[str, ...]
    fault: str
    formula: Statement
    any_table: bool
    without: tuple[str, ...]
    uses: tuple["Theorem", ...]
    witness_shows: Condition

    @property
    def subject(self) -> str:
        """The name of the module that states it."""
        return self.formula.__module__.rpartition(".")[2]


def theorem(
    about: About,
    rules: str,
    *,
    fault: str,
    any_table: bool = True,
    without: str = "",
    uses: Sequence[Theorem] = (),
    witness_shows: Condition = lambda _: True,
) -> Callable[[Statement], Theorem]:
    """State a theorem. Its function's name is its ID, and the docstring is its claim in words.

    ``rules`` are those that it is about, and ``fault`` is a mutant of the model that must refute
    it. ``any_table`` is false where the proof needs to know the number of seats or of cards.
    ``without`` makes it a theorem of the game that lacks those rules. The proof may assume the
    invariants that it ``uses``. A witness meets the premise and ``witness_shows``, which keeps it
    from being a trivial case.
    """

    def stated(formula: Statement) -> Theorem:
        return Theorem(
            id=formula.__name__.replace("_", "-"),
            claim=" ".join((formula.__doc__ or "").split()),
            about=about,
            rules=tuple(rules.split()),
            fault=fault,
            formula=formula,
            any_table=any_table,
            without=tuple(without.split()),
            uses=tuple(uses),
            witness_shows=witness_shows,
        )

    return stated
