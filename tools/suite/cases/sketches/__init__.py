"""Every fixed case, by chapter of the rule book. A released name is never changed or reused."""

from tools.suite.cases.sketch import Sketch
from tools.suite.cases.sketches import (
    accusing,
    answering,
    asking,
    dealing,
    ending,
    options,
    playing,
    seeing,
    turns,
)


def all_sketches() -> list[Sketch]:
    chapters = options, dealing, playing, asking, turns, answering, accusing, ending, seeing
    return [sketch for chapter in chapters for sketch in chapter.SKETCHES]
