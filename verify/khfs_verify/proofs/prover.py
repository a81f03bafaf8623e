"""Proofs by inductive invariants, which hold for games of any length.

In go a model and a theorem. Out come its proof obligations, and whether Z3 discharges them.

An invariant has two obligations: it holds after a legal deal, and every legal action preserves it.
Any other theorem has one: its premise implies its conclusion, in an arbitrary state. Either kind
may assume the invariants that it ``uses`` as lemmas. A theorem about twin games is proved in the
same way on the self-composition of the model: two copies, in which a step is a pair of actions that
look the same to the viewer.

The result is sound because an obligation assumes only what is true of every reachable state:

- A lemma is assumed only once it is proved in this very model, faults included. A theorem can use
  only those defined before it, so no proof is circular.
- The seat, card and viewer of a theorem are free variables, so it is proved for all of them. A
  lemma or an induction hypothesis is assumed for a few cards only. That can lose a proof, but
  cannot make a false one.
- Being twins is symmetric, so a lemma also holds with the two games swapped.

A failed proof refutes nothing, since the solver's state may be unreachable; ``bmc`` looks for a
real game. Contradictory assumptions would prove anything, so there is a vacuity check as well.
"""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache

import z3

from khfs_verify.model.play import ModelState
from khfs_verify.model.runs import Step, is_action, unknown_action, unknown_state
from khfs_verify.model.sight import Model
from khfs_verify.runtime.errors import Undecided
from khfs_verify.solvers.obligations import Induction, Obligation
from khfs_verify.solvers.smt import Solver
from khfs_verify.solvers.terms import Bool, Int, all_of, and_, any_of, implies, not_, term
from khfs_verify.theorems import INVARIANTS
from khfs_verify.theorems.statement import Scene, Theorem


