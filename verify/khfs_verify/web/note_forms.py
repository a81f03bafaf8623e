"""The forms of a player's notes: a question with its answers, a guess, and a glimpse.

Each adds up to the events of an entry, and :func:`tap_of` goes the other way. An option is
possible if the referee accepts it at that place, and some deal fits it and all the other entries.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from itertools import chain, count
from random import Random

from khfs_ref import Accusation, Ask, BadInput, Fact, Gap, Record, Show
from khfs_ref.core import moves
from khfs_ref.core.dealing import face_down_count
from khfs_ref.core.engine import State
from khfs_ref.core.events import FACE_DOWN, Place
from khfs_ref.core.sight import SPECTATOR, event_seen
from khfs_ref.records.allowances import allows_gaps, goes_on_after_a_show, reveals_hands
from khfs_ref.records.referee import transcribe
from khfs_verify.deduction.counting.model_counting import count_deals
from khfs_verify.deduction.evidence import Clue, gather
from khfs_verify.deduction.propagation import propagate
from khfs_verify.runtime.deadline import Deadline
from khfs_verify.runtime.errors import Undecided
from khfs_verify.viewer.narration import PageNames
from khfs_verify.web.analysis import Analysis
from khfs_verify.web.commands import Tap
from khfs_verify.web.entries import (
    Events,
    ending_of,
    entries_of,
    open_question,
    unanswered,
    with_ending,
    with_entries,
    without_implied_passes,
)
from khfs_verify.web.forms import Form, Option, by_kind

_SECONDS_TO_COUNT = 0.3  # for all the options of a step; after that, propagation alone judges them
_QUESTIONS_TRIED = 5
_NOT_NOTED = "Not noted"
_TYPED = "\n"  # the key of the option that keeps what was typed into the file; it names no card


class NoteForms:
    """The forms for an entry before the one ``at``, in its place, or at the end."""

    def __init__(self, analysis: Analysis, at: int | None, *, replaces: bool) -> None:
        self._analysis = analysis
        self._record = record = analysis.record
        self._rules = record.rules.without_house()
        self._goes_on = goes_on_after_a_show(self._rules)
        self._names = analysis.names
        self._viewer = SPECTATOR if record.owner is None else record.owner
        self._entries = entries_of(record)
        self._at = len(self._entries) if at is None else at
        self._written = self._entries[self._at] if replaces and at is not None else ()
        self._is_open = bool(self._written) and at == open_question(self._entries, record)
        self._deadline = Deadline(_SECONDS_TO_COUNT)

    def fill(self, form: Form) -> Events:
        if form.tap.form == "guess":
            return self._guess(form)
        return self._glimpse(form) if form.tap.form == "glimpse" else self._question(form)

    def _question(self, form: Form) -> Events:
        everyone = form.seats(range(self._record.players))
        default = form.tap.picks.get("seat") or str(self.next_asker())
        asker = form.pick("seat", "Who asks?", everyone, self._may_be_asker, default)
        notes = self._analysis.holders if asker == self._record.owner else {}
        ask = form.question(asker, partial(self._may_ask, asker), notes)
        return self._answered(form, ask)

    def _answered(self, form: Form, ask: Ask) -> Events:
        """One pick for each show, until one ends the question or no further show can come."""
        start = (self._is_open and self._as_written(ask)) or (ask,)
        written_shows = sum(isinstance(event, Show) for event in start)
        seats = len(unanswered(start, self._record))
        shows: list[Show] = []
        for field in map("answer{}".format, count()):
            prompt = "Who else shows a card?" if written_shows or shows else "What is the answer?"
            options = dict(self._answers(ask, start, shows))
            is_possible = partial(self._may_answer, ask, start, shows)
            is_a_show_of_several = form.tap.picks.get(field, "")[:1].isdigit() and self._goes_on
            if is_a_show_of_several or form.tap.picks.get(field) == "none":
                options["none"] = Option((), "No card from this player")
            answer = form.pick(field, prompt, options, is_possible)
            if answer == ():
                continue
            if not isinstance(answer, Show):
                return answer
            shows = [*shows, answer]
            if not self._goes_on or len(shows) in (seats, len(ask.cards) - written_shows):
                break
        return with_ending(self._with_shows(start, shows), "nobody", self._record)

    def _with_shows(self, start: Events, shows: list[Show]) -> Events:
        """Where every holder shows, they do so all at once, and may be tapped in any order."""
        order = unanswered(start, self._record)
        return (*start, *sorted(shows, key=lambda show: order.index(show.player)))

    def _may_answer(
        self, ask: Ask, start: Events, shows: list[Show], answer: Show | Events
    ) -> bool:
        if not isinstance(answer, Show):
            return self._fits(answer)
        if not self._goes_on:
            return self._fits((*start, answer))
        return self._fits((*start, *_as_facts(ask, [*shows, answer])))

    def next_asker(self) -> int:
        """Where several may ask, the turn most likely goes to the left."""
        players = self._record.players
        seats = [(self._state.asker + step) % players for step in range(1, players + 1)]
        return next(filter(self._may_be_asker, seats), seats[0])

    def _may_be_asker(self, seat: int) -> bool:
        askers = moves.askers(moves.stand_in(self._rules, self._record.players), self._state)
        return seat in askers and self._may_ask(seat, (), None)

    def _may_ask(self, asker: int, first: tuple[str, ...], to: int | None) -> bool:
        """Only a house rule can forbid some questions. A few that begin so are tried."""
        if not self._record.rules.house:
            return True
        seats = moves.addressees(self._rules, self._record.players, asker) if to is None else [to]
        begun = [cards for cards in self._names.deck.combinations if cards[: len(first)] == first]
        questions = [Ask(asker, cards, seat) for cards in begun for seat in seats]
        some = Random(0).sample(questions, min(_QUESTIONS_TRIED, len(questions)))
        return any(self._fits((ask,)) for ask in some)

    def _as_written(self, ask: Ask) -> Events:
        """The question with the answers of the entry that it replaces, if those go with it."""
        if not (self._written and isinstance(was := self._written[0], Ask)):
            return ()
        answers = self._written[1:]
        shown = {event.card for event in answers if isinstance(event, Show)}
        is_alike = (was.player, was.to) == (ask.player, ask.to) and shown <= {None, *ask.cards}
        return (ask, *answers) if is_alike else ()

    def _answers(
        self, ask: Ask, start: Events, shows: list[Show]
    ) -> Iterator[tuple[str, Option[Show | Events]]]:
        """Each is one more show, or the whole question with an ending."""
        record = self._record
        for seat in unanswered(start, record):
            heading = f"{self._names.seat(seat)} shows"
            if any(show.player == seat for show in shows):
                continue
            if not sees_the_card(record, ask, seat):
                yield str(seat), Option(Show(seat, None), heading)
                continue
            for card in ask.cards:
                yield f"{seat} {card}", Option(Show(seat, card), self._names.card(card), heading)
            yield str(seat), Option(Show(seat, None), "a card", heading)
        so_far = self._with_shows(start, shows)
        waiting = unanswered(so_far, record)
        is_shown = any(isinstance(event, Show) for event in so_far)
        nobody = "Nobody else" if is_shown else "Nobody shows"
        if ask.to is not None:
            nobody = f"{self._names.seat(ask.to)} passes"
        yield "nobody", Option(with_ending(so_far, "nobody", record), nobody)
        if allows_gaps(record.rules) and _skips_a_seat(start, shows, record):
            yield "missed", Option((*start, Gap(), *_as_facts(ask, shows)), "I missed it")
            return
        if waiting[1:] and allows_gaps(record.rules):
            yield "someone", Option(with_ending(so_far, "someone", record), "Someone shows")
        if waiting and allows_gaps(record.rules):
            yield "missed", Option((*so_far, Gap()), "I missed it")
        is_typed = self._written and not self._is_open and not _answer_keys(self._written, record)
        if is_typed and not is_shown and (written := self._as_written(ask)):
            yield _TYPED, Option(with_ending(written, "nobody", record), "The answer as typed")

    def _guess(self, form: Form) -> Events:
        """It asks for what the player would have seen, and for what the entry has besides."""
        accusers = moves.accusers(moves.stand_in(self._rules, self._record.players), self._state)
        everyone = form.seats(range(self._record.players))
        seat = form.pick("seat", "Who guesses?", everyone, accusers.__contains__)
        name = self._names.seat(seat)
        verdicts = {"right": Option(True, "Right"), "wrong": Option(False, "Wrong")}
        is_right = form.pick("verdict", f"Is {name} right?", verdicts)
        any_cards = self._names.deck.combinations[0]
        whole = Accusation(seat, any_cards, is_right, any_cards)
        seen = event_seen(self._rules, self._state.asker, whole, self._viewer)
        assert isinstance(seen, Accusation)
        was = next((event for event in self._written if isinstance(event, Accusation)), seen)

        def may_be_hidden(besides: Events, first: tuple[str, ...]) -> bool:
            return self._fits((*(Fact(None, card, True) for card in first), *besides))

        guess = centre = None
        if seen.cards or was.cards:
            is_possible = partial(may_be_hidden, ()) if is_right else lambda _: True
            guess = form.one_of_each_kind("card", f"{name} names", is_possible, way_out=_NOT_NOTED)
        if is_right:
            return (Accusation(seat, guess or None, True, guess or None),)
        wrong = Accusation(seat, guess or None, False, None)
        if seen.solution or (was.solution and not was.correct):
            prompt, is_possible = "The centre holds", partial(may_be_hidden, (wrong,))
            centre = form.one_of_each_kind("centre", prompt, is_possible, way_out=_NOT_NOTED)
        hand = self._revealed(form, seat) if reveals_hands(self._rules) else None
        return (replace(wrong, solution=centre or None, hand=hand),)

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
            card = form.pick(f"hand{len(hand)}", prompt, options, partial(self._may_hold, seat))
            if not card:
                break
            hand += (card,)
        return hand or None

    def _glimpse(self, form: Form) -> Events:
        ways = {"holds": Option(True, "A card is there"), "lacks": Option(False, "It is not there")}
        holds = form.pick("holds", "What did you learn?", ways, default="holds")
        was = next((event for event in self._written if isinstance(event, Fact)), None)
        labels = places(self._names, also=was.player if was else None)
        place = form.pick("place", "Where?", {str(at): Option(at, labels[at]) for at in labels})
        facts = {
            card: Option(Fact(place, card, holds), self._names.card(card))
            for card in self._names.deck.cards
        }
        if was and was.cards:
            facts[_TYPED] = Option(Fact(place, None, holds, was.cards), "The cards as typed")
        return (form.pick("card", "Which card?", facts, lambda fact: self._fits((fact,))),)

    def _may_hold(self, seat: int, card: str) -> bool:
        return not card or self._fits((Fact(seat, card, True),))

    def _fits(self, events: Events) -> bool:
        record = with_entries(self._record, [*self._before, events])
        transcript = transcribe(record, hints=False)
        if transcript.breach:
            return False
        has_time = self._deadline.left > 0
        with suppress(BadInput, Undecided):
            evidence = gather(transcript, house=has_time and not self._analysis.is_slow)
            evidence = replace(evidence, clues=evidence.clues + self._later_clues)
            return count_deals(evidence).deals > 0 if has_time else propagate(evidence) is not None
        return True

    @cached_property
    def _before(self) -> list[Events]:
        """The entries before this one. An open question among them must not pass for a lapse."""
        before = self._entries[: self._at]
        last = open_question(self._entries, self._record)
        if last is not None and last < self._at and allows_gaps(self._record.rules):
            before[last] += (Gap(),)
        return before

    @cached_property
    def _state(self) -> State:
        return transcribe(with_entries(self._record, self._before), hints=False).state

    @cached_property
    def _later_clues(self) -> tuple[Clue, ...]:
        later = set(chain(*self._analysis.positions[self._at + bool(self._written) :]))
        clues = gather(self._analysis.transcript, house=False).clues if later else ()
        return tuple(clue for clue in clues if clue.entry.cited in later)


def _as_facts(ask: Ask, shows: list[Show]) -> Events:
    """What the shows tell of the hands, without the passes that a written show would imply."""
    return tuple(Fact(s.player, s.card, True, () if s.card else ask.cards) for s in shows)


def _skips_a_seat(start: Events, shows: list[Show], record: Record) -> bool:
    return {show.player for show in shows} != set(unanswered(start, record)[: len(shows)])


def sees_the_card(record: Record, ask: Ask, shower: int) -> bool:
    """Whether the record's owner sees what ``shower`` shows for this question."""
    viewer = SPECTATOR if record.owner is None else record.owner
    show = Show(shower, "any card")
    return event_seen(record.rules, ask.player, show, viewer) == show


