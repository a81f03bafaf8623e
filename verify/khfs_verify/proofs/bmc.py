"""Bounded model checking of the theorems: short games that meet a premise or break a conclusion.

In go theorems and scopes. Out comes a game for each theorem, or None. The model is unrolled from
the deal, one action at a time, and Z3 is asked at each depth whether the goal can hold there. There
are three goals:

- A *witness* meets the premise in a reachable state, so the theorem is not vacuous.
- A *refutation* meets the premise and breaks the conclusion. It is sought even for a theorem that
  is proved, as a check on the prover.
- A *seeded* refutation does so in the model with the theorem's fault, which makes it false.

A game that is found is a run of the model, and the shortest from its deal. Finding none proves
nothing: the depth is bounded, and for speed only a few sample deals are tried.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any, NamedTuple

import z3

from khfs_ref import Action, Deck, Record, Rules, record_from_json
from khfs_ref.core.rules import UNDEALT
from khfs_ref.records.excerpts import actions_of
from khfs_ref.records.wire import action_from_json
from khfs_verify.bridge import found_action, found_record, model_action, model_deal, options_for
from khfs_verify.model.play import NOTHING, ModelAction, ModelDeal
from khfs_verify.model.runs import Run, deal_is_legal, is_action, unknown_deal
from khfs_verify.model.sight import OUTSIDE, Model
from khfs_verify.proofs.scopes import Scope
from khfs_verify.runtime.errors import Undecided
from khfs_verify.solvers.smt import TIMEOUT_SECONDS, Example, Solver
from khfs_verify.solvers.terms import Bool, Int, all_of, and_, eq, implies, le, not_
from khfs_verify.theorems import THEOREMS
from khfs_verify.theorems.statement import About, Condition, Scene, Theorem

SEARCH_DEPTH = 5
SEARCH_SECONDS = 20.0


class Depths(NamedTuple):
    """The most actions before the one that a theorem speaks of, without a twin and with one."""

    one_game: int
    twins: int

    def of(self, theorem: Theorem) -> int:
        return self.twins if theorem.about.has_twin else self.one_game


_USUAL_DEPTHS = Depths(SEARCH_DEPTH, SEARCH_DEPTH)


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


def exhibit_from_json(
    game: dict[str, Any],
    twin: dict[str, Any] | None,
    viewer: int | None,
    refused: dict[str, Any] | None,
) -> Exhibit:
    record = _record_from_json(game)
    return Exhibit(
        record,
        _record_from_json(twin) if twin else None,
        viewer,
        action_from_json(refused, record.rules) if refused else None,
    )


def _record_from_json(data: dict[str, Any]) -> Record:
    """With DEAL-7 or DEAL-8 dropped, cards may be left over where the reader would ignore them."""
    face_up, face_down = (tuple(data.get(key, ())) for key in UNDEALT)
    return replace(record_from_json(data), face_up=face_up, face_down=face_down)


def witnesses(scopes: Sequence[Scope], ids: list[str]) -> dict[str, Exhibit | None]:
    """For each theorem, a game in which its premise is true."""
    searches = _Searches(scopes)
    return {name: searches.first(THEOREMS[name], GameSearch.witness) for name in ids}


def refutations(
    scopes: Sequence[Scope], ids: list[str], depths: Depths = _USUAL_DEPTHS
) -> dict[str, Exhibit | None]:
    """For each theorem, a game that breaks it."""
    searches = _Searches(scopes, depths)
    return {name: searches.first(THEOREMS[name], GameSearch.refutation) for name in ids}


def cross_checks(
    scope: Scope, ids: list[str], depths: Depths
) -> dict[str, Exhibit | Undecided | None]:
    """For each theorem, a game that breaks it, or why the search did not reach its depth.

    Unlike in :func:`refutations`, None means that no game from the sample deals is that short.
    """
    searches = _Searches([scope], depths, expect_none=True)

    def outcome(theorem: Theorem) -> Exhibit | Undecided | None:
        try:
            games = (each.refutation(theorem, depths.of(theorem)) for each in searches.of(theorem))
            return next(filter(None, games), None)
        except Undecided as error:
            return Undecided(str(error))  # with no traceback, which would keep the solver alive

    return {name: outcome(THEOREMS[name]) for name in ids}


def seeded_refutations(scopes: Sequence[Scope], ids: list[str]) -> dict[str, Exhibit | None]:
    """For each theorem, a game that breaks it once its seeded fault is in the model."""
    searches = _Searches(scopes)
    return {
        name: searches.first(THEOREMS[name], GameSearch.refutation, THEOREMS[name].fault)
        for name in ids
    }


def is_refutation(model: Model, theorem: Theorem, exhibit: Exhibit) -> bool:
    """Whether the theorem fails at the last action of this game, or just after it."""
    game = exhibit.game
    deck = game.rules.deck
    deal, twin_deal = map(_deal_of, (game, exhibit.twin or game))
    search = GameSearch(model, deck, twins=theorem.about.has_twin, deal=deal, twin_deal=twin_deal)
    actions = actions_of(game.events)
    search.follow([model_action(deck, action) for action in actions])
    return search.refutation(theorem, len(actions)) is not None


def _deal_of(full: Record) -> ModelDeal:
    hands = [hand or () for hand in full.hands]
    return model_deal(full.rules.deck, full.solution or (), hands, full.face_up, full.face_down)


class GameSearch:
    """One incremental unrolling from one deal. With ``twins``, a twin game is unrolled beside it.

    The twin's deal is unknown unless it is given.
    """

    def __init__(
        self,
        model: Model,
        deck: Deck,
        *,
        twins: bool,
        deal: ModelDeal,
        twin_deal: ModelDeal | None = None,
        seconds: float = TIMEOUT_SECONDS,
        expect_none: bool = False,
    ) -> None:
        self._model = model
        self._deck = deck
        self._has_twin = twins
        self._run = Run(model, deal)
        self._twin = Run(model, twin_deal or unknown_deal(model.table, "twin"), "twin")
        self._scenes: list[Scene] = []  # by depth
        self._reached: list[Bool] = []  # by depth, the literal that switches on the step to it
        self._solver = Solver(seconds=seconds)
        if expect_none:  # this saves a quarter of the time that it takes to find no game
            self._solver.expect_little_arithmetic()
        self._solver.add(self._is_dealt(deal))

    def witness(self, theorem: Theorem, depth: int) -> Exhibit | None:
        """A shortest witness of at least one action, so that it shows more than the deal."""

        def is_witness(scene: Scene) -> Bool:
            premise, _ = theorem.formula(scene)
            return and_(premise, theorem.witness_shows(scene))

        least = 0 if theorem.about.has_action else 1
        return self._shortest(theorem, range(least, depth + 1), is_witness)

    def refutation(self, theorem: Theorem, depth: int) -> Exhibit | None:
        """A shortest game that breaks the theorem."""

        def fails(scene: Scene) -> Bool:
            return not_(implies(*theorem.formula(scene)))

        return self._shortest(theorem, range(depth + 1), fails)

    def follow(self, actions: Sequence[ModelAction]) -> None:
        """From now on, search only the games that begin with these actions."""
        for depth, action in enumerate(actions):
            unknown = self._scene(depth).action
            pairs = [
                (unknown.type, action.type),
                (unknown.player, action.player),
                *zip(unknown.cards, action.cards, strict=False),
                (unknown.card, action.card),
                (unknown.to, action.to),
            ]
            self._solver.add(*(eq(term, value) for term, value in pairs if value != NOTHING))

    def _shortest(self, theorem: Theorem, depths: range, goal: Condition) -> Exhibit | None:
        for depth in depths:
            wanted = goal(self._scene(depth))
            if wanted is False:
                continue
            self._solver.z3.push()
            try:
                self._solver.add(wanted)
                if example := self._most_standard_example(self._reached[: depth + 1]):
                    return self._exhibit(theorem, depth, example)
            finally:
                self._solver.z3.pop()
        return None

    def _most_standard_example(self, assumed: list[Bool]) -> Example | None:
        """An example that departs from the standard options only where it has to."""
        example = self._solver.example(*assumed)
        if example is None:
            return None
        model = self._model
        usual = [model.options[setting] for setting, holds in options_for(Rules()).items() if holds]
        for option in (*usual, not_(model.size_is_set)):
            if type(option) is not bool:
                standard = example if example(option) else self._solver.example(*assumed, option)
                if standard:
                    example = standard
                    assumed = [*assumed, option]
        return example

    def _scene(self, depth: int) -> Scene:
        """The state after ``depth`` actions, with one more action that may be illegal."""
        while len(self._scenes) <= depth:
            self._unroll()
        return self._scenes[depth]

    def _unroll(self) -> None:
        if self._scenes:
            leads_here = self._take(self._scenes[-1])
            scene = Scene(self._run.next_step(), self._twin.next_step())
        else:
            scene = Scene(self._run.next_step(), self._twin.next_step())
            leads_here = self._is_start(scene)
        reached = z3.Bool(f"reached_{len(self._scenes)}")
        self._reached.append(reached)
        self._scenes.append(scene)
        self._solver.add(implies(reached, leads_here), self._fits_in_a_record(scene.action))
        if self._has_twin:
            self._solver.add(self._fits_in_a_record(scene.twin.action))

    def _take(self, scene: Scene) -> Bool:
        """Extend the games by the scene's actions. Returns the transition formula."""
        taken = self._run.extend(scene.step)
        if not self._has_twin:
            return taken
        return and_(taken, self._twin.extend(scene.twin), scene.looks_the_same)

    def _is_start(self, scene: Scene) -> Bool:
        """A twin starts from a legal deal that looks the same, with hands of the same sizes."""
        if not self._has_twin:
            return scene.in_range
        model = self._model

        def same_size(seat: Int) -> Bool:
            return eq(model.hand_size(self._run.deal, seat), model.hand_size(self._twin.deal, seat))

        return and_(
            scene.in_range,
            self._is_dealt(self._twin.deal),
            model.table.every_seat(same_size),
            model.table.every_card(scene.starts_the_same),
        )

    def _is_dealt(self, deal: ModelDeal) -> Bool:
        in_deck = all_of(map(self._model.table.is_card, deal.solution))
        return and_(in_deck, deal_is_legal(self._model, deal))

    def _fits_in_a_record(self, action: ModelAction) -> Bool:
        """Even with a rule dropped, an action names real cards, and at most one seat too many."""
        table = self._model.table
        cards = all_of(map(table.is_card, (*action.cards, action.card)))
        seats = all_of(and_(le(0, s), le(s, table.seats)) for s in (action.player, action.to))
        return and_(is_action(action), cards, seats)

    def _exhibit(self, theorem: Theorem, depth: int, example: Example) -> Exhibit:
        """The games up to ``depth``, with the theorem's own actions if they are legal."""
        *earlier, last = self._scenes[: depth + 1]
        steps = [scene.step for scene in earlier]
        refused = None
        if theorem.about.has_action:
            if example(last.step.legal):
                steps.append(last.step)
            else:
                refused = found_action(self._deck, last.step, example)
        game = found_record(self._deck, self._run, steps, example)
        if not self._has_twin:
            return Exhibit(game, refused=refused)

        twin_steps = [scene.twin for scene in earlier]
        if theorem.about is About.ACTION_IN_BOTH and example(last.twin.legal):
            twin_steps.append(last.twin)
        twin = found_record(self._deck, self._twin, twin_steps, example)
        viewer = example(last.viewer)
        return Exhibit(game, twin, None if viewer == OUTSIDE else viewer, refused)


