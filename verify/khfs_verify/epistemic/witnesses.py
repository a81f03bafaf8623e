"""Witnesses: single worlds that show why a formula is false, or why something is not known.

In goes a set of worlds from :mod:`.semantics`. Out comes one of them, written out in full: its
dropped choices are made, and its merged shows are given an order. For common knowledge, a
breadth-first search gives a shortest path of such worlds. Before a witness is reported,
``World.record`` plays it on the engine, which would refuse an illegal deal or action.
"""

from collections.abc import Collection, Iterator, Sequence
from itertools import chain, product
from typing import NamedTuple

from khfs_ref import Show
from khfs_verify.epistemic.history import FACE_UP, PublicHistory, World
from khfs_verify.epistemic.semantics import Evaluator, Semantics
from khfs_verify.epistemic.structure import Choices, KripkeStructure
from khfs_verify.formulas.syntax import TRUE, Common, Dated, Epistemic, Formula, Knows, Solved
from khfs_verify.solvers.bdd import Bdd

_MOST_MOVED = 6  # cards; past that, finding the very nearest world is not worth its time


class Edge(NamedTuple):
    """A step of a path: these seats together cannot tell ``world`` from the one before."""

    seats: tuple[int, ...]
    world: World


def falsifying_world(evaluator: Evaluator, formula: Formula) -> World | None:
    """A world in which the formula is false at the last moment, if there is one."""
    last = evaluator.history.last
    residual = evaluator.residual(formula, last)
    if residual is TRUE:
        return None
    semantics = evaluator.semantics_for((residual,), last)
    structure = semantics.structure
    choices = structure.needs[residual] | structure.house_choices(last)
    falsifying = semantics.falsifying(residual, last, choices)
    return _pick(structure, falsifying, last, choices) if falsifying.satisfiable() else None


def refuting_path(
    evaluator: Evaluator, unknown: Epistemic, moment: int, start: World
) -> list[Edge]:
    """A shortest path from ``start``, where ``unknown`` is false, to a world that shows why.

    In that world the part of ``K`` or ``C`` is false, or for ``solved`` the solution is another.
    The path is empty if the part is false at the start already.
    """
    knowledge = evaluator.residual(unknown, moment)
    if not isinstance(knowledge, Dated):  # its part is false in every world
        return []
    semantics = evaluator.semantics_for((knowledge,), moment)
    structure = semantics.structure
    viewpoint = structure.viewpoint(knowledge)
    here = structure.singleton(start, viewpoint.choices)
    match knowledge.part:
        case Knows(_, part) | Common(_, part) if not semantics.holds(part, here):
            return []
        case Common(_, part):
            return _shortest_path(semantics, knowledge, part, start)
        case Knows(_, part):
            possible = structure.possible(viewpoint, here)
            refuting = possible & ~semantics.truth(part, possible)
        case Solved():
            hidden = (structure.at[card][start.centre] for card in start.solution)
            refuting = structure.possible(viewpoint, here) & ~structure.diagrams.cube(hidden)
    return [Edge(viewpoint.seats, _pick(structure, refuting, moment, viewpoint.choices, start))]


def _shortest_path(semantics: Semantics, common: Dated, part: Formula, start: World) -> list[Edge]:
    """Search backwards from the worlds that falsify ``part``, and then walk forwards."""
    structure = semantics.structure
    seats, moment, choices = structure.viewpoint(common)

    def edge_into(targets: Bdd, world: World) -> Edge | None:
        here = structure.singleton(world, choices)
        for seat in seats:
            reached = targets & structure.possible(structure.viewpoint(common, seat), here)
            if reached.satisfiable():
                return Edge((seat,), _pick(structure, reached, moment, choices, world))
        return None

    within = [semantics.falsifying(part, moment, choices)]  # [n]: at most n steps from those
    while (edge := edge_into(within[-1], start)) is None:
        wider = (semantics.neighbours(seat, common, within[-1]) for seat in seats)
        within.append(structure.diagrams.any_of(wider))
        assert within[-1] != within[-2], "the knowledge is common after all"
    path = [edge]
    for nearer in reversed(within[:-1]):
        edge = edge_into(nearer, path[-1].world)
        assert edge is not None
        path.append(edge)
    return path


