"""The model over finite variables: one game, and as many twins of it as are asked for."""

from collections.abc import Iterator, Sequence
from dataclasses import fields, replace
from functools import cache, cached_property, lru_cache
from typing import Any

import z3

from khfs_ref import Accuse, Action, Ask, Game, Rules, Show, new_game
from khfs_ref.core.dealing import face_up_count, possible_hand_sizes
from khfs_verify.bridge import model_for
from khfs_verify.mc.bitblast import Wiring
from khfs_verify.mc.system import Cardinality, Values, Variable
from khfs_verify.model.play import ACCUSE, ASK, NOTHING, SHOW, ModelAction, ModelDeal, ModelState
from khfs_verify.model.runs import Step, unknown_state
from khfs_verify.model.sight import OUTSIDE, Model, Observation
from khfs_verify.model.table import Table
from khfs_verify.solvers.terms import (
    Bool,
    Int,
    all_of,
    and_,
    eq,
    ite,
    term,
)


def one_of(name: Any, cards: Sequence[int]) -> Variable:
    return Variable(name, (NOTHING, *cards), is_spread=True)


class Dealing:
    """A deal as the place of each card: a seat, the centre after the last, and then face up."""

    def __init__(self, table: Table, rules: Rules, name: str) -> None:
        self.name, self._table, self._rules, centre = name, table, rules, table.seats
        self._face_up = face_up_count(rules, table.seats)
        place = z3.Function(f"{name}_place", z3.IntSort(), z3.IntSort())
        places = tuple(range(centre + 1 + bool(self._face_up)))
        self.variables = [Variable(place(card), places, card) for card in table.cards]
        self._place = cache(lambda card: (place(card.term), table.is_card(card.value)))
        solution = tuple(z3.Int(f"{name}_centre_{kind}") for kind in range(len(table.kinds)))
        self.deal = ModelDeal(
            lambda seat, card: and_(table.is_seat(seat), self._lies(card, seat)),
            solution,
            lambda card: bool(self._face_up) and self._lies(card, centre + 1),
        )
        self.derived = {
            hidden: {card: self._lies(card, centre) for card in kind}
            for hidden, kind in zip(solution, table.kinds, strict=True)
        }

    def _lies(self, card: Int, at: Int) -> Bool:
        place, is_card = self._place(_Key(card))
        return and_(is_card, eq(place, at))

    @cached_property
    def quotas(self) -> list[Cardinality]:
        table, sizes = self._table, possible_hand_sizes(self._rules, self._table.seats)
        centre = [
            Cardinality(tuple(cases.values()), (1,), f"centre {kind}")
            for kind, cases in enumerate(self.derived.values())
        ]
        numbers = [tuple(sorted(set(of_seat))) for of_seat in zip(*sizes, strict=True)]
        numbers += [(), (self._face_up,)] if self._face_up else []
        return centre + [
            Cardinality(tuple(self._lies(card, at) for card in table.cards), allowed, f"place {at}")
            for at, allowed in enumerate(numbers)
            if allowed
        ]

    def game(self, fixed: Values) -> Game:
        piles: list[list[str]] = [[] for _ in range(self._table.seats + 2)]
        for card, variable in zip(self._rules.deck.cards, self.variables, strict=True):
            piles[fixed[variable]].append(card)
        *hands, centre, face_up = piles
        return new_game(centre, hands, self._rules, face_up)


class _Key:
    """A number or a term as the key of a cache. Z3's own ``==`` builds a formula."""

    def __init__(self, value: Int) -> None:
        self.value, self.term = value, term(value)

    def __hash__(self) -> int:
        return int(self.term.ast.value)

    def __eq__(self, other: object) -> bool:
        return hash(self) == hash(other)


class Control:
    """All of the model's state but the deal, whatever its fields: a number is a seat, a tuple has
    a card of each kind, and a property is one of seats."""

    def __init__(self, model: Model, deal: ModelDeal, name: str) -> None:
        self._table, self.state = model.table, unknown_state(model.table, name, deal)
        seats = (NOTHING, *range(model.table.seats))
        self.variables = [
            one_of(unknown, model.table.kinds[kind])
            if kind is not None
            else Variable(unknown)
            if z3.is_bool(unknown)
            else Variable(unknown, seats)
            for unknown, kind in self._parts(self.state)
        ]

    def values_in(self, state: ModelState) -> Values:
        return dict(zip(self.variables, (part for part, _ in self._parts(state)), strict=True))

    def _parts(self, state: ModelState) -> Iterator[tuple[Any, int | None]]:
        for value in (getattr(state, field.name) for field in fields(state)):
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
        self.cards = [one_of(z3.Int(f"{name}_cards_{k}"), c) for k, c in enumerate(table.kinds)]
        self.card = one_of(z3.Int(f"{name}_card"), table.cards)
        self.hidden = [*self.cards, self.card]  # what not everyone may see
        self.variables = [self.kind, self.player, self.to, *self.hidden]
        cards = tuple(variable.term for variable in self.cards)
        self.action = ModelAction(
            self.kind.term, self.player.term, cards, self.card.term, self.to.term
        )

    def unused_by(self, kind: int) -> list[Variable]:
        used = {ASK: [self.to, *self.cards], SHOW: [self.card], ACCUSE: self.cards}[kind]
        return [variable for variable in (self.to, *self.hidden) if variable not in used]


