"""The moments of a game, each with what the atoms can say of it. The engine plays them out."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from khfs_ref import Accusation, Ask, Event, Game, Pass, Record, Show
from khfs_ref.core import engine
from khfs_ref.core.moves import stand_in
from khfs_ref.records.referee import Entry, Transcript
from khfs_verify.bridge import card_numbers
from khfs_verify.formulas.syntax import TRUE, At, Formula, Not, Public, conjunction, disjunction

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

    def says(self, atom: Public) -> bool:
        if atom.name == "asked":
            return self.asked >= int(atom.value)
        return (atom.name, atom.value) in self.true

    def then(self, game: Game) -> "Moment":
        """``game`` is one action later."""
        action, deck = game.latest[0], game.rules.deck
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
    blank = stand_in(record.rules.without_house(), record.players)
    moment, state = Moment.start(Game(blank)), engine.State()
    yield Reached(None, ((TRUE, moment),))
    actions: list[tuple[Entry, list[Any]]] = []
    for entry in transcript.entries:
        if isinstance(entry.event, Ask | Show | Accusation):
            actions.append((entry, [entry.event]))
        elif isinstance(entry.event, Pass):
            actions[-1][1].append(entry.event)
    for entry, events in actions:
        is_cut_short = entry is actions[-1][0] and (transcript.is_open or breach)
        if is_cut_short and not isinstance(entry.event, Accusation):
            yield Reached(entry.position, tuple(_endings(record, moment, state, events)))
        else:
            moment, state = moment.then(Game(blank, entry.state, None, tuple(events))), entry.state
            yield Reached(entry.position, ((TRUE, moment),))


def _endings(
    record: Record, before: Moment, state: engine.State, written: list[Any]
) -> Iterator[tuple[Formula, Moment]]:
    """Each way in which a question may have gone on, after the action and passes written last."""
    rules, event = record.rules.without_house(), written[0]
    named, showing = (
        (event.cards, []) if isinstance(event, Ask) else (state.question, [event.player])
    )
    action = event if isinstance(event, Ask) else Show(event.player, event.card or named[0])

    def played(holders: list[int]) -> tuple[engine.Deal, engine.State, list[int]]:
        deal = stand_in(rules, record.players, [*showing, *holders], named)
        after, events = engine.step(deal, state, action)
        return deal, after, [passed.player for passed in events[1:]]

    waiting, cards = played([])[2][len(written) - 1 :], card_numbers(rules.deck, named)
    for holders in [*([seat] for seat in waiting), []]:
        deal, after, passing = played(holders)
        lacks = [Not(At(card, seat)) for seat in passing for card in cards]
        holds = [disjunction(At(card, seat) for card in cards) for seat in holders]
        game = Game(deal, after, None, (event, *map(Pass, passing)))
        yield conjunction([*lacks, *holds]), before.then(game)
