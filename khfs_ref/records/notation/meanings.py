"""What each phrase adds to the record. Some depend on the question that is being answered."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from khfs_ref.core import engine, moves
from khfs_ref.core.events import Accusation, Ask, Fact, Pass, RecordEvent, Show
from khfs_ref.errors import BadInput, quote
from khfs_ref.records.allowances import (
    goes_on_after_a_show,
    has_addressees,
    reveals_hands,
    shows_are_public,
    what_would_allow,
)
from khfs_ref.records.notation.slots import Cards
from khfs_ref.records.record import Record

Holders = Iterable[int | None]


class FilledPhrase(NamedTuple):
    """A phrase with its blanks read."""

    meaning: Callable[..., None]
    arguments: dict[str, Any]


class Scribe:
    """Takes down the events of one game. ``setting`` is its record before any event."""

    def __init__(self, setting: Record) -> None:
        self.events: list[RecordEvent] = []
        self.warnings: list[str] = []
        self._setting = setting
        self._rules = setting.rules
        self._question: Ask | None = None
        self._last_answer: Pass | Show | None = None

    def take_down(self, clauses: Iterable[FilledPhrase]) -> None:
        for meaning, arguments in clauses:
            meaning(self, **arguments)

    def asks(self, seat: int, cards: Cards, asked: int | None = None) -> None:
        if asked is not None and not has_addressees(self._rules):
            raise BadInput(
                f"under these rules a question is not put to {self._setting.name_of(asked)} alone"
                + what_would_allow(self._rules, has_addressees)
            )
        if len(cards) > len(self._rules.deck.kinds) + 1:
            self.warnings.append('read as a question; for a hand, write "hand Ann: ..."')
        self._question, self._last_answer = Ask(seat, cards, asked), None
        self.events.append(self._question)

    def passes(self, seat: int, asker: int | None = None) -> None:
        self._check_asker(asker)
        self._answer(Pass(seat))

    def several_pass(self, seats: Iterable[int]) -> None:
        for seat in seats:
            self._answer(Pass(seat))

    def the_rest_pass(self) -> None:
        question = self._open_question()
        table = moves.stand_in(self._rules, self._setting.players)
        waiting = engine.answerers(table, question.player, question.to)
        if self._last_answer and self._last_answer.player in waiting:
            waiting = waiting[waiting.index(self._last_answer.player) + 1 :]
        self.several_pass(waiting)

    def nobody_shows(self, nobody: tuple[int, ...]) -> None:
        if isinstance(self._last_answer, Show) and nobody:
            shower = self._setting.name_of(self._last_answer.player)
            raise BadInput(f'{shower} has shown a card; for the others write "nobody else shows"')
        if not isinstance(self._last_answer, Show) or goes_on_after_a_show(self._rules):
            self.the_rest_pass()

    def shows(self, seat: int, shown: str | None, asker: int | None = None) -> None:
        self._check_asker(asker)
        if asker is None and shown and self._may_mean_the_asker(seat, shown):
            self.warnings.append(
                f'{quote(shown)} is read as the card; for the player, write "shows a card to ..."'
            )
        self._answer(Show(seat, shown))

    def _may_mean_the_asker(self, shower: int, card: str) -> bool:
        """Players are often called after suspects, and an onlooker does not see the card."""
        question, setting = self._question, self._setting
        if question is None or setting.is_full or setting.owner in (shower, question.player):
            return False
        return card.casefold() in setting.name_of(question.player).casefold().split()

    def _check_asker(self, asker: int | None) -> None:
        if asker is not None and asker != (asked_by := self._open_question().player):
            real, written = map(self._setting.name_of, (asked_by, asker))
            raise BadInput(f"a card is shown to the asker, who is {real}, not {written}")

    def shows_everyone(self, seat: int, shown: str | None) -> None:
        if not shows_are_public(self._rules):
            raise BadInput(
                "under these rules a card is shown to the asker alone"
                + what_would_allow(self._rules, shows_are_public)
            )
        self._answer(Show(seat, shown))

    def several_show(self, seats: Iterable[int]) -> None:
        for seat in seats:
            self._answer(Show(seat, None))

    def _answer(self, answer: Pass | Show) -> None:
        self._last_answer = answer
        self.events.append(answer)

    def _open_question(self) -> Ask:
        if self._question is None:
            raise BadInput("there is no question to answer; write the question first")
        return self._question

    def accuses(
        self, seat: int, guess: Cards | None, verdict: bool | None = None, hand: Cards | None = None
    ) -> None:
        """With no word of the centre. A right guess shows it, and a full record has it."""
        solution = self._setting.solution
        if verdict is None:
            if solution is None or guess is None:
                raise BadInput('end the accusation with ": right" or ": wrong"')
            verdict = set(guess) == set(solution)
        self.accuses_and_sees(
            seat, guess, verdict, guess if verdict and solution is None else None, hand
        )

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
        self._question = None
        self.events.append(Accusation(seat, guess, verdict, centre, hand))

    def holds(self, place: int | None, held: Cards) -> None:
        self.events += (Fact(place, card, True) for card in held)

    def holds_all_or_one(self, place: int | None, slashed: Cards) -> None:
        self.warnings.append(
            f"read as holding all of {', '.join(map(quote, slashed))}; "
            'put "or" between the cards if one of them is meant, or else a space'
        )
        self.holds(place, slashed)

    def holds_one_of(self, places: Holders, cards: Cards) -> None:
        self.events += (Fact(place, None, True, cards) for place in places)

    def holds_none_of(self, places: Holders, cards: Cards) -> None:
        self.events += (Fact(place, None, False, cards) for place in places)

    def lacks(self, place: int | None, cards: Cards) -> None:
        self.events += (Fact(place, card, False) for card in cards)

    def several_lack(self, places: Holders, cards: Cards) -> None:
        for place in places:
            self.lacks(place, cards)

    def nobody_holds(self, nobody: tuple[int, ...], cards: Cards) -> None:
        if not nobody:
            raise BadInput('say who lacks it, as in "Bo and Cy lack ..."')
        if self._question and set(cards) == set(self._question.cards):
            self.warnings.append(
                'read as true of the asker too; if no card was shown, write "nobody shows"'
            )
        self.several_lack(nobody, cards)
