"""The lemmas that the soundness of ``self_composition`` and of ``symmetry`` rests on.

They are facts about the model, and could fail under a new option. So Z3 proves them for each set of
rules and each table before they are relied on, and they are exported with the certificate.
"""

from dataclasses import replace
from functools import lru_cache

import z3

from khfs_verify.claims.encoding import SymbolicGame
from khfs_verify.model.play import ModelDeal, ModelState
from khfs_verify.model.runs import Step, unknown_action, unknown_deal, unknown_state
from khfs_verify.model.sight import OUTSIDE, Model
from khfs_verify.runtime.errors import Undecided
from khfs_verify.solvers.obligations import Induction, Obligation
from khfs_verify.solvers.smt import Solver
from khfs_verify.solvers.terms import (
    Bool,
    Int,
    all_of,
    and_,
    any_of,
    eq,
    iff,
    implies,
    ite,
    not_,
    or_,
    same,
)


@lru_cache(maxsize=8)
def prove_side_conditions(game: SymbolicGame) -> list[Obligation]:
    """Returns the lemmas' obligations. Raises :class:`Undecided` if one fails or is vacuous."""
    sharing = _twins_share_what_is_public(game.model)
    obligations = [
        *sharing.obligations,
        _chains_keep_something(game.model),
        _a_copy_is_a_twin(game),
    ]
    for obligation in obligations:
        if not obligation.holds():
            raise Undecided(f"a lemma about twin games fails under these rules: {obligation.name}")
    if sharing.is_empty() or not _twins_can_differ(game):
        raise Undecided("under these rules the lemmas about twin games say nothing")
    return obligations


@lru_cache(maxsize=8)
def prove_cards_alike(game: SymbolicGame) -> Obligation:
    """Swapping two cards of one kind, everywhere, keeps every verdict, state and observation.

    Every renaming within the kinds is a product of such swaps. None changes the size of a hand.
    """
    model, table = game.model, game.table
    a, b, viewer, card = z3.Ints("swapped swapped_with viewer card")

    def swap(each: Int) -> Int:
        return ite(eq(each, a), b, ite(eq(each, b), a, each))

    def renamed(state: ModelState) -> ModelState:
        deal = state.deal
        solution = tuple(map(swap, deal.solution))
        swapped = ModelDeal(
            lambda seat, c: deal.holds(seat, swap(c)),
            solution,
            face_up=lambda c: deal.face_up(swap(c)),
            face_down=lambda c: deal.face_down(swap(c)),
        )
        return replace(state, deal=swapped, question=tuple(map(swap, state.question)))

    one = Step(model, unknown_state(table, "game"), unknown_action(table, "game"))
    action = replace(
        one.action, cards=tuple(map(swap, one.action.cards)), card=swap(one.action.card)
    )
    other = Step(model, renamed(one.before), action)
    seen = one.seen_by(viewer)
    seen_renamed = replace(
        seen,
        cards=tuple(map(swap, seen.cards)),
        card=swap(seen.card),
        solution=tuple(map(swap, seen.solution)),
        hand=lambda each: seen.hand(swap(each)),
    )
    misplaced = model.placement_breaks(one.before.deal, [swap(card)]).values()
    misplaced_too = model.placement_breaks(other.before.deal, [card]).values()
    are_alike = and_(
        *map(iff, misplaced, misplaced_too),
        iff(one.legal, other.legal),
        model.same_status(renamed(one.after), other.after),
        model.same_observation(seen_renamed, other.seen_by(viewer)),
        iff(
            model.sees_held(one.before, viewer, swap(card)),
            model.sees_held(other.before, viewer, card),
        ),
        iff(model.sees_face_up(one.before, swap(card)), model.sees_face_up(other.before, card)),
        table.every_seat(lambda s: iff(model.to_act(one.before, s), model.to_act(other.before, s))),
    )
    kinds = range(len(table.kinds))
    are_of_one_kind = any_of(and_(table.of_kind(a, k), table.of_kind(b, k)) for k in kinds)
    lemma = Obligation("cards-are-alike", (are_of_one_kind, not_(are_alike)))
    if not lemma.holds():
        raise Undecided("under these rules the cards of a kind are not all treated alike")
    return lemma


