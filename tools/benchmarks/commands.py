"""Whole commands from start to exit, and the engine's random playouts."""

import os
import sys
from collections.abc import Callable, Iterator
from random import Random
from statistics import median
from time import process_time

from khfs_ref import Rules, deal, record_to_text
from tools.benchmarks.measuring import EXAMPLES, Row, cost, duration, file_with
from tools.benchmarks.peers import kuhn_poker_playout

LESSON = EXAMPLES / "games" / "lesson.txt"
START_ROUNDS = 9


def verify() -> Iterator[Row]:
    before = os.times()
    spent = cost("verify")
    after = os.times()
    processor = after.children_user + after.children_system
    processor -= before.children_user + before.children_system
    yield Row(
        "`khfs verify`",
        str(spent),
        f"its processor time, on all cores together: {duration(processor)}",
        "30 s, 1 GB",
        spent.seconds <= 30 and spent.megabytes <= 1000,
    )


def start() -> Iterator[Row]:
    rounds = range(START_ROUNDS)
    python = median(cost("-c", "pass", program=[sys.executable]).seconds for _ in rounds)
    for what, arguments in (
        ("`khfs --help`", ["--help"]),
        ("`khfs check`, a game", ["check", str(LESSON)]),
    ):
        seconds = median(cost(*arguments).seconds for _ in rounds)
        yield Row(
            what, duration(seconds), f"Python alone: {duration(python)}", "0.3 s", seconds <= 0.3
        )


def records() -> Iterator[Row]:
    game = deal(4, Rules(turns="free"), seed=1)
    shown = game.hands[1][0]
    two_events = f"0 asks {shown} {game.solution[1]}\n1 shows {shown}\n"
    headers = [record_to_text(game.record()), record_to_text(game.record_for(0))]
    long = [_checking(header + two_events * 50_000) for header in headers]
    short = [_checking(header + two_events * 5_000) for header in headers]
    yield Row(
        "`khfs check`, 100,000 events: a full record, and a seat's",
        " and ".join(map(duration, long)),
        f"10,000 events: {' and '.join(map(duration, short))}",
        "10 times that",
        all(more <= 10 * fewer for more, fewer in zip(long, short, strict=True)),
    )

    lesson = LESSON.read_text(encoding="utf-8")
    seconds = _checking(lesson + "# a remark\n" * 900_000)
    yield Row(
        "`khfs check`, a game with 10 MB of comments, on 900,000 lines",
        duration(seconds),
        f"the game alone: {duration(_checking(lesson))}",
        "3 s",
        seconds <= 3,
    )


def _checking(record: str) -> float:
    with file_with(record) as path:
        return cost("check", path).seconds


def simulate() -> Iterator[Row]:
    spent = cost("simulate")
    yield Row(
        "`khfs simulate`, 1,000 games of four deducing bots",
        str(spent),
        f"four random bots: {cost('simulate', '--bots', 'random')}",
        "12 s",
        spent.seconds <= 12,
    )


def playouts() -> Iterator[Row]:
    kuhn_poker = kuhn_poker_playout()
    # Taking turns exposes both engines to the same noise.
    rounds = [(_steps_per_second(_playout), _steps_per_second(kuhn_poker)) for _ in range(5)]
    ours, theirs = map(max, zip(*rounds, strict=True))
    yield Row(
        "The engine, random playouts for 4 seats",
        f"{ours:,.0f} steps/s",
        f"OpenSpiel's `python_kuhn_poker`: {theirs:,.0f} steps/s",
        "no slower",
        ours >= theirs,
    )


def _playout(random: Random) -> int:
    """Play a random game, and count its steps. The deal is timed, but is no step."""
    game = deal(4, seed=random)
    steps = 0
    while actions := game.legal_actions():
        game = game.apply(random.choice(actions))
        steps += 1
    return steps


def _steps_per_second(playout: Callable[[Random], int]) -> float:
    random = Random(1)
    steps = 0
    began = process_time()
    while process_time() - began < 0.5:
        steps += sum(playout(random) for _ in range(100))
    return steps / (process_time() - began)
