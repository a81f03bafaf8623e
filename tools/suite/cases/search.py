"""Test generation by bounded model checking: the shortest path of legal actions to a move.

In go a concrete game and a move's conditions. The model is unrolled one step further until Z3
finds a path. Of the shortest paths, the plainest and then the lexicographically least is taken.
That one is unique, so the cases do not depend on which a version of Z3 happens to find first.
"""

from collections.abc import Callable, Iterator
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

LONGEST_PATH = 12
_TYPES = {"ask": ASK, "show": SHOW, "accuse": ACCUSE}


def shortest_path(start: Game, played: tuple[Action, ...], move: Move) -> list[Action]:
    """Legal actions, and then the move itself."""
    for length in range(LONGEST_PATH):
        if actions := _unrolling(start, played, length).ending_in(move):
            *path, action = actions
            for change in move.changes:
                action = _changed(start.rules.deck, action, change)
            return [*path, action]
    raise BadSketch(f"no game of up to {LONGEST_PATH} more actions reaches the move")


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
    condition_named: Callable[..., Bool] = named_in(conditions, name)
    return condition_named(step, *(int(numbers.get(word, word)) for word in words))


class _Unrolling:
    """All games that go on by this many legal actions and then one more, legal or not."""

    def __init__(self, start: Game, played: tuple[Action, ...], length: int) -> None:
        game = in_the_model(start, played)
        model = game.model
        state = game.state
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
        """The actions of the least game that ends in the move, or none if there is no such game."""
        last = self._steps[-1]
        solver = self._solver
        solver.z3.push()
        try:
            solver.add(eq(last.action.type, _TYPES[move.verb]))
            solver.add(*(_holds(self._deck, last, condition) for condition in move.conditions))
            only = None if move.changes else move.breaks
            solver.add(*(iff(is_broken, rule == only) for rule, is_broken in self._broken.items()))
            example = solver.example()
            if example is None:
                return []
            for step, preferences in zip(self._steps, self._plain, strict=True):
                example = self._fix(step, preferences, example)
            return [found_action(self._deck, step, example) for step in self._steps]
        finally:
            solver.z3.pop()

    def _fix(self, step: Step, preferences: list[Bool], example: Example) -> Example:
        """Constrain one step to its least and plainest values, and return an example with them."""
        action = step.action
        example = self._least(action.type, example)
        example = self._least(action.player, example)
        if example(action.type) == SHOW:
            return self._least(action.card, example)
        if step.model.options["answers=chosen"]:
            example = self._least(action.to, example)
        for preference in preferences:
            meeting_it = example if example(preference) else self._solver.example(preference)
            if meeting_it:
                self._solver.add(preference)
                example = meeting_it
        for card in action.cards:
            example = self._least(card, example)
        return example

    def _least(self, number: Int, example: Example) -> Example:
        while example(number) and (less := self._solver.example(lt(number, example(number)))):
            example = less
        self._solver.add(eq(number, example(number)))
        return example


_unrolling = cache(_Unrolling)


def _plainness(step: Step) -> Iterator[Bool]:
    """Soft constraints against needless special cases, so that a case fails for its own rule."""
    action = step.action
    state = step.before
    for card in action.cards:
        yield not_(state.deal.holds(action.player, card))
        yield not_(among(card, state.question))
        yield not_(state.deal.face_up(card))
        yield not_(state.deal.face_down(card))
        yield implies(action.accuses, not_(state.deal.hidden(card)))
