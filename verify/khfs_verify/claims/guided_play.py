"""Play that steers towards a formula, by hill climbing on its ``branch_distance``.

In: a formula, a table and a seed. Out: the moments of one legal game. The deal is improved by
exchanging cards. At each turn some random moves are tried, and one is taken that brings the formula
nearer to true. The engine plays them all.
"""

import math
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from random import Random
from typing import NamedTuple

from khfs_ref import Accuse, Ask, Game, Record, Refused, Show, deal, new_game
from khfs_verify.claims.branch_distance import OTHER_DEAL, Landscape, Point
from khfs_verify.formulas.syntax import Formula
from khfs_verify.games.generate import ClosingIn, random_guess
from khfs_verify.games.position import Position

_SWAPS = 120  # tried on a deal
_LATEST_FIRST_GUESS = 30  # the turn from which a game may have guesses, if not the first
_MOVES = 40  # tried for one turn
_OPENINGS = 20  # deals that are tried


class Manner(NamedTuple):
    """How the seats ask in one game. Such variety between games is known as swarm testing."""

    closes_in: bool = False  # on the solution, which soon makes it public
    is_curious: bool = False  # about the cards that the asker has not seen
    bluffs: bool = False  # with a card of the asker's own
    is_discreet: bool = False  # so that few questions lapse


_MANNERS = (
    Manner(closes_in=True),
    Manner(is_curious=True, is_discreet=True),
    Manner(is_curious=True, bluffs=True),
    Manner(),
    Manner(is_curious=True, is_discreet=True),
    Manner(is_curious=True, bluffs=True, is_discreet=True),
)


