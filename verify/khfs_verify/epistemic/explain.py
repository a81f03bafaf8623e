"""Which parts of a formula, as it was written, give it its value.

Why a formula has its value, part by part, with every other world that this takes.
"""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from itertools import takewhile
from typing import Any, NamedTuple

from khfs_ref import Record, Show, record_to_json
from khfs_ref.errors import listed, printable
from khfs_verify.epistemic.monotonicity import HoldsAt, trend_of, values_at
from khfs_verify.epistemic.quickxplain import grounds
from khfs_verify.epistemic.semantics import Inquiry
from khfs_verify.epistemic.witnesses import World, WorldWords, played
from khfs_verify.formulas import syntax
from khfs_verify.formulas.elaborate import Value, WrittenPart
from khfs_verify.formulas.printer import spelt, spelt_name
from khfs_verify.formulas.syntax import At, Epistemic, conjunction


class Decisive(NamedTuple):
    """Parts, each at a moment. If ``one_will_do``, any one of them settles the whole."""

    parts: list[tuple[WrittenPart, int]]
    one_will_do: bool


def decisive(clause: WrittenPart, moment: int, holds: HoldsAt) -> Decisive:
    """For a connective, a quantifier, a comparison or a past-time operator."""
    value, parts = holds(clause.formula, moment), clause.parts

    def those_that_are(wanted: bool) -> list[tuple[WrittenPart, int]]:
        return [(part, moment) for part in parts if holds(part.formula, moment) == wanted]

    def moments_when(part: WrittenPart, wanted: bool, among: range) -> Iterator[int]:
        values = zip(among, values_at(part.formula, among, holds), strict=True)
        return (earlier for earlier, its_value in values if its_value == wanted)

    match clause.operator:
        case "conjunction" | "forall":
            return Decisive(those_that_are(value), not value)
        case "disjunction" | "exists":
            return Decisive(those_that_are(value), value)
        case "comparison":
            return Decisive(those_that_are(True), False)
        case "implication" if value:
            wanted = zip(parts, (False, True), strict=True)
            return Decisive([(p, moment) for p, v in wanted if holds(p.formula, moment) == v], True)
        case "previously":
            return Decisive([(parts[0], moment - 1)] if moment else [], True)
        case "once" | "so_far" if value == (clause.operator == "once"):
            first = next(moments_when(parts[0], value, range(moment + 1)))
            return Decisive([(parts[0], first)], True)
        case "since":
            began = next(moments_when(parts[1], True, range(moment, -1, -1)), None)
            if began is None:
                return Decisive([(parts[1], moment)], False)
            broken = (
                [] if value else [next(moments_when(parts[0], False, range(began + 1, moment + 1)))]
            )
            return Decisive([(parts[1], began), *((parts[0], each) for each in broken)], False)
    return Decisive([(part, moment) for part in parts], False)


def knowledge_in(clause: WrittenPart, moment: int, holds: HoldsAt) -> list[Epistemic]:
    """What a knowledge operator comes to: for ``E``, each seat's knowledge, and for ``Kw``, the
    knowledge of whichever is so. Empty for any other clause."""
    match clause.operator, clause.formula:
        case "kw", syntax.Or((knows, knows_not)):
            found = [knows if holds(clause.parts[0].formula, moment) else knows_not]
        case "e", syntax.And(each):
            found = list(each)
        case _:
            found = [clause.formula]
    return [each for each in found if isinstance(each, Epistemic)] if _is_knowledge(clause) else []


def _is_knowledge(clause: WrittenPart) -> bool:
    return clause.operator in ("k", "kw", "e", "d", "c", "solved")


def missing_knowledge(
    clause: WrittenPart, moment: int, holds: HoldsAt
) -> tuple[Epistemic, int] | None:
    """Knowledge that is missing at some moment, and so helps to give the clause its value."""
    if _is_knowledge(clause):
        knowledge = knowledge_in(clause, moment, holds)
        return next(((each, moment) for each in knowledge if not holds(each, moment)), None)
    if not syntax.is_epistemic(clause.formula):
        return None
    found = (missing_knowledge(*part, holds) for part in decisive(clause, moment, holds).parts)
    return next(filter(None, found), None)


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


def explain(inquiry: Inquiry, text: str, clause: WrittenPart, real: World) -> Why:
    explaining = _Explaining(inquiry, text, real)
    finding = explaining.finding(clause, (0, inquiry.history.last), (0, inquiry.history.last))
    return Why(finding, tuple(explaining.others))


_Point = tuple[int, int]  # the number of a world, and a moment
_Reason = tuple[str, Sequence[str], Sequence[Finding]]  # words, details and parts


