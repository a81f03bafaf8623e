"""The worlds of a public history, as a symbolic Kripke structure.

In go a public history and the residual formulas to be evaluated in it. Out come, as BDDs, the set
of worlds at each moment and the accessibility relation of each group of seats.

As in the knowledge structures of SMCDEL, a world is an assignment to Boolean variables, and a seat
*observes* some of them. The variables say where each card lies and which cards each secret choice
picked. A seat observes its own hand, the centre once it has looked, and the choices that it saw.
Two worlds are indistinguishable to it if they agree on those. That is an equivalence (S5), and
needs no BDD of its own: quantifying away the unobserved variables takes a set to its neighbours.
No variable changes its value and none stops being observed, which is perfect recall. So a set of
worlds at one moment is also a set at any later moment: those whose past was in it. If a record
does not say who has the larger hands, that has variables too, which everyone observes.

Three reductions keep the variables few, so that a long game needs hardly more than a short one.
None changes the truth of the formulas given.

1. **Constants.** What is public of the deal at the earliest moment in question is the same in all
   the worlds that matter, and needs no variable. Nor does a show that has only one possible card.
2. **Dropping a choice.** A subformula needs a choice only if it or a house rule mentions it, or
   asks for the knowledge of a seat that saw *another* seat make it. Forgetting any other choice
   is a bisimulation. For take two worlds that look the same to a seat, that choice aside. If the
   seat did not see the choice, any legal one completes the second world, and the public notes
   ensure that there is one. If the seat made it, the same one is legal in both: that depends only
   on the shower's hand, or on the centre that the accuser has seen.
3. **Merging shows.** Shows that are not mentioned, by one seat to the same viewers, become one
   choice: the *set* of cards shown. They are not merged across a moment at which a viewer's
   knowledge is asked for, so a viewer has seen all of them or none. Forgetting their order and
   repeats is a bisimulation too. A sequence of shows is legal if the shower holds its cards, so
   it is legal in every world that has the same set.
"""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from oxidd.util import BooleanOperator

from khfs_ref import Show
from khfs_verify.deduction.residual import Residual, low_width_order
from khfs_verify.epistemic.history import PublicHistory, World
from khfs_verify.formulas.syntax import (
    At,
    Dated,
    Formula,
    Or,
    Picked,
    at_least,
    conjunction,
    disjunction,
    leaves,
    negation,
    parts_of,
    subformulas,
)
from khfs_verify.formulas.to_bdd import to_bdd
from khfs_verify.solvers.bdd import Bdd, BddManager, memoised

Choices = frozenset[int]  # some of ``KripkeStructure.choices``, by index


class SecretChoice(NamedTuple):
    """A wrong guess that was not heard, or one or more shows that a spectator did not see.

    ``options`` has, for each show, the cards that it can have been. For a guess it has one set: the
    cards of which a formula asks whether they were guessed.
    """

    moments: tuple[int, ...]
    actor: int
    viewers: frozenset[int]
    is_guess: bool
    options: tuple[frozenset[int], ...]

    @property
    def cards(self) -> frozenset[int]:
        return frozenset().union(*self.options)

    def informs(self, knowledge: Dated) -> bool:
        """Whether one of the knowers had seen another seat make this choice by then."""
        others = self.viewers - {self.actor}
        return self.moments[-1] <= knowledge.moment and not others.isdisjoint(knowledge.part.seats)


class Viewpoint(NamedTuple):
    """An accessibility relation: these seats pool their views, on worlds with these choices."""

    seats: tuple[int, ...]
    moment: int
    choices: Choices


