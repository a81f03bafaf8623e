"""Headers: the lines that set a game up, such as ``players: 4``.

First comes how a header is told from other lines, then the rules that the headers give, and last
the lists of names on the ``players`` and ``kind`` lines.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import get_close_matches
from itertools import chain, product
from typing import Any, NamedTuple

from khfs_ref.core.deck import DECKS, Deck
from khfs_ref.core.definitions import add_definition
from khfs_ref.core.rules import OPTIONS, PRESETS, UNDEALT, Rules
from khfs_ref.errors import BadInput, Errors, listed, quote, suggestion
from khfs_ref.records.card_names import COUNTS
from khfs_ref.records.notation.lines import DASHES, TITLE_HEADER, Line, bad_line, on_line
from khfs_ref.records.notation.words import (
    CENTRE,
    HEADERS,
    QUOTED,
    VERBS,
    Token,
    Tokens,
    joined,
    number,
    split,
    tokens,
    trimmed,
)
from khfs_ref.records.record_json import VERSION, rules_from_json

WHOSE_HAND = 'whose hand is this? Name the player, as in "hand Ann: ..." or "hand 0: ..."'
WHO_AM_I = 'a record is of the player whose hand it gives, as in "hand Ann: ..."'
HOW_TO_GIVE_RULES = (
    'write options as in "rules: cluedo, answers=all", and other rules as in "house no bluffs: '
    'forall s in seats: forall c in cards: asks(s) and named(c) -> not holds(s, c)"'
)
HOW_TO_DEFINE = 'a definition is written as "define NAME = FORMULA" or "define NAME(s) = FORMULA"'

HOW_TO_GIVE_SIZES = (
    'write uneven hands as in "hand sizes: 5 5 4 4", and a smaller deal as in '
    '"rules: leftovers=face_down, hand_size=3"'
)
OPTION_NAMES = ("deck", *OPTIONS, "hand_size")

_SPACED_NAMES = [
    name.split("_") for name in map(str, chain(OPTION_NAMES, *OPTIONS.values())) if "_" in name
]
_REPEATABLE = ("hand", "kind", "house", "wording", "define", "title")
_EXAMPLES = {"hand": "hand Ann", "kind": "kind suit", "face": "face up", "house": "house no bluffs"}
_LEFTOVERS = re.compile(
    r"(?:leftovers? |cards )?face[ _-]?(up|down)(?: cards)?\s*[:=](.*)", re.IGNORECASE
)
_HOUSE = re.compile(rf"house\b\s*+({QUOTED}\s*+|[^:]*+):(.*)", re.IGNORECASE)
_WORDING = re.compile(rf"wording\b\s*+({QUOTED}\s*+|[^:]*+):(.*)", re.IGNORECASE)
_DEFINE = re.compile(r'define\s++([^:="]++)=(.*)', re.IGNORECASE)
SO_MANY_CARDS = re.compile(rf"\b(?:[0-9]+|{'|'.join(COUNTS[1:])})[ -](?:cards|each)\b", re.I)
_SOMEONES_HAND = re.compile(r"([^:]+)['’]s? +(?:hand|cards) *:(.*)", re.IGNORECASE)

_MAX_SEATS_READ = 100  # more than the rules allow, so that the referee can name the rule
MAX_HEADERS = 2 * _MAX_SEATS_READ  # a file with more, titles and house rules aside, has duplicates
_MOST_NAMES_SPLIT = 3
_CLOSING_QUOTES = {"“": "”", "„": "“”", "”": "”", "‘": "’", "'": "'", "«": "»"}
_ANDS = ("and", "&")
_CONNECTORS = (*_ANDS, *DASHES, "+", "/", "|", ">", "->", "→")


class Header(NamedTuple):
    line: int
    name: str
    subject: Tokens  # what stands between the name and the colon: whose hand, which kind
    value: Tokens


def header_in(line: Line) -> Header | None:
    """The header, if the line begins with a reserved word and so can be nothing else."""
    if ":" not in line.code and "=" not in line.code:
        return None
    if title := re.match(TITLE_HEADER, line.code):  # which may be too long to cut into tokens
        return Header(line.number, "title", (), _verbatim(line.code[title.end() :]))
    if line.tokens[0].word not in HEADERS:
        line = line.unmarked() or line
    found = line.tokens
    words = [token.word for token in found]
    at = next((i for i, word in enumerate(words) if word in (":", "=")), 0)
    if not at or words[0] not in HEADERS:
        return None
    if words[:at] == ["hand", "sizes"]:
        return Header(line.number, "sizes", (), found[at + 1 :])
    name = HEADERS[words[0]]
    needs_subject = name in ("hand", "kind")
    if at > 1 and not needs_subject:
        return None
    if at == 1 and needs_subject:
        how = WHOSE_HAND if name == "hand" else 'say which kind, as in "kind suit: ..."'
        raise bad_line(line.number, how)
    if name == "title":
        return Header(line.number, name, (), _verbatim(re.split("[:=]", line.code, maxsplit=1)[1]))
    return Header(line.number, name, found[1:at], found[at + 1 :])


def unreserved_header_in(line: Line) -> Header | None:
    """The header, if the line is one that begins with a word that could also be a name."""
    if ":" not in line.code and "=" not in line.code:
        return None
    code = (line.unmarked() or line).code
    if found := _LEFTOVERS.fullmatch(code):
        return Header(line.number, f"face {found[1].lower()}", (), tokens(found[2]))
    for name, pattern in (("house", _HOUSE), ("wording", _WORDING), ("define", _DEFINE)):
        if found := pattern.fullmatch(code):
            formula = found[2] if '"' in found[2] else found[2].replace("\xa0", " ")
            return Header(line.number, name, _verbatim(found[1]), _verbatim(formula))
    if (found := _SOMEONES_HAND.fullmatch(code)) and '"' not in found[1]:
        return Header(line.number, "hand", tokens(found[1]), tokens(found[2]))
    return None


def _verbatim(text: str) -> Tokens:
    """Free text as one token, with its own spacing."""
    text = text.strip()
    return tokens(text) if not text or re.fullmatch(QUOTED, text) else (Token(text, ""),)


def is_near_header(found: Tokens) -> bool:
    """Whether the line has the shape of a header, and begins with something like one's name."""
    if not found or (len(found) > 2 and ":" not in (found[1].word, found[2].word)):
        return False
    return bool(get_close_matches(found[0].word, HEADERS, n=1, cutoff=0.8))


