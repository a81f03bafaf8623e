"""A part of a formula as text again, with its variables replaced by what they stand for."""

import json
import re
from collections.abc import Iterator
from typing import Any

from lark import Tree

from khfs_ref import Record
from khfs_ref.errors import printable
from khfs_verify.formulas.elaborate import Bindings, Value, WrittenPart


def spelt(clause: WrittenPart, text: str, table: Record) -> str:
    """``text`` is the whole formula of which ``clause`` is a part."""
    pieces, at = [], clause.tree.meta.start_pos
    for name, value in _variables(clause.tree, clause.bound):
        pieces += [text[at : name.meta.start_pos], spelt_name(value, table)]
        at = name.meta.end_pos
    return printable(
        re.sub(r"[ \t\r\n]+", " ", "".join([*pieces, text[at : clause.tree.meta.end_pos]]))
    )


def spelt_name(name: Value, table: Record) -> str:
    """A seat or a card as a formula would have it."""
    if name.sort == "card":
        word = table.rules.deck.cards[name.value]
    else:
        word = table.names[name.value].strip() if table.names else ""
        word = word if word and not word.isdigit() else str(name.value)  # a number is a seat's
    return json.dumps(word, ensure_ascii=False) if re.search(r'[(),:"{}]', word) else word


def _variables(tree: Any, bound: Bindings) -> Iterator[tuple[Tree[Any], Value]]:
    if tree.data in ("name", "member"):
        if value := bound.get(" ".join(tree.children).strip('"').casefold()):
            yield tree, value
    elif tree.data in ("quantified", "count"):
        *_, variable, _, body = tree.children
        yield from _variables(body, {v: bound[v] for v in bound if v != variable.casefold()})
    else:
        for child in tree.children:
            yield from _variables(child, bound) if isinstance(child, Tree) else ()
