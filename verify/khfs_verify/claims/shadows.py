"""Shadows: a game again, on its own deal with two or three cards exchanged.

That a seat does *not* know something takes a second world for every real one. A shadow gives one
as a function of the game (a Skolem function): its deal is a permutation of the game's, and it
copies the game's choices as far as it can. So it adds no parameter and no input to a system, only
the bits that say whether it is still alive and has looked the same.

A *contrary* shadow keeps the deal, and makes other secret choices.

Any choice of shadows is sound. A permutation gives each card one place and keeps each pile's size,
and a shadow counts only while its centre and all its steps are legal. Here the cards that lie face
down are one more hand, which never answers.
"""

from collections.abc import Callable, Collection, Sequence
from itertools import combinations, pairwise, permutations, product
from typing import NamedTuple, TypeAlias

from khfs_verify.claims.encoding import SymbolicGame, World
from khfs_verify.solvers.terms import Bool, Int, all_of, and_, any_of, eq, ite, ne, not_, or_

_MOST_NAMED = 4  # cards, for all their exchanges to be tried


class Role(NamedTuple):
    """Picks a card in any deal: one of ``cards`` at ``place``, or anywhere if that is None."""

    cards: range
    place: int | None = None

    @classmethod
    def of(cls, card: int) -> "Role":
        return cls(range(card, card + 1))


Permutation: TypeAlias = tuple[Role, ...]  # a cycle: each card takes the place of the next


class Shadow(NamedTuple):
    """What a shadow is made from: a ``source``, and the ``cards`` that it exchanges there."""

    source: World
    roles: Permutation
    cards: list[Int]


class Shadows(NamedTuple):
    """The shadows of some ``permutations``. ``card_in`` fills each role outside the centre.

    With ``contrary``, what is known of a shown or guessed card is also tried on a contrary shadow.
    """

    permutations: Sequence[Permutation] = ()
    card_in: Callable[[Role], Int] = lambda role: role.cards[-1]
    contrary: bool = False

    def of(self, game: SymbolicGame, world: World) -> dict[World, Shadow]:
        hidden = dict(zip(game.table.kinds, world.deal.solution, strict=True))
        shadows = {}
        for roles in self.permutations:
            cards = [hidden[r.cards] if r.place == game.seats else self.card_in(r) for r in roles]
            shadows[_shadow(game, world, roles, cards)] = Shadow(world, roles, cards)
        return shadows


def _shadow(game: SymbolicGame, world: World, roles: Permutation, cards: list[Int]) -> World:
    """Its deal ``exists`` if the cards differ and fit their roles, and the centre keeps its kinds.

    It is written so that the hand of a seat which gives and takes no card is the very same term.
    """
    centre, lay_at = game.seats, world.variables.lies
    filled = list(zip(roles, cards, strict=True))

    def lies(card: Int, place: Int) -> Bool:
        were_there = [
            lay_at(c, place) if r.place is None else eq(place, r.place) for r, c in filled
        ]
        is_picked = [eq(card, picked) for picked in cards]
        leaves = any_of(map(and_, is_picked, were_there))
        arrives = any_of(map(and_, is_picked, were_there[1:] + were_there[:1]))
        return or_(and_(lay_at(card, place), not_(leaves)), arrives)

    def in_place_of(hidden: Int) -> Int:
        taker = hidden
        for card, following in pairwise((*cards, cards[0])):
            taker = ite(eq(hidden, following), card, taker)
        return taker

    deal = world.variables.deal_where(lies, tuple(map(in_place_of, world.deal.solution)))
    exists = and_(
        all_of(map(game.table.is_card, cards)),
        all_of(lay_at(c, r.place) for r, c in filled if r.place is not None and r.place != centre),
        all_of(ne(*pair) for pair in combinations(cards, 2)),
        not_(any_of(game.model.placement_breaks(deal, ()).values())),
    )
    return World(world.variables, game.shadowing(world, deal), exists=exists)


