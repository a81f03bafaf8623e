"""Reading a file of claims: ``name: formula`` or ``name: can formula`` on each line.

An indented line continues the one before it, and ``#`` starts a comment.
"""

import re
from typing import NamedTuple

from khfs_ref import BadInput
from khfs_ref.errors import printable, quote
from khfs_ref.records.files import StrPath, read_text

MAX_CLAIMS = 1_000
_BEFORE_COMMENT = re.compile(r'(?:"(?:[^"\\]|\\.)*+"?|[^#"])*+')
_NAMED = re.compile(r"\s*+(?!(?:forall|exists)\s)([^:()]+):", re.IGNORECASE)


class NamedClaim(NamedTuple):
    """A claim, or with ``is_can`` a request for a game: a formula that began with "can".

    ``formula`` has blanks where its name stood, so that errors point at the right column.
    """

    name: str
    formula: str
    line: int
    is_can: bool = False


def load_claims(path: StrPath) -> list[NamedClaim]:
    try:
        return _claims(read_text(path))
    except BadInput as error:
        raise BadInput(f"{printable(str(path))}: {error}") from None


def _claims(text: str) -> list[NamedClaim]:
    claims: list[NamedClaim] = []
    for line, written in enumerate(text.split("\n"), start=1):
        code = _BEFORE_COMMENT.findall(written)[0].rstrip()
        named = _NAMED.match(code)
        if not code:
            continue
        if claims and code[0].isspace() and not (named and _is_name(named[1])):
            claims[-1] = claims[-1]._replace(formula=f"{claims[-1].formula} {code.strip()}")
        elif not named:
            raise BadInput(
                f'line {line}: expected "name: formula"; a title or a comment starts with #'
            )
        elif any(claim.name == named[1].strip() for claim in claims):
            raise BadInput(f"line {line}: two claims are called {quote(named[1].strip())}")
        elif len(claims) == MAX_CLAIMS:
            raise BadInput(f"a file has at most {MAX_CLAIMS:,} claims")
        else:
            claims.append(
                NamedClaim(named[1].strip(), " " * named.end() + code[named.end() :], line)
            )
    if not claims:
        raise BadInput("the file has no claim")
    return list(map(_without_can, claims))


def _without_can(claim: NamedClaim) -> NamedClaim:
    if not (can := re.match(r"\s*+can\b", claim.formula, re.IGNORECASE)):
        return claim
    return claim._replace(formula=" " * can.end() + claim.formula[can.end() :], is_can=True)


def _is_name(text: str) -> bool:
    """On an indented line, a colon may also end a quantifier, as in "and forall s in seats:"."""
    return not re.search(r"\b(forall|exists)\s+\w+\s+in\b", text, re.IGNORECASE)
