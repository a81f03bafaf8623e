"""The grammar of events: the table ``PHRASES``, and what each phrase adds to the record.

In a pattern, ``a|b`` is either word, a word in capitals is any of its ``SYNONYMS``, and ``[...]``
may be left out. A slot such as ``{seat}`` is read by the method of that name in ``slots``. The
meaning is a method of :class:`Events`, called with the slots as its arguments; ``{cards=question}``
is read as a question and passed as ``cards``, and ``{=everyone}`` is read and not passed.

The first phrase that fits wins. Add new ones at the end of their group, so that a word that stored
records have as the name of a player or a card is still read as that.
"""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, NamedTuple, NoReturn

from khfs_ref.core.events import (
    FACE_DOWN,
    Accusation,
    Ask,
    Fact,
    Gap,
    Pass,
    Place,
    RecordEvent,
    Show,
)
from khfs_ref.errors import BadInput, printable, quote
from khfs_ref.records.allowances import (
    goes_on_after_a_show,
    has_addressees,
    reveals_hands,
    shows_are_public,
    what_would_allow,
)
from khfs_ref.records.notation.slots import DOUBT, Cards
from khfs_ref.records.notation.words import NOT_NOTED, VERDICTS
from khfs_ref.records.record import Record, yet_to_answer

Holders = Iterable[Place]

SYNONYMS = {
    "ASKS": "asks ask asked suggests suggest suggested",
    "PASSES": "passes pass passed",
    "SHOWS": "shows show showed shown disproves disprove disproved refutes refute refuted "
    "answers answer answered",
    "ACCUSES": "accuses accuse accused guesses guess guessed",
    "HOLDS": "holds hold held has have had contains",
    "LACKS": "lacks lack lacked",
    "CANNOT": "cannot can't cant couldn't",
    "DOESN'T": "doesn't don't didn't doesnt dont didnt",
    "DOES": "does do did can could",
    "SEES": "sees saw",
    "REVEALS": "reveals revealed",
    "{verdict}": " ".join(VERDICTS),
}


class FilledPhrase(NamedTuple):
    """A phrase that was matched, with the values of its slots."""

    meaning: Callable[..., None]
    arguments: dict[str, Any]


