"""Queries on the full deck, over seeded games of random questions."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from khfs_ref import Record, Rules, record_to_text
from khfs_verify import query, timeline
from tools.benchmarks.games import random_questions
from tools.benchmarks.measuring import Row, cost, timed

DEPTH_3, COMMON = "K(0, not K(1, not K(2, not solved(3))))", "C(not solved(1))"
WHOLE_LANGUAGE = (
    "once(C(not hidden(QS)))",
    "K(0, once(K(1, hidden(QS))))",
    "C(so_far(not solved(1)))",
    "so_far(forall s in seats: not K(s, solved(0)))",
    "forall c in cards: once(passes(2) and named(c)) -> C(not holds(2, c))",
    "forall c in cards: once(shows(3, c) and asker(1)) -> C({1, 3}, holds(3, c))",
    "K(0, once(exists c in cards: shows(1, c) and K(2, holds(1, c))))",
    "D({0, 1}, count(c in cards: Kw(2, hidden(c))) >= 8)",
    "E(E(E(not solved(spectator))))",
)
AT_EVERY_MOMENT = "once(K(0, not solved(1)) and K(1, solved(0)))"
TIMELINE = "solved(0)", "K(1, solved(0))", "Kw(2, hidden(QS))", "E(not hidden(QS))", COMMON


def rows() -> Iterator[Row]:
    query(random_questions(Rules(), 4, 0, 0)[0].record(), "true")  # this pays for the imports
    yield _beside_the_release("Depth-3 knowledge", DEPTH_3)
    yield _beside_the_release("Common knowledge", COMMON)
    records = [
        game.record()
        for players in (4, 5)
        for game in random_questions(Rules(), players, 0, 30)[2::7]
    ]
    times = [timed(partial(query, r, formula)) for r in records for formula in WHOLE_LANGUAGE]
    what = f"{len(WHOLE_LANGUAGE)} queries of the past and of groups, 4 and 5 seats"
    yield Row(what, _spread(times), "1 s", max(times) <= 1)
    times = [timed(partial(query, record, AT_EVERY_MOMENT)) for record in records]
    what = "Nested knowledge that can be lost, under `once`: a query for each moment"
    yield Row(what, _spread(times), "1 s", max(times) <= 1)
    times = [timed(partial(timeline, record, TIMELINE)) for record in records[4::5]]
    yield Row("A timeline of 5 formulas and 30 questions", _spread(times), "10 s", max(times) <= 10)
    yield _long_games()


def _spread(times: list[float]) -> str:
    return f"median {median(times):.2f} s, worst {max(times):.2f} s"


def _beside_the_release(name: str, formula: str) -> Row:
    times: dict[Record, float] = {
        record: timed(partial(query, record, formula))
        for seed in range(3)
        for record in (game.record() for game in random_questions(Rules(), 5, seed, 40))
    }
    worst = max(times, key=times.__getitem__)
    with TemporaryDirectory() as folder:
        path = Path(folder, "game.txt")
        path.write_text(record_to_text(worst), encoding="utf-8")
        status = 0 if query(worst, formula).value else 1
        whole, old = (
            cost("query", path, formula, status=status, released=r) for r in (False, True)
        )
    measured = (
        f"{_spread(list(times.values()))}; the worst as a command {whole.seconds:.1f} s, "
        f"{whole.megabytes:.0f} MB (first release: {old.seconds:.1f} s, {old.megabytes:.0f} MB)"
    )
    is_met = whole.seconds <= 1 and whole.megabytes <= 500
    return Row(f"{name}, 5 seats", measured, "1 s, 500 MB", is_met)


def _long_games() -> Row:
    games = [random_questions(Rules(), 5, seed, 400) for seed in range(20)]
    short, long = (
        median(timed(partial(query, game[n].record(), DEPTH_3)) for game in games)
        for n in (40, 400)
    )
    measured = f"{1000 * long:.0f} ms against {1000 * short:.1f} ms: {long / short:.1f} times"
    return Row("A query after 400 questions, beside 40", measured, "10 times", long <= 10 * short)
