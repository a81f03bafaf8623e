"""Why a formula has its value: a tree of findings that follows the formula as it was written.

A compound formula is explained by the parts that decide its value. Knowledge that is there is
explained by the events that imply it (:mod:`.quickxplain`). Knowledge that is missing is explained
by another world (:mod:`.witnesses`), in which the explanation goes on. Every value that a finding
states is computed by the evaluator, as the query's own is.
"""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from typing import Any, NamedTuple

from khfs_ref import Record, Show, record_to_json
from khfs_ref.errors import listed, printable
from khfs_verify.epistemic.history import World
from khfs_verify.epistemic.monotonicity import HoldsAt, monotonicity_of, values_at
from khfs_verify.epistemic.quickxplain import justify
from khfs_verify.epistemic.semantics import Evaluator
from khfs_verify.epistemic.witnesses import Edge, refuting_path
from khfs_verify.epistemic.wording import Wording
from khfs_verify.formulas import syntax
from khfs_verify.formulas.elaborate import KNOWLEDGE_OPERATORS, Value, WrittenPart
from khfs_verify.formulas.printer import part_to_text, value_to_text
from khfs_verify.formulas.syntax import At, Epistemic, Formula, conjunction, is_epistemic, leaves

MAX_CASES = 6  # of one quantifier or count that are explained; all are named
MAX_FINDINGS = 60


@dataclass(frozen=True)
class Finding:
    """A part of the formula has this ``value`` in that ``world`` (0 is the real game) and at that
    ``moment`` (0 is the deal). ``sentence`` says so and why, ``details`` quotes the events or gives
    the chain that it cites, and ``parts`` goes on."""

    formula: str
    value: bool
    world: int
    moment: int
    sentence: str
    details: tuple[str, ...] = ()
    parts: tuple["Finding", ...] = ()


@dataclass(frozen=True)
class OtherWorld:
    """``seats`` together cannot tell this world from the one numbered ``like``."""

    number: int
    like: int
    seats: tuple[int, ...]
    differences: tuple[str, ...]
    record: Record


@dataclass(frozen=True)
class Why:
    """The explanation of a query's value. Each world's ``differences`` are from the real game."""

    finding: Finding
    worlds: tuple[OtherWorld, ...]

    def to_json(self) -> dict[str, Any]:
        """The key ``why`` of ``khfs query --why --json``."""
        worlds = [{**vars(each), "record": record_to_json(each.record)} for each in self.worlds]
        return {**asdict(self.finding), "worlds": worlds}


def explain(evaluator: Evaluator, written: WrittenPart, real: World) -> Why:
    """Explain the formula at the end of the real game."""
    explainer = _Explainer(evaluator, real)
    end = _Point(0, evaluator.history.last)
    finding = explainer.finding(written, end, end)
    return Why(finding, tuple(explainer.other_worlds))


class Missing(NamedTuple):
    """The written ``part`` is false at that ``moment``, for want of this ``knowledge``."""

    part: WrittenPart
    knowledge: Epistemic
    moment: int


def missing_knowledge(written: WrittenPart, moment: int, holds: HoldsAt) -> Missing | None:
    """The first knowledge whose absence helps to decide the formula's value."""
    if written.operator in KNOWLEDGE_OPERATORS:
        knowledge = _knowledge_in(written, moment, holds)
        absent = (each for each in knowledge if not holds(each, moment))
        return next((Missing(written, each, moment) for each in absent), None)
    if not is_epistemic(written.formula):
        return None
    deciding = _deciding_parts(written, moment, holds)
    found = (missing_knowledge(part, when, holds) for part, when in deciding.parts)
    return next(filter(None, found), None)


# Which parts decide a value.


class _Deciding(NamedTuple):
    """Parts, each at a moment. If ``one_will_do``, any one of them decides the whole."""

    parts: list[tuple[WrittenPart, int]]
    one_will_do: bool = False


