"""Proving theorems for games of any length, by induction over one action."""

from collections.abc import Iterable
from functools import cached_property

import z3

from khfs_verify.errors import Undecided
from khfs_verify.model.logic import Bool, Int, all_of, and_, any_of, iff, implies, not_, term
from khfs_verify.model.play import ModelState
from khfs_verify.model.runs import Step, is_action, unknown_action, unknown_state
from khfs_verify.model.sight import Model
from khfs_verify.proofs.obligation import Obligation
from khfs_verify.solving import TIMEOUT_SECONDS, Solver
from khfs_verify.theorems import THEOREMS
from khfs_verify.theorems.play import hands_stay_level
from khfs_verify.theorems.secrecy import the_same_view_means_the_same_status
from khfs_verify.theorems.statement import About, Scene, Theorem

TWINS = (About.OTHER_DEAL, About.OTHER_ACTION)


class Induction:
    """Proofs in one model. They assume only those invariants that are themselves proved in it."""

    def __init__(self, model: Model, seconds: float = TIMEOUT_SECONDS) -> None:
        self.model = model
        self._seconds = seconds
        step, twin = (
            Step(model, unknown_state(model.table, name), unknown_action(model.table, name))
            for name in ("game", "twin")
        )
        self.scene = Scene(step, twin)
        self._given = and_(
            model.table.axioms, self.scene.in_range, is_action(step.action), is_action(twin.action)
        )

    def obligations(self, theorem: Theorem) -> list[Obligation]:
        if theorem.about is About.INVARIANT:
            others = [lemma for lemma in self.lemmas if lemma is not theorem]
            return self._invariant_obligations(theorem, [theorem, *others])
        premise, conclusion = theorem.formula(self.scene)
        formulas = self._assumed(theorem), premise, not_(conclusion)
        if self.model.table.is_known or theorem.about not in TWINS:
            return [Obligation(theorem.id, formulas)]
        # With quantifiers, one type of action at a time is several times faster.
        action = self.scene.action
        types = {"ask": action.asks, "show": action.shows, "accuse": action.accuses}
        return [
            Obligation(f"{theorem.id}.{name}", (*formulas, is_type), simplify=True)
            for name, is_type in types.items()
        ]

    def proves(self, theorem: Theorem) -> bool:
        """False means only that the induction does not go through."""
        if theorem in self.lemmas:
            return True
        return all(obligation.holds(self._seconds) for obligation in self.obligations(theorem))

    def is_vacuous(self, theorem: Theorem) -> bool:
        """Whether the premise is proved never to arise."""
        premise, _ = theorem.formula(self.scene)
        return not Solver(self._assumed(theorem), premise, seconds=self._seconds).is_possible()

    @cached_property
    def lemmas(self) -> list[Theorem]:
        """The largest set of invariants that are inductive together (the Houdini method)."""
        # No other proof needs the hand sizes, and counting would slow them all.
        kept = [t for t in THEOREMS.values() if t.about is About.INVARIANT]
        kept.remove(hands_stay_level)
        while True:
            survivors = [lemma for lemma in kept if self._is_inductive(lemma, kept)]
            if survivors == kept:
                return kept
            kept = survivors

    def reachable(self, state: ModelState, cards: Iterable[Int] = ()) -> Bool:
        """What the lemmas say of every reachable state, with these cards in mind."""
        return self._invariants(self.lemmas, state, [*cards, self.model.table.sample(0, 0)])

    def _is_inductive(self, lemma: Theorem, assumed: list[Theorem]) -> bool:
        try:
            return all(o.holds(self._seconds) for o in self._invariant_obligations(lemma, assumed))
        except Undecided:
            return False

    def _invariant_obligations(self, theorem: Theorem, assumed: list[Theorem]) -> list[Obligation]:
        model, scene = self.model, self.scene
        broken = model.placement_breaks(scene.state.deal, [scene.card])
        if theorem is hands_stay_level:
            broken |= model.size_breaks(scene.state.deal)
        at_start = self._invariants([theorem], model.start(scene.state.deal), [scene.card])
        before = self._invariants(assumed, scene.state, self._cards)
        after = self._invariants([theorem], scene.after, [scene.card])
        return [
            Obligation(
                f"{theorem.id}.start", (self._given, not_(any_of(broken.values())), not_(at_start))
            ),
            Obligation(f"{theorem.id}.step", (self._given, before, scene.step.legal, not_(after))),
        ]

    def _invariants(self, theorems: list[Theorem], state: ModelState, cards: Iterable[Int]) -> Bool:
        """An invariant holds for every card, so it may be assumed of any that a proof names."""
        scene = Scene(Step(self.model, state, self.scene.action), self.scene.twin)
        stated = term(all_of(implies(*theorem.formula(scene)) for theorem in theorems))
        return all_of(
            implies(self.model.table.is_card(card), z3.substitute(stated, (scene.card, term(card))))
            for card in cards
        )

    def _assumed(self, theorem: Theorem) -> Bool:
        if theorem.about not in TWINS:
            return self._one_game
        # That theorem is the step of its own induction; at the start its claim is plainly true.
        if theorem is the_same_view_means_the_same_status or self._twins_stay_alike:
            return and_(self._two_games, self._alike)
        return self._two_games

    @cached_property
    def _twins_stay_alike(self) -> bool:
        return self.proves(the_same_view_means_the_same_status)

    @cached_property
    def _cards(self) -> list[Int]:
        steps = self.scene.step, self.scene.twin
        return [self.scene.card] + [
            card
            for step in steps
            for card in (
                *step.before.question,
                *step.before.deal.solution,
                *step.action.cards,
                step.action.card,
            )
        ]

    @cached_property
    def _one_game(self) -> Bool:
        return and_(self._given, self.reachable(self.scene.state, self._cards))

    @cached_property
    def _two_games(self) -> Bool:
        return and_(self._one_game, self.reachable(self.scene.twin.before, self._cards))

    @cached_property
    def _alike(self) -> Bool:
        scene, table = self.scene, self.model.table
        one, other = scene.state, scene.twin.before
        same_hand = all_of(
            implies(
                table.is_card(card),
                iff(one.deal.holds(scene.viewer, card), other.deal.holds(scene.viewer, card)),
            )
            for card in self._cards
        )
        return and_(
            self.model.same_status(one, other), implies(table.is_seat(scene.viewer), same_hand)
        )
