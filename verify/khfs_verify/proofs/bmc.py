"""Finding the shortest real game that shows a theorem's premise, or that refutes the theorem."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import z3

from khfs_ref import Action, Deck, Record, Rules
from khfs_ref.records.excerpts import actions_of
from khfs_verify.bridge import found_action, found_record, model_action, model_deal, options_for
from khfs_verify.model.play import NOTHING, ModelAction, ModelDeal
from khfs_verify.model.runs import Run, deal_is_legal, is_action, unknown_deal
from khfs_verify.model.sight import Model
from khfs_verify.solvers.smt import TIMEOUT_SECONDS, Example, Solver
from khfs_verify.solvers.terms import Bool, all_of, and_, eq, implies, le, not_
from khfs_verify.theorems.statement import About, Condition, Scene, Theorem


@dataclass(frozen=True)
class Exhibit:
    """A game that the solver found and, for a theorem about views, a twin game and the viewer
    (None for a spectator) to whom the two have looked the same.

    If the theorem speaks of an action that is not legal after the game, that is ``refused``.
    """

    game: Record
    twin: Record | None = None
    viewer: int | None = None
    refused: Action | None = None


class GameSearch:
    """Bounded search in one model. With ``twins``, every game has a twin that looks the same."""

    def __init__(
        self,
        model: Model,
        deck: Deck,
        *,
        twins: bool,
        deal: ModelDeal | None = None,
        twin_deal: ModelDeal | None = None,
        seconds: float = TIMEOUT_SECONDS,
    ) -> None:
        self._model, self._deck, self._twins = model, deck, twins
        self._run = Run(model, deal or unknown_deal(model.table, "game"))
        self._twin = Run(model, twin_deal or unknown_deal(model.table, "twin"), "twin")
        self._scenes: list[Scene] = []
        self._reached: list[Bool] = []  # for each scene, an assumption that the game gets that far
        self._solver = Solver(self._is_dealt(self._run.deal), seconds=seconds)

    def witness(self, theorem: Theorem, depth: int) -> Exhibit | None:
        """A game of at least one action, so that it shows more than the deal."""

        def shows_it(scene: Scene) -> Bool:
            return and_(theorem.formula(scene)[0], theorem.point is None or theorem.point(scene))

        return self._shortest(theorem, range(not theorem.about.has_action, depth + 1), shows_it)

    def refutation(self, theorem: Theorem, depth: int) -> Exhibit | None:
        return self._shortest(theorem, range(depth + 1), partial(_fails, theorem))

    def follow(self, actions: Sequence[ModelAction]) -> None:
        """Search only the games that begin with these actions."""
        for depth, action in enumerate(actions):
            unknown = self._scene(depth).action
            pairs = [(unknown.type, action.type), (unknown.player, action.player)]
            pairs += [*zip(unknown.cards, action.cards, strict=False), (unknown.card, action.card)]
            pairs += [(unknown.to, action.to)]
            self._solver.add(*(eq(term, value) for term, value in pairs if value != NOTHING))

    def _shortest(self, theorem: Theorem, depths: range, goal: Condition) -> Exhibit | None:
        for depth in depths:
            if (wanted := goal(self._scene(depth))) is False:
                continue
            self._solver.z3.push()
            try:
                self._solver.add(wanted)
                if value := self._plainest(self._reached[: depth + 1]):
                    return self._exhibit(theorem, depth, value)
            finally:
                self._solver.z3.pop()
        return None

    def _plainest(self, assumed: list[Bool]) -> Example | None:
        """An example that departs from the standard options only where it has to."""
        value = self._solver.example(*assumed)
        for setting, is_standard in options_for(Rules()).items():
            option = self._model.options[setting]
            if value and is_standard and type(option) is not bool:
                plain = value if value(option) else self._solver.example(*assumed, option)
                if plain:
                    value, assumed = plain, [*assumed, option]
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
        return and_(taken, self._twin.extend(scene.twin), scene.looks_the_same)

    def _start_alike(self, scene: Scene) -> Bool:
        model, one, other = self._model, self._run.deal, self._twin.deal

        def same_size(seat: int) -> Bool:
            return eq(model.hand_size(one, seat), model.hand_size(other, seat))

        seen = model.table.every_card(scene.starts_the_same)
        return and_(self._is_dealt(other), model.table.every_seat(same_size), seen)

    def _is_dealt(self, deal: ModelDeal) -> Bool:
        in_deck = all_of(map(self._model.table.is_card, deal.solution))
        return and_(in_deck, deal_is_legal(self._model, deal))

    def _can_be_written(self, action: ModelAction) -> Bool:
        """Even with a rule dropped, a game speaks of real cards and of nearly real seats."""
        table = self._model.table
        cards = all_of(map(table.is_card, (*action.cards, action.card)))
        seats = all_of(and_(le(0, s), le(s, table.seats)) for s in (action.player, action.to))
        return and_(is_action(action), cards, seats)

    def _exhibit(self, theorem: Theorem, depth: int, value: Example) -> Exhibit:
        scene = self._scenes[depth]
        acts = theorem.about.has_action and value(scene.step.legal)
        steps = [earlier.step for earlier in self._scenes[: depth + acts]]
        game = found_record(self._deck, self._run, steps, value)
        is_refused = theorem.about.has_action and not acts
        refused = found_action(self._deck, scene.step, value) if is_refused else None
        if not self._twins:
            return Exhibit(game, refused=refused)
        twin_acts = theorem.about is About.OTHER_ACTION and value(scene.twin.legal)
        steps = [earlier.twin for earlier in self._scenes[: depth + twin_acts]]
        viewer = value(scene.viewer)
        twin = found_record(self._deck, self._twin, steps, value)
        return Exhibit(game, twin, viewer if viewer >= 0 else None, refused)


def _fails(theorem: Theorem, scene: Scene) -> Bool:
    return not_(implies(*theorem.formula(scene)))


def is_refutation(model: Model, theorem: Theorem, exhibit: Exhibit) -> bool:
    """Whether the theorem fails at the last action of this game, or just after it."""
    deck, game, twin = exhibit.game.rules.deck, exhibit.game, exhibit.twin or exhibit.game
    deal, twin_deal = (
        model_deal(deck, each.solution or (), [hand or () for hand in each.hands], each.face_up)
        for each in (game, twin)
    )
    search = GameSearch(model, deck, twins=theorem.about.has_twin, deal=deal, twin_deal=twin_deal)
    actions = actions_of(game.events)
    search.follow([model_action(deck, action) for action in actions])
    return search.refutation(theorem, len(actions)) is not None
