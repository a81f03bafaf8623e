"""Finding the options that a program really plays, by ruling out every other rule set.

Only moves that some rule set allows are tried. So a program that forgets to refuse a nonsensical
one, which is the commonest fault, still has its rules found.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import cycle, islice, product
from random import Random

from khfs_ref import Accuse, Action, Game, Rules, deal, new_game
from khfs_ref.core.rules import OPTIONS
from khfs_verify.conformance.generation.random_games import legal_action
from khfs_verify.conformance.generation.script_builder import question, wrong_guess
from khfs_verify.conformance.protocol.connection import Breakdown, to_line
from khfs_verify.conformance.protocol.oracle import Judge
from khfs_verify.conformance.protocol.program import Program
from khfs_verify.conformance.scripts import JsonObject, Look, Script, ScriptStep, request_for

GAMES = 24
_SETTLED = 8  # games running that rule nothing out, after which no more are played
_ACTIONS = 12  # in one game, for each seat
_BOLDNESS = (0.9, 0.2, 0.4)  # of the games in turn; only bold ones reach the last player
_MOST_MISFITS = _SETTLED - 2  # games, past which not even a closest rule set is named
_TO_DETECT = [option for option in OPTIONS if option != "leftovers"]  # which comes with the deal


@dataclass(frozen=True)
class Detection:
    """``rules`` are the options that it plays, less the standard and the ``undetermined`` ones.

    If none fit, ``misfit`` is a reply that none explains, and ``closest`` are the rules that fit
    most games, if any do. ``hello`` declares the rules, or else the closest.
    """

    rules: JsonObject | None = None
    undetermined: tuple[str, ...] = ()
    closest: JsonObject | None = None
    misfit: str | None = None
    hello: JsonObject | None = None

    def to_json(self) -> JsonObject:
        return vars(self) | {"undetermined": list(self.undetermined)}


class _Misfit(Exception):
    """A reply that no rule set still in the running would give."""


def detect_rules(program: Program, random: Random, *, unless_declared: bool = False) -> Detection:
    """``unless_declared`` gives up, with no rules, on a program that plays what it is asked to."""
    try:
        offer = program.offer
        asked = _first_accepted(program, random)
    except (Breakdown, _Misfit) as error:
        return Detection(misfit=f"on {program.last_request['op']}, {error}")
    choices = product(*([(option, value) for value in OPTIONS[option]] for option in _TO_DETECT))
    running = [replace(asked, **dict(chosen)) for chosen in choices]
    misfits, left = list[str](), list[int]()
    games = zip(cycle(_telling_tables(offer.tables(asked))), cycle(_BOLDNESS))
    for players, boldness in islice(games, GAMES):
        try:
            _play(program, deal(players, asked, seed=random), running, random, boldness)
        except (Breakdown, _Misfit) as error:
            misfits.append(str(error))
        if len(misfits) > _MOST_MISFITS:
            return Detection(misfit=misfits[0])
        left.append(len(running))
        is_moot = unless_declared and (misfits or running == [asked])
        if is_moot or left.count(len(running)) > _SETTLED:
            break
    if unless_declared and asked in running and asked == (offer.rules or Rules()):
        return Detection()
    # What cannot be observed stays as it was declared.
    nearest = max(running, key=lambda r: sum(getattr(r, o) == getattr(asked, o) for o in OPTIONS))
    hello = {key: value for key, value in offer.hello.items() if key != "options"}
    hello["rules"] = nearest.to_json()
    undetermined = tuple(o for o in OPTIONS if len({getattr(r, o) for r in running}) > 1)
    found = {key: value for key, value in nearest.to_json().items() if key not in undetermined}
    if misfits:
        return Detection(None, undetermined, found, misfits[0], hello)
    return Detection(found, undetermined, hello=hello)


def _first_accepted(program: Program, random: Random) -> Rules:
    """The rules that every ``new`` is to carry."""
    offer = program.offer
    if not offer.plays:
        raise _Misfit("it says that it does not play")
    for rules in offer.plain_rule_sets:
        game = deal(_telling_tables(offer.tables(rules))[0], rules, seed=random)
        if program.play(Script.of(game)) is None:
            return rules
    raise _Misfit("it accepts no deal of a deck that it offers")


def _telling_tables(tables: Sequence[int]) -> list[int]:
    """Two seats hide several options, and many seats make for long games."""
    return sorted(tables, key=lambda players: abs(players - 3.9))[:2]


def _play(
    program: Program, start: Game, running: list[Rules], random: Random, boldness: float
) -> None:
    """One game. Each rule set that a reply contradicts is taken out of ``running``."""
    lacks = program.offer.lacks
    if program.play(Script.of(start)):
        raise _Misfit("it does not accept a legal deal")
    deal = start.solution, start.hands
    judges = [Judge(new_game(*deal, rules, start.face_up), lacks) for rules in running]

    def take(step: ScriptStep) -> None:
        reply = program.send(request := request_for(step))
        # A key that is not expected is ignored, so it speaks for the rule sets that expect it.
        by_keys: dict[int, list[Judge[Game]]] = {}
        for judge in judges:
            if judge.agrees(expected := judge.expect(step), reply):
                by_keys.setdefault(sum(map(len, expected.get("events", ()))), []).append(judge)
        if not by_keys:
            raise _Misfit(f"no rule set replies {to_line(reply)[:300]} to {to_line(request)}")
        judges[:] = by_keys[max(by_keys)]
        running[:] = [judge.game.rules for judge in judges]

    for _ in range(_ACTIONS * start.players):
        games = [judge.game for judge in (judges[0], *random.sample(judges, min(len(judges), 6)))]
        if all(game.phase == "over" for game in games):
            return
        take(_telling_action(games, random, boldness, is_blind="views" in lacks))
        if "views" not in lacks:
            take(Look(random.randrange(start.players)))


def _telling_action(
    games: list[Game], random: Random, boldness: float, *, is_blind: bool
) -> Action:
    """Most often one on which these games disagree, and otherwise any that keeps play going."""
    if owing := [game for game in games if game.phase == "show"]:
        return random.choice(owing[0].legal_actions())
    game = next(game for game in games if game.phase == "ask")
    seats = range(game.players)
    askers = [seat for seat in seats if len({seat in each.askers for each in games}) > 1]
    accusers = [seat for seat in seats if len({seat in each.accusers for each in games}) > 1]
    if random.random() < 0.25:  # to see that it refuses what they all refuse
        askers = [seat for seat in seats if seat not in game.askers]
        # With no views, only a second guess shows whether a wrong one puts a seat out at all.
        spared = game.accusers if is_blind else (*game.accusers, *game.out)
        accusers = [seat for seat in seats if seat not in spared]
    moves: list[Action] = [question(game, seat, game.solution) for seat in askers]
    moves += [wrong_guess(game, seat) for seat in accusers]
    if moves and random.random() < 0.8:
        return random.choice(moves)
    action = legal_action(game, random, boldness)
    is_early_guess = isinstance(action, Accuse) and len(game.out) < game.players - 1
    return wrong_guess(game, action.player) if is_early_guess else action
