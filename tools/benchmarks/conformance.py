"""``khfs conform`` on the example programs, as they are and with faults edited in."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from shutil import copytree
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import NamedTuple

from tools.benchmarks.measuring import EXAMPLES, KHFS, Cost, Row, cost, duration

Edits = dict[str, str]  # from a piece of the source to what replaces it
ROUNDS = 3


class Example(NamedTuple):
    """A program: its folder, the file that is run, the file that is edited, and its faults."""

    title: str
    runner: str
    folder: str
    main: str
    source: str
    faults: dict[str, Edits]


JAVASCRIPT = Example(
    "the JavaScript example",
    "node",
    "javascript",
    "khfs.js",
    "khfs.js",
    {
        "a hang": {"    const left = ": "    while (this.out.length === this.hands.length);\n&"},
        "a crash": {
            'need(oneOfEach(this.kinds, cards), "ASK-1")': "oneOfEach(this.kinds, cards) || no()"
        },
        "state left over": {"  out = [];": "  out = (globalThis.out ??= []);"},
        "four faults that fail most cases": {
            "hand_sizes: sizes": "hand_sizes: []",
            'need(this.hands[player].includes(card), "SHOW-3");': "",
            'need(this.owing === null, "ACCUSE-3");': "",
            "(player).slice(0, -1)": "&.filter((s) => !this.out.includes(s))",
        },
    },
)
CLUEDO = Example(
    "the Cluedo engine",
    sys.executable,
    "cluedo-engine",
    "adapter.py",
    "cluedo.py",
    {
        "a hang": {"self.winner = self.turn": "while True: pass"},
        "a crash": {'IllegalMove("name a suspect': 'KeyError("name a suspect'},
        "state left over": {
            "self.turn = 0": "&; self.players[1].eliminated = hasattr(Player, 'has_lost')",
            "self.players[player].eliminated = True": "&; Player.has_lost = True",
        },
        "four faults that fail most cases": {
            "[len(each.cards) for each in self.players]": "[]",
            "if self.has_suggested:": "if False:",
            "len(cards) != 3 or ": "",
            "if held :=": "if not self.players[other].eliminated and (held :=",
            "self.players[other].cards]:": "self.players[other].cards]):",
        },
    },
)


@contextmanager
def edited(example: Example, edits: Edits) -> Iterator[list[str]]:
    """The command of a copy with these edits. As in sed, ``&`` stands for what is replaced."""
    with TemporaryDirectory() as folder:
        copy = copytree(EXAMPLES / example.folder, Path(folder, "copy"))
        text = (copy / example.source).read_text(encoding="utf-8")
        for old, new in edits.items():
            if text.count(old) != 1:
                raise RuntimeError(f"{example.source} does not have {old!r} just once")
            text = text.replace(old, new.replace("&", old))
        (copy / example.source).write_text(text, encoding="utf-8")
        yield [example.runner, str(copy / example.main)]


def _run(example: Example, edits: Edits) -> Cost:
    with edited(example, edits) as command:
        return min(
            cost("conform", "--", *command, status=[int(bool(edits))]) for _ in range(ROUNDS)
        )


def conform() -> Iterator[Row]:
    passing = {example.title: _run(example, {}) for example in (JAVASCRIPT, CLUEDO)}
    spent = passing[JAVASCRIPT.title]
    yield Row(
        "`khfs conform`, the JavaScript example with every option",
        str(spent),
        f"`khfs serve` in its place: {cost('conform', '--', *KHFS, 'serve')}",
        "10 s, 200 MB",
        spent.seconds <= 10 and spent.megabytes <= 200,
    )

    for example in (JAVASCRIPT, CLUEDO):
        base = passing[example.title]
        costs = {fault: _run(example, edits) for fault, edits in example.faults.items()}
        megabytes = max(each.megabytes for each in costs.values())
        times = (f"{fault}: {duration(each.seconds)}" for fault, each in costs.items())
        yield Row(
            f"`khfs conform`, {example.title} with a fault",
            f"{'; '.join(times)}; at most {megabytes:.0f} MB",
            f"with none: {base}",
            "3 times that, 200 MB",
            max(costs.values()).seconds <= 3 * base.seconds and megabytes <= 200,
        )

    # The fault of the manual's example: players who are out no longer answer.
    skipping = {"(player).slice(0, -1)": "&.filter((s) => !this.out.includes(s))"}
    with edited(JAVASCRIPT, skipping) as command:
        seconds = min(_until_first_failure(*command) for _ in range(ROUNDS))
    listing = min(cost("conform", "--list").seconds for _ in range(ROUNDS))
    yield Row(
        "`khfs conform`, a faulty program, until the first failure is printed",
        duration(seconds),
        f"listing the cases: {duration(listing)}",
        "1 s",
        seconds <= 1,
    )


def _until_first_failure(*program: str) -> float:
    began = perf_counter()
    with subprocess.Popen([*KHFS, "conform", "--", *program], stdout=subprocess.PIPE) as run:
        assert run.stdout
        first_line = run.stdout.readline()
        seconds = perf_counter() - began
        run.terminate()
        run.communicate()
    if not first_line.startswith(b"FAIL"):
        raise RuntimeError(f"the fault was not reported: {first_line!r}")
    return seconds
