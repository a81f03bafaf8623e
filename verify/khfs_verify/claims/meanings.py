"""What a formula without knowledge means in the model."""

from collections.abc import Sequence

from khfs_verify.claims import signals
from khfs_verify.claims.signals import Circuitry, Signal
from khfs_verify.claims.symbolic import PossibleWorld
from khfs_verify.formulas import syntax
from khfs_verify.formulas.syntax import Formula, Public, Secret
from khfs_verify.model.logic import Bool, all_of, among, and_, eq, iff, not_, or_
from khfs_verify.model.play import ModelState
from khfs_verify.model.runs import Step
from khfs_verify.model.sight import OUTSIDE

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
                return signals.every(parts)
            case syntax.Or():
                return signals.some(parts)
            case syntax.AtLeast(number):
                return signals.at_least(number, parts)
            case syntax.Previously():
                return self._circuitry.previously((formula, self._world), parts[0])
            case syntax.Since():
                return self._circuitry.since((formula, self._world), *parts)
            case syntax.At(card, seat):
                deal = self._world.deal
                is_there = deal.hidden(card) if seat is None else deal.holds(seat, card)
                return signals.steady(is_there, frozenset({card}))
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