class Prover:
    """Proves theorems in one model, each once. ``scene`` is the arbitrary step of every proof."""

    def __init__(self, model: Model) -> None:
        self.model = model
        step, twin = (
            Step(model, unknown_state(model.table, name), unknown_action(model.table, name))
            for name in ("game", "twin")
        )
        self.scene = Scene(step, twin)
        self._swapped = Scene(twin, step)
        self._initial = self._scene_in(model.start(step.before.deal), model.start(twin.before.deal))
        self._next = self._scene_in(step.after, twin.after)
        self._given = and_(
            model.table.axioms, self.scene.in_range, is_action(step.action), is_action(twin.action)
        )
        # Cached for each prover, so that its terms are freed with it.
        self._formula = cache(lambda theorem, scene: theorem.formula(scene))
        self.own_obligations = cache(self._own_obligations)
        self.proves = cache(self._proves)

    def lemmas(self, theorems: Iterable[Theorem]) -> list[Theorem]:
        """Those of ``theorems`` that are proved, and so may be assumed."""
        proved = []
        for theorem in theorems:
            with suppress(Undecided):
                if self.proves(theorem):
                    proved.append(theorem)
        return proved

    def obligations(self, theorem: Theorem) -> list[Obligation]:
        """All that the theorem rests on: the obligations of its lemmas, and then its own."""
        below = [each for lemma in self.lemmas(theorem.uses) for each in self.obligations(lemma)]
        return list({each.name: each for each in below + self.own_obligations(theorem)}.values())

    def invariants_of(self, state: ModelState) -> Bool:
        """The proved invariants, said of ``state``. They over-approximate the reachable states."""
        scene = self._scene_in(state, state)
        cards = [self.model.table.sample(0, 0)]
        return all_of(self._instances(lemma, scene, cards) for lemma in self.lemmas(INVARIANTS))

    def is_vacuous(self, theorem: Theorem, special_cases: Sequence[Bool] = ()) -> bool:
        """Whether the premise, or the hypothesis of a base case or step, contradicts what the proof
        assumes. The ``special_cases`` are tried first, because Z3 satisfies those sooner."""
        premise, _ = self._formula(theorem, self.scene)
        hypotheses = [and_(self._assumed_lemmas(theorem), premise)]
        if theorem.about.is_invariant:
            induction = self._induction(theorem)
            hypotheses += [induction.start[0], induction.step[0]]
        solver = Solver(self._given)
        return not all(
            any(solver.is_possible(hypothesis, case) for case in (*special_cases, True))
            for hypothesis in hypotheses
        )

    def is_true_by_construction(self, theorem: Theorem) -> bool:
        """Whether the conclusion simplifies to true, because of how the model is written."""
        _, conclusion = self._formula(theorem, self.scene)
        return z3.is_true(z3.simplify(term(conclusion)))

    def _proves(self, theorem: Theorem) -> bool:
        """False means only that the proof does not go through. Raises :class:`Undecided`."""
        return all(each.holds() for each in self.own_obligations(theorem))

    def _own_obligations(self, theorem: Theorem) -> list[Obligation]:
        if theorem.about.is_invariant:
            return self._induction(theorem).obligations
        premise, conclusion = self._formula(theorem, self.scene)
        formulas = self._given, self._assumed_lemmas(theorem), premise, not_(conclusion)
        return [Obligation(theorem.id, formulas)]

    def _induction(self, theorem: Theorem) -> Induction:
        scene = self.scene
        initial = self._is_dealt(scene.state, theorem)
        transition = scene.step.legal
        if theorem.about.has_twin:
            twin_is_dealt = self._is_dealt(scene.twin.before, theorem)
            initial = and_(initial, twin_is_dealt, scene.starts_the_same(scene.card))
            transition = scene.looks_the_same
        hypothesis = self._instances(theorem, scene, self._named_cards(theorem))
        return Induction(
            theorem.id,
            self._given,
            start=(initial, implies(*self._formula(theorem, self._initial))),
            step=(
                and_(self._assumed_lemmas(theorem), hypothesis, transition),
                implies(*self._formula(theorem, self._next)),
            ),
        )

    def _is_dealt(self, state: ModelState, theorem: Theorem) -> Bool:
        """The part of a legal deal that the proof needs. Counting cards would slow most proofs."""
        broken = list(self.model.placement_breaks(state.deal, [self.scene.card]).values())
        if not theorem.any_table:
            broken += self.model.size_breaks(state.deal).values()
        return not_(any_of(broken))

    def _assumed_lemmas(self, theorem: Theorem) -> Bool:
        """The theorem's lemmas, in the state before the step."""
        cards = self._named_cards(theorem)
        scenes = [self.scene, self._swapped] if theorem.about.has_twin else [self.scene]
        lemmas = self.lemmas(theorem.uses)
        return all_of([self._instances(each, scene, cards) for each in lemmas for scene in scenes])

    def _instances(self, invariant: Theorem, scene: Scene, cards: Sequence[Int]) -> Bool:
        """The invariant, with its quantifier over cards instantiated at each of ``cards``."""
        formula = term(implies(*self._formula(invariant, scene)))
        variable = term(scene.card)
        return all_of(
            implies(self.model.table.is_card(card), z3.substitute(formula, (variable, term(card))))
            for card in cards
        )

    def _named_cards(self, theorem: Theorem) -> list[Int]:
        """The cards at which a proof instantiates its lemmas."""
        cards = [self.scene.card]
        if theorem.about.is_invariant:
            return cards
        steps = [self.scene.step, self.scene.twin] if theorem.about.has_twin else [self.scene.step]
        for step in steps:
            cards += [*step.before.question, *step.before.deal.solution]
            cards += [*step.action.cards, step.action.card]
        return cards

    def _scene_in(self, state: ModelState, twin_state: ModelState) -> Scene:
        """The arbitrary actions of ``scene``, taken in other states."""
        return Scene(
            Step(self.model, state, self.scene.step.action),
            Step(self.model, twin_state, self.scene.twin.action),
        )
