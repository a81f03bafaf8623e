"""Reading seats, cards and events in the text notation."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import groupby

from khfs_ref.core.deck import Deck
from khfs_ref.core.events import Accusation, Ask, Fact, Pass, RecordEvent, Show
from khfs_ref.errors import BadInput, quote, suggestion
from khfs_ref.records.card_names import CardNames
from khfs_ref.records.notation.words import VERBS, VERDICTS, Token, joined, number, split

_UNSEEN = ("", "?", "a card")


class EventReader:
    """Reads the lines of one game, whose deck and players are known."""

    def __init__(self, deck: Deck, names: Sequence[str]) -> None:
        self._cards = CardNames(deck)
        self._names = names

    def events(self, line: list[Token], centre: tuple[str, ...] | None) -> list[RecordEvent]:
        """The events of one statement: several seats may pass, or hold several cards, in one."""
        words = [token.word for token in line]
        at = next((i for i, word in enumerate(words) if word in VERBS or word == ":"), None)
        if not at:
            verbs = dict.fromkeys(VERBS.values())
            hint = next(filter(None, (suggestion(word, verbs) for word in words[1:3])), "")
            raise BadInput(f"expected a player and then {', '.join(verbs)}{hint}")
        if words[at] == ":" and at + 1 < len(line) and words[at + 1] in VERBS:
            return self.events(line[:at] + line[at + 1 :], centre)
        verb, who, rest = VERBS.get(words[at], "asks"), line[:at], line[at + 1 :]
        if verb == "passes":
            if joined(rest).strip(" .!,"):
                raise BadInput("nothing follows a pass; put a semicolon between two events")
            return [Pass(self.seat(seat)) for seat in split(who, ",", "and")]
        player = self.seat(who)
        if verb == "asks":
            if not rest:
                raise BadInput("say which cards were asked for")
            return [Ask(player, self.cards(rest))]
        if verb == "accuses":
            return [self._accusation(player, rest, centre)]
        cards = self._cards_if_seen(rest)
        if verb != "shows":
            if not cards:
                raise BadInput(f"say which card the player {verb}")
            return [Fact(player, card, verb == "holds") for card in cards]
        if cards is not None and len(cards) != 1:
            raise BadInput(f"one card is shown, not {len(cards)}")
        return [Show(player, cards[0] if cards else None)]

    def _accusation(
        self, player: int, rest: list[Token], centre: tuple[str, ...] | None
    ) -> Accusation:
        words = [token.word.strip("()") for token in rest]
        at = next((i for i, word in enumerate(words) if word in VERDICTS), len(rest))
        guess = self._cards_if_seen(rest[:at])
        if at < len(rest):
            correct = VERDICTS[words[at]]
        elif centre is not None and guess is not None:
            correct = set(guess) == set(centre)
        else:
            raise BadInput('end the accusation with ": right" or ": wrong"')
        tail = [token for token in rest[at + 1 :] if token.word != ","]
        if not tail:
            implied = guess if correct else None
            return Accusation(player, guess, correct, implied if centre is None else centre)
        if tail[0].word != "sees":
            raise BadInput(f'expected "sees" and the centre cards, not {quote(joined(tail))}')
        seen = self._cards_if_seen(tail[1:])
        return Accusation(player, guess, correct, centre if seen is None else seen)

    def seat(self, line: list[Token]) -> int:
        if len(line) == 2 and line[0].word in ("seat", "player"):
            line = line[1:]
        text = joined(line)
        if len(line) == 1 and not line[0].quoted and (seat := number(text)) is not None:
            return seat
        seats = [i for i, name in enumerate(self._names) if name.casefold() == text.casefold()]
        if len(seats) > 1:
            raise BadInput(f"two players are called {quote(text)}; use the seat's number")
        if not seats:
            hint = suggestion(text, self._names) or "; use a name from players: or a seat number"
            raise BadInput(f"there is no player {quote(text)}{hint}")
        return seats[0]

    def cards(self, line: list[Token]) -> tuple[str, ...]:
        line = [token for token in line if token.word != ":"]
        if [token.word for token in line] == ["nothing"]:
            return ()
        cards: list[str] = []
        for quoted, run in groupby(line, key=lambda token: token.quoted):
            if quoted:
                cards += (card for token in run for card in self._quoted(token.text))
            else:
                cards += self._cards.read(joined(list(run)))
        return tuple(cards)

    def _quoted(self, text: str) -> tuple[str, ...]:
        """Quotes hold an odd name, the spoken sentence, or a card that does not exist."""
        if self._cards.find(text) is None:
            with suppress(BadInput):
                if len(spoken := self._cards.read(text)) > 1 and " has " in text.casefold():
                    return spoken
        return (self._cards.tidy(text),)

    def _cards_if_seen(self, line: list[Token]) -> tuple[str, ...] | None:
        words = " ".join(t.word if not t.quoted else '"' for t in line if t.word not in (":", ","))
        is_card = words not in ("", "?") and self._cards.find(words) is not None
        return None if words.strip() in _UNSEEN and not is_card else self.cards(line)
