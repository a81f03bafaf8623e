"""What the names in a formula stand for at one table: seats, cards, and sets of them.

Comparisons of numbers, counts and ``questions``, put in terms of AtLeast and ``asked``.

From a parse tree to a formula about one table: names resolved, quantifiers written out.
"""

import json
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any, NamedTuple

from lark import Token

from khfs_ref import BadInput, Record, Rules
from khfs_ref.errors import InputWarning, quote
from khfs_verify.bridge import card_numbers, typed_card
from khfs_verify.formulas import syntax
from khfs_verify.formulas.parser import ATOMS, MAX_DEPTH, forms_of, parse_tree, refuse, refuse_depth
from khfs_verify.formulas.syntax import (
    TRUE,
    And,
    Formula,
    Knows,
    Not,
    Or,
    Public,
    Since,
    at_least,
    conjunction,
    constant,
    disjunction,
    negation,
)

_MOST_DIGITS = 9


class Value(NamedTuple):
    sort: str  # seat, card, spectator, phase or number
    value: Any


Bindings = dict[str, Value]  # by the variable's name in lower case


def whole_number(text: str) -> int:
    if not (text.isascii() and text.isdigit()) or len(text) > _MOST_DIGITS:
        raise BadInput(f"expected a number of questions, not {quote(text)}")
    return int(text)


class Names:
    def __init__(self, text: str, table: Record) -> None:
        self._text, self._table, self._deck = text, table, table.rules.deck
        self._card = cache(lambda name: typed_card(self._deck, name))
        self._seat = cache(self._find_seat)
        self.named_cards: set[int] = set()

    def value(self, tree: Any, sort: str, bound: Bindings) -> Value:
        """A variable hides a player, and a player hides the spectator."""
        with self._spelling(tree) as name:
            if variable := bound.get(name.casefold()):
                if variable.sort not in sort:
                    wanted = sort.removesuffix(" or spectator")
                    raise BadInput(f"{quote(name)} is a {variable.sort}, where a {wanted} belongs")
                return variable
            if sort == "phase":
                if name.casefold() not in ("ask", "show", "over"):
                    raise BadInput(f"a phase is ask, show or over, not {quote(name)}")
                return Value(sort, name.casefold())
            if sort == "number":
                return Value(sort, whole_number(name))
            is_player = name.casefold() in map(str.casefold, self._table.names or ())
            if name.casefold() == "spectator" and not is_player and "card" not in sort:
                if "spectator" not in sort:
                    raise BadInput("the spectator stands only in K, Kw and solved")
                return Value("spectator", None)
            is_seat = is_player or (name.isascii() and name.isdigit())
            if "card" not in sort or (sort != "card" and is_seat):
                return Value("seat", self._seat(name))
            self.named_cards.add(card := self._card(name))
            return Value("card", card)

    def _find_seat(self, name: str) -> int:
        seat = self._table.seat_of(name, prefer_number=True)
        try:
            self._table.seat_of(name)
        except BadInput:
            warnings.warn(
                f"in a formula {name} is the seat of {quote(self._table.name_of(seat))}; "
                f'for the player called {name}, write "name:{name}" with its quotes',
                InputWarning,
                stacklevel=1,
            )
        return seat

    def domain(self, tree: Any) -> list[Value]:
        deck = self._deck
        domains = {"cards": deck.cards, **dict(zip(deck.kind_names, deck.kinds, strict=True))}
        with self._spelling(tree) as name:
            if name.casefold() in ("seats", "players") and name not in domains:
                return [Value("seat", seat) for seat in range(self._table.players)]
            spelt = [d for d in domains if name.casefold() in (d.casefold(), d.casefold() + "s")]
            if not spelt:
                known = ", ".join(["seats", *domains])
                raise BadInput(f"expected one of {known}, not {quote(name)}")
            cards = domains.get(name) or domains[spelt[0]]
            return [Value("card", card) for card in card_numbers(deck, cards)]

    @contextmanager
    def _spelling(self, tree: Any) -> Iterator[str]:
        """The text of a name. A complaint about it gets its column."""
        first = tree.children[0]
        try:
            yield json.loads(first) if first.type == "STRING" else " ".join(tree.children)
        except json.JSONDecodeError:
            refuse(self._text, first.start_pos, "a quoted name has a bad escape")
        except BadInput as error:
            refuse(self._text, first.start_pos, str(error))


