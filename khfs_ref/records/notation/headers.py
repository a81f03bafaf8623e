"""The lines that set a game up: which they are, and the rules that they give."""

import re
from collections.abc import Sequence
from dataclasses import replace
from difflib import get_close_matches
from typing import Any, NamedTuple

from khfs_ref.core.deck import DECKS
from khfs_ref.core.rules import OPTIONS, PRESETS, Rules
from khfs_ref.errors import BadInput, listed, quote, suggestion
from khfs_ref.records.notation.lines import Line, bad_line, on_line
from khfs_ref.records.notation.name_lists import names_in, separated
from khfs_ref.records.notation.words import (
    CENTRE,
    HEADERS,
    QUOTED,
    VERBS,
    Token,
    Tokens,
    joined,
    tokens,
)
from khfs_ref.records.record_json import VERSION, rules_from_json

WHOSE_HAND = 'whose hand is this? Name the player, as in "hand Ann: ..." or "hand 0: ..."'
WHO_AM_I = 'a record is of the player whose hand it gives, as in "hand Ann: ..."'
HOW_TO_GIVE_RULES = (
    'write options as in "rules: cluedo, answers=all", and other rules as in "house no bluffs: '
    'forall s in seats: forall c in cards: asks(s) and named(c) -> not holds(s, c)"'
)

_REPEATABLE = ("hand", "kind", "house", "title")
_EXAMPLES = {"hand": "hand Ann", "kind": "kind suit", "face": "face up", "house": "house no bluffs"}
_FACE_UP = re.compile(r"(?:leftovers? |cards )?face[ _-]?up(?: cards)?\s*[:=](.*)", re.IGNORECASE)
_HOUSE = re.compile(rf"house\b\s*+({QUOTED}\s*+|[^:]*+):(.*)", re.IGNORECASE)
_SOMEONES_HAND = re.compile(r"([^:]+)['’]s? +(?:hand|cards) *:(.*)", re.IGNORECASE)


class Header(NamedTuple):
    line: int
    name: str
    subject: Tokens  # what stands between the name and the colon: whose hand, which kind
    value: Tokens


def header_in(line: Line) -> Header | None:
    """The header, if the line begins with a reserved word and so can be nothing else."""
    if ":" not in line.code and "=" not in line.code:
        return None
    if line.tokens[0].word not in HEADERS:
        line = line.unmarked() or line
    found, words = line.tokens, [token.word for token in line.tokens]
    at = next((i for i, word in enumerate(words) if word in (":", "=")), 0)
    if not at or words[0] not in HEADERS:
        return None
    if words[:at] == ["hand", "sizes"]:
        return Header(line.number, "sizes", (), found[at + 1 :])
    name = HEADERS[words[0]]
    if (at > 1) != (name in ("hand", "kind")):
        if at > 1:
            return None
        how = WHOSE_HAND if name == "hand" else 'say which kind, as in "kind suit: ..."'
        raise bad_line(line.number, how)
    if name == "title":
        return Header(line.number, name, (), _verbatim(re.split("[:=]", line.code, maxsplit=1)[1]))
    return Header(line.number, name, found[1:at], found[at + 1 :])


def unreserved_header_in(line: Line) -> Header | None:
    """The header, if the line is one that could also be an event, given the right player's name."""
    if ":" not in line.code and "=" not in line.code:
        return None
    code = (line.unmarked() or line).code
    if found := _FACE_UP.fullmatch(code):
        return Header(line.number, "face up", (), tokens(found[1]))
    if found := _HOUSE.fullmatch(code):
        formula = found[2] if '"' in found[2] else found[2].replace("\xa0", " ")
        return Header(line.number, "house", _verbatim(found[1]), _verbatim(formula))
    if (found := _SOMEONES_HAND.fullmatch(code)) and '"' not in found[1]:
        return Header(line.number, "hand", tokens(found[1]), tokens(found[2]))
    return None


def _verbatim(text: str) -> Tokens:
    """Free text as one token, with its own spacing."""
    text = text.strip()
    return tokens(text) if not text or re.fullmatch(QUOTED, text) else (Token(text, ""),)


def is_near_header(found: Tokens) -> bool:
    starts = bool(found) and get_close_matches(found[0].word, HEADERS, n=1, cutoff=0.8)
    return bool(starts) and (len(found) <= 2 or ":" in (found[1].word, found[2].word))


def is_an_introduction(words: list[str]) -> bool:
    return words[:2] in (["i", "am"], ["me", ":"], ["i", "was"]) or words[:1] in (["i'm"], ["i’m"])


