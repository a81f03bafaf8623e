"""What a theorem is, and the unknowns that it may speak of."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum
from functools import cached_property

from khfs_verify.model.play import ModelAction, ModelState
from khfs_verify.model.runs import Step
from khfs_verify.model.sight import Model, Observation
from khfs_verify.solvers.terms import Bool, Implication, Int, and_, unknown_number


class About(Enum):
    """What a theorem holds for. An invariant is proved by induction; the rest follow from those."""

    INVARIANT = "every reachable state, by induction"
    STATE = "every reachable state"
    ACTION = "every action in every reachable state"
    TWIN_INVARIANT = "every reachable state, beside every twin game, by induction"
    OTHER_DEAL = "every action, beside every twin game"
    OTHER_ACTION = "every action, beside every action in every twin game"

    @property
    def is_invariant(self) -> bool:
        return self in (About.INVARIANT, About.TWIN_INVARIANT)

    @property
    def has_twin(self) -> bool:
        return self in (About.TWIN_INVARIANT, About.OTHER_DEAL, About.OTHER_ACTION)

    @property
    def has_action(self) -> bool:
        return not self.is_invariant and self is not About.STATE


@dataclass(frozen=True, eq=False)
class Scene:
    """A step, a twin step, and a seat, a card and a viewer that stand for all of them.

    The twin is a game that ``starts_the_same`` for the viewer, and of which each earlier step
    ``looks_the_same``.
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
    id: str
    claim: str
    about: About
    rules: tuple[str, ...]
    fault: str
    formula: Statement
    any_table: bool
    without: tuple[str, ...]
    uses: tuple["Theorem", ...]
    point: Condition | None


def theorem(
    about: About,
    rules: str,
    *,
    fault: str,
    any_table: bool = True,
    without: str = "",
    uses: Sequence[Theorem] = (),
    point: Condition | None = None,
) -> Callable[[Statement], Theorem]:
    """State a theorem. Its function's name is its ID, and the docstring is its claim in words.

    ``any_table`` is false where the proof needs to know the number of seats or of cards.
    ``without`` makes it a theorem of the game that lacks those rules. The proof may assume the
    invariants that it ``uses``. A witness must show the ``point`` as well as the premise.
    """

    def stated(formula: Statement) -> Theorem:
        name, claim = formula.__name__.replace("_", "-"), " ".join((formula.__doc__ or "").split())
        ids, dropped = tuple(rules.split()), tuple(without.split())
        return Theorem(
            name, claim, about, ids, fault, formula, any_table, dropped, tuple(uses), point
        )

    return stated
