"""The referee: replays a record on the engine, and fills in the passes that it leaves out.

A record goes in. Out comes a :class:`Transcript`: every event up to the first illegal one.

A full record is judged completely. Any other lacks the deal, so each question is played on a
stand-in deal in which just the seats that go on to show a card hold the named cards. That judges
all that can be seen at the table (turns, the order of answers, who is out). It does not judge
whether one deal suits every event, nor any house rule; ``khfs_verify`` does both.
"""

from dataclasses import dataclass, replace
from functools import cache, partial
from typing import NamedTuple, NoReturn

from khfs_ref.core import dealing, engine, moves
from khfs_ref.core.engine import NOBODY, Deal, State
from khfs_ref.core.events import (
    FACE_DOWN,
    Accusation,
    Accuse,
    Ask,
    Fact,
    Gap,
    Pass,
    Place,
    RecordEvent,
    Show,
)
from khfs_ref.core.rules import Rules
from khfs_ref.errors import BadInput, Refused
from khfs_ref.records.allowances import has_face_down, has_face_up, what_would_allow
from khfs_ref.records.card_names import CardNames
from khfs_ref.records.record import Record

# Looking for rules that allow an event replays the record some twenty times.
_MAX_EVENTS_RETRIED = 500
_EVENTS_LOOKED_AHEAD = 100


class Entry(NamedTuple):
    """One event of a transcript, and the engine's ``state`` after the latest action.

    ``position`` is the event's index in the record. A pass that was left out is ``implied``, and
    has the position of the event that implies it. Unless that event answers the same question,
    ``question`` is the position of the question that the pass answers.

    A gap has in ``waiting`` the seats, in their order, whose answers it leaves open.
    """

    position: int
    event: RecordEvent
    implied: bool = False
    question: int | None = None
    state: State = State()
    waiting: tuple[int, ...] = ()

    @property
    def cited(self) -> int:
        """The written event in which a reader would look for this one."""
        return self.position if self.question is None else self.question


class Breach(NamedTuple):
    """The first illegal event of a record, by its index, or None if the deal is illegal."""

    event: int | None
    rule: str
    reason: str


@dataclass(frozen=True)
class Transcript:
    """A record spelt out: every event up to the first breach, with every pass.

    ``hand_sizes`` is None if the record leaves them open. ``owing`` is the seat that is known to
    owe a card at the end; ``is_open`` says that the last question may still get other answers.
    """

    record: Record
    hand_sizes: tuple[int, ...] | None
    entries: tuple[Entry, ...]
    owing: int | None
    breach: Breach | None
    is_open: bool = False

    @property
    def possible_hand_sizes(self) -> tuple[tuple[int, ...], ...]:
        """Every placement of the larger hands that fits the hand given."""
        return _fitting_sizes(self.record) if self.hand_sizes is None else (self.hand_sizes,)

    @property
    def state(self) -> State:
        """The engine's, after the last entry."""
        return self.entries[-1].state if self.entries else State()

    def up_to(self, entries: tuple[Entry, ...]) -> "Transcript":
        """As it stood after these first entries, which end with all the passes of an action."""
        shower = entries[-1].state.shower if entries else NOBODY
        owing = None if shower == NOBODY else shower
        return replace(self, entries=entries, owing=owing, breach=None, is_open=False)

    def spelt_out(self) -> Record:
        """The record of just these entries, with every pass written. It has no lines."""
        events = tuple(entry.event for entry in self.entries)
        return replace(self.record, events=events, card_owed=self.owing is not None, lines=())


def transcribe(record: Record, *, hints: bool = True) -> Transcript:
    """Referee a record. With ``hints``, a breach's reason names the rules that would allow it."""
    transcript = _transcribed(record)
    breach = transcript.breach
    if breach is None:
        return transcript
    reason = breach.reason
    if unknown := _unknown_card(record, breach.event):
        reason += f": {unknown}"
    elif breach.rule == "DEAL-7" and has_face_up(record.rules) and not record.face_up:
        reason += '; list them, as in "face up: CARDS"'
    elif hints and breach.rule != "DEAL-3":  # whose own reason names the options
        reason += _rules_that_allow(record, breach)
    return replace(transcript, breach=breach._replace(reason=reason))


def _transcribed(record: Record) -> Transcript:
    try:
        referee = _Referee(record)
    except Refused as refusal:
        breach = Breach(None, refusal.rule, refusal.reason_with(record.name_of))
        return Transcript(record, (), (), None, breach)
    sizes = referee.sizes[0] if len(referee.sizes) == 1 else None
    entries: list[Entry] = []
    position = None
    try:
        for position, event in enumerate(record.events):
            entries += referee.play(position, event)
        entries += referee.finish()
    except Refused as refusal:
        breach = Breach(position, refusal.rule, refusal.reason_with(record.name_of))
        return Transcript(record, sizes, tuple(entries), None, breach)
    owing = None if referee.state.shower == NOBODY else referee.state.shower
    return Transcript(record, sizes, tuple(entries), owing, None, bool(referee.due))


