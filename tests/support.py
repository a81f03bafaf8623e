"""What many tests share: the rule book's example deal, outside data, and the command line."""

import json
import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator
from referencing import Registry, Resource

from khfs_ref import Rules, new_game

ROOT = Path(__file__).parent.parent
SOLUTION = ("KH", "5H")
HANDS = (
    ("JC", "QC", "KC", "AH", "2H"),
    ("JD", "QD", "KD", "3H", "4H"),
    ("JH", "QH", "6H", "7H", "8H"),
    ("JS", "QS", "KS", "9H", "10H"),
)
SEAT_0_HEADER = f"players: 4\nhand 0: {' '.join(HANDS[0])}\n"
FULL_HEADER = "players: 4\nsolution: KH 5H\n" + "".join(
    f"hand {seat}: {' '.join(hand)}\n" for seat, hand in enumerate(HANDS)
)


def example_game(**options):
    return new_game(SOLUTION, HANDS, Rules(**options))


def outside_data(name):
    """The path of a file that is not part of the project. Skips the test if it is absent."""
    path = ROOT.parent / "shared" / "data" / name
    if not path.exists():
        pytest.skip(f"outside data {name} is not here")
    return path


def khfs(*arguments, stdin="", cwd=None):
    """Run the command as a user would. No input may ever end in a traceback."""
    result = subprocess.run(
        [sys.executable, "-m", "khfs_verify", *map(str, arguments)],
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        cwd=cwd,
        timeout=300,
    )
    assert "Traceback" not in result.stderr, result.stderr
    return result


def validate(value, schema):
    """Check a JSON value against a schema of the spec, such as ``record.schema.json``."""
    Draft202012Validator({"$ref": schema}, registry=_schemas()).validate(value)


@cache
def _schemas():
    resources = (
        (path.name, Resource.from_contents(json.loads(path.read_text())))
        for path in (ROOT / "spec" / "schemas").iterdir()
    )
    return Registry().with_resources(resources).crawl()