class _Explaining:
    def __init__(self, inquiry: Inquiry, text: str, real: World) -> None:
        self._inquiry, self._text, self._table = inquiry, text, inquiry.history.record
        self._words, self._worlds = WorldWords(inquiry.history), [real]
        self._findings = 0
        self.others: list[OtherWorld] = []

    def finding(self, clause: WrittenPart, at: _Point, last_named: _Point) -> Finding:
        self._findings += 1
        world, moment = self._worlds[at[0]], at[1]
        holds = partial(self._inquiry.holds, world=world)
        value, knowledge = holds(clause.formula, moment), knowledge_in(clause, moment, holds)
        if self._findings > MAX_FINDINGS and clause.parts:
            reason: _Reason = "ask for this part by itself to see why", (), ()
        elif clause.operator == "e":
            reason = self._everybody(clause, knowledge, at)
        elif knowledge:
            reason = self._knowledge(clause, knowledge[0], at)
        elif clause.tree.data == "atom":
            reason = self._atom(clause, at), (), ()
        elif clause.operator == "negation" and _is_bare(clause.parts[0]):
            reason = self._atom(clause.parts[0], at), (), ()
        else:
            reason = self._compound(clause, value, at)
        return self._found(spelt(clause, self._text, self._table), value, at, last_named, reason)

    def _found(self, text: str, value: bool, at: _Point, named: _Point, reason: _Reason) -> Finding:
        (number, moment), (words, details, parts) = at, reason
        setting = [f"in world {number}"] * (number != named[0])
        setting += [self._words.when(moment)] * (moment != named[1])
        start = "".join(f"{each}, " for each in setting)
        sentence = f"{start[:1].upper()}{start[1:]}{text} is {str(value).lower()}"
        sentence += f": {words}." if words else "."
        return Finding(text, value, number, moment, sentence, tuple(details), tuple(parts))

    def _atom(self, clause: WrittenPart, at: _Point) -> str:
        world, now, words = self._worlds[at[0]], self._inquiry.history.moments[at[1]], self._words
        if isinstance(clause.formula, At):
            card = clause.formula.card
            is_there = world.says(clause.formula)
            return "" if is_there else f"{words.cards([card])} is {words.where(card, world)}"
        if clause.operator in ("asks", "accuses", "shows", "guessed", "passes", "lapsed"):
            return f'"{words.events(at[1], world)}"' if now.action else "nothing has happened yet"
        if clause.operator in ("asker", "named") and now.asker is not None:
            return (
                f"the last question is by {words.seats([now.asker])}, for {words.cards(now.named)}"
            )
        return _questions(now.asked) if clause.operator in ("asker", "named", "asked") else ""

    def _compound(self, clause: WrittenPart, value: bool, at: _Point) -> _Reason:
        holds = partial(self._inquiry.holds, world=self._worlds[at[0]])
        parts, one_will_do = decisive(clause, at[1], holds)
        words = self._summary(clause, value, [part for part, _ in parts], at[1])
        if clause.operator in ("forall", "exists", "comparison") and not one_will_do:
            parts = [(part, moment) for part, moment in parts if self._says_more(part, at)]
            words += f" (the first {MAX_CASES} follow)" * (len(parts) > MAX_CASES)
            parts = parts[:MAX_CASES]
        shown = parts[:1] if one_will_do else parts
        return words, (), [self.finding(part, (at[0], moment), at) for part, moment in shown]

    def _says_more(self, case: WrittenPart, at: _Point) -> bool:
        """A bare atom, or an implication whose premise is false, adds nothing to its name."""
        if case.operator == "implication":
            return self._inquiry.holds(case.parts[0].formula, at[1], self._worlds[at[0]])
        return not _is_bare(case.parts[0] if case.operator == "negation" else case)

    def _summary(
        self, clause: WrittenPart, value: bool, parts: list[WrittenPart], moment: int
    ) -> str:
        verb = "holds" if value else "fails"
        match clause.operator, value:
            case ("forall", True) | ("exists", False):
                return f"it {verb} for all of {self._cases(clause, parts)}"
            case "forall" | "exists", _:
                return f"it {verb} for {self._cases(clause, parts)}"
            case "comparison", _:
                return "; ".join(self._quantities(clause, parts, moment))
            case "previously", _ if not parts:
                return "there is no earlier moment"
            case ("once", False) | ("so_far", True):
                return f"its part has {'held at every' if value else 'held at no'} moment so far"
            case "since", _ if not value and len(parts) == 1:
                return "the second part has never held"
            case "since", True:
                return "the second part has held, and the first at every moment after"
        return ""

    def _cases(self, clause: WrittenPart, cases: list[WrittenPart], variable: str = "") -> str:
        variable = variable or clause.tree.children[1]
        names = (spelt_name(case.bound[variable.casefold()], self._table) for case in cases)
        return printable(f"{variable} = {listed(names)}")

    def _quantities(self, clause: WrittenPart, true: list[WrittenPart], moment: int) -> list[str]:
        said = []
        for quantity in clause.tree.children[::2]:
            if quantity.data == "questions":
                said.append(_questions(self._inquiry.history.moments[moment].asked))
            elif quantity.data == "count":
                variable, _, body = quantity.children
                cases = [case for case in true if case.tree is body]
                which = f", for {self._cases(clause, cases, variable)}" if cases else ""
                said.append(f"the count is {len(cases)}{which}")
        return said

    def _everybody(self, clause: WrittenPart, each: list[Epistemic], at: _Point) -> _Reason:
        world, body = self._worlds[at[0]], spelt(clause.parts[0], self._text, self._table)
        ignorant = [known for known in each if not self._inquiry.holds(known, at[1], world)]
        parts = []
        for known in ignorant[:1] or each:
            name = printable(spelt_name(Value("seat", known.seats[0]), self._table))
            reason = self._knowledge(clause, known, at, with_body=known is each[-1])
            parts.append(self._found(f"K({name}, {body})", not ignorant, at, at, reason))
        seats = self._words.seats([known.seats[0] for known in ignorant or each])
        return f"it is {'not ' * bool(ignorant)}known to {seats}", (), parts

    def _knowledge(
        self, clause: WrittenPart, knowledge: Epistemic, at: _Point, with_body: bool = True
    ) -> _Reason:
        if not self._inquiry.holds(knowledge, at[1], self._worlds[at[0]]):
            return self._ignorance(clause, knowledge, at)
        words, details = self._certainty(knowledge, at)
        is_plain = clause.operator != "kw" and not any(map(syntax.is_epistemic, _bodies(clause)))
        bodies = clause.parts if with_body and not is_plain else ()
        return words, details, [self.finding(body, at, at) for body in bodies]

    def _certainty(self, knowledge: Epistemic, at: _Point) -> tuple[str, list[str]]:
        """What cannot be unlearnt is explained as it stood when it was learnt."""
        inquiry, words, world, moment = self._inquiry, self._words, self._worlds[at[0]], at[1]
        before = values_at(knowledge, range(moment)[::-1], partial(inquiry.holds, world=world))
        began = moment - sum(takewhile(bool, before))
        moment, then = (
            (began, "At that moment") if trend_of(knowledge).stays_true else (moment, "Now")
        )
        if isinstance(knowledge, syntax.Solved):
            value = conjunction(At(card, None) for card in world.solution)
            what = f"the solution {words.cards(world.solution)}"
        else:
            value, what = inquiry.value(knowledge.part, moment), "it"
        if value is syntax.TRUE:
            return "it is there for all to see", []
        since, seats = f"{what} has been known since {words.point(began)}", knowledge.seats
        if isinstance(knowledge, syntax.Common):
            if not inquiry.holds(syntax.Knows((), knowledge.part), moment, world):
                chains = f"No chain of doubts among {words.seats(seats)} leads to a world"
                return f"{since}. {chains} where it fails", []
            seats = ()
        deals, moments, beside_public = grounds(inquiry, seats, value, moment, world)
        every = f"all {deals:,} deals" if deals > 1 else "the one deal"
        given = [f"the hand{'s' * (len(seats) > 1)} of {words.seats(seats)}"] * bool(seats)
        given += ["what is public"] * beside_public + ["these events"] * bool(moments)
        return (
            f"{since}. {then} it holds in {every} that {words.knowers(seats)} cannot rule out, "
            f"as follows from {listed(given or ['the rules'])}"
        ), self._quoted(moments, world, seats)

    def _quoted(self, moments: list[int], world: World, seats: tuple[int, ...]) -> list[str]:
        lines: list[str] = []
        for moment in moments:
            events = self._words.events(moment, world, seats)
            action = self._inquiry.history.moments[moment].action
            if isinstance(action, Show) and moment - 1 in moments:
                lines[-1] += f"; {events}"
            else:
                lines.append(f"{self._words.place(moment)}: {events}")
            state = self._inquiry.history.entries[moment][0].state
            if state.phase == "show" and moment + 1 not in moments:
                lines[-1] += f"; {self._words.seats([state.shower])} owes a card"
        return lines

    def _ignorance(self, clause: WrittenPart, knowledge: Epistemic, at: _Point) -> _Reason:
        (number, moment), links = at, list[str]()
        for seats, world in self._inquiry.doubts(knowledge, moment, self._worlds[number]):
            setting = f"in world {number}, " * bool(links)
            number = self._numbered(world, number, seats)
            links.append(f"{setting}{self._words.knowers(seats)} cannot rule out world {number}")
        parts = [self.finding(body, (number, moment), at) for body in clause.parts]
        if isinstance(knowledge, syntax.Solved):
            solution = self._words.cards(self._worlds[number].solution)
            return f"{links[0]}, where the solution is {solution}", (), ()
        if len(links) > 1:
            return f"a chain of {len(links)} doubts leads to a world where it fails", links, parts
        if clause.operator == "kw":
            parts.insert(0, self.finding(clause.parts[0], at, at))
        return links[0] if links else "what is false cannot be known", (), parts

    def _numbered(self, world: World, like: int, seats: tuple[int, ...]) -> int:
        self._worlds.append(world)
        differences = tuple(self._words.differences(world, self._worlds[0]))
        record = played(world, self._inquiry.history)
        self.others.append(OtherWorld(len(self._worlds) - 1, like, seats, differences, record))
        return len(self._worlds) - 1


def _is_bare(clause: WrittenPart) -> bool:
    return clause.tree.data == "atom" and clause.operator != "solved"


def _bodies(clause: WrittenPart) -> list[syntax.Formula]:
    return [part.formula for part in clause.parts]


def _questions(number: int) -> str:
    return f"{number} question{' has' if number == 1 else 's have'} been asked"
