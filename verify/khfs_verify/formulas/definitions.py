"""Definitions (``define``), with all the checks that need no table.

In goes ``Rules.define``. Out come the parsed bodies, each with the sorts that its parameters may
have, which are inferred from where the body uses them. So an argument is read as it would be in
that place: ``3`` is a seat in ``out(3)`` and a card in ``hidden(3)``, through a definition too.

The order of the definitions does not matter, since tools sort the keys of JSON. They are sorted
topologically here, and a cycle is refused. :mod:`.elaborate` expands each use.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache
from graphlib import CycleError, TopologicalSorter
from typing import Any, NamedTuple

from lark import Token, Tree

from khfs_ref import BadInput
from khfs_ref.core.definitions import Definitions, words_of
from khfs_ref.errors import quote
from khfs_verify.formulas import parser
from khfs_verify.formulas.parser import Mistake, Sorts, refuse

MAX_DEFINITIONS = 100
_ANY_ARGUMENT: Sorts = ("seat", "card", "spectator")


class BadDefinition(BadInput):
    """A mistake in the definition with this ``head``."""

    head = ""


def bad_definition(head: str, cause: object) -> BadDefinition:
    error = BadDefinition(f"definition {quote(head)}: {cause}")
    error.head = head
    return error


@contextmanager
def within(head: str) -> Iterator[None]:
    """Say whose text the column of a mistake is in."""
    try:
        yield
    except Mistake as error:
        raise bad_definition(head, error) from None


class Definition(NamedTuple):
    """``parameters`` has the sorts of each, by its name in lower case. ``depth`` is that of the
    body with the definitions that it uses written out."""

    head: str
    text: str
    tree: Any
    parameters: dict[str, Sorts]
    depth: int


@lru_cache(maxsize=128)
def read_definitions(define: Definitions) -> Mapping[str, Definition]:
    """By name in lower case, each after those that it uses. Raises :class:`BadInput`."""
    if len(define) > MAX_DEFINITIONS:
        raise BadInput(f"there are at most {MAX_DEFINITIONS} definitions, not {len(define)}")
    written = {words_of(head)[0]: (head, text) for head, text in define}
    trees = {}
    for name, (head, text) in written.items():
        if name in parser.WORDS:
            raise bad_definition(head, f"{quote(name)} is a word of the language; choose another")
        with within(head):
            trees[name] = parser.parse_tree(text, tuple(written))
    uses = {name: uses_in(tree) for name, tree in trees.items()}
    try:
        order = list(TopologicalSorter(uses).static_order())
    except CycleError as error:
        first, *others = reversed(error.args[1])
        head, text = written[first]
        cycle = f"{first} uses {', which uses '.join(others)}"
        with within(head):
            refuse(text, uses[first][others[0]].start_pos, f"there is no recursion, but {cycle}")
    found: dict[str, Definition] = {}
    for name in order:
        head, text = written[name]
        with within(head):
            found[name] = _Inference(head, text, found).definition(trees[name])
    return found


def uses_in(tree: Any) -> dict[str, Token]:
    """The defined atoms of a parse tree, by name in lower case."""
    words = (atom.children[0] for atom in tree.find_data("atom"))
    return {word.casefold(): word for word in words if word.casefold() not in parser.ATOMS}


def signature_of(
    text: str, word: Token, arguments: int, defined: Mapping[str, Definition]
) -> tuple[Sorts, ...]:
    """The sorts of an atom's arguments, be it defined or not. Refuses a wrong number of them."""
    name = word.casefold()
    definition = defined.get(name)
    signatures = [tuple(definition.parameters.values())] if definition else parser.ATOMS[name]
    signature = next((each for each in signatures if len(each) == arguments), None)
    if signature is None:
        usage = definition.head if definition else parser.usage_of(name)
        refuse(text, word.start_pos, f"the form is {usage}")
    return signature


class _Inference:
    """A walk over one body. Each use of a parameter narrows its sorts."""

    def __init__(self, head: str, text: str, defined: Mapping[str, Definition]) -> None:
        self._head = head
        self._text = text
        self._defined = defined
        self._sorts = dict.fromkeys(words_of(head)[1:], _ANY_ARGUMENT)
        self._depth = 0

    def definition(self, tree: Any) -> Definition:
        self._walk(tree, frozenset(self._sorts), 0)
        return Definition(self._head, self._text, tree, self._sorts, self._depth)

    def _walk(self, tree: Any, parameters: frozenset[str], depth: int) -> None:
        """``parameters`` are those that no variable hides here."""
        self._reach(depth, tree)
        match tree.data, tree.children:
            case "atom", [word, *arguments]:
                signature = signature_of(self._text, word, len(arguments), self._defined)
                for argument, sorts in zip(arguments, signature, strict=True):
                    self._narrow(argument, sorts, parameters)
                if used := self._defined.get(word.casefold()):
                    self._reach(depth + 1 + used.depth, tree)
            case "quantified" | "count", [*_, variable, _, body]:
                self._walk(body, parameters - {variable.casefold()}, depth + 1)
            case "comparison", [left, _, right]:
                self._walk(left, parameters, depth)
                self._walk(right, parameters, depth)
            case "knows" | "among", [_, who, body]:
                if tree.data == "knows":
                    self._narrow(who, parser.VIEWER, parameters)
                elif who is not None:
                    for member in who.children:
                        self._narrow(member, parser.SEAT, parameters)
                self._walk(body, parameters, depth + 1)
            case _, children:
                for part in children:
                    if isinstance(part, Tree):
                        self._walk(part, parameters, depth + 1)

    def _reach(self, depth: int, tree: Any) -> None:
        if depth > parser.MAX_DEPTH:
            parser.refuse_depth(self._text, tree.meta.start_pos)
        self._depth = max(self._depth, depth)

    def _narrow(self, argument: Any, wanted: Sorts, parameters: frozenset[str]) -> None:
        name = parser.name_in(self._text, argument)
        if name.casefold() not in parameters:
            return
        so_far = self._sorts[name.casefold()]
        self._sorts[name.casefold()] = tuple(sort for sort in so_far if sort in wanted)
        if not self._sorts[name.casefold()]:
            kinds = " or a ".join(sort for sort in so_far if sort != "spectator")
            cause = f"{quote(name)} is a {kinds}, where a {wanted[0]} belongs"
            refuse(self._text, argument.meta.start_pos, cause)
