"""From a line to its phrases: as it is written, or without a list mark, or with names cut short.

The plainest reading that works is taken, so a prefix never changes what a line means without it.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from khfs_ref.core.rules import Rules
from khfs_ref.errors import BadInput
from khfs_ref.records.card_names import NoMatch
from khfs_ref.records.notation.lines import Line
from khfs_ref.records.notation.matching import Matcher
from khfs_ref.records.notation.meanings import FilledPhrase
from khfs_ref.records.notation.slots import Slots
from khfs_ref.records.notation.words import before_the_verb, joined, split


class Statements:
    """Reads the lines of one game. Its ``slots`` take prefixes."""

    def __init__(self, rules: Rules, players: int, names: Sequence[str]) -> None:
        self._whole_names = Slots(rules, players, names)
        self.slots = Slots(rules, players, names, prefixes=True)
        self._strict = Matcher(self._whole_names)
        self._lenient = Matcher(self.slots, self._strict)

    def set_owner(self, seat: int | None) -> None:
        self.slots.owner = self._whole_names.owner = seat

    def clauses(self, line: Line) -> list[FilledPhrase]:
        with suppress(NoMatch):
            return self._clauses(line, self._strict)
        return self._clauses(line, self._lenient)

    def _clauses(self, line: Line, matcher: Matcher) -> list[FilledPhrase]:
        """What looks like a list mark is dropped only if the line cannot be read with it."""
        try:
            return matcher.clauses(line.tokens)
        except NoMatch:
            unmarked = line.unmarked()
            if not unmarked:
                raise
            if not self._starts_with_a_player(line):
                return matcher.clauses(unmarked.tokens)
            with suppress(NoMatch):
                if clauses := matcher.clauses(unmarked.tokens):
                    return clauses
            raise

    def _starts_with_a_player(self, line: Line) -> bool:
        """As in "1: QS 3H", or "J. Smith asks QS 3H"."""
        subject = before_the_verb(line.tokens)
        return self.slots.is_declared(subject) or joined(subject).isdigit()

    def errors(self, line: Line) -> Iterator[BadInput]:
        """The error of each statement after a semicolon."""
        for statement in split(line.tokens, ";")[1:]:
            try:
                self._lenient.clauses(statement)
            except BadInput as error:
                yield error

    def are_events(self, line: Line, *, prefixes: bool = False) -> bool:
        with suppress(BadInput):
            clauses = self.clauses(line) if prefixes else self._clauses(line, self._strict)
            return any(clause.arguments for clause in clauses)
        return False
