import sys

import pytest

from tools.suite.zoo import CORRECT, WRONG
from tools.suite.zoo.specimen import Specimen


@pytest.fixture
def program(tmp_path):
    """The command that runs the zoo's correct implementation with these edits."""

    def written(edits=None, name="engine.py"):
        path = tmp_path / name
        path.write_text(Specimen(None, name, edits or {}).source(), encoding="utf-8")
        return [sys.executable, "-S", str(path)]

    return written


@pytest.fixture
def edited():
    """The same implementation in this process."""

    def made(edits=None):
        with Specimen(None, "edited", edits or {}).implementation() as implementation:
            return implementation

    return made


@pytest.fixture
def edits_of():
    return {specimen.name: specimen.edits for specimen in (*WRONG, *CORRECT)}.__getitem__