def _fitting_sizes(record: Record) -> tuple[tuple[int, ...], ...]:
    if record.hand_sizes is None:
        placements = dealing.possible_hand_sizes(record.rules, record.players)
    else:
        placements = [record.hand_sizes]
    for seat, hand in enumerate(record.hands):
        if hand is not None:
            placements = _with_hand(placements, seat, hand, "DEAL-2")
    return tuple(placements)


def _with_hand(
    placements: list[tuple[int, ...]], seat: int, hand: tuple[str, ...], rule: str
) -> list[tuple[int, ...]]:
    fitting = [sizes for sizes in placements if sizes[seat] == len(hand)]
    if not fitting:
        allowed = " or ".join(map(str, sorted({sizes[seat] for sizes in placements})))
        raise Refused(rule, f"{{}} has {len(hand)} cards, not {allowed}", seat)
    return fitting


class _Referee:
    """Plays a record's events in turn. Raises :class:`Refused` at an illegal one, or deal."""

    def __init__(self, record: Record) -> None:
        self.record = record
        self.rules = record.rules.without_house()
        self.is_full = record.is_full
        self.deal = self._checked_deal()
        self.sizes = _fitting_sizes(record)
        self.state = State()
        self.question: int | None = None  # the position of the last one
        self.answerers: tuple[int, ...] = ()  # the seats that it may reach
        self.due: list[int] = []  # those that pass on it and have not yet said so
        self._answerers_of = cache(partial(engine.answerers, self.deal))
        self._stand_in = cache(
            partial(moves.stand_in, self.rules, record.players, cards=self.rules.deck.cards)
        )

    def _checked_deal(self) -> Deal:
        record = self.record
        rules = self.rules
        given = [hand for hand in record.hands if hand is not None]
        if self.is_full:
            leftovers = record.face_up, record.face_down
            return dealing.checked_deal(rules, record.solution or (), given, *leftovers)
        dealing.usual_hand_sizes(rules, record.players)
        dealing.check_cards(rules, [card for cards in (*given, record.face_up) for card in cards])
        dealing.check_face_up(rules, record.players, record.face_up)
        if record.hand_sizes is not None:
            dealing.check_hand_sizes(rules, record.hand_sizes)
        return moves.stand_in(rules, record.players)

    def play(self, position: int, event: RecordEvent) -> list[Entry]:
        """The entries for one event: the passes that it implies, and then itself."""
        if isinstance(event, Gap):
            return self._gap(position, event)
        entries = []
        if isinstance(event, Pass):
            if event.player not in self.due:
                self._refuse_pass(event.player)
            if skipped := self.due.index(event.player):
                entries = self._implied_passes(position, skipped)
            del self.due[0]
        elif isinstance(event, Fact):
            self._check_place(event.player)
            dealing.check_cards(self.rules, list(dict.fromkeys(event.named)))
        else:
            if self.due:
                question = None if isinstance(event, Show) else self.question
                entries = self._implied_passes(position, len(self.due), question)
            if isinstance(event, Ask):
                self._ask(position, event)
            elif isinstance(event, Show):
                self._show(event)
            else:
                self._accuse(event)
        entries.append(Entry(position, event, False, None, self.state))
        return entries

    def finish(self) -> list[Entry]:
        """The passes that the deal implies at the end of a full record."""
        if self.record.card_owed and self.state.phase != "show":
            raise Refused("SHOW-1", "the record ends with a card owed, but nobody can owe one")
        last = len(self.record.events) - 1
        return self._implied_passes(last, len(self.due), self.question) if self.is_full else []

    def _step(self, action: Ask | Show | Accuse) -> RecordEvent:
        self.state, events = engine.step(self.deal, self.state, action)
        self.due = [passed.player for passed in events[1:]]
        return events[0]

    def _implied_passes(
        self, position: int, count: int, question: int | None = None
    ) -> list[Entry]:
        seats = self.due[:count]
        del self.due[:count]
        return [Entry(position, Pass(seat), True, question, self.state) for seat in seats]

    def _gap(self, position: int, gap: Gap) -> list[Entry]:
        """On the stand-in deal nobody else shows, so the seats yet to answer are those ``due``."""
        for seat in gap.showed or ():
            if seat not in self.due:
                self._refuse_pass(seat)
        if not self.due:
            if self.state.phase == "over":
                raise Refused("PLAY-2", "the game is over")
            raise Refused("ANSWER-1", "no question is waiting for an answer")
        passes = self._implied_passes(position, min(map(self.due.index, gap.showed or self.due)))
        waiting, self.due = tuple(self.due), []
        return [*passes, Entry(position, gap, state=self.state, waiting=waiting)]

    def _check_place(self, place: Place) -> None:
        if place == FACE_DOWN:
            if not has_face_down(self.rules):
                raise Refused("DEAL-8", "no card lies face down beside the centre")
        elif place is not None and not 0 <= place < self.record.players:
            raise Refused("PLAY-1", f"there is no seat {place}")

    def _refuse_pass(self, seat: int) -> NoReturn:
        """Name the rule that a pass breaks. The engine cannot: to it a pass is not an action."""
        self._check_place(seat)
        state = self.state
        answerers = self.answerers
        if state.phase == "over":
            raise Refused("PLAY-2", "the game is over")
        if state.phase == "show" and seat in answerers[answerers.index(state.shower) :]:
            if state.shower in state.out:
                rule = "ANSWER-3"
            else:
                rule = "ANSWER-2" if state.showed == NOBODY else "ANSWER-5"
            raise Refused(rule, "{} holds a named card and must show it", state.shower)
        if seat == state.asker:
            raise Refused("ANSWER-4", "{} asked the question and does not answer it", seat)
        if answerers and seat not in answerers:
            raise Refused("ANSWER-6", "the question was not put to {}", seat)
        raise Refused("ANSWER-1", "no question is waiting for an answer from {}", seat)

    def _ask(self, position: int, ask: Ask) -> None:
        self.question = position
        self.answerers = self._answerers_of(ask.player, ask.to)
        if not self.is_full:
            self.deal = self._stand_in(self._holders(position))
        self._step(ask)

    def _show(self, show: Show) -> None:
        if show.card is None:  # any named card will do
            show = Show(show.player, next(iter(self.state.question), None))
        self._step(show)

    def _holders(self, question: int) -> tuple[int, ...]:
        """The seats that go on to show a card for this question, or to owe one."""
        events = self.record.events
        waiting = self.answerers
        holders: tuple[int, ...] = ()
        for later in range(question + 1, len(events)):
            event = events[later]
            if isinstance(event, (Ask, Accusation, Gap)):
                return holders
            if not isinstance(event, Fact) and event.player in waiting:
                waiting = waiting[waiting.index(event.player) + 1 :]
                if isinstance(event, Show):
                    holders += (event.player,)
        return holders + waiting[:1] if self.record.card_owed else holders

    def _accuse(self, written: Accusation) -> None:
        rules = self.rules
        guess = written.cards
        if guess is None:  # any guess will do, since the stand-in's solution is made to suit it
            guess = tuple(kind[0] for kind in rules.deck.kinds)
        if not self.is_full:
            self.deal = self.deal._replace(solution=guess if written.correct else ())
        played = self._step(Accuse(written.player, guess))
        assert isinstance(played, Accusation)
        if written.correct and not played.correct:
            raise Refused("ACCUSE-7", "the guess is wrong, but the record calls it right")
        if played.correct and not written.correct:
            raise Refused("ACCUSE-6", "the guess is right, but the record calls it wrong")
        if written.solution is not None and not (
            engine.one_of_each_kind(rules, written.solution)
            and (not self.is_full or set(written.solution) == set(self.deal.solution))
        ):
            rule = "VIEW-6" if written.correct else "VIEW-5"
            raise Refused(rule, "the cards seen cannot be the ones in the centre")
        if written.hand is not None:
            if played.hand is None:
                raise Refused("VIEW-9", "this guess reveals no hand")
            self._check_revealed(written.player, written.hand)

    def _check_revealed(self, seat: int, hand: tuple[str, ...]) -> None:
        _with_hand(list(self.sizes), seat, hand, "VIEW-9")
        may_hold = self.record.hands[seat] or self.rules.deck.cards
        if len(set(hand).intersection(may_hold)) < len(hand):
            raise Refused("VIEW-9", "the cards revealed cannot be the hand of {}", seat)


