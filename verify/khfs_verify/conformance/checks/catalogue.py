"""All that a run can test, each under a permanent ID."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from random import Random

from khfs_ref import Game, Rules
from khfs_verify.conformance.cases import Case, fixed_cases
from khfs_verify.conformance.checks import disturbances, shuffles
from khfs_verify.conformance.checks.leaks import Leak, find_leak
from khfs_verify.conformance.games import random_games, thorough_games
from khfs_verify.conformance.games.twins import Twins, long_twins, random_twins
from khfs_verify.conformance.scripts import JsonObject
from khfs_verify.conformance.transport.offer import Offer
from khfs_verify.conformance.transport.program import Difference, Program

RANDOM_GAMES = 100
TWIN_GAMES = 60
SPOILT_DEALS = 200
LONG_GAMES = (600, 300)  # questions
_USUAL_VIEWERS = [(seats, viewer) for seats in (4, 5) for viewer in (*range(seats), None)]


class Unsupported(Exception):
    """The implementation does not offer what this check needs."""


@dataclass(frozen=True)
class CheckContext:
    program: Program
    offer: Offer
    random: Random
    leaking_keys: set[str]


@dataclass(frozen=True)
class Check:
    id: str
    covers: tuple[str, ...]
    run: Callable[[CheckContext], Difference | Leak | None]


def all_checks() -> list[Check]:
    return [Check(case.id, case.covers, partial(_fixed, case)) for case in fixed_cases()] + [
        *_generated()
    ]


def _generated() -> Iterator[Check]:
    for number in range(TWIN_GAMES):
        yield Check(f"leak.{number:02}", ("VIEW-7",), partial(_leak, number))
    for name, viewer in (("seat", 1), ("spectator", None)):
        yield Check(f"leak.long.{name}", ("VIEW-7",), partial(_late_leak, viewer))
    for name, rules, players in (
        *((f"{seats}", {}, seats) for seats in (4, 5, 2, 10)),
        ("cluedo.6", {"deck": "cluedo"}, 6),
    ):
        yield Check(
            f"sweep.{name}", ("DECK-2" if rules else "DECK-1",), partial(_sweep, rules, players)
        )
    yield Check("random.deals", ("DEAL-1", "DEAL-2", "DEAL-3", "DEAL-4"), _spoilt_deals)
    for number in range(RANDOM_GAMES):
        yield Check(f"random.{number:03}", (), partial(_random, number))
    for number, questions in enumerate(LONG_GAMES):
        yield Check(f"long.{number}", (), partial(_long, number, questions))
    yield Check("protocol.unknown-keys", (), _unknown_keys)
    yield Check("deal.legal", ("DEAL-1", "DEAL-2", "DEAL-3", "DEAL-4"), _legal_deals)
    yield Check("deal.keeps-the-game", (), _deal_in_a_game)
    for name, rules, tables, deals in (
        ("standard", {}, (4, 5, 2, 10), 8_000),
        ("second-table", {}, (5, 10, 2), 1_000),
        ("uneven", {"leftovers": "dealt"}, (3, 6, 7, 8, 9), 500),
        ("cluedo", {"deck": "cluedo"}, (6, 3, 2, 9), 500),
    ):
        yield Check(f"deal.fair.{name}", ("DEAL-5",), partial(_fair_deals, rules, tables, deals))


def _fixed(case: Case, context: CheckContext) -> Difference | None:
    if not case.suits(context.offer):
        raise Unsupported
    return context.program.play(case.script, case.replies)


def _start(context: CheckContext, *, plain: bool, seats: int = 0) -> Game:
    game = random_games.random_start(context.offer, context.random, plain=plain, seats=seats)
    if game is None:
        raise Unsupported
    return game


def _leak(number: int, context: CheckContext) -> Leak | Difference | None:
    """Each usual viewer has four games under the standard rules. The rest have any rules."""
    is_usual = number < 4 * len(_USUAL_VIEWERS)
    seats, viewer = _USUAL_VIEWERS[number // 2 % len(_USUAL_VIEWERS)]
    game = _start(context, plain=is_usual, seats=seats * is_usual)
    if viewer is not None and game.players != seats:
        viewer = context.random.randrange(game.players)
    swaps = 30 if number < 2 * len(_USUAL_VIEWERS) else context.random.choice((1, 3, 10))
    twins = random_twins(game, viewer, context.random, same_centre=number % 2 == 1, swaps=swaps)
    return _told_apart(twins, context)


def _late_leak(viewer: int | None, context: CheckContext) -> Leak | Difference | None:
    return _told_apart(long_twins(_start(context, plain=True), viewer, context.random), context)


def _told_apart(twins: Twins, context: CheckContext) -> Leak | Difference | None:
    found = find_leak(context.program, twins, context.leaking_keys)
    if isinstance(found, Leak):
        context.leaking_keys.add(found.key)
    return found


def _sweep(rules: JsonObject, players: int, context: CheckContext) -> Difference | None:
    if not (context.offer.has_options(rules) and players in context.offer.players):
        raise Unsupported
    scripts = thorough_games.sweep(Rules.from_json(rules), players)
    return next(filter(None, map(context.program.play, scripts)), None)


def _random(number: int, context: CheckContext) -> Difference | None:
    game = _start(context, plain=number % 4 == 0)
    return context.program.play(random_games.random_game(game, context.random))


def _spoilt_deals(context: CheckContext) -> Difference | None:
    games = (_start(context, plain=count % 2 == 0) for count in range(SPOILT_DEALS))
    scripts = (random_games.spoilt_deal(game, context.random) for game in games)
    return next(filter(None, map(context.program.play, scripts)), None)


def _unknown_keys(context: CheckContext) -> Difference | None:
    return disturbances.check_unknown_keys(context.program, _start(context, plain=True))


def _long(number: int, questions: int, context: CheckContext) -> Difference | None:
    game = _start(context, plain=number == 0)
    return context.program.play(thorough_games.long_game(game, context.random, questions))


def _legal_deals(context: CheckContext) -> None:
    if not context.offer.deals:
        raise Unsupported
    shuffles.check_legal(context.program, context.offer)


def _deal_in_a_game(context: CheckContext) -> Difference | None:
    if not context.offer.deals:
        raise Unsupported
    return disturbances.check_deal_keeps_game(context.program, _start(context, plain=True))


def _fair_deals(
    rules: JsonObject, tables: Sequence[int], deals: int, context: CheckContext
) -> None:
    """At the first of the tables that the implementation supports."""
    players = next((n for n in tables if n in context.offer.players), None)
    if not (context.offer.deals and context.offer.has_options(rules) and players):
        raise Unsupported
    shuffles.check_fair(context.program, shuffles.DealRequest(rules, players), deals)
