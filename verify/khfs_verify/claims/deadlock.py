"""Whether house rules can bring play to a halt.

In: house rules at a table. Out: a problem for ``check``, whose games end in a deadlock (no wanted
action is legal) or in a livelock (no play leads to the end). Each quantifies over all the actions
of a state, which a formula cannot do and a BDD can. So the states sought are computed as a BDD, and
plain backward reachability then finds a shortest game into them, or shows that there is none.
"""

from collections.abc import Callable
from typing import NamedTuple

from khfs_verify.claims.check import Problem
from khfs_verify.claims.instance import Instance
from khfs_verify.claims.self_composition import SelfComposition
from khfs_verify.formulas.syntax import TRUE
from khfs_verify.mc.bdd_reachability import BackwardSearch
from khfs_verify.model.runs import Step
from khfs_verify.proofs.bmc import Exhibit
from khfs_verify.solvers.bdd import Bdd
from khfs_verify.solvers.terms import Bool, and_, not_
from khfs_verify.theorems.ending import the_game_can_always_be_ended, there_is_always_a_move


class ProgressProperty(NamedTuple):
    """A promise that play can go on. ``wanted`` picks out the actions that would keep it."""

    id: str
    claim: str
    wanted: Callable[[Step], Bool]
    bad_states: Callable[[BackwardSearch], Bdd]
    share_of_time: float = 1.0

    def problem(self, instance: Instance) -> Problem[Exhibit]:
        game = instance.game
        builder = SelfComposition(game, instance.house, TRUE).builder
        system = builder.system(goal=self.wanted(game.real.step))
        return Problem(
            instance,
            lambda: system,
            lambda trace: Exhibit(instance.record(trace)),
            target=self.bad_states,
        )


def _deadlocks(search: BackwardSearch) -> Bdd:
    """The states in which some action is wanted, and no wanted action is legal."""
    system = search.system
    wanted = system.goal
    legal = ((step.guard & wanted).exists(system.inputs) for step in system.steps)
    return wanted.exists(system.inputs) & ~system.manager.any_of(legal)


def _livelocks(search: BackwardSearch) -> Bdd:
    """The states from which no play leads to one in which no action is wanted."""
    finished = ~search.system.goal.exists(search.system.inputs)
    return ~search.can_reach(finished)


def _any_action(step: Step) -> Bool:
    return not_(step.model.over(step.before))


def _by_the_seat_to_act(step: Step) -> Bool:
    return step.model.to_act(step.before, step.action.player)


def _any_but_a_guess(step: Step) -> Bool:
    return and_(_any_action(step), not_(step.action.accuses))


# Our theorems about progress name a few actions that would do. Under house rules any other will do
# as well, so these stand in for them.
PROGRESS_PROPERTIES = {
    there_is_always_a_move.id: [
        ProgressProperty(
            there_is_always_a_move.id, there_is_always_a_move.claim, _any_action, _deadlocks
        ),
        ProgressProperty(
            "the-seat-to-act-has-a-move",
            "The seat that is to ask or to show has a legal action.",
            _by_the_seat_to_act,
            _deadlocks,
        ),
        ProgressProperty(
            "a-guess-is-never-forced",
            "A game that is not over has a legal question or show.",
            _any_but_a_guess,
            _deadlocks,
            share_of_time=0.1,
        ),
    ],
    the_game_can_always_be_ended.id: [
        ProgressProperty(
            the_game_can_always_be_ended.id,
            "From any state some play ends the game.",
            _any_action,
            _livelocks,
        )
    ],
}
