"""Notepads, advice and queries, over seeded games of random questions."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from random import Random
from statistics import median

from khfs_ref import PRESETS, Game, Record, Rules, deal, record_to_text
from khfs_verify import check, deduce, query, timeline
from khfs_verify.selfcheck.gaps import with_gaps
from khfs_verify.selfcheck.other_minds import WHOEVER_KNOWS_ACCUSES
from tools.benchmarks import peers
from tools.benchmarks.measuring import Cost, Row, cost, duration, file_with, spread, timed

STANDARD = Rules()
CLUEDO = PRESETS["cluedo"]
MASTER = PRESETS["master-detective"]
# With 30 cards, counting is hardest when only the first holder shows.
MASTER_FIRST = replace(MASTER, answers="first")

DEPTH_3 = "K(0, not K(1, not K(2, not solved(3))))"
COMMON = "C(not solved(1))"
CAN_BE_LOST = "K(0, not solved(1)) and K(1, solved(0))"
RIVALS = ("solved(1)", "exists s in seats: solved(s)", "K(1, not solved(2))")
TIMELINE = ("solved(0)", "K(1, solved(0))", "Kw(2, hidden(QS))", "E(not hidden(QS))", COMMON)


def random_questions(rules: Rules, players: int, seed: int, questions: int) -> list[Game]:
    """A game after 0, 1, 2, ... random questions, each with its answers."""
    # One generator for both: a second from the same seed would first ask for the solution.
    random = Random(seed)
    games = [deal(players, rules, seed=random)]
    for number in range(questions):
        game = games[-1]
        asker = game.askers[number % len(game.askers)]
        game = game.ask(asker, *map(random.choice, rules.deck.kinds))
        while game.phase == "show":
            game = game.apply(random.choice(game.legal_actions()))
        games.append(game)
    return games


def notepads() -> Iterator[Row]:
    usual = _seat_records([(STANDARD, 4), (STANDARD, 5), (CLUEDO, 6)], seeds=5)
    deduce(usual[0])  # the first call pays for the imports
    times = [timed(deduce, replace(record, hand_sizes=None)) for record in usual]
    one_deal = [timed(next, peers.deals_by_z3(record)) for record in usual[::10]]
    yield Row(
        "A seat's exact notepad: 4 and 5 seats, and Cluedo for 6",
        spread(times),
        f"Z3, to find one deal that fits: {spread(one_deal)}",
        "median 5 ms, worst 0.1 s",
        median(times) <= 0.005 and max(times) <= 0.1,
    )

    hard = [random_questions(CLUEDO, 6, seed, 6)[-1].record_for(0) for seed in range(3)]
    ours = median(timed(deduce, record) for record in hard)
    listing = median(peers.seconds_per_deal(record) * deduce(record).deals for record in hard)
    sampling = median(map(peers.sampling_seconds, hard))
    yield Row(
        "The same, in Cluedo after 6 questions",
        duration(ours),
        f"projected: rejection sampling {duration(sampling)}, Z3 enumeration {duration(listing)}",
        "100 times as fast",
        min(listing, sampling) >= 100 * ours,
    )

    yield from _notepads_from_a_table()

    tables = [(rules, n) for rules in (MASTER, MASTER_FIRST) for n in (4, 5, 6, 7, 8, 10)]
    large = _seat_records(tables, seeds=1)
    times = [timed(deduce, replace(record, hand_sizes=None)) for record in large]
    yield Row(
        "A notepad of 30 cards, 4 to 10 seats, hand sizes unknown",
        spread(times),
        f"hand sizes known: {spread([timed(deduce, record) for record in large])}",
        "worst 0.25 s",
        max(times) <= 0.25,
    )


def _notepads_from_a_table() -> Iterator[Row]:
    """A spectator's notepads are among them, since those leave the most cards open."""
    tables = [(STANDARD, 4), (STANDARD, 5), (CLUEDO, 4), (CLUEDO, 6)]
    usual = _viewers_records(tables)
    baseline = spread([timed(deduce, record) for record in usual])
    face_down = [
        (PRESETS["cluedo-duel"], 2),
        *((replace(CLUEDO, leftovers="face_down"), seats) for seats in (4, 5)),
        (replace(CLUEDO, leftovers="face_down", hand_size=2), 6),
        *((replace(STANDARD, leftovers="face_down"), seats) for seats in (3, 6)),
    ]
    random = Random(0)
    for what, records, compared_with in (
        (
            "cards face down: both decks, 2 to 6 seats",
            _viewers_records(face_down),
            "every card dealt, 4 to 6 seats",
        ),
        (
            "three gaps: both decks, 4 to 6 seats",
            [with_gaps(record, 3, random) for record in usual],
            "the same games with no gap",
        ),
    ):
        times = [timed(deduce, record) for record in records]
        yield Row(
            f"A seat's or a spectator's notepad with {what}",
            spread(times),
            f"{compared_with}: {baseline}",
            "median 5 ms, worst 0.25 s",
            median(times) <= 0.005 and max(times) <= 0.25,
        )


def _viewers_records(tables: Iterable[tuple[Rules, int]]) -> list[Record]:
    """Seat 0's record and a spectator's, after each of 3 to 40 questions."""
    return [
        replace(game.record_for(viewer), hand_sizes=None)
        for rules, players in tables
        for seed in range(3)
        for game in random_questions(rules, players, seed, 40)[3:]
        for viewer in (0, None)
    ]


