"""The moments of a game, each with what the atoms can say of it. The engine plays them out."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from khfs_ref import Accusation, Accuse, Action, Ask, Event, Game, Pass, Record, Show
from khfs_ref.core import engine
from khfs_ref.core.moves import stand_in
from khfs_ref.records.referee import Entry, Transcript
from khfs_verify.bridge import card_numbers
from khfs_verify.formulas.syntax import TRUE, At, Formula, Not, conjunction, disjunction

Deed = Ask | Show | Accusation  # the event of an action
_VERBS = {Ask: "asks", Show: "shows", Accusation: "accuses", Pass: "passes"}


class Moment(NamedTuple):
    """The deal, or the point after an action.

    ``true`` has the name and value of each true public atom but ``asked``, and ``picked`` the
    cards that the action showed or guessed: None if they were not seen.
    """

    number: int
    action: Event | None
    asked: int
    asker: int | None
    named: tuple[int, ...]
    true: frozenset[tuple[str, int | str | None]]
    picked: tuple[int, ...] | None

    @classmethod
    def start(cls, game: Game) -> "Moment":
        return cls(0, None, 0, None, (), frozenset(_status(game)), ())

    def then(self, game: Game, seen: Event | None = None) -> "Moment":
        """``game`` is one action later. That action may have been ``seen`` only in part."""
        action, deck = seen or game.latest[0], game.rules.deck
        asked, asker, named = self.asked, self.asker, self.named
        true = [*_status(game), *((_VERBS[type(event)], event.player) for event in game.latest)]
        picked: tuple[int, ...] | None = None
        if isinstance(action, Ask):
            asked, asker, named = asked + 1, action.player, card_numbers(deck, action.cards)
            true += [("lapsed", 0)] * (game.phase != "show")
            picked = ()
        elif isinstance(action, Show) and action.card:
            picked = card_numbers(deck, (action.card,))
        elif isinstance(action, Accusation) and action.cards:
            picked = card_numbers(deck, action.cards)
        true += [("asker", asker), *(("named", card) for card in named)]
        return Moment(self.number + 1, action, asked, asker, named, frozenset(true), picked)


def _status(game: Game) -> list[tuple[str, int | str | None]]:
    status = ("phase", game.phase), ("to_act", game.to_act), ("winner", game.winner)
    return [*status, *(("out", seat) for seat in game.out)]


class Reached(NamedTuple):
    """A moment of a record, and the ``position`` there of its action; None for the deal.

    A record may end before a question's answer is known. Its last moment is then one of several,
    each with what must be true of the deal for it. Otherwise ``cases`` has one, and that is TRUE.
    """

    position: int | None
    cases: tuple[tuple[Formula, Moment], ...]

    @property
    def moment(self) -> Moment:
        """The case in which no more cards are owed than the record says."""
        return self.cases[-1][1]


def moments_of(transcript: Transcript) -> Iterator[Reached]:
    """Every moment up to the first breach; none if the deal is one."""
    record, breach = transcript.record, transcript.breach
    if breach and breach.event is None:
        return
    deal, state = _deal(record), engine.State()
    moment = Moment.start(Game(deal))
    yield Reached(None, ((TRUE, moment),))
    deeds = [entry for entry in transcript.entries if isinstance(entry.event, Deed)]
    for entry, later in zip(deeds, [*deeds[1:], None], strict=False):
        assert isinstance(entry.event, Deed)
        action, cases = _action(record, state, entry.event), []
        owing = _next_to_show(transcript, later, state, action)
        for holder in owing:
            if not record.is_full:
                deal = _suiting(deal, state, entry.event, action, holder)
            after, events = engine.step(deal, state, action)
            reached = moment.then(Game(deal, after, None, events), entry.event)
            cases.append((_answered(reached, events, holder) if owing[1:] else TRUE, reached))
        state, moment = after, reached
        yield Reached(entry.position, tuple(cases))


def _deal(record: Record) -> engine.Deal:
    rules = record.rules.without_house()
    if not record.is_full:
        return stand_in(rules, record.players)
    hands = tuple(frozenset(hand or ()) for hand in record.hands)
    return engine.Deal(rules, record.solution or (), hands)


def _action(record: Record, state: engine.State, event: Deed) -> Action:
    """What was not seen is made up."""
    if isinstance(event, Accusation):
        return Accuse(event.player, event.cards or record.rules.deck.combinations[0])
    if isinstance(event, Show):
        return Show(event.player, event.card or state.question[0])
    return event


def _next_to_show(
    transcript: Transcript, later: Entry | None, state: engine.State, action: Action
) -> Sequence[int | None]:
    """Each seat that may owe a card after the action, as far as the record says; None: no seat."""
    if later is not None:
        return [later.event.player if isinstance(later.event, Show) else None]
    record = transcript.record
    if record.is_full or transcript.owing is not None or isinstance(action, Accuse):
        return [transcript.owing]
    showing = [action.player] if isinstance(action, Show) else []
    blank = stand_in(record.rules.without_house(), record.players, showing, state.question)
    waiting = [event.player for event in engine.step(blank, state, action)[1][1:]]
    for entry in reversed(transcript.entries):
        if isinstance(entry.event, Deed):
            break
        if isinstance(entry.event, Pass):
            waiting.remove(entry.event.player)
    return [*waiting, None]


def _suiting(
    deal: engine.Deal, state: engine.State, event: Deed, action: Action, holder: int | None
) -> engine.Deal:
    """A stand-in deal on which the action has the outcome that was seen."""
    rules, players, holders = deal.rules, len(deal.hands), () if holder is None else (holder,)
    if isinstance(action, Ask):
        return stand_in(rules, players, holders, action.cards)
    if isinstance(action, Show):
        return stand_in(rules, players, (action.player, *holders), state.question)
    is_right = isinstance(event, Accusation) and event.correct
    return stand_in(rules, players, solution=action.cards if is_right else ())


def _answered(moment: Moment, events: tuple[Event, ...], holder: int | None) -> Formula:
    """The deals on which these seats pass, and this one then owes a card."""
    passes = [Not(At(card, event.player)) for event in events[1:] for card in moment.named]
    owes = [] if holder is None else [disjunction(At(card, holder) for card in moment.named)]
    return conjunction([*passes, *owes])
