"""Who gets to decide next, where the rules leave that open."""

from collections.abc import Sequence
from functools import cache
from random import Random

from khfs_ref import Action, Ask, BadInput, Game, Rules
from khfs_ref.errors import quote, suggestion
from khfs_verify.bots.players import BOTS, Player


def bot_kinds(names: Sequence[str], seats: int) -> list[str]:
    """One kind of bot for each seat, from one for all or one each."""
    for name in names:
        if name.casefold() not in BOTS:
            hint = suggestion(name, BOTS) or f"; the bots are {' and '.join(BOTS)}"
            raise BadInput(f"there is no bot {quote(name)}{hint}")
    if len(names) not in (1, seats):
        raise BadInput(f"name one bot for all, or {seats}, not {len(names)}")
    return [name.casefold() for name in names] * (seats // len(names))


def seat_bots(kinds: Sequence[str], rules: Rules, seed: object) -> list[Player]:
    return [BOTS[kind](rules, seat, Random(f"{seed} {seat}")) for seat, kind in enumerate(kinds)]


def next_asker(game: Game) -> int:
    """Also where turns are free, the table takes them in order."""
    return next(seat for seat in _leftwards(game, 1) if seat in game.askers)


def next_action(game: Game, players: Sequence[Player]) -> Action:
    """After a question the asker may accuse first, and then each seat to its left."""
    view = cache(game.view)
    if game.phase == "show" and game.to_act is not None:
        return players[game.to_act].answer(view(game.to_act))
    for seat in _leftwards(game, 0):
        if seat in game.accusers and (accusation := players[seat].accusation(view(seat))):
            return accusation
    seat = next_asker(game)
    return players[seat].question(view(seat))


def _leftwards(game: Game, distance: int) -> list[int]:
    asker = next((e.player for e in reversed(game.events) if isinstance(e, Ask)), -1)
    return [(asker + distance + step) % game.players for step in range(game.players)]
