"""The public history of a game, and the worlds that share it.

Everyone notices every action, so all the worlds that anyone considers possible have the same
:class:`PublicHistory`. A :class:`World` adds what is secret: the deal, and the cards that were
shown or guessed. Who sees which secret is not written down again here. It is found by asking the
engine's ``sight`` functions.
"""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from khfs_ref import Accusation, Accuse, Ask, Event, Record, Show
from khfs_ref.core.engine import NOBODY
from khfs_ref.core.moves import stand_in
from khfs_ref.core.sight import event_seen, hand_seen
from khfs_ref.records.referee import Transcript
from khfs_verify.bridge import deal_record
from khfs_verify.deduction.evidence import Clue, gather
from khfs_verify.deduction.propagation import propagate
from khfs_verify.deduction.residual import Residual
from khfs_verify.formulas.moments import cards_picked, entries_by_moment, moments_of
from khfs_verify.formulas.syntax import At, Formula, Picked
from khfs_verify.games.house_rules import Condition, conditions_along
from khfs_verify.games.position import Position
from khfs_verify.model.notepad import on_owing
from khfs_verify.solvers.bdd import memoised

FACE_UP = -1


class DatedClue(NamedTuple):
    """A public note about the deal, and the first moment at which a spectator has it."""

    moment: int
    clue: Clue


class PublicHistory:
    """What a spectator saw, from a transcript that gives every answer.

    ``entries`` has the action and the passes of each of the ``moments``. ``clues`` has the notes of
    a spectator's notepad in order of time. The notepad theorems prove that, house rules aside, a
    deal fits these notes exactly if the history can have been played on it.
    """

    def __init__(self, spectators: Transcript) -> None:
        recorded = list(moments_of(spectators))
        self.record = spectators.record
        self.centre = self.record.players  # as a place, it comes after the seats
        self.last = len(recorded) - 1
        self.moments = [each.moment for each in recorded]
        self.entries = [each.entries for each in recorded]
        self.evidence = gather(spectators, house=False)
        self.clues = self._dated_clues()
        self._rules = self.record.rules.without_house()
        self._conditions: list[Condition] = []
        if self.record.rules.house:
            self._conditions += conditions_along(self.record, recorded)

    def conditions(self, moment: int) -> list[Condition]:
        """What the house rules have demanded of a world, up to that moment."""
        return [condition for condition in self._conditions if condition.moment <= moment]

    def notes_at(self, moment: int) -> Residual | None:
        """The clues up to that moment, after unit propagation; None if that finds a conflict."""
        return self._first_notes(bisect_right(self.clues, moment, key=lambda dated: dated.moment))

    @memoised
    def _first_notes(self, count: int) -> Residual | None:
        return self.notes_from(dated.clue for dated in self.clues[:count])

    def notes_from(self, clues: Iterable[Clue]) -> Residual | None:
        return propagate(replace(self.evidence, clues=tuple(clues)))

    def _dated_clues(self) -> list[DatedClue]:
        moment_of = {entry: m for m, entries in enumerate(self.entries) for entry in entries}
        dated = [DatedClue(moment_of.get(c.entry, self.last), c) for c in self.evidence.clues]
        # The table sees that a seat owes a card one moment before the show that the clue cites.
        for now, (action, *_) in zip(self.moments[1:], self.entries[1:], strict=True):
            if action.state.shower != NOBODY:
                for _, note in on_owing(action.state.shower, tuple(sorted(now.named))):
                    dated.append(DatedClue(now.number, Clue(note, action, "ANSWER-2")))
        first: dict[object, DatedClue] = {}
        for each in sorted(dated, key=lambda each: each.moment):
            first.setdefault(each.clue.note, each)
        return list(first.values())

    def viewers(self, moment: int) -> frozenset[int]:
        """The seats that saw which cards the action of that moment showed or guessed."""
        now = self.moments[moment]
        return self._viewers_of(now.action, now.asker)

    @memoised
    def _viewers_of(self, action: Event | None, asker: int | None) -> frozenset[int]:
        seen = enumerate(self._as_each_seat_sees(action, asker))
        return frozenset(seat for seat, event in seen if cards_picked(event, self._rules.deck))

    @memoised
    def looks(self, seat: int) -> list[int]:
        """The moments at which the seat saw the centre."""
        found = []
        for now in self.moments:
            if isinstance(now.action, Accusation):
                seen = self._as_each_seat_sees(now.action, now.asker)[seat]
                if isinstance(seen, Accusation) and seen.solution:
                    found.append(now.number)
        return found

    @memoised
    def hands_seen(self, viewer: int) -> list[int]:
        """The seats whose hands the viewer sees from the start."""
        players = self.record.players
        cards = self._rules.deck.cards
        deals = (stand_in(self._rules, players, (seat,), cards) for seat in range(players))
        return [seat for seat, deal in enumerate(deals) if hand_seen(deal, viewer)]

    def places_seen(self, seats: tuple[int, ...], moment: int) -> set[int]:
        """The hands, and perhaps the centre, that these seats have seen between them by then."""
        places = {hand for seat in seats for hand in self.hands_seen(seat)}
        if any(look <= moment for seat in seats for look in self.looks(seat)):
            places.add(self.centre)
        return places

    def _as_each_seat_sees(self, action: Event | None, asker: int | None) -> list[Event]:
        """A show or a guess, with stand-ins for its secrets, as the engine tells each seat."""
        cards = self._rules.deck.combinations[0]
        whole: Event
        if isinstance(action, Show):
            whole = replace(action, card=cards[0])
        else:
            assert isinstance(action, Accusation)
            whole = replace(action, cards=cards, solution=cards)
        asker = NOBODY if asker is None else asker
        return [event_seen(self._rules, asker, whole, seat) for seat in range(self.record.players)]


