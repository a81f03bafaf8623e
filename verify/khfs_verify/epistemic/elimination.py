"""Eliminating knowledge: for what was known at some moment, a formula that needs no other world.

Within one public history, whether a seat knows something depends only on its view: its hand, and
the cards that it was shown. The BDD of those views is read back as a propositional formula. So
notepads, reasons and bots can take a house rule about knowledge like any other.

Each formula is right in the worlds of its moment, and may say anything elsewhere. That freedom is
used to make it small. A notepad has the public notes and the earlier conditions too, so it is
exact. A subset of the notes, as in a reason or a conflict, takes the formula as given.
"""

from collections.abc import Mapping
from functools import lru_cache

from khfs_ref import Record
from khfs_ref.records.referee import transcribe
from khfs_verify.deduction.counting.model_counting import check_deck_size
from khfs_verify.epistemic.history import PublicHistory
from khfs_verify.epistemic.semantics import Semantics
from khfs_verify.formulas.syntax import (
    At,
    Dated,
    Formula,
    Public,
    conjunction,
    constant,
    disjunction,
    negation,
)
from khfs_verify.games.house_knowledge import KNOWLEDGE_BUDGET
from khfs_verify.solvers.bdd import Bdd, BddManager, memoised


@lru_cache(maxsize=32)  # every viewer of a game asks the same
def eliminate(public: Record, knowledge: tuple[Dated, ...]) -> Mapping[Dated, Formula]:
    """For each of these, a formula over ``At`` and ``Picked``. Raises :class:`Undecided`.

    ``public`` is a spectator's record with every answer.
    """
    check_deck_size(public.rules.deck)
    history = PublicHistory(transcribe(public, hints=False))
    diagrams = BddManager(*KNOWLEDGE_BUDGET.get())

    def formulas() -> dict[Dated, Formula]:
        last = max(each.moment for each in knowledge)
        reader = _Reader(Semantics(history, diagrams, knowledge, last))
        return {each: reader.knowledge(each) for each in knowledge}

    return diagrams.run(formulas)


class _Reader:
    """Reads the sets of one structure back as formulas."""

    def __init__(self, semantics: Semantics) -> None:
        self._semantics = semantics
        self._structure = semantics.structure
        self._meanings = dict(self._structure.meanings())

    def knowledge(self, knowledge: Dated) -> Formula:
        """The plain cases in which it is true, or else the rest.

        The usual way to know is to hold no card of a question that lapsed. Such a case is told
        apart, so that a reason can say "so North holds KS or 6H".
        """
        structure = self._structure
        views = self._semantics.all_views(knowledge)
        true = self._semantics.everywhere(knowledge)
        plain = []
        for now in structure.history.moments[: knowledge.moment + 1]:
            if now.asker in knowledge.part.seats and now.satisfies(Public("lapsed", 0)):
                cells = [At(card, now.asker) for card in now.named]
                case = views & ~structure.diagrams.any_of(map(structure.atom, cells))
                if case.satisfiable() and case.imp(true).valid():
                    plain.append(conjunction(map(negation, cells)))
                    views &= ~case
        # Restriction may leave a redundant variable, which a reason would tell as a deduction.
        rest = structure.diagrams.reduce_support(self._semantics.simplified(true, views), views)
        return disjunction((*plain, self._expansion(rest)))

    @memoised
    def _expansion(self, function: Bdd) -> Formula:
        """Shannon expansion on the topmost variable."""
        branches = function.cofactors()
        if branches is None:
            return constant(function.valid())
        atom = self._meanings[self._structure.diagrams.manager.var(function.node_var() or 0)]
        cases = zip((atom, negation(atom)), map(self._expansion, branches), strict=True)
        return disjunction(map(conjunction, cases))
