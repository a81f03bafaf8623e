"""Scripts, the inputs of the suite, and a builder for them.

A script is a deal followed by steps: actions, legal or not, and requests for a view. It holds no
replies, since the reference engine gives those. The builder asks that engine what may happen next,
so one recipe gives a suitable script under any rules.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from random import Random
from typing import Any, TypeVar

from khfs_ref import Accuse, Action, Ask, Game, Refused, Rules, Server, Show, new_game
from khfs_ref.core.dealing import leftover_count, usual_hand_sizes
from khfs_ref.core.rules import UNDEALT
from khfs_ref.records.wire import event_to_json, leftovers_from_json
from khfs_verify.games.generate import question

JsonObject = dict[str, Any]
LEFT_OVER = -1  # the place of a card that lies face up or face down, where a seat would stand


@dataclass(frozen=True)
class Look:
    """A request for the view of a seat, or of a spectator (None)."""

    viewer: int | None


@dataclass(frozen=True)
class EndTurn:
    """The action of TURN-6. It ``is_implied`` if it only gives a later actor the turn."""

    player: int
    is_implied: bool = field(default=False, compare=False)


@dataclass(frozen=True)
class OutOfTurn:
    """A move that TURN-6 forbids, for this ``reason``, and no other rule does."""

    move: Ask | Accuse | EndTurn
    reason: str = field(default="", compare=False)

    @property
    def player(self) -> int:
        return self.move.player


# The reference game knows only an action. ``protocol.turns`` places the other two moves.
Move = Action | EndTurn | OutOfTurn
ScriptStep = Move | Look
M = TypeVar("M", bound=Action | EndTurn)


@dataclass(frozen=True)
class Script:
    """One game as it is sent.

    ``rules`` stays in JSON, because it may be illegal or spell out a standard value.
    """

    rules: JsonObject
    solution: tuple[str, ...]
    hands: tuple[tuple[str, ...], ...]
    steps: tuple[ScriptStep, ...] = ()
    face_up: tuple[str, ...] = ()
    face_down: tuple[str, ...] = ()

    @classmethod
    def of(cls, game: Game, steps: Iterable[ScriptStep] = ()) -> "Script":
        """These steps on the rules and the deal of ``game``."""
        rules = game.rules.to_json()
        return cls(rules, game.solution, game.hands, tuple(steps), game.face_up, game.face_down)

    def with_steps(self, steps: Iterable[ScriptStep]) -> "Script":
        script = Script(
            self.rules, self.solution, self.hands, tuple(steps), self.face_up, self.face_down
        )
        # Shrinking makes thousands of scripts on one deal, which need be checked only once.
        vars(script)["_dealt"] = self._dealt
        return script

    def without(self, indices: Collection[int]) -> "Script":
        steps = (step for index, step in enumerate(self.steps) if index not in indices)
        return self.with_steps(steps) if indices else self

    def rotated(self, first: int) -> "Script":
        """The same game, with the seats renumbered so that seat ``first`` is seat 0."""
        seats = len(self.hands)
        numbers = {seat: (seat - first) % seats for seat in range(seats)}
        hands = self.hands[first:] + self.hands[:first]
        return replace(self, hands=hands, steps=tuple(renumbered(s, numbers) for s in self.steps))

    @property
    def moves(self) -> list[Move]:
        return [step for step in self.steps if not isinstance(step, Look)]

    @property
    def actions(self) -> list[Action]:
        return [step for step in self.steps if isinstance(step, Action)]

    @property
    def all_looks(self) -> list[Look]:
        """A look by each seat, and one by a spectator."""
        return [Look(viewer) for viewer in (*range(len(self.hands)), None)]

    @property
    def leftovers(self) -> tuple[str, ...]:
        return self.face_up + self.face_down

    def deal_to_json(self) -> JsonObject:
        hands = [list(hand) for hand in self.hands]
        deal = {"rules": self.rules, "solution": list(self.solution), "hands": hands}
        for key, cards in zip(UNDEALT, (self.face_up, self.face_down), strict=True):
            if cards or self.rules.get("leftovers") == key:
                deal[key] = list(cards)
        return deal

    def requests(self) -> Iterator[JsonObject]:
        yield {"op": "new", **self.deal_to_json()}
        yield from map(request_for, self.steps)

    def reference_replies(self) -> Iterator[JsonObject]:
        """What ``khfs serve`` replies. It does not end turns."""
        return map(Server().reply, self.requests())

    def start(self) -> Game:
        """The reference game before the first step. Raises ``Refused`` if the deal is illegal."""
        if isinstance(self._dealt, Refused):
            raise self._dealt
        return self._dealt

    @property
    def rule_broken_by_deal(self) -> str | None:
        return self._dealt.rule if isinstance(self._dealt, Refused) else None

    @cached_property
    def _dealt(self) -> Game | Refused:
        try:
            rules = Rules.from_json(self.rules)
            leftovers = leftovers_from_json(self.deal_to_json(), rules)
            return new_game(self.solution, self.hands, rules, *leftovers)
        except Refused as refusal:
            return refusal

    def games(self) -> list[Game]:
        """The reference game before each step, and after the last."""
        games = [self.start()]
        for step in self.steps:
            games.append(attempt(games[-1], step))
        return games

    def legal_steps(self) -> list[bool]:
        """For each step, whether it is a legal move."""
        moments = zip(self.steps, pairwise(self.games()), strict=True)
        return [old is not new or isinstance(step, EndTurn) for step, (old, new) in moments]


def request_for(step: ScriptStep) -> JsonObject:
    if isinstance(step, Look):
        return {"op": "view", "player": step.viewer}
    return {"op": "act", "action": move_to_json(step)}


def move_to_json(move: Move) -> JsonObject:
    if isinstance(move, OutOfTurn):
        move = move.move
    if isinstance(move, EndTurn):
        return {"type": "end_turn", "player": move.player}
    return event_to_json(move)


def seat_of(step: ScriptStep) -> int | None:
    """The seat that is sent the reply to this step, or None for a spectator."""
    return step.viewer if isinstance(step, Look) else step.player


def renumbered(step: ScriptStep, numbers: Mapping[int, int]) -> ScriptStep:
    """The step with new numbers for its seats. A seat that is not listed keeps its own."""
    if isinstance(step, Look):
        return step if step.viewer is None else Look(numbers.get(step.viewer, step.viewer))
    if isinstance(step, OutOfTurn):
        return replace(step, move=_renumbered_move(step.move, numbers))
    return _renumbered_move(step, numbers)


def _renumbered_move(move: M, numbers: Mapping[int, int]) -> M:
    changes: dict[str, Any] = {"player": numbers.get(move.player, move.player)}
    if isinstance(move, Ask) and move.to is not None:
        changes["to"] = numbers.get(move.to, move.to)
    return replace(move, **changes)


def attempt(game: Game, step: ScriptStep) -> Game:
    """The game after ``step``, or the very same object unless that is a legal action."""
    try:
        return game.apply(step) if isinstance(step, Action) else game
    except Refused:
        return game


def rule_broken(game: Game, action: Action) -> str | None:
    """The rule by which the action is refused, or None if it is legal."""
    try:
        game.apply(action)
    except Refused as refusal:
        return refusal.rule
    return None


class ScriptBuilder:
    """A script under construction. ``game`` is the reference game after its steps so far."""

    def __init__(self, start: Game) -> None:
        self._start = start
        self.game = start
        self.steps: list[ScriptStep] = []

    def script(self, *, then_look: bool = False) -> Script:
        """The finished script. With ``then_look``, it ends with every viewer's look."""
        script = Script.of(self._start, self.steps)
        return script.with_steps([*self.steps, *script.all_looks]) if then_look else script

    def add(self, *steps: ScriptStep) -> None:
        for step in steps:
            self.steps.append(step)
            self.game = attempt(self.game, step)

    def show_owed_cards(self, random: Random | None = None) -> None:
        """Answer the open question, if there is one, with the first cards or with random ones."""
        while self.game.phase == "show":
            shows = self.game.legal_actions()
            self.add(random.choice(shows) if random else shows[0])

    def lapse(self, preferred_asker: int | None = None) -> None:
        """Ask for the solution. Nobody can answer that, so it only passes the turn on."""
        askers = self.game.askers
        asker = next((seat for seat in askers if seat == preferred_asker), askers[0])
        self.add(question(self.game, asker, self.game.solution))

    def lapse_until_legal(self, action: Action) -> bool:
        """Pass the turn on until the action is legal. If it never is, change nothing."""
        game = self.game
        length = len(self.steps)
        for _ in range(game.players + 2):
            if not rule_broken(self.game, action):
                return True
            if self.game.phase != "ask":
                break
            self.lapse(preferred_asker=action.player)
        self.game = game
        del self.steps[length:]
        return False

    def add_when_legal(self, action: Action) -> None:
        if self.lapse_until_legal(action):
            self.add(action)

    def win(self) -> None:
        """End the game with a right guess by the first seat that is not out."""
        game = self.game
        winner = next(seat for seat in range(game.players) if seat not in game.out)
        self.add_when_legal(Accuse(winner, game.solution))