def is_an_introduction(words: list[str]) -> bool:
    return words[:2] in (["i", "am"], ["me", ":"], ["i", "was"]) or words[:1] in (["i'm"], ["i’m"])


def mistyped_header(found: Tokens) -> str | None:
    """What is wrong with a line that is no event, if it was meant as a header."""
    words = [token.word for token in found]
    if SO_MANY_CARDS.search(" ".join(words)) and not {"asks", "shows"} & set(map(VERBS.get, words)):
        return f"a number of cards is no event; {HOW_TO_GIVE_SIZES}"
    if not words or not VERBS.keys().isdisjoint(words):
        return None
    if is_an_introduction(words):
        return WHO_AM_I
    if words[0] in CENTRE and words[1:2] == [":"]:
        return 'write "solution: ..." in a full record, and "centre holds ..." in any other'
    if words[0] in ("my", "our", "mine") and (words[0] == "mine" or {"hand", "cards"} & set(words)):
        return WHOSE_HAND
    if words[0] in OPTION_NAMES and words[1:2] in ([":"], ["="]):
        return f'an option belongs on the rules line, as in "rules: {words[0]}=..."'
    if words[0] in (*HEADERS, "face", "house") and ":" not in words:
        is_whole = words[1:2] in (["sizes"], ["up"], ["down"])
        example = " ".join(words[:2]) if is_whole else _EXAMPLES.get(words[0], words[0])
        return f'expected a colon, as in "{example}: ..."'
    if words[0] == "define" and words[1:2] != [":"]:
        return HOW_TO_DEFINE
    if "asker" in words or "shower" in words:
        return "the headings of a table have both asker and shower, with the cards between them"
    if is_near_header(found) and words[0] not in (*HEADERS, "player", "seat"):
        return f"there is no header {quote(words[0])}{suggestion(words[0], HEADERS)}"
    return None