class Guide:
    """Seeded games towards the ``formula``. Their questions favour the ``named_cards``."""

    def __init__(
        self, table: Record, house: Formula, formula: Formula, named_cards: Collection[int]
    ) -> None:
        self.landscape = Landscape(formula)
        self._house = Landscape(house)
        self._table = table
        self._named = [table.rules.deck.cards[card] for card in sorted(named_cards)]

    def game(self, seed: int, turns: int, moves: int = _MOVES) -> Iterator[Point]:
        """The deal, and each moment of up to so many turns. It ends early if it is stuck.

        Up to so many ``moves`` are tried for each turn.
        """
        random = Random(seed)
        try:
            point = self.landscape.start(Position.start(self._table, self._deal(random)))
        except Refused:
            return
        yield point
        policy = _Swarm(random, point.position.game, self._named, _MANNERS[seed % len(_MANNERS)])
        first_guess = random.choice((0, random.randrange(min(turns, _LATEST_FIRST_GUESS))))
        idle_turns = 0
        for turn in range(turns):
            policy.may_guess = turn >= first_guess
            if point.position.game.phase == "over" or idle_turns > 2 * self._table.players:
                return
            move = self._best_move(point, policy, moves)
            yield from move
            is_idle = not move or point.turns_left <= move[-1].turns_left != 0
            idle_turns = idle_turns + 1 if is_idle and policy.may_guess else 0
            point = move[-1] if move else point

    def openings(self) -> list[Position]:
        """A first question for the named cards, answered in each of the ways that turn up."""
        rules, players = self._table.rules.without_house(), self._table.players
        cards = tuple(min(kind, key=lambda c: c not in self._named) for kind in rules.deck.kinds)
        ends: dict[tuple[int, ...], Position] = {}
        for random in map(Random, range(_OPENINGS)):
            with suppress(Refused):
                end = Position.start(self._table, deal(players, rules, seed=random))
                policy = ClosingIn(random, end.game)
                end = end.after(replace(policy.question(end.game), cards=cards))
                while end.game.phase == "show":
                    end = end.after(policy.action(end.game))
                shows = (event for event in end.game.events if isinstance(event, Show))
                ends.setdefault(tuple(show.player for show in shows), end)
        return list(ends.values())[:players]

    def _deal(self, random: Random) -> Game:
        """Exchange two cards at a time, while the formula or a house rule wants another deal."""
        rules, players = self._table.rules.without_house(), self._table.players

        def misplaced(game: Game) -> float:
            start = Position(self._table, game, None)
            of_formula = self.landscape.start(start).distance
            wanted = 0 if of_formula == math.inf else of_formula // OTHER_DEAL
            return wanted + self._house.start(start).distance / OTHER_DEAL

        game = deal(players, rules, seed=random)
        reseated = random.sample(game.hands, players)
        game = new_game(game.solution, reseated, rules, game.face_up, game.face_down)
        score = misplaced(game)
        for _ in range(_SWAPS):
            if score in (0, math.inf):
                break
            one = random.choice(random.choice([self._named or rules.deck.cards, rules.deck.cards]))
            other = random.choice(rules.deck.cards)
            centre, face_up, face_down, *hands = (
                [{one: other, other: one}.get(card, card) for card in pile]
                for pile in (game.solution, game.face_up, game.face_down, *game.hands)
            )
            with suppress(Refused):  # the centre has lost a kind
                swapped = new_game(centre, hands, rules, face_up, face_down)
                if (new_score := misplaced(swapped)) <= score:
                    game, score = swapped, new_score
        return game

    def _best_move(self, start: Point, policy: "_Swarm", moves: int) -> list[Point]:
        """The first move that gains, or else the first that loses nothing; or none."""
        level: list[Point] = []
        for tried in range(moves if start.turns_left < OTHER_DEAL else moves // 8):
            policy.keeps_its_manner = tried < moves // 4 or tried % 2 == 0
            move = self._move(start, policy)
            if not move:
                continue
            end = move[-1]
            arrives = start.distance > 0 and any(point.distance == 0 for point in move)
            if arrives or end.turns_left < start.turns_left:
                return move
            is_rash = policy.is_cautious and not isinstance(move[0].moment.action, Ask)
            if end.turns_left == start.turns_left and not is_rash:
                if start.distance == 0:
                    return move
                level = level or move
        return level

    def _move(self, point: Point, policy: "_Swarm") -> list[Point]:
        """A question with its shows, or a guess. Empty if a house rule refuses any of it."""
        move: list[Point] = []
        with suppress(Refused):
            while not move or point.position.game.phase == "show":
                point = self.landscape.after(point, policy.action(point.position.game))
                move.append(point)
            return move
        return []


class _Swarm(ClosingIn):
    """Questions in some manner, which favour the ``named`` cards; and some guesses.

    Most games are cautious: a guess cannot be undone, so it is made only if it gains.
    """

    def __init__(self, random: Random, start: Game, named: list[str], manner: Manner) -> None:
        super().__init__(random, start)
        self.is_cautious = random.random() < 0.8
        self.keeps_its_manner = True  # or else any question may come next
        self.may_guess = True
        self._favourites = named
        self._manner = manner

    def guess(self, game: Game) -> Accuse | None:
        random = self.random
        if not (self.may_guess and game.accusers) or random.random() > 0.2:
            return None
        cards = random_guess(game, random, is_right=random.random() < 0.1)
        return Accuse(random.choice(game.accusers), self._with_favourites(game, cards))

    def question(self, game: Game) -> Ask:
        random, usual = self.random, super().question(game)
        cards = list(usual.cards) if self._manner.closes_in else self._cards_for(game, usual.player)
        if not self.keeps_its_manner:
            cards = list(map(random.choice, game.rules.deck.kinds))
        return Ask(usual.player, self._with_favourites(game, cards), usual.to)

    def _with_favourites(self, game: Game, cards: Sequence[str]) -> tuple[str, ...]:
        deck, random = game.rules.deck, self.random
        chosen = list(deck.sorted(cards))
        for number, kind in enumerate(deck.kinds):
            favourites = [card for card in self._favourites if card in kind]
            if favourites and random.random() < 0.35:
                chosen[number] = random.choice(favourites)
        return tuple(chosen)

    def _cards_for(self, game: Game, asker: int) -> list[str]:
        random, kinds, own = self.random, game.rules.deck.kinds, game.hands[asker]
        seen = _cards_seen(game, asker) if self._manner.is_curious else set()
        pools = [[card for card in kind if card not in seen] or kind for kind in kinds]
        if self._manner.bluffs:
            number = random.randrange(len(kinds))
            pools[number] = [card for card in kinds[number] if card in own] or pools[number]
        cards = list(map(random.choice, pools))
        would_lapse = {*own, *game.solution, *game.face_down}.issuperset(cards)
        if would_lapse and self._manner.is_discreet and random.random() < 0.9:
            number = random.randrange(len(kinds))
            cards[number] = random.choice(kinds[number])
        return cards


def _cards_seen(game: Game, seat: int) -> set[str | None]:
    """Its own, those face up, and those that were shown for its questions."""
    seen: set[str | None] = {*game.hands[seat], *game.face_up}
    asker = None
    for event in game.events:
        if isinstance(event, Ask):
            asker = event.player
        elif isinstance(event, Show) and asker == seat:
            seen.add(event.card)
    return seen
