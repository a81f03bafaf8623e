"""The catalogue: every check that a program can be given, under its permanent ID.

The list depends on the program's capabilities alone. Its order is that of a run.
"""

from collections.abc import Iterator
from functools import cache, partial
from itertools import cycle, islice
from random import Random
from typing import NamedTuple

from khfs_ref import Rules, deal
from khfs_ref.core.dealing import face_up_count
from khfs_verify.conformance.cases import Case
from khfs_verify.conformance.checks import dealing, metamorphic
from khfs_verify.conformance.checks.check import Check, CheckContext, Unsupported
from khfs_verify.conformance.checks.noninterference import (
    Leak,
    Twins,
    face_down_twins,
    find_leak,
    long_twins,
    random_twins,
    unplayed_twins,
)
from khfs_verify.conformance.generation import sweeps, turn_games
from khfs_verify.conformance.generation.case_adaptation import LEGAL_DEALS, cases_for, usual_tables
from khfs_verify.conformance.generation.illegal_deals import (
    DEFECTS,
    FACE_DOWN_DEFECTS,
    HAND_SIZE_DEFECTS,
    defects_for,
    with_a_card_moved,
    with_defect,
)
from khfs_verify.conformance.generation.random_games import (
    face_down_start,
    probed_game,
    random_game,
    random_start,
)
from khfs_verify.conformance.notepads.cases import notepad_checks
from khfs_verify.conformance.protocol.capabilities import TABLES, Capabilities
from khfs_verify.conformance.protocol.program import Counterexample
from khfs_verify.conformance.scripts import JsonObject, Look, Script

RANDOM_GAMES = 100
TWIN_GAMES = 60
ILLEGAL_DEALS = 200
PROBED_GAMES = 6
FACE_UP_TWINS = 40
FACE_DOWN_DEALS = 12  # each gives three pairs of twins
CONTROL_TWINS = 10
LONG_GAMES = (600, 300)  # questions
NEW_SEED = "deal.new-seed"
_USUAL_VIEWERS = [(seats, viewer) for seats in (4, 5) for viewer in (*range(seats), None)]


def checks_for(capabilities: Capabilities) -> list[Check]:
    checks: list[Check] = []
    if capabilities.plays:
        for case in cases_for(capabilities):
            checks.append(Check(case.id, case.covers, partial(_run_fixed, case)))
        if capabilities.ends_turns:
            checks += _turn_checks(capabilities)
        checks += _leak_checks(capabilities)
        checks += _sweep_checks(capabilities)
        checks += _random_checks(capabilities)
    if capabilities.plays or capabilities.deals:
        checks += _dealing_checks(capabilities)
    if capabilities.deduces:
        checks += notepad_checks(capabilities)
    return checks


@cache
def all_checks() -> tuple[Check, ...]:
    """The checks for a program that has every option and speaks the whole protocol."""
    return tuple(checks_for(Capabilities.of_everything()))


@cache
def possible_ids() -> tuple[str, ...]:
    """The ID of every case that some program could be given."""
    defects = DEFECTS + FACE_DOWN_DEFECTS + HAND_SIZE_DEFECTS
    names = [*(defect.id for defect in defects), *LEGAL_DEALS, "sweep", "probe"]
    names += (f"turn-6.{name}" for name in turn_games.RECIPES)
    names += (case.name for case in cases_for(Capabilities.of_everything()))
    adapted = (f"{name}.{players}" for name in names for players in (1, *TABLES, 11))
    return tuple(dict.fromkeys([*(check.id for check in all_checks()), *adapted]))


def _run_fixed(case: Case, context: CheckContext) -> Counterexample | None:
    capabilities = context.capabilities
    is_hidden = capabilities.why_hidden(case.covers[0], apart_from="deal_checks")
    if is_hidden or not capabilities.admits(case.script):
        raise Unsupported
    return context.program.play(case.script, case.replies)


