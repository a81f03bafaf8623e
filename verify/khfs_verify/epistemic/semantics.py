"""The meaning of a formula: the set of worlds in which it is true.

This is ``spec/formulas.md``, for a world ``w`` at a moment ``t``. ``w ~G v`` says that the seats of
``G`` together cannot tell ``w`` from ``v`` at ``t``. The other operators are defined from these in
``formulas/elaborate.py``.

=================  ==========================================================================
a public atom      as the public history has it at ``t``
another atom       as the deal of ``w``, or its choice at ``t``, has it
``previously(f)``  ``t > 0``, and ``f`` at ``t - 1``
``since(f, g)``    ``g``, or else both ``f`` and ``previously(since(f, g))``
``K(G, f)``        no ``v`` with ``w ~G v`` falsifies ``f``
``solved(G)``      no card is hidden in one such ``v`` and not in another
``C(G, f)``        no path of steps ``~i``, for seats ``i`` of ``G``, leads from ``w`` to a
                   world that falsifies ``f``
=================  ==========================================================================

It is computed in two stages, each of which is one function with a clause for each operator.
``Monitor._clause`` in ``formulas/monitor.py`` does the first four rows, which need no other world.
That leaves a residual formula, which tells what variables the Kripke structure must have.
:meth:`Semantics._clause` then does the last three rows on BDDs, and ``to_bdd`` the connectives.

A set is computed only for a *care set* of worlds, and may say anything of the others. That is sound
by induction on the formula. A connective looks only at the same world. ``K`` and ``solved`` look
only at the worlds possible from those cared for, which become the care set of the part. ``C`` may
look at any world, so its part is computed for all. A query cares for the real world alone, so
nested ``K`` never builds more than the views that it can reach.
"""

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import cycle

from khfs_verify.epistemic.history import PublicHistory, World
from khfs_verify.epistemic.monotonicity import monotonicity_of, values_at
from khfs_verify.epistemic.structure import Choices, KripkeStructure, Viewpoint
from khfs_verify.formulas.monitor import Monitor, remembered_parts
from khfs_verify.formulas.syntax import Common, Dated, Formula, Knows, Solved, is_epistemic, leaves
from khfs_verify.formulas.to_bdd import to_bdd
from khfs_verify.solvers.bdd import Bdd, BddManager, memoised


class Semantics:
    """Residual formulas as sets of worlds of the :class:`KripkeStructure` that is made for them."""

    def __init__(
        self,
        history: PublicHistory,
        diagrams: BddManager,
        residuals: Sequence[Formula],
        last: int,
        first: int | None = None,
    ) -> None:
        self.structure = KripkeStructure(history, diagrams, residuals, last, first, self.everywhere)
        self._diagrams = diagrams
        self._first_care: dict[Dated, Bdd] = {}

    def truth(self, residual: Formula, care: Bdd) -> Bdd:
        """A set that has just those worlds of ``care`` in which the residual is true."""

        def leaf(part: Formula) -> Bdd:
            if isinstance(part, Dated):
                return self._clause(part, self._shared_care(part, care))
            return self.structure.atom(part)

        return to_bdd(self._diagrams, residual, leaf, care)

    @memoised
    def _clause(self, knowledge: Dated, care: Bdd) -> Bdd:
        structure = self.structure
        viewpoint = structure.viewpoint(knowledge)
        match knowledge.part:
            case Knows(_, part):
                possible = structure.possible(viewpoint, care)
                return ~structure.views_of_both(viewpoint, possible, ~self.truth(part, possible))
            case Solved():
                possible = structure.possible(viewpoint, care)
                return ~self._diagrams.any_of(self._unsure_of_each_card(viewpoint, possible))
            case Common(_, part):
                if self._one_step_refutes(knowledge, part, care):
                    return ~care
                falsifying = self.falsifying(part, viewpoint.moment, viewpoint.choices)
                return ~self._leading_to(falsifying, knowledge, care)

    @memoised
    def everywhere(self, knowledge: Dated) -> Bdd:
        """A small set that is right for all the worlds of its moment, as a house rule needs it."""
        worlds = self.structure.worlds(knowledge.moment, self.structure.needs[knowledge])
        return self.simplified(self._clause(knowledge, worlds), self.all_views(knowledge))

    def simplified(self, some: Bdd, care: Bdd) -> Bdd:
        """Mostly nobody can know yet, and then no restriction need be worked out."""
        is_empty = not (some & care).satisfiable()
        return self._diagrams.false if is_empty else self._diagrams.restrict(some, care)

    @memoised
    def all_views(self, knowledge: Dated) -> Bdd:
        """What the knowers may have seen by that moment, in any world."""
        viewpoint = self.structure.viewpoint(knowledge)
        worlds = self.structure.worlds(knowledge.moment, viewpoint.choices)
        return self.structure.views(viewpoint, self._views_with_centres(viewpoint, worlds))

    def holds(self, residual: Formula, world: Bdd) -> bool:
        """``world`` is a set of one world."""
        return (world & self.truth(residual, world)).satisfiable()

    @memoised
    def falsifying(self, residual: Formula, moment: int, choices: Choices) -> Bdd:
        """All the worlds of that moment in which the residual is false."""
        worlds = self.structure.worlds(moment, choices)
        return worlds & ~self.truth(residual, worlds)

    def _unsure_of_each_card(self, viewpoint: Viewpoint, possible: Bdd) -> Iterator[Bdd]:
        """For each card, the views from which it may be hidden and may also not be."""
        structure = self.structure
        centres = self._views_with_centres(viewpoint, possible)
        for card in structure.at:
            hidden = card[structure.history.centre]
            may_be_hidden = structure.views_of_both(viewpoint, centres, hidden)
            yield may_be_hidden & structure.views_of_both(viewpoint, centres, ~hidden)

    @memoised
    def _views_with_centres(self, viewpoint: Viewpoint, worlds: Bdd) -> Bdd:
        """What is neither observed nor in the centre is quantified away once, for all the cards."""
        return worlds.exists(self.structure.unobserved(viewpoint, but_for_centre=True))

    def _leading_to(self, targets: Bdd, common: Dated, care: Bdd) -> Bdd:
        """The worlds with a path to one of the ``targets``: a least fixed point.

        The seats take turns to add their neighbours, until none adds any. The set only grows, so
        it may also stop as soon as it covers the care set.
        """
        seats = common.part.seats
        reached = targets
        closed_under = 0  # how many seats in a row would add nothing
        for seat in cycle(seats):
            if closed_under == len(seats) or not (care & ~reached).satisfiable():
                break
            wider = self.neighbours(seat, common, reached)
            closed_under = closed_under + 1 if wider == reached else 1
            reached = wider
        return reached

    def neighbours(self, seat: int, common: Dated, some: Bdd) -> Bdd:
        """As ``structure.possible`` for one seat, for large sets that are not worth memoising."""
        self._diagrams.checkpoint()
        viewpoint = self.structure.viewpoint(common, seat)
        views = self.structure.views(viewpoint, some)
        return views & self.structure.worlds(viewpoint.moment, viewpoint.choices)

    # Two shortcuts, for speed only.

    def _one_step_refutes(self, common: Dated, part: Formula, care: Bdd) -> bool:
        """Whether a cheap test finds a seat that does not know ``part`` anywhere in the care set.

        ``C`` implies each seat's ``K``, so it is then false. That is the usual case.
        """
        structure = self.structure
        if not structure.is_narrow(care) or is_epistemic(part):
            return False
        for seat in common.part.seats:
            viewpoint = structure.viewpoint(common, seat)
            possible = structure.possible(viewpoint, care)
            falsifying = possible & ~self.truth(part, possible)
            if care.imp(structure.views(viewpoint, falsifying)).valid():
                return True
        return False

    def _shared_care(self, knowledge: Dated, care: Bdd) -> Bdd:
        """All the worlds, if the knowledge is asked for with a second large care set, as under E.

        It is then computed once for every caller. A larger care set is always sound.
        """
        structure = self.structure
        if structure.is_narrow(care) or self._first_care.setdefault(knowledge, care) == care:
            return care
        return structure.worlds(knowledge.moment, structure.needs[knowledge])


