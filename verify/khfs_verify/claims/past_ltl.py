"""Truth values along a game, and the transition system that follows them.

What a formula without knowledge means in the model.
"""

from collections.abc import Hashable, Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

import z3

from khfs_verify.claims.encoding import PossibleWorld, SymbolicGame
from khfs_verify.formulas import syntax
from khfs_verify.formulas.syntax import Formula, Public, Secret
from khfs_verify.mc.system import ON_TOP, System, Transition, Values, Variable
from khfs_verify.model.play import ASK, NOTHING, ModelState
from khfs_verify.model.runs import Step
from khfs_verify.model.sight import OUTSIDE
from khfs_verify.solvers.terms import Bool, all_of, among, and_, eq, iff, not_, or_


class Signal(NamedTuple):
    """A truth value at the start of a game, after a step, and as the state tells it now. It is
    about these ``cards``."""

    at_start: Bool
    after: Bool
    now: Bool
    cards: frozenset[int] = frozenset()

    def __invert__(self) -> "Signal":
        return Signal(not_(self.at_start), not_(self.after), not_(self.now), self.cards)


def steady(value: Bool, cards: frozenset[int] = frozenset()) -> Signal:
    return Signal(value, value, value, cards)


ALWAYS, NEVER = steady(True), steady(False)


def every(signals: Iterable[Signal]) -> Signal:
    at_start, after, now, cards = zip(ALWAYS, *signals, strict=True)
    return Signal(all_of(at_start), all_of(after), all_of(now), frozenset().union(*cards))


def some(signals: Iterable[Signal]) -> Signal:
    return ~every(~signal for signal in signals)


def at_least(number: int, signals: Sequence[Signal]) -> Signal:
    reached = [ALWAYS, *[NEVER] * number]
    for signal in signals:
        pairs = pairwise(reached)
        reached[1:] = [some((already, every((signal, nearly)))) for nearly, already in pairs]
    return reached[number]


