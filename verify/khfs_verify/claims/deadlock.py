"""Whether house rules can bring play to a halt.

In: house rules at a table. Out: a problem for ``check``, whose games end in a deadlock (no wanted
action is legal) or in a livelock (no play leads to the end). Each quantifies over all the actions
of a state, which a formula cannot do and a BDD can. So the states sought are computed as a BDD, and
plain backward reachability then finds a shortest game into them, or shows that there is none.

The certificate states the same with a quantifier. For a livelock, the BDDs give it a rank for each
state, and Z3 checks that every state of the invariant has a step to a lower rank.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from khfs_verify.claims.instance import Instance
from khfs_verify.claims.problem import Problem, Target
from khfs_verify.claims.self_composition import SelfComposition
from khfs_verify.formulas.syntax import TRUE
from khfs_verify.mc.bdd_reachability import BackwardSearch
from khfs_verify.mc.certificate import after, no_step
from khfs_verify.mc.system import System
from khfs_verify.model.runs import Step
from khfs_verify.proofs.bmc import Exhibit
from khfs_verify.solvers.terms import Bool, and_, not_, or_
from khfs_verify.theorems.ending import the_game_can_always_be_ended, there_is_always_a_move


class ProgressProperty(NamedTuple):
    """A promise that play can go on. ``wanted`` picks out the actions that would keep it."""

    id: str
    claim: str
    wanted: Callable[[Step], Bool]
    bad_states: Callable[[System, BackwardSearch], Target]
    share_of_time: float = 1.0

    def problem(self, instance: Instance) -> Problem[Exhibit]:
        game = instance.game
        builder = SelfComposition(game, instance.house, TRUE).builder
        system = builder.system(goal=self.wanted(game.real.step))
        return Problem(
            instance,
            lambda: system,
            lambda trace: Exhibit(instance.record(trace)),
            target=partial(self.bad_states, system),
        )


def _deadlocks(system: System, search: BackwardSearch) -> Target:
    """The states in which some action is wanted, and no wanted action is legal."""
    diagrams, inputs = search.system, search.system.inputs
    legal = ((step.guard & diagrams.goal).exists(inputs) for step in diagrams.steps)
    states = diagrams.goal.exists(inputs) & ~diagrams.manager.any_of(legal)
    return Target(states, lambda: and_(system.goal, no_step(system, system.goal)))


def _livelocks(system: System, search: BackwardSearch) -> Target:
    """The states from which no play leads to one in which no action is wanted."""
    diagrams = search.system
    finished = ~diagrams.goal.exists(diagrams.inputs)
    ranks = list(search.ways_into(finished))

    def goal() -> Bool:
        """The state has no rank, or no step to a lower one."""
        lower, stuck = not_(system.goal), []
        for rank in map(diagrams.as_formula, ranks):
            stuck.append(and_(rank, not_(lower), no_step(system, after(system.step, lower))))
            lower = or_(lower, rank)
        return or_(not_(lower), *stuck)

    return Target(~diagrams.manager.any_of([finished, *ranks]), goal)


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
