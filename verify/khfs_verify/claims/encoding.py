"""The failure of a claim as a formula for Z3.

Without knowledge the formula is exact. With it, each doubt gets a world of its own, and what is
known must hold in those of these worlds that look the same. The worlds are tied together only by
what our theorems say, so if the formula is impossible the claim holds, but not the other way round.
"""

from dataclasses import dataclass, replace
from functools import cache
from itertools import combinations

import z3

from khfs_verify.formulas import syntax
from khfs_verify.formulas.syntax import Epistemic, Formula, Public
from khfs_verify.model.logic import (
    Bool,
    Int,
    all_of,
    and_,
    any_of,
    eq,
    iff,
    implies,
    le,
    not_,
    same,
)
from khfs_verify.model.play import ModelState
from khfs_verify.model.runs import unknown_deal
from khfs_verify.model.sight import Model
from khfs_verify.theorems.knowledge import saw_the_centre

MAX_WORLDS = 26


@dataclass(frozen=True)
class Moment:
    state: ModelState
    asked: Int


class Deals:
    """Unknown legal deals with the same hand sizes. The first is the real one."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.deal = cache(lambda world: unknown_deal(model.table, f"world{world}"))
        self.is_legal = cache(self._is_legal)
        self.same_hand = cache(self._same_hand)

    def _is_legal(self, world: int) -> Bool:
        table, deal = self.model.table, self.deal(world)
        misplaced = any_of(self.model.placement_breaks(deal, table.cards).values())
        # Level hands (DEAL-3, DEAL-4), as counts, on which Z3 is far quicker than on sums.
        least, extra = divmod(len(table.cards) - len(table.kinds), table.seats)
        is_short = [z3.Bool(f"short_hand_{seat}") for seat in range(table.seats)]
        level = [
            z3.PbEq([(short, 1), *((deal.holds(seat, c), 1) for c in table.cards)], least + 1)
            for seat, short in enumerate(is_short)
        ]
        shorts = z3.PbEq([(short, 1) for short in is_short], table.seats - extra)
        return and_(not_(misplaced), shorts, *level)

    def _same_hand(self, seat: int, one: int, other: int) -> Bool:
        holds = self.deal(one).holds, self.deal(other).holds
        return all_of(iff(holds[0](seat, c), holds[1](seat, c)) for c in self.model.table.cards)


def failure(deals: Deals, claim: Formula, moment: Moment) -> Bool:
    tableau = _Tableau(deals, moment)
    fails = tableau.has_value(claim, 0, False)
    return and_(fails, *tableau.definitions())


class _Tableau:
    def __init__(self, deals: Deals, moment: Moment) -> None:
        self._deals, self._model, self._moment = deals, deals.model, moment
        self._names: dict[tuple[Epistemic, int, bool], Bool] = {}
        self._worlds = 1

    def has_value(self, formula: Formula, world: int, value: bool) -> Bool:
        match formula:
            case syntax.Not(part):
                return self.has_value(part, world, not value)
            case syntax.And(parts) | syntax.Or(parts):
                joined = all_of if isinstance(formula, syntax.And) == value else any_of
                return joined([self.has_value(part, world, value) for part in parts])
            case syntax.At(card, seat):
                deal = self._deals.deal(world) if world else self._moment.state.deal
                return iff(deal.hidden(card) if seat is None else deal.holds(seat, card), value)
            case Public():
                return iff(self._public(formula), value)
        key = formula, 0 if isinstance(formula, syntax.Common) else world, value
        return self._names.setdefault(key, z3.FreshBool("knowledge"))

    def _public(self, atom: Public) -> Bool:
        model, state = self._model, self._moment.state
        over = model.over(state)
        match atom.name, atom.value:
            case "phase", phase:
                is_ask = and_(not_(over), not_(state.unsettled))
                return {"ask": is_ask, "show": state.unsettled, "over": over}[str(phase)]
            case "asked", questions:
                return le(questions, self._moment.asked)
            case "to_act", seat:
                return model.to_act(state, seat)
        return (state.out if atom.name == "out" else state.won)(atom.value)

    def definitions(self) -> list[Bool]:
        """Each doubt gets a world while there is room; each knowledge is said of every world."""
        said: dict[object, Bool] = {}
        while todo := [
            (key, other)
            for key in self._names
            for other in (range(self._worlds) if key[2] else [None])
            if (key, other) not in said
        ]:
            for key, other in todo:
                said[key, other] = implies(self._names[key], self._meaning(key[0], key[1], other))
        return [*said.values(), *self._ties()]

    def _meaning(self, formula: Epistemic, world: int, other: int | None) -> Bool:
        is_known = other is not None
        if other is None:
            if self._worlds == MAX_WORLDS:
                return True
            other, self._worlds = self._worlds, self._worlds + 1
        if isinstance(formula, syntax.Solved):
            there = iff(self._same_solution(world, other), is_known)
        else:
            there = self.has_value(formula.part, other, is_known)
        alike = isinstance(formula, syntax.Common) or self._alike(formula.seat, world, other)
        return implies(alike, there) if is_known else and_(alike, there)

    def _alike(self, seat: int, one: int, other: int) -> Bool:
        return one == other or eq(z3.Int(f"view_{seat}_{one}"), z3.Int(f"view_{seat}_{other}"))

    def _same_solution(self, one: int, other: int) -> Bool:
        return same(self._deals.deal(one).solution, self._deals.deal(other).solution)

    def _ties(self) -> list[Bool]:
        model, state, deals, ties = self._model, self._moment.state, self._deals, []
        seats = {key[0].seat for key in self._names if not isinstance(key[0], syntax.Common)}
        is_public = all_of(saw_the_centre(model, state, s) for s in range(model.table.seats))
        for world in range(1, self._worlds):
            ties += [
                deals.is_legal(world),
                model.same_status(state, replace(state, deal=deals.deal(world))),
                implies(is_public, self._same_solution(0, world)),
            ]
        for seat in seats:
            looked = saw_the_centre(model, state, seat)
            for pair in combinations(range(self._worlds), 2):
                seen = and_(
                    deals.same_hand(seat, *pair), implies(looked, self._same_solution(*pair))
                )
                ties.append(implies(self._alike(seat, *pair), seen))
        return ties
