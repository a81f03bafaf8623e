"""Knowledge, by self-composition: the game runs beside copies of itself, which we call twins.

In: a formula that may speak of knowledge, house rules, and a number of twins. Out: a transition
system whose goal *over-approximates* the formula: if the formula is true at some moment of some
game, then a run that plays that game reaches the goal at that moment. So if the goal is
unreachable, the formula is never true, and a claim is proved by showing that for its negation. The
converse fails, so a run into the goal is only a candidate. Without knowledge the goal is exact.

The construction
----------------
A twin has its own deal and makes its own secret choices. It never blocks the real game. Bits of
state record whether it is still *alive* (a legal game that keeps the house rules and has the real
public history), and whether it is still *linked* to another world for a seat (the seat has seen the
same in both so far). So a twin that is alive and linked is just a world that the seat cannot rule
out. Negations are pushed inwards, and each operator gets a clause for true and one for false:

- ``K(s, f)`` is false (a *doubt*) if there is a world that s cannot rule out where f is false. One
  twin is set aside to be that world. If none is left, the doubt is *granted*: taken to be true.
- ``K(s, f)`` is true if f holds in all such worlds. That is weakened to the worlds at hand: this
  one, and any other that is linked to it. The others are the twins, and any ``shadows``.

``solved(s)`` is ``K(s, f)`` where f says that the solution is this world's. Distributed knowledge
is ``K`` with a link for every seat of the group. A true ``C(G, f)`` requires f in each world that
is linked for some seat of G.

Why it is sound
---------------
By induction on the formula: if a formula has a value in a live world, then the twins set aside for
it can be chosen so that its signal is true, *whatever the other twins are*.

- For a doubt, choose the world that the semantics provides, and the twins of f by induction.
- For what is known, f is true in this world, so choose its twins by induction. It is true in every
  other linked world too. There it gets no twins, and its doubts are granted.
- Parts that must all hold have disjoint twins, so their choices do not clash. Alternatives share
  theirs, since only one has to hold. A count is a conjunction of whichever parts have the value.
- ``previously(f)`` needs f at one moment. So does a true ``since(f, g)`` need g. A false one needs
  g false now, and f false at one moment or none, with g false from then on: see point 2.

Granting a doubt, or looking at fewer worlds, can only turn a signal from false to true.

Five points need more:

1. Twins share the real game's public state and the public part of its action. That loses no world,
   by the lemma ``twins-share-what-is-public``.
2. A twin is one game, so it is a witness for one moment. What must hold at many moments, such as f
   in a true ``since(f, g)``, gets no twins, and its doubts are granted.
3. ``C(G, f)`` is false if a chain of doubts, of any length, leads to a world where f is false. One
   twin is the far end. All we require is that at each action of the game, *some* seat of G sees the
   same in the two end worlds. In this game every chain preserves that, by induction from the lemma
   ``chains-keep-something``. The empty chain ends in a copy, by the lemma ``a-copy-is-a-twin``.
   That is stated of the real game, which is arbitrary, so it holds of a live twin too.
4. If the formula has no spectator's knowledge, and none under a past operator, every twin can be
   chosen within the reach of common knowledge (:attr:`SelfComposition._twins_are_connected`). Then
   a true ``C(f)`` among all seats may require f in *every* twin, linked or not. In that case the
   induction ranges only over such choices of the other twins.
5. A twin that serves a doubt at an earlier moment must, at each step, keep its link or else copy
   the choice of the world in doubt. Up to that moment it keeps the link, and after it the twin is
   free to copy. So this loses no choice of twins, and it lets a doubt be seen to last.

``side_conditions`` proves those three lemmas with Z3, for each table, before any twin is used. The
induction above is not machine-checked. It is tested against brute force on small decks.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property
from itertools import product
from typing import NamedTuple, TypeAlias

from khfs_verify.claims.encoding import SymbolicGame, World
from khfs_verify.claims.past_ltl import (
    ALWAYS,
    Signal,
    SymbolicMonitor,
    SystemBuilder,
    every,
    most_questions,
    rigid,
    some,
)
from khfs_verify.claims.shadows import Shadow, Shadows, contrary_shadow
from khfs_verify.formulas import syntax
from khfs_verify.formulas.syntax import Common, Epistemic, Formula, Solved, is_epistemic
from khfs_verify.mc.system import Assumption, System
from khfs_verify.model.sight import OUTSIDE
from khfs_verify.solvers.terms import Bool, and_, any_of, eq, implies, not_, or_, same

Twins: TypeAlias = tuple[World, ...]

_MOST_TWINS = 25
_NO_SHADOWS = Shadows()


class Link(NamedTuple):
    """At every step so far, one of the viewers has seen the same in both worlds.

    The spectator's link also says that ``other`` is alive.
    """

    viewers: tuple[int, ...]
    one: World
    other: World


class SelfComposition:
    """The real game, under the ``house`` rules, with some twins and a monitor for ``formula``.

    With None for ``twins``, each doubt gets one, up to a limit.

    With ``assuming``, the system also has what ``cegar`` needs to refine it. Each thing that is
    known in the real world gets a flag, and its signal is true only if the flag is. The flag comes
    with the assumption that the knowledge holds up in the *universal twin*: one more copy of the
    game, whose deal is universally quantified.
    """

    def __init__(
        self,
        game: SymbolicGame,
        house: Formula,
        formula: Formula,
        twins: int | None = 0,
        *,
        shadows: Shadows = _NO_SHADOWS,
        assuming: bool = False,
    ) -> None:
        self.game = game
        self.house = house
        self.formula = formula
        twins = min(twins_needed(formula), _MOST_TWINS) if twins is None else twins
        self.twins = tuple(map(game.twin, range(twins)))
        self._free_worlds = game.real, *self.twins
        self.builder = SystemBuilder(game)
        self.links: dict[Link, Signal] = {}  # each that has been asked for
        self.shadows: dict[World, Shadow] = {}  # likewise
        self.monitor = cache(self._monitor)
        self._shadows = shadows
        self._shadows_of = cache(self._cast_shadows)
        self._contrary_of = cache(self._cast_contrary)
        self._is_assuming = assuming
        self._assumptions: list[Assumption] = []
        self._may_be = cache(self._over_approximate)
        self._is_epistemic = cache(is_epistemic)
        for twin in self.twins:
            self.builder.add_twin(twin)
        self.builder.guards.append(self.monitor(game.real).signal(house))

    def system(self) -> System:
        """The system whose goal is true whenever the formula is."""
        goal = self._may_be(self.formula, True, self.game.real, self.twins).now
        system = self.builder.system(goal)
        if not self._assumptions:
            return system
        deal = self.game.universal.variables
        return replace(
            system,
            derived={**system.derived, **deal.solution_cases},
            universals=deal.places,
            assumptions=self._assumptions,
        )

    def _monitor(self, world: World) -> SymbolicMonitor:
        real = None if world is self.game.real else self.monitor(self.game.real)
        limit = most_questions((self.house, self.formula))
        return SymbolicMonitor(self.builder, world, limit, real=real)

    def _cast_shadows(self, world: World) -> dict[World, Shadow]:
        cast = self._shadows.of(self.game, world)
        self.shadows |= cast
        return cast

    def _cast_contrary(self, world: World, seats: tuple[int, ...]) -> World:
        contrary = contrary_shadow(self.game, world, seats or (OUTSIDE,))
        self.shadows[contrary] = Shadow(world, (), [])
        return contrary

    def _shadows_against(self, knowledge: Epistemic, world: World) -> Iterator[World]:
        """Those that might refute it. A seat would notice a change in its own hand."""
        hands = () if isinstance(knowledge, Common) else knowledge.seats
        for shadow, (_, roles, _) in self._shadows_of(world).items():
            if all(role.place not in hands for role in roles):
                yield shadow
        parts = syntax.subformulas(knowledge) if self._shadows.contrary else ()
        if any(isinstance(part, syntax.Secret) for part in parts):
            yield self._contrary_of(world, knowledge.seats)

    def _over_approximate(self, formula: Formula, value: bool, world: World, own: Twins) -> Signal:
        """A signal that is true if the formula has that value and its ``own`` twins are right."""
        if not self._is_epistemic(formula):
            signal = self.monitor(world).signal(formula)
            return signal if value else ~signal
        if isinstance(formula, Epistemic):
            return self._known(formula, world, own) if value else self._doubted(formula, world, own)
        parts = [
            self._may_be(part, needed, world, share)
            for part, needed, share in _share_out(formula, value, own)
        ]
        key = formula, value, world, own
        match formula, value:
            case syntax.Not(), _:
                return parts[0]
            case (syntax.And(), True) | (syntax.Or(), False):
                return every(parts)
            case (syntax.Or(), True) | (syntax.And(), False):
                return some(parts)
            case syntax.AtLeast(number), True:
                return self.builder.at_least(number, parts)
            case syntax.AtLeast(number), False:
                return self.builder.at_least(len(parts) - number + 1, parts)
            case syntax.Previously(), True:
                return self.builder.previously(key, parts[0])
            case syntax.Previously(), False:
                return ~self.builder.previously(key, ~parts[0])
            case syntax.Since(kept, _), True:
                (began_once,) = parts
                kept_throughout = self._may_be(kept, True, world, ())
                return self.builder.since(key, kept_throughout, began_once)
            case syntax.Since(_, began), False:
                # "began" has been false ever since the deal, or since a moment when "kept" was.
                broken_once, not_begun_now = parts
                not_begun_throughout = self._may_be(began, False, world, ())
                holds = self.builder.since(key, ~broken_once, ~not_begun_throughout)
                return every((~holds, not_begun_now))
        raise AssertionError(f"no translation for {formula}")

    def _doubted(self, formula: Epistemic, world: World, own: Twins) -> Signal:
        """The first twin is a world that cannot be ruled out, and in which the body is false."""
        if not own:
            return ALWAYS
        twin, others = own[0], own[1:]
        if isinstance(formula, Common) and len(formula.seats) > 1:
            linked = self._chained(formula.seats, world, twin)
        else:
            linked = self.linked(formula.seats, world, twin)
        if formula in self._about_the_past:
            linked = every((linked, self._stays_if_it_can(twin, world, linked)))
        return every((linked, self._body(formula, False, world, twin, others)))

    def _stays_if_it_can(self, twin: World, world: World, linked: Signal) -> Signal:
        """A flag that the twin serves this doubt. It then keeps the link, or else copies ``world``.

        Otherwise a twin could drop out at will, and its doubt would never be seen to last.
        """
        serves = self.builder.new_flag()
        action, copy = twin.step.action, self.game.shadowing(world, twin.deal).action
        copies = and_(
            implies(action.shows, eq(action.card, copy.card)), same(action.cards, copy.cards)
        )
        self.builder.guards.append(
            Signal(True, implies(serves.now, or_(linked.after, copies)), True)
        )
        return serves

    @cached_property
    def _about_the_past(self) -> set[Formula]:
        parts = syntax.subformulas(self.formula)
        past = (part for part in parts if isinstance(part, syntax.Previously | syntax.Since))
        return set(syntax.subformulas(*past))

    def _known(self, formula: Epistemic, world: World, own: Twins) -> Signal:
        """The body is true in this world, and in every other at hand that is linked to it."""
        others = [other for other in self._free_worlds if other is not world]
        if world in self._free_worlds:
            others += self._shadows_against(formula, world)
        parts = [self._body(formula, True, world, world, own)]
        parts += [self._holds_up_in(other, formula, world) for other in others]
        if self._is_assuming and world is self.game.real:
            chosen = self.builder.new_input()
            flag = self.builder.latch(chosen.decl().name(), chosen, chosen)
            holds_up = self._holds_up_in(self.game.universal, formula, world)
            self._assumptions.append(Assumption(flag.now, holds_up.now))
            parts.append(flag)
        return every(parts)

    def _holds_up_in(self, other: World, formula: Epistemic, world: World) -> Signal:
        """``other`` does not refute the knowledge: it is ruled out, or the body is true there."""
        if isinstance(formula, Common):
            linked = some(self.linked((seat,), world, other) for seat in formula.seats)
            is_of_everyone = len(formula.seats) == self.game.seats
            if is_of_everyone and other in self._free_worlds and self._twins_are_connected:
                linked = ALWAYS
        else:
            linked = self.linked(formula.seats, world, other)
        return some((~linked, self._body(formula, True, world, other, ())))

    @cached_property
    def _twins_are_connected(self) -> bool:
        """Whether all twins can be chosen within the reach of common knowledge among all seats.

        A twin that serves a doubt is linked by seats to the world in which the doubt is held, and
        so, link by link, to the real world. A twin that serves none can copy the real game. Then
        what is common knowledge in one of these worlds is true in all of them.

        That fails for a twin that serves a spectator's doubt, since every seat may be able to rule
        it out. It fails too if knowledge is asked of an earlier moment, since a twin that was
        linked then may not be now. So the formula must have neither.
        """
        for part in syntax.subformulas(self.formula):
            if isinstance(part, syntax.Previously | syntax.Since) and self._is_epistemic(part):
                return False
            if isinstance(part, Epistemic) and not part.seats:
                return False
        return True

    def _body(
        self, formula: Epistemic, value: bool, world: World, there: World, own: Twins
    ) -> Signal:
        """What is to be known in ``world`` has that value ``there``."""
        if not isinstance(formula, Solved):
            return self._may_be(formula.part, value, there, own)
        has_same_solution = same(world.deal.solution, there.deal.solution)
        return rigid(has_same_solution if value else not_(has_same_solution))

    def linked(self, seats: Sequence[int], one: World, other: World) -> Signal:
        """``other`` is alive, and has looked like ``one`` to each of these seats.

        With no seats, that is the spectator's relation.
        """
        first, second = self._in_order(one, other)
        links = [
            self._link(Link((seat,), first, second), *self.game.same_sight(seat, first, second))
            for seat in seats
        ]
        return every((self.is_alive(other), *links))

    def _chained(self, seats: Sequence[int], one: World, other: World) -> Signal:
        """What holds if a chain of these seats' doubts leads from ``one`` to ``other``."""
        first, second = self._in_order(one, other)
        same_steps = [self.game.same_sight(seat, first, second)[1] for seat in seats]
        link = self._link(Link(tuple(seats), first, second), True, any_of(same_steps))
        return every((self.is_alive(other), link))

    def is_alive(self, world: World) -> Signal:
        """The world is a legal game that keeps the house rules, with the real public history."""
        if world is self.game.real:
            return ALWAYS
        same_deal, same_step = self.game.same_sight(OUTSIDE, self.game.real, world)
        house = self.monitor(world).signal(self.house)
        follows = and_(world.step.legal, same_step, house.after)
        link = Link((OUTSIDE,), self.game.real, world)
        return self._link(link, and_(world.exists, same_deal, house.at_start), follows)

    def _link(self, link: Link, at_start: Bool, at_each_step: Bool) -> Signal:
        signal = self.builder.so_far(link, Signal(at_start, at_each_step, True))
        self.links[link] = signal
        return signal

    def _in_order(self, one: World, other: World) -> list[World]:
        """Links are symmetric, so each pair of worlds has them in one direction only."""
        order = (self.game.real, *self.twins, one, other)
        return sorted((one, other), key=order.index)


