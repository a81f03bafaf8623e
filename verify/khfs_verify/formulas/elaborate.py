"""Elaboration: from the text of a formula to its abstract syntax, for one table.

Names are resolved to the numbers of seats and cards. Quantifiers and counts are expanded over their
finite domains. The derived operators (``->``, ``once``, ``so_far``, ``Kw``, ``E`` and comparisons)
are replaced by their definitions. The structure as it was written is kept beside the result, so
that an explanation can follow it.
"""

import json
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache, partial
from typing import Any, NamedTuple

from lark import Token

from khfs_ref import BadInput, Record, Rules
from khfs_ref.errors import InputWarning, quote
from khfs_verify.bridge import card_numbers, typed_card
from khfs_verify.formulas import parser, syntax
from khfs_verify.formulas.parser import Sort, Sorts, refuse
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

MAX_PARTS = 20_000
_MAX_DIGITS = 9


class Value(NamedTuple):
    """What a name stands for: the number of a seat or a card, a phase, a number, or None."""

    sort: Sort
    value: Any


Bindings = dict[str, Value]  # by the variable's name in lower case


class WrittenPart(NamedTuple):
    """A subformula as it was written. A quantifier or a count has a part for each value.

    ``operator`` is the word of its operator or atom in lower case. Where there is no such word it
    is the grammar's name: implication, disjunction, conjunction, negation or comparison.
    """

    operator: str
    formula: Formula
    parts: tuple["WrittenPart", ...]
    tree: Any  # from the parser
    bound: Bindings


class Reading(NamedTuple):
    """A formula, and in ``written`` the whole of it as the user wrote it.

    For this formula, the cards of a kind that are not among ``named_cards`` are interchangeable.
    """

    formula: Formula
    named_cards: frozenset[int]
    written: WrittenPart


def read_formula(text: str, table: Record, *, without_knowledge: str = "") -> Reading:
    """Parse and elaborate a formula. Raises :class:`BadInput` with the column and the cause.

    ``table`` gives the deck, the seats and their names. If the formula may not speak of knowledge,
    ``without_knowledge`` is what to call it in the message, such as "a house rule".
    """
    elaborator = _Elaborator(text, table, without_knowledge)
    written = elaborator.part(parser.parse_tree(text), {}, 0)
    return Reading(written.formula, frozenset(elaborator.scope.named_cards), written)


def table_of(rules: Rules, players: int, names: tuple[str, ...] | None = None) -> Record:
    """A record in which nothing has happened, to read formulas against."""
    return Record(rules, players, None, (None,) * players, names=names)


class _Quantity(NamedTuple):
    """One side of a comparison: ``number`` plus how many of ``counted`` hold, or ``questions``."""

    number: int = 0
    counted: tuple[Formula, ...] = ()
    is_questions: bool = False


