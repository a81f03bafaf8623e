"""The two ways to be wrong: break a rule of the game, or say something that cannot be read."""

from collections.abc import Iterable
from difflib import get_close_matches

QUOTE_LIMIT = 60

# Python calls these unprintable, but they steer nothing, and names in many scripts need them:
# joiners, no-break and other fixed spaces, the Mongolian vowel separator, and the tags of flags.
_HARMLESS = frozenset(
    map(chr, (0x200C, 0x200D, 0xA0, 0x202F, 0x3000, *range(0x2000, 0x200B), 0x180E))
) | frozenset(map(chr, range(0xE0020, 0xE0080)))


class Refused(Exception):
    """An action, deal or option that the rules forbid. ``rule`` is an ID in the rule book."""

    def __init__(self, rule: str, reason: str) -> None:
        super().__init__(rule, reason)
        self.rule = rule
        self.reason = reason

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
    """``text`` with all that would steer a terminal or reorder a line written as an escape."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() or c in _HARMLESS else ascii(c)[1:-1] for c in text)


def listed(words: Iterable[str], conjunction: str = "and") -> str:
    *first, last = words
    return f"{', '.join(first)} {conjunction} {last}" if first else last


def suggestion(word: object, choices: Iterable[str]) -> str:
    """The tail of a message that offers the nearest choice, or nothing if none is near."""
    by_folded = {choice.casefold(): choice for choice in choices}
    near = get_close_matches(str(word)[:QUOTE_LIMIT].casefold(), by_folded, n=1, cutoff=0.5)
    return f"; did you mean {quote(by_folded[near[0]])}?" if near else ""
