"""All that a run can test, each under a permanent ID."""

from collections.abc import Iterator
from functools import cache, partial
from itertools import cycle, islice
from random import Random

from khfs_ref import Rules, deal
from khfs_ref.core.dealing import face_up_count
from khfs_verify.conformance.cases import Case
from khfs_verify.conformance.checks import dealing as shuffles
from khfs_verify.conformance.checks import metamorphic as disturbances
from khfs_verify.conformance.checks.check import Check, CheckContext, Unsupported
from khfs_verify.conformance.checks.deduction import notepad_checks
from khfs_verify.conformance.checks.noninterference import (
    Leak,
    Twins,
    find_leak,
    long_twins,
    looked_at_twins,
    random_twins,
)
from khfs_verify.conformance.generation import sweeps as thorough_games
from khfs_verify.conformance.generation.case_adaptation import LEGAL_DEALS, cases_for, usual_tables
from khfs_verify.conformance.generation.illegal_deals import SPOILERS, every_card_moved, spoilt_deal
from khfs_verify.conformance.generation.random_games import probed_game, random_game, random_start
from khfs_verify.conformance.protocol.capabilities import TABLES, Offer
from khfs_verify.conformance.protocol.program import Difference
from khfs_verify.conformance.scripts import JsonObject, Script

RANDOM_GAMES = 100
TWIN_GAMES = 60
SPOILT_DEALS = 200
PROBED_GAMES = 6
FACE_UP_TWINS = 40
LONG_GAMES = (600, 300)  # questions
NEW_SEED = "deal.new-seed"
_USUAL_VIEWERS = [(seats, viewer) for seats in (4, 5) for viewer in (*range(seats), None)]


def all_checks() -> list[Check]:
    """Those of a program that has every option and speaks the whole protocol."""
    return checks_for(Offer.of_everything())


@cache
def possible_ids() -> tuple[str, ...]:
    """The ID of every case that some program could be given."""
    names = [*SPOILERS, *LEGAL_DEALS, "sweep", "probe"]
    names += (case.name for case in cases_for(Offer.of_everything()))
    recast = (f"{name}.{players}" for name in names for players in (1, *TABLES, 11))
    return tuple(dict.fromkeys([*(check.id for check in all_checks()), *recast]))


def checks_for(offer: Offer) -> list[Check]:
    checks: list[Check] = []
    if offer.plays:
        checks += (Check(case.id, case.covers, partial(_fixed, case)) for case in cases_for(offer))
        checks += (*_of_leaks(), *_of_every_role(offer), *_of_chance(offer))
    if offer.plays or offer.deals:
        checks += _of_shuffles(offer)
    if offer.deduces:
        checks += notepad_checks(offer)
    return checks


def _fixed(case: Case, context: CheckContext) -> Difference | None:
    offer = context.offer
    if not offer.admits(case.script) or offer.hides(case.covers[0], apart_from="deal_checks"):
        raise Unsupported
    found = context.program.play(case.script, case.replies)
    if found and found.mismatch and "phase" in found.expected:
        # A wrong view ends the case, but must not hide a refusal that is missed further on.
        unseen = context.program.play(case.script.with_steps(case.script.actions))
        if unseen and "rule" in unseen.expected:
            context.also_found.append(unseen)
    return found


def _of_dealing(offer: Offer) -> tuple[str, ...]:
    """The rules of dealing that are in force for some use of leftovers that it offers."""
    rules = {"none": ("DEAL-3",), "dealt": ("DEAL-4",), "face_up": ("DEAL-3", "DEAL-7")}
    in_force = {rule for value in offer.values["leftovers"] for rule in rules[value]}
    return "DEAL-1", "DEAL-2", *sorted(in_force)


def _of_leaks() -> Iterator[Check]:
    for number in range(TWIN_GAMES):
        yield Check(f"leak.{number:02}", ("VIEW-7",), partial(_leak, number))
    for name, viewer in (("seat", 1), ("spectator", None)):
        yield Check(f"leak.long.{name}", ("VIEW-7",), partial(_late_leak, viewer))
    yield Check("leak.face-up", ("VIEW-7",), _face_up_leak)


