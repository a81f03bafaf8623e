"""The form of ``Rules.define``: heads such as ``silent(s)``, each with the text of its formula.

Only the heads are read here. The engine has no use for the formulas.
"""

import re
from collections.abc import Mapping

from khfs_ref.errors import BadInput, Refused, quote

Definitions = tuple[tuple[str, str], ...]

_WORD = r"[^\W\d]\w*+"
HEAD = rf"{_WORD}(?: *+\( *+{_WORD}(?: *+, *+{_WORD})*+ *+\))?+"
_PIECE = re.compile(r'"(?:[^"\\]|\\.)*+"?|\w+|\S')


def words_of(head: str) -> list[str]:
    """The name and then the parameters, in lower case."""
    return [word.casefold() for word in re.findall(_WORD, head)]


def definitions_from_json(value: object) -> Definitions:
    pairs = tuple(value.items()) if isinstance(value, Mapping) else value
    if not isinstance(pairs, tuple) or not all(map(_is_pair_of_texts, pairs)):
        raise Refused("OPTION-1", f"define is an object of names and formulas, not {quote(value)}")
    found: dict[str, tuple[str, str]] = {}
    try:
        for head, formula in pairs:
            add_definition(found, head, formula)
    except BadInput as error:
        raise Refused("OPTION-1", str(error)) from None
    return tuple(found.values())


def _is_pair_of_texts(pair: object) -> bool:
    return isinstance(pair, tuple) and [type(text) for text in pair] == [str, str]


def add_definition(by_name: dict[str, tuple[str, str]], head: str, formula: str) -> None:
    """Raises :class:`BadInput` for a bad head, or a name that already means something else."""
    head = " ".join(head.split())
    if not re.fullmatch(HEAD, head):
        raise BadInput(
            f"cannot define {quote(head)}: write one word, with any parameters in brackets, "
            'as in "quiet" or "silent(s)"'
        )
    if not formula.strip():
        raise BadInput(f"the definition {quote(head)} has no formula")
    name, *parameters = words_of(head)
    if len(set(parameters)) < len(parameters):
        raise BadInput(f"the definition {quote(head)} has two parameters of one name")
    if name in by_name and _unspaced(*by_name[name]) != _unspaced(head, formula):
        raise BadInput(f"{quote(name)} is defined twice, in different ways")
    by_name.setdefault(name, (head, formula))


def _unspaced(head: str, formula: str) -> tuple[list[str], list[str]]:
    return words_of(head), _PIECE.findall(formula)
