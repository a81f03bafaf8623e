"""Whether a crash or a hang is of one rule, or takes every request of its kind.

A program that dies on every action would otherwise be blamed on whichever rule the first case is
about. If no request of a kind has been answered yet, a few that have nothing else in common are
tried. If it dies on them all, the failure is reported for the whole kind.
"""

from collections.abc import Callable
from random import Random
from typing import NamedTuple

from khfs_ref import Accuse, Ask, Game
from khfs_verify.conformance.generation.random_games import random_start
from khfs_verify.conformance.protocol.hazards import Trigger, last_situation
from khfs_verify.conformance.protocol.program import Counterexample, Program
from khfs_verify.conformance.scripts import Look, Script, ScriptStep, solution_with
from khfs_verify.games.generate import question


class RequestKind(NamedTuple):
    """Requests that meet the ``trigger``. Each of the ``probes`` is a game that ends in one.

    It ``has_a_rule`` if the rule of its first failure is still worth naming.
    """

    words: str
    trigger: Trigger
    probes: Callable[[Game], list[list[ScriptStep]]]
    has_a_rule: bool


def _opening(game: Game) -> Ask:
    return question(game, 0, solution_with(game, game.hands[1][0]), 1)


def _refused(game: Game) -> list[list[ScriptStep]]:
    lapse = question(game, 0, game.solution)
    won = Accuse(0, game.solution)
    return [[Accuse(0, game.solution[:1])], [Ask(game.players, game.solution)], [lapse, won, won]]


_KINDS = (
    RequestKind(
        "every legal deal",
        frozenset({("op", "new"), ("is refused", False)}),
        lambda game: [[], [], []],
        has_a_rule=False,
    ),
    RequestKind(
        "every action, legal or not",
        frozenset({("op", "act")}),
        lambda game: [[_opening(game)], [Accuse(0, game.solution)], *_refused(game)[:1]],
        has_a_rule=False,
    ),
    RequestKind(
        "every view",
        frozenset({("op", "view")}),
        lambda game: [[Look(0)], [_opening(game), Look(1)]],
        has_a_rule=True,
    ),
    RequestKind(
        'every action that it must refuse with {"ok":false}',
        frozenset({("op", "act"), ("is refused", True)}),
        _refused,
        has_a_rule=True,
    ),
)


def kind_that_always_fails(
    found: Counterexample, program: Program
) -> tuple[RequestKind, Counterexample] | None:
    """The kind of the failed request, if all of its kind fail so, and its plainest failure."""
    assert found.error
    situation = last_situation(found.script)
    for kind in _KINDS:
        if situation.meets(kind.trigger) and not program.hazards.was_ever_answered(kind.trigger):
            if found.outcome == "timeout":
                program.hazards.hangs[kind.trigger] = found.error
            if plainest := _failure_of_every_probe(kind, found, program):
                return kind, plainest
            program.hazards.hangs.pop(kind.trigger, None)
    return None


def _failure_of_every_probe(
    kind: RequestKind, found: Counterexample, program: Program
) -> Counterexample | None:
    random = Random(0)
    games = [random_start(program.capabilities, random, plain=True, seats=4) for _ in range(3)]
    first = None
    for number in range(len(kind.probes(games[0]))):
        failed = program.play(Script.of(games[number], kind.probes(games[number])[number]))
        if not (failed and failed.outcome == found.outcome):
            return None
        if not last_situation(failed.script).meets(kind.trigger):
            return None
        first = first or failed
    return first
