"""The game: deals, which actions break which rules, and what a legal action changes.

The state is a handful of relations. Who owes a card, whose turn it is and whether the game is over
are not stored but described, where the engine stores them or searches for them.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

from khfs_verify.model.logic import (
    Bool,
    Int,
    all_of,
    among,
    and_,
    any_of,
    count,
    eq,
    iff,
    implies,
    ite,
    le,
    lt,
    ne,
    not_,
    or_,
)
from khfs_verify.model.table import Options, Property, Table

ASK, SHOW, ACCUSE = range(3)
NOTHING = -1  # no seat, or no card


@dataclass(frozen=True)
class ModelDeal:
    holds: Callable[[Int, Int], Bool]  # seat, card
    solution: tuple[Int, ...]  # by kind

    def hidden(self, card: Int) -> Bool:
        return among(card, self.solution)


@dataclass(frozen=True)
class ModelState:
    deal: ModelDeal
    asker: Int
    question: tuple[Int, ...]
    unsettled: Bool
    out: Property
    won: Property

    @property
    def begun(self) -> Bool:
        return ne(self.asker, NOTHING)


@dataclass(frozen=True)
class ModelAction:
    """``cards`` belongs to a question or guess, and ``card`` to a show."""

    type: Int
    player: Int
    cards: tuple[Int, ...] = ()
    card: Int = NOTHING

    @property
    def asks(self) -> Bool:
        return eq(self.type, ASK)

    @property
    def shows(self) -> Bool:
        return eq(self.type, SHOW)

    @property
    def accuses(self) -> Bool:
        return eq(self.type, ACCUSE)


class PlayModel:
    def __init__(self, table: Table, options: Options) -> None:
        self.table = table
        self.options = options

    def placement_breaks(self, deal: ModelDeal, cards: Iterable[Int]) -> dict[str, Bool]:
        """Whether the centre, and the places of these cards, break the rules of dealing."""
        table = self.table
        centre = all_of(table.of_kind(card, kind) for kind, card in enumerate(deal.solution))
        placed = all_of(implies(table.is_card(c), self.has_one_place(deal, c)) for c in cards)
        return {"DEAL-1": not_(centre), "DEAL-2": not_(placed)}

    def has_one_place(self, deal: ModelDeal, card: Int) -> Bool:
        def is_alone(holder: Int) -> Bool:
            return self.table.every_seat(
                lambda other: or_(le(other, holder), not_(deal.holds(other, card)))
            )

        return and_(
            iff(deal.hidden(card), not_(self.table.some_seat(lambda s: deal.holds(s, card)))),
            self.table.every_seat(lambda seat: implies(deal.holds(seat, card), is_alone(seat))),
        )

    def hand_size(self, deal: ModelDeal, seat: Int) -> Int:
        return count(deal.holds(seat, card) for card in self.table.cards)

    def size_breaks(self, deal: ModelDeal) -> dict[str, Bool]:
        """Whether the hand sizes break the rules of dealing, on a table of known size."""
        sizes = [self.hand_size(deal, seat) for seat in range(self.table.seats)]
        pairs = list(combinations(sizes, 2))
        return {
            "DEAL-3": and_(not_(self.options.leftovers), any_of(ne(a, b) for a, b in pairs)),
            "DEAL-4": and_(
                self.options.leftovers, any_of(or_(lt(a + 1, b), lt(b + 1, a)) for a, b in pairs)
            ),
        }

    def start(self, deal: ModelDeal) -> ModelState:
        no_question = (NOTHING,) * len(self.table.kinds)
        return ModelState(deal, NOTHING, no_question, False, lambda _: False, lambda _: False)

    def can_answer(self, state: ModelState, seat: Int) -> Bool:
        """ANSWER-3: being out makes no difference."""
        return any_of(state.deal.holds(seat, card) for card in state.question)

    def reaches(self, state: ModelState, seat: Int) -> Bool:
        """ANSWER-1, ANSWER-4: the question gets to ``seat``, which is never the asker."""
        return and_(
            ne(seat, state.asker),
            self.none_before(state, seat, lambda other: self.can_answer(state, other)),
        )

    def passes(self, state: ModelState, seat: Int) -> Bool:
        return and_(self.reaches(state, seat), not_(self.can_answer(state, seat)))

    def owes(self, state: ModelState, seat: Int) -> Bool:
        """ANSWER-2."""
        return and_(state.unsettled, self.reaches(state, seat), self.can_answer(state, seat))

    def lapses(self, state: ModelState) -> Bool:
        """ANSWER-4."""
        return self.table.every_seat(
            lambda seat: or_(eq(seat, state.asker), not_(self.can_answer(state, seat)))
        )

    def none_before(self, state: ModelState, seat: Int, holds: Property) -> Bool:
        """Going left from the asker, ``holds`` is true of no seat that comes before ``seat``."""
        distance = self.table.steps_left(state.asker, seat)

        def not_in_the_way(other: Int) -> Bool:
            nearer = lt(self.table.steps_left(state.asker, other), distance)
            return nearer is False or not_(and_(nearer, holds(other)))

        return self.table.every_seat(not_in_the_way)

    def may_ask(self, state: ModelState, seat: Int) -> Bool:
        return or_(self.options.out_players_ask, not_(state.out(seat)))

    def jumps_the_queue(self, state: ModelState, seat: Int) -> Bool:
        """TURN-3, TURN-4."""
        first = self.none_before(state, seat, lambda other: self.may_ask(state, other))
        return and_(not_(self.options.turns), not_(first))

    def over(self, state: ModelState) -> Bool:
        """ACCUSE-6, END-1."""
        return or_(self.table.some_seat(state.won), self.table.every_seat(state.out))

    def to_act(self, state: ModelState, seat: Int) -> Bool:
        is_next = and_(
            not_(self.options.turns),
            self.may_ask(state, seat),
            not_(self.jumps_the_queue(state, seat)),
        )
        return and_(not_(self.over(state)), ite(state.unsettled, self.owes(state, seat), is_next))

    def breaks(self, state: ModelState, action: ModelAction) -> dict[str, Bool]:
        """Whether the action breaks each rule that can refuse one, in the rule book's order."""
        player, options = action.player, self.options
        seated = self.table.is_seat(player)
        asks, shows, accuses = (
            and_(seated, is_type) for is_type in (action.asks, action.shows, action.accuses)
        )
        malformed = not_(self.table.one_of_each_kind(action.cards))
        held = and_(self.table.is_card(action.card), state.deal.holds(player, action.card))
        return {
            "PLAY-1": not_(seated),
            "PLAY-2": self.over(state),
            "ASK-1": and_(asks, malformed),
            "ASK-3": and_(asks, state.unsettled),
            "TURN-1": and_(asks, not_(self.may_ask(state, player))),
            "TURN-2": and_(asks, not_(options.turns), not_(state.begun), ne(player, 0)),
            "TURN-3": and_(asks, state.begun, self.jumps_the_queue(state, player)),
            "SHOW-1": and_(shows, not_(self.owes(state, player))),
            "SHOW-2": and_(shows, state.begun, not_(among(action.card, state.question))),
            "SHOW-3": and_(shows, not_(held)),
            "ACCUSE-1": and_(accuses, malformed),
            "ACCUSE-2": and_(accuses, not_(state.begun)),
            "ACCUSE-3": and_(accuses, state.unsettled),
            "ACCUSE-4": and_(accuses, state.out(player)),
            "ACCUSE-5": and_(accuses, options.accusers, state.begun, ne(player, state.asker)),
        }

    def legal(self, state: ModelState, action: ModelAction) -> Bool:
        return not_(any_of(self.breaks(state, action).values()))

    def is_right(self, state: ModelState, guess: Sequence[Int]) -> Bool:
        return all_of(among(card, guess) for card in state.deal.solution)

    def after(self, state: ModelState, action: ModelAction) -> ModelState:
        """The state after a legal action."""
        cards = action.cards or state.question
        asked = replace(
            state,
            deal=self.deal_after(state, action),
            asker=ite(action.asks, action.player, state.asker),
            question=tuple(
                ite(action.asks, new, old) for new, old in zip(cards, state.question, strict=True)
            ),
        )
        unsettled = ite(
            action.asks, not_(self.lapses(asked)), and_(state.unsettled, not_(action.shows))
        )
        right = self.is_right(state, action.cards)
        wins, errs = and_(action.accuses, right), and_(action.accuses, not_(right))
        out = self.out_after(state, action, errs)

        def won(seat: Int) -> Bool:
            by_default = and_(errs, self.wins_as_last(out, seat))
            return or_(state.won(seat), and_(wins, eq(seat, action.player)), by_default)

        return replace(asked, unsettled=unsettled, out=out, won=won)

    def deal_after(self, state: ModelState, action: ModelAction) -> ModelDeal:
        """DEAL-6."""
        return state.deal

    def out_after(self, state: ModelState, action: ModelAction, errs: Bool) -> Property:
        """ACCUSE-7."""
        return lambda seat: or_(state.out(seat), and_(errs, eq(seat, action.player)))

    def wins_as_last(self, out: Property, seat: Int) -> Bool:
        """END-2."""
        is_alone = self.table.every_seat(lambda other: iff(out(other), ne(other, seat)))
        return and_(self.options.last_player, is_alone)