def has_knowledge(formula: Formula) -> bool:
    """Whether something may have to be known for the formula to be true."""
    found: dict[tuple[Formula, bool], bool] = {}
    for part, value in product(syntax.subformulas(formula), (True, False)):
        needed = value != isinstance(part, syntax.Not)
        is_known = value and isinstance(part, Epistemic)
        found[part, value] = is_known or any(found[each, needed] for each in syntax.parts_of(part))
    return found[formula, True]


def twins_needed(formula: Formula, value: bool = True, *, in_counts: bool = True) -> int:
    """How many twins give one to each doubt that must be shown for the formula to have a value."""
    needs: dict[tuple[Formula, bool], int] = {}
    for part in syntax.subformulas(formula):
        if isinstance(part, Epistemic):
            is_leaf = isinstance(part, Solved)
            needs[part, True] = 0 if is_leaf else needs[syntax.parts_of(part)[0], True]
            needs[part, False] = 1 if is_leaf else 1 + needs[syntax.parts_of(part)[0], False]
            continue
        for each in (True, False):
            of_parts = [needs[pair] for pair in _parts_with_twins(part, each)]
            is_choice = _is_choice(part, each)
            needs[part, each] = max(of_parts, default=0) if is_choice else sum(of_parts)
            if isinstance(part, syntax.AtLeast) and not in_counts:
                needs[part, each] = 0
    return needs[formula, value]


def _share_out(formula: Formula, value: bool, own: Twins) -> Iterator[tuple[Formula, bool, Twins]]:
    """Each part, with the value that it needs and its share of the twins, as far as they go."""
    parts = _parts_with_twins(formula, value)
    sizes = [twins_needed(*part) for part in parts]
    shares: dict[int, Twins] = {}
    for index in sorted(range(len(parts)), key=sizes.__getitem__):  # the smallest needs first
        shares[index] = own[: sizes[index]]
        if not _is_choice(formula, value):
            own = own[sizes[index] :]
    return ((*part, shares[index]) for index, part in enumerate(parts))


def _parts_with_twins(formula: Formula, value: bool) -> list[tuple[Formula, bool]]:
    """The parts that must have some value at a single moment, each with that value."""
    if isinstance(formula, syntax.Since) and value:
        return [(formula.began, True)]
    needed = not value if isinstance(formula, syntax.Not) else value
    return [(part, needed) for part in syntax.parts_of(formula)]


def _is_choice(formula: Formula, value: bool) -> bool:
    """Whether one part is enough to give the formula that value."""
    return isinstance(formula, syntax.Or if value else syntax.And)
