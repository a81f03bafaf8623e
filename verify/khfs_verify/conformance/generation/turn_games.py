"""The games for TURN-6, which only a program that ends turns is sent.

Each is a short recipe for a :class:`TurnBuilder`. The builder leaves out any step that the rules in
force give no occasion for, so one recipe serves every rule set.
"""

from collections.abc import Callable, Iterator
from random import Random

from khfs_ref import Accuse, Game
from khfs_verify.conformance.protocol.turns import TurnBuilder
from khfs_verify.conformance.scripts import (
    EndTurn,
    Look,
    OutOfTurn,
    Script,
    answered_by,
    wrong_guess,
)
from khfs_verify.games.generate import CornerCases, question

Recipe = Callable[[TurnBuilder, Random], None]
_RANDOM_GAMES = 4


def turn_games(recipe: Recipe, start: Game, random: Random) -> Iterator[Script]:
    for _ in range(_RANDOM_GAMES if recipe is _at_random else 1):
        builder = TurnBuilder(start)
        recipe(builder, random)
        yield builder.script(then_look=True)


def _ask(builder: TurnBuilder) -> None:
    builder.lapse(preferred_asker=builder.turn.seat)


def _end(builder: TurnBuilder) -> None:
    builder.add(EndTurn(builder.turn.seat))


def _guess_wrong(builder: TurnBuilder) -> None:
    """The seat with the turn guesses, after a question if it needs one."""
    if builder.game.rules.accusers == "asker" and not builder.turn.has_asked:
        _ask(builder)
    builder.add(wrong_guess(builder.game, builder.turn.seat))


def _others_end(builder: TurnBuilder) -> None:
    """Every seat that may not end the turn tries to, and so do two that are not there."""
    seats = builder.game.players
    builder.add(*(OutOfTurn(EndTurn(seat)) for seat in (*range(seats + 1), -1)))


def _others_act(builder: TurnBuilder) -> None:
    game = builder.game
    for seat in range(game.players):
        if seat != builder.turn.seat:
            builder.add(OutOfTurn(question(game, seat, game.solution)))
            builder.add(OutOfTurn(wrong_guess(game, seat)))


def _ask_again(builder: TurnBuilder) -> None:
    builder.add(OutOfTurn(question(builder.game, builder.turn.seat, builder.game.solution)))


def _goes_left(builder: TurnBuilder, _: Random) -> None:
    for _round in range(2 * builder.game.players):
        _ask(builder)
        _end(builder)
        builder.add(Look(0))


def _without_asking(builder: TurnBuilder, _: Random) -> None:
    for _seat in range(builder.game.players + 1):
        _end(builder)
    _ask(builder)


def _only_its_own(builder: TurnBuilder, _: Random) -> None:
    for move in (_ask, _end, _ask, _end):
        _others_end(builder)
        move(builder)


def _others_wait(builder: TurnBuilder, _: Random) -> None:
    for move in (_ask, _end, _ask, _end):
        _others_act(builder)
        move(builder)


def _one_question(builder: TurnBuilder, _: Random) -> None:
    _ask(builder)
    _ask_again(builder)
    _end(builder)
    builder.add(question(builder.game, 1, answered_by(builder.game, 0), 0))
    builder.show_owed_cards()
    _ask_again(builder)


def _card_owed(builder: TurnBuilder, _: Random) -> None:
    builder.add(question(builder.game, 0, answered_by(builder.game, 1), 1))
    _others_end(builder)
    builder.show_owed_cards()
    _end(builder)
    _ask(builder)


def _wrong_guess_ends_it(builder: TurnBuilder, _: Random) -> None:
    _ask(builder)
    _guess_wrong(builder)
    _others_end(builder)
    if builder.game.phase != "over":
        _ask(builder)
        _end(builder)


def _skips_those_out(builder: TurnBuilder, _: Random) -> None:
    """One more seat is out in each round, until the game ends."""
    while builder.game.phase != "over":
        for _seat in range(builder.game.players - len(builder.game.out) + 1):
            _ask(builder)
            _end(builder)
        _guess_wrong(builder)
    _others_end(builder)


def _after_a_win(builder: TurnBuilder, _: Random) -> None:
    _ask(builder)
    builder.add(Accuse(0, builder.game.solution))
    _others_end(builder)


def _at_random(builder: TurnBuilder, random: Random) -> None:
    policy = CornerCases(random, boldness=0.3)
    for _ in range(4 * builder.game.players):
        random.choice((_others_end, _others_act, _ask_again, _end))(builder)
        if builder.game.phase != "over":
            builder.add(policy.action(builder.game))


RECIPES: dict[str, Recipe] = {
    "goes-left": _goes_left,
    "without-asking": _without_asking,
    "only-its-own": _only_its_own,
    "others-wait": _others_wait,
    "one-question": _one_question,
    "card-owed": _card_owed,
    "wrong-guess-ends-it": _wrong_guess_ends_it,
    "skips-those-out": _skips_those_out,
    "after-a-win": _after_a_win,
    "at-random": _at_random,
}
NEED_FREE_TURNS = ("without-asking", "one-question")  # in order, TURN-3 says more than TURN-6
NEED_A_CARD_OWED = ("card-owed",)
