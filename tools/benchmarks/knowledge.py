"""Notepads and nested knowledge, over seeded games of random questions."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

from khfs_ref import PRESETS, Rules, record_to_text
from khfs_ref.records.referee import transcribe
from khfs_verify import deduce, query
from khfs_verify.knowledge.evidence import gather
from tools.benchmarks.baselines import enumeration_seconds, sampling_seconds
from tools.benchmarks.games import random_questions
from tools.benchmarks.measuring import Row, cost

SEEDS = 20
CLUEDO = PRESETS["cluedo"]
FORMULAS = "K(0, not K(1, not K(2, not solved(3))))", "C(not solved(1))"


def timed(work: Callable[[], object]) -> float:
    began = perf_counter()
    work()
    return perf_counter() - began


def rows() -> Iterator[Row]:
    deduce(random_questions(Rules(), 4, 0, 0)[0].record(), 0)  # the first call pays for imports
    yield _notepads("A seat's notepad, 4 and 5 seats", [(Rules(), 4), (Rules(), 5)], 0, 100, 5)
    yield _notepads("A seat's notepad, Cluedo for 6", [(CLUEDO, 6)], 0, 250)
    tables = [(Rules(), 4), (Rules(), 5), (CLUEDO, 6)]
    yield _notepads("A spectator's notepad, all three", tables, None, 2000)
    yield from _against_baselines()
    yield from _nested()
    yield from _long_games()


def _notepads(
    what: str, tables: list[tuple[Rules, int]], seat: int | None, worst: int, usual: int = 0
) -> Row:
    times = [
        1000 * timed(partial(deduce, game.record_for(seat)))
        for rules, players in tables
        for seed in range(SEEDS)
        for game in random_questions(rules, players, seed, 40)
    ]
    target = f"median {usual} ms, " * bool(usual) + f"worst {worst:,} ms"
    is_met = max(times) <= worst and median(times) <= (usual or worst)
    return Row(what, f"median {median(times):.1f} ms, worst {max(times):.0f} ms", target, is_met)


def _against_baselines() -> Iterator[Row]:
    records = [random_questions(CLUEDO, 6, seed, 6)[-1].record_for(0) for seed in range(5)]
    ours = median(timed(partial(deduce, record)) for record in records)
    seen = [(gather(transcribe(record)), deduce(record).deals) for record in records]
    for name, theirs in (
        ("Z3 enumeration", median(enumeration_seconds(*each) for each in seen)),
        ("rejection sampling", median(sampling_seconds(evidence) for evidence, _ in seen)),
    ):
        measured = (
            f"{1000 * ours:.1f} ms against {theirs:,.0f} s: {theirs / ours:,.0f} times faster"
        )
        yield Row(
            f"Cluedo after 6 questions, beside {name}", measured, "100 times", theirs > 100 * ours
        )


def _nested() -> Iterator[Row]:
    for name, formula in zip(("Depth-3 knowledge", "Common knowledge"), FORMULAS, strict=True):
        times = {
            record: timed(partial(query, record, formula))
            for seed in range(5)
            for record in (game.record() for game in random_questions(Rules(), 5, seed, 40))
        }
        with TemporaryDirectory() as folder:
            path = Path(folder, "game.txt")
            path.write_text(record_to_text(max(times, key=times.__getitem__)), encoding="utf-8")
            whole = cost("query", path, f"({formula}) or true")
        measured = (
            f"median {median(times.values()):.2f} s, worst {max(times.values()):.2f} s; "
            f"the worst as a command {whole.seconds:.1f} s, {whole.megabytes:.0f} MB"
        )
        is_met = whole.seconds <= 2 and whole.megabytes <= 500
        yield Row(f"{name}, 5 seats", measured, "2 s, 500 MB", is_met)


def _long_games() -> Iterator[Row]:
    games = [random_questions(Rules(), 5, seed, 400) for seed in range(SEEDS)]
    works: dict[str, Callable[..., object]] = {
        "A notepad": partial(deduce, seat=0),
        "A query": partial(query, formula=FORMULAS[0]),
    }
    for name, work in works.items():
        short, long = (
            median(timed(partial(work, game[n].record())) for game in games) for n in (40, 400)
        )
        measured = f"{1000 * long:.0f} ms against {1000 * short:.1f} ms: {long / short:.1f} times"
        yield Row(
            f"{name} after 400 questions, beside 40", measured, "10 times", long <= 10 * short
        )