def mistyped_header(found: Tokens) -> str | None:
    """What is wrong with a line that is no event, if it was meant as a header."""
    words = [token.word for token in found]
    if not words or not VERBS.keys().isdisjoint(words):
        return None
    if is_an_introduction(words):
        return WHO_AM_I
    if words[0] in CENTRE and words[1:2] == [":"]:
        return 'write "solution: ..." in a full record, and "centre holds ..." in any other'
    if words[0] in ("my", "our", "mine") and (words[0] == "mine" or {"hand", "cards"} & set(words)):
        return WHOSE_HAND
    if words[0] in ("deck", *OPTIONS) and words[1:2] in ([":"], ["="]):
        return f'an option belongs on the rules line, as in "rules: {words[0]}=..."'
    if words[0] in (*HEADERS, "face", "house") and ":" not in words:
        example = "hand sizes" if "sizes" in words else _EXAMPLES.get(words[0], words[0])
        return f'expected a colon, as in "{example}: ..."'
    if "asker" in words or "shower" in words:
        return "the headings of a table have both asker and shower, with the cards between them"
    if is_near_header(found) and words[0] not in (*HEADERS, "player", "seat"):
        return f"there is no header {quote(words[0])}{suggestion(words[0], HEADERS)}"
    return None


class Headers:
    """The headers of one file, by name."""

    def __init__(self, headers: Sequence[Header]) -> None:
        self._by_name: dict[str, list[Header]] = {}
        for header in sorted(headers, key=lambda header: header.line):
            same = self._by_name.setdefault(header.name, [])
            if same and header.name not in _REPEATABLE:
                cause = f"{header.name} was already given on line {same[0].line}"
                raise bad_line(header.line, cause)
            same.append(header)
        version = self.one("version")
        if version and joined(version.value) != str(VERSION):
            raise bad_line(version.line, f"this release reads version {VERSION} of the notation")

    def one(self, name: str) -> Header | None:
        return next(iter(self.every(name)), None)

    def every(self, name: str) -> list[Header]:
        return self._by_name.get(name, [])

    def rules(self) -> Rules:
        rules = Rules()
        if header := self.one("rules"):
            with on_line(header.line):
                rules = parse_rules(header.value)
        if kinds := self._by_subject("kind"):
            deck = {
                name: names_in(separated(kind.value, kind.line)) for name, kind in kinds.items()
            }
            with on_line(self.every("kind")[0].line):
                rules = rules_from_json({**rules.to_json(), "deck": deck})
        for header in self.every("house"):
            name = header.subject[0] if header.subject else Token("", "")
            if not name.text or not joined(header.value) or ("=" in name.text and not name.quoted):
                raise bad_line(header.line, 'a house rule is written as "house NAME: FORMULA"')
        house = self._by_subject("house")
        return replace(rules, house=tuple((name, joined(house[name].value)) for name in house))

    def _by_subject(self, name: str) -> dict[str, Header]:
        found: dict[str, Header] = {}
        for header in self.every(name):
            if found.setdefault(subject := joined(header.subject), header) is not header:
                raise bad_line(header.line, f"{name} {quote(subject)} is given twice")
        return found


def parse_rules(line: Tokens) -> Rules:
    """A preset and ``option=value`` pairs, such as ``cluedo, turns=in_order``."""
    words = [token.text.casefold() for token in line if token.text not in (",", ";")]
    if "-".join(words[:2]) in PRESETS:
        words[:2] = ["-".join(words[:2])]
    options: dict[str, Any] = {}
    if words and words[1:2] not in (["="], [":"]):
        options = _preset(words.pop(0)).to_json()
    if len(words) % 3 or not set(words[1::3]) <= {"=", ":"}:
        found = quote(" ".join(words))
        raise BadInput(f"expected option=value, not {found}; {HOW_TO_GIVE_RULES}")
    if len(set(words[::3])) < len(words[::3]):
        raise BadInput("an option is given twice")
    if "house" in words[::3]:
        raise BadInput('a house rule is no option; give it its own line, "house NAME: FORMULA"')
    for option, value in zip(words[::3], words[2::3], strict=True):
        options[option] = {"true": True, "false": False}.get(value, value)
    return rules_from_json(options)


def _preset(name: str) -> Rules:
    if name in PRESETS:
        return PRESETS[name]
    meant = [
        f"{key}={name}" for key, values in {"deck": DECKS, **OPTIONS}.items() if name in values
    ]
    hint = f"; did you mean {listed(meant, 'or')}?" if meant else suggestion(name, PRESETS)
    raise BadInput(f"there is no preset {quote(name)}{hint or f'; they are {listed(PRESETS)}'}")
