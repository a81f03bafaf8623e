"""Random play: one generator of games, and the policies that choose its actions.

In go a game and a policy, and out come the actions and the game after each. The engine plays every
action, so a policy can bias a game but cannot make it illegal. Uniform choice is a poor tester:
nearly all legal actions are wrong guesses, or questions that the next seat answers. Each other
policy favours the rare games that one kind of check needs.

A policy draws from its own ``Random`` alone, and only when it is asked for an action. The order of
its draws must stay as it is, because users' files name conformance cases by their seeds.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from random import Random
from typing import TYPE_CHECKING

from khfs_ref import Accuse, Action, Ask, Game, Refused
from khfs_ref.core.moves import addressees

if TYPE_CHECKING:  # importing it would load the formula modules, and slow down khfs conform
    from khfs_verify.games.position import Position

_TRIES = 20  # for an action that keeps the house rules


def play(game: Game, policy: "Policy") -> Iterator[tuple[Action, Game]]:
    """Yield each action with the game after it, to the end of the game, which may never come."""
    while game.phase != "over":
        action = policy.action(game)
        game = game.apply(action)
        yield action, game


def play_under_house_rules(position: "Position", policy: "Policy") -> Iterator["Position"]:
    """:func:`play` by rejection sampling. It stops early if a house rule refuses many draws."""
    refusals = 0
    while position.game.phase != "over" and refusals < _TRIES:
        try:
            position = position.after(policy.action(position.game))
        except Refused:
            refusals += 1
        else:
            refusals = 0
            yield position


class Policy(ABC):
    """A random choice among the legal actions of all seats."""

    def __init__(self, random: Random) -> None:
        self.random = random

    @abstractmethod
    def action(self, game: Game) -> Action:
        """A legal action in a game that is not over."""


class Uniform(Policy):
    """Any guess with probability ``boldness``, and otherwise any question or show."""

    def __init__(self, random: Random, boldness: float) -> None:
        super().__init__(random)
        self._boldness = boldness

    def action(self, game: Game) -> Action:
        legal = game.legal_actions()
        kind = Accuse if self.random.random() < self._boldness else Ask
        return self.random.choice([each for each in legal if isinstance(each, kind)] or legal)


class Biased(Policy):
    """A policy that shows any card that is owed, and has its own way to guess and to ask."""

    def action(self, game: Game) -> Action:
        if game.phase == "show":
            return self.random.choice(game.legal_actions())
        return self.guess(game) or self.question(game)

    @abstractmethod
    def guess(self, game: Game) -> Accuse | None:
        """A legal guess, or None to ask a question instead."""

    @abstractmethod
    def question(self, game: Game) -> Ask:
        """A legal question."""

    def any_addressee(self, game: Game, asker: int) -> int | None:
        return self.random.choice(addressees(game.rules, game.players, asker))


class CornerCases(Biased):
    """Near misses, repeated questions, and questions that go far round the table or lapse.

    ``boldness`` is the probability of a guess where one is legal. Cards are named in any order.
    """

    def __init__(self, random: Random, boldness: float) -> None:
        super().__init__(random)
        self._boldness = boldness

    def guess(self, game: Game) -> Accuse | None:
        random = self.random
        if random.random() >= self._boldness or not game.accusers:
            return None
        seat = random.choice(game.accusers)
        return Accuse(seat, random_guess(game, random, is_right=random.random() < 0.15))

    def question(self, game: Game) -> Ask:
        random = self.random
        asker = random.choice(game.askers)
        to = random.randrange(game.players)
        if random.random() < 0.15:
            earlier = [event for event in game.events if isinstance(event, Ask)]
            if earlier:
                return question(game, asker, random.choice(earlier).cards, to)
        pools: Sequence[Sequence[str]] = game.rules.deck.kinds
        if random.random() < 0.4:
            hands = game.hands
            answered_late = {
                *game.solution,
                *game.face_up,
                *game.face_down,
                *hands[asker],
                *hands[asker - 1],
            }
            pools = [[card for card in kind if card in answered_late] for kind in pools]
        cards = [random.choice(pool) for pool in pools]
        return question(game, asker, shuffled(cards, random), to)


class ClosingIn(Biased):
    """Questions about the hidden cards and the asker's own, as from a seat close to the solution.

    How often it bluffs, guesses and names each hidden card is drawn once, so make one for each
    game. Such variety between games is known as swarm testing.
    """

    def __init__(self, random: Random, start: Game) -> None:
        super().__init__(random)
        self._hidden_rates = [random.choice((0.1, 0.1, 0.3, 1)) for _ in start.rules.deck.kinds]
        self._bluff_rate = random.choice((0, 0.3, 0.6))
        some_seats = random.randint(1, start.players)
        self._most_out = random.choice((0, 0, 0, start.players - 1, some_seats))
        self._named: set[str] = set()

    def guess(self, game: Game) -> Accuse | None:
        random = self.random
        if game.accusers and len(game.out) < self._most_out and random.random() < 0.5:
            return Accuse(random.choice(game.accusers), random.choice(game.rules.deck.combinations))
        return None

    def question(self, game: Game) -> Ask:
        random = self.random
        asker = random.choice(game.askers)
        cards = []
        kinds = zip(game.rules.deck.kinds, game.solution, self._hidden_rates, strict=True)
        for kind, hidden, hidden_rate in kinds:
            own = [card for card in kind if card in game.hands[asker]]
            pool = own if own and random.random() < self._bluff_rate else kind
            fresh = [card for card in pool if card not in self._named] or pool
            cards.append(hidden if random.random() < hidden_rate else random.choice(fresh))
        self._named.update(cards)
        return Ask(asker, tuple(cards), self.any_addressee(game, asker))


class QuickEnding(Biased):
    """Frequent guesses, all right or all wrong, so that a game soon ends in the chosen way."""

    def __init__(self, random: Random, *, guesses_right: bool) -> None:
        super().__init__(random)
        self._guesses_right = guesses_right

    def guess(self, game: Game) -> Accuse | None:
        random = self.random
        if not game.accusers or random.random() >= 0.6:
            return None
        wrong = [cards for cards in game.rules.deck.combinations if cards != game.solution]
        cards = game.solution if self._guesses_right else random.choice(wrong)
        return Accuse(random.choice(game.accusers), shuffled(cards, random))

    def question(self, game: Game) -> Ask:
        asker = self.random.choice(game.askers)
        cards = self.random.choice(game.rules.deck.combinations)
        to = self.any_addressee(game, asker)
        return Ask(asker, shuffled(cards, self.random), to)


def question(game: Game, asker: int, cards: Iterable[str], preferred_to: int | None = None) -> Ask:
    """A question with a legal ``to``: the preferred seat if the rules allow it, else the first."""
    seats = addressees(game.rules, game.players, asker)
    return Ask(asker, tuple(cards), preferred_to if preferred_to in seats else seats[0])


def random_guess(game: Game, random: Random, *, is_right: bool) -> tuple[str, ...]:
    """The cards of the solution in any order, with one or two changed unless it ``is_right``."""
    cards = list(game.solution)
    if not is_right:
        kinds = game.rules.deck.kinds
        for index in random.sample(range(len(kinds)), random.choice((1, 1, 2))):
            cards[index] = random.choice([card for card in kinds[index] if card != cards[index]])
    return shuffled(cards, random)


def shuffled(cards: Sequence[str], random: Random) -> tuple[str, ...]:
    return tuple(random.sample(cards, len(cards)))
