"""An explanation and a timeline, as text."""

from collections.abc import Iterator
from string import ascii_uppercase

from khfs_ref import Record
from khfs_ref.errors import printable
from khfs_ref.records.excerpts import Viewer
from khfs_ref.records.notation.writer import event_to_text
from khfs_verify.cli.terminal import wrapped
from khfs_verify.knowledge.nested.timeline import Timeline
from khfs_verify.knowledge.nested.why import Finding, Why

_DEEPEST_INDENT = 20
_CELLS = {True: "yes", False: "-", None: "?"}


def why_lines(why: Why) -> Iterator[str]:
    yield from _finding_lines(why.finding, "")
    for world in why.worlds:
        if not world.differences:
            yield f"\nWorld {world.number} is the real game."
            continue
        yield f"\nWorld {world.number} is the real game, except that"
        yield from (wrapped(each, "  ", "    ") for each in world.differences)


def _finding_lines(finding: Finding, indent: str) -> Iterator[str]:
    yield wrapped(finding.sentence, indent, f"{indent}    ")
    yield from (wrapped(each, f"{indent}    - ", f"{indent}      ") for each in finding.details)
    for part in finding.parts:
        yield from _finding_lines(part, f"{indent}  "[:_DEEPEST_INDENT])


def timeline_lines(timeline: Timeline, record: Record, seat: Viewer) -> Iterator[str]:
    letters = ascii_uppercase[: len(timeline.formulas)]
    for letter, formula in zip(letters, timeline.formulas, strict=True):
        yield wrapped(printable(" ".join(formula.split())), f"{letter}: ", "   ")
    if seat is not None:
        viewer = "a spectator" if isinstance(seat, str) else record.name_of(seat)
        yield f"As {viewer} saw it; ? is what {viewer} cannot tell."
    yield "\n" + "".join(f"{letter:5}" for letter in letters) + "Questions"
    for row in timeline.moments:
        cells = ("..." if i in row.undecided else _CELLS[v] for i, v in enumerate(row.values))
        what = printable(event_to_text(row.action, record)) if row.action else "the deal"
        yield "".join(f"{cell:5}" for cell in cells) + f"{row.questions:9}  {what}"
