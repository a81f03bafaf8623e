"""A game with its history: the engine as a Python user meets it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from random import Random, SystemRandom
from typing import Any, Literal

from khfs_ref.core import dealing, engine
from khfs_ref.core.engine import NOBODY, Deal, State, step
from khfs_ref.core.events import Accuse, Action, Ask, Event, Show
from khfs_ref.core.moves import accusers, askers, legal_actions
from khfs_ref.core.rules import STANDARD, Rules
from khfs_ref.core.sight import SPECTATOR, event_seen, hand_seen
from khfs_ref.errors import BadInput, Refused, quote
from khfs_ref.records.allowances import has_face_down, has_face_up
from khfs_ref.records.record import Record
from khfs_ref.records.wire import event_to_json

START = State()


@dataclass(frozen=True, slots=True)
class View:
    """All that one seat, or a spectator, has seen of a game.

    ``face_up`` is None unless the rules lay leftovers face up, and ``face_down_count`` unless they
    lay them face down.
    """

    hand: tuple[str, ...]
    hand_sizes: tuple[int, ...]
    phase: Literal["ask", "show", "over"]
    to_act: int | None
    out: tuple[int, ...]
    winner: int | None
    events: tuple[Event, ...]
    face_up: tuple[str, ...] | None = None
    face_down_count: int | None = None

    def to_json(self) -> dict[str, Any]:
        """The reply to the protocol's ``view`` request."""
        return {
            "hand": list(self.hand),
            "hand_sizes": list(self.hand_sizes),
            **({} if self.face_up is None else {"face_up": list(self.face_up)}),
            **({} if self.face_down_count is None else {"face_down_count": self.face_down_count}),
            "phase": self.phase,
            "to_act": self.to_act,
            "out": list(self.out),
            "winner": self.winner,
            "events": [event_to_json(event) for event in self.events],
        }


