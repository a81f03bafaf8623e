"""Symbolic deals, states and actions, and the unrolling of the model into runs of bounded length.

An *unknown* is a free variable for the solver. Two unknowns with the same name are the same.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from khfs_verify.model.play import ACCUSE, ASK, ModelAction, ModelDeal, ModelState
from khfs_verify.model.sight import Model, Observation
from khfs_verify.model.table import Table
from khfs_verify.solvers.terms import (
    Bool,
    Int,
    all_of,
    among,
    and_,
    any_of,
    eq,
    iff,
    le,
    not_,
    predicate,
    same,
    unknown_number,
    unknown_truth,
)


def unknown_deal(table: Table, name: str) -> ModelDeal:
    holds = predicate(f"{name}_holds", 2)
    face_up = predicate(f"{name}_face_up", 1)
    face_down = predicate(f"{name}_face_down", 1)
    return ModelDeal(holds, _unknown_cards(table, f"{name}_centre"), face_up, face_down)


def unknown_state(table: Table, name: str, deal: ModelDeal | None = None) -> ModelState:
    return ModelState(
        deal or unknown_deal(table, name),
        unknown_number(f"{name}_asker"),
        _unknown_cards(table, f"{name}_question"),
        unknown_truth(f"{name}_unsettled"),
        predicate(f"{name}_out", 1),
        predicate(f"{name}_won", 1),
        unknown_number(f"{name}_addressee"),
        unknown_number(f"{name}_showed"),
        unknown_truth(f"{name}_accused"),
    )


def unknown_action(table: Table, name: str) -> ModelAction:
    kind, player, card, to = (
        unknown_number(f"{name}_{part}") for part in ("type", "player", "card", "to")
    )
    return ModelAction(kind, player, _unknown_cards(table, f"{name}_cards"), card, to)


def _unknown_cards(table: Table, name: str) -> tuple[Int, ...]:
    return tuple(unknown_number(f"{name}_{kind}") for kind in range(len(table.kinds)))


def is_action(action: ModelAction) -> Bool:
    return and_(le(ASK, action.type), le(action.type, ACCUSE))


def known_deal(
    solution: Sequence[int],
    hands: Sequence[Sequence[int]],
    face_up: Sequence[int] = (),
    face_down: Sequence[int] = (),
) -> ModelDeal:
    """A deal of plain numbers, which can still be asked about an unknown seat or card."""
    held = {(seat, card) for seat, hand in enumerate(hands) for card in hand}

    def holds(seat: Int, card: Int) -> Bool:
        if type(seat) is int and type(card) is int:
            return (seat, card) in held
        if type(seat) is int:
            return among(card, hands[seat]) if 0 <= seat < len(hands) else False
        return any_of(and_(eq(seat, other), among(card, hand)) for other, hand in enumerate(hands))

    return ModelDeal(
        holds,
        tuple(solution),
        lambda card: among(card, face_up),
        lambda card: among(card, face_down),
    )


def same_deal(table: Table, one: ModelDeal, other: ModelDeal) -> Bool:
    def same_place(card: Int) -> Bool:
        held = table.every_seat(lambda seat: iff(one.holds(seat, card), other.holds(seat, card)))
        face_up = iff(one.face_up(card), other.face_up(card))
        return and_(held, face_up, iff(one.face_down(card), other.face_down(card)))

    return and_(same(one.solution, other.solution), table.every_card(same_place))


def deal_is_legal(model: Model, deal: ModelDeal) -> Bool:
    return not_(any_of(model.deal_breaks(deal).values()))


@dataclass(frozen=True, eq=False)
class Step:
    """An action in a state, and what follows if it is legal."""

    model: Model
    before: ModelState
    action: ModelAction

    @cached_property
    def legal(self) -> Bool:
        return and_(is_action(self.action), self.model.legal(self.before, self.action))

    @cached_property
    def after(self) -> ModelState:
        return self.model.after(self.before, self.action)

    def seen_by(self, viewer: Int) -> Observation:
        return self.model.observe(self.before, self.action, self.after, viewer)


class Run:
    """The model unrolled at a table of known size: a legal game that grows one action at a time.

    It begins at the deal, or at ``start`` if that is given.
    """

    def __init__(
        self, model: Model, deal: ModelDeal, name: str = "game", start: ModelState | None = None
    ) -> None:
        self.model = model
        self.deal = deal
        self.name = name
        self.states = [start or model.start(deal)]
        self.steps: list[Step] = []

    def next_step(self) -> Step:
        """An unknown action in the latest state, legal or not. The run does not take it yet."""
        action = unknown_action(self.model.table, f"{self.name}_action{len(self.steps)}")
        return Step(self.model, self.states[-1], action)

    def extend(self, step: Step | None = None) -> Bool:
        """Take one more step. Returns the formula that makes it legal and defines its result."""
        step = step or self.next_step()
        after = step.after
        # Naming the new state keeps each step's formula the same size, however long the run.
        named = unknown_state(self.model.table, f"{self.name}_state{len(self.states)}", after.deal)
        self.steps.append(step)
        self.states.append(named)
        return and_(
            step.legal,
            same(named.numbers, after.numbers),
            *map(iff, named.flags, after.flags),
            all_of(
                and_(iff(named.out(seat), after.out(seat)), iff(named.won(seat), after.won(seat)))
                for seat in range(self.model.table.seats)
            ),
        )


def evaluated(table: Table, state: ModelState) -> ModelState:
    """A concrete state with ``out`` and ``won`` as sets.

    Each step wraps those two functions in another, so a long game would get ever slower.
    """
    out = {seat for seat in range(table.seats) if state.out(seat)}
    won = {seat for seat in range(table.seats) if state.won(seat)}
    return replace(state, out=out.__contains__, won=won.__contains__)
