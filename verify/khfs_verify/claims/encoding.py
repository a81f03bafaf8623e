"""The model over finite variables, for the model checker.

The deal becomes the parameters of a system, the action its inputs, and the rest of the model's
state, which is public, its state. No rule is written here: every guard and every next value is a
term that ``model`` builds from these variables.

A *world* is a deal with a step in it. Beside the real world there may be twins, for
``self_composition``. A twin has its own deal, and its own choice of what is shown or guessed. It
shares the real world's public state and the public part of its action, which loses no game that
looks the same to anyone: ``side_conditions`` proves that.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import fields, replace
from functools import cache, cached_property, lru_cache

import z3

from khfs_ref import Accuse, Action, Ask, Game, Record, Rules, Show, new_game
from khfs_ref.core.dealing import face_down_count, leftover_count, possible_hand_sizes
from khfs_ref.records.allowances import has_face_down, has_face_up
from khfs_verify.bridge import model_action, model_for
from khfs_verify.mc.bitblast import BitBlaster
from khfs_verify.mc.system import Cardinality, Updates, Values, Variable
from khfs_verify.model.play import (
    ACCUSE,
    ASK,
    NOTHING,
    SHOW,
    ModelAction,
    ModelDeal,
    ModelState,
    never,
)
from khfs_verify.model.runs import Step, unknown_state
from khfs_verify.model.sight import OUTSIDE, Model
from khfs_verify.model.table import Table
from khfs_verify.solvers.terms import Bool, Int, all_of, and_, concrete, count, eq, ite, or_, term


@lru_cache(maxsize=4)
def symbolic_game(rules: Rules, seats: int) -> "SymbolicGame":
    """Cached, so that claims about one table share what was proved and bit-blasted for it."""
    return SymbolicGame(rules, seats)


class SymbolicGame:
    """The variables of one table, under rules with no house rules."""

    def __init__(self, rules: Rules, seats: int) -> None:
        self.rules = rules
        self.seats = seats
        self.model = model_for(rules, seats)
        self.table = self.model.table
        self.blaster = BitBlaster()
        deal = DealVariables(self.table, rules, "real")
        self.action = ActionVariables(self.table, "action")
        self.public_state = StateVariables(self.model, deal.deal, "state")
        self.real = World(deal, Step(self.model, self.public_state.state, self.action.action))
        self.twin = cache(self._twin)
        self.same_sight = lru_cache(maxsize=512)(self._same_sight)

    @cached_property
    def unseen_places(self) -> list[int]:
        """Where a card may lie unseen, but for the centre: the hands, and any face-down pile."""
        has_pile = face_down_count(self.rules, self.seats) > 0
        return [*range(self.seats), *([self.seats + 1] if has_pile else [])]

    @cached_property
    def is_canonical(self) -> Bool:
        """The action addresses a seat only under rules in which that means something."""
        return eq(self.action.action.to, self.real.seen_by(OUTSIDE).to)

    @cached_property
    def is_legal(self) -> Bool:
        return and_(self.real.step.legal, self.is_canonical)

    @cached_property
    def public_parts(self) -> list[Bool | Int]:
        """All that a spectator observes of a step, as a flat list of terms."""
        seen = self.real.seen_by(OUTSIDE)
        parts: list[Bool | Int] = []
        for field in fields(seen):
            value = getattr(seen, field.name)
            if not callable(value):
                parts += value if isinstance(value, tuple) else [value]
        for seat in range(self.seats):
            parts += seen.passes(seat), seen.owes(seat)
        return [*parts, *(and_(seen.reveals, seen.hand(card)) for card in self.table.cards)]

    @cached_property
    def universal(self) -> "World":
        """A shadow of the real game, whose deal ``cegar`` quantifies over."""
        variables = DealVariables(self.table, self.rules, "probe", is_one_hot=True)
        exists = all_of(eq(count(each.values()), 1) for each in variables.solution_cases.values())
        return World(variables, self.shadowing(self.real, variables.deal), exists=exists)

    def shadowing(self, world: "World", deal: ModelDeal) -> Step:
        """The world's step on another deal, with the secret choice that looks most like its own.

        It shows the same card if it holds that, and otherwise another that was asked for. It makes
        the same guess, unless that would win on its deal: then it names the world's solution.
        """
        action = world.step.action
        state = replace(world.step.before, deal=deal)
        card = action.card
        for named in state.question:
            card = ite(deal.holds(action.player, card), card, named)
        would_win = self.model.is_right(state, action.cards)
        pairs = zip(world.deal.solution, action.cards, strict=True)
        guess = tuple(ite(would_win, hidden, guessed) for hidden, guessed in pairs)
        return self.step_beside_real(deal, guess, card)

    def decode_action(self, values: Values, world: "World | None" = None) -> Action:
        """The engine's action for these inputs: in the real world, or in a twin."""
        kind = values[self.action.kind]
        player = values[self.action.player]
        chooser = world.secrets if world and world.secrets and kind != ASK else self.action
        names = self.rules.deck.cards
        if kind == SHOW:
            return Show(player, names[values[chooser.card]])
        cards = tuple(names[values[variable]] for variable in chooser.cards)
        if kind == ACCUSE:
            return Accuse(player, cards)
        to = values[self.action.to]
        return Ask(player, cards, None if to == NOTHING else to)

    def encode_action(self, action: Action) -> Values:
        """The real world's inputs for an action of the engine."""
        taken = model_action(self.rules.deck, action)
        variables = self.action
        values = {
            variables.kind: taken.type,
            variables.player: taken.player,
            variables.card: taken.card,
        }
        values[variables.to] = taken.to if self.model.options["answers=chosen"] else NOTHING
        values |= zip(variables.cards, sorted(map(concrete, taken.cards)), strict=False)
        return {variable: concrete(value) for variable, value in values.items()}

    def _twin(self, number: int) -> "World":
        secrets = ActionVariables(self.table, f"twin{number}")
        variables = DealVariables(self.table, self.rules, f"twin{number}")
        step = self.step_beside_real(variables.deal, secrets.action.cards, secrets.action.card)
        return World(variables, step, secrets)

    def step_beside_real(self, deal: ModelDeal, guess: Sequence[Int], card: Int) -> Step:
        """The real step on another deal, with another guess or shown card."""
        real = self.real.step
        pairs = zip(guess, real.action.cards, strict=True)
        cards = tuple(ite(real.action.accuses, guessed, asked) for guessed, asked in pairs)
        action = replace(real.action, cards=cards, card=card)
        return Step(self.model, replace(real.before, deal=deal), action)

    def _same_sight(self, viewer: int, one: "World", other: "World") -> tuple[Bool, Bool]:
        """Whether the viewer sees the same of two worlds' deals, and whether of their steps."""
        model = self.model
        dealt = (model.same_start(one.start, other.start, viewer, c) for c in self.table.cards)
        return all_of(dealt), model.same_observation(one.seen_by(viewer), other.seen_by(viewer))


