"""A written-down game, which may be legal or not, and may tell all or only what one seat saw."""

from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from khfs_ref.core import engine, moves
from khfs_ref.core.events import Accusation, Ask, Fact, Gap, Pass, RecordEvent, Show
from khfs_ref.core.rules import Rules
from khfs_ref.errors import BadInput, Errors, listed, printable, quote, suggestion
from khfs_ref.records.allowances import allows_gaps

MAX_EVENTS = 100_000
TOO_MANY_EVENTS = f"a record has at most {MAX_EVENTS:,} events"
MAX_PLAYER_NAME_LENGTH = 200


class Comment(NamedTuple):
    """A comment in a record's file, with ``after`` written events before it."""

    after: int
    text: str
    own_line: bool


class RulesFile(NamedTuple):
    """Rules as they were given: with any title, and the name of the preset that they start from."""

    rules: Rules
    title: str | None = None
    preset: str | None = None
    warnings: tuple[str, ...] = ()


class MixedRecord(BadInput):
    """A record that gives more of the deal than one seat sees, but is no full record either."""

    def __init__(self, message: str, record: "Record") -> None:
        super().__init__(message)
        self.record = record


@dataclass(frozen=True)
class Record:
    """A game as written. The hands given say whose record it is: all, one seat's, or none.

    ``card_owed`` is the file's ``"phase": "show"``. Two records are the same whatever came with
    their files: ``lines`` (one for each event), ``title``, ``comments`` and ``warnings``.
    """

    rules: Rules
    players: int
    solution: tuple[str, ...] | None
    hands: tuple[tuple[str, ...] | None, ...]
    events: tuple[RecordEvent, ...] = ()
    names: tuple[str, ...] | None = None
    hand_sizes: tuple[int, ...] | None = None
    card_owed: bool = False
    lines: tuple[int, ...] = field(default=(), compare=False, repr=False)
    face_up: tuple[str, ...] = field(default=(), kw_only=True)
    face_down: tuple[str, ...] = field(default=(), kw_only=True)
    title: str | None = field(default=None, compare=False, repr=False, kw_only=True)
    comments: tuple[Comment, ...] = field(default=(), compare=False, repr=False, kw_only=True)
    warnings: tuple[str, ...] = field(default=(), compare=False, repr=False, kw_only=True)

    def __post_init__(self) -> None:
        check_event_count(len(self.events))
        per_seat = {"hands": self.hands, "names": self.names, "hand sizes": self.hand_sizes}
        for what, values in per_seat.items():
            if values is not None and len(values) != self.players:
                raise BadInput(f"there are {quote(self.players)} players but {len(values)} {what}")
        if any(len(name) > MAX_PLAYER_NAME_LENGTH for name in self.names or ()):
            raise BadInput(f"a player's name has at most {MAX_PLAYER_NAME_LENGTH} characters")
        given = sum(hand is not None for hand in self.hands)
        if 1 < given < self.players:
            raise MixedRecord(
                f"{given} of {self.players} hands are given; give all, one or none, "
                "and write other known cards as facts",
                self,
            )
        if self.is_full:
            self._check_full()
        elif self.solution is not None:
            advice = "give every hand, or leave the solution out"
            raise MixedRecord(f"only a full record has a solution; {advice}", self)
        elif self.face_down:
            advice = f'for a look at one, write "{printable(self.face_down[0])} is face down"'
            raise MixedRecord(f"only a full record gives the cards face down; {advice}", self)
        elif not allows_gaps(self.rules):
            self._refuse_gaps()

    def _refuse_gaps(self) -> None:
        rules = "house rules" if self.rules.house else "turns=after_shower"
        problem = f"under {rules} a record has no gaps; write who showed, or who passed"
        with Errors() as errors:
            for index, event in enumerate(self.events):
                if isinstance(event, Gap):
                    errors.add(BadInput(f"{self.place_of(index)}: {problem}"))

    def _check_full(self) -> None:
        if self.solution is None:
            problem = "every hand is given, so this is a full record and needs its solution"
            raise MixedRecord(problem, self)
        with Errors() as errors:
            for index, event in enumerate(self.events):
                match event:
                    case Fact():
                        problem = "a full record has no facts"
                    case Gap():
                        problem = "a full record has no gaps"
                    case Show(card=None) | Accusation(cards=None):
                        problem = "a full record gives every card"
                    case _:
                        continue
                errors.add(MixedRecord(f"{self.place_of(index)}: {problem}", self))

    @property
    def is_full(self) -> bool:
        """Whether every hand is given."""
        return bool(self.hands) and None not in self.hands

    @property
    def owner(self) -> int | None:
        """The seat whose record this is; None for a full record or a spectator's."""
        given = [seat for seat, hand in enumerate(self.hands) if hand is not None]
        return given[0] if len(given) == 1 and not self.is_full else None

    def name_of(self, seat: int) -> str:
        """What to call ``seat`` in a sentence, safe to print."""
        named = self.names is not None and 0 <= seat < self.players and self.names[seat].strip()
        return printable(named) if named else f"seat {seat}"

    def seat_of(self, word: str, *, prefer_number: bool = False) -> int:
        """The seat with this number or name; ``seat:1`` and ``name:1`` say which is meant.

        One seat's number that is another's name is refused, unless ``prefer_number``.
        """
        numbered, named = self._numbered(word), self._named(word)
        how, _, rest = word.partition(":")
        if not named and how.casefold() == "seat":
            numbered = self._numbered(rest.strip())
        elif not named and how.casefold() == "name":
            named = self._named(rest.strip())
        seats = numbered if numbered and prefer_number else sorted({*numbered, *named})
        if len(seats) == 1:
            return seats[0]
        if numbered:
            raise BadInput(
                f"{quote(word)} could be seat {numbered[0]}, counted from 0, or the player of that "
                f"name; write seat:{numbered[0]} or name:{word}"
            )
        if named:
            choices = listed((f"seat:{seat}" for seat in named), "or")
            raise BadInput(f"{len(named)} players are called {quote(word)}; write {choices}")
        or_named = f", or {listed(map(quote, self.names))}" if self.names else ""
        every = f"; the seats are 0 to {self.players - 1}{or_named}"
        hint = suggestion(word, self.names or ()) or every
        raise BadInput(f"there is no seat {quote(word)}{hint}")

    def _numbered(self, word: str) -> list[int]:
        return [seat for seat in range(self.players) if word in (str(seat), f"{seat:02}")]

    def _named(self, word: str) -> list[int]:
        names = enumerate(self.names or ())
        return [seat for seat, name in names if name.casefold() == word.casefold()]

    def place_of(self, index: int) -> str:
        """Where event ``index`` stands, such as ``event 4 (line 9)``."""
        line = f" (line {self.lines[index]})" if index < len(self.lines) else ""
        return f"event {index}{line}"


def yet_to_answer(record: Record, before: tuple[int, ...], event: RecordEvent) -> tuple[int, ...]:
    """The seats that the question has not reached after ``event``, from those ``before`` it.

    This goes by what is written, legal or not. It is the referee that judges.
    """
    match event:
        case Ask(asker, _, to):
            return _answerers(record.rules, record.players, asker, to)
        case Pass(seat) | Show(seat) if seat in before:
            return before[before.index(seat) + 1 :]
        case Gap() | Accusation():
            return ()
    return before


@lru_cache(maxsize=256)
def _answerers(rules: Rules, players: int, asker: int, to: int | None) -> tuple[int, ...]:
    return engine.answerers(moves.stand_in(rules, players), asker, to)


def check_event_count(count: int) -> None:
    if count > MAX_EVENTS:
        raise BadInput(TOO_MANY_EVENTS)
