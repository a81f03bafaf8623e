"""The words on a replay page: names, the rules in force, each frame, and why the game stops early.

On a page, cards have suit symbols, and names that run right to left are set apart.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import Any
from unicodedata import bidirectional

from khfs_ref import Accusation, Ask, Deck, Fact, Pass, Record, Show, rule_book, sentence
from khfs_ref.core.dealing import face_down_count
from khfs_ref.core.deck import DECKS, KHFS
from khfs_ref.core.engine import NOBODY
from khfs_ref.core.events import FACE_DOWN, Gap
from khfs_ref.errors import listed, printable
from khfs_ref.records.card_names import SYMBOLS
from khfs_ref.records.notation.writer import event_to_text
from khfs_ref.records.referee import Entry
from khfs_ref.rulebook import option_meanings, without_markup
from khfs_verify.deduction.legality import Verdict
from khfs_verify.deduction.wording import Wording
from khfs_verify.games.names import Names, viewer_by_number
from khfs_verify.viewer.frames import Answer, Frame

LEARNT = "Learnt on the side:"
_LONGEST_EVENT = 300  # characters; an illegal event may be of any length

# For one seat's page. The illegal event, and even its rule, may tell of another seat's hand.
DISCREET_NOTICE = {
    "lead": "The replay stops here: what comes next in the record breaks a rule.",
    "events": (),
    "rule": None,
}


class PageNames(Names):
    """As :class:`Names`, but a seat's name can begin a sentence, and no two seats share one."""

    def __init__(self, record: Record) -> None:
        super().__init__(record)
        given = [_capitalised_name(record, seat) for seat in range(record.players)]
        self.seats = [
            name if given.count(name) == 1 else f"{name} ({viewer_by_number(seat)})"
            for seat, name in enumerate(given)
        ]
        used = {*self.seats, *given, *map(printable, (*self.deck.cards, *self.deck.kind_names))}
        longest_first = sorted(filter(_is_right_to_left, used), key=lambda name: (-len(name), name))
        never_matches = "(?!)"
        self._right_to_left = re.compile("|".join(map(re.escape, longest_first)) or never_matches)

    def seat(self, seat: int) -> str:
        return self.seats[seat]

    def card(self, card: int | str) -> str:
        return card_label(self.deck, card if isinstance(card, str) else self.deck.cards[card])

    def cards(self, cards: Iterable[int | str], conjunction: str = "and") -> str:
        return super().cards(set(cards), conjunction)  # a fact may name a card twice

    def isolated(self, text: str) -> str:
        """``text`` with each right-to-left name set apart, or it would reorder its neighbours."""
        return self._right_to_left.sub(
            "\N{FIRST STRONG ISOLATE}\\g<0>\N{POP DIRECTIONAL ISOLATE}", text
        )


class PageWording(Wording):
    """A page has no lines to cite, so events are placed as people count: by question."""

    def __init__(self, record: Record, names: PageNames) -> None:
        super().__init__(record)
        self._page_names = names
        self._questions = list(accumulate(int(isinstance(e, Ask)) for e in record.events))

    def seat(self, seat: int) -> str:
        return self._page_names.seat(seat)

    def cards(self, cards: Iterable[int | str], conjunction: str = "and") -> str:
        return self._page_names.cards(cards, conjunction)

    def place(self, entry: Entry) -> str:
        return self.place_of(entry.cited)

    def place_of(self, position: int) -> str:
        """Where the event with this index stands."""
        asked = self._questions[position]
        event = self.record.events[position]
        if not isinstance(event, Accusation | Fact):
            return f"question {asked}"
        what = "guess" if isinstance(event, Accusation) else "note"
        return f"the {what} after question {asked}" if asked else f"a {what} before question 1"


def card_label(deck: Deck, card: str) -> str:
    """``Q♠`` for ``QS``. The cards of other decks keep their names."""
    return card[:-1] + SYMBOLS[card[-1]][0] if deck == KHFS else printable(card)


def _capitalised_name(record: Record, seat: int) -> str:
    name = record.name_of(seat)
    return name.capitalize() if name == viewer_by_number(seat) else name


def _is_right_to_left(name: str) -> bool:
    return any(bidirectional(letter) in ("R", "AL", "AN") for letter in name)