def _pick(
    structure: KripkeStructure, among: Bdd, moment: int, choices: Choices, near: World | None = None
) -> World:
    """One of these worlds, which keeps as much of the world ``near`` as it can."""
    history = structure.history
    if near is not None:
        among = _nearest(structure, among, choices, near)
    assignment = among.pick_cube() or []

    def is_true(variable: Bdd) -> bool:
        number = variable.node_var()  # None for a constant
        return variable.valid() if number is None else bool(assignment[number])

    rows = [list(map(is_true, card)) for card in structure.at]
    places = tuple(row.index(True) if any(row) else FACE_UP for row in rows)
    deal = World(places, (), history.centre)
    # First make every choice in any legal way, and then remake those that the assignment settles.
    picks = [_legal_pick(history, deal, number, near) for number in range(moment + 1)]
    for index in choices:
        choice = structure.choices[index]
        cards = {card for card in choice.cards if is_true(structure.chosen[index][card])}
        if choice.is_guess:
            (guessed_at,) = choice.moments
            guesses = chain([picks[guessed_at]], _wrong_guesses(history, deal))
            picks[guessed_at] = next(each for each in guesses if choice.cards & set(each) == cards)
        elif near is None or near.picked_at(choice.moments) != cards:
            shown = _card_for_each_show(cards, choice.options)
            for shown_at, card in zip(choice.moments, shown, strict=True):
                picks[shown_at] = (card,)
    return deal._replace(picks=tuple(picks))


def _nearest(structure: KripkeStructure, among: Bdd, choices: Choices, near: World) -> Bdd:
    """Move the fewest cards, and then greedily keep each literal of ``near`` that can be kept."""
    stays = [structure.at[card][at] for card, at in enumerate(near.places) if at != FACE_UP]
    for moved in range(_MOST_MOVED + 1):
        close = among & structure.diagrams.at_least(len(stays) - moved, stays)
        if close.satisfiable():
            among = close
            break
    for literal in structure.literals(near, choices):
        narrower = among & literal
        if narrower.satisfiable():
            among = narrower
    return among


def _legal_pick(
    history: PublicHistory, deal: World, moment: int, near: World | None
) -> tuple[int, ...]:
    """Cards that the action can have shown or guessed on this deal: if legal, those of ``near``."""
    now = history.moments[moment]
    if now.picked is not None:
        return tuple(sorted(now.picked))
    preferred = [] if near is None else [near.picks[moment]]
    if isinstance(now.action, Show):
        shows = chain(preferred, ((card,) for card in now.named))
        return next(show for show in shows if deal.places[show[0]] == now.action.player)
    guesses = chain(preferred, _wrong_guesses(history, deal))
    return next(guess for guess in guesses if guess != deal.solution)


def _wrong_guesses(history: PublicHistory, deal: World) -> Iterator[tuple[int, ...]]:
    solution = deal.solution
    return (guess for guess in product(*history.evidence.kinds) if guess != solution)


def _card_for_each_show(cards: Collection[int], shows: Sequence[frozenset[int]]) -> list[int]:
    """One of each show's options, such that just these ``cards`` are used.

    Augmenting paths match each card to a show. A show that is left over repeats one of the cards.
    """
    matched: dict[int, int] = {}  # a card by the index of its show

    def augment(card: int, tried: set[int]) -> bool:
        for index, options in enumerate(shows):
            if card in options and index not in tried:
                tried.add(index)
                if index not in matched or augment(matched[index], tried):
                    matched[index] = card
                    return True
        return False

    for card in cards:
        augment(card, set())
    return [matched.get(i, min(options.intersection(cards))) for i, options in enumerate(shows)]