class Headers:
    """The headers of one file, by name. One that is wrong goes to ``errors``, and is left out.

    ``has_bad_options`` says that the rules had to be taken without their options.
    """

    def __init__(self, headers: Sequence[Header], errors: Errors) -> None:
        self._errors = errors
        self._by_name: dict[str, list[Header]] = {}
        self.has_bad_options = False
        for header in sorted(headers, key=lambda header: header.line):
            same = self._by_name.setdefault(header.name, [])
            if same and header.name not in _REPEATABLE:
                self._refuse(header, f"{header.name} was already given on line {same[0].line}")
            else:
                same.append(header)
        version = self.one("version")
        if version and joined(version.value) != str(VERSION):
            raise bad_line(version.line, f"this release reads version {VERSION} of the notation")

    def _refuse(self, header: Header, cause: object) -> None:
        self._errors.add(bad_line(header.line, cause))

    def one(self, name: str) -> Header | None:
        return next(iter(self.every(name)), None)

    def every(self, name: str) -> list[Header]:
        return self._by_name.get(name, [])

    def rules(self) -> Rules:
        """Raises :class:`BadInput` if even the deck is unknown, so that no card can be read."""
        formulas = self._formulas()
        rules = self._options()
        if kinds := self._by_subject("kind"):
            deck = {name: _names(_separated(kind.value, kind.line)) for name, kind in kinds.items()}
            with on_line(self.every("kind")[0].line):
                deck = _with_kind(rules.deck, *deck.popitem()) if len(deck) == 1 else deck
                rules = rules_from_json({**rules.to_json(), "deck": deck})
        return replace(rules, **formulas)

    def _options(self) -> Rules:
        header = self.one("rules")
        if not header:
            return Rules()
        try:
            return parse_rules(header.value)
        except BadInput as error:
            self.has_bad_options = True
            preset, words = preset_and_options(header.value)
            base = PRESETS.get(preset or "standard")
            named = words[words.index("deck") + 2 :][:1] if "deck" in words else []
            deck = DECKS.get(named[0]) if named else (base.deck if base else None)
            if deck is None:
                raise bad_line(header.line, error) from None
            self._refuse(header, error)
            return Rules(deck)

    def _formulas(self) -> dict[str, Any]:
        """The fields of :class:`Rules` for house rules, definitions and wordings."""
        for header in self.every("house"):
            name = header.subject[0] if header.subject else Token("", "")
            if not name.text or not joined(header.value) or ("=" in name.text and not name.quoted):
                self._refuse(header, 'a house rule is written as "house NAME: FORMULA"')
        house = {name: joined(rule.value) for name, rule in self._by_subject("house").items()}
        define: dict[str, tuple[str, str]] = {}
        for header in self.every("define"):
            with self._errors.noted(), on_line(header.line):
                add_definition(define, joined(header.subject), joined(header.value))
        wording = self._wording(list(house))
        house = {name: formula for name, formula in house.items() if name and formula}
        wording = {name: words for name, words in wording.items() if name in house}
        return {"house": house, "define": tuple(define.values()), "wording": wording}

    def title(self) -> str:
        return " ".join(joined(header.value) for header in self.every("title"))

    def _wording(self, house: list[str]) -> dict[str, str]:
        wording: dict[str, str] = {}
        for header in self.every("wording"):
            written = joined(header.subject)
            name = house_rule_called(written, house)
            if not written or not joined(header.value):
                self._refuse(header, 'a house rule is worded as "wording NAME: SENTENCES"')
            elif name is None:
                cause = f"there is no house rule {quote(written)} to word"
                self._refuse(header, cause + suggestion(written, house))
            elif name in wording:
                self._refuse(header, f"wording {quote(name)} is given twice")
            else:
                wording[name] = joined(header.value)
        return wording

    def _by_subject(self, name: str) -> dict[str, Header]:
        found: dict[str, Header] = {}
        for header in self.every(name):
            subject = joined(header.subject)
            if found.setdefault(subject, header) is not header:
                self._refuse(header, f"{name} {quote(subject)} is given twice")
        return found

    def kinds_left_out(self) -> Iterator[tuple[int, str]]:
        """A warning if several ``kind`` lines look meant to replace just some kinds of the deck."""
        kinds = self.every("kind")
        given = {joined(kind.subject).casefold() for kind in kinds}
        usual = self._options().deck.kind_names if len(kinds) > 1 else ()
        if given and given < set(usual):
            missing = listed((name for name in usual if name not in given), "or")
            cause = f"several kind lines are the whole deck, so it has no {missing}"
            yield kinds[0].line, f"{cause}; to keep a kind, give it a line too"


