"""What allows twins to be written as they are. It is proved for each table before it is used."""

from dataclasses import replace
from functools import lru_cache

import z3

from khfs_verify.claims.encoding import SymbolicGame
from khfs_verify.model.play import ModelState
from khfs_verify.model.runs import Step, unknown_action, unknown_deal, unknown_state
from khfs_verify.model.sight import OUTSIDE, Model
from khfs_verify.runtime.errors import Undecided
from khfs_verify.solvers.obligations import Induction, Obligation
from khfs_verify.solvers.smt import Solver
from khfs_verify.solvers.terms import Bool, all_of, and_, eq, implies, not_, or_, same

_A, _B = z3.Ints("viewer other_viewer")


@lru_cache(maxsize=8)
def proved_ties(game: SymbolicGame) -> list[Obligation]:
    """Raises :class:`Undecided` unless they hold."""
    public = _public_is_shared(game.model)
    obligations = [*public.obligations, _chains_keep_something(game.model), _copies_follow(game)]
    for obligation in obligations:
        if not obligation.holds():
            raise Undecided(f"a lemma about twin games fails under these rules: {obligation.name}")
    if public.is_empty() or not _can_start_apart(game):
        raise Undecided("under these rules the lemmas about twin games say nothing")
    return obligations


def _can_start_apart(game: SymbolicGame) -> bool:
    """Two deals with different solutions can look the same to a viewer."""
    model, real, twin = game.model, game.real, game.twin(0)
    apart = Solver(not_(same(real.deal.solution, twin.deal.solution)))
    for world in (real, twin):
        apart.add(*map(not_, model.placement_breaks(world.deal, model.table.cards).values()))
    viewers = (OUTSIDE, *range(game.seats))
    return all(apart.is_possible(game.same_sight(viewer, real, twin)[0]) for viewer in viewers)


def _public_is_shared(model: Model) -> Induction:
    """Games that look the same to anyone look the same to a spectator, have the same control, and
    differ in an action only by the card shown or the cards guessed."""
    one, other = (
        Step(model, unknown_state(model.table, name), unknown_action(model.table, name))
        for name in ("game", "twin")
    )

    def agree(state: ModelState, twin: ModelState) -> Bool:
        return and_(
            model.same_status(state, twin), implies(state.begun, model.table.is_seat(state.asker))
        )

    starts = (model.start(step.before.deal) for step in (one, other))
    alike = model.same_observation(one.seen_by(_A), other.seen_by(_A))
    shared = and_(
        agree(one.after, other.after),
        model.same_observation(one.seen_by(OUTSIDE), other.seen_by(OUTSIDE)),
        same((one.action.type, one.action.player), (other.action.type, other.action.player)),
        implies(one.action.asks, same(one.action.cards, other.action.cards)),
    )
    return Induction(
        "twins-share-what-is-public",
        model.is_viewer(_A),
        start=(True, agree(*starts)),
        step=(and_(agree(one.before, other.before), one.legal, other.legal, alike), shared),
    )


def _chains_keep_something(model: Model) -> Obligation:
    """If one seat cannot tell a step from a second, nor another that from a third, then one of the
    two cannot tell the first from the third."""
    table, names = model.table, ("first", "second", "third")
    state = unknown_state(table, "shared")
    steps = [
        Step(model, replace(state, deal=unknown_deal(table, name)), unknown_action(table, name))
        for name in names
    ]
    seen = {viewer: [step.seen_by(viewer) for step in steps] for viewer in (_A, _B)}
    chain = model.same_observation(*seen[_A][:2]), model.same_observation(*seen[_B][1:])
    kept = or_(*(model.same_observation(*each[::2]) for each in seen.values()))
    given = and_(table.is_seat(_A), table.is_seat(_B), *(step.legal for step in steps))
    return Obligation("chains-keep-something", (given, *chain, not_(kept)))


def _copies_follow(game: SymbolicGame) -> Obligation:
    """A twin that copies the real game is legal, and looks like it to everyone."""
    real, twin = game.real, game.twin(0)
    assert twin.secrets
    pairs = zip(game.choice.hidden, twin.secrets.hidden, strict=True)
    places = zip(real.dealing.variables, twin.dealing.variables, strict=True)
    copies = all_of(eq(own.term, copied.term) for own, copied in (*pairs, *places))
    viewers = (OUTSIDE, *range(game.seats))
    alike = all_of(part for viewer in viewers for part in game.same_sight(viewer, real, twin))
    given = and_(copies, same(real.deal.solution, twin.deal.solution), game.is_move)
    return Obligation("a-copy-is-a-twin", (given, not_(and_(twin.step.legal, alike))))