class Circuitry:
    """Gathers the bits of memory, the inputs and the conditions of one system."""

    def __init__(self, game: SymbolicGame) -> None:
        self.game, self.worlds = game, [game.real]
        self.inputs = list(game.choice.variables)
        self.conditions = [Signal(True, game.is_move, True)]
        self.opening = game.control.values_in(game.real.start)
        self.move = game.control.values_in(game.real.step.after)
        self._memory: dict[Hashable, Variable] = {}
        self._names: dict[Hashable, Signal] = {}

    def add_world(self, world: PossibleWorld) -> None:
        if world not in self.worlds:
            self.worlds.append(world)
            self.inputs += world.secrets.hidden if world.secrets else ()

    def memory(self, key: Hashable, cards: frozenset[int] = frozenset()) -> Variable:
        """A bit of state. It stands with the last of its cards, if those are few."""
        if key not in self._memory:
            is_local = 0 < len(cards) <= len(self.game.table.kinds)
            name = z3.Bool(f"memory_{len(self._memory)}")
            self._memory[key] = Variable(name, rank=max(cards) if is_local else ON_TOP)
        return self._memory[key]

    def previously(self, key: Hashable, signal: Signal) -> Signal:
        return self.event(key, False, signal.now, signal.cards)

    def event(
        self, key: Hashable, at_start: Bool, after: Bool, cards: frozenset[int] = frozenset()
    ) -> Signal:
        """A signal that the state tells only because a bit remembers it: the bit of the signal
        that first came with this key."""
        bit = self.memory(key, cards)
        self.opening.setdefault(bit, at_start)
        self.move.setdefault(bit, after)
        return Signal(at_start, after, bit.term, cards)

    def since(self, key: Hashable, kept: Signal, began: Signal) -> Signal:
        cards = kept.cards | began.cards
        before = self.memory(key, cards).term
        return self.event(key, began.at_start, or_(began.after, and_(kept.after, before)), cards)

    def so_far(self, key: Hashable, signal: Signal) -> Signal:
        return ~self.since(key, ALWAYS, ~signal)

    def free(self) -> Variable:
        self.inputs.append(Variable(z3.Bool(f"input_{len(self.inputs)}")))
        return self.inputs[-1]

    def named(self, key: Hashable, signal: Signal) -> Signal:
        """The signal as an input. A BDD then asks once what would otherwise hang on every card."""
        if key not in self._names:
            name = self.free().term
            self.conditions.append(Signal(True, iff(name, signal.after), True))
            self._names[key] = signal._replace(after=name)
        return self._names[key]

    def system(self, goal: Bool) -> System:
        game, allowed, worlds = self.game, every(self.conditions), list(self.worlds)
        return System(
            fixed=[variable for world in worlds for variable in world.dealing.variables],
            inputs=list(self.inputs),
            opening=Transition(allowed.at_start, dict(self.opening)),
            move=Transition(allowed.after, dict(self.move)),
            goal=goal,
            kinds=[self._settled_by(kind) for kind in game.choice.kind.values],
            quotas=[quota for world in worlds for quota in world.dealing.quotas],
            setting=lambda: self._are_dealt(worlds),
            derived={k: v for world in worlds for k, v in world.dealing.derived.items()},
        )

    def _settled_by(self, kind: int) -> Values:
        choice = self.game.choice
        secrets = (world.secrets for world in self.worlds if world.secrets)
        idle = [v for own in secrets for v in own.hidden if kind == ASK or v in own.unused_by(kind)]
        return {choice.kind: kind, **dict.fromkeys([*choice.unused_by(kind), *idle], NOTHING)}

    def _are_dealt(self, worlds: list[PossibleWorld]) -> tuple[Bool, Bool]:
        model, real = self.game.model, self.game.real
        misplaced = (model.placement_breaks(world.deal, model.table.cards) for world in worlds)
        miscounted = (model.size_breaks(world.deal) for world in worlds)
        same_sizes = all_of(
            eq(model.hand_size(twin.deal, seat), model.hand_size(real.deal, seat))
            for twin in worlds[1:]
            for seat in range(self.game.seats)
        )
        return _none_of(misplaced), and_(_none_of(miscounted), same_sizes)


def _none_of(breaks: Iterable[dict[str, Bool]]) -> Bool:
    return all_of(not_(is_broken) for each in breaks for is_broken in each.values())


_OF_THE_DEAL = {"passes", "lapsed", "to_act", "phase", "out", "winner"}