class _Elaborator:
    """A walk over the parse tree of one text. ``bound`` has the variables that are in scope."""

    def __init__(self, text: str, table: Record, without_knowledge: str) -> None:
        self.scope = _Scope(text, table)
        self._text = text
        self._without_knowledge = without_knowledge
        self._all_seats = tuple(range(table.players))
        self._parts_made = 0

    def part(self, tree: Any, bound: Bindings, depth: int) -> WrittenPart:
        if depth > parser.MAX_DEPTH:
            parser.refuse_depth(self._text, tree.meta.start_pos)
        self._parts_made += 1
        if self._parts_made > MAX_PARTS:
            raise BadInput(
                f"with its quantifiers written out, a formula has at most {MAX_PARTS:,} parts"
            )
        operator, formula, parts = self._elaborated(tree, bound, depth + 1)
        return WrittenPart(operator, formula, tuple(parts), tree, bound)

    def _elaborated(
        self, tree: Any, bound: Bindings, depth: int
    ) -> tuple[str, Formula, Sequence[WrittenPart]]:
        """The operator, formula and parts of a :class:`WrittenPart`."""
        match tree.data, tree.children:
            case "atom", [word, *arguments]:
                return word.casefold(), self._atom(word, arguments, bound), ()
            case "quantified", [word, variable, domain, body]:
                cases = self._cases(variable, domain, body, bound, depth)
                connective = And if word.casefold() == "forall" else Or
                return word.casefold(), connective(tuple(case.formula for case in cases)), cases
            case "comparison", [left_tree, sign, right_tree]:
                left, left_cases = self._quantity(left_tree, bound, depth)
                right, right_cases = self._quantity(right_tree, bound, depth)
                return "comparison", _comparison(left, sign, right), [*left_cases, *right_cases]
            case "knows" | "among", [word, who, body]:
                self._check_knowledge_is_allowed(word)
                seats = self._knowers(who, bound)
                part = self.part(body, bound, depth)
                return word.casefold(), _epistemic(word.casefold(), seats, part.formula), [part]
            case "past", [word, body]:
                part = self.part(body, bound, depth)
                return word.casefold(), _compound(word.casefold(), (part.formula,)), [part]
        operator = str(tree.data)
        parts = [self.part(body, bound, depth) for body in tree.children]
        return operator, _compound(operator, tuple(part.formula for part in parts)), parts

    def _cases(
        self, variable: Token, domain: Any, body: Any, bound: Bindings, depth: int
    ) -> list[WrittenPart]:
        """The body, once for each value of the variable."""
        values = self.scope.domain(domain)
        return [self.part(body, {**bound, variable.casefold(): value}, depth) for value in values]

    def _quantity(
        self, tree: Any, bound: Bindings, depth: int
    ) -> tuple[_Quantity, list[WrittenPart]]:
        match tree.data, tree.children:
            case "count", [variable, domain, body]:
                cases = self._cases(variable, domain, body, bound, depth)
                return _Quantity(counted=tuple(case.formula for case in cases)), cases
            case "number", _:
                return _Quantity(self.scope.resolve(tree, parser.NUMBER, {}).value), []
        return _Quantity(is_questions=True), []

    def _knowers(self, who: Any, bound: Bindings) -> tuple[int, ...]:
        if who is None:
            return self._all_seats
        if who.data == "group":
            members = (self.scope.resolve(member, parser.SEAT, bound) for member in who.children)
            return tuple(sorted({member.value for member in members}))
        return _as_group(self.scope.resolve(who, parser.VIEWER, bound))

    def _check_knowledge_is_allowed(self, word: Token) -> None:
        if self._without_knowledge:
            cause = f"{self._without_knowledge} cannot speak of knowledge, as {word} does"
            refuse(self._text, word.start_pos, cause)

    def _atom(self, word: Token, arguments: list[Any], bound: Bindings) -> Formula:
        name = word.casefold()
        signature = next((each for each in parser.ATOMS[name] if len(each) == len(arguments)), None)
        if signature is None:
            refuse(self._text, word.start_pos, f"the form is {parser.usage_of(name)}")
        values = [
            self.scope.resolve(argument, sorts, bound)
            for argument, sorts in zip(arguments, signature, strict=True)
        ]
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
                self._check_knowledge_is_allowed(word)
                return syntax.Solved(_as_group(values[0]))
            case "same", [one, other]:
                if values[0].sort != values[1].sort:
                    refuse(self._text, word.start_pos, "this compares a seat with a card")
                return constant(one == other)
            case "true" | "false", _:
                return constant(name == "true")
        return Public(name, values[0].value if values else 0)


def _as_group(viewer: Value) -> tuple[int, ...]:
    return () if viewer.sort == "spectator" else (viewer.value,)


# The definitions of the derived operators.


def _compound(operator: str, parts: tuple[Formula, ...]) -> Formula:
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


def _epistemic(operator: str, seats: tuple[int, ...], part: Formula) -> Formula:
    match operator:
        case "kw":
            return Or((Knows(seats, part), Knows(seats, Not(part))))
        case "e":
            return And(tuple(Knows((seat,), part) for seat in seats))
        case "c":
            return syntax.Common(seats, part)
    return Knows(seats, part)  # K and D


def _comparison(left: _Quantity, sign: str, right: _Quantity) -> Formula:
    no_less = _no_less(left, right)
    no_more = _no_less(right, left)
    return {
        "<": negation(no_less),
        "<=": no_more,
        "=": conjunction((no_less, no_more)),
        ">=": no_less,
        ">": negation(no_more),
    }[sign]


