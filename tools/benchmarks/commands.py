"""Whole commands, from start to exit."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from khfs_ref import Rules, deal, record_to_text
from tools.benchmarks.measuring import Row, cost

CLAIM = "not asked(2) -> forall s in seats: not solved(s)"


def rows() -> Iterator[Row]:
    rounds = [(cost("verify"), cost("verify", released=True)) for _ in range(2)]
    main, before = map(min, zip(*rounds, strict=True))
    share = main.seconds / before.seconds
    yield Row(
        "`khfs verify`, beside the first release",
        f"{main.seconds:.1f} s against {before.seconds:.1f}: {share:.2f}; {main.megabytes:.0f} MB",
        "0.7; 30 s, 1 GB",
        share <= 0.7 and main.seconds <= 30 and main.megabytes <= 1000,
    )
    for what, arguments in (
        ("`khfs --help`", ["--help"]),
        ("`khfs check`, a full record", ["check", "examples/games/lesson.txt"]),
    ):
        seconds = sorted(cost(*arguments).seconds for _ in range(9))[4]
        yield Row(what, f"{seconds:.2f} s", "0.3 s", seconds <= 0.3)
    yield from _long_records()
    seconds = cost("prove", "--claim", CLAIM, status=1).seconds
    yield Row("Refuting that one question solves nothing", f"{seconds:.1f} s", "5 s", seconds <= 5)


def _long_records() -> Iterator[Row]:
    game = deal(4, Rules(turns="free"), seed=1)
    shown = game.hands[1][0]
    question = f"0 asks {shown} {game.solution[1]}\n1 shows {shown}\n"
    for kind, record in (("full", game.record()), ("seat's", game.record_for(0))):
        times = []
        with TemporaryDirectory() as folder:
            for questions in (5_000, 50_000):
                path = Path(folder, "game.txt")
                path.write_text(record_to_text(record) + question * questions, encoding="utf-8")
                times.append(cost("check", path).seconds)
        yield Row(
            f"`khfs check`, a {kind} record of 100,000 events, beside 10,000",
            f"{times[1]:.1f} s against {times[0]:.2f} s",
            "10 times",
            times[1] <= 10 * times[0],
        )
