"""From a parse tree to a formula about one table: names resolved, quantifiers written out."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, NamedTuple

from lark import Token, Tree

from khfs_ref import BadInput, Record
from khfs_ref.errors import quote, suggestion
from khfs_verify.bridge import card_numbers, typed_card
from khfs_verify.formulas import syntax
from khfs_verify.formulas.parsing import MAX_DEPTH, parse_tree, refuse, refuse_depth
from khfs_verify.formulas.syntax import FALSE, TRUE, And, At, Formula, Not, Or, Public

MAX_PARTS = 20_000
_ARGUMENTS = {
    "holds": ("seat", "card"),
    "hidden": ("card",),
    **dict.fromkeys(("out", "winner", "to_act", "solved"), ("seat",)),
    "phase": ("phase",),
    "asked": ("number",),
    "same": ("seat or card", "seat or card"),
    "true": (),
    "false": (),
}
Bindings = dict[str, tuple[str, int]]  # a variable's sort and value


class Reading(NamedTuple):
    """The formula treats alike all the cards of a kind that are not among ``named_cards``."""

    formula: Formula
    named_cards: frozenset[int]


def read_formula(text: str, table: Record) -> Reading:
    """``table`` gives the deck, the seats and their names. Raises :class:`BadInput`."""
    reader = _Reader(text, table)
    return Reading(reader.formula(parse_tree(text), {}, 0), frozenset(reader.named_cards))


class _Reader:
    def __init__(self, text: str, table: Record) -> None:
        self._text, self._table, self._deck = text, table, table.rules.deck
        self._parts = 0
        self._card = cache(lambda name: typed_card(self._deck, name))
        self.named_cards: set[int] = set()

    def formula(self, tree: Any, bound: Bindings, depth: int) -> Formula:
        if depth > MAX_DEPTH:
            refuse_depth(self._text, tree.meta.start_pos)
        self._parts += 1
        if self._parts > MAX_PARTS:
            raise BadInput(
                f"with its quantifiers written out, a formula has at most {MAX_PARTS:,} parts"
            )

        def part(child: Tree[Token], bindings: Bindings = bound) -> Formula:
            return self.formula(child, bindings, depth + 1)

        match tree.data, tree.children:
            case "implication", [premise, conclusion]:
                return Or((Not(part(premise)), part(conclusion)))
            case "disjunction", parts:
                return Or(tuple(map(part, parts)))
            case "conjunction", parts:
                return And(tuple(map(part, parts)))
            case "negation", [body]:
                return Not(part(body))
            case "common", [body]:
                return syntax.Common(part(body))
            case "knows", [seat, body]:
                return syntax.Knows(self._value(seat, "seat", bound)[1], part(body))
            case "quantified", [quantifier, variable, domain, body]:
                each = ({**bound, variable.casefold(): value} for value in self._domain(domain))
                joined = And if quantifier.casefold() == "forall" else Or
                return joined(tuple(part(body, bindings) for bindings in each))
        return self._atom(tree.children[0], tree.children[1:], bound)

    def _atom(self, word: Token, names: list[Tree[Token]], bound: Bindings) -> Formula:
        name = word.casefold()
        if name not in _ARGUMENTS:
            hint = suggestion(word, [*_ARGUMENTS, "forall", "exists", "not"])
            refuse(self._text, word.start_pos, f"{quote(str(word))} is no formula{hint}")
        sorts = _ARGUMENTS[name]
        if len(names) != len(sorts):
            shape = f"{name}({', '.join(sorts)})" if sorts else name
            refuse(self._text, word.start_pos, f"the form is {shape}")
        values = [self._value(each, sort, bound) for each, sort in zip(names, sorts, strict=True)]
        match name, [value for _, value in values]:
            case "holds", [seat, card]:
                return At(card, seat)
            case "hidden", [card]:
                return At(card, None)
            case "solved", [seat]:
                return syntax.Solved(seat)
            case "same", [one, other]:
                if values[0][0] != values[1][0]:
                    refuse(self._text, word.start_pos, "this compares a seat with a card")
                return TRUE if one == other else FALSE
            case _, [value]:
                return Public(name, value)
        return TRUE if name == "true" else FALSE

    def _value(self, tree: Tree[Token], sort: str, bound: Bindings) -> tuple[str, Any]:
        with self._name(tree) as name:
            if variable := bound.get(name.casefold()):
                if variable[0] not in sort:
                    raise BadInput(f"{quote(name)} is a {variable[0]}, where a {sort} belongs")
                return variable
            if sort == "phase":
                if name.casefold() not in ("ask", "show", "over"):
                    raise BadInput(f"a phase is ask, show or over, not {quote(name)}")
                return sort, name.casefold()
            is_number = name.isascii() and name.isdigit()
            if sort == "number":
                if not is_number or len(name) > 9:
                    raise BadInput(f"expected a number of questions, not {quote(name)}")
                return sort, int(name)
            is_seat = is_number or name.casefold() in map(str.casefold, self._table.names or ())
            if sort == "seat" or (sort != "card" and is_seat):
                return "seat", self._table.seat_of(name)
            self.named_cards.add(card := self._card(name))
            return "card", card

    def _domain(self, tree: Tree[Token]) -> list[tuple[str, int]]:
        deck = self._deck
        domains = {"cards": deck.cards, **dict(zip(deck.kind_names, deck.kinds, strict=True))}
        with self._name(tree) as name:
            if name.casefold() in ("seats", "players") and name not in domains:
                return [("seat", seat) for seat in range(self._table.players)]
            spelt = [d for d in domains if name.casefold() in (d.casefold(), d.casefold() + "s")]
            if not spelt:
                known = ", ".join(["seats", *domains])
                raise BadInput(f"expected one of {known}, not {quote(name)}")
            cards = domains.get(name) or domains[spelt[0]]
            return [("card", card) for card in card_numbers(deck, cards)]

    @contextmanager
    def _name(self, tree: Any) -> Iterator[str]:
        """The text of a name. A complaint about it gets its column."""
        first = tree.children[0]
        try:
            yield json.loads(first) if first.type == "STRING" else " ".join(tree.children)
        except json.JSONDecodeError:
            refuse(self._text, first.start_pos, "a quoted name has a bad escape")
        except BadInput as error:
            refuse(self._text, first.start_pos, str(error))