class World:
    """A deal with a step in it. A twin's shows and guesses are those of its ``secrets``.

    The deal is a function of the ``variables``, and is a legal one wherever it ``exists``.
    """

    def __init__(
        self,
        variables: "DealVariables",
        step: Step,
        secrets: "ActionVariables | None" = None,
        exists: Bool = True,
    ) -> None:
        self.exists = exists
        self.variables = variables
        self.deal = step.before.deal
        self.step = step
        self.secrets = secrets
        self.start = step.model.start(self.deal)
        self.seen_by = cache(step.seen_by)

    def places_of(self, card: Int) -> list[Bool]:
        """In the model's terms, whether the card is in each hand, hidden, and left over."""
        deal = self.deal
        held = (deal.holds(seat, card) for seat in range(self.step.model.table.seats))
        return [*held, deal.hidden(card), or_(deal.face_up(card), deal.face_down(card))]


class DealVariables:
    """A deal as the place of each card: a seat's number, one more for the centre, two if left over.

    The rules say which way up the leftovers lie, so one place serves for both.
    A card's place has the card's number as its rank, so that BDDs keep all about one card together.
    """

    def __init__(self, table: Table, rules: Rules, name: str, is_one_hot: bool = False) -> None:
        self._table = table
        self._rules = rules
        leftovers = leftover_count(rules, table.seats)
        self._has_leftovers = leftovers > 0
        by_seat = zip(*possible_hand_sizes(rules, table.seats), strict=True)
        self.sizes = {seat: tuple(sorted(set(each))) for seat, each in enumerate(by_seat)}
        self.sizes[table.seats + 1] = (leftovers,)
        self._place_of = z3.Function(f"{name}_place", z3.IntSort(), z3.IntSort())
        self._by_card: dict[int, tuple[Int, Bool]] = {}  # by the address of the card's term
        centre = table.seats
        values = tuple(range(centre + (2 if self._has_leftovers else 1)))
        values = (NOTHING, *values) if is_one_hot else values
        self.places = [Variable(self._place_of(c), values, c, is_one_hot) for c in table.cards]
        solution = tuple(z3.Int(f"{name}_centre_{kind}") for kind in range(len(table.kinds)))
        self.deal = self.deal_where(self.lies, solution)
        # The solution is no variable of its own: it is read off the places.
        self.solution_cases = {
            hidden: {card: self.lies(card, centre) for card in kind}
            for hidden, kind in zip(solution, table.kinds, strict=True)
        }

    def deal_where(self, lies: Callable[[Int, Int], Bool], solution: tuple[Int, ...]) -> ModelDeal:
        """The model's deal at this table, from whether a card ``lies`` at a place."""
        table = self._table

        def is_left_over(card: Int) -> Bool:
            return self._has_leftovers and lies(card, table.seats + 1)

        return ModelDeal(
            lambda seat, card: and_(table.is_seat(seat), lies(card, seat)),
            solution,
            face_up=is_left_over if has_face_up(self._rules) else never,
            face_down=is_left_over if has_face_down(self._rules) else never,
        )

    @cached_property
    def cardinalities(self) -> list[Cardinality]:
        """One card of each kind in the centre, and the size of each hand and of the leftovers.

        The names are the same in every world, because the sizes are common knowledge.
        """
        constraints = [
            Cardinality(tuple(cases.values()), (1,), f"centre {kind}")
            for kind, cases in enumerate(self.solution_cases.values())
        ]
        for place, numbers in self.sizes.items():
            if place < self._table.seats or self._has_leftovers:
                cards_there = tuple(self.lies(card, place) for card in self._table.cards)
                constraints.append(Cardinality(cards_there, numbers, f"place {place}"))
        return constraints

    def places_in(self, full: Record) -> list[int]:
        """The values of the variables on the deal of a full record."""
        piles = enumerate((*full.hands, full.solution, full.face_up + full.face_down))
        place_of = {card: place for place, pile in piles for card in pile or ()}
        return [place_of[card] for card in self._rules.deck.cards]

    def decode(self, parameters: Values) -> Game:
        """The engine's game on this deal. Raises :class:`Refused` if the deal is illegal."""
        piles: list[list[str]] = [[] for _ in range(self._table.seats + 2)]
        for card, place in zip(self._rules.deck.cards, self.places, strict=True):
            piles[parameters[place]].append(card)
        *hands, centre, leftovers = piles
        if has_face_down(self._rules):
            return new_game(centre, hands, self._rules, face_down=leftovers)
        return new_game(centre, hands, self._rules, face_up=leftovers)

    def lies(self, card: Int, place: Int) -> Bool:
        address = term(card).ast.value  # kept alive by the application below
        if address not in self._by_card:
            self._by_card[address] = self._place_of(term(card)), self._table.is_card(card)
        its_place, is_card = self._by_card[address]
        return and_(is_card, eq(its_place, place))


