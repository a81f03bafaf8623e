"""Between one world and a game that could be played: a deal, the cards shown, the guesses."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

from khfs_ref import Accusation, Ask, Record, Show
from khfs_ref.core.events import RecordEvent
from khfs_ref.records.referee import transcribe
from khfs_verify.bridge import deal_record
from khfs_verify.knowledge.nested.space import Set
from khfs_verify.knowledge.nested.worlds import Pair, Worlds, answered


@dataclass(frozen=True)
class World:
    """The place of each card, and the cards of each pair's shows in order."""

    places: tuple[int, ...]
    shown: dict[Pair, list[int]]

    @classmethod
    def of(cls, full: Record) -> "World":
        cards, piles = full.rules.deck.cards, [*full.hands, full.solution]
        place = {card: at for at, pile in enumerate(piles) for card in pile or ()}
        shown: dict[Pair, list[int]] = {}
        for asked, show in answered(transcribe(full)):
            shown.setdefault((asked.player, show.player), []).append(cards.index(show.card or ""))
        return cls(tuple(map(place.__getitem__, cards)), shown)

    def literals(self, worlds: Worlds) -> Iterator[Set]:
        for variables, at in zip(worlds.space.at, self.places, strict=True):
            yield from (v if place == at else ~v for place, v in enumerate(variables))
        for pair, seen in worlds.seen.items():
            yield from (v if card in self.shown[pair] else ~v for card, v in seen.items())


def pick(worlds: Worlds, among: Set, near: World | None = None) -> World:
    """One of these worlds, which keeps as much of ``near`` as it can."""
    for literal in near.literals(worlds) if near else ():
        if (narrower := among & literal).satisfiable():
            among = narrower
    values = among.pick_cube() or []

    def is_true(variable: Set) -> bool:
        return bool(values[variable.node_var() or 0])

    shown = {}
    for pair, seen in worlds.seen.items():
        cards = {card for card, variable in seen.items() if is_true(variable)}
        is_as_before = near is not None and set(near.shown[pair]) == cards
        shows = worlds.history.shows[pair]
        shown[pair] = near.shown[pair] if near and is_as_before else _one_each(cards, shows)
    return World(tuple(list(map(is_true, card)).index(True) for card in worlds.space.at), shown)


def _one_each(cards: Collection[int], shows: Sequence[frozenset[int]]) -> list[int]:
    """A card for each show, such that every one of ``cards`` is used: a bipartite matching."""
    used: dict[int, int] = {}

    def place(card: int, tried: set[int]) -> bool:
        for index, options in enumerate(shows):
            if card in options and index not in tried:
                tried.add(index)
                if index not in used or place(used[index], tried):
                    used[index] = card
                    return True
        return False

    for card in cards:
        place(card, set())
    return [used.get(i, min(options.intersection(cards))) for i, options in enumerate(shows)]


def played(world: World, game: Record) -> Record:
    """The full record of the same public events in this world, with any guesses that still fit."""
    deck, dealt = game.rules.deck, deal_record(game, world.places)
    solution = dealt.solution or ()
    shown = {pair: iter(cards) for pair, cards in world.shown.items()}
    events: list[RecordEvent] = []
    asker = 0
    for event in game.events:
        if isinstance(event, Ask):
            asker = event.player
        elif isinstance(event, Show):
            event = Show(event.player, deck.cards[next(shown[asker, event.player])])
        elif isinstance(event, Accusation):
            guess = event.cards
            if guess is None or (set(guess) == set(solution)) != event.correct:
                guess = next(cards for cards in deck.combinations if cards != solution)
            event = Accusation(event.player, guess, event.correct, solution)
        events.append(event)
    return replace(dealt, events=tuple(events))
