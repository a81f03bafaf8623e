"""``khfs book``, from nothing and again after a change of wording."""

import json
from collections.abc import Iterator
from dataclasses import replace

from khfs_ref import Rules, load_rules
from tools.benchmarks.measuring import EXAMPLES, Row, cost, duration, file_with

CLAIMS = EXAMPLES / "tutorial" / "claims.txt"
TUTORIAL = EXAMPLES / "tutorial" / "honest-hearts.txt"


def books() -> Iterator[Row]:
    tutorial = load_rules(TUTORIAL)
    yield from _book("the tutorial's variant", tutorial)
    for name in ("show-it-again", "never-repeat"):
        one, other = (load_rules(EXAMPLES / "house" / f"{n}.json") for n in ("no-bluffs", name))
        both = Rules(house=one.house + other.house, wording=one.wording + other.wording)
        yield from _book(f"`no-bluffs` with `{name}`", both)


def _book(what: str, rules: Rules) -> Iterator[Row]:
    with file_with(_as_file(rules), "rules.json") as path:
        command = "book", path, "--claims", CLAIMS, "-o", path.with_name("book")
        first = cost(*command, status=(0, 1))
        reworded = tuple((name, f"Mind this. {words}") for name, words in rules.wording)
        path.write_text(_as_file(replace(rules, wording=reworded)), encoding="utf-8")
        again = cost(*command, status=(0, 1))
        theorems = cost("prove", "--rules", path, status=(1, 3))
    yield Row(
        f"`khfs book`, {what}",
        f"{first}; reworded: {duration(again.seconds)}",
        f"`khfs prove --rules` alone: {theorems}",
        "60 s, 1 GB; 10 s",
        first.seconds <= 60 and first.megabytes <= 1000 and again.seconds <= 10,
    )


def _as_file(rules: Rules) -> str:
    return json.dumps({"format": "khfs-rules", "version": 1, "rules": rules.to_json()})