class Quantity(NamedTuple):
    """A number, or how many of ``counted`` are true, or the number of questions."""

    number: int = 0
    counted: tuple[Formula, ...] = ()
    is_questions: bool = False


def compared(left: Quantity, sign: str, right: Quantity) -> Formula:
    no_less, no_more = _no_less(left, right), _no_less(right, left)
    return {
        "<": negation(no_less),
        "<=": no_more,
        "=": conjunction((no_less, no_more)),
        ">=": no_less,
        ">": negation(no_more),
    }[sign]


def _no_less(left: Quantity, right: Quantity) -> Formula:
    if not (left.is_questions or right.is_questions):
        # Taking away the true ones of some is adding the false ones, and taking away them all.
        needed = right.number + len(right.counted) - left.number
        return at_least(needed, (*left.counted, *map(negation, right.counted)))
    if left.is_questions and right.is_questions:
        return constant(True)
    if left.is_questions:
        return conjunction(
            disjunction((negation(reached), _asked(n))) for n, reached in _levels(right)
        )
    return disjunction(
        conjunction((reached, negation(_asked(n + 1)))) for n, reached in _levels(left)
    )


def _levels(quantity: Quantity) -> list[tuple[int, Formula]]:
    """Each value that it can have, with the formula that says it has at least that."""
    counts = range(len(quantity.counted) + 1)
    return [(quantity.number + n, at_least(n, quantity.counted)) for n in counts]


def _asked(number: int) -> Formula:
    return Public("asked", number) if number else constant(True)


MAX_PARTS = 20_000


class WrittenPart(NamedTuple):
    """A part of a formula as it was written: its ``operator`` in lower case, the parse ``tree``,
    and what its variables stand for. A quantifier or a count has a part for each value."""

    operator: str
    formula: Formula
    parts: tuple["WrittenPart", ...]
    tree: Any
    bound: Bindings


class Reading(NamedTuple):
    """The formula treats alike all the cards of a kind that are not among ``named_cards``."""

    formula: Formula
    named_cards: frozenset[int]
    clause: WrittenPart


def read_formula(text: str, table: Record, *, without_knowledge: str = "") -> Reading:
    """``table`` gives the deck, the seats and their names. Raises :class:`BadInput`.

    ``without_knowledge`` says what the formula is, such as "a house rule", if it may use none.
    """
    reader = _Reader(text, table, without_knowledge)
    clause = reader.clause(parse_tree(text), {}, 0)
    return Reading(clause.formula, frozenset(reader.names.named_cards), clause)


def table_of(rules: Rules, players: int, names: tuple[str, ...] | None = None) -> Record:
    """A record in which nothing has happened, to read formulas against."""
    return Record(rules, players, None, (None,) * players, names=names)


_Meaning = tuple[str, Formula, Sequence[WrittenPart]]