class PossibleWorld:
    """A deal with a step in it. It shows and guesses as ``secrets`` does, if it has those."""

    def __init__(
        self, dealing: Dealing, step: Step, secrets: ActionVariables | None = None
    ) -> None:
        self.dealing, self.step, self.secrets = dealing, step, secrets
        self.deal, self.start = dealing.deal, step.model.start(dealing.deal)
        self.seen_by = cache(step.seen_by)


class SymbolicGame:
    """Twins share the real game's control and the public part of its action."""

    def __init__(self, rules: Rules, seats: int, model: Model | None = None) -> None:
        self.rules, self.seats, self.model = rules, seats, model or model_for(rules, seats)
        self.table, self.wiring = self.model.table, Wiring()
        dealing, self.choice = (
            Dealing(self.table, rules, "real"),
            ActionVariables(self.table, "action"),
        )
        self.control = Control(self.model, dealing.deal, "state")
        step = Step(self.model, self.control.state, self.choice.action)
        self.real = PossibleWorld(dealing, step)
        self.twin = cache(self._twin)
        self.same_sight = cache(self._same_sight)

    def action(self, values: Values, secrets: ActionVariables | None = None) -> Action:
        choice, names = self.choice, self.rules.deck.cards
        kind, player, to = values[choice.kind], values[choice.player], values[choice.to]
        own = secrets if secrets and kind != ASK else choice
        if kind == SHOW:
            return Show(player, names[values[own.card]])
        cards = tuple(names[values[variable]] for variable in own.cards)
        if kind == ACCUSE:
            return Accuse(player, cards)
        return Ask(player, cards, None if to == NOTHING else to)

    def _twin(self, number: int) -> PossibleWorld:
        own = ActionVariables(self.table, f"twin{number}")
        dealing = Dealing(self.table, self.rules, f"twin{number}")
        step = self._beside(dealing.deal, own.action.cards, own.action.card)
        return PossibleWorld(dealing, step, own)

    @cached_property
    def probe(self) -> PossibleWorld:
        """A twin with no choices: it follows the real game as closely as its deal lets it."""
        dealing, real = Dealing(self.table, self.rules, "probe"), self.real.step
        action, state = real.action, replace(real.before, deal=dealing.deal)
        card = action.card
        for named in state.question:
            card = ite(dealing.deal.holds(action.player, card), card, named)
        would_win = self.model.is_right(state, action.cards)
        pairs = zip(self.real.deal.solution, action.cards, strict=True)
        guess = tuple(ite(would_win, hidden, guessed) for hidden, guessed in pairs)
        return PossibleWorld(dealing, self._beside(dealing.deal, guess, card))

    def _beside(self, deal: ModelDeal, guess: Sequence[Int], card: Int) -> Step:
        real = self.real.step
        pairs = zip(guess, real.action.cards, strict=True)
        cards = tuple(ite(real.action.accuses, own, asked) for own, asked in pairs)
        action = replace(real.action, cards=cards, card=card)
        return Step(self.model, replace(real.before, deal=deal), action)

    def _same_sight(
        self, viewer: int, one: PossibleWorld, other: PossibleWorld
    ) -> tuple[Bool, Bool]:
        """Whether the viewer sees the same of the two deals, and of the two steps."""
        model = self.model
        dealt = (model.same_start(one.start, other.start, viewer, c) for c in self.table.cards)
        return all_of(dealt), model.same_observation(one.seen_by(viewer), other.seen_by(viewer))

    @cached_property
    def is_plain(self) -> Bool:
        """The action names a seat only if that is heard."""
        return eq(self.choice.action.to, self.real.seen_by(OUTSIDE).to)

    @cached_property
    def is_move(self) -> Bool:
        return and_(self.real.step.legal, self.is_plain)

    @cached_property
    def public_parts(self) -> list[Any]:
        """All that a spectator sees of a step, given the control before it."""
        seen: Observation = self.real.seen_by(OUTSIDE)
        hand = (and_(seen.reveals, seen.hand(card)) for card in self.table.cards)
        answers = (f(seat) for seat in range(self.seats) for f in (seen.passes, seen.owes))
        values = (getattr(seen, field.name) for field in fields(seen))
        plain = (value for value in values if not callable(value))
        return [*(p for v in plain for p in (v if isinstance(v, tuple) else (v,))), *answers, *hand]


@lru_cache(maxsize=4)
def symbolic_game(rules: Rules, seats: int) -> SymbolicGame:
    """Claims about one table share it, and all that was proved and translated of it."""
    return SymbolicGame(rules, seats)