def _unknown_card(record: Record, position: int | None) -> str:
    """The message for the event's first card that is not in the deck, if it has one."""
    named: tuple[str, ...] = ()
    match None if position is None else record.events[position]:
        case Ask(cards=cards) | Accusation(cards=tuple(cards)):
            named = cards
        case Show(card=str(card)):
            named = (card,)
    deck = record.rules.deck
    return next((CardNames(deck).unknown(card) for card in named if card not in deck.cards), "")


def _rules_that_allow(record: Record, breach: Breach) -> str:
    """The tail of a message: the rules under which the record stays legal for longest."""
    position = _position_of(breach)
    if position > _MAX_EVENTS_RETRIED:
        return ""
    events = record.events[: position + _EVENTS_LOOKED_AHEAD]
    start = replace(record, events=events, card_owed=record.card_owed and events == record.events)

    def events_gained(rules: Rules) -> int:
        try:
            later = _transcribed(replace(start, rules=rules)).breach
        except BadInput:  # these rules allow no gap
            return 0
        reached = len(events) if later is None else _position_of(later)
        return reached - position

    return what_would_allow(record.rules, events_gained)


def _position_of(breach: Breach) -> int:
    """The index of the illegal event, or -1 for the deal."""
    return -1 if breach.event is None else breach.event
