"""Scenarios for a notepad: random games, seen from one seat, that need a given kind of reasoning.

This is generate and test. A policy biases random play towards the reasoning, and ``needs`` says
whether some cell of the seat's notepad would really stay open without it. Out comes the game up to
the first turn after which that is so. A scenario is a list of planned turns, so that it stays a
legal game when the minimiser deletes some.
"""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from itertools import chain, combinations
from random import Random
from typing import NamedTuple

from khfs_ref import Accusation, Accuse, Action, Ask, Game, Record, Rules, new_game
from khfs_ref.records.referee import transcribe
from khfs_verify.conformance.generation.random_games import random_deal
from khfs_verify.conformance.notepads import reference
from khfs_verify.conformance.notepads.needs import CLUES_FOR, cells_needing
from khfs_verify.deduction.evidence import gather
from khfs_verify.games.generate import Biased, play, shuffled
from khfs_verify.games.shrink import PlannedTurn, minimise, preferred_show, repair, rotated

_GAMES_AT_A_TABLE = 3  # before the next table has its turn
_FEWEST_GAMES = 12
_MOST_TURNS = 30
_FEW_TURNS = 6
_GUESS_RATE = 0.12
_WORDS = {
    "animal": "badger camel donkey ferret goose otter zebra",
    "colour": "amber blue crimson green ivory purple yellow",
    "fruit": "apple banana cherry fig lemon mango quince",
    "tool": "axe chisel drill hammer ladder spade wrench",
}


class Scenario(NamedTuple):
    """A deal, the ``seat`` that keeps the notes, and the turns that are played."""

    start: Game
    seat: int
    turns: tuple[PlannedTurn, ...] = ()

    def record(self) -> Record:
        """The seat's record, with the sizes of the hands."""
        game = repair(self.start, self.turns, rotate=True)
        return replace(game.record_for(self.seat), hand_sizes=game.hand_sizes)

    def prefixes(self) -> Iterator["Scenario"]:
        return (self._replace(turns=self.turns[:end]) for end in range(len(self.turns) + 1))

    def shrunk(self, fails: Callable[["Scenario"], bool]) -> "Scenario":
        """A failing scenario from which no run of turns can be deleted."""
        prefix = next(filter(fails, self.prefixes()), self)
        return minimise(prefix, Scenario._shorter, lambda _, each: each if fails(each) else None)

    def with_words_for_cards(self) -> "Scenario":
        """The same scenario with a word for each card, in place of a name such as ``b3``."""
        old = self.start
        kinds = old.rules.deck.kinds
        deck = {
            name: words.split()[: len(kind)]
            for (name, words), kind in zip(_WORDS.items(), kinds, strict=False)
        }
        words = dict(zip(old.rules.deck.cards, chain(*deck.values()), strict=True))

        def renamed(cards: Sequence[str]) -> tuple[str, ...]:
            return tuple(words[card] for card in cards)

        rules = Rules.from_json(old.rules.to_json() | {"deck": deck})
        hands = [renamed(hand) for hand in old.hands]
        start = new_game(
            renamed(old.solution), hands, rules, renamed(old.face_up), renamed(old.face_down)
        )
        turns = (
            PlannedTurn(replace(action, cards=renamed(action.cards)), renamed(preferred))
            for action, preferred in self.turns
        )
        return Scenario(start, self.seat, tuple(turns))

    def _shorter(self) -> Iterator["Scenario"]:
        """The scenario without each run of turns, the longest and then the latest first."""
        turns = self.turns
        for length in range(len(turns), 0, -1):
            for first in range(len(turns) - length, -1, -1):
                yield self._replace(turns=turns[:first] + turns[first + length :])
            if length < len(turns):
                yield self._replace(turns=turns[length:])._rotated(turns[length].action.player)
        # A turn may be there only to bring the next one to the right seat. So change the seats.
        for gone in range(len(turns)) if len(turns) <= _FEW_TURNS else ():
            fewer = self._replace(turns=turns[:gone] + turns[gone + 1 :])
            for one, other in combinations(range(self.start.players), 2):
                yield fewer._swapped(one, other)

    def _swapped(self, one: int, other: int) -> "Scenario":
        """Two seats change hands. Each question is then asked by whoever has the turn."""
        old = self.start
        seats = {one: other, other: one}
        hands = [old.hands[seats.get(seat, seat)] for seat in range(old.players)]
        start = new_game(old.solution, hands, old.rules, old.face_up, old.face_down)
        return Scenario(start, seats.get(self.seat, self.seat), self.turns)

    def _rotated(self, first: int) -> "Scenario":
        """The same scenario, with the seats renumbered so that seat ``first`` is seat 0."""
        old = self.start
        hands = old.hands[first:] + old.hands[:first]
        start = new_game(old.solution, hands, old.rules, old.face_up, old.face_down)
        turns = (t._replace(action=rotated(t.action, -first, old.players)) for t in self.turns)
        return Scenario(start, (self.seat - first) % old.players, tuple(turns))