def subtitle(names: PageNames, *, is_cut: bool) -> str:
    """The number of players, and how the rules differ from the standard ones."""
    rules = names.record.rules
    deck = rules.deck
    differences = []
    if deck != KHFS:
        which = f"the {deck.name.title()} deck" if deck.name in DECKS else "a deck of their own"
        kinds = listed(map(printable, deck.kind_names))
        differences.append(f"{which} ({len(deck.cards)} cards: {kinds})")
    for (option, value), words in option_meanings().items():
        if getattr(rules, option) == value:
            differences.append(words)
    if rules.hand_size:
        differences.append(f"hands of {rules.hand_size}")
    differences += [f"house rule “{printable(name)}”" for name, _ in rules.house]
    parts = [f"{names.record.players} players", *(differences or ["standard rules"])]
    if is_cut:
        parts.append("stops at a fault in the record")
    return names.isolated(" · ".join(parts))


def fault_notice(verdict: Verdict, names: PageNames) -> dict[str, Any] | None:
    """The illegal event, the earlier ones that it conflicts with, and the rule that it breaks."""
    if verdict.rule is None or verdict.event is None:
        return None
    record = names.record
    rule = rule_book()[verdict.rule]
    place = record.place_of(verdict.event).capitalize()
    lead = f"The replay stops here. {place} breaks {rule.id}: {printable(verdict.reason or '')}."
    if verdict.conflicts:
        lead += " These events cannot all be true, given the hand sizes and any hand given:"
    events = []
    for index in (*verdict.conflicts, verdict.event):
        text = event_to_text(record.events[index], record)[:_LONGEST_EVENT]
        events.append(
            {
                "place": record.place_of(index).capitalize(),
                "text": names.isolated(printable(text)),
                "isAtFault": index == verdict.event,
            }
        )
    statement = f"{rule.id} {rule.title}. {without_markup(rule.statement)}"
    return {"lead": names.isolated(lead), "events": events, "rule": statement}


class Narrator:
    """Puts the frames of one viewer into words. It reads nothing but the frame and the table."""

    def __init__(self, names: PageNames) -> None:
        self._names = names
        self._seats = names.seats
        self._rules = names.record.rules
        self._face_down = face_down_count(self._rules, len(names.seats))

    def scene(self, frame: Frame) -> dict[str, Any]:
        """The frame's text, its ``part`` in a question, each seat's role, and its cards."""
        named: Sequence[str]
        match frame.first:
            case Ask():
                part = "question"
                named = frame.state.question
            case Pass() | Show() | Gap():
                part = "answer"
                named = frame.state.question
            case Accusation(cards=cards):
                part = "aside"
                named = cards or ()
            case fact:
                part = "aside"
                named = fact.named if fact else ()
        return {
            "text": self._names.isolated(" ".join(self._sentences(frame))),
            "part": part,
            "roles": [_role(frame, seat) for seat in range(len(self._seats))],
            "named": sorted(map(self._names.deck.cards.index, named)),
        }

    def _sentences(self, frame: Frame) -> Iterator[str]:
        seats = self._seats
        cards = self._names.cards
        face_up = self._names.record.face_up
        match frame.first:
            case None:
                yield "The cards are dealt."
                if face_up:
                    yield f"Face up: {cards(face_up)}."
                if self._face_down:
                    lie = "card lies" if self._face_down == 1 else "cards lie"
                    yield f"{self._face_down} {lie} face down beside the centre."
                opener = "Anyone" if frame.to_act == NOBODY else seats[frame.to_act]
                yield f"{opener} may ask first."
            case Ask(seat, named, to):
                whom = "" if to is None else f" {seats[to]}"
                yield f"{seats[seat]} asks{whom}: “{sentence(named, self._names.deck)}.”"
                yield from self._answers(frame)
            case Pass() | Gap():
                yield from self._answers(frame)
            case Show(seat, card):
                shown = "a card" if card is None else cards([card])
                yield f"{seats[seat]} shows {shown} to {seats[frame.state.asker]}."
                yield from self._answers(frame)
            case Fact() as fact:
                yield f"{LEARNT} {fact_in_words(fact, self._names)}."
            case Accusation() as accusation:
                yield from accusation_in_words(accusation, self._names)
                yield from self._ending(accusation, frame)

    def _answers(self, frame: Frame) -> Iterator[str]:
        events = [entry.event for entry in frame.entries]
        passing = [event.player for event in events if isinstance(event, Pass)]
        yield from passes_in_words(passing, self._names)
        if isinstance(gap := events[-1], Gap):
            yield from self._gap(gap, frame)
        elif frame.is_open:
            return
        elif frame.state.shower != NOBODY:
            yield f"{self._seats[frame.state.shower]} owes a card."
        elif frame.state.showed == NOBODY:
            yield self._lapse(frame)

    def _lapse(self, frame: Frame) -> str:
        """Cards face down change what a lapse means, so there it is spelt out."""
        everyone_passed = len(frame.answers) == len(self._seats) - 1
        if not self._face_down or not everyone_passed:
            return "The question lapses."
        asker = self._seats[frame.state.asker]
        return f"The question lapses: each named card is with {asker}, in the centre or face down."

    def _gap(self, gap: Gap, frame: Frame) -> Iterator[str]:
        waiting = frame.entries[-1].waiting
        if gap.showed is None:
            is_first = len(frame.answers) == 1
            yield f"{'The answer' if is_first else 'The rest of the answer'} was not noted."
            return
        showers = [self._seats[seat] for seat in waiting if seat in gap.showed]
        yield f"{listed(showers, 'or')} shows a card to {self._seats[frame.state.asker]}."
        if self._rules.answers == "all" and len(waiting) > 1:
            yield "Any later answer was not noted."

    def _ending(self, event: Accusation, frame: Frame) -> Iterator[str]:
        if frame.state.winner != NOBODY:
            how = "" if event.correct else " as the last player in"
            yield f"{self._seats[frame.state.winner]} wins{how}."
        elif frame.state.phase == "over":
            yield "Everyone is out, and nobody wins."


