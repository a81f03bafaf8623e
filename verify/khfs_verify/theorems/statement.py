"""What a theorem is, and the unknowns that it may speak of."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto

import z3

from khfs_verify.model.logic import Bool, Int, and_
from khfs_verify.model.play import ModelAction, ModelState
from khfs_verify.model.runs import Step
from khfs_verify.model.sight import Model


class About(Enum):
    INVARIANT = auto()  # true at the start and kept by every action; other proofs may assume it
    STATE = auto()  # any reachable state
    ACTION = auto()  # any action in any reachable state
    OTHER_DEAL = auto()  # the same, beside a twin game that has looked the same to the viewer
    OTHER_ACTION = auto()  # the same, with an action in the twin game too


@dataclass(frozen=True)
class Scene:
    """A step, a twin step, and a seat, a card and a viewer that stand for all of them."""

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
        return z3.Int("seat")

    @property
    def card(self) -> Int:
        return z3.Int("card")

    @property
    def viewer(self) -> Int:
        return z3.Int("viewer")

    @property
    def in_range(self) -> Bool:
        table = self.model.table
        return and_(
            table.is_seat(self.seat), table.is_card(self.card), self.model.is_viewer(self.viewer)
        )

    def looks_the_same(self, twin: Step) -> Bool:
        """Both steps are legal, and the viewer observes the same of each."""
        seen = self.step.seen_by(self.viewer), twin.seen_by(self.viewer)
        return and_(self.step.legal, twin.legal, self.model.same_observation(*seen))


Implication = tuple[Bool, Bool]  # premise, conclusion
Statement = Callable[[Scene], Implication]


@dataclass(frozen=True)
class Theorem:
    id: str
    claim: str
    about: About
    rules: tuple[str, ...]
    fault: str
    formula: Statement
    any_table: bool
    without: tuple[str, ...]


def theorem(
    about: About, rules: str, *, fault: str, any_table: bool = True, without: str = ""
) -> Callable[[Statement], Theorem]:
    """ModelState a theorem. Its function's name is its ID, and the docstring is its claim in words.

    ``any_table`` is false where the proof needs to know the number of seats or of cards.
    ``without`` makes it a theorem of the game that lacks those rules.
    """

    def stated(formula: Statement) -> Theorem:
        name, claim = formula.__name__.replace("_", "-"), " ".join((formula.__doc__ or "").split())
        ids, dropped = tuple(rules.split()), tuple(without.split())
        return Theorem(name, claim, about, ids, fault, formula, any_table, dropped)

    return stated
