"""A game as a sequence of moments: the trace over which formulas are evaluated.

A moment is the deal, or the point after an action; passes belong to the action that causes them.
:func:`moments_of` cuts a transcript into its moments, and :meth:`Moment.then` follows a game that
is being played. Both take the phase, the turn and the passes from the engine.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from khfs_ref import Accusation, Ask, Deck, Event, Game, Pass, Record, Show
from khfs_ref.core import engine
from khfs_ref.core.events import RecordEvent
from khfs_ref.core.moves import stand_in
from khfs_ref.records.allowances import has_addressees
from khfs_ref.records.referee import Entry, Transcript
from khfs_verify.bridge import card_numbers
from khfs_verify.formulas.syntax import TRUE, At, Formula, Not, Public, conjunction, disjunction

PublicAtom = tuple[str, int | str | None]  # the name and value of a ``Public``
_ATOM_OF_EVENT = {Ask: "asks", Show: "shows", Accusation: "accuses", Pass: "passes"}


class Moment(NamedTuple):
    """All that the atoms of a formula can say of one moment, apart from the deal."""

    number: int  # 0 for the deal
    action: Event | None  # None for the deal
    asked: int  # how many questions so far
    asker: int | None  # of the latest question
    named: tuple[int, ...]  # the cards of the latest question
    true_atoms: frozenset[PublicAtom]  # all but ``asked(n)``
    picked: tuple[int, ...] | None  # the cards just shown or guessed; None if they were not seen
    addressee: int | None = None  # of the latest question, if the rules have it put to one seat

    @classmethod
    def start(cls, game: Game) -> "Moment":
        """The moment of the deal."""
        return cls(0, None, 0, None, (), frozenset(_status_atoms(game)), ())

    def satisfies(self, atom: Public) -> bool:
        if atom.name == "asked":
            return self.asked >= int(atom.value)
        return (atom.name, atom.value) in self.true_atoms

    def seen_as(self, action: Event, deck: Deck) -> "Moment":
        """This moment for a viewer who sees only so much of its action. All else is public."""
        if action is self.action:
            return self
        return self._replace(action=action, picked=cards_picked(action, deck))

    def then(self, game: Game) -> "Moment":
        """The next moment. ``game`` is one action later than this one."""
        action = game.latest[0]
        deck = game.rules.deck
        asked = self.asked
        asker = self.asker
        addressee = self.addressee
        named = self.named
        atoms = _status_atoms(game)
        if isinstance(action, Ask):
            asked += 1
            asker = action.player
            addressee = action.to if has_addressees(game.rules) else None
            named = card_numbers(deck, action.cards)
            if game.phase != "show":
                atoms.append(("lapsed", 0))
        atoms += [(_ATOM_OF_EVENT[type(event)], event.player) for event in game.latest]
        atoms += [("named", card) for card in named]
        atoms += [("asker", asker), ("addressee", addressee)]
        picked = cards_picked(action, deck)
        true = frozenset(atoms)
        return Moment(self.number + 1, action, asked, asker, named, true, picked, addressee)


def cards_picked(action: RecordEvent, deck: Deck) -> tuple[int, ...] | None:
    """The cards that an action showed or guessed, or None if they were not seen."""
    if isinstance(action, Show):
        return card_numbers(deck, (action.card,)) if action.card else None
    if isinstance(action, Accusation):
        return card_numbers(deck, action.cards) if action.cards else None
    return ()


def _status_atoms(game: Game) -> list[PublicAtom]:
    status = ("phase", game.phase), ("to_act", game.to_act), ("winner", game.winner)
    return [*status, *(("out", seat) for seat in game.out)]


class MomentCase(NamedTuple):
    """One way that an unfinished last moment can go, and the ``condition`` on the deal for it."""

    condition: Formula
    moment: Moment


class RecordedMoment(NamedTuple):
    """One moment of a transcript, with its ``entries`` as :func:`entries_by_moment` groups them.

    There is one case, whose condition is TRUE, unless the record ends before the answer to a
    question is known. The last moment then has a case for each way in which the answer can go.
    """

    entries: tuple[Entry, ...]
    cases: tuple[MomentCase, ...]

    @property
    def moment(self) -> Moment:
        """The only case, or else the one in which every seat still to answer passes."""
        return self.cases[-1].moment

    @property
    def position(self) -> int | None:
        """The index of the moment's action among the record's events; None for the deal."""
        return self.entries[0].position if self.moment.number else None


def entries_by_moment(entries: Iterable[Entry]) -> list[tuple[Entry, ...]]:
    """For each moment, its action and then all the passes and facts before the next action.

    The first group is that of the deal. It has no action, only any facts that open the record.
    """
    groups: list[list[Entry]] = [[]]
    for entry in entries:
        if isinstance(entry.event, Ask | Show | Accusation):
            groups.append([])
        groups[-1].append(entry)
    return list(map(tuple, groups))


def moments_of(transcript: Transcript) -> Iterator[RecordedMoment]:
    """Every moment before the transcript's first illegal event; none if the deal is illegal."""
    record = transcript.record
    breach = transcript.breach
    if breach and breach.event is None:
        return
    blank_deal = stand_in(record.rules.without_house(), record.players)
    moment = Moment.start(Game(blank_deal))
    state = engine.State()
    at_the_deal, *later = entries_by_moment(transcript.entries)
    yield RecordedMoment(at_the_deal, (MomentCase(TRUE, moment),))
    for entries in later:
        action = entries[0].event
        assert isinstance(action, Ask | Show | Accusation)
        passes = [entry.event for entry in entries if isinstance(entry.event, Pass)]
        is_cut_short = entries is later[-1] and (transcript.is_open or breach is not None)
        if is_cut_short and not isinstance(action, Accusation):
            cases = tuple(_possible_answers(record, moment, state, action, len(passes)))
        else:
            state = entries[0].state
            moment = moment.then(Game(blank_deal, state, None, (action, *passes)))
            cases = (MomentCase(TRUE, moment),)
        yield RecordedMoment(entries, cases)


def _possible_answers(
    record: Record, before: Moment, state: engine.State, written: Ask | Show, passes_written: int
) -> Iterator[MomentCase]:
    """A case for each seat that may be the next to owe a card, and a last one for none.

    ``written`` is the record's last action, and ``before`` and ``state`` are from before it. Each
    case is played on a stand-in deal that brings it about.
    """
    rules = record.rules.without_house()
    action = written
    if isinstance(written, Ask):
        named = written.cards
        known_holders = []
    else:
        named = state.question
        known_holders = [written.player]
        action = Show(written.player, written.card or named[0])  # any named card will do
    cards = card_numbers(rules.deck, named)

    def played_with(holders: Sequence[int]) -> Game:
        deal = stand_in(rules, record.players, [*known_holders, *holders], named)
        after, events = engine.step(deal, state, action)
        return Game(deal, after, None, (written, *events[1:]))

    def lacks_of_passers(game: Game) -> list[Formula]:
        return [Not(At(card, passed.player)) for passed in game.latest[1:] for card in cards]

    all_pass = played_with([])
    for still_to_answer in all_pass.latest[1 + passes_written :]:
        seat = still_to_answer.player
        game = played_with([seat])
        holds_one = disjunction(At(card, seat) for card in cards)
        yield MomentCase(conjunction([*lacks_of_passers(game), holds_one]), before.then(game))
    yield MomentCase(conjunction(lacks_of_passers(all_pass)), before.then(all_pass))
