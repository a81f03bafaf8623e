"""Games in which every question tells the note-taker something that one deduction needs.

With turns in order, a seat that waits for its own questions sits through a round of others for
each. Here the deduction's premises are a goal, and whoever asks picks the question that gives the
most of them away: a greedy set cover. The result is only a candidate. Its caller checks that it
needs the reasoning, or that a program fails on it.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import cycle, islice, product
from random import Random
from typing import NamedTuple

from khfs_ref import Ask, Game, Pass, Rules, Show
from khfs_ref.core.events import FACE_DOWN, Place
from khfs_ref.core.moves import addressees
from khfs_ref.records.referee import transcribe
from khfs_verify.conformance.generation.random_games import random_deal
from khfs_verify.conformance.notepads.needs import cells_needing_a_hand_filled
from khfs_verify.conformance.notepads.scenarios import Scenario
from khfs_verify.deduction.evidence import gather
from khfs_verify.games.shrink import PlannedTurn, repair

_MOST_TURNS = 16
_TRIES = 12
_CARDS_OF_A_KIND = 3  # of those in the goal that are tried for one question, and of the others


class Premise(NamedTuple):
    """That a card is, or is not, in a place."""

    card: str
    place: Place
    is_there: bool


Goal = Callable[[Game, int], set[Premise]]  # of a deal and the note-taker's seat


def _on_the_right(game: Game, seat: int) -> int:
    """The seat that every question reaches before it reaches the note-taker."""
    return (seat - 1) % game.players


def full_hand(game: Game, seat: int) -> set[Premise]:
    other = _on_the_right(game, seat)
    return {Premise(card, other, True) for card in game.hands[other]}


def last_cards_for_a_hand(game: Game, seat: int) -> set[Premise]:
    other = (seat + 1) % game.players  # which most questions reach first
    return {Premise(c, other, False) for c in game.rules.deck.cards if c not in game.hands[other]}


def last_card_for_the_centre(game: Game, seat: int) -> set[Premise]:
    kind = min(game.rules.deck.kind_sets, key=lambda kind: len(kind - set(game.hands[seat])))
    return {Premise(card, None, False) for card in kind - set(game.solution)}


def cards_for_two_places(game: Game, seat: int) -> set[Premise]:
    other = _on_the_right(game, seat)
    rest = set(range(game.players)) - {other}
    return {Premise(c, at, False) for c in (*game.hands[other], *game.solution) for at in rest}


GOALS: dict[str, tuple[Goal, ...]] = {
    "centre": (last_card_for_the_centre,),
    "unseen-shows": (full_hand,),
    "hand-sizes": (full_hand, last_cards_for_a_hand),
    "hands-together": (cards_for_two_places,),
}


def hand_to_be_filled(tables: Sequence[tuple[Rules, int]], random: Random) -> list[Scenario]:
    """A scenario in which a hand needs every card that is left to it, if one is found."""
    for table in islice(cycle(tables), _TRIES):
        scenario = brisk_scenario(last_cards_for_a_hand, *table, random)
        if cells_needing_a_hand_filled(gather(transcribe(scenario.record()))):
            return [scenario]
    return []


def brisk_scenario(goal: Goal, rules: Rules, players: int, random: Random) -> Scenario:
    start = random_deal(rules, players, random)
    seat = random.randrange(players)
    known = {Premise(card, at, False) for card in start.face_up for at in _places(start)}
    known |= {Premise(c, seat, False) for c in rules.deck.cards if c not in start.hands[seat]}
    known |= {each for card in start.hands[seat] for each in _placed(start, card, seat)}
    wanted = goal(start, seat) - known
    game = start
    turns: list[PlannedTurn] = []
    while wanted and len(turns) < _MOST_TURNS:
        options = ((turn, _told(game, turn, seat, known)) for turn in _turns(game, seat, wanted))
        turn, told = max(options, key=lambda option: len(option[1] & wanted))
        turns.append(turn)
        game = repair(game, [turn])
        known |= told
        wanted -= told
    return Scenario(start, seat, tuple(turns))


def _turns(game: Game, seat: int, wanted: set[Premise]) -> Iterator[PlannedTurn]:
    """Questions about wanted cards. The other kinds are filled with cards that stop nothing."""
    asker = seat if seat in game.askers else game.askers[0]
    aimed_at = sorted({premise.card for premise in wanted})
    fillers = [*game.solution, *game.hands[seat]]
    pools = [
        [card for cards in (aimed_at, fillers) for card in _first_of(kind, cards)]
        for kind in game.rules.deck.kind_sets
    ]
    for cards, to in product(product(*pools), addressees(game.rules, game.players, asker)):
        yield PlannedTurn(Ask(asker, cards, to), tuple(aimed_at))


def _first_of(kind: frozenset[str], cards: list[str]) -> list[str]:
    return [card for card in cards if card in kind][:_CARDS_OF_A_KIND]


def _told(game: Game, turn: PlannedTurn, seat: int, known: set[Premise]) -> set[Premise]:
    """What the answers tell the note-taker at once."""
    named = turn.action.cards
    told = set()
    for event in repair(game, [turn]).events[len(game.events) :]:
        if isinstance(event, Pass):
            told |= {Premise(card, event.player, False) for card in named}
        elif isinstance(event, Show) and event.card:
            choices = [card for card in named if (card, event.player, False) not in known]
            if seat == turn.action.player or len(choices) == 1:
                told |= _placed(game, event.card, event.player)
    return told


def _placed(game: Game, card: str, seat: int) -> set[Premise]:
    return {Premise(card, place, place == seat) for place in _places(game)}


def _places(game: Game) -> list[Place]:
    usual: list[Place] = [*range(game.players), None]
    return [*usual, FACE_DOWN] if game.face_down else usual
