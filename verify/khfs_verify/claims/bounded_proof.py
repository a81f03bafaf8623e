"""The certificate of a bounded proof: no long game matters, and no short one is a game sought.

The first half is an invariant that holds from some length on, and that excludes the goal.

The second half has an obligation for each shorter length: the self-composition, unrolled in the
model's own terms, with some shadows. Those may be the ones that ``cegar`` has learnt, but nothing
else of that search is used. In place of its symmetry breaking, a role such as "a picture of seat
1's" is filled by a Skolem constant: a card that nothing in the whole game names, if the hand has
one, or else any.

Z3 would take hours to enumerate the deals. So it is first given only what matters of them: the
places of the cards in play, and how many cards of each kind lie in each place. Two more
obligations show that these follow from the rules of dealing. Three facts of counting are left to
the reader. Of one kind, a place has at least as many cards as have been named there. If its number
is not 0, it has a card. If it has more than have been named there, it has one that has not been.
"""

from collections.abc import Iterator, Sequence
from itertools import chain, product
from typing import Any

from khfs_verify.claims.problem import Problem
from khfs_verify.claims.self_composition import SelfComposition
from khfs_verify.claims.shadows import Permutation, Role, Shadows
from khfs_verify.mc.certificate import Runs, certificate, in_range, of_parameters, with_counts
from khfs_verify.mc.system import System
from khfs_verify.model.play import NOTHING
from khfs_verify.solvers.obligations import Alternatives, Obligation
from khfs_verify.solvers.terms import (
    Bool,
    Int,
    all_of,
    and_,
    any_of,
    count,
    eq,
    implies,
    ite,
    le,
    lt,
    ne,
    not_,
    total,
    unknown_number,
)


def bound_certificate(system: System, invariant: Bool, longest: int) -> list[Alternatives]:
    """The invariant's certificate, but it starts only once a run is longer than ``longest``."""
    suffices, _, step = certificate(system, invariant)
    kept = and_(invariant, in_range(system.state))
    start = Obligation("invariant.start", (Runs(system).ending_in(not_(kept), longest + 1),))
    given = start.assuming(of_parameters(system))
    return [suffices, (given, with_counts(system, start)), step]