def _twins_share_what_is_public(model: Model) -> Induction:
    """Two games that look the same to some viewer have the same public state and public history.

    Their actions differ at most in the card shown or the cards guessed. So a twin needs only a deal
    and those choices of its own.
    """
    viewer = z3.Int("viewer")
    one, other = (
        Step(model, unknown_state(model.table, name), unknown_action(model.table, name))
        for name in ("game", "twin")
    )

    def agree(state: ModelState, twin: ModelState) -> Bool:
        has_an_asker = implies(state.begun, model.table.is_seat(state.asker))
        return and_(model.same_status(state, twin), has_an_asker)

    starts = (model.start(step.before.deal) for step in (one, other))
    look_the_same = model.same_observation(one.seen_by(viewer), other.seen_by(viewer))
    share = and_(
        agree(one.after, other.after),
        model.same_observation(one.seen_by(OUTSIDE), other.seen_by(OUTSIDE)),
        same((one.action.type, one.action.player), (other.action.type, other.action.player)),
        implies(one.action.asks, same(one.action.cards, other.action.cards)),
    )
    return Induction(
        "twins-share-what-is-public",
        given=model.is_viewer(viewer),
        start=(True, agree(*starts)),
        step=(and_(agree(one.before, other.before), one.legal, other.legal, look_the_same), share),
    )


def _chains_keep_something(model: Model) -> Obligation:
    """If seat a cannot tell step 1 from step 2, nor seat b step 2 from step 3, then a or b cannot
    tell step 1 from step 3.

    So along a chain of a group's doubts, at each step some member sees the same at both ends.
    """
    table = model.table
    a, b = z3.Ints("viewer other_viewer")
    state = unknown_state(table, "shared")
    steps = [
        Step(model, replace(state, deal=unknown_deal(table, name)), unknown_action(table, name))
        for name in ("first", "second", "third")
    ]
    a1, a2, a3 = (step.seen_by(a) for step in steps)
    b1, b2, b3 = (step.seen_by(b) for step in steps)
    chain = model.same_observation(a1, a2), model.same_observation(b2, b3)
    ends_agree = or_(model.same_observation(a1, a3), model.same_observation(b1, b3))
    given = and_(table.is_seat(a), table.is_seat(b), *(step.legal for step in steps))
    return Obligation("chains-keep-something", (given, *chain, not_(ends_agree)))


def _a_copy_is_a_twin(game: SymbolicGame) -> Obligation:
    """A twin with the real deal and the real choices is legal, and looks real to every viewer."""
    real, twin = game.real, game.twin(0)
    assert twin.secrets
    choices = zip(game.action.maybe_secret, twin.secrets.maybe_secret, strict=True)
    places = zip(real.variables.places, twin.variables.places, strict=True)
    is_a_copy = all_of(eq(own.number, copied.number) for own, copied in (*choices, *places))
    viewers = (OUTSIDE, *range(game.seats))
    looks_real = all_of(part for viewer in viewers for part in game.same_sight(viewer, real, twin))
    given = and_(is_a_copy, same(real.deal.solution, twin.deal.solution), game.is_legal)
    return Obligation("a-copy-is-a-twin", (given, not_(and_(twin.step.legal, looks_real))))


def _twins_can_differ(game: SymbolicGame) -> bool:
    """A vacuity check: to each viewer, two deals with different solutions can look the same."""
    model, real, twin = game.model, game.real, game.twin(0)
    solver = Solver(not_(same(real.deal.solution, twin.deal.solution)))
    for world in (real, twin):
        solver.add(*map(not_, model.placement_breaks(world.deal, model.table.cards).values()))
    viewers = (OUTSIDE, *range(game.seats))
    return all(solver.is_possible(game.same_sight(viewer, real, twin)[0]) for viewer in viewers)