def scenario_that_needs(
    reasoning: str, tables: Sequence[tuple[Rules, int]], random: Random
) -> Scenario | None:
    """A scenario whose last turn is the first that needs the reasoning, if one is found."""
    for number in range(max(_FEWEST_GAMES, _GAMES_AT_A_TABLE * len(tables))):
        rules, players = tables[number // _GAMES_AT_A_TABLE % len(tables)]
        bias = None if number % 6 == 5 else reasoning
        scenario = random_scenario(rules, players, random, bias)
        events = _events_until_needed(reasoning, scenario.record())
        if events is not None:
            return next(each for each in scenario.prefixes() if len(each.record().events) >= events)
    return None


def _events_until_needed(reasoning: str, record: Record) -> int | None:
    evidence = gather(transcribe(record))
    is_clue = CLUES_FOR.get(reasoning)
    turn_starts = (n for n, e in enumerate(record.events) if isinstance(e, Ask | Accusation))
    last_notes = None
    for end in (*turn_starts, len(record.events)):
        so_far = replace(evidence, clues=tuple(c for c in evidence.clues if c.entry.position < end))
        has_clues = is_clue is None or any(map(is_clue, so_far.clues))
        if so_far.notes != last_notes and has_clues and cells_needing(reasoning, so_far):
            return end
        last_notes = so_far.notes
    return None


def random_scenario(
    rules: Rules, players: int, random: Random, reasoning: str | None = None
) -> Scenario:
    """A game of up to 30 turns that is likely to need the reasoning, if one is given."""
    start = random_deal(rules, players, random)
    seat = random.randrange(players)
    policy = _ScenarioPolicy(random, start, seat, _focus(reasoning, start, seat, random))
    for _ in play(start, policy):
        if len(policy.turns) == _MOST_TURNS:
            break
    return Scenario(start, seat, tuple(policy.turns))


class _Focus(NamedTuple):
    """A bias of play: the ``askers`` ask about these ``cards``, and only the ``guessers`` guess.

    The other seats ask about cards that the note-taker has seen, which tells it nothing.
    """

    askers: Collection[int]
    cards: Collection[str]
    guessers: Collection[int] = ()


def _focus(reasoning: str | None, start: Game, seat: int, random: Random) -> _Focus | None:
    """The bias for a kind of reasoning, or None for a plain kind, which turns up by itself."""
    others = [(seat + step) % start.players for step in range(1, start.players)]
    hands = start.hands
    kinds = start.rules.deck.kinds
    match reasoning:
        case "hand-sizes":  # the seat gets to see a whole hand
            return _Focus([seat], hands[others[0]])
        case "wrong-guesses":  # it finds all of the solution but one card
            return _Focus([seat], random.sample(start.solution, len(kinds) - 1), others)
        case "shows-together":  # each card of one question is shown by another seat
            cards = []
            for kind, holder in zip(kinds, random.sample(others, len(others)), strict=False):
                cards += [card for card in kind if card in hands[holder]][:1]
            return _Focus(others, cards)
        case "hands-together" if start.face_down:  # lapses show that some kinds fill that pile
            unheld = {*start.face_down, *start.solution}
            piles = [unheld.intersection(kind) for kind in kinds]
            return _Focus([seat], {card for pile in piles if len(pile) > 1 for card in pile})
        case "hands-together":  # some cards are just enough for one hand and the centre
            bluffer = random.choice(others)
            return _Focus([bluffer], hands[bluffer] + start.solution)
        case reference.FACE_DOWN_GAME:  # questions lapse, whether their cards are hidden or not
            return _Focus([seat, others[0]], start.face_down + start.solution)
    return None


class _ScenarioPolicy(Biased):
    """Questions and wrong guesses that follow a focus. ``turns`` are those chosen so far."""

    def __init__(self, random: Random, start: Game, seat: int, focus: _Focus | None) -> None:
        super().__init__(random)
        self.turns: list[PlannedTurn] = []
        self._focus = focus
        self._seen = {*start.hands[seat], *start.face_up}
        self._times_named = Counter[str]()
        # With no focus, half of the cards named are among these few, so that the notes overlap.
        self._favourites = set(start.solution)
        for kind in start.rules.deck.kinds:
            self._favourites.update(random.sample(kind, 2))

    def action(self, game: Game) -> Action:
        if game.phase == "show":
            return preferred_show(game, self.turns[-1].preferred)
        return super().action(game)

    def guess(self, game: Game) -> Accuse | None:
        """The solution with one card changed, as long as that leaves enough seats in the game."""
        random = self.random
        focus = self._focus
        guessers = [seat for seat in game.accusers if focus is None or seat in focus.guessers]
        has_seats_to_spare = len(game.out) + 2 < max(game.players, 3)
        if not (guessers and has_seats_to_spare and random.random() < _GUESS_RATE):
            return None
        guesser = random.choice(guessers)
        missed = random.choice([c for c in game.solution if focus is None or c not in focus.cards])
        kind = next(kind for kind in game.rules.deck.kinds if missed in kind)
        wrong = random.choice([card for card in kind if card != missed])
        guess = Accuse(guesser, tuple(wrong if card == missed else card for card in game.solution))
        self.turns.append(PlannedTurn(guess))
        return guess

    def question(self, game: Game) -> Ask:
        focused = [seat for seat in game.askers if self._focus and seat in self._focus.askers]
        asker = self.random.choice(focused or game.askers)
        cards = tuple(self._card_to_name(asker, kind) for kind in game.rules.deck.kinds)
        ask = Ask(asker, cards, self.any_addressee(game, asker))
        self.turns.append(PlannedTurn(ask, shuffled(cards, self.random)))
        return ask

    def _card_to_name(self, asker: int, kind: tuple[str, ...]) -> str:
        random = self.random
        if self._focus is None:
            favourites = [card for card in kind if card in self._favourites]
            return random.choice(favourites if random.randrange(2) else kind)
        in_focus = [card for card in kind if card in self._focus.cards]
        if asker in self._focus.askers and in_focus:
            least_named = min(shuffled(in_focus, random), key=self._times_named.__getitem__)
            self._times_named[least_named] += 1
            return least_named
        return random.choice([card for card in kind if card in self._seen] or kind)