class Events:
    """The events of one game, as its phrases add them. ``setting`` is its record before any event.

    What a phrase means may depend on the question that is being answered.
    """

    def __init__(self, setting: Record) -> None:
        self.items: list[RecordEvent] = []
        self.warnings: list[str] = []
        self._setting = setting
        self._rules = setting.rules
        self._question: Ask | None = None
        self._last_answer: Pass | Show | None = None
        self._waiting: tuple[int, ...] = ()  # the seats that have yet to answer

    def add(self, clauses: Iterable[FilledPhrase]) -> None:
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
        self._question = Ask(seat, cards, asked)
        self._last_answer = None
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

    def gap(
        self,
        showers: tuple[int, ...] | None = None,
        shown: str | None = None,
        asker: int | None = None,
    ) -> None:
        """With an empty ``showers``, it may be any seat that has yet to answer."""
        self._check_asker(asker)
        if shown is not None:
            fact = f"centre lacks {printable(shown)}"
            raise BadInput(f'say who showed {quote(shown)}, or leave it out and add "{fact}"')
        if showers == ():
            self._open_question()
            if not self._waiting:
                raise BadInput("every seat has answered, so nobody is left to show a card")
            showers = self._waiting
        self._question = None
        self._waiting = ()
        self.items.append(Gap(showers))

    def _answer(self, answer: Pass | Show) -> None:
        self._last_answer = answer
        self._waiting = yet_to_answer(self._setting, self._waiting, answer)
        self.items.append(answer)

    def _open_question(self) -> Ask:
        if self._question is None:
            raise BadInput("there is no question to answer; write the question first")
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
        self._question = None
        self._waiting = ()
        self.items.append(Accusation(seat, guess, verdict, centre, hand))

    def holds(self, place: Place, held: Cards) -> None:
        self.items += (Fact(place, card, True) for card in held)

    def holds_all_or_one(self, place: Place, slashed: Cards) -> None:
        self.warnings.append(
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
            self.warnings.append(
                'read as true of the asker too; if no card was shown, write "nobody shows"'
            )
        self.several_lack(nobody, cards)


def _refused(reason: str) -> Callable[..., NoReturn]:
    def refuse(*_: object, **__: object) -> NoReturn:
        raise BadInput(reason)

    return refuse


PHRASES: list[tuple[str, Callable[..., None]]] = [
    # Questions
    ("{seat} ASKS {cards=question}", Events.asks),
    ("{seat} ASKS {asked=first_named} {cards=question}", Events.asks),
    ("{seat} ASKS {cards}", Events.asks),
    ("{seat} ASKS for {cards=question}", Events.asks),
    ("{seat} ASKS for {cards}", Events.asks),
    ("{seat} ASKS {asked=seat} for {cards=question}", Events.asks),
    ("{seat} ASKS {asked=first_named} {cards}", Events.asks),
    ("{seat} ASKS [for] {cards=question} to|of|from {asked=seat}", Events.asks),
    ("{seat} ASKS [if|whether] anyone|anybody|someone HOLDS {cards=question}", Events.asks),
    ("{seat} ASKS if|whether {asked=seat} HOLDS {cards=question}", Events.asks),
    # Shows
    ("{seat} SHOWS {shown}", Events.shows),
    ("{seat} SHOWS {shown} to {asker=seat}", Events.shows),
    ("{seat} SHOWS {asker=first_named} {shown}", Events.shows),
    ("{shown} [was] SHOWS by {seat}", Events.shows),
    ("{seat} SHOWS {shown} to {=everyone}", Events.shows_everyone),
    ("{seats} SHOWS {=any_card}", Events.several_show),
    # Accusations
    ("{seat} ACCUSES {guess} {verdict}", Events.accuses),
    ("{seat} ACCUSES {guess} {verdict} SEES {seen}", Events.accuses_and_sees),
    ("{seat} ACCUSES {guess}", Events.accuses),
    ("{seat} ACCUSES {guess} is|was {verdict}", Events.accuses),
    ("{seat} ACCUSES {guess} wins|won", partial(Events.accuses, verdict=True)),
    ("{seat} ACCUSES {guess} loses|lost", partial(Events.accuses, verdict=False)),
    ("{seat} ACCUSES {guess} {verdict} REVEALS {hand=seen} sees {seen}", Events.accuses_and_sees),
    ("{seat} ACCUSES {guess} {verdict} [and] REVEALS {hand=seen}", Events.accuses),
    ("{seat} ACCUSES {guess} {verdict} SEES {seen} REVEALS {hand=seen}", Events.accuses_and_sees),
    # Facts
    ("{place} HOLDS {slashed}", Events.holds_all_or_one),
    ("{place} HOLDS {held}", Events.holds),
    ("{place} lacks {cards=held}", Events.lacks),
    ("{places} LACKS {cards=held}", Events.several_lack),
    ("{places} HOLDS {cards=choices}", Events.holds_one_of),
    ("{places} HOLDS [at least] one|any of {cards=listed}", Events.holds_one_of),
    ("{places} HOLDS none|neither [of] {cards=listed}", Events.holds_none_of),
    ("{places} HOLDS no|not {cards=listed}", Events.several_lack),
    ("{places} DOESN'T HOLDS|contain {cards=listed}", Events.several_lack),
    ("{places} DOES not HOLDS|contain {cards=listed}", Events.several_lack),
    ("{nobody} HOLDS {cards=listed}", Events.nobody_holds),
    ("{places=neither} HOLDS {cards=listed}", Events.several_lack),
    ("{held} is|are in {place}", Events.holds),
    ("{cards=held} is|are not in {place}", Events.lacks),
    ("{held} is|are face down", partial(Events.holds, place=FACE_DOWN)),
    ("{cards=held} is|are not face down", partial(Events.lacks, place=FACE_DOWN)),
    # For a deck whose cards are called "or", "one", "of" or "none"
    ("{places} holds-one-of {cards=held}", Events.holds_one_of),
    ("{places} holds-none-of {cards=held}", Events.holds_none_of),
    # Passes
    ("{seat} passes", Events.passes),
    ("{seats} [all|both] PASSES", Events.several_pass),
    ("{seats} SHOWS|HOLDS {=no_card}", Events.several_pass),
    ("{seat} SHOWS {=no_card} to {asker=seat}", Events.passes),
    ("{seats} CANNOT", Events.several_pass),
    ("{seats} CANNOT|DOESN'T SHOWS|HOLDS|help {=any_card}", Events.several_pass),
    ("{seats} DOES not SHOWS|HOLDS|help {=any_card}", Events.several_pass),
    ("{=everyone} PASSES", Events.the_rest_pass),
    ("{nobody} [can|could] SHOWS|HOLDS|help {=any_card}", Events.nobody_shows),
    ("{=no_card} [was] shown", Events.the_rest_pass),
    ("{=that_question} lapses|lapsed", Events.the_rest_pass),
    # Gaps
    (NOT_NOTED, Events.gap),
    ("{showers} SHOWS {shown} [to {asker=seat}]", Events.gap),
    # The question as it is spoken, after all that may also follow a colon
    ("{seat} : {cards=spoken}", Events.asks),
    ("{seats} : no|nothing|none", Events.several_pass),
    # What looks like a fact, and is refused
    ("{places} may|might|maybe|probably|perhaps|possibly {=anything}", _refused(DOUBT)),
    ("{places} LACKS {=choices}", _refused('for neither card write "lacks A B", without "or"')),
    (
        "{=several} HOLDS {=anything}",
        _refused('a card is in one hand; write a "holds" for each player'),
    ),
    ("{seat} or {=seats} HOLDS {=held}", _refused('write who does not hold it: "Cy and Di lack"')),
]
