"""What the protocol promises besides the rules of the game."""

from collections.abc import Callable

from khfs_ref import Ask, Game
from khfs_verify.conformance.scripts import JsonObject, Look, Script
from khfs_verify.conformance.transport.comparing import compare
from khfs_verify.conformance.transport.program import Complaint, Difference, Program

_UNKNOWN = {"comment": {"any": ["value", 1, None]}}


def check_unknown_keys(program: Program, game: Game) -> Difference | None:
    def padded(request: JsonObject) -> JsonObject:
        action = {"action": _UNKNOWN | request["action"]} if "action" in request else {}
        return _UNKNOWN | request | action

    return _despite(program, game, padded, 'an unknown key "comment" is not ignored')


def check_deal_keeps_game(program: Program, game: Game) -> Difference | None:
    def after_a_deal(request: JsonObject) -> JsonObject:
        program.send({"op": "deal", "rules": game.rules.to_json(), "players": game.players})
        return request

    return _despite(program, game, after_a_deal, "a deal request changes the current game")


def _despite(
    program: Program, game: Game, disturb: Callable[[JsonObject], JsonObject], problem: str
) -> Difference | None:
    """A game that goes wrong even undisturbed comes back as a :class:`Difference`."""
    script = Script.of(game, [Ask(0, game.solution), Look(0)])
    if difference := program.play(script):
        return difference
    for request, expected in zip(script.requests(), script.reference_replies(), strict=True):
        if compare(expected, program.send(disturb(request))):
            raise Complaint(None, f"{problem}: the reply to {request['op']} is not what it was")
    return None
