"""A formula without knowledge as a monitor, composed with the game into one transition system.

This is the usual construction for past-time LTL (Havelund and Roşu, 2002). Each ``previously`` and
``since``, and each atom about the last action, gets one bit of state. The bit is updated at every
step by the operator's recurrence, such as

    since(f, g) after a step  =  g after it, or else f after it and since(f, g) before it.

By induction on the formula and on the game, a formula's signal is its truth value at every moment.
The monitor is deterministic and never blocks a step, so the system's runs are just the legal games.
"""

from collections.abc import Hashable, Iterable, Sequence
from functools import cache
from typing import NamedTuple

import z3

from khfs_verify.claims.encoding import SymbolicGame, World
from khfs_verify.formulas import syntax
from khfs_verify.formulas.syntax import Formula, Public, Secret
from khfs_verify.mc.system import ON_TOP, Constraints, System, Transition, Values, Variable
from khfs_verify.model.play import ASK, NOTHING, ModelState
from khfs_verify.model.runs import Step
from khfs_verify.model.sight import OUTSIDE
from khfs_verify.solvers.terms import Bool, all_of, among, and_, count, eq, iff, le, not_, or_

# Public atoms whose next value depends on where many cards lie.
_DEPEND_ON_THE_DEAL = {"passes", "lapsed", "to_act", "phase", "out", "winner"}


class Signal(NamedTuple):
    """A truth value along a game, as three terms.

    ``at_start`` is its value at the deal, ``now`` its value in the current state, and ``after`` its
    value once the current inputs have been taken as a step. ``cards`` are those that it is about;
    they only guide the order of variables and the choice of candidate invariants.
    """

    at_start: Bool
    after: Bool
    now: Bool
    cards: frozenset[int] = frozenset()

    def __invert__(self) -> "Signal":
        return Signal(not_(self.at_start), not_(self.after), not_(self.now), self.cards)


def rigid(value: Bool, cards: frozenset[int] = frozenset()) -> Signal:
    """The signal of something that never changes, such as where a card lies."""
    return Signal(value, value, value, cards)


ALWAYS, NEVER = rigid(True), rigid(False)


def every(signals: Iterable[Signal]) -> Signal:
    at_start, after, now, cards = zip(ALWAYS, *signals, strict=True)
    return Signal(all_of(at_start), all_of(after), all_of(now), frozenset().union(*cards))


def some(signals: Iterable[Signal]) -> Signal:
    return ~every(~signal for signal in signals)


