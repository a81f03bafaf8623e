"""The words of the language, and what each takes.

From text to a parse tree, with errors that point at their column.
"""

import re
from functools import cache
from itertools import pairwise
from typing import Any, NoReturn

from lark import Lark, Token, Tree, UnexpectedCharacters, UnexpectedToken

from khfs_ref import BadInput
from khfs_ref.errors import listed, printable, quote, suggestion
from khfs_ref.rulebook import SPEC

# The sorts of each atom's arguments, for each of its forms.
ATOMS: dict[str, list[tuple[str, ...]]] = {
    "holds": [("seat", "card")],
    **{name: [("card",)] for name in ("hidden", "named", "guessed")},
    **{
        name: [("seat",)]
        for name in ("out", "winner", "to_act", "asker", "asks", "accuses", "passes")
    },
    "shows": [("seat",), ("seat", "card")],
    "solved": [("seat or spectator",)],
    "phase": [("phase",)],
    "asked": [("number",)],
    "same": [("seat or card", "seat or card")],
    **{name: [()] for name in ("lapsed", "true", "false")},
}
# What those operators take that have brackets.
_OPERANDS: dict[str, list[tuple[str, ...]]] = {
    **{name: [("seat", "formula")] for name in ("K", "Kw")},
    **{name: [("formula",), ("{seat, ...}", "formula")] for name in "EDC"},
    **{name: [("formula",)] for name in ("previously", "once", "so_far")},
    "since": [("formula", "formula")],
    "count": [("c in cards: formula",)],
}
OPERATORS = ("not", "and", "or", "forall", "exists", *_OPERANDS, "questions")


def unknown_word(word: str) -> str:
    hint = suggestion(word, [*ATOMS, *OPERATORS]) if len(word) > 1 else ""
    return (
        f"there is no operator or atom {quote(word)}{hint or '.'} "
        f"The operators are {listed(OPERATORS)}. The atoms are {listed(ATOMS)}."
    )


def forms_of(word: str) -> str:
    """How to write the operator or atom that is ``word`` in lower case; empty if none is."""
    return " or ".join(
        f"{name}({', '.join(sorts)})" if sorts else name
        for name, forms in (ATOMS | _OPERANDS).items()
        if name.casefold() == word
        for sorts in forms
    )


MAX_LENGTH = 10_000
MAX_DEPTH = 50
_SHOWN = 60  # characters on either side of a mistake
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


@cache
def _parser() -> Lark:
    text = (SPEC / "formulas.md").read_text(encoding="utf-8")
    grammar = text.partition("## Grammar")[2].split("```")[1].removeprefix("text")
    return Lark(grammar, start="formula", parser="lalr", propagate_positions=True)


def parse_tree(text: str) -> Tree[Token]:
    if len(text) > MAX_LENGTH:
        raise BadInput(f"a formula has at most {MAX_LENGTH:,} characters")
    depth = 0
    for bracket in re.finditer(r'"(?:[^"\\]|\\.)*+"?|[()]', text):
        depth += (bracket[0] == "(") - (bracket[0] == ")")
        if depth > MAX_DEPTH:
            refuse_depth(text, bracket.start())
    parser: Any = _parser().parse_interactive(text)
    taken: list[Token] = []
    try:
        for token in parser.iter_parse():  # which gives each token before it takes it
            if token.type == "ATOM" and "ATOM" in parser.choices():
                _check_word(text, token, taken)  # at once, for what follows may not parse
            taken.append(token)
        tree: Tree[Token] = parser.feed_eof()
    except UnexpectedCharacters as error:
        refuse(text, error.pos_in_stream, f"did not expect {quote(error.char)}")
    except UnexpectedToken as error:
        before = [token for token in taken if token is not error.token]
        _refuse_token(text, error.token, parser.accepts(), _inside(before))
    return tree


def _inside(tokens: list[Token]) -> str:
    """The word before the innermost bracket that is open after these tokens, in lower case."""
    opened = [""]
    for word, token in pairwise(["", *tokens]):
        if token == "(":
            opened.append(word.casefold())
        elif token == ")":
            opened.pop()
    return opened[-1]


def _check_word(text: str, word: Token, before: list[Token]) -> None:
    if word.casefold() not in ATOMS:
        inside = _inside(before)
        is_member = inside in ("e", "d", "c") and text[word.end_pos :].lstrip().startswith(",")
        cause = f"the form is {forms_of(inside)}" if is_member else unknown_word(str(word))
        refuse(text, word.start_pos, cause)


def _refuse_token(text: str, token: Token, accepted: set[str], inside: str) -> NoReturn:
    hidden = {"NUMBER", "LPAR"} if {"_NOT", "_ARROW"} & accepted else set()
    words = [word for name, word in _EXPECTED.items() if name in accepted - hidden]
    at_end = token.type == "$END"
    found = "the formula ends" if at_end else f"found {quote(str(token))}"
    form = f"; the form is {forms_of(inside)}" if forms_of(inside) else ""
    position = len(text.rstrip()) if at_end else token.start_pos
    refuse(text, position, f"expected {' or '.join(words)}, but {found}{form}")


def refuse_depth(text: str, position: int | None) -> NoReturn:
    refuse(text, position, f"a formula is nested at most {MAX_DEPTH} deep")


def refuse(text: str, position: int | None, cause: str) -> NoReturn:
    at, flat = position or 0, re.sub(r"\s", " ", text)
    before, after = printable(flat[max(0, at - _SHOWN) : at]), printable(flat[at : at + _SHOWN])
    raise BadInput(f"column {at + 1}: {cause}\n  {before}{after}\n  {' ' * len(before)}^") from None
