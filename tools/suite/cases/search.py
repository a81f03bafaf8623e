"""Asking Z3 for the shortest way to a move.

Of the shortest ways, the plainest and then the least is taken. That one is unique, so the cases
do not depend on which example a version of Z3 happens to find first.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache

from khfs_ref import Action, Game
from khfs_verify.bridge import ModelGame, found_action
from khfs_verify.model.logic import Bool, Int, all_of, among, and_, eq, iff, implies, le, lt, not_
from khfs_verify.model.play import SHOW, ModelState
from khfs_verify.model.runs import Run, Step
from khfs_verify.model.sight import Model
from khfs_verify.solving import Example, Solver
from tools.suite.cases.sketch import Move

LONGEST_WAY = 12


class BadSketch(Exception):
    """A sketch asks for a game that does not exist, or that would not test what it says."""


def position(start: Game, played: tuple[Action, ...]) -> tuple[Model, ModelState]:
    """The model's state after these legal actions, in a form that takes unknown seats."""
    game = ModelGame(start.rules, start.solution, start.hands)
    for action in played:
        game.play(action)
    out, won = ([*filter(has, range(start.players))] for has in (game.state.out, game.state.won))
    state = replace(game.state, out=lambda s: among(s, out), won=lambda s: among(s, won))
    return game.model, state


def breaks_only(broken: dict[str, Bool], rule: str | None) -> Bool:
    is_known = rule is None or rule in broken
    return and_(is_known, all_of(iff(holds, name == rule) for name, holds in broken.items()))


def shortest_way(start: Game, played: tuple[Action, ...], move: Move) -> list[Action]:
    """Legal actions, and then the move itself."""
    for length in range(LONGEST_WAY):
        if actions := _ways(start, played, length).ending_in(move):
            return actions
    raise BadSketch(f"no game of up to {LONGEST_WAY} more actions reaches the move")


class _Ways:
    """All games that go on by this many legal actions and then one more, legal or not."""

    def __init__(self, start: Game, played: tuple[Action, ...], length: int) -> None:
        model, state = position(start, played)
        run = Run(model, state.deal)
        run.states = [state]
        self._deck = start.rules.deck
        self._solver = Solver(*(run.extend() for _ in range(length)))
        self._steps = [*run.steps, run.next_step()]
        last = self._steps[-1]
        self._broken = model.breaks(last.before, last.action)
        self._plain = [list(_plainness(step)) for step in self._steps]
        for action in (step.action for step in self._steps):
            self._solver.add(le(0, action.player), le(action.player, start.players))
            self._solver.add(model.table.is_card(action.card))
            self._solver.add(*(model.table.of_kind(c, i) for i, c in enumerate(action.cards)))

    def ending_in(self, move: Move) -> list[Action]:
        last, solver = self._steps[-1], self._solver
        solver.z3.push()
        try:
            solver.add(eq(last.action.type, move.type), *(holds(last) for holds in move.conditions))
            solver.add(breaks_only(self._broken, None if move.rewrite else move.breaks))
            example = solver.example()
            if example is None:
                return []
            for step, wishes in zip(self._steps, self._plain, strict=True):
                example = self._settle(step, wishes, example)
            return [found_action(self._deck, step.action, example) for step in self._steps]
        finally:
            solver.z3.pop()

    def _settle(self, step: Step, wishes: list[Bool], example: Example) -> Example:
        action = step.action
        example = self._least(action.player, self._least(action.type, example))
        if example(action.type) == SHOW:
            return self._least(action.card, example)
        for wish in wishes:
            if granted := example if example(wish) else self._solver.example(wish):
                self._solver.add(wish)
                example = granted
        for card in action.cards:
            example = self._least(card, example)
        return example

    def _least(self, number: Int, example: Example) -> Example:
        while example(number) and (less := self._solver.example(lt(number, example(number)))):
            example = less
        self._solver.add(eq(number, example(number)))
        return example


_ways = cache(_Ways)


def _plainness(step: Step) -> Iterator[Bool]:
    """Nothing odd that the sketch did not ask for, so that a case fails for its own rule."""
    action, state = step.action, step.before
    for card in action.cards:
        yield not_(state.deal.holds(action.player, card))
        yield not_(among(card, state.question))
        yield implies(action.accuses, not_(state.deal.hidden(card)))