class SystemBuilder:
    """Collects the worlds, inputs, guards and monitor bits of one system.

    A bit has a ``key``, and asking again with the same key gives the same bit.
    """

    def __init__(self, game: SymbolicGame) -> None:
        self.game = game
        self.inputs = list(game.action.variables)
        self.legality = Signal(True, game.is_legal, True)  # the first guard
        self.guards: list[Signal] = []
        self.counts: list[Sequence[Signal]] = []  # what each ``at_least`` has counted
        self._worlds = [game.real]
        self._initial = game.public_state.updates_to(game.real.start)
        self._step = game.public_state.updates_to(game.real.step.after)
        self._bits: dict[Hashable, Variable] = {}
        self._cut_points: dict[Hashable, Signal] = {}
        self._tied_inputs: dict[Variable, Bool] = {}

    def add_twin(self, twin: World) -> None:
        assert twin.secrets
        self._worlds.append(twin)
        self.inputs += twin.secrets.maybe_secret

    def new_input(self) -> z3.BoolRef:
        self.inputs.append(Variable(z3.Bool(f"input_{len(self.inputs)}")))
        return self.inputs[-1].truth

    def new_flag(self) -> Signal:
        """A truth value that a run chooses at its start, and keeps."""
        chosen = self.new_input()
        key = chosen.decl().name()
        return self.latch(key, chosen, self.bit(key).truth)

    def bit(self, key: Hashable, cards: frozenset[int] = frozenset()) -> Variable:
        """A bit of state. If it is about few cards, BDDs keep it beside the last of them."""
        if key not in self._bits:
            is_local = 0 < len(cards) <= len(self.game.table.kinds)
            name = z3.Bool(f"memory_{len(self._bits)}")
            self._bits[key] = Variable(name, rank=max(cards) if is_local else ON_TOP)
        return self._bits[key]

    def latch(
        self, key: Hashable, at_start: Bool, after: Bool, cards: frozenset[int] = frozenset()
    ) -> Signal:
        """A signal whose current value is kept in a bit. The first call for a key defines it."""
        bit = self.bit(key, cards)
        self._initial.setdefault(bit, at_start)
        self._step.setdefault(bit, after)
        return Signal(at_start, after, bit.truth, cards)

    def previously(self, key: Hashable, signal: Signal) -> Signal:
        return self.latch(key, False, signal.now, signal.cards)

    def since(self, key: Hashable, kept: Signal, began: Signal) -> Signal:
        cards = kept.cards | began.cards
        before = self.bit(key, cards).truth
        return self.latch(key, began.at_start, or_(began.after, and_(kept.after, before)), cards)

    def so_far(self, key: Hashable, signal: Signal) -> Signal:
        return ~self.since(key, ALWAYS, ~signal)

    def at_least(self, number: int, signals: Sequence[Signal]) -> Signal:
        """As a sum, since an SMT solver can add up inequalities, and must enumerate a counter."""
        self.counts.append(signals)
        *values, cards = zip(NEVER, *signals, strict=True)
        at_start, after, now = (le(number, count(each)) for each in values)
        return Signal(at_start, after, now, frozenset().union(*cards))

    def cut_point(self, key: Hashable, signal: Signal) -> Signal:
        """The same signal, with its next value as an input that a guard ties to the real one.

        A BDD then works the value out once, and not again under every bit that reads it.
        """
        if key not in self._cut_points:
            value = self.new_input()
            self.guards.append(Signal(True, iff(value, signal.after), True))
            self._tied_inputs[self.inputs[-1]] = signal.after
            self._cut_points[key] = signal._replace(after=value)
        return self._cut_points[key]

    def system(self, goal: Bool) -> System:
        """The system as it stands. Later additions do not change it."""
        guard = every((self.legality, *self.guards))
        worlds = list(self._worlds)
        deals = [world.variables for world in worlds]
        return System(
            parameters=[place for deal in deals for place in deal.places],
            inputs=list(self.inputs),
            initial=Transition(guard.at_start, dict(self._initial)),
            step=Transition(guard.after, dict(self._step)),
            goal=goal,
            input_cases=[self._input_case(kind) for kind in self.game.action.kind.values],
            cardinalities=[each for deal in deals for each in deal.cardinalities],
            parameter_constraints=cache(lambda: self._deals_are_legal(worlds)),
            tied_inputs=dict(self._tied_inputs),
            derived={card: cases for deal in deals for card, cases in deal.solution_cases.items()},
        )

    def _input_case(self, kind: int) -> Values:
        """An action of this kind, with NOTHING for each input that it does not use."""
        unused = self.game.action.unused_by(kind)
        for secrets in (world.secrets for world in self._worlds if world.secrets):
            idle = secrets.maybe_secret if kind == ASK else secrets.unused_by(kind)
            unused += [variable for variable in secrets.maybe_secret if variable in idle]
        return {self.game.action.kind: kind, **dict.fromkeys(unused, NOTHING)}

    def _deals_are_legal(self, worlds: list[World]) -> Constraints:
        """In the model's own terms: that the places are legal, and the sizes legal and equal."""
        model, real = self.game.model, self.game.real
        misplaced = (model.placement_breaks(world.deal, model.table.cards) for world in worlds)
        miscounted = (model.size_breaks(world.deal) for world in worlds)
        same_sizes = all_of(
            eq(model.hand_size(twin.deal, seat), model.hand_size(real.deal, seat))
            for twin in worlds[1:]
            for seat in range(self.game.seats)
        )
        sums = and_(*map(_sums, worlds), _cut_at_the_hand_size(self.game))
        return Constraints(
            _none_broken(misplaced), and_(_none_broken(miscounted), same_sizes), sums
        )


def _sums(world: World) -> Bool:
    """That each card has one place, and each kind one hidden card, as linear equations."""
    table = world.step.model.table
    places = (count(world.places_of(card)) for card in table.cards)
    hidden = (count(map(world.deal.hidden, kind)) for kind in table.kinds)
    return all_of(eq(number, 1) for number in (*places, *hidden))


def _cut_at_the_hand_size(game: SymbolicGame) -> Bool:
    """A tautology: a hand has its size, or less, or more. A solver then need not divide to find
    how many cards lie face down."""
    if game.unseen_places == list(range(game.seats)):
        return True
    (usual,), size = game.real.variables.sizes[0], game.model.hand_size(game.real.deal, 0)
    return or_(eq(size, usual), le(size, usual - 1), le(usual + 1, size))


def _none_broken(breaks: Iterable[dict[str, Bool]]) -> Bool:
    return all_of(not_(is_broken) for by_rule in breaks for is_broken in by_rule.values())


