"""Notepads and advice, over seeded games of random questions."""

import json
import subprocess
import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from random import Random
from statistics import median
from tempfile import TemporaryDirectory

from khfs_ref import PRESETS, Record, Rules, load_rules, record_to_json
from khfs_ref.core.deck import DECKS, Deck
from khfs_ref.records.referee import transcribe
from khfs_verify import deduce
from khfs_verify.deduction.evidence import gather
from khfs_verify.selfcheck.samples import covering_options, first_deal
from tools.benchmarks.baseline import ROOT, release_environment, release_folder
from tools.benchmarks.baselines import enumeration_seconds, sampling_seconds
from tools.benchmarks.games import random_questions
from tools.benchmarks.measuring import Row, cost, timed

Table = tuple[Rules, int]
CLUEDO, MASTER = PRESETS["cluedo"], PRESETS["master-detective"]
USUAL = [(Rules(), 4), (Rules(), 5), (CLUEDO, 6)]
UNEVEN = (4, 5, 6, 7, 8, 10)  # the tables that 27 cards do not divide among
# The same program times this release and the first.
_MEDIAN_NOTEPAD = """
import json, statistics, sys, timeit, khfs_ref, khfs_verify
records = map(khfs_ref.record_from_json, json.load(sys.stdin))
print(statistics.median(timeit.timeit(lambda: khfs_verify.deduce(r), number=1) for r in records))
"""


def rows() -> Iterator[Row]:
    deduce(random_questions(Rules(), 4, 0, 0)[0].record(), 0)  # the first call pays for imports
    yield _notepads("A seat's notepad, 4 and 5 seats", _records(USUAL[:2], 10), 100, 5)
    yield _notepads("A seat's notepad, Cluedo for 6", _records(USUAL[2:], 10), 250)
    yield _notepads("A spectator's notepad, all three", _records(USUAL, 3, None), 2000)
    yield _beside_the_release()
    yield from _under_options()
    yield _no_bluffs()
    yield from _advice()
    yield from _against_baselines()
    yield _long_games()


def _records(tables: Iterable[Table], seeds: int, seat: int | None = 0) -> list[Record]:
    """After each of 40 questions, with the hand sizes left out."""
    return [
        replace(game.record_for(seat), hand_sizes=None)
        for rules, players in tables
        for seed in range(seeds)
        for game in random_questions(rules, players, seed, 40)
    ]


def _milliseconds(records: Iterable[Record]) -> list[float]:
    return [1000 * timed(partial(deduce, record)) for record in records]


def _notepads(what: str, records: list[Record], worst: int, usual: int = 0) -> Row:
    times = _milliseconds(records)
    target = f"median {usual} ms, " * bool(usual) + f"worst {worst:,} ms"
    is_met = max(times) <= worst and median(times) <= (usual or worst)
    return Row(what, f"median {median(times):.1f} ms, worst {max(times):.0f} ms", target, is_met)


def _beside_the_release() -> Row:
    run = partial(
        subprocess.check_output,
        [sys.executable, "-c", _MEDIAN_NOTEPAD],
        input=json.dumps(list(map(record_to_json, _records(USUAL, 5)))),
        text=True,
    )
    ours, theirs = float(run()), float(run(cwd=release_folder(), env=release_environment()))
    measured = f"median {1000 * ours:.2f} ms against {1000 * theirs:.2f} ms"
    return Row("A seat's notepad, beside the first release", measured, "no slower", ours <= theirs)


def _under_options() -> Iterator[Row]:
    random, medians = Random(1), []
    for options in covering_options():
        for deck in (DECKS["khfs"], DECKS["cluedo"]):
            start = first_deal(options, [(deck, n) for n in random.sample(range(3, 7), 4)], random)
            medians.append(median(_milliseconds(_records([(start.rules, start.players)], 1))))
    yield Row(
        f"A seat's notepad under {len(medians)} rule sets with every pair of option values",
        f"medians of {min(medians):.1f} to {max(medians):.1f} ms",
        "median 5 ms",
        max(medians) <= 5,
    )
    for name, rules in (("every", MASTER), ("the first", replace(MASTER, answers="first"))):
        what = f"30 cards, hand sizes unknown, 4 to 10 seats, {name} holder shows"
        yield _notepads(what, _records([(rules, players) for players in UNEVEN], 2), 250)


def _no_bluffs() -> Row:
    house = load_rules(str(ROOT / "examples" / "house" / "no-bluffs.json"))
    games = [g for seed in range(10) for g in random_questions(Rules(), 4, seed, 40, bluffs=False)]
    plain = [game.record_for(0) for game in games]
    ours = median(_milliseconds(replace(record, rules=house) for record in plain))
    usual = median(_milliseconds(plain))
    measured = f"median {ours:.1f} ms against {usual:.1f} ms: {ours / usual:.1f} times"
    return Row('A notepad under "no bluffs", beside none', measured, "3 times", ours <= 3 * usual)


def _advice() -> Iterator[Row]:
    def seconds(rules: Rules, players: int, questions: int, released: bool = False) -> float:
        record = random_questions(rules, players, 1, questions)[-1].record_for(0)
        with TemporaryDirectory() as folder:
            path = Path(folder, "game.json")
            path.write_text(json.dumps(record_to_json(record)), encoding="utf-8")
            return cost("deduce", path, "--advice", released=released).seconds

    # The first release has no such deck, and only the first holder shows in it.
    deck = Deck.custom(dict(zip(MASTER.deck.kind_names, MASTER.deck.kinds, strict=True)))
    first = replace(CLUEDO, deck=deck)
    ours, theirs = seconds(first, 6, 0), seconds(first, 6, 0, released=True)
    what = "`khfs deduce --advice`, 30 cards"
    measured = f"{ours:.1f} s against {theirs:.1f} s"
    yield Row(
        f"{what}, 6 seats, at the start, beside the first release", measured, "1 s", ours <= 1
    )
    for name, rules, tables in (
        ("3 to 10 seats, every holder shows", MASTER, (3, 6, 10)),
        ("3 to 6 seats, the first holder shows", first, (3, 5, 6)),
        ("8 seats, the first holder shows", first, (8,)),
    ):
        worst = max(seconds(rules, n, questions) for n in tables for questions in (4, 10, 20))
        yield Row(f"{what}, {name}", f"worst {worst:.1f} s", "1 s", worst <= 1)


def _against_baselines() -> Iterator[Row]:
    records = [random_questions(CLUEDO, 6, seed, 6)[-1].record_for(0) for seed in range(3)]
    ours = median(timed(partial(deduce, record)) for record in records)
    seen = [(gather(transcribe(record)), deduce(record).deals) for record in records]
    for name, theirs in (
        ("Z3 enumeration", median(enumeration_seconds(*each) for each in seen)),
        ("rejection sampling", median(sampling_seconds(evidence) for evidence, _ in seen)),
    ):
        measured = (
            f"{1000 * ours:.1f} ms against {theirs:,.1f} s (projected): "
            f"{theirs / ours:,.0f} times faster"
        )
        yield Row(
            f"Cluedo after 6 questions, beside {name}", measured, "100 times", theirs > 100 * ours
        )


def _long_games() -> Row:
    games = [random_questions(Rules(), 5, seed, 400) for seed in range(20)]
    short, long = (
        median(timed(partial(deduce, game[n].record(), 0)) for game in games) for n in (40, 400)
    )
    measured = f"{1000 * long:.0f} ms against {1000 * short:.1f} ms: {long / short:.1f} times"
    return Row("A notepad after 400 questions, beside 40", measured, "10 times", long <= 10 * short)
