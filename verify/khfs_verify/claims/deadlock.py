"""Whether house rules can bring play to a halt.

In: house rules at a table. Out: a problem for ``check``, whose games end in a deadlock (no wanted
action is legal) or in a livelock (no play leads to the end). Each quantifies over all the actions
of a state, which a formula cannot do and a BDD can. So the states sought are computed as a BDD, and
plain backward reachability then finds a shortest game into them, or shows that there is none.

The certificate states the same. It first tries a few likely actions in each state, and only then a
quantifier over all, which is slow for Z3 and mostly too much for cvc5. For a livelock, the BDDs
give each state a rank, and Z3 checks that every state of the invariant has a step to a lower one.

Rules with a long memory are too much for BDDs. So a stronger promise is tried first, by induction:
that one of the likely actions always does. Against a livelock it must lower ``_plain_rank``.
"""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from typing import NamedTuple

from khfs_verify.claims.encoding import SymbolicGame
from khfs_verify.claims.instance import Instance
from khfs_verify.claims.problem import Conjecture, Problem, Target
from khfs_verify.claims.self_composition import SelfComposition
from khfs_verify.claims.shadows import Role, some_card
from khfs_verify.formulas.syntax import TRUE
from khfs_verify.mc.bdd_reachability import BackwardSearch
from khfs_verify.mc.certificate import after, no_step
from khfs_verify.mc.system import System, Updates
from khfs_verify.model.play import ACCUSE, ASK, NOTHING, SHOW, ModelState
from khfs_verify.model.runs import Step
from khfs_verify.model.sight import Model
from khfs_verify.proofs.bmc import Exhibit
from khfs_verify.solvers.terms import (
    Bool,
    Int,
    all_of,
    and_,
    count,
    eq,
    implies,
    ite,
    lt,
    not_,
    or_,
    term,
)
from khfs_verify.theorems.ending import the_game_can_always_be_ended, there_is_always_a_move
from khfs_verify.theorems.questions import (
    an_owed_card_exists,
    play_begins_with_a_question,
    the_last_question_is_well_formed,
)
from khfs_verify.theorems.statement import Scene


class ProgressProperty(NamedTuple):
    """A promise that play can go on. ``wanted`` picks out the actions that would keep it.

    It is surely kept if, wherever an action is wanted, a legal one is also ``enough``.
    """

    id: str
    claim: str
    wanted: Callable[[Step], Bool]
    bad_states: Callable[[System, list[Updates], BackwardSearch], Target]
    share_of_time: float = 1.0
    enough: Callable[[Step], Bool] = lambda _: True

    def problem(self, instance: Instance) -> Problem[Exhibit]:
        game = instance.game
        composition = SelfComposition(game, instance.house, TRUE)
        system = composition.builder.system(goal=self.wanted(game.real.step))
        likely = list(_likely_actions(game))

        def no_likely_action_does() -> Conjecture:
            will_do = and_(system.goal, self.enough(game.real.step))
            goal = and_(system.goal, no_step(system, will_do, likely))
            return Conjecture(composition, goal, goal_has_inputs=True, known=_known(game, system))

        return Problem(
            instance,
            lambda: system,
            lambda trace: Exhibit(instance.record(trace)),
            conjectures=[no_likely_action_does],
            target=partial(self.bad_states, system, likely),
        )


def _known(game: SymbolicGame, system: System) -> Bool:
    """Three of our invariants, and that all the state is as it was dealt until somebody acts."""
    scene = Scene(game.real.step, game.real.step)
    lemmas = the_last_question_is_well_formed, an_owed_card_exists, play_begins_with_a_question
    state = scene.state
    has_moved = or_(state.begun, game.table.some_seat(state.out), game.table.some_seat(state.won))
    initial = system.initial.updates.items()
    as_dealt = all_of(term(value) == variable.term for variable, value in initial)
    return and_(*(implies(*each.formula(scene)) for each in lemmas), or_(has_moved, as_dealt))


def _likely_actions(game: SymbolicGame) -> Iterator[Updates]:
    """Each seat shows a named card, or names the solution, or asks with one card changed for one
    of its own or of the next seat's."""
    action, solution = game.action, game.real.deal.solution
    unused: Updates = dict.fromkeys(action.variables, NOTHING)
    for seat in range(game.seats):
        by_it = unused | {action.player: seat}
        for card in game.public_state.state.question:
            yield by_it | {action.kind: SHOW, action.card: card}
        right = by_it | dict(zip(action.cards, solution, strict=True))
        yield right | {action.kind: ACCUSE}
        kinds = zip(action.cards, game.table.kinds, strict=True)
        following = (seat + 1) % game.seats
        to = following if game.rules.answers == "chosen" else NOTHING
        asking = right | {action.kind: ASK, action.to: to}
        yield asking
        for (named, kind), holder in product(kinds, (seat, following)):
            yield asking | {named: some_card(game, Role(kind, holder))}


def _deadlocks(system: System, likely: list[Updates], search: BackwardSearch) -> Target:
    """The states in which some action is wanted, and no wanted action is legal."""
    diagrams, inputs = search.system, search.system.inputs
    legal = ((step.guard & diagrams.goal).exists(inputs) for step in diagrams.steps)
    states = diagrams.goal.exists(inputs) & ~diagrams.manager.any_of(legal)

    def goal(among: list[Updates] | None) -> Bool:
        return and_(system.goal, no_step(system, system.goal, among))

    return Target(states, lambda: (goal(likely), goal(None)))


def _livelocks(system: System, likely: list[Updates], search: BackwardSearch) -> Target:
    """The states from which no play leads to one in which no action is wanted."""
    diagrams = search.system
    finished = ~diagrams.goal.exists(diagrams.inputs)
    ranks = list(search.ways_into(finished))

    def goal(among: list[Updates] | None) -> Bool:
        """The state has no rank, or no step to a lower one."""
        lower, stuck = not_(system.goal), []
        for rank in map(diagrams.as_formula, ranks):
            stays = no_step(system, after(system.step, lower), among)
            stuck.append(and_(rank, not_(lower), stays))
            lower = or_(lower, rank)
        return or_(not_(lower), *stuck)

    return Target(~diagrams.manager.any_of([finished, *ranks]), lambda: (goal(likely), goal(None)))


def _nears_the_end(step: Step) -> Bool:
    before, after = (_plain_rank(step.model, state) for state in (step.before, step.after))
    return or_(step.model.over(step.after), lt(after, before))


def _plain_rank(model: Model, state: ModelState) -> Int:
    """A ranking function, which the first question, each show and each wrong guess lower.

    It takes finitely many values. So if every reachable state has a legal step that lowers it or
    ends the game, then some play from each of them ends the game.
    """
    table, seats = model.table, model.table.seats
    answered = ite(eq(state.showed, NOTHING), state.asker, state.showed)
    to_answer = ite(eq(answered, state.asker), seats, table.steps_left(answered, state.asker))
    still_in = count(not_(state.out(seat)) for seat in range(seats))
    return still_in + ite(state.begun, ite(state.unsettled, to_answer, 0), seats + 1)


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
            enough=_nears_the_end,
        )
    ],
}
