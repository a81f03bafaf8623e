"""Whether a crash or a hang is of one rule, or takes every request of its kind.

A program that dies on every action would otherwise be blamed on whichever rule the first case is
about. If no request of a kind has been answered yet, a few that have nothing else in common are
tried. If it dies on them all, the failure is reported for the whole kind.
"""

from collections.abc import Iterator
from dataclasses import replace
from random import Random
from typing import NamedTuple

from khfs_ref import Accuse, Ask, Game, Show
from khfs_verify.conformance.generation.random_games import random_start
from khfs_verify.conformance.protocol.hazards import Feature, Trigger, last_situation
from khfs_verify.conformance.protocol.program import Counterexample, Program
from khfs_verify.conformance.scripts import (
    Look,
    Script,
    ScriptBuilder,
    ScriptStep,
    answered_by,
    wrong_guess,
)
from khfs_verify.games.generate import question


class RequestKind(NamedTuple):
    """The requests that meet a ``trigger``, and the ``rules`` to blame if all of them fail.

    With None for those, the first failure stands as it was found, and so does its rule.
    """

    words: str
    trigger: Trigger
    rules: tuple[str, ...] | None


def _kind(words: str, *features: Feature, rules: tuple[str, ...] | None) -> RequestKind:
    return RequestKind(words, frozenset(features), rules)


_LEGAL: Feature = "is refused", False
_ILLEGAL: Feature = "is refused", True
_ANSWERED: tuple[Feature, ...] = ("type", "ask"), ("phase", "show"), _LEGAL
_KINDS = (  # the widest first
    _kind("every legal deal", ("op", "new"), _LEGAL, rules=()),
    _kind("every action, legal or not", ("op", "act"), rules=()),
    _kind("every view", ("op", "view"), rules=("VIEW-2",)),
    _kind('every deal that it must refuse with {"ok":false}', ("op", "new"), _ILLEGAL, rules=None),
    _kind(
        'every action that it must refuse with {"ok":false}', ("op", "act"), _ILLEGAL, rules=None
    ),
    _kind("every question, legal or not", ("type", "ask"), rules=("ASK-1",)),
    _kind("every show, legal or not", ("type", "show"), rules=("SHOW-1",)),
    _kind("every guess, legal or not", ("type", "accuse"), rules=("ACCUSE-1",)),
    _kind("every legal question", ("type", "ask"), _LEGAL, rules=("ASK-1",)),
    _kind("every question that has an answer", *_ANSWERED, rules=("ANSWER-2",)),
    _kind("every legal show", ("type", "show"), _LEGAL, rules=("SHOW-1",)),
    _kind("every legal guess, right or wrong", ("type", "accuse"), _LEGAL, rules=("ACCUSE-7",)),
)


def kind_that_always_fails(
    found: Counterexample, program: Program
) -> tuple[RequestKind, Counterexample] | None:
    """The kind of the failed request, if all of its kind fail so, and the failure to show."""
    assert found.error
    situation = last_situation(found.script)
    for kind in _KINDS:
        if situation.meets(kind.trigger) and not program.hazards.was_ever_answered(kind.trigger):
            if found.outcome == "timeout":
                program.hazards.hangs[kind.trigger] = found.error
            if plainest := _failure_of_every_probe(kind, found, program):
                return kind, found if kind.rules is None else plainest
            program.hazards.hangs.pop(kind.trigger, None)
    return None


def _failure_of_every_probe(
    kind: RequestKind, found: Counterexample, program: Program
) -> Counterexample | None:
    capabilities = program.capabilities
    random = Random(0)
    plainest = None
    game, other = (random_start(capabilities, random, plain=True, seats=seats) for seats in (4, 5))
    for probe in _probes(game, other):
        needs_shows = "show_action" in capabilities.lacks and Show in map(type, probe.steps)
        if needs_shows or not last_situation(probe).meets(kind.trigger):
            continue
        failed = program.play(probe)
        is_alike = failed and failed.outcome == found.outcome
        if not (failed and is_alike and last_situation(failed.script).meets(kind.trigger)):
            return None
        plainest = plainest or failed
    return plainest


def _probes(game: Game, other: Game) -> Iterator[Script]:
    """Short games that end in every kind of request."""
    card = game.hands[1][0]
    answered = question(game, 0, answered_by(game, 1), 1)
    lapse = question(game, 0, game.solution)
    won = Accuse(0, game.solution)
    games: list[list[ScriptStep]] = [
        [],
        [Look(0)],
        [answered],
        [Show(1, card)],
        [Accuse(0, game.solution[:1])],
        [Ask(game.players, game.solution)],
        [lapse],
        [lapse, Look(1)],
        [lapse, won],
        [lapse, wrong_guess(game, 0)],
        [lapse, won, won],
        [answered, Show(1, card)],
    ]
    yield from (Script.of(game, steps) for steps in games)
    second = ScriptBuilder(other)
    yield second.script()
    second.lapse()
    asker = second.game.askers[-1]
    second.add(question(other, asker, answered_by(other, asker - 1), asker - 1))
    yield second.script()
    second.show_owed_cards()
    yield second.script()
    dealt = Script.of(game)
    yield replace(dealt, solution=game.solution[:1])
    yield replace(dealt, hands=(game.hands[1], *game.hands[1:]))
    yield replace(dealt, hands=(sum(game.hands, ()),))
