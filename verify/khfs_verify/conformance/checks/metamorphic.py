"""What must make no difference to a game: unknown keys, and requests for a new shuffle."""

from collections.abc import Callable

from khfs_ref import Accuse
from khfs_verify.conformance.checks.check import CheckContext, Complaint, Unsupported
from khfs_verify.conformance.generation.random_games import random_start
from khfs_verify.conformance.generation.script_builder import (
    Draft,
    question,
    with_card,
    wrong_guess,
)
from khfs_verify.conformance.protocol.program import Difference
from khfs_verify.conformance.scripts import JsonObject, Look

_UNKNOWN = {"comment": {"any": ["value", 1, None]}}
_GAMES = 3  # a new shuffle may happen to hide the same cards


def check_unknown_keys(context: CheckContext) -> Difference | None:
    def padded(request: JsonObject) -> JsonObject:
        action = {"action": _UNKNOWN | request["action"]} if "action" in request else {}
        return _UNKNOWN | request | action

    return _despite(context, padded, None, 'an unknown key "comment" is not ignored')


def check_deal_keeps_game(context: CheckContext) -> Difference | None:
    order: JsonObject = {"op": "deal"}

    def after_a_deal(request: JsonObject) -> JsonObject:
        if request["op"] == "new":
            order.update(rules=request["rules"], players=len(request["hands"]))
        context.program.send(order)
        return request

    if not context.offer.deals:
        raise Unsupported
    return _despite(context, after_a_deal, "DEAL-6", "a deal request changes the current game")


def _despite(
    context: CheckContext,
    disturb: Callable[[JsonObject], JsonObject],
    rule: str | None,
    problem: str,
) -> Difference | None:
    """A game that goes wrong even undisturbed comes back as a :class:`Difference`."""
    for _ in range(_GAMES):
        game = random_start(context.offer, context.random, plain=True)
        draft = Draft(game)
        draft.add(question(game, 0, with_card(game, game.hands[1][0]), 1), Look(1))
        draft.settle()
        draft.bring_about(wrong_guess(game, 0))
        draft.add(Look(0))
        draft.bring_about(Accuse(1, game.solution))
        script = draft.script(then_look=True)
        if difference := context.program.play(script):
            return difference
        if difference := context.program.listen(script, disturb=disturb).difference:
            op = context.program.last_request["op"]
            changed = f"{problem}: the reply to {op} is not what it was"
            raise difference.breakdown or Complaint.of(rule, changed)
    return None