def passes_in_words(seats: Sequence[int], names: PageNames) -> Iterator[str]:
    if seats:
        yield f"{names.viewers(seats)} {'passes' if len(seats) == 1 else 'pass'}."


def fact_in_words(fact: Fact, names: PageNames) -> str:
    cards = names.cards(fact.named, "or")
    if fact.player != FACE_DOWN:
        who = names.seat(fact.player) if isinstance(fact.player, int) else "the centre"
        return f"{who} {'holds' if fact.holds else 'does not hold'} {cards}"
    if fact.holds:
        return f"{cards} lies face down"
    verb = "does" if len(set(fact.named)) == 1 else "do"
    return f"{names.cards(fact.named)} {verb} not lie face down"


def accusation_in_words(event: Accusation, names: PageNames) -> Iterator[str]:
    name = names.seat(event.player)
    guess = "writes a guess" if event.cards is None else f"guesses {names.cards(event.cards)}"
    yield f"{name} {guess}: {'right' if event.correct else 'wrong'}."
    if not event.correct:
        saw = "" if event.solution is None else f" sees {names.cards(event.solution)}, and"
        yield f"{name}{saw} is out."
    if event.hand is not None:
        yield f"{name} lays down {names.cards(event.hand)}."


def _role(frame: Frame, seat: int) -> str:
    """The caption under a seat: whether it is out, and the first of its other roles."""
    state = frame.state
    is_in_a_question = isinstance(frame.first, Ask | Answer)
    answers = frame.answers if is_in_a_question else ()
    own_answers = [type(event) for event in answers if event.player == seat]
    gap = answers[-1] if answers and isinstance(answers[-1], Gap) else None
    roles = {
        "wins": seat == state.winner,
        "owes": seat == state.shower == frame.to_act,
        "shows": Show in own_answers or gap == Gap((seat,)),
        "not noted": gap and seat in (gap.showed or frame.entries[-1].waiting),
        "asks": is_in_a_question and seat == state.asker,
        "passes": Pass in own_answers,
        "asks next": seat == frame.to_act,
    }
    words = [role for role, applies in roles.items() if applies][:1]
    if seat in state.out:
        words.insert(0, "out")
    return ", ".join(words)