class Game:
    """A game at one moment. It never changes: every action returns a new game.

    Make one with :func:`deal` or :func:`new_game`.
    """

    __slots__ = ("_before", "_deal", "_latest", "_state")

    def __init__(
        self,
        deal: Deal,
        state: State = START,
        before: "Game | None" = None,
        latest: tuple[Event, ...] = (),
    ) -> None:
        self._deal = deal
        self._state = state
        self._before = before  # a chain, so that an action never copies the history
        self._latest = latest

    def apply(self, action: Action) -> "Game":
        """The game after ``action``. Raises :class:`Refused`, which names the broken rule."""
        state, events = step(self._deal, self._state, action)
        return Game(self._deal, state, self, events)

    def ask(self, player: int, *cards: str, to: int | None = None) -> "Game":
        """Short for ``apply(Ask(player, cards, to))``."""
        return self.apply(Ask(player, cards, to))

    def show(self, player: int, card: str) -> "Game":
        """Short for ``apply(Show(player, card))``."""
        return self.apply(Show(player, card))

    def accuse(self, player: int, *cards: str) -> "Game":
        """Short for ``apply(Accuse(player, cards))``."""
        return self.apply(Accuse(player, cards))

    def legal_actions(self) -> tuple[Action, ...]:
        """Every action that any seat may take now, with a question's cards in the deck's order."""
        return legal_actions(self._deal, self._state)

    def view(self, seat: int | None = None) -> View:
        """What ``seat`` has seen; with no seat, what a spectator has seen."""
        if seat is not None and not 0 <= seat < self.players:
            raise BadInput(f"there is no seat {quote(seat)}; the seats are 0 to {self.players - 1}")
        rules, viewer = self.rules, SPECTATOR if seat is None else seat
        events = [
            event_seen(rules, moment._state.asker, event, viewer)
            for moment in self._history()
            for event in moment._latest
        ]
        return View(
            hand=self.rules.deck.sorted(hand_seen(self._deal, viewer)),
            hand_sizes=self.hand_sizes,
            phase=self.phase,
            to_act=self.to_act,
            out=self.out,
            winner=self.winner,
            events=tuple(events),
            face_up=self.face_up if has_face_up(rules) else None,  # VIEW-10
            face_down_count=len(self.face_down) if has_face_down(rules) else None,  # VIEW-11
        )

    def record(self) -> Record:
        """The full record of the game so far."""
        return Record(
            self.rules,
            self.players,
            self.solution,
            self.hands,
            self.events,
            face_up=self.face_up,
            face_down=self.face_down,
        )

    def record_for(self, seat: int | None) -> Record:
        """The record that ``seat`` (None: a spectator) could have kept."""
        view = self.view(seat)
        hands = tuple(view.hand if other == seat else None for other in range(self.players))
        return Record(
            self.rules,
            self.players,
            None,
            hands,
            view.events,
            hand_sizes=view.hand_sizes if len(set(view.hand_sizes)) > 1 else None,
            card_owed=view.phase == "show",
            face_up=self.face_up,
        )

    @property
    def rules(self) -> Rules:
        """The rules in force."""
        return self._deal.rules

    @property
    def players(self) -> int:
        """The number of seats."""
        return len(self._deal.hands)

    @property
    def solution(self) -> tuple[str, ...]:
        """The cards in the centre."""
        return self._deal.solution

    @property
    def hands(self) -> tuple[tuple[str, ...], ...]:
        """Each seat's cards."""
        return tuple(map(self.rules.deck.sorted, self._deal.hands))

    @property
    def face_up(self) -> tuple[str, ...]:
        """The cards left over that lie face up."""
        return self._deal.face_up

    @property
    def face_down(self) -> tuple[str, ...]:
        """The cards left over that lie face down."""
        return self._deal.face_down

    @property
    def hand_sizes(self) -> tuple[int, ...]:
        """How many cards each seat holds."""
        return tuple(map(len, self._deal.hands))

    @property
    def phase(self) -> Literal["ask", "show", "over"]:
        """``"show"`` while a card is owed, ``"over"`` at the end, otherwise ``"ask"``."""
        return self._state.phase

    @property
    def to_act(self) -> int | None:
        """The seat to ask or to show; None at the end, and between questions if turns are free."""
        return _seat_or_none(engine.to_act(self._deal, self._state))

    @property
    def askers(self) -> tuple[int, ...]:
        """The seats that may ask now."""
        return askers(self._deal, self._state)

    @property
    def accusers(self) -> tuple[int, ...]:
        """The seats that may accuse now."""
        return accusers(self._deal, self._state)

    @property
    def out(self) -> tuple[int, ...]:
        """The seats that have guessed wrong."""
        return tuple(sorted(self._state.out))

    @property
    def winner(self) -> int | None:
        """The seat that has won, if one has."""
        return _seat_or_none(self._state.winner)

    @property
    def events(self) -> tuple[Event, ...]:
        """All that has happened, with nothing hidden."""
        return tuple(event for moment in self._history() for event in moment._latest)

    @property
    def latest(self) -> tuple[Event, ...]:
        """The events of the last action: its own, and the passes that it caused."""
        return self._latest

    def _history(self) -> Iterator["Game"]:
        moments = []
        moment: Game | None = self
        while moment is not None:
            moments.append(moment)
            moment = moment._before
        return reversed(moments)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Game) and (self._deal, self.events) == (other._deal, other.events)

    def __hash__(self) -> int:
        return hash((self._deal, self._state))

    def __reduce__(self) -> tuple[Any, ...]:
        # Flat, because pickle and deepcopy would recurse down the chain of a long game.
        return _rebuilt, (self._deal, [(m._state, m._latest) for m in self._history()])

    def __repr__(self) -> str:
        status = f"winner={self.winner}" if self.phase == "over" else f"to_act={self.to_act}"
        return f"<Game players={self.players} phase={self.phase} {status} out={list(self.out)}>"


def _rebuilt(deal: Deal, moments: list[engine.Outcome]) -> Game | None:
    game = None
    for state, latest in moments:
        game = Game(deal, state, game, latest)
    return game


def _seat_or_none(seat: int) -> int | None:
    return None if seat == NOBODY else seat


def refuse_house_rules(rules: Rules) -> None:
    if rules.house:
        name = quote(rules.house[0][0])
        raise Refused("OPTION-1", f"the engine cannot enforce the house rule {name} (HOUSE-1)")


def new_game(
    solution: Sequence[str],
    hands: Sequence[Sequence[str]],
    rules: Rules = STANDARD,
    face_up: Sequence[str] = (),
    face_down: Sequence[str] = (),
) -> Game:
    """A game with this deal. Raises :class:`Refused` if the deal is not legal."""
    refuse_house_rules(rules)
    return Game(dealing.checked_deal(rules, solution, hands, face_up, face_down))


def deal(players: int = 4, rules: Rules = STANDARD, *, seed: int | Random | None = None) -> Game:
    """A game with a fair deal, the same one for the same ``seed``.

    If the cards do not divide and the rules allow it, the first seats get the extra cards.
    """
    refuse_house_rules(rules)
    if not isinstance(seed, Random):
        seed = SystemRandom() if seed is None else Random(seed)
    return Game(dealing.fair_deal(rules, dealing.usual_hand_sizes(rules, players), seed))
