"""The forms of a player's notes: a question with its answers, a guess, and a glimpse.

Each adds up to the events of one entry, and :func:`tap_of` goes the other way. An option is
possible if the referee accepts it at that place, and some deal fits it and all the other entries.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial

from khfs_ref import Accusation, Ask, BadInput, Fact, Gap, Pass, Record, Show
from khfs_ref.core import moves
from khfs_ref.core.dealing import face_down_count
from khfs_ref.core.engine import State
from khfs_ref.core.events import FACE_DOWN, Place
from khfs_ref.core.sight import SPECTATOR, event_seen
from khfs_ref.records.allowances import allows_gaps, reveals_hands
from khfs_ref.records.referee import Transcript, transcribe
from khfs_verify.deduction.counting.model_counting import count_deals
from khfs_verify.deduction.evidence import Clue, gather
from khfs_verify.deduction.propagation import propagate
from khfs_verify.runtime.deadline import Deadline
from khfs_verify.runtime.errors import Undecided
from khfs_verify.web.analysis import Analysis
from khfs_verify.web.commands import Tap
from khfs_verify.web.entries import Events, unanswered, with_the_rest_passing
from khfs_verify.web.forms import Form, Option, by_kind

_SECONDS_TO_COUNT = 0.3  # for all the options of a step; after that, propagation alone judges them
_NOT_NOTED = "Not noted"


class NoteForms:
    """The forms for an entry before the one ``at``, in its place, or at the end."""

    def __init__(self, analysis: Analysis, at: int | None, *, replaces: bool) -> None:
        self._analysis = analysis
        self._record = record = analysis.record
        self._rules = record.rules.without_house()
        self._names = analysis.names
        self._viewer = SPECTATOR if record.owner is None else record.owner
        self._is_last = at is None
        positions = [len(record.events)] if at is None else analysis.entries[at]
        self._start = positions[0]
        self._replaced = set(positions if replaces else ())
        self._deadline = Deadline(_SECONDS_TO_COUNT)

    def fill(self, form: Form) -> Events:
        if form.tap.form == "guess":
            return self._guess(form)
        return self._glimpse(form) if form.tap.form == "glimpse" else self._question(form)

    def _question(self, form: Form) -> Events:
        askers = moves.askers(moves.stand_in(self._rules, self._record.players), self._state)
        everyone = form.seats(range(self._record.players))
        asker = form.pick("seat", "Who asks?", everyone, askers.__contains__, self._next_of(askers))
        is_own = asker == self._record.owner and self._is_last
        allowed = self._analysis.allowed_questions if is_own else lambda: None
        ask = form.question(asker, allowed, self._analysis.holders if is_own else {})
        events: Events = (ask,)
        while unanswered(events, self._record):
            shows = len(events) - 1
            if shows == len(ask.cards):  # each card has been shown
                return with_the_rest_passing(events, self._record)
            prompt = "Who else shows a card?" if shows else "What is the answer?"
            events = form.pick(
                f"answer{shows}", prompt, dict(self._answers(ask, events)), self._fits
            )
        return events

    def _next_of(self, askers: tuple[int, ...]) -> str:
        """Where anyone may ask, the turn most likely goes to the left."""
        players = self._record.players
        last = self._state.asker
        return str(min(askers, key=lambda seat: (seat - last - 1) % players, default=0))

    def _answers(self, ask: Ask, so_far: Events) -> Iterator[tuple[str, Option[Events]]]:
        waiting = unanswered(so_far, self._record)
        for seat in waiting:
            shows = f"{self._names.seat(seat)} shows"
            unseen = (*so_far, Show(seat, None))
            if event_seen(self._rules, ask.player, Show(seat, ""), self._viewer) in unseen:
                yield str(seat), Option(unseen, shows)
                continue
            for card in ask.cards:
                seen = (*so_far, Show(seat, card))
                yield f"{seat} {card}", Option(seen, self._names.card(card), shows)
            yield str(seat), Option(unseen, "a card", shows)
        nobody = "Nobody else" if so_far[1:] else "Nobody shows"
        if ask.to is not None:
            nobody = f"{self._names.seat(ask.to)} passes"
        yield "nobody", Option(with_the_rest_passing(so_far, self._record), nobody)
        if allows_gaps(self._record.rules):
            if waiting[1:]:
                yield "someone", Option((*so_far, Gap(waiting)), "Someone shows")
            yield "missed", Option((*so_far, Gap()), "I missed it")

    def _guess(self, form: Form) -> Events:
        accusers = moves.accusers(moves.stand_in(self._rules, self._record.players), self._state)
        everyone = form.seats(range(self._record.players))
        seat = form.pick("seat", "Who guesses?", everyone, accusers.__contains__)
        name = self._names.seat(seat)
        verdicts = {"right": Option(True, "Right"), "wrong": Option(False, "Wrong")}
        is_right = form.pick("verdict", f"Is {name} right?", verdicts)
        every_card = self._names.deck.combinations[0]
        whole = Accusation(seat, every_card, is_right, every_card)
        seen = event_seen(self._rules, self._state.asker, whole, self._viewer)
        assert isinstance(seen, Accusation)

        def cards(field: str, prompt: str, *, are_hidden: bool) -> tuple[str, ...] | None:
            def is_possible(first: tuple[str, ...]) -> bool:
                return not are_hidden or self._fits(tuple(Fact(None, c, True) for c in first))

            return form.one_of_each_kind(field, prompt, is_possible, way_out=_NOT_NOTED) or None

        guess = seen.cards and cards("card", f"{name} names", are_hidden=is_right)
        if is_right:
            return (Accusation(seat, guess, True, guess),)
        centre = seen.solution and cards("centre", "The centre holds", are_hidden=True)
        hand = self._revealed(form, seat) if reveals_hands(self._rules) else None
        return (Accusation(seat, guess, False, centre, hand),)

    def _revealed(self, form: Form, seat: int) -> tuple[str, ...] | None:
        deck = self._names.deck
        if seat == self._record.owner:
            return self._record.hands[seat]
        sizes = {each[seat] for each in self._analysis.transcript.possible_hand_sizes}
        hand: tuple[str, ...] = ()
        while len(hand) < max(sizes):
            options = form.cards(card for card in deck.cards if card not in hand)
            if len(hand) in sizes or not hand:
                options[""] = Option("", "No more" if hand else _NOT_NOTED)
            prompt = f"Which {'other ' if hand else ''}card does {self._names.seat(seat)} lay down?"
            card = form.pick(
                f"hand{len(hand)}", prompt, options, partial(self._may_lie, seat, True)
            )
            if not card:
                break
            hand += (card,)
        return hand or None

    def _glimpse(self, form: Form) -> Events:
        record = self._record
        ways = {"holds": Option(True, "A card is there"), "lacks": Option(False, "It is not there")}
        holds = form.pick("holds", "What did you learn?", ways, default="holds")
        places: dict[str, Option[Place]] = {
            str(seat): Option(seat, self._names.seat(seat))
            for seat in range(record.players)
            if seat != record.owner
        }
        if face_down_count(record.rules, record.players):
            places[FACE_DOWN] = Option(FACE_DOWN, "Face down")
        places["None"] = Option(None, "Centre")
        place = form.pick("place", "Where?", places)
        cards = form.cards(self._names.deck.cards)
        card = form.pick("card", "Which card?", cards, partial(self._may_lie, place, holds))
        return (Fact(place, card, holds),)

    def _may_lie(self, place: Place, is_there: bool, card: str) -> bool:
        return not card or self._fits((Fact(place, card, is_there),))

    def _fits(self, events: Events) -> bool:
        transcript = self._transcript_with(events)
        if transcript.breach:
            return False
        has_time = self._deadline.left > 0
        with suppress(BadInput, Undecided):
            evidence = gather(transcript, house=has_time and not self._analysis.is_slow)
            evidence = replace(evidence, clues=evidence.clues + self._later_clues)
            return count_deals(evidence).deals > 0 if has_time else propagate(evidence) is not None
        return True

    def _transcript_with(self, events: Events) -> Transcript:
        before = self._record.events[: self._start]
        record = replace(self._record, events=before + events, card_owed=False)
        return transcribe(record, hints=False)

    @cached_property
    def _state(self) -> State:
        entries = self._transcript_with(()).entries
        return entries[-1].state if entries else State()

    @cached_property
    def _later_clues(self) -> tuple[Clue, ...]:
        if self._is_last:
            return ()
        clues = gather(self._analysis.transcript, house=False).clues
        later = (clue for clue in clues if clue.entry.cited >= self._start)
        return tuple(clue for clue in later if clue.entry.cited not in self._replaced)


def tap_of(analysis: Analysis, at: int) -> Tap:
    """The picks that make the entry ``at``. What no form can say of it is left open."""
    record = analysis.record
    deck = record.rules.deck
    events = analysis.events_of(at)
    tap = partial(Tap, asking="", at=at, replaces=True)
    match events[0]:
        case Fact(place, card, holds):
            picks = {"holds": "holds" if holds else "lacks", "place": str(place)}
            return tap("glimpse", picks | ({"card": card} if card else {}))
        case Accusation(seat, guess, is_right, centre, hand):
            picks = {"seat": str(seat), "verdict": "right" if is_right else "wrong"}
            picks |= by_kind("card", guess, deck) | by_kind("centre", centre, deck)
            picks |= {f"hand{n}": card for n, card in enumerate((*(hand or ()), ""))}
            return tap("guess", picks)
        case Ask(seat, cards, to):
            picks = {"seat": str(seat), "to": str(to)} | by_kind("card", cards, deck)
            answers = _answer_keys(events, record, is_open=at == analysis.open_entry)
            return tap("question", picks | {f"answer{n}": key for n, key in enumerate(answers)})
    return tap("question")


def _answer_keys(events: Events, record: Record, *, is_open: bool) -> Iterator[str]:
    for position, event in enumerate(events):
        if isinstance(event, Show):
            yield f"{event.player} {event.card}" if event.card else str(event.player)
        elif isinstance(event, Gap):
            waiting = unanswered(events[:position], record)
            if not isinstance(events[position - 1], Pass) and event.showed in (None, waiting):
                yield "someone" if event.showed else "missed"
            return
    if not is_open:
        yield "nobody"
