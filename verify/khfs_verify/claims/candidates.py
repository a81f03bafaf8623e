"""Candidate invariants for a self-composition: what a proof about knowledge usually needs.

The base invariant should always be inductive. The other candidates are made from templates, and
``mc.houdini`` keeps those that are. None is trusted, since the certificate proves the whole
invariant afresh. A wrong candidate can lose a proof, and never gives a false one.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator

from khfs_verify.claims.encoding import World
from khfs_verify.claims.past_ltl import SymbolicMonitor
from khfs_verify.claims.self_composition import Link, SelfComposition
from khfs_verify.formulas import syntax
from khfs_verify.formulas.syntax import Formula, is_epistemic
from khfs_verify.model.sight import OUTSIDE
from khfs_verify.solvers.terms import (
    Bool,
    all_of,
    and_,
    any_of,
    count,
    iff,
    implies,
    ne,
    not_,
    same,
)
from khfs_verify.theorems.knowledge import saw_the_centre

_ATOMS_OF_A_SEAT = {"asker", "asks", "passes", "shows", "to_act"}


def base_invariant(composition: SelfComposition) -> Bool:
    """What being alive and being linked imply of the current state."""
    game, links = composition.game, dict(composition.links)
    facts = []
    for world in (game.real, *composition.twins):
        keeps_house_rules = composition.monitor(world).signal(composition.house).now
        facts.append(implies(composition.is_alive(world).now, keeps_house_rules))
    for (viewers, one, other), is_linked in links.items():
        if len(viewers) > 1:
            continue
        (viewer,) = viewers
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
                facts.append(ne(count((is_linked, *map(links.__getitem__, sides))), 2))
    return all_of(facts)


def candidate_batches(composition: SelfComposition) -> Iterator[list[Bool]]:
    """Two batches, the cheaper first, about the subformulas that concern a single card.

    One says that such a subformula has the same value in a linked twin. The other says that it
    implies where the card lies. A candidate covers all the subformulas that differ only in their
    card, which keeps the number small.
    """
    real = composition.monitor(composition.game.real)
    worlds = list(_worlds_with_conditions(composition))
    families = _families(composition)

    def agrees_with_real(part: Formula, there: SymbolicMonitor) -> list[Bool]:
        if isinstance(part, syntax.And):  # it has no bit of its own
            return []
        return [iff(real.signal(part).now, there.signal(part).now)]

    def locates_card(part: Formula, there: SymbolicMonitor) -> list[Bool]:
        (card,) = real.signal(part).cards
        hidden, *held = (there.signal(syntax.At(card, at)).now for at in (None, *_seats_in(part)))
        locations = *held, *map(not_, (hidden, *held)), any_of((hidden, *held))
        return [implies(real.signal(part).now, location) for location in locations]

    for template in (agrees_with_real, locates_card):
        batch: list[Bool] = []
        for family in families:
            for world, condition in worlds:
                by_card = [template(part, composition.monitor(world)) for part in family]
                batch += [implies(condition, all_of(each)) for each in zip(*by_card, strict=True)]
        batch = [candidate for candidate in batch if candidate is not True]
        if batch:
            yield batch


def _worlds_with_conditions(composition: SelfComposition) -> Iterator[tuple[World, Bool]]:
    """The real world; and the far end of each link, on condition that the links to it hold."""
    yield composition.game.real, True
    for link, is_linked in list(composition.links.items()):
        leading_here = (bit for each, bit in composition.links.items() if each.other is link.one)
        yield link.other, and_(composition.is_alive(link.other).now, is_linked, *leading_here)


def _families(composition: SelfComposition) -> list[list[Formula]]:
    """The subformulas about one card and without knowledge, grouped by their shape."""
    real = composition.monitor(composition.game.real)
    shapes: dict[Formula, Hashable] = {}
    families = defaultdict(list)
    for part in syntax.subformulas(composition.formula, composition.house):
        shapes[part] = _shape(part, shapes)
        is_compound = isinstance(part, syntax.And | syntax.Since | syntax.Previously)
        if is_compound and not is_epistemic(part) and len(real.signal(part).cards) == 1:
            families[shapes[part]].append(part)
    return list(families.values())


def _shape(formula: Formula, shapes: dict[Formula, Hashable]) -> Hashable:
    """A key that is the same for formulas that differ only in their cards."""
    match formula:
        case syntax.At(_, seat):
            return "at", seat
        case syntax.Secret(name) | syntax.Public("named" as name):
            return name
        case syntax.Public():
            return formula
    return hash((type(formula), *(shapes[part] for part in syntax.parts_of(formula))))


def _seats_in(formula: Formula) -> list[int]:
    seats = set()
    for part in syntax.subformulas(formula):
        if isinstance(part, syntax.At) and part.seat is not None:
            seats.add(part.seat)
        elif isinstance(part, syntax.Public) and part.name in _ATOMS_OF_A_SEAT:
            seats.add(int(part.value))
    return sorted(seats)
