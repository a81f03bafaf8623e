"""All that a run can test, each under a permanent ID, and choosing among them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import partial
from random import Random

from khfs_ref import BadInput, Game, Rules, rule_book
from khfs_ref.errors import quote, suggestion
from khfs_verify.conformance import random_games, shuffles
from khfs_verify.conformance.cases import Case, fixed_cases
from khfs_verify.conformance.leaks import Leak, find_leak
from khfs_verify.conformance.scripts import Json
from khfs_verify.conformance.subject import Difference, Subject
from khfs_verify.conformance.support import Support
from khfs_verify.conformance.twins import random_twins

RANDOM_GAMES = 120
TWIN_GAMES = 30
LONG_GAMES = (600, 300)  # questions


class Unsupported(Exception):
    """The implementation does not offer what this check needs."""


@dataclass(frozen=True)
class Context:
    subject: Subject
    support: Support
    random: Random


@dataclass(frozen=True)
class Check:
    id: str
    covers: tuple[str, ...]
    run: Callable[[Context], Difference | Leak | None]


def all_checks() -> list[Check]:
    return [Check(case.id, case.covers, partial(_fixed, case)) for case in fixed_cases()] + [
        *_generated()
    ]


def _generated() -> Iterator[Check]:
    for number in range(TWIN_GAMES):
        yield Check(f"leak.{number:02}", ("VIEW-7",), partial(_leak, number))
    for name, rules, players in (
        *((f"{seats}", {}, seats) for seats in (4, 5, 2, 10)),
        ("cluedo.6", {"deck": "cluedo"}, 6),
    ):
        yield Check(
            f"sweep.{name}", ("DECK-2" if rules else "DECK-1",), partial(_sweep, rules, players)
        )
    for number in range(RANDOM_GAMES):
        yield Check(f"random.{number:03}", (), partial(_random, number))
    for number, questions in enumerate(LONG_GAMES):
        yield Check(f"long.{number}", (), partial(_long, number, questions))
    yield Check("deal.legal", ("DEAL-1", "DEAL-2", "DEAL-3", "DEAL-4"), _legal_deals)
    for name, rules, players, deals in (
        ("4", {}, 4, 10_000),
        ("5", {}, 5, 2_000),
        ("uneven.3", {"leftovers": "dealt"}, 3, 1_000),
        ("cluedo.6", {"deck": "cluedo"}, 6, 1_000),
    ):
        yield Check(f"deal.fair.{name}", ("DEAL-5",), partial(_fair_deals, rules, players, deals))


def _require(support: Support, rules: Json, players: int | None) -> None:
    if not support.has_options(rules) or players not in (None, *support.players):
        raise Unsupported


def _fixed(case: Case, context: Context) -> Difference | None:
    is_legal = case.replies[0]["ok"]
    _require(context.support, case.script.rules, len(case.script.hands) if is_legal else None)
    return context.subject.play(case.script, case.replies)


def _start(context: Context, *, plain: bool) -> Game:
    game = random_games.random_start(context.support, context.random, plain=plain)
    if game is None:
        raise Unsupported
    return game


def _leak(number: int, context: Context) -> Leak | Difference | None:
    game = _start(context, plain=number % 3 != 2)
    viewer = None if number % 5 == 4 else number // 2 % game.players
    twins = random_twins(game, viewer, context.random, same_centre=number % 2 == 1)
    return find_leak(context.subject, twins)


def _sweep(rules: Json, players: int, context: Context) -> Difference | None:
    _require(context.support, rules, players)
    scripts = random_games.sweep(Rules.from_json(rules), players)
    return next(filter(None, map(context.subject.play, scripts)), None)


def _random(number: int, context: Context) -> Difference | None:
    game = _start(context, plain=number % 4 == 0)
    return context.subject.play(random_games.random_game(game, context.random))


def _long(number: int, questions: int, context: Context) -> Difference | None:
    game = _start(context, plain=number == 0)
    return context.subject.play(random_games.long_game(game, context.random, questions))


def _legal_deals(context: Context) -> None:
    if not context.support.deals:
        raise Unsupported
    shuffles.check_legal(context.subject, context.support)


def _fair_deals(rules: Json, players: int, deals: int, context: Context) -> None:
    if not context.support.deals:
        raise Unsupported
    _require(context.support, rules, players)
    shuffles.check_fair(context.subject, shuffles.Order(rules, players), deals)


def select(patterns: Sequence[str], rules: Sequence[str]) -> list[Check]:
    """The checks that match any pattern and cover any of the rules. None at all is an error."""
    checks = all_checks()
    for pattern in patterns:
        if not any(fnmatchcase(check.id, pattern.lower()) for check in checks):
            hint = suggestion(pattern, [check.id for check in checks])
            raise BadInput(f"no case matches {quote(pattern)}{hint}")
    for rule in rules:
        if rule.upper() not in rule_book():
            raise BadInput(f"there is no rule {quote(rule)}{suggestion(rule, rule_book())}")
    chosen = [
        check
        for check in checks
        if (not patterns or any(fnmatchcase(check.id, pattern.lower()) for pattern in patterns))
        and (not rules or any(rule.upper() in check.covers for rule in rules))
    ]
    if not chosen:
        raise BadInput("no case is selected: none matches both --case and --rule")
    return chosen
