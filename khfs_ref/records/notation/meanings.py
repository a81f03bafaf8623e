"""What each phrase adds to the record.

That may depend on the question that is being answered, and on how it ends: "Cy had the pipe" is
Cy's show only if no other answer is written, and so is settled when the question is closed.
"""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from khfs_ref.core.events import (
    Accusation,
    Ask,
    Fact,
    Gap,
    Pass,
    Place,
    RecordEvent,
    Show,
)
from khfs_ref.errors import BadInput, listed, printable, quote
from khfs_ref.records.allowances import (
    goes_on_after_a_show,
    has_addressees,
    reveals_hands,
    shows_are_public,
    what_would_allow,
)
from khfs_ref.records.notation.slots import Cards, One
from khfs_ref.records.record import Record, yet_to_answer

Holders = Iterable[Place]
_MaybeShow = tuple[int, Show]  # the index of a fact, and the show that it may be


class FilledPhrase(NamedTuple):
    """A phrase that was matched, with the values of its slots."""

    meaning: Callable[..., None]
    arguments: dict[str, Any]


class OutOfPlace(BadInput):
    """An answer that does not suit the question before it."""


class Events:
    """The events of one game, as its phrases add them. ``setting`` is its record before any event.

    ``lines`` has the line of each of the ``items``. ``unanswered`` has that of each question which
    lapses though nobody wrote so.
    """

    def __init__(self, setting: Record) -> None:
        self.items: list[RecordEvent] = []
        self.lines: list[int] = []
        self.warnings: list[tuple[int, str]] = []
        self.unanswered: list[int] = []
        self.question_line = 0  # of the latest question
        self._line = 0
        self._setting = setting
        self._rules = setting.rules
        self._question: Ask | None = None
        self._last_answer: Pass | Show | None = None
        self._waiting: tuple[int, ...] = ()  # the seats that have yet to answer
        self._is_shown = False
        self._maybe_shows: dict[int, _MaybeShow] = {}  # by seat
        self._empty_cell: int | None = None  # where in ``items`` a row left the answer out

    def add(self, clauses: Iterable[FilledPhrase], line: int = 0) -> None:
        self._line = line
        for meaning, arguments in clauses:
            try:
                meaning(self, **arguments)
            finally:
                self.lines += [line] * (len(self.items) - len(self.lines))

    def empty_cell(self) -> None:
        """A table's row names no shower. That is a lapse, unless an answer follows after all."""
        self._empty_cell = len(self.items)

    def close_question(self, *, is_followed: bool) -> None:
        """No more answers come. The last question of all stays open, unless it is in a table."""
        self._settle_shows()
        at = self._empty_cell
        if self._waiting and not self._is_shown and (is_followed or at is not None):
            self.unanswered.append(self.question_line)
            if at is not None:
                self.items[at:at] = map(Pass, self._waiting)
                self.lines[at:at] = [self.lines[at - 1]] * len(self._waiting)
        self._question = self._last_answer = self._empty_cell = None
        self._waiting = ()
        self._is_shown = False

    def _warn(self, warning: str) -> None:
        self.warnings.append((self._line, warning))

    def asks(self, seat: int, cards: Cards, asked: int | None = None) -> None:
        if asked is not None and not has_addressees(self._rules):
            raise BadInput(
                f"under these rules a question is not put to {self._setting.name_of(asked)} alone"
                + what_would_allow(self._rules, has_addressees)
            )
        if len(cards) > len(self._rules.deck.kinds) + 1:
            self._warn('read as a question; for a hand, write "hand Ann: ..."')
        self.close_question(is_followed=True)
        self._question = Ask(seat, cards, asked)
        self.question_line = self._line
        self._waiting = yet_to_answer(self._setting, (), self._question)
        self.items.append(self._question)

    def passes(self, seat: int, asker: int | None = None) -> None:
        self._check_asker(asker)
        self._answer(Pass(seat))

    def several_pass(self, seats: Iterable[int]) -> None:
        for seat in seats:
            self._answer(Pass(seat))

    def the_rest_pass(self) -> None:
        self._open_question()
        self.several_pass(self._waiting)

    def nobody_shows(self, nobody: tuple[int, ...]) -> None:
        if not nobody:  # "nobody else" says that somebody did
            self._settle_shows()
        if isinstance(self._last_answer, Show) and nobody:
            shower = self._setting.name_of(self._last_answer.player)
            raise OutOfPlace(f'{shower} has shown a card; for the others write "nobody else shows"')
        if not isinstance(self._last_answer, Show) or goes_on_after_a_show(self._rules):
            self.the_rest_pass()

    def shows(self, seat: int, shown: str | One | None, asker: int | None = None) -> None:
        self._check_asker(asker)
        shown = self._card_shown(seat, shown)
        if asker is None and shown and self._may_mean_the_asker(seat, shown):
            self._warn(
                f'{quote(shown)} is read as the card; for the player, write "shows a card to ..."'
            )
        self._answer(Show(seat, shown))

    def _card_shown(self, shower: int, shown: str | One | None) -> str | None:
        """The word "one" is the ace only if that was asked for, and the writer would see it."""
        if not isinstance(shown, One):
            return shown
        if not self._question or shown.ace not in self._question.cards or not self._is_seen(shower):
            return None
        if not self._setting.is_full:
            self._warn(f'"one" is read as {quote(shown.ace)}; for a card not noted, write "a card"')
        return shown.ace

    def has(self, seat: int, had: str | One) -> None:
        """A fact, which becomes the seat's show if the question gets no other answer."""
        card = had.ace if isinstance(had, One) else had
        assert card is not None
        if self._question and card in self._question.cards and seat in self._waiting:
            show = Show(seat, self._card_shown(seat, had))
            self._maybe_shows.setdefault(seat, (len(self.items), show))
        self.holds(seat, (card,))

    def _settle_shows(self) -> None:
        if self._maybe_shows and self._question and not self._is_shown:
            waiting = yet_to_answer(self._setting, (), self._question)
            for at, show in filter(None, map(self._maybe_shows.get, waiting)):
                if show.player in waiting:
                    self._doubt_unseen_show(at, show)
                    self.items[at] = show
                    self._answered(show)
                    goes_on = goes_on_after_a_show(self._rules)
                    waiting = yet_to_answer(self._setting, waiting, show) if goes_on else ()
        self._maybe_shows.clear()

    def _doubt_unseen_show(self, at: int, show: Show) -> None:
        """If the writer cannot have seen it, it may be a glimpse, which implies no pass."""
        waiting = self._waiting
        ahead = waiting[: waiting.index(show.player)] if show.player in waiting else ()
        if ahead and not self._is_seen(show.player):
            name = self._setting.name_of(show.player)
            passed = listed(map(self._setting.name_of, ahead))
            line = self.lines[at] if at < len(self.lines) else self._line
            forms = 'write "shows" if so, or else "holds"'
            self.warnings.append((line, f"read as {name}'s answer, after {passed} passed; {forms}"))

    def _is_seen(self, shower: int) -> bool:
        """Whether the writer would see the card that this seat shows for the open question."""
        setting, asker = self._setting, self._open_question().player
        return setting.is_full or setting.owner in (shower, asker) or shows_are_public(self._rules)

    def _may_mean_the_asker(self, shower: int, card: str) -> bool:
        """Whether, in an onlooker's record, the "card" shown is a word of the asker's name."""
        question = self._question
        setting = self._setting
        if question is None or setting.is_full or setting.owner in (shower, question.player):
            return False
        return card.casefold() in setting.name_of(question.player).casefold().split()

    def _check_asker(self, asker: int | None) -> None:
        if asker is not None and asker != self._open_question().player:
            real = self._setting.name_of(self._open_question().player)
            written = self._setting.name_of(asker)
            raise OutOfPlace(f"a card is shown to the asker, who is {real}, not {written}")

    def shows_everyone(self, seat: int, shown: str | One | None) -> None:
        if not shows_are_public(self._rules):
            raise BadInput(
                "under these rules a card is shown to the asker alone"
                + what_would_allow(self._rules, shows_are_public)
            )
        self._answer(Show(seat, self._card_shown(seat, shown)))

    def several_show(self, seats: Iterable[int]) -> None:
        for seat in seats:
            self._answer(Show(seat, None))

    def gap(
        self,
        showers: tuple[int, ...] | None = None,
        shown: str | One | None = None,
        asker: int | None = None,
    ) -> None:
        """With an empty ``showers``, it may be any seat that has yet to answer."""
        self._check_asker(asker)
        if isinstance(shown, str):
            fact = f"centre lacks {printable(shown)}"
            raise BadInput(f'say who showed {quote(shown)}, or leave it out and add "{fact}"')
        if showers == ():
            self._open_question()
            if not self._waiting:
                raise OutOfPlace("every seat has answered, so nobody is left to show a card")
            showers = self._waiting
        self._waiting = ()
        self._maybe_shows.clear()
        self.close_question(is_followed=False)
        self.items.append(Gap(showers))

    def _answer(self, answer: Pass | Show) -> None:
        if answer.player in self._waiting:  # what these seats were said to have was no answer
            for seat in self._waiting[self._waiting.index(answer.player) :]:
                self._maybe_shows.pop(seat, None)
        self._answered(answer)
        self.items.append(answer)

    def _answered(self, answer: Pass | Show) -> None:
        self._last_answer = answer
        self._waiting = yet_to_answer(self._setting, self._waiting, answer)
        self._is_shown |= isinstance(answer, Show)
        self._empty_cell = None

    def _open_question(self) -> Ask:
        if self._question is None:
            raise OutOfPlace("there is no question to answer; write the question first")
        return self._question

    def accuses(
        self, seat: int, guess: Cards | None, verdict: bool | None = None, hand: Cards | None = None
    ) -> None:
        """Add an accusation with no "sees". The record's solution supplies a missing verdict, and
        a right guess supplies a missing solution."""
        solution = self._setting.solution
        if verdict is None:
            if solution is None or guess is None:
                raise BadInput('end the accusation with ": right" or ": wrong"')
            verdict = set(guess) == set(solution)
        seen = guess if verdict and solution is None else None
        self.accuses_and_sees(seat, guess, verdict, seen, hand)

    def accuses_and_sees(
        self,
        seat: int,
        guess: Cards | None,
        verdict: bool,
        seen: Cards | None,
        hand: Cards | None = None,
    ) -> None:
        if hand is not None and not reveals_hands(self._rules):
            hint = what_would_allow(self._rules, reveals_hands)
            raise BadInput(f"under these rules no hand is revealed{hint}")
        centre = self._setting.solution if seen is None else seen
        self.close_question(is_followed=True)
        self.items.append(Accusation(seat, guess, verdict, centre, hand))

    def holds(self, place: Place, held: Cards) -> None:
        self.items += (Fact(place, card, True) for card in held)

    def holds_all_or_one(self, place: Place, slashed: Cards) -> None:
        self._warn(
            f"read as holding all of {', '.join(map(quote, slashed))}; "
            'put "or" between the cards if one of them is meant, or else a space'
        )
        self.holds(place, slashed)

    def holds_one_of(self, places: Holders, cards: Cards) -> None:
        self.items += (Fact(place, None, True, cards) for place in places)

    def holds_none_of(self, places: Holders, cards: Cards) -> None:
        self.items += (Fact(place, None, False, cards) for place in places)

    def lacks(self, place: Place, cards: Cards) -> None:
        self.items += (Fact(place, card, False) for card in cards)

    def several_lack(self, places: Holders, cards: Cards) -> None:
        for place in places:
            self.lacks(place, cards)

    def nobody_holds(self, nobody: tuple[int, ...], cards: Cards) -> None:
        if not nobody:
            raise BadInput('say who lacks it, as in "Bo and Cy lack ..."')
        if self._question and set(cards) == set(self._question.cards):
            self._warn('read as true of the asker too; if no card was shown, write "nobody shows"')
        self.several_lack(nobody, cards)
