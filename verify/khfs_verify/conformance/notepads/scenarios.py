"""Games as one seat would note them, made so that turns can be left out.

Random games, steered so that a seat's notes are likely to need a kind of reasoning.
"""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import replace
from random import Random
from typing import NamedTuple

from khfs_ref import Accuse, Ask, Game, Record, Rules, Show, deal, new_game
from khfs_ref.core.moves import addressees


class PlannedTurn(NamedTuple):
    """A question or a wrong guess. A holder of several cards shows the first of them here."""

    action: Ask | Accuse
    shown_first: tuple[str, ...] = ()


class Sitting(NamedTuple):
    """A deal, the ``seat`` that keeps the notes, and the turns that are played."""

    start: Game
    seat: int
    turns: tuple[PlannedTurn, ...] = ()

    def record(self) -> Record:
        game = self.start
        for turn in self.turns:
            game = played(game, turn)
        return replace(game.record_for(self.seat), hand_sizes=game.hand_sizes)

    def beginnings(self) -> Iterator["Sitting"]:
        return (self._replace(turns=self.turns[:end]) for end in range(len(self.turns) + 1))

    def shorter(self) -> Iterator["Sitting"]:
        """Without each run of turns, the longest first."""
        turns = self.turns
        for length in range(len(turns), 0, -1):
            for first in range(len(turns) - length, -1, -1):
                yield self._replace(turns=turns[:first] + turns[first + length :])
            if length < len(turns):
                yield self._replace(turns=turns[length:])._opened_by(turns[length].action.player)

    def _opened_by(self, first: int) -> "Sitting":
        """The same table, with its seats numbered from that one."""
        start, players = self.start, self.start.players
        hands = start.hands[first:] + start.hands[:first]
        turns = (turn._replace(action=_moved(turn.action, -first, players)) for turn in self.turns)
        game = new_game(start.solution, hands, start.rules, start.face_up)
        return Sitting(game, (self.seat - first) % players, tuple(turns))


def played(game: Game, turn: PlannedTurn) -> Game:
    """If turns before it were left out, it falls to a seat that may take it, or is dropped."""
    action = turn.action
    allowed = game.askers if isinstance(action, Ask) else game.accusers
    if not allowed:
        return game
    if action.player not in allowed:
        action = _moved(action, allowed[0] - action.player, game.players)
    game = game.apply(action)
    while game.phase == "show":
        shows = {each.card: each for each in game.legal_actions() if isinstance(each, Show)}
        game = game.apply(next(shows[card] for card in turn.shown_first if card in shows))
    return game


def _moved(action: Ask | Accuse, seats: int, players: int) -> Ask | Accuse:
    if isinstance(action, Ask) and action.to is not None:
        action = replace(action, to=(action.to + seats) % players)
    return replace(action, player=(action.player + seats) % players)


_MOST_TURNS = 30
_GUESSES = 0.12  # of the turns


class _Focus(NamedTuple):
    """The ``askers`` go round these ``cards``, the others ask what tells the seat nothing, and
    only the ``guessers`` accuse."""

    askers: Collection[int]
    cards: Collection[str]
    guessers: Collection[int] = ()


def random_sitting(
    rules: Rules, players: int, random: Random, reasoning: str | None = None
) -> Sitting:
    dealt = deal(players, rules, seed=random)
    hands = random.sample(dealt.hands, players)  # so that any seats may have the larger hands
    game = start = new_game(dealt.solution, hands, rules, dealt.face_up)
    seat, turns, named = random.randrange(players), list[PlannedTurn](), Counter[str]()
    focus = _focus(reasoning, start, seat, random)
    # Left alone, half the questions keep to a few cards, so that the notes interlock.
    favourites = {
        *start.solution,
        *(c for kind in rules.deck.kinds for c in random.sample(kind, 2)),
    }

    def card_to_name(asker: int, kind: tuple[str, ...]) -> str:
        if focus is None:
            return random.choice(
                [c for c in kind if c in favourites] if random.randrange(2) else kind
            )
        if asker in focus.askers and (cards := [card for card in kind if card in focus.cards]):
            named[card := min(random.sample(cards, len(cards)), key=named.__getitem__)] += 1
            return card
        return random.choice([c for c in kind if c in (*hands[seat], *start.face_up)] or kind)

    while len(turns) < _MOST_TURNS and game.askers:
        guessers = [each for each in game.accusers if focus is None or each in focus.guessers]
        if guessers and len(game.out) + 2 < max(players, 3) and random.random() < _GUESSES:
            turn = PlannedTurn(Accuse(random.choice(guessers), _near_miss(start, focus, random)))
        else:
            eager = [each for each in game.askers if focus and each in focus.askers]
            asker = random.choice(eager or game.askers)
            cards = tuple(card_to_name(asker, kind) for kind in rules.deck.kinds)
            question = Ask(asker, cards, random.choice(addressees(rules, players, asker)))
            turn = PlannedTurn(question, tuple(random.sample(cards, len(cards))))
        game = played(game, turn)
        turns.append(turn)
    return Sitting(start, seat, tuple(turns))


def _focus(reasoning: str | None, start: Game, seat: int, random: Random) -> _Focus | None:
    """The plain kinds of reasoning turn up by themselves."""
    others = [(seat + step) % start.players for step in range(1, start.players)]
    hands, kinds = start.hands, start.rules.deck.kinds
    match reasoning:
        case "hand-sizes":  # the seat gets to see a whole hand
            return _Focus([seat], hands[others[0]])
        case "wrong-guesses":  # it finds all of the solution but one card
            return _Focus([seat], random.sample(start.solution, len(kinds) - 1), others)
        case "shows-together":  # each card of one question is shown by another seat
            holders = zip(kinds, random.sample(others, len(others)), strict=False)
            return _Focus(
                others,
                [c for kind, s in holders for c in [*filter(hands[s].__contains__, kind)][:1]],
            )
        case "hands-together":  # some cards are just enough for one hand and the centre
            bluffer = random.choice(others)
            return _Focus([bluffer], hands[bluffer] + start.solution)
    return None


def _near_miss(start: Game, focus: _Focus | None, random: Random) -> tuple[str, ...]:
    """The solution with one card changed."""
    wrong = random.choice([c for c in start.solution if focus is None or c not in focus.cards])
    return tuple(
        random.choice([other for other in kind if other != card]) if card == wrong else card
        for card, kind in zip(start.solution, start.rules.deck.kinds, strict=True)
    )
