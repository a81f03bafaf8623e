"""From text to a parse tree, with errors that point at their column.

The parser is Lark's LALR(1), and it runs the grammar that is printed in ``spec/formulas.md``. That
grammar takes any word for an atom; :data:`ATOMS` says which there are, and what they take.
"""

import json
import re
from functools import cache
from itertools import pairwise
from typing import Any, Literal, NoReturn

from lark import Lark, Token, Tree, UnexpectedCharacters, UnexpectedToken

from khfs_ref import BadInput
from khfs_ref.errors import listed, printable, quote, suggestion
from khfs_ref.rulebook import SPEC

MAX_LENGTH = 10_000
MAX_DEPTH = 50

Sort = Literal["seat", "card", "spectator", "phase", "number"]
Sorts = tuple[Sort, ...]  # those that one argument may have
SEAT: Sorts = ("seat",)
VIEWER: Sorts = ("seat", "spectator")
NUMBER: Sorts = ("number",)
_CARD: Sorts = ("card",)

# For each atom its signatures, and for each signature the sorts of each argument.
ATOMS: dict[str, list[tuple[Sorts, ...]]] = {
    "holds": [(SEAT, _CARD)],
    **{name: [(_CARD,)] for name in ("hidden", "face_down", "named", "guessed")},
    **{
        name: [(SEAT,)]
        for name in ("out", "winner", "to_act", "asker", "asks", "accuses", "passes")
    },
    "addressee": [(SEAT,)],
    "shows": [(SEAT,), (SEAT, _CARD)],
    "solved": [(VIEWER,)],
    "phase": [(("phase",),)],
    "asked": [(NUMBER,)],
    "same": [(SEAT + _CARD, SEAT + _CARD)],
    **{name: [()] for name in ("lapsed", "true", "false")},
}

# The rest of these tables are for messages. First, what goes between each operator's brackets.
_OPERANDS = {
    **{name: ["seat, formula"] for name in ("K", "Kw")},
    **{name: ["formula", "{seat, ...}, formula"] for name in "EDC"},
    **{name: ["formula"] for name in ("previously", "once", "so_far")},
    "since": ["formula, formula"],
    "count": ["c in cards: formula"],
}
_OPERATORS = ("not", "and", "or", "forall", "exists", *_OPERANDS, "questions")
# What cannot be defined. A line of a claims file may start its formula with "can".
WORDS = frozenset(
    map(str.casefold, (*ATOMS, *_OPERATORS, "in", "seats", "cards", "spectator", "can"))
)
_FACE_UP = "not (hidden(c) or face_down(c) or exists s in seats: holds(s, c))"
# How an error names what was expected. One terminal stands for its class: _NOT for any formula.
_EXPECTED = {
    "_NOT": "a formula",
    "_ARROW": "and, or, ->",
    "_IN": '"in"',
    "VARIABLE": "a variable",
    "COMPARISON": "<, <=, =, >=, >",
    "NUMBER": "a number, count(...), questions",
    "STRING": "a name",
    "COMMA": '","',
    "COLON": '":"',
    "RPAR": '")"',
    "RBRACE": '"}"',
    "LBRACE": "a group such as {0, 1}",
    "LPAR": '"("',
}
_CONTEXT = 60  # characters shown on either side of a mistake


class Mistake(BadInput):
    """A mistake in the text of one formula."""


def parse_tree(text: str, defined: tuple[str, ...] = ()) -> Tree[Token]:
    """Raises :class:`Mistake`. The names in ``defined``, in lower case, are atoms too."""
    _check_size(text)
    parser: Any = _lark().parse_interactive(text)
    taken: list[Token] = []
    try:
        for token in parser.iter_parse():  # it yields each token before consuming it
            if token.type == "ATOM" and "ATOM" in parser.choices():
                _check_atom(text, token, taken, defined)  # before a later syntax error hides it
            taken.append(token)
        tree: Tree[Token] = parser.feed_eof()
    except UnexpectedCharacters as error:
        refuse(text, error.pos_in_stream, f"did not expect {quote(error.char)}")
    except UnexpectedToken as error:
        before = [token for token in taken if token is not error.token]
        _refuse_token(text, error.token, parser.accepts(), _enclosing_word(before))
    return tree