def _deciding_parts(written: WrittenPart, moment: int, holds: HoldsAt) -> _Deciding:
    """For a connective, a quantifier, a comparison or a past-time operator."""
    value = holds(written.formula, moment)
    parts = written.parts

    def those_that_are(wanted: bool, among: Sequence[WrittenPart]) -> list[tuple[WrittenPart, int]]:
        return [(part, moment) for part in among if holds(part.formula, moment) == wanted]

    def moments_when(part: WrittenPart, wanted: bool, among: range) -> Iterator[int]:
        values = zip(among, values_at(part.formula, among, holds), strict=True)
        return (earlier for earlier, its_value in values if its_value == wanted)

    match written.operator, value:
        case "conjunction" | "forall", _:
            return _Deciding(those_that_are(value, parts), one_will_do=not value)
        case "disjunction" | "exists", _:
            return _Deciding(those_that_are(value, parts), one_will_do=value)
        case "comparison", _:
            return _Deciding(those_that_are(True, parts))
        case "implication", True:
            reasons = those_that_are(False, parts[:1]) + those_that_are(True, parts[1:])
            return _Deciding(reasons, one_will_do=True)
        case "previously", _:
            return _Deciding([(parts[0], moment - 1)] if moment else [])
        case ("once", True) | ("so_far", False):
            first = next(moments_when(parts[0], value, range(moment + 1)))
            return _Deciding([(parts[0], first)])
        case "since", _:
            kept, began = parts
            latest = next(moments_when(began, True, range(moment, -1, -1)), None)
            if latest is None:
                return _Deciding([(began, moment)])
            if value:
                return _Deciding([(began, latest)])
            broken = next(moments_when(kept, False, range(latest + 1, moment + 1)))
            return _Deciding([(began, latest), (kept, broken)])
    return _Deciding([(part, moment) for part in parts])


def _knowledge_in(written: WrittenPart, moment: int, holds: HoldsAt) -> list[Epistemic]:
    """What a knowledge operator asks for: of ``E``, each seat's ``K``; of ``Kw``, the ``K`` of
    whichever is so; of any other, itself."""
    match written.operator, written.formula:
        case "kw", syntax.Or((knows, knows_not)):
            found = [knows if holds(written.parts[0].formula, moment) else knows_not]
        case "e", syntax.And(of_each_seat):
            found = list(of_each_seat)
        case _:
            found = [written.formula]
    return [each for each in found if isinstance(each, Epistemic)]


# The findings.


class _Point(NamedTuple):
    """A world, by its number in the explanation, and a moment."""

    world: int
    moment: int


class _Reason(NamedTuple):
    """The end of a finding's sentence, and its ``details`` and ``parts``."""

    words: str
    details: Sequence[str] = ()
    parts: Sequence[Finding] = ()


