"""Whether house rules can bring play to a halt. Each is about all the actions of a state, which
BDDs can speak of and a formula cannot."""

from collections.abc import Callable
from typing import NamedTuple

from khfs_verify.claims.check import Venue, backwards
from khfs_verify.claims.self_composition import Tableau
from khfs_verify.formulas.syntax import TRUE
from khfs_verify.mc.bdd_reachability import Reachability
from khfs_verify.mc.portfolio import Clock, Method, Outcome, TableState, race
from khfs_verify.model.runs import Step
from khfs_verify.proofs.bmc import Exhibit
from khfs_verify.solvers.bdd import Set
from khfs_verify.solvers.terms import Bool, and_, not_
from khfs_verify.theorems.ending import the_game_can_always_be_ended, there_is_always_a_move


class DeadEnd(NamedTuple):
    """It is reached where some action is ``wanted``, and no wanted one is legal; or, if it is
    ``for_ever``, where no play leads to a state in which none is wanted."""

    id: str
    claim: str
    wanted: Callable[[Step], Bool]
    for_ever: bool = False
    share_of_time: float = 1.0


def _any(step: Step) -> Bool:
    return not_(step.model.over(step.before))


def _of_the_seat_to_act(step: Step) -> Bool:
    return step.model.to_act(step.before, step.action.player)


def _no_guess(step: Step) -> Bool:
    return and_(_any(step), not_(step.action.accuses))


# Our theorems name a few actions that would do. Under house rules, any other will do as well.
STATED_AS = {
    there_is_always_a_move.id: [
        DeadEnd(there_is_always_a_move.id, there_is_always_a_move.claim, _any),
        DeadEnd(
            "the-seat-to-act-has-a-move",
            "The seat that is to ask or to show has a legal action.",
            _of_the_seat_to_act,
        ),
        DeadEnd(
            "a-guess-is-never-forced",
            "A game that is not over has a legal question or show.",
            _no_guess,
            share_of_time=0.1,
        ),
    ],
    the_game_can_always_be_ended.id: [
        DeadEnd(
            the_game_can_always_be_ended.id, "From any state some play ends the game.", _any, True
        )
    ],
}


def sought(dead_end: DeadEnd, venues: list[Venue], clock: Clock) -> Outcome[Exhibit]:
    clock = clock.share(dead_end.share_of_time)
    return race([_standing(dead_end, venue, clock) for venue in venues], clock)


def _standing(dead_end: DeadEnd, venue: Venue, clock: Clock) -> TableState[Exhibit]:
    def target(search: Reachability) -> Set:
        wanted, inputs = search.sets.goal, search.sets.inputs
        if dead_end.for_ever:
            return ~search.leading_to(~wanted.exists(inputs))
        legal = ((move.allowed & wanted).exists(inputs) for move in search.sets.moves)
        return wanted.exists(inputs) & ~search.sets.diagrams.any_of(legal)

    game, standing = venue.game, TableState[Exhibit](venue.game.seats)
    system = Tableau(game, venue.house, TRUE).system(dead_end.wanted(game.real.step))
    turns = backwards(standing, game, system, clock, lambda run: Exhibit(venue.record(run)), target)
    standing.methods = [Method(turns, proves=True)]
    return standing
