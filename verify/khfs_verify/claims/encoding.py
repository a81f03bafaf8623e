"""The model over finite variables, for the model checker.

The deal becomes the parameters of a system, the action its inputs, and the rest of the model's
state, which is public, its state. No rule is written here: every guard and every next value is a
term that ``model`` builds from these variables.

A *world* is a deal with a step in it. Beside the real world there may be twins, for
``self_composition``. A twin has its own deal, and its own choice of what is shown or guessed. It
shares the real world's public state and the public part of its action, which loses no game that
looks the same to anyone: ``side_conditions`` proves that.
"""

from collections.abc import Iterator, Sequence
from dataclasses import fields, replace
from functools import cache, cached_property, lru_cache

import z3

from khfs_ref import Accuse, Action, Ask, Game, Rules, Show, new_game
from khfs_ref.core.dealing import face_up_count, possible_hand_sizes
from khfs_verify.bridge import model_for
from khfs_verify.mc.bitblast import BitBlaster
from khfs_verify.mc.system import Cardinality, Updates, Values, Variable
from khfs_verify.model.play import ACCUSE, ASK, NOTHING, SHOW, ModelAction, ModelDeal, ModelState
from khfs_verify.model.runs import Step, unknown_state
from khfs_verify.model.sight import OUTSIDE, Model
from khfs_verify.model.table import Table
from khfs_verify.solvers.terms import Bool, Int, all_of, and_, eq, ite, term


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
        self.same_sight = cache(self._same_sight)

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
        """A twin whose deal ``cegar`` quantifies over. It has no choices of its own.

        It shows the card that the real game shows if it holds that, and otherwise another that was
        asked for. It makes the real guess, unless that would win on its deal: then it names the
        real solution.
        """
        variables = DealVariables(self.table, self.rules, "probe")
        real = self.real.step
        state = replace(real.before, deal=variables.deal)
        card = real.action.card
        for named in state.question:
            card = ite(variables.deal.holds(real.action.player, card), card, named)
        would_win = self.model.is_right(state, real.action.cards)
        pairs = zip(self.real.deal.solution, real.action.cards, strict=True)
        guess = tuple(ite(would_win, hidden, guessed) for hidden, guessed in pairs)
        return World(variables, self._step_beside_real(variables.deal, guess, card))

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

    def _twin(self, number: int) -> "World":
        secrets = ActionVariables(self.table, f"twin{number}")
        variables = DealVariables(self.table, self.rules, f"twin{number}")
        step = self._step_beside_real(variables.deal, secrets.action.cards, secrets.action.card)
        return World(variables, step, secrets)

    def _step_beside_real(self, deal: ModelDeal, guess: Sequence[Int], card: Int) -> Step:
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
    """A deal with a step in it. A twin's shows and guesses are those of its ``secrets``."""

    def __init__(
        self, variables: "DealVariables", step: Step, secrets: "ActionVariables | None" = None
    ) -> None:
        self.variables = variables
        self.deal = variables.deal
        self.step = step
        self.secrets = secrets
        self.start = step.model.start(self.deal)
        self.seen_by = cache(step.seen_by)


class DealVariables:
    """A deal as the place of each card: a seat's number, one more for the centre, two if face up.

    A card's place has the card's number as its rank, so that BDDs keep all about one card together.
    """

    def __init__(self, table: Table, rules: Rules, name: str) -> None:
        self._table = table
        self._rules = rules
        self._face_up = face_up_count(rules, table.seats)
        self._place_of = z3.Function(f"{name}_place", z3.IntSort(), z3.IntSort())
        self._by_card: dict[int, tuple[Int, Bool]] = {}  # by the address of the card's term
        centre = table.seats
        values = tuple(range(centre + (2 if self._face_up else 1)))
        self.places = [Variable(self._place_of(card), values, rank=card) for card in table.cards]
        solution = tuple(z3.Int(f"{name}_centre_{kind}") for kind in range(len(table.kinds)))
        self.deal = ModelDeal(
            lambda seat, card: and_(table.is_seat(seat), self._lies(card, seat)),
            solution,
            lambda card: self._lies(card, centre + 1) if self._face_up else False,
        )
        # The solution is no variable of its own: it is read off the places.
        self.solution_cases = {
            hidden: {card: self._lies(card, centre) for card in kind}
            for hidden, kind in zip(solution, table.kinds, strict=True)
        }

    @cached_property
    def cardinalities(self) -> list[Cardinality]:
        """One card of each kind in the centre, and the size of each hand and of the face-up pile.

        The names are the same in every world, because the sizes are common knowledge.
        """
        constraints = [
            Cardinality(tuple(cases.values()), (1,), f"centre {kind}")
            for kind, cases in enumerate(self.solution_cases.values())
        ]
        by_seat = zip(*possible_hand_sizes(self._rules, self._table.seats), strict=True)
        sizes = {seat: tuple(sorted(set(each))) for seat, each in enumerate(by_seat)}
        if self._face_up:
            sizes[self._table.seats + 1] = (self._face_up,)
        for place, numbers in sizes.items():
            cards_there = tuple(self._lies(card, place) for card in self._table.cards)
            constraints.append(Cardinality(cards_there, numbers, f"place {place}"))
        return constraints

    def decode(self, parameters: Values) -> Game:
        """The engine's game on this deal. Raises :class:`Refused` if the deal is illegal."""
        piles: list[list[str]] = [[] for _ in range(self._table.seats + 2)]
        for card, place in zip(self._rules.deck.cards, self.places, strict=True):
            piles[parameters[place]].append(card)
        *hands, centre, face_up = piles
        return new_game(centre, hands, self._rules, face_up)

    def _lies(self, card: Int, place: Int) -> Bool:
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
