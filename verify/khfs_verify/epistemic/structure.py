"""Which secret choices bear on a formula, and which of them it can tell apart.

A choice bears on it if the formula or a house rule speaks of it, or if a seat whose knowledge is in
question saw another make it. Shows by one seat to the same viewers count as one choice, the set of
the cards shown, unless those viewers' knowledge is asked for between them. Worlds that differ in no
more than order and repeats then satisfy the same formulas, so a long game needs no more variables
than a short one.

The worlds that fit what is public in a game, as sets, and what seats can tell apart.
"""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from khfs_ref import Show
from khfs_verify.deduction.propagation import Puzzle, tight_order
from khfs_verify.epistemic.history import PublicHistory
from khfs_verify.formulas import syntax
from khfs_verify.formulas.syntax import At, Dated, Formula, Picked, leaves, parts_of, subformulas
from khfs_verify.formulas.to_bdd import to_bdd
from khfs_verify.solvers.bdd import Diagrams, Set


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


Choices = frozenset[int]  # some of ``Worlds.choices``, by index


class Worlds:
    """Just the variables that some values of the monitor need, at the moment ``last`` and before.

    ``at[card][place]`` places a card, with the centre last, and ``chosen[choice][card]`` says that
    a choice included it. A card's variables stand together. What was public already at the
    earliest moment in question, or at ``first``, is a constant.
    """

    def __init__(
        self,
        history: PublicHistory,
        diagrams: Diagrams,
        values: Sequence[Formula],
        last: int,
        first: int | None = None,
    ) -> None:
        self.history, self.diagrams, self.centre = history, diagrams, history.record.players
        self._conditions = [each for each in history.conditions if each.moment <= last]
        parts = subformulas(*values, *(each.formula for each in self._conditions))
        moments = {last, *(part.moment for part in parts if isinstance(part, Dated))}
        first = min(moments) if first is None else first
        self.choices = list(choices_for(history, parts, first, last))
        self._choice_at = {m: i for i, choice in enumerate(self.choices) for m in choice.moments}
        self._lay_out(first, self._card_order(moments))
        self.needs = self._needs(parts)
        self._noted, self.is_narrow = cache(self._find_noted), cache(self._is_narrow)
        self.deals, self.all = cache(self._deals), cache(self._all)
        self.unobserved, self._legal = cache(self._unobserved), cache(self._legal_choices)

    def _card_order(self, moments: set[int]) -> list[int]:
        groups = {
            cards for choice in self.choices if not choice.is_guess for cards in choice.options
        }
        for puzzle in filter(None, map(self.history.puzzle, moments)):
            groups |= {*(cards for _, cards in puzzle.clauses), *puzzle.not_hidden}
        for condition in self._conditions:
            if isinstance(condition.formula, syntax.Or):
                atoms = leaves(condition.formula)
                groups.add(frozenset(atom.card for atom in atoms if isinstance(atom, At | Picked)))
        cards = range(len(self.history.evidence.deck.cards))
        return tight_order(cards, sorted((g for g in groups if len(g) > 1), key=sorted))

    def _lay_out(self, first: int, order: list[int]) -> None:
        puzzle, diagrams = self.history.puzzle(first), self.diagrams
        places = puzzle.places if puzzle else [frozenset()] * len(order)
        # A guess has a variable for every card, though only some of them are kept.
        cards = [order if choice.is_guess else choice.cards for choice in self.choices]
        count = sum(len(each) for each in places if len(each) > 1) + sum(map(len, cards))
        self.variables = diagrams.first_variables(count)
        unused = iter(self.variables)
        self.at = [[diagrams.nothing] * (self.centre + 1) for _ in order]
        self.chosen: list[dict[int, Set]] = [{} for _ in self.choices]
        for card in order:
            for place in sorted(places[card]):
                self.at[card][place] = (
                    next(unused) if places[card] - {place} else diagrams.everything
                )
            for variables, its_cards in zip(self.chosen, cards, strict=True):
                if card in its_cards:
                    variables[card] = next(unused)
        self._open = [card for card in reversed(order) if len(places[card]) > 1]

    def _needs(self, parts: list[Formula]) -> dict[Formula, Choices]:
        """The choices on which the truth of each part depends."""
        needs: dict[Formula, Choices] = {}
        for part in parts:
            own: list[int] = []
            if isinstance(part, Picked):
                own = [self._choice_at[part.moment]]
            elif isinstance(part, Dated):
                own = [i for i, choice in enumerate(self.choices) if choice.informs(part)]
                own += self.ruled(part.moment)
            needs[part] = frozenset(own).union(*map(needs.__getitem__, parts_of(part)))
        return needs

    def ruled(self, moment: int) -> Choices:
        """The choices of which the house rules have spoken by then."""
        said = subformulas(*(each.formula for each in self._conditions if each.moment <= moment))
        return frozenset(self._choice_at[part.moment] for part in said if isinstance(part, Picked))

    def atom(self, atom: Formula) -> Set:
        if isinstance(atom, Picked):
            return self.chosen[self._choice_at[atom.moment]].get(atom.card, self.diagrams.nothing)
        assert isinstance(atom, At)
        return self.at[atom.card][self.centre if atom.seat is None else atom.seat]

    def _all(self, moment: int, choices: Choices) -> Set:
        """Every world of that moment, with these choices made and the others left open."""
        return self.deals(moment) & self._with_choices(self._noted(moment), moment, choices)

    def among(self, some: Set, moment: int, choices: Choices) -> Set:
        """The same as ``some & self.all(moment, choices)``, and often far quicker."""
        if self.is_narrow(some):
            deals = self.diagrams.all_of([self._noted(moment), some, *self._quotas])
        else:
            deals = some & self.deals(moment)
        return self._with_choices(deals, moment, choices)

    def _is_narrow(self, some: Set) -> bool:
        """Whether the set is likely to be one world or one view. Only the speed depends on it."""
        return 1 < some.node_count() <= len(self.variables) + 1

    def _deals(self, moment: int) -> Set:
        return self.diagrams.all_of([self._noted(moment), *self._quotas])

    @cached_property
    def _quotas(self) -> list[Set]:
        """What makes a deal. The size of the last hand follows from the rest."""
        exactly, at, evidence = self.diagrams.exactly, self.at, self.history.evidence
        return [
            self.diagrams.all_of(exactly(1, at[card]) for card in self._open),
            *(exactly(1, (at[card][self.centre] for card in kind)) for kind in evidence.kinds),
            *(
                exactly(size, (card[s] for card in at))
                for s, size in enumerate(evidence.hand_sizes[:-1])
            ),
        ]

    def _find_noted(self, moment: int) -> Set:
        """What is public of the deal by then."""
        by_hand = self.fitting(self.history.puzzle(moment))
        return self.diagrams.all_of([by_hand, *self._kept(moment, of_choices=False)])

    def fitting(self, puzzle: Puzzle | None) -> Set:
        diagrams, at = self.diagrams, self.at
        if puzzle is None:
            return diagrams.nothing
        return diagrams.all_of(
            [
                diagrams.cube(
                    ~variable
                    for variables, places in zip(at, puzzle.places, strict=True)
                    for place, variable in enumerate(variables)
                    if place not in places
                ),
                *(diagrams.any_of(at[c][seat] for c in cards) for seat, cards in puzzle.clauses),
                *(~diagrams.cube(at[c][self.centre] for c in cards) for cards in puzzle.not_hidden),
            ]
        )

    def _kept(self, moment: int, *, of_choices: bool) -> Iterator[Set]:
        for formula in dict.fromkeys(c.formula for c in self._conditions if c.moment <= moment):
            if bool(self.needs[formula]) == of_choices:
                yield to_bdd(self.diagrams, formula, self.atom)

    def _with_choices(self, deals: Set, moment: int, choices: Choices) -> Set:
        legal = map(self._legal, sorted(choices))
        return self.diagrams.all_of([deals, *legal, *self._kept(moment, of_choices=True)])

    def _legal_choices(self, index: int) -> Set:
        diagrams, choice, chosen = self.diagrams, self.choices[index], self.chosen[index]
        if choice.is_guess:
            return self._wrong_guesses(choice, chosen)
        shown = diagrams.cube(~variable for variable in chosen.values())
        for cards, times in Counter(choice.options).items():
            for _ in range(min(times, len(cards))):  # after that a repeat can reveal nothing new
                shown = diagrams.any_of([shown.exists(chosen[c]) & chosen[c] for c in cards])
        held = (variable.imp(self.at[card][choice.actor]) for card, variable in chosen.items())
        return diagrams.all_of([shown, *held])

    def _wrong_guesses(self, choice: SecretChoice, chosen: dict[int, Set]) -> Set:
        diagrams, kinds = self.diagrams, self.history.evidence.kinds
        is_right = diagrams.cube(v.imp(self.at[card][self.centre]) for card, v in chosen.items())
        wrong = diagrams.all_of(
            [~is_right, *(diagrams.exactly(1, map(chosen.__getitem__, k)) for k in kinds)]
        )
        return wrong.exists(diagrams.cube(v for c, v in chosen.items() if c not in choice.cards))

    def count_deals(self, some: Set) -> int:
        """The number of deals among these worlds."""
        choices = [variable for chosen in self.chosen for variable in chosen.values()]
        variables = self.diagrams.manager.num_vars()
        count = some.exists(self.diagrams.cube(choices)).sat_count(variables)
        return count >> variables - len(self.variables) + len(choices)

    def places_seen(self, seats: tuple[int, ...], moment: int) -> set[int]:
        """The hands, and perhaps the centre, that these seats have seen between them."""
        history = self.history
        has_looked = any(look <= moment for seat in seats for look in history.looks(seat))
        hands = {hand for seat in seats for hand in history.hands_seen(seat)}
        return hands | {self.centre} if has_looked else hands

    def _unobserved(
        self, seats: tuple[int, ...], moment: int, choices: Choices, *, keep_centre: bool = False
    ) -> Set:
        """The variables that the seats do not see, as a cube to quantify over."""
        places = self.places_seen(seats, moment) | ({self.centre} if keep_centre else set())
        seen = {card[place] for card in self.at for place in places}
        for index in choices:
            if not self.choices[index].viewers.isdisjoint(seats):
                seen.update(self.chosen[index].values())
        return self.diagrams.cube(variable for variable in self.variables if variable not in seen)