class _Explainer:
    """One explanation in the making. It numbers the worlds as it meets them."""

    def __init__(self, evaluator: Evaluator, real: World) -> None:
        self.other_worlds: list[OtherWorld] = []
        self._evaluator = evaluator
        self._history = evaluator.history
        self._words = Wording(evaluator.history)
        self._worlds = [real]
        self._findings_made = 0

    def finding(self, written: WrittenPart, at: _Point, parent: _Point) -> Finding:
        """The sentence names its world and moment only where they differ from the ``parent``'s."""
        self._findings_made += 1
        value = self._holds(written.formula, at)
        if self._findings_made > MAX_FINDINGS and written.parts:
            reason = _Reason("ask for this part by itself to see why")
        elif written.body:
            meaning = self.finding(written.body, at, at)
            reason = _Reason("it is defined as follows", parts=[meaning])
        elif written.operator in KNOWLEDGE_OPERATORS:
            knowledge = _knowledge_in(written, at.moment, self._holds_in(at.world))
            if written.operator == "e":
                reason = self._everybody(written, knowledge, at)
            else:
                reason = self._knowledge(written, knowledge[0], at)
        elif atom := _atom_of_literal(written):
            reason = _Reason(self._atom(atom, at))
        else:
            reason = self._compound(written, value, at)
        return self._worded(self._text_of(written), value, at, parent, reason)

    def _worded(
        self, text: str, value: bool, at: _Point, parent: _Point, reason: _Reason
    ) -> Finding:
        setting = ""
        if at.world != parent.world:
            setting += f"in world {at.world}, "
        if at.moment != parent.moment:
            setting += f"{self._words.when(at.moment)}, "
        sentence = f"{setting[:1].upper()}{setting[1:]}{text} is {str(value).lower()}"
        sentence += f": {reason.words}." if reason.words else "."
        details = tuple(reason.details)
        return Finding(text, value, at.world, at.moment, sentence, details, tuple(reason.parts))

    def _holds(self, formula: Formula, at: _Point) -> bool:
        return self._evaluator.holds(formula, at.moment, self._worlds[at.world])

    def _holds_in(self, world: int) -> HoldsAt:
        return partial(self._evaluator.holds, world=self._worlds[world])

    def _text_of(self, written: WrittenPart) -> str:
        return part_to_text(written, self._history.record)

    def _atom(self, atom: WrittenPart, at: _Point) -> str:
        """The fact behind an atom, unless the atom says it all."""
        words = self._words
        world = self._worlds[at.world]
        now = self._history.moments[at.moment]
        if isinstance(atom.formula, At) and not world.satisfies(atom.formula):
            return f"{words.card(atom.formula.card)} is {words.where(atom.formula.card, world)}"
        if atom.operator == "face_down" and isinstance(atom.formula, syntax.And):
            (card,) = {cell.card for cell in leaves(atom.formula) if isinstance(cell, At)}
            if world.places[card] <= world.centre:
                return f"{words.card(card)} is {words.where(card, world)}"
        if atom.operator in ("asks", "accuses", "shows", "guessed", "passes", "lapsed"):
            if now.action is None:
                return "nothing has happened yet"
            return f'"{words.events(at.moment, world)}"'
        if atom.operator in ("asker", "named") and now.asker is not None:
            return f"the last question is by {words.seat(now.asker)}, for {words.spaced(now.named)}"
        if atom.operator == "addressee" and now.addressee is not None:
            return f"the last question is put to {words.seat(now.addressee)}"
        if atom.operator == "addressee" and now.asked:
            return "only under answers=chosen is a question put to one seat"
        is_of_questions = atom.operator in ("asker", "addressee", "named", "asked")
        return _questions(now.asked) if is_of_questions else ""

    def _compound(self, written: WrittenPart, value: bool, at: _Point) -> _Reason:
        parts, one_will_do = _deciding_parts(written, at.moment, self._holds_in(at.world))
        words = self._summary(written, value, [part for part, _ in parts], at.moment)
        if one_will_do:
            parts = parts[:1]
        elif written.operator in ("forall", "exists", "comparison"):
            parts = [(case, moment) for case, moment in parts if self._is_worth_telling(case, at)]
            if len(parts) > MAX_CASES:
                words += f" (the first {MAX_CASES} follow)"
                parts = parts[:MAX_CASES]
        findings = [self.finding(part, _Point(at.world, moment), at) for part, moment in parts]
        return _Reason(words, parts=findings)

    def _is_worth_telling(self, case: WrittenPart, at: _Point) -> bool:
        """The summary has said all there is to say of a literal, or of a vacuous implication."""
        if case.operator == "implication":
            return self._holds(case.parts[0].formula, at)
        return _atom_of_literal(case) is None

    def _summary(
        self, written: WrittenPart, value: bool, deciding: list[WrittenPart], moment: int
    ) -> str:
        verb = "holds" if value else "fails"
        match written.operator, value:
            case ("forall", True) | ("exists", False):
                return f"it {verb} for all of {self._cases(written.tree.children[1], deciding)}"
            case "forall" | "exists", _:
                return f"it {verb} for {self._cases(written.tree.children[1], deciding)}"
            case "comparison", _:
                return "; ".join(self._quantities(written, deciding, moment))
            case "previously", _ if not deciding:
                return "there is no earlier moment"
            case "once", False:
                return "its part has held at no moment so far"
            case "so_far", True:
                return "its part has held at every moment so far"
            case "since", False if len(deciding) == 1:
                return "the second part has never held"
            case "since", True:
                return "the second part has held, and the first at every moment after"
        return ""

    def _cases(self, variable: str, cases: list[WrittenPart]) -> str:
        """``s = North and South``."""
        table = self._history.record
        values = (value_to_text(case.bound[variable.casefold()], table) for case in cases)
        return printable(f"{variable} = {listed(values)}")

    def _quantities(
        self, comparison: WrittenPart, true_cases: list[WrittenPart], moment: int
    ) -> Iterator[str]:
        """The value of each side that is not a plain number."""
        left, _, right = comparison.tree.children
        for side in (left, right):
            if side.data == "questions":
                yield _questions(self._history.moments[moment].asked)
            elif side.data == "count":
                variable, _, body = side.children
                cases = [case for case in true_cases if case.tree is body]
                which = f", for {self._cases(variable, cases)}" if cases else ""
                yield f"the count is {len(cases)}{which}"

    def _everybody(self, written: WrittenPart, knowledge: list[Epistemic], at: _Point) -> _Reason:
        """``E`` is explained by the first seat that does not know, or else by every seat."""
        body = self._text_of(written.parts[0])
        missing = [each for each in knowledge if not self._holds(each, at)]
        parts = []
        for each in missing[:1] or knowledge:
            seat = printable(value_to_text(Value("seat", each.seats[0]), self._history.record))
            reason = self._knowledge(written, each, at, with_body=each is knowledge[-1])
            parts.append(self._worded(f"K({seat}, {body})", not missing, at, at, reason))
        seats = self._words.viewers(each.seats[0] for each in missing or knowledge)
        verdict = "not known" if missing else "known"
        return _Reason(f"it is {verdict} to {seats}", parts=parts)

    def _knowledge(
        self, written: WrittenPart, knowledge: Epistemic, at: _Point, with_body: bool = True
    ) -> _Reason:
        if not self._holds(knowledge, at):
            return self._not_known(written, knowledge, at)
        reason = self._known(knowledge, at)
        # That a plain body is true goes without saying. Under Kw it may be either.
        is_nested = any(is_epistemic(body.formula) for body in written.parts)
        if with_body and (is_nested or written.operator == "kw"):
            return reason._replace(parts=[self.finding(body, at, at) for body in written.parts])
        return reason

    def _known(self, knowledge: Epistemic, at: _Point) -> _Reason:
        """Knowledge that cannot be lost is explained as it stood when it was gained."""
        words = self._words
        world = self._worlds[at.world]
        began = self._known_since(knowledge, at)
        stays_true = monotonicity_of(knowledge).stays_true
        moment = began if stays_true else at.moment
        if isinstance(knowledge, syntax.Solved):
            known = conjunction(At(card, None) for card in world.solution)
            subject = f"the solution {words.spaced(world.solution)}"
        else:
            known = self._evaluator.residual(knowledge.part, moment)
            subject = "it"
        if known is syntax.TRUE:
            return _Reason("it is there for all to see")
        opening = f"{subject} has been known since {words.moment(began)}"
        seats = knowledge.seats
        if isinstance(knowledge, syntax.Common):
            if not self._evaluator.holds(syntax.Knows((), knowledge.part), moment, world):
                chains = f"No chain of doubts among {words.viewers(seats)} leads to a world"
                return _Reason(f"{opening}. {chains} where it fails")
            seats = ()  # it is common because even a spectator knows it
        deals, moments, needs_public = justify(self._evaluator, seats, known, moment, world)
        then = "At that moment" if stays_true else "Now"
        every = f"all {deals:,} deals" if deals > 1 else "the one deal"
        premises = []
        if seats:
            premises.append(
                f"the {'hands' if len(seats) > 1 else 'hand'} of {words.viewers(seats)}"
            )
        if needs_public:
            premises.append("what is public")
        if moments:
            premises.append("these events")
        return _Reason(
            f"{opening}. {then} it holds in {every} that {words.knowers(seats)} cannot rule out, "
            f"as follows from {listed(premises or ['the rules'])}",
            self._quoted(moments, world, seats),
        )

    def _known_since(self, knowledge: Epistemic, at: _Point) -> int:
        """The moment from which the knowledge has held without a break."""
        began = at.moment
        for held in values_at(knowledge, range(at.moment)[::-1], self._holds_in(at.world)):
            if not held:
                break
            began -= 1
        return began

    def _quoted(self, moments: list[int], world: World, seats: tuple[int, ...]) -> list[str]:
        """These moments as the seats saw them, with a question and its answers on one line."""
        lines: list[str] = []
        for moment in moments:
            events = self._words.events(moment, world, seats)
            action = self._history.entries[moment][0]
            if isinstance(action.event, Show) and moment - 1 in moments:
                lines[-1] += f"; {events}"
            else:
                lines.append(f"{self._words.citation(moment)}: {events}")
            if action.state.phase == "show" and moment + 1 not in moments:
                lines[-1] += f"; {self._words.seat(action.state.shower)} owes a card"
        return lines

    def _not_known(self, written: WrittenPart, knowledge: Epistemic, at: _Point) -> _Reason:
        """Follow a path to a world that refutes the knowledge, and explain the body there."""
        number = at.world
        steps: list[str] = []
        for edge in refuting_path(self._evaluator, knowledge, at.moment, self._worlds[number]):
            setting = f"in world {number}, " if steps else ""
            number = self._add_world(edge, like=number)
            knowers = self._words.knowers(edge.seats)
            steps.append(f"{setting}{knowers} cannot rule out world {number}")
        if isinstance(knowledge, syntax.Solved):
            solution = self._words.spaced(self._worlds[number].solution)
            return _Reason(f"{steps[0]}, where the solution is {solution}")
        (body,) = written.parts
        parts = [self.finding(body, _Point(number, at.moment), at)]
        if len(steps) > 1:
            words = f"a chain of {len(steps)} doubts leads to a world where it fails"
            return _Reason(words, steps, parts)
        if written.operator == "kw":
            parts.insert(0, self.finding(body, at, at))
        return _Reason(steps[0] if steps else "what is false cannot be known", parts=parts)

    def _add_world(self, edge: Edge, like: int) -> int:
        """Give the edge's world the next number."""
        number = len(self._worlds)
        self._worlds.append(edge.world)
        differences = tuple(self._words.differences(edge.world, self._worlds[0]))
        record = edge.world.record(self._history)
        self.other_worlds.append(OtherWorld(number, like, edge.seats, differences, record))
        return number


def _atom_of_literal(written: WrittenPart) -> WrittenPart | None:
    """The atom, if this is an atom of the language other than ``solved``, or its negation."""
    atom = written.parts[0] if written.operator == "negation" else written
    is_plain = atom.tree.data == "atom" and atom.operator != "solved" and not atom.body
    return atom if is_plain else None


def _questions(number: int) -> str:
    return f"{number} question{' has' if number == 1 else 's have'} been asked"
