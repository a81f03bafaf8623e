"""Reading, judging and writing a long record whose lines vary, beside the first release."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from khfs_ref import PRESETS, Record, deal, record_to_text
from khfs_ref.records.record_json import record_to_json_text
from tools.benchmarks.measuring import Row, cost

QUESTIONS = 25_000
NOISE = 1.1


def rows() -> Iterator[Row]:
    record = _long_game()
    with TemporaryDirectory() as folder:
        for kind, write in (("text", record_to_text), ("JSON", record_to_json_text)):
            path = Path(folder, kind)
            path.write_text(write(record), encoding="utf-8")
            for command in ("check", "convert"):
                rounds = [
                    (cost(command, path), cost(command, path, released=True)) for _ in range(3)
                ]
                now, before = (min(costs).seconds for costs in zip(*rounds, strict=True))
                yield Row(
                    f"`khfs {command}`, {len(record.events):,} events as {kind}, "
                    "beside the first release",
                    f"{now:.2f} s against {before:.2f} s",
                    "no slower, within a tenth",
                    now <= NOISE * before,
                )


def _long_game() -> Record:
    random, game = Random(1), deal(6, PRESETS["cluedo"], seed=1)
    for _ in range(QUESTIONS):
        game = game.ask(random.randrange(6), *random.choice(game.rules.deck.combinations))
        if game.phase == "show":
            game = game.apply(random.choice(game.legal_actions()))
    return replace(game.record(), names=("Ann", "Bo", "Cy", "Di", "Ed", "Flo"))