def contrary_shadow(game: SymbolicGame, world: World, viewers: Sequence[int]) -> World:
    """The same deal, with another show or wrong guess wherever the viewers do not see it."""
    model, state, action = game.model, world.step.before, world.step.action
    is_right = model.is_right(state, action.cards)
    card = action.card
    for named in state.question:
        card = ite(
            and_(ne(named, action.card), world.deal.holds(action.player, named)), named, card
        )
    guess = []
    for kind, guessed, hidden in zip(
        game.table.kinds, action.cards, world.deal.solution, strict=True
    ):
        other = guessed
        for each in kind[:3]:
            other = ite(and_(ne(each, guessed), ne(each, hidden)), each, other)
        is_heard = any_of(model.sees_guess(action, is_right, viewer) for viewer in viewers)
        guess.append(ite(is_heard, guessed, other))
    card = ite(any_of(model.sees_card(state, action, v) for v in viewers), action.card, card)
    return World(world.variables, game.step_beside_real(world.deal, guess, card))


def among_named_cards(game: SymbolicGame, named: Collection[int]) -> list[Permutation]:
    """The exchanges of the cards that a formula names, with each other and with the centre."""
    cards = sorted(named)[:_MOST_NAMED]
    cycles = [*combinations(cards, 2), *([] if cards[3:] else permutations(cards, 3))]
    exchanges = [tuple(map(Role.of, cycle)) for cycle in cycles if cycle[0] == min(cycle)]
    return exchanges + with_the_centre(game, cards)


def with_the_centre(game: SymbolicGame, cards: Collection[int]) -> list[Permutation]:
    """Each of these cards exchanged with the hidden card of its kind."""
    centre = [Role(kind, game.seats) for kind in game.table.kinds]
    return [(hidden, Role.of(card)) for hidden in centre for card in cards if card in hidden.cards]


def with_the_pile(game: SymbolicGame) -> list[Permutation]:
    """A card that lies face down in place of the hidden one of its kind. No answer shows that."""
    piles = game.unseen_places[game.seats :]
    return [(Role(k, game.seats), Role(k, pile)) for k, pile in product(game.table.kinds, piles)]


def with_any_card(game: SymbolicGame, card: int) -> list[Permutation]:
    return [(Role.of(card), Role.of(other)) for other in game.table.cards if other != card]


def with_each_hand(game: SymbolicGame, named: Collection[int]) -> list[Permutation]:
    """A card of each hand in place of the hidden one of its kind, or of one that is named."""
    kinds, hands = game.table.kinds, game.unseen_places
    hidden = [(Role(kind, game.seats), Role(kind, hand)) for kind, hand in product(kinds, hands)]
    pairs = product(sorted(named)[:1], hands)
    return [*hidden, *((Role.of(card), Role(game.table.cards, hand)) for card, hand in pairs)]


def some_card(game: SymbolicGame, role: Role) -> Int:
    """A card that fills the role in the real game, if any does."""
    card: Int = role.cards[-1]
    if role.place is not None:
        for each in role.cards[:-1]:
            card = ite(game.real.places_of(each)[role.place], each, card)
    return card


def between_hands(game: SymbolicGame, named: Collection[int]) -> list[Permutation]:
    """What usually leaves a doubt in a short game: a card from a hand in place of a hidden one, or
    of one that a formula names. The hidden card may go to a third hand, which gives one back."""
    kinds, hands = game.table.kinds, game.unseen_places
    cycles: list[Permutation] = []
    for kind in kinds:
        hidden = Role(kind, game.seats)
        cycles += [(hidden, Role(kind, hand)) for hand in hands]
        for other_kind, (taker, giver) in product(kinds, permutations(hands, 2)):
            if other_kind != kind:
                cycles.append((hidden, Role(other_kind, taker), Role(kind, giver)))
    for card, kind, hand in product(sorted(named)[:2], kinds, hands):
        cycles.append((Role.of(card), Role(kind, hand)))
    return cycles