def _with_kind(deck: Deck, name: str, cards: tuple[str, ...]) -> dict[str, tuple[str, ...]]:
    """The kinds of ``deck``, with these cards in place of those of one."""
    kinds = dict(zip(deck.kind_names, deck.kinds, strict=True))
    if name.casefold() not in kinds:
        raise BadInput(
            f"a single kind line replaces a kind of the deck, which has {listed(kinds)}, but no "
            f"{quote(name)}{suggestion(name, kinds) or '; a deck of your own has 2 kinds or more'}"
        )
    return kinds | {name.casefold(): cards}


def house_rule_called(written: str, names: Sequence[str]) -> str | None:
    """The name that is written, exactly or else with other case or spacing."""
    alike = (name for name in names if name.casefold().split() == written.casefold().split())
    return written if written in names else next(alike, None)


def preset_and_options(line: Tokens) -> tuple[str | None, list[str]]:
    """The preset that a rules line starts with, if any, and the words after it."""
    words = [token.text.casefold() for token in line if token.text not in (",", ";")]
    if "-".join(words[:2]) in PRESETS:
        words[:2] = ["-".join(words[:2])]
    for at, name in product(reversed(range(len(words))), _SPACED_NAMES):
        if words[at : at + len(name)] == name:
            words[at : at + len(name)] = ["_".join(name)]
    if words and words[1:2] not in (["="], [":"]):
        return words[0], words[1:]
    return None, words


def parse_rules(line: Tokens) -> Rules:
    """A preset and ``option=value`` pairs, such as ``cluedo, turns=in_order``."""
    preset, words = preset_and_options(line)
    options: dict[str, Any] = {} if preset is None else _preset(preset).to_json()
    if len(words) % 3 or not set(words[1::3]) <= {"=", ":"}:
        found = quote(" ".join(words))
        raise BadInput(f"expected option=value, not {found}; {HOW_TO_GIVE_RULES}")
    if len(set(words[::3])) < len(words[::3]):
        raise BadInput("an option is given twice")
    if "house" in words[::3]:
        raise BadInput('a house rule is no option; give it its own line, "house NAME: FORMULA"')
    if "define" in words[::3]:
        raise BadInput(f"define is no option; on a line of its own, {HOW_TO_DEFINE}")
    for option, value in zip(words[::3], words[2::3], strict=True):
        options[option] = _value(value)
    if "hand_size" not in words[::3] and options.get("leftovers") not in UNDEALT:
        options.pop("hand_size", None)  # the preset's, which these leftovers rule out
    return rules_from_json(options)