class World(NamedTuple):
    """One world of a public history, written out."""

    places: tuple[int, ...]  # of each card: a seat, the ``centre``, next face down, or FACE_UP
    picks: tuple[tuple[int, ...], ...]  # for each moment, the cards shown or guessed, in order
    centre: int

    @classmethod
    def of(cls, full: Transcript) -> "World":
        """The real world of a full record."""
        record = full.record
        deck = record.rules.deck
        piles = [*record.hands, record.solution, record.face_down]
        place_of = {card: place for place, pile in enumerate(piles) for card in pile or ()}
        places = tuple(place_of.get(card, FACE_UP) for card in deck.cards)
        actions = (entries[0].event for entries in entries_by_moment(full.entries)[1:])
        picks = (tuple(sorted(cards_picked(action, deck) or ())) for action in actions)
        return cls(places, ((), *picks), record.players)

    @property
    def solution(self) -> tuple[int, ...]:
        return tuple(card for card, place in enumerate(self.places) if place == self.centre)

    def satisfies(self, atom: Formula) -> bool:
        """For an ``At`` or a ``Picked``."""
        if isinstance(atom, Picked):
            return atom.card in self.picks[atom.moment]
        assert isinstance(atom, At)
        return self.places[atom.card] == (self.centre if atom.seat is None else atom.seat)

    def picked_at(self, moments: Sequence[int]) -> set[int]:
        return {card for moment in moments for card in self.picks[moment]}

    def up_to(self, moment: int) -> "World":
        return self._replace(picks=self.picks[: moment + 1])

    def record(self, history: PublicHistory) -> Record:
        """The world's full record, as the engine plays it. House rules are not checked again."""
        table = history.record
        cards = table.rules.deck.cards
        position = Position.on_deal(deal_record(table, self.places), table.rules.without_house())
        for now, picked in zip(history.moments, self.picks, strict=False):
            match now.action:
                case Ask():
                    position = position.after(now.action)
                case Show(player):
                    position = position.after(Show(player, cards[picked[0]]))
                case Accusation(player, heard):
                    guess = heard or tuple(cards[card] for card in picked)
                    position = position.after(Accuse(player, guess))
        return replace(position.record(), rules=table.rules, face_up=table.face_up)