class SearchCertificate:
    """The obligations about the short games of a problem, with these shadows."""

    def __init__(self, problem: Problem[Any], permutations: Sequence[Permutation]) -> None:
        assert problem.goal is not None
        self._game = game = problem.instance.game
        self._interchangeable = problem.interchangeable
        self._roles = dict.fromkeys(role for each in permutations for role in each)
        self._places = range(game.seats + 2)
        shadows = Shadows(list(permutations), self._card_in)
        house, goal = problem.instance.house, problem.goal
        self._composition = SelfComposition(game, house, goal, twins=None, shadows=shadows)
        self._system = self._composition.system()
        self._runs = Runs(self._system)
        self._worlds = game.real, *self._composition.twins

    def facts(self) -> Iterator[Alternatives]:
        """That the rules of dealing give what :meth:`none_of` assumes."""
        numbers = Obligation("search.numbers", (*self._definitions(), not_(self._of_numbers())))
        yield (with_counts(self._system, numbers),)
        of_any_card = self._of_cards([unknown_number("card")])
        yield (Obligation("search.cards", (of_parameters(self._system), not_(of_any_card))),)

    def none_of(self, actions: int) -> Alternatives:
        """That no game of so many actions is one sought: first without the whole deal."""
        game = self._game
        # For each kind, the cards that the formula names, and then that of each action or NOTHING.
        named: list[list[Int]] = [
            [
                *(card for card in kind if card not in others),
                *(self._runs.at(variable.number, time) for time in range(actions)),
            ]
            for kind, others, variable in zip(
                game.table.kinds, self._interchangeable, game.action.cards, strict=True
            )
        ]
        in_play = [*chain(*named, *(world.deal.solution for world in self._worlds))]
        in_play += [self._card_in(role) for role in self._roles if role.place != game.seats]
        formulas = (
            self._of_numbers(),
            self._of_cards(in_play),
            *self._choices_by_place(named),
            *self._choices_by_order(named),
            self._runs.ending_in(self._system.goal, actions),
        )
        search = Obligation(f"search.{actions}-actions", formulas)
        return search, with_counts(self._system, search.assuming(all_of(self._definitions())))

    def _card_in(self, role: Role) -> Int:
        is_named_by_formula = not any(role.cards[0] in cards for cards in self._interchangeable)
        if role.place is None and is_named_by_formula:
            return role.cards[0]
        return unknown_number(f"role_{role.cards[0]}_at_{role.place}")

    def _number_of(self, kind: int, place: int) -> Int:
        return unknown_number(f"kind_{kind}_at_{place}")

    def _definitions(self) -> Iterator[Bool]:
        for (kind, cards), place in product(enumerate(self._game.table.kinds), self._places):
            are_there = (self._game.real.places_of(card)[place] for card in cards)
            yield eq(self._number_of(kind, place), count(are_there))

    def _of_numbers(self) -> Bool:
        """What the rules of dealing say of how many cards of each kind lie in each place."""
        game, kinds = self._game, self._game.table.kinds
        facts = []
        for kind, cards in enumerate(kinds):
            facts.append(eq(total(self._number_of(kind, p) for p in self._places), len(cards)))
            facts.append(eq(self._number_of(kind, game.seats), 1))
        for place, sizes in game.real.variables.sizes.items():
            size = total(self._number_of(kind, place) for kind in range(len(kinds)))
            facts += le(min(sizes), size), le(size, max(sizes))
        return all_of(facts)

    def _of_cards(self, cards: list[Int]) -> Bool:
        """Each of these has one place in each world, and is in both of two hands that are equal."""
        game, model = self._game, self._game.model
        misplaced = (model.placement_breaks(world.deal, cards).values() for world in self._worlds)
        facts = [not_(any_of(chain(*misplaced)))]
        for (viewer, *_), one, other in self._composition.links:
            if other in self._worlds:
                same_hand, _ = game.same_sight(viewer, one, other)
                alike = (model.same_start(one.start, other.start, viewer, card) for card in cards)
                facts.append(implies(same_hand, all_of(alike)))
        return all_of(facts)

    def _choices_by_place(self, named: list[list[Int]]) -> Iterator[Bool]:
        """The cards that fill roles in hands. In every game, some choice of them meets all this."""
        game, places_of = self._game, self._game.real.places_of
        for (kind, cards), place in product(enumerate(named), self._places):
            are_there = (places_of(card)[place] for card in cards)
            named_there = count(map(and_, _are_new(cards), are_there))
            number = self._number_of(kind, place)
            yield le(named_there, number)
            role = Role(game.table.kinds[kind], place)
            if role in self._roles and place != game.seats:
                chosen = self._card_in(role)
                yield game.table.of_kind(chosen, kind)
                yield implies(lt(0, number), places_of(chosen)[place])
                yield implies(lt(named_there, number), all_of(ne(chosen, card) for card in cards))

    def _choices_by_order(self, named: list[list[Int]]) -> Iterator[Bool]:
        """Under symmetry breaking, the nth interchangeable card is the nth to be named."""
        kinds = zip(self._game.table.kinds, self._interchangeable, named, strict=True)
        for kind, interchangeable, cards in kinds:
            are_new = _are_new(cards)
            for rank, card in enumerate(interchangeable, start=len(kind) - len(interchangeable)):
                if Role.of(card) in self._roles:
                    chosen: Int = card
                    for time, each in enumerate(cards):
                        is_nth = and_(are_new[time], eq(count(are_new[:time]), rank))
                        chosen = ite(is_nth, each, chosen)
                    yield eq(self._card_in(Role.of(card)), chosen)


def _are_new(cards: list[Int]) -> list[Bool]:
    """For each, that it is a card, and none of those before it."""
    return [
        all_of(ne(card, each) for each in (NOTHING, *cards[:n])) for n, card in enumerate(cards)
    ]
