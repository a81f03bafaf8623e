"""What a seat's knowledge rests on: some things that it saw, none of which can be spared."""

from collections import defaultdict
from typing import NamedTuple

from khfs_ref import Show
from khfs_verify.epistemic.semantics import Evaluation, Inquiry
from khfs_verify.epistemic.structure import Worlds
from khfs_verify.epistemic.witnesses import World
from khfs_verify.formulas.syntax import At, Dated, Formula, Knows, leaves
from khfs_verify.formulas.to_bdd import to_bdd
from khfs_verify.solvers.bdd import Set

Seen = tuple[tuple[int, ...], Set]  # some moments, and the worlds in which they look the same


class Grounds(NamedTuple):
    """``deals`` is how many the seats cannot rule out. Given their hands, what they saw at these
    ``moments`` is enough; with ``beside_public``, only together with all that is public."""

    deals: int
    moments: list[int]
    beside_public: bool


def grounds(
    inquiry: Inquiry, seats: tuple[int, ...], value: Formula, moment: int, world: World
) -> Grounds:
    """For seats that know this value of the monitor."""
    history, knowledge = inquiry.history, Dated(moment, Knows(seats, value))
    said = [value, *(each.formula for each in history.conditions if each.moment <= moment)]
    is_of_the_deal = all(isinstance(leaf, At) for each in said for leaf in leaves(each))
    worlds = Worlds(history, inquiry.diagrams, [knowledge], moment, 0 if is_of_the_deal else None)
    evaluation, choices = Evaluation(worlds), worlds.needs[knowledge]
    deals = worlds.count_deals(evaluation.alike(seats, knowledge, world.as_set(worlds, choices)))
    hands = _same_places(worlds, world, worlds.places_seen(seats, 0))
    if is_of_the_deal:
        possible = worlds.among(hands, 0, frozenset())
        seen = _turns(worlds, seats, moment, world)
    else:
        possible = worlds.among(hands, moment, choices)
        seen = [
            (choice.moments, worlds.diagrams.cube(world.choice_literals(worlds, index)))
            for index, choice in enumerate(worlds.choices)
            if index in choices and not choice.viewers.isdisjoint(seats)
        ]
    looks = sorted(look for seat in seats for look in history.looks(seat) if look <= moment)
    seen = [((look,), _same_places(worlds, world, {worlds.centre})) for look in looks[:1]] + seen
    needed = _fewest(worlds, possible & ~evaluation.truth(value, possible), seen)
    return Grounds(deals, sorted({m for moments, _ in needed for m in moments}), not is_of_the_deal)


def _same_places(worlds: Worlds, world: World, places: set[int]) -> Set:
    cards = zip(worlds.at, world.places, strict=True)
    return worlds.diagrams.cube(
        variables[place] if place == at else ~variables[place]
        for variables, at in cards
        for place in places
    )


def _turns(worlds: Worlds, seats: tuple[int, ...], last: int, world: World) -> list[Seen]:
    """What each question with its answers, and each accusation, told of the deal."""
    history, told = worlds.history, defaultdict(list)
    for moment, clue in history.clues:
        if moment <= last:
            told[moment].append(worlds.fitting(history.puzzle_from([clue])))
    for condition in history.conditions:
        if condition.moment <= last:
            told[condition.moment].append(to_bdd(worlds.diagrams, condition.formula, worlds.atom))
    turns: list[list[int]] = []
    for now in history.moments[1 : last + 1]:
        if not isinstance(now.action, Show):
            turns.append([])
        elif not history.viewers(now.number).isdisjoint(seats):
            told[now.number].append(worlds.at[world.picks[now.number][0]][now.action.player])
        turns[-1].append(now.number)
    return [(tuple(t), worlds.diagrams.all_of(s for m in t for s in told[m])) for t in turns]


def _fewest(worlds: Worlds, against: Set, seen: list[Seen]) -> list[Seen]:
    """Some of ``seen`` that rule out every world ``against``, the earliest preferred."""
    if not against.satisfiable():
        return []
    if len(seen) <= 1:
        return seen
    early, late = seen[: len(seen) // 2], seen[len(seen) // 2 :]

    def narrowed(by: list[Seen]) -> Set:
        return worlds.diagrams.all_of([against, *(same for _, same in by)])

    late = _fewest(worlds, narrowed(early), late)
    return _fewest(worlds, narrowed(late), early) + late
