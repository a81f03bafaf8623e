"""Warnings about a record that reads well, but that people often write to mean something else.

Each says how the words were read, and what to write for the other meaning. A habit gets one
warning, however often it shows.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import pairwise

from khfs_ref.core.dealing import possible_hand_sizes
from khfs_ref.core.events import Fact
from khfs_ref.errors import Refused, listed, quote
from khfs_ref.records.allowances import allows_gaps
from khfs_ref.records.card_names import COUNTS, SYMBOLS, CardNames
from khfs_ref.records.notation.headers import HOW_TO_GIVE_SIZES, SO_MANY_CARDS
from khfs_ref.records.notation.lines import Line
from khfs_ref.records.notation.prose import LineWarning
from khfs_ref.records.notation.words import Tokens, letters, number
from khfs_ref.records.record import Record

_MOST_LINES_LISTED = 20
_ARTICLE = re.compile(
    rf"(?<!\S)([Oo]ne|a)\b(?!\s*(?i:of\b|sons?\b|h(?:earts)?\b|[{SYMBOLS['H']}]))"
)
_QUERIED_SHOW = re.compile(r"\bshow(?:s|ed)?(?:\?|\s*\(\?\))", re.IGNORECASE)


def unwritten_lapses(record: Record, lines: list[int], *, is_table: bool) -> Iterator[LineWarning]:
    """In a full record the deal shows whether a question lapsed, so there is nothing to doubt."""
    if record.is_full or not lines:
        return
    first, *others = dict.fromkeys(lines)
    more = list(map(str, others[:_MOST_LINES_LISTED]))
    if len(others) > len(more):
        more.append(f"{len(others) - len(more)} more")
    also = f" (so too on line{'s' * (len(more) > 1)} {listed(more)})" if more else ""
    forms = 'write "nobody shows" if it was one, or else "answer not noted"'
    if is_table:
        forms = 'as the shower write "nobody" (nobody shows) or "not noted" (answer not noted)'
    if not allows_gaps(record.rules):
        forms = 'write "nobody shows" if it was one, or else who showed'
    yield first, f"no show or lapse is written, so the question is read as a lapse{also}; {forms}"


def numbered_players(record: Record, lines: Sequence[tuple[int, Tokens]]) -> Iterator[LineWarning]:
    """People count "player 3" from 1, unless they also write of a player 0."""
    names = set(map(letters, record.names or ()))
    found = [
        (line, f"{word.text} {digits.text}", seat)
        for line, tokens in (lines if names else ())
        for word, digits in pairwise(tokens)
        if word.word in ("player", "seat")
        and (seat := number(digits.word)) is not None
        and 0 <= seat < record.players
        and letters(word.text + digits.text) not in names
    ]
    if found and all(seat for *_, seat in found):
        line, words, seat = min(found)
        read, other = record.name_of(seat), record.name_of(seat - 1)
        cause = f"{quote(words)} is read as {read}, since seats count from 0"
        yield line, f"{cause}; if {other} is meant, write the name"


def articles_read_as_aces(record: Record, lines: Sequence[Line]) -> Iterator[LineWarning]:
    """In "Bo has one" and "Bo has a QS" the notation sees the ace of hearts."""
    deck = record.rules.deck
    ace = CardNames(deck).find("one")
    if ace is None or not {"one", "a"}.isdisjoint(map(str.casefold, deck.cards)):
        return
    events = zip(record.lines, record.events, strict=True)
    of_ace = {line for line, event in events if isinstance(event, Fact) and ace in event.named}
    for line in lines:
        if line.number in of_ace and (found := _ARTICLE.search(line.code)):
            cause = f"{quote(found[1])} is read as the card {quote(ace)}"
            yield line.number, f'{cause}; if not that, leave it out, or write "holds one of ..."'


def shows_with_a_query(lines: Sequence[Line]) -> Iterator[LineWarning]:
    """In "Di showed?" the notation takes the mark for a card that was not seen."""
    for line in lines:
        if found := _QUERIED_SHOW.search(line.code):
            forms = 'write "someone shows" or "answer not noted"'
            yield line.number, f"{quote(found[0])} is read as certain; if in doubt, {forms}"
            return


def sizes_in_a_title(record: Record, title: Line) -> str | None:
    """A warning, with the header to write, if the title seems to say how many cards are held."""
    placements = []
    with suppress(Refused):
        placements = possible_hand_sizes(record.rules, record.players)
    if record.is_full or record.hand_sizes or not placements:
        return None
    words = re.findall(r"[^\W_]+", title.code.casefold())
    sizes = [_count(word) for word in words if _count(word) in placements[0]]
    said = _sizes_by_seat(record, words, placements[0])
    is_each_given = len(sizes) == record.players and sum(sizes) == sum(placements[0])
    is_held = bool(said) and not {"has", "have", "had", "got", "hold", "holds"}.isdisjoint(words)
    if not (SO_MANY_CARDS.search(title.code) or is_each_given or is_held or len(said) > 1):
        return None
    cause = f"{quote(title.code)} is read as a title"
    if not sizes:
        return f"{cause}; {HOW_TO_GIVE_SIZES}"
    if len(placements) == 1:
        return None  # it says what the rules do
    if is_each_given and not said:
        said = dict(enumerate(sizes))
    said |= {seat: len(hand) for seat, hand in enumerate(record.hands) if hand is not None}
    fitting = [each for each in placements if all(each[seat] == said[seat] for seat in said)]
    header = "hand sizes: " + " ".join(map(str, (fitting or placements)[0]))
    such = "" if len(fitting) == 1 else "a line such as "
    return f'{cause}; for the sizes of the hands, write {such}"{header}"'


def _sizes_by_seat(record: Record, words: list[str], sizes: tuple[int, ...]) -> dict[int, int]:
    """Each player who is named, with the next number after the name that is one of ``sizes``."""
    seats = {name.casefold(): seat for seat, name in enumerate(record.names or ())}
    said: dict[int, int] = {}
    named: list[int] = []
    for word in words:
        if word in seats:
            named.append(seats[word])
        elif _count(word) in sizes:
            said |= dict.fromkeys(named, _count(word))
            named = []
    return said


def _count(word: str) -> int:
    """The number that the word is, or else 0."""
    return COUNTS.index(word) + 1 if word in COUNTS else number(word) or 0