class KripkeStructure:
    """The structure for some residuals, at the moments from ``first`` to ``last``.

    ``at[card][place]`` says that a card lies in a place, and ``chosen[index][card]`` that a choice
    picked it. ``needs`` has the choices that each subformula needs. By default, ``first`` is the
    earliest moment at which knowledge is asked for. ``where_true`` evaluates the knowledge that the
    house rules speak of.

    Structures on the same ``diagrams`` reuse its variables, so their sets must not be mixed.
    """

    def __init__(
        self,
        history: PublicHistory,
        diagrams: BddManager,
        residuals: Sequence[Formula],
        last: int,
        first: int | None,
        where_true: Callable[[Dated], Bdd],
    ) -> None:
        self.history = history
        self.diagrams = diagrams
        self._conditions = history.conditions(last)
        self._where_true = where_true
        parts = subformulas(*(each.formula for each in self._conditions), *residuals)
        moments = {last, *(part.moment for part in parts if isinstance(part, Dated))}
        if first is None:
            first = min(moments)
        self.choices = list(_relevant_choices(history, parts, first, last))
        self._choice_at = {m: i for i, choice in enumerate(self.choices) for m in choice.moments}
        self.needs: dict[Formula, Choices] = {}
        for part in parts:  # the conditions first, in order of time: knowledge needs their choices
            self.needs[part] = self._choices_needed(part)
        self._allocate_variables(first, self._card_order(moments))
        self._whole_moments: set[tuple[int, Bdd]] = set()  # each result of ``worlds``
        # The moments of which the house rules ask what was known.
        in_house = subformulas(*(each.formula for each in self._conditions))
        self._stages = sorted({part.moment for part in in_house if isinstance(part, Dated)})

    def atom(self, atom: Formula) -> Bdd:
        """For an ``At`` or a ``Picked``."""
        if isinstance(atom, Picked):
            return self.chosen[self._choice_at[atom.moment]].get(atom.card, self.diagrams.false)
        assert isinstance(atom, At)
        return self.at[atom.card][self.history.centre if atom.seat is None else atom.seat]

    def meanings(self) -> Iterator[tuple[Bdd, Formula]]:
        """The converse of :meth:`atom`: each variable, with a formula that says the same."""
        centre = self.history.centre
        for seat, variable in self._is_larger.items():
            held = (At(card, seat) for card in range(len(self.at)))
            yield variable, at_least(self.history.evidence.hand_sizes[seat] + 1, held)
        for card in self._open_cards:
            cells = [At(card, place) for place in (*range(centre), None)]
            face_down = conjunction(map(negation, cells))
            yield from zip(self.at[card], (*cells, face_down), strict=False)
        for choice, chosen in zip(self.choices, self.chosen, strict=True):
            for card in choice.cards:
                shows = zip(choice.moments, choice.options, strict=True)
                yield chosen[card], disjunction(Picked(m, card) for m, of in shows if card in of)

    # The accessibility relations.

    def viewpoint(self, knowledge: Dated, seat: int | None = None) -> Viewpoint:
        """That of the knowers together, or of one ``seat`` among them."""
        seats = knowledge.part.seats if seat is None else (seat,)
        return Viewpoint(seats, knowledge.moment, self.needs[knowledge])

    @memoised
    def unobserved(self, viewpoint: Viewpoint, *, but_for_centre: bool = False) -> Bdd:
        """The variables that the seats do not observe, as a cube to quantify over."""
        places = self.history.places_seen(viewpoint.seats, viewpoint.moment)
        if but_for_centre:
            places.add(self.history.centre)
        observed = {card[place] for card in self.at for place in places}
        observed.update(self._is_larger.values())
        for index in viewpoint.choices:
            if not self.choices[index].viewers.isdisjoint(viewpoint.seats):
                observed.update(self.chosen[index].values())
        return self.diagrams.cube(each for each in self.variables if each not in observed)

    def views(self, viewpoint: Viewpoint, some: Bdd) -> Bdd:
        """The assignments, worlds or not, that look the same as one of ``some``."""
        return some.exists(self.unobserved(viewpoint))

    def views_of_both(self, viewpoint: Viewpoint, one: Bdd, other: Bdd) -> Bdd:
        """``views`` of an intersection, in one operation (the relational product)."""
        return one.apply_exists(BooleanOperator.AND, other, self.unobserved(viewpoint))

    @memoised
    def possible(self, viewpoint: Viewpoint, some: Bdd) -> Bdd:
        """The worlds that the seats cannot tell from one of ``some``."""
        _, moment, choices = viewpoint
        if (moment, some) in self._whole_moments:  # the relation is reflexive
            return self.worlds(moment, choices)
        return self.worlds_in(self.views(viewpoint, some), moment, choices)

    # The worlds: legal deals that fit the public notes, with legal choices, under the house rules.

    @memoised
    def worlds(self, moment: int, choices: Choices) -> Bdd:
        """Every world of that moment, with these choices made and the others left open.

        ``choices`` must include the :meth:`house_choices`.
        """
        if self._stages and moment >= self._stages[0]:
            worlds = self._grown(moment, choices)
        else:
            worlds = self._deals(moment) & self._with_choices(self._public(moment), moment, choices)
        self._whole_moments.add((moment, worlds))
        return worlds

    def _grown(self, moment: int, choices: Choices) -> Bdd:
        """House rules on knowledge need the worlds of many moments, so each builds on the last."""
        made = self.house_choices(moment)
        if choices != made:
            return self.diagrams.all_of([self.worlds(moment, made), *self._legal(choices - made)])
        earlier, before = -1, self._deals(0)
        for earlier in self._stages[: bisect_left(self._stages, moment)]:  # so recursion is shallow
            before = self.worlds(earlier, self.house_choices(earlier))
        made = self.house_choices(earlier)
        kept = (
            self._condition(c.formula) for c in self._conditions if earlier < c.moment <= moment
        )
        clues = (clue for when, clue in self.history.clues if earlier < when <= moment)
        notes = self.fitting(self.history.notes_from(clues))
        return self.diagrams.all_of([before, notes, *self._legal(choices - made), *kept])

    def worlds_in(self, some: Bdd, moment: int, choices: Choices) -> Bdd:
        """``some & self.worlds(moment, choices)``, in an order that is often far quicker."""
        if self.is_narrow(some):
            deals = self.diagrams.all_of([self._public(moment), some, *self._deal_rules()])
        elif self._stages:
            return some & self.worlds(moment, choices)
        else:
            deals = some & self._deals(moment)
        return self._with_choices(deals, moment, choices)

    @memoised
    def is_narrow(self, some: Bdd) -> bool:
        """Whether the set is likely to be one world or one view. Only speed depends on this."""
        return 1 < some.node_count() <= len(self.variables) + 1

    @memoised
    def _deals(self, moment: int) -> Bdd:
        return self.diagrams.all_of([self._public(moment), *self._deal_rules()])

    @memoised
    def _deal_rules(self) -> list[Bdd]:
        """Each card has one place, the centre one card of each kind, and each hand its size."""
        exactly = self.diagrams.exactly
        evidence = self.history.evidence
        rules = [self.diagrams.all_of(exactly(1, self.at[card]) for card in self._open_cards)]
        if self._is_larger:
            rest = len(self.at) - sum(quota.least for quota in evidence.deal_quotas)
            rules.append(exactly(rest, self._is_larger.values()))
        # The size of the last pile follows from the rest.
        for place, cards, size, _ in (*evidence.centre_quotas, *evidence.hand_quotas[:-1]):
            cells = [self.at[card][place] for card in cards]
            rules.append(exactly(size, cells))
            if place in self._is_larger:
                rules[-1] = self._is_larger[place].ite(exactly(size + 1, cells), rules[-1])
        return rules

    @memoised
    def _public(self, moment: int) -> Bdd:
        """What the public notes and the house rules say of the deal by then."""
        notes = self.fitting(self.history.notes_at(moment))
        return self.diagrams.all_of([notes, *self._house_rules(moment, about_choices=False)])

    def fitting(self, notes: Residual | None) -> Bdd:
        """The assignments that satisfy some propagated notes."""
        diagrams = self.diagrams
        if notes is None:
            return diagrams.false
        ruled_out = (
            ~variable
            for variables, places in zip(self.at, notes.places, strict=True)
            for place, variable in enumerate(variables)
            if place not in places
        )
        constraints = [diagrams.cube(ruled_out)]
        for place, cards in notes.clauses:
            constraints.append(diagrams.any_of(self.at[card][place] for card in cards))
        for cards in notes.not_hidden:
            constraints.append(~diagrams.cube(self.at[card][notes.centre] for card in cards))
        return diagrams.all_of(constraints)

    def _house_rules(self, moment: int, *, about_choices: bool) -> Iterator[Bdd]:
        for formula in dict.fromkeys(c.formula for c in self._conditions if c.moment <= moment):
            if bool(self.needs[formula]) == about_choices:
                yield self._condition(formula)

    @memoised
    def _condition(self, formula: Formula) -> Bdd:
        """Knowledge in it is of an earlier moment, so the recursion ends at the deal."""

        def leaf(part: Formula) -> Bdd:
            return self._where_true(part) if isinstance(part, Dated) else self.atom(part)

        return to_bdd(self.diagrams, formula, leaf)

    def _with_choices(self, deals: Bdd, moment: int, choices: Choices) -> Bdd:
        kept = self._house_rules(moment, about_choices=True)
        return self.diagrams.all_of([deals, *self._legal(choices), *kept])

    def _legal(self, choices: Choices) -> Iterator[Bdd]:
        return map(self._legal_choice, sorted(choices))

    @memoised
    def _legal_choice(self, index: int) -> Bdd:
        choice = self.choices[index]
        legal = self._wrong_guess if choice.is_guess else self._legal_shows
        return legal(choice, self.chosen[index])

    def _legal_shows(self, choice: SecretChoice, chosen: dict[int, Bdd]) -> Bdd:
        """Start from no card shown, and let each show add one of its options. All must be held."""
        diagrams = self.diagrams
        shown = diagrams.cube(~variable for variable in chosen.values())
        for cards, times in Counter(choice.options).items():
            for _ in range(min(times, len(cards))):  # after that a repeat gives no new set
                shown = diagrams.any_of([shown.exists(chosen[c]) & chosen[c] for c in cards])
        held = (variable.imp(self.at[card][choice.actor]) for card, variable in chosen.items())
        return diagrams.all_of([shown, *held])

    def _wrong_guess(self, choice: SecretChoice, chosen: dict[int, Bdd]) -> Bdd:
        """One card of each kind, not all in the centre; projected on the cards that matter."""
        diagrams = self.diagrams
        centre = self.history.centre
        is_right = diagrams.cube(each.imp(self.at[card][centre]) for card, each in chosen.items())
        kinds = self.history.evidence.kinds
        one_of_each = (diagrams.exactly(1, (chosen[card] for card in kind)) for kind in kinds)
        wrong = diagrams.all_of([~is_right, *one_of_each])
        unmentioned = (each for card, each in chosen.items() if card not in choice.cards)
        return wrong.exists(diagrams.cube(unmentioned))

    # From one world to a set, and from a set to a number.

    def singleton(self, world: World, choices: Choices) -> Bdd:
        return self.diagrams.cube(self.literals(world, choices))

    def literals(self, world: World, choices: Choices) -> Iterator[Bdd]:
        """The literals that are true in a world: those of its deal, and then of these choices."""
        yield from self.place_literals(world, self.history.evidence.all_places)
        for index in sorted(choices):
            yield from self.choice_literals(world, index)

    def place_literals(self, world: World, places: Sequence[int]) -> Iterator[Bdd]:
        for variables, its_place in zip(self.at, world.places, strict=True):
            for place in places:
                yield variables[place] if place == its_place else ~variables[place]

    def choice_literals(self, world: World, index: int) -> Iterator[Bdd]:
        picked = world.picked_at(self.choices[index].moments)
        for card in self.choices[index].cards:
            yield self.chosen[index][card] if card in picked else ~self.chosen[index][card]

    def count_deals(self, some: Bdd) -> int:
        """The number of different deals among these worlds."""
        of_choices = [variable for chosen in self.chosen for variable in chosen.values()]
        in_manager = self.diagrams.manager.num_vars()
        of_the_deal = len(self.variables) - len(of_choices)
        assignments = some.exists(self.diagrams.cube(of_choices)).sat_count(in_manager)
        return assignments >> (in_manager - of_the_deal)  # each other variable doubled the count

    # The variables.

    @memoised
    def house_choices(self, moment: int) -> Choices:
        """The choices that the house rules have needed by then."""
        conditions = (each.formula for each in self._conditions if each.moment <= moment)
        return Choices().union(*(self.needs[each] for each in conditions))

    def _choices_needed(self, part: Formula) -> Choices:
        own: list[int] = []
        if isinstance(part, Picked):
            own = [self._choice_at[part.moment]]
        elif isinstance(part, Dated):
            own = [i for i, choice in enumerate(self.choices) if choice.informs(part)]
            own += self.house_choices(part.moment)
        return frozenset(own).union(*(self.needs[each] for each in parts_of(part)))

    def _card_order(self, moments: set[int]) -> list[int]:
        """The variable order, by card. Cards that share a constraint are kept close together."""
        groups = {cards for each in self.choices if not each.is_guess for cards in each.options}
        for notes in filter(None, map(self.history.notes_at, moments)):
            groups.update(cards for _, cards in notes.clauses)
            groups.update(notes.not_hidden)
        for condition in self._conditions:
            if isinstance(condition.formula, Or):
                atoms = leaves(condition.formula)
                groups.add(frozenset(atom.card for atom in atoms if isinstance(atom, At | Picked)))
        cards = range(len(self.history.evidence.deck.cards))
        return low_width_order(cards, sorted((g for g in groups if len(g) > 1), key=sorted))

    def _allocate_variables(self, first: int, order: list[int]) -> None:
        """All the variables of one card are adjacent: its places, and then its choices."""
        diagrams = self.diagrams
        notes = self.history.notes_at(first)
        places = notes.places if notes else [frozenset()] * len(order)
        self._open_cards = [card for card in reversed(order) if len(places[card]) > 1]
        picks = _picks_by_card(self.choices, order)
        count = sum(len(places[card]) for card in self._open_cards) + sum(map(len, picks.values()))
        one_more = sorted(self.history.evidence.one_more)
        self.variables = diagrams.first_variables(len(one_more) + count)
        unused = iter(self.variables)
        self._is_larger = {seat: next(unused) for seat in one_more}
        self.at = [[diagrams.false] * len(self.history.evidence.all_places) for _ in order]
        self.chosen: list[dict[int, Bdd]] = [{} for _ in self.choices]
        for card in order:
            is_open = len(places[card]) > 1
            for place in sorted(places[card]):
                self.at[card][place] = next(unused) if is_open else diagrams.true
            for index, picked in picks[card]:
                self.chosen[index][picked] = next(unused)


