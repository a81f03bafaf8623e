"""A part of a formula as text again, with its free variables replaced by what they stand for.

The text is cut from what the user wrote, so it keeps their spelling and brackets.
"""

import json
import re
from collections.abc import Iterator
from typing import Any

from lark import Tree

from khfs_ref import Record
from khfs_ref.errors import printable
from khfs_verify.formulas.elaborate import Bindings, Value, WrittenPart


def part_to_text(part: WrittenPart, table: Record) -> str:
    """The part on one line. A defined atom is not written out."""
    source = part.source
    pieces = []
    copied_to = part.tree.meta.start_pos
    for name, value in _free_variables(part.tree, part.bound):
        pieces += [source[copied_to : name.meta.start_pos], value_to_text(value, table)]
        copied_to = name.meta.end_pos
    pieces.append(source[copied_to : part.tree.meta.end_pos])
    return printable(re.sub(r"[ \t\r\n]+", " ", "".join(pieces)))


def value_to_text(value: Value, table: Record) -> str:
    """A seat, a card or the spectator as a formula would spell it."""
    if value.sort == "spectator":
        return "spectator"
    if value.sort == "card":
        word = table.rules.deck.cards[value.value]
    else:
        word = table.names[value.value].strip() if table.names else ""
        if not word or word.isdigit():  # a name of digits would be read as a seat's number
            word = str(value.value)
    return json.dumps(word, ensure_ascii=False) if re.search(r'[(),:"{}]', word) else word


def _free_variables(tree: Any, bound: Bindings) -> Iterator[tuple[Tree[Any], Value]]:
    """Each use of a variable of ``bound``, from left to right, with its value."""
    if tree.data in ("name", "member"):
        word = " ".join(tree.children).strip('"').casefold()
        if word in bound:
            yield tree, bound[word]
    elif tree.data in ("quantified", "count"):
        *_, variable, _, body = tree.children
        not_shadowed = {name: bound[name] for name in bound if name != variable.casefold()}
        yield from _free_variables(body, not_shadowed)
    else:
        for child in tree.children:
            if isinstance(child, Tree):
                yield from _free_variables(child, bound)