class _Reader:
    def __init__(self, text: str, table: Record, without_knowledge: str) -> None:
        self._text, self._without_knowledge = text, without_knowledge
        self._seats = tuple(range(table.players))
        self._parts = 0
        self.names = Names(text, table)

    def clause(self, tree: Any, bound: Bindings, depth: int) -> WrittenPart:
        if depth > MAX_DEPTH:
            refuse_depth(self._text, tree.meta.start_pos)
        self._parts += 1
        if self._parts > MAX_PARTS:
            raise BadInput(
                f"with its quantifiers written out, a formula has at most {MAX_PARTS:,} parts"
            )
        operator, formula, parts = self._meaning(tree, bound, depth + 1)
        return WrittenPart(operator, formula, tuple(parts), tree, bound)

    def _meaning(self, tree: Any, bound: Bindings, depth: int) -> _Meaning:
        match tree.data, tree.children:
            case "atom", [word, *names]:
                return word.casefold(), self._atom(word, names, bound), ()
            case "quantified", [word, variable, domain, body]:
                cases = self._cases(variable, domain, body, bound, depth)
                joined = And if word.casefold() == "forall" else Or
                return word.casefold(), joined(tuple(case.formula for case in cases)), cases
            case "comparison", [left, sign, right]:
                one, ones = self._quantity(left, bound, depth)
                other, others = self._quantity(right, bound, depth)
                return "comparison", compared(one, sign, other), [*ones, *others]
            case "knows" | "among", [word, who, body]:
                self._allow_knowledge(word)
                seats, part = self._knowers(who, bound), self.clause(body, bound, depth)
                return word.casefold(), _knowledge(word.casefold(), seats, part.formula), [part]
            case "past", [word, body]:
                operator, bodies = word.casefold(), [body]
            case _:
                operator, bodies = str(tree.data), tree.children
        parts = [self.clause(body, bound, depth) for body in bodies]
        return operator, _connected(operator, tuple(part.formula for part in parts)), parts

    def _cases(
        self, variable: Token, domain: Any, body: Any, bound: Bindings, depth: int
    ) -> list[WrittenPart]:
        each = ({**bound, variable.casefold(): value} for value in self.names.domain(domain))
        return [self.clause(body, bindings, depth) for bindings in each]

    def _quantity(
        self, tree: Any, bound: Bindings, depth: int
    ) -> tuple[Quantity, list[WrittenPart]]:
        match tree.data, tree.children:
            case "count", [variable, domain, body]:
                cases = self._cases(variable, domain, body, bound, depth)
                return Quantity(counted=tuple(case.formula for case in cases)), cases
            case "number", _:
                return Quantity(self.names.value(tree, "number", {}).value), []
        return Quantity(is_questions=True), []

    def _knowers(self, who: Any, bound: Bindings) -> tuple[int, ...]:
        if who is None:
            return self._seats
        if who.data == "group":
            return tuple(sorted({self.names.value(m, "seat", bound).value for m in who.children}))
        return _viewer(self.names.value(who, "seat or spectator", bound))

    def _allow_knowledge(self, word: Token) -> None:
        if self._without_knowledge:
            cause = f"{self._without_knowledge} cannot speak of knowledge, as {word} does"
            refuse(self._text, word.start_pos, cause)

    def _atom(self, word: Token, names: list[Any], bound: Bindings) -> Formula:
        name = word.casefold()
        sorts = next((form for form in ATOMS[name] if len(form) == len(names)), None)
        if sorts is None:
            refuse(self._text, word.start_pos, f"the form is {forms_of(name)}")
        values = [self.names.value(*each, bound) for each in zip(names, sorts, strict=True)]
        match name, [each.value for each in values]:
            case "holds", [seat, card]:
                return syntax.At(card, seat)
            case "hidden", [card]:
                return syntax.At(card, None)
            case "shows", [seat, card]:
                return And((Public("shows", seat), syntax.Secret("shown", card)))
            case "guessed", [card]:
                return syntax.Secret("guessed", card)
            case "solved", _:
                self._allow_knowledge(word)
                return syntax.Solved(_viewer(values[0]))
            case "same", [one, other]:
                if values[0].sort != values[1].sort:
                    refuse(self._text, word.start_pos, "this compares a seat with a card")
                return syntax.constant(one == other)
            case "true" | "false", _:
                return syntax.constant(name == "true")
        return Public(name, values[0].value if values else 0)


def _viewer(name: Value) -> tuple[int, ...]:
    return () if name.sort == "spectator" else (name.value,)


def _connected(operator: str, parts: tuple[Formula, ...]) -> Formula:
    match operator:
        case "implication":
            return Or((Not(parts[0]), parts[1]))
        case "disjunction":
            return Or(parts)
        case "conjunction":
            return And(parts)
        case "negation":
            return Not(*parts)
        case "previously":
            return syntax.Previously(*parts)
        case "once":
            return Since(TRUE, parts[0])
        case "so_far":
            return Not(Since(TRUE, Not(*parts)))
    return Since(*parts)


def _knowledge(operator: str, seats: tuple[int, ...], part: Formula) -> Formula:
    match operator:
        case "kw":
            return Or((Knows(seats, part), Knows(seats, Not(part))))
        case "e":
            return And(tuple(Knows((seat,), part) for seat in seats))
        case "c":
            return syntax.Common(seats, part)
    return Knows(seats, part)
