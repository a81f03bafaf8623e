"""The game: deals, which actions break which rules, and what a legal action changes.

The state is a handful of relations. Who owes a card, whose turn it is and whether the game is over
are not stored but described, where the engine stores them or searches for them.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

from khfs_verify.model.table import Options, Property, Table
from khfs_verify.solvers.terms import (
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

ASK, SHOW, ACCUSE = range(3)
NOTHING = -1  # no seat, or no card


def never(_: Int) -> Bool:
    return False


@dataclass(frozen=True)
class ModelDeal:
    holds: Callable[[Int, Int], Bool]  # seat, card
    solution: tuple[Int, ...]  # by kind
    face_up: Property = never
    face_down: Property = never

    def hidden(self, card: Int) -> Bool:
        return among(card, self.solution)


@dataclass(frozen=True, eq=False)
class ModelState:
    deal: ModelDeal
    asker: Int
    question: tuple[Int, ...]
    unsettled: Bool
    out: Property
    won: Property
    addressee: Int = NOTHING  # the seat that the question was put to
    showed: Int = NOTHING  # the seat that last showed a card for it
    accused: Bool = False  # whether anyone has accused since it was asked

    @property
    def begun(self) -> Bool:
        return ne(self.asker, NOTHING)

    @property
    def numbers(self) -> tuple[Int, ...]:
        return (self.asker, self.addressee, self.showed, *self.question)

    @property
    def flags(self) -> tuple[Bool, ...]:
        return self.unsettled, self.accused


@dataclass(frozen=True)
class ModelAction:
    """``cards`` belongs to a question or guess, ``card`` to a show, and ``to`` to a question."""

    type: Int
    player: Int
    cards: tuple[Int, ...] = ()
    card: Int = NOTHING
    to: Int = NOTHING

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
    """``size_dealt`` is the option ``hand_size``, or NOTHING. It may be an unknown too."""

    def __init__(self, table: Table, options: Options, size_dealt: Int = NOTHING) -> None:
        self.table = table
        self.options = options
        self.size_dealt = size_dealt

    @property
    def size_is_set(self) -> Bool:
        return ne(self.size_dealt, NOTHING)

    def placement_breaks(self, deal: ModelDeal, cards: Sequence[Int]) -> dict[str, Bool]:
        """Whether the centre, and the places of these cards, break the rules of dealing."""
        table = self.table
        centre = all_of(table.of_kind(card, kind) for kind, card in enumerate(deal.solution))
        placed = all_of(implies(table.is_card(c), self.has_one_place(deal, c)) for c in cards)
        turned_up = any_of(and_(table.is_card(card), deal.face_up(card)) for card in cards)
        laid_down = any_of(and_(table.is_card(card), deal.face_down(card)) for card in cards)
        return {
            "DEAL-1": not_(centre),
            "DEAL-2": not_(placed),
            "DEAL-7": ite(self.options["leftovers=face_up"], laid_down, turned_up),
            "DEAL-8": ite(self.options["leftovers=face_down"], turned_up, laid_down),
        }

    def has_one_place(self, deal: ModelDeal, card: Int) -> Bool:
        def is_alone(holder: Int) -> Bool:
            return self.table.every_seat(
                lambda other: or_(le(other, holder), not_(deal.holds(other, card)))
            )

        in_no_hand = not_(self.table.some_seat(lambda seat: deal.holds(seat, card)))
        return and_(
            iff(or_(deal.hidden(card), deal.face_up(card), deal.face_down(card)), in_no_hand),
            implies(deal.face_up(card), not_(deal.hidden(card))),
            implies(deal.face_down(card), not_(or_(deal.hidden(card), deal.face_up(card)))),
            self.table.every_seat(lambda seat: implies(deal.holds(seat, card), is_alone(seat))),
        )

    def hand_size(self, deal: ModelDeal, seat: Int) -> Int:
        return count(deal.holds(seat, card) for card in self.table.cards)

    def size_breaks(self, deal: ModelDeal) -> dict[str, Bool]:
        """Whether the numbers of cards break the rules of dealing, on a table of known size."""
        sizes = [self.hand_size(deal, seat) for seat in range(self.table.seats)]
        pairs = list(combinations(sizes, 2))
        uneven = self.options["leftovers=dealt"]

        def would_go_round(option: str, lies: Property) -> Bool:
            applies = and_(self.options[option], not_(self.size_is_set))
            if applies is False:  # only to save counting
                return False
            return and_(applies, le(self.table.seats, count(map(lies, self.table.cards))))

        return {
            "DEAL-3": and_(not_(uneven), any_of(ne(a, b) for a, b in pairs)),
            "DEAL-4": and_(uneven, any_of(or_(lt(a + 1, b), lt(b + 1, a)) for a, b in pairs)),
            "DEAL-7": would_go_round("leftovers=face_up", deal.face_up),
            "DEAL-8": would_go_round("leftovers=face_down", deal.face_down),
            "DEAL-9": and_(self.size_is_set, any_of(ne(size, self.size_dealt) for size in sizes)),
        }

    def deal_breaks(self, deal: ModelDeal) -> dict[str, Bool]:
        """Whether the deal breaks each rule of dealing, in the rule book's order."""
        placed, sized = self.placement_breaks(deal, self.table.cards), self.size_breaks(deal)
        rules = sorted(placed | sized)
        return {rule: or_(placed.get(rule, False), sized.get(rule, False)) for rule in rules}

    def start(self, deal: ModelDeal) -> ModelState:
        return ModelState(deal, NOTHING, (NOTHING,) * len(self.table.kinds), False, never, never)

    def can_answer(self, state: ModelState, seat: Int) -> Bool:
        """ANSWER-3: being out makes no difference."""
        return any_of(state.deal.holds(seat, card) for card in state.question)

    def is_in_line(self, state: ModelState, seat: Int) -> Bool:
        """The question may yet go to ``seat``: ANSWER-1, ANSWER-6 or, after a show, ANSWER-5."""
        chosen = self.options["answers=chosen"]
        at_first = ite(chosen, eq(seat, state.addressee), ne(seat, state.asker))
        goes_on = and_(
            self.options["answers=all"], self.table.is_between(state.showed, seat, state.asker)
        )
        return ite(eq(state.showed, NOTHING), at_first, goes_on)

    def would_show(self, state: ModelState, seat: Int) -> Bool:
        return and_(self.is_in_line(state, seat), self.can_answer(state, seat))

    def reaches(self, state: ModelState, seat: Int) -> Bool:
        """The question gets to ``seat`` before anyone else has to show."""
        is_clear = self.none_before(state.asker, seat, lambda other: self.would_show(state, other))
        return and_(self.is_in_line(state, seat), is_clear)

    def passes(self, state: ModelState, seat: Int) -> Bool:
        """Just after a question or a show."""
        return and_(self.reaches(state, seat), not_(self.can_answer(state, seat)))

    def owes(self, state: ModelState, seat: Int) -> Bool:
        """ANSWER-2."""
        return and_(state.unsettled, self.reaches(state, seat), self.can_answer(state, seat))

    def finds_a_holder(self, state: ModelState) -> Bool:
        """If not, the question is settled: it lapses (ANSWER-4), or every holder has shown."""
        return self.table.some_seat(lambda seat: self.would_show(state, seat))

    def none_before(self, start: Int, seat: Int, holds: Property) -> Bool:
        """Going left from ``start``, ``holds`` is true of no seat that comes before ``seat``."""

        def not_in_the_way(other: Int) -> Bool:
            nearer = self.table.comes_first(start, other, seat)
            if nearer is False:  # only to save working out holds(other)
                return True
            return not_(and_(nearer, holds(other)))

        return self.table.every_seat(not_in_the_way)

    def may_ask(self, state: ModelState, seat: Int) -> Bool:
        return or_(self.options["out_players_ask=true"], not_(state.out(seat)))

    def turn_starts_after(self, state: ModelState) -> Int:
        """TURN-5. Seat 0 is on the left of NOTHING (TURN-2)."""
        from_shower = and_(self.options["turns=after_shower"], ne(state.showed, NOTHING))
        return ite(from_shower, state.showed, state.asker)

    def jumps_the_queue(self, state: ModelState, seat: Int) -> Bool:
        """TURN-3, TURN-4."""
        start = self.turn_starts_after(state)
        first = self.none_before(start, seat, lambda other: self.may_ask(state, other))
        return and_(not_(self.options["turns=free"]), not_(first))

    def accuses_out_of_turn(self, state: ModelState, seat: Int) -> Bool:
        """ACCUSE-5, ACCUSE-8."""
        has_just_asked = and_(eq(seat, state.asker), not_(state.accused))
        is_late = and_(not_(has_just_asked), self.jumps_the_queue(state, seat))
        return or_(
            and_(self.options["accusers=asker"], state.begun, ne(seat, state.asker)),
            and_(self.options["accusers=turn"], is_late),
        )

    def over(self, state: ModelState) -> Bool:
        """ACCUSE-6, END-1."""
        return or_(self.table.some_seat(state.won), self.table.every_seat(state.out))

    def to_act(self, state: ModelState, seat: Int) -> Bool:
        is_next = and_(
            not_(self.options["turns=free"]),
            self.may_ask(state, seat),
            not_(self.jumps_the_queue(state, seat)),
        )
        return and_(not_(self.over(state)), ite(state.unsettled, self.owes(state, seat), is_next))

    def breaks(self, state: ModelState, action: ModelAction) -> dict[str, Bool]:
        """Whether the action breaks each rule that can refuse one, in the rule book's order."""
        player = action.player
        options = self.options
        seated = self.table.is_seat(player)
        asks, shows, accuses = (
            and_(seated, is_type) for is_type in (action.asks, action.shows, action.accuses)
        )
        malformed = not_(self.table.one_of_each_kind(action.cards))
        to_another = and_(self.table.is_seat(action.to), ne(action.to, player))
        jumps = and_(asks, self.jumps_the_queue(state, player))
        held = and_(self.table.is_card(action.card), state.deal.holds(player, action.card))
        return {
            "PLAY-1": not_(seated),
            "PLAY-2": self.over(state),
            "ASK-1": and_(asks, malformed),
            "ASK-3": and_(asks, state.unsettled),
            "ASK-4": and_(asks, options["answers=chosen"], not_(to_another)),
            "TURN-1": and_(asks, not_(self.may_ask(state, player))),
            "TURN-2": and_(jumps, not_(state.begun)),
            "TURN-3": and_(jumps, state.begun),
            "SHOW-1": and_(shows, not_(self.owes(state, player))),
            "SHOW-2": and_(shows, state.begun, not_(among(action.card, state.question))),
            "SHOW-3": and_(shows, not_(held)),
            "ACCUSE-1": and_(accuses, malformed),
            "ACCUSE-2": and_(accuses, not_(state.begun), not_(options["accusers=turn"])),
            "ACCUSE-3": and_(accuses, state.unsettled),
            "ACCUSE-4": and_(accuses, state.out(player)),
            "ACCUSE-5": and_(accuses, self.accuses_out_of_turn(state, player)),
        }

    def legal(self, state: ModelState, action: ModelAction) -> Bool:
        return not_(any_of(self.breaks(state, action).values()))

    def is_right(self, state: ModelState, guess: Sequence[Int]) -> Bool:
        return all_of(among(card, guess) for card in state.deal.solution)

    def after(self, state: ModelState, action: ModelAction) -> ModelState:
        """The state after a legal action."""
        cards = action.cards or state.question
        to = ite(self.options["answers=chosen"], action.to, NOTHING)
        asked = replace(
            state,
            deal=self.deal_after(state, action),
            asker=ite(action.asks, action.player, state.asker),
            question=tuple(
                ite(action.asks, new, old) for new, old in zip(cards, state.question, strict=True)
            ),
            addressee=ite(action.asks, to, state.addressee),
            showed=ite(action.asks, NOTHING, ite(action.shows, action.player, state.showed)),
            accused=or_(action.accuses, and_(state.accused, not_(action.asks))),
        )
        unsettled = ite(action.accuses, state.unsettled, self.finds_a_holder(asked))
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
        return and_(self.options["last_player=wins"], is_alone)
