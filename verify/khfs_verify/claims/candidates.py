"""Candidate invariants for a self-composition: what a proof usually needs.

The base invariant should always be inductive. The other candidates are made from templates, and
``mc.houdini`` keeps those that are. None is trusted, since the certificate proves the whole
invariant afresh. A wrong candidate can lose a proof, and never gives a false one.

One candidate covers all the subformulas that differ only in their cards, so there are few.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator
from itertools import combinations, product
from typing import NamedTuple, TypeAlias

from khfs_verify.claims.encoding import World
from khfs_verify.claims.past_ltl import Signal
from khfs_verify.claims.self_composition import Link, SelfComposition
from khfs_verify.epistemic.monotonicity import monotonicity_of
from khfs_verify.formulas import syntax
from khfs_verify.formulas.syntax import TRUE, Formula, Public, Since, is_epistemic
from khfs_verify.model.play import NOTHING
from khfs_verify.model.sight import OUTSIDE
from khfs_verify.solvers.terms import (
    Bool,
    all_of,
    and_,
    any_of,
    count,
    eq,
    iff,
    implies,
    ite,
    le,
    minus,
    ne,
    not_,
    same,
    term,
    total,
)
from khfs_verify.theorems.knowledge import saw_the_centre

_MOST_COUNTS_TO_PAIR = 6

ByCard: TypeAlias = dict[int, Bool]


def base_invariant(composition: SelfComposition) -> Bool:
    """What being alive and being linked imply of the current state."""
    game, links = composition.game, dict(composition.links)
    facts = []
    for world in (game.real, *composition.twins):
        keeps_house_rules = composition.monitor(world).signal(composition.house).now
        facts.append(implies(composition.is_alive(world).now, keeps_house_rules))
    for (viewers, one, other), link in links.items():
        if len(viewers) > 1 or other not in composition.twins:
            continue
        (viewer,), is_linked = viewers, link.now
        # The viewer has the same hand in both worlds, and the same centre if it has seen that.
        has_looked = saw_the_centre(game.model, game.public_state.state, viewer)
        are_alive = and_(composition.is_alive(one).now, composition.is_alive(other).now)
        same_centre = same(one.deal.solution, other.deal.solution)
        remembers = implies(and_(are_alive, has_looked), same_centre)
        same_hand, _ = game.same_sight(viewer, one, other)
        facts.append(implies(is_linked, and_(same_hand, remembers)))
        if viewer == OUTSIDE:
            same_status = game.model.same_status(one.step.before, other.step.before)
            facts.append(implies(is_linked, same_status))
            continue
        # Links are transitive: of the three sides of a triangle, never do just two hold.
        for third in composition.twins:
            sides = Link(viewers, one, third), Link(viewers, other, third)
            if all(side in links for side in sides):
                facts.append(ne(count((is_linked, *(links[side].now for side in sides))), 2))
    return all_of(facts)


class Candidates:
    """The templates, for one composition. They may add bits to its system, so make them first."""

    def __init__(self, composition: SelfComposition) -> None:
        self._composition = composition
        self._game = composition.game
        self._real = composition.monitor(self._game.real)
        self._families = _families(composition)
        worlds = list(_worlds_with_conditions(composition))
        self._free_worlds = [pair for pair in worlds if pair[0] not in composition.shadows]
        self._exclusions = list(self._of_counts())
        about_worlds = [
            *self._of_the_present(),
            *self._agreement(worlds),
            *self._of_revealed_hands(),
            *self._of_shadows(),
        ]
        about_places = [*self._of_places(), *(c for e in self._exclusions for c in e.candidates)]
        batches = (dict.fromkeys(each) for each in (about_worlds, about_places))
        self.batches: list[list[Bool]] = [
            [each for each in batch if each is not True] for batch in batches
        ]

    def linear_lemmas(self, inductive: Iterable[Bool]) -> Bool:
        """What the inductive candidates say of counted things, as inequalities to add up."""
        proved = {term(each).get_id() for each in (True, *inductive)}
        return all_of(each.lemma(proved) for each in self._exclusions)

    def _of_the_present(self) -> Iterator[Bool]:
        """A card is owed only for a question, and what is so now has been so once."""
        signal, state = self._real.signal, self._game.public_state.state
        yield implies(state.unsettled, state.begun)
        yield all_of(iff(state.begun, ne(card, NOTHING)) for card in state.question)
        for family in self._families:
            pasts = [part for part in family if isinstance(part, Since)]
            yield all_of(implies(signal(part.began).now, signal(part).now) for part in pasts)

    def _agreement(self, worlds: list[tuple[World, Bool]]) -> Iterator[Bool]:
        """A subformula about the past has the same value in a linked world."""
        for family, (world, condition) in product(self._families, worlds):
            if not isinstance(family[0], syntax.And):  # which has no bit of its own
                there = self._composition.monitor(world)
                agree = (iff(self._real.signal(f).now, there.signal(f).now) for f in family)
                yield implies(condition, all_of(agree))

    def _of_revealed_hands(self) -> Iterator[Bool]:
        """A seat that is out has the same hand in a twin that is alive."""
        composition, game = self._composition, self._game
        if game.rules.out_hand == "revealed":
            is_out = game.public_state.state.out
            for twin, seat in product(composition.twins, range(game.seats)):
                same_hand, _ = game.same_sight(seat, game.real, twin)
                yield implies(and_(composition.is_alive(twin).now, is_out(seat)), same_hand)

    def _of_places(self) -> Iterator[Bool]:
        """A subformula implies that none of its cards lies in some place, or that one does."""
        for family, (world, condition) in product(self._families, self._free_worlds):
            signals = [s for s in map(self._real.signal, family) if s.cards]
            for place in self._places(world):
                some_there = [(s.now, any_of(place[card] for card in s.cards)) for s in signals]
                yield implies(condition, all_of(not_(and_(*pair)) for pair in some_there))
                yield implies(condition, all_of(implies(*pair) for pair in some_there))

    def _of_counts(self) -> Iterator["_Exclusions"]:
        """A counted thing, or its negation, excludes a place of its card, or another such."""
        counted = _counted(self._composition.builder.counts)
        for each, value in product(counted, (True, False)):
            for world, condition in self._free_worlds:
                places = [(place, True) for place in self._places(world)]
                yield _Exclusions(condition, (each, value), places)
        for pair in combinations(counted[:_MOST_COUNTS_TO_PAIR], 2):
            for values in product((True, False), repeat=2):
                one, other = zip(pair, values, strict=True)
                yield _Exclusions(True, one, [other])

    def _of_shadows(self) -> Iterator[Bool]:
        """A shadow stays linked while no question has named its cards, and no guess can matter.

        Or it does so while the formula's premise holds: those of its parts that cannot turn true.
        """
        composition, game, real = self._composition, self._game, self._real
        if not composition.shadows:
            return
        cards, state = game.table.cards, game.public_state.state
        was_named = [real.signal(Since(TRUE, Public("named", card))).now for card in cards]
        yield all_of(implies(real.signal(Public("named", c)).now, was_named[c]) for c in cards)
        goes_on = not_(game.model.over(state))
        memories = [
            each for each in syntax.subformulas(composition.house) if isinstance(each, Since)
        ]
        no_guess = and_(goes_on, not_(game.table.some_seat(state.out)))
        is_conjunction, parts = syntax.junction(composition.formula)
        lasting = (p for p in parts if not is_epistemic(p) and monotonicity_of(p).stays_false)
        premise = is_conjunction and all_of(real.signal(part).now for part in lasting)

        for (viewers, _, other), link in list(composition.links.items()):
            if other not in composition.shadows:
                continue
            source, _, exchanged = composition.shadows[other]
            is_touched = any_of(and_(eq(x, c), was_named[c]) for x, c in product(exchanged, cards))
            began = and_(
                composition.is_alive(source).now,
                composition.is_alive(other).at_start,
                link.at_start,
            )
            may_last = and_(began, not_(is_touched))
            has_looked = any_of(state.out(viewer) for viewer in viewers if viewer != OUTSIDE)
            same_centre = same(source.deal.solution, other.deal.solution)
            here, there = composition.monitor(source), composition.monitor(other)
            agree = all_of(iff(here.signal(each).now, there.signal(each).now) for each in memories)
            for is_harmless in (no_guess, and_(goes_on, not_(has_looked)), same_centre):
                yield implies(
                    and_(may_last, is_harmless), and_(link.now, agree if exchanged else True)
                )
            yield implies(and_(began, premise), link.now)
            yield implies(and_(began, premise, same_centre), link.now)

        # Those conditions, from what the formula says of the past.
        for family in self._families:
            if isinstance(family[0], Since):
                never = [~real.signal(part) for part in family]
                yield all_of(implies(each.now, no_guess) for each in never)
                yield all_of(implies(s.now, not_(was_named[c])) for s in never for c in s.cards)

    def _places(self, world: World) -> list[ByCard]:
        """For each place, whether each card lies there."""
        by_place = zip(*map(world.places_of, self._game.table.cards), strict=True)
        return [dict(enumerate(each)) for each in by_place]


class _Exclusions(NamedTuple):
    """On a ``condition``, no card has both ``one`` and one of the ``others``, with those values.

    The others exclude each other, so all that are excluded can be added to ``one``.
    """

    condition: Bool
    one: tuple[ByCard, bool]
    others: list[tuple[ByCard, bool]]

    @property
    def candidates(self) -> list[Bool]:
        return [implies(self.condition, all_of(self._never_with(*each))) for each in self.others]

    def lemma(self, proved: set[int]) -> Bool:
        pairs = zip(self.others, self.candidates, strict=True)
        excluded = [other for other, candidate in pairs if term(candidate).get_id() in proved]
        if not any(each is not False for by_card, _ in excluded for each in by_card.values()):
            return True
        bounds = []
        for card in self.one[0]:
            ones = ((ite(each[card], 1, 0), v) for each, v in (self.one, *excluded) if card in each)
            bounds.append(le(total(one if value else minus(1, one) for one, value in ones), 1))
        return implies(self.condition, all_of(bounds))

    def _never_with(self, other: ByCard, other_value: bool) -> Iterator[Bool]:
        one, value = self.one
        for card in one.keys() & other.keys():
            yield not_(and_(iff(one[card], value), iff(other[card], other_value)))


def _counted(counts: Iterable[Iterable[Signal]]) -> list[ByCard]:
    """What each count over cards counts. A comparison of two counts has each card twice."""
    found: dict[Hashable, ByCard] = {}
    for signals in counts:
        sides: dict[int, ByCard] = defaultdict(dict)
        seen: Counter[int] = Counter()
        for signal in signals:
            if len(signal.cards) == 1:
                (card,) = signal.cards
                sides[seen[card]][card] = signal.now
                seen[card] += 1
        found |= {tuple(term(v).get_id() for v in each.values()): each for each in sides.values()}
    return list(found.values())


def _worlds_with_conditions(composition: SelfComposition) -> Iterator[tuple[World, Bool]]:
    """The real world; and the far end of each link, on condition that the links to it hold."""
    yield composition.game.real, True
    for link, is_linked in list(composition.links.items()):
        leading_here = (s.now for each, s in composition.links.items() if each.other is link.one)
        yield link.other, and_(composition.is_alive(link.other).now, is_linked.now, *leading_here)


def _families(composition: SelfComposition) -> list[list[Formula]]:
    """The subformulas about few cards and without knowledge, grouped by their shape."""
    real = composition.monitor(composition.game.real)
    most_cards = 2 * len(composition.game.table.kinds)
    shapes: dict[Formula, Hashable] = {}
    families = defaultdict(list)
    for part in syntax.subformulas(composition.formula, composition.house):
        shapes[part] = _shape(part, shapes)
        is_compound = isinstance(part, syntax.And | Since | syntax.Previously)
        if is_compound and not is_epistemic(part) and len(real.signal(part).cards) <= most_cards:
            families[shapes[part]].append(part)
    return list(families.values())


def _shape(formula: Formula, shapes: dict[Formula, Hashable]) -> Hashable:
    """A key that is the same for formulas that differ only in their cards."""
    match formula:
        case syntax.At(_, seat):
            return "at", seat
        case syntax.Secret(name) | Public("named" as name):
            return name
        case Public():
            return formula
    return hash((type(formula), *(shapes[part] for part in syntax.parts_of(formula))))