def _seat_records(tables: Iterable[tuple[Rules, int]], seeds: int) -> list[Record]:
    """Seat 0's record after each of 0 to 40 questions."""
    return [
        game.record_for(0)
        for rules, players in tables
        for seed in range(seeds)
        for game in random_questions(rules, players, seed, 40)
    ]


def advice() -> Iterator[Row]:
    for what, tables in (
        ("3 and 6 seats", [(MASTER, 6), (MASTER_FIRST, 3), (MASTER_FIRST, 6)]),
        ("8 seats, the first holder shows", [(MASTER_FIRST, 8)]),
    ):
        texts = [
            record_to_text(random_questions(rules, players, seed, questions)[-1].record_for(0))
            for rules, players in tables
            for seed, questions in enumerate((4, 10, 20), 1)
        ]
        times = {text: _deducing(text, "--advice") for text in texts}
        worst = max(times, key=times.__getitem__)
        yield Row(
            f"`khfs deduce --advice`, 30 cards, {what}",
            f"worst {duration(times[worst])}",
            f"without `--advice`: {duration(_deducing(worst))}",
            "1 s",
            times[worst] <= 1,
        )


def _deducing(record: str, *flags: str) -> float:
    return _cost_of("deduce", record, *flags).seconds


def _cost_of(command: str, record: str, *arguments: str) -> Cost:
    with file_with(record) as path:
        return cost(command, path, *arguments, status=(0, 1, 3) if command == "query" else (0,))


def queries() -> Iterator[Row]:
    records = [
        game.record() for seed in range(3) for game in random_questions(STANDARD, 5, seed, 40)[::2]
    ]
    query(records[0], "true")  # the first call pays for the imports
    times = {(r, f): timed(query, r, f) for r in records for f in (DEPTH_3, COMMON)}
    record, formula = max(times, key=times.__getitem__)
    whole = _cost_of("query", record_to_text(record), formula)
    plain = [timed(query, record, "solved(0)") for record in records]
    yield Row(
        "A query of depth-3 or common knowledge, 5 seats",
        f"{spread(list(times.values()))}; the worst as a command: {whole}",
        f"`solved(0)`: {spread(plain)}",
        "1 s and 500 MB as a command",
        whole.seconds <= 1 and whole.megabytes <= 500,
    )

    games = [random_questions(STANDARD, players, 0, 30) for players in (4, 5)]
    records = [game.record() for moments in games for game in moments[2::7]]
    ever = [timed(query, record, f"once({CAN_BE_LOST})") for record in records]
    now = [timed(query, record, CAN_BE_LOST) for record in records]
    yield Row(
        "A query of nested knowledge that can be lost, under `once`",
        spread(ever),
        f"without `once`: {spread(now)}",
        "1 s",
        max(ever) <= 1,
    )

    record = records[-1]
    seconds = timed(timeline, record, TIMELINE)
    at_the_end = sum(timed(query, record, formula) for formula in TIMELINE)
    yield Row(
        "A timeline of 5 formulas over 30 questions, 5 seats",
        duration(seconds),
        f"the last moment alone: {duration(at_the_end)}",
        "10 s",
        seconds <= 10,
    )


def what_others_know() -> Iterator[Row]:
    for what, tables in (
        ("the standard deck, 4 and 5 seats", [(STANDARD, 4), (STANDARD, 5)]),
        ("Cluedo, 3 to 6 seats", [(CLUEDO, seats) for seats in (3, 4, 5, 6)]),
    ):
        games = [
            game
            for rules, players in tables
            for seed in range(2)
            for game in random_questions(rules, players, seed, 30)[::3]
        ]
        query(games[0].record_for(0), "true")  # the first call pays for the imports
        records = [replace(game.record_for(0), hand_sizes=None) for game in games]
        times = {(r, f): timed(query, r, f) for r in records for f in RIVALS}
        record, formula = max(times, key=times.__getitem__)
        whole = _cost_of("query", record_to_text(record), formula)
        in_full = [timed(query, game.record(), f) for game in games for f in RIVALS]
        yield Row(
            f"A query in a seat's record, {what}",
            f"{spread(list(times.values()))}; the worst as a command: {whole}",
            f"in the full record: {spread(in_full)}",
            "1 s",
            max(times.values()) <= 1,
        )

    house = {"whoever knows, accuses": WHOEVER_KNOWS_ACCUSES}
    for what, rules in (("the standard deck", STANDARD), ("Cluedo", CLUEDO)):
        games = [random_questions(rules, 4, seed, 15)[-1] for seed in range(5)]
        with_rule = replace(rules, house=tuple(house.items()))
        records = [
            replace(game.record_for(0), rules=with_rule, hand_sizes=None)
            for game in games
            if check(replace(game.record(), rules=with_rule)).ok
        ]
        costs = [_cost_of("deduce", record_to_text(record)) for record in records]
        worst = Cost(*map(max, zip(*costs, strict=True)))
        plain = _cost_of("deduce", record_to_text(replace(records[0], rules=rules)))
        yield Row(
            f'`khfs deduce` under "whoever knows, accuses", {what}, 4 seats, 15 questions',
            f"median {duration(median(each.seconds for each in costs))}; worst {worst}",
            f"without the rule: {plain}",
            "5 s, 1 GB",
            worst.seconds <= 5 and worst.megabytes <= 1000,
        )
