"""Evaluate a formula, such as "K(0, not solved(1))", in a record of a game."""

import argparse
from collections.abc import Iterator
from string import ascii_uppercase

from khfs_ref import BadInput, Record, record_to_text
from khfs_ref.errors import printable
from khfs_ref.records.excerpts import Viewer, viewer_named, viewer_of
from khfs_ref.records.notation.writer import event_to_text
from khfs_verify.cli.arguments import (
    RECORD_HELP,
    add_after,
    add_house,
    add_json,
    add_memory,
    add_timeout,
    record_given,
)
from khfs_verify.cli.check import report_illegal
from khfs_verify.cli.notepad_report import percentage
from khfs_verify.cli.terminal import (
    FAILS,
    HOLDS,
    UNDECIDED,
    complain,
    print_json,
    print_lines,
    progress,
    wrapped,
)
from khfs_verify.deduction.legality import IllegalRecord
from khfs_verify.epistemic.explain import Finding, Why
from khfs_verify.epistemic.query import Answer, query
from khfs_verify.epistemic.timeline import Timeline, timeline
from khfs_verify.games.names import Names
from khfs_verify.solvers.bdd import DEFAULT_MEGABYTES, DEFAULT_SECONDS

_DEEPEST_INDENT = 20
_CELLS = {True: "yes", False: "-", None: "?"}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("record", metavar="RECORD", help=RECORD_HELP)
    parser.add_argument("formula", metavar="FORMULA", nargs="+", help="what to evaluate")
    what = parser.add_mutually_exclusive_group()
    what.add_argument("--why", action="store_true", help="explain the value, true or false")
    what.add_argument(
        "--timeline", action="store_true", help="give the value of each formula at every moment"
    )
    parser.add_argument(
        "--seat", metavar="S", help="in a full record: only what this seat or a spectator can tell"
    )
    add_after(parser)
    add_house(parser)
    add_timeout(parser, DEFAULT_SECONDS)
    add_memory(parser, DEFAULT_MEGABYTES, DEFAULT_MEGABYTES)
    add_json(parser)


def run(arguments: argparse.Namespace) -> int:
    if len(arguments.formula) > 1 and not arguments.timeline:
        raise BadInput("put the formula in quotes; for several formulas, add --timeline")
    record = record_given(arguments)
    try:
        if arguments.timeline:
            return _print_timeline(record, arguments)
        return _print_answer(record, arguments)
    except IllegalRecord as illegal:
        return report_illegal(illegal.verdict, record, arguments)


def _print_answer(record: Record, arguments: argparse.Namespace) -> int:
    seat = viewer_named(arguments.seat, record)
    with progress() as show:
        show("working through the worlds")
        answer = query(
            record,
            arguments.formula[0],
            seat=seat,
            why=arguments.why,
            after=arguments.after,
            seconds=arguments.timeout,
            megabytes=arguments.memory,
        )
    if arguments.json:
        print_json(answer.to_json())
    elif answer.deals is not None:
        print_lines(_share_lines(answer, Names(record).viewer(viewer_of(record, seat))))
    else:
        print("true" if answer.value else "false")
        if answer.why:
            print_lines(["", *_why_lines(answer.why)])
        elif answer.world:
            comments = filter(None, (answer.about, f"{answer.doubt}:"))
            print_lines(["", *(wrapped(comment, "# ") for comment in comments)])
            print(record_to_text(answer.world), end="")
    return {True: HOLDS, False: FAILS, None: UNDECIDED}[answer.value]


def _share_lines(answer: Answer, viewer: str) -> Iterator[str]:
    deals, certain, possible = answer.deals or 0, answer.certain or 0, answer.possible or 0
    verdict = {True: "true", False: "false", None: "cannot tell"}[answer.value]
    yield verdict
    that_fit = f"{f'{deals:,} deals' if deals > 1 else 'one deal'} that {viewer} cannot rule out"
    if answer.value is None:
        text = f"It is true in {certain:,} of the {that_fit} ({percentage(certain, deals)})."
    else:
        text = f"It is {verdict} in {'all' if deals > 1 else 'the'} {that_fit}."
    if possible > certain:
        text += (
            f" In {possible - certain:,} more it depends on what was secretly shown or guessed, "
            f"which makes at most {percentage(possible, deals)}."
        )
    yield from (f"\n{wrapped(paragraph, '')}" for paragraph in (text, answer.about) if paragraph)


def _why_lines(why: Why) -> Iterator[str]:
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


def _print_timeline(record: Record, arguments: argparse.Namespace) -> int:
    seat = viewer_named(arguments.seat, record)
    with progress() as show:
        found = timeline(
            record,
            arguments.formula,
            seat,
            after=arguments.after,
            seconds=arguments.timeout,
            megabytes=arguments.memory,
            progress=show,
        )
    if arguments.json:
        print_json(found.to_json())
    else:
        print_lines(_timeline_lines(found, record, seat))
    for index, reason in found.gave_up.items():
        complain(f"formula {index + 1} is undecided in the end: {reason}")
    return UNDECIDED if found.gave_up else HOLDS


def _timeline_lines(found: Timeline, record: Record, seat: Viewer) -> Iterator[str]:
    """A table with a column for each formula, named by a letter, and a row for each moment."""
    letters = ascii_uppercase[: len(found.formulas)]
    for letter, formula in zip(letters, found.formulas, strict=True):
        yield wrapped(printable(" ".join(formula.split())), f"{letter}: ", "   ")
    if seat is not None or not record.is_full:
        viewer = Names(record).viewer(viewer_of(record, seat))
        yield f"As {viewer} saw it; ? is what {viewer} cannot tell."
    yield "\n" + "".join(f"{letter:5}" for letter in letters) + "Questions"
    for row in found.moments:
        cells = ("..." if i in row.undecided else _CELLS[v] for i, v in enumerate(row.values))
        what = printable(event_to_text(row.action, record)) if row.action else "the deal"
        yield "".join(f"{cell:5}" for cell in cells) + f"{row.questions:9}  {what}"