class Evaluator:
    """Both stages together: any formula, at any moment, in any world of one public history.

    All its work must be done within ``diagrams.run``.
    """

    def __init__(self, history: PublicHistory, diagrams: BddManager) -> None:
        self.history = history
        self.diagrams = diagrams
        self._monitors: dict[Formula, list[Monitor]] = {}  # one for each moment so far
        self._known: dict[tuple[Dated, World], bool] = {}
        self._recent: deque[tuple[int, Semantics]] = deque(maxlen=2)

    def holds(self, formula: Formula, moment: int, world: World) -> bool:
        """Whether the formula is true in that world at that moment.

        The outermost connectives are evaluated on the world itself. So each moment at which they
        ask for knowledge gets a small structure of its own, and only if it is not short-circuited.
        """
        residual = self.residual(formula, moment)
        knowledge_at = defaultdict(list)
        for part in leaves(residual):
            if isinstance(part, Dated):
                knowledge_at[part.moment].append(part)

        def leaf(part: Formula) -> Bdd:
            if not isinstance(part, Dated):
                return self.diagrams.constant(world.satisfies(part))
            if (part, world) not in self._known:
                semantics = self.semantics_for(knowledge_at[part.moment], part.moment)
                here = semantics.structure.singleton(world, semantics.structure.needs[part])
                self._known[part, world] = semantics.holds(part, here)
            return self.diagrams.constant(self._known[part, world])

        return to_bdd(self.diagrams, residual, leaf).valid()

    def values(self, formula: Formula, world: World) -> Iterator[bool]:
        """Whether it is true at each moment in turn."""
        return values_at(formula, range(self.history.last + 1), partial(self.holds, world=world))

    def residual(self, formula: Formula, moment: int) -> Formula:
        """The first stage: what is left of the formula once all that is public is filled in."""
        moments = self.history.moments
        formula = monotonicity_of(formula).simplified
        if not remembered_parts((formula,)):
            return Monitor((formula,), moments[moment]).values[0]
        monitors = self._monitors.setdefault(formula, [Monitor((formula,), moments[0])])
        while len(monitors) <= moment:
            self.diagrams.checkpoint()
            monitors.append(monitors[-1].at(moments[len(monitors)]))
        return monitors[moment].values[0]

    def semantics_for(self, residuals: Sequence[Formula], moment: int) -> Semantics:
        """The second stage, on a structure for these residuals: a recent one, or else a new one."""
        for its_moment, semantics in self._recent:
            if its_moment == moment and semantics.structure.needs.keys() >= set(residuals):
                return semantics
        semantics = Semantics(self.history, self.diagrams, residuals, moment)
        self._recent.append((moment, semantics))
        return semantics
