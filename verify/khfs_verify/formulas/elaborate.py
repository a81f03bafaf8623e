"""Elaboration: from the text of a formula to its abstract syntax, for one table.

Names are resolved to the numbers of seats and cards. Quantifiers and counts are expanded over their
finite domains. The derived operators (``->``, ``once``, ``so_far``, ``Kw``, ``E`` and comparisons)
are replaced by their definitions, and so is each atom that the rules define. The structure as it
was written is kept beside the result, so that an explanation can follow it.
"""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache, lru_cache, partial
from typing import Any, NamedTuple

from lark import Token

from khfs_ref import BadInput, Record, Rules
from khfs_ref.errors import InputWarning, quote
from khfs_ref.records.allowances import has_face_down
from khfs_verify.bridge import card_numbers, typed_card
from khfs_verify.formulas import parser, syntax
from khfs_verify.formulas.definitions import (
    BadDefinition,
    Definition,
    bad_definition,
    read_definitions,
    signature_of,
    within,
)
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
KNOWLEDGE_OPERATORS = "k", "kw", "e", "d", "c", "solved"
_MAX_DIGITS = 9
# One claim may be about tables of 3 to 6, so its rules may define what only the larger can use.
_SEATS_OF_ANY_DEFINITION = 6


class Value(NamedTuple):
    """What a name stands for: the number of a seat or a card, a phase, a number, or None."""

    sort: Sort
    value: Any


Bindings = dict[str, Value]  # by the variable's name in lower case


class WrittenPart(NamedTuple):
    """A subformula as it was written. A quantifier or a count has a part for each value.

    ``operator`` is the word of its operator or atom in lower case. Where there is no such word it
    is the grammar's name: implication, disjunction, conjunction, negation or comparison.

    A defined atom has the operator, formula and parts of its ``body``, so only a caller that cares
    about the text need tell the two apart.
    """

    operator: str
    formula: Formula
    parts: tuple["WrittenPart", ...]
    tree: Any  # from the parser
    bound: Bindings
    source: str  # the text that the tree is a part of
    body: "WrittenPart | None" = None


class Reading(NamedTuple):
    """A formula, and in ``written`` the whole of it as the user wrote it.

    For this formula, the cards of a kind that are not among ``named_cards`` are interchangeable.
    """

    formula: Formula
    named_cards: frozenset[int]
    written: WrittenPart


def read_formula(text: str, table: Record) -> Reading:
    """Parse and elaborate a formula. Raises :class:`BadInput` with the column and the cause.

    ``table`` gives the deck, the definitions, the seats and their names.
    """
    elaborator = _Elaborator(_Scope(text, table))
    written = elaborator.part(parser.parse_tree(text, tuple(elaborator.defined)), {}, 0)
    return Reading(written.formula, frozenset(elaborator.scope.named_cards), written)


@lru_cache(maxsize=32)
def check_definitions(rules: Rules, players: int, names: tuple[str, ...] | None = None) -> None:
    """Try each definition at this table, used or not. Raises :class:`BadInput`."""
    table = table_of(rules, players, names)
    for definition in read_definitions(rules.define).values():
        # What may be a seat or a card gets the value None, which ``same`` compares with either.
        values = [
            Value(sorts[0], None if {"seat", "card"}.issubset(sorts) else 0)
            for sorts in definition.parameters.values()
        ]
        try:
            _Elaborator(_Scope("", table, _SEATS_OF_ANY_DEFINITION)).body(definition, values, 0)
        except BadDefinition:
            raise
        except BadInput as error:  # it has too many parts
            raise bad_definition(definition.head, error) from None


def table_of(rules: Rules, players: int, names: tuple[str, ...] | None = None) -> Record:
    """A record in which nothing has happened, to read formulas against."""
    return Record(rules, players, None, (None,) * players, names=names)


class _Quantity(NamedTuple):
    """One side of a comparison: ``number`` plus how many of ``counted`` hold, or ``questions``."""

    number: int = 0
    counted: tuple[Formula, ...] = ()
    is_questions: bool = False


