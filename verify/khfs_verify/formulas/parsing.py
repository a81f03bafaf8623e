"""From text to a parse tree, with errors that point at their column."""

import re
from functools import cache
from typing import NoReturn

from lark import Lark, Token, Tree, UnexpectedCharacters, UnexpectedToken

from khfs_ref import BadInput
from khfs_ref.errors import printable, quote
from khfs_ref.rulebook import SPEC

MAX_LENGTH = 10_000
MAX_DEPTH = 50
_SHOWN = 60  # characters on either side of a mistake
_EXPECTED = {
    "_NOT": "a formula",
    "_ARROW": "and, or, ->",
    "_IN": '"in"',
    "IDENTIFIER": "a variable",
    "STRING": "a name",
    "COMMA": '","',
    "COLON": '":"',
    "RPAR": '")"',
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
    try:
        return _parser().parse(text)
    except UnexpectedCharacters as error:
        refuse(text, error.pos_in_stream, f"did not expect {quote(error.char)}")
    except UnexpectedToken as error:
        accepted = error.accepts or error.expected
        hidden = {"IDENTIFIER", "LPAR"} if {"_NOT", "_ARROW"} & set(accepted) else set()
        words = [word for name, word in _EXPECTED.items() if name in set(accepted) - hidden]
        at_end = error.token.type == "$END"
        found = "the formula ends" if at_end else f"found {quote(str(error.token))}"
        position = len(text.rstrip()) if at_end else error.token.start_pos
        refuse(text, position, f"expected {' or '.join(words)}, but {found}")


def refuse_depth(text: str, position: int | None) -> NoReturn:
    refuse(text, position, f"a formula is nested at most {MAX_DEPTH} deep")


def refuse(text: str, position: int | None, cause: str) -> NoReturn:
    at, flat = position or 0, re.sub(r"\s", " ", text)
    before, after = printable(flat[max(0, at - _SHOWN) : at]), printable(flat[at : at + _SHOWN])
    raise BadInput(f"column {at + 1}: {cause}\n  {before}{after}\n  {' ' * len(before)}^") from None
