"""Metamorphic tests: changes to the requests that must leave every reply as it was.

A short game is played twice, first as it is and then transformed. If it passes the first time and
fails the second, the transformation is to blame. There are two: an unknown key in every request,
and a request for a new shuffle before every request (DEAL-6).
"""

from collections.abc import Callable

from khfs_ref import Accuse, Game
from khfs_verify.conformance.checks.check import CheckContext, Unsupported, Violation
from khfs_verify.conformance.generation.random_games import random_start
from khfs_verify.conformance.protocol.program import Counterexample
from khfs_verify.conformance.scripts import (
    JsonObject,
    Look,
    Script,
    ScriptBuilder,
    answered_by,
    wrong_guess,
)
from khfs_verify.games.generate import question

_UNKNOWN = {"comment": {"any": ["value", 1, None]}}
_REPEATS = 40  # of the plain game, before the transformation is blamed
_GAMES = 3  # a new shuffle may happen to hide the same cards


def check_unknown_keys(context: CheckContext) -> Counterexample | None:
    def with_unknown_key(request: JsonObject) -> JsonObject:
        action = {"action": _UNKNOWN | request["action"]} if "action" in request else {}
        return _UNKNOWN | request | action

    problem = 'an unknown key "comment" is not ignored'
    return _check_invariance(context, with_unknown_key, None, problem)


def check_deal_keeps_game(context: CheckContext) -> Counterexample | None:
    deal_request: JsonObject = {"op": "deal"}

    def after_a_deal(request: JsonObject) -> JsonObject:
        if request["op"] == "new":
            deal_request.update(rules=request["rules"], players=len(request["hands"]))
        context.program.send(deal_request)
        return request

    if not context.capabilities.deals:
        raise Unsupported
    problem = "a deal request changes the current game"
    return _check_invariance(context, after_a_deal, "DEAL-6", problem)


def _check_invariance(
    context: CheckContext,
    transform: Callable[[JsonObject], JsonObject],
    rule: str | None,
    problem: str,
) -> Counterexample | None:
    """Raise if only the transformed game fails. Return the failure if the plain one does."""
    program = context.program
    for _ in range(_GAMES):
        script = _short_game(random_start(context.capabilities, context.random, plain=True))
        if found := program.play(script):
            return found
        if found := program.observe(script, transform=transform).counterexample:
            changed = f"{problem}: the reply to {program.last_request['op']} is not what it was"
            # Chance, or state left over from the first game, could have done the same.
            if plain := program.play_until_failure(script, _REPEATS):
                return plain
            again = (program.observe(script, transform=transform) for _ in range(_GAMES))
            if sum(run.counterexample is not None for run in again) < _GAMES - 1:
                continue
            raise found.error or Violation.of(rule, changed)
    return None


def _short_game(game: Game) -> Script:
    builder = ScriptBuilder(game)
    builder.add(question(game, 0, answered_by(game, 1), 1), Look(1))
    builder.show_owed_cards()
    builder.add_when_legal(wrong_guess(game, 0))
    builder.add(Look(0))
    builder.add_when_legal(Accuse(1, game.solution))
    return builder.script(then_look=True)