def places(names: PageNames, also: Place) -> dict[Place, str]:
    """Where a card may be glimpsed, and one place more, each with its label."""
    record = names.record
    seats = (seat for seat in range(record.players) if seat != record.owner or seat == also)
    labels: dict[Place, str] = {seat: names.seat(seat) for seat in seats}
    if face_down_count(record.rules, record.players) or also == FACE_DOWN:
        labels[FACE_DOWN] = "Face down"
    return labels | {None: "Centre"}


def tap_of(record: Record, at: int) -> Tap:
    """The picks that make the entry ``at``. Those for the answers that it lacks are left open."""
    deck = record.rules.deck
    entries = entries_of(record)
    tap = partial(Tap, asking="", at=at, replaces=True)
    match entries[at][0]:
        case Fact(place, card, holds):
            way = "holds" if holds else "lacks"
            return tap("glimpse", {"holds": way, "place": str(place), "card": card or _TYPED})
        case Accusation(seat, guess, is_right, centre, hand):
            picks = {"seat": str(seat), "verdict": "right" if is_right else "wrong"}
            picks |= by_kind("card", guess or (centre if is_right else None), deck)
            picks |= {} if is_right else by_kind("centre", centre, deck)
            picks |= {f"hand{n}": card for n, card in enumerate((*(hand or ()), ""))}
            return tap("guess", picks)
        case Ask(seat, cards, to):
            picks = {"seat": str(seat), "to": str(to)} | by_kind("card", cards, deck)
            if at != open_question(entries, record):
                keys = _answer_keys(entries[at], record) or [_TYPED]
                picks |= {f"answer{n}": key for n, key in enumerate(keys)}
            return tap("question", picks)
    return tap("question")


def _answer_keys(events: Events, record: Record) -> list[str]:
    """The picks that give these answers, or none if they say something that no button does."""
    whole = with_ending(without_implied_passes(events), "nobody", record)
    (ask, *answers), ending = ending_of(whole, record)
    shows = [answer for answer in answers if isinstance(answer, Show)]
    if isinstance(whole[-1], Gap) and _skips_a_seat((ask,), shows, record):
        return []
    keys = []
    for answer in answers:
        if answer == Gap():
            keys.append("missed")
        elif not (isinstance(answer, Show) and isinstance(ask, Ask)):
            return []
        elif answer.card is None:
            keys.append(str(answer.player))
        elif sees_the_card(record, ask, answer.player):
            keys.append(f"{answer.player} {answer.card}")
        else:
            return []
    return [*keys, ending or "nobody"]
