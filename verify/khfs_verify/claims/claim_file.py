"""Reading a file of claims: ``name: formula``, ``name: can formula`` or a ``define`` on each line.

An indented line continues the one before it, and ``#`` starts a comment. A line may use the
definitions above it.
"""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from khfs_ref import BadInput, Rules
from khfs_ref.core.dealing import MIN_PLAYERS
from khfs_ref.core.definitions import Definitions, add_definition, words_of
from khfs_ref.errors import quote
from khfs_ref.records.files import StrPath, file_name, read_text, with_definitions
from khfs_ref.records.notation.headers import HOW_TO_DEFINE
from khfs_ref.records.notation.lines import bad_line, on_line
from khfs_verify.claims.verdicts import readings_of
from khfs_verify.formulas.definitions import (
    MAX_DEFINITIONS,
    BadDefinition,
    read_definitions,
    uses_in,
)
from khfs_verify.formulas.elaborate import check_definitions

MAX_CLAIMS = 1_000
_BEFORE_COMMENT = re.compile(r'(?:"(?:[^"\\]|\\.)*+"?|[^#"])*+')
_NAMED = re.compile(r"\s*+(?!(?:forall|exists)\s)([^:()]+):", re.IGNORECASE)
_DEFINE = re.compile(r"define\b", re.IGNORECASE)
_DEFINED = re.compile(r'\s*+define\s++([^:="]++)=', re.IGNORECASE)


class NamedClaim(NamedTuple):
    """A claim, or with ``is_can`` a request for a game: a formula that began with "can".

    ``formula`` has blanks where its name stood, so that errors point at the right column.
    ``define`` has the file's definitions above it, in the form of ``Rules.define``.
    """

    name: str
    formula: str
    line: int
    is_can: bool = False
    define: Definitions = ()


class _Statement(NamedTuple):
    """A line with those that continue it. ``name`` is a claim's name or a definition's head."""

    line: int
    name: str
    formula: str
    is_definition: bool


def load_claims(
    path: StrPath, rules: Rules | None = None, players: int | None = None
) -> list[NamedClaim]:
    """Given the ``rules``, the formula of every definition is checked too, used or not."""
    return read_claims(path, rules, players)[1]


def read_claims(
    path: StrPath, rules: Rules | None, players: int | None
) -> tuple[str, list[NamedClaim]]:
    """As :func:`load_claims`, after the text of the file."""
    try:
        text = read_text(path)
        statements = list(_statements(text))
        claims = _claims(statements)
        if rules is not None:
            definitions = [each for each in statements if each.is_definition]
            _check(definitions, rules, players or MIN_PLAYERS)
    except BadInput as error:
        raise BadInput(f"{file_name(path)}: {error}") from None
    return text, claims


def check_formulas(
    path: StrPath, claims: Iterable[NamedClaim], rules: Rules, players: int | None
) -> None:
    """Read them all first, so that a mistake in the last does not wait for the other proofs."""
    readings_of("true", rules, players)  # a mistake in the rules belongs to no line
    for claim in claims:
        try:
            readings_of(claim.formula, rules_for(claim, rules), players)
        except BadInput as error:
            raise BadInput(f"{file_name(path)}: line {claim.line}, {error}") from None


def rules_for(claim: NamedClaim, rules: Rules) -> Rules:
    """``rules`` with the definitions that the claim may use."""
    return with_definitions(rules, claim.define)


def _statements(text: str) -> Iterator[_Statement]:
    first = 0
    pieces: list[str] = []
    for line, written in enumerate(text.split("\n"), start=1):
        code = _BEFORE_COMMENT.findall(written)[0].rstrip()
        if not code:
            continue
        if pieces and code[0].isspace() and not (_has_a_name(code) or _DEFINED.match(code)):
            pieces.append(code.strip())
            continue
        if pieces:
            yield _statement(first, pieces)
        first, pieces = line, [code]
    if pieces:
        yield _statement(first, pieces)


def _statement(line: int, pieces: list[str]) -> _Statement:
    """A name beats a definition, so ``define x: true`` is a claim."""
    code = " ".join(pieces)
    defined = None if _has_a_name(pieces[0]) else _DEFINED.match(code)
    start = defined or _NAMED.match(pieces[0])
    if start:
        formula = " " * start.end() + code[start.end() :]
        return _Statement(line, start[1].strip(), formula, is_definition=bool(defined))
    if _DEFINE.match(code.lstrip()):
        raise bad_line(line, HOW_TO_DEFINE)
    raise bad_line(line, 'expected "name: formula"; a title or a comment starts with #')


def _has_a_name(code: str) -> bool:
    """A colon may also end a quantifier, as in "and forall s in seats:"."""
    named = _NAMED.match(code)
    return bool(named and not re.search(r"\b(forall|exists)\s+\w+\s+in\b", named[1], re.IGNORECASE))


def _claims(statements: list[_Statement]) -> list[NamedClaim]:
    claims: list[NamedClaim] = []
    defined: dict[str, tuple[str, str]] = {}
    for line, name, formula, is_definition in statements:
        if is_definition:
            with on_line(line):
                add_definition(defined, name, formula.strip())
            if len(defined) > MAX_DEFINITIONS:
                raise bad_line(line, f"there are at most {MAX_DEFINITIONS} definitions")
        elif any(claim.name == name for claim in claims):
            raise bad_line(line, f"two claims are called {quote(name)}")
        elif len(claims) == MAX_CLAIMS:
            raise BadInput(f"a file has at most {MAX_CLAIMS:,} claims")
        else:
            claims.append(NamedClaim(name, formula, line, define=tuple(defined.values())))
    if not claims:
        raise BadInput("the file has no claim")
    return list(map(without_can, claims))


def without_can(claim: NamedClaim) -> NamedClaim:
    """The claim as a request for a game, if its formula begins with "can"."""
    if not (can := re.match(r"\s*+can\b", claim.formula, re.IGNORECASE)):
        return claim
    return claim._replace(formula=" " * can.end() + claim.formula[can.end() :], is_can=True)


def _check(definitions: list[_Statement], rules: Rules, players: int) -> None:
    """Each must fit the rules, and use only those of the rules and of the lines above."""
    lines = dict.fromkeys(read_definitions(rules.define), 0)  # by name
    for line, head, formula, _ in definitions:
        lines.setdefault(words_of(head)[0], line)
        with on_line(line):
            rules = with_definitions(rules, [(head, formula)])
    try:
        check_definitions(rules, players)
    except BadDefinition as error:
        line = lines[words_of(error.head)[0]]
        raise BadInput(f"line {line}, {error}" if line else str(error)) from None
    for name, definition in read_definitions(rules.define).items():
        for used in uses_in(definition.tree):
            if lines[used] > lines[name]:
                cause = f"{quote(name)} uses {quote(used)}, which is defined only on line"
                raise bad_line(lines[name], f"{cause} {lines[used]}; move that above it")
