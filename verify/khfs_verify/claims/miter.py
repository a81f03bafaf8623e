"""A miter: two sets of rules, fed one deal and one sequence of actions, as a transition system.

It runs for as long as either set allows the action. Until the two part their states are equal, so
one copy of the state serves both. The deals are those of the first set.

:meth:`Miter.any_parting` has the goal that they part in any way: only one allows the deal or the
action, some viewer observes something else, or their public states differ. If that is unreachable,
the two have the same games and the same views.

:meth:`Miter.partings` has a goal for each rule. A game may pass other partings on its way to one,
as long as both sets allow it, and agree on who passes, who owes a card and who has won.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import permutations
from typing import Literal, NamedTuple, cast

from khfs_verify.claims.encoding import World
from khfs_verify.claims.instance import Instance
from khfs_verify.claims.past_ltl import (
    Signal,
    SymbolicMonitor,
    SystemBuilder,
    most_questions,
)
from khfs_verify.formulas.syntax import Public
from khfs_verify.mc.system import System
from khfs_verify.model.play import NOTHING
from khfs_verify.model.runs import Step
from khfs_verify.model.sight import OUTSIDE
from khfs_verify.solvers.terms import Bool, Int, all_of, and_, any_of, eq, not_, or_, term

Aspect = Literal["verdict", "views", "situation"]


class Cause(NamedTuple):
    """A rule on which two sets part, and where that shows. ``house`` names a house rule."""

    rule: str
    aspect: Aspect
    house: str | None = None


class _Side(NamedTuple):
    instance: Instance
    world: World
    monitor: SymbolicMonitor
    allows: Signal  # the deal, and the action


class Miter:
    """If only one set puts questions to a chosen seat, that must be the ``first``."""

    def __init__(self, first: Instance, second: Instance) -> None:
        self._game = game = first.game
        self._builder = SystemBuilder(game)
        step = game.real.step
        before = step.before
        if second.game.rules.answers != "chosen":
            before = replace(before, addressee=NOTHING)
        other = World(game.real.variables, Step(second.game.model, before, step.action))
        limit = most_questions((first.house, second.house))
        self._sides = []
        for instance, world in ((first, game.real), (second, other)):
            monitor = SymbolicMonitor(self._builder, world, limit)
            house = monitor.signal(instance.house)
            allows = Signal(house.at_start, and_(world.step.legal, house.after), True)
            self._sides.append(_Side(instance, world, monitor, allows))

        self._worlds = one, other = game.real, other
        self._allowed = [side.allows for side in self._sides]
        to = step.action.to
        is_canonical = or_(eq(to, NOTHING), *(eq(w.seen_by(OUTSIDE).to, to) for w in (one, other)))
        self._either = Signal(
            any_of(each.at_start for each in self._allowed),
            and_(any_of(each.after for each in self._allowed), is_canonical),
            True,
        )

    def any_parting(self) -> System:
        (one, other), model = self._worlds, self._game.model
        viewers = OUTSIDE, *range(self._game.seats)
        same_views = (model.same_observation(one.seen_by(v), other.seen_by(v)) for v in viewers)
        same_state = model.same_status(one.step.after, other.step.after)
        agreed = self._while_both_allow("agreed", and_(*same_views, same_state))
        # The two may also read one state differently, for instance as to whose turn it is.
        atoms = [Public("phase", "show"), Public("phase", "over")]
        atoms += [
            Public(n, s) for n in ("to_act", "out", "winner") for s in range(self._game.seats)
        ]
        self._builder.legality = self._either
        return self._builder.system(or_(not_(agreed), any_of(map(self._read_apart, atoms))))

    def partings(self) -> Iterator[tuple[Cause, System]]:
        """For each rule on which the two might part."""
        (one, other), builder = self._worlds, self._builder
        after = replace(other.step.after, addressee=one.step.after.addressee)
        same_state = self._game.model.same_status(one.step.after, after)
        in_step = self._while_both_allow("in step", and_(same_state, not_(self._answer_apart())))
        builder.legality = self._either._replace(after=and_(self._either.after, in_step))
        goals: dict[Cause, list[Bool]] = defaultdict(list)
        for cause, at_start, at_a_step in (*self._refusals(), *self._outcomes()):
            if at_start is not False or at_a_step is not False:
                key = cause, len(goals[cause])
                goals[cause].append(builder.latch(key, at_start, at_a_step).now)
        for cause, now in self._turns():
            goals[cause].append(and_(in_step, now))
        for cause, ways in goals.items():
            if (goal := any_of(ways)) is not False:
                yield cause, builder.system(goal)

    def _while_both_allow(self, key: str, kept: Bool) -> Bool:
        at_start = all_of(each.at_start for each in self._allowed)
        after = and_(kept, *(each.after for each in self._allowed))
        return self._builder.latch(key, at_start, after).now

    def _refusals(self) -> Iterator[tuple[Cause, Bool, Bool]]:
        """One side allows the deal or the action, and the other refuses it by this rule."""
        for allowing, refusing in permutations(self._sides):
            kept, broken = (
                side.world.step.model.breaks(side.world.step.before, side.world.step.action)
                for side in (allowing, refusing)
            )
            at_start, at_a_step = allowing.allows.at_start, allowing.allows.after
            for rule, is_broken in broken.items():
                if _apart(is_broken, kept[rule]) is not False:
                    yield Cause(rule, "verdict"), False, and_(at_a_step, is_broken)
                at_a_step = and_(at_a_step, not_(is_broken))
            for name, formula, *_ in refusing.instance.house_rules:
                holds = refusing.monitor.signal(formula)
                if all(formula is not each.formula for each in allowing.instance.house_rules):
                    fails = and_(at_start, not_(holds.at_start)), and_(at_a_step, not_(holds.after))
                    yield Cause("HOUSE-1", "verdict", name), *fails
                at_start, at_a_step = and_(at_start, holds.at_start), and_(at_a_step, holds.after)

    def _outcomes(self) -> Iterator[tuple[Cause, Bool, Bool]]:
        """Both allow the action, and it is seen or ends otherwise."""
        (one, other), action = self._worlds, self._game.real.step.action
        seen, seen_too = one.seen_by(OUTSIDE), other.seen_by(OUTSIDE)
        winners = (
            (one.step.after.won(s), other.step.after.won(s)) for s in range(self._game.seats)
        )
        guesses = zip(seen.cards, seen_too.cards, strict=True)
        differences = {
            Cause("ANSWER-5", "views"): and_(action.shows, self._answer_apart()),
            Cause("ANSWER-6", "views"): and_(action.asks, self._answer_apart()),
            Cause("VIEW-4", "views"): any_of(_apart(*pair) for pair in guesses),
            Cause("VIEW-8", "views"): _apart(seen.card, seen_too.card),
            Cause("VIEW-9", "views"): _apart(seen.reveals, seen_too.reveals),
            Cause("END-2", "situation"): any_of(_apart(*pair) for pair in winners),
        }
        for cause, differs in differences.items():
            yield cause, False, and_(differs, *(each.after for each in self._allowed))

    def _turns(self) -> Iterator[tuple[Cause, Bool]]:
        """Both are in the same state, and give the turn to another seat."""
        game, state = self._game, self._game.public_state.state
        one, other = (side.instance.game.rules for side in self._sides)
        differs = any_of(self._read_apart(Public("to_act", seat)) for seat in range(game.seats))
        is_anyone_out = game.table.some_seat(state.out)
        if (one.turns == "free") != (other.turns == "free"):
            yield Cause("TURN-4", "situation"), differs
            return
        if one.turns != other.turns:
            yield Cause("TURN-5", "situation"), and_(differs, not_(is_anyone_out))
        if one.out_players_ask != other.out_players_ask:
            counts_alike = eq(*(w.step.model.turn_starts_after(state) for w in self._worlds))
            yield Cause("TURN-1", "situation"), and_(differs, counts_alike)

    def _answer_apart(self) -> Bool:
        one, other = (world.seen_by(OUTSIDE) for world in self._worlds)
        return any_of(
            or_(
                _apart(one.passes(seat), other.passes(seat)),
                _apart(one.owes(seat), other.owes(seat)),
            )
            for seat in range(self._game.seats)
        )

    def _read_apart(self, atom: Public) -> Bool:
        return _apart(*(side.monitor.signal(atom).now for side in self._sides))


def _apart(one: Bool | Int, other: Bool | Int) -> Bool:
    """That two terms differ. It is plain False if they are the same term."""
    return not term(one).eq(term(other)) and not_(
        eq(cast("Int", term(one)), cast("Int", term(other)))
    )