def _value(word: str) -> object:
    if re.fullmatch("[0-9]{1,9}", word):
        return int(word)
    return {"true": True, "false": False}.get(word, word)


def _preset(name: str) -> Rules:
    if name in PRESETS:
        return PRESETS[name]
    meant = [
        f"{key}={name}" for key, values in {"deck": DECKS, **OPTIONS}.items() if name in values
    ]
    hint = f"; did you mean {listed(meant, 'or')}?" if meant else suggestion(name, PRESETS)
    raise BadInput(f"there is no preset {quote(name)}{hint or f'; they are {listed(PRESETS)}'}")


class Seating(NamedTuple):
    """One way to read the players line."""

    players: int
    names: tuple[str, ...] | None
    warnings: tuple[str, ...] = ()


def seatings(value: Tokens, line: int) -> Iterator[Seating]:
    """Each way to read the players line, the likeliest first. "Cy and Di" may be one or two."""
    value = trimmed(value, ",", ";")
    if not value:
        raise bad_line(line, "give the number of players, or their names")
    is_count = not value[0].quoted and [token.word for token in value[1:]] in ([], ["players"])
    count = number(value[0].text) if is_count else None
    if count is not None:
        if not 0 <= count <= _MAX_SEATS_READ:
            raise bad_line(line, f"a game cannot have {count} players")
        yield Seating(count, None)
        return
    parts = _separated(value, line)
    if len(split(_requoted(value), ",", ";")) == 1 and len(split(value, *_CONNECTORS)) > 1:
        yield _seating([part for part in parts if part[0].word not in _CONNECTORS])
        yield _seating(split(_requoted(value), *_CONNECTORS))
    yield _seating(parts)
    pairs = [part for part in parts if _has_and(part)]
    for pair in pairs[-_MOST_NAMES_SPLIT:]:
        yield _seating(_split_at_and(parts, [pair]))
    if pairs:
        yield _seating(_split_at_and(parts, pairs))


def _split_at_and(parts: list[Tokens], chosen: list[Tokens]) -> list[Tokens]:
    names = []
    for part in parts:
        names += split(part, *_ANDS) if part in chosen else [part]
    return names


def _has_and(part: Tokens) -> bool:
    return len(part) > 1 and any(token.word in _ANDS for token in part)


def _seating(parts: list[Tokens]) -> Seating:
    names = _names(parts)
    warnings = []
    for part in filter(_has_and, parts):
        each = _names(split(part, *_ANDS))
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


def _separated(value: Tokens, line: int) -> list[Tokens]:
    """Names with commas between them or, if there are none, spaces."""
    value = _requoted(value)
    parts = split(value, ",", ";")
    for part in parts[1:]:
        if part[0].word in HEADERS and any(token.word == ":" for token in part):
            raise bad_line(line, f"{quote(joined(part))} is a header; give it a line of its own")
    return parts if len(parts) > 1 else [(token,) for part in parts for token in part]


def _names(parts: list[Tokens]) -> tuple[str, ...]:
    return tuple(map(joined, parts))


def _requoted(value: Tokens) -> Tokens:
    """A name in quotation marks of any other kind becomes one quoted token."""
    has_commas = any(token.word in (",", ";") for token in value)
    done: list[Token] = []
    closers = "".join(_CLOSING_QUOTES.values())
    opened = None
    for token in value:
        starts_a_name = not has_commas or not done or done[-1].word in (",", ";", *_ANDS)
        if starts_a_name and not token.quoted and token.text[0] in _CLOSING_QUOTES:
            opened = len(done)
        done.append(token)
        if opened is not None and not token.quoted and token.text[-1] in closers:
            text = joined(done[opened:])
            if len(text) > 2 and text[-1] in _CLOSING_QUOTES[text[0]]:
                done[opened:] = [Token(text[1:-1].strip().replace(" ,", ","), '"', quoted=True)]
                opened = None
    return tuple(done)