class Meanings:
    """Formulas in one world. For a twin, those about no secret are read in ``public``, the real
    world. With a ``trial``, they are read after that step in place of the world's own.

    ``most_questions`` is where the count of questions stops.
    """

    def __init__(
        self,
        circuitry: Circuitry,
        world: PossibleWorld,
        most_questions: int,
        *,
        public: "Meanings | None" = None,
        trial: Step | None = None,
    ) -> None:
        self._circuitry, self._world, self._public = circuitry, world, public
        self._step, self._model = trial or world.step, world.step.model
        self._most_questions, self._known = most_questions, dict[Formula, Signal]()
        self._shared: set[Formula] = set()

    def trying(self, step: Step) -> "Meanings":
        """The same after another step than the world's own."""
        public = self._public and self._public.trying(step)
        return Meanings(
            self._circuitry, self._world, self._most_questions, public=public, trial=step
        )

    def of(self, formula: Formula) -> Signal:
        if formula not in self._known:
            for part in syntax.subformulas(formula):
                if part in self._known:
                    continue
                is_public = not isinstance(part, syntax.At | Secret)
                if self._public and is_public and self._shared.issuperset(syntax.parts_of(part)):
                    self._shared.add(part)
                    self._known[part] = self._public.of(part)
                else:
                    self._known[part] = self._meaning(part)
        return self._known[formula]

    def _meaning(self, formula: Formula) -> Signal:
        parts = [self._known[part] for part in syntax.parts_of(formula)]
        match formula:
            case syntax.Not():
                return ~parts[0]
            case syntax.And():
                return every(parts)
            case syntax.Or():
                return some(parts)
            case syntax.AtLeast(number):
                return at_least(number, parts)
            case syntax.Previously():
                return self._circuitry.previously((formula, self._world), parts[0])
            case syntax.Since():
                return self._circuitry.since((formula, self._world), *parts)
            case syntax.At(card, seat):
                deal = self._world.deal
                is_there = deal.hidden(card) if seat is None else deal.holds(seat, card)
                return steady(is_there, frozenset({card}))
            case Secret(name, card):
                action = self._step.action
                is_shown = and_(action.shows, eq(action.card, card))
                is_guessed = and_(action.accuses, among(card, action.cards))
                happens, key = is_shown if name == "shown" else is_guessed, (formula, self._world)
                return self._circuitry.event(key, False, happens, frozenset({card}))
        assert isinstance(formula, Public)
        return self._public_atom(formula)

    def _public_atom(self, atom: Public) -> Signal:
        if atom.name == "asked":
            return self._asked(int(atom.value))
        if (happens := self._happens(atom)) is not None:
            signal = self._circuitry.event((atom, self._world), False, happens)
        else:
            cards = frozenset({int(atom.value)} if atom.name == "named" else ())
            states = self._world.start, self._step.after, self._step.before
            at_start, after, now = (self._is(atom, state) for state in states)
            signal = Signal(at_start, after, now, cards)
        if atom.name in _OF_THE_DEAL and self._step is self._world.step:
            return self._circuitry.named((atom, self._world), signal)
        return signal

    def _happens(self, atom: Public) -> Bool | None:
        step, action = self._step, self._step.action
        match atom.name:
            case "asks" | "shows" | "accuses":
                return and_(getattr(action, atom.name), eq(action.player, atom.value))
            case "passes":
                return step.seen_by(OUTSIDE).passes(atom.value)
            case "lapsed":
                return and_(action.asks, not_(step.after.unsettled))
        return None

    def _is(self, atom: Public, state: ModelState) -> Bool:
        match atom.name, atom.value:
            case "phase", "show":
                return state.unsettled
            case "phase", "over":
                return self._model.over(state)
            case "phase", _:
                return not_(or_(state.unsettled, self._model.over(state)))
            case "to_act", seat:
                return self._model.to_act(state, seat)
            case "asker", seat:
                return eq(state.asker, seat)
            case "named", card:
                return among(card, state.question)
        return {"out": state.out, "winner": state.won}[atom.name](atom.value)

    def _asked(self, questions: int) -> Signal:
        """The count is kept in binary, so that a large number costs little."""
        keys = [
            ("questions", place, self._world) for place in range(self._most_questions.bit_length())
        ]
        bits = [self._circuitry.memory(key).term for key in keys]
        asks = self._step.action.asks
        carry = and_(asks, not_(_at_least(bits, self._most_questions)))
        for place, key in enumerate(keys):
            flips = and_(carry, all_of(bits[:place]))
            self._circuitry.event(key, False, not_(iff(bits[place], flips)))
        after = or_(_at_least(bits, questions), and_(asks, _at_least(bits, questions - 1)))
        return Signal(questions <= 0, after, _at_least(bits, questions))


def most_questions(formulas: Sequence[Formula]) -> int:
    atoms = (part for part in syntax.subformulas(*formulas) if isinstance(part, Public))
    return max((int(atom.value) for atom in atoms if atom.name == "asked"), default=0)


def _at_least(bits: Sequence[Bool], number: int) -> Bool:
    result: Bool = True
    for place, bit in enumerate(bits):
        result = (and_ if max(number, 0) >> place & 1 else or_)(bit, result)
    return result
