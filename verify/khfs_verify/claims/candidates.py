"""Candidates for the invariant of a tableau. None is trusted: the induction checks them all."""

from collections import defaultdict
from collections.abc import Hashable, Iterator

from khfs_verify.claims.encoding import PossibleWorld
from khfs_verify.claims.past_ltl import Meanings
from khfs_verify.claims.self_composition import Link, Tableau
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

_OF_A_SEAT = {"asker", "asks", "passes", "shows", "to_act"}


def evident(tableau: Tableau) -> Bool:
    """Every world keeps the house rules. A viewer knows its hand, who owes a card, and a centre
    that it has seen. Two worlds that look like a third look like each other."""
    game, links, facts = tableau.game, dict(tableau.links), []
    for world in (game.real, *tableau.twins):
        kept = tableau.meanings(world).of(tableau.house)
        facts.append(implies(tableau.is_alive(world).now, kept.now))
    for (viewers, one, other), is_alike in links.items():
        if len(viewers) > 1:
            continue
        looked = saw_the_centre(game.model, game.control.state, viewers[0])
        in_play = and_(tableau.is_alive(one).now, tableau.is_alive(other).now)
        agree = implies(and_(in_play, looked), same(one.deal.solution, other.deal.solution))
        facts.append(implies(is_alike, and_(game.same_sight(viewers[0], one, other)[0], agree)))
        if viewers == (OUTSIDE,):
            facts.append(
                implies(is_alike, game.model.same_status(one.step.before, other.step.before))
            )
            continue
        for third in tableau.twins:
            sides = [links.get(Link(viewers, end, third)) for end in (one, other)]
            if all(side is not None for side in sides):
                facts.append(ne(count((is_alike, *sides)), 2))
    return all_of(facts)


def guesses(tableau: Tableau) -> Iterator[list[Bool]]:
    """Batches of guesses, each of all cards together: that what is remembered of a card is the same
    in a twin; and that a part of the formula about one card tells where the card is."""
    real, guards = tableau.meanings(tableau.game.real), list(_guards(tableau))
    shapes, families = dict[Formula, Hashable](), defaultdict(list)
    for part in syntax.subformulas(tableau.formula, tableau.house):
        shapes[part] = _shape(part, shapes)
        is_telling = isinstance(part, syntax.And | syntax.Since | syntax.Previously)
        if is_telling and not is_epistemic(part) and len(real.of(part).cards) == 1:
            families[shapes[part]].append(part)

    def is_same(part: Formula, there: Meanings) -> list[Bool]:
        is_memory = not isinstance(part, syntax.And)
        return [iff(real.of(part).now, there.of(part).now)] if is_memory else []

    def tells(part: Formula, there: Meanings) -> list[Bool]:
        (card,) = real.of(part).cards
        hidden, *held = (there.of(syntax.At(card, seat)).now for seat in (None, *_seats(part)))
        places = *held, *map(not_, (hidden, *held)), any_of((hidden, *held))
        return [implies(real.of(part).now, place) for place in places]

    for facts in (is_same, tells):
        batch = [
            implies(guard, all_of(of_each_card))
            for parts in families.values()
            for world, guard in guards
            for of_each_card in zip(
                *(facts(p, tableau.meanings(world)) for p in parts), strict=True
            )
        ]
        if batch := [guess for guess in batch if guess is not True]:
            yield batch


def _seats(formula: Formula) -> list[int]:
    parts = syntax.subformulas(formula)
    seats = {part.seat for part in parts if isinstance(part, syntax.At) and part.seat is not None}
    actors = (p for p in parts if isinstance(p, syntax.Public) and p.name in _OF_A_SEAT)
    return sorted(seats.union(int(actor.value) for actor in actors))


def _guards(tableau: Tableau) -> Iterator[tuple[PossibleWorld, Bool]]:
    yield tableau.game.real, True
    for link, is_alike in list(tableau.links.items()):
        earlier = (held for each, held in tableau.links.items() if each.other is link.one)
        yield link.other, and_(tableau.is_alive(link.other).now, is_alike, *earlier)


def _shape(part: Formula, shapes: dict[Formula, Hashable]) -> Hashable:
    """The same for formulas that differ only in their cards."""
    match part:
        case syntax.At(_, seat):
            return "at", seat
        case syntax.Secret(name) | syntax.Public("named" as name):
            return name
        case syntax.Public():
            return part
    return hash((type(part), *(shapes[each] for each in syntax.parts_of(part))))