class _Searches:
    """A search for each sample deal of each scope. Theorems about the same model share them."""

    def __init__(
        self, scopes: Sequence[Scope], depths: Depths = _USUAL_DEPTHS, *, expect_none: bool = False
    ) -> None:
        self._scopes = scopes
        self._depths = depths
        self._searches = cache(partial(self._new_searches, expect_none))

    def first(
        self,
        theorem: Theorem,
        find: Callable[[GameSearch, Theorem, int], Exhibit | None],
        *faults: str,
    ) -> Exhibit | None:
        """What ``find`` gives in the first search where it gives anything."""
        for search in self.of(theorem, *faults):
            with suppress(Undecided):
                if found := find(search, theorem, self._depths.of(theorem)):
                    return found
        return None

    def of(self, theorem: Theorem, *faults: str) -> Iterator[GameSearch]:
        for scope in self._scopes:
            yield from self._searches(scope, theorem.about.has_twin, theorem.without + faults)

    @staticmethod
    def _new_searches(
        expect_none: bool, scope: Scope, twins: bool, faults: tuple[str, ...]
    ) -> list[GameSearch]:
        model = scope.model(*faults)
        search = partial(GameSearch, twins=twins, seconds=SEARCH_SECONDS, expect_none=expect_none)
        return [search(model, scope.deck, deal=deal) for deal in scope.sample_deals(*faults)]