class StateVariables:
    """The model's state without the deal.

    They are found from the fields of ``ModelState``, so a new field needs no change here. A number
    is a seat, a tuple has a card of each kind, and a function is a property of seats.
    """

    def __init__(self, model: Model, deal: ModelDeal, name: str) -> None:
        self._table = model.table
        self.state = unknown_state(model.table, name, deal)
        self.variables = [self._variable(*part) for part in self._parts(self.state)]

    def updates_to(self, state: ModelState) -> Updates:
        return dict(zip(self.variables, (part for part, _ in self._parts(state)), strict=True))

    def _variable(self, unknown: Bool | Int, kind: int | None) -> Variable:
        assert not isinstance(unknown, int)
        if isinstance(unknown, z3.BoolRef):
            return Variable(unknown)
        if kind is None:
            return Variable(unknown, (NOTHING, *range(self._table.seats)))
        return _card_variable(unknown, self._table.kinds[kind])

    def _parts(self, state: ModelState) -> Iterator[tuple[Bool | Int, int | None]]:
        """Each value in the state, with its kind if it is a card."""
        for field in fields(state):
            value = getattr(state, field.name)
            if isinstance(value, tuple):
                yield from ((card, kind) for kind, card in enumerate(value))
            elif callable(value):
                yield from ((value(seat), None) for seat in range(self._table.seats))
            elif not isinstance(value, ModelDeal):
                yield value, None


class ActionVariables:
    """An action. Its cards stand in the order of the kinds, and what it does not use is NOTHING."""

    def __init__(self, table: Table, name: str) -> None:
        seats = tuple(range(table.seats))
        self.kind = Variable(z3.Int(f"{name}_type"), (ASK, SHOW, ACCUSE))
        self.player = Variable(z3.Int(f"{name}_player"), seats)
        self.to = Variable(z3.Int(f"{name}_to"), (NOTHING, *seats))
        self.cards = [
            _card_variable(z3.Int(f"{name}_cards_{kind}"), cards)
            for kind, cards in enumerate(table.kinds)
        ]
        self.card = _card_variable(z3.Int(f"{name}_card"), table.cards)
        self.maybe_secret = [*self.cards, self.card]
        self.variables = [self.kind, self.player, self.to, *self.maybe_secret]
        cards = tuple(variable.number for variable in self.cards)
        self.action = ModelAction(
            self.kind.number, self.player.number, cards, self.card.number, self.to.number
        )

    def unused_by(self, kind: int) -> list[Variable]:
        used = {ASK: [self.to, *self.cards], SHOW: [self.card], ACCUSE: self.cards}[kind]
        return [variable for variable in (self.to, *self.maybe_secret) if variable not in used]


def _card_variable(unknown: z3.ArithRef, cards: Sequence[int]) -> Variable:
    """One-hot, so that each card's bit stands beside its place in a BDD."""
    return Variable(unknown, (NOTHING, *cards), is_one_hot=True)
