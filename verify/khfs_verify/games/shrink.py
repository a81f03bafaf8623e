"""Shrinking a counterexample: one minimiser, and one way to repair a game that has been cut.

The minimiser is the greedy loop of delta debugging (Zeller and Hildebrandt, 2002). In go a failing
example, a function that proposes smaller candidates, and a test. It moves to the first candidate
that passes the test and starts again from there. Out comes an example that the test itself has
returned, so it is a real counterexample whatever the candidates were. It is a local minimum: no
candidate made from it passes. A smaller example may exist.

A game with some turns deleted is seldom legal, because the turn order has changed. The repair
gives each remaining turn to a seat that may take it, and answers each question again. The engine
plays every action, so the result is a legal game.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeVar

from khfs_ref import Accuse, Action, Ask, Game, Show
from khfs_verify.games.generate import question

Example = TypeVar("Example")
Candidate = TypeVar("Candidate")
Item = TypeVar("Item")

SHORT = 24  # items, up to which it is cheap to try every deletion


def minimise(
    example: Example,
    candidates: Callable[[Example], Iterable[Candidate]],
    test: Callable[[Example, Candidate], Example | None],
    *,
    key: Callable[[Candidate], Hashable] | None = None,
    give_up: Callable[[], bool] = lambda: False,
) -> Example:
    """Run :func:`minimising` to a local minimum, or until ``give_up`` is true before a try."""
    tries = minimising(example, candidates, test, key=key)
    while not give_up():
        try:
            example = next(tries)
        except StopIteration:
            break
    return example


def minimising(
    example: Example,
    candidates: Callable[[Example], Iterable[Candidate]],
    test: Callable[[Example, Candidate], Example | None],
    *,
    key: Callable[[Candidate], Hashable] | None = None,
) -> Iterator[Example]:
    """Yield the best example so far after each try, so that the caller can pause or stop.

    ``test(best, candidate)`` returns the new best example, which need not be the candidate, or
    None. What it returns must be smaller than ``best`` in some well-founded order, or the search
    may never end. With a ``key``, only the first candidate that has each key is tried.
    """
    tried: set[Hashable] = set()
    while True:
        for candidate in candidates(example):
            if key is not None:
                identity = key(candidate)
                if identity in tried:
                    continue
                tried.add(identity)
            smaller = test(example, candidate)
            if smaller is not None:
                example = smaller
                yield example
                break
            yield example
        else:
            return


def deletions(items: Sequence[Item]) -> Iterator[list[Item]]:
    """Yield ``items`` without one run of neighbours, the longest runs first.

    A short sequence loses every run in turn. A long one loses halves, then quarters, and so on.
    """
    size = len(items)
    is_short = size <= SHORT
    while size:
        stride = 1 if is_short else size
        for start in range(0, len(items) - size + 1, stride):
            yield [*items[:start], *items[start + size :]]
        size = size - 1 if is_short or size <= 2 else (size + 1) // 2


class PlannedTurn(NamedTuple):
    """A question or a guess, without the shows that follow, so that it can be played anywhere.

    A seat that owes a card shows the first of ``preferred`` that it can, or else any.
    """

    action: Ask | Accuse
    preferred: tuple[str, ...] = ()


def turns_of(actions: Sequence[Action]) -> list[PlannedTurn]:
    """Cut a game into turns, each of which prefers the cards that were shown in that game."""
    shown = {action.card for action in actions if isinstance(action, Show)}
    return [
        PlannedTurn(action, tuple(card for card in action.cards if card in shown))
        for action in actions
        if not isinstance(action, Show)
    ]


def repair(game: Game, turns: Iterable[PlannedTurn], *, rotate: bool = False) -> Game:
    """Play the turns on from ``game``, each as :func:`reassigned` has it, with their shows."""
    for turn in turns:
        action = reassigned(game, turn.action, rotate=rotate)
        if action is not None:
            game = game.apply(action)
        while game.phase == "show":
            game = game.apply(preferred_show(game, turn.preferred))
    return game


def reassigned(game: Game, action: Ask | Accuse, *, rotate: bool = False) -> Ask | Accuse | None:
    """The action by its own seat if that may take it now, else by the first that may, else None.

    A question keeps the seat that it is put to, where it can. With ``rotate``, that seat moves
    round the table as far as the asker does.
    """
    seats = game.askers if isinstance(action, Ask) else game.accusers
    if action.player in seats:
        return action
    if not seats:
        return None
    if rotate:
        return rotated(action, seats[0] - action.player, game.players)
    if isinstance(action, Ask):
        return question(game, seats[0], action.cards, action.to)
    return replace(action, player=seats[0])


def rotated(action: Ask | Accuse, seats: int, players: int) -> Ask | Accuse:
    """The action with each of its seats moved so many places clockwise."""
    if isinstance(action, Ask) and action.to is not None:
        action = replace(action, to=(action.to + seats) % players)
    return replace(action, player=(action.player + seats) % players)


def preferred_show(game: Game, preferred: Sequence[str] = ()) -> Action:
    """The show of the first preferred card that answers the open question, or else the first."""
    shows = game.legal_actions()
    by_card = {show.card: show for show in shows if isinstance(show, Show)}
    return next((by_card[card] for card in preferred if card in by_card), shows[0])
