"""The errors for an illegal move and for unreadable input, and helpers for their messages."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from difflib import SequenceMatcher
from itertools import islice, takewhile
from math import inf
from operator import eq
from typing import Self

QUOTE_LIMIT = 60
MOST_ERRORS = 20  # that are reported of one file
_MOST_SUGGESTED = 4
_MOST_CHOICES_COMPARED = 10_000  # they may be the keys of someone's JSON

# Python calls these unprintable, but they control nothing, and names in many scripts need them:
# joiners, no-break and other fixed spaces, the Mongolian vowel separator, and the tags of flags.
_HARMLESS = frozenset(
    map(chr, (0x200C, 0x200D, 0xA0, 0x202F, 0x3000, *range(0x2000, 0x200B), 0x180E))
) | frozenset(map(chr, range(0xE0020, 0xE0080)))
# These come with text that is copied: soft hyphens, zero-width spaces, word joiners, and the marks
# of direction, which act as a letter of their script would. ``quote`` shows them, as a name that
# has one looks just like the name without.
_INVISIBLE = frozenset(map(chr, (0xAD, 0x200B, 0x2060, 0x200E, 0x200F, 0x061C)))
_KEPT = _HARMLESS | _INVISIBLE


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
    """Input that cannot be read. The message names the place and the cause.

    If a file has several errors, the message has a line for each, and starts with the one that was
    found first. ``messages`` lists them in the order of the file.
    """

    _messages: tuple[str, ...] = ()
    _first = ""

    @property
    def messages(self) -> tuple[str, ...]:
        return self._messages or (str(self),)

    @classmethod
    def at(cls, place: str, error: "BadInput") -> Self:
        """A new error, with ``place`` before each message of ``error``."""
        return cls()._saying([place + each for each in error.messages], place + error._first)

    def _saying(self, messages: list[str], first: str) -> Self:
        self._messages = tuple(messages)
        self._first = first
        self.args = ("\n".join(sorted(messages, key=lambda message: message != first)),)
        return self


class Errors:
    """Gathers the errors of one file. At the end of its ``with`` block they are raised as one.

    That is the first that was found, with the messages of all. An error that is not :meth:`noted`
    ends the block early, as does one too many.
    """

    class _TooMany(Exception):
        pass

    def __init__(self) -> None:
        self.found: list[BadInput] = []

    def add(self, error: BadInput) -> None:
        if all(error.messages != earlier.messages for earlier in self.found):
            self.found.append(error)
        if len(self.found) > MOST_ERRORS:
            raise self._TooMany

    @contextmanager
    def noted(self) -> Iterator[None]:
        """Keep any error of this block, and go on after it."""
        try:
            yield
        except BadInput as error:
            self.add(error)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        if isinstance(error, BadInput):
            self.found.append(error)
        if not self.found or not isinstance(error, BadInput | self._TooMany | None):
            return
        first = self.found[0]
        in_order = sorted(self.found, key=lambda each: getattr(each, "line", inf))
        messages = list(dict.fromkeys(text for each in in_order for text in each.messages))
        if len(messages) > MOST_ERRORS:
            messages[MOST_ERRORS:] = [f"there are more errors than these {MOST_ERRORS}"]
        raise first._saying(messages, first._first or str(first))


class InputWarning(UserWarning):
    """Input that was read, but perhaps not as it was meant. The message names the place."""


def quote(value: object) -> str:
    """Someone else's value, short and free of control characters, for use in a message."""
    text = repr(value)
    if isinstance(value, str) and not _HARMLESS.isdisjoint(value):
        text = f"'{_escaped(value[:QUOTE_LIMIT], _HARMLESS)}'"
    return text if len(text) <= QUOTE_LIMIT else text[: QUOTE_LIMIT - 3] + "..."


def printable(text: str) -> str:
    """``text`` with an escape for each character that controls a terminal or reorders a line."""
    return text if text.isprintable() else _escaped(text, _KEPT)


def _escaped(text: str, kept: frozenset[str]) -> str:
    return "".join(c if c.isprintable() or c in kept else ascii(c)[1:-1] for c in text)


def listed(words: Iterable[str], conjunction: str = "and") -> str:
    """The words as in "a, b and c". There must be at least one."""
    *first, last = words
    return f"{', '.join(first)} {conjunction} {last}" if first else last


def nearest(word: object, choices: Iterable[str]) -> list[str]:
    """The choices that ``word`` is most likely meant for. There are none if none is likely."""
    typed = str(word)[:QUOTE_LIMIT].casefold()
    by_folded = {choice.casefold(): choice for choice in islice(choices, _MOST_CHOICES_COMPARED)}
    scores = {choice: _likeness(typed, folded) for folded, choice in by_folded.items()}
    most = max(scores.values(), default=0)
    best = sorted((choice for choice in scores if scores[choice] == most > 0), reverse=True)
    return best if len(best) <= _MOST_SUGGESTED else []


def _likeness(typed: str, meant: str) -> float:
    """From 0 to 1, and 0 unless the one may be a slip for the other, or its beginning.

    People seldom get the first letters wrong, so the more of those agree, the less else has to.
    """
    same_start = sum(takewhile(bool, map(eq, typed, meant)))
    if same_start == len(typed) >= 3:
        return 1 if typed == meant else 0.99
    if len(meant) > 3 * len(typed):
        return 0
    if same_start and len(typed) == len(meant) <= 3:  # one wrong letter is much of "QS" or "Ann"
        least = 0.5
    else:
        least = 0.6 if same_start >= 4 else 0.7 if same_start else 0.8
    ratio = SequenceMatcher(None, meant, typed).ratio()
    return ratio if ratio >= least else 0


def suggestion(word: object, choices: Iterable[str]) -> str:
    """The tail of a message that offers the nearest choices, or nothing if none is likely."""
    likely = nearest(word, choices)
    return f"; did you mean {listed(map(quote, likely), 'or')}?" if likely else ""