def _turn_checks(capabilities: Capabilities) -> Iterator[Check]:
    rules = capabilities.rules
    assert rules
    needless = [] if rules.turns == "free" else [*turn_games.NEED_FREE_TURNS]
    needless += turn_games.NEED_A_CARD_OWED if "show_action" in capabilities.lacks else ()
    for name, recipe in turn_games.RECIPES.items():
        for players in usual_tables(capabilities.tables(rules)) if name not in needless else ():
            games = partial(_turn_games, recipe, players)
            yield Check.playing(f"turn-6.{name}.{players}", ("TURN-6",), games)


def _turn_games(
    recipe: turn_games.Recipe, players: int, capabilities: Capabilities, random: Random
) -> Iterator[Script]:
    start = random_start(capabilities, random, plain=True, seats=players)
    return turn_games.turn_games(recipe, start, random)


def _leak_checks(capabilities: Capabilities) -> Iterator[Check]:
    for number in range(TWIN_GAMES):
        yield Check(f"leak.{number:02}", ("VIEW-7",), partial(_run_twins, number))
    for name, viewer in (("seat", 1), ("spectator", None)):
        yield Check(f"leak.long.{name}", ("VIEW-7",), partial(_run_long_twins, viewer))
    yield Check("leak.face-up", ("VIEW-7",), _run_face_up_twins)
    if capabilities.lays_face_down:
        yield Check("leak.face-down", ("VIEW-11", "VIEW-7"), _run_face_down_twins)


