"""Lists of names, on the ``players`` line and the ``kind`` lines."""

from collections.abc import Iterator
from typing import NamedTuple

from khfs_ref.errors import listed, quote
from khfs_ref.records.notation.lines import DASHES, bad_line
from khfs_ref.records.notation.words import HEADERS, Token, Tokens, joined, number, split, trimmed

_MAX_SEATS_READ = 100  # past the rules' limit, which the referee reports, but small in memory
_MOST_NAMES_SPLIT = 3
_CLOSERS = {"“": "”", "„": "“”", "”": "”", "‘": "’", "'": "'", "«": "»"}
_ANDS = ("and", "&")
_CONNECTORS = (*_ANDS, *DASHES, "+", "/", "|", ">", "->", "→")


class Seating(NamedTuple):
    """One way to read the players line."""

    players: int
    names: tuple[str, ...] | None
    warnings: tuple[str, ...] = ()


def seatings(value: Tokens, line: int) -> Iterator[Seating]:
    """The ways to read it. The first that suits the rest of the record is meant."""
    value = trimmed(value, ",", ";")
    if not value:
        raise bad_line(line, "give the number of players, or their names")
    is_count = not value[0].quoted and [token.word for token in value[1:]] in ([], ["players"])
    if is_count and (count := number(value[0].text)) is not None:
        if not 0 <= count <= _MAX_SEATS_READ:
            raise bad_line(line, f"a game cannot have {count} players")
        yield Seating(count, None)
        return
    parts = separated(value, line)
    if len(split(_requoted(value), ",", ";")) == 1 and len(split(value, *_CONNECTORS)) > 1:
        yield _seating([part for part in parts if part[0].word not in _CONNECTORS])
        yield _seating(split(_requoted(value), *_CONNECTORS))
    yield _seating(parts)
    pairs = [part for part in parts if _has_and(part)]
    for chosen in (*([pair] for pair in pairs[-_MOST_NAMES_SPLIT:]), pairs)[: 2 * len(pairs)]:
        yield _seating([each for part in parts for each in _parted(part, part in chosen)])


def _parted(part: Tokens, is_several: bool) -> list[Tokens]:
    return split(part, *_ANDS) if is_several else [part]


def _has_and(part: Tokens) -> bool:
    return len(part) > 1 and any(token.word in _ANDS for token in part)


def _seating(parts: list[Tokens]) -> Seating:
    names, warnings = names_in(parts), []
    for part in filter(_has_and, parts):
        each = names_in(split(part, *_ANDS))
        if each and set(each).isdisjoint(names):
            warnings.append(
                f"{quote(joined(part))} is read as one player's name, so {len(names)} play; for "
                f'{listed(map(quote, each))} write a comma in place of "and", or else put the '
                "name in double quotes"
            )
    for seat, part in enumerate(parts):
        written = None if part[0].quoted else number(joined(part))
        if written is not None and written != seat:
            warnings.append(
                f"{written} is read as the name of seat {seat}, but in an event a bare number is "
                f'a seat, counted from 0; write "{written}" in double quotes for the name'
            )
            break
    return Seating(len(names), names, tuple(warnings))


def separated(value: Tokens, line: int) -> list[Tokens]:
    """Names with commas between them or, if there are none, spaces."""
    value = _requoted(value)
    parts = split(value, ",", ";")
    for part in parts[1:]:
        if part[0].word in HEADERS and any(token.word == ":" for token in part):
            raise bad_line(line, f"{quote(joined(part))} is a header; give it a line of its own")
    return parts if len(parts) > 1 else [(token,) for part in parts for token in part]


def names_in(parts: list[Tokens]) -> tuple[str, ...]:
    return tuple(map(joined, parts))


def _requoted(value: Tokens) -> Tokens:
    """A name in quotation marks of any other kind becomes one quoted token."""
    has_commas = any(token.word in (",", ";") for token in value)
    done: list[Token] = []
    opened = None
    for token in value:
        starts_a_name = not has_commas or not done or done[-1].word in (",", ";", *_ANDS)
        if starts_a_name and not token.quoted and token.text[0] in _CLOSERS:
            opened = len(done)
        done.append(token)
        if opened is not None and not token.quoted and token.text[-1] in "".join(_CLOSERS.values()):
            text = joined(done[opened:])
            if len(text) > 2 and text[-1] in _CLOSERS[text[0]]:
                done[opened:] = [Token(text[1:-1].strip().replace(" ,", ","), '"', quoted=True)]
                opened = None
    return tuple(done)
