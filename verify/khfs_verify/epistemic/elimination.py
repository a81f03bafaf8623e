"""Eliminating knowledge: for what was known at some moment, a formula that needs no other world.

Within one public history, whether a seat knows something depends only on its view: its hand, and
the cards that it was shown. The BDD of those views is read back as a propositional formula. So
notepads, reasons and bots can take a house rule about knowledge like any other.

Each formula is right in the worlds of its moment, and may say anything elsewhere. That freedom is
used to make it small. No use looks elsewhere: a notepad has the public notes and the earlier
conditions too.
"""

from collections.abc import Mapping
from functools import cache, lru_cache

from khfs_ref import Record
from khfs_ref.records.referee import transcribe
from khfs_verify.deduction.counting.model_counting import check_deck_size
from khfs_verify.epistemic.history import PublicHistory
from khfs_verify.epistemic.semantics import Semantics
from khfs_verify.formulas.syntax import (
    Dated,
    Formula,
    conjunction,
    constant,
    disjunction,
    negation,
)
from khfs_verify.solvers.bdd import Bdd, BddManager

_SECONDS = 120
_MEGABYTES = 900


@lru_cache(maxsize=32)  # every viewer of a game asks the same
def eliminate(public: Record, knowledge: tuple[Dated, ...]) -> Mapping[Dated, Formula]:
    """For each of these, a formula over ``At`` and ``Picked``. Raises :class:`Undecided`.

    ``public`` is a spectator's record with the hand sizes and every answer.
    """
    check_deck_size(public.rules.deck)
    history = PublicHistory(transcribe(public, hints=False))
    diagrams = BddManager(_SECONDS, _MEGABYTES)

    def formulas() -> dict[Dated, Formula]:
        semantics = Semantics(history, diagrams, knowledge, max(each.moment for each in knowledge))
        structure = semantics.structure
        meanings = dict(structure.meanings())

        @cache
        def formula_of(function: Bdd) -> Formula:
            """Shannon expansion on the topmost variable."""
            branches = function.cofactors()
            if branches is None:
                return constant(function.valid())
            atom = meanings[diagrams.manager.var(function.node_var() or 0)]
            then, otherwise = map(formula_of, branches)
            return disjunction(
                (conjunction((atom, then)), conjunction((negation(atom), otherwise)))
            )

        found = {}
        for each in knowledge:
            viewpoint = structure.viewpoint(each)
            views = structure.views(viewpoint, structure.worlds(each.moment, viewpoint.choices))
            found[each] = formula_of(diagrams.restrict(semantics.everywhere(each), views))
        return found

    return diagrams.run(formulas)