def _run_twins(number: int, context: CheckContext) -> Leak | Counterexample | None:
    """Each usual viewer has four games under the standard rules. The rest have any rules."""
    capabilities = context.capabilities
    random = context.random
    is_usual = number < 4 * len(_USUAL_VIEWERS)
    seats, viewer = _USUAL_VIEWERS[number // 2 % len(_USUAL_VIEWERS)]
    game = random_start(capabilities, random, plain=is_usual, seats=seats if is_usual else None)
    has_viewer = _has_spectator(capabilities) if viewer is None else game.players == seats
    if not has_viewer:
        viewer = random.randrange(game.players)
    swaps = 30 if number < 2 * len(_USUAL_VIEWERS) else random.choice((1, 3, 10))
    twins = random_twins(
        game, viewer, random, capabilities.lacks, same_centre=number % 2 == 1, swaps=swaps
    )
    return _find_leak(twins, context)


def _run_long_twins(viewer: int | None, context: CheckContext) -> Leak | Counterexample | None:
    capabilities = context.capabilities
    if viewer is None and not _has_spectator(capabilities):
        raise Unsupported
    game = random_start(capabilities, context.random, plain=True)
    return _find_leak(long_twins(game, viewer, context.random, capabilities.lacks), context)


def _run_face_up_twins(context: CheckContext) -> Leak | Counterexample | None:
    """Several cards that lie face up have an order, which might depend on the hidden ones."""
    capabilities = context.capabilities
    tables = [
        (rules, seats)
        for rules in capabilities.plain_rule_sets
        for seats in capabilities.tables(rules)
        if face_up_count(rules, seats) > 1
    ]
    if not tables or "views" in capabilities.lacks:
        raise Unsupported
    for rules, seats in islice(cycle(tables), FACE_UP_TWINS):
        twins = unplayed_twins(deal(seats, rules, seed=context.random), 0, context.random)
        if found := _find_leak(twins, context):
            return found
    return None


def _run_face_down_twins(context: CheckContext) -> Leak | Counterexample | None:
    capabilities = context.capabilities
    random = context.random
    if not capabilities.face_down_tables:
        raise Unsupported
    for number in range(FACE_DOWN_DEALS):
        game = face_down_start(capabilities, random, plain=number < 3)
        is_spectator = number % 4 == 2 and _has_spectator(capabilities)
        viewer = None if is_spectator else number % game.players
        for twins in face_down_twins(game, viewer, random, capabilities.lacks):
            if found := _find_leak(twins, context):
                return _leak_of_other_cards(found, context) or found
    return None


def _leak_of_other_cards(found: Leak | Counterexample, context: CheckContext) -> Leak | None:
    """The same leak with the same cards face down, if it is of those that they were swapped for."""
    if not isinstance(found, Leak):
        return None
    game = found.twins.one.start()
    lacks = context.capabilities.lacks
    for number in range(CONTROL_TWINS):
        twins = random_twins(
            game, found.twins.viewer, context.random, lacks, same_centre=number % 2 == 1, swaps=3
        )
        other = find_leak(context.program, twins, context.leaking_keys)
        if isinstance(other, Leak) and other.key == found.key:
            return other
    return None


def _has_spectator(capabilities: Capabilities) -> bool:
    return capabilities.lacks.isdisjoint(("spectator", "views"))


def _find_leak(twins: Twins, context: CheckContext) -> Leak | Counterexample | None:
    found = find_leak(context.program, twins, context.leaking_keys)
    if isinstance(found, Leak):
        context.leaking_keys.add(found.key)
    return found


def _sweep_checks(capabilities: Capabilities) -> Iterator[Check]:
    def sweep(name: str, rules: Rules, players: int) -> Check:
        covers = ("DECK-2",) if "deck" in rules.to_json() else ("DECK-1",)
        return Check.playing(name, covers, lambda *_: sweeps.sweep(rules, players))

    if capabilities.rules:
        tables = capabilities.tables(capabilities.rules)
        for players in sorted({tables[0], *usual_tables(tables), tables[-1]}):
            yield sweep(f"sweep.{players}", capabilities.rules, players)
        for players in tables:
            yield Check.playing(f"probe.{players}", (), partial(_probed_games, players))
    else:
        yield from (sweep(f"sweep.{players}", Rules(), players) for players in (4, 5, 2, 10))
        for deck, players in (("cluedo", 6), ("orchid", 3), ("master", 3)):
            yield sweep(f"sweep.{deck}.{players}", Rules.from_json({"deck": deck}), players)
        yield Check.playing("sweep.like-names", ("DECK-2",), _similar_name_games)
    yield Check.playing("sweep.hand-sizes", _hand_size_rules(capabilities), _hand_size_deals)
    if capabilities.lays_face_down:
        yield Check.playing("sweep.face-down", ("DEAL-8",), _face_down_games)
    if capabilities.hand_sizes:
        yield Check.playing("sweep.each-hand-size", ("DEAL-9",), _deals_of_each_hand_size)


def _face_down_games(capabilities: Capabilities, random: Random) -> Iterator[Script]:
    """At a table of the program's own, since it may have none of those in the fixed cases."""
    for rules, players in capabilities.face_down_tables[:1]:
        yield from sweeps.sweep(rules, players)
        game = deal(players, rules, seed=random)
        yield from (with_defect(game, defect, random) for defect in FACE_DOWN_DEFECTS)


def _deals_of_each_hand_size(capabilities: Capabilities, random: Random) -> Iterator[Script]:
    for rules in capabilities.one_of_each_hand_size:
        tables = capabilities.tables(rules)
        for players in sorted({tables[0], tables[-1]}):
            game = deal(players, rules, seed=random)
            yield Script.of(game, [Look(players - 1)])
            yield from (with_defect(game, defect, random) for defect in HAND_SIZE_DEFECTS)


def _probed_games(players: int, capabilities: Capabilities, random: Random) -> Iterator[Script]:
    for _ in range(PROBED_GAMES):
        yield probed_game(random_start(capabilities, random, plain=True, seats=players), random)


def _similar_name_games(capabilities: Capabilities, random: Random) -> Iterator[Script]:
    return sweeps.similar_name_games(usual_tables(capabilities.players)[0], random)


def _hand_size_deals(capabilities: Capabilities, random: Random) -> Iterator[Script]:
    first_deck = {rules.leftovers: rules for rules in reversed(capabilities.plain_rule_sets)}
    for rules in first_deck.values():
        for players in capabilities.tables(rules)[:5]:
            yield from with_a_card_moved(deal(players, rules, seed=random))


def _hand_size_rules(capabilities: Capabilities) -> tuple[str, ...]:
    """The rules on the sizes of hands, for each value of ``leftovers`` that the program plays."""
    rules = {
        "none": ("DEAL-3",),
        "dealt": ("DEAL-4",),
        "face_up": ("DEAL-3", "DEAL-7"),
        "face_down": ("DEAL-3", "DEAL-8"),
    }
    values = capabilities.values["leftovers"]
    return tuple(sorted({rule for value in values for rule in rules[value]}))


def _deal_rules(capabilities: Capabilities) -> tuple[str, ...]:
    of_a_set_size = ("DEAL-9",) if capabilities.hand_sizes else ()
    return "DEAL-1", "DEAL-2", *_hand_size_rules(capabilities), *of_a_set_size


def _random_checks(capabilities: Capabilities) -> Iterator[Check]:
    yield Check.playing("random.deals", _deal_rules(capabilities), _illegal_deals)
    for number in range(RANDOM_GAMES):
        yield Check.playing(f"random.{number:03}", (), partial(_random_game, number))
    for number in range(len(LONG_GAMES)):
        yield Check.playing(f"long.{number}", (), partial(_long_game, number))
    yield Check.playing("long.streaks", ("ANSWER-4", "ASK-2", "PLAY-3"), _streaks)
    yield Check("protocol.unknown-keys", (), metamorphic.check_unknown_keys)


def _illegal_deals(capabilities: Capabilities, random: Random) -> Iterator[Script]:
    for count in range(ILLEGAL_DEALS):
        game = random_start(capabilities, random, plain=count % 2 == 0)
        yield with_defect(game, random.choice(defects_for(game.rules)), random)


def _random_game(number: int, capabilities: Capabilities, random: Random) -> list[Script]:
    return [random_game(random_start(capabilities, random, plain=number % 4 == 0), random)]


def _long_game(number: int, capabilities: Capabilities, random: Random) -> list[Script]:
    game = random_start(capabilities, random, plain=number == 0)
    return [sweeps.long_game(game, random, LONG_GAMES[number])]


def _streaks(capabilities: Capabilities, random: Random) -> Iterator[Script]:
    return sweeps.streaks(random_start(capabilities, random, plain=True), random)


class _Sample(NamedTuple):
    """So many deals under these rules, at the first of the tables that the program supports."""

    name: str
    rules: JsonObject
    tables: list[int]
    deals: int


_SAMPLES = [
    _Sample("standard", {}, [4, 5, 2, 10], 8_000),
    _Sample("second-table", {}, [5, 10, 2], 1_000),
    _Sample("uneven", {"leftovers": "dealt"}, [3, 6, 7, 8, 9], 500),
    _Sample("face-up", {"leftovers": "face_up"}, [3, 6, 7, 8, 9], 500),
    _Sample("cluedo", {"deck": "cluedo"}, [6, 3, 2, 9], 500),
    _Sample("orchid", {"deck": "orchid"}, [3, 6, 2, 9], 400),
    _Sample("master", {"deck": "master"}, [3, 9], 400),
]


def _samples_with_cards_undealt(capabilities: Capabilities) -> Iterator[_Sample]:
    """One with cards face down and one with the smallest hands, if the program has such."""
    for rules, players in capabilities.face_down_tables[:1]:
        yield _Sample("face-down", rules.to_json(), [players], 500)
    for rules in capabilities.sized_rule_sets[:1]:
        yield _Sample("hand-size", rules.to_json(), usual_tables(capabilities.tables(rules)), 500)


def _dealing_checks(capabilities: Capabilities) -> Iterator[Check]:
    yield Check("deal.legal", _deal_rules(capabilities), dealing.check_legal)
    if capabilities.plays:
        yield Check("deal.keeps-the-game", ("DEAL-6",), metamorphic.check_deal_keeps_game)
    yield Check(NEW_SEED, ("DEAL-5",), dealing.check_new_seed)
    samples = [*_SAMPLES, *_samples_with_cards_undealt(capabilities)]
    if own := capabilities.rules:
        samples = [
            sample._replace(rules=own.to_json(), tables=[players])
            for sample, players in zip(
                samples, usual_tables(capabilities.tables(own)), strict=False
            )
        ]
    for name, rules, tables, deals in samples:
        run = partial(dealing.check_fair, rules, tables, deals)
        yield Check(f"deal.fair.{name}", ("DEAL-5",), run)
