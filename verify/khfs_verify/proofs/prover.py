"""Proving theorems in one model, for games of any length."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache

import z3

from khfs_verify.model.play import ModelState
from khfs_verify.model.runs import Step, is_action, unknown_action, unknown_state
from khfs_verify.model.sight import Model
from khfs_verify.runtime.errors import Undecided
from khfs_verify.solvers.obligations import Induction, Obligation
from khfs_verify.solvers.smt import TIMEOUT_SECONDS, Solver
from khfs_verify.solvers.terms import Bool, Int, all_of, and_, any_of, implies, not_, term
from khfs_verify.theorems import INVARIANTS
from khfs_verify.theorems.statement import Scene, Theorem


class Prover:
    """An invariant is proved by induction, and any other theorem by one implication.

    Either may assume the lemmas that it ``uses``, as far as those are proved in this model.
    """

    def __init__(self, model: Model, seconds: float = TIMEOUT_SECONDS) -> None:
        self.model, self._seconds = model, seconds
        step, twin = (
            Step(model, unknown_state(model.table, name), unknown_action(model.table, name))
            for name in ("game", "twin")
        )
        self.scene = Scene(step, twin)
        self._mirrored = Scene(twin, step)
        self._first = self._scene(model.start(step.before.deal), model.start(twin.before.deal))
        self._next = self._scene(step.after, twin.after)
        self._given = and_(
            model.table.axioms, self.scene.in_range, is_action(step.action), is_action(twin.action)
        )
        self._stated = cache(lambda theorem, scene: theorem.formula(scene))
        self.own_obligations = cache(self._own_obligations)
        self.proves = cache(self._proves)

    def lemmas(self, theorems: Iterable[Theorem]) -> list[Theorem]:
        """Those that are proved, and so may be assumed."""
        proved = []
        for theorem in theorems:
            with suppress(Undecided):
                proved += [theorem] * self.proves(theorem)
        return proved

    def obligations(self, theorem: Theorem) -> list[Obligation]:
        """All that the theorem rests on: its own obligations, and those of its lemmas."""
        below = [each for lemma in self.lemmas(theorem.uses) for each in self.obligations(lemma)]
        return list({each.name: each for each in below + self.own_obligations(theorem)}.values())

    def reachable(self, state: ModelState, cards: Iterable[Int] = ()) -> Bool:
        """What the invariants say of every reachable state, with these cards in mind."""
        scene = self._scene(state, state)
        named = [*cards, self.model.table.sample(0, 0)]
        return all_of(self._holds(lemma, scene, named) for lemma in self.lemmas(INVARIANTS))

    def is_vacuous(self, theorem: Theorem, examples: Sequence[Bool] = ()) -> bool:
        """Whether the premise, or the start or step of an induction, is impossible beside all that
        the proof assumes. ``examples`` narrow the search, and are tried first."""
        needed = [and_(self._assumed(theorem), self._stated(theorem, self.scene)[0])]
        if theorem.about.is_invariant:
            induction = self._induction(theorem)
            needed += [induction.start[0], induction.step[0]]
        solver = Solver(self._given, seconds=self._seconds)
        return not all(
            any(solver.is_possible(formula, example) for example in (*examples, True))
            for formula in needed
        )

    def is_true_by_construction(self, theorem: Theorem) -> bool:
        """Whether the way in which the model is written leaves the solver nothing to prove."""
        _, conclusion = self._stated(theorem, self.scene)
        return bool(z3.is_true(z3.simplify(term(conclusion))))

    def _proves(self, theorem: Theorem) -> bool:
        """False means only that the proof does not go through."""
        return all(each.holds(self._seconds) for each in self.own_obligations(theorem))

    def _own_obligations(self, theorem: Theorem) -> list[Obligation]:
        if theorem.about.is_invariant:
            return self._induction(theorem).obligations
        premise, conclusion = self._stated(theorem, self.scene)
        formulas = self._given, self._assumed(theorem), premise, not_(conclusion)
        return [Obligation(theorem.id, formulas)]

    def _induction(self, theorem: Theorem) -> Induction:
        scene = self.scene
        dealt, acts = self._is_dealt(scene.state, theorem), scene.step.legal
        if theorem.about.has_twin:
            twin_is_dealt = self._is_dealt(scene.twin.before, theorem)
            dealt = and_(dealt, twin_is_dealt, scene.starts_the_same(scene.card))
            acts = scene.looks_the_same
        so_far = self._holds(theorem, scene, self._named_cards(theorem))
        return Induction(
            theorem.id,
            self._given,
            start=(dealt, implies(*self._stated(theorem, self._first))),
            step=(
                and_(self._assumed(theorem), so_far, acts),
                implies(*self._stated(theorem, self._next)),
            ),
        )

    def _is_dealt(self, state: ModelState, theorem: Theorem) -> Bool:
        broken = [*self.model.placement_breaks(state.deal, [self.scene.card]).values()]
        if not theorem.any_table:  # counting would slow every other proof
            broken += self.model.size_breaks(state.deal).values()
        return not_(any_of(broken))

    def _assumed(self, theorem: Theorem) -> Bool:
        """The lemmas before the step. Each holds with the game and its twin swapped, too."""
        cards, assumed = self._named_cards(theorem), []
        for lemma in self.lemmas(theorem.uses):
            assumed.append(self._holds(lemma, self.scene, cards))
            if theorem.about.has_twin:
                assumed.append(self._holds(lemma, self._mirrored, cards))
        return all_of(assumed)

    def _holds(self, invariant: Theorem, scene: Scene, cards: Sequence[Int]) -> Bool:
        """An invariant holds for every card, so it may be assumed of any that a proof names."""
        stated = term(implies(*self._stated(invariant, scene)))
        return all_of(
            implies(self.model.table.is_card(card), z3.substitute(stated, (scene.card, term(card))))
            for card in cards
        )

    def _named_cards(self, theorem: Theorem) -> list[Int]:
        cards = [self.scene.card]
        if not theorem.about.is_invariant:
            for step in (self.scene.step, self.scene.twin)[: 1 + theorem.about.has_twin]:
                state, action = step.before, step.action
                cards += [*state.question, *state.deal.solution, *action.cards, action.card]
        return cards

    def _scene(self, state: ModelState, twin: ModelState) -> Scene:
        steps = self.scene.step, self.scene.twin
        return Scene(*map(Step, (self.model, self.model), (state, twin), (s.action for s in steps)))
