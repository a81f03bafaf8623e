"""Deciding the example questions of ``examples/questions.txt``, and ABC on the same circuits."""

import re
import shutil
from collections.abc import Iterator
from statistics import median
from time import perf_counter
from typing import NamedTuple

from khfs_verify import find_game, prove_claim
from tools.benchmarks.measuring import EXAMPLES, Row, cost, duration, spread


class Question(NamedTuple):
    """A formula, of which either a game is wanted (``can``) or a proof."""

    formula: str
    wants_game: bool


def questions() -> Iterator[Row]:
    plain = _section("Play").values()
    empty = [_seconds(Question("true", False), 4) for _ in range(2)][-1]  # the first one imports
    times = [_seconds(question, seats) for question in plain for seats in (4, 5)]
    yield Row(
        f"{len(plain)} claims without knowledge, each at 4 and at 5 seats",
        spread(times),
        f"the claim `true`: {duration(empty)}",
        "5 s each",
        max(times) <= 5,
    )

    search = ("prove", "--players", 4, "--can")
    spent = cost(*search, _section("Knowledge")["solved with no lapse"].formula)
    baseline = cost(*search, _section("Play")["everyone shows"].formula)
    yield Row(
        "`khfs prove --can`, a game about knowledge of 7 actions, proved shortest",
        str(spent),
        f"one of 8 actions without knowledge: {baseline}",
        "15 s, 1 GB",
        spent.seconds <= 15 and spent.megabytes <= 1000,
    )


def beside_abc() -> Iterator[Row]:
    what = "The circuits of the claims without knowledge, at 4 seats"
    abc = shutil.which("berkeley-abc") or shutil.which("abc")
    if abc is None:
        yield Row(what, "not measured", "ABC is not installed", "10 times as fast", False)
        return
    from tools.benchmarks.aiger import race  # late: it needs modules that are not public

    times = [race(abc, *question) for question in _section("Play").values()]
    ours, theirs = zip(*times, strict=True)
    speed_up = median(abc_seconds / seconds for seconds, abc_seconds in times)
    yield Row(
        what,
        f"median {duration(median(ours))}; by the median ratio, {speed_up:.1f} times as fast",
        f"ABC (`bmc3` for a game, `pdr` for a proof): median {duration(median(theirs))}",
        "10 times as fast",
        speed_up >= 10,
    )


def _section(heading: str) -> dict[str, Question]:
    """The questions under a heading of the file, by name."""
    text = (EXAMPLES / "questions.txt").read_text(encoding="utf-8")
    section = text.split(f"\n# {heading}\n")[1].split("\n\n")[0]
    one_a_line = re.sub("#.*", "", section).replace("\n ", " ")
    return {
        name: Question(formula, bool(can))
        for name, can, formula in re.findall(r"(?m)^(.*?): +(can )?(.*)", one_a_line)
    }


def _seconds(question: Question, seats: int) -> float:
    decide = find_game if question.wants_game else prove_claim
    began = perf_counter()
    result = decide(question.formula, players=seats)
    if result.status == "unknown" or result.shortest is False:
        raise RuntimeError(f"{question.formula} was not decided")
    return perf_counter() - began