def _picks_by_card(
    choices: Sequence[SecretChoice], order: list[int]
) -> dict[int, list[tuple[int, int]]]:
    """The choices' variables, each as an index and a card, under the card that they follow.

    A seat's repeated choice among the same cards stays together, after the last of them. Apart,
    each repeat would double the width of the diagram between those cards.
    """
    picks: dict[int, list[tuple[int, int]]] = {card: [] for card in order}
    made = set()
    for index, choice in enumerate(choices):
        # To say that a guess is wrong takes a variable for every card.
        cards = [card for card in order if choice.is_guess or card in choice.cards]
        is_repeat = (choice.actor, *cards) in made
        made.add((choice.actor, *cards))
        for card in cards:
            picks[cards[-1] if is_repeat and not choice.is_guess else card].append((index, card))
    return picks


def _relevant_choices(
    history: PublicHistory, parts: Sequence[Formula], first: int, last: int
) -> Iterator[SecretChoice]:
    """The choices that some of these subformulas need, after dropping and merging."""
    mentioned = defaultdict(set)  # cards, by the moment of their choice
    for part in parts:
        if isinstance(part, Picked):
            mentioned[part.moment].add(part.card)
    knowledge = {(part.moment, part.part.seats) for part in parts if isinstance(part, Dated)}

    @cache
    def moments_asked_of(seats: frozenset[int]) -> list[int]:
        """The moments at which the knowledge of one of these seats is asked for."""
        return sorted({moment for moment, knowers in knowledge if seats.intersection(knowers)})

    merged = defaultdict(list)
    for now in history.moments[: last + 1]:
        if now.action is None or now.picked is not None:  # nothing secret was chosen
            continue
        moment = now.number
        actor = now.action.player
        viewers = history.viewers(moment)
        if not isinstance(now.action, Show):
            if moment in mentioned:  # otherwise it informs nobody, as only the accuser saw it
                yield SecretChoice((moment,), actor, viewers, True, (frozenset(mentioned[moment]),))
        elif moment in mentioned:
            yield _shows(history, [moment], actor, first)
        elif moment <= max(moments_asked_of(viewers - {actor}), default=0):
            interval = bisect_left(moments_asked_of(viewers), moment)
            merged[actor, viewers, interval].append(moment)
    for (actor, _, _), moments in merged.items():
        choice = _shows(history, moments, actor, first)
        if any(len(cards) > 1 for cards in choice.options):
            yield choice


def _shows(history: PublicHistory, moments: list[int], shower: int, first: int) -> SecretChoice:
    """A show can have been any named card that the shower may hold, for all the table knows."""
    notes = history.notes_at(max(first, moments[-1]))
    options = tuple(
        frozenset(c for c in history.moments[m].named if notes and shower in notes.places[c])
        for m in moments
    )
    return SecretChoice(tuple(moments), shower, history.viewers(moments[0]), False, options)
