"""Candidates for the invariant of a tableau. None is trusted: the induction checks them all."""

from collections import defaultdict
from collections.abc import Hashable, Iterator

from khfs_verify.claims.symbolic import PossibleWorld
from khfs_verify.claims.tableau import Link, Tableau
from khfs_verify.formulas import syntax
from khfs_verify.formulas.syntax import Formula, is_epistemic
from khfs_verify.model.logic import Bool, all_of, and_, count, iff, implies, ne, not_, same
from khfs_verify.model.sight import OUTSIDE
from khfs_verify.theorems.knowledge import saw_the_centre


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


def guesses(tableau: Tableau) -> list[Bool]:
    """That a part of the formula about one card tells where the card is or is not, in the real
    world or a twin; or that it is the same in both. Each is guessed of all cards together."""
    real, shapes = tableau.game.real, dict[Formula, Hashable]()
    families: dict[Hashable, list[Bool]] = defaultdict(list)
    guards = list(_guards(tableau))
    for part in syntax.subformulas(tableau.formula, tableau.house):
        shape = shapes[part] = _shape(part, shapes)
        if not isinstance(part, syntax.And | syntax.Since | syntax.Previously) or is_epistemic(
            part
        ):
            continue
        signal = tableau.meanings(real).of(part)
        for number, (world, guard) in enumerate(guards if len(signal.cards) == 1 else ()):
            there, (card,) = tableau.meanings(world), signal.cards
            facts = [iff(signal.now, there.of(part).now)] if isinstance(part, syntax.Since) else []
            for seat in (*range(tableau.game.seats), None):
                lies = there.of(syntax.At(card, seat)).now
                facts += [implies(signal.now, lies), implies(signal.now, not_(lies))]
            for index, fact in enumerate(facts):
                families[shape, number, index].append(implies(guard, fact))
    return list(map(all_of, families.values()))


def _guards(tableau: Tableau) -> Iterator[tuple[PossibleWorld, Bool]]:
    yield tableau.game.real, True
    for link, is_alike in list(tableau.links.items()):
        earlier = (held for each, held in tableau.links.items() if each.other is link.one)
        yield link.other, and_(tableau.is_alive(link.other).now, is_alike, *earlier)


def _shape(part: Formula, shapes: dict[Formula, Hashable]) -> Hashable:
    """The same for formulas that differ only in their cards."""
    match part:
        case syntax.At(_, seat):
            return seat
        case syntax.Secret(name) | syntax.Public("named" as name):
            return name
        case syntax.Public():
            return part
    return hash((type(part), *(shapes[each] for each in syntax.parts_of(part))))