def solution_with(game: Game, card: str) -> tuple[str, ...]:
    """The solution, with this card in place of the one of its kind."""
    kinds = zip(game.rules.deck.kind_sets, game.solution, strict=True)
    return tuple(card if card in kind else hidden for kind, hidden in kinds)


def answered_by(game: Game, seat: int) -> tuple[str, ...]:
    """The cards of a question that only this seat can answer."""
    return solution_with(game, game.hands[seat][0])


def wrong_guess(game: Game, seat: int) -> Accuse:
    wrong = next(card for card in game.rules.deck.cards if card not in game.solution)
    return Accuse(seat, solution_with(game, wrong))


def last_question(game: Game) -> tuple[str, ...]:
    """The cards that the last question named; none before the first."""
    return next((event.cards for event in reversed(game.events) if isinstance(event, Ask)), ())


def untimely_actions(game: Game) -> Iterator[Action]:
    """For each seat, a well-formed action of each type that it may not take now."""
    named = last_question(game)
    wrong = wrong_guess(game, 0).cards
    for seat, hand in enumerate(game.hands):
        if seat not in game.askers:
            yield question(game, seat, game.solution)
        if seat not in game.accusers:
            yield Accuse(seat, game.solution if (seat + len(game.out)) % 2 else wrong)
        held = [card for card in named if card in hand]
        if held and (game.phase, game.to_act) != ("show", seat):
            yield Show(seat, held[0])


def dealt_with(
    rules: Rules, players: int, solution: Sequence[str], places: Mapping[str, int], random: Random
) -> Game | None:
    """A random deal with these cards in these places, or None if a place has no room for them."""
    pack = [card for card in rules.deck.cards if card not in solution and card not in places]
    random.shuffle(pack)
    sizes = [*usual_hand_sizes(rules, players), leftover_count(rules, players)]
    piles: list[list[str]] = [[] for _ in sizes]
    for card, place in places.items():
        piles[place].append(card)
    if any(len(pile) > size for pile, size in zip(piles, sizes, strict=True)):
        return None
    for pile, size in zip(piles, sizes, strict=True):
        pile += [pack.pop() for _ in range(size - len(pile))]
    *hands, rest = piles
    if rules.leftovers == "face_down":
        return new_game(solution, hands, rules, face_down=rest)
    return new_game(solution, hands, rules, face_up=rest)
