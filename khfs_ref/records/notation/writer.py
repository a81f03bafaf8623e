"""Writing a record in the text notation of ``spec/records.md``."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from khfs_ref.core.deck import DECKS
from khfs_ref.core.events import (
    FACE_DOWN,
    Accusation,
    Action,
    Ask,
    Fact,
    Gap,
    Pass,
    RecordEvent,
    Show,
)
from khfs_ref.core.rules import OPTIONS, PRESETS, STANDARD, Rules, setting
from khfs_ref.records.notation.words import NOT_NOTED, PLACES, as_word, in_quotes, letters
from khfs_ref.records.record import Record, yet_to_answer
from khfs_ref.records.referee import Transcript


def record_to_text(record: Record) -> str:
    """``record`` in the text notation. Reading the text gives the same record back."""
    writer = Writer(record, quotes_names=False)
    return _page(writer.headers(), writer.events())


def as_understood(transcript: Transcript) -> str:
    """The record as the referee took it, with each implied pass written out and marked.

    Reading the text gives the same game back, with nothing left to imply.
    """
    record, entries = transcript.record, transcript.entries
    events = tuple(entry.event for entry in entries)
    is_owed = record.card_owed and transcript.owing is not None
    writer = Writer(replace(record, events=events, card_owed=is_owed))
    lines = []
    is_shown = False
    waiting: tuple[int, ...] = ()
    for entry, line in zip(entries, writer.events(), strict=True):
        if isinstance(entry.event, Ask | Show):
            is_shown = isinstance(entry.event, Show)
        waiting = yet_to_answer(record, waiting, entry.event)
        lapse = "" if is_shown or waiting else ", so the question lapsed"
        lines.append(f"{line}  # implied{lapse}" if entry.implied else line)
    if transcript.is_open:
        lines.append("# The last question is still open.")
    return _page(writer.headers(), lines)


def _page(headers: Iterable[str], events: Iterable[str]) -> str:
    return "\n".join([*headers, "", *events]).removesuffix("\n") + "\n"


def event_to_text(event: RecordEvent | Action, record: Record) -> str:
    """One event as a line of the notation, with the names that ``record`` gives its players."""
    return Writer(record).event(event)


def rules_to_text(rules: Rules) -> str:
    """The nearest preset, and what differs from it. A deck that has no name is "custom"."""
    options = (*OPTIONS, "hand_size")
    values = {"deck": rules.deck.name} | {option: getattr(rules, option) for option in options}

    def differences(preset: Rules) -> str:
        changed = (key for key in values if getattr(rules, key) != getattr(preset, key))
        return _options({key: values[key] for key in changed})

    texts = (
        f"{name}, {differences(preset)}".strip(", ")
        for name, preset in PRESETS.items()
        if rules.hand_size or not preset.hand_size  # no option takes a hand size away
    )
    return min((text.removeprefix("standard, ") for text in texts), key=len)


def _options(options: dict[str, object]) -> str:
    return ", ".join(setting(key, value) for key, value in options.items())


class Writer:
    """Writes the lines of one record. Without ``quotes_names``, an odd name becomes its seat."""

    def __init__(self, record: Record, *, quotes_names: bool = True) -> None:
        self._record = record
        self._quotes_names = quotes_names
        self._names = [name.casefold() for name in record.names or ()]
        self._seats: dict[int, str] = {}

    def headers(self) -> Iterator[str]:
        record = self._record
        yield from _rules(record.rules.without_house())
        names = record.players if record.names is None else ", ".join(map(_name, record.names))
        yield f"players: {names}"
        for head, formula in record.rules.define:
            yield f"define {head} = {_formula(formula)}"
        for header, texts in (("house", record.rules.house), ("wording", record.rules.wording)):
            is_plain = not any(other.startswith(header) for other in self._names)
            for name, text in texts:
                yield f"{header} {_name(name) if is_plain else in_quotes(name)}: {_formula(text)}"
        if record.hand_sizes is not None:
            yield f"hand sizes: {' '.join(map(str, record.hand_sizes))}"
        if record.solution is not None:
            yield f"solution: {self.cards(record.solution)}"
        for header, cards in (("face up", record.face_up), ("face down", record.face_down)):
            if cards:
                yield f"{header}{' =' if header in self._names else ':'} {self.cards(cards)}"
        for seat, hand in enumerate(record.hands):
            if hand is not None:
                yield f"hand {self.seat(seat)}: {self.cards(hand)}"
        if record.card_owed:
            yield "phase: show"

    def events(self) -> Iterator[str]:
        waiting: tuple[int, ...] = ()
        for event in self._record.events:
            is_anyone = event == Gap(waiting) and "someone" not in map(letters, self._names)
            yield "someone shows" if is_anyone else self.event(event)
            waiting = yet_to_answer(self._record, waiting, event)

    def event(self, event: RecordEvent | Action) -> str:
        if isinstance(event, Fact):
            return self._fact(event)
        if isinstance(event, Gap):
            return self._gap(event)
        who = self.seat(event.player)
        match event:
            case Ask(_, cards, None):
                return f"{who} asks {self.cards(cards)}"
            case Ask(_, cards, int(to)):
                forms = (f"{who} asks {asked} {self.cards(cards)}" for asked in self._spellings(to))
                return self._first_that_reads_back(list(forms), event)
            case Pass():
                return f"{who} passes"
            case Show(card=card):
                return f"{who} shows" if card is None else f"{who} shows {self.cards([card])}"
            case Accusation():
                return f"{who} accuses{self._accusation(event)}"
        return f"{who} accuses {self.cards(event.cards)}"

    def _spellings(self, seat: int) -> list[str]:
        return [self.seat(seat), f"seat {seat}", f"player {seat}"]

    def _accusation(self, event: Accusation) -> str:
        guess = event.cards
        seen = event.solution
        text = "" if guess is None else f" {self.cards(guess)}"
        text += ": right" if event.correct else ": wrong"
        if event.hand is not None:
            text += f", reveals {self.cards(event.hand)}"
        implied = self._record.solution
        if implied is None and event.correct:
            implied = guess
        if seen != implied:
            text += ", sees ?" if seen is None else f", sees {self.cards(seen)}"
        return text

    def _gap(self, gap: Gap) -> str:
        if gap.showed is None:
            return NOT_NOTED
        seats = gap.showed * 2 if len(gap.showed) == 1 else gap.showed  # "Cy shows" is no gap
        forms = [f"{' or '.join(map(name, seats))} shows" for name in (self.seat, str)]
        return self._first_that_reads_back(forms, gap)

    def _fact(self, fact: Fact) -> str:
        if isinstance(fact.player, int):
            who = self.seat(fact.player)
        else:
            words = [word for word, place in PLACES.items() if place == fact.player]
            who = next((word for word in words if word not in self._names), words[0])
        cards = self.cards(fact.named)
        if fact.card is not None and fact.player == FACE_DOWN:
            return f"{cards} is {'' if fact.holds else 'not '}face down"
        if fact.card is not None:
            return f"{who} {'holds' if fact.holds else 'lacks'} {cards}"
        many = "one" if fact.holds else "none"
        forms = [f"{who} holds {many} of {cards}", f"{who} holds-{many}-of {cards}"]
        if fact.holds:
            forms.insert(0, f"{who} holds {' or '.join(self.cards([c]) for c in fact.cards)}")
        if isinstance(fact.player, int):
            forms.append(f"{fact.player} holds-{many}-of {cards}")
        return self._first_that_reads_back(forms, fact)

    def _first_that_reads_back(self, forms: list[str], event: RecordEvent) -> str:
        """The first form that parses back to the event, since a name can shadow a keyword."""
        return next((form for form in forms if self._read(form) == [event]), forms[0])

    @cached_property
    def _read(self) -> Callable[[str], list[RecordEvent]]:
        from khfs_ref.records.notation.reader import event_reader  # slow to load, seldom needed

        return event_reader(self._record)

    def seat(self, seat: int) -> str:
        if seat not in self._seats:
            self._seats[seat] = self._usable_name(seat) or str(seat)
        return self._seats[seat]

    def _usable_name(self, seat: int) -> str | None:
        names = self._record.names or ()
        if not 0 <= seat < len(names) or self._names.count(self._names[seat]) > 1:
            return None
        name = _name(names[seat])
        return name if name == names[seat] or self._quotes_names else None

    def cards(self, cards: Sequence[str]) -> str:
        known = self._record.rules.deck.cards
        words = [as_word(card) if card in known else in_quotes(card) for card in cards]
        return " ".join(words) or "nothing"


def _rules(rules: Rules) -> Iterator[str]:
    options = rules.to_json()
    if rules.deck.name not in DECKS:
        for kind, cards in options.pop("deck").items():
            yield f"kind {as_word(kind)}: {' '.join(map(as_word, cards))}"
    if rules != STANDARD and rules in PRESETS.values():
        yield f"rules: {rules_to_text(rules)}"
    elif options:
        yield f"rules: {_options(options)}"


def _name(name: str) -> str:
    is_plain = all(word[:1].isalpha() and as_word(word) == word for word in name.split(" "))
    return name if is_plain else in_quotes(name)


def _formula(text: str) -> str:
    is_plain = text.isprintable() and text == text.strip() and not re.search('["#]', text)
    return text if is_plain else in_quotes(text)
