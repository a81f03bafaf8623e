"""Finding the options that a program really plays, by candidate elimination.

In goes a program. Every combination of options is a candidate, and has an oracle of its own. The
program is sent actions on which the candidates disagree, and each reply eliminates those that it
contradicts. Out come the options on which the survivors agree. A program that follows some rule
set never eliminates it, but the search is random and may leave an option undetermined.

Only well-formed actions are tried, and no guess or question while a card is owed. So a program that
forgets to refuse those, which is the commonest fault, still has its rules found.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import cycle, islice, product
from random import Random

from khfs_ref import Accuse, Action, Game, Rules, deal, new_game
from khfs_ref.core.rules import OPTIONS
from khfs_verify.conformance.protocol.connection import ReplyError, to_line
from khfs_verify.conformance.protocol.oracle import Oracle
from khfs_verify.conformance.protocol.program import Program
from khfs_verify.conformance.scripts import (
    JsonObject,
    Look,
    Script,
    ScriptStep,
    request_for,
    wrong_guess,
)
from khfs_verify.games.generate import CornerCases, question

_MOST_GAMES = 24
_IDLE_GAMES = 8  # in a row that eliminate nothing, after which no more are played
_MOST_MISFITS = _IDLE_GAMES - 2  # games, past which not even a closest rule set is named
_ACTIONS_PER_SEAT = 12  # in one game
_BOLDNESS = (0.9, 0.2, 0.4)  # of the games in turn; only bold ones reach the last player
_TO_DETECT = [option for option in OPTIONS if option != "leftovers"]  # which comes with the deal


@dataclass(frozen=True)
class Detection:
    """The result of a search for a program's options.

    ``rules`` are the options that it plays, less the standard and the ``undetermined`` ones. If
    none fit, ``misfit`` is a reply that none explains, and ``closest`` are the rules that fit most
    games, if any do. ``hello`` declares the rules, or else the closest.
    """

    rules: JsonObject | None = None
    undetermined: tuple[str, ...] = ()
    closest: JsonObject | None = None
    misfit: str | None = None
    hello: JsonObject | None = None

    def to_json(self) -> JsonObject:
        return vars(self) | {"undetermined": list(self.undetermined)}


class _Misfit(Exception):
    """A reply that no remaining candidate would give."""


def detect_rules(program: Program, random: Random, *, unless_declared: bool = False) -> Detection:
    """With ``unless_declared``, stop early, and name only rules that were not declared."""
    try:
        capabilities = program.capabilities
        sent = _first_accepted(program, random)
    except (ReplyError, _Misfit) as error:
        return Detection(misfit=f"on {program.last_request['op']}, {error}")
    settings = product(*([(option, value) for value in OPTIONS[option]] for option in _TO_DETECT))
    candidates = [replace(sent, **dict(chosen)) for chosen in settings]
    misfits: list[str] = []
    left_after_each_game: list[int] = []
    games = zip(cycle(_informative_tables(capabilities.tables(sent))), cycle(_BOLDNESS))
    for players, boldness in islice(games, _MOST_GAMES):
        start = deal(players, sent, seed=random)
        try:
            _eliminate(candidates, program, start, CornerCases(random, boldness))
        except (ReplyError, _Misfit) as error:
            misfits.append(str(error))
        if len(misfits) > _MOST_MISFITS:
            return Detection(misfit=misfits[0])
        if unless_declared and (misfits or candidates == [sent]):
            break
        left_after_each_game.append(len(candidates))
        if left_after_each_game.count(len(candidates)) > _IDLE_GAMES:
            break
    if unless_declared and sent in candidates and sent == (capabilities.rules or Rules()):
        return Detection()
    # What cannot be observed stays as it was declared.
    nearest = max(candidates, key=lambda r: sum(getattr(r, o) == getattr(sent, o) for o in OPTIONS))
    hello = {key: value for key, value in capabilities.hello.items() if key != "options"}
    hello["rules"] = nearest.to_json()
    undetermined = tuple(o for o in OPTIONS if len({getattr(r, o) for r in candidates}) > 1)
    found = {key: value for key, value in nearest.to_json().items() if key not in undetermined}
    if misfits:
        return Detection(None, undetermined, found, misfits[0], hello)
    return Detection(found, undetermined, hello=hello)


def _first_accepted(program: Program, random: Random) -> Rules:
    """The rules to send with every deal: the plainest under which the program accepts one."""
    capabilities = program.capabilities
    if not capabilities.plays:
        raise _Misfit("it says that it does not play")
    for rules in capabilities.plain_rule_sets:
        game = deal(_informative_tables(capabilities.tables(rules))[0], rules, seed=random)
        if program.play(Script.of(game)) is None:
            return rules
    raise _Misfit("it accepts no deal of a deck that it offers")


def _informative_tables(tables: Sequence[int]) -> list[int]:
    """The two nearest to four seats. Two seats hide several options, and many make long games."""
    return sorted(tables, key=lambda players: abs(players - 3.9))[:2]


def _eliminate(candidates: list[Rules], program: Program, start: Game, policy: CornerCases) -> None:
    """Play one game, and remove from ``candidates`` each that a reply contradicts."""
    lacks = program.capabilities.lacks
    random = policy.random
    if program.play(Script.of(start)):
        raise _Misfit("it does not accept a legal deal")
    hands = start.hands
    oracles = [Oracle(new_game(start.solution, hands, r, start.face_up), lacks) for r in candidates]

    def take(step: ScriptStep) -> None:
        request = request_for(step)
        reply = program.send(request)
        # An oracle ignores a key that it does not expect, so keep those that expect the most.
        by_keys: dict[int, list[Oracle[Game]]] = {}
        for oracle in oracles:
            expected = oracle.expect(step)
            if oracle.agrees(expected, reply):
                by_keys.setdefault(sum(map(len, expected.get("events", ()))), []).append(oracle)
        if not by_keys:
            raise _Misfit(f"no rule set replies {to_line(reply)[:300]} to {to_line(request)}")
        oracles[:] = by_keys[max(by_keys)]
        candidates[:] = [oracle.game.rules for oracle in oracles]

    for _ in range(_ACTIONS_PER_SEAT * start.players):
        sample = [oracles[0], *random.sample(oracles, min(len(oracles), 6))]
        games = [oracle.game for oracle in sample]
        if all(game.phase == "over" for game in games):
            return
        take(_distinguishing_action(games, policy, has_views="views" not in lacks))
        if "views" not in lacks:
            take(Look(random.randrange(start.players)))


def _distinguishing_action(games: list[Game], policy: CornerCases, *, has_views: bool) -> Action:
    """Most often an action on which these games disagree, and otherwise one that plays on."""
    random = policy.random
    for game in games:
        if game.phase == "show":
            return policy.action(game)
    game = next(game for game in games if game.phase == "ask")
    seats = range(game.players)
    if random.random() < 0.25:  # to see that it refuses what they all refuse
        askers = [seat for seat in seats if seat not in game.askers]
        # With no views, only a second guess shows whether a wrong one puts a seat out at all.
        untried = (*game.accusers, *game.out) if has_views else game.accusers
        accusers = [seat for seat in seats if seat not in untried]
    else:
        askers = [seat for seat in seats if len({seat in each.askers for each in games}) > 1]
        accusers = [seat for seat in seats if len({seat in each.accusers for each in games}) > 1]
    actions: list[Action] = [question(game, seat, game.solution) for seat in askers]
    actions += [wrong_guess(game, seat) for seat in accusers]
    if actions and random.random() < 0.8:
        return random.choice(actions)
    action = policy.action(game)
    could_end_early = isinstance(action, Accuse) and len(game.out) < game.players - 1
    return wrong_guess(game, action.player) if could_end_early else action
