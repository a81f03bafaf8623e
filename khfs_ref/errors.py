"""The errors for an illegal move and for unreadable input, and helpers for their messages."""

from collections.abc import Callable, Iterable
from difflib import get_close_matches
from itertools import islice

QUOTE_LIMIT = 60
_MOST_CHOICES_COMPARED = 10_000  # they may be the keys of someone's JSON

# Python calls these unprintable, but they control nothing, and names in many scripts need them:
# joiners, no-break and other fixed spaces, the Mongolian vowel separator, and the tags of flags.
_HARMLESS = frozenset(
    map(chr, (0x200C, 0x200D, 0xA0, 0x202F, 0x3000, *range(0x2000, 0x200B), 0x180E))
) | frozenset(map(chr, range(0xE0020, 0xE0080)))


class Refused(Exception):
    """An action, deal or option that the rules forbid. ``rule`` is an ID in the rule book.

    If ``seats`` are given, each is named at a ``{}`` in the reason.
    """

    def __init__(self, rule: str, reason: str, *seats: int) -> None:
        self.rule = rule
        self._template = reason
        self._seats = seats
        self.reason = self.reason_with("seat {}".format)
        super().__init__(rule, self.reason)

    def reason_with(self, name_of: Callable[[int], str]) -> str:
        """The reason, with each seat called by the name that ``name_of`` gives it."""
        if not self._seats:
            return self._template
        return self._template.format(*map(name_of, self._seats))

    def __str__(self) -> str:
        return f"{self.reason} (rule {self.rule})"


class BadInput(ValueError):
    """Input that cannot be read. The message names the place and the cause."""


class InputWarning(UserWarning):
    """Input that was read, but perhaps not as it was meant. The message names the place."""


def quote(value: object) -> str:
    """Someone else's value, short and free of control characters, for use in a message."""
    text = repr(value)
    if isinstance(value, str) and not _HARMLESS.isdisjoint(value):
        text = f"'{printable(value[:QUOTE_LIMIT])}'"
    return text if len(text) <= QUOTE_LIMIT else text[: QUOTE_LIMIT - 3] + "..."


def printable(text: str) -> str:
    """``text`` with an escape for each character that controls a terminal or reorders a line."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() or c in _HARMLESS else ascii(c)[1:-1] for c in text)


def listed(words: Iterable[str], conjunction: str = "and") -> str:
    """The words as in "a, b and c". There must be at least one."""
    *first, last = words
    return f"{', '.join(first)} {conjunction} {last}" if first else last


def nearest(word: object, choices: Iterable[str]) -> str | None:
    """The choice that ``word`` is most likely a misspelling of, if any is close."""
    by_folded = {choice.casefold(): choice for choice in islice(choices, _MOST_CHOICES_COMPARED)}
    close = get_close_matches(str(word)[:QUOTE_LIMIT].casefold(), by_folded, n=1, cutoff=0.5)
    return by_folded[close[0]] if close else None


def suggestion(word: object, choices: Iterable[str]) -> str:
    """The tail of a message that offers the nearest choice, or nothing if none is close."""
    choice = nearest(word, choices)
    return "" if choice is None else f"; did you mean {quote(choice)}?"
