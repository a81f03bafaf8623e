"""Why something is known: a minimal set of the knowers' observations that implies it.

In goes a residual formula that some seats know. Each thing that they observed is a constraint: the
set of worlds in which it would have looked the same. All of them together leave no world that
falsifies the formula. Out comes a subset that still leaves none, and from which no member can be
spared. It need not be the smallest. The method is QuickXplain (Junker, 2004), with the emptiness of
a BDD as its consistency check.
"""

from collections import defaultdict
from typing import NamedTuple

from khfs_ref import Show
from khfs_verify.epistemic.history import World
from khfs_verify.epistemic.semantics import Evaluator, Semantics
from khfs_verify.epistemic.structure import KripkeStructure, Viewpoint
from khfs_verify.formulas.syntax import At, Dated, Formula, Knows, leaves
from khfs_verify.formulas.to_bdd import to_bdd
from khfs_verify.solvers.bdd import Bdd, BddManager


class Justification(NamedTuple):
    """The knowers' hands, and what they saw at these ``moments``, imply what they know.

    If ``needs_public``, they do so only together with all that is public. ``deals`` is how many
    deals the knowers cannot rule out.
    """

    deals: int
    moments: list[int]
    needs_public: bool


class _Observation(NamedTuple):
    """Some moments, and the worlds in which they look the same to the knowers."""

    moments: tuple[int, ...]
    worlds: Bdd


def justify(
    evaluator: Evaluator, seats: tuple[int, ...], known: Formula, moment: int, world: World
) -> Justification:
    """Why these seats together know the residual ``known``, in that world at that moment.

    If it and the house rules speak of the deal alone, public events too are candidates to be left
    out. Otherwise its meaning depends on the public history, and only secrets are.
    """
    history = evaluator.history
    diagrams = evaluator.diagrams
    formulas = [known, *(condition.formula for condition in history.conditions(moment))]
    is_of_the_deal = all(isinstance(leaf, At) for each in formulas for leaf in leaves(each))
    knowledge = Dated(moment, Knows(seats, known))
    first = 0 if is_of_the_deal else None  # what became public later must then be a variable
    semantics = Semantics(history, diagrams, [knowledge], moment, first)
    structure = semantics.structure
    viewpoint = structure.viewpoint(knowledge)
    here = structure.singleton(world, viewpoint.choices)
    deals = structure.count_deals(structure.possible(viewpoint, here))

    hands = diagrams.cube(structure.place_literals(world, sorted(history.places_seen(seats, 0))))
    observations = _first_look(structure, viewpoint, world)
    if is_of_the_deal:
        background = structure.worlds_in(hands, 0, frozenset())
        observations += _turns(structure, viewpoint, world)
    else:
        background = structure.worlds_in(hands, moment, viewpoint.choices)
        observations += _choices_seen(structure, viewpoint, world)
    falsifying = background & ~semantics.truth(known, background)
    needed = _quickxplain(diagrams, falsifying, observations)
    moments = sorted({each for observation in needed for each in observation.moments})
    return Justification(deals, moments, needs_public=not is_of_the_deal)


def _quickxplain(
    diagrams: BddManager, background: Bdd, observations: list[_Observation]
) -> list[_Observation]:
    """A minimal subset that is inconsistent with the background, given that the whole list is.

    Earlier observations are preferred.
    """
    if not background.satisfiable():
        return []
    if len(observations) <= 1:
        return observations

    def assuming(some: list[_Observation]) -> Bdd:
        return diagrams.all_of([background, *(each.worlds for each in some)])

    half = len(observations) // 2
    late = _quickxplain(diagrams, assuming(observations[:half]), observations[half:])
    early = _quickxplain(diagrams, assuming(late), observations[:half])
    return early + late


def _first_look(
    structure: KripkeStructure, viewpoint: Viewpoint, world: World
) -> list[_Observation]:
    """The knowers' first look at the centre, if they have had one."""
    looks = [look for seat in viewpoint.seats for look in structure.history.looks(seat)]
    if not looks or min(looks) > viewpoint.moment:
        return []
    same_centre = structure.diagrams.cube(structure.place_literals(world, [world.centre]))
    return [_Observation((min(looks),), same_centre)]


def _choices_seen(
    structure: KripkeStructure, viewpoint: Viewpoint, world: World
) -> list[_Observation]:
    cube = structure.diagrams.cube
    return [
        _Observation(choice.moments, cube(structure.choice_literals(world, index)))
        for index, choice in enumerate(structure.choices)
        if index in viewpoint.choices and not choice.viewers.isdisjoint(viewpoint.seats)
    ]


def _turns(structure: KripkeStructure, viewpoint: Viewpoint, world: World) -> list[_Observation]:
    """What each question with its answers, and each accusation, told the knowers of the deal."""
    history = structure.history
    diagrams = structure.diagrams
    told = defaultdict(list)  # sets, by moment
    for moment, clue in history.clues:
        if moment <= viewpoint.moment:
            told[moment].append(structure.fitting(history.notes_from([clue])))
    for condition in history.conditions(viewpoint.moment):
        told[condition.moment].append(to_bdd(diagrams, condition.formula, structure.atom))
    turns: list[list[int]] = []
    for now in history.moments[1 : viewpoint.moment + 1]:
        if not isinstance(now.action, Show):
            turns.append([])
        elif not history.viewers(now.number).isdisjoint(viewpoint.seats):
            (shown,) = world.picks[now.number]
            told[now.number].append(structure.at[shown][now.action.player])
        turns[-1].append(now.number)
    return [
        _Observation(tuple(turn), diagrams.all_of(each for moment in turn for each in told[moment]))
        for turn in turns
    ]