class _Elaborator:
    """A walk over a parse tree, and into definitions. ``bound`` has the variables in scope."""

    def __init__(self, scope: "_Scope") -> None:
        self.scope = scope
        self.defined = read_definitions(scope.table.rules.define)
        self._all_seats = tuple(range(scope.table.players))
        self._parts_made = 0

    def part(self, tree: Any, bound: Bindings, depth: int) -> WrittenPart:
        if depth > parser.MAX_DEPTH:
            parser.refuse_depth(self.scope.text, tree.meta.start_pos)
        self._parts_made += 1
        if self._parts_made > MAX_PARTS:
            what = "quantifiers and definitions" if self.defined else "quantifiers"
            raise BadInput(
                f"with its {what} written out, a formula has at most {MAX_PARTS:,} parts"
            )
        if tree.data == "atom" and tree.children[0].casefold() in self.defined:
            return self._use(tree, bound, depth + 1)
        operator, formula, parts = self._elaborated(tree, bound, depth + 1)
        return WrittenPart(operator, formula, tuple(parts), tree, bound, self.scope.text)

    def _use(self, tree: Any, bound: Bindings, depth: int) -> WrittenPart:
        """A defined atom. What its body would break is blamed on the use, which is the cause."""
        word, *arguments = tree.children
        definition = self.defined[word.casefold()]
        values = self._arguments(word, arguments, bound)
        if depth + definition.depth > parser.MAX_DEPTH:
            parser.refuse_depth(self.scope.text, word.start_pos)
        body = self.body(definition, values, depth)
        return body._replace(tree=tree, bound=bound, source=self.scope.text, body=body)

    def body(self, definition: Definition, values: list[Value], depth: int) -> WrittenPart:
        """Only the parameters are bound in it, so it captures no variable of its user."""
        parameters = dict(zip(definition.parameters, values, strict=True))
        with within(definition.head), self.scope.reading(definition.text):
            return self.part(definition.tree, parameters, depth)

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

    def _arguments(self, word: Token, arguments: list[Any], bound: Bindings) -> list[Value]:
        signature = signature_of(self.scope.text, word, len(arguments), self.defined)
        return [
            self.scope.resolve(argument, sorts, bound)
            for argument, sorts in zip(arguments, signature, strict=True)
        ]

    def _atom(self, word: Token, arguments: list[Any], bound: Bindings) -> Formula:
        name = word.casefold()
        values = self._arguments(word, arguments, bound)
        match name, [each.value for each in values]:
            case "holds", [seat, card]:
                return syntax.At(card, seat)
            case "hidden", [card]:
                return syntax.At(card, None)
            case "face_down", [card]:
                return _face_down(card, self.scope.table)
            case "shows", [seat, card]:
                return And((Public("shows", seat), syntax.Secret("shown", card)))
            case "guessed", [card]:
                return syntax.Secret("guessed", card)
            case "solved", _:
                return syntax.Solved(_as_group(values[0]))
            case "same", [one, other]:
                if values[0].sort != values[1].sort and None not in (one, other):
                    refuse(self.scope.text, word.start_pos, "this compares a seat with a card")
                return constant(one == other)
            case "true" | "false", _:
                return constant(name == "true")
        return Public(name, values[0].value if values else 0)


def _as_group(viewer: Value) -> tuple[int, ...]:
    return () if viewer.sort == "spectator" else (viewer.value,)


# The definitions of the derived operators.


def _face_down(card: int, table: Record) -> Formula:
    """Where cards lie face down none lies face up, so they are those that lie nowhere else."""
    if not has_face_down(table.rules):
        return constant(False)
    return And(tuple(Not(syntax.At(card, place)) for place in (*range(table.players), None)))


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
    """Resolves names: to a bound variable if there is one, or else to something at the table.

    ``text`` is what is being read. The numbers below ``seats`` are seats even at a smaller table.
    """

    def __init__(self, text: str, table: Record, seats: int = 0) -> None:
        self.named_cards: set[int] = set()
        self.text = text
        self.table = table
        self._sure_seats = {str(seat): seat for seat in range(seats)}
        self._card = cache(partial(typed_card, table.rules.deck))
        self._seat = cache(self._find_seat)  # so that it warns once

    @contextmanager
    def reading(self, text: str) -> Iterator[None]:
        outer, self.text = self.text, text
        try:
            yield
        finally:
            self.text = outer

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
        is_player = word in map(str.casefold, self.table.names or ())
        is_seat = "seat" in sorts and (is_player or is_digits)
        is_spectator = "spectator" in sorts and word == "spectator"
        if "card" in sorts and not is_seat and not is_spectator:
            card = self._card(name)
            self.named_cards.add(card)
            return Value("card", card)
        if word == "spectator" and not is_player:
            if "spectator" not in sorts:
                raise BadInput("the spectator stands only in K, Kw and solved")
            return Value("spectator", None)
        return Value("seat", self._seat(name))

    def _find_seat(self, name: str) -> int:
        if name in self._sure_seats:
            return self._sure_seats[name]
        seat = self.table.seat_of(name, prefer_number=True)
        try:
            self.table.seat_of(name)
        except BadInput:  # it is one seat's number and another's name
            warnings.warn(
                f"in a formula {name} is the seat of {quote(self.table.name_of(seat))}; "
                f'for the player called {name}, write "name:{name}" with its quotes',
                InputWarning,
                stacklevel=1,
            )
        return seat

    def domain(self, tree: Any) -> list[Value]:
        """The values over which a variable ranges: the seats, the cards, or those of one kind."""
        deck = self.table.rules.deck
        domains = {"cards": deck.cards, **dict(zip(deck.kind_names, deck.kinds, strict=True))}
        with self._text_of(tree) as name:
            word = name.casefold()
            if word in ("seats", "players") and name not in domains:
                return [Value("seat", seat) for seat in range(self.table.players)]
            matches = [each for each in domains if word in (each.casefold(), each.casefold() + "s")]
            if not matches:
                known = ", ".join(["seats", *domains])
                raise BadInput(f"expected one of {known}, not {quote(name)}")
            cards = domains.get(name) or domains[matches[0]]
            return [Value("card", card) for card in card_numbers(deck, cards)]

    @contextmanager
    def _text_of(self, tree: Any) -> Iterator[str]:
        """The text of a name. A :class:`BadInput` that is raised in the block gets its column."""
        name = parser.name_in(self.text, tree)
        try:
            yield name
        except BadInput as error:
            refuse(self.text, tree.children[0].start_pos, str(error))