class SymbolicMonitor:
    """Translates formulas without knowledge into signals, in one world.

    The count of questions saturates at ``most_questions``. A twin's monitor takes what is public
    from the ``real`` world's, so that the two share those bits.
    """

    def __init__(
        self,
        builder: SystemBuilder,
        world: World,
        most_questions: int,
        *,
        real: "SymbolicMonitor | None" = None,
        step: Step | None = None,
    ) -> None:
        self._builder = builder
        self._world = world
        self._most_questions = most_questions
        self._real = real
        self._step = step or world.step
        self._model = world.step.model
        self._signals: dict[Formula, Signal] = {}
        self._public: set[Formula] = set()

    def trying(self, step: Step) -> "SymbolicMonitor":
        """A monitor on the same bits, whose ``after`` is after ``step`` and not the world's own.

        Translate a formula with this monitor first, so that the bits follow the world's own step.
        """
        real = self._real.trying(step) if self._real else None
        most_questions = self._most_questions
        return SymbolicMonitor(self._builder, self._world, most_questions, real=real, step=step)

    def signal(self, formula: Formula) -> Signal:
        if formula not in self._signals:
            for part in syntax.subformulas(formula):  # parts come before what they are part of
                if part in self._signals:
                    continue
                if self._real and self._is_public(part):
                    self._public.add(part)
                    self._signals[part] = self._real.signal(part)
                else:
                    self._signals[part] = self._translate(part)
        return self._signals[formula]

    def _is_public(self, formula: Formula) -> bool:
        is_secret_atom = isinstance(formula, syntax.At | Secret)
        return not is_secret_atom and self._public.issuperset(syntax.parts_of(formula))

    def _translate(self, formula: Formula) -> Signal:
        parts = [self._signals[part] for part in syntax.parts_of(formula)]
        key = formula, self._world
        deal, action = self._world.deal, self._step.action
        match formula:
            case syntax.Not():
                return ~parts[0]
            case syntax.And():
                return every(parts)
            case syntax.Or():
                return some(parts)
            case syntax.AtLeast(number):
                return self._builder.at_least(number, parts)
            case syntax.Previously():
                return self._builder.previously(key, parts[0])
            case syntax.Since():
                return self._builder.since(key, *parts)
            case syntax.At(card, seat):
                is_there = deal.hidden(card) if seat is None else deal.holds(seat, card)
                return rigid(is_there, frozenset({card}))
            case Secret("shown", card):
                is_shown = and_(action.shows, eq(action.card, card))
                return self._builder.latch(key, False, is_shown, frozenset({card}))
            case Secret(_, card):
                is_guessed = and_(action.accuses, among(card, action.cards))
                return self._builder.latch(key, False, is_guessed, frozenset({card}))
        assert isinstance(formula, Public)
        return self._public_atom(formula)

    def _public_atom(self, atom: Public) -> Signal:
        if atom.name == "asked":
            return self._asked(int(atom.value))
        key = atom, self._world
        happens = self._of_the_step(atom)
        if happens is not None:
            signal = self._builder.latch(key, False, happens)
        else:
            signal = Signal(
                self._of_the_state(atom, self._world.start),
                self._of_the_state(atom, self._step.after),
                self._of_the_state(atom, self._step.before),
                frozenset({int(atom.value)} if atom.name == "named" else ()),
            )
        if atom.name in _DEPEND_ON_THE_DEAL and self._step is self._world.step:
            return self._builder.cut_point(key, signal)
        return signal

    def _of_the_step(self, atom: Public) -> Bool | None:
        """None if the atom is not about the last action."""
        step, action = self._step, self._step.action
        match atom.name:
            case "asks" | "shows" | "accuses":
                return and_(getattr(action, atom.name), eq(action.player, int(atom.value)))
            case "passes":
                return step.seen_by(OUTSIDE).passes(int(atom.value))
            case "lapsed":
                return and_(action.asks, not_(step.after.unsettled))
        return None

    def _of_the_state(self, atom: Public, state: ModelState) -> Bool:
        match atom.name, atom.value:
            case "phase", "show":
                return state.unsettled
            case "phase", "over":
                return self._model.over(state)
            case "phase", "ask":
                return not_(or_(state.unsettled, self._model.over(state)))
            case "to_act", int(seat):
                return self._model.to_act(state, seat)
            case "asker", int(seat):
                return eq(state.asker, seat)
            case "addressee", int(seat):
                return eq(state.addressee, seat)
            case "named", int(card):
                return among(card, state.question)
            case "out", int(seat):
                return state.out(seat)
            case "winner", int(seat):
                return state.won(seat)
        raise AssertionError(f"no translation for {atom}")

    def _asked(self, questions: int) -> Signal:
        """The count is a saturating binary counter, so that a large number costs little."""
        width = self._most_questions.bit_length()
        keys = [("questions", place, self._world) for place in range(width)]
        bits = [self._builder.bit(key).truth for key in keys]
        asks = self._step.action.asks
        increments = and_(asks, not_(_is_at_least(bits, self._most_questions)))
        for place, key in enumerate(keys):
            flips = and_(increments, all_of(bits[:place]))
            self._builder.latch(key, False, not_(iff(bits[place], flips)))
        now = _is_at_least(bits, questions)
        return Signal(questions <= 0, or_(now, and_(asks, _is_at_least(bits, questions - 1))), now)


def most_questions(formulas: Sequence[Formula]) -> int:
    """The largest n in any ``asked(n)``."""
    atoms = (part for part in syntax.subformulas(*formulas) if isinstance(part, Public))
    return max((int(atom.value) for atom in atoms if atom.name == "asked"), default=0)


def _is_at_least(bits: Sequence[Bool], number: int) -> Bool:
    """Compares a binary number, lowest bit first, with a constant that fits in as many bits."""
    result: Bool = True
    for place, bit in enumerate(bits):
        is_needed = max(number, 0) >> place & 1
        result = and_(bit, result) if is_needed else or_(bit, result)
    return result
