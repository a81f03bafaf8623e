"""Finding the shortest real game that shows a theorem's premise, or that refutes the theorem."""

from collections.abc import Callable
from dataclasses import dataclass

import z3

from khfs_ref import Deck, Record
from khfs_verify.bridge import found_record
from khfs_verify.model.logic import Bool, all_of, and_, eq, iff, implies, le, not_
from khfs_verify.model.play import ModelAction, ModelDeal
from khfs_verify.model.runs import Run, deal_is_legal, is_action, unknown_deal
from khfs_verify.model.sight import Model
from khfs_verify.solving import TIMEOUT_SECONDS, Example, Solver
from khfs_verify.theorems.statement import About, Scene, Theorem


@dataclass(frozen=True)
class Exhibit:
    """A game that the solver found and, for a theorem about views, a twin game and the viewer
    (None for a spectator) to whom the two have looked the same."""

    game: Record
    twin: Record | None = None
    viewer: int | None = None


class GameSearch:
    """Bounded search in one model. With ``twins``, every game has a twin that looks the same."""

    def __init__(
        self,
        model: Model,
        deck: Deck,
        *,
        twins: bool,
        deal: ModelDeal | None = None,
        seconds: float = TIMEOUT_SECONDS,
    ) -> None:
        self._model, self._deck, self._twins = model, deck, twins
        self._run = Run(model, deal or unknown_deal(model.table, "game"))
        self._twin = Run(model, unknown_deal(model.table, "twin"), "twin")
        self._scenes: list[Scene] = []
        self._reached: list[Bool] = []  # for each scene, an assumption that the game gets that far
        self._solver = Solver(self._is_dealt(self._run.deal), seconds=seconds)

    def witness(self, theorem: Theorem, depth: int) -> Exhibit | None:
        """A game of at least one action, so that it shows more than the deal."""
        first = 1 if theorem.about in (About.INVARIANT, About.STATE) else 0
        return self._shortest(theorem, range(first, depth + 1), lambda premise, _: premise)

    def refutation(self, theorem: Theorem, depth: int) -> Exhibit | None:
        return self._shortest(theorem, range(depth + 1), lambda p, c: and_(p, not_(c)))

    def _shortest(
        self, theorem: Theorem, depths: range, goal: Callable[[Bool, Bool], Bool]
    ) -> Exhibit | None:
        for depth in depths:
            scene = self._scene(depth)
            self._solver.z3.push()
            try:
                self._solver.add(goal(*theorem.formula(scene)))
                if value := self._plainest(self._reached[: depth + 1]):
                    return self._exhibit(theorem, depth, value)
            finally:
                self._solver.z3.pop()
        return None

    def _plainest(self, assumed: list[Bool]) -> Example | None:
        """An example that departs from the standard options only where it has to."""
        value = self._solver.example(*assumed)
        for option in vars(self._model.options).values():
            if value and type(option) is not bool:
                plain = self._solver.example(*assumed, not_(option)) if value(option) else value
                if plain:
                    value, assumed = plain, [*assumed, not_(option)]
        return value

    def _scene(self, depth: int) -> Scene:
        while len(self._scenes) <= depth:
            leads_here = self._take(self._scenes[-1]) if self._scenes else True
            scene = Scene(self._run.next_step(), self._twin.next_step())
            if not self._scenes:
                leads_here = and_(scene.in_range, not self._twins or self._start_alike(scene))
            self._reached.append(z3.Bool(f"reached_{len(self._scenes)}"))
            self._scenes.append(scene)
            self._solver.add(implies(self._reached[-1], leads_here))
            self._solver.add(self._can_be_written(scene.action))
            self._solver.add(not self._twins or self._can_be_written(scene.twin.action))
        return self._scenes[depth]

    def _take(self, scene: Scene) -> Bool:
        taken = self._run.extend(scene.step)
        if not self._twins:
            return taken
        return and_(taken, self._twin.extend(scene.twin), scene.looks_the_same(scene.twin))

    def _start_alike(self, scene: Scene) -> Bool:
        model, one, other = self._model, self._run.deal, self._twin.deal

        def is_alike(seat: int) -> Bool:
            hand = all_of(iff(one.holds(seat, c), other.holds(seat, c)) for c in model.table.cards)
            size = eq(model.hand_size(one, seat), model.hand_size(other, seat))
            return and_(size, implies(eq(scene.viewer, seat), hand))

        return and_(self._is_dealt(other), model.table.every_seat(is_alike))

    def _is_dealt(self, deal: ModelDeal) -> Bool:
        in_deck = all_of(map(self._model.table.is_card, deal.solution))
        return and_(in_deck, deal_is_legal(self._model, deal))

    def _can_be_written(self, action: ModelAction) -> Bool:
        """Even with a rule dropped, a game speaks of real cards and of nearly real seats."""
        table = self._model.table
        cards = all_of(map(table.is_card, (*action.cards, action.card)))
        return and_(is_action(action), cards, le(0, action.player), le(action.player, table.seats))

    def _exhibit(self, theorem: Theorem, depth: int, value: Example) -> Exhibit:
        scene = self._scenes[depth]
        acts = theorem.about not in (About.INVARIANT, About.STATE) and value(scene.step.legal)
        steps = [earlier.step for earlier in self._scenes[: depth + acts]]
        game = found_record(self._deck, self._run, steps, value)
        if not self._twins:
            return Exhibit(game)
        twin_acts = theorem.about is About.OTHER_ACTION and value(scene.twin.legal)
        steps = [earlier.twin for earlier in self._scenes[: depth + twin_acts]]
        viewer = value(scene.viewer)
        twin = found_record(self._deck, self._twin, steps, value)
        return Exhibit(game, twin, viewer if viewer >= 0 else None)