def name_in(text: str, name: Any) -> str:
    """What a ``name`` or ``member`` of the parse tree of ``text`` says, without any quotes."""
    first = name.children[0]
    try:
        return str(json.loads(first)) if first.type == "STRING" else " ".join(name.children)
    except json.JSONDecodeError:
        refuse(text, first.start_pos, "a quoted name has a bad escape")


@cache
def _lark() -> Lark:
    """Threads share it: all the state of a parse is in what ``parse_interactive`` returns."""
    text = (SPEC / "formulas.md").read_text(encoding="utf-8")
    grammar = text.partition("## Grammar")[2].split("```")[1].removeprefix("text")
    return Lark(grammar, start="formula", parser="lalr", propagate_positions=True)


def _check_size(text: str) -> None:
    if len(text) > MAX_LENGTH:
        raise Mistake(f"a formula has at most {MAX_LENGTH:,} characters")
    depth = 0
    for string_or_bracket in re.finditer(r'"(?:[^"\\]|\\.)*+"?|[()]', text):
        depth += {"(": 1, ")": -1}.get(string_or_bracket[0], 0)
        if depth > MAX_DEPTH:
            refuse_depth(text, string_or_bracket.start())


def _enclosing_word(tokens: list[Token]) -> str:
    """The word before the innermost bracket that is open after these tokens, in lower case."""
    opened = [""]
    for word, token in pairwise(["", *tokens]):
        if token == "(":
            opened.append(word.casefold())
        elif token == ")":
            opened.pop()
    return opened[-1]


def _check_atom(text: str, word: Token, before: list[Token], defined: tuple[str, ...]) -> None:
    if word.casefold() in ATOMS or word.casefold() in defined:
        return
    if word.casefold() == "face_up":  # the nearest atom would be its opposite
        refuse(text, word.start_pos, f'there is no atom face_up; of a card c, write "{_FACE_UP}"')
    enclosing = _enclosing_word(before)
    if enclosing in ("e", "d", "c") and text[word.end_pos :].lstrip().startswith(","):
        refuse(text, word.start_pos, f"the form is {usage_of(enclosing)}")  # a group without braces
    hint = suggestion(word, [*ATOMS, *_OPERATORS, *defined]) if len(word) > 1 else ""
    refuse(
        text,
        word.start_pos,
        f"there is no operator or atom {quote(str(word))}{hint or '.'} "
        f"The operators are {listed(_OPERATORS)}. The atoms are {listed([*ATOMS, *defined])}.",
    )


def _refuse_token(text: str, token: Token, accepted: set[str], enclosing: str) -> NoReturn:
    if accepted & {"_NOT", "_ARROW"}:  # beside a whole formula, these two are not worth listing
        accepted = accepted - {"NUMBER", "LPAR"}
    expected = " or ".join(words for name, words in _EXPECTED.items() if name in accepted)
    at_end = token.type == "$END"
    found = "the formula ends" if at_end else f"found {quote(str(token))}"
    usage = usage_of(enclosing)
    advice = f"; the form is {usage}" if usage else ""
    position = len(text.rstrip()) if at_end else token.start_pos
    refuse(text, position, f"expected {expected}, but {found}{advice}")


def usage_of(word: str) -> str:
    """How to write the operator or atom that is ``word`` in lower case; empty if none is."""
    forms = [(name, each) for name, operands in _OPERANDS.items() for each in operands]
    for name, signatures in ATOMS.items():
        forms += [(name, ", ".join(map(" or ".join, each))) for each in signatures]
    return " or ".join(
        f"{name}({operands})" if operands else name
        for name, operands in forms
        if name.casefold() == word
    )


def refuse_depth(text: str, position: int | None) -> NoReturn:
    refuse(text, position, f"a formula is nested at most {MAX_DEPTH} deep")


def refuse(text: str, position: int | None, cause: str) -> NoReturn:
    """Raise :class:`Mistake` with the text around ``position``, and a caret under that."""
    at = position or 0
    one_line = re.sub(r"\s", " ", text)
    before = printable(one_line[max(0, at - _CONTEXT) : at])
    after = printable(one_line[at : at + _CONTEXT])
    raise Mistake(f"column {at + 1}: {cause}\n  {before}{after}\n  {' ' * len(before)}^") from None
