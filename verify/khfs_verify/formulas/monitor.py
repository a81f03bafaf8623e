"""A monitor for past-time LTL, which partially evaluates formulas along a game.

In go formulas and the moments of a game, one by one. Out comes each formula's *residual* at each
moment: what is left of it once all that the moment settles has been filled in.
:meth:`Monitor._clause` has the clause for each operator.

This is the usual dynamic programme for past-time LTL (Havelund and Rosu, 2002), with formulas in
place of truth values. ``since`` is unrolled by one step, and ``previously(f)`` is the residual that
``f`` had a moment ago. By induction on the moments, a residual is true in just the worlds in which
the formula is true at that moment.

A residual has no past-time operator and no public atom. It has ``At`` if the deal is unknown,
``Picked`` for a shown or guessed card that was not seen, and ``Dated`` for knowledge. So without
knowledge, and in a game that hides nothing, it is TRUE or FALSE.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, lru_cache

from khfs_ref import Accusation, Game, Record, Show
from khfs_verify.bridge import card_numbers
from khfs_verify.formulas.moments import Moment, PublicAtom
from khfs_verify.formulas.syntax import (
    FALSE,
    TRUE,
    And,
    At,
    Common,
    Connective,
    Dated,
    Formula,
    Knows,
    Or,
    Picked,
    Previously,
    Public,
    Secret,
    Since,
    Solved,
    constant,
    parts_of,
    subformulas,
    substitute,
)
from khfs_verify.formulas.truth_tables import truth_table

Formulas = tuple[Formula, ...]
Rewrite = Callable[[Formula], Formula]
Places = frozenset[tuple[int, int | None]]  # a deal: cards with their seats, None for the centre


def places_in(deal: Game | Record) -> Places:
    deck = deal.rules.deck
    piles = [*enumerate(deal.hands), (None, deal.solution)]
    return frozenset((card, at) for at, pile in piles for card in card_numbers(deck, pile or ()))


class Monitor:
    """Some formulas at one moment. It never changes, so an action can be tried and dropped.

    ``places`` is the deal, if that is known; the formulas must then be without knowledge.
    ``before`` has the residual of ``previously(f)`` for each f of :func:`remembered_parts`.
    """

    def __init__(
        self,
        formulas: Formulas,
        moment: Moment,
        places: Places | None = None,
        before: Mapping[Formula, Formula] | None = None,
    ) -> None:
        self.formulas = formulas
        self.moment = moment
        self._places = places
        self._before = before or {}

    @classmethod
    def start(cls, formulas: Sequence[Formula], game: Game) -> "Monitor":
        """At the deal of a game, which the monitor sees in full."""
        return cls(tuple(formulas), Moment.start(game), places_in(game))

    def after(self, game: Game) -> "Monitor":
        """At the next moment of that game. ``game`` is one action later."""
        return self.at(self.moment.then(game))

    def at(self, next_moment: Moment) -> "Monitor":
        return Monitor(self.formulas, next_moment, self._places, self._remembered)

    @property
    def values(self) -> Formulas:
        """The residual of each formula."""
        return self._residuals(self.formulas)

    @property
    def truths(self) -> tuple[bool, ...]:
        """Whether each formula is true, in a game that hides nothing."""
        return tuple(value is TRUE for value in self.values)

    def where_all_hold(self, varied: Mapping[Formula, int]) -> int:
        """The truth table of all the formulas together, over variants of this moment.

        ``varied`` has the tables of the atoms that differ between them, which must be ``named``
        or ``Secret``. The game must hide nothing.
        """

        def leaf(atom: Formula) -> int:
            if atom in varied:
                return varied[atom]
            if isinstance(atom, Since):
                return truth_table(_unrolled(atom), leaf)
            value = self._before.get(atom) or self._clause(atom, self.with_deal)
            return -1 if value is TRUE else 0

        table = -1
        for formula in _with_public_atoms(self.formulas, self.moment, but_named=True):
            table &= truth_table(formula, leaf)
        return table

    def with_deal(self, residual: Formula) -> Formula:
        """A residual with the deal filled in, if that is known."""
        return residual if self._places is None else self._residuals((residual,))[0]

    def _clause(self, formula: Formula, residual: Rewrite) -> Formula:
        """The residual of anything but a connective. ``residual`` gives that of its parts."""
        now = self.moment
        match formula:
            case At():
                if self._places is None:
                    return formula
                return constant((formula.card, formula.seat) in self._places)
            case Previously():
                return self._before.get(formula, FALSE)  # nothing is remembered at the deal
            case Since():
                return residual(_unrolled(formula))
            case Public():
                return constant(now.satisfies(formula))
            case Secret():
                return _picked(formula, now)
            case Knows() | Common() if self._places is None:
                part = residual(formula.part)
                if part is TRUE or part is FALSE:  # in S5 a truth is known, and a falsehood is not
                    return part
                return Dated(now.number, type(formula)(formula.seats, part))
            case Solved() if self._places is None:
                return Dated(now.number, formula)
        raise AssertionError(f"this monitor cannot evaluate {type(formula).__name__}")

    @cached_property
    def _remembered(self) -> dict[Formula, Formula]:
        parts = remembered_parts(self.formulas)
        return dict(zip(_previous(parts), self._residuals(parts), strict=True)) if parts else {}

    def _residuals(self, formulas: Formulas) -> Formulas:
        formulas = _with_public_atoms(formulas, self.moment)
        if self._places is None and are_about_the_deal_only(formulas):
            return formulas
        return _rewritten(formulas, self._clause, dict(self._before))


@lru_cache(maxsize=256)
def remembered_parts(formulas: Formulas) -> Formulas:
    """The parts whose residuals the next moment needs. With none, the past does not matter."""
    past = (part for part in subformulas(*formulas) if isinstance(part, Previously | Since))
    return tuple({part.part if isinstance(part, Previously) else part: None for part in past})


@lru_cache(maxsize=256)
def _previous(formulas: Formulas) -> Formulas:
    return tuple(map(Previously, formulas))


def _unrolled(since: Since) -> Formula:
    return Or((since.began, And((since.kept, Previously(since)))))


def _picked(atom: Secret, now: Moment) -> Formula:
    """Whether the moment's action showed, or guessed, the atom's card."""
    if not isinstance(now.action, Show if atom.name == "shown" else Accusation):
        return FALSE
    if now.picked is not None:
        return constant(atom.card in now.picked)
    if atom.name == "shown" and atom.card not in now.named:
        return FALSE
    return Picked(now.number, atom.card)


def _rewritten(
    formulas: Formulas, clause: Callable[[Formula, Rewrite], Formula], done: dict[Formula, Formula]
) -> Formulas:
    """:func:`substitute` with a ``clause`` that can recur. ``done`` is the memo table."""

    def rewrite(formula: Formula) -> Formula:
        return done.get(formula) or substitute(formula, leaf, done)

    def leaf(formula: Formula) -> Formula:
        return clause(formula, rewrite)

    return tuple([done.get(formula) or substitute(formula, leaf, done) for formula in formulas])


# The rest is for speed only. With its quantifiers expanded a house rule has hundreds of parts, but
# few of its public atoms are true at once, and the same few again and again. So those atoms are
# filled in first, with the values that the clause would give them, and the results are cached.


def _with_public_atoms(formulas: Formulas, now: Moment, *, but_named: bool = False) -> Formulas:
    """Fill in the public atoms that are not under knowledge or ``previously``.

    The ``named`` atoms change most often. They get a second pass, so that the result of the first
    is nearly always in the cache.
    """
    for of_named in (False,) if but_named else (False, True):
        specialiser = _specialiser(formulas, of_named)
        if specialiser.atoms:
            asked = [atom for atom, least in specialiser.asked if least <= now.asked]
            formulas = _specialised(specialiser, (specialiser.atoms & now.true_atoms).union(asked))
    return formulas


class _Specialiser:
    """Fills in the atoms ``named``, or else all the other public atoms, of some formulas.

    It starts from the result for all of them false, and redoes only the parts above a true one.
    With ``named`` it also fills in that a card which is not named is not shown.
    """

    def __init__(self, formulas: Formulas, of_named: bool) -> None:
        self._formulas = formulas
        self._of_named = of_named
        self._parts_above: dict[PublicAtom, list[Formula]] = defaultdict(list)
        self.asked: list[tuple[PublicAtom, int]] = []  # each ``asked(n)``, with its n
        atoms_below: dict[Formula, set[PublicAtom]] = {}
        for part in subformulas(*formulas):
            atoms = set[PublicAtom]().union(*(atoms_below[each] for each in parts_of(part)))
            if isinstance(part, Public) and (part.name == "named") == of_named:
                atoms.add((part.name, part.value))
                if part.name == "asked":
                    self.asked.append(((part.name, part.value), int(part.value)))
            elif of_named and isinstance(part, Secret) and part.name == "shown":
                atoms.add(("named", part.card))
            atoms_below[part] = atoms
            for atom in atoms:
                self._parts_above[atom].append(part)
        self.atoms = frozenset(self._parts_above)
        done: dict[Formula, Formula] = {}
        self._fill_in(frozenset(), done)
        self._if_all_false = {part: done[part] for part in done if part in atoms_below}

    def specialised(self, true: frozenset[PublicAtom]) -> Formulas:
        done = self._if_all_false.copy()
        for atom in true:
            for part in self._parts_above[atom]:
                done.pop(part, None)
        return self._fill_in(true, done)

    def _fill_in(self, true: frozenset[PublicAtom], done: dict[Formula, Formula]) -> Formulas:
        def clause(leaf: Formula, rewrite: Rewrite) -> Formula:
            if isinstance(leaf, Since):
                return rewrite(_unrolled(leaf))
            if isinstance(leaf, Public) and (leaf.name, leaf.value) in self.atoms:
                return constant((leaf.name, leaf.value) in true)
            if isinstance(leaf, Secret) and leaf.name == "shown" and self._of_named:
                return leaf if ("named", leaf.card) in true else FALSE  # SHOW-2
            return leaf

        return _rewritten(self._formulas, clause, done)


_specialiser = lru_cache(maxsize=1 << 10)(_Specialiser)
_specialised = lru_cache(maxsize=1 << 14)(_Specialiser.specialised)


@lru_cache(maxsize=1 << 14)
def are_about_the_deal_only(formulas: Formulas) -> bool:
    return all(isinstance(part, At | Connective) for part in subformulas(*formulas))
