"""Derivations: the steps of a trail that lead to a cell, or to a conflict, and what each rests on.

Where unit propagation does not reach a cell, its opposite is supposed and refuted, by cases if need
be (DPLL, which looks ahead for failed literals). The steps under a supposition stay on the trail.
As in natural deduction, nothing may cite them once it is refuted.
"""

from collections.abc import Iterable, Sequence

from khfs_verify.deduction.constraints import Quota
from khfs_verify.deduction.propagation import (
    Inference,
    Literals,
    Propagator,
    TrailStep,
    members,
)

# Suppositions within one argument. A longer one is more than a player would follow.
MOST_CASES = 12


def argued(propagator: Propagator, goal: Literals, cases: int = 0) -> Propagator | None:
    """A propagator that goes on from this one to the ``goal``, which is one cell; or None.

    Beside supposing the opposite, it may try so many ``cases``.
    """
    propagator.run(goal)
    if propagator.knows(goal):
        return propagator
    opposite = Quota.none_of if goal.are_there else Quota.all_of
    supposed = _supposing(propagator, opposite(goal.place, members(goal.cards)))
    failed = refuted(supposed, cases)
    return failed and _discharged(propagator, failed)


def refuted(propagator: Propagator, cases: int) -> Propagator | None:
    """A propagator that goes on from this one to a conflict, in so many ``cases``; or None."""
    outer: list[Propagator] = []  # each as it was before a supposition that is still open
    while True:
        if _runs_into_a_conflict(propagator):
            if not outer:
                return propagator
            propagator = _discharged(outer.pop(), propagator)
            continue
        ways = [way for clause in sorted(propagator.cases(), key=len) for way in clause]
        if not ways or not cases:
            return None
        cases -= 1
        outer.append(propagator)
        failed = filter(_runs_into_a_conflict, (_supposing(outer[-1], way) for way in ways))
        propagator = next(failed, None) or _supposing(propagator, ways[0])


def _supposing(propagator: Propagator, quota: Quota) -> Propagator:
    branch = propagator.branch()
    branch.assume(quota, Inference.SUPPOSITION)
    return branch


def _runs_into_a_conflict(propagator: Propagator) -> bool:
    propagator.run()
    if not propagator.conflict:
        propagator.check_room()
    return propagator.conflict is not None


def _discharged(before: Propagator, failed: Propagator) -> Propagator:
    """As ``before``, with the steps by which its supposition ``failed``, and then the opposite."""
    supposed = failed.trail[len(before.trail)].implies
    assert supposed
    after = before.branch()
    after.trail = _up_to_the_conflict(failed)
    after.take(TrailStep(Inference.REFUTED, supposed._replace(are_there=not supposed.are_there)))
    return after


def _up_to_the_conflict(propagator: Propagator) -> list[TrailStep]:
    end = next(n for n, step in enumerate(propagator.trail) if step is propagator.conflict)
    return propagator.trail[: end + 1]


def derivation(trail: Sequence[TrailStep], literals: Iterable[Literals]) -> list[TrailStep]:
    """The steps that lead to these known literals, in the order of the trail."""
    return _with_premises(trail, _deciding(trail, len(trail), literals))


def refutation(propagator: Propagator) -> list[TrailStep]:
    """The steps that lead to the conflict, and then the conflict."""
    trail = _up_to_the_conflict(propagator)
    return _with_premises(trail, {len(trail) - 1})


def _with_premises(trail: Sequence[TrailStep], indices: set[int]) -> list[TrailStep]:
    unexplained = list(indices)
    for index in unexplained:
        new = premises(trail, index) - indices
        indices |= new
        unexplained += new
    return [trail[index] for index in sorted(indices)]


def premises(trail: Sequence[TrailStep], index: int) -> set[int]:
    """The earlier steps that this one rests on."""
    if trail[index].rule is Inference.REFUTED:
        suppositions = (
            n for n in _in_force(trail, index) if trail[n].rule is Inference.SUPPOSITION
        )
        return {max(suppositions), index - 1}
    return _deciding(trail, index, trail[index].antecedents)


def _deciding(trail: Sequence[TrailStep], end: int, literals: Iterable[Literals]) -> set[int]:
    """For each of the cells, the first step in force before ``end`` that set it."""
    in_force = _in_force(trail, end)
    found = set()
    for place, cards, are_there in literals:
        for index in in_force:
            if not cards:
                break
            if decided := cards & trail[index].decides(place, are_there):
                cards &= ~decided
                found.add(index)
    return found


def _in_force(trail: Sequence[TrailStep], end: int) -> list[int]:
    """The steps before ``end``, but for those under a supposition that has been refuted."""
    indices: list[int] = []
    for index in range(end):
        if trail[index].rule is Inference.REFUTED:
            while trail[indices.pop()].rule is not Inference.SUPPOSITION:
                pass
        indices.append(index)
    return indices