def _leak(number: int, context: CheckContext) -> Leak | Difference | None:
    """Each usual viewer has four games under the standard rules. The rest have any rules."""
    offer, random = context.offer, context.random
    is_usual = number < 4 * len(_USUAL_VIEWERS)
    seats, viewer = _USUAL_VIEWERS[number // 2 % len(_USUAL_VIEWERS)]
    game = random_start(offer, random, plain=is_usual, seats=seats * is_usual)
    if (viewer is not None and game.players != seats) or (viewer is None and _is_unwatched(offer)):
        viewer = random.randrange(game.players)
    swaps = 30 if number < 2 * len(_USUAL_VIEWERS) else random.choice((1, 3, 10))
    twins = random_twins(
        game, viewer, random, offer.lacks, same_centre=number % 2 == 1, swaps=swaps
    )
    return _told_apart(twins, context)


def _late_leak(viewer: int | None, context: CheckContext) -> Leak | Difference | None:
    if viewer is None and _is_unwatched(context.offer):
        raise Unsupported
    game = random_start(context.offer, context.random, plain=True)
    return _told_apart(long_twins(game, viewer, context.random, context.offer.lacks), context)


def _face_up_leak(context: CheckContext) -> Leak | Difference | None:
    """Several cards that lie face up have an order, which might follow the hidden ones."""
    offer, random = context.offer, context.random
    tables = [(rules, seats) for rules in offer.plain_rule_sets for seats in offer.tables(rules)]
    tables = [table for table in tables if face_up_count(*table) > 1]
    if not tables or "views" in offer.lacks:
        raise Unsupported
    for rules, seats in islice(cycle(tables), FACE_UP_TWINS):
        twins = looked_at_twins(deal(seats, rules, seed=random), 0, random)
        if found := _told_apart(twins, context):
            return found
    return None


def _is_unwatched(offer: Offer) -> bool:
    return not offer.lacks.isdisjoint(("spectator", "views"))


def _told_apart(twins: Twins, context: CheckContext) -> Leak | Difference | None:
    found = find_leak(context.program, twins, context.leaking_keys)
    if isinstance(found, Leak):
        context.leaking_keys.add(found.key)
    return found


def _of_every_role(offer: Offer) -> Iterator[Check]:
    def sweep(name: str, rules: Rules, players: int) -> Check:
        covers = ("DECK-2",) if "deck" in rules.to_json() else ("DECK-1",)
        return Check.playing(name, covers, lambda *_: thorough_games.sweep(rules, players))

    if offer.rules:
        tables = offer.tables(offer.rules)
        for players in sorted({tables[0], *usual_tables(tables), tables[-1]}):
            yield sweep(f"sweep.{players}", offer.rules, players)
        for players in tables:
            yield Check.playing(f"probe.{players}", (), partial(_probed, players))
    else:
        yield from (sweep(f"sweep.{players}", Rules(), players) for players in (4, 5, 2, 10))
        for deck, players in (("cluedo", 6), ("orchid", 3), ("master", 3)):
            yield sweep(f"sweep.{deck}.{players}", Rules.from_json({"deck": deck}), players)
        yield Check.playing("sweep.like-names", ("DECK-2",), _look_alikes)
    yield Check.playing("sweep.hand-sizes", _of_dealing(offer)[2:], _hand_sizes)


def _probed(players: int, offer: Offer, random: Random) -> Iterator[Script]:
    for _ in range(PROBED_GAMES):
        yield probed_game(random_start(offer, random, plain=True, seats=players), random)


def _look_alikes(offer: Offer, random: Random) -> Iterator[Script]:
    return thorough_games.look_alike_games(usual_tables(offer.players)[0], random)


def _hand_sizes(offer: Offer, random: Random) -> Iterator[Script]:
    for rules in {rules.leftovers: rules for rules in reversed(offer.plain_rule_sets)}.values():
        for players in offer.tables(rules)[:5]:
            yield from every_card_moved(deal(players, rules, seed=random))


def _of_chance(offer: Offer) -> Iterator[Check]:
    yield Check.playing("random.deals", _of_dealing(offer), _spoilt_deals)
    for number in range(RANDOM_GAMES):
        yield Check.playing(f"random.{number:03}", (), partial(_random, number))
    for number, questions in enumerate(LONG_GAMES):
        yield Check.playing(f"long.{number}", (), partial(_long, number, questions))
    yield Check.playing("long.streaks", ("ANSWER-4", "ASK-2", "PLAY-3"), _streaks)
    yield Check("protocol.unknown-keys", (), disturbances.check_unknown_keys)


def _spoilt_deals(offer: Offer, random: Random) -> Iterator[Script]:
    for count in range(SPOILT_DEALS):
        game = random_start(offer, random, plain=count % 2 == 0)
        yield spoilt_deal(game, random.choice(list(SPOILERS)), random)


def _random(number: int, offer: Offer, random: Random) -> list[Script]:
    return [random_game(random_start(offer, random, plain=number % 4 == 0), random)]


def _long(number: int, questions: int, offer: Offer, random: Random) -> list[Script]:
    game = random_start(offer, random, plain=number == 0)
    return [thorough_games.long_game(game, random, questions)]


def _streaks(offer: Offer, random: Random) -> Iterator[Script]:
    return thorough_games.streaks(random_start(offer, random, plain=True), random)


def _of_shuffles(offer: Offer) -> Iterator[Check]:
    yield Check("deal.legal", _of_dealing(offer), shuffles.check_legal)
    if offer.plays:
        yield Check("deal.keeps-the-game", ("DEAL-6",), disturbances.check_deal_keeps_game)
    yield Check(NEW_SEED, ("DEAL-5",), shuffles.check_new_seed)
    samples: list[tuple[str, JsonObject, list[int], int]] = [
        ("standard", {}, [4, 5, 2, 10], 8_000),
        ("second-table", {}, [5, 10, 2], 1_000),
        ("uneven", {"leftovers": "dealt"}, [3, 6, 7, 8, 9], 500),
        ("face-up", {"leftovers": "face_up"}, [3, 6, 7, 8, 9], 500),
        ("cluedo", {"deck": "cluedo"}, [6, 3, 2, 9], 500),
        ("orchid", {"deck": "orchid"}, [3, 6, 2, 9], 400),
        ("master", {"deck": "master"}, [3, 9], 400),
    ]
    if offer.rules:
        rules, tables = offer.rules.to_json(), usual_tables(offer.tables(offer.rules))
        pairs = zip(samples, tables, strict=False)
        samples = [(name, rules, [players], deals) for (name, _, _, deals), players in pairs]
    for name, rules, tables, deals in samples:
        check = partial(shuffles.check_fair, rules, tables, deals)
        yield Check(f"deal.fair.{name}", ("DEAL-5",), check)
