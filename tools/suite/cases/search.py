"""Asking Z3 for the shortest way to a move.

Of the shortest ways, the plainest and then the least is taken. That one is unique, so the cases
do not depend on which example a version of Z3 happens to find first.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import Any

from khfs_ref import Action, Deck, Game
from khfs_verify.bridge import found_action
from khfs_verify.model.play import ACCUSE, ASK, SHOW
from khfs_verify.model.runs import Run, Step
from khfs_verify.solvers.smt import Example, Solver
from khfs_verify.solvers.terms import Bool, Int, among, eq, iff, implies, le, lt, not_
from tools.suite.cases import conditions
from tools.suite.cases.certifying import in_the_model
from tools.suite.cases.sketch import BadSketch, Move, Phrase, named_in

LONGEST_WAY = 12
_TYPES = {"ask": ASK, "show": SHOW, "accuse": ACCUSE}


def shortest_way(start: Game, played: tuple[Action, ...], move: Move) -> list[Action]:
    """Legal actions, and then the move itself."""
    for length in range(LONGEST_WAY):
        if actions := _ways(start, played, length).ending_in(move):
            *way, action = actions
            for change in move.changes:
                action = _changed(start.rules.deck, action, change)
            return [*way, action]
    raise BadSketch(f"no game of up to {LONGEST_WAY} more actions reaches the move")


def _changed(deck: Deck, action: Any, change: Phrase) -> Any:
    """In ``sent_as``, the name of a kind stands for the card of that kind that was found."""
    match change:
        case ["sent_by", seat]:
            return replace(action, player=int(seat))
        case ["sent_to", seat]:
            return replace(action, to=None if seat == "nobody" else int(seat))
        case ["sent_as", *words]:
            found = dict(zip(deck.kind_names, action.cards, strict=True))
            return replace(action, cards=tuple(found.get(word, word) for word in words))
    raise BadSketch(f"there is no change {' '.join(change)!r}")


def _holds(deck: Deck, step: Step, condition: Phrase) -> Bool:
    name, *words = condition
    numbers = {word: n for names in (deck.cards, deck.kind_names) for n, word in enumerate(names)}
    return named_in(conditions, name)(step, *(int(numbers.get(word, word)) for word in words))


class _Ways:
    """All games that go on by this many legal actions and then one more, legal or not."""

    def __init__(self, start: Game, played: tuple[Action, ...], length: int) -> None:
        game = in_the_model(start, played)
        model, state = game.model, game.state
        # In this form the state can be asked about an unknown seat.
        out, won = ([*filter(has, range(start.players))] for has in (state.out, state.won))
        state = replace(state, out=lambda s: among(s, out), won=lambda s: among(s, won))
        run = Run(model, state.deal, start=state)
        self._deck = start.rules.deck
        self._solver = Solver(*(run.extend() for _ in range(length)))
        self._steps = [*run.steps, run.next_step()]
        last = self._steps[-1]
        self._broken = model.breaks(last.before, last.action)
        self._plain = [list(_plainness(step)) for step in self._steps]
        for action in (step.action for step in self._steps):
            for seat in (action.player, action.to):
                self._solver.add(le(0, seat), le(seat, start.players))
            self._solver.add(model.table.is_card(action.card))
            self._solver.add(*(model.table.of_kind(c, i) for i, c in enumerate(action.cards)))

    def ending_in(self, move: Move) -> list[Action]:
        last, solver = self._steps[-1], self._solver
        solver.z3.push()
        try:
            solver.add(eq(last.action.type, _TYPES[move.verb]))
            solver.add(*(_holds(self._deck, last, condition) for condition in move.conditions))
            only = None if move.changes else move.breaks
            solver.add(*(iff(is_broken, rule == only) for rule, is_broken in self._broken.items()))
            example = solver.example()
            if example is None:
                return []
            for step, wishes in zip(self._steps, self._plain, strict=True):
                example = self._settle(step, wishes, example)
            return [found_action(self._deck, step, example) for step in self._steps]
        finally:
            solver.z3.pop()

    def _settle(self, step: Step, wishes: list[Bool], example: Example) -> Example:
        action = step.action
        example = self._least(action.player, self._least(action.type, example))
        if example(action.type) == SHOW:
            return self._least(action.card, example)
        if step.model.options["answers=chosen"]:
            example = self._least(action.to, example)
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
        yield not_(state.deal.face_up(card))
        yield implies(action.accuses, not_(state.deal.hidden(card)))