def _no_less(left: _Quantity, right: _Quantity) -> Formula:
    """``left >= right``, in terms of ``AtLeast`` and ``asked``."""
    if left.is_questions and right.is_questions:
        return TRUE
    if left.is_questions:  # for every n: if right >= n, then questions >= n
        return conjunction(
            disjunction((negation(reached), _asked(n))) for n, reached in _thresholds(right)
        )
    if right.is_questions:  # for some n: left >= n, and questions <= n
        return disjunction(
            conjunction((reached, negation(_asked(n + 1)))) for n, reached in _thresholds(left)
        )
    # Add the number of false formulas on the right to both sides, which makes that side constant.
    needed = right.number + len(right.counted) - left.number
    return at_least(needed, (*left.counted, *map(negation, right.counted)))


def _thresholds(quantity: _Quantity) -> list[tuple[int, Formula]]:
    """Each value that the quantity can have, with the formula that it is at least that."""
    counts = range(len(quantity.counted) + 1)
    return [(quantity.number + n, at_least(n, quantity.counted)) for n in counts]


def _asked(number: int) -> Formula:
    return Public("asked", number) if number else TRUE


class _Scope:
    """Resolves names: to a bound variable if there is one, or else to something at the table."""

    def __init__(self, text: str, table: Record) -> None:
        self.named_cards: set[int] = set()
        self._text = text
        self._table = table
        self._card = cache(partial(typed_card, table.rules.deck))
        self._seat = cache(self._find_seat)  # so that it warns once

    def resolve(self, tree: Any, sorts: Sorts, bound: Bindings) -> Value:
        """What a name stands for, where one of these ``sorts`` belongs."""
        with self._text_of(tree) as name:
            variable = bound.get(name.casefold())
            if variable is None:
                return self._constant(name, sorts)
            if variable.sort not in sorts:
                raise BadInput(f"{quote(name)} is a {variable.sort}, where a {sorts[0]} belongs")
            return variable

    def _constant(self, name: str, sorts: Sorts) -> Value:
        word = name.casefold()
        is_digits = name.isascii() and name.isdigit()
        if "phase" in sorts:
            if word not in ("ask", "show", "over"):
                raise BadInput(f"a phase is ask, show or over, not {quote(name)}")
            return Value("phase", word)
        if "number" in sorts:
            if not is_digits or len(name) > _MAX_DIGITS:
                raise BadInput(f"expected a number of questions, not {quote(name)}")
            return Value("number", int(name))
        is_player = word in map(str.casefold, self._table.names or ())
        is_seat = "seat" in sorts and (is_player or is_digits)
        if "card" in sorts and not is_seat:
            card = self._card(name)
            self.named_cards.add(card)
            return Value("card", card)
        if word == "spectator" and not is_player:
            if "spectator" not in sorts:
                raise BadInput("the spectator stands only in K, Kw and solved")
            return Value("spectator", None)
        return Value("seat", self._seat(name))

    def _find_seat(self, name: str) -> int:
        seat = self._table.seat_of(name, prefer_number=True)
        try:
            self._table.seat_of(name)
        except BadInput:  # it is one seat's number and another's name
            warnings.warn(
                f"in a formula {name} is the seat of {quote(self._table.name_of(seat))}; "
                f'for the player called {name}, write "name:{name}" with its quotes',
                InputWarning,
                stacklevel=1,
            )
        return seat

    def domain(self, tree: Any) -> list[Value]:
        """The values over which a variable ranges: the seats, the cards, or those of one kind."""
        deck = self._table.rules.deck
        domains = {"cards": deck.cards, **dict(zip(deck.kind_names, deck.kinds, strict=True))}
        with self._text_of(tree) as name:
            word = name.casefold()
            if word in ("seats", "players") and name not in domains:
                return [Value("seat", seat) for seat in range(self._table.players)]
            matches = [each for each in domains if word in (each.casefold(), each.casefold() + "s")]
            if not matches:
                known = ", ".join(["seats", *domains])
                raise BadInput(f"expected one of {known}, not {quote(name)}")
            cards = domains.get(name) or domains[matches[0]]
            return [Value("card", card) for card in card_numbers(deck, cards)]

    @contextmanager
    def _text_of(self, tree: Any) -> Iterator[str]:
        """The text of a name. A :class:`BadInput` that is raised in the block gets its column."""
        first = tree.children[0]
        try:
            yield json.loads(first) if first.type == "STRING" else " ".join(tree.children)
        except json.JSONDecodeError:
            refuse(self._text, first.start_pos, "a quoted name has a bad escape")
        except BadInput as error:
            refuse(self._text, first.start_pos, str(error))
