"""Which secret choices bear on a formula, and which of them it can tell apart.

A choice bears on it if the formula or a house rule speaks of it, or if a seat whose knowledge is in
question saw another make it. Shows by one seat to the same viewers count as one choice, the set of
the cards shown, unless those viewers' knowledge is asked for between them. Worlds that differ in no
more than order and repeats then satisfy the same formulas, so a long game needs no more variables
than a short one.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from khfs_ref import Show
from khfs_verify.formulas.syntax import Dated, Formula, Picked
from khfs_verify.knowledge.nested.history import PublicHistory


class SecretChoice(NamedTuple):
    """A guess, or some shows. ``options`` has the cards that each show could have been, or the
    cards of which it matters whether they were guessed."""

    moments: tuple[int, ...]
    actor: int
    viewers: frozenset[int]
    is_guess: bool
    options: tuple[frozenset[int], ...]

    @property
    def cards(self) -> frozenset[int]:
        return frozenset().union(*self.options)

    def informs(self, knowledge: Dated) -> bool:
        """What a seat chose itself tells it nothing."""
        others = self.viewers - {self.actor}
        return self.moments[-1] <= knowledge.moment and not others.isdisjoint(knowledge.part.seats)


def choices_for(
    history: PublicHistory, parts: Sequence[Formula], first: int, last: int
) -> Iterator[SecretChoice]:
    """For a formula with these ``parts``, whose worlds are those of ``first`` to ``last``."""
    spoken_of = defaultdict(set)
    for part in parts:
        if isinstance(part, Picked):
            spoken_of[part.moment].add(part.card)
    knowledge = {(part.moment, part.part.seats) for part in parts if isinstance(part, Dated)}

    @cache
    def looked_at(seats: frozenset[int]) -> list[int]:
        return sorted({moment for moment, knowers in knowledge if seats.intersection(knowers)})

    together = defaultdict(list)
    for now in history.moments[: last + 1]:
        if now.picked is not None or now.action is None:
            continue
        moment, actor, viewers = now.number, now.action.player, history.viewers(now.number)
        if moment in spoken_of and not isinstance(now.action, Show):
            yield SecretChoice((moment,), actor, viewers, True, (frozenset(spoken_of[moment]),))
        elif moment in spoken_of:
            yield _shows(history, [moment], actor, first)
        elif isinstance(now.action, Show) and moment <= max(looked_at(viewers - {actor}) or [0]):
            together[actor, viewers, bisect_left(looked_at(viewers), moment)].append(moment)
    for (actor, _, _), moments in together.items():
        choice = _shows(history, moments, actor, first)
        if any(len(cards) > 1 for cards in choice.options):
            yield choice


def _shows(history: PublicHistory, moments: list[int], shower: int, first: int) -> SecretChoice:
    puzzle = history.puzzle(max(first, moments[-1]))
    options = tuple(
        frozenset(c for c in history.moments[m].named if puzzle and shower in puzzle.places[c])
        for m in moments
    )
    return SecretChoice(tuple(moments), shower, history.viewers(moments[0]), False, options)
