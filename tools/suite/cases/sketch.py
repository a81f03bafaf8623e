"""A sketch is a case with the cards left open: a deal, and the moments that its game must reach.

``spec/cases.md`` describes the notation of the files in ``sketches``.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType
from typing import Any

from khfs_ref import BadInput
from khfs_ref.errors import suggestion
from khfs_verify.conformance.scripts import JsonObject, Look

SKETCHES = Path(__file__).with_name("sketches")
Phrase = list[str]  # the name of a function, and its arguments


class BadSketch(BadInput):
    """A sketch asks for a game that does not exist, or that would not test what it says."""


@dataclass(frozen=True)
class Move:
    """An action that meets the conditions, after as few other actions as it takes.

    With ``changes``, a legal action is found first, so they are all that can be wrong with it.
    """

    verb: str
    conditions: list[Phrase]
    changes: list[Phrase]
    breaks: str | None


@dataclass
class Sketch:
    """One sketch. ``breaks`` is the rule that the deal breaks, if it is to be refused."""

    name: str
    about: str
    tables: tuple[int, ...] = (4, 5)
    rules: JsonObject = field(default_factory=dict)
    deal: list[Phrase] = field(default_factory=list)
    breaks: str | None = None
    steps: list[Move | Look] = field(default_factory=list)

    @property
    def covers(self) -> list[str]:
        broken = [step.breaks for step in self.steps if isinstance(step, Move)]
        named = self.name.partition(".")[0].upper()
        return [rule for rule in dict.fromkeys([named, self.breaks, *broken]) if rule]

    def add(self, statement: str) -> None:
        text, _, rule = statement.partition(" -> ")
        verb, _, rest = text.strip().partition(" ")
        phrases = [phrase.split() for phrase in rest.split(",") if phrase]
        match verb:
            case "seats":
                self.tables = tuple(map(int, rest.split()))
            case "rules":
                self.rules |= json.loads(rest)
            case "deck":
                sizes = zip("abcdefgh", map(int, rest.split()), strict=False)
                self.rules["deck"] = {kind: [f"{kind}{i}" for i in range(n)] for kind, n in sizes}
            case "deal":
                self.deal = phrases
                self.breaks = rule or None
            case "look":
                self.steps += [Look(None if w == "spectator" else int(w)) for w in rest.split()]
            case "ask" | "show" | "accuse":
                changes = [phrase for phrase in phrases if phrase[0].startswith("sent_")]
                conditions = [phrase for phrase in phrases if phrase not in changes]
                self.steps.append(Move(verb, conditions, changes, rule or None))
            case _:
                raise BadSketch(f"{self.name}: no statement begins with {verb!r}")


def named_in(module: ModuleType, name: str) -> Any:
    if not hasattr(module, name):
        raise BadSketch(f"{module.__name__} has no {name!r}{suggestion(name, dir(module))}")
    return getattr(module, name)


def read_sketches(text: str) -> Iterator[Sketch]:
    """Parse a file. A sketch that ends on a legal action gets a spectator's view of its effect."""
    for name, about, body in re.findall(r"^([^#\s]\S*): (.*)((?:\n +.*)*)", text, re.MULTILINE):
        sketch = Sketch(name, about)
        for statement in re.findall(r"[^;\n]+", body):
            sketch.add(statement)
        last = sketch.steps[-1] if sketch.steps else sketch
        if not isinstance(last, Look) and not last.breaks:
            sketch.steps.append(Look(None))
        yield sketch


def all_sketches() -> list[Sketch]:
    texts = [path.read_text(encoding="utf-8") for path in sorted(SKETCHES.glob("*.txt"))]
    return [sketch for text in texts for sketch in read_sketches(text)]
