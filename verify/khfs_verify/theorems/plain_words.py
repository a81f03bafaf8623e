"""Each theorem in plain words, for a reader who knows only how to play.

The text is in ``plain_words.toml``. It explains the formulas, and no proof depends on it.
"""

import tomllib
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from types import MappingProxyType
from typing import NamedTuple


class PlainWords(NamedTuple):
    """What a theorem says, what it does not say, and what to notice in its witness, if it has one.

    They read as one paragraph in that order. ``says`` also stands alone, under any rules and deck.
    """

    says: str
    limit: str
    witness: str = ""


@cache
def plain_words() -> Mapping[str, PlainWords]:
    """By ID: the theorems in order, then those about the engine and about house rules."""
    text = files("khfs_verify.theorems").joinpath("plain_words.toml").read_text(encoding="utf-8")
    tables = tomllib.loads(text)
    return MappingProxyType({name: PlainWords(**table) for name, table in tables.items()})
